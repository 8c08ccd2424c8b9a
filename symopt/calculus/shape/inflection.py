"""The points at which a function is continuous and its concavity changes."""

from __future__ import annotations

import itertools
from functools import lru_cache

from symopt.calculus.convexity import one_variable
from symopt.calculus.periodic import SignProfile, all_points, examined, period_steps, require_line, shown_part
from symopt.calculus.results import or_undecided, valued
from symopt.calculus.shape.results import Landmarks
from symopt.evidence import say, step
from symopt.reals.exact.decimals import briefly
from symopt.reals.line.sets import PointSet, point
from symopt.reals.problem import Problem


@lru_cache(maxsize=256)
@or_undecided
def inflection_points(problem: Problem) -> Landmarks:
    require_line(problem, "a point of inflection")
    whole = SignProfile(problem, order=2)
    profile = examined(whole)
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
    steps = [*period_steps(whole, "The sign of the second derivative"), *one_variable.bend_steps(profile, bends)]
    steps += remarks or [step("shape.inflection", "So the concavity changes at no point of the domain.")]
    return Landmarks(problem=problem, noun="inflection point", points=points, families=sets, steps=tuple(steps))
