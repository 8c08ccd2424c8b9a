"""Every part of the shipped sheets, in its first variant. `examiner_of` keeps each, so that it is solved once."""

import pytest
from conftest import ROOT

from symopt.course.service.examiner import examiner_of
from symopt.course.sheets import sheet

PARTS = {
    f"{path.stem}:{part}": (exercise, part, exercise.variants[0])
    for path in sorted(ROOT.glob("exercises/**/*.toml"))
    for exercise in sheet.load(path).exercises
    for part in exercise.parts
}
every_part = pytest.mark.parametrize("question", PARTS.values(), ids=list(PARTS))


def results():
    return [examiner_of(*question).result for question in PARTS.values()]
