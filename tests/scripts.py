"""One student's answers to the parts of one exercise, marked."""

import json

from symopt.course.cells import Cell
from symopt.course.service.scripts import mark_scripts
from symopt.course.sheets.sheet import from_source


def marks(function, *script, **exercise):
    parts = [({"ask": ask} if isinstance(ask, str) else ask) | {"id": f"p{n}"} for n, (ask, _) in enumerate(script)]
    sheet = from_source(json.dumps({"exercise": [{"id": "e", "function": function, "parts": parts, **exercise}]}))
    answers = tuple((f"e.p{n}", Cell(answer)) for n, (_, answer) in enumerate(script))
    (found,) = mark_scripts(sheet.exercises[0], (), [answers], {}, is_invalid_zero=False)
    return list(found.values())
