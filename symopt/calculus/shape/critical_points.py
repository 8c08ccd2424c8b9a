"""Critical points, and the local minima and maxima among them."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from sympy import Expr

from symopt.calculus.families import Stretch
from symopt.calculus.periodic import SignProfile, all_points, examined, period_steps, shown_part
from symopt.calculus.profile import Profile, profile_of
from symopt.calculus.results import Kind, Stopped, or_undecided, settled
from symopt.calculus.shape.results import Landmarks
from symopt.calculus.shape.singular_points import kind_of_singular, singular_points, singular_steps
from symopt.calculus.shape.slopes import SlopeChart
from symopt.calculus.stationary.one_variable import FLAT, level_places
from symopt.calculus.stationary.stationary_points import classify, stationary_points
from symopt.evidence import Step, Table, Unsettled, listed, say, step
from symopt.reals.exact.decimals import with_decimal
from symopt.reals.line.sets import PointSet, point, united
from symopt.reals.problem import Problem

KINDS = {1: Kind.MINIMUM, -1: Kind.MAXIMUM}
_SIGNS = {1: "positive", -1: "negative", 0: "zero"}


def is_on_a_line(problem: Problem) -> bool:
    return len(problem.variables) == 1 and not problem.finite_sets


@lru_cache(maxsize=256)
@or_undecided
def critical_points(problem: Problem) -> Landmarks:
    """The interior points at which the derivative is zero or does not exist."""
    if is_on_a_line(problem):
        return _critical_on_line(profile_of(problem))
    found = settled(stationary_points(problem))
    singular = singular_points(problem, found.points)
    return Landmarks(
        problem=problem,
        noun="critical point",
        points=(*found.points, *singular),
        families=found.families,
        steps=(*found.steps, *singular_steps(problem, singular)),
    )


def _critical_on_line(whole: Profile) -> Landmarks:
    problem, profile = whole.problem, examined(whole)
    level = level_places(profile)
    if whole.period and level.unlisted:
        raise Unsettled("one period holds infinitely many critical points")
    cells = united([*level.places.intervals, *map(point, (*level.places.points, *level.singular))], problem.signs)
    points, sets = all_points(whole, replace(PointSet.of(cells), sequences=level.places.sequences))
    return Landmarks(
        problem=problem,
        noun="critical point",
        points=points,
        families=(*sets, *(family for family, _ in level.unlisted)),
        steps=(*period_steps(whole, "The slope"), *level.steps, *_left_out(profile, bool(level.singular))),
    )


def _left_out(profile: Profile, has_singular: bool) -> list[Step]:
    """What a reader might take for a critical point."""
    problem, steps = profile.problem, []
    ends = [end.at for cell in profile.domain for end in cell.closed_ends]
    pairs = zip(profile.domain, profile.domain[1:], strict=False)
    gaps = [a.high for a, b in pairs if a.high == b.low and shown_part(profile, point(a.high))]
    if not has_singular:
        smooth = say("#1 exists at every interior point of the domain.", problem.label(primes=1))
        steps.append(step("shape.smooth", smooth))
    for places, text in (
        (gaps, "Points outside the domain do not count: #1."),
        (ends, "Ends of the domain do not count: #1."),
    ):
        if places:
            steps.append(step("shape.ends", say(text, listed([problem.named((at,)) for at in dict.fromkeys(places)]))))
    return steps


@lru_cache(maxsize=256)
@or_undecided
def local_optima(problem: Problem, sign: int) -> Landmarks:
    """The interior points at which `sign` times the function is no higher than at any point nearby."""
    if is_on_a_line(problem):
        try:
            return _by_first_derivative(SignProfile(problem), sign)
        except Unsettled:
            if level_places(examined(profile_of(problem))).singular:
                raise
    return _by_classifying(problem, sign)


def _by_first_derivative(whole: Profile, sign: int) -> Landmarks:
    problem, chart = whole.problem, SlopeChart(examined(whole))
    rises = {at: [chart.rise(*side) for side in sides] for at in chart.points if len(sides := chart.beside(at)) == 2}
    cells = [point(at) for at, own in rises.items() if -sign not in own]
    flat = [arc.cell for arc in chart.arcs if not arc.sign]
    order = [each for arc in chart.arcs for each in (arc.cell, point(arc.cell.high))]
    points, sets = all_points(whole, PointSet.of(each for each in order if each in cells + flat))
    steps = [*period_steps(whole, "The sign of the slope"), *chart.steps, *_test_steps(chart, rises)]
    if flat:
        steps.append(step("kind.first", say("On #1 the graph is #2.", listed(flat), FLAT)))
    return Landmarks(problem=problem, noun=KINDS[sign].value, points=points, families=sets, steps=tuple(steps))


def _test_steps(chart: SlopeChart, rises: dict[Expr, list[int]]) -> list[Step]:
    """The first-derivative test at each point."""
    problem, rows = chart.profile.problem, []
    for at, own in rises.items():
        left, right = (_SIGNS[arc.sign] for arc, _ in chart.beside(at))
        change = f"stays {left}" if left == right else f"{left} to {right}"
        kinds = [kind.value for sign, kind in KINDS.items() if -sign not in own]
        if shown_part(chart.profile, point(at)):
            verdict = " and ".join(kinds) or "neither"
            rows.append(
                (
                    at,
                    f"{chart.profile.problem.name} jumps" if chart.jumps_at(at) else change,
                    verdict,
                    with_decimal(chart.value(at)),
                )
            )
    if not rows:
        return [step("kind.first", "The domain has no interior point at which the slope can change its sign.")]
    table = Table((chart.profile.x, problem.label(primes=1), "kind", problem.label()), tuple(rows))
    return [step("kind.first", "Apply the first-derivative test at each of these points:", table)]


def _by_classifying(problem: Problem, sign: int) -> Landmarks:
    found, wanted = settled(classify(problem)), KINDS[sign]
    has_stretch = any(isinstance(each, Stretch) for each in found.families)  # whose inner points are of both kinds
    if has_stretch or not all(isinstance(kind, Kind) for kind in found.family_kinds):
        raise Stopped(Unsettled("the kind of point varies along a set of stationary points"), list(found.steps))
    singular = [] if is_on_a_line(problem) else singular_points(problem, found.points)
    own = [kind_of_singular(problem, each) for each in singular]
    kinds = zip((*found.points, *singular), (*found.kinds, *(kind for kind, _ in own)), strict=True)
    return Landmarks(
        problem=problem,
        noun=wanted.value,
        points=tuple(each for each, kind in kinds if kind is wanted),
        families=tuple(each for each, kind in zip(found.families, found.family_kinds, strict=True) if kind is wanted),
        classified=found,
        steps=(*found.steps, *singular_steps(problem, singular), *(reason for _, reason in own)),
    )
