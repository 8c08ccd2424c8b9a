"""Marking a class: sharing the work out, surviving what a worker cannot finish, and scoring by the sheet's policy."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from symopt.asks.base import Ask
from symopt.course.cells import Cell
from symopt.course.files import Script
from symopt.course.marks import decisions, record
from symopt.course.marks.record import Attendance, Entry, PartInfo, Record, Wording
from symopt.course.service import solutions
from symopt.course.service.scripts import equal_groups, mark_scripts
from symopt.course.service.workers import Failure, Workers
from symopt.course.sheets import assignments
from symopt.course.sheets.assignments import Assignments
from symopt.course.sheets.identity import Questions
from symopt.course.sheets.sheet import Exercise, Sheet, Variant, shown_variant
from symopt.course.students import Student
from symopt.evidence import InputError
from symopt.grading.marking import Mark, Verdict, for_review
from symopt.render import terminal

LARGEST_BATCH = 100
Answers = tuple[tuple[str, Cell], ...]  # one student's, to one exercise
Paper = tuple[Exercise, Variant]


@dataclass
class _Marker:
    sheet: Sheet
    pool: Workers

    def _run(
        self, batches: list[tuple[Paper, list[Answers]]], keyless: dict[Paper, dict[str, str]], label: str = ""
    ) -> list[list[dict[str, Mark]] | Failure]:
        sheet = self.sheet
        tasks = [
            (sheet.source, sheet.exercises.index(paper[0]), paper[1], list(map(dict, batch)), keyless.get(paper, {}))
            for paper, batch in batches
        ]
        results = self.pool.run(mark_scripts, tasks, sheet.form.seconds, label)
        for ((exercise, variant), _), result in zip(batches, results, strict=True):
            if isinstance(result, tuple):
                raise InputError(f"{sheet.place(exercise, result[0], variant)}: {result[1]}")
        return results

    def mark(self, work: dict[Paper, list[Answers]]) -> dict[tuple[Paper, Answers], dict[str, Mark]]:
        """A batch that fails is split until the one key or answer at fault is found."""
        size = max(10, min(LARGEST_BATCH, sum(map(len, work.values())) // (4 * self.pool.count)))
        batches = [(paper, each[n : n + size]) for paper, each in work.items() for n in range(0, len(each), size)]
        marks: dict[tuple[Paper, Answers], dict[str, Mark]] = {}
        keyless: dict[Paper, dict[str, str]] = {}
        while batches:
            failed = []
            for (paper, batch), result in zip(batches, self._run(batches, keyless, "Marking"), strict=True):
                if not isinstance(result, Failure):
                    marks |= zip(((paper, answers) for answers in batch), result, strict=True)
                elif len(batch) == 1 and paper in keyless:
                    marks[paper, batch[0]] = self._part_by_part(paper, batch[0], keyless)
                else:
                    failed.append((paper, batch))
            for paper in dict.fromkeys(paper for paper, _ in failed if paper not in keyless):
                keyless[paper] = self._keyless(paper)
            batches = [(paper, [answers]) for paper, batch in failed for answers in batch]
        return marks

    def _keyless(self, paper: Paper) -> dict[str, str]:
        solved = solutions.solve_tasks(self.sheet, solutions.tasks_for(dict([paper])), self.pool, with_steps=False)
        return {part: each.fields["reason"] for (_, part, _), each in solved.items() if each.part.is_undecided}

    def _part_by_part(self, paper: Paper, answers: Answers, keyless: dict[Paper, dict[str, str]]) -> dict[str, Mark]:
        done: Answers = ()
        marks: dict[str, Mark] = {}
        for part, cell in answers:
            (result,) = self._run([(paper, [(*done, (part, cell))])], keyless)
            if isinstance(result, Failure):
                marks[part] = for_review(f"marking stopped: {result.reason}")
            else:
                marks[part], done = result[0][part], (*done, (part, cell))
        return marks


def _score(mark: Mark, ask: Ask, sheet: Sheet) -> float | None:
    share = mark.score
    if mark.verdict is Verdict.FOLLOW_THROUGH:
        share = sheet.form.follow_through
    elif mark.verdict is Verdict.INVALID and sheet.form.invalid == "zero":
        share = 0
    elif mark.verdict is Verdict.INCORRECT:
        share = max(((sheet.form.credit | ask.credit).get(code, 0) for code in mark.mistakes), default=0)
    return None if share is None else round(share * ask.marks, 10)


def with_absentees(scripts: list[Script], roster: list[Student]) -> list[Script]:
    present = {alias for script in scripts for alias in script.student.aliases}
    absent = {student.id: student for student in roster if present.isdisjoint(student.aliases)}
    return scripts + [
        Script(student, {}, note="not in the file of answers", attempted=False) for student in absent.values()
    ]


def _graded(exercise: Exercise, asked: Questions | None) -> list[str]:
    order = asked.order([exercise.id]) if asked else list(exercise.parts)
    return [part for part in order if part in exercise.parts and exercise.parts[part].is_graded]


def grade(
    sheet: Sheet, scripts: list[Script], known: Assignments | None, pool: Workers, asked: Questions | None = None
) -> Record:
    """Each script's cells are by part id. Parts follow through in the order of `asked`, or else of the papers."""
    order = {exercise: _graded(exercise, asked or (known.questions if known else None)) for exercise in sheet.exercises}

    def in_order(exercise: Exercise, cells: dict[str, Cell]) -> Answers:
        return tuple((part, cells.get(part, Cell())) for part in order[exercise])

    work: dict[Paper, dict[Answers, None]] = defaultdict(dict)
    handed: list[tuple[Student, Paper, Answers]] = []
    for script in scripts:
        for exercise, variant in assignments.variants_of(sheet, known, script.student).items():
            answers = in_order(exercise, script.cells)
            work[exercise, variant][answers] = None
            handed.append((script.student, (exercise, variant), answers))
    for paper, each in work.items():
        each[in_order(paper[0], {})] = None  # the marks of an empty script say what the right answers are
    marks = _Marker(sheet, pool).mark({paper: list(each) for paper, each in work.items()})
    marked = []
    for student, (exercise, variant), answers in handed:
        cells, own = dict(answers), marks[(exercise, variant), answers]
        for part in filter(cells.__contains__, exercise.parts):
            cell, mark = cells[part], own[part]
            entry = Entry(
                student.id,
                part,
                cell.text,
                mark.verdict.value,
                _score(mark, exercise.parts[part], sheet),
                mark.read_as,
                tuple(mark.mistakes),
                mark.feedback,
                mark.explanation,
                mark.evidence,
                shown_variant(variant),
            )
            marked.append(_Marked(entry, (exercise, variant), cell, cell.is_personal or mark.is_text_lost))
    return Record(
        record.VERSION,
        sheet.title,
        [PartInfo(part, ask.marks, exercise.fingerprint(part)) for exercise, part, ask in sheet.graded()],
        [Attendance(script.student, script.attempted, script.note) for script in scripts],
        _grouped(marked, sheet, pool),
        _wordings({paper: marks[paper, in_order(paper[0], {})] for paper in work}),
    )


