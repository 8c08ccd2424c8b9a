"""An ordinary week: edits after a handout, late files, two markers at once, and files that version 1 stored."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import ROOT, read_csv, write_csv

SHEET = """title = "Quiz"
[[exercise]]
id = "q"
function = 'c(w) = (w-3)^2 + (w-8)^2'
parts = ["derivative", { ask = "argmin", marks = 2 }]
"""
DRAWN = """[[exercise]]
id = "r"
function = 'c(w) = (w-a)^2'
random = { a = "1..99" }
parts = [{ ask = "derivative", at = 0 }, "argmin"]
"""
HEADER = ["student", "q.derivative", "q.argmin"]
RIGHT = ["4w-22", "11/2"]


@pytest.fixture(autouse=True)
def sheet(cli):
    Path("s.toml").write_text(SHEET)
    write_csv("class.csv", [["student", "name"], ["ann", "Ann Example"], ["bob", "Bob Example"]])


@pytest.fixture
def grade(cli):
    def run(*rows, options=(), name="a.csv", header=HEADER):
        return cli("grade", "s.toml", write_csv(name, [header, *rows]), "--out", "m", "--workers", 1, *options)

    return run


@pytest.fixture
def hand_out(cli):
    return lambda *options: cli("handout", "s.toml", "--roster", "class.csv", "--out", "p", "--format", "md", *options)


def edit(old, new, path="s.toml"):
    text = Path(path).read_text("utf-8")
    assert old in text
    Path(path).write_text(text.replace(old, new), "utf-8")


def totals(folder="m"):
    return {row[0]: row[-3] for row in read_csv(f"{folder}/marks.csv")[1:]}


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".lock"}


def groups(cli, *options):
    found = cli("review", "m", "--json", *options).json["groups"]
    return {" ".join(mark["student"] for mark in each["marks"]): each["group"] for each in found}


def numbers():
    return [re.findall(r"\(w - (\d+)\)", Path(f"p/{student}.md").read_text()) for student in ("ann", "bob")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('id = "r"', 'id = "renamed"'),
        ("c(w) = (w-a)^2", r"f(w) = \left(w - a\right)^{2}"),
        ("at = 0", 'at = "0.0", marks = 3, text = "Find the slope at 0."'),
        ("1..99", "1..500"),
        ("[[exercise]]", "[[exercise]]\nfunction = 'x^3'\nparts = ['min']\n[[exercise]]"),
    ],
)
def test_an_edit_that_leaves_the_mathematics_redraws_nothing(hand_out, old, new):
    Path("s.toml").write_text(DRAWN)
    hand_out()
    first = numbers()
    edit(old, new)
    assert hand_out().code == 0 and numbers() == first and first[0] != first[1]


@pytest.mark.parametrize(
    ("old", "new", "exercise", "words"),
    [
        ("(w-3)^2", "(w-4)^2", "q", "and is now 'c(w) = (w-4)^2 + (w-8)^2'"),
        ("(w-a)^2'", "(w-a)^2'\ndomain = 'w <= 100'", "r", "domain was not given"),
        ("at = 0", "at = 1", "r", "at was 0, and is now 1"),
        ('}, "argmin"]', '}, "min"]', "r", "ask was 'argmin', and is now 'min'"),
        ('"r"\nfunction = \'c(w) = ', '"new"\nfunction = \'c(w) = 2', "new", "takes the place of exercise r"),
    ],
)
def test_a_changed_question_stops_until_it_is_named(cli, grade, hand_out, old, new, exercise, words):
    Path("s.toml").write_text(SHEET + DRAWN)
    hand_out()
    first, papers = numbers(), contents("p")
    edit(old, new)
    for done in (hand_out(), grade(["ann", *RIGHT])):
        assert done.code == 2 and words in done.err and f"--accept {exercise}" in done.err
    assert words in cli("validate", "s.toml").out and contents("p") == papers and not Path("m").exists()
    assert grade(["ann", *RIGHT], options=["--accept", exercise]).code == 0
    assert hand_out().code == 0 and [own[-1] for own in numbers()] == [own[-1] for own in first]


def test_numbers_are_drawn_again_only_when_asked(grade, hand_out):
    Path("s.toml").write_text(DRAWN)
    hand_out()
    grade(["ann", numbers()[0][0]], header=["student", "r.argmin"])
    edit("1..99", "100..100")
    assert "--redraw r" in hand_out().err and numbers() != [["100"]] * 2
    write_csv("class.csv", [["student"], ["ann"]])
    hand_out("--redraw", "r")
    assert numbers() == [["100"]] * 2
    assert "now has a = 100" in grade(["bob", "100"], header=["student", "r.argmin"]).err


def test_an_id_that_passes_to_another_question_stops(grade, hand_out):
    first, second = (f"[[exercise]]\nfunction = '(x-{n})^2'\nparts = ['argmin']\n" for n in (1, 2))
    Path("s.toml").write_text(first + second)
    hand_out()
    Path("s.toml").write_text(second + first)
    assert "1.argmin was the id of another" in grade(["ann", 1, 2], header=["student", "1.argmin", "2.argmin"]).err


def test_a_folder_knows_its_sheet(cli, grade):
    grade(["ann", *RIGHT])
    before = contents("m")
    Path("next.toml").write_text(SHEET.replace("Quiz", "Resit"))
    assert "another sheet" in cli("grade", "next.toml", "a.csv", "--out", "m").err
    edit("w-3", "w-4")
    assert "another --out" in grade(["ann", "4w-24", "6"]).err and contents("m") == before
    assert "correct (1) -> incorrect (0)" in grade(["ann", *RIGHT]).out  # the same answers: a correction


def test_a_matching_and_decisions_follow_their_questions(cli, grade):
    header, row = ["student", "First", "Second"], ["ann", "4w-22", "0"]
    grade(row, header=header, options=["--in-order"])
    cli("override", "m", "ann", "q.argmin", "0.5")
    edit('"derivative", { ask = "argmin", marks = 2 }', '{ ask = "argmin", marks = 2, id = "where" }, "derivative"')
    edit('"q"', '"renamed"')
    assert grade(row, header=header, options=["--in-order"]).code == 2
    assert "Nothing changed" in grade(row, header=header).out and totals() == {"ann": "1.5"}


SLIP = ["ann", "4w-16", "4"]  # a wrong slope, and the point at which that slope is 0
IN_ORDER, REVERSED = '"derivative", { ask = "argmin", marks = 2 }', '{ ask = "argmin", marks = 2 }, "derivative"'


@pytest.mark.parametrize("first", ["handout", "grade"])
def test_follow_through_keeps_the_order_in_which_parts_were_asked(grade, hand_out, first):
    hand_out() if first == "handout" else grade(SLIP)
    edit(IN_ORDER, REVERSED)
    grade(SLIP)
    assert read_csv("m/marks.csv")[1][2:5] == ["2", "0", "2"]
    hand_out()  # for a late enrolment
    assert grade(SLIP).code == 0 and totals()["ann"] == "2"
    grade(SLIP, options=["--accept", "q"])
    assert totals()["ann"] == "0"


def test_taking_a_part_off_takes_no_follow_through_unasked(grade):
    grade(SLIP)
    edit('"derivative", ', "")
    assert "ann loses the follow-through in q.argmin" in grade(SLIP).err and totals() == {"ann": "2"}
    assert grade(SLIP, options=["--accept", "q"]).code == 0 and totals() == {"ann": "0"}
    edit("parts = [", 'parts = [{ ask = "derivative", marks = 0 }, ')
    assert grade(SLIP).code == 0 and totals() == {"ann": "2"}


def test_a_late_file_adds_to_the_class(grade):
    first = ["ann", *RIGHT], ["bob", "", ""]
    grade(*first)
    assert "Kept the answers of ann" in grade(["bob", *RIGHT], ["cat", "0", "5.5"], name="late.csv").out
    grade(["cat", "4w-22"], name="one-part.csv", header=HEADER[:2])
    edit("marks = 2", "marks = 4")
    grade(*first)
    assert totals() == {"ann": "5", "bob": "5", "cat": "5"}
    grade(*first, options=["--replace"])
    assert totals() == {"ann": "5", "bob": "0"} and not Path("m/feedback/cat.html").exists()


@pytest.mark.parametrize(("old", "new"), [("w-3", "w-4"), ("}]", '}, "min"]')])
def test_the_next_quiz_may_be_written_over_the_last(grade, old, new):
    grade(["ann", *RIGHT])
    edit('"Quiz"', '"Quiz 3"')
    assert grade(["ann", *RIGHT]).code == 0
    edit("Quiz 3", "Quiz 4")
    edit(old, new)
    assert "another sheet" in grade(["ann", *RIGHT]).err and totals() == {"ann": "3"}


@pytest.mark.parametrize(
    ("id", "column", "first", "alike", "other"),
    [("1", "name", "Ann B. Lee", "LEE, Ann", "Bob Lee"), ("Wei Wang", "email", "w1@x.edu", "W1@x.edu", "w2@x.edu")],
)
def test_a_late_file_replaces_no_answer_of_a_namesake(grade, id, column, first, alike, other):
    header = [*HEADER, column]
    grade([id, "0", "0", first], header=header)
    assert grade([id, *RIGHT, alike], header=header, name="again.csv").code == 0
    late = {"header": header, "name": "late.csv"}
    assert "their own id" in grade([id, "1", "1", other], **late).err and totals() == {id: "3"}
    assert grade([id, "1", "1", other], **late, options=["--same", f"{id}={id}"]).code == 0 and totals() == {id: "0"}


def test_the_roster_connects_an_id_in_one_file_with_an_address_in_another(cli, grade):
    write_csv("class.csv", [["student", "email"], ["001", "a@x.edu"], ["002", "b@x.edu"]])
    done = grade(["a@x.edu", "0", ""], ["2", "", ""], options=["--roster", "class.csv"])
    assert "Not on the roster: 2." in done.out
    cli("override", "m", "a@x.edu", "q.derivative", "0.5")
    grade(["001", "", "11/2"], name="late.csv")
    assert totals() == {"001": "2.5", "002": "", "2": "0"}


@pytest.mark.parametrize(("attempt", "total"), [("first", "0"), ("last", "3")])
@pytest.mark.parametrize("step", [1, -1])
def test_the_order_of_downloads_does_not_choose_the_attempt(grade, attempt, total, step):
    rows = [["ann", "0", "0", "2026-03-02 10:00"], ["ann", *RIGHT, "2026-03-03 09:00"]]
    for n, row in enumerate(rows[::step]):
        done = grade(row, header=[*HEADER, "Timestamp"], name=f"{n}.csv", options=["--attempt", attempt])
    assert totals() == {"ann": total} and ("Kept the answers of ann" in done.out) == ((step == 1) == (total == "0"))


def test_a_decision_follows_an_answer_to_its_owner(cli, grade):
    row = ["home@example.org", "4w-22", "0"]
    grade(row, options=["--roster", "class.csv"])
    cli("override", "m", "home@example.org", "q.argmin", "1")
    grade(row, options=["--same", "home@example.org=bob"])
    assert totals() == {"ann": "", "bob": "2"}


def test_a_folder_remembers_its_options(cli, grade, hand_out):
    hand_out("--variants", "who.json")
    write_csv("more.csv", [["student", "name"], ["cat", "Cat Example"]])
    grade(["ann", "0", "0"], options=["--with-keys", "--roster", "more.csv", "--variants", "who.json", "--column", "Q"])
    first = contents("m")
    os.remove("more.csv")
    os.chdir("p")
    cli("grade", "../s.toml", "../a.csv", "--out", "../m")
    os.chdir("..")
    assert {path.name for path, content in contents("m").items() if first[path] != content} <= {"record.json"}
    assert [row[1] for row in read_csv("m/marks.csv")[1:]] == ["Ann Example", "Cat Example", "Bob Example"]
    assert "11/2" in Path("m/feedback/ann.html").read_text()
    grade(["ann", "0", "0"], options=["--no-keys"])
    assert "11/2" not in Path("m/feedback/ann.html").read_text()


@pytest.mark.parametrize("name", ["m/marks.csv", "m/feedback/ann.html", "m/decisions.json", "p/ann.md"])
def test_an_edited_file_is_never_replaced(cli, grade, hand_out, name):
    def commands():
        if name.startswith("p/"):
            return [hand_out()]
        return [grade(["ann", "0", "0"]), cli("override", "m", "ann", "q.argmin", "1")]

    hand_out(), grade(["ann", *RIGHT])
    Path(name).write_text("extension agreed")
    before = contents("m") | contents("p")
    assert all(f"{Path(name)} would be replaced" in done.err for done in commands())
    assert contents("m") | contents("p") == before
    os.remove(name)
    assert all(done.code == 0 for done in commands()) and Path(name).exists()


def test_a_command_that_fails_does_not_apply_later(cli, grade):
    grade(["ann", *RIGHT])
    shutil.rmtree("m/feedback")
    Path("m/feedback").touch()
    assert "Nothing was changed" in cli("override", "m", "ann", "q.argmin", "0").err
    os.remove("m/feedback")
    assert grade(["ann", *RIGHT]).code == 0 and totals() == {"ann": "3"}


def test_commands_at_once_lose_nothing(grade):
    grade(*([f"s{n}", "", ""] for n in range(3)))
    commands = [["override", "m", f"s{n}", "q.argmin", "1"] for n in range(3)]
    commands += [["grade", "s.toml", write_csv(f"{n}.csv", [HEADER, [n, *RIGHT]]), "--out", "m"] for n in "xy"]
    running = [subprocess.Popen([sys.executable, "-m", "symopt", *each]) for each in commands]
    assert [each.wait() for each in running] == [0] * 5
    assert totals() == {"s0": "1", "s1": "1", "s2": "1", "x": "3", "y": "3"}


def test_a_decision_settles_what_was_shown(cli, grade):
    header = ["ID number", "Status", "Started", "Completed", "Response 1", "Response 2"]

    def download(*students):
        rows = ([name, state, "-", "-", "-", answer] for name, state, answer in students)
        return grade(*rows, header=header, options=["--in-order"])

    first = ("ann", "Finished", "5,5"), ("bob", "Never submitted", "5,5")
    download(*first)
    shown = groups(cli)
    cli("decide", "m", shown["bob"], "incorrect")
    assert list(groups(cli)) == ["ann"]
    download(*first, ("cat", "Finished", "w = 5,5"))
    assert "no group" in cli("decide", "m", shown["ann"], "correct").err
    cli("override", "m", "cat", "q.argmin", "1")
    assert "overrides stand for cat" in cli("decide", "m", groups(cli)["ann"], "correct").out
    download(*first, ("dan", "Finished", "5,5"), ("eve", "Finished", "w=5,5"))
    assert totals() == {"ann": "2", "bob": "0", "cat": "1", "dan": "2", "eve": ""}


def test_zeros_are_listed_in_groups_and_can_be_overturned(cli, grade):
    grade(["ann", "", "7"], ["bob", "", "6"], ["cat", "", "w = 12/2"], ["dan", "w", "11/2"], options=["--with-keys"])
    zeros = groups(cli, "--incorrect", "--part", "q.argmin")
    assert list(zeros) == ["bob cat", "ann"] and not groups(cli)
    cli("decide", "m", zeros["bob cat"], "1", "--reason", "our secret", "--comment", "Rounded <i>too</i> far.")
    assert totals() == {"ann": "0", "bob": "1", "cat": "1", "dan": "2"}
    assert list(groups(cli, "--incorrect")) == ["ann", "dan"]
    page = Path("m/feedback/bob.html").read_text()
    assert "Rounded &lt;i&gt;too" in page and "11/2" in page and "secret" not in page
    assert "Rounded &lt;i&gt;too" in Path("m/moodle.csv").read_text()


def test_a_part_that_a_person_marked_shows_the_right_answer(cli, grade):
    grade(["ann", "4w-22", "#NAME?"], options=["--with-keys"])
    assert "11/2" not in Path("m/feedback/ann.html").read_text()
    cli("decide", "m", groups(cli)["ann"], "incorrect")
    assert "11/2" in Path("m/feedback/ann.html").read_text()


def test_the_report_counts_one_mistake_across_variants(grade, hand_out):
    Path("s.toml").write_text(DRAWN)
    hand_out()
    (ann,), (bob,) = numbers()
    grade(["ann", f"-{ann}"], ["bob", f"-{bob}"], header=["student", "r.argmin"])
    assert re.search(r"2 ×</td><td>\s*<b>sign</b>", Path("m/report.html").read_text("utf-8"))


@pytest.fixture
def version_1(cli):
    """Written by the first version: a handout, grade --in-order --with-keys, two decisions and an override."""
    shutil.copytree(ROOT / "tests/data/version-1", "old")
    os.chdir("old")
    return {"ann": "4", "bob": "3.5", "cat": "", "dan": "2", "eve": ""}


def test_a_folder_of_version_1_is_marked_again_as_it_was(cli, version_1):
    edit("final,", "final,my note", "marks/marks.csv")
    edit('"drawn"', '"renamed"', "quiz.toml")
    before = contents("marks")
    assert [len(each["marks"]) for each in cli("review", "marks", "--json").json["groups"]] == [1]
    assert contents("marks") == before
    marks = cli("grade", "quiz.toml", "answers.csv", "--out", "marks", "--json").json["marks"]
    assert totals("marks") == version_1 and "Quiz 1 (9001)" in read_csv("marks/canvas.csv")[0]
    assert marks[0].keys() >= json.loads(before[Path("marks/marks.json")])["marks"][0].keys()
    assert "-18" in Path("marks/feedback/eve.html").read_text()
    with zipfile.ZipFile("marks/version-1.zip") as backup:
        assert {Path("marks", name): backup.read(name) for name in backup.namelist()} == before


def test_a_folder_of_version_1_takes_decisions_and_late_files(cli, version_1):
    cli("decide", "marks", "p53a13b0", "correct")
    late = write_csv("late.csv", [["student", "Q1", "Q2", "Q3"], ["eve", "2", "-18", "5.5"]])
    cli("grade", "quiz.toml", late, "--out", "marks")
    assert totals("marks") == version_1 | {"cat": "3", "eve": "4"}


def test_decisions_of_version_1_hold_without_their_record(cli, version_1):
    os.mkdir("fresh")
    shutil.copy("marks/decisions.json", "fresh")
    cli("grade", "quiz.toml", "answers.csv", "--out", "fresh", "--in-order")
    assert totals("fresh") == version_1


def test_a_decision_of_version_1_holds_where_symopt_now_has_a_verdict(cli, version_1):
    for name in ("answers.csv", "marks/record.json", "marks/decisions.json"):
        edit("w = 5,5", "w = 6", name)  # as if the first version had not been able to read it
    assert "where symopt now finds it incorrect" in cli("grade", "quiz.toml", "answers.csv", "--out", "marks").out
    assert totals("marks") == version_1


def test_a_handout_of_version_1_keeps_its_numbers(cli, version_1):
    edit("(w-a)", "(w+a)", "quiz.toml")
    assert "--accept drawn" in cli("handout", "quiz.toml", "--roster", "roster.csv", "--out", "p").err
    edit("(w+a)", "(w-a)", "quiz.toml")
    edit('"drawn"', '"renamed"', "quiz.toml")
    cli("handout", "quiz.toml", "--roster", "roster.csv", "--out", "p", "--format", "md")
    assert numbers() == [["5", "3", "8"], ["6", "3", "8"]]
