"""A student's journeys, in a real browser."""

from datetime import UTC, datetime

import pytest
from courses import PHONE, publish
from playwright.sync_api import expect

from symopt.web.models import Answer, Kind, Sheet
from symopt.web.student import marking

expect.set_options(timeout=60_000)
SHEET = """
[[exercise]]
id = "log"
function = "ln(x)/2 + a"
random = { a = "1..5" }
figure = { description = "A curve that rises ever more slowly.", window = [0, 4] }
parts = ["derivative"]

[[exercise]]
id = "ideas"
parts = [
  { ask = "choice", text = "Which are convex?", options = ['$x^2$', '$x^3$', '$e^x$'], key = ["a", "c"] },
  { ask = "true-false", text = "A sum of convex functions is convex.", key = true },
  { ask = "manual", text = "Prove it.", marks = 3 },
]
"""


@pytest.fixture
def set_as(instructor):
    return lambda kind, **fields: publish(instructor.person, kind.value, kind, SHEET, **fields)


def part_of(page, id):
    return page.locator(f'[id="{id}"]')


def counting():
    return dict(Answer.objects.filter(counts=True).values_list("part", "text"))


def test_practice_on_a_phone(visit, stranger, set_as):
    set_as(Kind.PRACTICE, open_key="key")
    guest = visit(stranger, "/sheets/open/key", viewport=PHONE)
    guest.check("open")
    guest.page.get_by_role("button", name="Start practising").click()
    part = part_of(guest.page, "log.derivative")
    part.get_by_role("textbox").fill("1/2x")
    part.get_by_role("button", name="close bracket").click()
    expect(part.locator("mark")).to_contain_text(")")
    part.get_by_role("button", name="Give me a hint").click()
    expect(part.get_by_role("heading")).to_have_text("Hint 1")
    expect(part.get_by_role("textbox")).to_have_value("1/2x)")
    expect(part.locator("mark")).to_be_visible()
    guest.check("fault")
    part.get_by_role("textbox").fill("1/2x")
    part.get_by_role("textbox").press("Enter")
    expect(part.get_by_role("status")).to_contain_text("Choose what you mean")
    part.get_by_role("radio", name="1/(2*x)").check()
    part.get_by_role("button", name="Check").dblclick()
    expect(part.locator(".outcome")).to_contain_text("1 of 1")
    guest.check("choice")
    part.get_by_role("button", name="Show the solution").click()
    expect(part.get_by_role("radio", name="1/(2*x)")).to_be_checked()
    guest.check("solution")
    assert Answer.objects.count() == 1


def test_a_test_over_a_bad_connection(visit, ada, set_as):
    set_as(Kind.TEST, deadline=datetime(2100, 1, 4, 23, 30, tzinfo=UTC))
    set_as(Kind.HOMEWORK)
    student = visit(ada, "/", timezone_id="Asia/Tokyo")
    page = student.page
    expect(page.locator("main")).to_contain_text("08:30")
    student.check("sheets")
    page.get_by_role("link", name="Test").click()
    formula, essay, choice = (part_of(page, id) for id in ("log.derivative", "ideas.manual", "ideas.choice"))
    for letter in "AC":
        choice.get_by_role("checkbox", name=f"({letter})").check()
    expect(choice.get_by_role("status")).to_have_text("Saved")

    page.route("**/log.derivative/answer", lambda route: (route.fetch(), route.abort()))  # only the reply is lost
    page.route("**/ideas.manual/answer", lambda route: route.abort())
    page.on("dialog", lambda dialog: dialog.accept())
    formula.get_by_role("textbox").fill("1/x")
    essay.get_by_role("textbox").fill("Add the two\ninequalities.")
    for part in (formula, essay):
        expect(part.get_by_role("status")).to_contain_text("Not saved yet")
    formula.get_by_role("textbox").fill("2/x")
    expect(page.locator("#tally h2")).to_have_text("1 of 4 saved")
    expect(page.locator("[data-state=unsaved] a")).to_have_text(["1", "2(c)"])
    expect(page.locator("[data-state=blank] a")).to_have_text(["2(b)"])
    student.check("offline")
    page.reload()
    expect(essay.get_by_role("textbox")).to_have_value("Add the two\ninequalities.")
    page.unroute_all(behavior="ignoreErrors")
    for part in (formula, essay):
        expect(part.get_by_role("status")).to_have_text("Saved")
    assert counting() == {
        "log.derivative": "2/x",
        "ideas.choice": "(A), (C)",
        "ideas.manual": "Add the two\ninequalities.",
    }
    expect(page.locator("#tally h2")).to_have_text("3 of 4 saved")
    assert Answer.objects.filter(part="log.derivative").count() == 2 and page.evaluate("localStorage.length") == 0

    marking.mark_due()
    Sheet.objects.update(released=datetime.now(UTC))
    page.reload()
    expect(page.locator("main")).to_contain_text("So far: 1 of 6")
    student.check("released")


def test_homework_on_two_devices_and_a_shared_one(visit, ada, bob, set_as):
    set_as(Kind.HOMEWORK)
    phone, laptop = (visit(ada, "/sheets/homework/") for _ in range(2))
    old, new = (part_of(each.page, "log.derivative") for each in (phone, laptop))
    new.get_by_role("textbox").fill("1/x")
    new.get_by_role("button", name="Check").dblclick()
    expect(new).to_contain_text("1 attempt left")
    old.get_by_role("textbox").fill("3/x")
    old.get_by_role("textbox").press("Enter")
    expect(old.get_by_role("status")).to_contain_text("A newer answer")
    assert counting() == {"log.derivative": "1/x"}
    old.get_by_role("textbox").press("Enter")
    expect(old).to_contain_text("No attempts left")
    expect(old.get_by_role("textbox")).to_be_hidden()

    new.get_by_role("textbox").fill("private")
    laptop.page.context.add_cookies(
        [{"name": n, "value": own.value, "url": laptop.page.url.rsplit("/sheets")[0]} for n, own in bob.cookies.items()]
    )
    new.get_by_role("textbox").press("Enter")
    expect(new.get_by_role("status")).to_contain_text("Not saved.")
    laptop.page.reload()
    expect(new.get_by_role("textbox")).to_have_value("")
    assert laptop.page.evaluate("localStorage.length") == 0 and counting() == {"log.derivative": "3/x"}
    phone.check("homework")
