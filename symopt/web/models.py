"""All that the site stores. Times are in UTC.

Several servers may share the database, so each rule that must hold is a constraint, or is checked under `locked`.
"""

from __future__ import annotations

import json
import secrets
from datetime import datetime, timedelta
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Self

from django.db import models
from django.db.models import CASCADE, PROTECT, SET_NULL, Q, UniqueConstraint
from django.utils import timezone

from symopt.course.cells import Cell
from symopt.grading.channels import Channel

if TYPE_CHECKING:
    from symopt.course.sheets.sheet import Sheet as ParsedSheet
    from symopt.course.sheets.variants import Variant
    from symopt.course.students import Student

JOB_SILENCE = timedelta(seconds=30)  # after which its server is taken to have died


def new_secret() -> str:
    return secrets.token_urlsafe(48)


class Row(models.Model):
    class Meta:
        abstract = True

    def locked(self) -> Self:
        """The row as it is now. Until the transaction ends, whoever else locks it waits."""
        return type(self)._default_manager.select_for_update(no_key=True).get(pk=self.pk)


class Fact(Row):
    """What has happened. It is added to, and never changed."""

    at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def save(self, *arguments: Any, **options: Any) -> None:
        if not self._state.adding:
            raise TypeError(f"a stored {type(self).__name__} cannot be changed: add another")
        super().save(*arguments, **options)


class Course(Row):
    """There is one."""

    title = models.TextField()
    time_zone = models.TextField(default="UTC")  # in which times are typed and shown
    url = models.TextField(blank=True)  # at which it was last served
    secret = models.TextField(default=new_secret)


class Role(models.TextChoices):
    INSTRUCTOR = "instructor"
    MARKER = "marker"
    STUDENT = "student"
    GUEST = "guest"  # came by the link of an open practice sheet


class Person(Row):
    role = models.TextField(choices=Role)
    student_id = models.TextField(blank=True)
    name = models.TextField(blank=True)
    email = models.TextField(blank=True)
    canvas_id = models.TextField(blank=True)
    section = models.TextField(blank=True)
    is_active = models.BooleanField(default=True)  # whoever leaves is kept, with their answers and decisions
    joined = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [UniqueConstraint(fields=["student_id"], condition=Q(role="student"), name="one_student_an_id")]

    def __str__(self) -> str:
        return self.name or self.student_id or self.email or self.role.capitalize()

    @property
    def is_instructor(self) -> bool:
        return self.role == Role.INSTRUCTOR

    @property
    def is_staff(self) -> bool:
        return self.role in (Role.INSTRUCTOR, Role.MARKER)

    @property
    def as_student(self) -> Student:
        from symopt.course.students import Student

        return Student(self.student_id or f"{self.role} {self.pk}", self.name, self.email, self.canvas_id, self.section)


class Link(Row):
    """Only `identity` touches links and sessions."""

    person = models.ForeignKey(Person, CASCADE, related_name="links")
    digest = models.CharField(max_length=64, unique=True)
    works_once = models.BooleanField()
    issued = models.DateTimeField(default=timezone.now)
    expires = models.DateTimeField(null=True)
    used = models.DateTimeField(null=True)  # for the first time


class Session(Row):
    person = models.ForeignKey(Person, CASCADE, related_name="sessions")
    digest = models.CharField(max_length=64, unique=True)
    expires = models.DateTimeField()


class Image(Fact):
    """A file that a sheet names. Replacing it makes a new row, so that editions keep theirs."""

    name = models.TextField()
    content = models.BinaryField()
    is_from_folder = models.BooleanField(default=False)


class Kind(models.TextChoices):
    PRACTICE = "practice"
    HOMEWORK = "homework"
    TEST = "test"


