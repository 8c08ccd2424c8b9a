"""Results as claims for the second opinion, which sees only trees."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from symopt.asks.scalar import points
from symopt.calculus.results import Classified, Kind, Optimum, Points, Reach
from symopt.grading.answers import Coordinates, Places
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.problem import Point, Problem
from symopt.second_opinion.claims import Claim
from symopt.second_opinion.members import Listed, Members, Spaced
from symopt.second_opinion.optima import EmptyDomain, Infimum
from symopt.second_opinion.posed import Posed
from symopt.second_opinion.stationary import MOST_CHECKED, NoOtherStationaryPoint, PointKind, StationaryPoint


def _members(listed: Node) -> Members:
    steps = domains.progression(listed)
    return Spaced(*steps) if steps else Listed(tuple(t.children(listed)))


def posed(problem: Problem) -> Posed:
    members = tuple((x.name, _members(listed)) for x, listed in problem.finite_sets.items())
    variables, assumed = tuple(x.name for x in problem.variables), tuple(map(domains.spelt_out, problem.assumed))
    return Posed(problem.tree, variables, problem.relations, members, assumed)


def coordinates(point: Point) -> Coordinates:
    return tuple(map(as_tree, point))


def of_optimum(found: Optimum) -> Claim:
    if found.outcome is Reach.INFEASIBLE:
        return EmptyDomain(posed(found.problem))
    samples = tuple(coordinates(sample) for family in found.families for sample in family.samples)
    places = points.places_of(found)
    if found.example:
        places, samples = Places(has_more=True), (coordinates(found.example),)
    return Infimum(posed(found.problem), found.sense.sign, as_tree(found.value), places, samples)


def of_stationary(found: Points, kinds: Iterable[object] = (), is_complete: bool = True) -> Iterator[Claim]:
    """`kinds` are those of the points and then of the families, where they are claimed."""
    groups = [*((point,) for point in found.points), *(family.samples[:2] for family in found.families)]
    words = [PointKind[kind.name] if isinstance(kind, Kind) else None for kind in kinds]
    moves = tuple(map(coordinates, found.moves)) if isinstance(found, Classified) else ()
    for group, word in list(zip(groups, words or [None] * len(groups), strict=True))[:MOST_CHECKED]:
        yield from (StationaryPoint(posed(found.problem), coordinates(point), word, moves=moves) for point in group)
    if is_complete:
        yield NoOtherStationaryPoint(posed(found.problem), points.places_of(found))
