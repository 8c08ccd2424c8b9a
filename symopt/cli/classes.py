"""The commands for a class: handout, grade, review, decide, override and gradescope."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symopt.cli.app import AsJson, SheetPath, VariantsPath, WorkerCount, app, note, show, show_json
from symopt.evidence import InputError

if TYPE_CHECKING:
    from symopt.course.marks.record import Entry, Record

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that grade --out wrote.")]
Ruling = Annotated[str, typer.Argument(metavar="MARK", help="correct, incorrect, or a number of marks.")]
Reason = Annotated[str, typer.Option(help="Why. It is kept with the decision, and students do not see it.")]
Comment = Annotated[str, typer.Option(help="For the student: it goes on the feedback page and into the upload.")]
Accept = Annotated[
    list[str] | None,
    typer.Option(metavar="EXERCISE", help="Take this exercise as it is now, with the same numbers. May be repeated."),
]
MOST_LINES = 20
MOST_NAMES = 6


class Attempt(StrEnum):
    LAST = "last"
    FIRST = "first"


class Paper(StrEnum):
    HTML = "html"
    PDF = "pdf"
    TEX = "tex"
    MD = "md"


def _some(lines: list[str], title: str) -> str:
    shown = [" ".join(line.split()) for line in lines[:MOST_LINES]]
    if lines[MOST_LINES:]:
        shown.append(f"and {len(lines) - MOST_LINES} more")
    return "\n  ".join([title, *shown])


def _names(students: list[str]) -> str:
    first = ", ".join(students[:MOST_NAMES])
    return f"{first} and {len(students) - MOST_NAMES} more" if students[MOST_NAMES:] else first


def _counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"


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
    accept: Accept = None,
    redraw: Annotated[
        list[str] | None,
        typer.Option(metavar="EXERCISE", help="Draw everybody's numbers for this exercise again. May be repeated."),
    ] = None,
    variants: VariantsPath = None,
    workers: WorkerCount = None,
) -> None:
    """Write a question paper for each student, and record who got which question."""
    from symopt.course import students
    from symopt.course.papers.handouts import hand_out
    from symopt.course.service import workers as processes
    from symopt.course.sheets import assignments
    from symopt.course.sheets import sheet as sheets

    sheet, everyone, record = (
        sheets.load(path),
        students.read_roster(roster),
        variants or assignments.default_path(path),
    )
    with processes.workers(workers, sheet.form.megabytes) as pool:
        done = hand_out(sheet, everyone, out, paper.value, record, pool, accept or (), redraw or ())
    show(f"Wrote {_counted(done.papers, 'paper')} to {out}. Keep {record}: grading needs it.")
    for line in done.notes:
        note(line)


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
        bool | None, typer.Option("--with-keys/--no-keys", help="Show the right answers on the feedback pages.")
    ] = None,
    accept: Accept = None,
    whole_class: Annotated[
        bool, typer.Option("--replace", help="Forget the answers from earlier files. Default: add this file to them.")
    ] = False,
    variants: VariantsPath = None,
    workers: WorkerCount = None,
) -> None:
    """Mark a class. The folder from --out remembers the matching and the options."""
    from symopt.course.marks import classes, decisions, publishing

    request = classes.Request(
        path,
        answers,
        out,
        in_order=in_order,
        mapping=_pairs(mapping, "--map", "COLUMN=PART"),
        same=_pairs(same, "--same", "GIVEN=ID"),
        accept=accept or (),
        is_whole_class=whole_class,
        attempt=attempt.value if attempt else None,
        roster=roster,
        column=column,
        with_keys=with_keys,
        variants=variants,
        workers=workers,
    )
    done = classes.grade_class(request)
    record, entries = done.record, decisions.settled(done.record)
    for remark in done.remarks:
        note(remark)
    if as_json:
        show_json(publishing.marks_json(record, entries))
    else:
        _summarize(record, entries, out)
    tell = note if as_json else show
    if done.kept:
        tell(f"Kept the answers of {_names(done.kept)} from earlier files. To drop them, add --replace.")
    if done.unlisted:
        tell(f"Not on the roster: {_names(done.unlisted)}. If it has another id for them, add --same 'GIVEN=ID'.")
    if record.changed:
        tell(_some(record.changed, "Changed since the run before:"))
    elif done.is_regrade:
        tell("Nothing changed since the run before.")
    if done.overtaken:
        tell(_some(done.overtaken, "These marks stand as a person decided them:"))
    if unused := decisions.unused(record):
        tell(f"{len(unused)} earlier decisions fit no answer now. They are kept, and the report lists them.")


def _summarize(record: "Record", entries: "list[Entry]", out: Path | None) -> None:
    from symopt.course.marks import decisions, totals
    from symopt.render.terminal import columns

    everyone, out_of = totals.standings(record, entries), sum(part.marks for part in record.parts)
    rows = [
        [
            each.part.id,
            "" if each.mean is None else f"{each.mean:.2f}",
            *(str(each.verdicts[v] or "") for v in totals.VERDICTS),
            next((", ".join(mistake.codes) for mistake in each.mistakes if mistake.codes), ""),
        ]
        for each in totals.summaries(record, entries)
    ]
    show("\n".join(columns([["part", "mean", *totals.VERDICTS, "commonest mistake"], *rows])) + "\n")
    if not out or len(everyone) <= MOST_LINES:
        rows = [
            [
                " ".join(s.attendance.student.id.split()),
                "" if s.total is None else f"{s.total:g}",
                s.status,
                s.attendance.note,
            ]
            for s in everyone
        ]
        show("\n".join(columns([["student", f"total of {out_of:g}", "status", "note"], *rows])) + "\n")
    groups, absent = decisions.pile(entries), sum(not each.attempted for each in record.students)
    marked = f"Marked {_counted(len(everyone), 'student')}"
    show(f"{marked}, of whom {absent} made no attempt." if absent else f"{marked}.")
    if groups:
        how = f"symopt review {out}" if out else "add --out DIR, then run symopt review DIR"
        show(
            f"Answers that need a person: {sum(map(len, groups.values()))}, "
            f"in {_counted(len(groups), 'group')}. To settle them: {how}"
        )
    if out:
        show(f"Wrote report.html, marks.csv, moodle.csv, canvas.csv and feedback/ to {out}")


def _show_group(record: "Record", group: str, entries: "list[Entry]") -> None:
    first, texts = entries[0], dict.fromkeys(entry.answer for entry in entries)
    wording = record.wordings[first.part][first.variant]
    show(f"\n{group}  {first.part}, from {_names([entry.student for entry in entries])}")
    show(f"  {wording.statement}\n  {wording.question}")
    show(_some([text[:300] for text in texts], "  Answer:").replace("\n", "\n  "))
    show(f"  {first.explanation}" if first.verdict == "review" else f"  {first.feedback} {first.explanation}")


def _ask_for_mark(folder: Path, group: str) -> None:
    def ask(question: str) -> str:
        return str(typer.prompt(f"  {question}", "", show_default=False))

    while ruling := ask("Mark (correct, incorrect or a number; Enter skips)"):
        ruling = {"c": "correct", "i": "incorrect"}.get(ruling, ruling)
        try:
            decide(folder, group, ruling, ask("Reason, for you"), ask("Comment, for the students"))
            return
        except InputError as error:
            note(f"  {error}")


@app.command()
def review(
    folder: Folder,
    incorrect: Annotated[
        bool, typer.Option("--incorrect", help="List the answers that were marked incorrect instead.")
    ] = False,
    part: Annotated[str | None, typer.Option(help="Only the answers to this part.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the groups of answers that need a person, the largest first. In a terminal, ask for a mark for each."""
    from symopt.course.marks import decisions
    from symopt.course.marks import folder as folders

    def listing() -> "tuple[Record, decisions.Groups]":
        record = folders.read(folders.require_marks(folder))
        parts = [decisions.part_called(record, part)] if part else record.parts
        entries = [entry for entry in decisions.settled(record) if entry.part in {each.id for each in parts}]
        return record, decisions.incorrect(entries) if incorrect else decisions.pile(entries)

    record, groups = listing()
    if as_json:
        listed = [{"group": group, "marks": list(map(vars, entries))} for group, entries in groups.items()]
        show_json({"version": 1, "groups": listed})
        return
    is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
    for group, entries in groups.items():
        _show_group(record, group, entries)
        if is_interactive:
            _ask_for_mark(folder, group)
    if is_interactive:
        record, groups = listing()
    if groups:
        verb = "Overturn" if incorrect else "Settle"
        show(f"\n{verb} a group with: symopt decide {folder} GROUP correct --reason '...'")
    else:
        show("No incorrect answer is left to look at." if incorrect else "Nothing needs a person.")


