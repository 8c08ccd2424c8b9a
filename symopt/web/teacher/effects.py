"""What a correction would do to students' numbers, marks and decisions. Nothing here writes."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from symopt.course.marks import decisions, record
from symopt.course.marks.record import Entry, PartInfo
from symopt.course.marks.scoring import score
from symopt.course.service import drafts
from symopt.course.service.service import Item
from symopt.course.sheets.identity import Questions
from symopt.course.sheets.sheet import Sheet as ParsedSheet
from symopt.course.sheets.variants import shown_variant
from symopt.web import jobs, workers
from symopt.web.marker import records
from symopt.web.models import Answer, Draw, Kind, Person, Role, Sheet
from symopt.web.student import marking
from symopt.web.teacher.editions import Moves
from symopt.web.teacher.roster import label


@dataclass(frozen=True)
class Change:
    student: str
    part: str
    answer: str
    before: str
    after: str
    lapsed: str | None  # the reason that was given for a decision which no longer applies


def _shown(entry: Entry | None) -> str:
    if entry is None:
        return "not on the sheet"
    return "to review" if entry.score is None else f"{entry.score:g} ({entry.verdict})"


@dataclass(frozen=True)
class Correction:
    sheet: Sheet
    new: ParsedSheet
    questions: Questions
    moves: Moves
    marked_again: list[str]

    def holders(self) -> dict[str, list[Draw]]:
        """Everybody's latest numbers, by the id that their exercise is to have."""
        draws = Draw.objects.filter(paper__sheet=self.sheet, paper__person__is_active=True).order_by("round")
        latest = {(draw.paper_id, draw.exercise): draw for draw in draws.select_related("paper__person")}
        found = defaultdict(list)
        for draw in latest.values():
            found[self.moves.exercise(draw.exercise)].append(draw)
        return found

    def ruled_out(self, holders: dict[str, list[Draw]]) -> dict[str, list[Person]]:
        """By exercise, who holds numbers that the sheet no longer allows."""
        found = {}
        for exercise in (each for each in self.new.exercises if each.form.random):
            held = list({draw.variant for draw in holders[exercise.id]})
            gone = set(workers.aside("jobs").run(partial(drafts.not_allowed, exercise, held)))
            found[exercise.id] = [draw.paper.person for draw in holders[exercise.id] if draw.variant in gone]
        return {id: people for id, people in found.items() if people}

    def items(self, holders: dict[str, list[Draw]]) -> list[Item]:
        """The questions to be marked again, with the numbers that students keep."""
        items = (Item(part, draw.variant) for part in self.marked_again for draw in holders[Item(part).exercise])
        return list(dict.fromkeys(items))

    def marks(self, holders: dict[str, list[Draw]]) -> list[Entry]:
        """As the students' answers would be marked, by the rule that will mark them."""
        mark = cache(partial(workers.aside("jobs").mark_live, self.new))
        given: dict[int, list[Answer]] = defaultdict(list)
        for answer in Answer.objects.filter(draw__paper__sheet=self.sheet).select_related("mark").order_by("pk"):
            answer.part = self.moves.part(answer.part)
            if answer.counts and answer.part in self.marked_again:
                answer.mark = None
            given[answer.draw_id].append(answer)
        due = [
            (exercise, draw, answer)
            for exercise in self.new.exercises
            for draw in holders[exercise.id]
            if draw.paper.person.role == Role.STUDENT
            for answer in given[draw.pk]
            if answer.counts and answer.part in self.marked_again
        ]
        found, is_homework = [], self.sheet.kind == Kind.HOMEWORK
        for exercise, draw, answer in due:
            moved = Draw(values=draw.values, order=self.moves.order(draw, records.edition_of(self.sheet)))
            own = marking.best(mark, exercise, moved, answer, given[draw.pk], is_homework)
            points, student = score(own, exercise.parts[answer.part], self.new), draw.paper.person.student_id
            variant = shown_variant(draw.variant)
            found.append(Entry(student, answer.part, answer.text, own.verdict, points, variant=variant))
            jobs.report("Marking", len(found), len(due))
        return found

    def changes(self, marks: list[Entry]) -> Iterator[Change]:
        book = records.read(self.sheet)
        before = {(each.student, self.moves.part(each.part)): each for each in book.settled}
        after = {(each.student, each.part): each for each in self._settled(book, marks)}
        for student, part in sorted(before.keys() | after.keys()):
            old, new = before.get((student, part)), after.get((student, part))
            lapsed = old.decided if old and (new is None or new.decided is None) else None
            entry = old or after[student, part]
            if (entry.answer or entry.decided is not None) and (_shown(old) != _shown(new) or lapsed is not None):
                name = (new or entry).part
                yield Change(label(book.people[student]), name, entry.answer, _shown(old), _shown(new), lapsed)

    def _settled(self, book: records.Book, marks: list[Entry]) -> list[Entry]:
        parts = {
            part: PartInfo(part, exercise.parts[part].marks, self.questions.fingerprint(part))
            for exercise in self.new.exercises
            for part in exercise.graded
        }
        moved = [replace(each, part=self.moves.part(each.part)) for each in book.record.entries]
        entries = {(e.student, e.part): e for e in (*moved, *marks) if e.part in parts and e.student in book.people}
        decided = [replace(each, part=self.moves.part(each.part)) for each in self._decisions(book)]
        after = replace(book.record, parts=[*parts.values()], entries=[*entries.values()], decisions=decided)
        return decisions.settled(after)

    def _decisions(self, book: records.Book) -> list[record.Decision]:
        """Also those on parts that are off the sheet, and may come back."""
        absent = self.sheet.decisions.exclude(part__in=[part.id for part in book.record.parts]).order_by("pk")
        rows = absent.values(*record.Decision.__dataclass_fields__)
        return [*book.record.decisions, *(record.Decision(**row) for row in rows)]


def named(people: Iterable[Person]) -> list[str]:
    return sorted(label(person) for person in people if person.role == Role.STUDENT)
