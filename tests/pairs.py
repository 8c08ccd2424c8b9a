"""Problems in which two features meet, checked by relations that need no oracle.

python tests/pairs.py COUNT [SEED] runs until COUNT keys are proved, and prints each fault as it comes.
"""

import itertools
import logging
import math
import random
import signal
import sys
import time
import traceback
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np
import sympy as sp

from symopt import Function, InputError, Undecided
from symopt.calculus.families import Curve, Lattice, Stretch
from symopt.calculus.results import Classified, Convexity, Formula, Intervals, Invariance, Optimum, Points

SECONDS = 3  # of processor time, for a problem and all its relatives
COUNTS = ("proved", "undecided", "refused", "timed out", "refuted", "crashed", "relations checked", "relations broken")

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
        name, _, has_point = ask.partition(" ")
        options = {"other": self.spelt(self.other)} if name == "invariance" else {}
        if has_point:
            options["about" if name == "taylor" else "at"] = [str(self.inward(x)) for x in self.at]
        return getattr(Function(**self.arguments), name)(**options)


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


class Unknown(Exception):
    """The key does not say in a form that can be compared."""


def close(a, b):
    return bool(np.allclose(a, b, rtol=1e-9, atol=1e-9))


@dataclass
class Key:
    """A result in floats, at some values of the parameters, and in terms of the problem before it was changed."""

    problem: Problem
    result: object
    values: tuple = ()

    def number(self, expr, more=None):
        given = {**dict(zip("ab", map(sp.Rational, self.values), strict=False)), **(more or {})}
        expr = sp.sympify(expr)
        return float(expr.xreplace({x: sp.S(given[x.name]) for x in expr.free_symbols}).evalf(20))

    def place(self, point, more=None):
        return tuple(float(self.problem.outward(self.number(x, more))) for x in point)

    def word(self, word):
        opposites = [("local minimum", "local maximum"), ("convex", "concave")] if self.problem.sign < 0 else []
        return {a: b for pair in opposites for a, b in (pair, pair[::-1])}.get(word, str(word))

    def groups(self):
        """Each point or family, with its kind if that is one word."""
        result = self.result
        places = [*result.points, *result.families]
        kinds = [*result.kinds, *result.family_kinds] if isinstance(result, Classified) else []
        words = [self.word(kind) if isinstance(kind, str) else None for kind in kinds]
        return list(itertools.zip_longest(places, words))

    def samples(self):
        for group, kind in self.groups():
            for point in [group] if isinstance(group, tuple) else group.samples:
                yield self.place(point), kind

    def holds(self, group, point):
        inner = [float(self.problem.inward(x)) for x in point]
        if isinstance(group, tuple):
            return close(self.place(group), point)
        if isinstance(group, Stretch):
            interval = group.interval
            for end, is_closed in ((interval.low, interval.has_low), (interval.high, interval.has_high)):
                if close(self.number(end), inner[0]):
                    return is_closed
            return self.number(interval.low) < inner[0] < self.number(interval.high)
        if isinstance(group, Lattice):
            return self.in_lattice(group, point)
        if isinstance(group, Curve):
            sizes = [(self.number(c.expr, dict(zip("xy", inner, strict=True))), c.relation) for c in group.conditions]
            return all({"=": abs(size) < 1e-7, "!=": True}.get(sign, size > -1e-7) for size, sign in sizes)
        raise Unknown

    def in_lattice(self, family, point):
        if any(c.diff(k).has(*family.counters) for c in family.point for k in family.counters):
            raise Unknown
        names = [k.name for k in family.counters]
        origin = np.array(self.place(family.point, dict.fromkeys(names, 0)))
        steps = np.array([self.place(family.point, {k: int(k == own) for k in names}) for own in names]) - origin
        turns = np.round(np.linalg.lstsq(steps.T, point - origin, rcond=None)[0])
        return close(origin + turns @ steps, point) and self.number(family.first) <= turns[0] <= self.number(
            family.last
        )

    def has(self, point, kind):
        return any(self.holds(group, point) and (own == kind or None in (own, kind)) for group, own in self.groups())

    def intervals(self, turns):
        period = self.number(self.result.period or 0) * float(self.problem.scale)
        ends = [sorted(self.place((each.low, each.high))) for each in self.result.intervals if not each.is_point]
        return [(a + k * period, b + k * period) for a, b in ends for k in (turns if period else [0])]

    def numbers(self, ask):
        """Of a formula: a derivative at the point, or a Taylor polynomial beside it."""
        problem, expr = self.problem, self.result.expr
        beside = {name: problem.inward(x + Fraction(3, 7)) for name, x in zip("xy", problem.at, strict=False)}
        factor = problem.sign / problem.scale ** {"taylor at": 0, "hessian at": 2}.get(ask, 1)
        return [float(factor) * self.number(each, beside) for each in (expr if expr.is_Matrix else [expr])]


