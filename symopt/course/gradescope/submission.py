"""A student's answers.txt."""

from __future__ import annotations

import re
from collections.abc import Collection
from pathlib import Path

from symopt.course.cells import Cell
from symopt.evidence import InputError
from symopt.tables import read_text

HOW_TO_SUBMIT = "Upload one text file, answers.txt, with a line for each part: its id, a colon, and your answer."
MOST_BYTES = 200_000
MOST_REMARKS = 20
_PART_ID = re.compile(r"\s*([\w-]+\.[\w-]+)\s*[:,=]")
_HEADING = re.compile(r"\(?[a-z]\)|\d+[.)]|(?:q|question|exercise|problem|part) ?\d+\w?[.:)]?", re.IGNORECASE)


def _text(folder: Path) -> str:
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() == ".txt" and path.is_file() and not path.name.startswith(".")
    ]
    files = [path for path in files if path.name.lower() == "answers.txt"] or files
    if len(files) != 1:
        raise InputError(HOW_TO_SUBMIT)
    if files[0].stat().st_size > MOST_BYTES:
        raise InputError(f"{files[0].name} is larger than {MOST_BYTES // 1000} kB. Keep only your final answers in it.")
    try:
        return read_text(files[0])
    except InputError:
        raise InputError(f"{files[0].name} is not UTF-8 text. Save it again as plain text in that encoding.") from None


def submitted(folder: Path, parts: list[str], essays: Collection[str] = ()) -> tuple[dict[str, Cell], list[str]]:
    """The answers by part, and remarks on the file. An essay keeps every line up to the next part."""
    answers: dict[str, list[str]] = {}
    doubts: dict[str, str] = {}
    remarks, part, latest = [], None, 0
    for number, line in enumerate(_text(folder).splitlines(), 1):
        if not line.strip() and part not in essays:
            continue
        head, follows_gap, latest = _PART_ID.match(line), number > latest + 1, number
        if head and head[1] in parts:
            part, rest = head[1], line[head.end() :]
            if part in answers:
                remarks.append(f"Line {number}: {part} is answered again, and this answer counts.")
            answers[part], doubts[part] = [rest] if rest.strip() else [], ""
        elif part is not None and part in essays:
            if head and any(each.startswith(head[1].partition(".")[0] + ".") for each in parts):
                remarks.append(f"Line {number} counts as a line of {part}, since {head[1]} is not the id of a part.")
            answers[part].append(line)
        elif part is None or (head and not head[1].replace(".", "").isdigit()):
            remarks.append(f"Line {number} does not start with the id of a part. The ids are {', '.join(parts)}.")
            part = None
        else:
            if answers[part] and (follows_gap or _HEADING.fullmatch(line.strip())):
                doubts[part] = f"line {number} may be a heading, or may belong to this answer"
                remarks.append(f"Line {number} stands apart from {part}. Delete it, or make it a part of that answer.")
            answers[part].append(line)
    cells = {part: Cell("\n".join(lines).strip(), doubts[part]) for part, lines in answers.items()}
    return cells, remarks[:MOST_REMARKS]
