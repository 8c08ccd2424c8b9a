"""Which column holds which part. A wrong guess would mismark everyone, so nothing is guessed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from symopt.asks.checking import choose_from
from symopt.course.cells import Cell
from symopt.course.files.base import Export, Script
from symopt.course.sheets.sheet import Sheet
from symopt.evidence import InputError

# Question to part. An empty part leaves the question out, and parts joined by commas split its cells.
Matching = dict[str, str]
TITLE_WIDTH, SAMPLE_WIDTH = 70, 40
USE_MAP = "--map 'COLUMN=PART' for each column, or --map 'COLUMN=' to leave one out"


def parts_of(value: str) -> list[str]:
    return [part.strip() for part in value.split(",")] if value else []


def matched_parts(matching: Matching) -> list[str]:
    return [part for value in matching.values() for part in parts_of(value)]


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


def _by_header(export: Export, sheet: Sheet) -> Matching:
    graded, parts = sheet.graded, [part for exercise in sheet.exercises for part in exercise.parts]
    return {q: part if part in graded else "" for q in export.questions if (part := _named_part(q, parts))}


def proposal(export: Export, sheet: Sheet, confirmed: Matching | None) -> Matching:
    """For a person to confirm. It lacks the columns of which neither the header nor the order says anything."""
    if confirmed:  # which has followed its questions, while a header may hold an id that is now another's
        return {q: value for q, value in confirmed.items() if set(parts_of(value)) <= set(sheet.graded)}
    found = _by_header(export, sheet)
    loose, open_parts = _unmatched(export, found, sheet.graded)
    if not open_parts:
        return found | dict.fromkeys(loose, "")
    if export.rows or len(loose) != len(open_parts):
        return found
    blanks = {blank for question in export.unordered for blank in question}
    return found | {q: part for q, part in zip(loose, open_parts, strict=True) if q not in blanks}


def match(
    export: Export, sheet: Sheet, path: Path, mapping: Mapping[str, str], in_order: bool, confirmed: Matching | None
) -> Matching:
    """`mapping` comes first, then the headers, then what was `confirmed` for these columns, then their order."""
    parts = sheet.graded
    found = _by_header(export, sheet) | _mapped(export, mapping, parts, path)
    held = _still_holding(confirmed or {}, export, found, parts)
    if in_order:
        _require_same_order(held, export, found, parts, path)
    found |= held
    loose, open_parts = _unmatched(export, found, parts)
    for question in loose:
        if export.rows or (re.fullmatch(r"[\w-]+\.[A-Za-z][\w-]*", question) and not in_order):
            place = f"row {export.rows[question]}" if export.rows else "header"
            raise InputError(f"{path}, {place}: the sheet has no part {question!r}: {choose_from(question, parts)}")
    if loose and open_parts:
        found |= _by_order(export, loose, open_parts, in_order, path)
    for part in parts:
        if len(twice := [q for q, value in found.items() if part in parts_of(value)]) > 1:
            raise InputError(
                f"{path}: the columns {twice[0]!r} and {twice[1]!r} both hold {part}. "
                "Leave one out with --map 'COLUMN='"
            )
    return {question: found.get(question, "") for question in export.questions}


def _mapped(export: Export, mapping: Mapping[str, str], parts: list[str], path: Path) -> Matching:
    found = {}
    for name, value in mapping.items():
        own = parts_of(value)
        for part in own:
            if part not in parts:
                raise InputError(f"--map: the sheet has no graded part {part!r}: {choose_from(part, parts)}")
            if own.count(part) > 1:
                raise InputError(f"--map: {part} is given twice for the column {name!r}")
        if len(own) > 1 and not export.split:
            raise InputError(f"--map: a column of a {export.platform} file holds one answer, so give {name!r} one part")
        found[_question_called(name, export.questions, path)] = ",".join(own)
    return found


def _unmatched(export: Export, found: Matching, parts: list[str]) -> tuple[list[str], list[str]]:
    taken = matched_parts(found)
    return [q for q in export.questions if q not in found], [part for part in parts if part not in taken]


def _still_holding(confirmed: Matching, export: Export, found: Matching, parts: list[str]) -> Matching:
    """Nothing does if the columns have changed, since a new question renumbers the others."""
    if set(confirmed) != set(export.questions):
        return {}
    loose, open_parts = _unmatched(export, found, parts)
    return {q: confirmed[q] for q in loose if set(parts_of(confirmed[q])) <= set(open_parts)}


def _require_same_order(held: Matching, export: Export, found: Matching, parts: list[str], path: Path) -> None:
    """The sheet's parts may have been reordered, or the earlier matching may have been a slip. Only the user knows."""
    not_by_order = {q: value for q, value in held.items() if len(parts_of(value)) != 1}
    for question, part in zip(*_unmatched(export, found | not_by_order, parts), strict=False):
        if held.get(question, part) != part:
            raise InputError(
                f"{path}: the column {question!r} was confirmed as {held[question]}, and by order it would now be "
                f"{part}. To keep what was confirmed, leave out --in-order. To change it, give {USE_MAP}"
            )


