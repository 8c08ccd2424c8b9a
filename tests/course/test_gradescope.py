"""The Gradescope autograder."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import write_csv
from quizzes import RANDOM, SHEET, handed_out

from symopt.course.gradescope import running
from symopt.grading import marking, policy

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="Gradescope runs Linux")


def test_follow_through_goes_by_the_order_of_the_papers(cli):
    Path("s.toml").write_text(SHEET)
    cli("handout", "s.toml", "--roster", write_csv("class.csv", [["student"], ["a"]]), "--out", "p")
    Path("s.toml").write_text(SHEET.replace('"derivative", ', "").replace("}]", '}, "derivative"]'))
    cli("gradescope", "s.toml")
    zipfile.ZipFile("autograder.zip").extractall("source")
    Path("submission").mkdir()
    Path("submission/answers.txt").write_text("sq.derivative: 4w + 16\nsq.stationary: -4")
    Path("submission_metadata.json").write_text('{"users": [{"email": "a@example.edu"}]}')
    assert [test["score"] for test in running.mark_submission(Path())["tests"][1:]] == [2, 0]


@needs_linux
def test_gradescope(cli, tmp_path):
    Path("r.toml").write_text(SHEET + RANDOM)
    cli(
        "handout",
        "r.toml",
        "--roster",
        write_csv("class.csv", [["student", "email"], ["a", "a@example.edu"]]),
        "--out",
        "p",
    )
    cli("gradescope", "r.toml")
    root = tmp_path / "autograder"
    zipfile.ZipFile("autograder.zip").extractall(root / "source")
    # setup.sh would download the dependencies, so this installs only the zip's own wheel and lends it ours.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", root / "venv"], check=True)
    (packages,) = root.glob("venv/lib/*/site-packages")
    subprocess.run(
        [
            sys.executable,
            "-m",
            "pip",
            "install",
            "-q",
            "--no-deps",
            "--no-index",
            "--target",
            packages,
            *root.glob("source/*.whl"),
        ],
        check=True,
    )
    (packages / "lent.pth").write_text(str(Path(pytest.__file__).parents[1]))
    (root / "submission").mkdir()
    (root / "submission/answers.txt").write_text(
        f"sq.derivative: 4w\nsq.stationary: -2,5\nr.argmin: {handed_out()['a']}\n"
    )
    (root / "submission_metadata.json").write_text(json.dumps({"users": [{"email": "A@example.edu"}]}))
    subprocess.run(
        ["bash", root / "source/run_autograder"], env=os.environ | {"AUTOGRADER_ROOT": str(root)}, check=True
    )
    visible, *hidden = json.loads((root / "results/results.json").read_text())["tests"]
    assert [test.get("score") for test in hidden[:3]] == [0, None, 1] and "not final" in hidden[3]["output"]
    assert {test["visibility"] for test in hidden} == {"after_published"} and "10" not in visible["output"].replace(
        handed_out()["a"], ""
    )


@pytest.fixture
def root(cli, tmp_path):
    """Gradescope's folders, with the zip unpacked and no Python installed."""
    Path("s.toml").write_text(SHEET)
    cli("gradescope", "s.toml")
    root = tmp_path / "autograder"
    zipfile.ZipFile("autograder.zip").extractall(root / "source")
    (root / "submission").mkdir()
    (root / "submission_metadata.json").write_text(json.dumps({"users": [{"email": "a@example.edu"}]}))
    return root


def submit(root, text):
    (root / "submission/answers.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return running.mark_submission(root)


def assert_waits_for_a_person(found, parts=("sq.derivative", "sq.stationary")):
    assert "score" not in found and found["extra_data"]["needs_review"] == list(parts)
    waiting = [test for test in found["tests"] if test.get("tags") == ["review"]]
    assert len(waiting) == len(parts) and not any("score" in test for test in waiting)
    assert "not final" in found["tests"][-1]["output"]


@pytest.mark.parametrize("rest", ["\n\n2.", "\n(b)", "\nQ2", "\n\n7"])
def test_a_heading_in_a_submission_is_not_marked_as_the_answer(root, rest):
    found = submit(root, f"sq.derivative: 4w{rest}\nsq.stationary: -5/2\n\n")
    assert found["tests"][0]["status"] == "failed" and found["extra_data"]["needs_review"] == ["sq.derivative"]


@pytest.mark.parametrize(
    ("text", "words"),
    [("sq.stationary: 1".encode("utf-16"), "not UTF-8"), (b"\n" * 300_000, "larger than")],
    ids=["encoding", "size"],
)
def test_a_file_that_cannot_be_read_is_no_zero(root, text, words):
    found = submit(root, text)
    assert words in found["tests"][0]["output"]
    assert_waits_for_a_person(found)


@needs_linux
@pytest.mark.parametrize("python", [None, "exit 1", "kill -KILL $$"])
def test_results_are_there_when_python_is_missing_crashes_or_is_killed(root, python):
    if python:
        (root / "venv/bin").mkdir(parents=True)
        (root / "venv/bin/python").write_text(f"#!/bin/sh\n{python}\n")
        (root / "venv/bin/python").chmod(0o755)
    subprocess.run(
        ["bash", root / "source/run_autograder"], env=os.environ | {"AUTOGRADER_ROOT": str(root)}, check=True
    )
    found = json.loads((root / "results/results.json").read_text())
    assert "This is no zero" in found["tests"][0]["output"]
    assert_waits_for_a_person(found)


def test_past_the_deadline_parts_need_a_person(root, monkeypatch):
    monkeypatch.setattr(running, "MARKING_SECONDS", 0)
    assert_waits_for_a_person(submit(root, "sq.derivative: 4w+10\nsq.stationary: 1"))


@needs_linux
def test_an_answer_that_needs_more_than_gradescopes_memory_costs_only_its_part(root, monkeypatch):
    usual = marking.read_answer

    def greedy(text, *rest, **options):
        bytearray(768 * 2**20 if text == "4w" else 0)
        return usual(text, *rest, **options)

    monkeypatch.setattr(marking, "read_answer", greedy)
    found = submit(root, "sq.derivative: 4w\nsq.stationary: -5/2")
    assert_waits_for_a_person(found, ["sq.derivative"])
    assert found["tests"][2]["score"] == 2


@pytest.mark.parametrize("answer", ["(3, 25)", "5,5", "11/2", "w = 5.5, c = 12.5", "11/2 = 5.5", "5.5 +", "none"])
def test_what_students_see_at_once_does_not_depend_on_the_key(root, answer):
    seen = []
    for ask in ("argmin", "argmax"):  # at 11/2, and nowhere
        sheet = f"[[exercise]]\nid = 'q'\nfunction = 'c(w) = (w-3)^2 + (w-8)^2'\nparts = ['{ask}']"
        (root / "source/sheet.toml").write_text(sheet)
        found = submit(root, f"q.{ask}: {answer}")
        (visible,) = (test for test in found["tests"] if test["visibility"] == "visible")
        seen.append(visible | {"output": visible["output"].removeprefix(f"q.{ask}: "), "above": found.get("output")})
    assert seen[0] == seen[1]


@needs_linux
def test_nor_on_whether_marking_finishes(root, monkeypatch):
    monkeypatch.setattr(policy, "judge", lambda *_: os._exit(1))
    found = submit(root, "sq.derivative: 10+4w")
    assert found["tests"][0]["output"].startswith("sq.derivative: read as 10 + 4*w\n")
    assert_waits_for_a_person(found, ["sq.derivative"])
