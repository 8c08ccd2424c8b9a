"""Before handing out: is every key of every variant proved, and is each variant as fair as the others?"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from symopt.course.service.solutions import Solved, solve_tasks
from symopt.course.service.workers import Workers
from symopt.course.sheets.assignments import Assignments
from symopt.course.sheets.sheet import Exercise, Sheet, Variant
from symopt.evidence import InputError

MOST_KEYS = 50_000
LARGEST_DENOMINATOR = 200
LARGEST_NUMBER = 99_999


@dataclass(frozen=True)
class Finding:
    part: str
    variant: Variant
    problem: str


def validate(sheet: Sheet, pool: Workers) -> tuple[int, list[Finding]]:
    """The number of keys, and what is wrong with any of them."""
    tasks = [
        (exercise, part, variant)
        for exercise in sheet.exercises
        for variant in exercise.variants
        for part in exercise.parts
    ]
    if len(tasks) > MOST_KEYS:
        raise InputError(
            f"{sheet.name}: its variants have {len(tasks)} keys, and up to {MOST_KEYS} are checked: "
            "narrow the random ranges"
        )
    by_part: dict[str, dict[Variant, Solved]] = {}
    for (_, part, variant), solved in solve_tasks(sheet, tasks, pool, with_steps=False).items():
        by_part.setdefault(part, {})[variant] = solved
    findings = [Finding(part, *each) for part, variants in by_part.items() for each in _problems(variants)]
    return len(tasks), findings + [each for exercise in sheet.exercises for each in _idle_values(exercise, by_part)]


def given_keys(sheet: Sheet) -> int:
    """How many of the keys are the author's own."""
    return sum(len(each.variants) for each in sheet.exercises for ask in each.parts.values() if ask.is_given)


def _idle_values(exercise: Exercise, by_part: dict[str, dict[Variant, Solved]]) -> Iterator[Finding]:
    """A random value that changes nothing is most likely misspelt."""

    def mathematics(variant: Variant) -> object:
        return exercise.setting(variant).problem, tuple(by_part[part][variant].part for part in exercise.parts)

    for place, (name, _) in enumerate(exercise.variants[0]):
        groups: dict[Variant, list[Variant]] = defaultdict(list)
        for variant in exercise.variants:
            groups[variant[:place] + variant[place + 1 :]].append(variant)
        pairs = [(group[0], other) for group in groups.values() for other in group[1:]]
        if pairs and all(mathematics(a) == mathematics(b) for a, b in pairs):
            yield Finding(exercise.id, (), f"the random value {name} changes no question and no key: check its name")


def ruled_out(sheet: Sheet, known: Assignments) -> Iterator[Finding]:
    """Numbers that are handed out stay, even if the sheet has since stopped allowing them."""
    for exercise in sheet.exercises:
        allowed, holders = set(map(frozenset, exercise.variants)), defaultdict(list)
        for each in known.students:
            if (own := each.values.get(exercise.id)) and frozenset(own.items()) not in allowed:
                holders[tuple(own.items())].append(each.student.id)
        for variant, students in holders.items():
            problem = (
                f"the sheet no longer allows these numbers, and {', '.join(students)} already got them. "
                f"To draw new numbers for everyone, run handout with --redraw {exercise.id}"
            )
            yield Finding(exercise.id, variant, problem)


def _problems(variants: dict[Variant, Solved]) -> Iterator[tuple[Variant, str]]:
    shapes = {
        variant: _shape(each.fields) for variant, each in variants.items() if each.fields.get("status") == "proved"
    }
    usual = Counter(shapes.values()).most_common(1)[0][0] if shapes else ""
    has_closed_forms = any(None not in _exact_parts(variants[variant].fields) for variant in shapes)
    for variant, solved in variants.items():
        exact = _exact_parts(solved.fields)
        if solved.refusal:
            yield variant, f"cannot be asked: {solved.refusal}"
        elif variant not in shapes:
            yield variant, f"undecided: {solved.fields['reason']}"
        elif shapes[variant] != usual:
            yield variant, f"it has {shapes[variant]}, where most variants have {usual}"
        elif len(variants) > 1 and (
            (None in exact and has_closed_forms) or (not solved.digits and any(map(_is_ugly, exact)))
        ):
            yield variant, f"ugly numbers: {solved.fields['answer']}"


def _shape(fields: dict[str, Any]) -> str:
    """What should be the same for every student."""
    if fields.get("outcome", "attained") != "attained":
        return f"no optimum ({fields['outcome']})"
    counts = Counter(point.get("kind", "point") for point in fields.get("points", ()))
    counts.update("infinite set" for _ in fields.get("families", ()))
    if "points" in fields:
        return ", ".join(f"{count} × {kind}" for kind, count in sorted(counts.items())) or "no point"
    return "an inconclusive test" if fields.get("exact") == "inconclusive" else "a key"


def _exact_parts(fields: dict[str, Any]) -> list[str | None]:
    return [c for point in fields.get("points", ()) for c in point["exact"]] + (
        [fields["exact"]] if "exact" in fields else []
    )


def _is_ugly(exact: str | None) -> bool:
    numbers = re.findall(r"(/\(?)?(\d+)", exact or "")
    return "acos" in (exact or "") or any(
        int(digits) > (LARGEST_DENOMINATOR if below else LARGEST_NUMBER) for below, digits in numbers
    )