@app.command()
def decide(folder: Folder, group: str, ruling: Ruling, reason: Reason = "", comment: Comment = "") -> None:
    """Settle or overturn one group of answers, and rewrite the marks."""
    from symopt.course.marks import decisions
    from symopt.course.marks.folder import update

    record = update(folder, lambda before: decisions.decide(before, group, ruling, reason, comment))
    show(_some(record.changed, "Recorded."))
    if students := decisions.overridden(record, group):
        show(f"Your overrides stand for {_names(students)}. To change one, run symopt override again.")


@app.command()
def override(
    folder: Folder, student: str, part: str, ruling: Ruling, reason: Reason = "", comment: Comment = ""
) -> None:
    """Set one student's mark for one part, and rewrite the marks."""
    from symopt.course.marks import decisions
    from symopt.course.marks.folder import update
    from symopt.course.students import clean_id

    record = update(folder, lambda before: decisions.override(before, clean_id(student), part, ruling, reason, comment))
    show(_some(record.changed, "Recorded."))


@app.command()
def gradescope(
    path: SheetPath,
    out: Annotated[Path, typer.Option(help="The zip to upload.")] = Path("autograder.zip"),
    variants: VariantsPath = None,
) -> None:
    """Build a Gradescope autograder."""
    from symopt.course.gradescope import HOW_TO_SUBMIT, autograder
    from symopt.course.sheets.assignments import default_path
    from symopt.course.storage import write_files

    if out.suffix.lower() != ".zip":
        raise InputError(f"{out}: Gradescope needs a zip, so end the name with .zip")
    write_files({out: autograder(path, variants or default_path(path))})
    show(f"Wrote {out}. Tell your students: {HOW_TO_SUBMIT}")
