"""Marking a class, and the files that it writes."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import program, read_csv, write_csv
from quizzes import HEADER, MOODLE, SHEET


@pytest.fixture(autouse=True)
def sheet(cli):
    Path("s.toml").write_text(SHEET)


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


@pytest.mark.parametrize(("answers", "other"), [("moodle.csv", "notes.csv"), ("answers.csv", "marks.csv")])
def test_grading_replaces_no_file_that_it_did_not_write(cli, answers, other):
    Path("s.toml").write_text('[[exercise]]\nid = "e"\nfunction = "x^2"\nparts = ["argmin"]')
    before = [write_csv(Path(name), [["student", "e.argmin"], ["a", "0"]]).read_text() for name in (answers, other)]
    done = cli("grade", "s.toml", answers, "--out", ".")
    assert done.code == 2 and "would be replaced" in done.err
    assert [Path(name).read_text() for name in (answers, other)] == before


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
