"""`implicit-derivative` and `rate`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from pydantic import StrictInt
from sympy import Expr

from symopt.asks.base import Maths, Place
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.scalar import claims, level_sets
from symopt.asks.scalar.base import FunctionAsk, new_question
from symopt.asks.scalar.believed_derivatives import Slopes, believed_slopes
from symopt.asks.scalar.likeness import Likeness, likeness
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.curves import implicit, rates
from symopt.calculus.curves.implicit import ImplicitDerivative
from symopt.calculus.curves.level_sets import LevelSet, Values, when
from symopt.calculus.curves.rates import Motion, Rate
from symopt.evidence import InputError, Phrase, Result, Unsettled, say
from symopt.grading.answers import Value
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.formula import NumberAnswer
from symopt.grading.kinds.on_curve import OnCurveAnswer
from symopt.grading.kinds.rate import RateAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import canonical
from symopt.notation.symbolic import to_sympy
from symopt.reals.exact.polynomials import derivative, fraction, simplified
from symopt.reals.problem import Point, Problem
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.curves import AlongCurve, RateAlong

HIGHEST_ORDER = 4


@dataclass(frozen=True)
class ImplicitSlope(Belief):
    formula: Expr | None  # None if it was right, or is no attempt at this curve


def believed_implicit_slope(beliefs: Beliefs) -> Point:
    """The student's own dy/dx, if there is one to follow."""
    held = beliefs.latest(ImplicitSlope)
    return () if held is None or held.formula is None else (held.formula,)


