"""Class files, rosters and grade-book uploads, through the command line."""

import datetime
import html
from pathlib import Path
from urllib.parse import quote

import odfdo
import pytest
from conftest import read_csv, write_csv
from openpyxl import Workbook
from quizzes import HEADER, MOODLE, RANDOM, SHEET, verdicts

from symopt.course.cells import Cell
from symopt.course.files import read_export, read_roster
from symopt.evidence import InputError
from symopt.grading.channels import Channel


@pytest.fixture(autouse=True)
def sheet(cli):
    Path("s.toml").write_text(SHEET)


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
    assert [row[:3] for row in read_csv("m/canvas.csv")[1:]] == [["Doe, A", "", "s1"]]


@pytest.mark.parametrize("date", ["5/2/26", "05.02.26", "5-2-2026", "2026/5/2"])
def test_dates_in_any_locale_go_to_review(cli, date):
    done = cli("grade", "s.toml", write_csv("a.csv", [HEADER, ["a", "", date]]), "--json")
    assert verdicts(done) == {"a": ["blank", "review"]}


def cells_of(path):
    """Each student's cells, in the order of the columns."""
    export = read_export(Path(path))
    return {s.student.id: [s.cells.get(q, Cell()) for q in export.questions] for s in export.scripts}


def write_html(path, rows, header_tag="th"):
    tags = [header_tag] + ["td"] * len(rows)
    lines = ("".join(f"<{tag}>{html.escape(c)}</{tag}>" for c in row) for tag, row in zip(tags, rows, strict=False))
    Path(path).write_text(f"<!DOCTYPE html><html><body><table><tr>{'</tr><tr>'.join(lines)}</tr></table>", "utf-8")
    return path


