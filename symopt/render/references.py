"""How a part takes over the work of earlier parts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from symopt.evidence import listed, say
from symopt.render.document import Part, Passage, letter, text_of

REFERENCE = "reference"  # the rule of a passage that points to an earlier part


def referring_back(parts: Iterable[Part]) -> tuple[Part, ...]:
    """What an earlier part has shown is named, and not shown again."""
    seen: dict[Passage, int] = {}
    figures, found = set(), []
    for place, part in enumerate(parts):
        new = [each for each in dict.fromkeys(part.passages) if each not in seen]
        sources = {seen[each] for each in part.passages if each in seen}
        passages = [_reference(sources, concludes=not new), *new] if sources else new
        seen = dict.fromkeys(part.passages, place) | seen
        found.append(replace(part, passages=tuple(passages), figure=None if part.figure in figures else part.figure))
        figures.add(part.figure)
    return tuple(found)


def _reference(places: set[int], concludes: bool) -> Passage:
    names = [f"({letter(place)})" for place in sorted(places)]
    if concludes:
        return Passage(text_of(say("This was found in part #1.", names[-1])))
    text = say("Use the work of #1 #2.", "parts" if names[1:] else "part", listed(names))
    return Passage(text_of(text), rule=REFERENCE)
