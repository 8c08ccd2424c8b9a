"""The methods that are printed, against SciPy and against programs that were worked out on paper."""

import numpy as np
import pytest
from scipy.optimize import linprog

from symopt import Function
from symopt.linear.goal import Goal
from symopt.linear.program import Infeasible, Optimal, Unbounded
from symopt.linear.reformulation import reformulate
from symopt.linear.simplex import by_simplex
from symopt.linear.vertices import by_vertices
from symopt.notation.prose import plain

OUTCOMES = {0: Optimal, 2: Infeasible, 3: Unbounded}


def goal_of(problem, sign):
    return Goal(reformulate(problem, sign).program, sign, problem.symbol)


def drawn(seed, width):
    """With an equation, a free variable or a repeated row in some of them."""
    dice = np.random.default_rng(seed)
    c, a, b = (
        dice.integers(1, 4, width) * dice.choice([-1, 1], width),
        dice.integers(-2, 4, (3, width)),
        dice.integers(-2, 6, 3),
    )
    a[~a.any(axis=1)] = 1
    if seed % 7 == 0:
        a[1], b[1] = 2 * a[0], 2 * b[0]
    names, equations, free, sign = [f"x_{n + 1}" for n in range(width)], seed % 3, int(seed % 5 == 0), (-1) ** seed

    def side(row):
        return " + ".join(f"({weight}) {name}" for weight, name in zip(row, names, strict=True))

    domain = [f"{side(a[n])} {'=' if n < equations else '<='} {b[n]}" for n in range(3)]
    bounds = [(None, None)] * free + [(0, None)] * (width - free)
    peer = linprog(
        sign * c, a[equations:], b[equations:], a[:equations], b[:equations], bounds, options={"presolve": False}
    )
    function = Function(side(c), variables=names, domain=[*domain, *(f"{x} >= 0" for x in names[free:])])
    return function.problem, sign, peer


@pytest.mark.parametrize("width", [2, 3, 4])
def test_vertices_and_tableaux_against_scipy(width):
    seen = set()
    for seed in range(120):
        problem, sign, peer = drawn(seed, width)
        goal = goal_of(problem, sign)
        worked = by_vertices(goal, problem) if width == 2 else by_simplex(goal)
        if worked is not None:
            seen.add(worked.outcome)
            assert worked.outcome is OUTCOMES[peer.status], seed
            assert worked.value is None or float(worked.value) == pytest.approx(sign * peer.fun), seed
    assert len(seen) == 3


def tables(result, *rules):
    found = (each.shown[0] for each in result.steps if each.rule in rules)
    return [[[plain(cell) for cell in row] for row in table.rows] for table in found]


def test_the_vertices_and_the_edges_without_end():
    found = Function("2x + 3y", domain=["x + y >= 4", "x + 3y >= 6", "x, y >= 0"]).minimize()
    vertices, edges = tables(found, "lp.vertex", "lp.edges")
    assert [row[1:] for row in vertices] == [["(0, 4)", "12"], ["(3, 1)", "9"], ["(6, 0)", "12"]]
    assert [row[1:] for row in edges] == [["(0, 4 + t)", "12 + 3*t"], ["(6 + t, 0)", "12 + 2*t"]]
    assert found.certificate.rule == "lp.dual" and not found.steps[-1].substeps


def test_the_last_tableau():
    domain = ["2x + 3y + z <= 5", "4x + y + 2z <= 11", "3x + 4y + 2z <= 8", "x, y, z >= 0"]
    _, last = tables(Function("5x + 4y + 3z", domain=domain).maximize(), "lp.pivot")
    assert [" ".join(row) for row in last] == [
        "x 1 2 0 2 0 -1 2",
        "s_2 0 -5 0 -2 1 0 1",
        "z 0 -1 1 -3 0 2 1",
        "c 0 3 0 1 0 1 13",
    ]


def test_a_large_program_names_the_solver():
    names = [f"x_{n}" for n in range(1, 9)]
    found = Function(" + ".join(names), domain=[f"{x} >= 1" for x in names]).minimize()
    assert [each.rule for each in found.steps] == ["lp.solver", "lp.dual", "lp.unique"]
