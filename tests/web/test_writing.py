"""Writing, validating and publishing a sheet."""

import io
import tomllib
from datetime import UTC, datetime, timedelta

import pytest
from courses import QUIZ
from django.core.files.uploadedfile import SimpleUploadedFile
from lxml import html
from PIL import Image

from symopt.course.service.workers import Limits
from symopt.web import jobs
from symopt.web.models import Course, Job, Kind, Sheet
from symopt.web.teacher import drafts

HERE = "/teach/sheets/quiz/"
FIGURE = QUIZ + 'figure = { image = "figures/tank.png", description = "A tank" }'


@pytest.fixture
def draft():
    return Sheet.objects.create(slug="quiz", title="quiz", draft=QUIZ)


def png(colour):
    Image.new("RGB", (4, 4), colour).save(content := io.BytesIO(), "png")
    return SimpleUploadedFile("tank.png", content.getvalue())


def saved(client, text, revision, **more):
    return client.post(f"{HERE}save", {"text": text, "revision": revision, **more}).json()["revision"]


def previewed(client, **query):
    while not (found := client.get(f"{HERE}preview", query).json()).get("is_whole", True):
        pass
    return found


def submitted(client, url, **fields):
    """With the hidden fields of the page before, as a browser would. A caution is confirmed if `confirms` is given."""
    confirms, page = fields.pop("confirms", False), client.get(url)
    for _ in range(1 + confirms):
        hidden = {}
        for field in html.fromstring(page.content).xpath("//main//input[@type='hidden']"):
            hidden.setdefault(field.name, []).append(field.value)
        page = client.post(url, hidden | fields)
    return page


def test_a_new_sheet_holds_its_title_as_text(instructor):
    for _ in range(2):
        instructor.post("/teach/new", {"title": 'Quiz "1" \\ <b>'})
    assert [each.slug for each in Sheet.objects.order_by("pk")] == ["quiz-1-b", "quiz-1-b-2"]
    assert tomllib.loads(Sheet.objects.last().draft)["title"] == 'Quiz "1" \\ <b>'
    assert "<b>" not in instructor.get("/teach/").text


def test_no_text_is_lost_to_a_second_editor(instructor, draft):
    assert saved(instructor, "first", 0, tab="a") == saved(instructor, "first", 0, tab="a") == 1
    assert saved(instructor, "sec", 0, tab="b") is saved(instructor, "second", 0, tab="b") is None
    assert (Sheet.objects.get().draft, draft.kept_drafts.get().text) == ("first", "second")
    assert saved(instructor, "second", 0, tab="b", insists="") == 2
    assert (Sheet.objects.get().draft, draft.kept_drafts.get().text) == ("second", "first")
    instructor.post(f"{HERE}files", {"files": SimpleUploadedFile("a.toml", b"\xef\xbb\xbfthird\r\n")})
    assert instructor.get(f"{HERE}download").content == b"third\n"
    instructor.post(f"{HERE}restore", {"kept": draft.kept_drafts.get(text="first").pk})
    assert Sheet.objects.get().draft == "first"
    assert {each.text for each in draft.kept_drafts.all()} == {"second", "third\n"}


def test_the_preview_shows_any_variant_and_a_mistake_its_line(instructor, draft):
    paper, keys = (previewed(instructor, view=view, **{"cost.a": "4"})["html"] for view in ("paper", "keys"))
    answers = [each.text_content() for each in html.fromstring(keys).xpath("//*[@class='answer']")]
    assert 'class="answer' not in paper
    assert answers[1].strip(" .").endswith("4")
    saved(instructor, QUIZ.replace("x^3", "x^^3"), 0)
    assert previewed(instructor)["line"] == 11


def test_a_slow_sheet_is_stopped_in_its_worker(instructor, draft, monkeypatch):
    monkeypatch.setattr(drafts, "READING_LIMITS", Limits(0.001, 1000))
    saved(instructor, QUIZ.replace('"2..5" }', '"1..99999" }\nrequire = "sin(a) > 0"'), 0)
    assert "time limit" in previewed(instructor)["problem"]


def test_an_edition_keeps_its_image(instructor):
    instructor.post("/teach/new", {"files": [SimpleUploadedFile("quiz.toml", FIGURE.encode()), red := png("red")]})
    assert "data:image/png" in previewed(instructor)["html"]
    submitted(instructor, f"{HERE}publish", kind="practice", confirms=True)
    assert drafts.is_published(Sheet.objects.get())
    instructor.post(f"{HERE}files", {"files": png("blue")})
    assert Sheet.objects.get().edition.parsed.images == {"figures/tank.png": red.file.getvalue()}
    assert not drafts.is_published(Sheet.objects.get())
    refused = instructor.post(f"{HERE}files", {"files": SimpleUploadedFile("tank.png", b"<svg>")}, follow=True)
    assert "not a whole PNG" in refused.text


