"""What students see, and how their answers are stored and marked."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from courses import QUIZ, publish
from django.db import connection
from django.utils import timezone

from symopt.course.service.service import Service
from symopt.web import limits, workers
from symopt.web.models import Answer, Decision, Draw, Edition, Kind, Mark, Paper, Person, Role, Sheet
from symopt.web.student import marking, papers
from symopt.web.student.turns import MOST_IN_LINE, Busy, Turns

HOUR = timedelta(hours=1)
CUBIC = '[[exercise]]\nid = "e"\nfunction = "x^3 - 12x"\nparts = ["derivative", "stationary"]\n'
HALF = '[[exercise]]\nid = "e"\nfunction = "ln(x)/2"\nparts = ["derivative"]\n'  # whose derivative is 1/(2x)


class Student:
    """Fills in a sheet's forms, as its script does."""

    def __init__(self, client, sheet):
        self.client, self.sheet, self.url = client, sheet, f"/sheets/{sheet.slug}/"
        self.page()

    def page(self):
        response = self.client.get(self.url)
        assert response.status_code == 200
        return response.content.decode()

    def draw(self, part):
        own = Draw.objects.filter(paper__person=self.client.person, paper__sheet=self.sheet)
        return own.filter(exercise=part.partition(".")[0]).latest("round")

    def post(self, part, action, accept="application/json", **fields):
        fields = {"draw": self.draw(part).pk} | fields
        return self.client.post(f"{self.url}{part}/{action}", fields, headers={"Accept": accept})

    def fields(self, part):
        return {"edition": self.sheet.edition_id, "after": self.draw(part).answers.filter(part=part).count()}

    def send(self, part, text, **fields):
        return self.post(part, "answer", text=text, **self.fields(part) | fields).json()

    def preview(self, part, text):
        return self.post(part, "preview", text=text).json()["reading"]

    def counting(self, part):
        return self.draw(part).answers.get(part=part, counts=True)

    def verdict(self, part):
        return self.counting(part).mark.verdict


def change(sheet, **fields):
    Sheet.objects.filter(pk=sheet.pk).update(**fields)


def correct(sheet, text):
    sheet.edition = Edition.objects.create(sheet=sheet, number=2, text=text, by=sheet.edition.by)
    sheet.save()
    Answer.objects.update(mark=None)


@pytest.fixture
def set_for(instructor, ada):
    return lambda kind, text, **fields: Student(ada, publish(instructor.person, "own", kind, text, **fields))


def test_only_published_sheets_that_have_opened_can_be_seen(ada, practice, homework, exam):
    change(exam, opens=timezone.now() + HOUR)
    change(homework, edition=None)
    page = ada.get("/sheets/").content.decode()
    assert "/sheets/practice/" in page and "Homework" not in page and "Opens" in page and "/sheets/exam/" not in page
    assert [ada.get(f"/sheets/{each}/").status_code for each in ("exam", "homework")] == [404, 404]


def test_a_student_keeps_their_numbers_and_is_marked_by_them(ada, homework):
    student = Student(ada, homework)
    a = int(dict(student.draw("cost").variant)["a"])
    student.page()
    assert Draw.objects.count() == 2
    assert "1 of 1" in student.send("cost.derivative", f"2w - {2 * a}")["parts"]["cost.derivative"]["outcome"]
    assert "right already" in student.send("cost.derivative", "w")["notice"]


def test_nobody_answers_with_the_draw_of_another(ada, bob, exam):
    own, other = Student(ada, exam), Student(bob, exam)
    fields = {"draw": own.draw("cube").pk, "text": "x", **own.fields("cube.derivative")}
    for action in ("preview", "answer", "solution", "hint"):
        assert other.post("cube.derivative", action, **fields).status_code == 404
    assert own.post("cost.derivative", "answer", **fields).status_code == 400
    assert not Answer.objects.exists()


def test_a_preview_is_typeset_or_points_at_the_fault(set_for):
    student = set_for(Kind.TEST, CUBIC)
    assert "<msup>" in student.preview("e.derivative", "3x^2")
    assert re.search(r"3x \+ <mark>.*\)</mark> 2", student.preview("e.derivative", "3x + ) 2"))
    assert "<script" not in student.preview("e.derivative", "<script>alert(1)</script>")
    assert "radio" not in student.preview("e.stationary", "(2,1)") and not student.preview("e.derivative", " ")


