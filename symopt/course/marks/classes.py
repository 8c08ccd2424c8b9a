"""Marking a class, from its files to its folder."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from symopt.course import storage, students
from symopt.course.files import read_export, read_roster
from symopt.course.files.base import Counted, Export, Script
from symopt.course.marks import blank_order, decisions, folder, matching, scoring
from symopt.course.marks.matching import Matching
from symopt.course.marks.record import EMPTY, Entry, Record, Settings
from symopt.course.marks.submissions import Source, Submissions
from symopt.course.service.service import Service
from symopt.course.sheets import assignments, identity
from symopt.course.sheets import sheet as sheets
from symopt.course.sheets.assignments import Assignments
from symopt.course.sheets.identity import Comparison, Questions
from symopt.course.sheets.sheet import Sheet
from symopt.course.students import Student
from symopt.evidence import InputError
from symopt.grading.marking import Verdict


@dataclass(frozen=True)
class Request:
    """An option that is None is as the folder remembers it."""

    sheet: Path
    answers: Path
    out: Path | None = None
    in_order: bool = False
    mapping: Mapping[str, str] = field(default_factory=dict)
    same: Mapping[str, str] = field(default_factory=dict)
    accept: Collection[str] = ()  # exercises that may have changed
    is_whole_class: bool = False  # so the answers from earlier files are forgotten
    attempt: Counted | None = None
    roster: Path | None = None
    column: str | None = None
    with_keys: bool | None = None
    variants: Path | None = None


@dataclass(frozen=True)
class Outcome:
    record: Record
    remarks: list[str]  # on the matching
    kept: list[str]  # students whose answers are all from earlier files
    unlisted: list[str]  # students with answers, who are on no roster
    is_regrade: bool = False
    overtaken: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class _Marking:
    """What is worked out before the folder is locked."""

    outcome: Outcome
    comparison: Comparison
    accepted: bytes | None  # the file of variants, if it is to change


def grade_class(request: Request, service: Service) -> Outcome:
    """Marking takes long, so the folder stays open to decisions meanwhile, and is locked only for writing."""
    sheet = sheets.load(request.sheet)
    identity.check_named(sheet, request.accept)
    if request.out is None:
        return _mark(request, sheet, EMPTY, service).outcome
    while True:
        seen = folder.read(request.out)
        variants = _variants_path(request, seen.settings)
        handed_out = storage.digest_of(variants)
        marking = _mark(request, sheet, seen, service)
        with folder.writing(request.out) as before, ExitStack() as locks:
            if marking.accepted:
                locks.enter_context(storage.locked(variants))
            if _inputs(before) != _inputs(seen) or storage.digest_of(variants) != handed_out:
                continue  # another grade or handout came first
            outcome = _with_decisions(request, marking, before)
            also = {variants: marking.accepted} if marking.accepted else {}
            return replace(outcome, record=folder.save(request.out, before, outcome.record, also))


def _inputs(record: Record) -> object:
    return record.settings, record.questions, record.submissions


def _from_folder(request: Request, path: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), (request.out or Path()).resolve())).as_posix()
    except ValueError:  # on another drive
        return str(path.resolve())


def _variants_path(request: Request, settings: Settings) -> Path:
    if request.variants:
        return request.variants
    if request.out and settings.variants:
        return (request.out / settings.variants).resolve()
    return assignments.default_path(request.sheet)


def _settings(request: Request, earlier: Settings) -> Settings:
    return Settings(
        _from_folder(request, request.sheet),
        _from_folder(request, request.variants) if request.variants else earlier.variants,
        read_roster(request.roster) if request.roster else earlier.roster,
        earlier.column if request.column is None else request.column,
        earlier.with_keys if request.with_keys is None else request.with_keys,
        request.attempt or earlier.attempt,
        students.renaming(earlier.same, request.same),
    )


def _mark(request: Request, sheet: Sheet, before: Record, service: Service) -> _Marking:
    settings, variants = _settings(request, before.settings), _variants_path(request, before.settings)
    comparison = identity.compare(before.questions, sheet)
    _require_same_sheet(request, sheet, before, comparison)
    known = assignments.load_for(sheet, variants, request.accept)
    expected = settings.roster + [each.student for each in (known.students if known else ())]
    same = students.identified(settings.same, expected)
    export = read_export(request.answers, settings.attempt, same)
    # To correct a question and mark the same answers again is to ask for new marks.
    is_correction = before.settings.sheet in ("", settings.sheet) and before.submissions.holds(export)
    _require_accepted(request, comparison.relabelled if is_correction else comparison.changes)

    earlier = before.submissions.renamed(comparison.parts)
    matched, source = _matched(request, sheet, export, earlier)
    mistaken = _reidentified(before.settings, settings).keys()
    earlier = Submissions() if request.is_whole_class else earlier.identified(source.name, same, mistaken)
    _require_no_namesakes(request, earlier.namesakes(export), settings.same)
    submissions = earlier.merged(source, export)
    scripts = _as_listed(submissions.scripts(expected, settings.attempt), expected, before)
    asked = _as_asked(request, sheet, comparison, known)
    if export.unordered and request.in_order and not request.mapping:
        _require_evident_order(request, export, matched, lambda each: scoring.grade(sheet, each, known, service))
    record = scoring.grade(sheet, scripts, known, service, asked)
    parts = [replace(part, fingerprint=asked.fingerprint(part.id)) for part in record.parts]
    record = replace(record, parts=parts, settings=settings, questions=asked, submissions=submissions)

    in_file = {(alias, each.time) for each in export.scripts if each.attempted for alias in each.student.aliases}
    kept = [s for s in scripts if s.attempted and in_file.isdisjoint((alias, s.time) for alias in s.student.aliases)]
    listed = {alias for student in expected for alias in student.aliases}
    outcome = Outcome(
        record,
        matching.remarks(export, sheet, matched, submissions.answered()),
        [script.student.id for script in kept],
        [s.student.id for s in scripts if listed and s.attempted and listed.isdisjoint(s.student.aliases)],
    )
    return _Marking(outcome, comparison, storage.stored_bytes(known) if known and request.accept else None)


def _require_same_sheet(request: Request, sheet: Sheet, before: Record, comparison: Comparison) -> None:
    """A new title is only a new title while the file and its questions stay."""
    if not before.parts or before.title == sheet.title:
        return
    is_elsewhere = before.settings.sheet not in ("", _from_folder(request, request.sheet))
    asked = {comparison.parts[part.id] for part in before.parts}
    if is_elsewhere or comparison.edited or asked != set(sheet.graded):
        raise InputError(
            f"{request.out} holds the marks of {before.title!r}, and {sheet.name} is another sheet: choose another "
            "--out. If it is the same sheet, grade it once under its old title"
        )


def _require_no_namesakes(request: Request, pairs: list[tuple[Student, Student]], same: Mapping[str, str]) -> None:
    vouched = {*same.values(), *map(students.clean_id, request.same.values())}
    for earlier, new in pairs:
        if vouched.isdisjoint(new.aliases):
            first, second = (" ".join(filter(None, [each.name, each.email])) for each in (earlier, new))
            raise InputError(
                f"{request.answers}: the id {new.id!r} is {second!r} here, and {request.out} holds the answers of "
                f"{first!r} under it. Give each their own id; or, if they are one student, add "
                f"--same '{new.id}={new.id}'"
            )


def _as_asked(request: Request, sheet: Sheet, comparison: Comparison, known: Assignments | None) -> Questions:
    """The parts are in the order of the run before, or else of the papers, unless the sheet's is accepted."""
    unmarked = comparison.questions.exercises.keys() - comparison.exercises.values()
    on_paper = known.questions.order(unmarked) if known else []
    return comparison.questions.in_order(on_paper).in_order(identity.sheet_order(sheet, request.accept))


