"""A question's identity is its mathematics, and not its name, its place or its spelling.

Records keep what the author wrote, and both sides are read afresh, so a better reader never makes a question change.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from symopt.arrays.data import number_tree, split_data, with_sizes
from symopt.asks.checking import choose_from
from symopt.course.sheets.sheet import WORDING_AND_MARKING, Exercise, Sheet, as_list
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.names import canonical, vocabulary
from symopt.notation.statement import read_as_author, read_statement

Table = dict[str, Any]
STATEMENT = ("function", "variables", "domain", "assume", "data", "shapes", "let")
NOT_MATHEMATICS = {"id", *WORDING_AND_MARKING}


@dataclass(frozen=True)
class AskedPart:
    fingerprint: str  # decisions name their question by it, so it stays for as long as the mathematics does
    options: Table | None = None  # version 1 kept only fingerprints
    text: str | None = None  # which tells apart parts that have the same mathematics, as all manual ones do


@dataclass(frozen=True)
class Asked:
    """An exercise, as it was put to students."""

    table: Table | None  # version 1 kept only fingerprints
    parts: dict[str, AskedPart]  # by their ids within the exercise, in the order in which one follows from another
    fingerprint: str = ""


@dataclass(frozen=True)
class Questions:
    """All that a record has seen. What has left the sheet stays here, in case it comes back."""

    exercises: dict[str, Asked] = field(default_factory=dict)
    former_ids: dict[str, str] = field(default_factory=dict)  # of parts, each with the id that it has now

    def fingerprint(self, part: str) -> str:
        exercise, _, name = part.partition(".")
        return self.exercises[exercise].parts[name].fingerprint

    def order(self, exercises: Collection[str]) -> list[str]:
        return [f"{id}.{name}" for id, each in self.exercises.items() if id in exercises for name in each.parts]

    def in_order(self, parts: Iterable[str]) -> Questions:
        """Any part that is not among them stays behind the one that it follows now."""
        order = list(parts)

        def reordered(id: str, exercise: Asked) -> Asked:
            names = [name for own, _, name in (part.partition(".") for part in order) if own == id]
            names = [name for name in names if name in exercise.parts]
            for previous, name in itertools.pairwise([None, *exercise.parts]):
                if name and name not in names:
                    names.insert(names.index(previous) + 1 if previous else 0, name)
            return replace(exercise, parts={name: exercise.parts[name] for name in names})

        return replace(self, exercises={id: reordered(id, each) for id, each in self.exercises.items()})


@dataclass(frozen=True)
class Comparison:
    questions: Questions  # what to record, if the instructor accepts the changes
    exercises: dict[str, str]  # each recorded id, with the id that it has now
    parts: dict[str, str]
    edited: dict[str, str]  # by exercise: how its mathematics has changed
    relabelled: dict[str, str]  # by exercise: how it has taken the id of another question
    edits: dict[str, str]  # as `edited`, but by part where the statement is as it was

    @property
    def changes(self) -> dict[str, str]:
        return self.relabelled | self.edited


def asked(exercise: Exercise) -> Asked:
    parts = {
        part.partition(".")[2]: AskedPart(
            exercise.fingerprint(part),
            ask.model_dump(by_alias=True, exclude=NOT_MATHEMATICS, exclude_defaults=True),
            ask.text or None,
        )
        for part, ask in exercise.parts.items()
    }
    return Asked(
        exercise.form.model_dump(exclude={"parts", "solution"}, exclude_defaults=True), parts, exercise.fingerprint()
    )


def _given(table: Table) -> tuple[dict[str, t.Node], dict[str, Any]]:
    """The named numbers, among which a random one is a label and no variable, and the arrays."""
    numbers, arrays = split_data(with_sizes(table.get("data", {}), table.get("shapes", {})))
    return numbers | {name: t.Label(name) for name in map(canonical, table.get("random", ()))}, arrays


def _statement_meaning(table: Table) -> object:
    try:
        numbers, arrays = _given(table)
        domain, assume = (as_list(table.get(name, [])) for name in ("domain", "assume"))
        read = read_statement(
            str(table.get("function", 0)),
            table.get("variables"),
            domain,
            assume,
            numbers,
            arrays,
            shapes=table.get("shapes"),
            let=table.get("let"),
        )
    except InputError:  # an earlier symopt read it, so it can still be told from what the sheet says now
        return {name: table.get(name) for name in STATEMENT}
    meaning = _in_order if read.in_letters else t.unordered
    return (
        set(map(meaning, read.equation.members)) if read.equation else meaning(read.formula),
        read.variables,
        set(map(meaning, read.domain)),
        {*map(meaning, read.assumptions), *read.properties},
        {(each.name, each.variables, meaning(each.body)) for each in read.let},
        {name: array.tolist() for name, array in arrays.items()},
        set(map(canonical, table.get("random", ()))),
        read.shapes,
    )


def _in_order(node: t.Node) -> object:
    """Matrices may be added in any order, but not multiplied."""
    parts = tuple(map(_in_order, node.parts))
    return (t.Sum, frozenset(Counter(parts).items())) if isinstance(node, t.Sum) else (t.head(node), parts)


def _option_meaning(value: object, numbers: Mapping[str, t.Node]) -> object:
    if isinstance(value, dict):
        return {name: _option_meaning(each, numbers) for name, each in value.items()}
    if isinstance(value, list):
        return [_option_meaning(each, numbers) for each in value]
    try:
        words = vocabulary(*numbers, author=True)
        tree = t.substitute(read_as_author(value, words), numbers) if isinstance(value, str) else number_tree(value)
    except InputError:  # a word or a flag
        return value
    exact = t.rational(tree)
    return tree if exact is None else exact


class _Read:
    """An exercise, ready to be compared. Where only fingerprints were kept, they must do."""

    def __init__(self, id: str, exercise: Asked) -> None:
        self.id, self.asked, self.table = id, exercise, exercise.table or {}
        self.statement = _statement_meaning(self.table)
        self.fingerprints = {exercise.fingerprint, *(part.fingerprint for part in exercise.parts.values())}
        numbers = _given(self.table)[0]
        self.options = {
            name: (part.options["ask"], _option_meaning(part.options, numbers))
            for name, part in exercise.parts.items()
            if part.options
        }

    def has_statement_of(self, new: _Read) -> bool:
        if self.asked.table is None:
            return not self.fingerprints.isdisjoint(new.fingerprints)
        return self.statement == new.statement

    def has_options_of(self, new: _Read, own_part: str, new_part: str) -> bool:
        if own_part in self.options:
            return self.options[own_part] == new.options[new_part]
        return self.asked.parts[own_part].fingerprint == new.asked.parts[new_part].fingerprint

    def part_likeness(self, new: _Read, own_part: str, new_part: str) -> tuple[int, ...]:
        is_same, text = self.has_options_of(new, own_part, new_part), self.asked.parts[own_part].text
        return is_same, is_same and text is not None and text == new.asked.parts[new_part].text, own_part == new_part

    def likeness(self, new: _Read) -> tuple[int, ...]:
        """The mathematics decides. The rest only tells apart exercises that have the same."""
        if not self.has_statement_of(new):
            return False, self.id == new.id
        pairs = [[self.part_likeness(new, a, b) for a in self.asked.parts] for b in new.asked.parts]
        shared, worded = (sum(any(each[n] for each in own) for own in pairs) for n in (0, 1))
        wording = (self.table.get(name) == new.table.get(name) for name in ("random", "text"))
        return True, self.table.get("id") == new.id, shared, *wording, worded, self.id == new.id


def _successors(
    old: Collection[str], new: Collection[str], likeness: Callable[[str, str], tuple[int, ...]], anew: Collection[str]
) -> dict[str, str]:
    """The id that each old one has now, the most alike first. One that leaves as another comes is replaced by it."""
    found: dict[str, str] = {}
    for before, now in sorted(itertools.product(old, new), key=lambda pair: likeness(*pair), reverse=True):
        if before not in found and now not in found.values():
            found[before] = now
    found = {before: now for before, now in found.items() if now not in anew}
    for before in (each for each in old if each not in found):
        spare = before
        while spare in new or spare in found.values():
            spare += "~"  # which no id on a sheet can hold
        found[before] = spare
    return found


def _differences(old: Table, new: Table, names: Iterable[str]) -> str:
    def shown(table: Table, name: str) -> str:
        return repr(table[name])[:80] if name in table else "not given"

    differing = (name for name in names if old.get(name) != new.get(name))
    return "; ".join(f"{name} was {shown(old, name)}, and is now {shown(new, name)}" for name in differing)


def _compare_parts(
    old: _Read, new: _Read, anew: Collection[str]
) -> tuple[dict[str, str], dict[str, AskedPart], dict[str, str]]:
    """The new id of each old part, the parts to record, and where and how the mathematics has changed."""
    fresh = [name for name in new.asked.parts if f"{new.id}.{name}" in anew]
    ids = _successors(old.asked.parts, new.asked.parts, partial(old.part_likeness, new), fresh)
    parts, edits = dict(new.asked.parts), {}
    if not old.has_statement_of(new):
        how = _differences(old.table, new.table, (*STATEMENT, "random")) if old.table else ""
        return ids, parts, {new.id: how or "its mathematics is not as it was"}
    for before, now in ids.items():
        earlier = old.asked.parts[before]
        if now not in new.asked.parts:
            parts[now] = earlier
        elif old.has_options_of(new, before, now):
            parts[now] = replace(parts[now], fingerprint=earlier.fingerprint)
        else:
            options = parts[now].options or {}
            how = _differences(earlier.options, options, earlier.options | options) if earlier.options else ""
            edits[f"{new.id}.{now}"] = f"in part {now}, {how or 'an option is not as it was'}"
    return ids, parts, edits


def sheet_order(sheet: Sheet, exercises: Collection[str]) -> list[str]:
    return [part for exercise in sheet.exercises if exercise.id in exercises for part in exercise.parts]


def compare(recorded: Questions, sheet: Sheet, anew: Collection[str] = ()) -> Comparison:
    """Parts keep their recorded order, since follow-through goes by it.

    The exercises and parts in `anew` are new questions, and those whose places they would take leave the sheet.
    """
    old = {id: _Read(id, each) for id, each in recorded.exercises.items()}
    new = {exercise.id: _Read(exercise.id, asked(exercise)) for exercise in sheet.exercises}
    ids = _successors(old, new, lambda a, b: old[a].likeness(new[b]), anew)
    exercises = {id: each.asked for id, each in new.items()}
    parts: dict[str, str] = {}
    edited, edits = {}, dict[str, str]()
    for before, now in ids.items():
        if now in new:
            names, kept, own = _compare_parts(old[before], new[now], anew)
            edits |= own
            exercises[now] = replace(exercises[now], parts=kept)
            if edit := "; ".join(own.values()):
                edited[now] = edit if before == now else f"it takes the place of exercise {before}: {edit}"
        else:
            names, exercises[now] = {name: name for name in old[before].asked.parts}, old[before].asked
        parts |= {f"{before}.{name}": f"{now}.{names[name]}" for name in old[before].asked.parts}
    moved = {label: parts.get(part, part) for label, part in recorded.former_ids.items()} | parts
    moved = {label: part for label, part in moved.items() if label != part}
    on_sheet = {part: exercise.id for exercise in sheet.exercises for part in exercise.parts}
    relabelled = {
        on_sheet[label]: f"{label} was the id of another question, so answers under that id may be to either"
        for label in moved
        if label in on_sheet
    }
    former = {label: part for label, part in moved.items() if label not in on_sheet}
    return Comparison(Questions(exercises, former).in_order(parts.values()), ids, parts, edited, relabelled, edits)


def check_named(sheet: Sheet, exercises: Iterable[str]) -> None:
    known = [exercise.id for exercise in sheet.exercises]
    for name in exercises:
        if name not in known:
            raise InputError(f"{sheet.name} has no exercise {name!r}: {choose_from(name, known)}")


def listed(changes: Mapping[str, str]) -> str:
    return "".join(f"\n  exercise {exercise}: {how}" for exercise, how in changes.items())


def as_options(option: str, exercises: Iterable[str]) -> str:
    return " ".join(f"{option} {exercise}" for exercise in exercises)
