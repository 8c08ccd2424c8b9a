"""The ask itself: its question, the solution for the author's example, and a key that tests any other."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from pydantic import Field

from symopt.asks.base import Maths, written
from symopt.asks.choices import AuthorsQuestion
from symopt.asks.examples.conditions import Condition
from symopt.asks.examples.gaps import gap_in
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.subjects import Subject
from symopt.asks.terms import CALCULUS
from symopt.evidence import InputError, Phrase, Refuted, Result, Step, Undecided, Unsettled, equation, listed, say, step
from symopt.grading.answers import Composite, Value, Wrong
from symopt.grading.keys import Key
from symopt.grading.kinds.own_example import USUAL_VARIABLES, FunctionAnswer
from symopt.grading.marking import sentence
from symopt.grading.questions import Question
from symopt.grading.reading.cases import tabled
from symopt.notation.prose import plain
from symopt.notation.statement import read_statement
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison, Equal
from symopt.reals.problem import Problem

PLAN = "Write each condition as an equation or an inequality, and look for the simplest formula that meets them all."


@dataclass(frozen=True, kw_only=True)
class Exhibited(Result):
    problem: Problem

    @property
    def answer(self) -> Phrase:
        return say("One example is $#1 = #2$.", self.problem.label(), self.problem.tree)


@dataclass(frozen=True, kw_only=True)
class _OpenKey(Key):
    """Its value is only one of the right answers."""

    test: Callable[[Node], Comparison] = field(compare=False)

    def expecting(self, value: Value) -> Key:
        return Key(self.question, value, self.where)

    def matches(self, answer: Value, value: Value) -> bool:
        """To be a multiple of the author's example, say, is no mistake."""
        return False

    def compare(self, answer: Value, explain: bool = True) -> Comparison:
        if not isinstance(answer, Composite):
            return self.test(answer)
        if answer == self.question.kind.nothing:
            return _wrong(say("there is such a function"))
        return Undecided(reason=say("it is not one formula"))


def _wrong(why: Phrase) -> Wrong:
    return Wrong(witness=why, hint=why)


class Example(AuthorsQuestion):
    names = ("example",)
    is_given = False  # the example is the author's, but that it meets each condition is proved
    given: Maths = Field(alias="key")
    such_that: list[dict[str, Any]] = Field(min_length=1)

    def _example(self, subject: Subject) -> ScalarFunction:
        """The author's. Where the exercise names no variables, it does."""
        setting = subject.statement
        has_function = isinstance(subject, ScalarFunction)
        variables = setting.variables if has_function or setting.variables != ("w",) else None
        try:
            formula = tabled(str(self.given), USUAL_VARIABLES.union(variables or (), dict(setting.values)))
            own = read_statement(formula, variables, setting.domain, setting.assumptions, setting.values)
            name = own.name if own.name != "c" else "g" if setting.name == "f" else "f"
            return ScalarFunction.of(replace(own, name=name, letter="", let=setting.let))
        except InputError as error:
            raise InputError(f"key: {str(error).removeprefix('function: ')}") from None

    def _conditions(self, example: ScalarFunction) -> list[tuple[Condition, Phrase]]:
        found = []
        for place, table in enumerate(self.such_that):
            try:
                condition = Condition.of(table)
                found.append((condition, condition.in_words(example)))
            except InputError as error:
                raise error.within(f"such-that, condition {place + 1}").at("such-that", place) from None
        return found

    def question(self, subject: Subject) -> Phrase:
        example = self._example(subject)
        stated, wanted = example.statement, [words for _, words in self._conditions(example)]
        scope = say(", defined wherever #1,", listed(stated.domain)) if stated.domain else ""
        assumed = say(" Here #1.", listed(stated.assumptions)) if stated.assumptions else ""
        conditions = listed(wanted, ", and " if wanted[2:] else " and ")
        return say("Give a function #1#2 such that #3.#4", example.problem.label(), scope, conditions, assumed)

    def idea(self) -> Phrase:
        return say("Sketch a graph that meets the conditions. Which familiar function looks like it?")

    def expects(self, subject: Subject) -> Question:
        example = self._example(subject)
        where = example.problem.where_parameters
        return Question(FunctionAnswer(), CALCULUS, example.variables, example.names, where, let=subject.statement.let)

    def solve(self, subject: Subject) -> Result:
        example = self._example(subject)
        problem = example.problem
        found, checks = self._tested(example, example)
        if isinstance(found, Refuted):
            raise InputError(f"key: {plain(found.witness)} Change the example, or the condition")
        if isinstance(found, Undecided):
            return found
        taken = step("example.take", "Many functions will do. Take", equation(problem.label(), problem.tree))
        return Exhibited(problem=problem, steps=(step("example.plan", PLAN), taken, *checks))

    def fields(self, result: Exhibited) -> dict[str, Any]:
        return written(result.problem.tree)

    def key(self, subject: Subject, result: Exhibited) -> Key:
        question, test = self.expects(subject), partial(self._judged, self._example(subject))
        return _OpenKey(question, result.problem.tree, question.where, shown=result.answer, test=test)

    def _judged(self, example: ScalarFunction, formula: Node) -> Comparison:
        try:
            function = ScalarFunction.of(replace(example.statement, formula=formula, named=None))
            found, _ = self._tested(function, example)
            if isinstance(found, Equal) and self.text and not example.statement.domain:
                gap = gap_in(function.problem)
                if gap and not gap_in(example.problem):  # the author's words may ask for a function on all of R
                    reason = "it meets the conditions, but has no value at #1, and the sheet states no domain"
                    raise Unsettled(reason, function.problem.named(gap))
        except InputError as error:
            return Undecided(reason=say("#1", str(error)))
        except Unsettled as error:
            return Undecided(reason=error.reason)
        return found

    def _tested(self, function: ScalarFunction, example: ScalarFunction) -> tuple[Comparison, list[Step]]:
        """One condition that fails settles it, whatever else is open."""
        outcomes, steps = [_on_whole_domain(function)], list[Step]()
        for condition, words in self._conditions(example):
            if isinstance(outcomes[-1], Refuted):
                break
            found, result = condition.tested(function)
            if isinstance(found, Refuted):
                found = _wrong(say("the condition that #1 is not met. #2", words, sentence(found.witness)))
            elif isinstance(found, Undecided):
                found = Undecided(reason=say("it is not settled whether #1: #2", words, found.reason))
            elif result is not None:
                steps += [step("example.check", say("Check that #1.", words)), *map(_as_check, result.steps)]
            outcomes.append(found)
        unmet = (each for kind in (Refuted, Undecided) for each in outcomes if isinstance(each, kind))
        is_exact = all(isinstance(each, Equal) and each.exact for each in outcomes)
        return next(unmet, Equal(claim=say("it meets every condition"), exact=is_exact)), steps


def _as_check(own: Step) -> Step:
    """No hint shows it, and no other part cites it: it is about the example alone."""
    return replace(own, rule="example.check", finding=None)


def _on_whole_domain(function: ScalarFunction) -> Comparison:
    """Where the exercise states one. Otherwise a function lives where its formula has a value."""
    problem, domain = function.problem, function.statement.domain
    try:
        if domain and (gap := gap_in(problem)):
            why = "the function #1 must be defined wherever #2, and has no value at #3."
            return _wrong(say(why, problem.symbol, listed(domain), problem.named(gap)))
    except Unsettled as error:
        return Undecided(reason=error.reason)
    return Equal(claim=say("it is defined on the whole domain"), exact=True)
