"""Undoing what a channel may have done to a text: what the student may really have typed."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from symopt.grading.channels import Channel
from symopt.notation.functions import SPELLINGS

MOST_RAISINGS = 200
LONGEST_EXPONENT = 14

_TYPED_POWER = re.compile(r"\^|\*\*|[²³¹⁰⁴-⁹⁻ˣ]")
_WORDS = "|".join(sorted([*SPELLINGS, "pi", "infinity", "inf", "oo", "eta", "and", "or"], key=len, reverse=True))
_TOKEN = re.compile(rf"{_WORDS}|\d+\.\d+|\S|\s+")
_UNTYPED = re.compile(r"(?<![A-Za-z_\d])\d*(?P<name>[A-Za-z])\d(?![\d.]*\s*[=(])|\)\d")
_ODD_EXPONENT = re.compile(r"[-−]\d|\([-−]?\d+(?:/\d+)?\)")
_OPEN_CHAIN = re.compile(r"(?P<sign><=?|≤|\\leq?)\s*\\?[^\W\d]\w*\s*$")


@dataclass(frozen=True)
class _Site:
    """Where a superscript may have begun, and each place where it may have ended."""

    start: int
    ends: tuple[int, ...]
    is_telling: bool  # hardly anybody types `x2` or `ex` for a product, as they do `x-1` for a difference


def originals(text: str, channel: Channel) -> Iterator[str]:
    if Channel.ESCAPES_COMMAS in channel:
        yield text.replace(",", " ")
    if Channel.FLATTENS_SCRIPTS in channel:
        yield from itertools.islice(_raised(text), MOST_RAISINGS)


def caveat(text: str, channel: Channel, names: frozenset[str]) -> str | None:
    """Why a text that is right as it stands may not have been right as it was typed."""
    if Channel.FLATTENS_SCRIPTS in channel and "\\" not in text:
        stems = {name for name in names if "_" not in name}
        if any(found["name"] is None or found["name"] in stems for found in _UNTYPED.finditer(text)):
            return "a digit in it may have been a superscript, which this kind of download drops"
    chain = _OPEN_CHAIN.search(text)
    if Channel.STRIPS_TAGS in channel and chain and "<" not in chain["sign"]:
        return "it may have gone on with a <, at which this kind of download cuts an answer off"
    return None


def ends_in_open_chain(text: str) -> bool:
    return bool(_OPEN_CHAIN.search(text))


def has_untried_superscripts(text: str, only_telling: bool) -> bool:
    sites = [site for site in _sites(text) if site.is_telling or not only_telling]
    return math.prod(len(site.ends) + 1 for site in sites) > MOST_RAISINGS


def may_hide_a_varying_exponent(text: str) -> bool:
    """`2x` may have been 2 to the x. So may nearly any product, and those readings are not tried."""
    return not _TYPED_POWER.search(text) and bool(re.search(r"[\w)][-−(]?\d*[^\W\d]", text))


def _raised(text: str) -> Iterator[str]:
    """Every way to raise the telling sites, with ever more of the others."""
    sites = _sites(text)
    telling = [[*((site.start, end) for end in site.ends), None] for site in sites if site.is_telling]
    others = [[(site.start, end) for end in site.ends] for site in sites if not site.is_telling]
    for count in range(len(others) + 1):
        for chosen in itertools.combinations(others, count):
            for spans in itertools.product(*telling, *chosen):
                yield _with_carets(text, [span for span in spans if span])


def _with_carets(text: str, spans: list[tuple[int, int]]) -> str:
    marks = sorted([*((start, 1, "^(") for start, _ in spans), *((end, 0, ")") for _, end in spans)], reverse=True)
    for place, _, mark in marks:
        text = text[:place] + mark + text[place:]
    return text


def _sites(text: str) -> list[_Site]:
    if "\\" in text:  # LaTeX comes from no toolbar
        return []
    tokens, sites = list(_TOKEN.finditer(text)), []
    for place, (base, first) in enumerate(itertools.pairwise(tokens), 1):
        is_name = base[0] in (")", "pi") or (len(base[0]) == 1 and base[0].isalpha())
        rest = text[first.start() :]
        if base[0] == "e" or ((is_name or base[0] in SPELLINGS) and rest[0].isdigit()):
            sites.append(_Site(first.start(), _ends(tokens[place:], base[0] == "e"), is_telling=True))
        elif (is_name or base[0] in SPELLINGS or base[0] == "0") and _ODD_EXPONENT.match(rest):
            sites.append(_Site(first.start(), _ends(tokens[place:], False), is_telling=False))
    return [site for site in sites if site.ends]


def _ends(tokens: list[re.Match[str]], may_vary: bool) -> tuple[int, ...]:
    """After each operand, up to a space or the end of the brackets around it."""
    ends, depth = list[int](), 0
    for token in tokens if tokens[0][0] not in "+*/·^" else ():
        depth += (token[0] == "(") - (token[0] == ")")
        is_too_far = token.end() - tokens[0].start() > LONGEST_EXPONENT
        if depth < 0 or is_too_far or token[0] in ",;=<>[]{}" or (token[0].isspace() and not depth):
            break
        if not may_vary and not (token[0][0].isdigit() or token[0] in "()/" or (token[0] in "-−" and not ends)):
            break
        if not depth and (token[0] == ")" or token[0][0].isalnum()) and token[0] not in SPELLINGS:
            ends.append(token.end())
    return tuple(ends)
