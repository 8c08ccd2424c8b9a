"""A worked solution as plain data: every format reads this, and workers can send it to each other."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field

from symopt.evidence import Chain, Phrase, Step, Table, Working, maths
from symopt.notation.prose import maths_of, pieces, tree_of
from symopt.render.breaks import stretches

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
