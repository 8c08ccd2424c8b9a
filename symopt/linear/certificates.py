"""Multiples of the constraints that add up to a bound on the objective, or to something false."""

from __future__ import annotations

from fractions import Fraction

import sympy as sp

from symopt.evidence import Step, Table, maths, say, step
from symopt.linear.goal import Goal
from symopt.linear.program import Affine, Infeasible, Optimal, Program, constant
from symopt.notation import tree as t
from symopt.reals.exact.decimals import briefly

MOST_ROWS = 20
MOST_TERMS = 8  # of a constraint that a table shows


def _stated(side: Affine, relation: str, sign: int) -> object:
    """`side relation 0` with its constant on the right, and turned round if the sign is -1."""
    if len(side.weights) > MOST_TERMS:
        return None
    shown = "=" if relation == "=" else {1: "≥", -1: "≤"}[sign]
    return maths(f"#1 {shown} #2", (Affine(side.weights) * sign).tree, briefly(sp.Rational(-sign * side.constant)))


def _multiples(program: Program, multipliers: tuple[Fraction, ...], sign: int) -> Table:
    def cells(place: int, multiplier: Fraction) -> tuple[object, ...]:
        row = program.rows[place]
        return (
            _stated(row.side, row.relation, sign) or f"number {place + 1}",
            briefly(sp.Rational(multiplier)),
            _stated(row.side * multiplier, row.relation, sign) or "",
        )

    used = [(place, multiplier) for place, multiplier in enumerate(multipliers) if multiplier]
    rows = [cells(*each) for each in used[:MOST_ROWS]]
    if len(used) > MOST_ROWS:
        rows.append((f"and {len(used) - MOST_ROWS} more", "", ""))
    return Table(("constraint", "times", "gives"), tuple(rows))


def contradiction(program: Program, proof: Infeasible) -> Step:
    total = program.combined(proof.multipliers) or Affine()
    scale = 1 / min(abs(each) for each in proof.multipliers if each)
    text = "These multiples of the constraints add up to $0 ≥ #1$, which is false, so no point meets them all:"
    table = _multiples(program, tuple(scale * each for each in proof.multipliers), 1)
    return step("lp.farkas", say(text, t.number(-scale * total.constant)), table)


def bound(goal: Goal, proof: Optimal) -> Step:
    objective, value = goal.program.objective, briefly(sp.Rational(goal.function.at(proof.point)))
    if not any(proof.multipliers):
        return step("lp.dual", say("The objective is #1 at every point.", value))
    total = _stated(objective - constant(objective.at(proof.point)), ">=", goal.sign)
    text = f"These multiples of the constraints add up to #1, so $#2 {goal.at_least} #3$ at every feasible point:"
    return step(
        "lp.dual",
        say(text, total or "a bound on the objective", goal.symbol, value),
        _multiples(goal.program, proof.multipliers, goal.sign),
    )
