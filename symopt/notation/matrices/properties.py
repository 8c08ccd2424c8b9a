"""What an author may assume of a matrix, in words."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TypeVar

from symopt.notation.names import canonical

Said = TypeVar("Said")
SYMMETRIC, DEFINITE, SEMIDEFINITE = "symmetric", "positive definite", "positive semidefinite"
INVERTIBLE, COLUMN_RANK, ROW_RANK = "invertible", "full column rank", "full row rank"
OF_SQUARES = (SYMMETRIC, DEFINITE, SEMIDEFINITE, INVERTIBLE)

_SPELLINGS = {
    SYMMETRIC: "symmetric",
    DEFINITE: "positive[ -]definite|s?pd",
    SEMIDEFINITE: "positive[ -]semi[ -]?definite|psd",
    INVERTIBLE: "invertible|non-?singular",
    COLUMN_RANK: "full[ -]column[ -]rank|(?:linearly )?independent columns",
    ROW_RANK: "full[ -]row[ -]rank|(?:linearly )?independent rows",
}
_ANY = "|".join(_SPELLINGS.values())
_NAME, _AND = r"\\?[^\W\d_]+(?:_?\{?\w\}?)?", r"(?:,? and |, ?)"
_SENTENCE = re.compile(
    rf"\s*({_NAME}(?:{_AND}{_NAME})*?) (?:(?:is|are|has|have|of) )?((?:{_ANY})(?:(?:{_AND}| )(?:{_ANY}))*)\s*", re.I
)
_UNEQUAL = re.compile(
    r"\s*(?:the )?(\\?[^\W\d_]+)(?:_\{?[ijk]\}?)? (?:is |are |must )?not all (?:be )?(?:equal|the same)\s*"
)
_TRANSPOSE = r"(?:\^\{?(?:T|\\top)\}?|'|ᵀ|\.T)"
_GRAM = re.compile(
    rf"\s*\(?(?:([^\W\d_]){_TRANSPOSE}[ *@]*\1|([^\W\d_])[ *@]*\2{_TRANSPOSE})\)? (?:is )?"
    rf"(?:{_SPELLINGS[INVERTIBLE]}|{_SPELLINGS[DEFINITE]})\s*"
)
_IMPLIED = (
    ({DEFINITE}, {SEMIDEFINITE, INVERTIBLE}),
    ({SEMIDEFINITE}, {SYMMETRIC}),
    ({INVERTIBLE}, {COLUMN_RANK, ROW_RANK}),
    ({SEMIDEFINITE, INVERTIBLE}, {DEFINITE}),
)


def stated_in(text: object) -> list[tuple[str, str]]:
    """Each name with each property, of `A and B are symmetric`. Any other assumption has none."""
    if isinstance(text, str) and (gram := _GRAM.fullmatch(text)):
        return [(canonical(gram[1] or gram[2]), COLUMN_RANK if gram[1] else ROW_RANK)]
    if not isinstance(text, str) or not (found := _SENTENCE.fullmatch(text)):
        return []
    stated = [each for each, pattern in _SPELLINGS.items() if re.search(rf"\b(?:{pattern})\b", found[2], re.I)]
    return [(canonical(name), each) for name in re.split(_AND, found[1]) for each in stated]


def as_condition(text: Said) -> Said | str:
    """`x_i not all equal` as an inequality. Any other assumption stays as it is."""
    found = _UNEQUAL.fullmatch(text) if isinstance(text, str) else None
    return rf"\sum_i ({found[1]}_i - mean({found[1]}))^2 > 0" if found else text


def implied(stated: Iterable[str], is_square: bool) -> frozenset[str]:
    known = set(stated)
    if is_square and known & {COLUMN_RANK, ROW_RANK}:
        known.add(INVERTIBLE)
    for premises, conclusions in _IMPLIED:
        if premises <= known:
            known |= conclusions
    return frozenset(known)
