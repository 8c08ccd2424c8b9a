"""The optimum of a convex piecewise-linear function of one variable, from the slopes of its pieces."""

from __future__ import annotations

import itertools
from fractions import Fraction

import sympy as sp
from sympy import Expr

from symopt.calculus.profile import profile_of
from symopt.evidence import Table, listed, maths, say, step
from symopt.linear.goal import Goal, Worked
from symopt.linear.program import Optimal, Unbounded
from symopt.reals.line.sets import Interval
from symopt.reals.problem import Problem

MOST_VARIABLES = 17  # of the program, which has two for each absolute value
_TREND = {-1: "falls", 0: "is constant", 1: "rises"}


def _joined(cells: list[Interval]) -> Interval:
    low, high = cells[0].low, cells[-1].high
    return Interval(low, high, bool(low.is_finite), bool(high.is_finite))


def _pieces(problem: Problem) -> list[tuple[Interval, Expr]]:
    """Neighbours with the same formula are one piece."""
    runs = itertools.groupby(profile_of(problem).open_pieces, key=lambda piece: sp.expand(piece[1]))
    return [(_joined([cell for cell, _ in run]), formula) for formula, run in runs]


def by_slopes(problem: Problem, goal: Goal) -> Worked | None:
    """For a closed domain. None if there are too many pieces, or none."""
    if len(goal.program.variables) > MOST_VARIABLES or not (pieces := _pieces(problem)):
        return None
    (x,) = problem.variables
    rows = tuple((cell, formula, formula.coeff(x)) for cell, formula in pieces)
    text = say("#1 is linear between the points where its formula changes. Write out each piece:", problem.symbol)
    table = step("lp.pieces", text, Table(("interval", problem.label(), "slope"), rows))
    runs = itertools.groupby(rows, key=lambda row: int(sp.sign(row[2])))
    trends = {sign: _joined([row[0] for row in run]) for sign, run in runs}
    course = listed([say("#1 on #2", _TREND[sign], cell) for sign, cell in trends.items()])
    if -goal.sign in trends:
        at = trends[-goal.sign].high
    else:
        at = trends[goal.sign].low if goal.sign in trends else trends[0].sample
    if at.is_infinite:
        text = say("So #1 #2. As $#3 → #4$, it #5 without bound.", problem.symbol, course, x, at, goal.improves)
        return Worked((table, step("lp.ray", text)), Unbounded)
    value = problem.value((at,))
    reached = maths("#1 = #2", problem.label((at,)), value)
    text = say("So #1 #2. Its #3 value is #4.", problem.symbol, course, goal.best, reached)
    return Worked((table, step("lp.best", text)), Optimal, Fraction(value.p, value.q))
