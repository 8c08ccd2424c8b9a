"""Intervals, in brackets or as inequalities."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symopt.evidence import Phrase, Unreadable, say
from symopt.grading.answers import (
    Places,
)
from symopt.grading.comparing import point_sets
from symopt.grading.keys import Key
from symopt.grading.kinds.point_set import PointSetAnswer
from symopt.grading.kinds.written import Written
from symopt.grading.questions import Question
from symopt.grading.reading import (
    inequalities,
    maths,
    spellings,
)
from symopt.grading.reading.places import PlaceReader
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.choices import Choices
from symopt.notation.names import Vocabulary
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison

_IN_WORDS = spellings.table(
    (r"(?i)(?:\b(?:is|must be) )?(?:strictly )?\b(?:between|from) (\S+) (?:and|to) (\S+?)(?=\.?$|,? )", r"in (\1, \2)"),
    (r"(?i)\b(?:all|any|every) (?:real )?(?:numbers? |values of )?(?:[a-z] )?(?:such that|with|where|for which) ", ""),
    (r"(?i)\b(?:all|any|every) (?:real )?(?:numbers? )?(?=[a-z] ?[<>≤≥≠!])", ""),
    (r"(?i)(?:\b(?:all|the) )*\bnon-?negative (?:real numbers|reals|numbers)\b", "[0, ∞)"),
    (r"(?i)(?:\b(?:all|the) )*(?<![-\w])positive (?:real numbers|reals|numbers)\b", "(0, ∞)"),
    (r"(?<=[])]),? and on (?=[(\[])", " and "),
    (r"(?<=[])]) ?\\(?: +(?=\\?\{)|(?=\{[^{}\\]*\}))", " ∖ "),
)
_WITHOUT_BRACKETS = spellings.table((r"^([^][(){}<>=,]+)(?:,|->|→| to )([^][(){}<>=,]+)$", r"(\1, \2)"))
_ALL_NUMBERS = re.compile(r"(?i)\b(?:all|any|every) (?:real numbers?|reals|numbers?)(?=\s+[<>≤≥])")
_EVERYTHING = re.compile(
    r"(?i)(?:(?:all|any|every)(?: the)? (?:reals?(?: numbers?)?(?: [a-z])?|numbers|[a-z])|everywhere|(?:the )?reals"
    r"|real numbers)$"
)
_CANNOT_BE = r"(?:(?:can ?not|can['’]?t|must not|does not) (?:be(?: equal to)?|equal)|is not equal to)"
_EXCEPT = re.compile(r"(?i),? (?:except|excluding|but(?: not)?|other than|apart from)(?: for| at)? ([^<>≤≥]+?)\.?$")


def _with_exceptions(text: str, x: str) -> str:
    """`all real numbers except x = 1 and x = 2` as `ℝ, x ≠ 1, 2`."""
    text = re.sub(rf"(?i)^\s*{re.escape(x)} {_CANNOT_BE} ", "all reals except ", text)
    if not (found := _EXCEPT.search(text)):
        return text
    listed = re.sub(r"^\\?\{(.*?)\\?\}$", r"\1", re.sub(r",? (?:and|or) ", ", ", found[1]))
    members = re.sub(rf"(?:^|(?<=, )){re.escape(x)} ?(?:=|!=|≠|\\neq?\b) ?", "", listed)
    return f"{_EVERYTHING.sub('ℝ', text[: found.start()])}, {x} ≠ {members}"


@dataclass(frozen=True)
class IntervalsAnswer(PointSetAnswer):
    names = ("interval",)

    wants_solved: bool = False  # finding the interval is the task, so 6x - 6 > 0 is not enough
    loose_ends: bool = False  # a closed end may be given as open, and an interval may be split

    def respelt(self, text: str, question: Question) -> str:
        x = question.variables[0] if question.variables else "x"
        return _ALL_NUMBERS.sub(x, super().respelt(spellings.applied(_IN_WORDS, _with_exceptions(text, x)), question))

    def rewrites(self, question: Question) -> list[spellings.Rewrite]:
        return super().rewrites(question) + _WITHOUT_BRACKETS

    def parse(self, text: str, known: Vocabulary, choices: Choices) -> Node:
        tree = super().parse(text, known, choices)
        if "U" in t.names(tree) - known.declared:
            raise Unreadable("an interval is missing next to this U", text, text.rindex("U"))
        return tree

    def _as_written(self, tree: Node, question: Question) -> Iterator[Reading]:
        """A pair is an interval, and not a point with the function's value."""
        yield maths.reading(tree, question)

    def _below_the_graph(self, line: Node) -> Iterator[Node]:
        yield from ()

    def _reader(self, question: Question) -> PlaceReader:
        return PlaceReader(question, 1, wants_intervals=True, lists_intervals=self.wants_solved)

    def caveat(self, tree: Node, question: Question) -> Phrase | None:
        if self.wants_solved and inequalities.is_unsolved(tree, question):
            return say("the inequality is left unsolved")
        return super().caveat(tree, question)

    def compare(self, answer: Places, expected: Places, key: Key, explain: bool) -> Comparison:
        return point_sets.compare(answer, expected, key, self.loose_ends)

    @classmethod
    def _dimension(cls, written: Written, variables: tuple[str, ...]) -> int:
        return 1

    @classmethod
    def _counters(cls, written: Written) -> set[str]:
        return set()


@dataclass(frozen=True)
class ValuesAnswer(IntervalsAnswer):
    """Of a function, whose name may stand for the question's letter in an inequality."""

    function: str = "f"
    variable: str = "x"

    def respelt(self, text: str, question: Question) -> str:
        names = "|".join(map(re.escape, sorted({self.function, "f"} - question.names)))
        applied = rf"(?:\\left)?\( ?\\?{re.escape(self.variable)} ?(?:\\right)?\)"
        own = rf"(?<![\\A-Za-z_])(?:{names})(?:{applied}|(?![\w(]))"
        is_compared = re.search(r"[<>≤≥≠∈]|!=|\\[lgn]e|\bin\b", text)
        return super().respelt(re.sub(own, question.variables[0], text) if names and is_compared else text, question)
