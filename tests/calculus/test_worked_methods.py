"""What the worked solutions for convexity, Taylor polynomials and finite sets show."""

import numpy as np
import pytest

from symopt import Function
from symopt.evidence import Table
from symopt.notation.prose import plain


def rules(result):
    return [each.rule for each in result.steps]


def shown(result, rule):
    return next(each.shown for each in result.steps if each.rule == rule)


@pytest.mark.parametrize("seed", range(30))
def test_the_minors_of_a_quadratic_form_say_what_its_eigenvalues_do(seed):
    dice, count = np.random.default_rng(seed), 2 + seed % 3
    half = dice.integers(-2, 3, (count, count))
    matrix = half + half.T if seed % 2 else (-1) ** (seed // 2) * half @ half.T
    names = "xyzw"[:count]
    text = " + ".join(f"({matrix[i, j]}) {names[i]} {names[j]}" for i in range(count) for j in range(count))
    found, eigenvalues = Function(text, variables=list(names)).convexity(), np.linalg.eigvalsh(matrix).round(9)
    said = " ".join(plain(each.text) for each in found.steps)
    assert "convex.hessian" in rules(found)[:2]
    assert ("convex.indefinite" in rules(found)) == (eigenvalues[0] < 0 < eigenvalues[-1])
    assert ("is positive definite" in said) == (eigenvalues[0] > 0)
    assert ("is negative definite" in said) == (eigenvalues[-1] < 0)


def test_a_strictly_concave_function_has_its_minors_and_no_chord():
    found = Function("-x^2 + 2x y - 2y^2").convexity()
    lines = [" = ".join(map(plain, line.members)) for line in shown(found, "convex.minors")]
    assert lines == ["H_11 = -2 < 0", "det H = (-2)*(-4) - 2^2 = 4 > 0"]
    assert rules(found)[-1] == "convex.definite"


def test_two_points_where_the_hessian_is_never_indefinite():
    found = Function("(x + y)^3").convexity()
    assert rules(found) == ["convex.gradient", "convex.hessian", *["convex.point", "convex.indefinite"] * 2]


def test_a_kink_is_left_to_chords():
    assert rules(Function("|x| - |y|").convexity()) == ["convex.chord"] * 2


def test_taylors_formula_is_filled_in_and_then_simplified():
    (line,) = shown(Function("ln(1 + x)").taylor(0, 3), "taylor.sum")
    assert [plain(each) for each in line.members[1:]] == ["x - (1/2!)*x^2 + (2/3!)*x^3", "x - x^2/2 + x^3/3"]


def test_a_long_run_compares_the_ends_and_the_neighbours_of_a_turning_point():
    (table,) = shown(Function("w^2 - 15w", domain=["w in {1, 2, ..., 100}"]).minimize(), "optimum.table")
    assert [[plain(cell) for cell in row] for row in table.rows] == [
        ["1", "-14"],
        ["7", "-56"],
        ["8", "-56"],
        ["100", "8500"],
    ]


@pytest.mark.parametrize("seed", range(12))
def test_the_members_that_are_compared_hold_every_optimum(seed):
    a, b, c = (int(each) for each in np.random.default_rng(seed).integers(-12, 13, 3))
    members = np.arange(-15, 16)
    values = (members - a) ** 2 * (seed % 3 - 1) + 9 * abs(members - b) + c * members
    function = Function(f"({seed % 3 - 1})(w - ({a}))^2 + 9|w - ({b})| + ({c}) w", domain=["w in {-15, -14, ..., 15}"])
    for found, best in ((function.minimize(), values.min()), (function.maximize(), values.max())):
        assert [w for (w,) in found.points] == list(members[values == best])


def test_the_whole_function_goes_by_its_name():
    found = Function("f(x, y) = x^2 + y^2").convexity()
    (line,) = shown(found, "convex.gradient")
    assert [plain(each) for each in line.members] == ["∇f", "(2*x, 2*y)"]
    assert plain(found.steps[-1].text).endswith("is positive definite, so f is strictly convex.")
    assert "convex.minors" not in rules(found)


def test_one_derivative_is_bounded_without_a_table():
    lines = shown(Function("sqrt(x)").taylor(4, 2, on=(4, 5)), "taylor.next")
    assert not any(isinstance(line, Table) for line in lines)
