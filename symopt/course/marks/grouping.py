"""Which marked answers are so alike that one decision may settle them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from symopt.course.cells import Cell
from symopt.course.marks import decisions
from symopt.course.marks.record import PERSONAL, SHARED, Entry
from symopt.course.service.service import Item
from symopt.grading.inputs import Input
from symopt.grading.marking import Verdict


class Candidates(NamedTuple):
    """Different cells that were marked alike, and may mean the same."""

    item: Item
    cells: list[Cell]


# For each cell of each, the place of the first that is known to mean the same.
Compare = Callable[[list[Candidates]], Sequence[Sequence[int]]]


class _Bucket(NamedTuple):
    """Answers that were marked alike, and so share a group if they are equal."""

    item: Item
    verdict: Verdict
    grounds: object
    student: str | None  # where equal cells do not mean equal answers


@dataclass(frozen=True)
class Marked:
    entry: Entry
    item: Item
    cell: Cell
    input: Input
    is_text_lost: bool

    @property
    def is_personal(self) -> bool:
        return self.cell.is_personal or self.is_text_lost or self.input is Input.ESSAY

    def bucket(self) -> _Bucket | None:
        entry = self.entry
        if entry.verdict not in (Verdict.REVIEW, Verdict.INVALID, Verdict.INCORRECT):
            return None
        grounds = entry.mistakes if entry.verdict is Verdict.INCORRECT else entry.explanation
        return _Bucket(self.item, entry.verdict, grounds, entry.student if self.is_personal else None)


def _as_meant(cell: Cell) -> tuple[str, str]:
    return decisions.spaced(cell.text), cell.reading


def _leaders(buckets: dict[_Bucket, set[Cell]], compare: Compare) -> dict[_Bucket, dict[Cell, Hashable]]:
    """For each cell, the text and reading of the shortest that is known to be equal to it."""
    ordered = {
        bucket: sorted(cells, key=lambda c: (len(c.text), c.text, c.doubt, c.channel.value, c.reading))
        for bucket, cells in buckets.items()
    }
    mixed = [bucket for bucket, cells in ordered.items() if len(cells) > 1 and bucket.verdict is not Verdict.INVALID]
    places = dict(zip(mixed, compare([Candidates(bucket.item, ordered[bucket]) for bucket in mixed]), strict=True))

    def leaders(bucket: _Bucket, cells: list[Cell]) -> dict[Cell, Hashable]:
        by_text: dict[Hashable, Hashable] = {}
        return {
            cell: by_text.setdefault(_as_meant(cell), _as_meant(cells[place]))
            for cell, place in zip(cells, places.get(bucket, range(len(cells))), strict=True)
        }

    return {bucket: leaders(bucket, cells) for bucket, cells in ordered.items()}


def grouped(marked: list[Marked], compare: Compare) -> list[Entry]:
    buckets = [each.bucket() for each in marked]
    cells: dict[_Bucket, set[Cell]] = defaultdict(set)
    for bucket, each in zip(buckets, marked, strict=True):
        if bucket:
            cells[bucket].add(each.cell)
    leaders = _leaders(cells, compare)
    labels = [
        bucket and (PERSONAL if bucket.student else SHARED, (bucket, leaders[bucket][each.cell]))
        for bucket, each in zip(buckets, marked, strict=True)
    ]
    return decisions.with_groups([each.entry for each in marked], labels)
