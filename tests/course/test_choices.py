import csv
import json

import pytest

from symopt.course.cells import Cell
from symopt.course.files.canvas import _text_or_blank
from symopt.course.gradescope.submission import submitted
from symopt.course.service import solutions
from symopt.course.service.examiner import examiner_of
from symopt.course.sheets.sheet import from_table
from symopt.evidence import InputError
from symopt.grading.channels import Channel

KINDS = ["a local minimum", "a saddle", "a local maximum"]
FORMULAS = ["$x^2$", "$x^3$", "$e^x$", r"$\ln x$"]
PUNCTUATED = ["convex, not strictly", "concave; bounded", "smooth and even", "$(1, 2)$"]
MOODLE_CSV = Channel.STRIPS_TAGS | Channel.FLATTENS_SCRIPTS


def exercise_of(part, **more):
    return from_table({"exercise": [{"id": "q", "parts": [{"id": "p", "text": "Which?", **part}], **more}]}).exercises[
        0
    ]


def verdict(part, cell, **more):
    exercise = exercise_of(part, **more)
    cell = Cell(cell) if isinstance(cell, str) else cell
    return examiner_of(exercise, "q.p", exercise.variants[0]).mark(cell)[1].verdict


def choice(options, key):
    return {"ask": "choice", "options": options, "key": key}


@pytest.mark.parametrize(
    ("options", "key", "expected", "answers"),
    [
        (KINDS, "b", "correct", ["b", "(B)", "b)", "B.", "a saddle", "Saddle", "option b", "b) a saddle", "Answer: b"]),
        (KINDS, "b", "incorrect", ["a", "c) a local maximum", "a, b", "a local minimum"]),
        (KINDS, "b", "review", ["a) a saddle", "not b", "a or b", "2"]),
        (KINDS, "b", "invalid", ["d"]),
        (FORMULAS, ["a", "c"], "correct", ["a, c", "c and a", "AC", r"\(e^{x}\); \(x^2\)", "x², exp(x)", "x^2;e^x;"]),
        (FORMULAS, ["a", "c"], "incorrect", ["a", "a, b, c", "x^2; ln(x)"]),
        (["$O(h)$", "$O(h^2)$"], "a", "review", ["o(h)"]),
        (["saddle", "minimum"], "b", "correct", ["a minimum"]),
        (["$b$", "$a$", "$c$"], "a", "review", ["a", "B"]),
        (["$b$", "$a$", "$c$"], "a", "correct", ["(a)", "$b$", "option a"]),
        ([r"$a \cdot b$", "$a + b$"], "a", "review", ["ab"]),
        (["True", "False"], "a", "review", ["T"]),
        (KINDS, "b", "correct", ["b\u200b"]),
        (["odd", "even", "a and b"], "c", "review", ["a and b"]),
        ([2, 1, "- 1", "3."], "a", "incorrect", ["1", "-1", "3"]),
        (["$AB$", "$A+B$"], "a", "review", ["B*A"]),
        (["1", "2", "1, 2"], "c", "correct", ["1, 2"]),
        (["1", "2", "1, 2"], ["c"], "review", ["1, 2"]),
        (PUNCTUATED, ["a", "b", "c"], "correct", [s.join(PUNCTUATED[2::-1]) for s in ("; ", ", ", ";", "\n")]),
        (PUNCTUATED, ["a", "d"], "correct", [_text_or_blank(r"convex\, not strictly,(1\, 2)", False)]),
        (["1", "2", "1, 2"], ["c"], "correct", [_text_or_blank(r"1\, 2", False)]),
        (FORMULAS, "b", "correct", [Cell("x3", channel=MOODLE_CSV)]),
        (["$x<1$", "$x$", "$x>1$"], "b", "review", [Cell("x", channel=MOODLE_CSV)]),
        (["$x<1$", "$x$", "$x>1$"], "c", "correct", [Cell("x>1", channel=MOODLE_CSV)]),
    ],
)
def test_a_choice_is_read_by_letters_or_words_and_never_guessed(options, key, expected, answers):
    assert [verdict(choice(options, key), each) for each in answers] == [expected] * len(answers)


def test_true_or_false():
    answers = ["True", "T", "yes", "It is true.", "F", "No", "not true", "true if f is smooth", ""]
    found = [verdict({"ask": "true-false", "key": True}, each) for each in answers]
    assert found == [*["correct"] * 4, *["incorrect"] * 3, "review", "blank"]


def test_options_have_the_students_numbers_and_equal_ones_are_found():
    part, random = choice(["${a}x$", "$x + x$", "none"], "a"), {"a": "2..3"}
    exercise = exercise_of(part, random=random)
    two, three = (solutions.solution(exercise, "q.p", each, False, None) for each in exercise.variants)
    assert "(A) 2x and (B)" in two.faults[0] and not three.faults
    assert three.fields["options"][0] == "3x"
    assert (three.unanswered.input, three.unanswered.options[2].label) == ("one-option", "(C)")
    assert examiner_of(exercise, "q.p", exercise.variants[1]).mark(Cell("3x"))[1].verdict == "correct"


