"""Whether what stands before an equals sign only names the answer, as `f'(x)` does, or has a value of its own."""

import re
from enum import Enum, auto

from symopt.evidence import InputError
from symopt.notation import spelling
from symopt.notation.choices import Choices
from symopt.notation.functions import SPELLINGS
from symopt.notation.names import BUILT_IN, GREEK_LETTERS, Vocabulary, canonical, split_run, stems

_DRESSING = re.compile(r"\\(?:math\w\w|text|operatorname)|[\\{}\s]")
_AFTER_LETTERS = re.compile(r"[^A-Za-z].*")


class Meaning(Enum):
    LABEL = auto()
    VALUE = auto()  # such as `x`, `xy`, `x(x+1)` or `ln(x)`
    STARRED_COORDINATE = auto()  # `y* = 2` names the coordinate y, so the star is to be skipped


def meaning_of(found: re.Match[str], words: Vocabulary, choices: Choices) -> Meaning:
    """Of a match of `spelling.LABEL`."""
    if found["leibniz"] or found["operator"]:
        return Meaning.LABEL
    if found["place"]:  # `y'|_(3, 4)`; other words and bars are not a place
        return Meaning.LABEL if found["marks"] else Meaning.VALUE
    name = _DRESSING.sub("", found["name"] or "")
    letters = _AFTER_LETTERS.sub("", GREEK_LETTERS.get(name[:1], name))
    if not name or letters in SPELLINGS or letters in spelling.SIGNS:
        return Meaning.VALUE
    if name in words.declared and _is_formula(name, found, words, choices):
        return Meaning.VALUE
    if found["marks"] or "," in name or "/" in name:
        return Meaning.STARRED_COORDINATE if _is_starred_coordinate(name, found, words) else Meaning.LABEL
    if words.author or (len(letters) == 1 and not found["arguments"]):
        return Meaning.VALUE
    parts = split_run(letters, words.declared, 0)
    return Meaning.VALUE if parts and set(parts) <= stems(words.declared) | BUILT_IN else Meaning.LABEL


def _is_formula(name: str, found: re.Match[str], words: Vocabulary, choices: Choices) -> bool:
    """`x*(x+1)` is a product and `x^(2)` a square, where `w*(a)` and the iterate `w^(2)` are names."""
    if found["marks"] == "*" and found["arguments"]:
        inside = re.sub(r"\\left|\\right|[\\()\s]", "", found["arguments"])
        return not (words.declared - {name}).issuperset(GREEK_LETTERS.get(inside, inside).split(","))
    is_power = not found["arguments"] and re.fullmatch(r"\^\{?\(\d+\)\}?", found["marks"])
    return bool(is_power) and words.iterates == choices.takes_second("power as a name", found.start())


def _is_starred_coordinate(name: str, found: re.Match[str], words: Vocabulary) -> bool:
    if found["arguments"] or not re.search(r"[*∗⋆]|ast|star", found["marks"]):
        return False
    try:
        return canonical(name) in words.declared
    except InputError:
        return False
