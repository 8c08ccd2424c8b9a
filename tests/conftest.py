import csv
import json
import logging
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from symopt.cli import main

ROOT = Path(__file__).parents[1]


def program(name):
    """The path of a program that a test needs. Without it the test is skipped, except in CI."""
    found = shutil.which(name)
    if not found and not os.environ.get("CI"):
        pytest.skip(f"{name} is not installed")
    assert found, f"CI must install {name}"
    return found


def compiled(name):
    """What pdflatex says about a file in the current folder."""
    command = [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", name]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    return done.stdout


@pytest.fixture(autouse=True)
def refuted_keys(tmp_path_factory):
    """A key that the second opinion refutes fails the test. Workers report through the file too."""
    path = tmp_path_factory.getbasetemp() / "refuted.log"
    handler, log = logging.FileHandler(path, encoding="utf-8"), logging.getLogger("symopt.second_opinion")
    path.write_text("")
    log.addHandler(handler)
    yield path
    log.removeHandler(handler)
    handler.close()
    assert not path.read_text("utf-8")


@dataclass
class Done:
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Runs the command line in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["symopt", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Done(stop.value.code or 0, *capfd.readouterr())

    return run


def repl(lines, folder):
    done = subprocess.run(
        [sys.executable, "-m", "symopt"],
        input=lines,
        cwd=folder,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"IPYTHONDIR": str(folder)},
    )
    assert done.returncode == 0 and "Traceback" not in done.stdout + done.stderr
    return done.stdout


def write_csv(path, rows, **dialect):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows(rows)
    return path


def read_csv(path):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))
