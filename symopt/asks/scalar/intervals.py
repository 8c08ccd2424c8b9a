"""What the asks for intervals share, and those for the intervals on which a derivative has one sign."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from sympy import Expr

from symopt.asks.beliefs import Beliefs
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.points import as_range
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CALCULUS
from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.results import Intervals
from symopt.evidence import Phrase, Result, say
from symopt.grading.answers import Places, Value
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.intervals import IntervalsAnswer
from symopt.grading.questions import Question
from symopt.notation.from_sympy import as_tree
from symopt.reals.conditions import Condition
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import Interval, merged
from symopt.reals.problem import Problem


def as_places(intervals: Iterable[Interval], period: Expr | None = None) -> Places:
    ranges = tuple(map(as_range, intervals))
    return Places(ranges=ranges, has_more=period is not None, period=as_tree(period) if period else None)


def where_not_negative(problem: Problem, expr: Expr) -> list[Interval]:
    cells = Line(problem.variables[0], problem.signs).domain([*problem.domain, Condition(expr, ">=")])
    return [each for each in merged(cells) if not each.is_point]


class IntervalsAsk(FunctionAsk):
    goes_by_cases = True

    def fields(self, result: Intervals) -> dict[str, Any]:
        return super().fields(result) | ({"period": str(result.period)} if result.period else {})

    def worded(self, subject: ScalarFunction, value: Value) -> Phrase:
        return say("there is no such interval") if value == Places() else super().worded(subject, value)

    def key(self, subject: ScalarFunction, result: Intervals) -> Key:
        return self.new_key(subject, result, as_places(result.intervals, result.period), shown=result.answer)


class WhereSigned(IntervalsAsk):
    """Its first name is for the positive sign, and its second for the negative one."""

    derivative: ClassVar[str]
    predicates: ClassVar[dict[int, str]]  # how an answer may say what holds on its intervals

    @property
    def sign(self) -> int:
        return 1 if self.ask == self.names[0] else -1

    def where(self, problem: Problem, sign: int) -> Result:
        raise NotImplementedError

    def believed(self, problem: Problem, beliefs: Beliefs) -> Expr | None:
        """The student's own derivative, where it alone decides."""
        raise NotImplementedError

    def expects(self, subject: ScalarFunction) -> Question:
        said, kind = self.predicates[self.sign], IntervalsAnswer(wants_solved=True, loose_ends=True)
        terms = replace(CALCULUS, predicates=said, nouns=f"(?:{said})(?=:)|{CALCULUS.nouns}")
        return new_question(subject, kind, called=f"intervals?|{said}", terms=terms)

    def solve(self, subject: ScalarFunction) -> Result:
        return self.where(subject.problem, self.sign)

    def key(self, subject: ScalarFunction, result: Intervals) -> Key:
        """An end may be closed wherever the function is defined, even at a jump."""
        key, problem = super().key(subject, result), subject.problem
        if not may_jump(problem.expr):
            return key
        closed = (
            Interval(
                each.low, each.high, *(not end.at.is_infinite and problem.contains((end.at,)) for end in each.ends)
            )
            for each in result.intervals
        )
        return replace(key, also=(as_places(closed),))

    def mistakes(self, subject: ScalarFunction, result: Intervals) -> Iterator[Mistake]:
        other = self.where(subject.problem, -self.sign)
        if isinstance(other, Intervals) and other.intervals:
            what = say("check the sign of the #1", self.derivative)
            yield Mistake("sign", as_places(other.intervals, other.period), what)

    def follows(self, subject: ScalarFunction, result: Intervals, beliefs: Beliefs) -> Iterable[Value]:
        own = self.believed(subject.problem, beliefs)
        found = [] if own is None or result.period else where_not_negative(subject.problem, self.sign * own)
        return [as_places(found)] if found and _count_ends(found) == _count_ends(result.intervals) else []


def _count_ends(intervals: Sequence[Interval]) -> int:
    return sum(end.is_finite is True for each in intervals for end in (each.low, each.high))
