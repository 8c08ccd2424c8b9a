"""A worked solution as plain data: every format reads this, and workers can send it to each other."""

from __future__ import annotations

import base64
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum

from symopt.evidence import Chain, Result, Step, Table, Working
from symopt.grading.inputs import Input
from symopt.notation.prose import maths_of, pieces


class Style(StrEnum):
    EMPHASIS = "emphasis"
    STRONG = "strong"
    CODE = "code"


@dataclass(frozen=True)
class Piece:
    text: str
    latex: str | None = None  # None for words
    styles: tuple[Style, ...] = ()


Text = tuple[Piece, ...]


@dataclass(frozen=True)
class Member:
    text: str
    latex: str


@dataclass(frozen=True)
class Line:
    members: tuple[Member, ...]
    sign: str
    notes: tuple[Text, ...] = ()  # one for each member, if they stand one below the other
    label: str = ""  # by which later steps call it, such as (1)


@dataclass(frozen=True)
class Grid:
    header: tuple[Text, ...]
    rows: tuple[tuple[Text, ...], ...]

    @property
    def columns(self) -> list[tuple[Text, ...]]:
        return list(zip(self.header, *self.rows, strict=True))


@dataclass(frozen=True)
class Items:
    items: tuple[tuple[Passage, ...], ...]
    first: int | None = None  # its number, if they are numbered


@dataclass(frozen=True)
class Code:
    lines: tuple[str, ...]


Shown = Line | Grid | Items | Code


@dataclass(frozen=True)
class Passage:
    text: Text
    shown: tuple[Shown, ...] = ()
    details: tuple[Passage, ...] = ()
    rule: str = field(default="", compare=False)
    finding: Text = ()


@dataclass(frozen=True)
class Figure:
    format: str
    content: bytes = field(repr=False)
    caption: Text  # the same for all figures of one kind and one function
    marked: Result | None = field(default=None, compare=False, repr=False)  # if others' points may join its own


@dataclass(frozen=True)
class Illustration:
    """A figure that is part of a question."""

    format: str  # png or jpeg
    data: str = field(repr=False)  # in base 64
    description: tuple[Passage, ...]

    @property
    def content(self) -> bytes:
        return base64.b64decode(self.data)

    @property
    def alt(self) -> str:
        return " ".join("".join(piece.text for piece in text) for text in texts_in(self.description))


@dataclass(frozen=True)
class Option:
    label: str  # such as (A) or true, which is also the answer that chooses it
    text: tuple[Passage, ...]  # nothing, if the label says it all


@dataclass(frozen=True)
class Part:
    id: str
    question: tuple[Passage, ...]
    marks: float | None = None
    passages: tuple[Passage, ...] = ()
    answer: Text = ()
    is_undecided: bool = False
    figure: Figure | None = None
    input: Input = Input.TEXT
    options: tuple[Option, ...] = ()
    illustration: Illustration | None = None

    @property
    def asked(self) -> tuple[Passage, ...]:
        """The question with its options, for a page that has no buttons."""
        return (*self.question, *listed_options(self.options))


@dataclass(frozen=True)
class Exercise:
    id: str
    statement: tuple[Passage, ...]
    parts: tuple[Part, ...]
    illustration: Illustration | None = None

    @property
    def illustrations(self) -> list[Illustration]:
        return [each for each in (self.illustration, *(part.illustration for part in self.parts)) if each]


@dataclass(frozen=True)
class Document:
    title: str
    exercises: tuple[Exercise, ...]
    subtitle: str = ""
    is_paper: bool = False  # it leaves room for answers, and has its subtitle on every page


def text_of(thing: object) -> Text:
    found: list[Piece] = []
    for (is_maths, text), (_, latex) in zip(pieces(thing, latex=False), pieces(thing, latex=True), strict=True):
        if not is_maths and found and found[-1].latex is None:
            text = found.pop().text + text
        found.append(Piece(text, latex if is_maths else None))
    return tuple(found)


def _member(thing: object) -> Member:
    return Member(maths_of(thing, latex=False), maths_of(thing, latex=True))


def _shown(shown: Chain | Working | Table) -> Line | Grid:
    if isinstance(shown, Working):
        lines = map(_member, [shown.start, *(move.line for move in shown.moves)])
        notes = (text_of(move.note) if move.note else () for move in shown.moves)
        return Line(tuple(lines), shown.sign, ((), *notes))
    if isinstance(shown, Table):
        return Grid(tuple(map(text_of, shown.header)), tuple(tuple(map(text_of, row)) for row in shown.rows))
    members = [_member(each) for each in shown.members]
    distinct = [next(run) for _, run in itertools.groupby(members, key=lambda member: member.latex)]
    return Line(tuple(distinct if shown.identity else members), shown.sign, label=shown.label)


def listed_options(options: Iterable[Option]) -> tuple[Passage, ...]:
    return tuple(
        each if place else replace(each, text=(Piece(f"{option.label} "), *each.text))
        for option in options
        for place, each in enumerate(option.text)
    )


def paragraph(thing: object) -> tuple[Passage, ...]:
    return (Passage(text_of(thing)),)


def continued(passages: tuple[Passage, ...], words: str) -> tuple[Passage, ...]:
    """The words go on in the last paragraph, or in a new one after a display."""
    if not passages or passages[-1].shown:
        return (*passages, Passage((Piece(words.lstrip()),)))
    return (*passages[:-1], Passage((*passages[-1].text, Piece(words))))


def passage(step: Step) -> Passage:
    shown, details = tuple(map(_shown, step.shown)), tuple(map(passage, step.substeps))
    return Passage(text_of(step.text), shown, details, step.rule, text_of(step.finding) if step.finding else ())


def letter(place: int) -> str:
    return (letter(place // 26 - 1) if place >= 26 else "") + chr(ord("a") + place % 26)


def texts_in(passages: Iterable[Passage]) -> Iterator[Text]:
    """Every sentence, table cell and line of code."""
    for each in passages:
        yield each.text
        for shown in each.shown:
            match shown:
                case Grid(header, rows):
                    yield from itertools.chain(header, *rows)
                case Items(items):
                    yield from texts_in(itertools.chain(*items))
                case Code(lines):
                    yield tuple(map(Piece, lines))
