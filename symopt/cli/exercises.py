"""The commands solve, read, validate and fit."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symopt.cli.app import (
    FORMULA_MAY_START_WITH_MINUS,
    AsJson,
    SheetPath,
    VariantsPath,
    WorkerCount,
    app,
    note,
    serving,
    show,
    show_json,
)
from symopt.course.papers.detail import Detail

if TYPE_CHECKING:
    from symopt.course.papers.worked import Worked


class Loss(StrEnum):
    L2 = "l2"
    L1 = "l1"


Out = Annotated[Path | None, typer.Option(help="Write a .tex, .pdf, .html or .md file.")]
Variables = Annotated[str | None, typer.Option(help="The variables, in order, as in 'x,y'.")]


def _names(variables: str | None) -> list[str] | None:
    return variables.replace(",", " ").split() if variables else None


def _show_worked(worked: "Worked", out: Path | None, as_json: bool) -> None:
    from symopt.render import terminal

    if as_json:
        show_json(worked.json)
    elif not out:
        print(terminal.render(worked.document), end="")
    note(*worked.notes)


@app.command(context_settings=FORMULA_MAY_START_WITH_MINUS)
def solve(
    source: Annotated[str, typer.Argument(metavar="SHEET|FORMULA", help="A TOML sheet, or one formula in quotes.")],
    out: Out = None,
    as_json: AsJson = False,
    steps: Annotated[bool, typer.Option("--steps", help="With --json: add each part's hints and steps.")] = False,
    detail: Annotated[Detail, typer.Option(help="Every rule, the main steps, or only the hints.")] = Detail.FULL,
    fragment: Annotated[bool, typer.Option("--fragment", help="Write .tex without a preamble, to \\input.")] = False,
    figures: Annotated[bool, typer.Option(help="Draw figures in the file.")] = True,
    ask: Annotated[
        list[str] | None,
        typer.Option(help="For a formula: what to ask, as in 'taylor about=0, degree=2'. May be repeated."),
    ] = None,
    domain: Annotated[
        list[str] | None, typer.Option(help="For a formula: a condition such as 'w >= 0'. May be repeated.")
    ] = None,
    assume: Annotated[
        list[str] | None, typer.Option(help="For a formula: a condition on a parameter. May be repeated.")
    ] = None,
    variables: Variables = None,
    student: Annotated[str | None, typer.Option(help="Solve this student's variant, and not the first one.")] = None,
    variants: VariantsPath = None,
    workers: WorkerCount = None,
) -> None:
    """Worked solutions, for a sheet or for one formula."""
    from symopt.course.papers import worked
    from symopt.course.sheets.formula import Posing

    request = worked.Request(
        source,
        Posing(ask or [], domain or [], assume or [], _names(variables)),
        out,
        with_steps=not as_json,
        steps_in_json=steps and as_json,
        detail=detail,
        fragment=fragment,
        with_figures=figures and detail is not Detail.HINT,
        student=student,
        variants=variants,
    )
    with serving(workers) as service:
        done = worked.solve(request, service)
    _show_worked(done, out, as_json)


@app.command(context_settings=FORMULA_MAY_START_WITH_MINUS)
def read(text: str, variables: Variables = None, as_json: AsJson = False) -> None:
    """Show how an answer will be read. It holds no key."""
    from symopt.asks.terms import CALCULUS
    from symopt.grading.echo import readings
    from symopt.notation.prose import maths_of, plain

    first, *others = readings(text, _names(variables), CALCULUS)
    read_as, latex, meanings = plain(first), maths_of(first, latex=True), list(map(plain, others))
    if as_json:
        show_json({"version": 1, "read_as": read_as, "latex": latex, "other_readings": meanings})
    else:
        show(f"Read as:  {read_as}", f"In LaTeX: {latex}")
        show(*(f"If you mean {meaning}, write it that way." for meaning in meanings))


@app.command()
def validate(
    path: SheetPath, as_json: AsJson = False, variants: VariantsPath = None, workers: WorkerCount = None
) -> None:
    """Check that every key of every variant is proved and fair. Exits 1 if not."""
    from symopt.cli import summaries
    from symopt.course.papers import validation

    with serving(workers) as service:
        report = validation.validate(path, service, variants)
    if as_json:
        show_json(report.json)
    else:
        show(*summaries.of_validation(report))
    raise typer.Exit(bool(report.findings))


@app.command()
def fit(
    data: Annotated[Path, typer.Argument(help="A CSV or xlsx file with a header row.")],
    target: Annotated[str, typer.Option(help="The column to predict.")],
    loss: Annotated[Loss, typer.Option(help="Least squares, or least absolute error.")] = Loss.L2,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Linear regression of one column on all the others and an intercept."""
    from symopt.course.papers.regression import fitted

    _show_worked(fitted(data, target, loss.value, out, with_steps=not (as_json or out)), out, as_json)
