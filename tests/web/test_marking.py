"""Review, zeros, overrides, results and release, on answers that were typed on the site."""

import csv
import io
import json
import re
from datetime import UTC, datetime, timedelta

import pytest
from courses import new_student, publish
from django.db import connection
from django.test.utils import CaptureQueriesContext

from symopt.web import jobs
from symopt.web.marker import records
from symopt.web.models import Answer, Decision, Kind, Person
from symopt.web.student import marking, papers

SHEET = """title = "Bowls"

[[exercise]]
id = "bowl"
function = 'f(x) = (2x - 11)^2'
parts = [
  "derivative",
  "stationary",
  { ask = "choice", id = "shape", text = "It is", options = ["convex", "concave", "neither"], key = "a" },
  { ask = "manual", id = "why", text = "Why is that a minimum?", marks = 3, rubric = ["1 for the sign", "2 for why"] },
]
"""
PARTS = ["bowl.derivative", "bowl.stationary", "bowl.shape", "bowl.why"]
CLASS = {  # the derivative is 8x - 44, and it vanishes at 5.5
    "001": ["8x-44", "5,5", "a", "A square is never negative.\nHere it is <b>0</b>."],
    "002": ["4x-22", "5,5", "b", "It is."],
    "003": ["2(2x-11)", "11/2", "(A)", ""],
    "004": ["x^3", "five and a half", "a", ""],
}


def hand_in(sheet, person, part, text):
    draw = papers.draws_of(papers.paper_of(sheet, person))["bowl"]
    number = draw.answers.filter(part=part).update(counts=False) + 1
    Answer.objects.create(draw=draw, part=part, edition=sheet.edition, number=number, text=text)


def enrol(sheet, answers):
    for id, texts in answers.items():
        person = new_student(id, f"Student {id}")
        for part, text in zip(PARTS, texts, strict=False):
            if text:
                hand_in(sheet, person, part, text)
    marking.mark_due(sheet)


@pytest.fixture
def sheet(instructor):
    sheet = publish(instructor.person, "bowls", Kind.TEST, SHEET)
    enrol(sheet, CLASS)
    return sheet


def page(client, path):
    response = client.get(f"/mark/bowls/{path}")
    if response.status_code == 302:
        jobs.finish()
        response = client.get(response.url, follow=True)
    assert response.status_code == 200
    return response.content.decode()


def queue(client, path):
    found = re.search(r'<script id="queue"[^>]*>(.*?)</script>', page(client, path))
    return [",".join(map(str, marks)) for marks in json.loads(found[1])] if found else []


def stamps(markup):
    return re.findall(r'name="stamp" value="(\w+)"', markup)


def look(client, marks):
    """Opens a card, and gives the function that marks it."""
    (stamp,) = stamps(client.post("/mark/bowls/card", {"marks": marks}).json()["html"])

    def give(mark, **more):
        return client.post("/mark/bowls/settle", {"marks": marks, "stamp": stamp, "mark": mark, **more})

    return give


def scores(sheet, part):
    return [entry.score for entry in records.read(sheet, parts=[part]).settled]


def student(id):
    return Person.objects.get(student_id=id)


def override(client, id, part, mark, **more):
    stamp = stamps(page(client, f"students/{student(id).pk}"))[PARTS.index(part)]
    return client.post(f"/mark/bowls/students/{student(id).pk}/{part}", {"stamp": stamp, "mark": mark, **more})


def table(client, name):
    content = client.get("/mark/bowls/grade-book", {"file": name}).content.decode("utf-8-sig")
    return list(csv.reader(io.StringIO(content)))[1:]


def test_one_decision_settles_the_equal_answers_that_were_shown_and_no_other(sheet, marker):
    commas, words = queue(marker, "review")
    give = look(marker, commas)
    enrol(sheet, {"005": ["", "5,5"]})
    assert give("correct").status_code == 200
    assert scores(sheet, "bowl.stationary") == [1, 1, 1, None, None]
    assert len(queue(marker, "review")) == 2 and words in queue(marker, "review")
    assert records.waiting(sheet) == 4  # with the two essays


