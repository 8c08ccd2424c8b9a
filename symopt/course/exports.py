"""Class files as Moodle, Canvas, Google Forms, Microsoft Forms and people write them."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from symopt.course import cells
from symopt.course.cells import Cell
from symopt.course.students import EMAIL_HEADERS, ID_HEADERS, Columns, Student, names_students, normal
from symopt.evidence import InputError
from symopt.tables import read_table

PERSONAL = (*ID_HEADERS, *EMAIL_HEADERS, "name", "full name", "first name", "last name", "surname", "section")
_TIMES: tuple[str, ...] = (
    "%d %B %Y %I:%M %p",
    "%B %d %Y %I:%M %p",
    "%d %B %Y %H:%M",
    "%Y-%m-%d %H:%M:%S",
    "%Y/%m/%d %I:%M:%S %p",
)
_TIMES += tuple(
    f"{day} {clock}"
    for day in ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%m/%d/%y", "%d/%m/%y")
    for clock in ("%H:%M:%S", "%H:%M")
)


@dataclass
class Script:
    """One attempt by one student."""

    student: Student
    cells: dict[str, Cell]  # by question
    row: int = 0
    note: str = ""
    is_finished: bool = True
    time: str = ""
    attempted: bool = True


@dataclass
class Export:
    platform: str
    questions: list[str]
    scripts: list[Script]
    rows: dict[str, int] = field(default_factory=dict)  # where a file with one answer in each row first names a part


def _is_header(cells: list[str]) -> bool:
    names = set(map(normal, cells))
    return len(cells) > 1 and (names_students(cells) or bool(names & {"timestamp", "submitted", "response 1"}))


def read_export(path: Path, attempt: str = "last", same: Mapping[str, Student] | None = None) -> Export:
    wanted = (
        "the columns student, part and answer; or student and one for each part; "
        "or to be an untouched export with English headers"
    )
    columns = Columns(read_table(path, _is_header, wanted), same)
    names, table = set(columns.names), columns.table
    if not table.rows:
        raise InputError(f"{path}: there are no answers under the header")
    if {"part", "answer"} <= names:
        return _one_answer_a_row(columns)
    if "part" in names:
        raise InputError(f"{path}: it has a column named part, and none named answer: add that, or rename it")
    for row in table.rows:
        if any(map(str.strip, row.cells[len(table.header) :])):
            raise table.error(
                row, "it has more cells than the header. Put quotation marks around an answer that holds a comma"
            )
    if names & {"state", "status"} and names & {"started", "started on", "completed"}:
        export = _moodle(columns)
    elif {"submitted", "n correct"} <= names:
        export = _canvas(columns)
    elif {"start time", "completion time"} <= names:
        export = _form(
            columns,
            "Microsoft Forms",
            "completion time",
            r"(points|feedback) .*",
            ("id", "start time", "email", "name", "total points", "quiz feedback", "last modified time"),
        )
    elif "timestamp" in names:
        export = _form(
            columns,
            "Google Forms",
            "timestamp",
            r".* \[(score|feedback)\]",
            ("email address", "username", "score", "total score"),
        )
    else:
        return _plain(columns)
    return replace(export, scripts=_chosen_attempts(export, attempt, path))


def _titles(columns: Columns, places: list[int]) -> dict[str, int]:
    """Headers can repeat, so a later one is numbered."""
    titles: dict[str, int] = {}
    for place in places:
        title = " ".join(columns.table.header[place].split()) or "untitled"
        titles[f"{title} (column {place + 1})" if title in titles else title] = place
    return titles


def _merged(scripts: list[Script]) -> list[Script]:
    """A plain file has no times, so two different answers to one part are left to a person."""
    found: dict[str, Script] = {}
    for script in scripts:
        own = found.setdefault(script.student.id, replace(script, cells={}))
        for question, cell in script.cells.items():
            earlier = own.cells.get(question, Cell())
            differs = earlier.text and cell.text and earlier.text != cell.text
            own.cells[question] = (
                Cell(f"{earlier.text}  |  {cell.text}", "the file has two different answers from this student")
                if differs
                else cell
                if cell.text
                else earlier
            )
    return list(found.values())


def _plain_cell(text: str) -> Cell:
    return cells.as_typed(cells.without_guard(text))


def _one_answer_a_row(columns: Columns) -> Export:
    table, who, scripts = columns.table, columns.students(*ID_HEADERS, *EMAIL_HEADERS), []
    place, rows = columns.names.index("answer"), dict[str, int]()
    for row in table.rows:
        cell = _plain_cell(row.cells[place])
        if any(map(str.strip, row.cells[len(table.header) :])):
            if place + 1 < len(table.header) or not table.separator:
                raise table.error(
                    row, "it has more cells than the header. Put quotation marks around an answer that holds a comma"
                )
            cell = Cell(
                f"{table.separator} ".join(row.cells[place:]).rstrip(f"{table.separator} ")
            )  # it was typed without quotation marks
        rows.setdefault(part := columns.text(row, "part"), row.number)
        scripts.append(Script(who[row.number], {part: cell}, row.number))
    return Export("plain", list(rows), _merged(scripts), rows)


def _plain(columns: Columns) -> Export:
    who, table = columns.students(*ID_HEADERS, *EMAIL_HEADERS), columns.table
    titles = _titles(
        columns,
        [
            n
            for n, name in enumerate(columns.names)
            if name not in PERSONAL and (name or any(row.cells[n].strip() for row in table.rows))
        ],
    )
    scripts = [
        Script(who[row.number], {title: _plain_cell(row.cells[n]) for title, n in titles.items()}, row.number)
        for row in table.rows
    ]
    return Export("plain", list(titles), _merged(scripts))


def _moodle(columns: Columns) -> Export:
    table = columns.table
    rows = [row for row in table.rows if normal(row.cells[0]) not in ("overall average", "group average")]
    numbers = {
        n: int(found[1]) for n, name in enumerate(columns.names) if (found := re.fullmatch(r"response (\d+)", name))
    }
    titles = _titles(columns, sorted(numbers, key=numbers.__getitem__))
    if not titles:
        raise InputError(
            f"{table.path}: this Moodle report has no responses. Download Results > Responses, "
            "with the response column ticked"
        )
    who, scripts, questions = columns.students("id number", "email address", "username", rows=rows), [], list[str]()
    inputs = {
        title: sorted(
            {name for row in rows for name in cells.stack_inputs(row.cells[n]) or ()},
            key=lambda name: (len(name), name),
        )
        for title, n in titles.items()
    }
    for title in titles:
        questions += [f"{title} [{name}]" for name in inputs[title]] or [title]
    for row in rows:
        answers = {
            title: cells.from_moodle(row.cells[n])
            for title, n in titles.items()
            if not row.cells[n].startswith("Seed: ")
        }
        answers |= {
            f"{title} [{name}]": cell
            for title, n in titles.items()
            for name, cell in (cells.stack_inputs(row.cells[n]) or {}).items()
        }
        state = columns.text(row, "status", "state")
        attempted, is_finished = state not in ("", "-", "Not started"), state in ("Finished", "Submitted")
        note = "" if is_finished else f"the attempt is not finished ({state})" if attempted else "no attempt"
        scripts.append(
            Script(
                who[row.number],
                answers,
                row.number,
                note,
                is_finished,
                columns.text(row, "completed"),
                attempted,
            )
        )
    return Export("Moodle", questions, scripts)


def _canvas(columns: Columns) -> Export:
    table, who = columns.table, columns.students("sis id", "id", canvas_id="id")
    titles = _titles(columns, [n for n, header in enumerate(table.header) if re.match(r"\d+: ", header)])
    blanks = {
        title: names if len(names := list(dict.fromkeys(re.findall(r"(?<!\\)\[([A-Za-z]\w*)\]", title)))) > 1 else []
        for title in titles
    }
    split = {
        title: [f"{title.partition(':')[0]} [{name}]" for name in names] or [title] for title, names in blanks.items()
    }
    scripts = []
    for row in table.rows:
        answers: dict[str, Cell] = {}
        for title, n in titles.items():
            found = (
                cells.canvas_blanks(row.cells[n], len(blanks[title]))
                if blanks[title]
                else [cells.from_canvas(row.cells[n])]
            )
            if not (row.cells[n] + row.cells[n + 1]).strip():
                found = [Cell(doubt="Canvas did not draw this question for the student")] * len(found)
            answers |= zip(split[title], found, strict=True)
        scripts.append(Script(who[row.number], answers, row.number, time=columns.text(row, "attempt", "submitted")))
    return Export("Canvas", [question for each in split.values() for question in each], scripts)


def _form(columns: Columns, platform: str, time: str, scoring: str, own: tuple[str, ...]) -> Export:
    headers = (*EMAIL_HEADERS, *(name for name in ID_HEADERS if name != "id"))
    who = columns.students(*headers)
    taken = {columns.find(name) for name in (time, *headers, *own)}
    titles = _titles(
        columns, [n for n, name in enumerate(columns.names) if n not in taken and not re.fullmatch(scoring, name)]
    )
    scripts = [
        Script(
            who[row.number],
            {title: _plain_cell(row.cells[n]) for title, n in titles.items()},
            row.number,
            time=columns.text(row, time),
        )
        for row in columns.table.rows
    ]
    return Export(platform, list(titles), scripts)


def _chosen_attempts(export: Export, which: str, path: Path) -> list[Script]:
    by_student: dict[str, list[Script]] = {}
    for script in export.scripts:
        by_student.setdefault(script.student.id, []).append(script)
    clocks = _clocks([script.time for script in export.scripts if script.is_finished])
    chosen = []
    for scripts in by_student.values():
        finished = [script for script in scripts if script.is_finished]
        if not finished:
            last = max(scripts, key=lambda script: (script.attempted, script.row))
            chosen.append(
                replace(
                    last,
                    cells={q: replace(cell, doubt=last.note) if cell.text else cell for q, cell in last.cells.items()},
                )
            )
            continue
        pick = max if which == "last" else min
        winners = {pick(finished, key=lambda script: (clock(script.time), script.row)).row for clock in clocks}
        if len(finished) > 1 and not winners and "Forms" not in export.platform:
            raise InputError(
                f"{path}, row {finished[0].row}: the time {finished[0].time!r} cannot be read, so the attempts "
                "cannot be put in order. Export in English, or keep one attempt for each student"
            )
        row = (
            winners.pop() if len(winners) == 1 else pick(script.row for script in finished)
        )  # forms add rows as they come
        note = f"the {which} of {len(finished)} finished attempts is marked" * (len(finished) > 1)
        chosen.append(replace(next(script for script in finished if script.row == row), note=note))
    return chosen


def _clocks(times: list[str]) -> list[Callable[[str], float]]:
    """Each way of reading that fits all the times. Day and month may fit either way round."""

    def by(pattern: str) -> Callable[[str], float]:
        def seconds(time: str) -> float:
            plain = re.sub(r"\.\d{3,}$| (?:UTC|GMT).*| [-+]\d{4}$", "", " ".join(time.replace(",", " ").split()))
            return (datetime.strptime(plain, pattern) - datetime.min).total_seconds()

        return seconds

    def fits(clock: Callable[[str], float]) -> bool:
        try:
            return all(clock(time) >= 0 for time in times)
        except ValueError:
            return False

    return list(filter(fits, [float, *map(by, _TIMES)]))
