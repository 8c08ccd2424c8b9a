"""The signs of integration: `\\int_a^b`, `dx`, and the ends of `[F]_a^b` or `F|_a^b`."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TypeGuard

from symopt.notation.names import GREEK, GREEK_LETTERS
from symopt.notation.spelling import SUBSCRIPTS, SUPERSCRIPTS
from symopt.notation.tree import Word

_SCRIPT = (
    r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}|\((?:[^()]|\([^()]*\))*\)"
    r"|[-+−]?(?:\\[A-Za-z]+|oo|inf(?:inity)?|pi|\d+(?:\.\d+)?(?![\w.(]|\\[A-Za-z])|[^\W_]|∞)"  # LaTeX raises one digit
)
_ENDS = re.compile(
    rf"\s*(?:_\s*({_SCRIPT})\s*\^\s*({_SCRIPT})|\^\s*({_SCRIPT})\s*_\s*({_SCRIPT})"
    rf"|(₋?[{''.join(SUBSCRIPTS)}]+)(?:([{''.join(SUPERSCRIPTS)}]+)|\^({_SCRIPT})))"
)
_PLAIN = str.maketrans(SUBSCRIPTS | SUPERSCRIPTS | {"₋": "-"})
SIGN = re.compile(
    r"∫|\\int(?![A-Za-z])(?:\s*\\(?:no)?limits)?|(?<![A-Za-z\\])(?:int|[Ii]ntegra(?:l|te))(?=\s*[_(]| \S)"
)
_SUBSTITUTION = re.compile(r"(?:^|[,;\n])\s*d[uvw]\s*=[^,;=/]*d[a-z]\b")
_GREEK = "|".join(sorted(GREEK, key=len, reverse=True))
DIFFERENTIAL = re.compile(
    r"(?:\\(?:mathrm|text|operatorname)\{d\}\s*|\\differentialD\s*|d)"
    rf"(\\?(?:{_GREEK})|[A-Za-z{''.join(GREEK_LETTERS)}])(?![A-Za-z])"
)


@dataclass(frozen=True)
class Ends:
    low: str
    high: str
    end: int  # where the text goes on


def are_in(text: str, declared: frozenset[str]) -> bool:
    """A substitution, as in `du = 2x dx`, has differentials without an integral's sign."""
    if "d" in text and "d" not in declared and _SUBSTITUTION.search(text):
        return True
    return ("nt" in text or "∫" in text) and bool(SIGN.search(text))


def is_differential(thing: object) -> TypeGuard[Word]:
    """The lexer gives `dx` as a word."""
    return isinstance(thing, Word) and thing.word.startswith("d")


def ends_at(text: str, start: int) -> Ends | None:
    if not (found := _ENDS.match(text, start)):
        return None
    low, high = (each.translate(_PLAIN) if found[5] else each for each in found.groups() if each)
    low, high = (re.sub(r"^\s*\w\s*=", "", each[1:-1]) if each[0] in "{(" else each for each in (low, high))
    return Ends(high, low, found.end()) if found[3] else Ends(low, high, found.end())
