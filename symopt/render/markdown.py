"""Documents as Markdown with LaTeX maths. Users' text is escaped, and never becomes markup."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable

from symopt.render.document import Code, Grid, Items, Line, Passage, Piece, Shown, Style, Text
from symopt.render.latex import display

_MARKS = {Style.EMPHASIS: "*", Style.STRONG: "**"}


def words(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|$&~!])", r"\\\1", " ".join(text.split("\n")))


def _fence(code: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", code))])


def _maths(latex: str) -> str:
    """With spaces round < and >, a reader that knows no maths still sees no tag."""
    return re.sub(r" *([<>]) *", r" \1 ", latex).replace("](", "] (").strip()


def _piece(piece: Piece) -> str:
    if piece.latex is not None:
        return "$" + _maths(piece.latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ")) + "$"
    if Style.CODE in piece.styles:
        return f"{_fence(piece.text, 1)} {piece.text} {_fence(piece.text, 1)}"
    marks = "".join(_MARKS[style] for style in piece.styles)
    return re.sub(r"\S.*\S|\S", lambda found: marks + found[0] + marks, words(piece.text))


def inline(text: Text) -> str:
    return "".join(map(_piece, text))


def _row(cells: Iterable[Text]) -> str:
    return "| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", inline(cell)) for cell in cells) + " |"


def _item(mark: str, item: Iterable[Passage]) -> str:
    return mark + textwrap.indent(passages(item), " " * len(mark)).lstrip()


def _shown(shown: Shown) -> str:
    match shown:
        case Line():
            return f"$${_maths(display(shown))}$$"
        case Grid(header, rows):
            return "\n".join([_row(header), "|" + "---|" * len(header), *map(_row, rows)])
        case Items(items, first):
            return "\n".join(_item("- " if first is None else f"{first + n}. ", each) for n, each in enumerate(items))
        case Code(lines):
            fence = _fence("".join(lines), 3)
            return "\n".join([fence, *lines, fence])


def passages(items: Iterable[Passage]) -> str:
    blocks = []
    for each in items:
        quoted = textwrap.indent(passages(each.details), "> ", lambda _: True)
        blocks += [inline(each.text), *map(_shown, each.shown), quoted]
    return "\n\n".join(filter(None, blocks))