def _require_evident_order(
    request: Request, export: Export, matched: Matching, grade: Callable[[list[Script]], Record]
) -> None:
    if blank_order.is_order_in_doubt(export, matched, lambda tried: grade(matching.by_part(export, tried))):
        raise InputError(
            f"{request.answers}: {matching.about_blanks(export, matched)}\n"
            f"The answers fit another order at least as well, so --in-order is not enough. Give {matching.USE_MAP}"
        )


def _require_accepted(request: Request, changes: Mapping[str, str]) -> None:
    if changes := {id: how for id, how in changes.items() if id not in request.accept}:
        raise InputError(
            f"{request.out} holds marks for other questions than those of {request.sheet}:{identity.listed(changes)}\n"
            "For another sheet, choose another --out. Otherwise undo the change, or add "
            f"{identity.as_options('--accept', changes)} to mark everybody against the sheet as it is now; "
            "decisions on a changed question then no longer apply"
        )


def _matched(request: Request, sheet: Sheet, export: Export, earlier: Submissions) -> tuple[Matching, Source]:
    """The matching to use, and the one to keep: there, a column whose part has left the sheet waits for it."""
    parts = set(sheet.graded)
    confirmed = earlier.confirmed(request.answers.name, export.questions) or {}
    waiting = {column: value for column, value in confirmed.items() if parts.isdisjoint(matching.parts_of(value))}
    confirmed = confirmed | dict.fromkeys(waiting, "")
    matched = matching.match(export, sheet, request.answers, request.mapping, request.in_order, confirmed)
    kept = {column: value or waiting.get(column, "") for column, value in matched.items()}
    return matched, Source(request.answers.name, kept)


