"""Fills a folder with an invented course for `make serve`, once, and prints a student's link: FOLDER PORT."""

import shutil
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path

from symopt.web import startup

HERE = Path(__file__).parent
SHEETS = ("derivatives.toml", "authored/concepts.toml", "week/quiz.toml", "limits.toml")
# To the quiz, from all but the first student. a and b are their numbers, m is the mean and v the least value.
QUIZ_ANSWERS = (
    ("2(w-{a}) + 2(w-{b})", "w = {m}", "{v}"),
    ("(w-{a}) + (w-{b})", "{m}", "half of the squared gap"),
    ("2(w+{a}) + 2(w+{b})", "-{m}", "0"),
    ("4w - 2*{a} - 2*{b}", "{m}", "{m}"),
)
PROOFS = (
    "Both f and g at tx + (1-t)y are at most t h(x) + (1-t) h(y), and so their maximum is.",
    "Its second derivative is f'' or g'', which are positive.",
)


def publish(slug, by, **terms):
    from symopt.web.models import Edition, Sheet

    sheet = Sheet.objects.get(slug=slug)
    edition = Edition.objects.create(sheet=sheet, number=1, text=sheet.draft, by=by)
    Sheet.objects.filter(pk=sheet.pk).update(edition=edition, **terms)
    return Sheet.objects.get(slug=slug)


def fill(folder):
    from symopt.course.files import read_roster
    from symopt.web import intake
    from symopt.web.models import Course, Kind, Person, Role
    from symopt.web.student import answers, papers

    for name in SHEETS:
        shutil.copy(HERE / name, folder)
    intake.take_in(folder)
    Course.objects.update(title="Sample course")
    instructor, deadline = Person.objects.create(role=Role.INSTRUCTOR), datetime.now(UTC) + timedelta(days=30)
    _, *others = (
        Person.objects.create(role=Role.STUDENT, student_id=each.id, name=each.name, email=each.email)
        for each in read_roster(HERE / "week/roster.csv")
    )
    publish("derivatives", instructor, kind=Kind.PRACTICE)
    homework = publish("concepts", instructor, kind=Kind.HOMEWORK, attempts=2, deadline=deadline)
    quiz = publish("quiz", instructor, kind=Kind.TEST, deadline=deadline)
    for student, texts in zip(others, QUIZ_ANSWERS, strict=True):
        draw = papers.draws_of(papers.paper_of(quiz, student))["cost"]
        a, b = (int(value) for _, value in draw.variant)
        for part, text in zip(quiz.edition.parsed.graded, texts, strict=True):
            answers.store(draw, part, answers.Sent(text.format(a=a, b=b, m=(a + b) / 2, v=(b - a) ** 2 / 2)))
    for student, text in zip(others, PROOFS, strict=False):
        answers.store(
            papers.draws_of(papers.paper_of(homework, student))["convex"], "convex.manual", answers.Sent(text)
        )


def main(folder, port):
    startup.configure(folder, f"http://127.0.0.1:{port}")
    from django.db import transaction
    from django.http import HttpRequest

    from symopt.web import identity
    from symopt.web.models import Person, Role

    with startup.opened(), transaction.atomic():
        if not Person.objects.exists():
            fill(folder)
        for student in Person.objects.filter(role=Role.STUDENT, is_active=True).order_by("pk")[:1]:
            print(f"To be {student}, open this in a private window:", *identity.new_links(HttpRequest(), [student]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
