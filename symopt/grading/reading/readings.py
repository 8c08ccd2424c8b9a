"""Every plausible reading of a student's text, the likeliest first."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from symopt.evidence import InputError, PastLimit, Phrase, Refuted, Undecided, UnknownLatex, Unreadable, Unsettled, say
from symopt.grading.answers import Claim, Kinds, Misshapen, Places, Value, described, places_in, union
from symopt.grading.channels import Channel
from symopt.grading.questions import SETS, Question, Shape
from symopt.grading.reading import (
    alternatives,
    damage,
    function_values,
    inequalities,
    labels,
    own_function,
    remarks,
    separators,
    spellings,
    words,
)
from symopt.grading.reading.meanings import value_of
from symopt.grading.reading.places import COUNTERS, Habit, PlaceReader, is_about_a_derivative
from symopt.notation import input_limits
from symopt.notation import tree as t
from symopt.notation.lexer import Choices
from symopt.notation.names import Vocabulary
from symopt.notation.prose import plain
from symopt.notation.reader import read, second_readings
from symopt.notation.tree import Node

MOST_READINGS_OF_A_PLACE = 12


@dataclass(frozen=True)
class Reading:
    value: Value | None = None
    tree: Node | None = None
    fault: Refuted | Undecided | None = None  # why it has no value: it is another kind of thing, or is not certain
    caveat: Phrase | None = None  # why a person must look even if the value is right
    claim: Claim | None = None
    is_usual: bool = False  # it follows a convention that is as common as the first reading's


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
        first = self.first
        return plain(described(first.value) if first.value is not None else first.tree or self.text)


def read_answer(text: str, question: Question, channel: Channel = Channel.DIRECT) -> Readings:
    """Raises `Unreadable` for a text that has no reading."""
    if len(text) > input_limits.ANSWER_LENGTH:
        raise PastLimit(f"the text is longer than {input_limits.ANSWER_LENGTH} characters")
    usual = spellings.in_usual_spelling(text, question)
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
        first, literal = Reading(fault=Undecided(reason=reason)), iter([replace(guess, is_usual=False)])
    if not first.caveat and channel and (caveat := damage.caveat(usual, channel, question.names)):
        first = replace(first, caveat=say(caveat))
    return Readings(text, channel, first, itertools.chain(literal, rewritten))


def read_tree(tree: Node, question: Question) -> Readings:
    return Readings(plain(tree), Channel.DIRECT, _reading(tree, question), iter(()))


def vocabulary_for(text: str, question: Question) -> Vocabulary:
    has_points = question.shape in (*SETS, Shape.KINDS)
    definitions = own_function.definitions(text, question)
    counters = frozenset(COUNTERS if has_points else ())
    return Vocabulary(question.names, 0, False, has_points, definitions, bool(question.iterate), counters)


def _of_rewrites(text: str, question: Question, channel: Channel) -> Iterator[Reading]:
    for cased in dict.fromkeys([text, spellings.in_small_letters(text, question)]):
        meanings = [*spellings.other_meanings(cased, question), *([cased] if cased != text else [])]
        for meaning in meanings:
            with suppress(Unreadable, Unsettled):
                yield from (replace(each, is_usual=False) for each in _of_text(meaning, question))
        for original in damage.originals(cased, channel):
            with suppress(Unreadable, Unsettled):
                yield next(_of_text(original, question))


def _of_text(text: str, question: Question) -> Iterator[Reading]:
    """Only the first reading can raise."""
    text = remarks.without_opening(text, question)
    if question.shape is Shape.WORD:
        yield Reading(words.read_word(text, question.topic))
        return
    text, caveat = (text, None) if question.shape is Shape.KINDS else remarks.without_preamble(text, question)
    text, names_an_end = remarks.without_remarks(text, question)
    for reading in _of_bare_text(text, question):
        is_checked = names_an_end and question.function and isinstance(reading.value, Places)
        if is_checked and not remarks.has_point_on_edge(places_in(reading.value or ()), question):
            caveat = caveat or say("it calls a point an end of the domain, and none is")
        yield replace(reading, caveat=caveat) if caveat else reading


def _of_bare_text(text: str, question: Question) -> Iterator[Reading]:
    if (said := words.value_in(text, question)) is not None:
        yield Reading(said)
    elif question.shape is Shape.KINDS:
        yield from _of_kinds(text, question)
    else:
        try:
            yield from _of_equations(text, question)
        except Unreadable:
            if question.shape not in (Shape.SET, Shape.POINTS) or not words.names_a_kind(text):
                raise
            yield from _of_points_with_kinds(text, question)


def _of_kinds(text: str, question: Question) -> Iterator[Reading]:
    """The first reading of each place; then the next one of a single place, and of all at once."""
    parts, about_places = words.split_kinds(text), replace(question, shape=Shape.SET)
    if not parts[0][0]:
        yield Reading(((None, parts[0][1]),))
        return

    def joined(chosen: list[Reading]) -> Reading:
        for each in chosen:
            if each.caveat or (each.tree and is_about_a_derivative(each.tree)):
                return Reading(fault=Undecided(reason=say(function_values.UNCONFIRMED)))
            if not isinstance(each.value, Places):
                return replace(each, tree=None)
        kinds: Kinds = tuple((places_in(r.value or ()), kind) for r, (_, kind) in zip(chosen, parts, strict=True))
        return Reading(kinds)

    options = [_of_equations(place, about_places) for place, _ in parts]
    firsts = [next(each) for each in options]
    yield joined(firsts)
    seconds = [
        [r for r in itertools.islice(each, MOST_READINGS_OF_A_PLACE) if r.value not in (None, first.value)]
        for each, first in zip(options, firsts, strict=True)
    ]
    choices = ([first, *others] for first, others in zip(firsts, seconds, strict=True))
    for chosen in itertools.islice(itertools.product(*choices), 1, 100):
        is_usual = all(each.is_usual or each is first for each, first in zip(chosen, firsts, strict=True))
        yield replace(joined(list(chosen)), is_usual=is_usual)


def _of_points_with_kinds(text: str, question: Question) -> Iterator[Reading]:
    """`x = 1 (min)`, where only the points were asked for."""
    for reading in _of_kinds(text, question):
        if not isinstance(kinds := reading.value, tuple):
            yield reading
        elif any(places is None for places, _ in kinds):
            yield Reading(fault=Undecided(reason=say("it names a kind of point, and no point could be read in it")))
        else:
            yield replace(reading, value=places_in(kinds), claim=kinds)
            for word in dict.fromkeys(kind.word for _, kind in kinds):  # the minimum at 1, and the maximum at -1
                yield Reading(union(places for places, kind in kinds if places and kind.word == word))


def _of_equations(text: str, question: Question) -> Iterator[Reading]:
    """What looks like a new equation, as in `y=2x=1`, may just as well be a factor."""
    known = vocabulary_for(text, question)
    parted, spaced = (separators.with_commas_between_equations(text, question, known, each) for each in (True, False))
    yield from _of_maths(parted, question, known)
    for other in dict.fromkeys(each for each in (spaced, text) if each != parted):
        with suppress(Unreadable):
            yield replace(next(_of_maths(other, question, known)), is_usual=other == spaced)


def _of_maths(text: str, question: Question, known: Vocabulary) -> Iterator[Reading]:
    text, *rivals = spellings.of_lists(text, question)
    choices = Choices()
    tree = read(text, known, choices)
    if question.shape is Shape.INTERVAL and "U" not in question.names and "U" in t.names(tree):
        raise Unreadable("an interval is missing next to this U", text, text.rindex("U"))
    yield from _of_tree(tree, question)
    for other in second_readings(text, known, choices.places):
        yield from (replace(each, is_usual=False) for each in _of_tree(other, question))
    for rival in rivals:
        with suppress(Unreadable):
            yield _reading(read(rival, known), question)


def _of_tree(tree: Node, question: Question) -> Iterator[Reading]:
    with_heights = Reading()
    if function_values.may_be_given(tree, question):
        with_heights = _valued(tree, question, partial(function_values.set_aside, question=question))
    if with_heights.value is not None:
        yield with_heights
    yield replace(_reading(tree, question), is_usual=with_heights.value is not None)
    if question.shape in SETS:
        if sum(isinstance(each, t.PlusMinus) for each in t.walk(tree)) > 1:
            yield replace(_reading(tree, question, PlaceReader(question, Habit.SEPARATE_SIGNS).read), is_usual=True)
        yield from (_reading(tree, question, reader.read) for reader in alternatives.place_readers(question))
    yield from (_reading(other, question) for other in alternatives.trees(tree, question))


def _reading(tree: Node, question: Question, meaning: Callable[[Node], Value] | None = None) -> Reading:
    found = _valued(tree, question, meaning or partial(value_of, question=question))
    caveat = found.tree and not found.caveat and labels.misnomer(found.tree, question)
    return replace(found, caveat=caveat) if caveat else found


def _valued(tree: Node, question: Question, meaning: Callable[[Node], Value]) -> Reading:
    node, caveat = remarks.without_roundings(tree, question)
    try:
        value, remainder = meaning(node), None
    except Misshapen as error:
        return Reading(tree=node, fault=error.fault)
    except Unsettled as error:
        return Reading(tree=node, fault=Undecided(reason=error.reason))
    except InputError as error:
        return Reading(tree=node, fault=Undecided(reason=say("#1", str(error))))
    if isinstance(value, Node):
        value, remainder = remarks.without_remainder(value, question)
    if question.wants_solved and inequalities.is_unsolved(node, question):
        caveat = say("the inequality is left unsolved")
    return Reading(value, node, caveat=caveat, claim=remainder)
