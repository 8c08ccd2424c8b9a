"""Units of measurement. We read their spelling ourselves, and Pint only ever looks up one plain word."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.functions import SPELLINGS
from symopt.notation.names import GREEK
from symopt.notation.tree import Node

# Pint takes nearly every short run of letters for some unit, so those are listed.
SYMBOLS = frozenset(
    "m km cm mm dm um nm in ft yd mi s ms us ns sec min h hr hrs day yr yrs g kg mg ug lb lbs lbf oz ton "  # noqa: SIM905
    "L l mL ml cc gal mph kph rpm N kN J kJ MJ cal W kW MW Wh kWh Pa kPa MPa psi atm bar Hz kHz V mV kV A mA "
    "ohm K mol rad deg rev USD EUR".split()
)
_OWN = (
    "dollar = [dollars] = USD",
    "cent = dollar / 100",
    "euro = [euros] = EUR",
    "item = [items] = _ = unit",
    "person = [people] = _ = people",
    "thousand = 1000",
    "million = 1000000",
    "billion = 1000000000",
)
_SAME = {"rev": "revolution", "lbs": "lb", "hrs": "hour", "yrs": "year"}
_NO_UNITS = {*GREEK, *SPELLINGS, "point", "points", "line", "lines", "circle", "none", "exact"}
_COUNTS = {"radian", "item", "person", "count"}  # which people often leave out
_LOOSE = {"pound", "thousand", "million", "billion", "ton", "ounce"}  # which may mean another kind of thing
_CALENDAR = {"year", "month"}
_SCALES = {"degree_Celsius", "degree_Fahrenheit"}
_POWERS = {"square": 2, "sq": 2, "cubic": 3, "cu": 3, "squared": 2, "cubed": 3}
_PLAIN = (
    (r"\^\s*\{?\\circ\}?|\\degree|º", "°"),
    (r"\\(?:text|mathrm|textrm|operatorname|unit|si)\s*\{([^{}]*)\}", r" \1"),
    (r"\\[dt]?frac\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*\{((?:[^{}]|\{[^{}]*\})*)\}", r"\1/(\2)"),
    (r"\\[,;:! ]|~|\\cdot|[·⋅]", " "),
    (r"(?:°\s*|\bdegrees? |\bdeg ?)(?:C|[Cc]elsius)\b|℃", " celsius"),
    (r"(?:°\s*|\bdegrees? |\bdeg ?)(?:F|[Ff]ahrenheit)\b|℉", " fahrenheit"),
    (r"°", " degree"),
    (r"\\?%|\bper cent\b", " percent"),
    (r"\\?\$", " dollar"),
    (r"€", " euro"),
    (r"¢", " cent"),
    (r"[µμ]", "u"),
    (r"\*\*", "^"),
    (r"[⁻¹²³⁴]+", lambda found: "^" + found[0].translate(str.maketrans("⁻¹²³⁴", "-1234"))),
    (r"−", "-"),
    (r"\b([kc]?m)(s|h)(?=\^[{(]?-)", r"\1 \2"),  # ms^-1
    (r"\bNm\b", "N m"),
    (r"(?<=[a-z])-(?=[a-z])|(?<=[a-z])\.|\bof\b", " "),
)
_TOKEN = re.compile(r"\s*(?:([A-Za-z]{1,20})(?:\s*\^\s*(?:(-?[1-4])|\{(-?[1-4])\}|\((-?[1-4])\))|([234]))?|([/*()]))")
LONGEST = 60  # characters
Powers = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Units:
    powers: Powers  # by Pint's names

    @property
    def _names(self) -> set[str]:
        return {name for name, _ in self.powers}

    def _dimension(self, without: set[str]) -> dict[str, int]:
        found: Counter[str] = Counter()
        for name, power in self.powers:
            found.update({root: own * power for root, own in _measure(name).roots if root not in without})
        return {root: power for root, power in found.items() if power}

    def factor_to(self, other: Units) -> Node | None:
        """Exact. None where they measure different things."""
        if self._dimension(set()) != other._dimension(set()):
            return None
        ratio, pis = Fraction(1), 0
        for name, power in (*self.powers, *((name, -power) for name, power in other.powers)):
            ratio, pis = ratio * _measure(name).size ** power, pis + _measure(name).pis * power
        turn = t.PI if pis == 1 else t.Power(t.PI, t.number(pis))
        return t.Product((t.number(ratio), turn)) if pis else t.number(ratio)

    def is_doubtful_as(self, other: Units) -> bool:
        """Whether converting them, or refusing to, rests on a convention."""
        differing = self._names ^ other._names
        if differing & _SCALES or self._names == {"item"} != other._names:  # "square units" may be any
            return True
        if self.factor_to(other) is None:
            is_loose = bool(differing & _LOOSE) or self._names <= _LOOSE  # "5 thousand", for thousands of dollars
            return is_loose or self._dimension(_COUNTS) == other._dimension(_COUNTS) != {}
        return bool(self._names & _CALENDAR) != bool(other._names & _CALENDAR)


@dataclass(frozen=True)
class _Measure:
    size: Fraction
    pis: int  # the power of pi that goes with the size
    roots: Powers


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(non_int_type=Fraction, on_redefinition="ignore")
    for definition in _OWN:
        registry.define(definition)
    return registry


@cache
def _measure(name: str) -> _Measure:
    """Pint's pi is a long decimal, so a size that it makes short has pi in it."""
    registry = _registry()
    size, roots = registry.get_root_units(registry.UnitsContainer({name: 1}), check_nonmult=False)
    pi = Fraction(registry.get_root_units("pi")[0])
    pis = min((0, 1, -1), key=lambda power: (Fraction(size) / pi**power).denominator)
    powers = registry.Quantity(1, roots).unit_items()
    return _Measure(Fraction(size) / pi**pis, pis, tuple((root, int(power)) for root, power in powers))


