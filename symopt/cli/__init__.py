"""The command line: arguments in, results out. Heavy modules are imported by the command that needs them."""

import gc
import sys

from symopt.cli import authoring, classes, exercises, site
from symopt.cli.app import app
from symopt.evidence import InputError, harmless

__all__ = ["authoring", "classes", "exercises", "main", "site"]


def main() -> None:
    gc.set_threshold(200_000)  # importing makes many objects and no garbage
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app()
    except InputError as error:
        print(f"symopt: {harmless(str(error))}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # so that exiting does not go through them all