class Implicit(FunctionAsk):
    names = ("implicit-derivative",)
    mistake_codes = ("implicit-chain", "reciprocal")
    order: StrictInt = 1
    at: Place | dict[str, Maths] | None = None

    def _posed(self, subject: ScalarFunction) -> tuple[LevelSet, Values]:
        curve = level_sets.level_set(subject)
        if len(variables := curve.problem.variables) != 2:
            names = ", ".join(map(str, variables))
            raise InputError(f"it needs an equation in two variables, and this has {names}: name the two in variables")
        if not 1 <= self.order <= HIGHEST_ORDER:
            raise InputError(f"order must be between 1 and {HIGHEST_ORDER}")
        return curve, {} if self.at is None else level_sets.values_given(subject, self.at, "at", curve)

    def idea(self) -> Phrase:
        return say("One variable is a function of the other. What does the chain rule make of each term?")

    def question(self, subject: ScalarFunction) -> Phrase:
        curve, known = self._posed(subject)
        name = implicit.label(curve, self.order)
        on = "" if subject.statement.equation or subject.statement.letter else say(" for #1", curve.equation)
        if known:
            return say("By implicit differentiation, find #1#2 at #3.", name, on, when(known))
        return say("By implicit differentiation, find #1#2 in terms of #3 and #4.", name, on, *curve.problem.variables)

    def expects(self, subject: ScalarFunction) -> Question:
        curve, known = self._posed(subject)
        axes = tuple(x.name for x in curve.problem.variables)
        kind = NumberAnswer() if known else OnCurveAnswer(zero=curve.problem.tree)
        called = r"value|slope|(\w+ )?derivative"
        question = new_question(subject, kind, variables=axes, names=subject.names | {*axes}, called=called)
        question = replace(question, order=self.order, is_at_a_point=bool(known), quantity=axes[1])
        return level_sets.asked_at(question, known)

    def solve(self, subject: ScalarFunction) -> Result:
        curve, known = self._posed(subject)
        if known:
            return implicit.implicit_derivative_at(curve, self.order, known)
        return implicit.implicit_derivative(curve, self.order)

    def claims(self, subject: ScalarFunction, result: ImplicitDerivative) -> Iterable[second_opinion.Claim]:
        posed = claims.posed(result.problem)
        posed = replace(posed, conditions=(*posed.conditions, self._posed(subject)[0].equation))
        return [AlongCurve(posed, self.order, result.tree, result.point and claims.coordinates(result.point))]

    def key(self, subject: ScalarFunction, result: ImplicitDerivative) -> Key:
        return self.new_key(subject, result, result.tree, where=result.where)

    def _from_slope(
        self, result: ImplicitDerivative, slope: Expr, order: int, is_y_fixed: bool = False
    ) -> list[t.Node]:
        formula = slope
        with suppress(Unsettled):
            for _ in range(order - 1):
                formula = implicit.along(formula, sp.S.Zero if is_y_fixed else slope, result.problem)
            return list(map(as_tree, level_sets.evaluated(result.problem, [formula], result.point) or ()))
        return []

    def _faulty_slopes(self, problem: Problem) -> Iterator[tuple[str, Expr, Phrase]]:
        (across, up), y = implicit.partials(problem), problem.variables[1]
        yield "sign", across / up, say("the sign of the slope is wrong")
        yield "reciprocal", -up / across, say("this is the derivative of the first variable by the second")
        for term in (each for each in sp.Add.make_args(problem.expr) if each.has(y)):
            lost, what = derivative(term, y), say("in #1, #2 was not treated as a function", term, y)
            yield "implicit-chain", -(across + lost) / (up - lost), what
            yield "implicit-chain", -across / (up - lost), what
        for code, (top, bottom), what in level_sets.faulty_gradients(problem, None):
            yield code, -top / bottom, what

    def mistakes(self, subject: ScalarFunction, result: ImplicitDerivative) -> Iterator[Mistake]:
        for code, slope, what in self._faulty_slopes(result.problem):
            if not slope.has(sp.zoo, sp.nan):
                yield from (Mistake(code, value, what) for value in self._from_slope(result, slope, self.order))
        across, up = implicit.partials(result.problem)
        slope = simplified(-across / up)
        for order in {1, 2} - {self.order}:
            what = say("this is the derivative of another order")
            yield from (Mistake("wrong-order", value, what) for value in self._from_slope(result, slope, order))
        for value in self._from_slope(result, slope, self.order, is_y_fixed=True) if self.order > 1 else ():
            yield Mistake("implicit-chain", value, say("in differentiating again, one variable was held constant"))
        if result.point and self.order == 1:
            yield Mistake("unevaluated", as_tree(slope), say("the point has not been put in"))

    def gives(self) -> type[Belief] | None:
        return ImplicitSlope if self.order == 1 and self.at is None else None

    def belief(self, subject: ScalarFunction, earlier: Earlier, beliefs: Beliefs) -> Belief:
        problem = self._posed(subject)[0].problem
        if not isinstance(earlier.wrong, t.Node) or t.names(earlier.wrong) - self.expects(subject).names:
            return ImplicitSlope(None, shows_work=earlier.is_right)
        own, (across, up) = to_sympy(earlier.wrong), implicit.partials(problem)
        true = simplified(-across / up)
        is_as_hard = own.free_symbols >= true.free_symbols and not own.has(sp.I, sp.zoo, sp.nan)
        is_attempt = is_as_hard and (
            earlier.is_explained or likeness(fraction(own), fraction(true), problem.variables) is Likeness.ALIKE
        )
        return ImplicitSlope(own if is_attempt else None, shows_work=is_attempt)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return () if self.gives() else (ImplicitSlope,)

    def follows(self, subject: ScalarFunction, result: ImplicitDerivative, beliefs: Beliefs) -> Iterable[Value]:
        return [
            value for slope in believed_implicit_slope(beliefs) for value in self._from_slope(result, slope, self.order)
        ]


