"""`stationary`, `classify`, `argmin`, `argmax`, `min` and `max` of a function in letters."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, ClassVar

from symopt.asks.base import in_words, written
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.cases.result import ByCases
from symopt.asks.matrices import consequences
from symopt.asks.matrices.base import MatrixAsk, formula_question, new_question
from symopt.asks.matrices.believed_derivatives import Gradients
from symopt.asks.matrices.consequences import BestPoint
from symopt.asks.matrices.subject import MatrixFunction
from symopt.asks.scalar import optima as of_numbers
from symopt.asks.scalar.stationary import word
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus import results as scalar
from symopt.calculus.matrices.differentiation import gathered
from symopt.calculus.matrices.optima import optimum
from symopt.calculus.matrices.optima.results import Classified, Located, Optimum, Point
from symopt.calculus.optima.optimum import optimum as scalar_optimum
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Kind, Reach, Sense
from symopt.evidence import InputError, Phrase, Result, Undecided, Unsettled, say
from symopt.grading.answers import NONE, Claim, Value, Word
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.classified_in_letters import ClassifiedInLetters, classified
from symopt.grading.kinds.in_letters import InLetters
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.statement import Statement
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.problem import Problem
from symopt.second_opinion import claims, matrices


def _tree(point: Point) -> Node:
    return gathered(list(point), None)


def _one_point(result: Located) -> Value:
    if result.points[1:]:
        raise Unsettled("there are several such points, and an answer in letters gives one: restrict the domain")
    return _tree(result.points[0]) if result.points else NONE


def _fields(result: Located) -> dict[str, Any]:
    return {"points": [written(_tree(point)) for point in result.points]}


def _by_cases(problem: Problem, sense: Sense) -> scalar.Optimum | Undecided:
    """Where the scalar method stops at a sign, one formula for all the cases may still serve."""
    found = scalar_optimum(problem, sense)
    if not isinstance(found, Undecided) or problem.variables[1:]:
        return found
    (x,) = problem.variables
    subject = ScalarFunction(Statement(problem.name, problem.tree, (x.name,), problem.stated, problem.assumed))
    cases = of_numbers.Optimize(ask=f"arg{sense.optimum[:3]}").derived(subject)[0]
    if not isinstance(cases, ByCases) or cases.formula is None:
        return found
    at = to_sympy(cases.formula)
    value = problem.expr.xreplace({x: at})
    return scalar.Optimum(
        problem=problem, sense=sense, outcome=Reach.ATTAINED, points=((at,),), value=value, steps=cases.steps
    )


class _AboutAPoint(MatrixAsk):
    mistake_codes: ClassVar[tuple[str, ...]] = ("lost-inverse", "product-order", "lost-count", "reciprocal")

    def _point_question(self, subject: MatrixFunction, called: str) -> Question:
        unknowns = subject.variables if subject.variables[1:] else ()
        return formula_question(subject, unknowns=unknowns, called=called)

    def _slips(self, subject: MatrixFunction, result: Located) -> Iterator[Mistake]:
        for point in (each for each in result.points if len(each) == 1):
            yield from (Mistake(*each) for each in consequences.slips_in_solving(subject.model, point[0]))

    def belief(self, subject: MatrixFunction, earlier: Earlier, beliefs: Beliefs) -> Belief:
        return consequences.belief_in_point(subject.model, self.ask, earlier)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return Gradients, BestPoint

    def _believed(self, subject: MatrixFunction, beliefs: Beliefs, *asks: str) -> list[Point]:
        """The point that they last gave, or else the zeros of their gradient."""
        if stated := [each for each in beliefs.every(BestPoint) if each.ask in asks]:
            return list(filter(None, [stated[-1].point]))
        return consequences.believed_zeros(subject.model, beliefs)


class StationaryInLetters(_AboutAPoint):
    names = ("stationary",)

    def idea(self) -> Phrase:
        return say("Where is the gradient zero?")

    def question(self, subject: MatrixFunction) -> Phrase:
        return say("Find all stationary points of #1.", t.Name(subject.model.name))

    def expects(self, subject: MatrixFunction) -> Question:
        return self._point_question(subject, "(stationary|critical) points?( at)?")

    def solve(self, subject: MatrixFunction) -> Result:
        return optimum.stationary(subject.model)

    def claims(self, subject: MatrixFunction, result: Located) -> Iterator[claims.Refutable]:
        yield from (matrices.Level(subject.model, point) for point in result.points)

    def fields(self, result: Located) -> dict[str, Any]:
        return _fields(result)

    def key(self, subject: MatrixFunction, result: Located) -> Key:
        return self.new_key(subject, result, _one_point(result), shown=result.answer)

    def mistakes(self, subject: MatrixFunction, result: Located) -> Iterator[Mistake]:
        return self._slips(subject, result)

    def gives(self) -> type[Belief] | None:
        return BestPoint

    def follows(self, subject: MatrixFunction, result: Located, beliefs: Beliefs) -> Iterable[Value]:
        return map(_tree, self._believed(subject, beliefs))


class ClassifyInLetters(StationaryInLetters):
    names = ("classify",)
    mistake_codes = ("max-for-min",)

    def idea(self) -> Phrase:
        return say("Where the gradient is zero, which way does the graph bend?")

    def question(self, subject: MatrixFunction) -> Phrase:
        text = "Is the stationary point of #1 a local minimum, a local maximum or a saddle point?"
        return say(text, t.Name(subject.model.name))

    def expects(self, subject: MatrixFunction) -> Question:
        unknowns = subject.variables if subject.variables[1:] else ()
        return new_question(subject, ClassifiedInLetters(point=InLetters(model=subject.model, unknowns=unknowns)))

    def solve(self, subject: MatrixFunction) -> Result:
        return optimum.classify(subject.model)

    def claims(self, subject: MatrixFunction, result: Any) -> Iterator[claims.Refutable]:
        side = {Kind.MINIMUM: 1, Kind.MAXIMUM: -1}.get(result.kind, 0)
        yield from (matrices.Level(subject.model, point, side) for point in result.points)

    def fields(self, result: Any) -> dict[str, Any]:
        return {**_fields(result), **in_words(word(result.kind).word if result.kind else NONE.word)}

    def key(self, subject: MatrixFunction, result: Any) -> Key:
        point = _one_point(result)
        value = classified(point, word(result.kind)) if isinstance(point, Node) else point
        return self.new_key(subject, result, value, shown=result.answer)

    def mistakes(self, subject: MatrixFunction, result: Any) -> Iterator[Mistake]:
        if other := {Kind.MINIMUM: Kind.MAXIMUM, Kind.MAXIMUM: Kind.MINIMUM}.get(result.kind):
            what = say("check what the sign of the second derivative means")
            yield Mistake("max-for-min", classified(_tree(result.points[0]), word(other)), what)

    def confirms(self, subject: MatrixFunction, result: Classified, said: Claim) -> bool:
        """That it is the one global optimum, and so also a strict one."""
        best = optimum.optimum(subject.model, MINIMIZE if result.kind is Kind.MINIMUM else MAXIMIZE)
        return result.kind is not Kind.SADDLE and isinstance(best, Optimum) and best.points == result.points

    def gives(self) -> None:
        return None

    def follows(self, subject: MatrixFunction, result: Any, beliefs: Beliefs) -> Iterable[Value]:
        points = self._believed(subject, beliefs, "stationary") if result.kind else []
        return [classified(_tree(each), word(result.kind)) for each in points]


class OptimizeInLetters(_AboutAPoint):
    names = ("argmin", "argmax", "min", "max")
    mistake_codes = (*_AboutAPoint.mistake_codes, "mean-for-median", "term-ignored")

    @property
    def sense(self) -> Sense:
        return MINIMIZE if self.ask.endswith("min") else MAXIMIZE

    @property
    def wants_points(self) -> bool:
        return self.ask.startswith("arg")

    def idea(self) -> Phrase:
        return say("Where can the best value lie, and what shows that no other point does better?")

    def question(self, subject: MatrixFunction) -> Phrase:
        wanted = f"a global {self.sense.optimizer}" if self.wants_points else f"the global {self.sense.optimum} value"
        return say("Find #1 of #2, or say that there is none.", wanted, t.Name(subject.model.name))

    def expects(self, subject: MatrixFunction) -> Question:
        short = self.ask[-3:]
        if not self.wants_points:
            kind = InLetters(model=subject.model, is_optimal_value=True)
            return new_question(subject, kind, called=f"value|{short}(imum)?( value)?")
        return self._point_question(
            subject, f"(arg ?)?{short}(imum|imi[sz]er)?( point)?( at)?|solution|estimat(e|or)|mle"
        )

    def solve(self, subject: MatrixFunction) -> Result:
        return optimum.optimum(subject.model, self.sense, _by_cases)

    def claims(self, subject: MatrixFunction, result: Optimum) -> Iterator[claims.Refutable]:
        model, is_unique = subject.model, not result.points[1:] and not result.remark.template
        for point in result.points:
            yield matrices.Optimum(model, self.sense is MAXIMIZE, point, result.value, is_unique)
        if result.outcome is Reach.UNBOUNDED:
            yield matrices.Optimum(model, self.sense is MAXIMIZE, None, self._infinity)

    @property
    def _infinity(self) -> Node:
        return t.MINUS_INFINITY if self.sense is MINIMIZE else t.INFINITY

    def fields(self, result: Optimum) -> dict[str, Any]:
        return {"outcome": result.outcome.value, **written(result.value or self._infinity), **_fields(result)}

    def _answer(self, result: Optimum) -> Value:
        if self.wants_points or result.value is None or result.outcome is not Reach.ATTAINED:
            return _one_point(result)
        return result.value

    def key(self, subject: MatrixFunction, result: Optimum) -> Key:
        also: tuple[Value, ...] = ()
        if result.outcome is Reach.UNBOUNDED:
            also = (Word("unbounded"), Word(f"unbounded {self.sense.below}"), *[self._infinity][self.wants_points :])
        return self.new_key(subject, result, self._answer(result), shown=result.answer, also=also)

    def mistakes(self, subject: MatrixFunction, result: Optimum) -> Iterator[Mistake]:
        if result.value is None:
            return
        if result.outcome is Reach.NOT_ATTAINED:
            yield Mistake("not-attained", result.value, say("no point of the domain has this value"))
        elif self.wants_points:
            yield from self._slips(subject, result)
            yield Mistake("value-for-point", result.value, say("this is the value, and not the point that has it"))
        else:
            yield Mistake("value-for-point", _tree(result.points[0]), say("this is a point, not the value there"))
        other, model = MAXIMIZE if self.sense is MINIMIZE else MINIMIZE, subject.model
        with suppress(InputError, Unsettled):  # a mistake that cannot be worked out is not named
            problems = [(code, each, self.sense, what) for code, each, what in consequences.simpler_problems(model)]
            problems += (
                [("max-for-min", model, other, say("this is about the #1", other.optimum))] if model.domain else []
            )
            for code, each, sense, what in problems:
                if isinstance(found := optimum.optimum(each, sense), Optimum) and len(found.points) == 1:
                    yield Mistake(code, self._answer(found), what)

    def gives(self) -> type[Belief] | None:
        return BestPoint if self.wants_points else None

    def follows(self, subject: MatrixFunction, result: Optimum, beliefs: Beliefs) -> Iterable[Value]:
        model = subject.model
        own = [each for each in beliefs.every(BestPoint) if each.ask == f"arg{self.ask}"]
        if result.outcome is not Reach.ATTAINED or not (own or optimum.is_at_a_level_point(result)):
            return []
        points = self._believed(subject, beliefs, f"arg{self.ask}", *["stationary"][bool(own) :])
        return [_tree(each) if self.wants_points else consequences.value_at(model, each) for each in points]
