"""Class files, rosters and grade-book uploads, through the command line."""

import datetime
from pathlib import Path

import pytest
from conftest import read_csv, write_csv
from openpyxl import Workbook

SHEET = """title = "Quiz"
[[exercise]]
id = "sq"
function = 'c(w) = (w+2)^2 + (w+3)^2'
parts = ["derivative", { ask = "stationary", marks = 2 }]
"""


RANDOM = """[[exercise]]
id = "r"
function = 'c(w) = w^2 - 2a w'
random = { a = "1..500" }
parts = ["argmin"]
"""


HEADER = ["student", "sq.derivative", "sq.stationary"]


MOODLE = [
    "Last name",
    "First name",
    "ID number",
    "Email address",
    "Status",
    "Started",
    "Completed",
    "Response 1",
    "Response 2",
]


@pytest.fixture(autouse=True)
def sheet(cli):
    Path("s.toml").write_text(SHEET)


def verdicts(done):
    found = {}
    for mark in done.json["marks"]:
        found.setdefault(mark["student"], []).append(mark["verdict"])
    return found


def attempt(name, number, minute, *answers):
    return [name, "A", number, f"{name}@example.edu", "Finished", "", f"2 February 2026  9:{minute} AM", *answers]


def test_moodle(cli):
    rows = [
        ["A", "S", "007", "a@example.edu", "Finished", "-", "2 March 2026  1:00 PM", "'=4w+10", "'-5/2"],
        ["A", "S", "007", "a@example.edu", "Finished", "-", "2 March 2026  9:00 AM", "4w", "-"],
        ["B", "S", "7", "b@example.edu", "In progress", "-", "-", "4w+10", "-"],
        ["C", "S", "8", "c@example.edu", "-", "-", "-", "-", "-"],
    ]
    refused = cli("grade", "s.toml", write_csv("m.csv", [MOODLE, *rows]))
    assert refused.code == 2 and "Response 1  ->  sq.derivative" in refused.err
    found = verdicts(cli("grade", "s.toml", "m.csv", "--in-order", "--json", "--out", "o"))
    assert found == {"007": ["correct"] * 2, "7": ["review", "blank"], "8": ["blank"] * 2}
    assert [row[:2] for row in read_csv("o/moodle.csv")[1:]] == [["a@example.edu", "3"]]
    assert verdicts(cli("grade", "s.toml", "m.csv", "--json", "--out", "o", "--attempt", "first"))["007"] == [
        "incorrect",
        "blank",
    ]


def test_stack_inputs_are_columns(cli):
    cell = "Seed: 1; ans1: 4*w+10*%e^0 [score]; ans2: -5/2 [valid]; prt1: # = 1 | prt1-1-T"
    write_csv("m.csv", [MOODLE[:-1], ["A", "S", "1", "a@example.edu", "Finished", "-", "-", cell]])
    assert verdicts(cli("grade", "s.toml", "m.csv", "--in-order", "--json")) == {"1": ["correct"] * 2}


def test_canvas(cli):
    header = [
        "name",
        "id",
        "sis_id",
        "section",
        "submitted",
        "attempt",
        "11: The\nslope",
        "1.0",
        "12: The point",
        "1.0",
        "n correct",
        "n incorrect",
        "score",
    ]
    image = r"[LaTeX: -\frac{5}{2}] (/equation_images/-%255Cfrac%257B5%257D%257B2%257D?scale=1)"
    rows = [
        ["A", 91, "a", "X", "", 2, "4w+10", 0, image, 0],
        ["A", 91, "a", "X", "", 1, "w", 0, "0", 0],
        ["B", 92, "b", "X", "", 1, r"4\,w+10", 0, r"-2.5\, -2.5", 0],
    ]
    done = cli(
        "grade",
        "s.toml",
        write_csv("c.csv", [header, *rows]),
        "--map",
        "11:=sq.derivative",
        "--map",
        "2=sq.stationary",
        "--json",
        "--out",
        "o",
    )
    assert verdicts(done) == {"a": ["correct", "correct"], "b": ["review", "correct"]}
    assert read_csv("o/canvas.csv")[1:] == [["A", "91", "a", "", "X", "3"]]


def test_forms_and_damaged_cells(cli):
    rows = [["2/3/2026 9:00:00", " A@Example.edu", "4w", ""], ["2/3/2026 9:05:00", "a@example.edu", "#NAME?", "2-May"]]
    write_csv(
        "g.csv",
        [["Timestamp", "Email Address", "Slope (sq.derivative)", "sq.stationary: where?"], *rows],
        delimiter=";",
    )
    assert verdicts(cli("grade", "s.toml", "g.csv", "--json")) == {"a@example.edu": ["review"] * 2}
    book, now = Workbook(), datetime.datetime(2026, 2, 3)
    book.active.append(["ID", "Start time", "Completion time", "Email", "Name", "Slope", "Points - Slope", "Name"])
    book.active.append([1, now, now, "a@example.edu", "A", "4w+10", 0, -2.5])
    book.active.append([2, now, now, "b@example.edu", "B", "=4*w+10", 0, datetime.date(2026, 5, 2)])
    book.save("f.xlsx")
    assert verdicts(cli("grade", "s.toml", "f.xlsx", "--in-order", "--json")) == {
        "a@example.edu": ["correct"] * 2,
        "b@example.edu": ["review"] * 2,
    }


def test_a_line_that_names_nobody_is_no_student(cli):
    Path("r.toml").write_text(RANDOM)
    Path("class.csv").write_text("student\nann\n```\n")
    assert (
        "row 3: the column 'student' names no student"
        in cli("handout", "r.toml", "--roster", "class.csv", "--out", "p").err
    )


def test_two_students_with_one_id_are_not_merged(cli):
    rows = [attempt("ann", "0", 10, "1", "1"), attempt("bob", "0", 20, "1", "1")]
    done = cli("grade", "s.toml", write_csv("m.csv", [MOODLE, *rows]), "--in-order")
    assert done.code == 2 and "row 3: two different students have the id '0'" in done.err


def test_one_missing_id_renames_nobody_else(cli):
    rows = [attempt("ann", "007", 10, "1", "1"), attempt("bob", "", 20, "1", "1")]
    done = cli("grade", "s.toml", write_csv("m.csv", [MOODLE, *rows]), "--in-order", "--json")
    assert list(verdicts(done)) == ["007", "bob@example.edu"]


def test_a_canvas_grade_book_as_the_roster(cli):
    book = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"],
        ["Points Possible", "", "", "", ""],
        ["Doe, A", "11", "s1", "doe", "A"],
        ["Student, Test", "99", "", "abc", "A"],
    ]
    answers = write_csv("a.csv", [HEADER, ["s1", "1", "1"]])
    cli("grade", "s.toml", answers, "--roster", write_csv("book.csv", book), "--out", "m")
    assert [row[:3] for row in read_csv("m/canvas.csv")[1:]] == [["s1", "", "s1"]]


@pytest.mark.parametrize("date", ["5/2/26", "05.02.26", "5-2-2026", "2026/5/2"])
def test_dates_in_any_locale_go_to_review(cli, date):
    done = cli("grade", "s.toml", write_csv("a.csv", [HEADER, ["a", "", date]]), "--json")
    assert verdicts(done) == {"a": ["blank", "review"]}
