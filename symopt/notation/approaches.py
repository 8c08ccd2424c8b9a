"""The head of a limit, as in `\\lim_{x \\to 0^+}`, `lim(x->0)` or `limit as x approaches 0 from the right of`."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symopt.notation.names import canonical
from symopt.notation.spelling import NAME

ARROW = r"\s*(?:--?>|[→⟶]|\\(?:to|(?:long)?rightarrow)(?![A-Za-z])|\s(?:approaches|(?:tends |goes )?to)\s)\s*"
_VARIABLES = rf"(?:(?:\\left)?\(\s*(?P<several>{NAME}(?:\s*,\s*{NAME})+)\s*(?:\\right)?\)|(?P<one>{NAME}))"
_LIM = re.compile(r"(?:\\?[Ll]im(?:it)?|\\(?:operatorname\*?|text|mathrm)\{lim\})(?![A-Za-z])(?:\s*\\limits)?")
_OPENING = re.compile(rf"\s*(?:_\s*|as\s+)?(?P<bracket>[({{\[])??\s*{_VARIABLES}{ARROW}")
_SIDE = re.compile(r"\s*\^?\s*[{(]?\s*([-+−⁺⁻])\s*[})]?\s*$")
_AFTER = re.compile(r"(?:\s+from\s+(?:the\s+)?(left|right|below|above))?(?:\s+of\b|\s*:)?")


@dataclass(frozen=True)
class Head:
    variables: tuple[str, ...]
    target: str
    side: int
    end: int  # where the formula starts


def limit_head(text: str, start: int = 0) -> Head | None:
    return approach_at(text, word.end()) if (word := _LIM.match(text, start)) else None


def approach_at(text: str, start: int) -> Head | None:
    """`x -> 0+`, with or without brackets."""
    if not (opening := _OPENING.match(text, start)):
        return None
    end = _end_of_target(text, opening.end(), bool(opening["bracket"]))
    target, side = with_side(text[opening.end() : end])
    after = _AFTER.match(text, min(end + bool(opening["bracket"]), len(text)))
    assert after
    if after[1]:
        side = -1 if after[1] in ("left", "below") else 1
    variables = tuple(map(canonical, (opening["several"] or opening["one"]).split(",")))
    return Head(variables, target, side, after.end())


def with_side(target: str) -> tuple[str, int]:
    """`0+` and `0^{+}` are 0, from the right."""
    found = _SIDE.search(target)
    return (target[: found.start()], 1 if found[1] in "+⁺" else -1) if found else (target.strip(), 0)


def _end_of_target(text: str, start: int, is_bracketed: bool) -> int:
    depth = 0
    for place in range(start, len(text)):
        depth += (text[place] in "([{") - (text[place] in ")]}")
        if depth < 0 or (depth == 0 and not is_bracketed and text[place] in " \t\n,:"):
            return place
    return len(text)
