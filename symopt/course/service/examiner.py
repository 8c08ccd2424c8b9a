"""The one route from a question to its result, its key and its marks. It works in the process that calls it."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TypeVar

from symopt.asks.base import Ask, trap_code
from symopt.asks.cases.result import ByCases
from symopt.asks.hiding import blind
from symopt.asks.subjects import Subject
from symopt.asks.traps import trap_faults, trap_values
from symopt.caching import cached_property
from symopt.course.cells import Cell
from symopt.course.service import authored
from symopt.course.sheets.sheet import Exercise
from symopt.course.sheets.variants import Variant
from symopt.evidence import InputError, PastLimit, Result, Undecided, UnknownLatex, Unreadable, Unsettled, say
from symopt.grading import marking, policy
from symopt.grading.answers import Value
from symopt.grading.channels import Channel
from symopt.grading.inputs import Input
from symopt.grading.keys import Key
from symopt.grading.marking import Mark, Verdict, for_review
from symopt.grading.reading.readings import Readings, read_answer
from symopt.notation.prose import plain
from symopt.reals.compare.equality import Equal
from symopt.render import terminal
from symopt.render.authored.prose import authors_text
from symopt.render.document import Text, text_of
from symopt.render.hints import Hint, ladder
from symopt.render.spoilers import Secret

T = TypeVar("T")
KEPT_KEYS = 4096  # in each process, from any number of sheets
MOST_CHOICES = 4


@dataclass(frozen=True)
class Preview:
    """How an answer is read. It is empty if the answer is blank, or only a person can read it."""

    read_as: str | None = None
    typeset: Text = ()
    choices: tuple[tuple[str, Text], ...] = ()  # where it has several readings: each as `Cell.reading`, and typeset
    is_doubtful: bool = False  # its meaning is not certain, so a person may have to mark it
    problem: str | None = None  # why it cannot be read
    place: tuple[str, str] | None = None  # of the problem: the text before it, and from there on


@dataclass(frozen=True, eq=False)
class Examiner:
    """Of one question, which it solves once. Raises `InputError` where that cannot be asked."""

    ask: Ask
    subject: Subject
    name: str = ""

    @cached_property
    def result(self) -> Result:
        return self._or_undecided(lambda: self.ask.result(self.subject))

    @cached_property
    def outcome(self) -> Key | Result:
        """The key; or else the result of a part that takes no answer, or why there is no key."""
        if isinstance(self.result, Undecided) or not self.ask.is_graded or self.ask.input is Input.ESSAY:
            return self.result
        return self._or_undecided(self._key)

    def _key(self) -> Key:
        key = self.result.key if isinstance(self.result, ByCases) else self.ask.key(self.subject, self.result)
        return replace(key, question=self.ask.as_set(key.question, self.subject))

    @cached_property
    def _traps(self) -> list[Value]:
        return trap_values(self.ask, self.subject)

    def faults(self) -> list[str]:
        """In what the author has added to the key."""
        if self.key is None:
            return []
        return [*self.ask.faults(self.subject, self.key), *trap_faults(self._traps, self.key)]

    @property
    def key(self) -> Key | None:
        return self.outcome if isinstance(self.outcome, Key) else None

    @cached_property
    def secret(self) -> Secret:
        if self.subject.is_hidden:
            return Secret(self.result, self.key, is_hidden=True)
        return Secret(self.result, self.key, self.ask.question(self.subject))

    def hints(self, others: Sequence[Secret] = ()) -> tuple[Hint, ...]:
        return ladder(self.secret, self.ask.idea(), others)

    def _or_undecided(self, work: Callable[[], T]) -> T | Undecided:
        try:
            return work()
        except (InputError, MemoryError):
            raise
        except Unsettled as error:
            return Undecided(reason=error.reason)
        except Exception as error:  # our own bug must not cost the rest of the sheet
            message = "symopt failed on %s, which is left undecided. Please report this."
            logging.getLogger("symopt").exception(message, self.name or self.ask.ask)
            return Undecided(reason=say("symopt failed on this part (#1): please report it", type(error).__name__))

    def read(self, cell: Cell) -> Preview:
        """Students see this at once, so it solves nothing: even a failure would tell them something of the key."""
        self._require_graded()
        if cell.doubt or marking.is_blank(cell.text) or self.ask.input is Input.ESSAY:
            return Preview()
        try:
            own = self.ask.as_set(self.ask.expects(self.subject), self.subject)
            question = blind(own, self.subject) if self.subject.is_hidden else own
            return _preview(read_answer(cell.text, question, cell.channel)) if question else Preview()
        except (PastLimit, UnknownLatex):
            return Preview()
        except Unreadable as error:
            at = error.position
            return Preview(problem=error.problem, place=None if at is None else (error.text[:at], error.text[at:]))

    def mark(self, cell: Cell) -> tuple[Readings | None, Mark]:
        self._require_graded()
        key = self.outcome
        if cell.doubt:
            return None, for_review(cell.doubt)
        if self.ask.input is Input.ESSAY:
            return None, _of_essay(cell)
        if isinstance(key, Undecided):
            return None, without_key(cell, plain(key.reason))
        assert isinstance(key, Key)
        readings, mark = marking.read_and_mark(cell.text, key, cell.channel, cell.reading)
        if self.subject.is_hidden and mark.read_as:
            mark = replace(mark, read_as=cell.reading or self.read(cell).read_as)
        if readings and mark.verdict is Verdict.INCORRECT and "unevaluated" not in mark.mistakes:
            mark = self._trapped(readings, mark, key)
        return readings, mark

    def _trapped(self, readings: Readings, wrong: Mark, key: Key) -> Mark:
        """A trap's own credit takes the place of that for any mistake that symopt has named."""
        for place, (trap, value) in enumerate(zip(self.ask.traps, self._traps, strict=True)):
            found = policy.judge(readings, key.expecting(value))
            if isinstance(found, Undecided) and trap.credit:
                return for_review(f"it is not the key, but may be trap {place + 1}, which earns credit", wrong.read_as)
            if isinstance(found, Equal):
                lines = terminal.passages(authors_text(trap.feedback, self.subject.given).passages)
                feedback = " ".join(["Not correct.", *" ".join(lines).split()]) if trap.feedback else wrong.feedback
                named = wrong.mistakes if trap.credit is None else []
                return replace(wrong, feedback=feedback, mistakes=[trap_code(place), *named])
        return wrong

    def _require_graded(self) -> None:
        if not self.ask.is_graded:
            raise InputError("it is only worked, and takes no answer")


def _preview(readings: Readings) -> Preview:
    first = readings.first
    choices = tuple((shown, text_of(each.described)) for shown, each in list(readings.choices.items())[:MOST_CHOICES])
    is_doubtful = bool(first.caveat) or isinstance(first.fault, Undecided)
    return Preview(readings.shown, text_of(first.described) if first.described else (), choices, is_doubtful)


def _of_essay(cell: Cell) -> Mark:
    if marking.is_blank(cell.text):
        return Mark(Verdict.BLANK, feedback=marking.NO_ANSWER)
    warning = ". This download cuts an answer off at a <: if text seems to be missing, look at the quiz itself"
    return for_review("a person marks this part" + (warning if Channel.STRIPS_TAGS in cell.channel else ""))


def without_key(cell: Cell, reason: str) -> Mark:
    if marking.is_blank(cell.text) and not cell.doubt:
        return Mark(Verdict.BLANK, feedback=marking.NO_ANSWER)
    return for_review(f"the key is undecided: {reason}")


@lru_cache(maxsize=KEPT_KEYS)
def examiner_of(exercise: Exercise, part: str, variant: Variant) -> Examiner:
    return Examiner(authored.as_printed(exercise.parts[part], variant), exercise.subject(variant), part)