class RelatedRate(FunctionAsk):
    names = ("rate",)
    mistake_codes = ("rate-chain",)
    of: str
    given: dict[str, Maths]
    at: dict[str, Maths] = {}

    def _motion(self, subject: ScalarFunction) -> Motion:
        of, given, at = canonical(str(self.of)), *({canonical(str(x)) for x in each} for each in (self.given, self.at))
        named, name = {of, *given, *at}, subject.statement.name
        dependent = name if name in named - subject.names else ""
        curve = level_sets.level_set(subject, dependent, sorted(named))
        if of in given or not given:
            raise InputError(f"given: it must hold the rates of other variables than {of}")
        rates_given = level_sets.values_given(subject, self.given, "given", curve)
        constants = {
            x: sp.S.Zero
            for x in curve.problem.variables
            if x.name in at - {of, *subject.variables} and x.name in subject.names
        }
        place = level_sets.values_given(subject, self.at, "at", curve)
        return Motion(curve, level_sets.variable(of, "of", curve), constants | rates_given, place)

    def idea(self) -> Phrase:
        return say("The equation holds at every moment. Differentiate it before you put in any numbers.")

    def question(self, subject: ScalarFunction) -> Phrase:
        motion = self._motion(subject)
        problem, moment = motion.curve.problem, say(" when #1", when(motion.at)) if motion.at else ""
        given = rates.rates_text(problem, motion.given)
        return say("Find #1#2, given that #3.", rates.rate_of(problem, motion.of), moment, given)

    def expects(self, subject: ScalarFunction) -> Question:
        motion = self._motion(subject)
        question = new_question(subject, RateAnswer(), called="rate( of change)?|speed|value", is_at_a_point=True)
        letters = [*motion.curve.problem.variables, *motion.given.values()]
        question = level_sets.asked_at(replace(question, quantity=motion.of.name), motion.at)
        return level_sets.with_letters(question, letters)

    def solve(self, subject: ScalarFunction) -> Result:
        return rates.related_rate(self._motion(subject))

    def claims(self, subject: ScalarFunction, result: Rate) -> Iterator[second_opinion.Claim]:
        motion, posed = self._motion(subject), claims.posed(result.problem)
        fixed = result.problem.at(result.velocity) | {**motion.given, motion.of: result.expr}
        point, velocity = claims.coordinates(result.point), claims.coordinates(tuple(fixed.values()))
        for tie in motion.curve.ties:
            yield RateAlong(replace(posed, formula=t.difference(*t.children(tie))), point, velocity, t.ZERO, t.ZERO)

    def mistakes(self, subject: ScalarFunction, result: Rate) -> Iterator[Mistake]:
        motion = self._motion(subject)
        true, *others = motion.gradients(result.point)
        faults = [
            (code, motion, own, what) for code, own, what in level_sets.faulty_gradients(result.problem, result.point)
        ]
        for x in (x for x, rate in motion.given.items() if rate != 0):
            what = say("the factor #1 of the chain rule is missing", rates.rate_of(result.problem, x))
            faults.append(("rate-chain", replace(motion, given={**motion.given, x: sp.S.One}), true, what))
        for code, own, gradient, what in faults:
            with suppress(Unsettled):
                if found := own.solution([gradient, *others]):
                    yield Mistake(code, as_tree(found.values[-1]), what)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return Slopes, ImplicitSlope

    def follows(self, subject: ScalarFunction, result: Rate, beliefs: Beliefs) -> Iterator[Value]:
        """The student's own slopes of one variable take the place of the true ones."""
        motion, problem = self._motion(subject), result.problem
        true, *others = motion.gradients(result.point)
        if subject.statement.equation:
            (*across, up), slopes = subject.underlying.variables, believed_implicit_slope(beliefs)
        else:
            across, slopes = list(subject.problem.variables), believed_slopes(subject.problem, beliefs) or ()
            up = next(x for x in problem.variables if x.name not in subject.names)
        if not slopes or not (values := level_sets.evaluated(problem, slopes, result.point)):
            return
        gradient = problem.at(true)
        gradient |= {x: -slope * gradient[up] for x, slope in zip(across, values, strict=True)}
        found = motion.solution([tuple(gradient.values()), *others])
        if found and found.is_determined[-1]:
            yield as_tree(found.values[-1])
