"""Documents as plain text, for a terminal."""

from __future__ import annotations

import itertools
import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator

from symopt.evidence import harmless
from symopt.notation.names import GREEK_LETTERS
from symopt.render.document import (
    Code,
    Document,
    Grid,
    Illustration,
    Items,
    Line,
    Part,
    Passage,
    Shown,
    Text,
    continued,
    letter,
    listed_options,
)

WIDEST = 110
LONGEST_UNBROKEN = 30
SHORT_HEAD = 12  # such as f(x), which gets no line of its own
LONGEST_LABEL = 24  # a longer start of some working has a line to itself
_TIE = "\N{NO-BREAK SPACE}"
# The reader takes each of these too, so a formula can still be pasted back.
_SYMBOLS = {name: symbol for symbol, name in reversed(GREEK_LETTERS.items())}
_SYMBOLS |= {"d" + name: "d" + _SYMBOLS[name] for name in ("theta", "phi", "alpha")}  # as in an integral
_SYMBOLS |= {"oo": "∞", "<=": "≤", ">=": "≥", "!=": "≠"}
_BRACKETED = re.compile(r"[(\[](?:[^()\[\]]|\([^()]*\))*[)\]]")


def _with_symbols(formula: str) -> str:
    return re.sub(r"\\?[A-Za-z]+|[<>!]=", lambda found: _SYMBOLS.get(found[0], found[0]), harmless(formula))


def _tied(formula: str) -> str:
    """A short formula stays on one line. A long one breaks before a sign, and not within short brackets."""
    if len(formula) <= LONGEST_UNBROKEN:
        return formula.replace(" ", _TIE)
    formula = _BRACKETED.sub(lambda found: found[0][0] + _tied(found[0][1:-1]) + found[0][-1], formula)
    formula = re.sub(rf"^(\S{{1,{SHORT_HEAD}}}) (?==)", rf"\1{_TIE}", formula)
    return re.sub(r"(?<=\s[-+=<>≤≥≠≈]) ", _TIE, formula)


def _formula(text: str) -> str:
    return _tied(_with_symbols(text))


def _sentence(text: Text) -> str:
    return "".join(harmless(piece.text) if piece.latex is None else _formula(piece.text) for piece in text)


def plain(text: Text) -> str:
    return _sentence(text).replace(_TIE, " ")


def _width() -> int:
    return min(WIDEST, shutil.get_terminal_size().columns)


def _wrapped(text: str, first: str, rest: str | None = None) -> list[str]:
    rest = " " * len(first) if rest is None else rest
    lines = textwrap.wrap(
        text, _width(), initial_indent=first, subsequent_indent=rest, break_long_words=False, break_on_hyphens=False
    )
    return [line.replace(_TIE, " ") for line in lines]


def columns(rows: list[list[str]], indent: str = "") -> list[str]:
    """The first row is the header."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return [
        (indent + "   ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))).rstrip()
        for row in ruled
    ]


def _table(rows: list[list[str]], indent: str) -> list[str]:
    """Its widest cells take several lines if the table would not fit."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    room = _width() - len(indent) - 3 * (len(widths) - 1)
    fitting = (each for each in range(LONGEST_UNBROKEN, WIDEST) if sum(min(each, own) for own in widths) <= room)
    wrapper = textwrap.TextWrapper(
        max(fitting, default=LONGEST_UNBROKEN), break_long_words=False, break_on_hyphens=False
    )
    lines = (line for row in rows[1:] for line in itertools.zip_longest(*map(wrapper.wrap, row), fillvalue=""))
    return [line.replace(_TIE, " ") for line in columns([rows[0], *map(list, lines)], indent)]


def _shown(shown: Shown, indent: str) -> list[str]:
    match shown:
        case Grid(header, rows):
            return _table([list(map(_sentence, row)) for row in (header, *rows)], indent)
        case Items(items, first):
            marks = ("- " if first is None else f"{first + place}. " for place in range(len(items)))
            return [line for mark, item in zip(marks, items, strict=True) for line in _led_by(indent[2:] + mark, item)]
        case Code(lines):
            return [indent + harmless(line) for line in lines]
    *found, last = (_working(shown, indent) if shown.notes else _chain(shown, indent)) or [""]
    return [*found, f"{last}    {harmless(shown.label)}".rstrip()]


def _led_by(mark: str, items: Iterable[Passage]) -> list[str]:
    first, *others = list(passages(items, " " * len(mark))) or [""]
    return [mark + first[len(mark) :], *others]


def _chain(shown: Line, indent: str) -> list[str]:
    first, *others = (_formula(member.text) for member in shown.members)
    whole = indent + f" {shown.sign} ".join([first, *others])
    if len(whole) <= _width():
        return [whole.replace(_TIE, " ")]
    if others and len(first) <= SHORT_HEAD:
        starts = [first, *(" " * len(first) for _ in others[1:])]
        pairs = zip(starts, others, strict=True)
        return [line for start, other in pairs for line in _wrapped(other, f"{indent}{start} {shown.sign} ")]
    return [
        *_wrapped(first, indent),
        *(line for other in others for line in _wrapped(other, f"{indent}  {shown.sign} ")),
    ]


def _working(line: Line, indent: str) -> list[str]:
    """Each note stands beside its line, or below it if there is no room."""
    first, *others = (_formula(member.text) for member in line.members)
    texts = [first, *(f"  {line.sign} {other}" if line.sign else other for other in others)]
    notes = [note if not others or not note else f"({note})" for note in map(_sentence, line.notes)]
    if line.sign and others and not notes[0] and len(first) <= LONGEST_LABEL:
        texts = [f"{' ' * len(first) if place else first} {line.sign} {other}" for place, other in enumerate(others)]
        notes = notes[1:]
    column = max((len(text) for text, note in zip(texts, notes, strict=True) if note), default=0) + 4
    found = []
    for text, note in zip(texts, notes, strict=True):
        beside = f"{indent}{text.ljust(column)}{note}"
        if note and len(beside) <= _width():
            found.append(beside.replace(_TIE, " "))
        else:
            found += _wrapped(text, indent, indent + "    ")
            found += _wrapped(note, indent + " " * 8) if note else []
    return found


def passages(items: Iterable[Passage], indent: str = "") -> Iterator[str]:
    for each in items:
        yield from _wrapped(_sentence(each.text), indent)
        yield from (line for shown in each.shown for line in _shown(shown, indent + "    "))
        yield from passages(each.details, indent + "  | ")


def _figure(figure: Illustration | None, indent: str) -> list[str]:
    return _led_by(f"{indent}Figure: ", figure.description) if figure else []


def _part(part: Part, place: int) -> Iterator[str]:
    yield ""
    yield from _led_by(f"  ({letter(place)}) ", continued(part.question, f"  [{part.id}]"))
    yield from _figure(part.illustration, "      ")
    yield from passages(listed_options(part.options), "      ")
    yield from passages(part.passages, "      ")
    if part.answer:
        yield from _wrapped(_sentence(part.answer), "      " if part.is_undecided else "      Answer: ")


def render(document: Document) -> str:
    lines = [harmless(each) for each in (document.title, document.subtitle) if each]
    for number, exercise in enumerate(document.exercises, 1):
        if document.title:
            lines += ["", f"{number}. {exercise.id}" if exercise.id != str(number) else f"Exercise {number}"]
        lines += [*passages(exercise.statement, "  "), *_figure(exercise.illustration, "  ")]
        lines += [line for place, part in enumerate(exercise.parts) for line in _part(part, place)]
    return "\n".join(lines) + "\n"
