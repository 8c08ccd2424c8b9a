"""Sheets, class files and the files that grading writes, through the command line."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import program, read_csv, write_csv

from symopt.asks.scalar.curvature import Curvature
from symopt.grading import marking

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
needs_fork = pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker shares the test's patches")


@pytest.fixture(autouse=True)
def sheet(cli):
    Path("s.toml").write_text(SHEET)


def verdicts(done):
    found = {}
    for mark in done.json["marks"]:
        found.setdefault(mark["student"], []).append(mark["verdict"])
    return found


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(w+3)^2", "(w+3", "s.toml, exercise sq: function: this bracket is never closed"),
        ('"derivative"', '"derivativ"', "part 1: 'derivativ' is not a known ask: did you mean 'derivative'?"),
        ("marks = 2", "mark = 2", "part 2: 'mark' is not an option here: did you mean 'marks'?"),
        ('"derivative"', '"stationary"', "two parts are called sq.stationary"),
        ('"derivative"', '{ ask = "taylor" }', "degree is missing"),
        ('"derivative"', '{ ask = "gradient", at = [1, 2] }', "part sq.gradient: at: give 1 coordinate"),
        ('"derivative"', '{ ask = "classify", at = 1 }', "w = 1 is not a stationary point"),
        ("'c(w) = (w+2)^2 + (w+3)^2'", '"\\tan w"', "single quotes"),
        ("'c(w) = (w+2)^2 + (w+3)^2'", '"\\sin w"', "single quotes"),
        ('title = "Quiz"', "version = 2", "upgrade symopt"),
    ],
)
def test_a_bad_sheet_gets_one_message(cli, old, new, message):
    Path("s.toml").write_text(SHEET.replace(old, new))
    done = cli("solve", "s.toml")
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1) and message in done.err


def test_missing_files_and_parts(cli):
    assert "nowhere.toml: No such file" in cli("solve", "nowhere.toml").err
    done = cli("grade", "s.toml", write_csv("a.csv", [["student", "part", "answer"], ["a", "sq.min", "1"]]))
    assert done.code == 2 and "a.csv, row 2: the sheet has no part 'sq.min'" in done.err


def test_solve_json(cli):
    (exercise,) = cli("solve", "-x^2 + e^(-x^2)", "--ask", "classify", "--ask", "min", "--json").json["exercises"]
    assert exercise["parts"][0]["points"] == [{"exact": ["0"], "value": [0.0], "kind": "local maximum"}]
    assert {name: exercise["parts"][1][name] for name in ("outcome", "value", "points")} == {
        "outcome": "unbounded",
        "value": None,
        "points": [],
    }


@needs_fork
def test_a_hard_part_stalls_nothing(cli, monkeypatch):
    monkeypatch.setattr(Curvature, "solve", lambda *_: time.sleep(60))
    Path("s.toml").write_text("seconds = 1\n" + SHEET.replace('"derivative"', '"convexity"'))
    assert [part["status"] for part in cli("solve", "s.toml", "--json").json["exercises"][0]["parts"]] == [
        "undecided",
        "proved",
    ]
    answers = write_csv("a.csv", [["student", "sq.convexity", "sq.stationary"], ["a", "convex", "-5/2"]])
    assert verdicts(cli("grade", "s.toml", answers, "--json")) == {"a": ["review", "correct"]}


@needs_fork
@pytest.mark.parametrize("disaster", [lambda: os.kill(os.getpid(), signal.SIGKILL), lambda: bytearray(10**11)])
def test_a_dying_worker_costs_one_answer(cli, monkeypatch, disaster):
    usual = marking.read_answer
    monkeypatch.setattr(
        marking, "read_answer", lambda text, *more: disaster() if text == "fatal" else usual(text, *more)
    )
    answers = write_csv("a.csv", [HEADER, ["a", "fatal", "-5/2"], ["b", "4w+10", "1"]])
    assert verdicts(cli("grade", "s.toml", answers, "--json")) == {
        "a": ["review", "correct"],
        "b": ["correct", "incorrect"],
    }


def test_policies_and_any_number_of_workers(cli):
    Path("s.toml").write_text('invalid = "zero"\nfollow-through = 0.5\ncredit = { sign = 0.25 }\n' + SHEET)
    rows = [["a", "4w+8", "-2"], ["b", "4w+", "5/2"], *([n, f"{n}w+10", f"-10/{n}"] for n in range(1, 40))]
    one, three = (
        cli("grade", "s.toml", write_csv("a.csv", [HEADER, *rows]), "--json", "--workers", n).json for n in (1, 3)
    )
    assert one == three and [mark["score"] for mark in one["marks"][:4]] == [0, 1, 0, 0.5]


def test_one_decision_settles_equal_answers_and_survives(cli):
    rows = [["a", "4w+10", "-2,5"], ["b", "4w+10", "w = -2,5"], ["c", "#NAME?", ""], ["d", "#NAME?", ""]]
    cli("grade", "s.toml", write_csv("a.csv", [HEADER, *rows]), "--out", "o")
    groups = cli("review", "o", "--json").json["groups"]
    assert [len(group["marks"]) for group in groups] == [2, 1, 1]
    assert cli("decide", "o", groups[0]["group"], "3").code == 2
    cli("decide", "o", groups[0]["group"], "correct", "--reason", "decimal comma")
    cli("decide", "o", groups[1]["group"], "0.5")
    write_csv("a.csv", [HEADER, *rows, ["e", "4w+10", "-2,5"]])
    assert "e, sq.stationary: absent -> correct (2)" in cli("grade", "s.toml", "a.csv", "--out", "o").out
    assert [row[-3] for row in read_csv("o/marks.csv")[1:]] == ["3", "3", "0.5", "", "3"]
    Path("s.toml").write_text(SHEET.replace("w+3", "w+4"))
    assert "--accept sq" in cli("grade", "s.toml", "a.csv", "--out", "o").err
    assert "2 earlier decisions fit no answer" in cli("grade", "s.toml", "a.csv", "--out", "o", "--accept", "sq").out
    assert "decimal comma" in Path("o/decisions.json").read_text()


def test_a_failed_write_changes_nothing(cli, monkeypatch):
    cli("grade", "s.toml", write_csv("a.csv", [HEADER, ["a", "4w+10", ""]]), "--out", "o")
    before, write = {path: path.read_bytes() for path in Path("o").rglob("*.*")}, Path.write_bytes

    def disk_fills_up(path, content):
        if "moodle" in path.name:
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(Path, "write_bytes", disk_fills_up)
    assert cli("grade", "s.toml", write_csv("a.csv", [HEADER, ["a", "w", ""]]), "--out", "o").code == 2
    assert {path: path.read_bytes() for path in Path("o").rglob("*.*")} == before


def test_students_text_stays_text(cli, tmp_path):
    script = "<script>document.title='ran'</script><img src=x>"
    rows = [["../../up", script, "\x1b[2J"], ["=1+1", "w", ""], ["Ann", "secret", ""], ["ann", "", ""]]
    done = cli("grade", "s.toml", write_csv("a.csv", [HEADER, *rows]), "--out", "o")
    pages = sorted(Path("o/feedback").iterdir())
    assert len({page.name.lower() for page in pages}) == 4 and "\x1b" not in done.out + cli("review", "o").out
    assert read_csv("o/marks.csv")[2][0] == "'=1+1" and sum("secret" in page.read_text() for page in pages) == 1
    assert not any("4*w + 10" in page.read_text() for page in pages)
    options = [
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]
    options += [
        f"--user-data-dir={tmp_path}/browser",
        "--dump-dom",
        *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
    ]
    for page in (Path("o/report.html"), next(page for page in pages if "up" in page.name)):
        shown = subprocess.run(
            [program("chromium"), *options, page.resolve().as_uri()], capture_output=True, text=True, timeout=120
        ).stdout
        assert "<title>Quiz" in shown and "&lt;script&gt;" in shown and not re.search("<script|<img", shown)


def handed_out():
    return {
        each["student"]["id"]: each["values"]["r"]["a"]
        for each in json.loads(Path("r.variants.json").read_text())["students"]
    }


def test_variants_are_frozen(cli):
    Path("r.toml").write_text(RANDOM)
    answers = write_csv("a.csv", [["student", "r.argmin"], ["a", "0"]])
    assert "r.variants.json is missing" in cli("grade", "r.toml", answers).err
    assert "may not lie in the folder of papers" in cli("handout", "r.toml", "--roster", answers, "--out", ".").err
    cli("handout", "r.toml", "--roster", write_csv("class.csv", [["student"], ["a"], ["b"]]), "--out", "p")
    first = handed_out()
    assert (
        f"<mn>{2 * int(first['a'])}</mn>" in Path("p/a.html").read_text()
        and "minimum is" not in Path("p/a.html").read_text()
    )
    Path("r.toml").write_text(RANDOM.replace("500", "900"))
    cli("handout", "r.toml", "--roster", write_csv("class.csv", [["student"], ["late"], ["b"]]), "--out", "p")
    assert handed_out().items() > first.items()
    Path("r.toml").write_text('title = "Reworded"\n' + RANDOM.replace("500", "900"))
    write_csv(answers, [["student", "r.argmin"], ["a", first["a"]], ["b", first["a"]]])
    assert verdicts(cli("grade", "r.toml", answers, "--json")) == {
        "a": ["correct"],
        "b": ["incorrect"],
        "late": ["blank"],
    }
    assert (
        "no paper was handed to 'x'"
        in cli("grade", "r.toml", write_csv(answers, [["student", "r.argmin"], ["x", "1"]])).err
    )


def test_a_student_who_answers_under_another_address_keeps_their_numbers(cli):
    Path("r.toml").write_text(RANDOM)
    cli("handout", "r.toml", "--roster", write_csv("class.csv", [["student"], ["a"], ["b"]]), "--out", "p")
    answers = write_csv("a.csv", [["student", "r.argmin"], ["Home@example.org", handed_out()["b"]]])
    assert "--same 'home@example.org=THAT ID'" in cli("grade", "r.toml", answers).err
    assert "nobody on the roster" in cli("grade", "r.toml", answers, "--same", "home@example.org=c").err
    for pair in ("home@example.org=b", "Home@example.org=a", "home@example.org=b"):
        cli("grade", "r.toml", answers, "--same", pair, "--out", "m")
    assert verdicts(cli("grade", "r.toml", answers, "--out", "m", "--json")) == {"b": ["correct"], "a": ["blank"]}


@pytest.mark.parametrize(("answers", "other"), [("moodle.csv", "notes.csv"), ("answers.csv", "marks.csv")])
def test_grading_replaces_no_file_that_it_did_not_write(cli, answers, other):
    Path("s.toml").write_text('[[exercise]]\nid = "e"\nfunction = "x^2"\nparts = ["argmin"]')
    before = [write_csv(Path(name), [["student", "e.argmin"], ["a", "0"]]).read_text() for name in (answers, other)]
    done = cli("grade", "s.toml", answers, "--out", ".")
    assert done.code == 2 and "would be replaced" in done.err
    assert [Path(name).read_text() for name in (answers, other)] == before


@pytest.mark.parametrize(
    ("lines", "code", "words"),
    [
        ("function = 'f(x) = e^2x'", 0, "read as e^2*x"),
        ("function = 'f(w) = x^2 - 2x'", 0, "constant in w"),
        ("function = 'x^2'\ndomain = ['3 < x < 1']", 0, "no point meets"),
        ("function = 'x^(3/5) y^(2/5)'\ndomain = ['2x + 3y = 60']", 0, "add x >= 0"),
        ("function = 'f(x) = -(x - a)^2'\nrandom = { A = '1..3' }", 1, "random value A changes no"),
    ],
)
def test_validate_points_at_likely_slips(cli, lines, code, words):
    Path("s.toml").write_text(f"[[exercise]]\nparts = ['max']\n{lines}")
    done = cli("validate", "s.toml")
    assert done.code == code and words in done.out and "sensible" not in done.out


def test_data_without_a_header_is_refused(cli):
    assert "only numbers" in cli("fit", write_csv("d.csv", [[1, 2], [2, 4], [3, 5]]), "--target", "2").err


def test_validate_flags_unfair_variants(cli):
    unfair = (
        RANDOM.replace("w^2 - 2a w", "w^3 - 3a w")
        .replace('"1..500"', '[-1, 1, 4, 9, "1/1002001"]')
        .replace("argmin", "stationary")
    )
    Path("r.toml").write_text(unfair)
    done = cli("validate", "r.toml")
    assert (
        done.code == 1 and "with a = -1: it has no point" in done.out and "with a = 1/1002001: ugly numbers" in done.out
    )
    Path("r.toml").write_text(unfair + "require = ['a >= 1']")
    assert cli("validate", "r.toml").code == 0


def attempt(name, number, minute, *answers):
    return [name, "A", number, f"{name}@example.edu", "Finished", "", f"2 February 2026  9:{minute} AM", *answers]


def test_a_regrade_keeps_the_chosen_attempt_and_leaves_no_stale_page(cli):
    rows = [
        attempt("ann", "1", 10, "first", "1"),
        attempt("ann", "1", 20, "last", "1"),
        attempt("bob", "2", 20, "", ""),
    ]
    cli("grade", "s.toml", write_csv("m.csv", [MOODLE, *rows]), "--in-order", "--attempt", "first", "--out", "m")
    done = cli("grade", "s.toml", write_csv("m.csv", [MOODLE, *rows[:2]]), "--out", "m", "--json", "--replace")
    assert json.loads(done.out)["marks"][0]["answer"] == "first"
    assert len(list(Path("m/feedback").iterdir())) == 1


def test_validate_names_who_holds_numbers_that_are_now_ruled_out(cli):
    Path("r.toml").write_text(RANDOM.replace("500", "5"))
    cli("handout", "r.toml", "--roster", write_csv("class.csv", [["student"], ["ann"]]), "--out", "p")
    Path("r.toml").write_text(RANDOM.replace("500", "5") + f"require = ['a != {handed_out()['ann']}']")
    done = cli("validate", "r.toml")
    assert done.code == 1 and "ann already got them" in done.out


@pytest.mark.parametrize(
    ("exercise", "message"),
    [
        ("parts = [{ ask = 'answer', key = '1/0' }]", "1/0"),
        ("function = 'c(x) = a x^2'\nassume = ['a > 0', 'a < 0']\nparts = ['min']", "contradict"),
    ],
)
def test_a_key_that_means_nothing_is_refused(cli, exercise, message):
    Path("s.toml").write_text(f"[[exercise]]\n{exercise}")
    done = cli("validate", "s.toml")
    assert done.code and message in done.out + done.err
