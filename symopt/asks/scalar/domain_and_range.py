"""`domain` and `range`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from symopt.asks.scalar import claims
from symopt.asks.scalar.base import new_question
from symopt.asks.scalar.intervals import IntervalsAsk, as_places
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CALCULUS
from symopt.calculus.periodic import require_line
from symopt.calculus.results import Intervals
from symopt.calculus.shape.domain import domain_of
from symopt.calculus.shape.image import range_of
from symopt.evidence import Phrase, Result, Unsettled, say
from symopt.grading.keys import Mistake
from symopt.grading.kinds.intervals import IntervalsAnswer, ValuesAnswer
from symopt.grading.questions import Question
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import unused
from symopt.reals.exact.polynomials import factored
from symopt.reals.line.sets import Interval
from symopt.second_opinion.claims import Claim
from symopt.second_opinion.shape import DefinedOn, TakesValues

TERMS = replace(CALCULUS, nouns=f"domain|range|dom ?\\(?[a-z]\\)?|{CALCULUS.nouns}", predicates="defined")


def _wrong_ends(result: Intervals) -> Iterator[Mistake]:
    """Every end open, or every end closed."""
    for is_closed in (False, True):
        changed = [
            each
            if each.is_point
            else Interval(each.low, each.high, *(is_closed and not e.at.is_infinite for e in each.ends))
            for each in result.intervals
        ]
        yield Mistake("wrong-ends", as_places(changed, result.period), say("check whether each end belongs"))


class DomainOf(IntervalsAsk):
    names = ("domain",)
    mistake_codes = ("wrong-ends", "cancelled-first")

    def idea(self) -> Phrase:
        return say("Which parts of the formula can fail to have a value?")

    def question(self, subject: ScalarFunction) -> Phrase:
        require_line(subject.problem, "the domain")
        return say("Find the domain of #1.", subject.problem.symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        return new_question(subject, IntervalsAnswer(wants_solved=True), called="dom.*", terms=TERMS)

    def solve(self, subject: ScalarFunction) -> Result:
        return domain_of(subject.problem)

    def claims(self, subject: ScalarFunction, result: Intervals) -> Iterable[Claim]:
        return [DefinedOn(claims.posed(subject.problem), as_places(result.intervals, result.period))]

    def mistakes(self, subject: ScalarFunction, result: Intervals) -> Iterator[Mistake]:
        problem = subject.problem
        wider = domain_of(problem.with_formula(as_tree(factored(problem.expr))))
        if isinstance(wider, Intervals) and wider.intervals != result.intervals:
            what = say("the domain is that of the formula as it is given, before anything cancels")
            yield Mistake("cancelled-first", as_places(wider.intervals, wider.period), what)
        yield from _wrong_ends(result)


class RangeOf(IntervalsAsk):
    names = ("range",)
    mistake_codes = ("wrong-ends", "ends-only", "domain-for-range")

    def idea(self) -> Phrase:
        return say("How high and how low does the graph go on each part of its domain?")

    def question(self, subject: ScalarFunction) -> Phrase:
        require_line(subject.problem, "the range")
        return say("Find the range of #1.", subject.problem.symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        problem = subject.problem
        y = unused("y z w", set(subject.names))
        kind = ValuesAnswer(wants_solved=True, function=problem.name, variable=subject.variables[0])
        names = subject.names - set(subject.variables) | {y}
        return new_question(subject, kind, variables=(y,), names=names, called="range", terms=TERMS)

    def solve(self, subject: ScalarFunction) -> Result:
        return range_of(subject.problem)

    def claims(self, subject: ScalarFunction, result: Intervals) -> Iterable[Claim]:
        return [TakesValues(claims.posed(subject.problem), as_places(result.intervals))]

    def mistakes(self, subject: ScalarFunction, result: Intervals) -> Iterator[Mistake]:
        problem = subject.problem
        yield from _wrong_ends(result)
        if not isinstance(domain := domain_of(problem), Intervals):
            return
        what = say("this is where #1 is defined, and not the values that it takes", problem.symbol)
        yield Mistake("domain-for-range", as_places(domain.intervals, domain.period), what)
        if len(domain.intervals) == 1 and len(ends := domain.intervals[0].closed_ends) == 2 and not domain.period:
            with suppress(Unsettled):
                low, *_, high = problem.signs.ordered(problem.value((end.at,)) for end in ends) * 2
                what = say("the largest and the smallest value need not be at the ends")
                yield Mistake("ends-only", as_places([Interval(low, high, True, True)]), what)
