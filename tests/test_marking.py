"""Mistakes and follow-through, for one student's answers to one exercise."""

import json

import pytest

from symopt.course.cells import Cell
from symopt.course.scripts import mark_scripts

SQUARES = "(w-2)^2 + (w-3)^2"
DESCENT = {"ask": "gradient-descent", "start": 0, "step": 0.1, "iterations": 2}


def marks(function, *script, **exercise):
    parts = [({"ask": ask} if isinstance(ask, str) else ask) | {"id": f"p{n}"} for n, (ask, _) in enumerate(script)]
    source = json.dumps({"exercise": [{"id": "e", "function": function, "parts": parts, **exercise}]})
    (found,) = mark_scripts(source, 0, (), [{f"e.p{n}": Cell(answer) for n, (_, answer) in enumerate(script)}], {})
    return list(found.values())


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
        ("x^3 - 3x", "min", "-2", None),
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
        ("x^3 - 3x", "classify", "(1,-2) min, (-1,2) max", "review"),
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
        ("[(4k-1)pi, 4k pi]", "review"),
    ],
)
def test_intervals_that_repeat(answer, verdict):
    assert marks("sin x", ("convex-on", answer))[0].verdict == verdict
