"""Which answers to one question mean the same, so that one decision can settle them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence

from symopt.evidence import InputError, Unsettled
from symopt.grading import numbers
from symopt.grading.answers import Value, Word
from symopt.grading.keys import Key
from symopt.grading.questions import Question
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare import sampling

MOST_LEADERS = 20  # that one answer is compared with


def equal_groups(answers: Sequence[tuple[Reading | None, Hashable]], question: Question) -> list[int]:
    """For each answer, the place of the first that has an equal reading and the same tag."""
    leaders: dict[Hashable, list[tuple[int, Value]]] = defaultdict(list)
    found = []
    for place, (reading, tag) in enumerate(answers):
        if reading is None or reading.value is None:
            found.append(place)
            continue
        value = reading.value
        alike = leaders[tag, reading.caveat, reading.claim, _fingerprint(value) if question.kind.is_scalar else None]
        found.append(next((n for n, other in alike[:MOST_LEADERS] if _are_equal(value, other, question)), place))
        if found[-1] == place:
            alike.append((place, value))
    return found


def _are_equal(a: Value, b: Value, question: Question) -> bool:
    key = Key(question, a, question.where)
    try:
        return a == b or (key.matches(a, b) and key.matches(b, a))
    except (InputError, Unsettled):
        return False


def _fingerprint(value: Value) -> Hashable:
    """The same for equal values, nearly always; it only spares comparisons."""
    if isinstance(value, t.Matrix):
        return tuple(map(_fingerprint, value.entries))
    if isinstance(value, Node):
        point = next(sampling.base_points(sorted(t.names(value))))
        size = numbers.approximate(value, point)
        return None if size is None or abs(size) > 1e300 else f"{float(size):.9g}"
    if isinstance(value, Word):
        return value
    ends = (_fingerprint(end) for each in value.places.ranges for end in (each.low, each.high))
    return frozenset([*(tuple(map(_fingerprint, point)) for point in value.places.points), *ends])
