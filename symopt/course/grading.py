"""Marking a class: sharing the work out, surviving what a worker cannot finish, and scoring by the sheet's policy."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from dataclasses import dataclass, replace

from symopt.asks.base import Ask
from symopt.course import assignments, record, solving
from symopt.course.assignments import Assignments
from symopt.course.cells import Cell
from symopt.course.files import Script
from symopt.course.record import Attendance, Entry, PartInfo, Record, Wording
from symopt.course.scripts import equal_groups, mark_scripts
from symopt.course.sheet import Exercise, Sheet, Variant, shown_variant
from symopt.course.students import Student
from symopt.course.workers import Failure, Workers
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
        solved = solving.solve_tasks(self.sheet, solving.tasks_for(dict([paper])), self.pool, with_steps=False)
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


def grade(sheet: Sheet, scripts: list[Script], known: Assignments | None, pool: Workers) -> Record:
    """Each script's cells are by part id."""
    work: dict[Paper, dict[Answers, None]] = defaultdict(dict)
    handed: list[tuple[Student, Paper, Answers]] = []
    for script in scripts:
        for exercise, variant in assignments.variants_of(sheet, known, script.student).items():
            answers = tuple(
                (part, script.cells.get(part, Cell())) for part, ask in exercise.parts.items() if ask.is_graded
            )
            work[exercise, variant][answers] = None
            handed.append((script.student, (exercise, variant), answers))
    marks = _Marker(sheet, pool).mark({paper: list(each) for paper, each in work.items()})
    entries, personal = [], set()
    for student, (exercise, variant), answers in handed:
        own = marks[(exercise, variant), answers]
        for part, cell in answers:
            mark = own[part]
            entries.append(
                Entry(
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
            )
            personal |= {(student.id, part)} if cell.is_personal else set()
    return Record(
        record.RECORD_VERSION,
        sheet.title,
        [PartInfo(part, ask.marks, exercise.fingerprint(part)) for exercise, part, ask in sheet.graded()],
        [Attendance(script.student, script.attempted, script.note) for script in scripts],
        _grouped(entries, personal, sheet, pool),
        _wordings(list(work)),
    )


def _wordings(papers: list[Paper]) -> dict[str, dict[str, Wording]]:
    found: dict[str, dict[str, Wording]] = defaultdict(dict)
    for exercise, variant in papers:
        statement = " ".join(" ".join(terminal.passages(solving.statement(exercise, variant))).split())
        for part in (part for part, ask in exercise.parts.items() if ask.is_graded):
            question = terminal.plain(solving.question(exercise, part, variant).question)
            found[part][shown_variant(variant)] = Wording(statement, question)
    return dict(found)


def _grouped(entries: list[Entry], personal: set[tuple[str, str]], sheet: Sheet, pool: Workers) -> list[Entry]:
    """Equal answers that need a person for the same reason share a group."""

    def bucket(entry: Entry) -> tuple[str, ...]:
        is_personal = (entry.student, entry.part) in personal
        return entry.part, entry.variant, entry.verdict, entry.explanation, entry.student * is_personal

    texts: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for entry in (entry for entry in entries if entry.score is None):
        texts[bucket(entry)].add(" ".join(entry.answer.split()))
    ordered = {name: sorted(each, key=lambda text: (len(text), text)) for name, each in texts.items()}
    compared = [name for name, each in ordered.items() if len(each) > 1 and name[2] == Verdict.REVIEW]
    places = dict(
        zip(compared, pool.run(equal_groups, [(ordered[name],) for name in compared], sheet.form.seconds), strict=True)
    )
    leaders = {
        (name, text): each[places[name][n]] if isinstance(places.get(name), list) else text
        for name, each in ordered.items()
        for n, text in enumerate(each)
    }

    def group(entry: Entry) -> str:
        name = bucket(entry)
        digest = hashlib.sha256(repr((name, leaders[name, " ".join(entry.answer.split())])).encode()).hexdigest()
        return (record.PERSONAL if name[-1] else record.SHARED) + digest[:7]

    return [entry if entry.score is not None else replace(entry, group=group(entry)) for entry in entries]