def _wordings(blanks: dict[Paper, dict[str, Mark]]) -> dict[str, dict[str, Wording]]:
    found: dict[str, dict[str, Wording]] = defaultdict(dict)
    for (exercise, variant), marks in blanks.items():
        statement = " ".join(" ".join(terminal.passages(solutions.statement(exercise, variant))).split())
        for part, blank in marks.items():
            question = terminal.plain(solutions.question(exercise, part, variant).question)
            right_answer = blank.explanation if blank.verdict is Verdict.BLANK else ""
            found[part][shown_variant(variant)] = Wording(statement, question, right_answer)
    return dict(found)


class _Bucket(NamedTuple):
    """Answers that were marked alike, and so share a group if they are equal."""

    paper: Paper
    part: str
    verdict: str
    grounds: object
    student: str | None  # where equal cells do not mean equal answers


@dataclass(frozen=True)
class _Marked:
    entry: Entry
    paper: Paper
    cell: Cell
    is_personal: bool

    def bucket(self) -> _Bucket | None:
        entry = self.entry
        if entry.verdict not in (Verdict.REVIEW, Verdict.INVALID, Verdict.INCORRECT):
            return None
        grounds = entry.mistakes if entry.verdict == Verdict.INCORRECT else entry.explanation
        return _Bucket(self.paper, entry.part, entry.verdict, grounds, entry.student if self.is_personal else None)


def _leaders(buckets: dict[_Bucket, list[Cell]], sheet: Sheet, pool: Workers) -> dict[tuple[_Bucket, Cell], str]:
    """For each cell, the text of the first that is equal to it. Where that is not found out, its own text."""
    compared = {name: cells for name, cells in buckets.items() if len(cells) > 1 and name.verdict != Verdict.INVALID}
    tasks = [
        (sheet.source, sheet.exercises.index(name.paper[0]), name.part, name.paper[1], cells)
        for name, cells in compared.items()
    ]
    leaders = {(name, cell): decisions.spaced(cell.text) for name, cells in buckets.items() for cell in cells}
    for (name, cells), places in zip(compared.items(), pool.run(equal_groups, tasks, sheet.form.seconds), strict=True):
        if not isinstance(places, Failure):
            leaders |= {(name, cell): leaders[name, cells[n]] for cell, n in zip(cells, places, strict=True)}
    return leaders


def _grouped(marked: list[_Marked], sheet: Sheet, pool: Workers) -> list[Entry]:
    names = [each.bucket() for each in marked]
    cells: dict[_Bucket, dict[Cell, None]] = defaultdict(dict)
    for name, each in zip(names, marked, strict=True):
        if name:
            cells[name][each.cell] = None
    ordered = {name: sorted(own, key=lambda cell: (len(cell.text), cell.text)) for name, own in cells.items()}
    leaders = _leaders(ordered, sheet, pool)
    labels = [
        name and (record.PERSONAL if name.student else record.SHARED, (name, leaders[name, each.cell]))
        for name, each in zip(names, marked, strict=True)
    ]
    return decisions.with_groups([each.entry for each in marked], labels)
