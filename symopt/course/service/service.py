"""What every front end calls: question, read, mark, hint and solution. Plain data goes in and comes out."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self, TypeVar

from symopt.course.cells import Cell
from symopt.course.service import authored, figures, scripts, solutions
from symopt.course.service.batches import BatchMarker, part_by_part
from symopt.course.service.examiner import Preview, without_key
from symopt.course.service.scripts import Answers, Marks
from symopt.course.service.solutions import Solution
from symopt.course.service.workers import Limits, Stopped, Unprepared, Workers, cores
from symopt.course.sheets.sheet import Exercise, Sheet
from symopt.course.sheets.variants import Variant
from symopt.evidence import InputError
from symopt.grading.marking import Mark
from symopt.render import document, images
from symopt.render.hints import Hint

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[str, int, int], None]  # what is being done, how many are done, and of how many
SMALLEST_BATCH, LARGEST_BATCH = 10, 100
WORDING_LIMITS = Limits(60, 2000)  # a sheet's own are for solving, and may be too tight to print a question


class Item(NamedTuple):
    """One part, with one student's numbers."""

    part: str
    variant: Variant = ()

    @property
    def exercise(self) -> str:
        return self.part.partition(".")[0]


class Response(NamedTuple):
    """One student's answers to one exercise."""

    exercise: str
    variant: Variant
    answers: Answers


class Refusal(InputError):
    """A question cannot be asked."""

    def __init__(self, place: str, reason: str) -> None:
        super().__init__(f"{place}: {reason}")
        self.reason = reason


