"""Each antiderivative is checked against quadrature, and some against what a book's table gives."""

import itertools
from pathlib import Path

import mpmath
import pytest
import sympy as sp

from symopt import Function
from symopt.calculus.integrals import algorithms
from symopt.calculus.integrals.antiderivative import antiderivative
from symopt.calculus.integrals.mistakes import mistaken
from symopt.calculus.integrals.proof import proved_breaks
from symopt.calculus.integrals.tasks import NotElementary
from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.prose import plain
from symopt.notation.symbolic import symbol
from symopt.reals.bounds import balls
from symopt.reals.compare.equality import agrees
from symopt.reals.signs.positivity import Region

LINES = Path(__file__).with_name("integrands.txt").read_text().splitlines()
INTEGRANDS = [line for line in LINES if not line.startswith("#")]
PARAMETERS = {"a": 3, "b": 2, "c": 5, "k": 2, "n": 3}
STARTS = (-4.3, -1.9, -0.45, 0.3, 0.55, 1.3, 3.4)
X = symbol("x")


def problem(text):
    formula, _, assumed = text.partition(" ; ")
    return Function(formula, "x", assume=assumed.split(", ") if assumed else None).problem


def numeric(tree):
    evaluate = balls.evaluator(t.substitute(tree, {name: t.number(value) for name, value in PARAMETERS.items()}))
    return lambda x: float(evaluate({"x": balls.arb(float(x))}))


@pytest.mark.parametrize("text", INTEGRANDS)
def test_it_gains_the_area_under_the_graph(text):
    found, checked = antiderivative(problem(text)), 0
    f = numeric(found.problem.tree)
    for low in STARTS:
        try:
            left, middle, right = (f(low + n / 200_000) for n in range(3))
        except ArithmeticError:
            continue
        big = numeric(found.tree)
        rounding = 1e-13 * abs(big(low)) + 1e-12
        assert big(low + 1e-5) - big(low) == pytest.approx(
            (left + 4 * middle + right) / 600_000, rel=1e-5, abs=rounding
        )
        checked += 1
    assert checked
    assert "antiderivative.algorithm" not in [each.rule for each in found.steps]


@pytest.mark.parametrize(
    ("text", "cuts"),
    [
        ("1/(2+cos(x))", (-7, 0, 4, 10)),
        ("1/(5+3sin(x))", (-7, 0, 4, 10)),
        ("1/(1+sin(x)^2)", (-4, 0, 2, 5)),
        ("1/(1+sin(x))", (0, 2, 4)),
        ("1/(3+5cos(x))", (2.5, 3.7)),
        ("abs(x^2-1)", (-2, -1, 1, 3)),
        ("e^(-abs(x))", (-2, 0, 1)),
        ("sqrt(x^4+x^2)", (-2, 0, 1)),
        ("max(x, x^2)", (-1, 0, 1, 2)),
        ("x (x-1)^(1/3)", (-1, 1, 2)),
    ],
)
def test_it_does_not_jump_where_the_integrand_is_continuous(text, cuts):
    found = antiderivative(problem(text))
    f, big = numeric(found.problem.tree), numeric(found.tree)
    area = sum(mpmath.fp.quad(f, pair) for pair in itertools.pairwise(cuts))
    assert not found.breaks
    assert big(cuts[-1]) - big(cuts[0]) == pytest.approx(area, rel=1e-6)


def test_a_formula_that_jumps_for_ever_says_where():
    found = antiderivative(problem("abs(sin(x))"))
    assert found.breaks == (sp.sin(X),)
    assert "on each interval" in plain(found.answer)


