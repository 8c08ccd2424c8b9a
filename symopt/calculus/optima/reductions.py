"""Problems with one variable fewer, each with the way back."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Expr, Symbol

from symopt.calculus import families
from symopt.calculus.families import Lattice
from symopt.calculus.optima.existence import core
from symopt.calculus.results import Optimum, Sense
from symopt.evidence import Phrase, Step, Unsettled, chain, equation, listed, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.conditions import plain
from symopt.reals.exact import constants
from symopt.reals.exact.polynomials import coefficients, fraction, is_affine, simplified, size
from symopt.reals.powers import substituted
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import prove


@dataclass(frozen=True)
class Reduction:
    """At every optimizer of the problem, x has this value in terms of the other variables."""

    problem: Problem
    x: Symbol
    value: Expr
    why: Phrase
    spent: Node | None = None  # the constraint that the value satisfies

    @property
    def smaller(self) -> Problem:
        problem, put = self.problem, {self.x.name: from_sympy(self.value)}
        needs = domains.requirements(put[self.x.name]) + (domains.requirements(self.spent) if self.spent else [])
        kept = [*needs, *(each for each in problem.stated if each != self.spent)]
        return replace(
            problem,
            tree=substituted(problem.tree, put),
            variables=tuple(x for x in problem.variables if x != self.x),
            stated=tuple(substituted(each, put) for each in kept),
        )

    @property
    def is_linear(self) -> bool:
        """Whether it comes from a linear constraint."""
        sides = t.children(self.spent) if self.spent else []
        return bool(sides) and is_affine(to_sympy(t.difference(*sides)), self.problem.variables)

    @property
    def step(self) -> Step:
        smaller = self.smaller
        is_tangled = smaller.expr.is_polynomial() or size(simplified(smaller.expr)) < size(smaller.expr) * 2 / 3
        shown = (
            equation(self.x, self.value),
            chain(smaller.label(), smaller.tree, simplified(smaller.expr) if is_tangled else smaller.expr),
        )
        return step("reduce.eliminate", self.why, *shown)

    def whole_point(self, point: Point) -> Point:
        signs, at = self.problem.signs, self.smaller.at(point)
        at[self.x] = signs.tidy(signs.value_at(self.value, at))
        return tuple(at[x] for x in self.problem.variables)

    def lifted(self, found: Optimum) -> Optimum:
        lattices = [each for each in found.families if isinstance(each, Lattice)]
        if len(lattices) < len(found.families):
            raise Unsettled("the optimizers could not be written in all the variables")
        points = tuple(map(self.whole_point, found.points))
        values = dict.fromkeys(self.problem.at(point)[self.x] for point in points)
        back = say("Then $#1 = #2$ is #3.", self.x, self.value, listed([*values], " or "))
        onward = (each for each in found.steps if each.rule != "diff.multiply-out")  # its own step has done that
        bounds = [step("reduce.bounds", say("The other conditions become #1.", listed(self.smaller.stated)))]
        is_moved = any(self.x.name in t.names(each) for each in self.problem.stated if each != self.spent)
        return replace(
            found,
            problem=self.problem,
            points=points,
            families=tuple(
                families.lattice(self.problem, self.whole_point(each.point), each.counters, each.first, each.last)
                for each in lattices
            ),
            steps=(self.step, *(bounds if is_moved else []), *onward, *([step("reduce.back", back)] if points else [])),
        )


def by_equalities(problem: Problem) -> Iterator[Reduction]:
    conditions = plain(problem.domain)
    region = problem.signs.where(*(c for c in conditions if c.relation != "="))
    equalities = [c for c in conditions if c.relation == "=" and c.typed in problem.stated]
    for condition, x in itertools.product(equalities, reversed(problem.variables)):
        by_power = coefficients(fraction(condition.expr)[0], x) or []
        if len(by_power) == 2 and region.never_zero(by_power[1]):
            value = problem.signs.tidy(-by_power[0] / by_power[1])
            # A condition that loses all its variables would pass for an assumption in the smaller problem.
            others = (c for c in conditions if c != condition)
            fixed = (c for c in others if c.replaced({x: value}).free_symbols.isdisjoint(problem.variables))
            if all(c.holds_at({x: value}, problem.signs) for c in fixed):
                yield Reduction(problem, x, value, say("Use the constraint to remove #1:", x), condition.typed)


def reductions(problem: Problem, sense: Sense) -> Iterator[Reduction]:
    yield from by_equalities(problem)
    region = problem.signs.where(*plain(problem.domain))
    for x in (x for x in problem.variables if not any(x in c.free_symbols for c in problem.domain)):
        by_power = coefficients(core(sense.sign * problem.expr, (x,)), x) or []
        if len(by_power) == 3 and prove(by_power[2], region, strict=True, decide=False):
            why = say("Whatever the other variables are, the best #1 is at the vertex of a parabola:", x)
            yield Reduction(problem, x, constants.tidy(-by_power[1] / (2 * by_power[2])), why)
