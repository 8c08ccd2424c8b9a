"""Related rates: how fast one variable changes, from the equations that tie it to the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.curves.level_sets import LevelSet, Values, combination, differentiated, leibniz, refusal, when
from symopt.calculus.results import Formula, or_undecided
from symopt.evidence import Phrase, Step, Unsettled, chain, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import unused
from symopt.notation.symbolic import to_sympy
from symopt.reals.exact.decimals import with_decimal
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Point, Problem
from symopt.reals.systems.linear import LinearSolution, linear_solution


@dataclass(frozen=True, kw_only=True)
class Rate(Formula):
    point: Point = field(repr=False)
    velocity: Point = field(repr=False)  # rates of all the variables that fit the givens


def rate_of(problem: Problem, x: Symbol) -> Phrase:
    return leibniz(x, _time(problem))


def _time(problem: Problem) -> t.Name:
    return t.Name(unused("t tau", problem.letters))


def rates_text(problem: Problem, given: Values) -> Phrase:
    return listed([maths("#1 = #2", rate_of(problem, x), rate) for x, rate in given.items()])


@dataclass(frozen=True)
class Motion:
    curve: LevelSet
    of: Symbol
    given: Values  # rates
    at: Values

    @property
    def sought(self) -> list[Symbol]:
        """The variables whose rates are not given, the one that is asked for last."""
        return [*(x for x in self.curve.problem.variables if x not in self.given and x != self.of), self.of]

    def solution(self, gradients: Sequence[Point]) -> LinearSolution | None:
        problem = self.curve.problem
        rows = [
            [*(slopes[x] for x in self.sought), -sum((slopes[x] * rate for x, rate in self.given.items()), sp.S.Zero)]
            for slopes in map(problem.at, gradients)
        ]
        return linear_solution(rows, problem.signs)

    def gradients(self, point: Point) -> list[Point]:
        return [self.curve.gradient(point, tie) for tie in self.curve.ties]

    def velocity(self, point: Point) -> Point:
        problem, gradients = self.curve.problem, self.gradients(point)
        name, place = rate_of(problem, self.of), when(problem.at(point))
        if (found := self.solution(gradients)) is None:
            raise refusal("when #1, no value of #2 fits the equation and the given rates", place, name)
        if not found.is_determined[-1]:
            loose = [x for x, is_fixed in zip(self.sought[:-1], found.is_determined, strict=False) if not is_fixed]
            if loose and any(problem.at(each)[self.of] != 0 for each in gradients):
                text = "the givens do not determine #1: add the rate of #2 to given, as 0 if it is constant"
                raise refusal(text, name, listed(loose))
            raise refusal("the givens do not determine #1: it drops out of the equation when #2", name, place)
        rates = {**self.given, **dict(zip(self.sought, found.values, strict=True))}
        return tuple(rates[x] for x in problem.variables)

    @property
    def needed(self) -> list[Symbol]:
        """The variables whose values are not given, but stand in the differentiated equations."""
        variables = self.curve.problem.variables
        differences = [to_sympy(t.difference(*t.children(tie))) for tie in self.curve.ties]
        slopes = [derivative(each, x) for each in differences for x in variables if self.given.get(x) != 0]
        return [x for x in variables if x not in self.at and any(slope.has(x) for slope in slopes)]


@or_undecided
def related_rate(motion: Motion) -> Rate:
    problem, places = motion.curve.problem, motion.curve.places(motion.at)
    name, place = rate_of(problem, motion.of), problem.variables.index(motion.of)
    velocities = [motion.velocity(point) for point in places.points]
    value = velocities[0][place]
    if not all(problem.signs.is_zero(each[place] - value) for each in velocities):
        why = "the givens do not determine #1, which depends on #2: give its value in at, or narrow the domain"
        raise refusal(why, name, listed(motion.needed))
    if places.is_sample and motion.needed:
        raise Unsettled("infinitely many points fit: give the value of #1 in at", listed(motion.needed))
    moving = {x: rate_of(problem, x) for x in problem.variables}
    text = say("Every variable depends on the time #1. Differentiate both sides by the chain rule:", _time(problem))
    steps = [step("rate.differentiate", text, *(differentiated(tie, moving) for tie in motion.curve.ties))]
    steps += places.steps if motion.needed else ()
    steps += _putting_in(motion, places.points[0], len(places.points) > 1)
    steps.append(step("rate.solve", say("Solve for #1:", name), chain(name, with_decimal(value))))
    return Rate(
        problem=problem,
        label=name,
        expr=value,
        tree=as_tree(value),
        where=problem.where_parameters,
        point=places.points[0],
        velocity=velocities[0],
        steps=tuple(steps),
    )


def _putting_in(motion: Motion, point: Point, has_rivals: bool) -> list[Step]:
    problem = motion.curve.problem
    signs, at = problem.signs, problem.at(point)

    def term(x: Symbol, slope: Expr) -> tuple[Expr, object]:
        if x not in motion.given:
            return slope, rate_of(problem, x)
        return (motion.given[x], None) if slope == 1 else (slope, maths(r"\left(#1\right)", motion.given[x]))

    def side(node: t.Node) -> Phrase:
        slopes = ((x, signs.tidy(signs.value_at(derivative(to_sympy(node), x), at))) for x in problem.variables)
        return combination(term(x, slope) for x, slope in slopes)

    used = {x: value for x, value in at.items() if x in motion.at or x in motion.needed}
    facts = listed([*when(used).arguments, *rates_text(problem, motion.given).arguments])
    text = "Each choice leads to the same rate. Put in #1:" if has_rivals and motion.needed else "Put in #1:"
    lines = (equation(side(tie.parts[0]), side(tie.parts[1])) for tie in motion.curve.ties)
    return [step("rate.values", say(text, facts), *lines)]
