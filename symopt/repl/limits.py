"""A limit as it is written or spoken: `\\lim_{x \\to 0^+} f`, or `limit of f as x -> 0 from the right`."""

from __future__ import annotations

import re

from symopt.evidence import InputError
from symopt.notation.approaches import Head, approach_at, limit_head
from symopt.notation.names import unused

_AS = re.compile(r"(?:^|,?\s+)(?:as|when|for)\s+")
_FROM = re.compile(r"\s+from\s+(?:the\s+)?(left|right)\b")
_SIDED = re.compile(r"(\bat\s+\S+?)\^?([-+])(?=\s*$|\s+[a-z]{3})")
_NAMED = re.compile(r"[A-Za-z](?:\([a-z, ]+\))?")
BY_DEFINITION = re.compile(
    r"(?i),?\s+(?:by|from|using|with)\s+(?:(?:the\s+)?(?:limit\s+)?definition|first principles)\b"
)
Meant = tuple[str, dict[str, str]]  # the function with its conditions, and the options


def written(text: str) -> Meant | None:
    return _meant(head, text[head.end :]) if (head := limit_head(text)) else None


def spoken(rest: str) -> Meant:
    """What follows the command's name."""
    for found in _AS.finditer(rest):
        if head := approach_at(rest, found.end()):
            return _meant(head, f"{rest[: found.start()]} {rest[head.end :]}")
    rest = _SIDED.sub(lambda found: f"{found[1]} side {_word(1 if found[2] == '+' else -1)}", rest)
    return _FROM.sub(r" side \1", rest), {}


def _word(side: int) -> str:
    return "left" if side < 0 else "right"


def _meant(head: Head, rest: str) -> Meant:
    """The head names the variables, unless the function is a defined one."""
    rest = rest.strip().removesuffix("=").strip()
    if not head.target:
        raise InputError("say what the variable tends to, as in lim x->0 sin(x)/x")
    options = {"at": head.target} | ({"side": _word(head.side)} if head.side else {})
    if not rest or (_NAMED.fullmatch(rest) and rest[0] not in head.variables):
        return rest[:1], options
    return f"{unused('f g F', set(rest))}({', '.join(head.variables)}) = {rest}", options
