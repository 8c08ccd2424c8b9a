"""The shape of a graph. Every expected answer was worked out by hand."""

import pytest
from scripts import marks

from symopt import Function, InputError

STEP_UP = r"\begin{cases} x & x < 0 \\ x + 1 & x \ge 0 \end{cases}"
STEP_DOWN = r"\begin{cases} x^2 & x < 1 \\ x - 3 & x \ge 1 \end{cases}"
SPIKE = r"\begin{cases} 5 & x = 0 \\ x^2 & x \ne 0 \end{cases}"
TURN = {"domain": ["0 <= x <= 2pi"]}
POSITIVE = {"assume": ["a > 0"], "variables": ["x"]}

# The function, the rest of its exercise, and the answer to each ask.
ROWS = [
    ("sqrt((x-1)/(x+2))", {}, {"domain": "(-oo, -2) U [1, oo)", "range": "[0, 1) U (1, oo)", "critical": "none"}),
    ("ln(ln x)", {}, {"domain": "x > 1", "range": "R", "concave-on": "x > 1"}),
    ("1/(1 - 1/x)", {}, {"domain": "x != 0, 1", "range": "y != 0, 1", "decreasing": "(-oo,0), (0,1), (1,oo)"}),
    ("sqrt(x^2 (x-1))", {}, {"domain": "{0} U [1, oo)", "range": "y >= 0", "local-min": "none"}),
    ("asin(2x - 1)", {}, {"domain": "[0, 1]", "range": "[-pi/2, pi/2]", "inflection": "1/2"}),
    ("1/sin(x)", {}, {"domain": "x != k pi", "range": "|y| >= 1", "local-min": "pi/2 + 2k pi"}),
    ("ln(cos x)", {}, {"domain": "(2k pi - pi/2, 2k pi + pi/2)", "range": "y <= 0", "local-max": "2k pi"}),
    ("x + sin x", {}, {"increasing": "R", "range": "R", "critical": "pi + 2k pi", "local-max": "none"}),
    ("3 sin(2x) + 1", {}, {"range": "[-2, 4]", "concave-on": "(k pi, k pi + pi/2)", "inflection": "k pi/2"}),
    ("x - 2 sin x", TURN, {"decreasing": "(0, pi/3), (5pi/3, 2pi)", "local-min": "pi/3", "inflection": "pi"}),
    ("2cos x + cos(x)^2", TURN, {"critical": "pi", "inflection": "pi/3, 5pi/3", "range": "[-1, 3]"}),
    ("x^(2/3) (6-x)^(1/3)", {}, {"critical": "0, 4, 6", "local-min": "0", "inflection": "6", "increasing": "(0,4)"}),
    ("x^(1/3)", {}, {"critical": "0", "increasing": "R", "inflection": "0", "local-min": "none"}),
    ("x |x|", {}, {"critical": "0", "increasing": "R", "inflection": "0", "concave-on": "x < 0"}),
    ("|x - 1| + |x + 1|", {}, {"local-min": "[-1, 1]", "local-max": "(-1, 1)", "range": "y >= 2"}),
    ("e^(1/x)", {}, {"range": "(0, 1) U (1, oo)", "inflection": "-1/2", "decreasing": "x != 0"}),
    ("x^x", {}, {"local-min": "1/e", "range": "y >= e^(-1/e)"}),
    ("ln(x)/x", {}, {"local-max": "e", "inflection": "e^(3/2)", "range": "y <= 1/e"}),
    ("e^(-x) sin x", {}, {"local-max": "pi/4 + 2k pi", "range": "R", "inflection": "pi/2 + k pi"}),
    ("e^x cos x", {}, {"increasing": "(2k pi - 3pi/4, 2k pi + pi/4)", "concave-on": "(2k pi, 2k pi + pi)"}),
    (STEP_UP, {}, {"increasing": "R", "range": "(-oo, 0) U [1, oo)", "critical": "0", "local-max": "none"}),
    (STEP_DOWN, {}, {"increasing": "(0, 1), (1, oo)", "local-min": "0, 1", "range": "y >= -2"}),
    (SPIKE, {}, {"local-max": "0", "local-min": "none", "range": "y > 0"}),
    ("x^3 - 3a^2 x", POSITIVE, {"decreasing": "(-a, a)", "local-max": "-a", "inflection": "0"}),
    ("x e^(-a x)", POSITIVE, {"range": "y <= 1/(a e)", "concave-on": "x < 2/a", "critical": "1/a"}),
    ("x^3 - a x", POSITIVE, {"decreasing": "(-sqrt(a/3), sqrt(a/3))", "increasing": "|x| > sqrt(a/3)"}),
    ("cos(a x)", POSITIVE, {"decreasing": "(2k pi/a, (2k + 1) pi/a)", "local-max": "2k pi/a"}),
    ("sqrt(a^2 - x^2)", POSITIVE, {"domain": "[-a, a]", "range": "[0, a]"}),
    ("1 - (x^2 + y^2)^(1/3)", {}, {"critical": "(0, 0)", "local-max": "(0, 0)", "local-min": "none"}),
    ("x^4 + y^4 - 4x y", {}, {"critical": "(0,0), (1,1), (-1,-1)", "local-min": "(1,1), (-1,-1)"}),
]


