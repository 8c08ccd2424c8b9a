"""The problems that are drawn, and their relatives."""

import random
from dataclasses import dataclass
from fractions import Fraction

from symopt import Function

# In these texts X and Y are the variables, A and B the parameters, N a small whole number and P a positive one.
# fmt: off
TERMS = {
    "polynomial": ["X", "X^2", "(X - N)^2", "X^3", "X^3 - 3X", "X^4", "P X", "X^2/P"],
    "kink": ["|X - N|", "|X|", "max(X, N)", "min(X, N)", "|X^2 - P|", "X |X|", "|X - 20|", "max(X, 0)^2"],
    "wave": ["sin(X)", "cos(X)", "cos(2X)", "sin(pi X)", "|sin(X)|", "sin(X)^2", "X + sin(X)", "tan(X)"],
    "pole": ["1/(X - N)", "1/X", "1/X^2", "X/(X - N)", "1/(X^2 - 1)", "(X^2 - 1)/(X - 1)", "X/|X|"],
    "root": ["sqrt(X)", "sqrt(X - N)", "sqrt(X^2)", "cbrt(X)", "X^(2/3)", "sqrt(P - X^2)", "sqrt(X^2 + 1)", "X^1.5",
             "sqrt(X)^4", "sqrt(X^2 - 2X + 1)"],
    "logarithm": ["ln(X)", "X ln(X)", "ln(X^2)", "ln(P - X)", "ln(X^2 + 1)", "ln(|X|)", "e^(ln(X))"],
    "plateau": ["e^X", "e^(-X)", "e^(-X^2)", "atan(X)", "tanh(X)", "1/(1 + X^2)"],
    "cases": [rf"\begin{{cases}} {first} \\ {second} \end{{cases}}" for first, second in [
        ("X^2 & X <= 0", "X & X > 0"), ("0 & X < 1", "P & X >= 1"), ("-X & X <= 0", "N & X > 1"),
        ("X^2 & X < 1", "2X - 1 & X >= 1"), ("1/X & X < 0", "X & X >= 0"), ("N & X = 0", "X^2 & X != 0")]],
    "parameter": ["A X", "A X^2", "(X - A)^2", "|X - A|", "A |X|", "A/X", "e^(A X)", "X^3 - A X", "sqrt(X^2 + A^2)",
                  "(A - B) X^2", "(X - A)(X - B)", "A X^4", "A"],
    "exponent": ["|X|^A", "(X^2 + 1)^A", "|X - N|^A", "max(X, 0)^A"],
}
DOMAINS = {
    "half-line": ["X >= N", "X > N", "X <= N", "X < N", "X >= 0", "X > 0", "X <= -7"],
    "interval": ["-P <= X <= P", "0 < X <= P", "0 <= X < P", "-P < X < P", "0 <= X <= 2pi", "N <= X <= 3"],
    "hole": ["X != N", "X != 0", "X^2 > 0", "X^2 >= P", "X < 0 or X >= P"],
    "constraint": ["ln(X) <= 1", "sqrt(X) <= P", "1/X >= 1", "1/X <= P", "|X - N| <= 1", "e^X <= P",
                   "X^2 (X - 1) >= 0", "sqrt(X) >= P or X <= -1"],
    "edge": ["X >= A", "0 <= X <= A", "X < A", "A X <= 1", "X^2 <= A", "B <= X <= A"],
}
PLANE_TERMS = {
    "polynomial": ["X + Y", "X Y", "X^2 + Y^2", "X^2 - Y^2", "(X - Y)^2", "(X - N)^2 + (Y - N)^2", "Y", "Y^2",
                   "X^2 + Y^4", "X^2 Y", "X^3 + Y^2"],
    "kink": ["|X| + |Y|", "|X - Y|", "max(X, Y)", "|X - N|", "|Y|"],
    "root": ["sqrt(X^2 + Y^2)", "sqrt(X Y)", "sqrt(X) + sqrt(Y)", "sqrt(X^2)", "cbrt(X Y)", "X^0.5 Y^0.5"],
    "logarithm": ["ln(X) + ln(Y)", "X ln(X)", "ln(X Y)", "ln(X + Y)", "e^(X + Y)", "e^X"],
    "pole": ["1/X", "X^2/Y", "1/(X Y)", "1/X + 1/Y"],
    "wave": ["sin(X)", "cos(X) + cos(Y)"],
    "parameter": ["A X", "A X^2 + Y^2", "A X Y", "A X + B Y", "(X - A)^2 + Y^2", "A (X^2 + Y^2)"],
}
PLANE_DOMAINS = {
    "curve": ["X + Y = P", "X^2 + Y^2 = P", "X Y = 1", "Y = X^2", "Y^2 = X^3", "Y = |X|"],
    "region": ["X^2 + Y^2 <= P", "X^2 + Y^2 < P", "X >= 0; Y >= 0; X + Y <= P", "X > 0; Y > 0", "Y >= X^2",
               "0 <= X <= 1; 0 < Y <= P", "X + Y >= N", "X != 0", "X Y >= 0"],
    "constraint": ["ln(X) <= 1; ln(Y) <= 1", "ln(X) + ln(Y) = 0", "sqrt(X) + sqrt(Y) <= P", "1/X >= 1; 0 <= Y <= 1",
                   "ln(X) <= P", "|X| + |Y| <= P"],
    "edge": ["Y = A X", "X + Y = A", "X^2 + Y^2 <= A", "X >= A; Y >= 0", "A X + Y <= 1"],
}
JOINS = ["{0} + {1}", "{0} + {1}", "{0} - ({1})", "{0} - ({1})", "({0}) ({1})", "max({0}, {1})"]
# What is assumed, and values that it allows: ends, 0 and ties come first.
ASSUMPTIONS = [("A > 0", "1 1/2 3"), ("A >= 0", "0 1 2"), ("A >= 1", "1 2 3/2"), ("A < 0", "-1 -2 -1/2"),
               ("A != 0", "1 -1 2"), ("0 < A <= 1", "1 1/2 1/3"), ("", "0 1 -2"), ("A > 1", "2 3 3/2")]
