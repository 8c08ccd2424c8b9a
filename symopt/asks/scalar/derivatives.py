"""`derivative`, `gradient` and `hessian`."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import ClassVar, Literal

from pydantic import StrictInt

from symopt.asks.base import Place
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.scalar import claims, derivative_mistakes
from symopt.asks.scalar.base import FunctionAsk, about_function
from symopt.asks.scalar.believed_derivatives import (
    SecondDerivatives,
    Slopes,
    belief_in,
    believed_slopes,
    stated_hessian,
)
from symopt.asks.scalar.derivative_mistakes import By
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.derivatives import differentiation, vector_form
from symopt.calculus.derivatives.rules import SLIPS
from symopt.calculus.limits.definition import by_definition
from symopt.calculus.results import Formula
from symopt.evidence import InputError, Phrase, Result, say
from symopt.grading.answers import (
    Value,
)
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.formula import FormulaAnswer, NumberAnswer
from symopt.grading.kinds.matrix import MatrixAnswer, VectorAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.bounds import balls
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Point
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion import derivatives as measured
from symopt.second_opinion import matrices

ORDINALS = {1: "the derivative", 2: "the second derivative", 3: "the third derivative"}


class Derivatives(FunctionAsk):
    names: ClassVar[tuple[str, ...]] = ("gradient", "hessian")
    mistake_codes = (*(slip.code for slip in SLIPS), "integrated", "wrong-order", "wrong-variable")
    at: Place | None = None

    def _point(self, subject: ScalarFunction) -> Point | None:
        return None if self.at is None else subject.point(self.at, "at")

    def _entries(self, subject: ScalarFunction) -> list[By]:
        variables = subject.problem.variables
        return [(x,) for x in variables] if self.ask == "gradient" else [(x, y) for x in variables for y in variables]

    def _columns(self, subject: ScalarFunction) -> int | None:
        return 1 if self.ask == "gradient" else len(subject.problem.variables)

    def idea(self) -> Phrase:
        if self.ask == "gradient":
            return say("Take one variable at a time, and treat the others as constants.")
        return say("Each entry is a partial derivative of an entry of the gradient.")

    def question(self, subject: ScalarFunction) -> Phrase:
        symbol = "∇" if self.ask == "gradient" else "∇^{2}"
        return say(
            f"Find the #1 ${symbol}#2$.", self.ask.replace("h", "H"), subject.problem.label(self._point(subject))
        )

    def expects(self, subject: ScalarFunction) -> Question:
        entries, columns = self._entries(subject), self._columns(subject)
        order, is_at_a_point = len(entries[0]), self.at is not None
        kind: AnswerKind = NumberAnswer() if is_at_a_point else FormulaAnswer()
        if columns is None:
            ordinal = {1: "slope|gradient|(first |1st )?", 2: "(second|2nd) "}.get(order, r"\w+(rd|th) ")
            called = f"value|{ordinal}(partial )?derivative"
        else:
            kind = VectorAnswer(len(entries)) if columns == 1 else MatrixAnswer(rows=columns, columns=columns)
            called = f"{self.ask}( matrix)?|derivative"
        place = tuple(zip(subject.variables, map(as_tree, self._point(subject) or ()), strict=False))
        return about_function(subject, kind, called=called, order=order, is_at_a_point=is_at_a_point, place=place)

    def solve(self, subject: ScalarFunction) -> Result:
        if self.ask == "hessian":
            return differentiation.hessian(subject.problem, self._point(subject))
        if self.at is not None:
            return differentiation.gradient(subject.problem, self._point(subject))
        if subject.is_large:
            return vector_form.large_gradient(subject.statement)
        return vector_form.with_vector_form(differentiation.gradient(subject.problem), subject.statement)

    def claims(self, subject: ScalarFunction, result: Result) -> Iterable[second_opinion.Refutable]:
        if not isinstance(result, Formula):
            return ()
        trees = result.tree.entries if isinstance(result.tree, t.Matrix) else (result.tree,)
        by, at = (tuple(x.name for x in each) for each in self._entries(subject)), self._point(subject)
        entries = tuple(zip(by, trees, strict=True))
        posed, provisos = claims.posed(subject.problem), result.where.conditions
        by_entries = measured.Derivatives(posed, entries, at and claims.coordinates(at), provisos)
        if isinstance(result, vector_form.VectorGradient) and (model := vector_form.in_letters(subject.statement)):
            return [by_entries, *(matrices.Gradient(model, *each) for each in result.formulas.items())]
        return [by_entries]

    def key(self, subject: ScalarFunction, result: Formula) -> Key:
        return self.new_key(subject, result, result.tree, where=result.where)

    def mistakes(self, subject: ScalarFunction, result: Formula) -> Iterable[Mistake]:
        return derivative_mistakes.mistakes(
            subject.problem, self._entries(subject), self._columns(subject), self._point(subject)
        )

    @property
    def _order(self) -> int:
        return 1 if self.ask == "gradient" else 2

    def gives(self) -> type[Belief] | None:
        return {1: Slopes, 2: SecondDerivatives}.get(self._order) if self.at is None else None

    def belief(self, subject: ScalarFunction, earlier: Earlier, beliefs: Beliefs) -> Belief:
        return belief_in(subject, self._entries(subject), earlier)

    def follows_from(self) -> tuple[type[Belief], ...]:
        if self.at is None:
            return (Slopes,) if self._order > 1 else ()
        return (Slopes, SecondDerivatives) if self._order == 2 else (Slopes,)

    def follows(self, subject: ScalarFunction, result: Formula, beliefs: Beliefs) -> Iterable[Value]:
        problem, entries, at = subject.problem, self._entries(subject), self._point(subject)
        slopes, order = believed_slopes(problem, beliefs), len(entries[0])
        if any(x not in problem.variables for by in entries for x in by) or (order == 1 and at is None):
            return
        place = problem.variables.index
        sources = [[reduce(derivative, by[1:], slopes[place(by[0])]) for by in entries]] if slopes else []
        if (hessian := stated_hessian(beliefs).hessian) is not None and order == 2 and at is not None:
            sources.append([hessian[place(by[0]), place(by[1])] for by in entries])
        for exprs in sources:
            try:
                trees = tuple(as_tree(problem.signs.value_at(expr, problem.at(at)) if at else expr) for expr in exprs)
            except balls.Undefined:
                continue
            yield trees[0] if (columns := self._columns(subject)) is None else t.Matrix(trees, columns)


class Derivative(Derivatives):
    names = ("derivative",)
    order: StrictInt | None = None
    wrt: str | list[str] | None = None
    method: Literal["rules", "definition"] = "rules"

    @property
    def _order(self) -> int:
        names = self.wrt if isinstance(self.wrt, list) else (self.wrt or "").replace(",", " ").split()
        return self.order or len(names) or 1

    def _entries(self, subject: ScalarFunction) -> list[By]:
        by = subject.by(self.wrt, self.order)
        if self.method not in ("rules", "definition"):
            raise InputError('method: give "rules" or "definition"')
        if self.method == "definition" and (len(by) > 1 or by[0] not in subject.problem.variables):
            raise InputError("method: the definition gives a first derivative, by one of the function's variables")
        return [by]

    def _columns(self, subject: ScalarFunction) -> None:
        return None

    def idea(self) -> Phrase:
        if self.method == "definition":
            return say("Write down the difference quotient, and simplify it until the step cancels.")
        return say("How is the function built? The operation that is done last decides which rule comes first.")

    def question(self, subject: ScalarFunction) -> Phrase:
        (by,), problem = self._entries(subject), subject.problem
        name = ORDINALS.get(len(by), "the derivative") if len(problem.variables) == 1 else "the partial derivative"
        task = "Use the limit of the difference quotient to find" if self.method == "definition" else "Find"
        return say("#1 #2 #3.", task, name, differentiation.label(problem, by, self._point(subject)))

    def solve(self, subject: ScalarFunction) -> Result:
        (by,), at = self._entries(subject), self._point(subject)
        found = differentiation.derivative(subject.problem, by, at)
        return by_definition(found, by[0], at) if self.method == "definition" and isinstance(found, Formula) else found
