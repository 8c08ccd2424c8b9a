"""The shadow of a program's feasible set on some of its variables, by Fourier-Motzkin elimination."""

from __future__ import annotations

from symopt.linear.program import Optimal, Program, Row
from symopt.linear.solving import solve

MOST_ROWS = 40


def projected(program: Program, kept: tuple[str, ...]) -> list[Row] | None:
    """Without rows that follow from the others. None if there are too many on the way."""
    rows = list(program.rows)
    for name in (name for name in program.variables if name not in kept):
        if len(rows) > MOST_ROWS:
            return None
        rows = _without(name, rows)
    if len(rows) > MOST_ROWS:
        return None
    for row in [each for each in rows if each.relation != "="]:
        others = [each for each in rows if each is not row]
        least = solve(Program(kept, row.side, tuple(others)))
        if isinstance(least, Optimal) and (
            row.side.at(least.point) > 0 or row.holds(least.point) and row.relation != ">"
        ):
            rows = others
    merged: list[Row] = []
    for row in rows:  # a >= 0 with a <= 0 is a = 0
        if row.relation == ">=" and (opposite := Row(row.side * -1)) in merged:
            merged[merged.index(opposite)] = Row(row.side, "=")
        else:
            merged.append(row)
    return merged


def _without(name: str, rows: list[Row]) -> list[Row]:
    having, others = ([row for row in rows if (name in row.side.weights) is has] for has in (True, False))
    if pivot := next((row.side for row in having if row.relation == "="), None):
        new = [Row(row.side - pivot * (row.side.weights[name] / pivot.weights[name]), row.relation) for row in having]
    else:
        lower, upper = ([row for row in having if sign * row.side.weights[name] > 0] for sign in (1, -1))
        new = [
            Row(
                a.side * -b.side.weights[name] + b.side * a.side.weights[name],
                ">" if ">" in (a.relation, b.relation) else ">=",
            )
            for a in lower
            for b in upper
        ]
    return others + [row for row in new if row.side.weights]