def test_a_preview_does_not_show_a_hidden_function(set_for):
    text = '[[exercise]]\nid = "e"\ntext = "A pen."\nfunction = "A(x) = x(977 - 2x)"\nhide = true\n'
    student = set_for(Kind.HOMEWORK, text + 'parts = ["value", "derivative"]')
    for part in ("e.value", "e.derivative"):
        for typed in ("A(x)", "A(1)", "y", "A'(x)", "1/2A(x)"):
            assert not re.search("97[57]", student.preview(part, typed))


@pytest.mark.parametrize(("reading", "verdict"), [("1/(2*x)", "correct"), ("(1/2)*x", "incorrect")])
def test_the_chosen_reading_is_marked_and_choosing_costs_nothing(set_for, reading, verdict):
    student = set_for(Kind.HOMEWORK, HALF)
    assert f'value="{reading}"' in student.preview("e.derivative", "1/2x")
    for text, chosen in (("1/2x", ""), ("1/2x", "1/(2*x) + 0"), ("1/(2x", ""), ("", "")):
        assert student.send("e.derivative", text, reading=chosen)["notice"]
    assert not Answer.objects.exists()
    student.send("e.derivative", "1/2x", reading=reading)
    assert (student.verdict("e.derivative"), student.counting("e.derivative").mark.read_as) == (verdict, reading)


def test_a_test_saves_any_text(set_for):
    student = set_for(Kind.TEST, HALF)
    for text, verdict in (("1/(2x", "invalid"), ("1/2x", "review"), ("", "blank"), ("1/(2x)\0", "correct")):
        assert not student.send("e.derivative", text)["notice"]
        marking.mark_due()
        assert student.verdict("e.derivative") == verdict
    assert "2,000 characters" in student.send("e.derivative", "x" * 2001)["notice"]


def test_a_test_tells_nothing_until_its_release(ada, bob, exam, monkeypatch):
    right, wrong = Student(ada, exam), Student(bob, exam)
    with monkeypatch.context() as patch:
        patch.delattr(Service, "mark_live")
        states = [right.send("cube.derivative", "3x^2"), wrong.send("cube.derivative", "4x^2")]
    assert json.dumps(states[0]["parts"]).replace("3x", "4x") == json.dumps(states[1]["parts"])
    marking.mark_due()
    assert wrong.client.get(f"{wrong.url}cube/marks").json() == states[1]
    for deadline in (timezone.now() + HOUR, timezone.now() - HOUR):
        change(exam, deadline=deadline)
        assert not re.search(r"(?i)\bcorrect|of 1|Total|So far", right.page() + wrong.page())
        for place, action in (("cube.derivative", "hint"), ("cube.derivative", "solution"), ("cost", "fresh")):
            assert wrong.post(place, action, hint=1).status_code == 403
    change(exam, released=timezone.now())
    assert "Total: <b>1</b> of 5" in right.page() and "The right answer" in wrong.page()


def test_a_decision_and_its_comment_wait_for_the_release(ada, marker, homework):
    student = Student(ada, homework)
    for text in ("One.", "Two.", "The slope keeps its sign."):  # an essay has no attempts
        student.send("cube.why", text)
    fingerprint = papers.fingerprints(homework.edition_id)["cube.why"]
    words = {"reason": "For us alone", "comment": "Nearly <all> there", "answers": [text], "students": ["001"]}
    Decision.objects.create(
        sheet=homework, part="cube.why", fingerprint=fingerprint, share=0.75, by=marker.person, **words
    )
    assert "Nearly" not in student.page()
    change(homework, released=timezone.now())
    page = student.page()
    assert "Nearly &lt;all&gt; there" in page and "1.5 of 2" in page and "For us alone" not in page


def test_the_same_answer_again_costs_nothing_and_an_old_one_replaces_nothing(set_for):
    student = set_for(Kind.HOMEWORK, CUBIC, attempts=3)
    for text, after in (("x", 0), ("x", 0), ("x", 1), ("2x", 1)):
        assert not student.send("e.derivative", text, after=after)["notice"]
    for text, after in (("x", 0), ("5x", 1)):
        assert "A newer answer" in student.send("e.derivative", text, after=after)["notice"]
    change(student.sheet, deadline=timezone.now())
    assert not student.send("e.derivative", "2x", after=1)["notice"]
    assert (Answer.objects.count(), student.counting("e.derivative").text) == (2, "2x")


