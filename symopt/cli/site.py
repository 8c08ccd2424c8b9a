"""The commands of the site."""

from pathlib import Path
from typing import Annotated

import typer

from symopt.cli.app import app

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The course's folder.")]


@app.command()
def serve(folder: Folder, port: Annotated[int, typer.Option(min=0, max=65535)] = 8000) -> None:
    """Serve a course to students and markers, in a browser."""
    from symopt.web import startup

    startup.configure(folder)
    startup.open_course()
    from symopt.web import server

    server.serve("127.0.0.1", port, lambda line: print(line, flush=True))