class Sheet(Row):
    slug = models.SlugField(max_length=80, unique=True)
    title = models.TextField()
    draft = models.TextField(blank=True)  # TOML, which need not be valid
    revision = models.PositiveIntegerField(default=0)  # of the draft: a save names the one that it started from
    edited = models.DateTimeField(default=timezone.now)
    images = models.ManyToManyField(Image, related_name="+")  # of the draft
    file_name = models.TextField(blank=True)  # within the course's folder, if it came from there
    file_text = models.TextField(blank=True)  # as it was last taken in
    edition = models.ForeignKey("Edition", SET_NULL, null=True, related_name="+")  # the latest; students see no other
    kind = models.TextField(choices=Kind, default=Kind.PRACTICE)
    opens = models.DateTimeField(null=True, blank=True)
    deadline = models.DateTimeField(null=True, blank=True)
    attempts = models.PositiveSmallIntegerField(null=True, blank=True)  # at each part of homework
    released = models.DateTimeField(null=True, blank=True)
    open_key = models.TextField(null=True, blank=True, unique=True)  # in the link that opens practice to anyone

    def __str__(self) -> str:
        return self.title


class KeptDraft(Row):
    """A text that another has displaced as a sheet's draft, or that came too late to become it."""

    sheet = models.ForeignKey(Sheet, CASCADE, related_name="kept_drafts")
    text = models.TextField()
    why = models.TextField()
    tab = models.CharField(max_length=64, blank=True)  # whose text it is, while that goes on being typed
    by = models.ForeignKey(Person, PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)


@lru_cache(maxsize=256)
def _parsed(edition: Edition, text: str) -> ParsedSheet:
    """The text is in the key because SQLite gives the id of a row that was rolled back to another."""
    from symopt.course.sheets.sheet import from_source
    from symopt.course.sheets.toml_text import table_of, with_plain_ends

    images = {image.name: bytes(image.content) for image in edition.images.all()}
    return from_source(json.dumps(table_of(with_plain_ends(text)), default=str), images=images)


class Edition(Fact):
    """A sheet as it was published."""

    sheet = models.ForeignKey(Sheet, PROTECT, related_name="editions")
    number = models.PositiveIntegerField()
    text = models.TextField()
    images = models.ManyToManyField(Image, related_name="+")
    questions = models.TextField(blank=True)  # `identity.Questions` as JSON; a JSON column would lose its order
    by = models.ForeignKey(Person, PROTECT, related_name="+")
    reason = models.TextField(blank=True)  # for a correction

    class Meta:
        constraints = [UniqueConstraint(fields=["sheet", "number"], name="one_edition_a_number")]

    @property
    def parsed(self) -> ParsedSheet:
        """For the service. It was checked before it was published."""
        return _parsed(self, self.text)


class Paper(Row):
    """One person's copy of a sheet. Whoever changes their draws or answers locks it."""

    sheet = models.ForeignKey(Sheet, PROTECT, related_name="papers")
    person = models.ForeignKey(Person, CASCADE, related_name="papers")
    extension = models.DateTimeField(null=True, blank=True)
    note = models.TextField(blank=True)  # on the attempt in an export

    class Meta:
        constraints = [UniqueConstraint(fields=["sheet", "person"], name="one_paper_a_person")]

    @property
    def deadline(self) -> datetime | None:
        """An extension never shortens the time."""
        return self.sheet.deadline and max(self.sheet.deadline, self.extension or self.sheet.deadline)


class Draw(Row):
    """One person's numbers for one exercise, also where it has none. Fresh numbers are the next round."""

    paper = models.ForeignKey(Paper, CASCADE, related_name="draws")
    exercise = models.TextField()
    round = models.PositiveIntegerField(default=1)
    values = models.JSONField(default=list)  # pairs of a name and its value
    hints = models.JSONField(default=dict)  # by part, how many have been shown
    solutions = models.JSONField(default=list)  # the parts whose solution has been shown
    order = models.JSONField(default=list)  # of the parts when they were answered, if the sheet's may be another

    class Meta:
        constraints = [UniqueConstraint(fields=["paper", "exercise", "round"], name="one_draw_a_round")]

    @property
    def variant(self) -> Variant:
        return tuple((name, value) for name, value in self.values)

    def in_order(self, parts: list[str]) -> list[str]:
        """In which one follows from another. A part that has come since keeps its place."""
        answered = (part for part in self.order if part in parts)
        return [next(answered) if part in self.order else part for part in parts]


