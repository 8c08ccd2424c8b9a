"""Where students' answers, uploads and corrections meet."""

import pytest
from courses import new_student, publish
from web.test_student import Student
from web.test_uploads import CUBE, HEADER, proposal, take_in, upload

from symopt.course.service.service import Service
from symopt.web import jobs
from symopt.web.marker import records
from symopt.web.models import Answer, Draw, Kind, Person, Sheet
from symopt.web.student import answers, marking, papers
from symopt.web.teacher import corrections

SLIP = {"c.derivative": "3x^2-12", "c.stationary": "-2, 2"}  # wrong, and carried on rightly
REORDERED = CUBE.replace('"derivative", "stationary"', '"stationary", "derivative"')
ESSAY = '[[exercise]]\nparts = [{{ ask = "manual", text = "{}" }}]\n'


@pytest.fixture
def quiz(instructor):
    return lambda text=CUBE, kind=Kind.TEST: publish(instructor.person, "quiz", kind, text)


@pytest.fixture
def correct(instructor):
    def correct(text, **chosen):
        marking.mark_due()
        Sheet.objects.update(draft=text)
        instructor.post("/teach/sheets/quiz/correct", {f"anew:{place}": each for place, each in chosen.items()})
        jobs.finish()
        job = corrections.latest(Sheet.objects.get())
        instructor.post("/teach/sheets/quiz/apply", {"plan": job.pk, "reason": "a misprint"})
        assert Sheet.objects.get().edition.text == text, job.problem
        marking.mark_due()
        return job.result

    return correct


def hand_in(client, texts):
    student = Student(client, Sheet.objects.get())
    assert not any(student.send(part, text)["notice"] for part, text in texts.items())
    marking.mark_due()
    return student


def counted(column="score", student="001"):
    entries = records.read(Sheet.objects.get()).settled
    return {each.part: getattr(each, column) for each in entries if each.student == student and each.answer}


def test_follow_through_keeps_the_order_in_which_each_student_answered(quiz, correct, ada, bob):
    quiz()
    student = hand_in(ada, SLIP)
    assert not correct(REORDERED.replace('"c"', '"d"'))["changes"]
    assert not correct(f"invalid = 'zero'\n{REORDERED}")["changes"]
    assert counted() == {"c.derivative": 0, "c.stationary": 1}
    hand_in(bob, SLIP)
    assert counted(student="002") == {"c.derivative": 0, "c.stationary": 0}
    student.sheet.refresh_from_db()
    student.send("c.derivative", "3x^2-3")
    marking.mark_due()
    assert counted() == {"c.derivative": 1, "c.stationary": 0}


def test_a_new_spelling_or_id_gives_no_attempts_back(quiz, correct, ada):
    quiz(kind=Kind.HOMEWORK)
    student = hand_in(ada, {"c.derivative": "x"})
    correct(text := CUBE.replace("x^3 - 3x", "-3x + x^3"))
    assert not student.send("c.derivative", "2x")["notice"]  # from the page that was open
    correct(text.replace('"derivative"', '{ ask = "derivative", id = "slope" }'))
    assert "reload" in student.send("c.derivative", "3x")["error"]
    student.sheet.refresh_from_db()
    assert student.send("c.slope", "3x")["notice"] == "You have no attempts left."


def test_a_part_that_is_replaced_along_with_the_function_gets_no_old_answers(quiz, correct, ada):
    quiz()
    hand_in(ada, SLIP)
    correct(CUBE.replace("3x", "12x").replace('"stationary"', '"inflection"'))
    assert counted() == {"c.derivative": 1}


def test_essays_follow_their_words(quiz, correct, ada):
    why, how, when = map(ESSAY.format, ["Why?", "How?", "When?"])
    quiz(why + how)
    hand_in(ada, {"1.manual": "Because.", "2.manual": "So."})
    assert not correct(how + why)["choices"]
    assert counted("answer") == {"1.manual": "So.", "2.manual": "Because."}
    assert [each["place"] for each in correct(how + when, **{"2.manual": "yes"})["choices"]] == ["2.manual"]
    assert counted("answer") == {"1.manual": "So."}


