"""Text and displays for HTML. Users' text is escaped, and never becomes markup."""

from __future__ import annotations

import base64
import re
from functools import lru_cache
from typing import NamedTuple

from markupsafe import Markup, escape

from symopt.render.breaks import width
from symopt.render.document import Figure, Grid, Illustration, Line, Piece, Style, Text
from symopt.render.layout import LINE_WIDTH, is_centred, rows_of, text_width
from symopt.render.mathml import chunks, flowing
from symopt.render.sentences import typeset

PHONE_WIDTH = 16  # in em, of a display
SMALLEST_SCALE = 0.7
_TAGS = {Style.EMPHASIS: "em", Style.STRONG: "strong", Style.CODE: "code"}
_PUNCTUATION = re.compile(r"[.,;:?!)]*")


def _words(words: str, piece: Piece) -> Markup:
    markup = escape(words)
    for style in piece.styles:
        markup = Markup("<{0}>{1}</{0}>").format(_TAGS[style], markup)
    return markup


def inline(text: Text, is_large: bool = False) -> Markup:
    found: list[Markup] = []
    follows_maths = False
    for piece in text:
        if piece.latex is not None:
            found += [chunk.markup for chunk in chunks(piece.latex, is_large)]
        elif follows_maths and (stop := _PUNCTUATION.findall(piece.text)[0]):  # it must not start a line
            found[-1] = Markup('<span class="tied">{}{}</span>').format(found[-1], stop)
            found.append(_words(piece.text.removeprefix(stop), piece))
        else:
            found.append(_words(piece.text, piece))
        follows_maths = piece.latex is not None
    return Markup("").join(found)


@lru_cache(maxsize=8192)
def sentence(text: str, is_large: bool = False) -> Markup:
    """Pointing at it shows its formulas as they would be typed."""
    pieces = typeset(text)
    if all(piece.latex is None for piece in pieces):
        return escape(text)
    return Markup('<span title="{}">{}</span>').format(text, inline(pieces, is_large))


class Lines(NamedTuple):
    rows: list[tuple[Markup, Markup, Markup]]
    note_column: int  # in em, from the signs
    is_crowded: bool  # a phone has no room to align it


def lines(line: Line) -> Lines:
    rows = rows_of(line)
    rights = [flowing(row.right, True) for row in rows]
    left = max(width(row.left) for row in rows)
    beside = [
        width(row.right) for row in rows if row.note and left + text_width(row.note) + width(row.right) < LINE_WIDTH
    ]
    return Lines(
        [
            (flowing(row.left, True).markup if row.left else Markup(), right.markup, inline(row.note))
            for row, right in zip(rows, rights, strict=True)
        ],
        round(1.1 * max(beside, default=0)),
        left + max(right.least for right in rights) > PHONE_WIDTH,
    )


class Table(NamedTuple):
    alignments: list[str]
    least: int  # the width that it needs, in em
    folds: bool  # on a phone even small type would not fit, so each row takes several lines


def _least_width(text: Text) -> float:
    def least(piece: Piece) -> float:
        if piece.latex is None:
            return 0.55 * max(map(len, piece.text.split()), default=0)
        return flowing(piece.latex, True).least

    return max(map(least, text), default=0)


def table(grid: Grid) -> Table:
    columns = grid.columns
    least = round(sum(1 + max(map(_least_width, column)) for column in columns))
    folds = least * SMALLEST_SCALE > PHONE_WIDTH + 2
    return Table(["centred" if is_centred(column) else "left" for column in columns], least, folds)


def heading(text: Text) -> Markup:
    """A column's. MathML gives a cell no name to announce, so one without words is named as it would be typed."""
    typed = "".join(piece.text for piece in text).strip()
    if not typed or any(piece.latex is None and piece.text.strip() for piece in text):
        return inline(text, True)
    return Markup('<span role="math" aria-label="{}">{}</span>').format(typed, inline(text, True))


def data_address(figure: Figure | Illustration) -> str:
    return f"data:image/{figure.format.replace('svg', 'svg+xml')};base64,{base64.b64encode(figure.content).decode()}"
