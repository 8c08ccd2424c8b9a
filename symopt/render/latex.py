"""Documents as LaTeX that a basic TeX install compiles, with no line off the page."""

from __future__ import annotations

import re
from collections.abc import Iterable

from symopt.notation.prose import escape_latex
from symopt.render.breaks import width
from symopt.render.document import SIGNS, Grid, Line, Passage, Text

LINE_WIDTH = 72  # in characters of maths, roughly
LONGEST_INLINE = 40
_NESTING = {"{": 1, r"\left": 1, r"\begin": 1, "}": -1, r"\right": -1, r"\end": -1}


def inline(text: Text) -> str:
    def maths(latex: str) -> str:
        is_unbreakable = max(map(width, _outer_terms(latex))) > LONGEST_INLINE
        return rf"\symoptfit{{${latex}$}}" if is_unbreakable else f"${latex}$"

    return "".join(escape_latex(piece.text) if piece.latex is None else maths(piece.latex) for piece in text)


def _outer_terms(latex: str) -> list[str]:
    """The stretches between the places at which TeX may break inline maths."""
    depth, start, found = 0, 0, []
    for mark in re.finditer(r"\\left|\\right|\\begin|\\end|[{}]| [-+=] ", latex):
        depth += _NESTING.get(mark[0], 0)
        if not depth and mark[0][0] == " ":
            found.append(latex[start : mark.start()])
            start = mark.end()
    return [*found, latex[start:]]


def rows_of(line: Line, room: int = LINE_WIDTH) -> list[tuple[str, str, Text]]:
    """The line as rows of a left column, a right one and a note: one row if it fits."""
    sign, (first, *others) = SIGNS[line.sign], line.members
    head, whole = " ".join(first.terms), f" {sign} ".join(" ".join(member.terms) for member in line.members)
    if not line.notes and width(whole) <= room:
        return [("", whole, ())]
    is_label = width(head) <= room // 3 and bool(others and sign)
    room -= width(head) if is_label else 0
    rows: list[tuple[str, str, Text]] = []
    for place in range(1 if is_label else 0, len(line.members)):
        current = sign if place else ""
        for term in line.members[place].terms:
            if len(current) > len(sign) + 6 and width(f"{current} {term}") > room:
                rows.append(("", current, ()))
                current = r"\qquad {}"
            current += " " + term
        rows.append(("", current, line.notes[place] if line.notes else ()))
    return [(head if is_label else "", *rows[0][1:]), *rows[1:]]


def _in_maths(text: Text) -> str:
    return "".join(piece.latex or rf"\text{{{escape_latex(piece.text)}}}" for piece in text)


def _in_words(text: Text) -> str:
    return "".join(escape_latex(piece.text) if piece.latex is None else f"${piece.latex}$" for piece in text)


def display(line: Line) -> str:
    rows = rows_of(line)
    if len(rows) == 1 and not rows[0][0]:
        return rows[0][1]
    cells = (f"{{{a}}} &{b} &&{_in_maths(note)}" if note else f"{{{a}}} &{b}" for a, b, note in rows)
    return r"\begin{aligned}" + r" \\ ".join(cells) + r"\end{aligned}"


def _shown(shown: Line | Grid) -> str:
    if isinstance(shown, Line):
        rows = rows_of(shown)
        if len(rows) > 12:  # must be able to run over a page
            return "\n".join(rf"\symoptshow{{$\displaystyle {a} {b}$}}" for a, b, _ in rows)
        return rf"\symoptshow{{$\displaystyle {display(shown)}$}}"
    header, *lines = (" & ".join(f"{{{_in_words(c)}}}" for c in row) + r" \\" for row in (shown.header, *shown.rows))
    body = "\n".join([header, r"\hline", *lines])
    return f"\\symoptshow{{\\begin{{tabular}}{{{'l' * len(shown.header)}}}\n{body}\n\\end{{tabular}}}}"


def passages(items: Iterable[Passage], depth: int = 0) -> str:
    found = []
    for each in items:
        found += [inline(each.text) + (r"\par\nopagebreak" if each.shown else r"\par"), *map(_shown, each.shown)]
        if each.details:
            inner = passages(each.details, depth + 1)
            found.append(f"\\begin{{symoptdetails}}\n{inner}\n\\end{{symoptdetails}}" if depth < 2 else inner)
    return "\n".join(found)


def boxed(answer: Text) -> str:
    is_short = sum(len(piece.text) * 0.8 if piece.latex is None else width(piece.latex) for piece in answer) < 55
    if sum(len(piece.text) for piece in answer) > 1500:  # a box cannot run over a page
        return rf"\textbf{{Answer.}} {inline(answer)}\par"
    return rf"\symopt{'short' if is_short else 'long'}answer{{{inline(answer)}}}"


def _array(grid: Grid) -> str:
    header, *rows = (" & ".join(map(_in_maths, row)) for row in (grid.header, *grid.rows))
    body = r" \\ ".join(rows)
    return rf"\begin{{array}}{{{'l' * len(grid.header)}}} {header} \\ \hline {body} \end{{array}}"


def standalone(ending: Text, steps: Iterable[Passage] = ()) -> str:
    """For a notebook or for pasting: it needs only amsmath."""
    found = []
    for each in steps:
        displays = (display(shown) if isinstance(shown, Line) else _array(shown) for shown in each.shown)
        found += [_in_words(each.text), *(f"$${latex}$$" for latex in displays), standalone((), each.details)]
    return "\n\n".join(filter(None, [*found, _in_words(ending)]))
