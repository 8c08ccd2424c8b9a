"""The commands new and schema."""

from pathlib import Path
from typing import Annotated

import typer

from symopt.cli.app import app, show


@app.command()
def new(path: Annotated[Path, typer.Argument(metavar="[SHEET]", help="Its name.")] = Path("sheet.toml")) -> None:
    """Write a starter sheet to edit. It never replaces a file."""
    from symopt.course.sheets.starter import write_starter

    written = write_starter(path)
    show(f"Wrote {' and '.join(map(str, written))}.", f"Edit the sheet, and then run: symopt validate {written[0]}")


@app.command()
def schema() -> None:
    """Print the JSON Schema of sheets, with which editors complete and check them."""
    from symopt.course.sheets.schema import schema_text

    print(schema_text(), end="")
