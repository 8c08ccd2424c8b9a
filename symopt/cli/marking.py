"""The commands for a class: handout, grade, review, decide, override and gradescope."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symopt.cli.app import AsJson, SheetPath, VariantsPath, WorkerCount, app, note, show, show_json
from symopt.evidence import InputError

if TYPE_CHECKING:
    from symopt.course.record import Entry, Record

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that grade --out wrote.")]
Ruling = Annotated[str, typer.Argument(metavar="MARK", help="correct, incorrect, or a number of marks.")]
Reason = Annotated[str, typer.Option(help="Why. It is kept with the decision, and students do not see it.")]
MOST_LINES = 20


class Attempt(StrEnum):
    LAST = "last"
    FIRST = "first"


class Paper(StrEnum):
    HTML = "html"
    PDF = "pdf"
    TEX = "tex"
    MD = "md"


def _some(lines: list[str], title: str) -> str:
    more = [f"and {len(lines) - MOST_LINES} more"] * (len(lines) > MOST_LINES)
    return "\n  ".join([title, *(" ".join(line.split()) for line in lines[:MOST_LINES]), *more])


def _pairs(given: list[str] | None, option: str, form: str) -> dict[str, str]:
    if malformed := [each for each in given or () if "=" not in each]:
        raise InputError(f"{option} {malformed[0]!r}: write it as {form}")
    return {left.strip(): right.strip() for left, _, right in (each.rpartition("=") for each in given or ())}


@app.command()
def handout(
    path: SheetPath,
    roster: Annotated[Path, typer.Option(help="A CSV or xlsx file with a student or an email column.")],
    out: Annotated[Path, typer.Option(help="The folder for the papers.")],
    paper: Annotated[Paper, typer.Option("--format")] = Paper.HTML,
    variants: VariantsPath = None,
    workers: WorkerCount = None,
) -> None:
    """Write a question paper for each student, and record who got which numbers."""
    from symopt.course import assignments, students
    from symopt.course import sheet as sheets
    from symopt.course import workers as processes
    from symopt.course.handout import hand_out

    sheet, everyone, record = (
        sheets.load(path),
        students.read_roster(roster),
        variants or assignments.default_path(path),
    )
    with processes.workers(workers, sheet.form.megabytes) as pool:
        undecided = hand_out(sheet, everyone, out, paper.value, record, pool)
    show(f"Wrote {len(everyone)} papers to {out}." + f" Keep {record}: grading needs it." * record.exists())
    if undecided:
        note(f"These keys are undecided, so their answers will need a person: {', '.join(undecided)}")


@app.command()
def grade(
    path: SheetPath,
    answers: Annotated[Path, typer.Argument(help="A spreadsheet, or a download from Moodle, Canvas or a form.")],
    out: Annotated[Path | None, typer.Option(help="The folder for the marks, uploads, feedback and report.")] = None,
    as_json: AsJson = False,
    in_order: Annotated[
        bool, typer.Option("--in-order", help="Confirm that the columns hold the parts in order.")
    ] = False,
    mapping: Annotated[
        list[str] | None,
        typer.Option(
            "--map", metavar="COLUMN=PART", help="Match one column, by its number or its start. May be repeated."
        ),
    ] = None,
    attempt: Annotated[
        Attempt | None, typer.Option(help="Which finished attempt counts. Default: as in the run before, or the last.")
    ] = None,
    roster: Annotated[Path | None, typer.Option(help="Also list these students if they gave no answers.")] = None,
    same: Annotated[
        list[str] | None,
        typer.Option(metavar="GIVEN=ID", help="Say who answered under another id or address. May be repeated."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The grade book's column, as in 'Sheet 3 (9001)'. Default: the title.")
    ] = None,
    with_keys: Annotated[
        bool, typer.Option("--with-keys", help="Show the right answers on the feedback pages.")
    ] = False,
    variants: VariantsPath = None,
    workers: WorkerCount = None,
) -> None:
    """Mark a class."""
    from dataclasses import replace

    from symopt.course import assignments, files, grading, matching, publishing, students
    from symopt.course import record as records
    from symopt.course import sheet as sheets
    from symopt.course import workers as processes

    if out:
        publishing.check_folder(out, [answers, *filter(None, [roster])])
    before, decisions = records.load_record(out) if out else None, records.load_decisions(out)
    counted = attempt.value if attempt else before.attempt if before else Attempt.LAST.value
    sheet, renamed = (
        sheets.load(path),
        students.renaming(before.same if before else {}, _pairs(same, "--same", "GIVEN=ID")),
    )
    known = assignments.load_for(sheet, variants or assignments.default_path(path))
    expected = (students.read_roster(roster) if roster else []) + [
        each.student for each in (known.students if known else ())
    ]
    export = files.read_export(answers, counted, students.identified(renamed, expected))
    pairs = _pairs(mapping, "--map", "COLUMN=PART")
    matched = matching.match(export, sheet, answers, pairs, in_order, before.matching if before else None)
    for remark in matching.remarks(export, sheet, matched):
        note(remark)
    scripts = matching.by_part(export, matched)
    with processes.workers(workers, sheet.form.megabytes) as pool:
        record = grading.grade(sheet, grading.with_absentees(scripts, expected), known, pool)
    record = replace(
        record,
        matching=matched,
        column=column or (before.column if before else ""),
        with_keys=with_keys,
        attempt=counted,
        same=renamed,
    )
    entries, unused = records.settled(record, decisions)
    changed = records.changes(records.settled(before, decisions)[0], entries) if before else []
    if out:
        publishing.publish(record, decisions, out, changed)
        if before:
            publishing.withdraw_pages(before, record, out)
    show_json(publishing.marks_json(record, entries)) if as_json else _summarize(record, entries, out)
    tell = note if as_json else show
    if before:
        tell(_some(changed, "Changed since the run before:") if changed else "Nothing changed since the run before.")
    if unused:
        tell(f"{len(unused)} earlier decisions fit no answer now. They are kept, and the report lists them.")


def _summarize(record: "Record", entries: "list[Entry]", out: Path | None) -> None:
    from symopt.course import publishing
    from symopt.course.record import pile
    from symopt.render.terminal import columns

    everyone, out_of = publishing.standings(record, entries), sum(part.marks for part in record.parts)
    rows = [
        [
            each["part"].id,
            "" if each["mean"] is None else f"{each['mean']:.2f}",
            *(str(each["verdicts"][v] or "") for v in publishing.VERDICTS),
            "".join(code for code, _ in each["mistakes"][:1]),
        ]
        for each in publishing.summaries(record, entries)
    ]
    show("\n".join(columns([["part", "mean", *publishing.VERDICTS, "commonest mistake"], *rows])) + "\n")
    if not out or len(everyone) <= MOST_LINES:
        totals = [
            [
                " ".join(s.attendance.student.id.split()),
                "" if s.total is None else f"{s.total:g}",
                s.status,
                s.attendance.note,
            ]
            for s in everyone
        ]
        show("\n".join(columns([["student", f"total of {out_of:g}", "status", "note"], *totals])) + "\n")
    groups, absent = pile(entries), sum(not each.attempted for each in record.students)
    show(f"Marked {len(everyone)} students" + f", of whom {absent} made no attempt" * bool(absent) + ".")
    if groups:
        how = f"symopt review {out}" if out else "add --out DIR, then run symopt review DIR"
        show(
            f"Answers that need a person: {sum(map(len, groups.values()))}, "
            f"in {len(groups)} group{'s' * (len(groups) > 1)}. To settle them: {how}"
        )
    if out:
        show(f"Wrote report.html, marks.csv, moodle.csv, canvas.csv and feedback/ to {out}")


@app.command()
def review(folder: Folder, as_json: AsJson = False) -> None:
    """List the groups of answers that need a person. In a terminal, ask for a mark for each."""
    from symopt.course import record as records
    from symopt.course.review import decide_group, open_record

    record = open_record(folder)
    groups = records.pile(records.settled(record, records.load_decisions(folder))[0])
    if as_json:
        show_json(
            {
                "version": 1,
                "groups": [{"group": group, "marks": list(map(vars, entries))} for group, entries in groups.items()],
            }
        )
        return
    for group, entries in groups.items():
        first, texts = entries[0], list(dict.fromkeys(entry.answer for entry in entries))
        show(
            f"\n{group}  {first.part}, from "
            f"{', '.join(entry.student for entry in entries[:6])}{f' and {len(entries) - 6} more' * (len(entries) > 6)}"
        )
        wording = record.questions[first.part][first.variant]
        show(f"  {wording.statement}\n  {wording.question}")
        show(_some([text[:300] for text in texts], "  Answer:").replace("\n", "\n  "))
        show(f"  {first.feedback + ' ' if first.verdict == 'invalid' else ''}{first.explanation}")
        while (
            sys.stdin.isatty()
            and sys.stdout.isatty()
            and (ruling := typer.prompt("  Mark (correct, incorrect or a number; Enter skips)", "", show_default=False))
        ):
            try:
                decide_group(
                    folder,
                    group,
                    {"c": "correct", "i": "incorrect"}.get(ruling, ruling),
                    typer.prompt("  Reason", "", show_default=False),
                )
                break
            except InputError as error:
                note(f"  {error}")
    left = records.pile(records.settled(record, records.load_decisions(folder))[0])
    show(
        f"\nSettle a group with: symopt decide {folder} GROUP correct --reason '...'"
        if left
        else "Nothing needs a person."
    )


@app.command()
def decide(folder: Folder, group: str, ruling: Ruling, reason: Reason = "") -> None:
    """Settle one group of answers, and rewrite the marks."""
    from symopt.course.review import decide_group

    show(_some(decide_group(folder, group, ruling, reason), "Recorded."))


@app.command()
def override(folder: Folder, student: str, part: str, ruling: Ruling, reason: Reason = "") -> None:
    """Set one student's mark for one part, and rewrite the marks."""
    from symopt.course import review as decisions

    show(_some(decisions.override(folder, student, part, ruling, reason), "Recorded."))


@app.command()
def gradescope(
    path: SheetPath,
    out: Annotated[Path, typer.Option(help="The zip to upload.")] = Path("autograder.zip"),
    variants: VariantsPath = None,
) -> None:
    """Build a Gradescope autograder."""
    from symopt.course.assignments import default_path
    from symopt.course.gradescope import HOW_TO_SUBMIT, autograder
    from symopt.course.storage import write_files

    if out.suffix.lower() != ".zip":
        raise InputError(f"{out}: Gradescope needs a zip, so end the name with .zip")
    write_files({out: autograder(path, variants or default_path(path))})
    show(f"Wrote {out}. Tell your students: {HOW_TO_SUBMIT}")
