"""What a corrected sheet does to the questions of the one that students have, in words and as work to be done."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from symopt.asks.base import Ask
from symopt.course.sheets import identity
from symopt.course.sheets.identity import Comparison, Questions
from symopt.course.sheets.sheet import Exercise, Sheet
from symopt.course.storage import stored_bytes
from symopt.grading.inputs import Input
from symopt.notation.names import canonical

WORDING = {"text", "figure", "rubric", "solution"}
MARKING = {"marks", "credit", "traps", "also"}
POLICY = {"invalid", "follow_through", "credit", "seconds", "megabytes"}
DRAWING = {"random", "require"}


@dataclass(frozen=True)
class Choice:
    """A question that has changed either keeps its numbers and answers, or is set anew."""

    place: str  # an exercise or a part
    how: str
    is_anew: bool
    is_forced: bool = False  # the numbers that students hold do not fit it, or the other question had left


@dataclass(frozen=True)
class Revision:
    comparison: Comparison
    choices: list[Choice]
    notes: list[str]
    marked_again: list[str]  # parts, by their new ids


def _asks(sheet: Sheet) -> dict[str, Ask]:
    return {part: ask for exercise in sheet.exercises for part, ask in exercise.parts.items()}


def _differ(old: object, new: object, names: set[str]) -> list[str]:
    return sorted(name.replace("_", "-") for name in names if vars(old).get(name) != vars(new).get(name))


def _other_edits(
    recorded: Questions, exercise: Exercise, before: Mapping[str, str], is_edited: bool
) -> Iterator[tuple[str, str]]:
    """A change of the statement covers up those of its parts, and a manual part has nothing but its words."""
    for name, now in identity.asked(exercise).parts.items():
        if (part := f"{exercise.id}.{name}") in before:
            id, _, old_name = before[part].partition(".")
            was = recorded.exercises[id].parts[old_name]
            if is_edited and old_name != name and stored_bytes(now.options) != stored_bytes(was.options):
                yield part, "it asks for something else"
            elif exercise.parts[part].input is Input.ESSAY and was.text != now.text:
                yield part, "it has another text"


def _choices(recorded: Questions, old: Sheet, new: Sheet, chosen: Mapping[str, bool]) -> Iterator[Choice]:
    """By default a question that has kept its id is a correction, and one under another id is another question."""
    found, shown = identity.compare(recorded, new), {*_asks(old), *(each.id for each in old.exercises)}
    before = {now: id for id, now in (found.exercises | found.parts).items()}
    for exercise in new.exercises:
        if exercise.id not in before:
            continue
        table = recorded.exercises[before[exercise.id]].table or {}
        numbers_fit = set(map(canonical, table.get("random", ()))) == set(map(canonical, exercise.form.random))
        edits = dict(_other_edits(recorded, exercise, before, exercise.id in found.edits)) | found.edits
        for place in filter(edits.__contains__, [exercise.id, *exercise.parts]):
            is_same_id = before[place].rpartition(".")[2] == place.rpartition(".")[2]
            how = edits[place] if is_same_id else f"it takes the place of {before[place]}: {edits[place]}"
            is_forced = not numbers_fit or before[place] not in shown
            yield (choice := Choice(place, how, is_forced or chosen.get(place, not is_same_id), is_forced))
            if place == exercise.id and choice.is_anew:
                break


def _about_places(old: list[str], new: list[str], moves: Mapping[str, str], noun: str) -> Iterator[str]:
    stayed = {moves[id]: id for id in old if moves[id] in new}
    for id in (each for each in old if moves[each] not in new):
        yield f"{noun} {id} leaves the sheet. Its answers are kept, and no longer count."
    for id in new:
        if id not in stayed:
            yield f"{noun} {id} " + ("comes back, with its answers." if id in moves.values() else "is new.")
        elif stayed[id].rpartition(".")[2] != id.rpartition(".")[2]:
            yield f"{noun} {stayed[id]} is now called {id}, and keeps its answers."
    if list(stayed) != [id for id in new if id in stayed]:
        yield f"The order is now {', '.join(new)}."


def _about_exercise(old: Exercise, new: Exercise, found: Comparison) -> Iterator[str]:
    yield from _about_places(list(old.parts), list(new.parts), found.parts, "Part")
    if names := _differ(old.form, new.form, {"text", "figure", "solution", "hide"}):
        yield f"Exercise {new.id} has a change to its {', '.join(names)}."
    if _differ(old.form, new.form, DRAWING):
        yield f"Exercise {new.id} allows other numbers. Whoever has theirs already keeps them."
    if new.id not in found.edited and _differ(old.form, new.form, set(identity.STATEMENT)):
        yield f"Exercise {new.id} is written in another way, and its mathematics is the same."
    for part, ask in old.parts.items():
        if (now := new.parts.get(found.parts[part])) and (names := _differ(ask, now, WORDING | MARKING)):
            marks = f" It was worth {ask.marks:g}, and is now worth {now.marks:g}." if "marks" in names else ""
            yield f"Part {found.parts[part]} has a change to its {', '.join(names)}.{marks}"


def _notes(old: Sheet, new: Sheet, found: Comparison) -> Iterator[str]:
    if old.form.title != new.form.title:
        yield f"The title is now {new.form.title or 'left out'}."
    if names := _differ(old.form, new.form, POLICY):
        yield f"The whole sheet has a change to its {', '.join(names)}."
    exercises = {each.id: each for each in new.exercises}
    yield from _about_places([each.id for each in old.exercises], list(exercises), found.exercises, "Exercise")
    for exercise in old.exercises:
        if now := exercises.get(found.exercises[exercise.id]):
            yield from _about_exercise(exercise, now, found)
    for name, content in new.images.items():
        if old.images.get(name, content) != content:
            yield f"The image {name} is replaced."


def _marked_again(old: Sheet, new: Sheet, found: Comparison) -> list[str]:
    """Any answer of an edited exercise may have followed from another. Names, order and wording change no mark."""
    asks = {found.parts[part]: ask for part, ask in _asks(old).items()}
    hidden = {found.exercises[each.id] for each in old.exercises if each.form.hide}  # which follows a student's model
    return [
        part
        for exercise in new.exercises
        for part in exercise.graded
        if part not in asks
        or exercise.id in found.edited
        or (exercise.id in hidden) != bool(exercise.form.hide)
        or _differ(asks[part], exercise.parts[part], MARKING)
        or _differ(old.form, new.form, POLICY)
    ]


def revise(recorded: Questions, old: Sheet, new: Sheet, chosen: Mapping[str, bool]) -> Revision:
    """`chosen` says of exercises and parts whether they are set anew, also of an exercise that has not changed."""
    choices = list(_choices(recorded, old, new, chosen))
    anew = {place for place, is_anew in chosen.items() if is_anew} | {each.place for each in choices if each.is_anew}
    found = identity.compare(recorded, new, anew)
    return Revision(found, choices, list(_notes(old, new, found)), _marked_again(old, new, found))
