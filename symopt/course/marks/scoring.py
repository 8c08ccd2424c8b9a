"""A class's scripts as a record: marked by the service, scored by the sheet's policy, and grouped."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symopt.asks.base import Ask
from symopt.course.cells import Cell
from symopt.course.files.base import Script
from symopt.course.marks import record
from symopt.course.marks.grouping import Marked, grouped
from symopt.course.marks.record import Attendance, Entry, PartInfo, Printed, Record, Wording
from symopt.course.service import authored, solutions
from symopt.course.service.scripts import Marks
from symopt.course.service.service import Item, Response, Service
from symopt.course.sheets import assignments
from symopt.course.sheets.assignments import Assignments
from symopt.course.sheets.identity import Questions
from symopt.course.sheets.sheet import Exercise, Sheet
from symopt.course.sheets.variants import Variant, shown_variant
from symopt.course.students import Student
from symopt.grading.marking import Mark, Verdict
from symopt.render import terminal
from symopt.render.document import Illustration, Passage, letter


def score(mark: Mark, ask: Ask, sheet: Sheet) -> float | None:
    share = mark.score
    if mark.verdict is Verdict.FOLLOW_THROUGH:
        share = sheet.form.follow_through
    elif mark.verdict is Verdict.INVALID and sheet.form.invalid == "zero":
        share = 0
    elif mark.verdict is Verdict.INCORRECT:
        share = max(((sheet.form.credit | ask.credits).get(code, 0) for code in mark.mistakes), default=0)
    return None if share is None else round(share * ask.marks, 10)


def with_absentees(scripts: list[Script], roster: list[Student]) -> list[Script]:
    present = {alias for script in scripts for alias in script.student.aliases}
    absent = {student.id: student for student in roster if present.isdisjoint(student.aliases)}
    return scripts + [
        Script(student, {}, note="not in the file of answers", attempted=False) for student in absent.values()
    ]


def grade(
    sheet: Sheet, scripts: list[Script], known: Assignments | None, service: Service, asked: Questions | None = None
) -> Record:
    """Each script's cells are by part id. Parts follow through in the order of `asked`, or else of the papers."""
    order = {each: _in_order(each, asked or (known.questions if known else None)) for each in sheet.exercises}

    def response(exercise: Exercise, variant: Variant, cells: dict[str, Cell]) -> Response:
        return Response(exercise.id, variant, tuple((part, cells.get(part, Cell())) for part in order[exercise]))

    handed = [
        (script.student, exercise, response(exercise, variant, script.cells))
        for script in scripts
        for exercise, variant in assignments.variants_of(sheet, known, script.student).items()
    ]
    # The marks of an empty script say what the right answers are.
    blanks = {paper: response(*paper, {}) for paper in dict.fromkeys((each, own.variant) for _, each, own in handed)}
    marks = service.mark(sheet, [*(own for _, _, own in handed), *blanks.values()])
    marked = [each for student, exercise, own in handed for each in _scored(sheet, student, exercise, own, marks[own])]
    parts = [
        PartInfo(part, exercise.parts[part].marks, exercise.fingerprint(part), exercise.parts[part].input)
        for exercise in sheet.exercises
        for part in exercise.graded
    ]
    figures = service.illustrations(sheet, blanks)
    names = {item: _name_of(figure) for item, figure in figures.items()}
    return Record(
        record.VERSION,
        sheet.title,
        parts,
        [Attendance(script.student, script.attempted, script.note) for script in scripts],
        grouped(marked, partial(service.each, lambda alike: service.equal_groups(sheet, alike.item, alike.cells))),
        _wordings(sheet, {paper: marks[blank] for paper, blank in blanks.items()}, names),
        figures={names[item]: figure for item, figure in figures.items()},
    )


def _name_of(figure: Illustration) -> str:
    return hashlib.sha256(f"{figure.data}{figure.description}".encode()).hexdigest()[:16]


def _in_order(exercise: Exercise, asked: Questions | None) -> list[str]:
    return [part for part in asked.order([exercise.id]) if part in exercise.graded] if asked else exercise.graded


def _scored(sheet: Sheet, student: Student, exercise: Exercise, response: Response, marks: Marks) -> Iterator[Marked]:
    cells = dict(response.answers)
    for part in filter(cells.__contains__, exercise.parts):
        cell, mark = cells[part], marks[part]
        entry = Entry(
            student.id,
            part,
            cell.text,
            mark.verdict,
            score(mark, exercise.parts[part], sheet),
            mark.read_as,
            tuple(mark.mistakes),
            mark.feedback,
            mark.explanation,
            mark.evidence,
            shown_variant(response.variant),
        )
        yield Marked(entry, Item(part, response.variant), cell, exercise.parts[part].input, mark.is_text_lost)


def _wordings(
    sheet: Sheet, blanks: dict[tuple[Exercise, Variant], Marks], figures: dict[Item, str]
) -> dict[str, dict[str, Wording]]:
    found: dict[str, dict[str, Wording]] = defaultdict(dict)
    for (exercise, variant), marks in blanks.items():
        number, statement = sheet.exercises.index(exercise) + 1, solutions.statement(exercise, variant)
        for part, blank in marks.items():
            own, rubric = solutions.question(exercise, part, variant), authored.rubric_of(exercise.parts[part], variant)
            printed = Printed(
                number, letter(list(exercise.parts).index(part)), statement, own.question, own.options, rubric
            )
            above, beside = (figures.get(Item(place, variant), "") for place in (exercise.id, part))
            printed = replace(printed, statement_figure=above, question_figure=beside)
            right_answer = blank.explanation if blank.verdict is Verdict.BLANK else ""
            wording = Wording(_on_one_line(statement), _on_one_line(own.asked), right_answer, printed)
            found[part][shown_variant(variant)] = wording
    return dict(found)


def _on_one_line(passages: tuple[Passage, ...]) -> str:
    return " ".join(word for line in terminal.passages(passages) for word in line.split())
