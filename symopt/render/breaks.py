"""How wide a formula in LaTeX is, and where a long one may break. Widths are estimates, in em."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from symopt.render.commands import ARGUMENTS, FRACTIONS, FUNCTIONS, RELATIONS, WORD_COMMANDS

Atom = tuple[str, ...]  # a symbol or a group, with its arguments and scripts

_TOKEN = re.compile(
    r"\\(?:begin|end)\{[A-Za-z*]+\}|\\(?:left|right|[bB]igg?[lr]?)(?![A-Za-z])\s*(?:\\[A-Za-z]+|\\?.)"
    r"|\\[A-Za-z]+|\\?.",
    re.DOTALL,
)
_OPENING = re.compile(r"\{|\\begin\{|\\left(?![A-Za-z])")
_CLOSING = re.compile(r"\}|\\end\{|\\right(?![A-Za-z])")
_BRACKETED = re.compile(
    r"(\\left\s*(?:\\[A-Za-z]+|\\?.)|[(\[]|\\\{)(.*)(\\right\s*(?:\\[A-Za-z]+|\\?.)|(?<!\\right)(?:[)\]]|\\\}))",
    re.DOTALL,
)
_ARRAY = re.compile(r"\\begin\{([A-Za-z*]+)\}(.*)\\end\{\1\}", re.DOTALL)
_SIGNS = {"+", "-", r"\pm", r"\mp", r"\cup", r"\cap", r"\setminus"}
_TIMES = {r"\cdot", r"\times"}
_SPACES = {"\\ ": 0.3, "~": 0.3, r"\,": 0.2, r"\:": 0.2, r"\;": 0.3, r"\!": 0, r"\quad": 1, r"\qquad": 2}
_WIDTHS = {
    **dict.fromkeys(RELATIONS, 1.35),
    **dict.fromkeys(_SIGNS | _TIMES, 1.2),
    **{name: len(name) / 2 - 0.3 for name in FUNCTIONS},
    **dict.fromkeys(".,;'!|", 0.4),
    **dict.fromkeys("0123456789()[]", 0.5),
    **dict.fromkeys((r"\dots", r"\ldots", r"\cdots", r"\sum", r"\prod", r"\int", r"\infty", r"\sqrt"), 1.2),
    **_SPACES,
}


class Bracketed(NamedTuple):
    opening: str
    inner: str
    closing: str


class Array(NamedTuple):
    environment: str
    rows: list[list[str]]

    def listing(self, short: float) -> list[str]:
        """For a matrix that is far too wide: a line for each row, or for each entry if those are not `short`."""
        if len(self.rows[0]) == 1 or all(width(cell) <= short for row in self.rows for cell in row):
            return [rf"\text{{row {i}: }}" + r",\ ".join(row) for i, row in enumerate(self.rows, 1)]
        return [
            rf"\text{{row {i}, column {j}: }}{cell}"
            for i, row in enumerate(self.rows, 1)
            for j, cell in enumerate(row, 1)
        ]


def _grouped(units: list[str], opens: Callable[[str], object], closes: Callable[[str], object]) -> list[str]:
    """What has no partner stays as it is."""
    found: list[str] = []
    starts = []
    for unit in units:
        if opens(unit):
            starts.append(len(found))
        found.append(unit)
        if starts and closes(unit):
            start = starts.pop()
            found[start:] = ["".join(found[start:])]
    return found


def _units(latex: str) -> list[str]:
    return _grouped(_TOKEN.findall(latex), _OPENING.match, _CLOSING.match)


def _awaits_more(atom: list[str]) -> bool:
    arguments = [unit for unit in atom[1:] if not unit.startswith("[")]
    return atom[-1] in ("^", "_") or len(arguments) < ARGUMENTS.get(atom[0], 0) or atom[-1] in ARGUMENTS


def _continues(atom: list[str], unit: str) -> bool:
    is_digit = unit in "0123456789." and atom[-1] in "0123456789."
    is_applied = (atom[0] in FUNCTIONS or atom[0] == r"\operatorname") and not bracketed(atom[-1]) and bracketed(unit)
    return unit in ("^", "_", "'", "!", r"\limits", r"\nolimits") or is_digit or bool(is_applied) or _awaits_more(atom)


@lru_cache(maxsize=4096)
def atoms(latex: str) -> tuple[Atom, ...]:
    found: list[list[str]] = []
    for unit in _grouped(_units(latex), {"(", "[", r"\{"}.__contains__, {")", "]", r"\}"}.__contains__):
        if unit.isspace():
            continue
        if found and _continues(found[-1], unit):
            found[-1].append(unit)
        else:
            found.append([unit])
    return tuple(map(tuple, found))


def joined(*some: Atom) -> str:
    units = [unit for atom in some for unit in atom]
    return "".join(f"{unit} " if re.search(r"\\[A-Za-z]+$", unit) else unit for unit in units)


def bracketed(unit: str) -> Bracketed | None:
    found = _BRACKETED.fullmatch(unit)
    return Bracketed(*found.groups()) if found else None


def array(unit: str) -> Array | None:
    if not (found := _ARRAY.fullmatch(unit)):
        return None
    rows = [[""]]
    for each in _units(found[2]):
        if each == r"\\":
            rows.append([""])
        elif each == "&":
            rows[-1].append("")
        else:
            rows[-1][-1] += each
    return Array(found[1], rows)


def matrix(atom: Atom) -> Array | None:
    found = array(atom[0]) if len(atom) == 1 else None
    is_matrix = found and found.environment in ("bmatrix", "pmatrix") and len({len(row) for row in found.rows}) == 1
    return found if is_matrix else None


def around_widest(term: str) -> tuple[tuple[Atom, ...], Atom, tuple[Atom, ...]]:
    found = atoms(term)
    place = max(range(len(found)), key=lambda each: _atom_width(found[each]))
    return found[:place], found[place], found[place + 1 :]


def _unit_width(unit: str) -> float:
    if unit.startswith("{"):
        return width(unit[1:-1])
    if brackets := bracketed(unit):
        return width(brackets.inner) + (1.4 if brackets.opening.startswith(r"\left") else 0.8)
    if cells := array(unit):
        return 1 + sum(1 + max(map(width, column)) for column in itertools.zip_longest(*cells.rows, fillvalue=""))
    return _WIDTHS.get(unit, 0 if unit in ARGUMENTS else 0.6)


def _atom_width(atom: Atom) -> float:
    if atom[0] in FRACTIONS:
        return 0.4 + max(map(_unit_width, atom[1:]), default=0)
    if atom[0] in WORD_COMMANDS:
        return len("".join(atom[1:]).strip("{}")) / 2
    scaled = (
        _unit_width(unit) * (0.75 if before in ("^", "_") else 1) for before, unit in itertools.pairwise(("", *atom))
    )
    return sum(size for size, unit in zip(scaled, atom, strict=True) if unit not in ("^", "_"))


@lru_cache(maxsize=4096)
def width(latex: str) -> float:
    return sum(map(_atom_width, atoms(latex)))


def is_operator(atom: Atom) -> bool:
    return atom[0] in RELATIONS or atom[0] in _SIGNS or atom[0] in _TIMES


def _after_clause(before: Atom, atom: Atom) -> bool:
    return (before[0] in (",", ";", *WORD_COMMANDS) or before[0] in _SPACES) and atom[0] not in (",", ".", *_SPACES)


def _before_relation(before: Atom, atom: Atom) -> bool:
    return atom[0] in RELATIONS and before[0] not in RELATIONS and before[0] != r"\not"


def _before_sign(before: Atom, atom: Atom) -> bool:
    return atom[0] in _SIGNS and not is_operator(before)


def _before_factor(before: Atom, atom: Atom) -> bool:
    """Not after a number, a letter or d/dx, which belong to what follows."""
    is_lead = re.fullmatch(r"[\d.]+|[A-Za-z]'*|\\not|\\frac\{(?:d|\\partial ?)(?:\^\{\d+\})?\}.*", "".join(before))
    is_bound = atom[0] in (",", ";", ".", *_SPACES) or (is_lead and atom[0] not in _TIMES)
    return not is_operator(before) and not is_bound


def _between_clauses(before: Atom, atom: Atom) -> bool:
    return _after_clause(before, atom) and before[0] not in (r"\,", r"\!") and not is_operator(atom)


def _cut(latex: str, is_place: Callable[[Atom, Atom], bool]) -> list[str]:
    runs: list[list[Atom]] = []
    for atom in atoms(latex):
        if not runs or is_place(runs[-1][-1], atom):
            runs.append([])
        runs[-1].append(atom)
    return [joined(*run) for run in runs]


def sides(latex: str) -> tuple[str, str] | None:
    """What stands before its first relation, and the rest."""
    first, *others = _cut(latex, _before_relation) or [""]
    return (first, "".join(others)) if others and len(_cut(first, _between_clauses)) == 1 else None


def terms(latex: str, short: float, room: float) -> list[str]:
    """The stretches between the places at which a line may break.

    What is `short` stays whole. Products and brackets are broken only if they are wider than `room`.
    """
    if width(latex) <= short:
        return [latex]
    for is_place in (_between_clauses, _before_relation, _before_sign):
        if len(parts := _cut(latex, is_place)) > 1:
            return [term for part in parts for term in terms(part, short, room)]
    if width(latex) <= room:
        return [latex]
    return [term for factor in _cut(latex, _before_factor) for term in _opened(factor, short, room)]


def _opened(factor: str, short: float, room: float) -> list[str]:
    units = [unit for atom in atoms(factor) for unit in atom]
    for place, unit in enumerate(units):
        brackets = bracketed(unit)
        if brackets and width(factor) > room and r"\begin" not in unit and units[place - 1 : place] != [r"\sqrt"]:
            size = r"\Big" if r"\frac" in unit or r"\sum" in unit else ""
            inner = terms(brackets.inner, short, room)
            inner[0] = f"{joined(tuple(units[:place]))}{_sized(brackets.opening, size, 'l')} {inner[0]}"
            inner[-1] += f" {_sized(brackets.closing, size, 'r')} {joined(tuple(units[place + 1 :]))}"
            return inner
    return [factor]


def _sized(bracket: str, size: str, side: str) -> str:
    bare = re.sub(r"^\\(?:left|right)\s*", "", bracket)
    if bare == ".":
        return ""
    return size + side + bare if size and bare != bracket else bare
