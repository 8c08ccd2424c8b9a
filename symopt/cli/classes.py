"""The commands for a class: handout, grade, review, decide, override and gradescope."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from symopt.cli.app import AsJson, SheetPath, VariantsPath, WorkerCount, app, note, serving, show, show_json
from symopt.evidence import InputError

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The folder that grade --out wrote.")]
Ruling = Annotated[str, typer.Argument(metavar="MARK", help="correct, incorrect, or a number of marks.")]
Reason = Annotated[str, typer.Option(help="Why. It is kept with the decision, and students do not see it.")]
Comment = Annotated[str, typer.Option(help="For the student: it goes on the feedback page and into the upload.")]
Accept = Annotated[
    list[str] | None,
    typer.Option(metavar="EXERCISE", help="Take this exercise as it is now, with the same numbers. May be repeated."),
]


class Attempt(StrEnum):
    LAST = "last"
    FIRST = "first"


class Paper(StrEnum):
    HTML = "html"
    PDF = "pdf"
    TEX = "tex"
    MD = "md"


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
    from symopt.cli.summaries import counted
    from symopt.course.papers.handouts import hand_out

    with serving(workers) as service:
        done = hand_out(path, roster, out, paper.value, service, variants, accept or (), redraw or ())
    show(f"Wrote {counted(done.papers, 'paper')} to {out}. Keep {done.record}: grading needs it.")
    note(*done.notes)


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
    from symopt.cli import summaries
    from symopt.course.marks import classes, publishing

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
    )
    with serving(workers) as service:
        done = classes.grade_class(request, service)
    note(*done.remarks)
    if as_json:
        show_json(publishing.marks_json(done.record))
        note(*summaries.of_changes(done))
    else:
        show(*summaries.of_marks(done.record, out), *summaries.of_changes(done))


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
    from symopt.cli import summaries
    from symopt.course.marks.folder import groups_to_review

    record, groups = groups_to_review(folder, part, incorrect)
    if as_json:
        listed = [summaries.group_json(record, *each) for each in groups.items()]
        show_json({"version": 1, "groups": listed})
        return
    is_interactive = sys.stdin.isatty() and sys.stdout.isatty()
    for group, entries in groups.items():
        show(*summaries.of_group(record, group, entries))
        if is_interactive:
            _ask_for_mark(folder, group)
    if is_interactive:
        record, groups = groups_to_review(folder, part, incorrect)
    if groups:
        verb = "Overturn" if incorrect else "Settle"
        show(f"\n{verb} a group with: symopt decide {folder} GROUP correct --reason '...'")
    else:
        show("No incorrect answer is left to look at." if incorrect else "Nothing needs a person.")


@app.command()
def decide(folder: Folder, group: str, ruling: Ruling, reason: Reason = "", comment: Comment = "") -> None:
    """Settle or overturn one group of answers, and rewrite the marks."""
    from symopt.cli import summaries
    from symopt.course.marks import decisions
    from symopt.course.marks.folder import update

    record = update(folder, lambda before: decisions.decide(before, group, ruling, reason, comment))
    show(*summaries.of_decision(record, group))


@app.command()
def override(
    folder: Folder, student: str, part: str, ruling: Ruling, reason: Reason = "", comment: Comment = ""
) -> None:
    """Set one student's mark for one part, and rewrite the marks."""
    from symopt.cli import summaries
    from symopt.course.marks import decisions
    from symopt.course.marks.folder import update

    record = update(folder, lambda before: decisions.override(before, student, part, ruling, reason, comment))
    show(*summaries.of_decision(record))


@app.command()
def gradescope(
    path: SheetPath,
    out: Annotated[Path, typer.Option(help="The zip to upload.")] = Path("autograder.zip"),
    variants: VariantsPath = None,
) -> None:
    """Build a Gradescope autograder."""
    from symopt.course.gradescope.bundle import write_autograder
    from symopt.course.gradescope.submission import HOW_TO_SUBMIT

    write_autograder(path, out, variants)
    show(f"Wrote {out}. Tell your students: {HOW_TO_SUBMIT}")
