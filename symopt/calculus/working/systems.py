"""Setting a gradient to zero, and other systems whose solutions a prover has found."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Symbol

from symopt.algebra.equation import Equation
from symopt.algebra.systems import SolvedSystem, numbered, solved_system, tested_at
from symopt.calculus import families
from symopt.calculus.derivatives import differentiation
from symopt.calculus.derivatives.differentiation import differentiate
from symopt.calculus.working.agreement import disagrees, have_meaning
from symopt.evidence import Phrase, Step, Unsettled, listed, say, step
from symopt.reals.bounds.balls import Undefined
from symopt.reals.conditions import Condition
from symopt.reals.exact.implicit_numbers import unnamed
from symopt.reals.problem import Point, Problem
from symopt.reals.systems.solutions import Solutions

MOST_UNKNOWNS = 5
MOST_TESTED = 2  # points that are shown to lie inside the region


def gradient_zero_steps(
    problem: Problem, conditions: Sequence[Condition], found: Solutions, lead: str = "Set the gradient to zero:"
) -> list[Step]:
    slopes = [Equation(differentiate(problem, (x,))[0]) for x in problem.variables]
    if fixed := next(
        (x for x, each in zip(problem.variables, slopes, strict=True) if each.left.is_number and each.left.is_nonzero),
        None,
    ):
        text = say("The gradient is never zero, since #1 is not.", differentiation.label(problem, (fixed,)))
        return [step("solve.none", text)]
    steps = system_steps(problem, step("solve.gradient", lead), slopes, conditions, found)
    if inside := _lying_inside(problem, found.points):
        steps[-1] = replace(steps[-1], text=say("#1 #2", steps[-1].text, inside))
    return steps


def _lying_inside(problem: Problem, points: Sequence[Point]) -> Phrase | None:
    """Nothing is said where a glance at the coordinates is enough."""
    bounds = [each for each in problem.domain if isinstance(each, Condition) and each.relation in (">", ">=")]
    strict = [Condition(each.expr, ">") for each in bounds if len(each.free_symbols & set(problem.variables)) > 1]
    if not strict or not 0 < len(points) <= MOST_TESTED or len(bounds) < len(problem.domain):
        return None
    sentences = []
    for point in points:
        at = problem.at(point)
        if any(map(unnamed, point)) or not all(each.holds_at(at, problem.signs) for each in strict):
            return None
        reasons = listed([tested_at(each, at) for each in strict])
        sentences.append(say("The point #1 lies inside the region, as #2.", point, reasons))
    return listed(sentences, " ")


def system_steps(
    problem: Problem,
    lead: Step,
    equations: list[Equation],
    conditions: Sequence[Condition],
    found: Solutions,
    multipliers: tuple[Symbol, ...] = (),
    first: int = 1,
) -> list[Step]:
    stated = step(lead.rule, lead.text, *(each.shown for each in numbered(equations, first)))
    what = "Lagrange's condition holds" if multipliers else "the gradient is zero"
    finding = (
        say("#1 at #2", what, described(problem, found)) if found.points or found.loci else say("#1 nowhere", what)
    )
    sides = [side for each in equations for side in (each.left, each.right)]
    if len(problem.variables) <= MOST_UNKNOWNS and have_meaning(problem, sides, found.points):
        with suppress(Unsettled, Undefined):
            school = solved_system(equations, problem.variables, problem.signs, conditions, multipliers, first)
            if school.steps and _agree(problem, school, found):
                return [stated, *school.steps[:-1], school.steps[-1].establishing(finding)]
    return [stated, by_algorithm(problem, "these equations", found).establishing(finding)]


def by_algorithm(problem: Problem, what: str, found: Solutions) -> Step:
    how = "Interval arithmetic" if found.searched else "Computer algebra"
    text = say("No short method solves #1 by hand. #2 gives #3.", what, how, described(problem, found))
    return step("algorithm.system", text, substeps=tuple(definitions(problem, found.points)))


def described(problem: Problem, found: Solutions) -> Phrase:
    curves = [families.curve(problem, locus).statement for locus in found.loci]
    places = [*map(problem.named, found.points), *curves]
    return listed(places) if places else say("no solution")


def definitions(problem: Problem, points: Sequence[Point]) -> list[Step]:
    roots = {root: x for point in points for x, coordinate in problem.at(point).items() for root in unnamed(coordinate)}
    return [step("solve.define", say("#1.", root.definition(x))) for root, x in roots.items()]


def _agree(problem: Problem, school: SolvedSystem, found: Solutions) -> bool:
    signs = problem.signs

    def is_among(point: Point, others: Sequence[Point]) -> bool:
        return point in others or any(not any(map(signs.compare, point, other)) for other in others)

    def is_worked(point: Point) -> bool:
        curves = ([Condition(each, "=") for each in curve] for curve in school.curves)
        return is_among(point, school.points) or any(
            all(c.holds_at(problem.at(point), signs) for c in own) for own in curves
        )

    def is_proved(point: Point) -> bool:
        return is_among(point, found.points) or any(locus.contains(point, signs) for locus in found.loci)

    if bool(school.curves) != bool(found.loci):
        return False  # the moves leave an equation such as x^2 + y^2 = 0, or a curve outside the domain
    proved = [*found.points, *(sample for locus in found.loci for sample in locus.samples)]
    return (all(map(is_worked, proved)) and all(map(is_proved, school.points))) or disagrees(problem)
