"""The Gradescope autograder."""

import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from conftest import write_csv

from symopt.course import gradescope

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


def handed_out():
    return {
        each["student"]["id"]: each["values"]["r"]["a"]
        for each in json.loads(Path("r.variants.json").read_text())["students"]
    }


@pytest.mark.skipif(sys.platform == "win32", reason="the autograder is a bash script")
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


@pytest.mark.parametrize("rest", ["\n\n2.", "\n(b)", "\nQ2", "\n\n7"])
def test_a_heading_in_a_submission_is_not_marked_as_the_answer(tmp_path, rest):
    for folder in ("source", "submission"):
        (tmp_path / folder).mkdir()
    (tmp_path / "source/sheet.toml").write_text(SHEET)
    (tmp_path / "submission_metadata.json").write_text(json.dumps({"users": [{"email": "a@example.edu"}]}))
    (tmp_path / "submission/answers.txt").write_text(f"sq.derivative: 4w{rest}\nsq.stationary: 1\n\n")
    found = gradescope.results(tmp_path)
    assert found["tests"][0]["status"] == "failed" and found["extra_data"]["needs_review"] == ["sq.derivative"]