TWO_ASSUMPTIONS = [("A >= B", "0,0 1,1 2,-1"), ("A > B", "1,0 0,-1 3,1"), ("A > 0; B > 0", "1,1 1,2 3,1"),
                   ("A >= 0; B > 0", "0,1 2,2 3,1")]
# fmt: on
EXPONENT_ASSUMPTIONS = [each for each in ASSUMPTIONS if each[0] in ("A > 0", "A >= 1", "0 < A <= 1", "A > 1")]


@dataclass(frozen=True)
class Problem:
    """`sign` times the formula, with `scale` x + `shift` in place of each variable, and any `values` put in."""

    formula: str
    domain: tuple
    members: tuple
    assume: tuple
    allowed: tuple  # values of the parameters
    at: tuple
    other: str
    sign: int = 1
    scale: Fraction = Fraction(1)
    shift: int = 0
    values: tuple = ()

    def inward(self, x):
        return (x - self.shift) / self.scale

    def outward(self, x):
        return self.scale * x + self.shift

    def spelt(self, text):
        for name in "XY":
            moved = f"(({self.scale}) {name.lower()} + ({self.shift}))"
            text = text.replace(name, name.lower() if (self.scale, self.shift) == (1, 0) else moved)
        for name, value in zip("AB", self.values, strict=False):
            text = text.replace(name, f"({value})")
        return text.replace("A", "a").replace("B", "b")

    @property
    def arguments(self):
        members = ", ".join(str(self.inward(x)) for x in self.members)
        return {
            "function": self.spelt(self.formula if self.sign > 0 else f"-({self.formula})"),
            "variables": ["x", "y"][: len(self.at)],
            "domain": [*map(self.spelt, self.domain), *([f"x in {{{members}}}"] if members else [])],
            "assume": [] if self.values else list(map(self.spelt, self.assume)),
        }

    @property
    def asks(self):
        """Each is the name of a method of `Function`, with " at" where it gets the point."""
        if self.members:
            return ["minimize", "maximize"]
        own = ["convex_on", "derivative", "derivative at"] if len(self.at) == 1 else ["gradient", "gradient at"]
        return ["minimize", "maximize", "classify", "convexity", *own, "hessian at", "taylor at", "invariance"]

    def solve(self, ask):
        return getattr(Function(**self.arguments), ask.split()[0])(**self.options(ask))

    def options(self, ask):
        name, *where = ask.split()
        if name in ("integral", "average", "mean_value"):
            low, high = map(self.place, where)
            return (
                {"on": [low, high][:: 1 if self.scale > 0 else -1]}
                if name == "mean_value"
                else {"low": low, "high": high}
            )
        if where in (["left"], ["right"]):
            return {"at": self.place("0"), "side": "left" if (where == ["left"]) == (self.scale > 0) else "right"}
        if where == ["at"]:
            return {"about" if name == "taylor" else "at": [str(self.inward(x)) for x in self.at]}
        if where:
            return {"at": self.place(*where)}
        return {"other": self.spelt(self.other)} if name == "invariance" else {}

    def place(self, offset):
        """So far from the point."""
        if offset.endswith("oo"):
            return "oo" if (offset == "oo") == (self.scale > 0) else "-oo"
        return str(self.inward(self.at[0] + Fraction(offset)))


def draw(seed):
    dice = random.Random(seed)

    def filled(text):
        pools = {"N": ["0", "1", "2", "(-1)", "(-2)"], "P": "1234"}
        return "".join(dice.choice(pools[letter]) if letter in pools else letter for letter in text)

    is_plane = dice.random() < 0.25
    terms, domains = (PLANE_TERMS, PLANE_DOMAINS) if is_plane else (TERMS, DOMAINS)
    first = dice.choice(list(terms))
    features = [first, dice.choice([*terms, *domains, *domains, *([] if is_plane else ["finite"])])]
    if dice.random() < 0.3:
        features.append(dice.choice(list(domains) if features[1] in terms else ["polynomial", *domains]))
    parts = [filled(dice.choice(terms[each])) for each in features if each in terms]
    formula = dice.choice(JOINS).format(*parts) if parts[1:] else parts[0]
    if parts[1:] and not is_plane and dice.random() < 0.3:
        formula = parts[0].replace("X", f"({parts[1]})")
    domain = [one for each in features if each in domains for one in filled(dice.choice(domains[each])).split("; ")]
    members = sorted(map(Fraction, dice.sample(range(-3, 5), 4))) if "finite" in features else []
    assume, allowed, letters = "", "", formula + "".join(domain)
    if "exponent" in features:
        assume, allowed = TWO_ASSUMPTIONS[2] if "B" in letters else dice.choice(EXPONENT_ASSUMPTIONS)
    elif "A" in letters:
        assume, allowed = dice.choice(TWO_ASSUMPTIONS if "B" in letters else ASSUMPTIONS)
    return Problem(
        formula,
        tuple(domain),
        tuple(members),
        tuple(filter(None, assume.split("; "))),
        tuple(tuple(map(Fraction, each.split(","))) for each in allowed.split()),
        tuple(Fraction(dice.choice([0, 0, 1, 1, -1, 2])) for _ in range(1 + is_plane)),
        dice.choice([f"3({formula}) + 1", f"({formula})^3", f"|{formula}|", "X^2"]),
    )


def described(problem, ask):
    return f"{ask.split()[0]} {problem.options(ask)} of {problem.arguments}"
