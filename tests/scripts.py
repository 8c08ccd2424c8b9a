"""One student's answers to the parts of one exercise, marked."""

import json

from symopt.course.cells import Cell
from symopt.course.service.scripts import mark_scripts


def marks(function, *script, **exercise):
    parts = [({"ask": ask} if isinstance(ask, str) else ask) | {"id": f"p{n}"} for n, (ask, _) in enumerate(script)]
    source = json.dumps({"exercise": [{"id": "e", "function": function, "parts": parts, **exercise}]})
    (found,) = mark_scripts(source, 0, (), [{f"e.p{n}": Cell(answer) for n, (_, answer) in enumerate(script)}], {})
    return list(found.values())