def test_an_answer_that_changed_since_it_was_shown_stops_the_decision(sheet, marker):
    give = look(marker, queue(marker, "review")[0])
    hand_in(sheet, student("002"), "bowl.stationary", "7,5")
    assert give("correct").status_code == 409
    assert not Decision.objects.exists()


def test_a_decision_does_not_reach_the_same_text_in_a_reading_chosen_later(sheet, marker):
    look(marker, queue(marker, "review")[0])("incorrect")
    hand_in(sheet, student("002"), "bowl.stationary", "5,5")
    Answer.objects.filter(mark=None).update(reading="5.5")
    assert [entry.decided is None for entry in records.read(sheet, parts=[PARTS[1]]).settled[:2]] == [False, True]


def test_two_markers_do_not_overwrite_each_other_unawares(sheet, marker, instructor):
    commas = queue(marker, "review")[0]
    first, second = look(marker, commas), look(instructor, commas)
    assert [first("correct").status_code, first("correct").status_code] == [200, 409]
    refused = second("incorrect")
    assert refused.status_code == 409 and "Mark Err has marked this" in refused.content.decode()
    assert look(instructor, commas)("0.5").status_code == 422
    assert look(instructor, commas)("0.5", reason="We agreed on half").status_code == 200
    assert scores(sheet, "bowl.stationary")[:2] == [0.5, 0.5]
    assert queue(marker, "decided") == [commas]
    for path in ("history", f"students/{student('001').pk}"):
        assert all(each in page(marker, path) for each in ("Mark Err", "Settled in review", "We agreed on half"))


@pytest.mark.parametrize("fields", [{"mark": "2"}, {"mark": "nan"}, {"mark": ""}, {"mark": "1", "reason": "a\0"}])
def test_a_bad_mark_is_refused(sheet, marker, fields):
    assert look(marker, queue(marker, "review")[0])(**fields).status_code == 400
    assert not Decision.objects.exists()


def test_equal_zeros_form_a_group_which_a_reason_overturns(sheet, marker):
    halves, cube = queue(marker, "zeros?part=bowl.derivative")
    assert [halves.count(","), cube.count(",")] == [1, 0]
    assert "Look at 2 answers" in page(marker, "parts/bowl.derivative")
    assert look(marker, halves)("0.5").status_code == 422
    look(marker, halves)("0.5", reason="Only the inner derivative is missing")
    assert scores(sheet, "bowl.derivative") == [1, 0.5, 0.5, 0]
    assert queue(marker, "zeros?part=bowl.derivative") == [cube]


def test_an_override_outranks_its_group_and_may_fill_a_blank(sheet, marker):
    commas = queue(marker, "review")[0]
    assert override(marker, "002", "bowl.stationary", "0", reason="Copied").status_code == 302
    look(marker, commas)("correct")
    assert scores(sheet, "bowl.stationary")[:2] == [1, 0]
    new_student("005", "Student 005")
    override(marker, "005", "bowl.why", "2", reason="Handed in on paper")
    assert scores(sheet, "bowl.why")[-1] == 2


def test_after_the_release_a_student_sees_the_comment_and_never_the_reason(sheet, instructor, client_of):
    override(instructor, "002", "bowl.why", "1", reason="Lazy", comment="Say why.")
    own = client_of(student("002"))
    assert "Say why." not in own.get("/sheets/bowls/").text
    instructor.post("/mark/bowls/release")
    shown = own.get("/sheets/bowls/").text
    assert "Say why." in shown and "Lazy" not in shown


def test_options_are_counted(sheet, marker):
    assert re.findall(r"</progress> (\d+)<", page(marker, "parts/bowl.shape")) == ["3", "1", "0"]


