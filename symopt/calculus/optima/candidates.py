"""The places at which an optimum can lie, and the table that compares them."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr

from symopt.calculus.families import Family
from symopt.calculus.results import Sense
from symopt.evidence import Step, Table, listed, maths, say, step
from symopt.reals.exact.constants import to_float
from symopt.reals.exact.decimals import briefly, with_decimal
from symopt.reals.problem import Point, Problem

MOST_ROWS = 24
MOST_CITED = 7


@dataclass(frozen=True)
class Candidate:
    value: Expr
    why: object
    point: Point | None = None
    family: Family | None = None
    approach: object = None  # for a limit, which no point attains
    active: tuple[Expr, ...] = ()  # the constraints that are tight, if it is on no kink


def best(candidates: list[Candidate], sense: Sense, problem: Problem) -> list[Candidate]:
    """Those that tie for the optimal value."""

    def rough(candidate: Candidate) -> float:
        return 0.0 if candidate.value.free_symbols else sense.sign * to_float(candidate.value)

    leaders: list[Candidate] = []
    for candidate in sorted(candidates, key=rough):  # so that ties among the losers need not be settled
        order = sense.sign * problem.signs.compare(candidate.value, leaders[0].value) if leaders else -1
        if order < 0:
            leaders = [candidate]
        elif order == 0:
            leaders.append(candidate)
    return [candidate for candidate in candidates if any(candidate is leader for leader in leaders)]


def table(problem: Problem, candidates: list[Candidate], text: object) -> Step:
    rows = tuple(
        (c.point or (c.family.statement if c.family else c.approach), c.why, with_decimal(c.value))
        for c in candidates[:MOST_ROWS]
    )
    if len(candidates) > MOST_ROWS:
        text = say("#1 (the first #2 of #3 are shown)", text, MOST_ROWS, len(candidates))
    shown = step("optimum.table", say("#1:", text), Table((problem.variables, "candidate", problem.label()), rows))
    values = listed([briefly(value) for value in dict.fromkeys(c.value for c in candidates)])
    if len(candidates) <= MOST_CITED and all(c.point for c in candidates):
        values = listed([maths("#1 = #2", problem.label(c.point), briefly(c.value)) for c in candidates])
    return shown.establishing(say("the values at the candidates are #1", values))
