"""Question papers, one for each student."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from symopt.course import storage
from symopt.course.files import read_roster
from symopt.course.papers import validation, worked
from symopt.course.service.service import Service
from symopt.course.sheets import assignments
from symopt.course.sheets.assignments import Assignments
from symopt.course.sheets.sheet import Sheet, load
from symopt.course.sheets.variants import shown_variant
from symopt.course.students import Student
from symopt.evidence import InputError
from symopt.render import formats


@dataclass(frozen=True)
class Handout:
    papers: int
    record: Path  # of who got which question
    notes: list[str]


def _papers(
    sheet: Sheet, known: Assignments, students: list[Student], suffix: str, service: Service
) -> tuple[dict[str, bytes], list[str]]:
    """By file name, with what the instructor should know about them."""
    drawn = {student: assignments.variants_of(sheet, known, student) for student in students}
    items = list(dict.fromkeys(item for variants in drawn.values() for item in worked.items_of(variants)))
    solved = service.each(partial(service.solution, sheet, with_steps=False), items, "Solving")
    asked = {item: each.unanswered for item, each in zip(items, solved, strict=True)}
    figures = service.illustrations(sheet, (each for variants in drawn.values() for each in variants.items()))
    papers = {}
    for student, variants in drawn.items():
        who = f"{student.name} ({student.id})" if student.name else student.id
        paper = worked.as_document(sheet.title, variants, asked, f"For {who}", figures)
        papers[Path(f"{storage.file_stem(student.id)}.{suffix}")] = replace(paper, is_paper=True)
    files = {
        path.as_posix(): content
        for name, paper in papers.items()
        for path, content in formats.files(paper, name).items()
    }
    notes = formats.remarks(papers.values(), Path(f"paper.{suffix}")) + validation.wording_notes(sheet)
    if undecided := dict.fromkeys(each.part.id for each in solved if each.part.is_undecided):
        notes.append(f"These keys are undecided, so their answers will need a person: {', '.join(undecided)}")
    return files, notes


def hand_out(
    path: Path,
    roster_path: Path,
    folder: Path,
    suffix: str,
    service: Service,
    record: Path | None = None,
    accept: Collection[str] = (),
    redraw: Collection[str] = (),
) -> Handout:
    """`accept` names changed exercises in which everybody keeps their numbers, and `redraw` those to draw again."""
    sheet, roster, record = load(path), read_roster(roster_path), record or assignments.default_path(path)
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
        files, notes = _papers(sheet, known, students, suffix, service)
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
        return Handout(len(students), record, notes)
