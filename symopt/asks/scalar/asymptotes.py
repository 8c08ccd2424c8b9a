"""`discontinuities`, and the three kinds of asymptote."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from symopt.asks.base import Ask, written
from symopt.asks.scalar import claims, points
from symopt.asks.scalar.base import FunctionAsk, about_function, new_question
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.terms import CALCULUS
from symopt.calculus.limits import asymptotes
from symopt.calculus.limits.asymptotes import Asymptotes
from symopt.calculus.limits.continuity import Break, Discontinuities, discontinuities, kind_of_break
from symopt.calculus.results import Points, or_undecided
from symopt.evidence import InputError, Phrase, Result, Unsettled, say
from symopt.grading.answers import Claim
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.breaks import BreaksAnswer, KindsOfBreak
from symopt.grading.kinds.lines import Lines, LinesAnswer, VerticalLinesAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import to_sympy
from symopt.reals.problem import Problem
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.limits import BreaksAt, FarLines

_THINGS = (
    r"(?:(?:vertical|horizontal|slant|oblique) )?asymptotes?|[vhso]\.?a\.?s?|(?:points? of )?discontinuit(?:y|ies)"
)
TERMS = replace(CALCULUS, nouns=f"{_THINGS}|{CALCULUS.nouns}", things=f"(?:{_THINGS}|{CALCULUS.things})")
# What else a student may call each kind.
ALSO_CALLED = {
    Break.REMOVABLE: ("hole",),
    Break.JUMP: ("nonremovable", "non-removable"),
    Break.INFINITE: ("pole", "asymptote", "va", "essential", "nonremovable", "non-removable"),
    Break.OSCILLATING: ("essential", "nonremovable", "non-removable"),
}


def _of_one_variable(subject: ScalarFunction, ask: Ask) -> Problem:
    if len(subject.variables) != 1:
        raise InputError(f"{ask.ask} needs a function of one variable")
    return subject.problem


class _AboutBreaks(FunctionAsk):
    def claims(self, subject: ScalarFunction, result: Points) -> Iterator[second_opinion.Claim]:
        places, only_poles = points.places_of(result), isinstance(result, Asymptotes)
        yield BreaksAt(claims.posed(subject.problem), places, tuple(map(as_tree, result.samples)), only_poles)

    def key(self, subject: ScalarFunction, result: Points) -> Key:
        return self.new_key(subject, result, points.places_of(result))

    def fields(self, result: Points) -> dict[str, Any]:
        return points.point_fields(result)

    def confirms(self, subject: ScalarFunction, result: Points, said: Claim) -> bool:
        if not isinstance(said, KindsOfBreak) or not said.points.is_finite:
            return False
        kinds = [kind_of_break(subject.problem, to_sympy(at)) for (at,) in said.points.points]
        words = said.words * len(kinds) if len(said.words) == 1 else said.words
        pairs = zip(kinds, words, strict=False)
        return len(words) == len(kinds) and all(kind and word in (kind, *ALSO_CALLED[kind]) for kind, word in pairs)


class DiscontinuitiesAsk(_AboutBreaks):
    names = ("discontinuities",)
    mistake_codes = ("hole",)

    def idea(self) -> Phrase:
        return say("Where does the formula change or lose its value? Compare the limits there with the value.")

    def question(self, subject: ScalarFunction) -> Phrase:
        return say(
            "Find every discontinuity of #1: each point of its domain where it is not continuous, and each single"
            " point that is missing from its domain.",
            _of_one_variable(subject, self).symbol,
        )

    def expects(self, subject: ScalarFunction) -> Question:
        return about_function(subject, BreaksAnswer(), terms=TERMS, called=".*discontinuit(y|ies)( at)?")

    def solve(self, subject: ScalarFunction) -> Result:
        return or_undecided(discontinuities)(subject.problem)

    def fields(self, result: Points) -> dict[str, Any]:
        assert isinstance(result, Discontinuities)
        return {**super().fields(result), "kinds": [kind.value for kind in result.kinds]}

    def mistakes(self, subject: ScalarFunction, result: Discontinuities) -> Iterator[Mistake]:
        kept = [at for at, kind in zip(result.points, result.kinds, strict=True) if kind is not Break.REMOVABLE]
        yield Mistake("hole", points.places(kept, result.families), say("a removable discontinuity counts too"))


class VerticalAsymptotes(_AboutBreaks):
    names = ("vertical-asymptotes",)
    mistake_codes = ("hole",)

    def idea(self) -> Phrase:
        return say("Where could the function grow without bound? Find its limit at each such place.")

    def question(self, subject: ScalarFunction) -> Phrase:
        return say("Find every vertical asymptote of #1.", _of_one_variable(subject, self).symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        return new_question(
            subject, VerticalLinesAnswer(), terms=TERMS, called=r"((vertical )?asymptotes?|v\.?a\.?s?)( at)?"
        )

    def solve(self, subject: ScalarFunction) -> Result:
        return or_undecided(asymptotes.vertical_asymptotes)(subject.problem)

    def mistakes(self, subject: ScalarFunction, result: Asymptotes) -> Iterator[Mistake]:
        with suppress(Unsettled):
            every = discontinuities(subject.problem)
            what = say("a point with no value gives an asymptote only if the function tends to infinity there")
            yield Mistake("hole", points.places_of(every), what)


class FarAsymptotes(FunctionAsk):
    names = ("horizontal-asymptotes", "slant-asymptotes")
    mistake_codes = ("no-intercept",)

    @property
    def _is_slant(self) -> bool:
        return self.ask == "slant-asymptotes"

    def idea(self) -> Phrase:
        if self._is_slant:
            return say("Far out, is the function a line plus something that dies away? Look in both directions.")
        return say("What does the function tend to far out? Look in both directions.")

    def question(self, subject: ScalarFunction) -> Phrase:
        problem = _of_one_variable(subject, self)
        text = "Find every slant asymptote $#1 = …$ of #2. A horizontal line is not slant."
        text = text if self._is_slant else "Find every horizontal asymptote $#1 = …$ of #2."
        return say(text, asymptotes.height(problem), problem.symbol)

    def expects(self, subject: ScalarFunction) -> Question:
        y = asymptotes.height(subject.problem).name
        kind, short = ("slant|oblique", "[so]") if self._is_slant else ("horizontal", "h")
        called = rf"((({kind}) )?asymptotes?|{short}\.?a\.?s?)( at)?"
        return new_question(subject, LinesAnswer(height=y), terms=TERMS, called=called, names=subject.names | {y})

    def solve(self, subject: ScalarFunction) -> Result:
        find = asymptotes.slant_asymptotes if self._is_slant else asymptotes.horizontal_asymptotes
        return or_undecided(find)(subject.problem)

    def claims(self, subject: ScalarFunction, result: Asymptotes) -> Iterator[second_opinion.Claim]:
        yield FarLines(claims.posed(subject.problem), tuple(map(as_tree, result.lines)), self._is_slant)

    def key(self, subject: ScalarFunction, result: Asymptotes) -> Key:
        lines = Lines(asymptotes.height(subject.problem).name, tuple(map(as_tree, result.lines)))
        return replace(self.new_key(subject, result, t.total(lines.formulas)), value=lines)

    def fields(self, result: Asymptotes) -> dict[str, Any]:
        return {"lines": [written(as_tree(line)) for line in result.lines]}

    def mistakes(self, subject: ScalarFunction, result: Asymptotes) -> Iterator[Mistake]:
        if self._is_slant:
            (x,), y = subject.problem.variables, asymptotes.height(subject.problem).name
            through_zero = tuple(as_tree(line - line.xreplace({x: 0})) for line in result.lines)
            yield Mistake("no-intercept", Lines(y, through_zero), say("the slope alone does not fix an asymptote"))
