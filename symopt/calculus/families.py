"""Infinite sets of points: intervals, sequences such as pi/2 + 2 pi k, and curves or surfaces."""

from __future__ import annotations

from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Phrase, Unsettled, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.bounds.float_intervals import span
from symopt.reals.conditions import Condition
from symopt.reals.exact import constants
from symopt.reals.exact.constants import between, tidy
from symopt.reals.exact.polynomials import expanded
from symopt.reals.line.sets import Interval, K, Sequence
from symopt.reals.line.zeros import next_integer
from symopt.reals.problem import Point, Problem
from symopt.reals.systems.solutions import Locus


@dataclass(frozen=True)
class Family:
    """This base class is a set that is known only by its statement."""

    statement: Phrase
    samples: tuple[Point, ...]


@dataclass(frozen=True)
class Stretch(Family):
    interval: Interval


@dataclass(frozen=True)
class Lattice(Family):
    """A point for every whole value of the counters, which run from `first` to `last`."""

    point: Point
    counters: tuple[Symbol, ...]
    first: Expr
    last: Expr


@dataclass(frozen=True)
class Curve(Family):
    locus: Locus
    conditions: tuple[Condition, ...]


def stretch(x: Symbol, interval: Interval) -> Stretch:
    middle = interval.sample
    places = (between(interval.low, middle), middle, between(middle, interval.high))
    return Stretch(maths("#1 ∈ #2", x, interval), tuple((place,) for place in places), interval)


def counters(problem: Problem, count: int) -> tuple[Symbol, ...]:
    found: list[Symbol] = []
    for _ in range(count):
        found.append(problem.fresh("k m n j", *(x.name for x in found)))
    return tuple(found)


def lattice(
    problem: Problem, point: Point, by: tuple[Symbol, ...], first: Expr = -sp.oo, last: Expr = sp.oo
) -> Lattice:
    def offset_first(coordinate: Expr) -> t.Node:
        parts = [as_tree(part) for part in coordinate.as_independent(*by, as_Add=True) if part != 0]
        return t.total([term for part in parts for term in (part.terms if isinstance(part, t.Sum) else [part])])

    if first == -sp.oo and last == sp.oo:
        scope, values = say("for all integers #1" if len(by) > 1 else "for every integer #1", listed(by)), (0, 1, -1)
    else:
        end, sign = (first, 1) if last == sp.oo else (last, -1)
        scope = say("for every integer $#1 ≥ #2$" if sign > 0 else "for every integer $#1 ≤ #2$", by[0], end)
        values = (end, end + sign, end + 2 * sign)
    samples = tuple(tuple(tidy(c.xreplace(dict.fromkeys(by, sp.S(n)))) for c in point) for n in values)
    statement = say("$#1 = #2$ #3", problem.variables, tuple(map(offset_first, point)), scope)
    return Lattice(statement, samples, point, by, first, last)


def of_sequence(problem: Problem, sequence: Sequence) -> Lattice:
    by = counters(problem, 1)
    return lattice(problem, (sequence.term.xreplace({K: by[0]}),), by, sequence.first, sequence.last)


def repeated(problem: Problem, points: list[Expr], period: Expr, within: Interval) -> list[Lattice]:
    """Points of one period, in rising order, repeated all along an unbounded interval."""
    if not points:
        return []
    # Points that are evenly spaced make one family with a shorter step.
    count = next(
        n
        for n in range(1, len(points) + 1)
        if len(points) % n == 0
        and all(constants.vanishes(b - a - period * n / len(points)) for a, b in zip(points, points[n:], strict=False))
    )
    step, (k,) = period * count / len(points), counters(problem, 1)
    found = []
    for start in points[:count]:
        first = _first_turn(within.low - start, step, within.has_low, problem)
        last = -_first_turn(start - within.high, step, within.has_high, problem)
        found.append(lattice(problem, (start + step * k,), (k,), first, last))
    return found


def _first_turn(gap: Expr, step: Expr, may_equal: bool, problem: Problem) -> Expr:
    """The least whole number of steps that passes the gap."""
    if gap.has(sp.oo, -sp.oo):
        return -sp.oo
    return 1 - next_integer(-gap / step, problem.signs) if may_equal else next_integer(gap / step, problem.signs)


def repeated_stretch(problem: Problem, interval: Interval, period: Expr, within: Interval) -> Family:
    (x,), (k,) = problem.variables, counters(problem, 1)
    if within.low != -sp.oo or within.high != sp.oo:
        raise Unsettled("intervals that repeat are listed only on the whole real line")
    moved = Interval(interval.low + period * k, interval.high + period * k, interval.has_low, interval.has_high)
    return Family(say("$#1 ∈ #2$ for every integer #3", x, moved, k), stretch(x, interval).samples)


def curve(problem: Problem, locus: Locus, periods: dict[Symbol, Expr] | None = None) -> Family:
    equations = [Condition(expanded(e), "=") for e in locus.equations]
    bounds = [c for c in locus.conditions if not _always_holds(c, locus, problem)]
    described = listed([*equations, *_as_ranges(bounds)]) if equations or bounds else say("any coordinates")
    statement = say("every point with #1", described)
    if periods:
        moves = listed([say("#1 in #2", period, x) for x, period in periods.items()])
        return Family(say("#1, moved by whole multiples of #2", statement, moves), locus.samples)
    return Curve(statement, locus.samples, locus, (*equations, *bounds))


def with_their_ends(problem: Problem, loci: list[Locus], points: list[Point]) -> tuple[list[Locus], list[Point]]:
    """An open segment and its end points, as one closed segment."""

    def closed(locus: Locus, bound: Condition) -> Condition:
        others = tuple(Condition(c.expr, ">=") for c in locus.conditions)
        end = replace(locus, conditions=(*others, Condition(bound.expr, "=")))
        is_segment = len(locus.branch.free) == 1 and not locus.branch.equations
        return (
            Condition(bound.expr, ">=") if is_segment and any(end.contains(p, problem.signs) for p in points) else bound
        )

    loci = [replace(locus, conditions=tuple(closed(locus, bound) for bound in locus.conditions)) for locus in loci]
    return loci, [point for point in points if not any(locus.contains(point, problem.signs) for locus in loci)]


def _as_ranges(bounds: list[Condition]) -> list[object]:
    """`y > 0` and `y < 4` as `0 < y < 4`."""
    match [bound.tree for bound in bounds]:
        case [t.Relation((x, low), (">" | ">=" as above,)), t.Relation((y, high), ("<" | "<=" as below,))] if x == y:
            return [t.Relation((low, x, high), (above.replace(">", "<"), below))]
    return [*bounds]


def _always_holds(bound: Condition, locus: Locus, problem: Problem) -> bool:
    spans = (span(each) for each in (bound.expr, locus.restricted(bound.expr, problem.signs)))
    return any(values.sign == 1 or (values.low >= 0 and bound.relation == ">=") for values in spans)


def lifted(problem: Problem, point: Point, periods: dict[Symbol, Expr]) -> Lattice:
    """A point of one period in several variables, repeated."""
    by = counters(problem, len(periods))
    moves = {x: period * k for (x, period), k in zip(periods.items(), by, strict=True)}
    return lattice(problem, tuple(c + moves.get(x, 0) for x, c in zip(problem.variables, point, strict=True)), by)
