"""A worked solution as plain data: every format reads this, and workers can send it to each other."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from symopt.evidence import Chain, Phrase, Step, Table, Working, listed, maths, say
from symopt.notation.prose import maths_of, pieces, tree_of
from symopt.render.advice import advice
from symopt.render.breaks import stretches

REFERENCE = "reference"  # the rule of a passage that points to an earlier part
SIGNS = {"": "", "=": "=", "≈": r"\approx", "≥": r"\ge", "becomes": r"\quad\text{becomes}\quad"}


@dataclass(frozen=True)
class Piece:
    text: str
    latex: str | None = None  # None for words


Text = tuple[Piece, ...]


@dataclass(frozen=True)
class Member:
    text: str
    terms: tuple[str, ...]  # LaTeX; a long line may break between them


@dataclass(frozen=True)
class Line:
    members: tuple[Member, ...]
    sign: str
    notes: tuple[Text, ...] = ()  # one for each member, if they stand one below the other


@dataclass(frozen=True)
class Grid:
    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]


@dataclass(frozen=True)
class Passage:
    text: Text
    shown: tuple[Line | Grid, ...] = ()
    details: tuple[Passage, ...] = ()
    rule: str = field(default="", compare=False)


@dataclass(frozen=True)
class Figure:
    format: str
    content: bytes = field(repr=False)


@dataclass(frozen=True)
class Part:
    id: str
    question: Text
    marks: float | None = None
    passages: tuple[Passage, ...] = ()
    answer: Text = ()
    is_undecided: bool = False
    figure: Figure | None = None


@dataclass(frozen=True)
class Exercise:
    id: str
    statement: tuple[Passage, ...]
    parts: tuple[Part, ...]


@dataclass(frozen=True)
class Document:
    title: str
    exercises: tuple[Exercise, ...]
    subtitle: str = ""


def text_of(thing: object) -> Text:
    found: list[Piece] = []
    for (is_maths, text), (_, latex) in zip(pieces(thing, latex=False), pieces(thing, latex=True), strict=True):
        if not is_maths and found and found[-1].latex is None:
            text = found.pop().text + text
        found.append(Piece(text, latex if is_maths else None))
    return tuple(found)


def _member(thing: object) -> Member:
    tree = None if isinstance(thing, Phrase | str) else tree_of(thing)
    terms = stretches(tree) if tree else [maths_of(thing, latex=True)]
    return Member(maths_of(thing, latex=False), tuple(terms))


def _shown(shown: Chain | Working | Table) -> Line | Grid:
    if isinstance(shown, Working):
        lines = map(_member, [shown.start, *(move.line for move in shown.moves)])
        notes = (text_of(move.note) if move.note else () for move in shown.moves)
        return Line(tuple(lines), shown.sign, ((), *notes))
    if isinstance(shown, Table):
        return Grid(tuple(map(text_of, shown.header)), tuple(tuple(map(text_of, row)) for row in shown.rows))
    if shown.label:
        return Line((_member(maths("#1 = #2", *shown.members)),), "", (text_of(shown.label),))
    members = [_member(each) for each in shown.members]
    distinct = [next(run) for _, run in itertools.groupby(members, key=lambda member: " ".join(member.terms))]
    return Line(tuple(distinct if shown.identity else members), shown.sign)


def passage(step: Step) -> Passage:
    return Passage(text_of(step.text), tuple(map(_shown, step.shown)), tuple(map(passage, step.substeps)), step.rule)


def letter(place: int) -> str:
    return (letter(place // 26 - 1) if place >= 26 else "") + chr(ord("a") + place % 26)


def referring_back(parts: Iterable[Part]) -> tuple[Part, ...]:
    """What an earlier part has shown is named, and not shown again."""
    seen: dict[Passage, int] = {}
    figures, found = set(), []
    for place, part in enumerate(parts):
        new = [each for each in dict.fromkeys(part.passages) if each not in seen]
        sources = {seen[each] for each in part.passages if each in seen}
        passages = [_reference(sources, concludes=not new), *new] if sources else new
        seen = dict.fromkeys(part.passages, place) | seen
        found.append(replace(part, passages=tuple(passages), figure=None if part.figure in figures else part.figure))
        figures.add(part.figure)
    return tuple(found)


def _reference(places: set[int], concludes: bool) -> Passage:
    names = [f"({letter(place)})" for place in sorted(places)]
    if concludes:
        return Passage(text_of(say("This was found in part #1.", names[-1])))
    text = say("Use the work of #1 #2.", "parts" if names[1:] else "part", listed(names))
    return Passage(text_of(text), rule=REFERENCE)


def at_detail(document: Document, detail: str) -> Document:
    """`full` keeps everything, `brief` the main steps, and `hint` only the first step."""

    def part(each: Part) -> Part:
        brief = tuple(replace(passage, details=()) for passage in each.passages)
        if detail == "hint":
            return replace(each, passages=hint(each.passages), answer=(), figure=None)
        return each if detail == "full" else replace(each, passages=brief)

    return replace(document, exercises=tuple(replace(e, parts=tuple(map(part, e.parts))) for e in document.exercises))


def hint(passages: tuple[Passage, ...]) -> tuple[Passage, ...]:
    """What to do next, without doing it."""
    first = next(iter(passages), None)
    if first and first.rule == REFERENCE:
        return (first, *hint(passages[1:]))
    if first and (instead := advice(first.rule, bool(first.shown))):
        return (Passage(text_of(instead)),)
    if first and first.details and first.details[0].shown and isinstance(line := first.details[0].shown[0], Line):
        unfinished = replace(line, members=line.members[:-1] or line.members)
        return (Passage(first.details[0].text, (unfinished,)),)
    return (Passage(_ended(first.text)),) if first else ()


def _ended(text: Text) -> Text:
    """A lead-in whose display is left out ends with a full stop."""
    *start, last = text
    is_lead_in = last.latex is None and last.text.endswith(":")
    return (*start, replace(last, text=last.text[:-1] + ".")) if is_lead_in else text
