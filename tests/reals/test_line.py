"""Zeros, limits and pieces on the real line. The tables are worked by hand, and the properties use mpmath."""

import itertools
import random

import mpmath
import pytest
import sympy as sp
from formulas import expr, random_formula, tree

from symopt.evidence import Unsettled
from symopt.notation.printer import to_text
from symopt.reals.conditions import from_trees
from symopt.reals.exact.constants import CONSTANT_SIGNS
from symopt.reals.line.cells import Line
from symopt.reals.line.inversion import undone
from symopt.reals.line.limits import End, T, final_sign, limit, sign_beyond, values_beyond
from symopt.reals.line.sets import REALS, Interval, K, PointSet, cut, merged, point, union_tree
from symopt.reals.line.trigonometric import period
from symopt.reals.line.zeros import next_integer
from symopt.reals.signs.positivity import Region

X = expr("x")
LINE = Line(X, CONSTANT_SIGNS)


def interval(low, high):
    return Interval(expr(low), expr(high))


def assuming(*conditions):
    return Region(from_trees(map(tree, conditions)))


@pytest.mark.parametrize(
    ("text", "low", "high", "zeros"),
    [
        ("x^3 - x", -1, "oo", "0 1"),
        ("x^4 + 1", "-oo", "oo", ""),
        ("e^(2x) - e^x - 2", "-oo", "oo", "ln(2)"),
        ("ln(x) + ln(x - 1) - ln(6)", 1, "oo", "3"),
        ("sqrt(x + 2) - x", -2, "oo", "2"),
        ("atan(x) - 2", "-oo", "oo", ""),
        ("asin(x) - pi/6", -1, 1, "1/2"),
        ("sin(x) - cos(x)", 0, "2pi", "pi/4 5pi/4"),
        ("sin(2x) - sin(x)", 0, "2pi", "pi/3 pi 5pi/3"),
        ("cos(x^2) - 1", -3, 1, "-sqrt(2pi) 0"),
        ("e^x - 1 - x", "-oo", "oo", "0"),
        ("x e^x - e", "-oo", "oo", "1"),
        ("(x - 1) - ln(x)", 0, "oo", "1"),
    ],
)
def test_zeros(text, low, high, zeros):
    found = LINE.zeros(expr(text), interval(low, high))
    assert found.is_finite
    assert list(map(float, found.points)) == pytest.approx([float(expr(each)) for each in zeros.split()])


def test_infinitely_many_zeros():
    assert LINE.zeros(expr("x (sin(x)^2 + cos(x)^2 - 1)"), REALS) == PointSet(intervals=[REALS])
    (sequence,) = LINE.zeros(expr("cos(1/x) - 1"), interval(0, 1)).sequences
    assert (sequence.term, sequence.first, sequence.last) == (1 / (2 * sp.pi * K), 1, sp.oo)
    with pytest.raises(Unsettled):
        LINE.zeros(expr("x sin(x) - 1"), REALS)


def test_zeros_hold_for_every_value_of_a_parameter():
    assert Line(X, assuming("a > 0")).zeros(expr("x^2 - a^2"), REALS).points == [-expr("a"), expr("a")]
    for text in ("x^2 - a", "a x", "a^b x"):
        with pytest.raises(Unsettled):
            Line(X, assuming("a >= 0", "b > 0")).zeros(expr(text), REALS)


@pytest.mark.parametrize("seed", range(30))
def test_the_sign_changes_only_at_the_zeros(seed):
    text, f = random_formula(random.Random(seed), 2)
    found = LINE.zeros(expr(f"{text} - x/5 - 1/7"), interval(-3, 3))
    zeros = list(map(float, found.points))
    assert all(abs(f(mpmath.mpf(x)) - x / 5 - 1 / 7) < 1e-9 for x in zeros)
    for low, high in itertools.pairwise([-3, *zeros, 3]):
        assert len({f(x) - x / 5 - 1 / 7 > 0 for x in mpmath.linspace(low, high, 60)[1:-1]}) == 1


@pytest.mark.parametrize(
    ("text", "at", "side", "value"),
    [
        ("(1 - cos(x))/x^2", 0, 1, "1/2"),
        ("(x - sin(x))/x^3", 0, -1, "1/6"),
        ("x^x", 0, 1, "1"),
        ("x/|x|", 0, -1, "-1"),
        ("x sin(1/x)", 0, 1, "0"),
        ("cbrt(x)/x", 0, -1, "oo"),
        ("tan(x)", "pi/2", 1, "-oo"),
        ("acos(x)/sqrt(1 - x)", 1, -1, "sqrt(2)"),
        ("(1 + 2/x)^x", "oo", -1, "e^2"),
        ("sqrt(x^2 + x) + x", "-oo", 1, "-1/2"),
        ("x (atan(x) - pi/2)", "oo", -1, "-1"),
        ("ln(ln(x))/ln(x)", "oo", -1, "0"),
        ("max(x, 5, x^2)/x^2", "oo", -1, "1"),
        ("x^9 e^(x (sin(x) - 2))", "oo", -1, "0"),
        ("2^(4^x)/3^(2^(2x))", "oo", -1, "0"),
        ("3^(4^x)/2^(2^(2x))", "oo", -1, "oo"),
    ],
)
def test_limits(text, at, side, value):
    assert limit(expr(text), {X: End(expr(at), side).path()}) == expr(value)