@pytest.mark.parametrize("key", ["d", "a saddle", "ab", [], ["a", "z"]])
def test_a_key_must_name_an_option(key):
    with pytest.raises(InputError, match="names no option"):
        exercise_of(choice(KINDS, key))


def test_an_essay_in_gradescope_keeps_its_lines(tmp_path):
    essay = "Take d = e/2.\n\ni.e, half.\n2.\nDone."
    (tmp_path / "answers.txt").write_text(f"q.p: {essay}\n\nq.c: b\n")
    assert submitted(tmp_path, ["q.p", "q.c"], ["q.p"]) == ({"q.p": Cell(essay), "q.c": Cell("b")}, [])


SHEET = """
[[exercise]]
id = "q"
parts = [
  { id = "c", ask = "choice", text = "Which?", options = ["flat, or nearly", "steep"], key = "b" },
  { id = "p", ask = "manual", text = "Prove it.", marks = 3, rubric = ["1 for the secret step"] },
]
"""


def test_a_class_with_a_choice_and_an_essay(cli, tmp_path):
    sheet, answers, out = tmp_path / "s.toml", tmp_path / "a.csv", tmp_path / "marks"
    essay = "First line.\n\n" + "So x < 2. " * 400 + "End."
    sheet.write_text(SHEET)
    with answers.open("w", newline="") as file:
        rows = [["student", "q.c", "q.p"], ["1", "steep", essay], ["2", "B", essay], ["3", "flat, or nearly", ""]]
        csv.writer(file).writerows(rows)
    marks = cli("grade", sheet, answers, "--out", out, "--json").json
    assert [each["total"] for each in marks["students"]] == [None, None, 0]
    first, _ = cli("review", out, "--json").json["groups"]
    assert first["marks"][0]["answer"] == essay and "secret step" in first["rubric"]
    assert "End." in cli("review", out).out
    report = (out / "report.html").read_text()
    assert "secret step" in report and "2 ×" in report
    cli("decide", out, first["group"], "2", "--comment", "Say why.")
    assert [each["total"] for each in json.loads((out / "marks.json").read_text())["students"]] == [3, None, 0]
    page = (out / "feedback" / "1.html").read_text()
    assert "End." in page and "Say why." in page and "(B) steep" in page and "secret" not in page
    assert "secret" in cli("solve", sheet).out
    assert "secret" not in cli("solve", sheet, "--detail", "hint").out


OFFERED = """
[[exercise]]
id = "q"
parts = [
  { id = "one", ask = "choice", options = ["convex, not strictly", "concave; bounded"], key = "a" },
  { id = "all", ask = "choice", options = ["$(1, 2)$", "open; not closed", "$x^2$"], key = ["a", "b"] },
  { id = "tf", ask = "true-false", text = "It is so.", key = false },
  { id = "essay", ask = "manual", text = "Prove it." },
]
"""
ESSAY = "First, this.\n\nThen that."
TITLES = ["q.one", "q.all", "q.tf", "q.essay"]
EXPORTS = {
    "moodle": (
        ["Email address", "Status", "Completed", *(f"Response {n}" for n in (1, 2, 3, 4))],
        ["a@example.org", "Finished", "", "convex, not strictly\n", "open; not closed\n; \\((1, 2)\\)", "False", ESSAY],
    ),
    "canvas": (
        ["name", "id", "submitted", *(cell for n in (1, 2, 3, 4) for cell in (f"{n}: Which?", "1.0")), "n correct"],
        ["A", "7", "", "convex, not strictly", "1", r"(1\, 2),open; not closed", "1", "False", "1", ESSAY, "0", "3"],
    ),
    "google": (
        ["Timestamp", "Email Address", *TITLES],
        ["2/16/2026 7:37:57", "a@example.org", "convex, not strictly", "(1, 2), open; not closed", "FALSE", ESSAY],
    ),
    "microsoft": (
        ["ID", "Start time", "Completion time", "Email", *TITLES],
        ["1", "", "", "a@example.org", "convex, not strictly", "open; not closed;(1, 2);", "False", ESSAY],
    ),
}


@pytest.mark.parametrize("system", EXPORTS)
def test_options_with_separators_survive_each_export(cli, tmp_path, system):
    (tmp_path / "s.toml").write_text(OFFERED)
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(EXPORTS[system])
    marks = cli("grade", "s.toml", "a.csv", "--in-order", "--json").json["marks"]
    assert [each["verdict"] for each in marks] == ["correct", "correct", "correct", "review"]
    assert marks[3]["answer"] == ESSAY