def same_points(a, b):
    return all(other.has(*sample) for own, other in ((a, b), (b, a)) for sample in own.samples())


def same_intervals(a, b):
    return all(
        any(low - 1e-9 <= start and end <= high + 1e-9 for low, high in other.intervals(range(-60, 61)))
        for own, other in ((a, b), (b, a))
        for start, end in own.intervals((-1, 0, 1))
        if end - start > 1e-9
    )


def same_shape(a, b):
    first, second = (each.word(each.result.curvature) for each in (a, b))
    if b.problem.values and second == "affine":  # a x^2 with a >= 0 is convex, and at 0 it is more
        return first != "neither" and not a.result.strict
    if b.problem.values and a.result.strict is False:  # not strictly for every value, though it may be for this one
        return first == second
    return first == second and {a.result.strict, b.result.strict} != {True, False}


def agree(ask, a, b):
    first, second = a.result, b.result
    if isinstance(first, Optimum):
        values = (each.problem.sign * each.number(each.result.value) for each in (a, b))
        return first.outcome == second.outcome and close(*values) and same_points(a, b)
    if isinstance(first, Points):
        return same_points(a, b)
    if isinstance(first, Convexity):
        return same_shape(a, b)
    if isinstance(first, Intervals):
        return same_intervals(a, b)
    if isinstance(first, Invariance):
        return first.same == second.same
    assert isinstance(first, Formula), first
    return close(a.numbers(ask), b.numbers(ask))


def shape_fits_intervals(shape, where):
    """A convex function has one interval of convexity, and a strictly concave one has none."""
    count = len(where.intervals(range(2)))
    if shape.result.curvature in ("convex", "affine"):
        return count <= 1
    if shape.result.curvature == "concave" and shape.result.strict:
        return count == 0
    return where.intervals([0]) != [(-math.inf, math.inf)]


class OutOfTime(BaseException):
    """Not an `Exception`, so that nothing in the product catches it."""


@contextmanager
def time_limit(seconds):
    def stop(*_):
        raise OutOfTime

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.2)  # again and again, as a destructor may swallow it
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