def test_the_grade_book_holds_only_final_totals(sheet, instructor):
    look(instructor, queue(instructor, "review")[0])("correct")
    look(instructor, queue(instructor, "review?part=bowl.why")[1])("1", comment="Say why.")
    sheet.papers.filter(person=student("003")).update(extension=datetime.now(UTC) + timedelta(days=2))
    before = page(instructor, "release")
    assert "3 students may still hand in" in before and "Student 003, until" in before and "could not mark" in before
    assert table(instructor, "moodle.csv") == []
    instructor.post("/mark/bowls/release")
    instructor.post("/mark/bowls/release")
    assert sheet.events.count() == 1
    ((address, total, feedback),) = table(instructor, "moodle.csv")
    assert (address, total) == ("002@example.org", "2") and "Say why." in feedback
    assert [row[-1] for row in table(instructor, "canvas.csv")] == ["2"]
    assert [row[-3:-1] for row in table(instructor, "marks.csv")] == [
        ["", "1 to review"],
        ["2", "final"],
        ["", "may still hand in"],
        ["", "1 to review"],
    ]


def test_no_page_has_a_query_for_each_student(sheet, instructor):
    def queries(path):
        page(instructor, path)
        with CaptureQueriesContext(connection) as made:
            page(instructor, path)
        return len(made)

    paths = ["", "review", "zeros", "decided", "students/", "parts/bowl.derivative", "history", "release"]
    look(instructor, queue(instructor, "review")[0])("correct")
    few = list(map(queries, paths))
    enrol(sheet, {f"1{id}{n}": texts for id, texts in CLASS.items() for n in range(3)})
    for marks in queue(instructor, "review?part=bowl.why"):
        look(instructor, marks)("2")
    assert list(map(queries, paths)) == few


def test_marking_by_keyboard(sheet, instructor, marker, visit):
    from playwright.sync_api import expect

    visitor = visit(instructor, "/mark/bowls/")
    browser = visitor.page

    def press(key, place):
        browser.keyboard.press(key)
        expect(browser.locator("#desk[aria-busy=false] #place")).to_contain_text(place)

    visitor.check("results")
    browser.get_by_role("main").get_by_role("link", name="Review").last.click()
    expect(browser.locator("#card")).to_contain_text("Answer of 2 students")
    visitor.check("review")
    press("x", "2 of 2, 1 left")
    press("k", "1 of 2, 1 left")
    press("c", "2 of 2, 1 left")
    look(marker, queue(marker, "review")[0])("incorrect")
    browser.keyboard.press("h")
    expect(browser.locator("#said")).to_contain_text("Mark Err has marked this")
    browser.keyboard.type("rRight, in words")
    browser.keyboard.press("Escape")
    press("h", "done, 0 left")
    assert scores(sheet, "bowl.stationary") == [1, 1, 1, 0.5]

    browser.goto("/mark/bowls/review?part=bowl.why")
    expect(browser.locator("#card")).to_contain_text("Here it is <b>0</b>.")
    browser.keyboard.type("wExcellent: 3 checks, j and k.")
    visitor.check("manual")
    browser.locator("#comment").press("Escape")
    press("3", "2 of 2, 1 left")
    browser.keyboard.type("m1.5")
    press("Enter", "done")
    essays = records.read(sheet, parts=["bowl.why"]).settled[:2]
    assert [(each.score, each.comment) for each in essays] == [(3, "Excellent: 3 checks, j and k."), (1.5, "")]

    browser.goto("/mark/bowls/zeros")
    expect(browser.locator("#card")).to_contain_text("2(2x-11)", timeout=30_000)
    browser.keyboard.press("h")
    expect(browser.locator("#reason")).to_be_focused()
    visitor.check("zeros")
    browser.keyboard.type("A slip")
    press("Enter", "2 of")
    assert scores(sheet, "bowl.derivative") == [1, 0.5, 0.5, 0]

    script = f"students/{student('001').pk}"
    for path in ("../", "parts/bowl.derivative", "parts/bowl.shape", "students/", script, "history", "release"):
        browser.goto(f"/mark/bowls/{path}")
        browser.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
        visitor.check(re.sub(r"[\W\d]+", "", path) + ("-script" if path == script else "-page"))
