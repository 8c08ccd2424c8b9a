"""How answers are read and judged: second readings, pasted text, remarks, labels and damaged text."""

import itertools

import pytest
import typists
from scripts import marks

import symopt
from symopt.asks.authored_keys import authored_key
from symopt.grading.channels import Channel
from symopt.grading.marking import mark

MOODLE = Channel.STRIPS_TAGS | Channel.FLATTENS_SCRIPTS
CANVAS = Channel.CUTS_AT_TAGS | Channel.FLATTENS_SCRIPTS


def rows(table):
    """Each row of the table is some arguments, and then answers by the verdict that they must get."""
    return [
        (*given, answer, verdict) for *given, answers in table for verdict in answers for answer in answers[verdict]
    ]


AGAINST_A_KEY = [
    (
        "5x",
        "expression",
        {
            "correct": ['"5x"', "5x ✓", "5x for all x", "5 d/dx(x^2/2) = 5x", "u' + v' = 5x"],
            "review": ["y' ~ 5x", "- y = 5x", "-f'(x) = 5x", "2y' = 5x", "f'(x)/2 + 1 = 5x"],
            "invalid": ["5x as x>0, -5x as x<0"],
        },
    ),
    ("5/3", "number", {"correct": ["5/3 (or 1.67)", "5/3 = 1.67 (2 d.p.)"], "review": ["1.67 or 5/3"]}),
    ("12", "number", {"correct": ["3 X 4 = 12"]}),
    ("y = 2x", "equation", {"correct": ["The tangent line is y = 2x"]}),
    ("x^(1/4)", "expression", {"review": ["x^1/4", "X^(1/4)", "t^(1/4)"], "incorrect": ["x^1/5", "x^(1)/4"]}),
    ("5x^3", "expression", {"correct": ["__5x^3__", "`5*x**3`", "5*pow(x, 3)"], "review": ["x^35", "{5x}^3"]}),
    ("ln(x)/ln(7)", "expression", {"review": ["log7(x)", "log7 x"], "incorrect": ["log6(x)"]}),
    ("x ln(x)/ln(10)", "expression", {"correct": ["xLOG10(x)", "x*np.log10(x)"], "review": ["x log(x)"]}),
    ("asech(x)", "expression", {"correct": ["ln((1+sqrt(1-x^2))/x)", "sech^-1 x"], "incorrect": ["sech x"]}),
    ("x acos(1/2)", "expression", {"correct": ["pi x/3", "The slope is x pi/3."], "incorrect": ["pi x/6"]}),
    (
        "3x",
        "expression",
        {
            "correct": [
                "(df)/(dx) = 3x",
                "3x (by the power rule)",
                "(b) 3x",
                "lambda x: 3*x",
                "x **2 + 3x - x** 2",
                "3x(sin(x)^2 + cos(x)^2)",
            ],
            "incorrect": [
                "3x + tanh(500 + x^2) - 1",
                "3x (1 + e^(-900))",
                "3x cos((pi - 355/113)^40)",
                "3x + cos(e^(-400)) - 1",
            ],
            "review": ["3x + relu(sin(x) + sin(pi x) - 1.9999999)", "3x + relu(x - e^100)"],
        },
    ),
    (
        "11/6",
        "number",
        {
            "correct": ["11/6 = 1.83", "11/6 (1.833)", "11/6 or 1.83", "11/6, about 1.8", "Rational(11, 6)"],
            "incorrect": ["13/6 = 2.17", "1.83", "2 m"],
            "review": ["11/6 = 1.73", "11/6 m", "11/6 kg per hour", "x*(x-1) = 11/6", "1 5/6", "1.83 (11/6)"],
        },
    ),
    (
        "{2, 4}",
        "set",
        {
            "correct": ["x = 2 (endpoint), x = 4", "[{x: 2}, {x: 4}]", "x*(x-6) = -8, x = 2, x = 4"],
            "incorrect": ["y = 2, y = 5", "x^(2) = 4"],
            "review": ["y = 2, y = 4", "x = 2 (min), x = 4 (max)"],
            "invalid": ["x = 2, x = 4, x = 5 (rejected)"],
        },
    ),
    (
        "(1, 3)",
        "interval",
        {"correct": ["between 1 and 3", "Interval.open(1, 3)"], "review": ["1 < t < 3"], "incorrect": ["1 < t < 4"]},
    ),
    ("[4x, 7]", "vector", {"correct": ["{4x, 7}", "np.array([4*x, 7])", "c(4*x, 7)"], "incorrect": ["{7, 4x}"]}),
    ("[ln x, 7]", "vector", {"correct": ["ln(x) i + 7j"]}),
    ("y = 3x", "equation", {"review": ["(y-3)/(x-1) = 3"], "incorrect": ["(y-3)/(x-1) = 4"]}),
    ("yes", None, {"correct": ["Yes.", "true"], "incorrect": ["no"]}),
    ("diverges", None, {"correct": ["Diverges"], "review": ["divergent"]}),
]


