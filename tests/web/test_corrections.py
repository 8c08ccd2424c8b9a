"""A correction says what it will do, and then does that, wholly or not at all."""

import pytest
from courses import QUIZ

from symopt.course.sheets.sheet import from_text
from symopt.web import jobs
from symopt.web.marker import records
from symopt.web.models import Answer, Decision, Draw, Paper, Sheet
from symopt.web.student import marking, papers
from symopt.web.teacher import corrections, editions

HERE = "/teach/sheets/homework/"
WRONG = "2w - 3"  # for a = 3, and right for w^2 - a w


@pytest.fixture(autouse=True)
def answered(homework, instructor, ada):
    """Ada has a = 3. Her derivative of the cost is wrong, and a marker has given it half."""
    paper = Paper.objects.create(sheet=homework, person=ada.person)
    cost = Draw.objects.create(paper=paper, exercise="cost", values=[["a", "3"]], hints={"cost.derivative": 1})
    cube = Draw.objects.create(paper=paper, exercise="cube")
    for draw, part, text in [(cost, "derivative", WRONG), (cost, "stationary", "3"), (cube, "derivative", "3x^2")]:
        Answer.objects.create(draw=draw, part=f"{draw.exercise}.{part}", edition=homework.edition, number=1, text=text)
    marking.mark_due(homework)
    decide(homework, instructor.person)


def decide(sheet, by):
    fingerprint = from_text(QUIZ).exercises[0].fingerprint("cost.derivative")
    place = {"part": "cost.derivative", "variant": "a = 3", "fingerprint": fingerprint}
    Decision.objects.create(sheet=sheet, **place, answers=[WRONG], students=["001"], share=0.5, reason="a slip", by=by)


def planned(client, text, **chosen):
    Sheet.objects.update(draft=text)
    client.post(f"{HERE}correct", {f"anew:{place}": answer for place, answer in chosen.items()})
    jobs.finish()
    job = corrections.latest(Sheet.objects.get())
    assert not job.problem
    assert "Nothing has changed yet" in client.get(f"{HERE}correct").text
    return job


def applied(client, job):
    page = client.post(f"{HERE}apply", {"plan": job.pk, "reason": "a misprint"}, follow=True)
    marking.mark_due(Sheet.objects.get())
    assert Answer.objects.count() == 3
    return page.text


def scores():
    return {each.part: each.score for each in records.read(Sheet.objects.get()).settled if each.answer}


def changes(job):
    return {each["part"]: (each["before"], each["after"], each["lapsed"]) for each in job.result["changes"]}


def test_all_follows_its_question_when_two_swap_ids_and_places(instructor):
    title, cost, cube = QUIZ.split("\n\n")
    cost = cost.replace('"cost"', '"cube"').replace('"derivative"', '{ ask = "derivative", id = "slope" }')
    job = planned(instructor, "\n\n".join([title, cube.replace('"cube"', '"cost"'), cost.replace("(w-a)", "(w - a)")]))
    assert not changes(job) and not job.result["marked_again"] and not job.result["choices"]
    assert "is published" in applied(instructor, job)
    assert scores() == {"cube.slope": 0.5, "cube.stationary": 1, "cost.derivative": 1}
    assert Draw.objects.values_list("values", "hints").get(exercise="cube") == ([["a", "3"]], {"cube.slope": 1})


def test_a_new_function_marks_again_as_it_said(instructor):
    job = planned(instructor, QUIZ.replace("(w-a)^2", "w^2 - a w"))
    assert changes(job) == {
        "cost.derivative": ("0.5 (incorrect)", "1 (correct)", "a slip"),
        "cost.stationary": ("1 (correct)", "0 (incorrect)", None),
    }
    assert scores() == {"cost.derivative": 0.5, "cost.stationary": 1, "cube.derivative": 1}
    applied(instructor, job)
    assert "is published" in applied(instructor, job)
    assert scores() == {"cost.derivative": 1, "cost.stationary": 0, "cube.derivative": 1}
    assert Sheet.objects.get().edition.number == 2


