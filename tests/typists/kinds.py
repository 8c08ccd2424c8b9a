"""Numbers, formulas, sets, points, intervals and words as answers."""

import json
import re

from symopt.asks.authored_keys import authored_key
from symopt.course.service.examiner import examiner_of
from symopt.course.sheets.sheet import from_source
from typists.formulas import changed, formula, number, rising, shuffled, term, value, whole, with_one_changed
from typists.spelling import enclosed, infinity, listed, plain, spelt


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


def typed_set(dice, points, style):
    each = [spelt(point, style) for point in dice.sample(points, len(points))]
    named = [f"x{dice.choice(['=', ' = '])}{text}" for text in each]
    forms = [", ".join(each), "; ".join(each), enclosed(", ".join(each), "{}", style), "x = " + " or ".join(each)]
    forms += [dice.choice([", ", " and ", " or ", "\n"]).join(named), "at " + ", ".join(named) + "."]
    forms += [", ".join(f"x_{n} = {text}" for n, text in enumerate(each, 1)), "{{x -> " + "}, {x -> ".join(each) + "}}"]
    return dice.choice(forms[:-1] if style != "mathematica" else forms)


def other_set(dice, points):
    while True:
        other = dice.choice([with_one_changed(dice, points), [*points, number(dice)], points[1:] or [0]])
        if {round(value(p, {}), 6) for p in other} != {round(value(p, {}), 6) for p in points}:
            return other


def a_set(dice):
    right = rising(dice, dice.randint(1, 3))
    key = authored_key("{" + ", ".join(map(plain, right)) + "}", "set", ["x"])
    return key, right, other_set, lambda points, style: typed_set(dice, points, style)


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


def typed_intervals(dice, pieces, style, x="x"):
    at_most = {"latex": r"\le ", "unicode": "≤"}.get(style, "<=")
    at_least = {"latex": r"\ge ", "unicode": "≥"}.get(style, ">=")
    gap, is_reversed = dice.choice(["", " "]), dice.random() < 0.3

    def interval(low, high, closed):
        ends = [spelt(low, style) if low is not None else "-" + infinity(style)]
        ends += [spelt(high, style) if high is not None else infinity(style)]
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


def other_intervals(dice, pieces):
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
    return key, right, other_intervals, lambda pieces, style: typed_intervals(dice, pieces, style)


def typed_line(dice, line, style):
    (m, b), a = line, dice.randint(1, 4)
    shifted = [("+", "y", -(m * a + b)), ("+", "x", -a)]
    sides = [("y", ("+", ("*", m, "x"), b)), (("+", ("*", m, "x"), ("*", -1, "y")), -b)]
    sides += [(shifted[0], ("*", m, shifted[1])), (("/", *shifted), m)]
    return " = ".join(spelt(each, style) for each in dice.choice(sides))


def a_line(dice):
    right = [whole(dice), whole(dice)]
    key = authored_key(f"y = {right[0]}x + {right[1]}", "equation", ["x", "y"])
    return key, right, with_one_changed, lambda line, style: typed_line(dice, line, style)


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
        return typed_intervals(dice, pieces, style, dice.choice(["eta", "η", "alpha", "t"]))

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
