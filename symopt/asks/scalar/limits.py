"""`limit`."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any, Literal

import sympy as sp
from sympy import Expr

from symopt.asks.base import Place, in_words, written
from symopt.asks.scalar import claims
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.points import nearest_float
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CALCULUS
from symopt.calculus.limits.approach import Approach, is_infinite, sides_of
from symopt.calculus.limits.forms import Form, Ratio, form_of
from symopt.calculus.limits.one_variable import limit_at
from symopt.calculus.limits.results import Limit, label_of
from symopt.calculus.limits.several_variables import limit_in_several
from symopt.calculus.results import or_undecided
from symopt.evidence import InputError, Phrase, Result, Unsettled, say
from symopt.grading.answers import NONE, Value
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.limit import LimitAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Point, Problem
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.limits import Tends
from symopt.second_opinion.posed import Posed

_METHODS = "lhopital|squeeze|sandwich|theorem|standard|limits?|substitution|direct|continuity|conjugate|factoring"
TERMS = replace(
    CALCULUS, nouns=f"(?:(?:left|right)(?:[- ]hand)? )?limit|{CALCULUS.nouns}", asides=f"{_METHODS}|{CALCULUS.asides}"
)
_INFINITY = re.compile(r"\s*([-+−]?)\s*(?:oo|∞|\\infty|inf|infinity)\s*", re.IGNORECASE)
# What each form is taken for by those who treat its symbols as numbers.
NAIVE: dict[Form, tuple[Value, ...]] = {
    Form.ZEROS: (t.ZERO, t.ONE, NONE),
    Form.INFINITIES: (t.ONE, t.INFINITY),
    Form.PRODUCT: (t.ZERO,),
    Form.DIFFERENCE: (t.ZERO,),
    Form.ONE_TO_INFINITY: (t.ONE,),
    Form.ZERO_TO_ZERO: (t.ZERO, t.ONE),
    Form.INFINITY_TO_ZERO: (t.ONE, t.INFINITY),
}


def _answer(value: Expr | None) -> Value:
    return NONE if value is None else as_tree(value)


class LimitAsk(FunctionAsk):
    names = ("limit",)
    goes_by_cases = True
    mistake_codes = ("indeterminate", "one-path", "wrong-side", "value-not-limit", "infinite-limit", "lhopital")
    at: Place
    side: Literal["left", "right"] | None = None

    @property
    def _side(self) -> int:
        if self.side not in (None, "left", "right"):
            raise InputError('side: give "left" or "right"')
        return {None: 0, "left": -1, "right": 1}[self.side]

    def _point(self, subject: ScalarFunction) -> Point:
        is_alone = len(subject.variables) == 1
        if far := _INFINITY.fullmatch(str(self.at)):
            if not is_alone or self.side:
                raise InputError("at: a limit at infinity needs a function of one variable, and takes no side")
            return (sp.oo if far[1] in ("", "+") else -sp.oo,)
        if self.side and not is_alone:
            raise InputError("side: only a function of one variable has one-sided limits")
        point = subject.point(self.at, "at")
        if any(c.has(sp.oo, -sp.oo, sp.nan) for c in point):
            raise InputError('at: give a point with finite coordinates, or in one variable "oo" or "-oo"')
        return point

    def idea(self) -> Phrase:
        return say("What does each part of the formula tend to? If that settles nothing, rewrite the formula first.")

    def question(self, subject: ScalarFunction) -> Phrase:
        label = label_of(subject.problem, self._point(subject), self._side)
        return say("Find #1. Give a number, $∞$ or $-∞$; if it is none of these, write DNE.", label)

    def expects(self, subject: ScalarFunction) -> Question:
        return new_question(subject, LimitAnswer(), terms=TERMS, called=".*limit|value")

    def solve(self, subject: ScalarFunction) -> Result:
        problem, at = subject.problem, self._point(subject)
        if len(at) > 1:
            return or_undecided(limit_in_several)(problem, at)
        return or_undecided(limit_at)(problem, at[0], self._side)

    def claims(self, subject: ScalarFunction, result: Limit) -> Iterator[second_opinion.Claim]:
        posed = claims.posed(subject.problem)
        yield Tends(posed, claims.coordinates(self._point(subject)), self._side, result.tree)
        for path in result.paths:
            along = Posed(path.label.of, path.label.by, assumed=posed.assumed)
            yield Tends(along, (path.label.to,), path.label.side, path.tree)

    def key(self, subject: ScalarFunction, result: Limit) -> Key:
        return self.new_key(subject, result, _answer(result.value))

    def worded(self, subject: ScalarFunction, value: Value) -> Phrase:
        return say("the limit is #1", value) if isinstance(value, Node) else say("the limit does not exist")

    def fields(self, result: Limit) -> dict[str, Any]:
        if result.tree is None:
            return {**in_words("DNE"), "exists": False}
        return {**written(result.tree), "exists": True, "value": nearest_float(result.value)}

    def mistakes(self, subject: ScalarFunction, result: Limit) -> Iterable[Mistake]:
        problem, at = subject.problem, self._point(subject)
        found = [
            Mistake("one-path", _answer(path.value), say("this holds along one path only")) for path in result.paths
        ]
        if is_infinite(result.value):
            found.append(
                Mistake("infinite-limit", NONE, say("DNE is only for a limit that is neither a number nor infinite"))
            )
        with suppress(Unsettled):
            if not is_infinite(at[0]) and problem.contains(at):
                what = say("this is the value at the point, which a limit does not look at")
                found.append(Mistake("value-not-limit", as_tree(problem.value(at)), what))
            if len(at) == 1:
                way = Approach(problem.variables[0], at[0], sides_of(at[0], self._side), problem.signs)
                found += [*_of_sides(problem, way), *_of_form(problem, way)]
        return found


def _of_sides(problem: Problem, way: Approach) -> Iterator[Mistake]:
    other = replace(way, at=-way.at if way.is_far else way.at, sides=tuple(-side for side in way.sides))
    for each in other.each_side:
        if each.meets(problem.domain) and (value := each.value(problem.expr)) is not None:
            if way.sides[1:]:
                yield Mistake("one-path", as_tree(value), say("this is the limit from one side only"))
            else:
                yield Mistake("wrong-side", as_tree(value), say("this is the limit in the other direction"))


def _of_form(problem: Problem, way: Approach) -> Iterator[Mistake]:
    form = form_of(problem.tree, way)
    if form in NAIVE:
        what = say("the form #1 is indeterminate: it does not tell the limit", form.symbol)
        yield from (Mistake("indeterminate", value, what) for value in NAIVE[form])
    top, bottom = (derivative(side, way.x) for side in Ratio.of(problem.tree).sides)
    if form is None and bottom != 0 and (value := way.value(top / bottom)) is not None:
        yield Mistake("lhopital", as_tree(value), say("l'Hôpital's rule holds only for the forms 0/0 and ∞/∞"))
