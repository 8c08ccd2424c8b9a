"""Which of a student's attempts counts. Rows can be sorted in any way, so their order never decides."""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from dateutil import parser, tz

from symopt.course.cells import Cell, undecided_between
from symopt.course.files.base import Counted, Script

CLOCK_CHANGE = 3600  # seconds. The zones in one file differ only by summer time.
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-./](\d\d?)[-./]\d\d")


@dataclass(frozen=True)
class _Time:
    seconds: float  # on the wall clock
    zone: str | None = None

    def is_surely_before(self, other: _Time) -> bool:
        margin = 0 if self.zone == other.zone else CLOCK_CHANGE
        return self.seconds + margin < other.seconds


def chosen(scripts: list[Script], which: Counted) -> list[Script]:
    by_student: dict[str, list[Script]] = defaultdict(list)
    for script in scripts:
        by_student[script.student.id].append(script)
    orders = _date_orders([script.time for script in scripts])
    return [_choose(own, which, orders) for own in by_student.values()]


def contenders(scripts: list[Script], which: Counted) -> list[Script]:
    """Of one student's finished attempts, those that may be the one that counts."""
    return _contenders(scripts, which, _date_orders([script.time for script in scripts]))


def _contenders(scripts: list[Script], which: Counted, orders: list[bool]) -> list[Script]:
    unbeaten = [script for day_first in orders for script in _candidates(scripts, which, day_first)]
    return [script for script in scripts if script in unbeaten]


def _choose(scripts: list[Script], which: Counted, orders: list[bool]) -> Script:
    finished = [script for script in scripts if script.is_finished]
    if not finished:
        return _unfinished(max(scripts, key=lambda script: (_shows_answers(script), script.attempted)))
    if len(finished) == 1:
        return finished[0]
    candidates = _contenders(finished, which, orders)
    if len(candidates) == 1:
        return replace(candidates[0], note=f"the {which} of {len(finished)} finished attempts is marked")
    times = ", ".join(repr(script.time) for script in candidates)
    doubt = f"the attempts have different answers, and their times ({times}) do not show which is the {which}"
    cells = {
        question: undecided_between([script.cells.get(question, Cell()) for script in candidates], doubt)
        for question in dict.fromkeys(question for script in candidates for question in script.cells)
    }
    return replace(candidates[0], cells=cells, note=f"the {which} of {len(finished)} finished attempts is not known")


def _shows_answers(script: Script) -> bool:
    return any(cell.text for cell in script.cells.values())


def _unfinished(script: Script) -> Script:
    """It gets no total: what it shows needs a person, and if it shows nothing, nothing was handed in."""
    if not _shows_answers(script):
        return replace(script, cells={}, attempted=False)
    doubted = {question: replace(cell, doubt=script.note) for question, cell in script.cells.items() if cell.text}
    return replace(script, cells=script.cells | doubted, attempted=True)


def _candidates(scripts: list[Script], which: Counted, day_first: bool) -> list[Script]:
    """Those that no other attempt is known to beat."""
    times = [_read_time(script.time, day_first) for script in scripts]

    def beats(rival: _Time | None, own: _Time | None) -> bool:
        if rival is None or own is None:
            return False
        return own.is_surely_before(rival) if which == "last" else rival.is_surely_before(own)

    return [script for script, own in zip(scripts, times, strict=True) if not any(beats(rival, own) for rival in times)]


def _date_orders(times: list[str]) -> list[bool]:
    """Whether the day may come first in 2/3/2026. Both stay possible unless some date in the file rules one out."""
    dates = [found for time in times if (found := _DAY_AND_MONTH.match(time))]
    month_places = [(True, 2), (False, 1)]
    fitting = [day_first for day_first, n in month_places if all(int(date[n]) <= 12 for date in dates)]
    return fitting or [True, False]


def _read_time(text: str, day_first: bool) -> _Time | None:
    if re.fullmatch(r"\d+(\.\d+)?", text):  # the number of the attempt, or a spreadsheet's count of days
        return _Time(float(text))
    try:
        # dateutil fills in what is missing from the default, so only a whole date comes out the same from two.
        early, late = (
            parser.parse(
                text,
                default=default,
                dayfirst=day_first and bool(_DAY_AND_MONTH.match(text)),  # it would also swap those of 2026-03-02
                tzinfos=lambda name, offset: tz.tzoffset(f"{name} {offset}", 0),  # EST and IST name several zones
            )
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
    except (ValueError, OverflowError):
        return None
    return _Time(early.timestamp(), early.tzname()) if early == late else None
