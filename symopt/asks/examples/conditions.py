"""A condition on a function: an ask, with the answers that it may have."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from symopt.asks.base import Ask
from symopt.asks.cases.result import ByCases
from symopt.asks.checking import named_ask, validated
from symopt.asks.choices import Stated
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.results import Convexity
from symopt.evidence import (
    CannotBeAsked,
    InputError,
    NoDerivative,
    PastLimit,
    Phrase,
    Refuted,
    Result,
    Undecided,
    Unsettled,
    listed,
    say,
    step,
)
from symopt.grading import policy
from symopt.grading.answers import NONE, Places, Value, described, with_formulas
from symopt.grading.keys import Key
from symopt.grading.kinds.classification import ClassifiedPoints
from symopt.grading.questions import Question
from symopt.grading.reading.readings import Reading, Readings, read_answer
from symopt.notation import tree as t
from symopt.notation.filling import filled_in
from symopt.notation.indexed import TooLarge
from symopt.reals.compare.equality import Comparison, Equal

OF_A_CONDITION = ("ask", "digits", "text")  # among the options that every part has
_POINTS = {
    "argmin": "global minimum",
    "argmax": "global maximum",
    "local-min": "local minimum",
    "local-max": "local maximum",
    "stationary": "stationary point",
    "critical": "critical point",
    "inflection": "point of inflection",
    "discontinuities": "discontinuity",
}
_VALUES = {"min": "global minimum", "max": "global maximum", "domain": "domain", "range": "range"}
_VALUES |= {f"{way}-asymptotes": f"{way} asymptote" for way in ("vertical", "horizontal", "slant")}
_SIGNED = {"increasing": "increasing", "decreasing": "decreasing", "convex-on": "convex", "concave-on": "concave"}
_DERIVATIVES = ("derivative", "gradient", "hessian")
_WORDS = {
    "convex": "convex but not affine",
    "concave": "concave but not affine",
    "both": "affine",
    "neither": "neither convex nor concave",
    "minimum": "a local minimum",
    "maximum": "a local maximum",
    "saddle": "not a local optimum",
}


def may_be_a_condition(kind: type[Ask]) -> bool:
    return kind.is_graded and kind.about_a is ScalarFunction


@dataclass(frozen=True)
class Condition:
    ask: Ask
    allowed: tuple[str, ...]

    @classmethod
    def of(cls, table: dict[str, Any]) -> Condition:
        kind, allowed = named_ask(table), table.get("is", [])
        if not may_be_a_condition(kind):
            raise InputError(f"{table['ask']} has no key that is derived from a function: use another ask")
        for name in sorted(table.keys() & Ask.model_fields.keys() - {*OF_A_CONDITION}):
            raise InputError(f"{name} is an option of a part, and not of a condition: take it out")
        ask = validated(kind, {name: value for name, value in table.items() if name != "is"})
        if allowed == []:
            raise InputError('say what the answer must be, as in is = "0"')
        return cls(ask, tuple(map(str, allowed if isinstance(allowed, list) else [allowed])))

    def tested(self, function: ScalarFunction) -> tuple[Comparison, Result | None]:
        """Whether the function meets it, and the work that shows that."""
        try:
            self.ask.question(function)
            result = self.ask.result(function)
            if isinstance(result, Undecided):
                return result, None
            key = result.key if isinstance(result, ByCases) else self.ask.key(function, result)
        except (TooLarge, PastLimit) as error:
            return Undecided(reason=say("#1", str(error))), None
        except InputError as error:
            return self._refused(function, error)
        except Unsettled as error:
            return Undecided(reason=error.reason), None
        found = [
            policy.judge(_read(text, key.question, function), self._as_precise(key, text)) for text in self.allowed
        ]
        unrefuted = (each for kind in (Equal, Undecided) for each in found if isinstance(each, kind))
        return next(unrefuted, Refuted(witness=_witness(result))), result

    def _refused(self, function: ScalarFunction, error: InputError) -> tuple[Comparison, Result | None]:
        """That fails the condition, unless it asks that a derivative does not exist."""
        cause = error.cause if isinstance(error, CannotBeAsked) else str(error)
        why = say("#1.", cause.removeprefix("on: ").removesuffix("."))
        if self.ask.ask not in _DERIVATIVES or NONE not in self._answers(function):
            return Refuted(witness=why), None
        if isinstance(error, NoDerivative):
            return Equal(claim=why, exact=True), Stated(said=why, steps=(step("example.check", why),))
        return Undecided(reason=say("#1", cause)), None  # books differ on ends, and on points outside the domain

    def _as_precise(self, key: Key, text: str) -> Key:
        """The author's 1 means exactly 1, though it is 0.99999 rounded. A decimal may be rounded."""
        return key if "." in text else replace(key, digits=self.ask.digits)

    def in_words(self, function: ScalarFunction) -> Phrase:
        """Of the function it uses only the name and the variables. Raises `InputError` for a bad option."""
        question, answers = self.ask.question(function), self._answers(function)
        name, f, at = self.ask.ask, function.problem.symbol, getattr(self.ask, "at", None)
        said = listed(list(map(described, answers)), " or ")
        is_none = all(each in (NONE, Places()) for each in answers)
        if self.ask.text:
            return say("#1", self.ask.text)
        if is_none and name in _POINTS | _VALUES:
            return say("#1 has no #2", f, (_POINTS | _VALUES)[name])
        if name in _POINTS:
            return say("#1 has a #2 at #3 and nowhere else", f, _POINTS[name], said)
        if name.endswith("asymptotes"):
            return say("#1 has a #2 at #3 and nowhere else", f, _VALUES[name], said)
        if name in _VALUES:
            return say("the #1 of #2 is #3", _VALUES[name], f, said)
        if name in _SIGNED:
            return say("#1 is #2 #3", f, _SIGNED[name], "nowhere" if is_none else say("exactly on #1", said))
        if name == "convexity":
            return say("#1 is #2", f, _either(answers))
        kinds = [kind for each in answers if isinstance(each, ClassifiedPoints) for kind in each.kinds]
        if kinds and at is not None:
            place = function.problem.named(function.point(at, "at"))
            return say("#1 has a stationary point at #2 that is #3", f, place, _either(kinds))
        is_primed = name == "derivative" and len(function.variables) == 1 and "wrt" not in self.ask.model_fields_set
        if name == "value" or is_primed:
            order = (getattr(self.ask, "order", None) or 1) if is_primed else 0
            label = function.problem.label(None if at is None else function.point(at, "at"), order)
            return say("#1 does not exist", label) if is_none else say("#1 is #2", label, said)
        if name == "second-derivative-test" and at is not None:
            place = function.problem.named(function.point(at, "at"))
            return say('the second-derivative test at #1 gives "#2"', place, said)
        if sought := self._sought(question):
            return say("#1 does not exist", sought) if is_none else say("#1 is #2", sought, said)
        return say('the answer to "#1" is #2', question, said)

    @staticmethod
    def _sought(question: Phrase) -> Phrase | None:
        """The X of a question that starts "Find X."."""
        found = re.match(r"Find ((?!all |every )(?:\$[^$]*\$|[^.$])+)\.", question.template)
        return replace(question, template=found[1]) if found else None

    def _answers(self, function: ScalarFunction) -> list[Value]:
        answers = []
        for text in self.allowed:
            try:
                first = _read(text, self.ask.expects(function), function).first
            except InputError as error:
                raise error.within("is") from None
            if first.value is None:
                raise InputError(f'is: {text!r} is no answer to {self.ask.ask}; write a point as in "(0, 0)"')
            answers.append(first.value)
        return answers


def _witness(result: Result) -> Phrase:
    if not isinstance(result, Convexity) or not result.chords:
        return result.answer
    chords = [say("from #1 to #2", *map(result.problem.named, ends)) for ends in result.chords]
    return say("#1 Compare its graph with the chord #2.", result.answer, listed(chords, ", and with that "))


def _either(answers: Sequence[Value]) -> Phrase:
    words = [str(described(each)) for each in answers]
    if "both" in words and {"convex", "concave"} & set(words):
        return listed([_WORDS[each] if each == "neither" else each for each in words if each != "both"], " or ")
    return listed([_WORDS.get(each, each) for each in words], " or ")


def _read(text: str, question: Question, function: ScalarFunction) -> Readings:
    """As a student's answer is, but for the random values, which are put in."""
    given = function.given

    def filled(reading: Reading) -> Reading:
        if reading.value is None or not given:
            return reading
        return replace(reading, value=with_formulas(reading.value, lambda tree: filled_in(tree, given)))

    assumed = {name for tree in function.statement.assumptions for name in t.names(tree)}
    found = read_answer(text, replace(question, names=question.names.union(given, assumed)))
    return Readings(text, found.channel, filled(found.first), map(filled, found.others))
