"""Hints, and documents that show less than everything."""

from __future__ import annotations

from dataclasses import replace

from symopt.render.advice import advice
from symopt.render.document import Document, Line, Part, Passage, Text, text_of
from symopt.render.references import REFERENCE

ASIDE = "diff.part"  # a detail that has to come before its step


def at_detail(document: Document, detail: str) -> Document:
    """`full` keeps everything, `brief` the main steps, and `hint` only the first step."""

    def part(each: Part) -> Part:
        brief = tuple(replace(passage, details=()) for passage in each.passages if passage.rule != ASIDE)
        if detail == "hint":
            return replace(each, passages=hint(each.passages), answer=(), figure=None)
        return each if detail == "full" else replace(each, passages=brief)

    return replace(document, exercises=tuple(replace(e, parts=tuple(map(part, e.parts))) for e in document.exercises))


def hint(passages: tuple[Passage, ...]) -> tuple[Passage, ...]:
    """What to do next, without doing it."""
    first = next(iter(passages), None)
    if first and first.rule == REFERENCE:
        return (first, *hint(passages[1:]))
    if first and (instead := advice(first.rule, bool(first.shown))):
        return (Passage(text_of(instead)),)
    if first and first.details and first.details[0].shown and isinstance(line := first.details[0].shown[0], Line):
        unfinished = replace(line, members=line.members[:-1] or line.members)
        return (Passage(first.details[0].text, (unfinished,)),)
    return (Passage(_ended(first.text)),) if first else ()


def _ended(text: Text) -> Text:
    """A lead-in whose display is left out ends with a full stop."""
    *start, last = text
    is_lead_in = last.latex is None and last.text.endswith(":")
    return (*start, replace(last, text=last.text[:-1] + ".")) if is_lead_in else text
