"""A part's options and its rubric, with one student's numbers."""

from __future__ import annotations

import re
from dataclasses import replace

from symopt.arrays.data import number_tree
from symopt.asks.base import Ask
from symopt.asks.choices import Choice, Manual, TrueOrFalse
from symopt.course.sheets.variants import Variant
from symopt.grading.reading import options
from symopt.render import terminal
from symopt.render.authored.prose import Wording, authors_text
from symopt.render.document import Option, Passage, Piece, texts_in

_LEAD = "(A) "  # behind it, an option such as `- 1` or `2.` does not start a list


def _worded(text: str, variant: Variant) -> Wording:
    return authors_text(text, {name: number_tree(value) for name, value in variant})


def texts_of(ask: Ask) -> list[str]:
    """What the author has written in a part, beside its question."""
    if isinstance(ask, Choice):
        return [f"{_LEAD}{each}" for each in ask.options]
    return [ask.rubric_text] if isinstance(ask, Manual) else []


def options_of(ask: Ask, variant: Variant) -> tuple[Option, ...]:
    if isinstance(ask, TrueOrFalse):
        return tuple(Option(word, ()) for word in ("true", "false"))
    found = []
    for place, text in enumerate(texts_of(ask) if isinstance(ask, Choice) else ()):
        first, *others = _worded(text, variant).passages
        lead, *rest = first.text
        words = lead.text.removeprefix(_LEAD.strip()).lstrip()
        own = replace(first, text=(Piece(words), *rest) if words else tuple(rest))
        found.append(Option(options.label(place), (own, *others)))
    return tuple(found)


def rubric_of(ask: Ask, variant: Variant) -> tuple[Passage, ...]:
    return _worded(ask.rubric_text, variant).passages if isinstance(ask, Manual) else ()


def as_printed(ask: Ask, variant: Variant) -> Ask:
    if not isinstance(ask, Choice):
        return ask
    return ask.as_printed(map(_to_read_by, options_of(ask, variant), map(str, ask.options)))


def _to_read_by(option: Option, typed: str) -> options.Option:
    pieces = [piece for text in texts_in(option.text) for piece in text if piece.text.strip() or piece.latex is None]
    shown = " ".join(word for line in terminal.passages(option.text) for word in line.split())
    latex = "".join(piece.latex or piece.text for piece in pieces)
    is_formula = not any(piece.latex is None and re.search(r"[^\W\d]{2}", piece.text) for piece in pieces)
    spellings = (shown, "".join(piece.text for piece in pieces), latex, typed)
    return options.Option(tuple(filter(None, dict.fromkeys(spellings))) or (typed,), latex if is_formula else None)
