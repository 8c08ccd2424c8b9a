"""Limits, lines, asymptotes, sets of the line, antiderivatives and integrals as answers."""

from typists.formulas import changed, negated, number, shuffled, value, whole, with_one_changed
from typists.kinds import asked, other_set, typed_intervals, typed_line, typed_set
from typists.spelling import infinity, plain, spelt

NO_LIMIT = [
    "DNE",
    "dne",
    "does not exist",
    "The limit does not exist.",
    "no limit",
    "undefined",
    "doesn't exist",
    "D.N.E.",
]
DIVERGES = ["diverges", "Divergent", "The integral diverges.", "does not converge", "it diverges", "DNE"]


def _typed_value(dice, each, style, words):
    if each is None:
        return dice.choice(words)
    if each in ("oo", "-oo"):
        return ("-" if each == "-oo" else dice.choice(["", "", "+"])) + infinity(style)
    return spelt(each, style)


def a_limit(dice):
    a, size = whole(dice), number(dice)
    gap = f"(x - ({a}))"
    function, right = dice.choice(
        [(f"({plain(size)}) sin{gap}/{gap}", size)] * 2
        + [(f"1/{gap}^2", "oo"), (f"ln(abs{gap})", "-oo"), (f"abs{gap}/{gap}", None), (f"1/{gap}", None)]
    )

    def typed(each, style):
        written = rf"\lim_{{x\to {a}}} f(x) = " if style == "latex" else f"lim x->{a} f(x) = "
        label = "" if each is None else dice.choice(["", "", "L = ", "The limit is ", "limit = ", written])
        return label + _typed_value(dice, each, style, NO_LIMIT)

    def other(dice, _):
        wrong = [changed(dice, size), "oo", "-oo", *([None] if right is size else [])]
        return dice.choice([each for each in wrong if each != right])

    return asked(function, {"ask": "limit", "at": str(a)}), right, other, typed


def a_tangent(dice):
    """To a parabola through (a, m a + b) with the slope m there."""
    m, b, a = whole(dice), whole(dice), whole(dice)

    def typed(line, style):
        bare = dice.choice(["", "L(x) = ", "The tangent line is y = "]) + spelt(
            ("+", ("*", line[0], "x"), line[1]), style
        )
        return dice.choice([bare, typed_line(dice, line, style)])

    return asked(f"(x - ({a}))^2 + ({m})x + ({b})", {"ask": "tangent", "at": a}), [m, b], with_one_changed, typed


def some_asymptotes(dice):
    a, b = dice.sample(range(-6, 7), 2)
    name, ask, function = dice.choice(
        [
            ("x", "vertical-asymptotes", f"(x - 7)/((x - ({a}))(x - ({b}))(x - 7))"),
            ("y", "horizontal-asymptotes", f"(({a}) e^x + ({b}))/(e^x + 1)"),
        ]
    )

    def typed(places, style):
        if not places:
            return dice.choice(["none", "None.", "no asymptotes", "There are none", "DNE"])
        if name == "x":
            return typed_set(dice, places, style)
        return dice.choice([", ", " and ", "; ", "\n"]).join(f"y = {spelt(each, style)}" for each in places)

    def other(dice, places):
        return dice.choice([other_set(dice, places), [*places, 7], []])

    return asked(function, ask), [a, b], other, typed


def _moved_end(dice, pieces):
    (low, high, closed), *others = dice.sample(pieces, len(pieces))
    step = dice.choice([-1, 1])
    return [(low + step, high, closed) if low is not None else (low, high + step, closed), *others]


def monotone_intervals(dice):
    a, closed = dice.randint(2, 6), dice.random() < 0.5
    ask, right = dice.choice(
        [("increasing", [(None, -a), (a, None)]), ("decreasing", [(-a, a)]), ("concave-on", [(None, 0)])]
    )
    right = [(*each, closed) for each in right]
    return (
        asked(f"x^3 - {3 * a * a}x", ask),
        right,
        _moved_end,
        lambda pieces, style: typed_intervals(dice, pieces, style),
    )


def a_domain_or_range(dice):
    a = dice.randint(2, 9)
    function, ask, right = dice.choice(
        [
            (f"sqrt(x^2 - {a * a})", "domain", [(None, -a, True), (a, None, True)]),
            (f"ln({a * a} - x^2)", "domain", [(-a, a, False)]),
            (f"1/(x - {a})", "domain", [(None, a, False), (a, None, False)]),
            (f"{a} - x^2", "range", [(None, a, True)]),
            (f"e^x + {a}", "range", [(a, None, False)]),
            (f"{a} sin(x)", "range", [(-a, a, True)]),
        ]
    )

    def other(dice, pieces):
        return dice.choice([_moved_end(dice, pieces), [(low, high, not closed) for low, high, closed in pieces]])

    def typed(pieces, style):
        return typed_intervals(dice, pieces, style, "y" if ask == "range" else "x")

    return asked(function, ask), right, other, typed


def an_antiderivative(dice):
    """An answer is a formula, and whether it has its constant."""
    a, k, n = whole(dice), whole(dice), dice.randint(2, 5)
    scaled, square = ("*", k, "x"), ("^", "x", 2)
    table = [
        (("*", a * n, ("^", "x", n - 1)), ("*", a, ("^", "x", n))),
        (("*", a, ("cos", scaled)), ("/", ("*", a, ("sin", scaled)), k)),
        (("*", a * k, ("exp", scaled)), ("*", a, ("exp", scaled))),
        (("*", 2 * a, "x", ("exp", square)), ("*", a, ("exp", square))),
        (("/", a, ("+", square, 1)), ("*", a, ("atan", "x"))),
        (("/", ("*", 2 * a, "x"), ("+", square, n)), ("*", a, ("ln", ("+", square, n)))),
    ]
    function, right = (("+", *terms) for terms in zip(*dice.sample(table, 2), strict=True))

    def typed(answer, style):
        body, has_constant = answer
        constant = [dice.choice(["C", "C", "c", "K", "C_1"])] if has_constant else []
        terms = ("+", *shuffled(dice, body)[1:], *constant)
        label = dice.choice(["", "", "F(x) = ", "y = ", "I = ", "The antiderivative is "])
        return label + spelt(dice.choice([terms, terms, shuffled(dice, terms)]), style)

    def other(dice, _):
        return dice.choice([(changed(dice, right), True), (function, True), (right, False)])

    return asked(plain(function), "antiderivative"), (right, True), other, typed


def an_integral(dice):
    size, n = number(dice), dice.randint(2, 5)
    function, on, right = dice.choice(
        [
            (f"({plain(size)}) {n} x^{n - 1}", [0, 1], size),
            (f"({plain(size)}) {n - 1}/x^{n}", [1, "oo"], size),
            (f"{n}/x", [1, "oo"], None),
            (f"1/x^{n}", [-1, 1], None),
            (f"cos({n}x)", [0, "oo"], None),
        ]
    )

    def typed(each, style):
        if each is None or each == "-oo":
            return _typed_value(dice, each, style, DIVERGES)
        form = dice.choice(
            ["{}", "{}", "I = {}", "converges to {}", "{} (converges)", "The integral is {}", "{} ≈ {:.3f}"]
        )
        return form.format(spelt(each, style), value(each, {}))

    def other(dice, _):
        return dice.choice([changed(dice, size), negated(size), "-oo", size if right is None else None])

    return asked(function, {"ask": "integral", "on": on}), right, other, typed


KINDS = [a_limit, a_tangent, some_asymptotes, monotone_intervals, a_domain_or_range, an_antiderivative, an_integral]
