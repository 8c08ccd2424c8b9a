"""Small sheets that the tests of a course share."""

import json
import sys
from pathlib import Path

import pytest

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


def verdicts(done):
    found = {}
    for mark in done.json["marks"]:
        found.setdefault(mark["student"], []).append(mark["verdict"])
    return found


def handed_out():
    return {
        each["student"]["id"]: each["values"]["r"]["a"]
        for each in json.loads(Path("r.variants.json").read_text())["students"]
    }
