"""Before handing out: is every key of every variant proved, and is each variant as fair as the others?"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from symopt.course.service import authored
from symopt.course.service.service import Item, Refusal, Service
from symopt.course.service.solutions import Solution, worded
from symopt.course.sheets import assignments
from symopt.course.sheets.assignments import Assignments
from symopt.course.sheets.sheet import Exercise, Sheet, load
from symopt.course.sheets.variants import Variant
from symopt.evidence import InputError

MOST_KEYS = 50_000
LARGEST_DENOMINATOR = 200
LARGEST_NUMBER = 99_999
NO_STORY = "the function is hidden, and no text says what it is: add one"
Outcomes = dict[Variant, Solution | str]  # of one part; a text says why it cannot be asked


@dataclass(frozen=True)
class Finding:
    part: str
    variant: Variant
    problem: str
    line: int | None = None  # of the sheet


@dataclass(frozen=True)
class Report:
    keys: int
    given: int  # how many of them are the author's own
    faults: list[Finding]  # of the keys
    on_papers: list[Finding]  # where what was handed out is not what the sheet says
    in_wording: list[Finding]
    remarks: list[str]

    @property
    def findings(self) -> list[Finding]:
        return self.faults + self.on_papers + self.in_wording

    @property
    def json(self) -> dict[str, Any]:
        findings = [{**vars(each), "variant": dict(each.variant)} for each in self.findings]
        return {"version": 1, "keys": self.keys, "given": self.given, "remarks": self.remarks, "findings": findings}


def validate(path: Path, service: Service, record: Path | None = None) -> Report:
    sheet = load(path)
    report = report_on(sheet, solved(sheet, every_item(sheet), service))
    known, changes = assignments.compared(sheet, record or assignments.default_path(path))
    changed = [Finding(id, (), f"it is not as it was handed out: {how}") for id, how in changes.items()]
    return replace(report, on_papers=_with_lines(sheet, [*ruled_out(sheet, known), *changed]))


def report_on(sheet: Sheet, by_part: dict[str, Outcomes]) -> Report:
    faults = [Finding(part, *each) for part, outcomes in by_part.items() for each in _problems(outcomes)]
    faults += [each for exercise in sheet.exercises for each in _idle_values(exercise, by_part)]
    faults += [Finding(each.id, (), NO_STORY) for each in sheet.exercises if each.form.hide and not _has_text(each)]
    return Report(
        sum(map(len, by_part.values())),
        sum(len(each.variants) for each in sheet.exercises for ask in each.parts.values() if ask.is_given),
        _with_lines(sheet, faults),
        [],
        _with_lines(sheet, wording_faults(sheet)),
        [f"{exercise.id}: {each}" for exercise in sheet.exercises for each in exercise.remarks()],
    )


def _with_lines(sheet: Sheet, findings: Iterable[Finding]) -> list[Finding]:
    line = cache(lambda place: sheet.line(place.partition(".")[0], place))
    return [replace(each, line=line(each.part)) for each in findings]


def _has_text(exercise: Exercise) -> bool:
    return bool(exercise.form.text or next(iter(exercise.parts.values())).text)


def wording_faults(sheet: Sheet) -> Iterator[Finding]:
    """What an author's own text holds that pages can show only as it was typed."""
    for exercise in sheet.exercises:
        texts = {exercise.id: exercise.form.text} | {part: ask.text for part, ask in exercise.parts.items()}
        for place, text in texts.items():
            yield from (Finding(place, (), f"text: {fault}") for fault in worded(text, exercise.variants[0]).faults)
        for place, figure in exercise.figures.items():
            faults = iter(worded(figure.description, exercise.variants[0]).faults)
            yield from (Finding(place, (), f"figure: {fault}") for fault in faults)
        for part, ask in exercise.parts.items():
            faults = (fault for text in authored.texts_of(ask) for fault in worded(text, exercise.variants[0]).faults)
            yield from (Finding(part, (), fault) for fault in faults)
        others = [(exercise.id, "solution", exercise.form.solution)]
        for part, ask in exercise.parts.items():
            others += [(part, "solution", ask.solution), *((part, "feedback", each.feedback) for each in ask.traps)]
        for place, name, text in others:
            yield from (Finding(place, (), f"{name}: {fault}") for fault in worded(text, exercise.variants[0]).faults)


def wording_notes(sheet: Sheet) -> list[str]:
    places = ", ".join(dict.fromkeys(each.part for each in wording_faults(sheet)))
    return [f"Some text of {places} is shown as it was typed: symopt validate says why."] if places else []


def every_item(sheet: Sheet) -> list[Item]:
    items = [Item(part, variant) for each in sheet.exercises for variant in each.variants for part in each.parts]
    if len(items) > MOST_KEYS:
        raise InputError(
            f"{sheet.name}: its variants have {len(items)} keys, and up to {MOST_KEYS} are checked: "
            "narrow the random ranges"
        )
    return items


def solved(sheet: Sheet, items: list[Item], service: Service) -> dict[str, Outcomes]:
    def outcome(item: Item) -> Solution | str:
        try:
            return service.solution(sheet, item, with_steps=False)
        except Refusal as refusal:
            return refusal.reason

    by_part: dict[str, Outcomes] = defaultdict(dict)
    for item, found in zip(items, service.each(outcome, items, "Solving"), strict=True):
        by_part[item.part][item.variant] = found
    return by_part


def _idle_values(exercise: Exercise, by_part: dict[str, Outcomes]) -> Iterator[Finding]:
    """A random value that changes nothing is most likely misspelt."""

    def mathematics(variant: Variant) -> object:
        outcomes = (by_part[part][variant] for part in exercise.parts)
        return exercise.subject(variant), [each.part for each in outcomes if isinstance(each, Solution)]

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


def _problems(outcomes: Outcomes) -> Iterator[tuple[Variant, str]]:
    proved = [each.fields for each in outcomes.values() if isinstance(each, Solution) and not each.part.is_undecided]
    usual = Counter(map(_shape, proved)).most_common(1)[0][0] if proved else ""
    has_closed_forms = any(None not in _exact_parts(fields) for fields in proved)

    def is_ugly(solution: Solution) -> bool:
        exact = _exact_parts(solution.fields)
        return (None in exact and has_closed_forms) or (not solution.digits and any(map(_is_ugly, exact)))

    for variant, found in outcomes.items():
        if isinstance(found, str):
            yield variant, f"cannot be asked: {found}"
        elif found.part.is_undecided:
            yield variant, f"undecided: {found.fields['reason']}"
        elif found.faults:
            yield variant, "; ".join(found.faults)
        elif (shape := _shape(found.fields)) != usual:
            yield variant, f"it has {shape}, where most variants have {usual}"
        elif len(outcomes) > 1 and is_ugly(found):
            yield variant, f"ugly numbers: {found.fields['answer']}"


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
