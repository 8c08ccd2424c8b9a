"""Gradescope: building the autograder's zip, and what runs inside it."""

from __future__ import annotations

import base64
import hashlib
import io
import json
import re
import sys
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

from symopt.course import assignments, sheet
from symopt.course.cells import Cell
from symopt.course.files import Script
from symopt.course.grading import grade
from symopt.course.record import Entry
from symopt.course.storage import json_bytes, write_files
from symopt.course.students import Student, clean_id
from symopt.course.workers import workers
from symopt.evidence import InputError
from symopt.tables import read_text

SETUP = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
python=python3
if ! python3 -c 'import sys, ensurepip; sys.exit(sys.version_info < (3, 11))'; then
  python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' || python=python3.11
  apt-get update
  DEBIAN_FRONTEND=noninteractive apt-get install -y "$python" "$python-venv"
fi
"$python" -m venv "$root/venv"
"$root/venv/bin/pip" install "$root"/source/symopt-*.whl
"""
RUN = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER_ROOT:-/autograder}"
exec "$root/venv/bin/python" -P -m symopt.course.gradescope "$root"
"""
_HEADING = re.compile(r"\(?[a-z]\)|\d+[.)]|(?:q|question|exercise|problem|part) ?\d+\w?[.:)]?", re.IGNORECASE)
HOW_TO_SUBMIT = "Upload one text file, answers.txt, with a line for each part: its id, a colon, and your answer."


def _zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if content.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def own_wheel() -> tuple[str, bytes]:
    """Made from the running copy, so that the autograder marks exactly as this one does."""
    installed, package = metadata.distribution("symopt"), Path(__file__).parents[1]
    info = f"symopt-{installed.version}.dist-info"
    sources = sorted(path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    files = {path.relative_to(package.parent).as_posix(): path.read_bytes() for path in sources}
    files |= {f"{info}/{name}": (installed.read_text(name) or "").encode() for name in ("METADATA", "entry_points.txt")}
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: symopt\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    digests = {
        name: base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        for name, content in files.items()
    }
    listing = [f"{name},sha256={digest},{len(files[name])}" for name, digest in digests.items()]
    files[f"{info}/RECORD"] = "\n".join([*listing, f"{info}/RECORD,,\n"]).encode()
    return f"symopt-{installed.version}-py3-none-any.whl", _zipped(files)


def autograder(path: Path, variants: Path) -> bytes:
    known = assignments.load_for(sheet.load(path), variants)
    files = dict([own_wheel()]) | {
        "setup.sh": SETUP.encode(),
        "run_autograder": RUN.encode(),
        "sheet.toml": path.read_bytes(),
    }
    if known:
        if nameless := [
            each.student.id for each in known.students if not any("@" in alias for alias in each.student.aliases)
        ]:
            raise InputError(
                f"{variants}: Gradescope knows students by email, and {nameless[0]!r} has none. "
                "Add an email column to the roster, and run symopt handout again"
            )
        files["sheet.variants.json"] = variants.read_bytes()
    return _zipped(files)


def _submitted(folder: Path, parts: list[str]) -> tuple[dict[str, Cell], list[str]]:
    """The answers by part, and remarks on the file."""
    files = [path for path in sorted(folder.rglob("*.txt")) if not path.name.startswith(".")]
    files = [path for path in files if path.name.lower() == "answers.txt"] or files
    if len(files) != 1:
        raise InputError(HOW_TO_SUBMIT)
    answers: dict[str, str] = {}
    remarks, part, doubts = [], None, dict[str, str]()
    for number, line in enumerate(read_text(files[0]).splitlines(), 1):
        head = re.match(r"\s*([\w-]+\.[\w-]+)\s*[:,=]", line)
        if head and head[1] in parts:
            remarks += [f"Line {number}: {head[1]} is answered again, and this answer counts."] * (head[1] in answers)
            part, answers[head[1]], doubts[head[1]] = head[1], line[head.end() :], ""
        elif (head and not head[1].replace(".", "").isdigit()) or (part is None and line.strip()):
            remarks.append(f"Line {number} does not start with the id of a part. The ids are {', '.join(parts)}.")
            part = None
        elif part:
            stands_apart = re.search(r"\n\s*$", answers[part]) or _HEADING.fullmatch(line.strip())
            if line.strip() and answers[part].strip() and stands_apart:
                doubts[part] = f"line {number} may be a heading, or may belong to this answer"
                remarks.append(f"Line {number} stands apart from {part}. Delete it, or make it a part of that answer.")
            answers[part] += "\n" + line
    return {part: Cell(text.strip(), doubts[part]) for part, text in answers.items()}, remarks


def _test(number: int, entry: Entry, marks: float) -> dict[str, Any]:
    output = "\n".join(filter(None, [entry.read_as and f"Read as: {entry.read_as}", entry.feedback, entry.explanation]))
    test = {
        "name": entry.part,
        "number": str(number),
        "output": output,
        "output_format": "text",
        "visibility": "after_published",
    }
    if entry.score is None:  # Gradescope has no "pending", so this part has no score at all
        return test | {"name": f"{entry.part} (not marked yet: needs a person)", "status": "failed", "tags": ["review"]}
    return test | {"score": entry.score, "max_score": marks}


def results(root: Path) -> dict[str, Any]:
    paper = sheet.load(root / "source" / "sheet.toml")
    known = assignments.load_for(paper, root / "source" / "sheet.variants.json")
    users = [
        Student(clean_id(user["email"])) for user in json.loads(read_text(root / "submission_metadata.json"))["users"]
    ]
    cells, remarks = _submitted(root / "submission", [part for _, part, _ in paper.graded()])
    if len({tuple(assignments.variants_of(paper, known, user).values()) for user in users}) > 1:
        raise InputError("The members of this group have different numbers: submit one by one.")
    with workers(1, paper.form.megabytes) as pool:
        record = grade(paper, [Script(users[0], cells)], known, pool)
    # Only how each answer was read is visible at once, and that says nothing about the key.
    readings = [
        f"{e.part}: " + (e.feedback if e.verdict in ("invalid", "blank") else f"read as {e.read_as or e.answer}")
        for e in record.entries
    ]
    is_readable = not remarks and all(entry.verdict != "invalid" for entry in record.entries)
    readable = {
        "name": "Answers readable",
        "status": "passed" if is_readable else "failed",
        "output": "\n".join(remarks + readings),
        "output_format": "text",
        "visibility": "visible",
    }
    tests = [
        _test(n, entry, part.marks) for n, (entry, part) in enumerate(zip(record.entries, record.parts, strict=True), 1)
    ]
    if waiting := [entry.part for entry in record.entries if entry.score is None]:
        text = f"The total is not final: {', '.join(waiting)} must be marked by a person."
        tests.append(
            {
                "name": "Provisional total",
                "status": "failed",
                "output": text,
                "visibility": "after_published",
                "score": 0,
                "max_score": 0,
            }
        )
    return {"tests": [readable, *tests], "extra_data": {"needs_review": waiting}}


def run(root: Path) -> None:
    try:
        found = results(root)
    except InputError as error:
        found = {
            "score": 0,
            "output": f"Not marked. {str(error).replace(f'{root}/submission/', '')}",
            "output_format": "text",
        }
    write_files(
        {
            root / "results" / "results.json": json_bytes(
                {"version": 1, "stdout_visibility": "hidden", "test_name_format": "text", **found}
            )
        }
    )


if __name__ == "__main__":
    run(Path(sys.argv[1]))
