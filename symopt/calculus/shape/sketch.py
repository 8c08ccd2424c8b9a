"""All that a course finds out about a graph before drawing it."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

import sympy as sp
from sympy import Expr

from symopt.calculus.convexity.curvature import curved_on
from symopt.calculus.limits.asymptotes import Asymptotes, horizontal_asymptotes, slant_asymptotes, vertical_asymptotes
from symopt.calculus.results import Intervals, Points, or_undecided, settled
from symopt.calculus.shape.critical_points import local_optima
from symopt.calculus.shape.domain import domain_of
from symopt.calculus.shape.inflection import inflection_points
from symopt.calculus.shape.monotonicity import monotone_on
from symopt.calculus.shape.results import Landmarks
from symopt.calculus.shape.symmetry import symmetry
from symopt.calculus.solving.conditions import solution_set
from symopt.calculus.solving.solution_sets import SolutionSet
from symopt.evidence import Phrase, Result, Step, listed, maths, say, step
from symopt.reals import domains
from symopt.reals.exact.decimals import briefly
from symopt.reals.line.sets import union_tree
from symopt.reals.problem import Problem

HEADING = "sketch.heading"
# Each heading, with what is found under it by the name of its own question.
SECTIONS: dict[str, dict[str, Callable[[Problem], Result]]] = {
    "asymptotes": {
        "vertical-asymptotes": vertical_asymptotes,
        "horizontal-asymptotes": horizontal_asymptotes,
        "slant-asymptotes": slant_asymptotes,
    },
    "monotonicity": {
        "increasing": partial(monotone_on, sign=1),
        "decreasing": partial(monotone_on, sign=-1),
        "local-max": partial(local_optima, sign=-1),
        "local-min": partial(local_optima, sign=1),
    },
    "concavity": {
        "convex-on": partial(curved_on, sign=1),
        "concave-on": partial(curved_on, sign=-1),
        "inflection": inflection_points,
    },
}


@dataclass(frozen=True, kw_only=True)
class Sketch(Result):
    problem: Problem = field(repr=False)
    parts: Mapping[str, Result] = field(hash=False)  # by the name of the question that each answers
    zeros: SolutionSet
    y_intercept: Expr | None
    parity: int  # 1 if it is even, -1 if it is odd, and 0 if it is not shown to be either

    @property
    def answer(self) -> Phrase:
        """What there is to draw."""
        domain, *others = self.parts.values()
        facts = [summary(each) for each in others if _is_something(each)]
        return _sentences([domain.answer, *_intercepts(self.problem, self.zeros, self.y_intercept), *facts])


@or_undecided
def sketch(problem: Problem) -> Sketch:
    domain = settled(domain_of(problem))
    zeros = settled(solution_set(replace(problem, stated=(*problem.stated, domains.relation(problem.tree, "=")))))
    origin = (sp.S.Zero,)
    height = problem.signs.tidy(problem.value(origin)) if problem.contains(origin) else None
    parity, symmetry_steps = symmetry(problem, domain)
    steps = [_heading("domain", []), *domain.steps, step("sketch.found", domain.answer)]
    steps += [
        _heading("intercepts", steps),
        *zeros.steps,
        step("sketch.found", _sentences(_intercepts(problem, zeros, height))),
    ]
    steps += [_heading("symmetry", steps), *symmetry_steps] if symmetry_steps else []
    parts: dict[str, Result] = {"domain": domain}
    for title, methods in SECTIONS.items():
        found = {name: settled(or_undecided(method)(problem)) for name, method in methods.items()}
        steps += [_heading(title, steps), *_new_steps(list(found.values()), steps)]
        parts |= found
    return Sketch(problem=problem, parts=parts, zeros=zeros, y_intercept=height, parity=parity, steps=tuple(steps))


def _heading(title: str, earlier: list[Step]) -> Step:
    return step(HEADING, say("Step #1: #2.", str(1 + sum(each.rule == HEADING for each in earlier)), title))


def _sentences(phrases: list[Phrase]) -> Phrase:
    return Phrase(" ".join(f"#{n + 1}" for n in range(len(phrases))), tuple(phrases))


def _new_steps(results: list[Result], earlier: list[Step]) -> list[Step]:
    """Work that several of them share is shown once."""
    steps: list[Step] = []
    for each in (each for result in results for each in result.steps):
        is_shared = each.rule.partition(".")[0] not in ("limit", "asymptote") and (each in steps or each in earlier)
        if each.rule != "domain" and not is_shared:
            steps.append(each)
    return [*steps, step("sketch.found", _sentences(list(map(summary, results))))]


def _intercepts(problem: Problem, zeros: SolutionSet, height: Expr | None) -> list[Phrase]:
    (x,) = problem.variables
    where = maths("#1 ∈ #2", x, union_tree(zeros.intervals)) if zeros.intervals else zeros.answer
    is_met = zeros.points or zeros.families or zeros.intervals
    across = say("$#1 = 0$ where #2.", problem.label(), where) if is_met else say("#1 is never 0.", problem.label())
    if height is None:
        return [across]
    return [across, say("The graph meets the vertical axis at #1.", (sp.S.Zero, height))]


def _is_something(found: Result) -> bool:
    if isinstance(found, Intervals):
        return bool(found.intervals)
    return isinstance(found, Points) and bool(found.points or found.families or getattr(found, "lines", ()))


def summary(found: Result) -> Phrase:
    """As a sentence that stands without its question."""
    if isinstance(found, Intervals) or not _is_something(found):
        return found.answer
    if isinstance(found, Asymptotes):
        count = len(found.points) + len(found.lines) + 2 * len(found.families)
        return say("The #1 #2 #3.", found.kind, "asymptote is" if count == 1 else "asymptotes are", found.answer)
    assert isinstance(found, Landmarks)
    problem = found.problem
    pairs = [(briefly(at), briefly(problem.signs.tidy(problem.value((at,))))) for (at,) in found.points]
    places = listed([*pairs, *(family.statement for family in found.families)], " and at ")
    return say("There is #1 #2 at #3.", "an" if found.noun[0] in "aeiou" else "a", found.noun, places)
