"""`taylor`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any

import sympy as sp
from pydantic import StrictInt
from sympy import Expr, Symbol

from symopt.asks.base import Maths, Place, exact_text
from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.scalar import claims
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.believed_derivatives import (
    SecondDerivatives,
    Slopes,
    believed_hessian,
    believed_slopes,
    stated_hessian,
)
from symopt.asks.scalar.points import nearest_float
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.approximation.taylor import Taylor, factorials, polynomial, taylor
from symopt.evidence import InputError, Phrase, Result, listed, maths, say
from symopt.grading.answers import (
    Claim,
    Remainder,
    Value,
)
from symopt.grading.keys import Mistake
from symopt.grading.kinds.formula import FormulaAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals.compare.equality import agrees
from symopt.reals.compare.identity import identical
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Point
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.derivatives import Approximation


def _is_term(node: Node, shifts: dict[str, Node]) -> bool:
    """A number times powers of the shifts (w - a), which a Taylor polynomial is a sum of."""
    if not (used := t.names(node) & shifts.keys()):
        return True
    if len(used) == 1 and identical(node, shifts[used.pop()]):
        return True
    if isinstance(node, t.Power | t.Quotient):
        first, second = t.children(node)
        return _is_term(first, shifts) and not t.names(second) & shifts.keys()
    return isinstance(node, t.Negative | t.Product) and all(_is_term(child, shifts) for child in t.children(node))


def _is_true_remainder(result: Taylor, said: Claim) -> bool:
    """Whether the polynomial is also the one of the degree that `O(h^k)` or `o(h^k)` promises."""
    problem = result.problem
    if not isinstance(said, Remainder):
        return False
    base, power = (said.size.base, t.rational(said.size.exponent)) if isinstance(said.size, t.Power) else (said.size, 1)
    shifts = [as_tree(x - c) for x, c in problem.at(result.about).items()]
    distance = t.Root(t.total([t.Power(shift, t.TWO) for shift in shifts]))
    if power is None or power != int(power) or not agrees(t.Call("abs", (base,)), distance):
        return False
    try:
        # O(h^k) needs the derivatives of order k to exist as well.
        longer = taylor(problem, result.about, max(result.degree, int(power)))
    except InputError:
        return False
    highest = power if said.is_little else power - 1
    return isinstance(longer, Taylor) and all(
        value == 0 for by, value in longer.derivatives if result.degree < len(by) <= highest
    )


class TaylorPolynomial(FunctionAsk):
    names = ("taylor",)
    mistake_codes = ("taylor-factorial", "taylor-centre", "taylor-degree", "taylor-constant")
    about: Place = 0
    degree: StrictInt
    on: str | list[Maths] | list[list[Maths]] | None = None

    def idea(self) -> Phrase:
        return say("Which polynomial has the same value and the same derivatives as the function at the point?")

    def question(self, subject: ScalarFunction) -> Phrase:
        problem, about = subject.problem, subject.point(self.about, "about")
        text = "Find the Taylor polynomial of #1 of degree #2 about #3."
        sides = zip(problem.variables, subject.box(self.on, "on"), strict=True) if self.on is not None else ()
        if where := [maths("#1 ∈ #2", *side) for side in sides]:
            text += " In your working, also bound its error for #4."
        return say(text, problem.symbol, self.degree, problem.named(about), listed(where))

    def expects(self, subject: ScalarFunction) -> Question:
        return new_question(subject, FormulaAnswer(), called="(taylor|maclaurin) .*")

    def solve(self, subject: ScalarFunction) -> Result:
        return taylor(
            subject.problem,
            subject.point(self.about, "about"),
            self.degree,
            None if self.on is None else subject.box(self.on, "on"),
        )

    def claims(self, subject: ScalarFunction, result: Taylor) -> Iterable[second_opinion.Claim]:
        box = tuple(
            (as_tree(side.low), as_tree(side.high))
            for side in (subject.box(self.on, "on") if self.on is not None else ())
        )
        bound = None if result.bound is None else as_tree(result.bound)
        return [
            Approximation(
                claims.posed(subject.problem), claims.coordinates(result.about), self.degree, result.tree, box, bound
            )
        ]

    def fields(self, result: Taylor) -> dict[str, Any]:
        bound = (
            {}
            if result.bound is None
            else {"bound": {"exact": exact_text(as_tree(result.bound)), "value": nearest_float(result.bound)}}
        )
        return super().fields(result) | bound

    def fault_of_form(self, subject: ScalarFunction, result: Taylor, answer: Node) -> Phrase | None:
        problem = subject.problem
        is_copy = t.unordered(answer) == t.unordered(problem.tree) or (
            not problem.expr.is_polynomial()
            and agrees(answer, problem.tree, problem.where)
            and not agrees(answer, result.tree)
        )
        if not is_copy:
            return None
        shifts = {x.name: as_tree(x - c) for x, c in problem.at(result.about).items()}
        if all(_is_term(term, shifts) for term in (answer.terms if isinstance(answer, t.Sum) else (answer,))):
            return None
        return say(
            "this is the function itself: write its Taylor polynomial out in powers of the distance from the point"
        )

    def confirms(self, subject: ScalarFunction, result: Taylor, said: Claim) -> bool:
        return _is_true_remainder(result, said)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes, SecondDerivatives)

    def follows(self, subject: ScalarFunction, result: Taylor, beliefs: Beliefs) -> Iterable[Value]:
        problem, place = subject.problem, subject.problem.variables.index
        slopes, second = believed_slopes(problem, beliefs), believed_hessian(problem, beliefs)

        def believed(by: tuple[Symbol, ...], true: Expr) -> Expr:
            if len(by) >= 2 and second is not None:
                formula = reduce(derivative, by[2:], second[place(by[0]), place(by[1])])
            elif by and slopes and (len(by) == 1 or not stated_hessian(beliefs).is_whole):
                formula = reduce(derivative, by[1:], slopes[place(by[0])])
            else:
                return true
            return problem.signs.value_at(formula, problem.at(result.about))

        terms = [(by, believed(by, value) / factorials(by)) for by, value in result.derivatives]
        return [polynomial(problem, result.about, terms)]

    def mistakes(self, subject: ScalarFunction, result: Taylor) -> Iterator[Mistake]:
        problem, about, values = result.problem, result.about, list(result.derivatives)
        origin = (sp.S.Zero,) * len(about)
        right = [(by, value / factorials(by)) for by, value in values]
        yield Mistake(
            "taylor-factorial",
            polynomial(problem, about, values),
            say("the derivatives were not divided by the factorials"),
        )
        by_order = [(by, value / max(1, len(by))) for by, value in values]
        yield Mistake(
            "taylor-factorial",
            polynomial(problem, about, by_order),
            say("the derivatives were divided by $n$, not by $n!$"),
        )
        yield Mistake("taylor-constant", polynomial(problem, about, right[1:]), say("the constant term is missing"))
        centre = say("the powers, or the derivatives, are not taken about the given point")
        yield from (
            Mistake("taylor-centre", polynomial(problem, other, right), centre)
            for other in (origin, tuple(-c for c in about))
        )
        others: list[tuple[str, Point, int, Phrase]] = [("taylor-centre", origin, self.degree, centre)]
        degrees = [*range(self.degree + 3), 2 * self.degree - 1, 2 * self.degree]
        others += [
            ("taylor-degree", about, n, say("this is the Taylor polynomial of another degree"))
            for n in dict.fromkeys(degrees[-9:])
        ]
        for code, point, degree, what in others:
            try:
                found = taylor(problem, point, degree)
            except InputError:
                continue
            if isinstance(found, Taylor):
                yield Mistake(code, found.tree, what)
