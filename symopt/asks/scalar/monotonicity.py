"""`increasing` and `decreasing`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress

from sympy import Expr

from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.scalar import claims
from symopt.asks.scalar.believed_derivatives import Slopes, believed_slopes
from symopt.asks.scalar.intervals import WhereSigned, as_places, where_not_negative
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.convexity.curvature import curved_on
from symopt.calculus.periodic import require_line
from symopt.calculus.profile import profile_of
from symopt.calculus.results import Intervals
from symopt.calculus.shape.monotonicity import monotone_on
from symopt.calculus.working.one_variable import has_one_formula
from symopt.evidence import Phrase, Result, Unsettled, say
from symopt.grading.keys import Mistake
from symopt.reals.problem import Problem
from symopt.second_opinion.claims import Claim
from symopt.second_opinion.shape import MonotoneOn


def believed_slope(problem: Problem, beliefs: Beliefs) -> Expr | None:
    """Of a function of one variable whose turns its derivative alone shows."""
    own = believed_slopes(problem, beliefs)
    return own[0] if own and len(own) == 1 and has_one_formula(profile_of(problem)) else None


class Monotone(WhereSigned):
    names = ("increasing", "decreasing")
    mistake_codes = ("solved-f-zero", "wrong-order")
    derivative = "derivative"
    predicates = {1: "(?:strictly )?inc(?:r|reasing|reases)?", -1: "(?:strictly )?dec(?:r|reasing|reases)?"}

    def idea(self) -> Phrase:
        return say("What does the sign of the slope tell you, and where can that sign change?")

    def question(self, subject: ScalarFunction) -> Phrase:
        require_line(subject.problem, "where it rises and falls")
        return say("On which intervals is #1 strictly #2?", subject.problem.symbol, self.ask)

    def where(self, problem: Problem, sign: int) -> Result:
        return monotone_on(problem, sign)

    def claims(self, subject: ScalarFunction, result: Intervals) -> Iterable[Claim]:
        return [MonotoneOn(claims.posed(subject.problem), as_places(result.intervals, result.period), self.sign)]

    def mistakes(self, subject: ScalarFunction, result: Intervals) -> Iterator[Mistake]:
        yield from super().mistakes(subject, result)
        problem = subject.problem
        with suppress(Unsettled):
            if own := where_not_negative(problem, self.sign * problem.expr):
                what = say("this comes from the sign of #1, not of its derivative", problem.symbol)
                yield Mistake("solved-f-zero", as_places(own), what)
        if isinstance(bent := curved_on(problem, self.sign), Intervals) and bent.intervals:
            what = say("this comes from the sign of the second derivative, not of the first")
            yield Mistake("wrong-order", as_places(bent.intervals, bent.period), what)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Slopes,)

    def believed(self, problem: Problem, beliefs: Beliefs) -> Expr | None:
        return believed_slope(problem, beliefs)
