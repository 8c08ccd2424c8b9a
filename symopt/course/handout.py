"""Question papers, one for each student."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from symopt.course import assignments, solving
from symopt.course.sheet import Sheet
from symopt.course.storage import file_stem, stored_bytes, write_files
from symopt.course.students import Student
from symopt.course.workers import Workers
from symopt.evidence import InputError
from symopt.render import formats


def hand_out(sheet: Sheet, roster: list[Student], folder: Path, suffix: str, record: Path, pool: Workers) -> list[str]:
    """Returns the parts whose key is undecided."""
    formats.check_format(folder / f"paper.{suffix}")
    is_recorded = bool(assignments.random_exercises(sheet)) or record.exists()
    if is_recorded and folder.resolve() in record.resolve().parents:
        raise InputError(
            f"{record} says who got which numbers, so it may not lie in the folder of papers: choose another --out"
        )
    known = assignments.assign(sheet, roster, record)
    drawn = {student: assignments.variants_of(sheet, known, student) for student in roster}
    tasks = list(dict.fromkeys(task for variants in drawn.values() for task in solving.tasks_for(variants)))
    solved = solving.solve_tasks(sheet, tasks, pool, with_steps=False)
    solving.require_askable(sheet, solved)
    asked = {
        task: replace(each, part=replace(each.part, answer=(), is_undecided=False)) for task, each in solved.items()
    }
    files = {record: stored_bytes(known)} if is_recorded else {}
    for student, variants in drawn.items():
        paper = solving.as_document(
            sheet.title, variants, asked, f"For {student.name} ({student.id})" if student.name else f"For {student.id}"
        )
        files |= formats.files(paper, folder / f"{file_stem(student.id)}.{suffix}")
    write_files(files)
    return list(dict.fromkeys(part for (_, part, _), each in solved.items() if each.part.is_undecided))
