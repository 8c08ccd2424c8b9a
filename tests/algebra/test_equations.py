"""School moves against answers worked by hand, and against planted roots."""

import random

import pytest
import sympy as sp

from symopt.algebra.equation import Equation, Unknown
from symopt.algebra.equations import members_in, solved
from symopt.algebra.inequalities import solved_inequality
from symopt.algebra.systems import solved_system
from symopt.evidence import Unsettled
from symopt.notation.names import vocabulary
from symopt.notation.prose import plain
from symopt.notation.statement import read_as_author
from symopt.notation.symbolic import symbol, to_sympy
from symopt.reals.line.sets import Interval, union_tree
from symopt.reals.signs.positivity import Region

x, y, multiplier = map(symbol, ("x", "y", "m"))
X = Unknown(x, Region())


def expr(text):
    return to_sympy(read_as_author(text, vocabulary("x", "y", "m", author=True)))


def equation(text):
    return Equation(*map(expr, text.split("=")))


def floats(values):
    return sorted(float(each) for each in values)


@pytest.mark.parametrize(
    ("text", "roots", "move"),
    [
        ("2x - 8/x^2 = 0", "4^(1/3)", "clear"),
        ("x^2 - 2 = 0", "sqrt(2); -sqrt(2)", "root"),
        ("3x^2 + 2x = 2", "(sqrt(7) - 1)/3; (-sqrt(7) - 1)/3", "quadratic"),
        ("x(x + 1) = 6", "2; -3", "factor"),
        ("x^3 - 7x + 6 = 0", "1; 2; -3", "factor"),
        ("x^4 - 4x^2 + 3 = 0", "1; -1; sqrt(3); -sqrt(3)", "split"),
        ("x^2 + x + 1 = 0", "", "impossible"),
        ("x/(x - 1) = 1/(x - 1)", "", "check"),
        ("sqrt(x + 2) = x", "2", "check"),
        ("sqrt(x + 5) - sqrt(x) = 1", "4", "square"),
        ("2/(3x^(1/3)) = 1", "8/27", "power"),
        ("|2x - 1| = x + 4", "5; -1", "abs-cases"),
        ("|x - 1| = 2x", "1/3", "check"),
        ("ln(x) + ln(x - 1) = ln(2)", "2", "log-laws"),
        ("2^x = 3^(x - 1)", "ln(3)/ln(3/2)", "logarithms"),
        ("e^x - 4e^(-x) = 0", "ln(2)", "split"),
        ("x^x (ln(x) + 1) = 0", "1/e", "invert"),
        ("sinh(x) = 1", "ln(1 + sqrt(2))", "definition"),
        ("atan(x) = 2", "", "check"),
    ],
)
def test_an_equation_is_solved_by_the_move_that_a_course_teaches(text, roots, move):
    found = solved(equation(text), X)
    assert floats(found.values) == pytest.approx(floats(map(expr, filter(None, roots.split(";")))))
    assert f"equation.{move}" in [each.rule for each in found.working.moves]


def test_a_square_root_is_not_called_the_quadratic_formula():
    assert "equation.quadratic" not in [each.rule for each in solved(equation("x^2 - 2 = 0"), X).working.moves]


@pytest.mark.parametrize(
    ("text", "twelfths"),
    [
        ("1 - 2sin(x) = 0", [2, 10]),
        ("cos(x) + sin(2x) = 0", [6, 14, 18, 22]),
        ("cos(2x) + sin(x) = 0", [6, 14, 22]),
        ("2cos(x)^2 = 3sin(x)", [2, 10]),
        ("e^x sin(x) + e^x cos(x) = 0", [9, 21]),
        ("sin(x) + cos(x) = 1", [0, 6]),
        ("sec(x) tan(x) = 0", [0, 12]),
        ("tan(x) cos(x) = 0", [0, 12]),
        ("sin(x) = 2", []),
    ],
)
def test_angles_in_one_turn(text, twelfths):
    turn = [Interval(sp.S.Zero, 2 * sp.pi, True, False)]
    expected = [n * sp.pi / 12 for n in twelfths]
    assert floats(solved(equation(text), X, turn).values) == pytest.approx(floats(expected))
    assert floats(members_in(solved(equation(text), X).values, turn, X.signs)) == pytest.approx(floats(expected))


@pytest.mark.parametrize("text", ["x^3 - 3x + 1 = 0", "2x = 3sin(3x)", "e^x = 2 - x", "x - x = 0"])
def test_what_no_school_method_solves_is_left_to_the_algorithms(text):
    with pytest.raises(Unsettled):
        solved(equation(text), X)


@pytest.mark.parametrize("seed", range(20))
def test_planted_roots_are_found(seed):
    dice = random.Random(seed)
    roots = {sp.Rational(dice.randint(-6, 6), dice.choice([1, 1, 2])) for _ in range(dice.randint(1, 3))}
    rest = dice.choice([1, x**2 + 1, sp.exp(-x), 1 / (x - 7) ** 2])
    planted = sp.expand(dice.choice([1, -2, 3]) * sp.Mul(*(x - root for root in roots)) * rest)
    assert set(solved(Equation(planted), X).values) == roots


@pytest.mark.parametrize(
    ("left", "sign", "right", "intervals"),
    [
        ("3 - 2x", "<", "7", "(-2, oo)"),
        ("x^2", "<=", "x + 6", "[-2, 3]"),
        ("x^3 - 2x^2", ">=", "0", "{0} U [2, oo)"),
        ("1/x", ">", "2", "(0, 1/2)"),
        ("(x - 1)/(x + 2)", ">=", "0", "(-oo, -2) U [1, oo)"),
        ("sqrt(x + 2)", ">", "x", "[-2, 2)"),
        ("|x - 1|", "<", "3", "(-2, 4)"),
        ("x^2 + 1", "<", "0", "{}"),
    ],
)
def test_inequalities(left, sign, right, intervals):
    assert plain(union_tree(solved_inequality(expr(left), sign, expr(right), X).intervals)) == intervals


@pytest.mark.parametrize(
    ("system", "points"),
    [
        ("x^2 = y; y^2 = x", [(0, 0), (1, 1)]),
        ("2x - y = 1; 2y - x = 4", [(2, 3)]),
        ("2x - 2xy = 0; 4y = x^2", [(0, 0), (2, 1), (-2, 1)]),
        ("y = 8/x^2; x = 1/y^2", [(4, 0.5)]),
        ("x^2 + x y = 2; y^2 + x y = 2", [(1, 1), (-1, -1)]),
        ("x^2 + y^2 = 5; x^2 - 3y^2 = 1", [(2, 1), (2, -1), (-2, 1), (-2, -1)]),
        ("y = 2m x; x = 8m y; x^2 + 4y^2 = 8", [(2, 1), (2, -1), (-2, 1), (-2, -1)]),
        ("3 = 2m x; 4 = 2m y; x^2 + y^2 = 25", [(3, 4), (-3, -4)]),
        ("2x = m y; 2y = m x; x y = 4", [(2, 2), (-2, -2)]),
        ("1 = -3m x^2; 0 = 2m y; y^2 = x^3", []),
        ("1 = m x; 1 = m y; x^2 = y^3", [(1, 1)]),  # no multiplier fits the origin
    ],
)
def test_systems(system, points):
    multipliers = (multiplier,) if "m" in system else ()
    found = solved_system([*map(equation, system.split(";"))], (x, y), Region(), (), multipliers)
    assert sorted(tuple(map(float, point)) for point in found.points) == sorted(points)
    assert not found.curves