@lru_cache(maxsize=4096)
def _name(word: str) -> str | None:
    if word not in SYMBOLS:
        word = word.lower() if len(word) > 3 else ""
    if not word or (word in _NO_UNITS and word not in SYMBOLS):
        return None
    try:
        name: str = _registry().get_name(_SAME.get(word, word))
    except (AttributeError, TypeError):  # Pint's errors for an unknown word, and for a prefix that cannot be
        return None
    is_logarithmic = name.endswith(("bel", "decade", "octave", "neper")) or "decibel" in name
    return None if is_logarithmic else name


@lru_cache(maxsize=4096)
def units_in(text: str) -> Units | None:
    """None unless the whole text names units. All that follows a stroke divides, as in `J/kg K`."""
    if len(text) > LONGEST:
        return None
    for pattern, replacement in _PLAIN:
        text = re.sub(pattern, replacement, text)
    text, at = re.sub(r"^\s*1(?=\s*/)", "", text).strip(), 0
    found: list[tuple[str, int]] = []
    sign, coming = 1, 1
    while at < len(text):
        if not (token := _TOKEN.match(text, at)):
            return None
        at, word = token.end(), token[1] or token[6]
        if word in ("/", "per"):
            sign = -1
        elif word in ("squared", "cubed") and found:
            found[-1] = found[-1][0], found[-1][1] * _POWERS[word]
        elif word in _POWERS:
            coming = _POWERS[word]
        elif word == "*" and sign < 0 and "(" not in text:
            return None
        elif token[1]:
            if (name := _name(word)) is None:
                return None
            found.append((name, sign * coming * int(next(filter(None, token.groups()[1:5]), 1))))
            coming = 1
    is_whole = found and coming == 1 and text.count("(") == text.count(")") and text[-1] not in "/*"
    return Units(tuple(found)) if is_whole else None


def authors_units(text: str) -> Units:
    if (found := units_in(text)) is None:
        raise InputError(
            f"units: {text!r} is not known: write them as in m/s, ft^2, dollars per item or degrees. "
            "Name anything else in the text"
        )
    return found
