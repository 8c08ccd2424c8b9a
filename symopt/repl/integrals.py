"""An integral as it is written or spoken: `\\int_0^1 x^2 dx`, or `integrate x^2 from 0 to 1`."""

from __future__ import annotations

import re

from symopt.evidence import InputError
from symopt.notation.integral_signs import DIFFERENTIAL, SIGN, ends_at
from symopt.notation.names import canonical, unused

ASKS = ("antiderivative", "integral", "average")
_RANGE = re.compile(r"(?i)(?:^|\s+)(?:from|between)\s+(?:\w\s*=\s*)?(\S+)\s+(?:to|and)\s+(?:\w\s*=\s*)?(\S+)")
_INTERVAL = re.compile(r"(?:^|\s)(?:on|over)(?: the interval)?\s*[\[(]")
_BY = re.compile(r"\s(?:with respect to|wrt|w\.r\.t\.)\s+")
_AFTER_DIFFERENTIAL = re.compile(r"\s*(?:$|[})/]|,?\s*(?:where|for|assuming|assume|on|over|when|given)\s)")


def after_sign(text: str) -> str | None:
    """Of a line that starts with the sign, with its ends in words."""
    if not (sign := SIGN.match(text)):
        return None
    ends = ends_at(text, sign.end())
    if sign[0].isalpha() and not ends and not DIFFERENTIAL.search(text):
        return None  # it is Python's int
    return f"{text[ends.end :].removesuffix('=')} on [{ends.low}, {ends.high}]" if ends else text[sign.end() :]


def meant(name: str, rest: str) -> tuple[str, str]:
    """The ask, which depends on whether there are ends; and the rest, whose differential names the variable."""
    rest = (
        _RANGE.sub(r" on [\1, \2]", _BY.sub(" d", re.sub(r"\\[,;:! ]", " ", rest))).strip().removesuffix("=").rstrip()
    )
    if name == "integral" and not _INTERVAL.search(rest):
        name = "antiderivative"
    if not (found := list(DIFFERENTIAL.finditer(rest))):
        return name, rest
    before, after = rest[: found[-1].start()].rstrip(" *"), rest[found[-1].end() :]
    if any(each.start() and rest[each.start() - 1] == " " for each in found[:-1]) or not _AFTER_DIFFERENTIAL.match(
        after
    ):
        raise InputError("give one integral, with nothing but its ends and conditions after the differential")
    one = "" if before and before[-1] not in "{(" else "1"
    return name, f"{unused('f g h', set(before + after))}({canonical(found[-1][1])}) = {before}{one}{after}"
