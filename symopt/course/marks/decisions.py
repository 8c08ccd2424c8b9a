"""Groups of equal answers, and what people have decided about them. Nothing here touches a file."""

from __future__ import annotations

import hashlib
import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace

from symopt.asks.checking import choose_from
from symopt.course.marks.record import PERSONAL, SHARED, Decision, Entry, PartInfo, Record
from symopt.course.students import clean_id
from symopt.evidence import InputError
from symopt.grading.marking import Verdict

Groups = dict[str, list[Entry]]  # by id, the largest first
ID_LENGTH = 8
BY_A_PERSON = "Marked by your instructor."


def spaced(answer: str) -> str:
    return " ".join(answer.split())


def _place(entry: Entry) -> tuple[str, str, str, str]:
    return entry.student, entry.part, entry.variant, spaced(entry.answer)


def with_groups(entries: list[Entry], labels: Sequence[tuple[str, Hashable] | None]) -> list[Entry]:
    """A label is how the id starts, and what its group has in common.

    An id is a digest of the members, so one that was read off an old list cannot settle anybody who has joined since.
    """
    members: dict[tuple[str, Hashable], list[Entry]] = defaultdict(list)
    for entry, label in zip(entries, labels, strict=True):
        if label:
            members[label].append(entry)
    ids, taken = {}, set()
    for label, group in members.items():
        name = label[0] + hashlib.sha256(repr(sorted(map(_place, group))).encode()).hexdigest()
        ids[label] = name if name[:ID_LENGTH] in taken else name[:ID_LENGTH]
        taken.add(ids[label])
    return [replace(entry, group=ids[label]) if label else entry for entry, label in zip(entries, labels, strict=True)]


def _covered(record: Record) -> list[list[int]]:
    """For each decision, the places of the entries that it was made for."""
    current = {(part.id, part.fingerprint) for part in record.parts}
    places = {(entry.student, entry.part): n for n, entry in enumerate(record.entries)}

    def covered(decision: Decision) -> list[int]:
        if (decision.part, decision.fingerprint) not in current:
            return []
        answers = {(decision.variant, spaced(answer)) for answer in decision.answers}
        own = (places[student, decision.part] for student in decision.students if (student, decision.part) in places)
        return [n for n in own if (record.entries[n].variant, spaced(record.entries[n].answer)) in answers]

    return list(map(covered, record.decisions))


def _group_rulings(record: Record) -> dict[int, int]:
    """The place of each entry whose group was decided, with the place of the last such decision."""
    covered = enumerate(_covered(record))
    return {n: place for place, found in covered if not record.decisions[place].is_override for n in found}


def _applied(entry: Entry, decision: Decision, part: PartInfo) -> Entry:
    is_right = decision.share == 1
    keeps_diagnosis = entry.verdict is Verdict.INCORRECT and not is_right
    return replace(
        entry,
        verdict=Verdict.CORRECT if is_right else Verdict.INCORRECT,
        score=round(decision.share * part.marks, 10),
        mistakes=() if is_right else entry.mistakes,
        feedback=f"{entry.feedback} {BY_A_PERSON}" if keeps_diagnosis else BY_A_PERSON,
        evidence=None,
        decided=decision.reason,
        comment=decision.comment,
    )


def in_force(record: Record) -> dict[int, int]:
    """The place of each entry that a person has marked, with the place of the decision that counts."""
    ranked = sorted(enumerate(_covered(record)), key=lambda pair: record.decisions[pair[0]].is_override)
    return {n: place for place, found in ranked for n in found}


def settled(record: Record) -> list[Entry]:
    """The entries, with the decisions applied."""
    parts, entries = {part.id: part for part in record.parts}, list(record.entries)
    for n, place in in_force(record).items():
        entries[n] = _applied(entries[n], record.decisions[place], parts[entries[n].part])
    return entries


def unused(record: Record) -> list[Decision]:
    return [decision for decision, places in zip(record.decisions, _covered(record), strict=True) if not places]


def renamed(record: Record, parts: Mapping[str, str], students: Mapping[str, str]) -> Record:
    """An earlier record's entries and decisions, under the ids that parts and students have now."""
    entries = [
        replace(entry, part=parts.get(entry.part, entry.part), student=students.get(entry.student, entry.student))
        for entry in record.entries
    ]
    decisions = [
        replace(each, part=parts.get(each.part, each.part), students=[students.get(id, id) for id in each.students])
        for each in record.decisions
    ]
    infos = [replace(part, id=parts.get(part.id, part.id)) for part in record.parts]
    return replace(record, parts=infos, entries=entries, decisions=decisions)


def shared_with(record: Record, students: Mapping[str, str]) -> Record:
    """Where answers turn out to be another student's, the decisions on them go along."""
    decisions = [
        replace(each, students=[*each.students, *(students[id] for id in each.students if id in students)])
        for each in record.decisions
    ]
    return replace(record, decisions=decisions)


