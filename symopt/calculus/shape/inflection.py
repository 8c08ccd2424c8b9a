"""The points at which a function is continuous and its concavity changes."""

from __future__ import annotations

import itertools
from functools import lru_cache

from symopt.calculus.convexity import one_variable
from symopt.calculus.periodic import all_points, examined, period_steps, require_line, shown_part, within
from symopt.calculus.profile import Profile
from symopt.calculus.results import Kind, or_undecided, settled, valued
from symopt.calculus.shape.results import Landmarks
from symopt.calculus.stationary.stationary_points import classify
from symopt.calculus.working.one_variable import shown_slope, slope_steps
from symopt.evidence import Unsettled, say, step
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import unused
from symopt.reals.exact.decimals import briefly
from symopt.reals.line.sets import PointSet, point
from symopt.reals.problem import Problem

NOUN = "inflection point"


@lru_cache(maxsize=256)
@or_undecided
def inflection_points(problem: Problem) -> Landmarks:
    require_line(problem, "a point of inflection")
    whole = Profile(problem, order=2)
    pieces = examined(whole).pieces
    try:
        return _by_signs(whole)
    except Unsettled:
        if whole.period or len(pieces) > 1 or not whole.zeros(pieces[0], 2).sequences:
            raise
    return _as_turns_of_the_slope(whole)


def _as_turns_of_the_slope(whole: Profile) -> Landmarks:
    """For a function with one smooth formula, whose second derivative has too many zeros for a table."""
    problem, name = (
        whole.problem,
        unused("g h u", {x.name for x in whole.problem.variables + whole.problem.parameters} | {whole.problem.name}),
    )
    slope = within(problem.with_formula(as_tree(shown_slope(whole, 1)), name), whole.pieces[0][0])
    found = settled(classify(slope))
    if not all(isinstance(kind, Kind) for kind in found.family_kinds):
        raise Unsettled("the points at which the slope turns could not be listed")
    text = say(
        "Let $#1 = #2$. The concavity changes where #1 has a local minimum or maximum.",
        slope.label(),
        problem.label(primes=1),
    )
    return Landmarks(
        problem=problem,
        noun=NOUN,
        points=tuple(each for each, kind in zip(found.points, found.kinds, strict=True) if kind is not Kind.SADDLE),
        families=tuple(
            each for each, kind in zip(found.families, found.family_kinds, strict=True) if kind is not Kind.SADDLE
        ),
        steps=(*slope_steps(whole), step("shape.slope", text), *found.steps),
    )


def _by_signs(whole: Profile) -> Landmarks:
    problem, profile = whole.problem, examined(whole)
    bends, found, remarks = one_variable.bends(profile), [], []
    joints = {bend.cell.low: bend for bend in bends if bend.cell.is_point}
    for left, right in itertools.pairwise(bend for bend in bends if not bend.cell.is_point):
        at, changes = left.cell.high, left.signs | right.signs == {1, -1}
        if at != right.cell.low or (at not in joints and not changes):
            continue
        if not changes:
            text = say("The concavity does not change from one kind to the other at #1.", problem.named((at,)))
        elif at not in joints or joints[at].is_jump:
            gap = "The concavity changes at #1, but #2 is not #3 there."
            text = say(gap, problem.named((at,)), problem.symbol, "continuous" if at in joints else "defined")
        else:
            one_variable.require_bent(profile, [left, right])
            found.append(at)
            value = valued(problem, (at,), briefly(problem.signs.tidy(problem.value((at,)))))
            text = say(
                "The concavity changes at #1, where #2 is continuous and #3.",
                problem.named((at,)),
                problem.symbol,
                value,
            )
        if shown_part(profile, point(at)):
            remarks.append(step("shape.inflection", text))
    points, sets = all_points(whole, PointSet(found))
    steps = [*period_steps(whole, "The second derivative"), *one_variable.bend_steps(profile, bends)]
    steps += remarks or [step("shape.inflection", "So the concavity changes at no point of the domain.")]
    return Landmarks(problem=problem, noun=NOUN, points=points, families=sets, steps=tuple(steps))
