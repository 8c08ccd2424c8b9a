"""Marking many students in one task, so that a key or an answer which a worker cannot finish costs only itself."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from symopt.course.service.scripts import Answers, Marks, has_key, mark_scripts
from symopt.course.service.workers import Stopped
from symopt.course.sheets.sheet import Exercise
from symopt.course.sheets.variants import Variant
from symopt.evidence import InputError
from symopt.grading.marking import Mark, for_review


@dataclass
class BatchMarker:
    """For one variant of one exercise. Its batches may be marked by several threads."""

    run: Callable[[str, Callable[[], Any]], Any]  # a task in a worker, and the part that a refusal is to name
    exercise: Exercise
    variant: Variant
    is_invalid_zero: bool
    _keyless: dict[str, str] | None = None  # looked for once a batch has failed
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def marks(self, batch: list[Answers]) -> list[Marks]:
        try:
            return self._in_one_task(batch)
        except (Stopped, InputError):
            self._try_keys()
        if len(batch) == 1:
            return [part_by_part(batch[0], self._last_mark)]
        return [self.marks([answers])[0] for answers in batch]

    def _in_one_task(self, batch: list[Answers], part: str = "") -> list[Marks]:
        task = partial(mark_scripts, self.exercise, self.variant, batch, self._keyless or {}, self.is_invalid_zero)
        return list(self.run(part, task))

    def _try_keys(self) -> None:
        with self._lock:
            if self._keyless is not None:
                return
            keyless = {}
            for part in self.exercise.graded:
                try:
                    self.run(part, partial(has_key, self.exercise, part, self.variant))
                except Stopped as error:
                    keyless[part] = str(error)
            self._keyless = keyless

    def _last_mark(self, answers: Answers) -> Mark:
        part = answers[-1][0]
        return self._in_one_task([answers], part)[0][part]


def part_by_part(answers: Answers, last_mark: Callable[[Answers], Mark]) -> Marks:
    done: Answers = ()
    marks: Marks = {}
    for part, cell in answers:
        try:
            marks[part] = last_mark((*done, (part, cell)))
        except Stopped as error:
            cell = replace(cell, doubt=f"marking stopped: {error}")  # later answers may follow from it
            marks[part] = for_review(cell.doubt)
        done = (*done, (part, cell))
    return marks
