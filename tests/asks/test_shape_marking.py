"""Answers about the shape of a graph. The keys were worked out by hand."""

import pytest
from scripts import marks

JUMP = r"\begin{cases} x & x < 1 \\ 5 - x & x \ge 1 \end{cases}"
MEAN = {"ask": "mean-value", "on": [0, 3]}

# The function, the ask, right answers, and wrong ones.
ROWS = [
    (
        "1/(x^2 - 4)",
        "domain",
        [
            "x != 2, x != -2",
            "x ≠ ±2",
            "x != 2, -2",
            "R \\ {-2, 2}",
            "all real numbers except 2 and -2",
            "All reals except x = 2 and x = -2.",
            "Domain: (-oo,-2) U (-2,2) U (2,oo)",
            "D = (-oo,-2) U (-2,2) U (2,oo)",
            "the domain is x != 2 and x != -2",
            "{x | x != 2, x != -2}",
            "all real numbers such that x != 2 and x != -2",
        ],
        ["x != 2", "R", "all real numbers except 2", "(-2, 2)"],
    ),
    ("sqrt(x - 1)", "domain", ["all x >= 1", "all real numbers greater than or equal to 1"], ["x > 1"]),
    (
        "sqrt(x^2 - 1)/(x - 3)",
        "domain",
        ["(-oo, -1] U [1, oo), x != 3", "x <= -1 or x >= 1, x != 3", "|x| >= 1 and x != 3", "x<=-1, x>=1, x != 3"],
        ["(-oo, -1] U [1, oo)", "x != 3"],
    ),
    (
        "ln(x)/(x - 1)",
        "domain",
        ["x > 0 except 1", "x > 0 but x != 1", "(0, oo) \\ {1}", "dom f = (0,1) U (1,oo)"],
        ["x > 0"],
    ),
    ("e^x", "range", ["all positive real numbers"], ["non-negative reals"]),
    (
        "1/(2cos x - 1)",
        "domain",
        ["x != ±pi/3 + 2k pi", "x != 5pi/3 + 2k pi, x != pi/3 + 2k pi"],
        ["x != pi/3 + 2k pi", "x != ±pi/3 + k pi"],
    ),
    (
        "tan x",
        "domain",
        [
            "x != pi/2 + k pi",
            "x ≠ (2n+1)π/2, n ∈ Z",
            "x != pi/2 - k pi",
            "R \\ {pi/2 + k pi}",
            "all real numbers except pi/2 + n pi",
            "(pi/2 + k pi, 3pi/2 + k pi)",
        ],
        ["x != pi/2", "x != k pi", "x != pi/2 + 2k pi", "x != k pi/2", "R"],
    ),
    (
        "f(x) = x^2 + 1",
        "range",
        [
            "y >= 1",
            "f(x) >= 1",
            r"f\left(x\right) \ge 1",
            "1 <= f < oo",
            "Range: [1, oo)",
            "y in [1, oo)",
            "{y | y >= 1}",
        ],
        ["y > 1", "f(x) >= 0", "R"],
    ),
    ("g(x) = (2x + 1)/(x - 1)", "range", ["y != 2", "g(x) ≠ 2", "all real numbers except y = 2"], ["y != 1"]),
    ("x/|x|", "range", ["{-1, 1}", "y = ±1", "-1, 1"], ["R", "1"]),
    (
        "x^3 - 3x",
        "increasing",
        [
            "x < -1 and x > 1",
            "x < -1, x > 1",
            "|x| > 1",
            "increasing on (-oo, -1) and (1, oo)",
            "(-oo,-1], [1,oo)",
            "f is increasing on (-oo, -1] and on [1, oo)",
            "increasing: |x| > 1",
        ],
        ["(1, oo)", "R", "(-1, 1)"],
    ),
    ("x^3", "increasing", ["(-oo, 0) U (0, oo)", "x != 0", "everywhere"], ["none"]),
    ("x^3", "decreasing", ["none", "never", "nowhere"], ["x < 0"]),
    ("1/x", "decreasing", ["x != 0", "x < 0 and x > 0"], ["R", "(-oo, 0] U (0, oo)"]),
    (JUMP, "increasing", ["(-oo, 1)", "(-oo, 1]"], ["R"]),
    (
        "sin(2x)",
        "increasing",
        [
            "(-pi/4 + k pi, pi/4 + k pi)",
            "3pi/4 + n pi <= x <= 5pi/4 + n pi, n in Z",
            "(-pi/4 + 2k pi, pi/4 + 2k pi) U (3pi/4 + 2k pi, 5pi/4 + 2k pi)",
            "(k pi, pi/4 + k pi) U (3pi/4 + k pi, pi + k pi)",
        ],
        ["(-pi/4, pi/4)", "(-pi/4 + 2k pi, pi/4 + 2k pi)", "(k pi, pi/2 + k pi)"],
    ),
    ("x^3", "concave-on", ["concave down on (-oo, 0)", "x <= 0"], ["x > 0"]),
    (
        "x^3 - 3x",
        "local-min",
        [
            "(1, -2)",
            "local minimum at x = 1",
            "x = 1 (min)",
            "f has a local minimum at x = 1",
            "relative min at (1, -2)",
        ],
        ["-1", "-2", "x = ±1"],
    ),
    ("x^3", "local-max", ["none", "no local maximum", "no relative maxima"], ["0"]),
    ("x^3 - 3x^2", "inflection", ["(1, -2)", "inflection point at x = 1", "x = 1 (inflection)"], ["0, 2"]),
    ("x^4", "inflection", ["no inflection points", "no points of inflection"], ["0"]),
    ("sin x", "inflection", ["k pi", "x = n pi, n in Z"], ["2k pi", "0"]),
    ("|x^2 - 1|", "critical", ["0, ±1", "critical numbers are -1, 0, 1", "(0,1), (1,0), (-1,0)"], ["0"]),
    ("f(x) = x^3", MEAN, ["c = sqrt(3)", "x = sqrt(3)", "c = 3/sqrt(3) ≈ 1.732"], ["c = ±sqrt(3)", "9"]),
    (
        "x^3 - 3x",
        "local-max",
        ["f(-1) = 2", "local max: x=-1", "local maximum of 2 at x=-1", "local max f(-1)=2", "rel. max: (-1, 2)"],
        ["f(1) = -2", "local maximum of -2 at x=1", "f(-1)=2, f(1)=-2", "local max: 2"],
    ),
    ("x^4 - 2x^2", "local-min", ["f(-1)=f(1)=-1", "f(±1) = -1", "local minimum of -1 at x=±1"], ["f(1) = -1"]),
    ("x^4 + y^4 - 4x y", "local-min", ["f(1,1) = f(-1,-1) = -2"], ["f(1,1) = -2"]),
    ("x - x^2", "local-max", [r"f\left(\frac{1}{2}\right)=\frac{1}{4}"], []),
    ("f(x) = x^4 - 2x^2", "critical", ["f(-1)=f(1)=-1, f(0)=0", "c = 0, ±1", "critical values: 0, ±1"], ["c = 0"]),
    ("x^3 - 3x^2", "inflection", ["POI: (1,-2)", "IP at x=1", "f(1) = -2"], ["POI: (0, 0)"]),
    ("x^3 - 3x", "decreasing", ["dec: (-1, 1)"], []),
    ("1/(x^2 - 1)", "domain", ["x cannot be 1 or -1"], ["x can't equal 1"]),
]


