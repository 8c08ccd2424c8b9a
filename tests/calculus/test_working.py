"""The method that is printed is the one that a course would use. Signs and points are worked by hand."""

import pytest

from symopt import Function
from symopt.evidence import Table, Working
from symopt.notation.prose import plain


def rules(result):
    moves = (move for each in result.steps for line in each.shown if isinstance(line, Working) for move in line.moves)
    return {each.rule for each in (*result.steps, *moves)}


def last_table(result):
    table = [line for each in result.steps for line in each.shown if isinstance(line, Table)][-1]
    return {plain(name): [plain(cell) for cell in cells] for name, *cells in (table.header, *table.rows)}


@pytest.mark.parametrize(
    ("text", "domain", "ask", "wanted"),
    [
        ("w^2 + 8/w", "w > 0", "minimize", {"equation.clear", "equation.root"}),
        ("x^3/3 - 2x", (), "stationary_points", {"equation.root"}),
        ("x^3 + x^2 - 2x", (), "stationary_points", {"equation.quadratic"}),
        ("x^2 e^(-x)", "x >= 0", "maximize", {"sign.table"}),
        ("x^4 - 4x^3", (), "classify", {"kind.first"}),
        ("|x - 1| + |x + 2| + |x - 4|", (), "minimize", {"pieces"}),
        ("x^3 + y^3 - 3xy", (), "classify", {"system.substitute", "kind.table"}),
        ("x y", "x^2 + 4y^2 = 8", "maximize", {"optimum.lagrange", "system.eliminate", "system.substitute"}),
        ("x y (x + y - 3)", ["x >= 0", "y >= 0", "x + y <= 8"], "maximize", {"optimum.edge", "optimum.corners"}),
        ("2x + y", ["x y = 8", "x > 0", "y > 0"], "minimize", {"reduce.eliminate", "reduce.back"}),
    ],
)
def test_school_moves_come_first(text, domain, ask, wanted):
    used = rules(getattr(Function(text, domain=domain), ask)())
    assert wanted <= used and not any(rule.startswith("algorithm") for rule in used)


@pytest.mark.parametrize("text", ["x^2 + cos(3x)", "x^5 - 5x^2 + 3x", "x^4 + y^4 + x^3 y + x + 2y"])
def test_an_algorithm_is_named_where_no_school_method_solves(text):
    assert any(rule.startswith("algorithm") for rule in rules(Function(text).stationary_points()))


def test_a_sign_table_has_a_row_for_each_factor():
    table = last_table(Function("x^4 - 2x^3").convex_on())  # the second derivative is 12 x (x - 1)
    assert table["x - 1"] == ["-", "-", "+"]
    assert table["c''(x)"] == ["+", "-", "+"]
    assert table["c"] == ["convex", "concave", "convex"]


def test_a_singular_point_of_a_constraint_is_added_to_the_candidates():
    result = Function("x", variables=["x", "y"], domain="y^2 = x^3").minimize()
    (regularity,) = (each for each in result.steps if each.rule == "optimum.regular")
    assert "add (x, y) = (0, 0)" in plain(regularity.text)


def test_a_bound_on_a_derivative_shows_its_arithmetic():
    (bound,) = (each for each in Function("sqrt(x)").taylor(9, 2, on=[9, 10]).steps if each.rule == "taylor.next")
    assert [plain(each) for each in bound.shown[0].members[1:]] == ["3/(8*9^(5/2))", "3/(8*243)", "1/648"]