@pytest.mark.parametrize(
    ("text", "answer", "method"),
    [
        ("1/x", "ln(abs(x))", "rules"),
        ("x(x^2+1)^8", "(x^2 + 1)^9/18", "substitution"),
        ("x e^x", "x*e^x - e^x", "parts"),
        ("1/(x^2-1)", "ln(abs(x - 1))/2 - ln(abs(x + 1))/2", "ansatz"),
        ("1/(x^2+2x+5)", "atan((x + 1)/2)/2", "square"),
        ("1/sqrt(x^2+4)", "ln(x + sqrt(x^2 + 4))", "triangle"),
        ("1/sqrt(x^2-4)", "ln(abs(x + sqrt(x^2 - 4)))", "triangle"),
        ("sin(x)^3", "cos(x)^3/3 - cos(x)", "powers"),
        ("1/(1+sqrt(x))", "2*sqrt(x) - 2*ln(sqrt(x) + 1)", "rationalize"),
        ("abs(x)", "x*abs(x)/2", "cases"),
    ],
)
def test_the_form_and_the_method_are_a_books(text, answer, method):
    found = antiderivative(problem(text))
    assert (plain(found.tree), found.steps[0].rule) == (answer, f"antiderivative.{method}")


@pytest.mark.parametrize(
    "text", ["e^(-x^2)", "sin(x)/x", "1/ln(x)", "sqrt(1+x^3)", "x^x", "x + cos(x^2)", "e^x/(x^2+1)", "e^(e^x)"]
)
def test_no_formula_is_guessed(text):
    with pytest.raises(NotElementary):
        antiderivative(problem(text))


@pytest.mark.parametrize(("text", "wanted"), [("x^n", "n != -1"), ("e^(a x)", "a != 0")])
def test_it_names_the_assumption_that_is_missing(text, wanted):
    with pytest.raises(Unsettled) as raised:
        antiderivative(problem(text))
    assert wanted in plain(raised.value.reason)


@pytest.mark.parametrize(
    ("text", "wrong"),
    [
        ("1/x", sp.log(X)),
        ("1/(x sqrt(x^2-1))", sp.acos(1 / X)),
        ("abs(x)", X**2 / 2),
        ("sqrt(1-cos(x)^2)", -sp.cos(X)),
        ("1/sqrt(x^2-1)", sp.acosh(X)),
        ("x^(1/3)", -(X ** sp.Rational(4, 3))),
    ],
)
def test_a_formula_that_holds_on_a_part_of_the_domain_is_not_proved(text, wrong):
    given = problem(text)
    with pytest.raises(Unsettled):
        proved_breaks(wrong, given.expr, X, Region(given.domain))


@pytest.mark.parametrize(
    ("text", "answer", "code"),
    [
        ("cos(3x)", "sin(3x)", "inner-factor"),
        ("x(x^2+1)^8", "(x^2+1)^9/9", "inner-factor"),
        ("x^3", "x^4/3", "power-divisor"),
        ("x^(-3)", "-x^(-4)/4", "power-exponent"),
        ("sin(x) + x", "cos(x) + x^2/2", "wave-sign"),
        ("x e^x", "x e^x + e^x", "parts-sign"),
        ("x cos(x)", "x^2 sin(x)/2", "product-of-integrals"),
        ("1/(x^2+1)", "ln(x^2+1)", "log-of-denominator"),
        ("sec(2x)", "2 sec(2x) tan(2x)", "differentiated"),
        ("2^x", "2^x ln(2)", "exponential-base"),
        ("(x^2+1)^3", "(x^2+1)^4/(8x)", "inner-not-linear"),
        ("sin(x)^2", "sin(x)^3/3", "inner-not-linear"),
    ],
)
def test_a_faulty_rule_explains_a_typical_mistake(text, answer, code):
    assert code in [name for name, _, wrong in mistaken(problem(text)) if agrees(problem(answer).tree, wrong)]


def test_no_hint_holds_the_result_but_for_its_constant(cli):
    hints = cli("solve", "x ln(1+x^2)", "--ask", "antiderivative", "--detail", "hint").out
    assert "u = x^2 + 1" in hints
    assert "ln(x^2 + 1)" not in hints


def test_the_heuristic_is_not_asked_about_inverse_functions(monkeypatch):
    monkeypatch.setattr(algorithms, "heurisch", lambda *_, **__: pytest.fail("it would run for seconds"))
    with pytest.raises(Unsettled):
        antiderivative(problem("(1 + atan x) cosh(x)"))
