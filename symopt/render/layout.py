"""How displays are arranged, in whichever format. Widths are estimates, in em."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from symopt.grading.inputs import Input
from symopt.notation.prose import LATEX_SIGNS
from symopt.render.breaks import sides, width
from symopt.render.document import Document, Grid, Line, Part, Text

LINE_WIDTH = 34  # of a display on A4
WIDEST_LEFT = 11
WIDEST_CENTRED = 12
NARROWEST_COLUMN, COLUMN_GAP = 9, 1.2
FEWEST_IN_CONTENTS = 3
_SIGNS = {**LATEX_SIGNS, "<=": r"\le ", ">=": r"\ge ", "!=": r"\ne ", "becomes": r"\quad\text{becomes}\quad "}


class Row(NamedTuple):
    """Rows are aligned between `left` and `right`. A `right` that continues a formula starts with `{}`."""

    left: str
    right: str
    note: Text = ()


def rows_of(line: Line) -> list[Row]:
    """One row if the line fits and has no notes, and otherwise a row for each member."""
    sign, members = _SIGNS.get(line.sign, line.sign), [member.latex for member in line.members]
    whole, notes = f" {sign} ".join(members), line.notes or [()] * len(members)
    if not line.notes and (len(members) <= 2 and width(members[0]) <= WIDEST_LEFT or width(whole) <= LINE_WIDTH):
        return [Row("", whole)]
    if not sign or len(members) == 1:
        return _statements(members, notes)
    rows = [Row("", f"{{}}{sign} {member}", note) for member, note in zip(members[1:], notes[1:], strict=False)]
    if width(members[0]) <= WIDEST_LEFT:
        return [rows[0]._replace(left=members[0]), *rows[1:]]
    return [Row("", members[0]), *rows]


def _statements(members: list[str], notes: Sequence[Text]) -> list[Row]:
    """Their signs stand one below the other, if that costs little room."""
    halves = [sides(member) or ("", "") for member in members]
    lefts = [width(left) for left, right in halves if right]
    is_aligned = len(lefts) > 1 and max(lefts) <= WIDEST_LEFT
    return [
        Row(left, "{}" + right, note) if is_aligned and right else Row("", member, note)
        for member, (left, right), note in zip(members, halves, notes, strict=False)
    ]


def text_width(text: Text) -> float:
    return sum(len(piece.text) / 2 if piece.latex is None else width(piece.latex) for piece in text)


def table_width(columns: list[tuple[Text, ...]], widest_column: int) -> float:
    return sum(min(widest_column, max(map(text_width, column))) + COLUMN_GAP for column in columns)


def bands(grid: Grid) -> list[Grid]:
    """A table with too many columns for the page goes on below, with its first column again."""
    first, *others = grid.columns
    found = [[first]]
    for column in others:
        if len(found[-1]) > 1 and table_width([*found[-1], column], NARROWEST_COLUMN) > 1.3 * LINE_WIDTH:
            found.append([first])
        found[-1].append(column)
    tables = (tuple(zip(*columns, strict=True)) for columns in found)
    return [Grid(rows[0], rows[1:]) for rows in tables]


def is_centred(column: Sequence[Text]) -> bool:
    return max(map(text_width, column)) <= WIDEST_CENTRED


def has_contents(document: Document) -> bool:
    return len(document.exercises) >= FEWEST_IN_CONTENTS and not document.is_paper


def working_space(part: Part) -> int:
    """In millimetres. A part with more marks needs more."""
    if part.options:
        return 0
    if part.input is Input.ESSAY:
        return min(160, round(40 + 20 * (part.marks or 0)))
    return min(100, round(20 + 15 * (2 if part.marks is None else part.marks)))
