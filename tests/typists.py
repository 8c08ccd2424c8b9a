"""Seeded answers as people type them and as other software damages them.

A right one may never be incorrect, and a wrong one never correct. The tests run a few thousand, and
`python tests/typists.py 1000000` runs a million. Nothing here uses symopt's own printers or arithmetic.
"""

import itertools
import json
import math
import random
import re
import sys
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction

from symopt.asks.authored_keys import authored_key
from symopt.course.service.examiner import examiner_of
from symopt.course.sheets.sheet import from_source
from symopt.grading.channels import Channel
from symopt.grading.marking import mark

# A formula is a whole number, a name, or a tuple of an operation and its operands.
STYLES = ("calculator", "tight", "latex", "unicode", "numpy", "mathematica", "toolbar")
FUNCTIONS = {"sin": math.sin, "cos": math.cos, "ln": math.log, "sqrt": math.sqrt, "exp": math.exp, "atan": math.atan}
RAISED = str.maketrans("0123456789-x", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ˣ")


def value(formula, at):
    if not isinstance(formula, tuple):
        return (at | {"pi": math.pi})[formula] if isinstance(formula, str) else formula
    operation, *operands = formula
    a, *others = (value(each, at) for each in operands)
    if operation in FUNCTIONS:
        return FUNCTIONS[operation](a)
    if operation == "/":
        return a / others[0]
    return {"+": sum, "*": math.prod, "^": lambda pair: pair[0] ** pair[1]}[operation]([a, *others])


def is_negative(formula):
    if isinstance(formula, tuple):
        return formula[0] in "*/" and is_negative(formula[1])
    return isinstance(formula, int) and formula < 0


def negated(formula):
    if isinstance(formula, int):
        return -formula
    if isinstance(formula, tuple) and formula[0] in ("*", "/"):
        return (formula[0], negated(formula[1]), *formula[2:])
    return ("*", -1, formula)


def spelt(formula, style, inside=()):
    """`inside` holds the operations that need brackets here."""
    if not isinstance(formula, tuple):
        names = {"latex": r"\pi ", "unicode": "π", "numpy": "np.pi", "mathematica": "Pi"}
        text = names.get(style, "pi") if formula == "pi" else str(formula)
        return bracketed(text, style) if inside and is_negative(formula) else text
    text = _spelt(formula[0], formula[1:], style)
    return bracketed(text, style) if formula[0] in inside or (inside and is_negative(formula)) else text


def bracketed(text, style):
    return rf"\left({text}\right)" if style == "latex" else f"({text})"


def _spelt(operation, operands, style):
    first, gap = operands[0], "" if style in ("tight", "latex") else " "
    if operation == "+":
        signed = (("-", negated(each)) if is_negative(each) else ("+", each) for each in operands[1:])
        return spelt(first, style) + "".join(f"{gap}{sign}{gap}{spelt(each, style, ('+',))}" for sign, each in signed)
    if operation == "*":
        return _product(operands, style)
    if operation == "/" and style == "latex":
        size = (
            rf"\frac{{{spelt(negated(first) if is_negative(first) else first, style)}}}{{{spelt(operands[1], style)}}}"
        )
        return "-" + size if is_negative(first) else size
    if operation == "/":
        top = spelt(first, style) if is_negative(first) else spelt(first, style, ("+",))
        return f"{top}/{spelt(operands[1], style, ('+', '*', '/'))}"
    if operation == "^":
        return spelt(first, style, ("+", "*", "/", "^", "exp")) + _raised(operands[1], style)
    if operation == "exp" and style not in ("numpy", "mathematica"):
        return "e" + _raised(first, style)
    inner = spelt(first, style)
    forms = {
        "latex": rf"\sqrt{{{inner}}}" if operation == "sqrt" else f"\\{operation}{bracketed(inner, style)}",
        "unicode": f"{operation}({inner})".replace("sqrt", "√"),
        "numpy": f"np.{operation}({inner})".replace("np.ln", "np.log"),
        "mathematica": f"{operation.capitalize()}[{inner}]".replace("Ln[", "Log[").replace("Atan", "ArcTan"),
    }
    return re.sub(r"(?<=[\\.])atan", "arctan", forms.get(style, f"{operation}({inner})"))


def _product(factors, style):
    first, *others = factors
    if first in (1, -1) and others:
        return ("-" if first == -1 else "") + spelt(("*", *others) if others[1:] else others[0], style, ("+",))
    text = spelt(first, style) if isinstance(first, int) else spelt(first, style, ("+", "/"))
    for each in others:
        following = spelt(each, style, ("+", "/"))
        sign = {"numpy": "*", "calculator": "*", "mathematica": " ", "latex": " "}.get(style, "")
        is_unclear = following[0].isdigit() or (not sign and re.search(r"\^\w+$|pi$", text))
        text += (r"\cdot " if style == "latex" else "*") + following if is_unclear else sign + following
    return text


def _raised(exponent, style):
    inner = spelt(exponent, "tight" if style in ("toolbar", "unicode") else style)
    if style == "toolbar":
        return f"<sup>{inner}</sup>"
    if style == "unicode" and re.fullmatch(r"-?\d*x?", inner):
        return inner.translate(RAISED)
    sign = "**" if style == "numpy" else "^"
    return (
        f"^{{{inner}}}" if style == "latex" else sign + (inner if re.fullmatch(r"\d+|[a-z]", inner) else f"({inner})")
    )


def whole(dice):
    return dice.choice([-1, 1, 1]) * dice.randint(2, 9)


def number(dice):
    top, bottom = Fraction(whole(dice), dice.randint(1, 7)).as_integer_ratio()
    fraction = top if bottom == 1 else ("/", top, bottom)
    surd = ("*", whole(dice), ("sqrt", dice.choice([2, 3, 5])))
    return dice.choice([fraction, fraction, fraction, whole(dice), surd, ("/", "pi", dice.randint(2, 6))])


def term(dice, x):
    line = ("+", ("*", dice.randint(2, 5), x), dice.randint(1, 9))
    square, scaled = ("^", x, 2), ("*", whole(dice), x)
    shapes = [
        (x,), (square,), (("^", x, dice.choice([3, 4, -1, -2, ("/", 1, 2), ("/", 3, 2)])),), (("^", line, 2),),
        (("exp", scaled),), (x, ("exp", square)), (("sin", scaled),), (x, ("cos", square)), (("ln", line),),
        (("sqrt", ("+", square, 1)),), (("atan", x),),
    ]  # fmt: skip
    return dice.choice([("*", whole(dice), *dice.choice(shapes))] * 5 + [("/", whole(dice), line)])


def formula(dice, names="x"):
    terms = [term(dice, dice.choice(names)) for _ in range(dice.randint(1, 3))]
    terms += [whole(dice)] if dice.random() < 0.4 else []
    return ("+", *terms) if terms[1:] else terms[0]


def shuffled(dice, formula):
    if isinstance(formula, tuple) and formula[0] == "+":
        return ("+", *dice.sample(formula[1:], len(formula) - 1))
    return formula


def changed(dice, formula):
    """With one number changed, and checked to have another value."""

    def change(part):
        if not isinstance(part, tuple):
            return (
                dice.choice([n for n in (part + 1, part - 1, -part) if n]) if isinstance(part, int) else ("*", 2, part)
            )
        place = dice.randrange(1, len(part))
        return (*part[:place], change(part[place]), *part[place + 1 :])

    while True:
        other, at = change(formula), {"x": 0.731, "y": 1.377}
        try:
            if abs(value(other, at) - value(formula, at)) > 1e-3 and isinstance(value(other, at), int | float):
                return other
        except (ValueError, ZeroDivisionError):
            continue


def with_one_changed(dice, entries):
    place = dice.randrange(len(entries))
    return [changed(dice, each) if n == place else each for n, each in enumerate(entries)]


def rising(dice, count):
    found = {round(value(each, {}), 6): each for each in (number(dice) for _ in range(3 * count + 3))}
    return [found[size] for size in sorted(dice.sample(sorted(found), count))]


def plain(formula):
    return spelt(formula, "calculator")


def listed(dice, entries, style):
    return dice.choice([", ", ","]).join(spelt(shuffled(dice, each), style) for each in entries)


def enclosed(inner, brackets, style):
    if style != "latex":
        return brackets[0] + inner + brackets[1]
    left, right = ({"{": r"\{", "}": r"\}", "<": r"\langle ", ">": r"\rangle"}.get(each, each) for each in brackets)
    return rf"\left{left}{inner}\right{right}"


def asked(function, ask, **exercise):
    part = {"ask": ask} if isinstance(ask, str) else ask
    source = json.dumps({"exercise": [{"id": "e", "function": function, "parts": [part], **exercise}]})
    return examiner_of(from_source(source).exercises[0], f"e.{part['ask']}", ()).key


# Each kind gives a key, the mathematics of the right answer, how to make that wrong, and how to type it.
def an_expression(dice):
    right = formula(dice)

    def typed(each, style):
        label = ["", "", "f'(x) = ", "y'=", "dy/dx = ", "(dy)/(dx) = ", "The derivative is ", "Answer: "]
        return dice.choice(label) + spelt(shuffled(dice, each), style) + dice.choice(["", "", "", "", " (chain rule)"])

    return authored_key(plain(right), "expression", ["x"]), right, changed, typed


def a_number(dice):
    right = number(dice)

    def typed(each, style):
        size, exact = value(each, {}), spelt(each, style)
        after = ["", "", "", f" = {size:.3f}", f" ≈ {size:.2f}", f" (about {size:.2f})", " m/s", "."]
        text = dice.choice(["", "", "w* = ", "f'(2) = ", "The answer is "]) + exact + dice.choice(after)
        is_short = abs(size * 100 - round(size * 100)) < 1e-12
        return dice.choice([text, text, f"{size:g}", f"{size:g}".replace(".", ",")]) if is_short else text

    return authored_key(plain(right), "number", ["w"]), right, changed, typed


def _typed_set(dice, points, style):
    each = [spelt(point, style) for point in dice.sample(points, len(points))]
    named = [f"x{dice.choice(['=', ' = '])}{text}" for text in each]
    forms = [", ".join(each), "; ".join(each), enclosed(", ".join(each), "{}", style), "x = " + " or ".join(each)]
    forms += [dice.choice([", ", " and ", " or ", "\n"]).join(named), "at " + ", ".join(named) + "."]
    forms += [", ".join(f"x_{n} = {text}" for n, text in enumerate(each, 1)), "{{x -> " + "}, {x -> ".join(each) + "}}"]
    return dice.choice(forms[:-1] if style != "mathematica" else forms)


def _other_set(dice, points):
    while True:
        other = dice.choice([with_one_changed(dice, points), [*points, number(dice)], points[1:] or [0]])
        if {round(value(p, {}), 6) for p in other} != {round(value(p, {}), 6) for p in points}:
            return other


def a_set(dice):
    right = rising(dice, dice.randint(1, 3))
    key = authored_key("{" + ", ".join(map(plain, right)) + "}", "set", ["x"])
    return key, right, _other_set, lambda points, style: _typed_set(dice, points, style)


def _typed_point(dice, point, style):
    x, y = (spelt(each, style) for each in point)
    tuples = [enclosed(listed(dice, point, style), brackets, style) for brackets in ("()", "()", "[]", "<>")]
    return dice.choice([*tuples, f"(x, y) = {tuples[0]}", f"x = {x}, y = {y}", f"y={y} and x={x}", f"x={x} y={y}"])


def a_point(dice):
    right = [number(dice), number(dice)]
    key = authored_key(f"({plain(right[0])}, {plain(right[1])})", "point", ["x", "y"])
    return key, right, with_one_changed, lambda point, style: _typed_point(dice, point, style)


def some_points(dice):
    right = [*rising(dice, 2), number(dice), number(dice)]

    def typed(entries, style):
        pairs = [enclosed(listed(dice, entries[n::2], style), "()", style) for n in dice.sample([0, 1], 2)]
        return dice.choice([", ".join(pairs), " and ".join(pairs), enclosed(", ".join(pairs), "{}", style)])

    text = "{" + ", ".join(f"({plain(right[n])}, {plain(right[n + 2])})" for n in (0, 1)) + "}"
    return authored_key(text, "points", ["x", "y"]), right, with_one_changed, typed


def a_vector(dice):
    right = [term(dice, "x"), formula(dice, "xy")]

    def typed(entries, style):
        a, b = (spelt(each, style) for each in entries)
        forms = [enclosed(listed(dice, entries, style), brackets, style) for brackets in ("()", "[]", "<>")]
        forms += {
            "latex": [rf"\begin{{bmatrix}}{a}\\{b}\end{{bmatrix}}"],
            "numpy": [f"np.array([{a}, {b}])", f"Matrix([[{a}], [{b}]])"],
            "mathematica": [f"{{{a}, {b}}}"],
        }.get(style, [f"({a}) i + ({b}) j"])
        return dice.choice([dice.choice(["", "", "∇f = ", "grad f = "]) + dice.choice(forms), f"f_x = {a}, f_y = {b}"])

    return authored_key(f"[{plain(right[0])}, {plain(right[1])}]", "vector", ["x", "y"]), right, with_one_changed, typed


def a_matrix(dice):
    right = [dice.choice([whole(dice), term(dice, dice.choice("xy"))]) for _ in range(4)]

    def typed(entries, style):
        forms = {
            "latex": [r"\begin{pmatrix}A&B\\C&D\end{pmatrix}"],
            "numpy": ["array([[A, B], [C, D]])", "Matrix([[A, B], [C, D]])"],
            "mathematica": ["{{A, B}, {C, D}}"],
        }.get(style, ["[[A, B], [C, D]]", "H = [A, B; C, D]", "((A, B), (C, D))"])
        return re.sub(r"\b[A-D]\b", lambda found: spelt(entries["ABCD".index(found[0])], style), dice.choice(forms))

    text = "[[{}, {}], [{}, {}]]".format(*map(plain, right))
    return authored_key(text, "matrix", ["x", "y"]), right, with_one_changed, typed


def _typed_intervals(dice, pieces, style, x="x"):
    infinity = {"latex": r"\infty", "unicode": "∞", "numpy": "np.inf", "mathematica": "Infinity"}.get(style, "oo")
    at_most = {"latex": r"\le ", "unicode": "≤"}.get(style, "<=")
    at_least = {"latex": r"\ge ", "unicode": "≥"}.get(style, ">=")
    gap, is_reversed = dice.choice(["", " "]), dice.random() < 0.3

    def interval(low, high, closed):
        ends = [spelt(low, style) if low is not None else "-" + infinity]
        ends += [spelt(high, style) if high is not None else infinity]
        brackets = ("[" if closed and low is not None else "(") + ("]" if closed and high is not None else ")")
        return enclosed(", ".join(ends), brackets, style)

    def inequality(low, high, closed):
        less, more = (f"{gap}{sign}{gap}" for sign in ((at_most, at_least) if closed else "<>"))
        if low is None:
            return f"{spelt(high, style)}{more}{x}" if is_reversed else f"{x}{less}{spelt(high, style)}"
        lower = f"{spelt(low, style)}{less}{x}" if is_reversed or high is not None else f"{x}{more}{spelt(low, style)}"
        if high is None:
            return lower
        upper = less + spelt(high, style)
        return f"{x}{more}{spelt(low, style)} and {x}{upper}" if is_reversed else lower + upper

    if dice.random() < 0.5:
        return dice.choice([" or ", ", "][: 1 + (not is_reversed)]).join(inequality(*each) for each in pieces)
    union = {"latex": r"\cup", "unicode": " ∪ "}.get(style, " U ")
    return dice.choice(["", "", f"{x} in ", "on "]) + union.join(interval(*each) for each in pieces)


def _other_intervals(dice, pieces):
    while True:
        place = dice.randrange(len(pieces))
        low, high, closed = pieces[place]
        low, high = (changed(dice, low), high) if low is not None else (low, changed(dice, high))
        if low is None or high is None or value(low, {}) < value(high, {}):
            return [*pieces[:place], (low, high, closed), *pieces[place + 1 :]]


def some_intervals(dice):
    (a, b), closed = rising(dice, 2), dice.random() < 0.5
    right = dice.choice([[(a, b)], [(a, None)], [(None, b)], [(None, a), (b, None)]])
    right = [(*each, closed) for each in right]
    text = " U ".join(
        f"{'[' if closed and low is not None else '('}{'-oo' if low is None else plain(low)}, "
        f"{'oo' if high is None else plain(high)}{']' if closed and high is not None else ')'}"
        for low, high, _ in right
    )
    key = authored_key(text, "interval", ["x"])
    return key, right, _other_intervals, lambda pieces, style: _typed_intervals(dice, pieces, style)


def a_line(dice):
    right = [whole(dice), whole(dice)]

    def typed(line, style):
        (m, b), a = line, dice.randint(1, 4)
        shifted = [("+", "y", -(m * a + b)), ("+", "x", -a)]
        sides = [("y", ("+", ("*", m, "x"), b)), (("+", ("*", m, "x"), ("*", -1, "y")), -b)]
        sides += [(shifted[0], ("*", m, shifted[1])), (("/", *shifted), m)]
        return " = ".join(spelt(each, style) for each in dice.choice(sides))

    return authored_key(f"y = {right[0]}x + {right[1]}", "equation", ["x", "y"]), right, with_one_changed, typed


def a_family(dice):
    right = [dice.choice([3, 4, 6]), dice.choice([1, 2])]

    def typed(family, style):
        k = dice.choice("kn")
        terms = ("+", ("/", "pi", family[0]), ("*", family[1], *dice.sample([k, "pi"], 2)))
        note = dice.choice(["", f", {k} in Z", f" for any integer {k}", f", {k}∈ℤ"])
        return dice.choice(["", "x = "]) + spelt(shuffled(dice, terms), style) + note

    def other(dice, family):
        return dice.choice([[family[0] + 1, family[1]], [family[0], 3 - family[1]]])

    return authored_key(f"pi/{right[0]} + {right[1]} pi k", "family", ["x"]), right, other, typed


def a_word(dice):
    functions = {"convex": "x^2 + e^x", "concave": "ln(x)", "neither": "x^3"}
    right = dice.choice(list(functions))

    def typed(word, _):
        return dice.choice([word, word.capitalize() + ".", f"It is {word}", f"f is {word}", f"Answer: {word}"])

    def other(dice, word):
        return dice.choice([each for each in functions if each != word])

    return asked(functions[right], "convexity"), right, other, typed


def kinds_of_points(dice):
    a = dice.randint(1, 6)
    right = [(-a, "max"), (a, "min")]

    def typed(kinds, _):
        form = dice.choice(["x = {0}: {1}", "local {1}imum at x={0}", "x={0} ({1})", "{1} at {0}", "({0}, {2}) {1}"])
        parts = (form.format(x, kind, x**3 - 3 * a * a * x) for x, kind in dice.sample(kinds, 2))
        return dice.choice([", ", "; ", "\n"]).join(parts)

    def other(dice, _):
        return dice.choice([[(-a, "min"), (a, "max")], [(-a, "max"), (a + 1, "min")], [(-a, "min"), (a, "min")]])

    return asked(f"x^3 - {3 * a * a}x", "classify"), right, other, typed


def step_sizes(dice):
    a = dice.randint(2, 9)

    def typed(pieces, style):
        return _typed_intervals(dice, pieces, style, dice.choice(["eta", "η", "alpha", "t"]))

    def other(dice, _):
        return [(0, ("/", dice.choice([2, 3]), a), False)]

    return asked(f"{a}w^2", "stable-steps"), [(0, ("/", 1, a), False)], other, typed


def an_expansion(dice):
    a = whole(dice)
    right = ("+", 1, ("*", a, "x"), ("/", ("*", a * a, ("^", "x", 2)), 2))

    def typed(each, style):
        remainder = dice.choice(["", f" + O({spelt(('^', 'x', 3), style)})", f" + o({spelt(('^', 'x', 2), style)})"])
        return dice.choice(["", "T_2(x) = ", "P(x) = "]) + spelt(each, style) + remainder

    return asked(f"e^({a}x)", {"ask": "taylor", "degree": 2}), right, changed, typed


KINDS = [
    *[an_expression] * 3, a_number, a_set, a_point, some_points, a_vector, a_matrix, some_intervals, a_line, a_family,
    a_word, kinds_of_points, step_sizes, an_expansion,
]  # fmt: skip


def directly(dice, text):
    """A toolbar's superscripts cannot be typed in a plain box."""
    text = re.sub(r"<sup>(.*?)</sup>", r"^(\1)", text)
    dressings = ["{}"] * 6 + ([] if "\n" in text else ["**{}**", "${}$", "`{}`", " {}\n"])
    return dice.choice(dressings).format(text), Channel.DIRECT


def through_moodle_html(dice, text):
    text = re.sub("</?sup>", "", text)
    dressed = [text] * 6 + [f"_{text}_"] + ([text.upper()] if "\\" not in text else [])
    return dice.choice(dressed), Channel.FLATTENS_SCRIPTS


def through_moodle_csv(dice, text):
    text, channel = through_moodle_html(dice, text)
    return re.sub(r"<(?!\s)[^>]*(?:>|$)", "", text), channel | Channel.STRIPS_TAGS


def through_canvas(dice, text):
    text = re.sub(r"<[A-Za-z][^>]*(?:>|$)", "", re.sub("</?sup>", "", text))
    return text, Channel.FLATTENS_SCRIPTS | Channel.CUTS_AT_TAGS


def through_a_spreadsheet(dice, text):
    if re.fullmatch(r"-\d+/\d+", text):
        return f"{float(Fraction(text)):.9g}", Channel.EVALUATES
    return directly(dice, text)


CHANNELS = [directly, directly, through_moodle_html, through_moodle_csv, through_canvas, through_a_spreadsheet]


@dataclass
class Trial:
    kind: str
    key: str
    is_right: bool
    typed: str
    cell: str
    channel: Channel
    mark: object

    @property
    def is_fault(self):
        return self.mark.bug or self.mark.verdict == ("incorrect" if self.is_right else "correct")


def trials(seed):
    """Without end. An answer of which nothing is left is not among them: the file's reader deals with that."""
    dice = random.Random(seed)
    while True:
        kind = dice.choice(KINDS)
        key, right, other, typed = kind(dice)
        for is_right in (True, False) * 8:
            text = typed(right if is_right else other(dice, right), dice.choice(STYLES))
            cell, channel = dice.choice(CHANNELS)(dice, text)
            if cell.strip(" _"):
                yield Trial(
                    kind.__name__, mark("", key).explanation, is_right, text, cell, channel, mark(cell, key, channel)
                )


if __name__ == "__main__":
    counts = Counter()
    for trial in itertools.islice(trials(int(sys.argv[2]) if sys.argv[2:] else 0), int(sys.argv[1])):
        route = "direct" if trial.channel is Channel.DIRECT else "damaging channels"
        counts[route, "right" if trial.is_right else "wrong", trial.mark.verdict.value] += 1
        if trial.is_fault:
            print(trial.mark.verdict, repr(trial.typed), repr(trial.cell), trial.channel, trial.key, flush=True)
    for (route, truth, verdict), count in sorted(counts.items()):
        print(f"{route:18} {truth} answers marked {verdict:10} {count:8}")
