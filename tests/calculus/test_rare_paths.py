"""Methods that only an unusual problem reaches. Each answer is worked by hand, in the comment beside it."""

import math

import mpmath
import pytest
import sympy as sp

import symopt
from symopt import Function

GAP = r"\begin{cases} -x & x <= 0 \\ 3 & x > 1 \end{cases}"


@pytest.mark.parametrize(
    ("text", "domain", "curvature"),
    [
        ("x^2 + y^2 + x^2 y^2/10^6", [], "neither"),  # at (t, t) the determinant is negative for a large t
        ("x^2 + y^2 - |x - 50|/1000", [], "neither"),  # the slope drops at x = 50
        ("x^2 + y^2 + |x| - |x|/2 + x |x|/2", [], "convex"),  # the curvature in x is 1 or 3, and the slope rises at 0
        ("x^4 + y^4 + x y", ["x >= 1", "y >= 1"], "convex"),  # the determinant is 144 x^2 y^2 - 1
    ],
)
def test_convexity_in_the_plane(text, domain, curvature):
    assert Function(text, domain=domain).convexity().curvature == curvature


def test_a_domain_with_an_isolated_point_is_not_convex():
    function = Function("x^2", domain="(3x - 1)^2 (x - 1) >= 0")  # 1/3, and all from 1 on
    assert function.convexity().curvature == "neither"


def test_an_optimum_on_a_domain_with_corners():
    found = Function("x + 2y + x^2/10", domain="|x| + |y| <= 1").maximize()  # the corners give 1.1, -0.9, 2 and -2
    assert (found.value, found.points) == (2, ((0, 1),))


def test_flat_stretches_that_repeat():
    (family,) = Function("|sin(x)| + sin(x)").minimize().families  # it is 0 wherever the sine is at most 0
    assert family.samples and all(math.sin(x) <= 0 for (x,) in family.samples)


def test_points_of_the_plane_that_repeat():
    (family,) = Function("cos(x) + y^2").minimize().families  # at odd multiples of pi
    assert {((x / sp.pi) % 2, y) for x, y in family.samples} == {(1, 0)}


def test_a_line_of_saddles():
    assert Function("(x - y)^3").classify().family_kinds == ("saddle",)  # it changes its sign across x = y


def test_a_line_of_flat_minima():
    assert Function("(x - y)^4").classify().family_kinds == ("local minimum",)


def test_endless_stationary_points_with_no_formula():
    found = Function("x sin(x)").classify()  # tan x = -x has a solution on each branch
    (family,) = found.families
    assert family.samples and all(abs(math.sin(x) + float(x) * math.cos(x)) < 1e-9 for (x,) in family.samples)


def test_the_only_stationary_point_of_a_strictly_convex_function():
    def gradient(x, y):
        return 2 * x + mpmath.exp(x + y) + mpmath.exp(x - 2 * y), 2 * y + mpmath.exp(x + y) - 2 * mpmath.exp(x - 2 * y)

    (point,) = Function("x^2 + y^2 + e^(x + y) + e^(x - 2y)").minimize().points
    assert list(map(float, point)) == pytest.approx(list(map(float, mpmath.findroot(gradient, (0, 0)))))


def test_no_point_of_a_crease_is_stationary():
    found = Function("|x - y|", variables="x y").stationary_points()  # the slope across it jumps from -1 to 1
    assert (found.points, found.families) == ((), ())


def test_a_stationary_point_on_a_seam():
    found = Function(r"y^2 + \begin{cases} 1 - cos(x) & x < 0 \\ x^2 & x >= 0 \end{cases}", domain="x > -1")
    assert found.stationary_points().points == ((0, 0),)  # both pieces are level there


def test_a_limit_of_cases():
    found = Function(r"\begin{cases} x^2 & x < 1 \\ 2x - 1 & x >= 1 \end{cases}").derivative(at=1)
    assert found.expr == 2


def test_a_condition_that_has_cases_of_its_own():
    inner = r"(\begin{cases} x^2 & x < 1 \\ 2x - 1 & x >= 1 \end{cases})"
    function = Function(rf"\begin{{cases}} {inner}^2 & {inner} <= 0 \\ {inner} & {inner} > 0 \end{{cases}}")
    assert function.derivative(order=2, at=0).expr == 2  # the first case holds at 0 alone, so this is x^2 near 0
    assert list(function.to_numpy().value([0.5, 3])) == [0.25, 5]


def test_cases_with_a_gap_inside_a_maximum():
    function = Function(f"max({GAP}, x)")  # -x up to 0, then 3 on (1, 3], and then x
    assert [function.derivative(at=x).expr for x in (-1, 2, 4)] == [-1, 0, 1]


def test_points_whose_order_depends_on_a_parameter():
    found = Function("f(x, y) = x^3 - 3a^2 x + y^2", assume="a != 0").stationary_points()
    assert {(str(x), y) for x, y in found.points} == {("a", 0), ("-a", 0)}


def test_an_answer_that_differs_at_one_irrational_point_is_not_correct():
    assert symopt.check(r"\begin{cases} 5 & x = sqrt(2) \\ x & x != sqrt(2) \end{cases}", key="x").verdict != "correct"


@pytest.mark.parametrize(
    ("text", "order", "left", "right"),
    [
        ("relu(2 relu(x))", 1, 0, 2),
        ("sqrt(relu(x))", 1, 0, 0.25),
        ("relu(x)^(3/2)", 2, 0, 0.375),
        ("||x| - x|", 1, -2, 0),
        ("||x| - x|", 2, 0, 0),
    ],
)
def test_a_derivative_holds_where_an_inner_function_is_zero_on_an_interval(text, order, left, right):
    found, x = Function(text).derivative(order), sp.Symbol("x", real=True)
    assert [float(found.expr.subs(x, at)) for at in (-4, 4)] == [left, right]
    assert repr(found).endswith("where x != 0")


def test_kinks_that_cancel():
    assert Function("max(x, 0) - max(0, x) + x^2").derivative(at=0).expr == 0


def test_one_order_of_growth_that_is_written_in_two_ways():
    assert Function("2^(4^x)/3^(2^(2x))").maximize().value == 1  # it is (2/3)^(4^x)


def test_the_size_of_an_exponential_of_a_root():
    assert Function("|e^(sqrt(x))|").minimize().points == ((0,),)


def test_a_function_that_rises_on_both_sides_of_a_gap_need_not_keep_the_order():
    step = "(x/|x|)"  # the outer function is 0 at both of its values
    assert not Function(step).invariance(f"{step} sqrt({step}^2 - 1)").same


def test_a_flat_stretch_across_the_start_of_a_period_is_given_once():
    _, flat = Function("max(sin(x), 1/2)").classify().families  # the sine is below 1/2 from 5 pi/6 to 13 pi/6
    assert all(5 * math.pi / 6 < x < 13 * math.pi / 6 for (x,) in flat.samples)