class Hunt(logging.Handler):
    """Counts outcomes and collects faults. As a handler, it hears what the second opinion refutes."""

    def __init__(self, report=lambda fault: None):
        super().__init__()
        self.counts, self.faults, self.report = Counter(), [], report
        self.seed, self.objections = None, []

    def emit(self, record):
        self.objections.append(record.getMessage())

    def fault(self, kind, *lines):
        self.counts[kind] += 1
        self.faults.append("\n    ".join([f"{kind}, in draw({self.seed!r}):", *lines]))
        self.report(self.faults[-1])

    def solve(self, problem, ask):
        """The result if it is proved."""
        self.objections.clear()
        try:
            result = problem.solve(ask)
        except InputError:
            self.counts["refused"] += 1
            return None
        except Exception as error:
            if "OutOfTime" in str(error):  # ctypes wraps what is raised while it converts an argument for z3
                raise OutOfTime from None
            self.fault("crashed", described(problem, ask), traceback.format_exc(limit=-3))
            return None
        if self.objections:
            self.fault("refuted", described(problem, ask), *self.objections)
        else:
            self.counts["undecided" if isinstance(result, Undecided) else "proved"] += 1
        return None if isinstance(result, Undecided) else result

    def check(self, name, relation, *keys):
        """`keys` are pairs of an ask and its key."""
        try:
            holds = relation(*(key for _, key in keys))
        except Unknown:
            return
        except (TypeError, OverflowError):  # a key that is no real number
            holds = False
        self.counts["relations checked"] += 1
        if not holds:
            self.fault("relations broken", name, *(f"{described(k.problem, ask)}: {k.result!r}" for ask, k in keys))

    def compare(self, name, problem, results, changed):
        for ask, result in results.items():
            own = {"minimize": "maximize", "maximize": "minimize"}.get(ask, ask) if changed.sign < 0 else ask
            if ask in ("derivative", "gradient") or (changed.sign < 0 and ask in ("convex_on", "invariance")):
                continue
            if (other := self.solve(changed, own)) is not None:
                values = changed.values or last_values(problem)
                keys = (ask, Key(problem, result, values)), (own, Key(changed, other, values))
                self.check(name, lambda a, b, ask=ask: agree(ask, a, b), *keys)

    def cross_check(self, problem, results):
        keys = {ask: (ask, Key(problem, result, last_values(problem))) for ask, result in results.items()}
        if "convexity" in keys and "convex_on" in keys:
            self.check("convexity and convex-on", shape_fits_intervals, keys["convexity"], keys["convex_on"])
        if "classify" not in keys:
            return
        for point in [problem.at, *results["classify"].points[:2]]:
            moved = replace(problem, at=tuple(map(sp.S, point)))
            if not all(x.is_Rational for x in moved.at):
                continue
            for ask in ("classify at", "second_derivative_test at"):
                if (found := self.solve(moved, ask)) is not None:
                    self.check("classify at and stationary", is_listed, (ask, Key(moved, found)), keys["classify"])

    def examine(self, problem, dice):
        results = {ask: found for ask in problem.asks if (found := self.solve(problem, ask)) is not None}
        self.cross_check(problem, results)
        for values in problem.allowed[:2]:
            self.compare("giving the parameters values", problem, results, replace(problem, values=values))
        self.compare("negating", problem, results, replace(problem, sign=-1))
        scale, shift = dice.choice([("1", 3), ("1", -11), ("-1", 0), ("2", 0), ("-1/2", 1), ("3", -1)])
        self.compare("moving x", problem, results, replace(problem, scale=Fraction(scale), shift=shift))

    def run(self, count, seed, seconds=SECONDS):
        log = logging.getLogger("symopt.second_opinion")
        log.addHandler(self)
        try:
            for number in itertools.takewhile(lambda _: self.counts["proved"] < count, itertools.count()):
                self.seed = f"{seed}-{number}"
                try:
                    with time_limit(seconds):
                        self.examine(draw(self.seed), random.Random(f"{self.seed} moved"))
                except OutOfTime:
                    self.counts["timed out"] += 1
        finally:
            log.removeHandler(self)
        return self


def is_listed(tested, listed):
    result = tested.result
    (kind,) = result.kinds if isinstance(result, Classified) else [result.kind]
    return listed.has(tested.place(tested.problem.at), None if kind == "inconclusive" else kind)


def last_values(problem):
    return problem.allowed[-1] if problem.allowed else ()


def described(problem, ask):
    point = f" {', '.join(str(problem.inward(x)) for x in problem.at)}" if ask.endswith(" at") else ""
    other = f" {problem.spelt(problem.other)}" if ask == "invariance" else ""
    return f"{ask}{point}{other} of {problem.arguments}"


if __name__ == "__main__":
    seed, start = sys.argv[2] if sys.argv[2:] else random.randrange(10**6), time.process_time()
    hunt = Hunt(lambda fault: print(fault, flush=True)).run(int(sys.argv[1]), seed)
    print(f"seed {seed}:", ", ".join(f"{hunt.counts[name]} {name}" for name in COUNTS))
    print(f"{1000 * (time.process_time() - start) / max(1, hunt.counts['proved']):.0f} ms for each proved key")
    sys.exit(bool(hunt.faults))
