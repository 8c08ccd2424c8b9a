"""Mistakes and follow-through, for one student's answers to one exercise."""

import random

import pytest
from formulas import random_formula
from scripts import marks

import symopt
from symopt.notation.functions import KNOWN, SHORTHANDS

SQUARES = "(w-2)^2 + (w-3)^2"
DESCENT = {"ask": "gradient-descent", "start": 0, "step": 0.1, "iterations": 2}


@pytest.mark.parametrize(
    ("function", "ask", "answer", "code"),
    [
        ("cos(3x) + e^(2x)", "derivative", "-sin(3x) + 2e^(2x)", "chain-rule"),
        ("cos(3x) + e^(2x)", "derivative", "-sin(3x) + e^(2x)", "chain-rule"),
        ("x^3 sin x", "derivative", "3x^2 cos x", "product-rule"),
        ("e^x/(x+1)", "derivative", "(e^x - (x+1)e^x)/(x+1)^2", "quotient-rule"),
        ("x^5", "derivative", "5x^5", "power-rule"),
        ("3^x", "derivative", "3^x", "exponential-rule"),
        ("x^2 + 7", "derivative", "2x + 7", "constant-term"),
        ("x^2 + cos x", "derivative", "x^3/3 + sin x + C", "integrated"),
        ("x^5", {"ask": "derivative", "order": 2}, "60x^2", "wrong-order"),
        ("x y^2", {"ask": "derivative", "wrt": "y"}, "y^2", "wrong-variable"),
        ("x^3", "derivative", "(x^3)'", "unevaluated"),
        ("x^2 + 5y^2", "gradient", "(10y, 2x)", "swapped"),
        ("x^2 - 2x - 8", "stationary", "4, -2", "solved-f-zero"),
        ("x^3 - 27x", "stationary", "3", "missing-point"),
        ("(x-1)^2 + (y-2)^2 + 5", "argmin", "5", "value-for-point"),
        ("x^3 - 3x", "min", "-2", "local-for-global"),
        ("x^3 - 3x", "min", "-3", None),
        ("x^3 - 3x", "classify", "x=1: max, x=-1: min", "max-for-min"),
        ("x^3 - 3x^2", "convex-on", "x < 1", "sign"),
        ("x^3 - 3x^2", "derivative", "3x^2 + 6x", "sign"),
        ("x^3 - 3x^2", "derivative", "3x^2 - 6", None),
        ("x^3 + x", "derivative", "3x^4 + 1", None),
        ("x^2 + sin x", "derivative", "2x + x cos x", None),
        ("e^(3x)", "derivative", "3x e^(3x)", "exponential-rule"),
        ("x^3 - 9x", "derivative", "3x^3 - 9x", "power-rule"),
        ("ln(5x) + x", "derivative", "5/x + 1", "chain-rule"),
        ("sqrt(x^2 + 1)", "derivative", "1/(2sqrt(x^2 + 1))", "chain-rule"),
        ("sqrt(x^2 + 1)", "derivative", "1/(2sqrt(2x))", "chain-rule"),
        ("f(x) = a^(2x)", "derivative", "a^(2x) ln a", "chain-rule"),
        ("e^x", {"ask": "taylor", "degree": 2}, "x + x^2/2", "taylor-constant"),
        ("e^(-x^2)", "min", "0", "not-attained"),
        ("cos x", {"ask": "taylor", "degree": 4}, "1 - x^2 + x^4", "taylor-factorial"),
        ("e^x", {"ask": "taylor", "about": 1, "degree": 1}, "e + e x", "taylor-centre"),
        ("sin x", {"ask": "taylor", "degree": 3}, "x", "taylor-degree"),
        ("(w+1)^2", {"ask": "taylor", "degree": 2}, "(1+w)^2", "unevaluated"),
        (SQUARES, DESCENT, "-2.4", "step-sign"),
        (SQUARES, DESCENT, "1.96", "step-count"),
        ("w^2 - 2", {"ask": "newton", "start": 1}, "1.5", "root-newton"),
    ],
)
def test_a_mistake_is_named(function, ask, answer, code):
    (mark,) = marks(function, (ask, answer))
    assert (
        mark.verdict == "incorrect"
        and (code in mark.mistakes if code else not mark.mistakes)
        and len(mark.mistakes) <= 3
    )