def test_requests_at_once_cannot_beat_the_attempts(set_for, client_of):
    student = set_for(Kind.HOMEWORK, CUBIC)
    student.send("e.derivative", "x")
    others = [Student(client_of(student.client.person), student.sheet) for _ in range(3)]
    start = threading.Barrier(len(others))

    def send(n):
        start.wait()
        try:
            return others[n].send("e.derivative", f"{n + 5}x", after=1)["notice"]
        finally:
            connection.close()

    with ThreadPoolExecutor(len(others)) as threads:
        assert sorted(threads.map(send, range(3))) == ["", *["You have no attempts left."] * 2]
    assert Answer.objects.count() == 2


def test_solutions_wait_for_the_last_extension_or_the_release(ada, bob, homework):
    done, late = Student(ada, homework), Student(bob, homework)
    done.send("cube.derivative", "x")
    change(homework, deadline=timezone.now() - HOUR)
    Paper.objects.filter(person=bob.person).update(extension=timezone.now() + HOUR)
    assert "has closed" in done.send("cube.derivative", "3x^2")["notice"]
    assert done.post("cube.derivative", "solution").status_code == 403 and "right answer" not in done.page()
    change(homework, released=timezone.now())
    assert done.post("cube.derivative", "solution").status_code == 302 and "<h3>Solution" in done.page()
    assert not late.send("cube.derivative", "x")["notice"] and "right answer" not in late.page()
    assert late.post("cube.derivative", "solution").status_code == 403
    change(homework, released=None)
    Paper.objects.filter(person=bob.person).update(extension=timezone.now())
    assert "right answer" in late.page()


@pytest.mark.parametrize(("kind", "verdict"), [(Kind.HOMEWORK, "follow-through"), (Kind.TEST, "incorrect")])
def test_later_parts_are_marked_again_when_an_earlier_one_changes(set_for, kind, verdict):
    student = set_for(kind, CUBIC)
    steps = [("e.stationary", "1, -1"), ("e.derivative", "3x^2 - 3"), ("e.derivative", "3x^2 - 12")]
    for (part, text), expected in zip(steps, ["incorrect", "follow-through", verdict], strict=True):
        student.send(part, text)
        marking.mark_due()
        assert student.verdict("e.stationary") == expected


def test_an_answer_is_stored_first_and_marked_even_if_its_server_dies(set_for, monkeypatch):
    student = set_for(Kind.HOMEWORK, CUBIC)
    monkeypatch.setattr(marking, "mark_soon", lambda draw: None)
    assert student.send("e.derivative", "3x^2 - 12")["parts"]["e.derivative"]["is_due"]
    marking.mark_due()
    marking.mark_due()
    assert student.verdict("e.derivative") == "correct" and Mark.objects.count() == 1


def test_a_mark_that_was_overtaken_is_not_stored(set_for, monkeypatch):
    student, usual = set_for(Kind.TEST, CUBIC), Service.mark_live
    student.send("e.stationary", "1, -1")
    with monkeypatch.context() as patch:
        patch.setattr(
            Service,
            "mark_live",
            lambda *given, **options: student.send("e.derivative", "3x^2 - 3") and usual(*given, **options),
        )
        marking.mark_due()
    assert not Mark.objects.exists()
    marking.mark_due()
    assert student.verdict("e.stationary") == "follow-through"


def test_a_failure_holds_up_no_other_mark(ada, bob, exam, monkeypatch):
    first, second, usual = Student(ada, exam), Student(bob, exam), Service.mark_live
    first.send("cost.derivative", "w")
    second.send("cube.derivative", "3x^2")

    def mark_live(service, sheet, response, seconds):
        return usual(service, sheet, response, seconds) if response.exercise == "cube" else {}

    monkeypatch.setattr(Service, "mark_live", mark_live)
    with pytest.raises(KeyError):
        marking.mark_due()
    assert second.verdict("cube.derivative") == "correct"


def test_whoever_was_slow_is_marked_in_the_background(ada, bob, practice, monkeypatch):
    slow, other = Student(ada, practice), Student(bob, practice)
    with monkeypatch.context() as patch:
        patch.setattr(limits, "MARKING_SECONDS", 0)  # which stops no worker
        slow.send("cube.derivative", "x")
    due = [each.send("cube.derivative", "3x^2")["parts"]["cube.derivative"]["is_due"] for each in (slow, other)]
    marking.mark_due()
    assert due == [True, False] and slow.verdict("cube.derivative") == "correct"


