"""A document as files: .tex, .pdf, .html or .md."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from symopt.evidence import InputError
from symopt.notation.prose import escape_latex, tex_can_print
from symopt.render import latex
from symopt.render.document import Document, Figure, Grid, letter

if TYPE_CHECKING:
    from jinja2 import Environment

FIGURE_FORMATS = {".tex": "pdf", ".pdf": "pdf", ".html": "svg", ".md": "png"}
ENGINES = ("pdflatex", "lualatex", "xelatex")
TEX_SECONDS = 300
MOST_WORDS = 10


@cache
def templates() -> Environment:
    import jinja2

    from symopt.render import markup

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("symopt.render"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        comment_start_string="{##",
        comment_end_string="##}",
    )
    environment.filters |= {
        "tex": escape_latex,
        "tex_text": latex.inline,
        "tex_passages": latex.passages,
        "tex_answer": latex.boxed,
        "display": latex.display,
        "html_text": markup.html_text,
        "html_line": markup.html_line,
        "address": markup.data_address,
        "md": markup.markdown_words,
        "md_text": markup.markdown_text,
        "letter": letter,
        "number": "{:g}".format,
    }
    environment.tests["grid"] = lambda shown: isinstance(shown, Grid)
    return environment


def check_format(path: Path) -> str:
    """The format that its figures need."""
    if path.suffix.lower() not in FIGURE_FORMATS:
        raise InputError(f"{path}: the name must end in .tex, .pdf, .html or .md")
    if path.suffix.lower() == ".pdf":
        _engine()
    return FIGURE_FORMATS[path.suffix.lower()]


def _engine() -> str:
    found = next(filter(None, map(shutil.which, ENGINES)), None)
    if found is None:
        raise InputError(
            "a PDF needs pdflatex on PATH. Install TeX Live (on Debian or Ubuntu: apt install texlive-latex-base), "
            "MacTeX or MiKTeX; or write .html, which needs nothing"
        )
    return found


def files(document: Document, path: Path, fragment: bool = False) -> dict[Path, bytes]:
    """The document itself comes last, after the figures that it refers to."""
    suffix = path.suffix.lower()
    if suffix == ".pdf":
        return {path: _compiled(document)}
    # TeX takes only plain letters in a path, and two documents must still get two folders.
    folder = re.sub(r"[^A-Za-z0-9_-]", lambda found: f"-{ord(found[0]):x}-", path.stem) + "-figures"
    figures: dict[Figure, str] = {}
    for figure in (part.figure for exercise in document.exercises for part in exercise.parts if part.figure):
        figures.setdefault(figure, f"{folder}/{len(figures) + 1}.{figure.format}")
    text = templates().get_template("solutions" + suffix).render(document=document, figures=figures, fragment=fragment)
    beside = {} if suffix == ".html" else {path.parent / name: figure.content for figure, name in figures.items()}
    return beside | {path: text.encode()}


def _words(document: Document) -> list[str]:
    """Those that may be the user's own."""
    texts = [passage.text for exercise in document.exercises for passage in exercise.statement]
    texts += [part.question for exercise in document.exercises for part in exercise.parts]
    prose = (piece.text for text in texts for piece in text if piece.latex is None)
    return " ".join([document.title, document.subtitle, *(each.id for each in document.exercises), *prose]).split()


def remarks(documents: Iterable[Document], path: Path) -> list[str]:
    """On what this format cannot show as it was written."""
    if path.suffix.lower() not in (".tex", ".pdf"):
        return []
    words = list(dict.fromkeys(word for each in documents for word in _words(each) if not tex_can_print(word)))
    if not words:
        return []
    others = f" and {len(words) - MOST_WORDS} more" if words[MOST_WORDS:] else ""
    return [
        f"TeX lacks characters of these words, so they are respelt: {', '.join(words[:MOST_WORDS])}{others}. "
        "HTML shows them as they are, and a browser can print it to PDF."
    ]


def _compiled(document: Document) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "solutions.tex")
        for path, content in files(document, source).items():
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)
        command = [_engine(), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", source.name]
        done = subprocess.run(
            command,
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=TEX_SECONDS,
            stdin=subprocess.DEVNULL,
        )
        if done.returncode:
            first = next((line for line in done.stdout.splitlines() if line.startswith("!")), "it gave no reason")
            raise InputError(
                f"TeX stopped: {first} It needs the packages amsmath, amssymb, graphicx and geometry; or write .html"
            )
        return source.with_suffix(".pdf").read_bytes()
