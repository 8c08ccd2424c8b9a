"""The commands solve, read, validate and fit."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symopt.cli.app import (
    FORMULA_MAY_START_WITH_MINUS,
    AsJson,
    SheetPath,
    VariantsPath,
    WorkerCount,
    app,
    note,
    show,
    show_json,
)
from symopt.evidence import InputError

if TYPE_CHECKING:
    from symopt.render.document import Document


class Detail(StrEnum):
    FULL = "full"
    BRIEF = "brief"
    HINT = "hint"


class Loss(StrEnum):
    L2 = "l2"
    L1 = "l1"


Out = Annotated[Path | None, typer.Option(help="Write a .tex, .pdf, .html or .md file.")]
Variables = Annotated[str | None, typer.Option(help="The variables, in order, as in 'x,y'.")]
MOST_FINDINGS = 8  # for one part


def _write(document: "Document", out: Path, fragment: bool = False) -> None:
    from symopt.course.storage import write_files
    from symopt.render import formats

    write_files(formats.files(document, out, fragment))
    note("\n".join([f"Wrote {out}", *formats.remarks([document], out)]))


def _formula_table(
    formula: str, asks: list[str], domain: list[str], assume: list[str], variables: str | None
) -> dict[str, Any]:
    from symopt.notation.statement import read_statement

    names = variables.replace(",", " ").split() if variables else None
    first = "derivative" if len(read_statement(formula, names, domain, assume).variables) == 1 else "gradient"
    parts = [_part(ask) for ask in asks or [first, "classify", "argmin", "argmax", "convexity"]]
    return {
        "exercise": [
            {
                "id": "formula",
                "function": formula,
                "variables": names,
                "domain": domain,
                "assume": assume,
                "parts": parts,
            }
        ]
    }


def _part(ask: str) -> dict[str, Any]:
    """`taylor about=0, degree=2`: the options are as in a sheet."""
    import tomllib

    name, _, options = ask.strip().partition(" ")
    try:
        return {"ask": name, **tomllib.loads(f"part = {{ {options} }}")["part"]}
    except tomllib.TOMLDecodeError:
        raise InputError(
            f"--ask {ask!r}: write its options as in a sheet, such as 'taylor about=0, degree=2'"
        ) from None


@app.command(context_settings=FORMULA_MAY_START_WITH_MINUS)
def solve(
    source: Annotated[str, typer.Argument(metavar="SHEET|FORMULA", help="A TOML sheet, or one formula in quotes.")],
    out: Out = None,
    as_json: AsJson = False,
    detail: Annotated[
        Detail, typer.Option(help="Every rule, the main steps, or only a hint at the first step.")
    ] = Detail.FULL,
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
    import os
    import re

    from symopt.course.service import workers as processes

    is_sheet = os.path.isfile(source) or bool(re.search(r"\.[A-Za-z]{2,5}$", source))
    if is_sheet and (ask or domain or assume or variables):
        raise InputError(
            "--ask, --domain, --assume and --variables go with a formula: for a sheet, put them in the sheet"
        )
    from symopt.course.service import solutions
    from symopt.course.sheets import sheet as sheets
    from symopt.render import document, formats, terminal

    kind = formats.check_format(out) if out else None
    if fragment and (not out or out.suffix != ".tex"):
        raise InputError("--fragment needs --out with a name that ends in .tex")
    sheet = (
        sheets.load(Path(source))
        if is_sheet
        else sheets.from_table(_formula_table(source, ask or [], domain or [], assume or [], variables))
    )
    drawn = {exercise: exercise.variants[0] for exercise in sheet.exercises}
    if student:
        from symopt.course import students
        from symopt.course.sheets import assignments

        known = assignments.load_for(sheet, variants or assignments.default_path(Path(source)))
        drawn = assignments.variants_of(sheet, known, students.Student(students.clean_id(student)))
    tasks, with_steps, kind = (
        solutions.tasks_for(drawn),
        bool(out) or not as_json,
        kind if figures and detail is not Detail.HINT else None,
    )
    if is_sheet:
        with processes.workers(min(workers or processes.cores(), len(tasks)), sheet.form.megabytes) as pool:
            solved = solutions.solve_tasks(sheet, tasks, pool, with_steps, kind)
    else:
        solved = solutions.solve_tasks(sheet, tasks, None, with_steps, kind)
    solutions.require_askable(sheet, solved)
    if with_steps:
        worked = document.at_detail(
            solutions.as_document(sheet.title, drawn, solved, solutions.variant_note(drawn)), detail
        )
        _write(worked, out, fragment) if out else print(terminal.render(worked), end="")
    if as_json:
        show_json(solutions.as_json(drawn, solved))
    if undecided := [each.part.id for each in solved.values() if each.part.is_undecided]:
        note(f"Undecided: {', '.join(undecided)}")


@app.command(context_settings=FORMULA_MAY_START_WITH_MINUS)
def read(text: str, variables: Variables = None, as_json: AsJson = False) -> None:
    """Show how an answer will be read. It holds no key."""
    from symopt.asks.terms import CALCULUS
    from symopt.grading.echo import readings
    from symopt.notation.prose import maths_of, plain

    first, *others = readings(text, variables.replace(",", " ").split() if variables else None, CALCULUS)
    if as_json:
        show_json(
            {
                "version": 1,
                "read_as": plain(first),
                "latex": maths_of(first, latex=True),
                "other_readings": list(map(plain, others)),
            }
        )
        return
    show(f"Read as:  {plain(first)}\nIn LaTeX: {maths_of(first, latex=True)}")
    for other in others:
        show(f"If you mean {plain(other)}, write it that way.")


@app.command()
def validate(
    path: SheetPath, as_json: AsJson = False, variants: VariantsPath = None, workers: WorkerCount = None
) -> None:
    """Check that every key of every variant is proved and fair. Exits 1 if not."""
    from symopt.course.papers import remarks, validation
    from symopt.course.service import workers as processes
    from symopt.course.sheets import assignments
    from symopt.course.sheets import sheet as sheets

    sheet = sheets.load(path)
    with processes.workers(workers, sheet.form.megabytes) as pool:
        count, findings = validation.validate(sheet, pool)
    faults, given = len(findings), validation.given_keys(sheet)
    known, changes = assignments.compared(sheet, variants or assignments.default_path(path))
    findings += validation.ruled_out(sheet, known)
    findings += [validation.Finding(id, (), f"it is not as it was handed out: {how}") for id, how in changes.items()]
    to_check = [f"{exercise.id}: {each}" for exercise in sheet.exercises for each in remarks.remarks(exercise)]
    if as_json:
        show_json(
            {
                "version": 1,
                "keys": count,
                "given": given,
                "remarks": to_check,
                "findings": [{**vars(each), "variant": dict(each.variant)} for each in findings],
            }
        )
    for part in () if as_json else dict.fromkeys(finding.part for finding in findings):
        own = [finding for finding in findings if finding.part == part]
        for each in own[:MOST_FINDINGS]:
            show(f"{part}{f' with {sheets.shown_variant(each.variant)}' * bool(each.variant)}: {each.problem}")
        if own[MOST_FINDINGS:]:
            show(f"{part}: and {len(own) - MOST_FINDINGS} more; --json lists them all")
    if not as_json:
        for remark in to_check:
            show(f"Check exercise {remark}.")
        cure = " Rule variants out with `require`, or change the exercise." * any(
            each.variant for each in findings[:faults]
        )
        verdict = ", for the exercises as they were read" if to_check else " and sensible"
        papers = ", but some papers have questions that are not among them" if findings else ""
        own_keys = f"{given} of {count} keys are your own: given, not proved"
        if faults:
            show(f"{faults} of {count} keys need attention.{cure}")
        elif not given:
            show(f"All {count} keys are proved{verdict}{papers}.")
        elif given < count:
            show(f"{count - given} of {count} keys are proved{verdict}{papers}.")
        else:
            own_keys += papers
        if given:
            show(f"{own_keys}.")
    raise typer.Exit(bool(findings))


@app.command()
def fit(
    data: Annotated[Path, typer.Argument(help="A CSV or xlsx file with a header row.")],
    target: Annotated[str, typer.Option(help="The column to predict.")],
    loss: Annotated[Loss, typer.Option(help="Least squares, or least absolute error.")] = Loss.L2,
    out: Out = None,
    as_json: AsJson = False,
) -> None:
    """Linear regression of one column on all the others and an intercept."""
    from symopt.api.methods import fit as regress
    from symopt.evidence import Undecided, say
    from symopt.notation.prose import plain
    from symopt.render import document, formats, terminal

    kind = formats.check_format(out) if out else None
    result = regress(data, target, loss.value)
    if isinstance(result, Undecided):
        raise InputError(f"{data}: {plain(result.reason)}; rescale the columns")
    question = say("Fit #1 by least #2.", result.target, "squares" if loss is Loss.L2 else "absolute error")
    figure = kind and document.Figure(kind, result.plot().content(kind))
    part = document.Part(
        loss.value,
        document.text_of(question),
        None,
        tuple(map(document.passage, result.steps)),
        document.text_of(result.answer),
        figure=figure or None,
    )
    worked = document.Document("Linear regression" * bool(out), (document.Exercise(data.name, (), (part,)),))
    if out:
        _write(worked, out)
    if as_json:
        exact = result.exact and {name: str(weight) for name, weight in result.exact.items()}
        more = {"norm": loss.value, "exact": exact, "dependent": list(result.dependent), "unique": result.unique}
        show_json({"version": 1, "weights": result.weights, "loss": result.loss, **more})
    elif not out:
        print(terminal.render(worked), end="")
    if result.dependent and (as_json or out):
        note(
            "These columns depend on the ones before them, so their weights are set to 0: "
            f"{', '.join(result.dependent)}"
        )
