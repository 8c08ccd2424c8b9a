"""What one decision is about: some students' answers to one part, just as a marker was shown them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import asdict, dataclass, replace

from django import forms

from symopt.caching import cached_property
from symopt.course import storage
from symopt.course.marks import decisions
from symopt.course.marks.record import Entry, PartInfo
from symopt.grading.inputs import Input
from symopt.web.marker import records
from symopt.web.marker.records import Book, Made
from symopt.web.models import Decision, Person, Sheet

MOST_WORDS = 4000  # characters, in a reason or a comment


class Ruling(forms.Form):
    stamp = forms.CharField()
    mark = forms.CharField(max_length=20, error_messages={"required": "Give a mark."})
    reason = forms.CharField(max_length=MOST_WORDS, required=False)
    comment = forms.CharField(max_length=MOST_WORDS, required=False)


class Unmade(Exception):
    """Why a decision was not stored."""

    def __init__(self, status: int, title: str, advice: str) -> None:
        self.status, self.title, self.advice = status, title, advice


@dataclass(frozen=True)
class Spelling:
    entry: Entry  # as symopt marked it
    now: Entry
    people: list[Person]
    made: Made | None
    by: Person | None
    is_override: bool


@dataclass(frozen=True)
class Case:
    book: Book
    places: list[int]  # among the book's entries

    @cached_property
    def entries(self) -> list[Entry]:
        return [self.book.record.entries[n] for n in self.places]

    @cached_property
    def now(self) -> list[Entry]:
        return [self.book.settled[n] for n in self.places]

    @property
    def part(self) -> PartInfo:
        return decisions.part_called(self.book.record, self.entries[0].part)

    @property
    def is_essay(self) -> bool:
        return self.part.input is Input.ESSAY

    @property
    def is_decided(self) -> bool:
        return all(entry.decided is not None for entry in self.now)

    @property
    def comment(self) -> str:
        """To start from: the one that they all have."""
        return self.now[0].comment if len({entry.comment for entry in self.now}) == 1 else ""

    @cached_property
    def _rulings(self) -> list[int | None]:
        return [self.book.in_force.get(n) for n in self.places]

    @property
    def stamp(self) -> str:
        """It changes with anything that the marker saw. No answer is the same with any numbers."""
        seen = [entry if entry.answer else replace(entry, variant="") for entry in (*self.entries, *self.now)]
        made = [self.book.made[place] for place in self._rulings if place is not None]
        return storage.digest(repr((self.part, seen, made)).encode())

    @cached_property
    def spellings(self) -> list[Spelling]:
        """Each different text, the commonest first."""
        book, alike = self.book, defaultdict(list)
        for n, entry, ruling in zip(self.places, self.entries, self._rulings, strict=True):
            alike[entry.answer, entry.read_as, entry.score, ruling].append(n)
        makers = Person.objects.in_bulk({book.made[place].by for place in self._rulings if place is not None})

        def spelling(places: list[int], ruling: int | None) -> Spelling:
            people = [book.people[book.settled[n].student] for n in places]
            made = None if ruling is None else book.made[ruling]
            is_override = ruling is not None and book.record.decisions[ruling].is_override
            by = makers[made.by] if made else None
            return Spelling(book.record.entries[places[0]], book.settled[places[0]], people, made, by, is_override)

        found = [spelling(places, ruling) for (*_, ruling), places in alike.items()]
        return sorted(found, key=lambda each: -len(each.people))

    @property
    def _is_one_students(self) -> bool:
        """Then the decision is an override, since nothing less would take the place of one."""
        first = self.entries[0]
        given = self.book.given.get((first.student, first.part))
        return len(self.places) == 1 and (not given or given.marked.is_personal or self.spellings[0].is_override)

    def _usual_reason(self, by: Person, share: float) -> str:
        """There is none for changing a mark that symopt or a colleague has given."""
        changed = [each for each in self.spellings if each.now.score not in (None, round(share * self.part.marks, 10))]
        if any(each.by not in (None, by) for each in self.spellings) or any(not each.by for each in changed):
            raise Unmade(422, "Say why", "This changes a mark that you did not give, so it needs a reason.")
        if changed:
            return "Changed on a second look"
        if all(entry.score is not None for entry in self.now):
            return "Looked at, and left as it was"
        return "Marked by hand" if self.is_essay else "Settled in review"

    def decide(self, form: Ruling, by: Person, is_override: bool = False) -> None:
        """The book must have been read under the sheet's lock."""
        if not form.is_valid():
            name, errors = next(iter(form.errors.items()))
            raise Unmade(400, "That was not saved", f"{name.capitalize()}: {errors[0]}")
        stamp, mark, reason, comment = (form.cleaned_data[name] for name in form.fields)
        if stamp != self.stamp:
            who = next((f"{each.by} has marked this" for each in self.spellings if each.by), "This has changed")
            raise Unmade(409, "Your mark was not saved", f"{who} since it was shown to you. Look at it again.")
        is_override = is_override or self._is_one_students
        decision = decisions.decision_on(self.part, self.entries, mark, reason, comment, is_override)
        decision = replace(decision, reason=reason or self._usual_reason(by, decision.share))
        Decision.objects.create(sheet=self.book.sheet, by=by, **asdict(decision))


def of_marks(sheet: Sheet, marks: list[int]) -> Case | None:
    """The answers that still count with these marks. Others, however equal, are no part of it."""
    answers = records.counted(sheet).filter(mark__in=marks)
    part = answers.order_by("id").values_list("part", flat=True).first()
    book = records.read(sheet, records.roster().filter(pk__in=answers.values("draw__paper__person")), [part or ""])
    wanted, entries = set(marks), book.record.entries
    places = [n for n, e in enumerate(entries) if (own := book.given.get((e.student, e.part))) and own.mark in wanted]
    return Case(book, [n for n in places if entries[n].variant == entries[places[0]].variant]) if places else None
