"""How each answer is read. Students see this at once, so it is worked out apart from marking.

A mark would not do: comparing with the key can run out of time or fail for a right answer and not for a wrong one.
"""

from __future__ import annotations

from dataclasses import dataclass

from symopt.course.cells import Cell
from symopt.course.service.solutions import result_and_key
from symopt.course.service.workers import Failure, Workers
from symopt.course.sheets.sheet import Exercise, Sheet, Variant, from_source
from symopt.evidence import PastLimit, UnknownLatex, Unreadable
from symopt.grading.marking import NO_ANSWER, is_blank
from symopt.grading.reading.readings import read_answer


@dataclass(frozen=True)
class Echo:
    text: str
    is_readable: bool = True


AS_TYPED = Echo("Received as you typed it.")


def _echo(source: str, place: int, part: str, variant: Variant, cell: Cell) -> Echo:
    if is_blank(cell.text):
        return Echo(NO_ANSWER)
    key = result_and_key(from_source(source).exercises[place], part, variant)[1]
    if key is None or cell.doubt:
        return AS_TYPED
    try:
        return Echo(f"read as {read_answer(cell.text, key.question).shown}")
    except (PastLimit, UnknownLatex):
        return AS_TYPED
    except Unreadable as error:
        return Echo(f"This could not be read: {error}.", is_readable=False)
    except Exception:  # marking meets the same failure, and reports it
        return AS_TYPED


def echoes(sheet: Sheet, variants: dict[Exercise, Variant], cells: dict[str, Cell], pool: Workers) -> dict[str, Echo]:
    tasks = {
        part: (sheet.source, sheet.exercises.index(exercise), part, variants[exercise], cells.get(part, Cell()))
        for exercise, part, _ in sheet.graded()
    }
    found = pool.run(_echo, list(tasks.values()), sheet.form.seconds)
    return {part: AS_TYPED if isinstance(echo, Failure) else echo for part, echo in zip(tasks, found, strict=True)}
