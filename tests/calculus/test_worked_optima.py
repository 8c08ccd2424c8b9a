"""What the worked solutions for optima show at corners and on edges."""

import pytest

from symopt import Function
from symopt.notation.prose import maths_of, plain


def step_of(result, rule):
    return next(each for each in result.steps if each.rule == rule)


def line_of(result, rule):
    return " = ".join(map(plain, step_of(result, rule).shown[-1].members))


def test_bars_are_removed_by_the_sign_of_what_they_hold():
    found = Function("|x^2 - 4|", domain="-1 <= x <= 3").maximize()
    rows = [tuple(map(plain, row)) for row in step_of(found, "pieces").shown[0].rows]
    assert rows == [("[-1, 2]", "≤ 0", "4 - x^2"), ("[2, 3]", "≥ 0", "x^2 - 4")]
    assert "-4 from the left and 4 from the right" in plain(step_of(found, "pieces.corner").text)


def test_an_end_outside_the_domain_stays_open():
    found = Function("|x|/x + x^2").minimize()
    assert [plain(row[0]) for row in step_of(found, "pieces").shown[0].rows] == ["(-oo, 0)", "(0, oo)"]


def test_a_second_derivative_is_found_piece_by_piece():
    found = Function("|x - 1| + x^2").classify()
    assert [each.rule for each in found.steps].count("diff.pieces") == 2


@pytest.mark.parametrize(
    ("formula", "domain", "method", "line"),
    [
        ("(x - 4)^2 + (y - 2)^2 + a", ["x + y <= 2"], "minimize", "∇c = (-4, -4) = 4 ∇h"),
        ("a - (x - 4)^2 - (y + 2)^2", ["x + y <= 2", "y >= 0"], "maximize", "∇c = (4, -4) = 4 ∇h_1 + 8 ∇h_2"),
    ],
)
def test_an_optimum_on_an_edge_shows_its_multipliers(formula, domain, method, line):
    function = Function(formula, variables=["x", "y"], domain=domain)
    assert line_of(getattr(function, method)(), "optimum.normals") == line


def test_a_slope_with_many_factors_gets_a_sign_table():
    found = Function("(x^2 - 3) e^x").classify()
    assert [plain(cell) for cell in step_of(found, "sign.table").shown[0].rows[-2][1:]] == ["+", "-", "+"]


def test_a_short_product_of_three_factors_is_multiplied_out_first():
    found = Function("x (16 - 2x) (10 - 2x)").derivative()
    assert line_of(found, "diff.multiply-out").endswith("4*x^3 - 52*x^2 + 160*x")


def test_a_value_is_not_printed_twice():
    assert line_of(Function("x - 2 ln(x)").minimize(), "optimum.value") == "c(2) = 2 - 2*ln(2) ≈ 0.6137"


def test_a_substitution_is_multiplied_out_once():
    found = Function("x y", domain="2x + 3y = 12").maximize()
    assert step_of(found, "reduce.eliminate") and "diff.multiply-out" not in [each.rule for each in found.steps]


def test_an_optimum_on_an_edge_needs_no_multiplier_where_the_function_grows():
    found = Function("(x - 1)^2 + 2(y - 3)^2", domain="x + y <= 1").minimize()
    assert step_of(found, "optimum.growth") and "x^2 - 2*x + 1 + 2*x^2 + 8*x + 8" in line_of(found, "optimum.edge")


def test_a_polynomial_on_an_open_segment_is_worked_by_substitution():
    found = Function("x^2 y", domain=["x + 2y = 12", "x > 0", "y > 0"]).maximize()
    assert found.steps[0].rule == "reduce.eliminate" and found.points == ((8, 2),)


def test_letters_over_one_denominator_are_one_fraction():
    found = Function("(a - q) q - c q", variables=["q"]).maximize()
    assert "q = (a - c)/2" in plain(found.answer)


def test_a_slope_with_a_parameter_gets_a_sign_table():
    found = Function("t e^(-k t)", variables=["t"], assume="k > 0").maximize()
    assert [plain(cell) for cell in step_of(found, "sign.table").shown[0].rows[-2][1:]] == ["+", "-"]


def test_the_terms_that_make_a_quadratic_grow_are_named():
    found = Function("(x - 3)^2 + (y - 5)^2", domain="2x + y <= 6").minimize()
    assert "degree 2, x^2 + y^2, are positive" in plain(step_of(found, "optimum.growth").text)


def test_a_sign_table_has_the_factors_as_they_were_written():
    found = Function("x y^2", domain=["x + y = 9", "x > 0", "y > 0"]).maximize()
    assert {plain(row[0]) for row in step_of(found, "sign.table").shown[0].rows[:2]} == {"3 - x", "9 - x"}
    assert "9 - x > 0" in plain(step_of(found, "reduce.bounds").text)


def test_a_letter_times_itself_has_a_dot_in_latex():
    working = Function("(x^2 + 9)/x").derivative().steps[-1].shown[0]
    assert r"2 x \cdot x" in maths_of(working.moves[0].line, latex=True)
