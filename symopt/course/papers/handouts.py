"""Question papers, one for each student."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from symopt.course import storage
from symopt.course.papers import validation
from symopt.course.service import solutions
from symopt.course.service.workers import Workers
from symopt.course.sheets import assignments
from symopt.course.sheets.assignments import Assignments
from symopt.course.sheets.sheet import Sheet, shown_variant
from symopt.course.students import Student
from symopt.evidence import InputError
from symopt.render import formats


@dataclass(frozen=True)
class Handout:
    papers: int
    notes: list[str]


def _papers(
    sheet: Sheet, known: Assignments, students: list[Student], suffix: str, pool: Workers
) -> tuple[dict[str, bytes], list[str]]:
    """By file name, with what the instructor should know about them."""
    drawn = {student: assignments.variants_of(sheet, known, student) for student in students}
    tasks = list(dict.fromkeys(task for variants in drawn.values() for task in solutions.tasks_for(variants)))
    solved = solutions.solve_tasks(sheet, tasks, pool, with_steps=False)
    solutions.require_askable(sheet, solved)
    asked = {
        task: replace(each, part=replace(each.part, answer=(), is_undecided=False)) for task, each in solved.items()
    }
    papers = {}
    for student, variants in drawn.items():
        who = f"{student.name} ({student.id})" if student.name else student.id
        papers[Path(f"{storage.file_stem(student.id)}.{suffix}")] = solutions.as_document(
            sheet.title, variants, asked, f"For {who}"
        )
    files = {
        path.as_posix(): content
        for name, paper in papers.items()
        for path, content in formats.files(paper, name).items()
    }
    notes = formats.remarks(papers.values(), Path(f"paper.{suffix}"))
    if undecided := dict.fromkeys(part for (_, part, _), each in solved.items() if each.part.is_undecided):
        notes.append(f"These keys are undecided, so their answers will need a person: {', '.join(undecided)}")
    return files, notes


def hand_out(
    sheet: Sheet,
    roster: list[Student],
    folder: Path,
    suffix: str,
    record: Path,
    pool: Workers,
    accept: Collection[str] = (),
    redraw: Collection[str] = (),
) -> Handout:
    """`accept` names changed exercises in which everybody keeps their numbers, and `redraw` those to draw again."""
    formats.check_format(folder / f"paper.{suffix}")
    if assignments.random_exercises(sheet) and folder.resolve() in record.resolve().parents:
        raise InputError(
            f"{record} says who got which numbers, so it may not lie in the folder of papers: choose another --out"
        )
    while True:
        seen = storage.digest_of(record)
        known = assignments.assign(sheet, roster, record, accept, redraw)
        students = list(roster)
        if accept or redraw:  # nobody may be left with a paper that the record no longer describes
            on_roster = {alias for student in roster for alias in student.aliases}
            students += [each.student for each in known.students if on_roster.isdisjoint(each.student.aliases)]
        files, notes = _papers(sheet, known, students, suffix, pool)
        with storage.locked(record):
            if storage.digest_of(record) != seen:  # another handout came first
                continue
            ours = storage.as_found(folder, files) if known.papers is None else known.papers
            claimed = storage.claim(folder, files, ours)
            # Earlier papers may lie in another folder, and are still ours.
            known.papers = ours | {name: list(dict.fromkeys(new + ours.get(name, []))) for name, new in claimed.items()}
            storage.clear_drafts(folder)
            storage.commit({record: storage.stored_bytes(known)}, folder, files)
        for each in validation.ruled_out(sheet, known):
            notes.append(f"Exercise {each.part} with {shown_variant(each.variant)}: {each.problem}.")
        return Handout(len(students), notes)