EVERY_ASK = [
    "derivative",
    {"ask": "derivative", "order": 2},
    {"ask": "derivative", "at": 1},
    {"ask": "taylor", "about": 1, "degree": 2},
    {"ask": "gradient-descent", "start": 1, "step": 0.1, "iterations": 1},
]


@pytest.mark.parametrize("seed", range(25))
def test_seeking_mistakes_never_fails(seed):
    text, _ = random_formula(random.Random(seed), 2)
    found = marks(text, *((ask, "777 + x^9") for ask in EVERY_ASK))
    assert [mark.verdict for mark in found] == ["incorrect"] * len(EVERY_ASK), text


@pytest.mark.parametrize("name", [*(name for name, row in KNOWN.items() if not row.many), *SHORTHANDS])
def test_a_wrong_gradient_is_marked_for_every_function(name):
    (mark,) = marks(f"y {name}(x y + 2) + 1/{name}(x)", ("gradient", "(777, 777)"))
    assert mark.verdict == "incorrect"


@pytest.mark.parametrize(
    ("function", "domain", "script"),
    [
        ("x - x", [], [("derivative", "1")]),
        ("e^(asin(3x))", [], [({"ask": "derivative", "order": 2}, "x")]),
        ("x^2 + y^2", [], [("argmin", "1"), ("min", "7")]),
        ("xy + y + tanh x", ["x, y >= 0", "x + y <= 2"], [("argmax", "x + y = 1")]),
        ("y max(0, y - 1) + 0x", ["x^2 + y^2 <= 4"], [("convexity", "concave")]),
    ],
)
def test_odd_cases_are_marked_without_a_failure(function, domain, script):
    assert {mark.verdict for mark in marks(function, *script, domain=domain)} == {"incorrect"}


def test_an_authors_x2_is_not_guessed():
    with pytest.raises(symopt.InputError, match=r"write x\^2, 2\*x or x_2"):
        symopt.Function("f(x) = 3x2 + x")


def test_feedback_uses_the_students_terms_and_keeps_the_key_back():
    (mark,) = marks("sin(x^2)", ("derivative", "cos(x^2)"))
    assert "sin(x^2)" in mark.feedback and "2*x" not in mark.feedback and "2*x*cos(x^2)" in mark.explanation