def _reidentified(before: Settings, now: Settings) -> dict[str, str]:
    """Whose some answers were taken to be, and whose they are now said to be."""
    pairs = ((before.same.get(given, given), now.same.get(given, given)) for given in before.same | now.same)
    return {old: new for old, new in pairs if old != new}


def _as_listed(scripts: list[Script], expected: list[Student], before: Record) -> list[Script]:
    """With those who gave nothing, with the roster's names, and in the order of the run before."""
    names = {alias: student.name for student in reversed(expected) for alias in student.aliases if student.name}
    places = {each.student.id: place for place, each in enumerate(before.students)}

    def named(student: Student) -> Student:
        return replace(student, name=student.name or next((names[a] for a in student.aliases if a in names), ""))

    everyone = [replace(script, student=named(script.student)) for script in scoring.with_absentees(scripts, expected)]
    return sorted(everyone, key=lambda script: places.get(script.student.id, len(places)))


def _redrawn(earlier: list[Entry], marked: Record) -> dict[str, str]:
    """By exercise: where somebody's answer would be marked against other numbers than before."""
    variants = {(entry.student, entry.part): entry.variant for entry in marked.entries}
    return {
        entry.part.partition(".")[0]: f"{entry.student} was marked with {entry.variant}, and now has {now or 'none'}"
        for entry in reversed(earlier)
        if entry.answer and (now := variants.get((entry.student, entry.part), entry.variant)) != entry.variant
    }


def _undecided_again(earlier: list[Entry], comparison: Comparison) -> dict[str, str]:
    """The edited exercises in which a person's mark may lapse."""
    decided = {entry.part.partition(".")[0] for entry in earlier if entry.decided is not None}
    return {exercise: how for exercise, how in comparison.edited.items() if exercise in decided}


def _no_longer_following(earlier: list[Entry], marked: Record) -> dict[str, str]:
    """By exercise: where a part has left the sheet, and takes somebody's follow-through with it."""
    now = {(entry.student, entry.part): entry for entry in marked.entries}
    gone = sorted({entry.part for entry in earlier} - {part.id for part in marked.parts})
    return {
        exercise: f"without {part}, {entry.student} loses the follow-through in {entry.part}. "
        "To keep that, leave the part on the sheet with marks = 0"
        for entry in reversed(earlier)
        if entry.verdict is Verdict.FOLLOW_THROUGH and (new := now.get((entry.student, entry.part)))
        if new.answer == entry.answer and new.verdict is Verdict.INCORRECT
        for part in gone
        if (exercise := part.partition(".")[0]) == entry.part.partition(".")[0]
    }


def _with_decisions(request: Request, marking: _Marking, stored: Record) -> Outcome:
    marked, comparison = marking.outcome.record, marking.comparison
    reidentified = _reidentified(stored.settings, marked.settings)
    ids = {alias: each.student.id for each in marked.students for alias in each.student.aliases[::-1]}
    moved = {
        each.student.id: next((ids[alias] for alias in each.student.aliases if alias in ids), each.student.id)
        for each in stored.students
    }
    before = decisions.renamed(stored, comparison.parts, moved)
    earlier = decisions.settled(before)
    lapsing = _no_longer_following(earlier, marked) | _undecided_again(earlier, comparison)
    _require_accepted(request, _redrawn(earlier, marked) | lapsing)
    before = decisions.shared_with(before, {old: ids.get(new, new) for old, new in reidentified.items()})
    record = decisions.carried_over(before, marked)
    changed = decisions.changes(earlier, decisions.settled(record)) if stored.students else []
    return replace(
        marking.outcome,
        record=replace(record, changed=changed),
        is_regrade=bool(stored.students),
        overtaken=decisions.overtaken(before, record),
    )
