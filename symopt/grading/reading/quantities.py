"""Answers that come with units: taking those off the text, and converting what is left."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from symopt.evidence import PastLimit, Undecided, Unreadable, Unsettled, say
from symopt.grading import numbers
from symopt.grading.answers import CaseTable, Places, Value, Word, Wrong, formulas_in, with_formulas
from symopt.grading.channels import Channel
from symopt.grading.questions import Question
from symopt.grading.reading.readings import Reading, Readings
from symopt.grading.units import LONGEST, SYMBOLS, Units, units_in
from symopt.notation import tree as t
from symopt.notation.tree import Node

_DELIMITED = re.compile(r"(?<!\\)\$\$?((?:[^$\\]|\\.)*[^$\\\s])\$\$?(?!\d)|\\\((.*?)\\\)")
_MONEY = re.compile(r"(\\?\$|€)\s*(-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d*)\.?\d+|\(.*\))")
_SUM_OF_MONEY = re.compile(r"(\\?\$|€)\s*(-?\d{1,3}(?:(?:,|\{,\})\d{3})+(?!\d)(?:\.\d+)?)")
_END = re.compile(r"\.?\s*$|\s*(?:[,;=≈\n]|\\approx|(?<=\s)(?:and|or|at|when|by|for|if|to)\s)|(?P<bracket>[)\]])")
_START = re.compile(r"(?<=[\w)\]}|!'²³])(?:\s*(?=[/°%$€¢(\[\\~^℃℉])|\s+|(?<=[\d)\]}π])(?=[A-Za-zµμ]))")
_TAKES_NO_UNITS = re.compile(r"(?:sin|cos|tan|sec|csc|cot)\s*\(?[\d.]+$|\b(?:and|or|at|when|for|if|the)$")
_AT_A_POINT = re.compile(r"\b(?:at|when) \w+ ?=")
_TWO_VALUES = re.compile(r"\d.*(?:[,;]|\b(?:and|or|at|when)\b)")
_UNITS_BEFORE_MORE = re.compile(r"\d\s*([A-Za-z][\w/^]*) +\(?(?:[A-Za-z]{2}|\d)")  # 3 m to the left; 2 min 24 s
_MEASURE = r"[\d.]+(?: ?[a-z]{1,2})?"
_SEVERAL_MEASURES = re.compile(rf"\s*(?:\d+(?::\d\d)+|{_MEASURE}(?: (?:x|by) {_MEASURE}){{2}})[\sa-z]*")
_SMALL_SYMBOLS = {each.lower() for each in (*SYMBOLS, "C", "F")}  # degrees may lack their sign


@dataclass(frozen=True)
class _Run:
    start: int
    end: int
    units: Units


def read_quantity(text: str, wanted: Units, question: Question, read: Callable[[str], Readings]) -> Readings:
    """A letter of the exercise is that letter. If the answer is right only with it as a unit, a person decides."""
    usual = _with_money_behind(_DELIMITED.sub(lambda found: found[1] or found[2] or "", text))
    if _SEVERAL_MEASURES.fullmatch(usual):
        return _for_a_person(text, "it may give several measures, such as minutes and seconds, or each side of a box")
    plain = list(_runs(usual, lambda written, units: _are_plainly_units(written, units, wanted, question)))
    eager = list(_runs(usual, lambda _, units: units.factor_to(wanted) is not None))
    may_be_a_minimum = any("min" in usual[run.start : run.end] for run in plain)

    def reading(runs: list[_Run]) -> Readings:
        return _converted(usual, runs, wanted, question, read) if runs else _checked(read(text), question)

    def rivals() -> Iterator[Reading]:
        for runs in (each for each in (eager, []) if each != plain and (each or may_be_a_minimum)):
            with suppress(Unreadable):
                yield replace(reading(runs).first, is_usual=False)

    try:
        found = reading(plain)
    except Unreadable:  # as "a local min" is without its last word
        try:
            found = reading([])
        except Unreadable as error:
            if isinstance(error, PastLimit) or not any(map(units_in, _UNITS_BEFORE_MORE.findall(usual))):
                raise
            return _for_a_person(text, "it goes on after its units")
    return replace(found, _rest=itertools.chain(found.others, rivals()))


def holds_units(text: str, wanted: Units, names: frozenset[str]) -> bool:
    """Such as could stand for those that are wanted. The exercise's own letters are none."""
    return any(_runs(text, lambda written, units: written.strip() not in names and units.factor_to(wanted) is not None))


def _for_a_person(text: str, reason: str) -> Readings:
    return Readings(text, Channel.DIRECT, Reading(fault=Undecided(reason=say(reason))), iter(()))