@pytest.mark.parametrize(
    ("function", "ask", "answer", "verdict"),
    [
        ("w^2 + 1", {"ask": "taylor", "degree": 2}, "w^2 + 1", "correct"),
        ("x^3 - 3x", "classify", "local max at x=-1 and local min at x=1", "correct"),
        ("x^3 - 3x", "classify", "x=-1 (max), x=1 (min)", "correct"),
        ("x^3 - 3x", "classify", "x=1: max, x=-1: min", "incorrect"),
        ("x^3 - 3x", "classify", "(1,-2) min, (-1,2) max", "correct"),
        ("x^3 - 3x", "classify", "(1,-2) min, (-1,3) max", "review"),
        ("x^3 - 3x", "classify", "local max 2 at x=-1, local min -2 at x=1", "correct"),
        ("x^3 - 3x", "classify", "max: x=-1, y=2; min: x=1, y=-2", "correct"),
        ("x^3 - 3x", "stationary", "(-1, 2) and (1, -2)", "correct"),
        ("x^3 - 3x", "stationary", "(-1, 2) and (1, 2)", "review"),
        ("x^3 - 3x", "stationary", "f'(x)=0 when x=-1 or 1", "correct"),
        ("x^3 - 3x", "stationary", "x1=-1 x2=1", "correct"),
        ("x^3 - 3x", "stationary", "3x^2=3 so x=±1", "correct"),
        ("x^2", "stationary", "f'(x) = 2x = 0", "incorrect"),
        ("(x-3)^2 + 7", "stationary", "x1=-3 x2=3", "review"),
        ("(x-3)^2 + 7", "stationary", "x = -b/2a = 3", "correct"),
        ("(x-1)^2 + (y-2)^2", "argmin", "x=1, y=2x=2", "correct"),
        ("(x^2+1)^2", "derivative", "f'(x) = 2(x^2+1) d/dx(x^2+1) = 4x(x^2+1)", "correct"),
        ("(x-3)^2 + 7", "argmin", "The minimum occurs at x = 3", "correct"),
        ("(x-3)^2 + 7", "argmin", "The minimum value is 3", "review"),
        ("(x-3)^2 + 7", "min", "The maximum value is 7", "review"),
        ("(x-3)^2 + 7", "min", "The minimum is at x = 7", "review"),
        ("x^2", "derivative", "The derivative is 2x", "correct"),
        ("x^2", "derivative", "The second derivative is 2x", "review"),
        ("x^2", "convexity", "The derivative is linear", "review"),
        ("x^2", "convexity", "convex (for x>0)", "review"),
        ("x^3 - 3x^2", "convex-on", "f''(x)<0 for x>1", "review"),
        ("1.5w^2", "stable-steps", "0<eta<2/3=0.667", "correct"),
        ("(x-3)^2 + 7", "stationary", "2x=6 x=3", "correct"),
        ("(x-3)^2 + 7", "argmin", "x=3, f(3)=7", "correct"),
        ("(x-3)^2 + 7", "min", "7 at x=3", "correct"),
        ("(x-3)^2 + 7", "min", "8 at x=4", "incorrect"),
        ("(x-3)^2 + 7", "min", "The minimum value is 7", "correct"),
        ("(x-3)^2 + 7/3", "min", "7/3 = 2.33", "correct"),
        ("(x-3)^2 + 7", "derivative", "2(x-3) = 2x-3", "incorrect"),
        ("(x-3)^2 + 7", "derivative", "2x-6 = 0", "review"),
        ("(x-3)^2 + 7", "derivative", "f'(x) = 2 x - 6\\ ", "correct"),
        ("(x-1)^2 + (y-2)^2", "stationary", r"x=1\quad y=2", "correct"),
        ("(x-1)^2 + (y-2)^2", "stationary", "y=2x=1", "correct"),
        ("x^3 - 3x + y^2", "stationary", "y=0, x=1,-1", "review"),
        ("x^3 + x y^2", "gradient", "f_y=2xy f_x=3x^2+y^2", "correct"),
        ("x^3 + x y^2", "gradient", r"(3x^2+y^2)\hat{i} + 2xy\hat{j}", "correct"),
        ("x^3 + x y^2", "gradient", "2xy i + (3x^2+y^2) j", "incorrect"),
        ("x^3 + x y^2", "hessian", "fxx=6x, fyy=2x, fxy=2y, fyx=2y", "correct"),
        ("x^3 + x y^2", "hessian", "f_{xx}=6x\nf_{xy}=f_{yx}=2y\nf_{yy}=2x", "correct"),
        ("x^3 + x y^2", "hessian", "∂²f/∂y²=2x, ∂²f/∂x∂y=2y, ∂²f/∂x²=6x", "correct"),
        ("x^3 + x y^2", "hessian", "fxx=6x, fyy=2y, fxy=2y, fyx=2x", "incorrect"),
        ("x^3 + x y^2", "hessian", "A=6x, B=2y, C=2y, D=2x", "review"),
        ("x^3 - 3x^2", "convex-on", "f''(x)>0 for x>1", "correct"),
        ("x^3 - 3x^2", "convex-on", "6x-6>0", "review"),
        ("x^4 - 6x^2", "convex-on", "|x| >= 1", "correct"),
        ("2w^2", "stable-steps", "0 < eta < 2/L = 1/2", "correct"),
        ("x^2 + y^2", "second-derivative-test", "D=4>0 and fxx>0 so local min", "correct"),
        ("x^2 + y^2", "convexity", "Convex (the Hessian is positive definite)", "correct"),
        ("x^2 + y^2", "convexity", "convex, not concave", "correct"),
        ("x^3", "convexity", "not convex, not concave", "correct"),
        ("x^2", "convexity", "convex (I guess not)", "review"),
        (SQUARES, DESCENT, "w_1 = 1, w_2 = 1.5, w_3 = 1.6", "review"),
        ("f(x) = (x-x1)^2 + (x-x2)^2", "argmin", "(x1+x2)/2", "correct"),
        ("f(x) = (x-x0)^2", "argmin", "0", "incorrect"),
        ("x^3 - 3x", {"ask": "classify", "at": 1}, "global minimum", "review"),
        ("x^2", "classify", "It is a global minimum.", "correct"),
        ("x^2", "classify", "not a maximum", "review"),
        ("x^4", "second-derivative-test", "f''(0)=0 so the test is inconclusive", "correct"),
        ("e^x", "convexity", "strictly convex", "correct"),
        ("e^x", "convexity", "concave up", "correct"),
        ("|x|", "convexity", "strictly convex", "review"),
        ("2x", "convexity", "convex", "incorrect"),
        ("x^4 - 6x^2", "convex-on", "x < -1 or x >= 1", "correct"),
        ("x^4 - 6x^2", "convex-on", "x^2>1\nx>1", "incorrect"),
        ("1/x", "convex-on", "[0, oo)", "incorrect"),
        ("x^2 - |x|", "convex-on", "R", "incorrect"),
        ("x^3", "min", "-oo", "correct"),
        ("e^x", "min", "-oo", "incorrect"),
        ("x^2 + e^x", "argmin", "-0.3517", "correct"),
        ("(x+y-2)^2", "argmin", "(t, 2-t)", "correct"),
        ("(x+y-2)^2", "argmin", "(t, 2-t), t > 0", "incorrect"),
        ("(x+y-2)^2", "argmin", "x + y = 3", "incorrect"),
        ("(x-1)^2 + (y-2)^2", "argmin", "(0, 0)", "incorrect"),
        ("x^2 y^2", "argmin", "x = 0 or y = 0", "correct"),
        ("x^2 y^2", "argmin", "x = 0", "incorrect"),
        (SQUARES, DESCENT, "w_1 = 1, w_2 = 1.6", "correct"),
        # Rounded to two figures at each step: 1 -> 0.57 -> 0.32 -> 0.18, where the exact value is 0.185193.
        (
            "w^2",
            {"ask": "gradient-descent", "start": 1, "step": 0.215, "iterations": 3, "digits": 2},
            "0.18",
            "correct",
        ),
        ("x^2 + y^2 + sin(xy)", "stationary", "(0, 0)", "review"),
        ("x^2", {"ask": "answer", "key": "[0, 4]", "kind": "interval"}, "0 <= x <= 4", "correct"),
    ],
)
def test_verdict(function, ask, answer, verdict):
    (mark,) = marks(function, (ask, answer))
    assert (mark.verdict, mark.bug) == (verdict, False), mark