def test_validation_is_of_one_draft(instructor, draft):
    saved(instructor, QUIZ.replace("(w-a)^2", "(a-2) w^2 + w"), 0)
    instructor.post(f"{HERE}validate")
    jobs.finish()
    assert "With a = 2: it has no point" in instructor.get(f"{HERE}validate").text
    assert "Validation found something" in submitted(instructor, f"{HERE}publish", kind="test").text
    saved(instructor, QUIZ, 1)
    assert "has changed since" in instructor.get(f"{HERE}validate").text
    instructor.post(f"{HERE}validate")
    jobs.finish()
    assert (Job.objects.last().result["keys"], Job.objects.last().result["count"]) == (10, 0)
    assert submitted(instructor, f"{HERE}publish", kind="test").status_code == 302
    assert Sheet.objects.get().edition.text == QUIZ


def test_only_the_draft_that_was_seen_is_published(instructor, draft):
    digest = drafts.digest(draft)
    saved(instructor, "title = 3", 0)
    assert "has changed since" in instructor.post(f"{HERE}publish", {"kind": "test", "digest": digest}).text
    assert "has a mistake" in submitted(instructor, f"{HERE}publish", kind="test").text
    assert not Sheet.objects.get().edition


def test_times_are_typed_in_the_zone_of_the_course(instructor, homework):
    Course.objects.update(time_zone="America/New_York")
    url, terms = "/teach/sheets/homework/publish", {"kind": "homework", "attempts": 2}
    submitted(instructor, url, **terms, deadline="2099-07-01T23:59")
    assert Sheet.objects.get().deadline == datetime(2099, 7, 2, 3, 59, tzinfo=UTC)
    assert 'value="2099-07-01T23:59"' in instructor.get(url).text
    assert "may be ambiguous" in submitted(instructor, url, **terms, deadline="2030-11-03T01:30").text
    assert "Check the year" in submitted(instructor, url, **terms, deadline="9999-12-31T23:59").text
    assert "Homework needs this" in submitted(instructor, url, **terms).text


@pytest.mark.parametrize(
    "terms",
    [
        {"kind": "practice"},
        {"kind": "homework", "attempts": 1, "deadline": "2099-01-01T00:00"},
        {"kind": "homework", "attempts": 1, "deadline": "2020-01-01T00:00"},
    ],
)
def test_a_test_gives_nothing_away_until_that_is_confirmed(instructor, exam, terms):
    assert "cannot be taken back" in submitted(instructor, "/teach/sheets/exam/publish", **terms).text
    assert Sheet.objects.get().kind == Kind.TEST
    submitted(instructor, "/teach/sheets/exam/publish", **terms, confirms=True)
    assert Sheet.objects.get().kind == terms["kind"]


def test_a_sheet_that_becomes_a_test_is_neither_open_nor_released(instructor, practice):
    Sheet.objects.update(open_key="key", released=datetime.now(UTC) - timedelta(days=1))
    submitted(instructor, "/teach/sheets/practice/publish", kind="test", is_open="on")
    assert Sheet.objects.values_list("kind", "open_key", "released").get() == ("test", None, None)
    assert instructor.post("/teach/sheets/practice/delete", {"revision": 0}).status_code == 404


def test_from_an_empty_course_to_published_homework(instructor, visit):
    v = visit(instructor, "/teach/", timezone_id="Europe/Berlin")
    page = v.page
    v.check("home-empty")
    page.get_by_label("Its title").fill("Quiz")
    page.get_by_role("button", name="Start writing").click()
    page.get_by_label("Keys").check()
    page.locator(".card:nth-child(3) .answer").nth(1).wait_for(timeout=90_000)
    v.check("write")

    other = visit(instructor, HERE).page
    page.context.set_offline(True)
    page.get_by_label("Draft").fill(QUIZ.replace("x^3", "x^^3"))
    page.get_by_text("no connection").wait_for()
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("about:blank")
    page.context.set_offline(False)
    page.goto(HERE)
    page.get_by_role("button", name="Line 11").click()
    v.check("write-mistake")
    other.get_by_label("Draft").fill(QUIZ)
    other.get_by_role("button", name="Go on with mine").click()
    other.get_by_text("Saved", exact=True).wait_for()

    page.get_by_role("button", name="Validate").click()
    page.get_by_text("keys are proved").wait_for(timeout=90_000)
    v.check("validate")
    page.get_by_role("link", name="Go on to publish").click()
    page.get_by_label("Homework:").check()
    page.get_by_label("Deadline", exact=True).fill("2099-01-01T12:00")
    v.check("publish")
    page.get_by_role("button", name="Publish").click()
    page.get_by_text("It is published").wait_for()
    sheet = Sheet.objects.get()
    assert (sheet.title, sheet.kind, sheet.attempts, sheet.edition.text) == ("Slopes", "homework", 3, QUIZ)