def write_xlsx(path, rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    book.save(path)
    return path


def write_ods(path, rows):
    document, table = odfdo.Document("spreadsheet"), odfdo.Table("Responses")
    for row in rows:
        table.append_row(own := odfdo.Row(), clone=False)
        for cell in row:
            own.append_cell(cell if isinstance(cell, odfdo.Cell) else odfdo.Cell(cell))
    document.body.clear()
    document.body.append(table)
    document.save(path)
    return path


ESSAY = Channel.FLATTENS_SCRIPTS
CANVAS_TEXT = Channel.CUTS_AT_TAGS | Channel.FLATTENS_SCRIPTS


def test_moodles_html_keeps_answers_whole():
    write_html("m.html", [MOODLE, attempt("ann", "007", 10, "0<η<1/3 &amp;", "<2x,6y>")])
    assert cells_of("m.html") == {"007": [Cell("0<η<1/3 &amp;", channel=ESSAY), Cell("<2x,6y>", channel=ESSAY)]}


def test_a_page_that_is_cut_off_or_saved_by_a_spreadsheet_is_refused(cli):
    rows = [MOODLE, attempt("ann", "1", 10, "4w+10", "-5/2")]
    Path("cut.html").write_text(Path(write_html("m.html", rows)).read_text().partition("/2<")[0])
    for name in ("cut.html", write_html("saved.html", rows, header_tag="td")):
        assert "Download it again" in cli("grade", "s.toml", name, "--in-order").err


@pytest.mark.parametrize(("name", "write"), [("m.csv", write_csv), ("m.xlsx", write_xlsx), ("m.ods", write_ods)])
def test_moodles_other_downloads_lose_text(name, write):
    found = cells_of(write(name, [MOODLE, attempt("ann", "007", 10, "1", ""), attempt("bob", "8", 10, "-", "'-1")]))
    (cut, lost), (blank, guarded) = found["007"], found["8"]
    assert cut == Cell("1", channel=Channel.STRIPS_TAGS | ESSAY) and blank == Cell() and guarded.text == "-1"
    assert "as an HTML table" in lost.doubt and lost.is_personal


@pytest.mark.parametrize(
    ("stripped", "is_lost"), [("ans1: 0", [True, True]), ("ans1: 01 [score]; prt1: # = 1 | t", [False, True])]
)
def test_a_stack_input_that_may_have_been_eaten_is_no_blank(stripped, is_lost):
    whole = "Seed: 1; ans1: 1 [score]; ans2: 2 [score]; prt1: # = 1 | t"
    rows = [attempt("ann", "1", 10, whole), attempt("bob", "2", 10, f"Seed: 1; {stripped}")]
    assert [bool(cell.doubt) for cell in cells_of(write_csv("m.csv", [MOODLE[:-1], *rows]))["2"]] == is_lost


def test_what_a_spreadsheet_did_to_an_ods_is_noticed():
    rows = [HEADER, ["a", odfdo.Cell(-2.5, formula="of:=-5/2"), datetime.date(2026, 5, 2)], [7, 0, -0.333333333]]
    found = cells_of(write_ods("a.ods", rows))
    assert "a formula" in found["a"][0].doubt and "a date" in found["a"][1].doubt
    assert [(cell.text, cell.channel) for cell in found["7"]] == [
        ("0", Channel.DIRECT),
        ("-0.333333333", Channel.EVALUATES),
    ]


@pytest.mark.parametrize("name", ["a.ods", "a.xlsx"])
def test_a_damaged_workbook_gets_a_message(cli, name):
    Path(name).write_text("student,sq.derivative\n")
    assert "it is damaged" in cli("grade", "s.toml", name).err


def test_a_carriage_return_in_a_workbook():
    assert cells_of(write_xlsx("a.xlsx", [HEADER, ["a", "1_x000D_\n=1", "w_x0041_"]]))["a"] == [
        Cell("1\r\n=1"),
        Cell("w_x0041_"),
    ]


@pytest.mark.parametrize("state", ["In progress", "Overdue", "Never submitted"])
def test_an_unfinished_attempt_has_no_total_and_no_upload(cli, state):
    rows = [["B", "S", "7", "b@example.edu", state, "-", "-", "-", "-"], attempt("ann", "1", 10, "-", "-")]
    done = cli("grade", "s.toml", write_html("m.html", [MOODLE, *rows]), "--in-order", "--json", "--out", "o")
    unfinished, empty = done.json["students"]
    assert unfinished["total"] is None and state in unfinished["note"] and empty["total"] == 0
    assert [row[:2] for row in read_csv("o/moodle.csv")[1:]] == [["ann@example.edu", "0"]]


def canvas(question, *answers):
    header = ["name", "id", "section", "submitted", f"101: {question}", "1.0", "n correct", "n incorrect", "score"]
    return write_csv("c.csv", [header, *([f"S{n}", n, "A", "", text, 0] for n, text in enumerate(answers, 11))])


def image(latex, prefix="LaTeX: ", query="?scale=1"):
    """As JavaScript's encodeURIComponent, twice."""
    return f"[{prefix}{latex}] (/equation_images/{quote(quote(latex, '()!*'), '()!*')}{query})"


@pytest.mark.parametrize(
    ("written", "text", "channel"),
    [
        ("-1", "-1", CANVAS_TEXT),
        ("", "", CANVAS_TEXT),
        (image(r"3\left(x+1\right)^2"), r"3\left(x+1\right)^2", Channel.DIRECT),
        (image("[0,1)"), "[0,1)", Channel.DIRECT),
        (image(r"(x+1)\,x", prefix="", query=""), r"(x+1)\,x", Channel.DIRECT),
        (f"[1,2] (or {image('(a)')}{image('+b')})", "[1,2] (or (a)+b)", CANVAS_TEXT),
        (r"\(2x\,e^x\)", r"\(2x\,e^x\)", CANVAS_TEXT),
        (r"(2\,x, y)", r"(2\,x, y)", CANVAS_TEXT),
        (r"(1\,-2)", "(1,-2)", CANVAS_TEXT | Channel.ESCAPES_COMMAS),
    ],
)
def test_canvas_cells(written, text, channel):
    (cell,) = cells_of(canvas("Why?", written))["11"]
    assert (cell.text, cell.channel, cell.doubt) == (text, channel, "")


@pytest.mark.parametrize("written", ["[work.png] (/users/1/files/2/preview)", image("x", query="") + "+(1)"])
def test_a_canvas_picture_that_cannot_be_read_needs_a_person(written):
    assert cells_of(canvas("Why?", written))["11"][0].doubt


def test_canvas_blanks_are_shown_with_a_sample(cli):
    answers = canvas("The slope is [slope], and it vanishes at [where].", "-5/2,4w+10")
    for options in ([], ["--in-order"]):
        assert "101 [blank 1]  ->  sq.derivative  such as -5/2" in cli("grade", "s.toml", answers, *options).err
    done = cli("grade", "s.toml", answers, "--map", "1=sq.stationary", "--map", "2=sq.derivative", "--json")
    assert verdicts(done) == {"11": ["correct", "correct"]}


def test_blanks_are_taken_in_order_only_if_the_answers_bear_that_out(cli):
    text = "The slope is [slope], and it vanishes at [where]."
    done = cli("grade", "s.toml", canvas(text, "-5/2,4w+10", "4w+10,-5/2"), "--in-order")
    assert done.code == 2 and "another order" in done.err
    done = cli("grade", "s.toml", canvas(text, "-5/2,4w+10", "4w+10,-5/2", "10+4w,-2.5"), "--in-order", "--json")
    assert verdicts(done) == {"11": ["incorrect"] * 2, "12": ["correct"] * 2, "13": ["correct"] * 2}


def test_a_column_of_nameless_blanks_can_be_split(cli):
    answers = canvas("The slope is , and it vanishes at .", r"4w+10,-2.5\,-5/2", r"4w\,10", "4w+10")
    assert "--map 'COLUMN=PART,PART'" in cli("grade", "s.toml", answers, "--in-order").err
    cli("grade", "s.toml", answers, "--map", "101=sq.derivative,sq.stationary", "--out", "o")
    found = verdicts(cli("grade", "s.toml", answers, "--out", "o", "--json"))
    assert found == {"11": ["correct"] * 2, "12": ["review"] * 2, "13": ["review"] * 2}


def test_a_renamed_canvas_column_is_still_a_question():
    path = Path(canvas("Why?", "1"))
    path.write_text(path.read_text().replace("101: Why?", "sq.derivative"))
    assert read_export(path).questions == ["sq.derivative"]


def test_a_grade_books_columns_may_come_in_any_order():
    book = [["Quiz (9)", "ID", "Student"], ["Manual Posting", "", ""], [10, "", "Points Possible"], ["", 11, "Doe, A"]]
    (student,) = read_roster(Path(write_csv("book.csv", book)))
    assert (student.id, student.canvas_id, student.name) == ("11", "11", "Doe, A")


def test_new_quizzes_is_refused_by_name(cli):
    rows = [["Name", "ID", "Submitted", "ItemID", "ItemType", "sq.derivative"], ["A", 1, "", 5, "essay", "w"]]
    assert "New Quizzes" in cli("grade", "s.toml", write_csv("c.csv", rows)).err


@pytest.mark.parametrize("sis", [True, False])
def test_a_canvas_upload_changes_only_the_marks_that_we_have(cli, sis):
    book = [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Quiz (9)"],
        ["", "", "", "", "", "Manual Posting"],
        ["    Points Possible", "", "", "", "", "10.00"],
        ["Doe, A", "11", "s1", "doe", "A", ""],
        ["Roe, B", "12", "s2", "roe", "A", "EX"],
    ]
    roster = write_csv("book.csv", book if sis else [row[:2] + row[3:] for row in book])
    done = cli(
        "grade", "s.toml", canvas("[a] [b]", "4w+10,-5/2"), "--in-order", "--roster", roster, "--out", "o", "--json"
    )
    assert [each["total"] for each in done.json["students"]] == [3, None]
    assert [(row[1], row[-1]) for row in read_csv("o/canvas.csv")[1:]] == [("11", "3")]


def test_microsoft_forms_own_columns_are_no_questions():
    own = ["ID", "Start time", "Completion time", "Email", "Name", "Grade posted time"]
    rows = [[*own, "Points of inflection?", "Points - Points of inflection?"], [1, "", "", "a@example.edu", "A", "", 1]]
    assert read_export(Path(write_xlsx("f.xlsx", rows))).questions == ["Points of inflection?"]


def responses(*times):
    return [[time, "a@example.edu", f"answer {n}", "same"] for n, time in enumerate(times)]


FORM = ["Timestamp", "Email Address", "sq.derivative", "sq.stationary"]


@pytest.mark.parametrize(
    ("earlier", "later"),
    [
        ("2026/03/02 9:05:00 AM EST", "2026/03/02 1:40:00 PM EST"),
        ("2026/03/02 9:05:00 AM GMT+5:30", "2026/04/01 9:00:00 AM GMT+5:30"),
        ("2026/03/07 9:05:00 PM EST", "2026/03/08 9:00:00 AM EDT"),
        ("13/03/2026 9:00:00", "01/04/2026 8:00:00"),
        ("3/13/2026 9:00:00", "4/1/2026 8:00:00"),
        ("2 March 2026  9:00 AM", "10 March 2026  8:00 AM"),
    ],
)
def test_the_time_chooses_the_attempt(earlier, later):
    rows = responses(earlier, later)
    for order in (rows, rows[::-1]):
        path = Path(write_csv("g.csv", [FORM, *order]))
        chosen = [read_export(path, which).scripts[0].cells["sq.derivative"] for which in ("first", "last")]
        assert chosen == [Cell("answer 0"), Cell("answer 1")]


@pytest.mark.parametrize(
    "times",
    [
        ("2 mars 2026 9h00", "2 mars 2026 9h30"),
        ("2026-03-02 9:00", ""),
        ("9:00", "10:00"),
        ("2/3/2026 9:00", "2/3/2026 9:00"),
        ("2/3/2026 9:00", "3/2/2026 9:00"),
        ("2026/11/01 1:40:00 AM EDT", "2026/11/01 1:10:00 AM EST"),
    ],
)
def test_row_order_never_chooses_the_attempt(times):
    differing, same = cells_of(write_csv("g.csv", [FORM, *responses(*times)]))["a@example.edu"]
    assert "do not show which is the last" in differing.doubt and same == Cell("same")


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ([["Student", "Student ID", "q"], ["Wei Wang", 1, "1"], ["Wei Wang", 2, ""]], "two different students"),
        ([["student", "q"], ["Wei Wang", "1"], ["Wei Wang", ""]], "two students with one name"),
        ([["student", "q"], ["1.23457E+11", "1"]], "has rounded the id"),
        ([["student", "q"], [1234567890123450000, "1"]], "has rounded the id"),
        ([["student", "q"], ["a", "1"], ["Sum", "1"]], "looks like a summary"),
    ],
)
@pytest.mark.parametrize("read", [read_export, read_roster])
def test_students_who_cannot_be_told_apart(read, rows, words):
    with pytest.raises(InputError, match=words):
        read(Path(write_xlsx("a.xlsx", rows)))