def _by_order(export: Export, loose: list[str], open_parts: list[str], in_order: bool, path: Path) -> Matching:
    pairs = _shown(export, loose, open_parts)
    if len(loose) != len(open_parts):
        cure = f"Say which is which with {USE_MAP}"
        if export.split and len(loose) < len(open_parts):
            cure += ". Split a column that holds several blanks with --map 'COLUMN=PART,PART'"
        raise InputError(
            f"{path}: {len(loose)} columns are not named by part id, "
            f"and {len(open_parts)} parts have no column. By order:\n{pairs}\n{cure}"
        )
    if not in_order:
        raise InputError(
            f"{path}: these columns are not named by part id. By order they would match like "
            f"this:\n{pairs}\nIf that is right, add --in-order. If not, give {USE_MAP}"
        )
    return dict(zip(loose, open_parts, strict=True))


def _shown(export: Export, questions: list[str], parts: list[str]) -> str:
    """Each column beside its part, with its commonest answer, by which a wrong pair can be seen."""
    rows = [
        (question[:TITLE_WIDTH] or "(no column)", part or "(no part)", _sample(export, question))
        for question, part in zip_longest(questions, parts, fillvalue="")
    ]
    left, right = (max(len(row[n]) for row in rows) for n in (0, 1))
    return "\n".join(f"  {title:<{left}}  ->  {part:<{right}}  {sample}".rstrip() for title, part, sample in rows)


def commonest(export: Export, question: str) -> list[str]:
    texts = Counter(" ".join(script.cells.get(question, Cell()).text.split()) for script in export.scripts)
    return [text[:SAMPLE_WIDTH] for text, _ in texts.most_common() if text]


def _sample(export: Export, question: str) -> str:
    return next((f"such as {text}" for text in commonest(export, question)), "")


def remarks(export: Export, sheet: Sheet, matching: Matching, answered: Collection[str]) -> list[str]:
    """What the user should know of a matching that is in use. `answered` has the parts of this and earlier files."""
    found = []
    if unanswered := [part for part in sheet.graded if part not in answered]:
        found.append(f"The file has no answers to these parts, so they are blank for everyone: {', '.join(unanswered)}")
    if left_out := [question[:TITLE_WIDTH] for question, value in matching.items() if not value]:
        found.append("\n  ".join(["These columns are not marked:", *left_out]))
    if export.unordered:
        found.append(about_blanks(export, matching))
    return found


def about_blanks(export: Export, matching: Matching) -> str:
    blanks = [blank for question in export.unordered for blank in question]
    pairs = _shown(export, blanks, [matching[blank] for blank in blanks])
    return f"{export.platform} may list blanks in another order than the question's text. Check:\n{pairs}"


def by_part(export: Export, matching: Matching) -> list[Script]:
    """The scripts, with their cells by part id."""

    def cells(script: Script) -> dict[str, Cell]:
        found: dict[str, Cell] = {}
        for question, cell in script.cells.items():
            parts = parts_of(matching.get(question, ""))
            if export.split and len(parts) > 1:
                found.update(zip(parts, export.split(cell, len(parts)), strict=True))
            elif parts:
                found[parts[0]] = cell
        return found

    return [replace(script, cells=cells(script)) for script in export.scripts]