@pytest.mark.parametrize(
    ("function", "script", "verdicts"),
    [
        (
            SQUARES,
            [("derivative", "4w-12"), ("stationary", "3"), ("argmin", "3"), ("min", "1"), (DESCENT, "1.92")],
            "iffff",
        ),
        (SQUARES, [("derivative", "4w-12"), ("stationary", "5/2"), ("argmin", "3")], "ici"),
        (SQUARES, [("derivative", "w"), ("stationary", "0"), ("argmin", "0"), ("min", "13")], "iiii"),
        (SQUARES, [("derivative", "10-4w"), ("second-derivative-test", "maximum")], "if"),
        ("x^3 - 12x", [("derivative", "3x^2 - 3"), ("stationary", "±1"), ("classify", "1: min, -1: max")], "iff"),
        ("x^3 - 3x^2", [("derivative", "3x^2 + 6x"), ("convex-on", "x > -1"), ("convex-on", "x > 2")], "ifi"),
        ("x^3 - 3x^2", [({"ask": "derivative", "order": 2}, "6"), ("convexity", "convex")], "ii"),
        ("x^2 - |x|", [("derivative", "2x - sign(x) + 1"), ("convexity", "convex")], "ii"),
        ("x^3 - 3x^2", [("derivative", "3x^2 + 6x"), ("convex-on", "6x + 6 > 0")], "ir"),
        ("x^2 + 3xy + y^2", [("gradient", "(2x+y, x+2y)"), ("hessian", "[2 3; 3 2]"), ("convexity", "convex")], "ici"),
        ("x^2 + 3xy + y^2", [("hessian", "[[2, 1], [1, 2]]"), ("convexity", "convex")], "if"),
        ("x^3 - 9x", [("derivative", "3x^2"), ({"ask": "taylor", "about": 1, "degree": 1}, "-8 + 3(x-1)")], "if"),
        (
            SQUARES,
            [("derivative", "2w - 5"), ("stable-steps", "(0, 1)"), ({"ask": "best-step", "start": 0}, "1/2")],
            "iff",
        ),
        (SQUARES, [("derivative", "4w"), ("stationary", "0"), ("argmin", "0"), ("min", "13")], "iiii"),
        (SQUARES, [("derivative", "7w - 7"), ("stationary", "1")], "ir"),
        (SQUARES, [("stationary", "1"), ("argmin", "1")], "ir"),
        (SQUARES, [("derivative", "4w-10"), ("stationary", "2/5"), ("argmin", "2/5")], "cif"),
        (SQUARES, [("derivative", "4w-10"), ("stationary", "0"), ("min", "13")], "cii"),
        (SQUARES, [("argmin", "1"), ("min", "5")], "if"),
        (SQUARES, [("derivative", "4w-6"), ("stationary", "1,5")], "ir"),
        (SQUARES, [("derivative", "4w-6=0"), ("stationary", "3/2"), ("stable-steps", "(0, 7)")], "iri"),
        (SQUARES, [("derivative", "4(w-3"), ("stationary", "3"), ("argmin", "5/2")], "irc"),
        (
            "4x^2 + xy + 3y^2 - x + 5y",
            [("gradient", "[2x, 2y]"), ("hessian", "[[2, 0], [0, 2]]"), ("stationary", "(0, 0)"), ("min", "0")],
            "iiii",
        ),
        ("x^3 - 12x", [("derivative", "3x^2 + 12"), ("stationary", "none")], "ii"),
        ("x^2 + xy + y^2 - 3x", [("gradient", "(2x + y - 6, x + 2y)"), ("stationary", "(4, -2)")], "if"),
    ],
)
def test_follow_through(function, script, verdicts):
    assert "".join(mark.verdict[0] for mark in marks(function, *script)) == verdicts


