"""Canvas: a classic quiz's Student Analysis, and the grade book's import."""

from __future__ import annotations

import re
from dataclasses import replace
from urllib.parse import unquote

from symopt.course.cells import Cell, as_typed
from symopt.course.files import attempts
from symopt.course.files.base import Counted, Export, Script, System, Total, titled
from symopt.course.storage import csv_bytes
from symopt.course.students import EMAIL_HEADERS, GRADE_BOOK_ROW, Columns, Student, normal
from symopt.evidence import InputError
from symopt.grading.channels import Channel

TEXT = Channel.CUTS_AT_TAGS | Channel.FLATTENS_SCRIPTS  # the file does not tell an essay from a short answer
NOT_DRAWN = Cell(doubt="Canvas did not draw this question for the student")
NOT_SHOWN = Cell(
    doubt="Canvas gave points for an answer that the file does not show, such as an option that is only an equation",
    is_personal=True,
)
_NEW_QUIZZES = {"itemid", "itemtype"}
_BLANK_NAME = re.compile(r"(?<!\\)\[([A-Za-z]\w*)\]")
_BARE_COMMA = re.compile(r"(?<!\\),")  # between blanks, where a student's own comma is written \,
_DISPLAYED_LATEX = re.compile(r"\\[(\[]|\$")
# An image is written [caption] (address). Round brackets in an equation's address are not encoded.
_EQUATION_ADDRESS = re.compile(r"\] \([^\s()]*equation_images/(?P<source>[^\s?\[]*)(?P<query>\?[^\s)]*)?\)")
_OTHER_ADDRESS = re.compile(r"\] \(/|https?://|equation_images/")


def _read(columns: Columns, attempt: Counted) -> Export:
    table = columns.table
    if columns.has(*_NEW_QUIZZES):
        raise InputError(
            f"{table.path}: this is a report from Canvas's New Quizzes, which symopt does not read. Use a classic "
            "quiz, or copy one attempt for each student to a file with a student column and a column for each part"
        )
    who = columns.students("sis id", "id", canvas_id="id")
    scripts = [
        Script(who[row.number], {}, row.number, time=columns.text(row, "attempt", "submitted")) for row in columns.rows
    ]
    export = Export("Canvas", [], [], split=_split)
    for title, n in titled(columns, _question_places(table.header)).items():
        questions, answers = _question(title, [row.cells[n] for row in columns.rows])
        export.questions += questions
        if len(questions) > 1:
            export.unordered.append(questions)
        for script, row, cells in zip(scripts, columns.rows, answers, strict=True):
            is_drawn = any(map(str.strip, row.cells[n : n + 2]))  # then it has points, in the next column
            if not row.cells[n].strip() and re.search("[1-9]", "".join(row.cells[n + 1 : n + 2])):
                cells = [NOT_SHOWN] * len(questions)
            script.cells.update(zip(questions, cells, strict=True) if is_drawn else dict.fromkeys(questions, NOT_DRAWN))
    return replace(export, scripts=attempts.chosen(scripts, attempt))


def _question_places(header: list[str]) -> list[int]:
    """A question's header starts with its id, unless somebody has renamed it. The next one is its points."""
    is_points = [bool(re.fullmatch(r"\d+([.,]\d+)?", text)) for text in [*header, ""]]
    return [n for n, text in enumerate(header) if re.match(r"\d+:", text) or (is_points[n + 1] and not is_points[n])]


def _question(title: str, column: list[str]) -> tuple[list[str], list[list[Cell]]]:
    """The names of a question's answers, and each student's cells for them."""
    count = len(set(_BLANK_NAME.findall(title)))
    if count > 1:
        # Blanks come in the order of the answer list, which the file lacks. So their names would mislead.
        names = [f"{title.partition(':')[0]} [blank {n + 1}]" for n in range(count)]
        return names, [_blanks(text, count) for text in column]
    return [title], [[_text_or_blank(text, is_blank_named=count == 1)] for text in column]


def _text_or_blank(text: str, is_blank_named: bool) -> Cell:
    """In a question group a blank loses its name, and then looks like an essay or a short answer."""
    is_essay = _EQUATION_ADDRESS.search(text) or (_DISPLAYED_LATEX.search(text) and not is_blank_named)
    if "\\," not in text or is_essay or _BARE_COMMA.search(text):  # a lone blank has no bare comma
        return _text(text)
    return _text(text.replace("\\,", ",")).through(Channel.ESCAPES_COMMAS)


def _text(text: str) -> Cell:
    pieces, typed, start = [], "", 0
    for address in _EQUATION_ADDRESS.finditer(text):
        source = unquote(unquote(address["source"]))
        before = _before_caption(text[start : address.start()], source, is_source_certain=bool(address["query"]))
        if before is None:
            return Cell(text, "the answer holds an equation that could not be told from the text around it")
        pieces += [before, source]
        typed, start = typed + before, address.end()
    if _OTHER_ADDRESS.search(typed + text[start:]):
        return Cell(text, "the answer holds a picture or a link that is not an equation")
    if not pieces:
        return as_typed(text).through(TEXT)
    channel = TEXT if (typed + text[start:]).strip() else Channel.DIRECT
    return Cell("".join([*pieces, text[start:]]).strip(), channel=channel)


def _before_caption(text: str, source: str, is_source_certain: bool) -> str | None:
    """The caption repeats the source, in newer images after `LaTeX:`."""
    before, marker, caption = text.rpartition("[LaTeX:")
    if marker and (is_source_certain or caption.split() == source.split()):
        return before
    return text.removesuffix(f"[{source}") if text.endswith(f"[{source}") else None


def _blanks(text: str, count: int) -> list[Cell]:
    blanks = _BARE_COMMA.split(text) if text.strip() else [""] * count
    if len(blanks) != count:
        return [_out_of_step(text)] * count
    return [as_typed(blank.replace("\\,", ",")).through(Channel.CUTS_AT_TAGS) for blank in blanks]


def _out_of_step(text: str) -> Cell:
    doubt = "Canvas left out a blank, or cut the text at a <, so it is not certain which answer is which"
    return Cell(text, doubt, is_personal=True)


def _split(cell: Cell, count: int) -> list[Cell]:
    if cell.doubt:
        return [cell] * count
    if Channel.ESCAPES_COMMAS in cell.channel:  # its commas are all the student's own
        return [_out_of_step(cell.text)] * count
    return _blanks(cell.text, count)


def _roster(columns: Columns) -> list[Student] | None:
    """The grade book has the SIS columns only for those who may see them. Its column Student holds names."""
    has_own_rows = any(GRADE_BOOK_ROW.fullmatch(normal(columns.text(row, "student"))) for row in columns.table.rows)
    if columns.has("sis user id") or (columns.has("id") and (columns.has("sis login id") or has_own_rows)):
        return list(columns.students("sis user id", "id", *EMAIL_HEADERS, canvas_id="id").values())
    return None


def _upload(column: str, totals: list[Total]) -> bytes:
    """A Points Possible row would change the assignment, and an empty cell would clear EX or an earlier mark."""
    rows: list[list[object]] = [["Student", "ID", "SIS User ID", "SIS Login ID", "Section", column]]
    for total in totals:
        if total.marks is not None:
            student = total.student
            sis_id = "" if "@" in student.id or student.id == student.canvas_id else student.id
            login = student.email or student.address
            rows.append([student.name or student.id, student.canvas_id, sis_id, login, student.section, total.marks])
    return csv_bytes(rows)


SYSTEM = System([{"submitted", "n correct"}, _NEW_QUIZZES], _read, {"canvas.csv": _upload}, _roster)
