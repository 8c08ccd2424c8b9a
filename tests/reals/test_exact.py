"""Exact numbers and polynomials. The tables are worked by hand, and the properties use mpmath."""

import pickle
import random

import mpmath
import pytest
import sympy as sp
from formulas import expr, random_formula

from symopt.evidence import Unsettled, say
from symopt.notation.prose import plain
from symopt.reals.bounds.balls import Undefined
from symopt.reals.exact import algebraic, constants, decimals, polynomials
from symopt.reals.exact.constants import CONSTANT_SIGNS
from symopt.reals.line.subdivision import isolate

X = expr("x")


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("sqrt(5 + 2sqrt(6)) - sqrt(2) - sqrt(3)", 0),
        ("cbrt(2 + sqrt(5)) + cbrt(2 - sqrt(5)) - 1", 0),
        ("cos(pi/7) - cos(2pi/7) + cos(3pi/7) - 1/2", 0),
        ("ln(12) - 2ln(2) - ln(3)", 0),
        ("sin(2) - 2sin(1) cos(1)", 0),
        ("cosh(1)^2 - sinh(1)^2 - 1", 0),
        ("sqrt(1 + tanh(3)^2) - sqrt(1 + (1 - 2/(e^6 + 1))^2)", 0),
        ("e^(pi sqrt(163)) - 262537412640768744", -1),
        ("sqrt(10^80 + 1) - 10^40", 1),
        ("sin(10^-300) - 10^-300", -1),
    ],
)
def test_signs(text, sign):
    assert constants.sign(expr(text)) == sign


@pytest.mark.parametrize(
    ("text", "coefficients"),
    [("sqrt(2) + sqrt(3)", [1, 0, -10, 0, 1]), ("2cos(2pi/7)", [-1, -2, 1, 1]), ("1/(1 + cbrt(2))", [-1, 3, -3, 3])],
)
def test_minimal_polynomials(text, coefficients):
    found = algebraic.minimal_polynomial(expr(text)).coeffs()
    assert [each / found[-1] * coefficients[-1] for each in found] == coefficients


@pytest.mark.parametrize("seed", range(30))
def test_the_real_roots_of_a_polynomial(seed):
    dice = random.Random(seed)
    falling = [dice.randint(1, 3), *(dice.choice([0, dice.randint(-9, 9)]) for _ in range(seed % 5)), 11]
    roots = CONSTANT_SIGNS.ordered(algebraic.roots(polynomials.univariate(list(map(sp.S, falling[::-1])))))
    expected = sorted(float(z.real) for z in mpmath.polyroots(falling, 500, extraprec=200) if abs(z.imag) < 1e-12)
    assert list(map(float, roots)) == pytest.approx(expected)
    assert [float(getattr(root, "closed_form", None) or root) for root in roots] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("equation", "start"),
    [("x^5 - x - 1", 1.2), ("cos(x) - x", 0.7)],
)
def test_a_number_with_no_closed_form(equation, start):
    by_power = polynomials.coefficients(expr(equation), X)
    (root,) = (
        algebraic.roots(polynomials.univariate(by_power)) if by_power else isolate(expr(equation), X, -sp.oo, sp.oo)
    )
    with mpmath.workdps(70):
        expected = mpmath.findroot(sp.lambdify(X, expr(equation), "mpmath"), start)
        assert abs(mpmath.mpf(root.evalf(60)) - expected) < 1e-58
    assert str(root).startswith(str(expected)[:12])
    assert constants.sign(expr(equation).subs(X, root)) == 0
    assert "the only solution" in plain(root.definition(X))
    assert pickle.loads(pickle.dumps(root)) == root


def test_mirrored_zeros_are_proved_opposite():
    left, right = isolate(expr("x^2 - cos(x)"), X, -sp.oo, sp.oo)
    assert constants.sign(left + right) == 0


@pytest.mark.parametrize(
    ("text", "tidy"),
    [("sqrt(3 + 2sqrt(2))", "1 + sqrt(2)"), ("ln(8) - 3ln(2) + 1", "1"), ("(x^2 - 1)/(x - 1)", "x + 1")],
)
def test_tidy_forms(text, tidy):
    assert constants.tidy(expr(text)) == expr(tidy)


@pytest.mark.parametrize(
    ("low", "high", "simplest"),
    [("-oo", "oo", "0"), ("3", "pi", "25/8"), ("-oo", "-e", "-3"), ("1/3", "1/2", "2/5"), ("a", "oo", "a + 1")],
)
def test_a_simple_number_between_two(low, high, simplest):
    assert constants.between(expr(low), expr(high)) == expr(simplest)


@pytest.mark.parametrize(
    ("text", "at", "value"),
    [
        ("cbrt(x) + sign(x)", "-8", "-3"),
        ("|x^2 - 2| + max(x, 1)", "sqrt(2)", "sqrt(2)"),
        ("ln(x)", "0", None),
        ("tan(x)", "pi/2", None),
        ("1/(x^2 - 2x - 1)", "1 + sqrt(2)", None),
        ("asin(x)", "1.01", None),
    ],
)
def test_exact_values(text, at, value):
    if value:
        assert CONSTANT_SIGNS.value_at(expr(text), {X: expr(at)}) == expr(value)
    else:
        with pytest.raises(Undefined):
            CONSTANT_SIGNS.value_at(expr(text), {X: expr(at)})


@pytest.mark.parametrize("seed", range(30))
def test_rewriting_keeps_values_and_slopes(seed):
    text, f = random_formula(random.Random(seed), 3)
    at = sp.Rational(3, 7)
    for form in (polynomials.expanded, polynomials.factored, polynomials.simplified, polynomials.in_core_functions):
        assert float(form(expr(text)).subs(X, at)) == pytest.approx(float(f(mpmath.mpf(3) / 7)))
    slope = polynomials.derivative(expr(text), X).subs(X, at)
    assert float(slope) == pytest.approx(float(mpmath.diff(f, mpmath.mpf(3) / 7)))


def test_a_power_is_an_exponential_only_where_its_base_is_not_zero():
    assert polynomials.in_core_functions(expr("2^a b^a x^a"), (X,)) == expr("b^a e^(a ln(2)) e^(a ln(x))")


def test_polynomials_in_one_variable():
    assert polynomials.coefficients(expr("(x + e^a)^2"), X) == [expr("e^(2a)"), expr("2e^a"), 1]
    assert [polynomials.coefficients(expr(text), X) for text in ("sqrt(x)", "1/x", "x e^x")] == [None] * 3
    assert [polynomials.is_affine(expr(text), [X]) for text in ("a^2 x + 1", "x + sign(x)")] == [True, False]


@pytest.mark.parametrize(
    ("text", "shown"),
    [("1/3", "1/3"), ("pi + sqrt(2) + sqrt(3) + ln(2)", "≈ 6.981"), ("(10^50 + 1)/(3*10^50)", "0.33333333…")],
)
def test_long_values_get_a_decimal(text, shown):
    assert plain(say("#1", decimals.readable(expr(text)))).endswith(shown)


def test_a_tie_that_nothing_explains_is_not_settled():
    (first,) = isolate(expr("e^x + x"), X, -sp.oo, sp.oo)
    (second,) = isolate(expr("ln(x) + x"), X, sp.S.Zero, sp.oo)  # it is e^first, and so -first
    with pytest.raises(Unsettled):
        constants.sign(first + second)
