"""The autograder's zip."""

from __future__ import annotations

import base64
import hashlib
import io
import zipfile
from importlib import metadata
from pathlib import Path

from symopt.course.gradescope import results
from symopt.course.sheets import assignments, sheet
from symopt.course.storage import json_bytes, write_files
from symopt.evidence import InputError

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
# The results say "not marked" before Python starts, so they do after a crash, a kill or a hang too.
RUN = """#!/usr/bin/env bash
root="${AUTOGRADER_ROOT:-/autograder}"
mkdir -p "$root/results"
cp "$root/source/unmarked.json" "$root/results/results.json"
timeout --kill-after=10 550 "$root/venv/bin/python" -P -m symopt.course.gradescope "$root" ||
  echo "symopt stopped with status $?, so this submission needs a person."
"""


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
    installed, package = metadata.distribution("symopt"), Path(__file__).parents[2]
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


def write_autograder(path: Path, out: Path, variants: Path | None = None) -> None:
    if out.suffix.lower() != ".zip":
        raise InputError(f"{out}: Gradescope needs a zip, so end the name with .zip")
    paper, variants = sheet.load(path), variants or assignments.default_path(path)
    known, parts = assignments.load_for(paper, variants), paper.graded
    unmarked = results.unmarked(results.readable([results.OUR_FAILURE], False), parts, "the autograder did not finish.")
    files = dict([own_wheel()]) | {
        "setup.sh": SETUP.encode(),
        "run_autograder": RUN.encode(),
        "sheet.toml": path.read_bytes(),
        "unmarked.json": json_bytes(unmarked),
        **{Path(name).as_posix(): content for name, content in paper.images.items()},
    }
    if known:  # without random values too, it has the order of the parts on the papers
        nameless = [each.student.id for each in known.students if not each.student.address]
        if nameless and assignments.random_exercises(paper):
            raise InputError(
                f"{variants}: Gradescope knows students by email, and {nameless[0]!r} has none. "
                "Add an email column to the roster, and run symopt handout again"
            )
        files["sheet.variants.json"] = variants.read_bytes()
    write_files({out: _zipped(files)})