@pytest.mark.parametrize(("function", "exercise", "answers"), ROWS, ids=[row[0] for row in ROWS])
def test_keys(function, exercise, answers):
    found = marks(function, *answers.items(), **exercise)
    assert {ask: mark.verdict for ask, mark in zip(answers, found, strict=True)} == dict.fromkeys(answers, "correct")


@pytest.mark.parametrize(
    ("function", "on", "answer"),
    [
        ("x + 1/x", ["1/2", 2], "1"),
        ("sin x", [0, "2pi"], "pi/2, 3pi/2"),
        ("x^(2/3)", [0, 1], "8/27"),
        ("x |x|", [-1, 1], "±1/2"),
        ("2x + 1", [0, 1], "(0, 1)"),
        ("atan x", [0, 1], "sqrt(4/pi - 1)"),
    ],
)
def test_mean_value(function, on, answer):
    assert marks(function, ({"ask": "mean-value", "on": on}, answer))[0].verdict == "correct"


@pytest.mark.parametrize(
    ("function", "on", "reason"),
    [
        ("|x|", [-1, 2], "no derivative at x = 0"),
        ("x^(1/3)", [-1, 1], "no derivative at x = 0"),
        ("1/x", [-1, 1], "not defined on all"),
        ("ln x", [0, 1], "not defined on all"),
        (STEP_UP, [-1, 0], "not continuous at x = 0"),
        ("x^2", [2, 1], "smaller end first"),
    ],
)
def test_the_mean_value_theorem_needs_its_hypotheses(function, on, reason):
    with pytest.raises(InputError, match=reason):
        Function(function).mean_value(on)


@pytest.mark.parametrize("method", ["domain", "range", "increasing", "inflection_points"])
def test_these_need_one_variable(method):
    with pytest.raises(InputError, match="one variable"):
        getattr(Function("x y"), method)()


def test_a_sketch_holds_what_there_is_to_draw():
    found = Function("f(x) = (x^2 + 1)/x").sketch()  # x + 1/x, with slope 1 - 1/x^2 and curvature 2/x^3
    for fact in ("never 0", "asymptote is x = 0", "asymptote is y = x", "maximum at (-1, -2)", "concave on (-oo, 0)"):
        assert fact in str(found)
    labels = {each.get_text() for each in found.plot().axes[0].texts}
    assert labels == {r"$(-1,\ -2)$", r"$(1,\ 2)$"}


@pytest.mark.parametrize(
    ("function", "domain", "parity"),
    [("x^4 - x^2", "-1 < x < 1", 1), ("tan x", None, -1), ("x^2", "-1 < x <= 1", 0), ("x^2 + x", None, 0)],
)
def test_symmetry_needs_a_symmetric_domain(function, domain, parity):
    assert Function(function, domain=domain).sketch().parity == parity
