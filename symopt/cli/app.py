"""The application, and the options that several commands share."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from symopt.cli.progress import ProgressBar
from symopt.evidence import harmless

if TYPE_CHECKING:
    from symopt.course.service.service import Service

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)

SheetPath = Annotated[Path, typer.Argument(metavar="SHEET", help="The sheet of exercises, a TOML file.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkerCount = Annotated[
    int | None, typer.Option("--workers", min=1, help="Worker processes. Default: one for each core.")
]
VariantsPath = Annotated[
    Path | None, typer.Option(help="Who got which numbers. Default: SHEET.variants.json, beside the sheet.")
]
FORMULA_MAY_START_WITH_MINUS = {"ignore_unknown_options": True}


def show(*lines: str) -> None:
    for line in lines:
        print(harmless(line))


def note(*lines: str) -> None:
    for line in lines:
        print(harmless(line), file=sys.stderr)


def show_json(content: object) -> None:
    print(json.dumps(content, indent=1))


@contextmanager
def serving(workers: int | None) -> "Iterator[Service]":
    from symopt.course.service.service import Service

    with closing(ProgressBar()) as progress, Service(workers, forks=True, progress=progress) as service:
        yield service


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context, version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False
) -> None:
    """Proved keys, worked solutions and marking for calculus and optimization exercises.

    With no command, it starts the REPL.
    """
    if version:
        from importlib.metadata import version as installed

        show(f"symopt {installed('symopt')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        repl()


@app.command()
def repl() -> None:
    """Explore functions, typing maths as you would write it."""
    from symopt.repl.shell import run

    run()
