"""Systems of equations: tables that are worked by hand, and seeded systems whose solutions are planted."""

import itertools
import math
import random

import mpmath
import numpy as np
import pytest
import sympy as sp

from symopt.evidence import Unsettled
from symopt.notation.symbolic import symbol
from symopt.reals.conditions import Condition
from symopt.reals.signs.positivity import Region
from symopt.reals.systems.solutions import solve

x, y, a = map(symbol, "xya")
ANYWHERE = Region()
POSITIVE = (Condition(x, ">"), Condition(y, ">"))
SMALL = tuple(Condition(2 + side * each, ">") for each in (x, y) for side in (1, -1))
ROOT = math.sqrt(0.5)


def assert_solutions(equations, conditions, expected):
    found = solve(equations, (x, y), conditions, ANYWHERE)
    assert not found.loci and len(found.points) == len(expected)
    assert np.allclose([list(map(float, point)) for point in found.points], sorted(expected))


@pytest.mark.parametrize(
    ("equations", "conditions", "expected"),
    [
        ([x**2 + y**2 - 5, x * y - 2], (), [(1, 2), (2, 1), (-1, -2), (-2, -1)]),
        ([x**2 + y**2 - 5, x * y - 2], POSITIVE, [(1, 2), (2, 1)]),
        ([x**2 + y**2 + 1, x * y], (), []),
        ([(x - 1) ** 2 + (y - 2) ** 4], (), [(1, 2)]),
        ([x**2 + y**2 - 1], (Condition(x + y - sp.sqrt(2), ">="),), [(ROOT, ROOT)]),
        ([sp.log(x) + sp.log(y), x**2 + y**2 - 2], POSITIVE, [(1, 1)]),
        ([sp.exp(x) + sp.exp(y) - 3, sp.exp(x + y) - 2], (), [(0, math.log(2)), (math.log(2), 0)]),
        ([sp.sqrt(x) + sp.sqrt(y) - 3, x**2 + y**2 - 17], POSITIVE, [(1, 4), (4, 1)]),
        ([sp.sin(x + y), sp.sin(x - y)], POSITIVE + SMALL, [(math.pi / 2, math.pi / 2)]),
        ([sp.asin(x * y) - sp.pi / 6, x**2 + y**2 - 1], POSITIVE + SMALL, [(ROOT, ROOT)]),
    ],
)
def test_isolated_solutions(equations, conditions, expected):
    assert_solutions(equations, conditions, expected)


@pytest.mark.parametrize("seed", range(10))
def test_planted_solutions_on_a_slanted_grid(seed):
    dice = random.Random(seed)
    u, v, (us, vs) = x + 2 * y, x - y, (dice.sample(range(-5, 6), 2) for _ in range(2))
    first, second = (u - us[0]) ** 2 * (u - us[1]), (v**2 - 2) * (v - vs[0]) * (v**2 + 1)
    mixed = first + dice.randint(1, 3) * second
    grid = itertools.product(us, (vs[0], math.sqrt(2), -math.sqrt(2)))
    equations = [sp.expand(mixed), sp.expand(second + dice.choice([x, y, 1]) * mixed)]
    assert_solutions(equations, (), [((p + 2 * q) / 3, (p - q) / 3) for p, q in grid])


def test_a_solution_with_no_formula():
    equations = [3 * x - sp.cos(x * y + y), 3 * y - sp.sin(x + y**2) - 1]  # a contraction, so there is only one
    expected = mpmath.findroot(sp.lambdify((x, y), equations, "mpmath"), (0, 0))
    assert_solutions(equations, SMALL, [tuple(map(float, expected))])


def test_a_curve_and_a_point_off_it():
    circle = x**2 + y**2 - 1
    found = solve([circle * (x - 2), circle * (y - 3)], (x, y), (), ANYWHERE)
    (locus,) = found.loci
    assert found.points == [(2, 3)]
    assert locus.contains((sp.Rational(3, 5), sp.Rational(-4, 5)), ANYWHERE)
    assert locus.restricted(x**2 + y**2, ANYWHERE) == 1


def test_a_parameter_that_may_be_zero_is_not_divided_by():
    equations = [a * x - 1, x + y]
    assert solve(equations, (x, y), (), Region((Condition(a, ">"),))).points == [(1 / a, -1 / a)]
    with pytest.raises(Unsettled):
        solve(equations, (x, y), (), Region((Condition(a, ">="),)))
