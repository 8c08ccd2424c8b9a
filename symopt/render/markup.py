"""Maths and text for HTML and Markdown. Users' text is escaped, and never becomes markup."""

from __future__ import annotations

import base64
import re
from functools import lru_cache

from markupsafe import Markup, escape

from symopt.render.document import Figure, Line, Text
from symopt.render.latex import rows_of


@lru_cache(maxsize=4096)
def mathml(latex: str, large: bool = False) -> Markup:
    from latex2mathml.converter import convert

    # The converter does not escape what stands in \text{}.
    safe = re.sub(r"\\text\{([^{}]*)\}", lambda found: r"\text{" + re.sub(r"[<>&]", "", found[1]) + "}", latex)
    converted = convert(safe.replace(r"\qquad {}", r"\qquad"))
    return Markup(converted.replace('display="inline"', 'displaystyle="true"' if large else ""))


def html_text(text: Text) -> Markup:
    return Markup("").join(escape(piece.text) if piece.latex is None else mathml(piece.latex) for piece in text)


def html_line(line: Line) -> list[tuple[Markup, Markup, Markup]]:
    rows = rows_of(line)
    return [(mathml(a, True) if a else Markup(""), mathml(b, True), html_text(note)) for a, b, note in rows]


def data_address(figure: Figure) -> str:
    return f"data:image/{figure.format.replace('svg', 'svg+xml')};base64,{base64.b64encode(figure.content).decode()}"


def markdown_words(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>#|$&~!])", r"\\\1", " ".join(text.split("\n")))


def markdown_text(text: Text) -> str:
    def maths(latex: str) -> str:
        return "$" + latex.replace(r"\|", r"\Vert ").replace("|", r"\vert ").strip() + "$"

    return "".join(markdown_words(piece.text) if piece.latex is None else maths(piece.latex) for piece in text)