def test_new_marks_keep_a_decision(instructor):
    job = planned(instructor, QUIZ.replace('"derivative", "stat', '{ ask = "derivative", marks = 4 }, "stat'))
    assert changes(job) == {"cost.derivative": ("0.5 (incorrect)", "2 (incorrect)", None)}
    applied(instructor, job)
    assert scores()["cost.derivative"] == 2


@pytest.mark.parametrize(
    ("text", "chosen"),
    [
        (QUIZ.replace("(w-a)^2", "w^2 - a w"), {"cost": "yes"}),
        (QUIZ.replace("(w-a)", "(w-b)").replace("{ a =", "{ b ="), {"cost": "no"}),
        (QUIZ.replace("(w-a)^2", "w^2 - a w").replace('"cost"', '"other"'), {}),
        ("\n\n".join(QUIZ.split("\n\n")[::2]), {}),
    ],
)
def test_what_leaves_the_sheet_comes_back_whole(instructor, text, chosen):
    job = planned(instructor, text, **chosen)
    assert job.result["redrawn"][0]["people"] == ["Ada Byron (001)"]
    applied(instructor, job)
    assert scores() == {"cube.derivative": 1}
    papers.draws_of(Paper.objects.get())
    job = planned(instructor, QUIZ)
    assert changes(job)["cost.derivative"] == ("not on the sheet", "0.5 (incorrect)", None)
    applied(instructor, job)
    assert scores() == {"cost.derivative": 0.5, "cost.stationary": 1, "cube.derivative": 1}


def test_an_answer_is_not_marked_against_the_part_that_takes_its_place(instructor):
    applied(instructor, planned(instructor, QUIZ.replace('"stationary"', '"min"')))
    assert scores() == {"cost.derivative": 0.5, "cube.derivative": 1}


def test_numbers_that_are_ruled_out_stay(instructor):
    job = planned(instructor, QUIZ.replace("2..5", "4..5"))
    assert job.result["ruled_out"] == [{"exercise": "cost", "people": ["Ada Byron (001)"]}]
    assert not changes(job)


def test_no_student_is_left_with_a_question_that_cannot_be_asked(instructor):
    text = QUIZ.replace("(w-a)^2'", "1/(w-a)'").replace('"stationary"', '{ ask = "tangent", at = 3 }')
    assert "cannot be asked" in applied(instructor, planned(instructor, text))
    assert Sheet.objects.get().edition.number == 1


def test_a_plan_lapses_with_a_new_decision_or_draft(instructor, homework):
    job = planned(instructor, text := QUIZ.replace("x^3", "x^5"))
    decide(homework, instructor.person)
    assert "Nothing was changed" in applied(instructor, job)
    job = planned(instructor, text)
    Sheet.objects.update(draft=f"{text}\n")
    assert "Nothing was changed" in applied(instructor, job)
    assert Sheet.objects.get().edition.number == 1


def test_a_failure_midway_changes_nothing(instructor, monkeypatch):
    job, move = planned(instructor, QUIZ.replace('"cost"', '"loss"')), editions._move
    monkeypatch.setattr(editions, "_move", lambda *given: move(*given) or 1 / 0)
    with pytest.raises(ZeroDivisionError):
        applied(instructor, job)
    assert Sheet.objects.get().editions.count() == 1
    assert scores() == {"cost.derivative": 0.5, "cost.stationary": 1, "cube.derivative": 1}


def test_the_pages_of_a_course_under_way(instructor, bob, visit):
    planned(instructor, QUIZ.replace("(w-a)^2", "w^2 - a w"))
    v = visit(instructor, "/teach/")
    v.check("home")
    v.page.get_by_role("link", name="unpublished changes").click()
    v.check("correct")
    v.page.get_by_label("It is a new question").check()
    v.page.get_by_text("will draw again").wait_for()
    v.page.get_by_role("link", name="Students").click()
    v.check("students")
    with v.page.expect_download() as download:
        v.page.get_by_role("button", name="Make the file").click()
    assert download.value.path().read_text().count("/enter#") == 2
    v.page.goto(f"/teach/students/{bob.person.pk}/")
    v.page.locator("summary").click()
    v.check("student")
    v.page.get_by_role("link", name="Staff").click()
    v.check("staff")
