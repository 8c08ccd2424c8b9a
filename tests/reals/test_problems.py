"""Domains, as stated and as a formula implies them, and kinks. All are worked by hand, or checked against floats."""

import math

import pytest
import sympy as sp
from formulas import expr, tree

from symopt import InputError
from symopt.evidence import Unsettled
from symopt.notation.statement import read_statement
from symopt.reals import domains
from symopt.reals.conditions import from_trees, negated
from symopt.reals.definedness import is_defined
from symopt.reals.exact.constants import CONSTANT_SIGNS
from symopt.reals.kinks import cusps, kinks
from symopt.reals.problem import Problem
from symopt.reals.signs.positivity import Region

X = expr("x")
GRID = range(-2, 4)


def posed(text, domain=(), assume=(), variables="x"):
    return Problem.of(read_statement(text, variables.split(), list(domain), list(assume), {}, {}, ()))


@pytest.mark.parametrize(
    ("text", "domain", "assume", "members", "interior"),
    [
        ("x/x", [], [], [-2, -1, 1, 2, 3], [-2, -1, 1, 2, 3]),
        ("sqrt(x^2 (x - 1))", [], [], [0, 1, 2, 3], [2, 3]),
        ("asin(x) + ln(x + 1)", [], [], [0, 1], [0]),
        ("x^0.6", [], [], [0, 1, 2, 3], [1, 2, 3]),
        ("x^(-3/5)", ["x < 2"], [], [-2, -1, 1], [-2, -1, 1]),
        ("x^x", [], [], [1, 2, 3], [1, 2, 3]),
        ("x^a", [], ["a > 0"], [0, 1, 2, 3], [1, 2, 3]),
        ("x^a", [], ["a < 0"], [1, 2, 3], [1, 2, 3]),
        ("x^n", ["x <= 0"], ["n in {1, 2}"], [-2, -1, 0], [-2, -1]),
        ("x", ["x in [-1, 1) U (2, oo)"], [], [-1, 0, 3], [0, 3]),
        ("x", [r"x in [0, 2] \setminus \{1\}"], [], [0, 2], []),
        ("x", ["x <= 0 or x >= 0", "x < 1"], [], [-2, -1, 0], [-2, -1, 0]),
        ("x", ["ln(x) >= 1 or x <= -1"], [], [-2, -1, 3], [-2, 3]),
        ("x", ["x in {-1, 1, ..., 99}"], [], [-1, 1, 3], []),
        (r"\begin{cases} 1/x & x < 1 \\ 0 & ln(x) > 1 \end{cases}", [], [], [-2, -1, 3], [-2, -1, 3]),
    ],
)
def test_the_points_of_a_domain(text, domain, assume, members, interior):
    problem = posed(text, domain, assume)
    assert [x for x in GRID if problem.contains((sp.S(x),))] == members
    assert [x for x in GRID if problem.is_interior((sp.S(x),))] == interior


@pytest.mark.parametrize(
    ("domain", "is_interior"),
    [("x^2 + y^2 >= 0", True), ("x y >= 0", False), ("y >= 0 or y <= x^2", True), ("x, y >= 0", False)],
)
def test_whether_the_origin_is_interior(domain, is_interior):
    assert posed("x + y", [domain], variables="x y").is_interior((sp.S.Zero, sp.S.Zero)) == is_interior


@pytest.mark.parametrize(
    ("text", "domain", "assume", "why"),
    [
        ("x + ln(-1)", [], [], "no real value"),
        ("x/0", [], [], "divides by zero"),
        ("a x", [], ["a > 1", "a < 0"], "contradict"),
        ("x", ["x in {1, 2, 4, ..., 9}"], [], "equal steps"),
        ("x", ["x + 1"], [], "not a condition"),
    ],
)
def test_what_is_refused(text, domain, assume, why):
    with pytest.raises(InputError, match=why):
        posed(text, domain, assume)


def test_a_formula_implies_signs_of_its_parameters():
    problem = posed("x ln(a)", ["x >= b", "b > 1"])
    assert [problem.signs.sign(each) for each in problem.parameters] == [1, 1]


@pytest.mark.parametrize("text", ["x < 1", "x^2 >= 4", "x = 0", "x != 1 and x > -1", "x < -1 or 0 < x <= 2"])
def test_a_point_meets_a_condition_or_its_negation(text):
    constraints = from_trees(domains.stated(tree(text)))
    for constraint in (*constraints, *from_trees(each.tree for each in constraints)):
        for at in ({X: sp.S(x)} for x in GRID):
            fails = all(each.holds_at(at, CONSTANT_SIGNS) for each in negated(constraint))
            assert constraint.holds_at(at, CONSTANT_SIGNS) != fails


def test_a_derived_formula_must_have_a_value_for_every_parameter():
    signs = Region(from_trees([tree("a >= 0")]))
    assert [is_defined(expr(text), signs) for text in ("sqrt(a)", "1/(a + 1)", "ln(-1 - a)")] == [True, True, False]
    with pytest.raises(Unsettled):
        is_defined(expr("1/a"), signs)


@pytest.mark.parametrize(
    ("text", "function"),
    [
        ("|x - 1|", lambda x: abs(x - 1)),
        ("sign(x)", lambda x: (x > 0) - (x < 0)),
        ("cbrt(x + 1)", lambda x: math.cbrt(x + 1)),
        ("max(x, 1, -x)", lambda x: max(x, 1, -x)),
        ("min(x^2, x + 2)", lambda x: min(x * x, x + 2)),
    ],
)
def test_the_branches_of_a_kink(text, function):
    (kink,) = kinks(expr(text))
    for x in GRID:
        branch = kink.branch(int(sp.sign(kink.first_switch.subs(X, x))))
        assert float(branch.subs(X, x)) == pytest.approx(function(x))


def test_cusps():
    assert set(cusps(expr("sqrt(x + 1) + 2^x + asin(x) + acosh(3x) + 1/(x - 5)"))) == {X + 1, 1 - X**2, 3 * X - 1}


def test_a_value_is_put_into_every_option():
    (either,) = from_trees([tree("x < a or x > 2a")])
    moved = either.replaced({expr("a"): sp.S.One})
    assert [x for x in GRID if not moved.holds_at({X: sp.S(x)}, CONSTANT_SIGNS)] == [1, 2]
