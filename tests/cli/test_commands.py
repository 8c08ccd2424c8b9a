"""What the commands print, and how they end."""

import os
import signal
import time
from pathlib import Path

import pytest
from conftest import write_csv
from quizzes import HEADER, SHEET, needs_fork, verdicts

from symopt.asks.scalar.curvature import Curvature
from symopt.grading import marking


@pytest.fixture(autouse=True)
def sheet(cli):
    Path("s.toml").write_text(SHEET)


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


def test_data_without_a_header_is_refused(cli):
    assert "only numbers" in cli("fit", write_csv("d.csv", [[1, 2], [2, 4], [3, 5]]), "--target", "2").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["solve", "s.toml", "--ask", "min"], "go with a formula"),
        (["solve", "x^2", "--fragment"], "--fragment needs --out"),
        (["solve", "x^2", "--ask", "taylor about 0"], "write its options as in a sheet"),
        (["grade", "s.toml", "a.csv", "--map", "1"], "write it as COLUMN=PART"),
        (["review", "nowhere"], "holds no marks"),
        (["gradescope", "s.toml", "--out", "a.tar"], "needs a zip"),
    ],
)
def test_a_wrong_option_gets_one_message(cli, arguments, message):
    done = cli(*arguments)
    assert (done.code, done.out, done.err.count("\n")) == (2, "", 1) and message in done.err


def test_a_question_that_cannot_be_asked_stops_grading_and_names_its_part(cli):
    Path("s.toml").write_text(SHEET.replace('"derivative"', '"derivative", { ask = "classify", at = 1 }'))
    done = cli("grade", "s.toml", write_csv("a.csv", [HEADER, ["a", "4w+10", "-5/2"]]))
    assert done.code == 2 and "s.toml, line " in done.err and ", part sq.classify: " in done.err
