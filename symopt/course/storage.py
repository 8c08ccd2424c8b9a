"""Files that we write: whole or not at all, with a version, and under names that are safe anywhere."""

from __future__ import annotations

import csv
import hashlib
import io
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from symopt.evidence import InputError
from symopt.tables import read_text

Stored = TypeVar("Stored")
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")


def write_files(files: Mapping[Path, bytes]) -> None:
    """All are written beside their places first, so a full disk changes nothing. Then each is moved in, in order."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.draft")
            drafts[path].write_bytes(content)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(
            f"{path}: it could not be written ({error.strerror}). Close it if it is open, or choose another place"
        ) from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def json_bytes(content: object) -> bytes:
    return (json.dumps(content, indent=1, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def stored_bytes(value: Any) -> bytes:
    return json_bytes(TypeAdapter(type(value)).dump_python(value, mode="json"))


def load_stored(path: Path, kind: type[Stored], version: int) -> Stored:
    try:
        content = json.loads(read_text(path))
        if isinstance(content, dict) and isinstance(content.get("version"), int) and content["version"] > version:
            raise InputError(
                f"{path}: it has version {content['version']}, and this symopt reads up to {version}: upgrade symopt"
            )
        return TypeAdapter(kind).validate_python(content)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}: the file is damaged. Repair it there, or restore it from a backup"
        ) from None
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"]))
        raise InputError(
            f"{path}, at {place or 'the top'}: the file is damaged. Repair it there, or restore it from a backup"
        ) from None


def csv_bytes(rows: Iterable[Iterable[object]], mark_encoding: bool = False) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""

    def cell(value: object) -> str:
        if isinstance(value, str):
            return (
                "'" + value
                if value != "-" and value.lstrip().startswith(("=", "+", "-", "@")) or value[:1] in ("\t", "\r")
                else value
            )
        return "" if value is None else f"{value:.10g}"

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig" if mark_encoding else "utf-8")


def file_stem(student: str) -> str:
    """Different students get different names, also where the file system ignores case."""
    if (
        re.fullmatch(r"[a-z0-9][a-z0-9_.@-]{0,60}", student)
        and not _RESERVED.fullmatch(student)
        and ".." not in student
    ):
        return student
    return (
        re.sub(r"[^A-Za-z0-9]+", "_", student)[:40].strip("_") + "+" + hashlib.sha256(student.encode()).hexdigest()[:10]
    )
