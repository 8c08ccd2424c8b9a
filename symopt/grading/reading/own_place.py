"""An answer may repeat the point at which the question is asked: `dy/dx = -3/4 at (3, 4)`."""

from __future__ import annotations

import re

from symopt.evidence import Phrase, Unreadable, say
from symopt.grading import numbers
from symopt.grading.questions import Question
from symopt.grading.reading import values
from symopt.notation import tree as t
from symopt.notation.names import Vocabulary
from symopt.notation.reader import read
from symopt.notation.tree import Node

_AT = r"(?i:at|when)\b\s*(?:the point\s*)?"
_BEFORE = re.compile(rf"^\s*{_AT}(?P<place>\((?:[^()]|\([^()]*\))*\)|\w+ ?=[^,:=]+)\s*[,:](?=\s*\S)")
_AFTER = re.compile(rf"(?<=[^\s,]),?\s+{_AT}(?P<place>.+?)\.?\s*$")


def left_out(text: str, question: Question) -> tuple[str, Phrase | None]:
    """The rest, and a caveat unless the point is the question's own."""
    if not question.place or question.names >= {"a", "t"}:
        return text, None
    found = _BEFORE.search(text) or _AFTER.search(text)
    if not found or not (given := _coordinates(found["place"], question)):
        return text, None
    asked = dict(question.place)
    is_own = all(name in asked and numbers.restates(value, asked[name], question.where) for name, value in given)
    rest = text[: found.start()] + " " * len(found[0]) + text[found.end() :]
    return rest, None if is_own else say("it names a point that the question does not")


def _coordinates(text: str, question: Question) -> list[tuple[str, Node]]:
    """Empty unless the text is one point. A coordinate too many has no name."""
    names = [name for name, _ in question.place]
    try:
        node = read(text, Vocabulary(question.names | {*names}, several=True))
    except Unreadable:
        return []
    if isinstance(node, t.Group):
        return list(zip(names if len(node.items) == len(names) else [""], node.items, strict=False))
    given = []
    for part in values.items(node, (",", "and")):
        match part:
            case t.Relation((t.Name(name), value), ("=",)):
                given.append((name, value))
            case _:
                return [(names[0], node)] if isinstance(node, t.ARITHMETIC) and len(names) == 1 else []
    return given
