"""Keys in several variables where two features meet. Each answer is worked by hand, in the comment beside it."""

import pytest

from symopt import Function, InputError, Undecided


def plane(text, domain=(), assume=()):
    return Function(text, variables="x y", domain=domain, assume=assume)


@pytest.mark.parametrize(
    ("text", "domain"),
    [
        ("x^2 + y^2", ["x^2 + y^2 >= 0", "x^2 + y^4 >= 0"]),  # each condition holds everywhere
        ("x^2 + y^2", ["sqrt(x^2 + y^2) + x/2 >= 0"]),
        ("x^2 + y^2", ["x^(2/3) + y^(2/3) >= 0"]),
        ("(x^(2/3) + y^(2/3))^(7/2)", []),  # it grows like the distance to the power 7/3
    ],
)
def test_a_point_is_interior_though_a_condition_is_tight_there(text, domain):
    assert plane(text, domain).stationary_points().points == ((0, 0),)


@pytest.mark.parametrize(
    ("equation", "assume"),
    [("a x = 0", ["a >= 0"]), ("sqrt(x^2 + 2x y + y^2) = x + y", []), ("sin(x)^2 + cos(x)^2 = 1", [])],
)
def test_an_equation_may_hold_on_an_open_set(equation, assume):
    found = plane("(x - 1)^2 + (y - 1)^2", equation, assume).stationary_points()
    assert isinstance(found, Undecided) or "(1, 1)" in str(found)


@pytest.mark.parametrize("equation", ["x^2 + y^2 = 1", "y = |x|", "x y = 0", "sqrt(x) + sqrt(y) = 1"])
def test_a_curve_has_no_stationary_point(equation):
    assert plane("x^2 + y^2", equation).stationary_points().points == ()


def test_a_constant_function_is_flat():
    assert "flat" in repr(plane("x - x + 0y").classify())


def test_the_formula_on_a_seam_counts():
    found = plane(r"\begin{cases} |x| & y = x^2 \\ x^2 + y^2 & y != x^2 \end{cases}").stationary_points()
    assert isinstance(found, Undecided) or found.points == ()  # along the parabola its slope at 0 is 1


@pytest.mark.parametrize(
    "text", ["(x - sqrt(2) y)(x^2 - 2y^2)", "(x - sqrt(3))(x^2 - 3) y", "(x - ln(4))(x - 2 ln(2)) y"]
)
def test_a_factor_that_another_hides_is_a_square(text):
    found = plane(text).classify()  # the line holds minima where y > 0
    assert isinstance(found, Undecided) or "saddle" not in found.family_kinds


@pytest.mark.parametrize(("text", "domain"), [("y^2", "x^3 = 1"), ("x^2", "(x - y)^2 = 0")])
def test_a_line_may_miss_the_flat_direction(text, domain):
    found = plane(text, domain).convexity()  # on the line it is a parabola
    assert found.curvature == "convex" and found.strict is not False


@pytest.mark.parametrize("domain", ["0 <= x <= a + |a|", "x >= 0, a x >= 0"])
def test_a_domain_may_have_no_interior_for_some_parameters(domain):
    found = Function("a y^2 + z^2 + x^4", variables="x y z", domain=domain).convexity()
    assert "if a < 0, c is neither" in str(found)  # the domain is then the plane x = 0, and the function a saddle


def test_the_hessian_with_listed_values_of_a_parameter():
    assert plane("x^2 + a x y + y^2", assume="a in {0, 1}").convexity().curvature == "convex"  # 4 - a^2 > 0


def test_a_condition_that_jumps_over_zero_makes_no_hole():
    found = plane("x^2 + y^2", "sign(x - 1/3) + 1/2 != 0").convexity()
    assert isinstance(found, Undecided) or found.curvature == "convex"


@pytest.mark.parametrize("domain", ["x^2 + y^2 <= a", "x >= a, y >= 0"])
def test_a_norm_on_a_domain_that_moves_with_a_parameter(domain):
    found = plane("sqrt(x^2 + y^2)", domain, "a > 0").convexity()
    assert isinstance(found, Undecided) or found.curvature == "convex"


