"""`tangent` and `normal`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import Expr

from symopt.asks.base import DEFAULT_DIGITS, Maths, Place, exact_text
from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.scalar import claims, level_sets
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.believed_derivatives import Slopes, believed_slopes
from symopt.asks.scalar.implicit import ImplicitSlope, believed_implicit_slope
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.curves import implicit, tangents
from symopt.calculus.curves.level_sets import LevelSet, Values, when
from symopt.calculus.curves.tangents import Tangent, perpendicular
from symopt.evidence import InputError, Phrase, Result, say
from symopt.grading.answers import Places, Value
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.line import LineAnswer, line_of
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.domains import relation
from symopt.reals.exact.implicit_numbers import has_closed_form
from symopt.reals.problem import Point
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.curves import Touching


class TangentOrNormal(FunctionAsk):
    names = ("tangent", "normal")
    mistake_codes = ("tangent-for-normal", "normal-slope", "tangent-point")
    at: Place | dict[str, Maths]

    @property
    def _is_normal(self) -> bool:
        return self.ask == "normal"

    def _posed(self, subject: ScalarFunction) -> tuple[LevelSet, Values]:
        is_graph = subject.statement.equation is None
        curve = level_sets.level_set(subject, level_sets.height(subject).name if is_graph else "")
        count = len(curve.problem.variables)
        if count < 2 or (self._is_normal and count > 2):
            raise InputError(f"a {self.ask} line needs a function of one variable, or an equation in two")
        if self.at == {}:
            raise InputError("at: give the point")
        if is_graph and not isinstance(self.at, dict) and len(subject.coordinates(self.at, "at")) != count:
            return curve, subject.problem.at(subject.point(self.at, "at"))
        return curve, level_sets.values_given(subject, self.at, "at", curve)

    def idea(self) -> Phrase:
        return say("A line or a plane is fixed by one point and its slopes. Where do the slopes come from?")

    def question(self, subject: ScalarFunction) -> Phrase:
        curve, known = self._posed(subject)
        axes = curve.problem.variables
        name = f"{self.ask} {'line' if len(axes) == 2 else 'plane'}"
        place = curve.problem.named(tuple(known[x] for x in axes)) if len(known) == len(axes) else when(known)
        if subject.statement.equation:
            shape = "curve" if len(axes) == 2 else "surface"
            return say("Find an equation of the #1 to the #2 at #3.", name, shape, place)
        height, problem = level_sets.height(subject), subject.problem
        graph = "" if height.name == problem.name else say(" $#1 = #2$", height, problem.label())
        return say("Find an equation of the #1 to the graph#2 at #3.", name, graph, place)

    def expects(self, subject: ScalarFunction) -> Question:
        (_, known), axes, alias = self._posed(subject), subject.variables, ""
        if not subject.statement.equation:
            axes, alias = (*axes, level_sets.height(subject).name), subject.statement.letter
        kind, called = LineAnswer(len(axes), alias), f"(equation of the )?{self.ask}( line| plane)?|equation|line|plane"
        question = new_question(subject, kind, variables=axes, names=subject.names | {*axes}, called=called)
        return level_sets.asked_at(question, known)

    def solve(self, subject: ScalarFunction) -> Result:
        curve, known = self._posed(subject)
        if subject.statement.equation:
            return tangents.to_level_set(curve, known, self._is_normal)
        problem, height = subject.problem, level_sets.height(subject)
        if height in known or len(known) < len(problem.variables):
            known = curve.problem.at(curve.only_point(known)[0])
        return tangents.to_graph(problem, height, tuple(known[x] for x in problem.variables), self._is_normal)

    def claims(self, subject: ScalarFunction, result: Tangent) -> Iterable[second_opinion.Claim]:
        posed, axes = claims.posed(result.problem), tuple(x.name for x in result.axes)
        if result.curve is None:
            posed = replace(posed, formula=t.difference(t.Name(axes[-1]), posed.formula), variables=axes)
        return [Touching(posed, claims.coordinates(result.point), t.difference(*result.tree.members), self._is_normal)]

    def fields(self, result: Tangent) -> dict[str, Any]:
        return super().fields(result) | {"point": [exact_text(as_tree(c)) for c in result.point]}

    def key(self, subject: ScalarFunction, result: Tangent) -> Key:
        digits = self.digits or (None if has_closed_form(result.tree) else DEFAULT_DIGITS)
        return self.new_key(subject, result, line_of(result.tree), digits=digits)

    def _line(self, result: Tangent, gradient: Sequence[Expr], through: Point | None = None) -> Places:
        normal = perpendicular(gradient) if self._is_normal else gradient
        terms = zip(normal, result.axes, through or result.point, strict=True)
        return line_of(relation(as_tree(sp.Add(*(m * (x - c) for m, x, c in terms))), "="))

    def _from_slopes(self, result: Tangent, slopes: Point) -> Places:
        return self._line(result, slopes if result.curve else (*(-m for m in slopes), sp.S.One))

    def mistakes(self, subject: ScalarFunction, result: Tangent) -> Iterator[Mistake]:
        problem, gradient, point = result.problem, result.gradient, result.point
        if len(gradient) == 2:
            across, up = gradient
            other = "this is the tangent" if self._is_normal else "this is the normal"
            yield Mistake("tangent-for-normal", self._line(result, perpendicular(gradient)), say(other))
            for faulty in ((up, across), (across, -up)) if self._is_normal and across * up != 0 else ():
                what = say("the normal's slope needs both the reciprocal and the change of sign")
                yield Mistake("normal-slope", self._line(result, faulty), what)
            yield Mistake("sign", self._line(result, (-across, up)), say("the slope has the wrong sign"))
        *base, level = point
        zeros = (sp.S.Zero,) * len(base)
        for through in ((*base, sp.S.Zero), (*zeros, level), (*zeros, sp.S.Zero), (*(-c for c in base), level)):
            what = say("the slope is right, but it does not pass through the point")
            yield Mistake("tangent-point", self._line(result, gradient, through), what)
        what = say("the point has not been put into the derivative")
        yield Mistake("unevaluated", self._from_slopes(result, implicit.partials(problem)), what)
        for code, slopes, what in level_sets.faulty_gradients(problem, point[: len(problem.variables)]):
            yield Mistake(code, self._from_slopes(result, slopes), what)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return Slopes, ImplicitSlope

    def follows(self, subject: ScalarFunction, result: Tangent, beliefs: Beliefs) -> Iterator[Value]:
        problem = result.problem
        if result.curve:
            slope = believed_implicit_slope(beliefs)
            found = slope and level_sets.evaluated(problem, slope, result.point)
            yield from [self._line(result, (-found[0], sp.S.One))] if found else []
        elif (formulas := believed_slopes(problem, beliefs)) and (
            slopes := level_sets.evaluated(problem, formulas, result.point[:-1])
        ):
            yield self._from_slopes(result, slopes)