@pytest.mark.parametrize("text", ["sin(x)", "x sin(x)", "x (1 + sin(x))", "1/(x sin(x))", "sign(sin(x))/x + sin(x)"])
def test_what_oscillates_has_no_limit(text):
    with pytest.raises(Unsettled):
        limit(expr(text), {X: T})


@pytest.mark.parametrize("seed", range(30))
def test_a_difference_quotient_tends_to_the_derivative(seed):
    text, f = random_formula(random.Random(seed), 2)
    quotient = (expr(text) - expr(text).subs(X, 1)) / (X - 1)
    assert float(limit(quotient, {X: End(sp.S.One, -1).path()})) == pytest.approx(float(mpmath.diff(f, 1)))


@pytest.mark.parametrize("seed", range(30))
def test_a_bound_on_a_tail_holds(seed):
    text, f = random_formula(random.Random(seed), 2)
    low, high, _ = values_beyond(expr(text) / X**2, {X: T}, 16)
    assert all(low - 1e-12 <= f(x) / x**2 <= high + 1e-12 for x in mpmath.linspace(16, 60, 50))


def test_a_sign_that_sets_in_late():
    assert final_sign(expr("sqrt(x) - 10 ln(x)"), {X: T}) == 1
    sign, start = sign_beyond(expr("sqrt(x) - 10 ln(x)"), {X: T})
    assert sign == 1 and start > 8099  # the last zero is at 8099.1


@pytest.mark.parametrize(
    ("condition", "where"),
    [
        ("1/x <= 1", "(-oo, 0) U [1, oo)"),
        ("x^2 (x - 1) >= 0", "{0} U [1, oo)"),
        ("|x - 1| + |x| <= 1", "[0, 1]"),
        ("ln(x) != 0", "(0, 1) U (1, oo)"),
        ("x < 0 or x >= 0", "(-oo, oo)"),
        ("e^x < 0", "{}"),
    ],
)
def test_where_a_condition_holds(condition, where):
    assert to_text(union_tree(merged(LINE.domain(from_trees([tree(condition)]))))) == where


@pytest.mark.parametrize(
    ("text", "cuts"),
    [
        ("||x| - 1|", {-1, 0, 1}),
        ("max(x, 0, -x - 1)", {-1, 0}),
        ("cbrt(x)", {0}),
        ("sqrt(x^2 - 2x + 1)", {1}),
    ],
)
def test_pieces(text, cuts):
    pieces = list(LINE.pieces(expr(text), REALS))
    assert all(LINE.value(formula - expr(text), cell.sample) == 0 for cell, formula in pieces)
    assert not any(formula.has(sp.Abs, sp.Max) for _, formula in pieces)
    assert {cell.low for cell, _ in pieces if cell.is_point} >= cuts


def test_cells_that_touch_are_joined():
    left, _, middle, end, _ = cut(REALS, [sp.S.Zero, sp.S.One])
    assert PointSet.of([left, middle, end, point(sp.S(2))]) == PointSet([2], [left, Interval(0, 1, False, True)])


@pytest.mark.parametrize(
    ("text", "length"),
    [("sin(2x) + cos(3x)", "2pi"), ("e^sin(pi x)", "2"), ("sin(x) + sin(pi x)", None), ("x + sin(x)", None)],
)
def test_periods(text, length):
    assert period([expr(text)], X) == (length and expr(length))


def test_undoing_a_function():
    assert undone(expr("3 e^(x^2) + 1"), X, expr("3 e^4 + 1"), lambda base: -1) == -2
    assert undone(expr("x + e^x"), X, sp.S.One, lambda base: 1) is None


def test_the_next_integer():
    assert [next_integer(expr(text), CONSTANT_SIGNS) for text in ("2", "-pi", "ln(e^3) - 10^-30")] == [3, -3, 3]
    with pytest.raises(Unsettled):
        next_integer(expr("a"), assuming("a > 0", "a <= 1"))


def test_a_parameter_about_which_nothing_is_known_leaves_zeros_unsettled():
    with pytest.raises(Unsettled):
        LINE.zeros(expr("sqrt(x^2 + 1) - a x"), REALS)
