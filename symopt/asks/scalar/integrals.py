"""`antiderivative`, `integral` and `average`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import sympy as sp
from sympy import Expr

from symopt.asks.base import Maths, in_words, written
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.scalar import claims
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.likeness import Likeness, as_hard, likeness
from symopt.asks.scalar.points import nearest_float
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CALCULUS
from symopt.calculus.integrals import mistakes
from symopt.calculus.integrals.antiderivative import Antiderivative, antiderivative
from symopt.calculus.integrals.definite import integral as definite
from symopt.calculus.integrals.definite.fundamental import Area, Part, is_finite, total, value_at
from symopt.calculus.integrals.definite.quadrature import Enclosed
from symopt.calculus.integrals.notation import over
from symopt.calculus.results import or_undecided
from symopt.evidence import InputError, Phrase, Result, Unsettled, say
from symopt.grading.answers import Value
from symopt.grading.comparing.antiderivatives import Integrand, jump
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.integrals import DIVERGES, AntiderivativeAnswer, IntegralAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.line.sets import Interval
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion import integrals as measured

INTEGRATION = replace(
    CALCULUS,
    nouns=rf"(?:general )?anti-?derivative|(?:(?:in)?definite |improper )?integral|area"
    rf"|(?:average|mean)(?: value)?|{CALCULUS.nouns}",
    asides=f"substitution|u|integration|parts|partial|fractions?|symmetry|odd|function|{CALCULUS.asides}",
)


@dataclass(frozen=True)
class BelievedAntiderivative(Belief):
    formula: Node | None = None  # None if it was right, or cannot be used


@dataclass(frozen=True)
class BelievedIntegral(Belief):
    ends: tuple[Expr, Expr]
    value: Expr | None = None


def _integrand(subject: ScalarFunction) -> Integrand:
    return Integrand(subject.problem.tree, subject.variables[0], subject.where, subject.names)


def _real(tree: Node) -> Expr | None:
    expr = to_sympy(tree)
    return None if expr.has(sp.I, sp.zoo, sp.nan, sp.oo, -sp.oo) else expr


class IndefiniteIntegral(FunctionAsk):
    names = ("antiderivative",)
    mistake_codes = ("missing-constant", "missing-abs", "jump", *mistakes.CODES)
    constant: bool = True

    def idea(self) -> Phrase:
        return say("Which rule of differentiation, run backwards, would give a function like this one?")

    def question(self, subject: ScalarFunction) -> Phrase:
        problem = subject.problem
        definite.require_one_variable(problem)
        if not self.constant:
            return say("Find an antiderivative of #1.", problem.label())
        call = t.Applied(problem.name, (x := t.Name(subject.variables[0]),))
        return say("Find the general antiderivative #1.", t.Integral((call, x)))

    def expects(self, subject: ScalarFunction) -> Question:
        kind = AntiderivativeAnswer(integrand=subject.problem.tree, needs_constant=self.constant)
        return new_question(
            subject, kind, terms=INTEGRATION, called="(general )?anti-?derivative|(indefinite )?integral"
        )

    @or_undecided
    def solve(self, subject: ScalarFunction) -> Antiderivative:
        definite.require_one_variable(subject.problem)
        found = antiderivative(subject.problem)
        if found.breaks and (at := jump(found.tree, _integrand(subject))):
            raise Unsettled("the antiderivative that was found jumps #1where the function is continuous", at)
        return found

    def claims(self, subject: ScalarFunction, result: Antiderivative) -> Iterable[second_opinion.Claim]:
        return [measured.Antiderivative(claims.posed(subject.problem), result.tree)]

    def key(self, subject: ScalarFunction, result: Antiderivative) -> Key:
        shown = say("#1", t.Sum((result.tree, result.constant))) if self.constant else None
        return self.new_key(subject, result, result.tree, where=subject.where, shown=shown)

    def fields(self, result: Antiderivative) -> dict[str, Any]:
        return written(result.tree) | {"constant": min(t.names(result.constant))}

    def mistakes(self, subject: ScalarFunction, result: Antiderivative) -> Iterable[Mistake]:
        return (Mistake(code, wrong, say(what)) for code, what, wrong in mistakes.mistaken(subject.problem))

    def gives(self) -> type[Belief]:
        return BelievedAntiderivative

    def belief(self, subject: ScalarFunction, earlier: Earlier, beliefs: Beliefs) -> Belief:
        if not isinstance(earlier.wrong, Node):
            return BelievedAntiderivative(shows_work=earlier.is_right)
        formula, variables = _integrand(subject).with_constants(earlier.wrong), subject.problem.variables
        true = antiderivative(subject.problem).expr
        own = _real(formula)
        own = None if own is None else own.as_independent(*variables, as_Add=True)[1]
        if own is None or not as_hard(own, true, variables):
            return BelievedAntiderivative()
        alike = Likeness.ALIKE if earlier.is_explained else likeness([own], [true], variables)
        if alike is Likeness.UNRELATED or own == subject.problem.expr:
            return BelievedAntiderivative()
        return BelievedAntiderivative(formula, shows_work=alike is Likeness.ALIKE, is_sketchy=alike is Likeness.SKETCHY)


def _as_value(area: Area) -> Value:
    return as_tree(area) if is_finite(area) else DIVERGES


def _with_antiderivative(result: definite.Integral, formula: Node) -> Area:
    """The same working with another antiderivative. Raises `Unsettled` where that has no value."""
    problem = result.problem
    parts = (Part(cell, problem.tree, formula, problem.variables[0], problem.signs) for cell in result.cells)
    area = total([half.worked()[0] for part in parts for half in part.with_one_limit()], problem.signs)
    return area if area is None or result.cells[0].low == result.low else -area


class DefiniteIntegral(FunctionAsk):
    names: ClassVar[tuple[str, ...]] = ("integral",)
    goes_by_cases = True
    mistake_codes: ClassVar[tuple[str, ...]] = (
        *("ends-swapped", "lower-end", "ends-added", "across-pole", "not-integrated"),
        *mistakes.CODES,
    )
    on: str | list[Maths]

    def _ends(self, subject: ScalarFunction) -> tuple[Expr, Expr]:
        definite.require_one_variable(subject.problem)
        low, high = subject.ends(self.on, "on")
        if low.is_infinite and low == high:
            raise InputError("on: the two ends are the same infinity")
        return low, high

    def idea(self) -> Phrase:
        return say(
            "Is the function continuous on the whole interval? Where it is, an antiderivative gives the integral."
        )

    def question(self, subject: ScalarFunction) -> Phrase:
        problem, (low, high) = subject.problem, self._ends(subject)
        x = t.Name(subject.variables[0])
        asked = over(t.Applied(problem.name, (x,)), x, low, high)
        return say("Find #1, or say that it diverges." if (low - high).is_infinite else "Find #1.", asked)

    def expects(self, subject: ScalarFunction) -> Question:
        names = subject.names | {x.name for end in self._ends(subject) for x in end.free_symbols}
        called = "(definite |improper )?integral|area|value|limit"
        return new_question(subject, IntegralAnswer(), names=names, terms=INTEGRATION, called=called)

    def solve(self, subject: ScalarFunction) -> Result:
        return definite.integral(subject.problem, *self._ends(subject), self.digits or 0)

    def _scale(self, result: definite.Integral) -> Expr:
        """What the integral is divided by."""
        return sp.S.One

    def claims(self, subject: ScalarFunction, result: definite.Integral) -> Iterable[second_opinion.Claim]:
        value = None if result.value is None else as_tree(result.value * self._scale(result))
        return [measured.Integral(claims.posed(subject.problem), as_tree(result.low), as_tree(result.high), value)]

    def key(self, subject: ScalarFunction, result: definite.Integral) -> Key:
        also = (as_tree(result.value),) if result.value is not None and not result.converges else ()
        return self.new_key(subject, result, _as_value(result.value), also=also)

    def worded(self, subject: ScalarFunction, value: Value) -> Phrase:
        return say("it diverges") if value == DIVERGES else say("it is #1", value)

    def fields(self, result: definite.Integral) -> dict[str, Any]:
        if not result.converges:
            to = {} if result.value is None else {"diverges_to": written(as_tree(result.value))["exact"]}
            return in_words(DIVERGES.word) | {"converges": False} | to
        digits = {"proved_digits": result.value.digits} if isinstance(result.value, Enclosed) else {}
        return written(as_tree(result.value)) | {"value": nearest_float(result.value), "converges": True} | digits

    def mistakes(self, subject: ScalarFunction, result: definite.Integral) -> Iterator[Mistake]:
        for code, what, area in _slips(result):
            yield Mistake(code, as_tree(area / self._scale(result)), say(what))
        if result.value is not None and result.converges:
            yield Mistake(
                "ends-swapped", as_tree(-result.value), say("the sign is wrong, as if the ends were exchanged")
            )

    def gives(self) -> type[Belief] | None:
        return BelievedIntegral

    def belief(self, subject: ScalarFunction, earlier: Earlier, beliefs: Beliefs) -> Belief:
        is_usable = isinstance(earlier.wrong, Node) and t.names(earlier.wrong).isdisjoint(subject.variables)
        value = _real(earlier.wrong) if is_usable and isinstance(earlier.wrong, Node) else None
        return BelievedIntegral(self._ends(subject), value, is_sketchy=value == 0 and not earlier.is_explained)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (BelievedAntiderivative,)

    def follows(self, subject: ScalarFunction, result: definite.Integral, beliefs: Beliefs) -> Iterator[Value]:
        believed = beliefs.latest(BelievedAntiderivative)
        if not believed or believed.formula is None or not result.cells:
            return
        x, signs = subject.problem.variables[0], subject.problem.signs
        if any(value_at(to_sympy(believed.formula), x, cell.sample, signs) is None for cell in result.cells):
            return
        area = _with_antiderivative(result, believed.formula)
        if area is not None:
            yield as_tree(area / self._scale(result))
        if not is_finite(area):
            yield DIVERGES


def _slips(result: definite.Integral) -> Iterator[tuple[str, str, Expr]]:
    """Integrals that faulty methods give."""
    problem = result.problem

    def at_ends(tree: Node) -> tuple[Any, ...]:
        heights = [
            value_at(to_sympy(tree), problem.variables[0], at, problem.signs) for at in (result.low, result.high)
        ]
        return () if None in heights else tuple(heights)

    if result.antiderivative and (ends := at_ends(result.antiderivative)):
        if not result.converges:
            yield (
                "across-pole",
                "the fundamental theorem needs the function to be continuous between the ends",
                ends[1] - ends[0],
            )
            return
        yield "lower-end", "the antiderivative's value at the lower end was not subtracted", ends[1]
        yield "ends-added", "the antiderivative's value at the lower end was added, not subtracted", ends[1] + ends[0]
        for code, what, wrong in mistakes.mistaken(problem):
            if own := at_ends(wrong):
                yield code, what, own[1] - own[0]
    if ends := at_ends(problem.tree):
        yield "not-integrated", "the ends were put into the function itself, not its antiderivative", ends[1] - ends[0]


class AverageValue(DefiniteIntegral):
    names = ("average",)
    mistake_codes = (*DefiniteIntegral.mistake_codes, "not-divided", "mean-of-ends")

    def _ends(self, subject: ScalarFunction) -> tuple[Expr, Expr]:
        low, high = super()._ends(subject)
        if (low - high).is_infinite or (high - low).is_nonpositive:
            raise InputError("on: an average needs a bounded interval [a, b] with a < b")
        return low, high

    def idea(self) -> Phrase:
        return say("Which constant function has the same integral over the interval?")

    def question(self, subject: ScalarFunction) -> Phrase:
        return say(
            "Find the average value of #1 on #2.", subject.problem.symbol, Interval(*self._ends(subject), True, True)
        )

    def expects(self, subject: ScalarFunction) -> Question:
        return replace(super().expects(subject), called="(average|mean)( value)?|value")

    def solve(self, subject: ScalarFunction) -> Result:
        return definite.average(subject.problem, *self._ends(subject), self.digits or 0)

    def _scale(self, result: definite.Integral) -> Expr:
        return result.high - result.low

    def mistakes(self, subject: ScalarFunction, result: definite.Integral) -> Iterator[Mistake]:
        problem, whole = subject.problem, as_tree(result.value * self._scale(result))
        yield Mistake("not-divided", whole, say("the integral was not divided by the length of the interval"))
        heights = [value_at(problem.expr, problem.variables[0], at, problem.signs) for at in (result.low, result.high)]
        if None not in heights:
            yield Mistake(
                "mean-of-ends", as_tree(sp.Add(*heights) / 2), say("this is the mean of the values at the two ends")
            )
        yield from super().mistakes(subject, result)

    def gives(self) -> None:
        return None

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (BelievedAntiderivative, BelievedIntegral)

    def follows(self, subject: ScalarFunction, result: definite.Integral, beliefs: Beliefs) -> Iterator[Value]:
        stated = [each for each in beliefs.every(BelievedIntegral) if each.ends == (result.low, result.high)]
        if stated and stated[-1].value is not None:
            yield as_tree(stated[-1].value / self._scale(result))
        yield from super().follows(subject, result, beliefs)