@pytest.mark.parametrize(("function", "ask", "right", "wrong"), ROWS)
def test_verdicts(function, ask, right, wrong):
    found = marks(function, *((ask, answer) for answer in right + wrong))
    expected = dict.fromkeys(right, "correct") | dict.fromkeys(wrong, "incorrect")
    assert not [(a, m.verdict, m.feedback) for a, m in zip(expected, found, strict=True) if m.verdict != expected[a]]


@pytest.mark.parametrize(
    ("function", "ask", "answer"),
    [
        ("x^3 - 3x", "decreasing", "increasing on (-1, 1)"),
        ("x^3", "concave-on", "concave up on (-oo, 0)"),
        ("x^3 - 3x", "local-min", "local maximum at x = 1"),
        ("x^3 - 3x", "local-min", "global minimum at x = 1"),
        ("x^3 - 3x", "local-min", "f(1) = 5"),
        ("x^3 - 3x", "local-min", "local minimum of 5 at x = 1"),
        ("x^3 - 3x", "local-min", "local maximum of -2 at x = 1"),
        ("x^3 - 3x", "local-min", "the minimum value is 1"),
        ("sqrt(x)", "range", "x >= 0"),
        ("sqrt(x - 1)", "domain", "x - 1 >= 0"),
        ("sqrt(x)", "domain", "range: [0, oo)"),
    ],
)
def test_a_right_set_under_a_wrong_name_is_not_correct(function, ask, answer):
    assert marks(function, (ask, answer))[0].verdict != "correct"


def test_points_named_only_inside_the_derivative_go_to_a_person():
    assert marks("x^3 - 3x", ("critical", "f'(-1) = f'(1) = 0"))[0].verdict == "review"


@pytest.mark.parametrize(
    ("function", "ask", "answer", "code"),
    [
        ("(x^2 - 1)/(x - 1)", "domain", "R", "cancelled-first"),
        ("ln x", "domain", "x >= 0", "wrong-ends"),
        ("sqrt(4 - x^2)", "range", "[-2, 2]", "domain-for-range"),
        ("x + sqrt(1 - x^2)", "range", "[-1, 1]", "ends-only"),
        ("x^(2/3) (x - 5)", "critical", "2", "stationary-only"),
        ("x^2 - 4", "increasing", "|x| > 2", "solved-f-zero"),
        ("x^3 - 3x", "increasing", "x > 0", "wrong-order"),
        ("x^3 - 3x", "decreasing", "|x| > 1", "sign"),
        ("x^3 - 3x^2", "local-min", "0", "max-for-min"),
        ("x^4 - 4x^3", "local-min", "0, 3", "untested"),
        ("3x^5 - 5x^4", "inflection", "0, 1", "untested"),
        ("x^3", MEAN, "±sqrt(3)", "outside-interval"),
    ],
)
def test_a_mistake_is_named(function, ask, answer, code):
    assert code in marks(function, (ask, answer))[0].mistakes


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        ("critical", "0, 4"),
        ("decreasing", "(0, 4)"),
        ("local-min", "4"),
        ("inflection", "2"),
        ("concave-on", "x < 2"),
        ({"ask": "mean-value", "on": [0, 6]}, "2 + sqrt(10)"),
    ],
)
def test_follow_through_from_a_wrong_derivative(ask, answer):
    _, later = marks("x^3 - 3x^2", ("derivative", "3x^2 - 12x"), (ask, answer))
    assert later.verdict == "follow-through"
