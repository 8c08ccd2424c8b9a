"""Names of variables: one spelling for each, their natural order, and splitting runs of letters."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from symopt.caching import cached_property
from symopt.evidence import InputError
from symopt.notation.functions import SPELLINGS
from symopt.notation.tree import Node

_SMALL_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon "
    "phi chi psi omega"
)
GREEK = {*_SMALL_GREEK.split(), *["Gamma", "Delta", "Theta", "Lambda", "Xi", "Sigma", "Phi", "Psi", "Omega"]}


def _greek_letter(name: str) -> str:
    size = "SMALL" if name.islower() else "CAPITAL"
    return unicodedata.lookup(f"GREEK {size} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


GREEK_LETTERS = {_greek_letter(name): name for name in GREEK}
GREEK_LETTERS |= {"ϵ": "epsilon", "ϕ": "phi", "ϑ": "theta", "µ": "mu"}
FREE_INDICES = ("i", "j", "k")  # the p of r_p is seldom one
INFINITIES = {"oo", "inf", "infty", "infinity"}
_LETTERS_AND_DIGITS = re.compile(r"(\D+)(\d*)")
_SUBSCRIPT_DIGITS = str.maketrans("₀₁₂₃₄₅₆₇₈₉", "0123456789")


def canonical(name: str) -> str:
    """`w1`, `w_{1}` and `w₁` are `w_1`; `\\eta` and `η` are `eta`."""
    if len(name) == 1 and name.isascii() and name.isalpha():
        return name
    plain = re.sub(r"[\\{}\s]", "", name).translate(_SUBSCRIPT_DIGITS)
    plain = "".join(GREEK_LETTERS.get(character, character) for character in plain)
    found = re.fullmatch(r"([A-Za-z]+)(?:_?([0-9]+)|_([A-Za-z0-9]+))?", plain)
    if not found or plain in SPELLINGS or plain in INFINITIES:
        raise InputError(f"{name!r} cannot be the name of a variable: use letters, as in x, w_1 or eta")
    subscript = found[2] or found[3]
    return f"{found[1]}_{subscript}" if subscript else found[1]


def natural_key(name: str) -> list[tuple[str, int]]:
    """Sorts `w_2` before `w_10`."""
    return [(letters, int(digits or -1)) for letters, digits in _LETTERS_AND_DIGITS.findall(name)]


def unused(wanted: str, taken: set[str]) -> str:
    """The first of the names in `wanted` that is free, or the first with a subscript."""
    choices = wanted.split()
    choices += [f"{choices[0]}_{n}" for n in range(len(taken) + 1)]
    return next(name for name in choices if name not in taken)


@dataclass(frozen=True)
class Definition:
    """A named function that a text may use, bare or with arguments."""

    name: str
    variables: tuple[str, ...]
    body: Node


@dataclass(frozen=True)
class Vocabulary:
    """The names that a text may use."""

    declared: frozenset[str] = frozenset()
    new_letters: int = 0  # how many undeclared letters one run of letters may hold
    author: bool = False  # authors declare names by using them, and may write longer texts
    several: bool = False  # the answer is a set of points, so `+-` is ± and not plus a negative
    definitions: tuple[Definition, ...] = ()
    iterates: bool = False  # `w^(2)` names an iterate, and is no square
    counters: frozenset[str] = frozenset()  # letters of a student's own that may be joined to others, as in `2kpi`
    matrices: bool = False  # names may stand for vectors and matrices: see `matrices.spelling`

    @cached_property
    def joinable(self) -> frozenset[str]:
        """The names that a run of letters may be split into."""
        return self.declared | self.counters | {each.name for each in self.definitions}

    def definition(self, name: str) -> Definition | None:
        for each in self.definitions:
            if each.name == name:
                return each
        return None


def vocabulary(*declared: str, author: bool = False) -> Vocabulary:
    return Vocabulary(frozenset(declared), 4 if author else 0, author)


@lru_cache(maxsize=256)
def stems(declared: frozenset[str]) -> frozenset[str]:
    return frozenset(name.partition("_")[0] for name in declared)


BUILT_IN = {*SPELLINGS, "e", "pi"}


def split_run(run: str, declared: frozenset[str], new_letters: int) -> list[str] | None:
    """The run as known words, using as few new letters and then as few words as possible."""
    known = stems(declared)
    if len(run) == 1 or run in known or run in BUILT_IN or run in GREEK:
        return [run]
    if run.lower() in SPELLINGS or run.lower() in INFINITIES or run in ("Pi", "PI"):
        return [run.lower()]
    best: list[tuple[int, int, list[str]]] = [(0, 0, [])]
    for end in range(1, len(run) + 1):
        options = []
        for start in range(max(0, end - 20), end):
            word, (new, count, words) = run[start:end], best[start]
            if word in known or word in BUILT_IN:
                options.append((new, count + 1, [*words, word]))
            elif len(word) == 1 or word in GREEK:
                options.append((new + 1, count + 1, [*words, word]))
        best.append(min(options))
    return best[-1][2] if best[-1][0] <= new_letters else None