class Answer(Row):
    """It is stored before it is acknowledged or marked. A later answer to the same part is a new row."""

    draw = models.ForeignKey(Draw, CASCADE, related_name="answers")
    part = models.TextField()  # its full id in the latest edition
    edition = models.ForeignKey(Edition, PROTECT, related_name="+")  # that the student saw
    number = models.PositiveIntegerField()  # among the answers to this part of this draw, from 1
    text = models.TextField(blank=True)
    reading = models.TextField(blank=True)  # the one that the student chose, where the text has several
    received = models.DateTimeField(default=timezone.now)
    counts = models.BooleanField(default=True)  # no later answer has taken its place
    mark = models.ForeignKey("Mark", SET_NULL, null=True, related_name="+")  # the latest; none while one is due
    export = models.ForeignKey("Export", PROTECT, null=True, related_name="answers")  # none if it was typed here
    doubt = models.TextField(blank=True)  # this and the next two are those of the export's `Cell`
    is_personal = models.BooleanField(default=False)
    channel = models.PositiveSmallIntegerField(default=0)

    class Meta:
        constraints = [
            UniqueConstraint(fields=["draw", "part", "number"], name="one_answer_a_number"),
            UniqueConstraint(fields=["draw", "part"], condition=Q(counts=True), name="one_answer_counts"),
        ]
        indexes = [models.Index(fields=["received"], condition=Q(mark=None, counts=True), name="unmarked_answers")]

    @property
    def cell(self) -> Cell:
        return Cell(self.text, self.doubt, self.is_personal, Channel(self.channel), self.reading)


class Mark(Fact):
    """What symopt found, before any decision. Marking again adds a row."""

    answer = models.ForeignKey(Answer, CASCADE, related_name="marks")
    edition = models.ForeignKey(Edition, PROTECT, related_name="+")  # whose key and policy it is by
    verdict = models.TextField()
    score = models.FloatField(null=True)  # none where a person must decide
    read_as = models.TextField(null=True)
    mistakes = models.JSONField(default=list)
    feedback = models.TextField(blank=True)
    explanation = models.TextField(blank=True)  # it may give the key away
    evidence = models.TextField(null=True)
    is_text_lost = models.BooleanField(default=False)


class Export(Row):
    """A file of answers from Moodle, Canvas or a form."""

    sheet = models.ForeignKey(Sheet, PROTECT, related_name="exports")
    name = models.TextField()
    content = models.BinaryField()
    by = models.ForeignKey(Person, PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)
    edition = models.ForeignKey(Edition, PROTECT, null=True, related_name="+")  # to which it was matched, once it is
    submissions = models.TextField(blank=True)  # `Submissions` as JSON, of all files so far: only one export has them
    attempt = models.TextField(default="last")  # that counts, of a student's several
    people = models.JSONField(default=dict)  # by each id in the file, the person's; none for somebody left out


class Decision(Fact):
    """A `record.Decision`, with who made it and when. They apply in the order of their ids."""

    sheet = models.ForeignKey(Sheet, PROTECT, related_name="decisions")
    part = models.TextField()
    variant = models.TextField(blank=True)
    fingerprint = models.TextField()
    answers = models.JSONField()
    students = models.JSONField()
    share = models.FloatField()
    reason = models.TextField()
    comment = models.TextField(blank=True)
    is_override = models.BooleanField(default=False)
    by = models.ForeignKey(Person, PROTECT, related_name="+")


class Likeness(Row):
    """What `Service.equal_groups` found for some answers. It only saves time."""

    digest = models.CharField(max_length=64, unique=True)
    places = models.JSONField()


class Event(Fact):
    """Any other act of the staff, such as a release, an extension or a replaced link."""

    sheet = models.ForeignKey(Sheet, CASCADE, null=True, related_name="events")
    by = models.ForeignKey(Person, PROTECT, related_name="+")
    what = models.TextField()
    reason = models.TextField(blank=True)


class Job(Row):
    """Long work in one server's thread, whose progress any server can show."""

    title = models.TextField()
    sheet = models.ForeignKey(Sheet, CASCADE, null=True, related_name="jobs")
    by = models.ForeignKey(Person, CASCADE, related_name="+")
    next_url = models.TextField()
    label = models.TextField(blank=True)
    done = models.PositiveIntegerField(default=0)
    total = models.PositiveIntegerField(default=0)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    heard = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    @property
    def problem(self) -> str:
        is_lost = not self.finished and timezone.now() - self.heard > JOB_SILENCE
        return "The server stopped before this was done. Start it again." if is_lost else self.error
