"""What a worker does in grading: marking scripts part by part, with follow-through, and grouping equal answers."""

from __future__ import annotations

from dataclasses import replace
from functools import lru_cache

from symopt.asks.base import Beliefs
from symopt.course.cells import ASK_FOR_ORIGINAL, Cell
from symopt.course.sheet import Exercise, Variant, from_source
from symopt.course.solving import result_and_key
from symopt.evidence import InputError, Undecided, Unsettled
from symopt.grading import marking
from symopt.grading.authored import check
from symopt.grading.keys import Value
from symopt.grading.marking import Mark, Verdict, for_review
from symopt.notation.prose import plain
from symopt.reals.balls import Uncertain, Undefined

History = tuple[tuple[str, Value | None], ...]  # each earlier part that was answered, with the answer if it was wrong
MOST_GROUPS = 150


@lru_cache(maxsize=20_000)
def _mark(exercise: Exercise, part: str, variant: Variant, cell: Cell) -> Mark:
    result, key = result_and_key(exercise, part, variant)
    if cell.doubt:
        return for_review(cell.doubt)
    if key is None:
        assert isinstance(result, Undecided)
        return _without_key(cell, plain(result.reason))
    found = marking.mark(cell.text, key)
    if cell.maybe_evaluated and "rounded" in found.mistakes:
        return for_review(f"it is rounded, but a spreadsheet may have done that: {ASK_FOR_ORIGINAL}", found.read_as)
    if (
        cell.other_reading
        and found.verdict is not Verdict.CORRECT
        and marking.mark(cell.other_reading, key).verdict is Verdict.CORRECT
    ):
        return for_review(
            "it is right if \\, is a thin space, and wrong if it is Canvas's way of writing a comma", found.read_as
        )
    return found


def _without_key(cell: Cell, reason: str) -> Mark:
    if marking.is_blank(cell.text) and not cell.doubt:
        return Mark(Verdict.BLANK, feedback=marking.NO_ANSWER)
    return for_review(f"the key is undecided: {reason}")


@lru_cache(maxsize=4096)
def _beliefs(exercise: Exercise, variant: Variant, history: History) -> Beliefs:
    if not history:
        return Beliefs()
    part, wrong = history[-1]
    return exercise.parts[part].remember(exercise.setting(variant), _beliefs(exercise, variant, history[:-1]), wrong)


@lru_cache(maxsize=4096)
def _consequences(exercise: Exercise, part: str, variant: Variant, beliefs: Beliefs) -> tuple[Value, ...]:
    return tuple(
        exercise.parts[part].follows(exercise.setting(variant), result_and_key(exercise, part, variant)[0], beliefs)
    )


def _with_history(exercise: Exercise, part: str, variant: Variant, found: Mark, history: History) -> Mark:
    key = result_and_key(exercise, part, variant)[1]
    if found.verdict is not Verdict.INCORRECT or key is None or all(wrong is None for _, wrong in history):
        return found
    try:
        return marking.followed_through(
            found, key, _consequences(exercise, part, variant, _beliefs(exercise, variant, history))
        )
    except Unsettled as error:
        return for_review(
            f"it is not the key, but may follow from the student's earlier answer: {plain(error.reason)}", found.read_as
        )
    except Uncertain:
        return for_review(
            "it is not the key, and what the earlier answer leads to could not be computed", found.read_as
        )
    except (InputError, Undefined):  # the earlier answer leads nowhere
        return found
    except Exception as error:  # our own bug must never become a zero
        return marking.for_bug(error)


def mark_scripts(
    source: str, place: int, variant: Variant, scripts: list[dict[str, Cell]], keyless: dict[str, str]
) -> list[dict[str, Mark]] | tuple[str, str]:
    """`keyless` gives the parts whose key is out of reach. Returns a part and why, if it cannot be asked."""
    exercise, marked = from_source(source).exercises[place], []
    for script in scripts:
        marks: dict[str, Mark] = {}
        history: History = ()
        for part, cell in script.items():
            if part in keyless:
                marks[part] = _without_key(cell, keyless[part])
                continue
            try:
                found = _with_history(exercise, part, variant, _mark(exercise, part, variant, cell), history)
            except InputError as error:
                return part, str(error)
            if found.verdict in (Verdict.CORRECT, Verdict.INCORRECT, Verdict.FOLLOW_THROUGH):
                history += ((part, None if found.verdict is Verdict.CORRECT else found.value),)
            marks[part] = replace(found, value=None)
        marked.append(marks)
    return marked


def equal_groups(texts: list[str]) -> list[int]:
    """For each text, the place of the first one that is equal to it."""
    leaders: list[int] = []

    def is_equal(a: str, b: str) -> bool:
        try:
            return check(a, key=b).verdict is Verdict.CORRECT and check(b, key=a).verdict is Verdict.CORRECT
        except InputError:
            return False

    found = []
    for place, text in enumerate(texts):
        found.append(next((n for n in leaders[:MOST_GROUPS] if is_equal(text, texts[n])), place))
        leaders += [place] * (found[-1] == place)
    return found