def _with_money_behind(text: str) -> str:
    text = _SUM_OF_MONEY.sub(lambda found: found[1] + re.sub("[{,}]", "", found[2]), text)
    return _MONEY.sub(r"\2 \1", text)


def _runs(text: str, are_meant: Callable[[str, Units], bool]) -> Iterator[_Run]:
    """The longest units before each end of a value."""
    done = 0
    for end in _END.finditer(text):
        if end["bracket"] and not done:  # as in sin(30°), unless it closes a list of quantities
            continue
        for start in _START.finditer(text, max(done, end.start() - LONGEST), end.start()):
            written = text[start.start() : end.start()]
            units = units_in(re.sub(r"^\s*\[(.*)\]$", r"\1", written))
            if units and are_meant(written, units) and not _TAKES_NO_UNITS.search(text[: start.start()]):
                done = end.start()
                yield _Run(start.start(), done, units)
                break


def _are_plainly_units(written: str, units: Units, wanted: Units, question: Question) -> bool:
    first = re.match(r"[\s/(\[]*([A-Za-z]*)", written)
    if first and first[1] and set(first[1]) <= question.names:
        return False
    return written.strip(" ()") != "min" or units.factor_to(wanted) is not None  # or it is a minimum


def _converted(
    text: str, runs: list[_Run], wanted: Units, question: Question, read: Callable[[str], Readings]
) -> Readings:
    given, aside = runs[0].units, _AT_A_POINT.search(text, runs[0].end)
    for run in reversed(runs):
        text = text[: run.start] + text[run.end :]
    if aside:  # the point in `1250 m^2 at x = 25 m` has units of its own
        runs = [run for run in runs if run.end <= aside.start() or run.units.factor_to(wanted) is not None]
    found, factor = _checked(read(text), question), given.factor_to(wanted)

    def failing(fault: Wrong | Undecided) -> Readings:
        return replace(found, first=Reading(tree=found.first.tree, fault=fault), _rest=iter(()))

    if any(run.units.factor_to(given) != t.ONE for run in runs):
        return failing(Undecided(reason=say("it gives values in several different units")))
    if given.is_doubtful_as(wanted):
        return failing(Undecided(reason=say("its units may or may not stand for those that were asked for")))
    if factor == t.ONE:
        return found
    if len(runs) == 1 and _TWO_VALUES.search(re.sub(r"[(\[{].*[)\]}]", "", text)):
        return failing(Undecided(reason=say("it is not certain which of its values the units belong to")))
    if factor is None:
        hint = say("these units measure another kind of quantity")
        return failing(Wrong(witness=hint, hint=hint, codes=("units",)))
    others = (_scaled_reading(each, factor) for each in found.others)
    return replace(found, first=_scaled_reading(found.first, factor), _rest=others)


def _checked(found: Readings, question: Question) -> Readings:
    """Letters that are left over may be units that were not understood, as in `2 h 30 min` or `6 M/S`."""
    first = found.first
    typed = [first.tree] if first.tree else []
    trees = typed if first.value is None else formulas_in(first.value)
    stray = {name for tree in trees for name in t.names(tree) - question.kind.own_letters(tree, question)}
    known = question.names | ({question.function.name} if question.function else set())
    if not any(name.lower() in _SMALL_SYMBOLS for name in stray - known):
        return found
    doubt = Undecided(reason=say("it holds letters that may be units, and they could not be understood"))
    return replace(found, first=Reading(tree=first.tree, fault=doubt))


def _scaled_reading(reading: Reading, factor: Node) -> Reading:
    if reading.value is None:
        return reading
    try:
        return replace(reading, value=scaled(reading.value, factor), as_typed=(reading.value, factor))
    except Unsettled as error:
        return Reading(tree=reading.tree, fault=Undecided(reason=error.reason))


def scaled(value: Value, factor: Node) -> Value:
    match value:
        case Node():
            return _times(value, factor)
        case Word():
            return value
        case Places(loci=(), curves=()):
            return with_formulas(value, lambda tree: _times(tree, factor))
        case CaseTable(values):
            return replace(value, values=tuple(scaled(each, factor) for each in values))
    raise Unsettled("an answer of this kind is not converted to other units")


def _times(tree: Node, factor: Node) -> Node:
    match tree:
        case t.Matrix(entries):
            return replace(tree, entries=tuple(_times(each, factor) for each in entries))
        case t.Cases(values):
            return replace(tree, values=tuple(_times(each, factor) for each in values))
        case t.Relation() | t.Joined() | t.Group():
            raise Unsettled("an answer of this kind is not converted to other units")
    if numbers.infinite(tree):
        return tree
    size, ratio = t.rational(tree), t.rational(factor)
    return t.Product((factor, tree)) if size is None or ratio is None else t.number(size * ratio)