def test_a_request_that_a_correction_overtakes_stores_nothing_for_the_old_question(quiz, correct, ada, bob):
    sheet = quiz(text := CUBE.replace("3x", "a x") + 'random = { a = "3..4" }\n')
    draw, paper = Student(ada, sheet).draw("c"), papers.paper_of(sheet, bob.person)
    correct(text.replace("3..4", "5..6"), c="yes")
    with pytest.raises(answers.NotSaved):
        answers.store(draw, "c.derivative", answers.Sent("3x^2-3", edition=sheet.edition_id))
    assert papers.draws_of(paper)["c"].variant[0][1] in "56"


def test_an_upload_follows_a_correction_and_a_late_file_joins_it(quiz, correct, instructor, ada, bob):
    quiz()
    first = HEADER + '001,,3x^2-12,"-2, 2"\n'
    take_in(instructor, "a.csv", first)
    correct(REORDERED.replace('"c"', '"d"') + CUBE.replace("x^3", "x^5"))
    assert counted() == {"d.derivative": 0, "d.stationary": 1}
    assert proposal(instructor, upload(instructor, "a.csv", first).url)["column-0"] == "d.derivative"
    assert not take_in(instructor, "a.csv", first + '002,,3x^2-27,"-3, 3"\n')
    assert counted() == counted(student="002") == {"d.derivative": 0, "d.stationary": 1}
    assert Answer.objects.count() == 4
    correct(CUBE.replace('"c"', '"d"').replace("3x", "12x") + CUBE.replace("x^3", "x^5"))
    assert counted() == {"d.derivative": 1, "d.stationary": 1}


def test_an_uploaded_answer_has_the_time_that_its_sheet_gives(quiz, instructor, ada, monkeypatch):
    quiz(f"seconds = 500\n{CUBE}")
    given, mark = set(), Service.mark_live
    monkeypatch.setattr(Service, "mark_live", lambda *own: given.add(own[-1] >= 500) or mark(*own))
    take_in(instructor, "a.csv", HEADER + "001,,x,0\n")
    assert given == {True}


def test_what_was_handed_in_elsewhere_cannot_be_changed_here(quiz, instructor, ada, bob):
    sheet = quiz()
    take_in(instructor, "a.csv", HEADER + "001,,x,0\n002,,,\n")
    assert Student(ada, sheet).send("c.derivative", "3x^2-3")["notice"] == "This sheet has closed."
    assert not Student(bob, sheet).send("c.derivative", "3x^2-3")["notice"]
    assert list(records.read(sheet).may_hand_in) == ["002"]


def test_a_row_given_to_the_wrong_student_leaves_them_no_address_or_id(quiz, instructor):
    quiz()
    wrong, right = new_student("001"), new_student("002")
    Person.objects.update(email="")
    take_in(instructor, "a.csv", "email,c.derivative\nbob@example.org,x\n", **{"student-0": wrong.pk})
    head = "name,id,sis_id,section,submitted,attempt,7: c.derivative,2.0,n correct,n incorrect,score\n"
    for person in (wrong, right):
        row = "Bob,92,,A,2026-02-02 09:00:00 UTC,1,x,0,0,1,0\n"
        assert not take_in(instructor, "b.csv", head + row, **{"student-0": person.pk})
    details = Person.objects.exclude(student_id="").order_by("student_id").values_list("email", "canvas_id")
    assert list(details) == [("", ""), ("", "92")]


def test_a_large_class_can_be_matched(quiz, instructor, ada):
    quiz()
    others = {f"student-{n}": "-" for n in range(1, 1100)}
    assert not take_in(instructor, "a.csv", HEADER + "001,,x,0\n" + "".join(f"{n},,x,0\n" for n in others), **others)


def test_a_script_opens_though_one_of_its_questions_cannot_be_asked(quiz, marker, ada):
    text = '[[exercise]]\nfunction = "1/(x-a)"\nrandom = { a = "1..2" }\nparts = [{ ask = "tangent", at = 2 }]\n'
    Draw.objects.create(paper=papers.paper_of(quiz(text), ada.person), exercise="1", values=[["a", "2"]])
    page = marker.get(f"/mark/quiz/students/{ada.person.pk}")
    assert page.status_code == 200 and "cannot be asked" in page.text
