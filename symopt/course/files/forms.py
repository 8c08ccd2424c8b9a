"""What forms share: a row for each response, and a column for each question among the form's own."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symopt.course.cells import from_spreadsheet
from symopt.course.files import attempts
from symopt.course.files.base import Counted, Export, Script, titled
from symopt.course.students import EMAIL_HEADERS, ID_HEADERS, Columns

_WHO = (*EMAIL_HEADERS, *(name for name in ID_HEADERS if name != "id"))  # a form's ID numbers the responses


@dataclass(frozen=True)
class Form:
    platform: str
    time: str  # the header of the time of handing in
    own: tuple[str, ...]  # its other headers that are no question
    scoring: str  # a pattern for the headers that it adds beside each question

    def read(self, columns: Columns, attempt: Counted) -> Export:
        who = columns.students(*_WHO)
        taken = {columns.find(name) for name in (self.time, *_WHO, *self.own)}
        places = [
            n
            for n, header in enumerate(columns.table.header)
            if n not in taken and columns.is_used(n) and not re.fullmatch(self.scoring, header, re.I | re.S)
        ]
        titles = titled(columns, places)
        scripts = [
            Script(
                who[row.number],
                {title: from_spreadsheet(row.cells[n]) for title, n in titles.items()},
                row.number,
                time=columns.text(row, self.time),
            )
            for row in columns.rows
        ]
        return Export(self.platform, list(titles), attempts.chosen(scripts, attempt))