def test_a_row_of_totals_is_no_student():
    rows = [["name", "student", "q"], ["Total", "s1", "1"], ["", "TOTAL:", "1"], ["Average", "", "1"]]
    assert list(cells_of(write_csv("a.csv", rows))) == ["s1"]


def test_a_column_that_numbers_the_rows_makes_no_second_student():
    rows = [["id", "student", "part", "answer"], [1, "a", "sq.derivative", "w"], [2, "a", "sq.stationary", "1"]]
    assert cells_of(write_csv("a.csv", rows)) == {"a": [Cell("w"), Cell("1")]}


def test_a_confirmed_matching_holds_when_parts_are_reordered(cli):
    grade = ["grade", "s.toml", write_csv("a.csv", [["student", "A", "B"], ["a", "4w+10", "-5/2"]]), "--out", "o"]
    assert cli(*grade, "--in-order").code == cli(*grade, "--in-order").code == 0
    parts = '"derivative"', '{ ask = "stationary", marks = 2 }'
    Path("s.toml").write_text(SHEET.replace(", ".join(parts), ", ".join(parts[::-1])))
    assert "'A' was confirmed as sq.derivative" in cli(*grade, "--in-order").err
    assert verdicts(cli(*grade, "--json")) == {"a": ["correct", "correct"]}
    assert "correct" not in verdicts(cli(*grade, "--map", "A=sq.stationary", "--in-order", "--json"))["a"]