def carried_over(before: Record, marked: Record) -> Record:
    """Fresh marks, with the earlier decisions.

    A decision also settles a new answer that has the very text of one that it was made for, and is in that one's
    group. Any other answer is one that nobody has seen, and gets a group apart.
    """
    record = replace(marked, decisions=[_with_students(decision, marked) for decision in before.decisions])
    rulings, seen = _group_rulings(record), set(map(_place, before.entries))
    precedents = {(record.entries[n].group, spaced(record.entries[n].answer)): place for n, place in rulings.items()}
    for n, entry in enumerate(record.entries):
        place = precedents.get((entry.group, spaced(entry.answer)))
        if place is not None and entry.group.startswith(SHARED) and n not in rulings and _place(entry) not in seen:
            decision, rulings[n] = record.decisions[place], place
            record.decisions[place] = replace(decision, students=[*decision.students, entry.student])
    labels = [(e.group[0], (e.group, rulings.get(n))) if e.group else None for n, e in enumerate(record.entries)]
    return replace(record, entries=with_groups(record.entries, labels))


def _with_students(decision: Decision, record: Record) -> Decision:
    """Version 1 named only the answers of a group."""
    if decision.students or not any(part.fingerprint == decision.fingerprint for part in record.parts):
        return decision
    answers = {(decision.part, decision.variant, spaced(answer)) for answer in decision.answers}
    shared = (entry for entry in record.entries if not entry.group.startswith(PERSONAL))
    return replace(decision, students=[entry.student for entry in shared if _place(entry)[1:] in answers])


def groups(entries: Iterable[Entry]) -> Groups:
    found: Groups = defaultdict(list)
    for entry in entries:
        found[entry.group].append(entry)
    return dict(sorted(found.items(), key=lambda item: -len(item[1])))


def pile(entries: list[Entry]) -> Groups:
    """What still needs a person."""
    return groups(entry for entry in entries if entry.score is None)


def incorrect(entries: list[Entry]) -> Groups:
    """What symopt marked down, and no person has looked at."""
    return groups(entry for entry in entries if entry.group and entry.score is not None and entry.decided is None)


def _share(ruling: str, marks: float) -> float:
    if ruling in (Verdict.CORRECT, Verdict.INCORRECT):
        return 1.0 if ruling == Verdict.CORRECT else 0.0
    try:
        points = float(ruling)
    except ValueError:
        points = math.nan
    if not 0 <= points <= marks:
        raise InputError(
            f"{ruling!r} is not a mark for this part: give correct, incorrect, or a number from 0 to {marks:g}"
        )
    return points / marks if marks else 0.0


def decision_on(
    part: PartInfo, entries: list[Entry], ruling: str, reason: str, comment: str, is_override: bool
) -> Decision:
    return Decision(
        part.id,
        entries[0].variant,
        part.fingerprint,
        list(dict.fromkeys(entry.answer for entry in entries)),
        [entry.student for entry in entries],
        _share(ruling, part.marks),
        reason,
        comment,
        is_override,
    )


def _decided(record: Record, entries: list[Entry], ruling: str, reason: str, comment: str, is_override: bool) -> Record:
    decision = decision_on(part_called(record, entries[0].part), entries, ruling, reason, comment, is_override)
    after = replace(record, decisions=[*record.decisions, decision])
    return replace(after, changed=changes(settled(record), settled(after)))


def decide(record: Record, group: str, ruling: str, reason: str = "", comment: str = "") -> Record:
    entries = [entry for entry in record.entries if entry.group == group and group]
    if not entries:
        raise InputError(
            f"there is no group {group!r}. A group gets a new id when it changes: symopt review lists them"
        )
    return _decided(record, entries, ruling, reason, comment, is_override=group.startswith(PERSONAL))


def override(record: Record, student: str, part: str, ruling: str, reason: str = "", comment: str = "") -> Record:
    student, students = clean_id(student), [each.student.id for each in record.students]
    if student not in students:
        raise InputError(f"there is no student {student!r}: {choose_from(student, students)}")
    wanted = student, part_called(record, part).id
    entries = [entry for entry in record.entries if (entry.student, entry.part) == wanted]
    return _decided(record, entries, ruling, reason, comment, is_override=True)


def overridden(record: Record, group: str) -> list[str]:
    """The students in a group whose marks no decision on it changes."""
    pairs = zip(record.decisions, _covered(record), strict=True)
    entries = (record.entries[n] for decision, places in pairs if decision.is_override for n in places)
    return list(dict.fromkeys(entry.student for entry in entries if entry.group == group and group.startswith(SHARED)))


def part_called(record: Record, name: str) -> PartInfo:
    parts = {part.id: part for part in record.parts}
    if name not in parts:
        raise InputError(f"there is no part {name!r}: {choose_from(name, parts)}")
    return parts[name]


def changes(before: list[Entry], after: list[Entry]) -> list[str]:
    def shown(entry: Entry | None) -> str:
        if entry is None:
            return "absent"
        return entry.verdict if entry.score is None else f"{entry.verdict} ({entry.score:g})"

    old, new = ({(entry.student, entry.part): entry for entry in entries} for entries in (before, after))
    pairs = ((place, shown(old.get(place)), shown(new.get(place))) for place in {**new, **old})
    return [f"{student}, {part}: {a} -> {b}" for (student, part), a, b in pairs if a != b]


def overtaken(before: Record, now: Record) -> list[str]:
    """Where symopt has come to a verdict of its own, and a person's other mark stands."""
    earlier = {_place(entry): entry.verdict for entry in before.entries}
    return [
        f"{own.student}, {own.part}: {entry.score:g}, where symopt now finds it {own.verdict}"
        for own, entry in zip(now.entries, settled(now), strict=True)
        if own.score not in (None, entry.score) and earlier.get(_place(own), own.verdict) != own.verdict
    ]
