"""A document as files: .tex, .pdf, .html or .md."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from symopt.evidence import InputError
from symopt.notation.prose import escape_latex, tex_can_print
from symopt.render import latex, layout
from symopt.render.document import (
    Code,
    Document,
    Exercise,
    Figure,
    Grid,
    Illustration,
    Line,
    Part,
    Passage,
    letter,
    listed_options,
    texts_in,
)

if TYPE_CHECKING:
    from jinja2 import Environment

FIGURE_FORMATS = {".tex": "pdf", ".pdf": "pdf", ".html": "svg", ".md": "png"}
ENGINES = ("pdflatex", "lualatex", "xelatex")
TEX_SECONDS = 300
MOST_WORDS = 10


def _name(exercise: Exercise, number: int) -> str:
    """An id that is only the exercise's number says nothing more."""
    return "" if exercise.id == str(number) else exercise.id


def _heading(exercise: Exercise, number: int) -> str:
    return ": ".join(filter(None, [f"Exercise {number}", _name(exercise, number)]))


def _tag(part: Part, with_id: bool) -> str:
    """Students need the id to hand in an answer, so only a paper shows it."""
    words = [part.id] if with_id else []
    if part.marks is not None:
        words.append(f"{part.marks:g} {'mark' if part.marks == 1 else 'marks'}")
    return ", ".join(words)


@lru_cache(maxsize=1024)
def _html_passages(items: tuple[Passage, ...]) -> str:
    """A whole class's feedback pages share a few questions."""
    markup: str = vars(templates().get_template("passages.html").module)["passages"](items)
    return markup


@cache
def templates() -> Environment:
    import jinja2

    from symopt.render import html, markdown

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
        "tex_question": latex.question,
        "tex_answer": latex.boxed,
        "html_text": html.inline,
        "html_heading": html.heading,
        "html_passages": _html_passages,
        "typeset": html.sentence,
        "html_lines": html.lines,
        "html_table": html.table,
        "address": html.data_address,
        "md": markdown.words,
        "md_text": markdown.inline,
        "md_passages": markdown.passages,
        "bands": layout.bands,
        "letter": letter,
        "options": listed_options,
        "name": _name,
        "heading": _heading,
        "tag": _tag,
        "working_space": layout.working_space,
        "number": "{:g}".format,
    }
    environment.tests |= {
        "line": lambda shown: isinstance(shown, Line),
        "grid": lambda shown: isinstance(shown, Grid),
        "code": lambda shown: isinstance(shown, Code),
        "with_contents": layout.has_contents,
    }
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
    figures: dict[Figure | Illustration, str] = {}
    drawn: list[Figure | Illustration] = [each for exercise in document.exercises for each in exercise.illustrations]
    drawn += [part.figure for exercise in document.exercises for part in exercise.parts if part.figure]
    for figure in drawn:
        figures.setdefault(figure, f"{folder}/{len(figures) + 1}.{figure.format}")
    text = templates().get_template("solutions" + suffix).render(document=document, figures=figures, fragment=fragment)
    beside = {} if suffix == ".html" else {path.parent / name: figure.content for figure, name in figures.items()}
    return beside | {path: text.encode()}


def _words(document: Document) -> list[str]:
    """Those that may be the user's own."""
    passages = [passage for exercise in document.exercises for passage in exercise.statement]
    passages += [passage for exercise in document.exercises for part in exercise.parts for passage in part.asked]
    passages += [p for exercise in document.exercises for each in exercise.illustrations for p in each.description]
    prose = (piece.text for text in texts_in(passages) for piece in text if piece.latex is None)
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
        _run_tex(source)
        if layout.has_contents(document):  # its page numbers come from the first run
            _run_tex(source)
        return source.with_suffix(".pdf").read_bytes()


def _run_tex(source: Path) -> None:
    done = subprocess.run(
        [_engine(), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", source.name],
        cwd=source.parent,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=TEX_SECONDS,
        stdin=subprocess.DEVNULL,
    )
    if done.returncode:
        first = next((line for line in done.stdout.splitlines() if line.startswith("!")), "it gave no reason")
        raise InputError(
            f"TeX stopped: {first} It needs the packages amsmath, amssymb, graphicx, color and geometry; or write .html"
        )
