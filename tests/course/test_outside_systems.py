"""A new outside system is one new file."""

import sys
from pathlib import Path

import pytest
from conftest import read_csv, write_csv
from quizzes import SHEET

from symopt.course import files

MODULE = """
from symopt.course.files.base import System
from symopt.course.files.forms import Form
from symopt.course.storage import csv_bytes
from symopt.course.students import Student

def upload(column, totals):
    return csv_bytes([total.student.id, total.marks] for total in totals)

def roster(columns):
    if columns.has("pupil"):
        return [Student(columns.text(row, "email"), columns.text(row, "pupil")) for row in columns.rows]

FORM = Form("Slate", "timestamp", ("slate",), "")
SYSTEM = System([{"timestamp", "slate"}], FORM.read, {"slate.csv": upload}, roster)
"""


@pytest.fixture
def slate(tmp_path, monkeypatch):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/slate.py").write_text(MODULE)
    monkeypatch.setattr(files, "__path__", [*files.__path__, str(tmp_path / "more")])
    yield
    del sys.modules[f"{files.__name__}.slate"], files.slate


def test_its_answers_roster_and_upload_need_no_other_change(cli, slate):
    Path("s.toml").write_text(SHEET)
    header = ["Timestamp", "Slate", "Email", "First question", "Second question"]  # Google Forms has Timestamp too
    answers = write_csv("a.csv", [header, ["2026-03-02 09:00", "7", "a@example.edu", "4w+10", "1"]])
    roster = write_csv("r.csv", [["Pupil", "Email"], ["Ann", "a@example.edu"]])
    done = cli("grade", "s.toml", answers, "--in-order", "--roster", roster, "--out", "o")
    assert "slate.csv" in done.out and read_csv("o/slate.csv") == [["a@example.edu", "1"]]
    assert read_csv("o/marks.csv")[1][:2] == ["a@example.edu", "Ann"]
