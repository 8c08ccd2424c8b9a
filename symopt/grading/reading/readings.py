"""Every plausible reading of a student's text, the likeliest first."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

from symopt.caching import cached_property
from symopt.evidence import PastLimit, Phrase, Refuted, Undecided, UnknownLatex, Unreadable, Unsettled, say
from symopt.grading.answers import CaseTable, Claim, Value, described
from symopt.grading.channels import Channel
from symopt.grading.questions import Question
from symopt.grading.reading import cases, damage, remarks, spellings
from symopt.notation import input_limits
from symopt.notation.prose import plain
from symopt.notation.tree import Node


@dataclass(frozen=True)
class Reading:
    value: Value | None = None
    tree: Node | None = None
    fault: Refuted | Undecided | None = None  # why it has no value: it is another kind of thing, or is not certain
    caveat: Phrase | None = None  # why a person must look even if the value is right
    claim: Claim | None = None
    is_usual: bool = False  # it follows a convention that is as common as the first reading's
    is_offered: bool = False  # the notation itself may mean it, so a student who can be asked is asked
    as_typed: tuple[Value, Node] | None = None  # in other units: the value in those, and the factor that converts it

    def doubted(self, caveat: Phrase | None) -> Reading:
        return replace(self, caveat=caveat) if caveat else self

    @property
    def described(self) -> object:
        return self.tree if self.value is None else described(self.value)


@dataclass
class Readings:
    text: str
    channel: Channel
    first: Reading
    _rest: Iterator[Reading] = field(repr=False)

    @cached_property
    def others(self) -> list[Reading]:
        """Worked out only when the first one is not right."""
        known: dict[Value | None, Reading] = {self.first.value: self.first}
        for reading in self._rest:
            if reading.value is not None:
                known.setdefault(reading.value, reading)
        return sorted(list(known.values())[1:], key=lambda reading: not reading.is_usual)

    @property
    def shown(self) -> str:
        return plain(self.first.described or self.text)

    @property
    def choices(self) -> dict[str, Reading]:
        """By how they are shown. There are none for a text that has one meaning."""
        offered = [each for each in self.others if each.is_offered]
        found: dict[str, Reading] = {}
        for reading in (each for each in [self.first, *offered] if offered and each.described):
            found.setdefault(plain(reading.described), reading)
        return found if list(found.values()) != [self.first] else {}

    def narrowed_to(self, chosen: str) -> Readings:
        if (reading := self.first if chosen == self.shown else self.choices.get(chosen)) is None:
            raise Unsettled("the student chose the reading #1, which the text does not have now", chosen)
        return Readings(self.text, self.channel, reading, iter(()))


def read_answer(text: str, question: Question, channel: Channel = Channel.DIRECT) -> Readings:
    """Raises `Unreadable` for a text that has no reading."""
    if only := question.kind.verbatim(text, channel):
        return Readings(text, channel, only, iter(()))
    if len(text) > input_limits.ANSWER_LENGTH:
        raise PastLimit(f"the text is longer than {input_limits.ANSWER_LENGTH} characters")
    if question.units:
        from symopt.grading.reading.quantities import read_quantity

        bare = replace(question, units=None)
        found = read_quantity(text, question.units, bare, lambda rest: read_answer(rest, bare, channel))
        return replace(found, text=text)
    if (rows := cases.rows_in(text, question)) and (table := _of_rows(rows, text, question, channel)):
        return table
    usual = question.kind.respelt(spellings.squeezed(text), question)
    literal, rewritten = _of_text(usual, question), _of_rewrites(usual, question, channel)
    try:
        first = next(literal)
    except Unsettled as error:
        first = Reading(fault=Undecided(reason=error.reason))
    except (PastLimit, UnknownLatex):
        raise
    except Unreadable as error:
        guess = next((each for each in rewritten if each.value is not None), None)
        if guess is None or guess.value is None:
            raise
        reason = say("it could not be read (#1), but may mean #2", error.problem, described(guess.value))
        first, literal = (
            Reading(fault=Undecided(reason=reason)),
            iter([replace(guess, is_usual=False, is_offered=True)]),
        )
    if not first.caveat and channel and (caveat := damage.caveat(usual, channel, question.names)):
        first = replace(first, caveat=say(caveat))
    return Readings(text, channel, first, itertools.chain(literal, rewritten))


def _of_rows(rows: cases.Rows, text: str, question: Question, channel: Channel) -> Readings | None:
    """Each row is read as an answer of its own. None if that fails, so that the text may be no table."""
    try:
        parts = [read_answer(each, question, channel) for each in rows.texts]
    except Unreadable:
        return None
    firsts = [each.first for each in parts]

    def table(readings: list[Reading], is_ordered: bool = False) -> Reading:
        if faulty := next((each for each in readings if each.value is None), None):
            return Reading(fault=faulty.fault)
        values = tuple(each.value for each in readings if each.value is not None)
        caveats = (each.caveat or (say("a case adds a claim of its own") if each.claim else None) for each in readings)
        return Reading(
            question.kind.of_cases(CaseTable(values, rows.conditions, is_ordered)),
            caveat=next(filter(None, caveats), None),
        )

    def others() -> Iterator[Reading]:
        yield replace(table(firsts, is_ordered=True), is_usual=rows.says_else)
        for n, part in enumerate(parts):
            for other in part.others:
                changed = table([*firsts[:n], other, *firsts[n + 1 :]])
                yield replace(changed, is_usual=other.is_usual, is_offered=other.is_offered)

    return Readings(text, channel, table(firsts), others())


def _of_rewrites(text: str, question: Question, channel: Channel) -> Iterator[Reading]:
    for cased in dict.fromkeys([text, spellings.in_small_letters(text, question)]):
        meanings = [*spellings.other_meanings(cased, question), *([cased] if cased != text else [])]
        for meaning in meanings:
            with suppress(Unreadable, Unsettled):
                yield from (replace(each, is_usual=False, is_offered=False) for each in _of_text(meaning, question))
        for original in damage.originals(cased, channel):
            with suppress(Unreadable, Unsettled):
                yield next(_of_text(original, question))


def _of_text(text: str, question: Question) -> Iterator[Reading]:
    yield from question.kind.read(remarks.without_opening(text, question), question)
