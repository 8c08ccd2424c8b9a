"""A root of a perfect square has a kink that its formula does not show."""

import pytest
import sympy as sp

import symopt
from symopt.reals.exact.constants import CONSTANT_SIGNS
from symopt.reals.line.sets import Interval
from symopt.reals.line.zeros import polynomial_roots


def test_the_zero_polynomial_has_no_list_of_roots():
    assert polynomial_roots(sp.S.Zero, sp.Symbol("x"), CONSTANT_SIGNS) is None


@pytest.mark.parametrize(
    ("function", "domain", "value", "flat"),
    [
        ("x + acos(cos(x))", "x >= 4", 2 * sp.pi, Interval(4, 2 * sp.pi, True, True)),
        ("x + acos(cos(x))", "x > 4", 2 * sp.pi, Interval(4, 2 * sp.pi, False, True)),
        ("x - asin(sin(x))", "0 <= x <= 3", 0, Interval(0, sp.pi / 2, True, True)),
        ("x + sqrt(x^2 - 2x + 1)", None, 1, Interval(-sp.oo, 1, False, True)),
    ],
)
def test_a_flat_stretch_is_found(function, domain, value, flat):
    found = symopt.Function(function, domain=domain).minimize()
    assert (found.value, found.points, [each.interval for each in found.families]) == (value, (), [flat])


@pytest.mark.parametrize(
    ("function", "order", "proviso"),
    [
        ("sqrt(x^2 - 2x + 1)", 2, "x != 1"),
        ("x^3 + sqrt(x^2 - 2x + 1)", 3, "x != 1"),
        ("asin(sin(x))", 2, "cos(x) != 0"),
        ("(x^2 - 2x + 1)^(3/2)", 4, "x != 1"),
        ("(x^2 - 2x + 1)^(3/2)", 2, ""),
        ("sqrt(x^2 + 1)", 2, ""),
        ("sqrt(x)", 2, ""),
    ],
)
def test_a_higher_derivative_says_where_it_holds(function, order, proviso):
    found = symopt.Function(function).derivative(order)
    assert not isinstance(found, symopt.Undecided)
    assert str(found).partition(" where ")[2] == proviso
