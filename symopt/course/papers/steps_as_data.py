"""Steps and hints for JSON, with their formulas in calculator syntax."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symopt.render.document import Grid, Line, Passage, Text
from symopt.render.hints import Hint


def step_entries(passages: Iterable[Passage]) -> list[dict[str, Any]]:
    return [
        {
            "rule": each.rule,
            "text": _text(each.text),
            "lines": _lines(each),
            "tables": _tables(each),
            "steps": step_entries(each.details),
        }
        for each in passages
    ]


def hint_text(hint: Hint) -> str:
    """Each display stands on a line of its own."""
    lines = []
    for each in hint:
        lines += [_text(each.text), *_lines(each), *(" | ".join(row) for table in _tables(each) for row in table)]
    return "\n".join(lines)


def _text(text: Text) -> str:
    return "".join(piece.text for piece in text)


def _lines(passage: Passage) -> list[str]:
    """Equal expressions make one line, and statements that follow from each other make one each."""
    found = []
    for line in (each for each in passage.shown if isinstance(each, Line)):
        members = [member.text for member in line.members]
        found += [f" {line.sign} ".join(members)] if line.sign else members
    return found


def _tables(passage: Passage) -> list[list[list[str]]]:
    grids = (each for each in passage.shown if isinstance(each, Grid))
    return [[list(map(_text, row)) for row in (grid.header, *grid.rows)] for grid in grids]