@pytest.mark.parametrize("text", ["sqrt(x) + y^2", "y^2 (1 + sqrt(x))", "y^2 + 1/x"])
def test_removing_a_variable_assumes_nothing_of_a_parameter(text):
    assert "there is no minimum" in str(plane(text, "x = a").minimize())  # for some a the domain is empty
    assert plane(text, "x = a", "a > 0").minimize().outcome == "attained"


def test_a_constraint_may_miss_the_formulas_domain():
    with pytest.raises(InputError, match="empty"):
        plane("y^2 + ln(x)", "x = -1").convexity()


def test_a_supremum_on_an_open_edge():
    found = plane("x y + x", "x^2 + y^2 < 1").maximize()  # cos t (1 + sin t) is largest at t = pi/6
    assert found.outcome == "not attained" and float(found.value) == pytest.approx(3 * 3**0.5 / 4)


def test_a_term_with_no_weight_still_limits_the_domain():
    found = plane("x + y + 0*|ln(x)|", "y >= 0").minimize()
    assert (found.outcome, found.value) == ("not attained", 0)


def test_step_sizes_need_continuous_variables():
    function = plane("x^2 + y^2", "x in {1, 2}")
    with pytest.raises(InputError, match="finite set"):
        function.best_step((1, 1))
    with pytest.raises(InputError, match="no constraints"):
        function.stable_steps()


def test_a_parameter_may_leave_no_flat_chord():
    found = plane("x^2 + 0y", "0 <= y <= a", "a >= 0").convexity()  # at a = 0 it is strictly convex on the x-axis
    assert (found.curvature, found.strict) == ("convex", None)


@pytest.mark.parametrize("text", ["(y - 7x^2)^2 - x^6", "(y - x^3)(y - 2x^3)", "(y - sin(x))^2 + x^7", "x^3 (x - y^4)"])
def test_a_saddle_that_no_line_shows_is_still_proved(text):
    found = plane(text).classify()  # along a curve into the origin, each has the sign that it lacks on the axes
    assert set(found.kinds + found.family_kinds) == {"saddle"}


def test_a_root_of_a_huge_product_of_two_close_numbers():
    n = 2822265625000000021250024474578750040000092139653060661801
    assert Function(f"x^2 + sqrt({n}) x").minimize().value * 4 == -n


def test_a_base_stays_positive_when_a_constraint_fixes_its_exponent():
    assert plane("x^y", "y = 3").convexity().curvature == "convex"  # x^3 for x > 0
    assert plane("x + y^2", ["x^y <= 1", "y = -1"]).convexity().curvature == "affine"  # x + 1 for x >= 1
    assert plane("x^y", "y = 2").minimize().outcome == "not attained"
    with pytest.raises(InputError, match="no single step"):
        plane("x^y").best_step((1, 2))  # (1 - 2 eta)^2 for eta < 1/2


@pytest.mark.parametrize("text", ["(x - 7y)^3 (x - 7y - y^4)", "(y - 7x^2)^3 (y - 7x^2 - x^6)"])
def test_a_curve_of_saddles_shows_them_where_another_factor_touches_it(text):
    assert "saddle" in plane(text).classify().family_kinds  # the cube changes its sign across the curve


def test_an_optimum_confined_to_a_cube_is_claimed_on_the_whole_domain():
    function = plane("x^2 + y^2 + 3 sin(x y)")  # the second opinion searches the domain of the result
    assert function.minimize().problem == function.problem


@pytest.mark.parametrize("condition", ["|x| <= x", "|x| = x", "sign(x) >= 1", "x + y = y + x"])
def test_a_condition_that_is_tight_on_an_open_set_makes_no_edge(condition):
    domain = [condition, "1 <= x <= 3", "-1 <= y <= 1"]  # each holds on the whole rectangle
    ((x, y),) = plane("(x - sqrt(2))^2 + y^2", domain).minimize().points
    assert (x**2, y) == (2, 0)
    assert plane("x^2 + y", domain).maximize().points == ((3, 1),)


def test_an_edge_may_run_along_a_kink():
    triangle = ["max(x, y) = x", "x <= 2", "y >= -1"]  # its corners are (-1, -1), (2, -1) and (2, 2)
    assert plane("x y", triangle).minimize().points == ((2, -1),)
    assert plane("sqrt(max(x, 0)) + (x + 1)^2 + y^2", "x^2 + y^2 <= 9").minimize().points == ((-1, 0),)
