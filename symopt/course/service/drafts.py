"""What a worker does with a sheet that is being written, which may be wrong, slow or huge."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from symopt.course.service import solutions
from symopt.course.sheets.sheet import Exercise, Sheet, from_text
from symopt.course.sheets.variants import Variant
from symopt.evidence import InputError, Unsettled
from symopt.notation.prose import plain
from symopt.render.document import Passage


@dataclass(frozen=True)
class Reading:
    """A sheet that has passed its checks, or its first mistake."""

    sheet: Sheet | None
    problem: str = ""
    line: int | None = None
    images: dict[str, str] = field(default_factory=dict)  # each name in the sheet, with that of its file


@dataclass(frozen=True)
class Sample:
    """An exercise with the numbers that its author has chosen to see."""

    variant: Variant
    choices: dict[str, list[str]]  # the values that each random name takes
    count: int  # of variants
    remarks: list[str]
    statement: tuple[Passage, ...] = ()
    problem: str = ""


def read(text: str, files: Mapping[str, bytes]) -> Reading:
    """A browser uploads a file without its folder, so tank.png also stands for figures/tank.png."""
    used: dict[str, str] = {}

    def image(name: str) -> bytes | None:
        file = name if name in files else PurePosixPath(name).name
        if file not in files:
            raise InputError("there is no such image: upload it, or correct its name")
        if any(other != name and own == file for other, own in used.items()):
            raise InputError(f"an image in another folder is also called {file}: rename one")
        used[name] = file
        return files[file]

    try:
        return Reading(from_text(text, images=image), images=used)
    except InputError as error:
        return Reading(None, str(error), error.line)


def sample(exercise: Exercise, wanted: Mapping[str, str]) -> Sample:
    """A wanted value that no variant has is passed over."""
    variants = exercise.variants
    choices = {name: list({each[n][1]: None for each in variants}) for n, (name, _) in enumerate(variants[0])}
    chosen = {(name, value) for name, value in wanted.items() if value in choices.get(name, ())}
    variant = next(filter(chosen.issubset, variants), None)
    if variant is None:
        variant = tuple((dict(variants[0]) | dict(chosen)).items())
        return Sample(variant, choices, len(variants), [], problem="No student gets these numbers together.")
    try:
        return Sample(variant, choices, len(variants), exercise.remarks(), solutions.statement(exercise, variant))
    except (InputError, Unsettled) as error:
        reason = plain(error.reason) if isinstance(error, Unsettled) else error
        return Sample(variant, choices, len(variants), [], problem=f"It cannot be asked: {reason}")


def not_allowed(exercise: Exercise, variants: list[Variant]) -> list[Variant]:
    allowed = set(map(frozenset, exercise.variants))
    return [each for each in variants if frozenset(each) not in allowed]


def lines(sheet: Sheet, places: list[str]) -> dict[str, int | None]:
    """Of exercises and parts, by their ids."""
    return {place: sheet.line(place.partition(".")[0], place if "." in place else None) for place in places}
