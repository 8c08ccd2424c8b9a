"""Which column holds which part. A wrong guess would mismark everyone, so nothing is guessed."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from symopt.course.exports import Export
from symopt.course.sheet import Sheet, choose_from
from symopt.evidence import InputError

Matching = dict[str, str]  # question to part; an empty part leaves the question out


def _named_part(question: str, parts: list[str]) -> str | None:
    """A header that is a part's id, or holds exactly one."""
    words = {word.rstrip(".") for word in re.findall(r"[\w.-]+", question)}
    exact = [part for part in parts if part in words] or [
        part for part in parts if part.casefold() == question.casefold()
    ]
    return exact[0] if len(exact) == 1 else None


def _question_called(name: str, questions: list[str], path: Path) -> str:
    found = (
        [q for q in questions if q == name]
        or [q for n, q in enumerate(questions, 1) if name == str(n)]
        or [q for q in questions if q.startswith(name)]
    )
    if len(found) != 1:
        raise InputError(
            f"{path}: --map names the column {name!r}, and {len(found) or 'no'} columns start like that: "
            f"{choose_from(name, questions)}"
        )
    return found[0]


def match(
    export: Export, sheet: Sheet, path: Path, mapping: Mapping[str, str], in_order: bool, confirmed: Matching | None
) -> Matching:
    parts = [part for _, part, _ in sheet.graded()]
    ungraded = [part for exercise in sheet.exercises for part in exercise.parts if part not in parts]
    found = {q: part if part in parts else "" for q in export.questions if (part := _named_part(q, parts + ungraded))}
    for name, part in mapping.items():
        if part and part not in parts:
            raise InputError(f"--map: the sheet has no graded part {part!r}: {choose_from(part, parts)}")
        found[_question_called(name, export.questions, path)] = part
    if (
        confirmed
        and not mapping
        and not in_order
        and list(confirmed) == export.questions
        and set(confirmed.values()) <= {"", *parts}
    ):
        found = confirmed | found
    loose, open_parts = (
        [q for q in export.questions if q not in found],
        [part for part in parts if part not in found.values()],
    )
    for question in loose:
        if export.rows or (re.fullmatch(r"[\w-]+\.[A-Za-z][\w-]*", question) and not in_order):
            place = f"row {export.rows[question]}" if export.rows else "header"
            raise InputError(f"{path}, {place}: the sheet has no part {question!r}: {choose_from(question, parts)}")
    if loose and open_parts:
        pairs = "\n".join(
            f"  {q[:70]:<{min(70, max(map(len, loose)))}}  ->  {part}"
            for q, part in zip(
                loose + ["(no column)"] * len(open_parts),
                open_parts + ["(no part)"] * (len(loose) - len(open_parts)),
                strict=False,
            )
        )
        cure = "--map 'COLUMN=PART' for each column, or --map 'COLUMN=' to leave one out"
        if len(loose) != len(open_parts):
            raise InputError(
                f"{path}: {len(loose)} columns are not named by part id, "
                f"and {len(open_parts)} parts have no column. By order:\n{pairs}\nSay which is which with {cure}"
            )
        if not in_order:
            raise InputError(
                f"{path}: these columns are not named by part id. By order they would match like "
                f"this:\n{pairs}\nIf that is right, add --in-order. If not, give {cure}"
            )
        found |= zip(loose, open_parts, strict=True)
    for part in parts:
        if len(twice := [q for q, own in found.items() if own == part]) > 1:
            raise InputError(
                f"{path}: the columns {twice[0]!r} and {twice[1]!r} both hold {part}. "
                "Leave one out with --map 'COLUMN='"
            )
    return {question: found.get(question, "") for question in export.questions}
