"""Lines, as `y = 2, y = x + 1` or `x = 1`, or as their bare formulas."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symopt.evidence import Unsettled, listed, maths, say
from symopt.grading import diagnosis
from symopt.grading.answers import Composite, Misshapen, Places, Value, Wrong, differs
from symopt.grading.comparing import formulas
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.breaks import KindsOfBreak
from symopt.grading.kinds.points import PointsAnswer
from symopt.grading.questions import Question
from symopt.grading.reading import values
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.approaches import ARROW
from symopt.notation.filling import filled_in, neat
from symopt.notation.names import Vocabulary
from symopt.notation.tree import Node
from symopt.reals.compare.equality import ANYWHERE, IDENTICAL, Comparison, agrees

_FAR = r"(?:[-+−±]|\\pm|\+/?-)? ?(?:∞|\\infty|inf(?:inity)?\b|oo\b)"
_WHICH_END = re.compile(
    rf"(?i)\(?(?:\\text\{{ ?)?\b(?:(?:as|when|for)(?: ?\}})? ?[a-z]{ARROW}|at ?){_FAR}\)?"
    r"|\((?:left|right|both (?:sides|ends))\)|\b(?:on|to) the (?:left|right)\b"
)
_HOLE_AT = r"(?:there is |with )?(?:an? )?holes?(?: at|:) "
_HOLES = re.compile(rf"(?i)(?<=\S)(?: ?\({_HOLE_AT}(.+)\)|(?:[,;.]|,? and|,? but)? {_HOLE_AT}(.+?))\.?\s*$")


def _as_equations(text: str, x: str, y: str) -> str:
    """Without the words of "the line x = 1" and "the y-axis"."""
    text = re.sub(r"(?i)\b(?:the )?lines? (?=[a-z] ?=)", "", text)
    return re.sub(r"(?i)\b(?:the )?([a-z])[- ]axis\b", lambda found: f"{y if found[1] == x else x} = 0", text)


@dataclass(frozen=True)
class VerticalLinesAnswer(PointsAnswer):
    def respelt(self, text: str, question: Question) -> str:
        return super().respelt(_as_equations(text, question.variables[0], "y"), question)

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        """Holes may be named after the lines."""
        if not (holes := _HOLES.search(text)):
            return super().read(text, question)
        beside = next(super().read(holes[1] or holes[2], question))
        if not isinstance(beside.value, Places):
            raise Unsettled("the holes that it names could not be understood")
        claim = KindsOfBreak(beside.value, ("hole",))
        return (replace(each, claim=claim) for each in super().read(text[: holes.start()], question))


@dataclass(frozen=True)
class Lines(Composite):
    height: str
    formulas: tuple[Node, ...] = ()

    @property
    def described(self) -> object:
        equations = [maths("#1 = #2", t.Name(self.height), each) for each in self.formulas]
        return listed(equations, ", ") if equations else "none"

    @property
    def places(self) -> Places:
        return Places(tuple((each,) for each in self.formulas))


@dataclass(frozen=True)
class LinesAnswer(AnswerKind):
    value_type = Lines
    lists_points = True

    height: str = "y"

    def respelt(self, text: str, question: Question) -> str:
        text = _WHICH_END.sub(lambda found: " " * len(found[0]), text)
        return super().respelt(_as_equations(text, question.variables[0], self.height), question)

    def in_words(self, text: str, question: Question) -> Value | None:
        said = super().in_words(text, question)
        return Lines(self.height) if said == self.nothing else said

    def separated(self, text: str, question: Question, known: Vocabulary, even_unspaced: bool) -> str:
        return (
            re.sub(rf"(?<=[\w)}}])(?<!and)(?<!or)\s+(?={self.height}\s*=)", ", ", text) if text.count("=") > 1 else text
        )

    def value_of(self, tree: Node, question: Question) -> Lines:
        parts = tree.items if isinstance(tree, t.Group) and tree.brackets in ("{}", "[]") else values.items(tree)
        results = [part for part in parts if not any(isinstance(each, t.Limit) for each in t.walk(part))] or parts
        options = (option for part in results for option in values.sign_choices(part))
        return Lines(self.height, tuple(dict.fromkeys(self._formula(each, question) for each in options)))

    def _formula(self, line: Node, question: Question) -> Node:
        if not values.is_chain(line):
            return values.formula(line)
        first, last = t.children(line)[0], values.last_member(line)
        if isinstance(first, t.Label | t.Limit) or first == t.Name(self.height):
            return values.formula(last)
        gap = t.difference(values.formula(first), values.formula(last))
        if self.height not in t.names(gap):
            if t.names(gap) <= question.names:
                raise Misshapen("#1 is not a line $#2 = …$", line, t.Name(self.height))
            raise Unsettled("#1 is in another letter than the question's", line)
        at_zero, at_one = (filled_in(gap, {self.height: each}) for each in (t.ZERO, t.ONE))
        slope = t.difference(at_one, at_zero)
        if not agrees(gap, t.Sum((at_zero, t.Product((slope, t.Name(self.height))))), ANYWHERE):
            raise Misshapen("#1 is not a line", line)
        return neat(t.Quotient(neat(t.Negative(at_zero)), slope))

    def compare(self, answer: Lines, expected: Lines, key: Key, explain: bool) -> Comparison:
        same = [[formulas.same(own, line, key) for line in expected.formulas] for own in answer.formulas]
        has_extra = not all(map(any, same))
        has_gap = not all(any(row[place] for row in same) for place in range(len(expected.formulas)))
        if not has_extra and not has_gap:
            return IDENTICAL
        if (has_extra and has_gap) or not answer.formulas or not expected.formulas:
            return differs(answer, expected)
        code, hint = (
            ("extra-point", "not all of these lines belong") if has_extra else ("missing-point", "a line is missing")
        )
        return Wrong(witness=differs(answer, expected).witness, hint=say(hint), codes=(code,))

    def mistakes(self, answer: Lines, expected: Lines) -> Iterator[Mistake]:
        yield diagnosis.wrong_sign(Lines(self.height, tuple(map(t.Negative, expected.formulas))))
