"""Lagrange's multipliers at the optimum, for the constraints as the author wrote them."""

from __future__ import annotations

from dataclasses import dataclass, field

import sympy as sp

from symopt.calculus.curves.level_sets import LevelSet, refusal
from symopt.calculus.derivatives.directional import slopes_at
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.results import Formula, Optimum, Reach, Sense, or_undecided
from symopt.evidence import Phrase, Step, Undecided, Unsettled, chain, equation, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_column
from symopt.notation.names import unused
from symopt.notation.symbolic import to_sympy
from symopt.reals.problem import Point, Problem
from symopt.reals.systems.linear import linear_solution


@dataclass(frozen=True, kw_only=True)
class Multipliers(Formula):
    optimum: Optimum = field(repr=False)
    point: Point = field(repr=False)
    values: Point = field(repr=False)


@dataclass(frozen=True)
class Constraints:
    """The equations of the domain; or, if it has none, its inequalities that allow equality."""

    problem: Problem
    relations: tuple[t.Relation, ...]

    @classmethod
    def of(cls, problem: Problem) -> Constraints:
        stated = [each for each in problem.relations if isinstance(each, t.Relation)]
        chosen = [each for each in stated if each.signs == ("=",)]
        if not (chosen := chosen or [each for each in stated if each.signs[0] in ("<=", ">=")]):
            raise refusal("a multiplier needs a constraint: add one to the domain, as in x + y = 1")
        return cls(problem, tuple(chosen))

    @property
    def formulas(self) -> list[t.Node]:
        return [t.difference(*each.members) for each in self.relations]

    def names(self, choices: str) -> list[t.Name]:
        problem, count = self.problem, len(self.relations)
        taken = (name.partition("_")[0] for name in (problem.name, *map(str, problem.variables + problem.parameters)))
        letter = unused(choices, set(taken))
        return [t.Name(letter if count == 1 else f"{letter}_{n + 1}") for n in range(count)]

    @property
    def multipliers(self) -> list[t.Name]:
        return self.names("lambda mu nu")

    @property
    def functions(self) -> list[t.Name]:
        return self.names("g h q")

    @property
    def condition(self) -> Phrase:
        return maths("∇#1 = #2", self.problem.symbol, self.combination([maths("∇#1", g) for g in self.functions]))

    def combination(self, vectors: list[object]) -> Phrase:
        terms = [maths(r"#1\,#2", *pair) for pair in zip(self.multipliers, vectors, strict=True)]
        return maths(" + ".join(f"#{n + 1}" for n in range(len(terms))), *terms)

    def _gradient(self, relation: t.Relation, point: Point) -> Point | None:
        """None for a constraint that has room to spare."""
        problem = self.problem
        gap = problem.signs.value_at(to_sympy(t.difference(*relation.members)), problem.at(point))
        return LevelSet(problem, relation).gradient(point) if problem.signs.is_zero(gap) else None

    def at(self, point: Point, slopes: Point | None = None) -> tuple[Point, list[Step]]:
        """A student may have other `slopes` there."""
        problem, place = self.problem, self.problem.named(point)
        slopes = slopes or slopes_at(problem, point)[0]
        normals = [self._gradient(each, point) for each in self.relations]
        tight = [each for each in normals if each]
        found = linear_solution(list(zip(*tight, slopes, strict=True)), problem.signs)
        if found is None:
            raise refusal("no multiplier gives #1 at the optimum, #2", self.condition, place)
        if not all(found.is_determined):
            raise refusal("the multipliers at #1 are not unique: the constraints' gradients are dependent", place)
        solved = iter(found.values)
        values = tuple(next(solved) if each else sp.S.Zero for each in normals)
        slack = "#1 has room to spare at the optimum, so $#2 = 0$."
        named = list(zip(self.relations, self.multipliers, self.functions, normals, strict=True))
        steps = [step("multipliers.slack", say(slack, own, name)) for own, name, _, normal in named if not normal]
        lines = [chain(maths("∇#1", problem.symbol), slopes)]
        lines += [chain(maths("∇#1", g), normal) for _, _, g, normal in named if normal]
        steps.append(step("multipliers.gradients", say("At #1, the gradients are", place), *lines))
        solution = (equation(name, value) for name, value in zip(self.multipliers, values, strict=True))
        return values, [*steps, step("multipliers.solve", say("Compare components in #1:", self.condition), *solution)]


@or_undecided
def multipliers_at_optimum(problem: Problem, sense: Sense) -> Multipliers | Undecided:
    constraints, best = Constraints.of(problem), optimum(problem, sense)
    if isinstance(best, Undecided):
        return best
    if best.outcome is not Reach.ATTAINED:
        raise refusal("a multiplier belongs to an optimum. #1", best.answer)
    points = best.samples
    (values, steps), *others = map(constraints.at, points)
    for point, (own, _) in zip(points[1:], others, strict=True):
        if not all(problem.signs.is_zero(a - b) for a, b in zip(own, values, strict=True)):
            text = "the #1 is attained at #2 and at #3, with different multipliers: narrow the domain"
            raise refusal(text, sense.optimum, points[0], point)
    if best.families:
        raise Unsettled("the multiplier may vary among the infinitely many optimal points")
    if others:
        steps.append(step("multipliers.others", "Every other optimal point gives the same."))
    found = [
        *(each for each in best.steps if each.rule != "optimum.multipliers"),
        step("multipliers.optimum", best.answer),
    ]
    names, is_single = constraints.multipliers, len(values) == 1
    return Multipliers(
        problem=problem,
        label=names[0] if is_single else t.Group(tuple(names), "()"),
        expr=values[0] if is_single else sp.ImmutableMatrix(values),
        tree=as_column(values),
        where=problem.where_parameters,
        optimum=best,
        point=points[0],
        values=values,
        steps=(*found, *steps),
    )