def test_a_long_text_is_read_apart_from_the_rest(set_for, monkeypatch):
    student = set_for(Kind.TEST, CUBIC)
    monkeypatch.setattr(workers.service(), "read", None)
    assert "x + x + x" in student.preview("e.derivative", "x+" * 300 + "1")


def test_one_person_has_only_a_short_line():
    turns, refused = Turns(), threading.Event()

    def work(_):
        try:
            with turns.of(1):
                return refused.wait()
        except Busy:
            with turns.of(2):
                refused.set()
        return False

    with ThreadPoolExecutor(MOST_IN_LINE + 1) as threads:
        assert sum(threads.map(work, range(MOST_IN_LINE + 1))) == MOST_IN_LINE


def test_a_corrected_question_gives_attempts_back_and_refuses_an_old_page(set_for):
    student = set_for(Kind.HOMEWORK, CUBIC, attempts=1)
    old = student.sheet.edition_id
    student.send("e.derivative", "x")
    correct(student.sheet, CUBIC.replace("12", "27"))
    assert "has changed" in student.send("e.derivative", "3x^2 - 12", edition=old)["notice"]
    student.send("e.derivative", "3x^2 - 27")
    assert student.verdict("e.derivative") == "correct"


def test_an_answer_to_a_part_that_has_gone_stops_no_marking(ada, exam):
    student = Student(ada, exam)
    student.send("cube.why", "Because.")
    student.send("cube.derivative", "3x^2")
    correct(exam, QUIZ.replace('"why"', '"how"'))
    marking.mark_due()
    assert [student.verdict(each) for each in ("cube.why", "cube.derivative")] == ["review", "correct"]


def test_practice_has_hints_solutions_and_fresh_numbers(ada, practice):
    student = Student(ada, practice)
    assert "<h3>" not in student.page()
    for _ in range(2):
        student.post("cost.stationary", "hint", hint=1)
    assert re.findall("<h3>(.*?)</h3>", student.page()) == ["Hint 1"]
    student.post("cost.derivative", "solution")
    student.send("cost.derivative", "w")
    first = student.draw("cost")
    assert "<h3>Solution" in student.page()
    for fields in ({}, {"draw": first.pk}, {}, {}):  # the second is a double click
        student.post("cost", "fresh", **fields)
    assert sorted(each.values[0][1] for each in Draw.objects.filter(exercise="cost")) == ["2", "3", "4", "5"]
    assert "<h3>" not in student.page() and not Answer.objects.filter(counts=True).exists()
    assert "has changed" in student.send("cost.derivative", "2w", draw=first.pk, after=1)["notice"]


def test_a_rubric_is_in_no_solution(set_for):
    part = '{ ask = "manual", text = "Why?", solution = "By parts.", rubric = ["1 for the trick", "1 for care"] }'
    student = set_for(Kind.PRACTICE, f"[[exercise]]\nparts = [{part}]")
    student.post("1.manual", "solution")
    assert "By parts." in student.page() and not re.search("Rubric|trick", student.page())


def test_a_guest_has_only_the_practice_that_is_open(stranger, practice, homework):
    change(practice, open_key="k" * 20)
    change(homework, open_key="h" * 20)
    assert stranger.post(f"/sheets/open/{'h' * 20}").status_code == 404
    assert stranger.get(f"/sheets/open/{'k' * 20}").status_code == 200 and not Paper.objects.exists()
    assert b"Exercise 1" in stranger.post(f"/sheets/open/{'k' * 20}", follow=True).content
    assert Person.objects.filter(role=Role.GUEST).count() == 1 and b"Homework" not in stranger.get("/sheets/").content
    assert stranger.get("/sheets/homework/").status_code == 404
    change(practice, open_key=None)
    assert stranger.get("/sheets/practice/").status_code == 404


def test_plain_forms_work(set_for):
    student = set_for(Kind.HOMEWORK, HALF)
    fields = {"accept": "text/html", "text": "1/2x", **student.fields("e.derivative")}
    page = student.post("e.derivative", "answer", **fields).content.decode()
    assert 'value="1/2x"' in page and "Which do you mean?" in page and "Not saved." in page
    assert student.post("e.derivative", "answer", reading="1/(2*x)", **fields).url == "/sheets/own/#e.derivative"
    assert "1 of 1" in student.page()
