"""An equation among variables: the points on it, and what differentiating both of its sides gives."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives import smoothness
from symopt.calculus.solving.one_unknown import in_one_unknown
from symopt.calculus.solving.several_unknowns import in_several_unknowns
from symopt.evidence import (
    CannotBeAsked,
    Chain,
    InputError,
    Phrase,
    Step,
    Unsettled,
    equation,
    listed,
    maths,
    say,
    step,
)
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import plain
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.pickling import Verbatim
from symopt.reals.exact.polynomials import derivative, simplified
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import Region

Rates = Mapping[Symbol, Phrase | None]  # how each variable's derivative is written; None where it is 1
Values = Mapping[Symbol, Expr]


def refusal(template: str, *arguments: object) -> InputError:
    return InputError(plain(say(template, *arguments)))


def wrong_point(template: str, *arguments: object) -> InputError:
    return CannotBeAsked(plain(say(template, *arguments)), ". Choose another point")


def leibniz(top: object, bottom: object, order: int = 1) -> Phrase:
    power = f"^{{{order}}}" if order > 1 else ""
    return maths(rf"\frac{{d{power}#1}}{{d#2{power}}}", top, bottom)


def combination(terms: Iterable[tuple[Expr, object]]) -> Phrase:
    """A sum of coefficients, each before its factor if it has one."""
    template, shown = "", list[object]()
    for scale, factor in (each for each in terms if each[0] != 0):
        is_negative = not scale.is_Add and scale.could_extract_minus_sign()
        size, slot = -scale if is_negative else scale, f"#{len(shown) + 1}"
        has_slash = isinstance(as_tree(size), t.Quotient)
        if size.is_Add or (factor and has_slash):
            slot = rf"\left({slot}\right)"
        if factor:
            slot = ("" if size == 1 else rf"{slot}\,") + f"#{len(shown) + 2}"
        template += (" - " if is_negative else " + ") + slot
        shown += [size, factor or ""]
    return maths(template.removeprefix(" + ").replace(" - ", "-", template.startswith(" - ")) or "0", *shown)


def differentiated(relation: Node, rates: Rates) -> Chain:
    """Both sides, term by term."""

    def side(node: Node) -> Phrase:
        terms = map(to_sympy, node.terms if isinstance(node, t.Sum) else (node,))
        return combination((simplified(derivative(term, x)), rate) for term in terms for x, rate in rates.items())

    left, right = map(side, t.children(relation))
    return equation(left, right)


def are_all_zero(values: Iterable[Expr], signs: Region) -> bool:
    values = list(values)
    for value in values:
        with suppress(Unsettled):
            if not signs.is_zero(value):
                return False
    return signs.is_zero(signs.tidy(sum(value**2 for value in values)))


@dataclass(frozen=True)
class Places:
    """Where some variables have given values."""

    points: list[Point]
    is_sample: bool  # there are infinitely many more
    steps: tuple[Step, ...]


@dataclass(frozen=True)
class LevelSet(Verbatim):
    problem: Problem  # the left side minus the right
    equation: t.Relation

    @property
    def ties(self) -> list[Node]:
        """The equation, and any others that the domain states."""
        stated = (each for each in self.problem.relations if isinstance(each, t.Relation) and each.signs == ("=",))
        return [self.equation, *stated]

    def require_alone(self) -> None:
        if others := self.ties[1:]:
            raise refusal("this is asked of one equation, and the domain holds another: remove #1", others[0])

    def require_on(self, point: Point) -> None:
        problem = self.problem
        if not problem.contains(point):
            raise refusal("#1 is outside the domain of #2", problem.named(point), self.equation)
        if not problem.signs.is_zero(problem.value(point)):
            sides = (problem.signs.value_at(to_sympy(side), problem.at(point)) for side in self.equation.members)
            text = "#1 does not satisfy #2: the left side is #3 there, and the right side #4"
            raise refusal(text, problem.named(point), self.equation, *map(problem.signs.tidy, sides))

    def gradient(self, point: Point, tie: Node | None = None) -> Point:
        """Of an equation's left side minus its right, which must be smooth around the point."""
        tie = tie or self.equation
        problem = self.problem.unrestricted.with_formula(t.difference(*t.children(tie)))
        if not problem.is_interior(point) or not smoothness.is_smooth_at(problem, point):
            text = "#1 cannot be differentiated at #2, where it has a kink, a cusp or an edge"
            raise wrong_point(text, tie, problem.named(point))
        signs, at = problem.signs, problem.at(point)
        return tuple(signs.tidy(signs.value_at(derivative(problem.expr, x), at)) for x in problem.variables)

    def normal(self, point: Point) -> Point:
        self.require_alone()
        self.require_on(point)
        if are_all_zero(found := self.gradient(point), self.problem.signs):
            text = "#1 is a singular point of #2: every partial derivative is 0 there"
            raise wrong_point(text, self.problem.named(point), self.equation)
        return found

    def places(self, known: Values) -> Places:
        problem = self.problem
        unknown = tuple(x for x in problem.variables if x not in known)
        if not unknown:
            self.require_on(point := tuple(known[x] for x in problem.variables))
            return Places([point], False, ())
        found, is_sample, steps = self._solutions(known, unknown)
        whole = ({**known, **dict(zip(unknown, each, strict=True))} for each in found)
        points = [tuple(each[x] for x in problem.variables) for each in whole]
        points = [each for each in points if problem.contains(each) and problem.signs.is_zero(problem.value(each))]
        if is_sample and not points:
            raise Unsettled("no point was found at which #1", when(known))
        if not points:
            raise refusal("no point of #1 in the domain has #2", self.equation, when(known))
        values = [when({x: problem.at(point)[x] for x in unknown}) for point in points]
        lead = step("curve.missing", say("Find #1 when #2.", listed(unknown), when(known)))
        last = step("curve.found", say("So #1.", listed(values, ", or ")))
        return Places(points, is_sample, (lead, *steps, last))

    def _solutions(self, known: Values, unknown: tuple[Symbol, ...]) -> tuple[list[Point], bool, tuple[Step, ...]]:
        given, names = {x.name: as_tree(value) for x, value in known.items()}, {x.name for x in unknown}
        conditions = [t.substitute(each, given) for each in (self.equation, *self.problem.relations)]
        if any(to_sympy(side).has(sp.I, sp.zoo, sp.nan) for side in conditions[0].parts):
            return [], False, ()
        stated = tuple(each for each in conditions if t.names(each) & names)
        rest = Problem(
            self.problem.name, t.ZERO, unknown, stated, tuple(c.tree for c in self.problem.signs.constraints)
        )
        found = in_one_unknown(rest) if len(unknown) == 1 else in_several_unknowns(rest)
        samples = [(each.sample,) for each in found.intervals]
        samples += [sample for family in found.families for sample in family.samples]
        return [*found.points, *samples], bool(found.families or found.intervals), found.steps

    def only_point(self, known: Values) -> tuple[Point, tuple[Step, ...]]:
        found = self.places(known)
        if found.is_sample or len(found.points) > 1:
            raise refusal("more than one point of #1 has #2: give every coordinate", self.equation, when(known))
        return found.points[0], found.steps


def when(values: Values) -> Phrase:
    return listed([maths("#1 = #2", x, value) for x, value in values.items()])
