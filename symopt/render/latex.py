"""Documents as LaTeX that a basic TeX install compiles, with no line off the page. TeX itself breaks the lines."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from symopt.notation.prose import escape_latex
from symopt.render.breaks import around_widest, is_operator, joined, matrix, terms, width
from symopt.render.commands import FRACTIONS
from symopt.render.document import Code, Grid, Items, Line, Passage, Piece, Shown, Style, Text
from symopt.render.layout import LINE_WIDTH, NARROWEST_COLUMN, Row, bands, is_centred, rows_of, table_width, text_width

SHORT, ROOM = 12, 26  # in em, as `terms` takes them
SURE_TO_FIT = 16
MOST_TABLE_LINES = 18
LONGEST_MEASURED = 2000  # in characters; TeX cannot measure a line of more than five metres
DEEPEST_INDENT = 2
FIRMLY_KEPT = "\\penalty9000\n"  # a page ends here only if nothing else will do
NEW_LINE = r"\penalty-10000 "
_STYLES = {Style.EMPHASIS: r"\emph", Style.STRONG: r"\textbf", Style.CODE: r"\texttt"}


def _on_one_level(top: str, bottom: str, is_factor: bool) -> str:
    if width(bottom) > LINE_WIDTH:
        return rf"\left[\left({top}\right)\Big/\left({bottom}\right)\right]"
    product = rf"\frac{{1}}{{{bottom}}}\left({top}\right)"
    return rf"\left[{product}\right]" if is_factor else product


def _opened(term: str) -> list[str]:
    """A fraction or a matrix that is far longer than a line would be scaled down until nobody could read it."""
    front, widest, back = around_widest(term)
    if len(widest) == 3 and widest[0] in FRACTIONS and width(joined(widest)) > 1.2 * LINE_WIDTH:
        is_factor = bool(front) and not is_operator(front[-1])
        parts = list(_terms(_on_one_level(widest[1][1:-1], widest[2][1:-1], is_factor)))
    elif (cells := matrix(widest)) and width(joined(widest)) > 1.5 * LINE_WIDTH:
        lines = ([NEW_LINE, *_terms(line)] for line in cells.listing(SHORT))
        parts = [r"\text{the matrix with}", *itertools.chain(*lines)]
    else:
        return [term]
    parts[0] = joined(*front) + parts[0]
    parts[-1] += joined(*back)
    return parts


def _terms(latex: str, room: float = ROOM) -> Iterator[str]:
    for term in terms(latex, min(SHORT, room), room):
        yield from _opened(term) if width(term) > LINE_WIDTH else [term]


def _maths(latex: str, is_large: bool = False, room: float = ROOM) -> str:
    style = r"\displaystyle " if is_large or latex.startswith(r"\displaystyle") else ""

    def fitted(term: str, start: str) -> str:
        return rf"\symoptfit{{${style}{start}{term}$}}" if width(term) > min(room, SURE_TO_FIT) else term

    first, *others = _terms(latex, room)
    return f"${style}" + "\\allowbreak\n".join([fitted(first, ""), *(fitted(each, "{}") for each in others)]) + "$"


def _words(piece: Piece) -> str:
    words = escape_latex(piece.text)
    if Style.CODE not in piece.styles:
        words = re.sub(r'(?<![^\s(])"(?=\w)', "``", words).replace('"', "''")
    for style in piece.styles:
        words = f"{_STYLES[style]}{{{words}}}"
    return words


def inline(text: Text, is_large: bool = False, room: float = ROOM) -> str:
    return "".join(_words(piece) if piece.latex is None else _maths(piece.latex, is_large, room) for piece in text)


def _together(blocks: Iterable[str]) -> str:
    return "\\symoptkeep\n".join(blocks)


def _row(row: Row, label: str) -> str:
    formula, note = _maths(row.right, is_large=True), inline(row.note)
    if label:
        formula += rf"\symoptflush{{{escape_latex(label)}}}"
    if note and len(formula) > LONGEST_MEASURED:
        formula, note = rf"{formula}\symoptbelow{{{note}}}", ""
    return rf"\symoptrow{{{row.left}}}{{{formula}}}{{{note}}}"


def _line(line: Line) -> str:
    *rows, last = rows_of(line)
    written = _together([*(_row(row, "") for row in rows), _row(last, line.label)])
    return f"\\symoptlines{{{written}}}"


def _pages(rows: Iterable[tuple[Text, ...]], column_width: int) -> list[list[tuple[Text, ...]]]:
    """A table cannot run over a page, so a long one is set as several."""
    found: list[list[tuple[Text, ...]]] = [[]]
    lines = 0
    for row in rows:
        height = 1 + int(max(map(text_width, row)) / column_width)
        if found[-1] and lines + height > MOST_TABLE_LINES:
            found.append([])
            lines = 0
        found[-1].append(row)
        lines += height
    return found


def _tables(grid: Grid) -> Iterator[str]:
    columns = grid.columns
    fitting = (each for each in range(NARROWEST_COLUMN, LINE_WIDTH) if table_width(columns, each) <= LINE_WIDTH)
    widest = max(fitting, default=NARROWEST_COLUMN)

    def cell(text: Text) -> str:
        if text_width(text) <= widest:
            return rf"\symoptcell{{{inline(text, is_large=True)}}}"
        return rf"\symoptcell{{\symoptnarrow{{{widest}em}}{{{inline(text, is_large=True, room=widest / 2)}}}}}"

    alignment = "|".join("c" if is_centred(column) else "l" for column in columns)
    for rows in _pages(grid.rows, widest):
        header, *lines = (" & ".join(map(cell, row)) + r" \\ \hline" for row in (grid.header, *rows))
        body = "\n".join([header + r"\noalign{\hrule}", *lines])
        yield f"\\symoptshow{{\\begin{{tabular}}{{|{alignment}|}}\\hline\n{body}\n\\end{{tabular}}}}"


def _shown(shown: Shown) -> str:
    match shown:
        case Line():
            return _line(shown)
        case Grid():
            return "\n".join(table for band in bands(shown) for table in _tables(band))
        case Items(items, first):
            marks = (r"$\bullet$" if first is None else f"{first + place}." for place in range(len(items)))
            return "\n".join(
                rf"{{\symoptitem{{{mark}}}{passages(item)}\par}}" for mark, item in zip(marks, items, strict=True)
            )
        case Code(lines):
            typed = (_words(Piece(line, styles=(Style.CODE,))).replace(" ", r"\ ") for line in lines)
            return _together([rf"{{\parskip=0pt\leavevmode\quad\symoptfit{{{line}}}\par}}" for line in typed])


def _passage(passage: Passage, depth: int, ending: str = "") -> str:
    lead = inline(passage.text) + ending + r"\par" if passage.text or ending else ""
    found = FIRMLY_KEPT.join(filter(None, [lead, _together(map(_shown, passage.shown))]))
    if not passage.details:
        return found
    inner = passages(passage.details, depth + 1)
    return f"{found}\n{{\\symoptdetails\n{inner}\n}}" if depth < DEEPEST_INDENT else f"{found}\n{inner}"


def passages(items: Sequence[Passage], depth: int = 0) -> str:
    return "\n".join(_passage(each, depth) for each in items)


def question(items: Sequence[Passage], tag: str = "") -> str:
    """It stays on one page, with the tag at the right of its first paragraph."""
    ending = rf"\symoptflush{{\symoptnote{{{escape_latex(tag)}}}}}" if tag else ""
    return FIRMLY_KEPT.join(_passage(each, 0, "" if place else ending) for place, each in enumerate(items))


def boxed(answer: Text) -> str:
    written = inline(answer, is_large=True)
    return rf"\symoptunboxed{{{written}}}" if len(written) > LONGEST_MEASURED else rf"\symoptanswer{{{written}}}"


def _in_maths(text: Text) -> str:
    return "".join(piece.latex or rf"\text{{{escape_latex(piece.text)}}}" for piece in text)


def _in_words(text: Text) -> str:
    return "".join(escape_latex(piece.text) if piece.latex is None else f"${piece.latex}$" for piece in text)


def display(line: Line) -> str:
    """For Markdown and notebooks, which break no lines themselves."""
    rows: list[str] = []
    for left, right, note in rows_of(line):
        first, *others = _terms(right) if width(right) > LINE_WIDTH else [right]
        lines = [first]
        for term in others:
            if term == NEW_LINE or width(left) + width(lines[-1]) + width(term) > LINE_WIDTH:
                lines.append(r"\qquad {}")
            lines[-1] += " " + term.removeprefix(NEW_LINE)
        rows += [f"{{{left}}} &{lines[0]}", *(f"&{each}" for each in lines[1:])]
        if note:
            rows[-1] += f" &&{_in_maths(note)}"
    label = rf" \qquad {_in_maths((Piece(line.label),))}" if line.label else ""
    if len(rows) == 1 and not any(line.notes):
        return rows[0].removeprefix("{} &").replace("} &{}", "} ", 1) + label
    return r"\begin{aligned}" + r" \\ ".join(rows) + r"\end{aligned}" + label


def _array(grid: Grid) -> str:
    header, *rows = (" & ".join(map(_in_maths, row)) for row in (grid.header, *grid.rows))
    body = r" \\ ".join(rows)
    return rf"\begin{{array}}{{{'|'.join('c' * len(grid.header))}}} {header} \\ \hline {body} \end{{array}}"


def standalone(ending: Text, steps: Iterable[Passage] = ()) -> str:
    """Steps for a notebook or for pasting: they need only amsmath."""
    found = []
    for each in steps:
        displays = (display(x) if isinstance(x, Line) else _array(x) for x in each.shown if isinstance(x, Line | Grid))
        found += [_in_words(each.text), *(f"$${latex}$$" for latex in displays), standalone((), each.details)]
    return "\n\n".join(filter(None, [*found, _in_words(ending)]))