@pytest.mark.parametrize(("key", "kind", "answer", "verdict"), rows(AGAINST_A_KEY))
def test_against_an_authors_key(key, kind, answer, verdict):
    found = symopt.check(answer, key=key, kind=kind, variables=["x", "y"] if kind == "equation" else ["x"])
    assert (found.verdict, found.bug) == (verdict, False), found


TAYLOR = {"ask": "taylor", "degree": 3}
TO_AN_ASK = [
    (
        "x^3 - 6x",
        "stationary",
        {
            "correct": ["- x = sqrt(2)\n- x = -sqrt(2)", "±sqrt(2) since f'(x) = 0 and f''(x) != 0"],
            "review": ["±sqrt(2) or ±1.41", "sqrt(2) (1.41), -sqrt(2) (-1.41)", "±sqrt(2) ~ ±1.41"],
            "incorrect": ["±sqrt(2) or ±1.73", "sqrt(2) or 1.41"],
            "invalid": ["x = sqrt(2) as f' = 0, x = -sqrt(2) as f' = 0", "±sqrt(2) as f' = 0\nx = 0"],
        },
    ),
    ("x^3 - 12x + y^2", "stationary", {"review": ["y = 0, x = 2 or -2"]}),
    (
        "x^3 - 27x",
        "stationary",
        {"review": ["x = ±3 (x^2 = 9)", "x = ±3\n3*9 - 27 = 0", "x = 3/-3"], "incorrect": ["x = 3 (x^2 = 9)"]},
    ),
    ("x^3", "convex-on", {"review": ["0->oo", "0 to infinity"], "incorrect": ["1->oo"]}),
    ("x y", "hessian", {"review": ["0,1\n1,0", "[[0,1],[1,0]] (2x2)"], "incorrect": ["1,0\n0,1"]}),
    ("x y", "classify", {"correct": ["saddle (det H < 0)", "a saddle at the origin"]}),
    ("x y", "gradient", {"review": ["y e1 + x e2", "y e_1 + x e_2"]}),
    ("sin x", TAYLOR, {"review": ["sin x ~ x - x^3/6"], "incorrect": ["sin x ~ x - x^3/3"]}),
    (
        "g(t) = tanh(t)",
        "derivative",
        {
            "correct": ["1 - g(t)^2", "g'(t) = (1-g)(1+g)", "1 - g^2(t)", "dy/dt = 1 - g(-t)^2"],
            "incorrect": ["g'(t)", "1 - g(1)^2", "g(t)"],
            "review": ["g''(t) = sech(t)^2", "g(t) = sech(t)^2", "sech(x)^2"],
        },
    ),
    ("f(x) = x^x", "derivative", {"correct": ["f(1 + ln x)", "f(x)(1 + ln x)"]}),
    ("f(x) = e^x", {"ask": "derivative", "at": 2}, {"correct": ["f'(2) = f(2) = e^2"], "incorrect": ["f(2)"]}),
    ("f(x, y) = e^(xy)", "gradient", {"correct": ["(y f(x,y), x f(x,y))", "f_x = yf, f_y = xf"]}),
    (r"\begin{cases} x^2 & x < 0 \\ x^3 & x >= 0 \end{cases}", "derivative", {"incorrect": ["2x", "x^3/3"]}),
    (
        "sin x",
        TAYLOR,
        {
            "correct": ["x - x^3/6 + O(x^4)", "x - x^3/6 + O(x^5)", "x - x^3/6 + o(x^4)"],
            "review": ["x - x^3/6 + O(x^6)", "x - x^3/6 + o(x^5)", "x - x^3/6 + O((x-1)^4)"],
            "incorrect": ["x - x^3/3 + O(x^5)"],
        },
    ),
    (
        "x^3 - 12x",
        "stationary",
        {
            "correct": ["x = 2 (min), x = -2 (max)", "The critical points are at x = ±2"],
            "review": ["x = 2 (max), x = -2 (min)", "x = 2 (endpoint), x = -2", "f(x) = ±2"],
        },
    ),
    ("sqrt(x - 1)", "argmin", {"correct": ["x = 1 (endpoint)", "1 (global minimum)"], "review": ["x = 1 (max)"]}),
    (
        "(x-3)^2 + 7",
        "min",
        {"correct": ["The minimum is 7 at x = 3", "min = 7"], "review": ["x = 7", "f(x) >= 7"], "incorrect": ["Ø"]},
    ),
    ("f(x) = a^x", "derivative", {"correct": ["log(a)a^x", "(a)^x ln(a)"]}),
    ("f(t) = a t^2/2 + e^(at)", "derivative", {"correct": ["at + a e^(at)", "ae^u + u where u = at"]}),
    ("f(x) = e^(3x)", {"ask": "derivative", "order": 2}, {"review": ["3f'(x)"], "incorrect": ["f''(x)"]}),
    (
        "4x^3 - x^4",
        "convex-on",
        {
            "correct": ["convex between 0 and 2", "0 < x < 2 since 24x - 12x^2 > 0", "(0, 2) (concave up)"],
            "invalid": ["not between 0 and 2", "concave between 0 and 2"],
            "review": ["0 < x < 2, f'' > 0", "x => 0 and x <= 2"],
        },
    ),
    (
        "x^3 - 3x",
        "stationary",
        {"correct": ["x=1 v x=-1", "x=1. x=-1.", "1. x=1\n2. x=-1", "x=1 (y=-2), x=-1 (y=2)"], "review": ["x=0 o x=1"]},
    ),
    ("x^3 - 3x", "classify", {"review": ["f''(1)>0 min, f''(-1)<0 max"], "correct": ["f(1)=-2 min, f(-1)=2 max"]}),
    ("(x-2)^2 + 1/3", "min", {"correct": ["1/3 (x=2)", "y=1/3 x=2", "1/3 = 0.333..."], "review": ["0.333..."]}),
    ("4w^2", "stable-steps", {"correct": ["0 < lr < 0.25", "0 < s < 1/4", "alpha between 0 and 1/4"]}),
]