@pytest.mark.parametrize("ask", ["min", "argmin"])
@pytest.mark.parametrize(
    ("domain", "verdict"), [(["x >= 0", "y >= 0"], "incorrect"), (["x + y >= 1", "x + y <= 0"], "correct")]
)
def test_infeasible_is_not_just_another_word_for_none(ask, domain, verdict):
    assert marks("x - y", (ask, "infeasible"), domain=domain)[0].verdict == verdict


@pytest.mark.parametrize(("domain", "said"), [("x + y = 10", "neither"), ("x^2 + y^2 >= 1", "convex")])
def test_convexity_does_not_follow_from_a_slip_where_the_domain_decides(domain, said):
    slopes = "(y + 1, x)" if said == "neither" else "(2x + y, 2y + x)"
    assert marks("x y", ("gradient", slopes), ("convexity", said), domain=[domain])[1].verdict == "incorrect"


def test_many_iterates_of_a_quartic():
    x, y = -1.0, 1.0
    for _ in range(40):
        x, y = x + 0.001 * (400 * x * (y - x * x) + 2 * (1 - x)), y - 0.2 * (y - x * x)
    ask = {"ask": "gradient-descent", "start": [-1, 1], "step": 0.001, "iterations": 40}
    assert marks("100(y-x^2)^2 + (1-x)^2", (ask, f"({x:.6}, {y:.6})"))[0].verdict == "correct"


def test_the_last_entry_of_a_vector_outside_a_sum():
    found = marks(r"\sum_{i=1}^{n} w_i^2 + (w_n-1)^2", ("argmin", "(0, 1/2)"), variables=["w"], data={"n": 2})
    assert found[0].verdict == "correct"


@pytest.mark.parametrize(
    ("answer", "verdict"),
    [
        ("[(2k-1)pi, 2k pi]", "correct"),
        ("(pi - 2 pi n, 2pi - 2 pi n), n in Z", "correct"),
        ("pi + 2k pi <= x <= 2pi + 2k pi", "correct"),
        ("[2k pi, (2k+1)pi]", "incorrect"),
        ("[pi, 2pi]", "incorrect"),
        ("all real numbers", "incorrect"),
        ("[(2k-1)pi, 2k pi], k > 0", "review"),
        ("[(4k-1)pi, 4k pi]", "incorrect"),
    ],
)
def test_intervals_that_repeat(answer, verdict):
    assert marks("sin x", ("convex-on", answer))[0].verdict == verdict


def test_an_answer_that_may_follow_from_an_unsolved_derivative_is_not_called_incorrect():
    # The zero of e^x - a x, where there is one, has no formula; that of the true derivative is ln a.
    script = [("derivative", "e^x - a x"), ("stationary", "7")]
    assert [mark.verdict for mark in marks("f(x) = e^x - a x", *script, assume="a > 0")] == ["incorrect", "review"]