class Service:
    """It serves any number of sheets and threads, and does its mathematics in workers, under each sheet's limits.

    `forks` starts a worker a second sooner, but is safe only in a program that has no threads of its own.
    """

    def __init__(self, workers: int | None = None, forks: bool = False, progress: Progress | None = None) -> None:
        self._count, self._progress = workers or cores(), progress
        self._solvers = Workers(self._count, forks)
        self._readers = Workers(self._count, forks)  # they never hold a key, or wait for one
        self._out_of_reach: dict[tuple[Exercise, Variant, Limits], dict[str, str]] = {}  # keys by part, with why

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._solvers.close()
        self._readers.close()

    def limits(self, sheet: Sheet) -> Limits:
        return Limits(sheet.form.seconds, sheet.form.megabytes)

    def question(self, sheet: Sheet, item: Item) -> document.Exercise:
        """The statement and that one part. It needs the key, since it says whether an answer may be rounded."""
        part = self.solution(sheet, item, with_steps=False).unanswered
        task = partial(solutions.statement, _exercise_of(sheet, item), item.variant)
        part = replace(part, illustration=self.illustration(sheet, item))
        above = self.illustration(sheet, Item(item.exercise, item.variant))
        return document.Exercise(item.exercise, self._solvers.run(task, WORDING_LIMITS), (part,), above)

    def illustration(self, sheet: Sheet, item: Item) -> document.Illustration | None:
        """The figure of a part; or of a statement, where the item has the id of an exercise."""
        exercise = sheet.exercise(item.exercise, item.variant, ())
        if (form := exercise.figures.get(item.part)) is None:
            return None
        if form.image is not None:
            return figures.illustration(form, item.variant, *images.checked(sheet.images[form.image]))
        try:
            content = self._run(self._solvers, sheet, item, partial(figures.graph, exercise, *item, solves=True))
        except Stopped:
            content = self._solvers.run(partial(figures.graph, exercise, *item, solves=False), WORDING_LIMITS)
        return figures.illustration(form, item.variant, "png", content)

    def illustrations(
        self, sheet: Sheet, papers: Iterable[tuple[Exercise, Variant]]
    ) -> dict[Item, document.Illustration]:
        items = list({Item(place, variant): None for exercise, variant in papers for place in exercise.figures})
        found = self.each(partial(self.illustration, sheet), items, "Drawing")
        return {item: figure for item, figure in zip(items, found, strict=True) if figure}

    def read(self, sheet: Sheet, item: Item, cell: Cell, seconds: float | None = None) -> Preview:
        """Safe to show while a student types."""
        task = partial(scripts.preview, _exercise_of(sheet, item), *item, cell)
        try:
            return self._run(self._readers, sheet, item, task, seconds)
        except Stopped:
            return Preview()

    def mark(self, sheet: Sheet, responses: Iterable[Response]) -> dict[Response, Marks]:
        """What cannot be marked within the limits goes to review."""
        distinct = dict.fromkeys(responses)
        alike: dict[tuple[str, Variant], list[Answers]] = defaultdict(list)
        for response in distinct:
            alike[response.exercise, response.variant].append(response.answers)
        size = max(SMALLEST_BATCH, min(LARGEST_BATCH, len(distinct) // (4 * self._count)))
        batches = []
        for (id, variant), own in alike.items():
            marker = self._marker(sheet, id, variant, {part for answers in own for part, _ in answers})
            batches += [(marker, own[n : n + size]) for n in range(0, len(own), size)]
        found = self.each(lambda batch: batch[0].marks(batch[1]), batches, "Marking")
        return {
            Response(marker.exercise.id, marker.variant, answers): marks
            for (marker, batch), marked in zip(batches, found, strict=True)
            for answers, marks in zip(batch, marked, strict=True)
        }

    def mark_live(self, sheet: Sheet, response: Response, seconds: float) -> Marks:
        """For a student who waits. The keys have the sheet's time, and each answer only `seconds`."""
        variant, exercise = (
            response.variant,
            sheet.exercise(response.exercise, response.variant, dict(response.answers)),
        )
        keyless = self._out_of_reach.setdefault((exercise, variant, self.limits(sheet)), {})

        def last_mark(answers: Answers) -> Mark:
            part = answers[-1][0]
            keys = partial(scripts.solve, exercise, [each for each, _ in answers if each not in keyless], variant)
            task = partial(
                scripts.mark_scripts, exercise, variant, [answers], dict(keyless), sheet.form.invalid == "zero"
            )
            try:
                return self._run(self._solvers, sheet, Item(part, variant), task, seconds, keys)[0][part]
            except Unprepared as error:
                keyless[part] = str(error)
                return without_key(answers[-1][1], str(error))

        return part_by_part(response.answers, last_mark)

    def hint(self, sheet: Sheet, item: Item) -> tuple[Hint, ...]:
        """The ladder, from the idea to the last step before the answer. Past the limits it is the idea alone."""
        exercise = _exercise_of(sheet, item)
        try:
            return self._run(self._solvers, sheet, item, partial(solutions.hints, exercise, *item))
        except Stopped:
            return ((document.Passage(document.text_of(exercise.parts[item.part].idea())),),)

    def solution(self, sheet: Sheet, item: Item, with_steps: bool = True, figures: str | None = None) -> Solution:
        """`figures` is a format, such as svg. What cannot be solved within the limits is undecided."""
        exercise = _exercise_of(sheet, item)
        task = partial(solutions.solution, exercise, *item, with_steps, figures)
        try:
            return self._run(self._solvers, sheet, item, task)
        except Stopped as error:
            return self._solvers.run(partial(solutions.unsolved, exercise, *item, str(error)), WORDING_LIMITS)

    def rubric(self, sheet: Sheet, item: Item) -> tuple[document.Passage, ...]:
        """For whoever marks a manual part. No question holds it."""
        return authored.rubric_of(_exercise_of(sheet, item).parts[item.part], item.variant)

    def equal_groups(self, sheet: Sheet, item: Item, cells: list[Cell]) -> list[int]:
        """For each cell, the place of the first that is known to mean the same."""
        task = partial(scripts.equal_groups, _exercise_of(sheet, item), *item, cells)
        try:
            return self._run(self._solvers, sheet, item, task)
        except Stopped:
            return list(range(len(cells)))

    def run(self, task: Callable[[], T], limits: Limits = WORDING_LIMITS) -> T:
        """Any other work on a user's text that may be slow or huge. Past the limits it is an `InputError`."""
        try:
            return self._solvers.run(task, limits)
        except Stopped as error:
            raise InputError(f"this could not be read: {error}") from None

    def each(self, call: Callable[[T], R], things: Sequence[T], label: str = "") -> list[R]:
        """Many calls to this service side by side, but so few at a time that other callers get their turn."""
        threads, found = ThreadPoolExecutor(self._count), []
        try:
            for result in threads.map(call, things):
                found.append(result)
                if label and self._progress:
                    self._progress(label, len(found), len(things))
        finally:
            threads.shutdown(wait=False, cancel_futures=True)
        return found

    def _marker(self, sheet: Sheet, id: str, variant: Variant, parts: Iterable[str]) -> BatchMarker:
        def run(part: str, task: Callable[[], T]) -> T:
            return self._run(self._solvers, sheet, Item(part, variant), task)

        return BatchMarker(run, sheet.exercise(id, variant, parts), variant, sheet.form.invalid == "zero")

    def _run(
        self,
        workers: Workers,
        sheet: Sheet,
        item: Item,
        task: Callable[[], T],
        seconds: float | None = None,
        first: Callable[[], object] | None = None,
    ) -> T:
        whole = self.limits(sheet)
        own = replace(whole, seconds=min(seconds, whole.seconds)) if seconds else whole
        try:
            return workers.run(task, own, (first, whole) if first else None)
        except InputError as error:
            refusal = Refusal(sheet.place(item.exercise, *item), str(error))
            refusal.line = sheet.line(item.exercise, item.part)
            raise refusal from None


def _exercise_of(sheet: Sheet, item: Item) -> Exercise:
    return sheet.exercise(item.exercise, item.variant, [item.part])