@pytest.mark.parametrize(("function", "ask", "answer", "verdict"), rows(TO_AN_ASK))
def test_to_an_ask(function, ask, answer, verdict):
    (found,) = marks(function, (ask, answer))
    assert (found.verdict, found.bug) == (verdict, False), found


DAMAGED = [
    ("(2, 5)", "interval", MOODLE, {"review": ["2", "x>2 and x", "2 < x"], "incorrect": ["(2, 6)", "x > 3"]}),
    ("(-oo, -1] U [1, oo)", "interval", MOODLE, {"review": ["x=1"], "correct": ["|x| >= 1"]}),
    ("[1, oo)", "interval", MOODLE, {"review": ["1≤x"], "correct": ["x≥1"]}),
    ("{2}", "set", MOODLE, {"incorrect": ["3"], "correct": ["2"]}),
    ("[2x, 4]", "vector", MOODLE, {"review": ["2", "grad f ="], "incorrect": ["(2x, 5)"]}),
    ("[x, 4]", "vector", CANVAS, {"review": [""]}),
    ("[2x, 4]", "vector", CANVAS, {"blank": [""]}),
    ("6x", "expression", CANVAS, {"review": ["3x2"], "correct": ["6x"], "incorrect": ["6x-1"]}),
    ("x e^(-2x) + 1/x", "expression", CANVAS, {"review": ["xe-2x + x-1"], "incorrect": ["xe-3x + x-1"]}),
    ("3^x ln 3", "expression", CANVAS, {"review": ["3x ln 3"], "incorrect": ["3^x"]}),
    ("2x e^x", "expression", Channel.ESCAPES_COMMAS, {"review": ["2x,e^x"], "incorrect": ["3x,e^x"]}),
    ("-1/3", "number", Channel.EVALUATES, {"review": ["-0.333333333"], "incorrect": ["-0.666666667"]}),
]


@pytest.mark.parametrize(("key", "kind", "channel", "answer", "verdict"), rows(DAMAGED))
def test_through_a_channel(key, kind, channel, answer, verdict):
    assert mark(answer, authored_key(key, kind, ["x"]), channel).verdict == verdict


@pytest.mark.parametrize(
    ("ask", "answer"),
    [
        *(("argmin", each) for each in ("(0, 1)", "(1, 2)", "x + 1 = 2", "2 pi k", "2,5", "y = 1")),
        *(("derivative", each) for each in ("2x = x", "1/2x", "xsinX")),
    ],
)
def test_the_reading_does_not_depend_on_the_key(ask, answer):
    # All have the value 1 at 0 and none has 2 at 1, so the question tells the same about each answer.
    functions = ["x^4 + 2x^2 + 1", "(x-1)^2", "cos(x)", "max(1, x^2)", "5x + 1"]
    found = [marks(function, (ask, answer))[0] for function in functions]
    assert len({(each.read_as, each.verdict == "invalid") for each in found}) == 1


@pytest.mark.parametrize("key", ["sinc(x)", "x + g(x)", "Gamma(x)", "arsinc(x)", "log4(x)", "ceil(x)"])
def test_an_unknown_function_in_a_key_is_refused(key):
    with pytest.raises(symopt.InputError):
        symopt.check("x", key=key)


@pytest.mark.parametrize(("key", "answer"), [("ksin(x)", "k sin x"), ("rx(1-x)", "r x - r x^2"), ("ab(x+1)", "abx+ab")])
def test_a_product_in_a_key_is_not(key, answer):
    assert symopt.check(answer, key=key).verdict == "correct"


@pytest.mark.parametrize("piece", ["x→1.0 ", "aaaa:", "end point ", "m/", "(x=", "_*", " ", "1 ", "[1,", "is ", "0.1≈"])
def test_no_pattern_stalls_on_a_long_text(piece):
    for start, kind in itertools.product(["{", "1 (", ""], ["number", "set", "interval"]):
        text = start + piece * (1990 // len(piece)) + "?"
        assert symopt.check(text, key="(1, 2)" if kind == "interval" else "7", kind=kind).score is None


def test_no_right_answer_is_incorrect_and_no_wrong_one_correct():
    trials = list(itertools.islice(typists.trials(seed=0), 2500))
    assert not [each for each in trials if each.is_fault]
    assert sum(each.mark.score is None for each in trials) < len(trials) / 10
