"""Files that we write: whole or not at all, by one writer at a time, and never over somebody's own."""

from __future__ import annotations

import csv
import glob
import hashlib
import io
import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import PositiveInt, TypeAdapter, ValidationError

from symopt.evidence import InputError
from symopt.tables import read_text

T = TypeVar("T")
# The digests that a file of ours may have: that of what it should hold, then that of what it held before.
Written = dict[str, list[str]]
NOTHING = ""  # in place of a digest: there should be no such file
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?")
_RECORDED = "The command is recorded all the same. Close the file if it is open, and run the command again"
_LOG = logging.getLogger("symopt")


def _unwritable(path: Path, error: OSError) -> str:
    return f"{path}: it could not be written ({error.strerror})."


@contextmanager
def _drafted(files: Mapping[Path, bytes]) -> Iterator[dict[Path, Path]]:
    """All are written beside their places first, so a full disk changes nothing."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            try:
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.draft")
                drafts[path].write_bytes(content)
            except OSError as error:
                raise InputError(f"{_unwritable(path, error)} Nothing was changed") from None
        yield drafts
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _move_in(drafts: Mapping[Path, Path], paths: Iterable[Path], cure: str) -> None:
    for path in paths:
        try:
            drafts[path].replace(path)
        except OSError as error:
            raise InputError(f"{_unwritable(path, error)} {cure}") from None


def write_files(files: Mapping[Path, bytes]) -> None:
    with _drafted(files) as drafts:
        _move_in(drafts, files, "Close it if it is open, or choose another place")


def commit(
    truth: Mapping[Path, bytes], folder: Path, derived: Mapping[str, bytes], withdrawn: Iterable[str] = ()
) -> None:
    """A command has happened once the truth is in place. What derives from it can always be written again."""
    files = {folder / name: content for name, content in derived.items() if digest_of(folder / name) != digest(content)}
    with _drafted({**truth, **files}) as drafts:
        _move_in(drafts, truth, "Close it if it is open, and try again")
        _move_in(drafts, files, _RECORDED)
    for path in (folder / name for name in withdrawn):
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"{_unwritable(path, error)} {_RECORDED}") from None


def drafts_in(folder: Path, name: str = "*") -> list[Path]:
    return list(folder.glob(f".{name}.[0-9]*.draft"))


def clear_drafts(folder: Path, name: str = "*") -> None:
    """Those that a killed command left. Only the holder of the lock may call this."""
    for draft in drafts_in(folder, name):
        draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """One writer at a time. Start no worker under it: a forked one would hold the lock after its parent's death."""
    lock = FileLock(path.with_name(f".{path.name}.lock"), mode=0o666)  # markers may have accounts of their own
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout=2)
        except Timeout:
            _LOG.warning("Waiting for another symopt command to finish with %s", path)
            lock.acquire()
    except OSError as error:
        raise InputError(f"{_unwritable(path, error)} Nothing was changed") from None
    try:
        clear_drafts(path.parent, glob.escape(path.name))
        yield
    finally:
        lock.release()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def digest_of(path: Path) -> str | None:
    """None where there is nothing."""
    try:
        return digest(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise InputError(
            f"{path}: it could not be read ({error.strerror}). Close it if it is open, or move it"
        ) from None


def as_found(folder: Path, names: Iterable[str]) -> Written:
    return {name: [found] for name in names if (found := digest_of(folder / name))}


def claim(folder: Path, files: Mapping[str, bytes], ours: Written) -> Written:
    """Refuses to replace what we did not write, or what was edited since."""
    written = {name: [digest(content)] for name, content in files.items()}
    foreign = []
    for name, (found,) in as_found(folder, files).items():
        if found in ours.get(name, ()):
            written[name].append(found)
        elif found not in written[name]:
            foreign.append(str(folder / name))
    if foreign:
        others = f" (and so would {len(foreign) - 1} more, such as {foreign[1]})" if foreign[1:] else ""
        raise InputError(
            f"{foreign[0]} would be replaced{others}, but it was edited, or was not written for this sheet. "
            "Move or delete it, or use another folder. Nothing was changed"
        )
    return written


def json_bytes(content: object, indent: int | None = 1) -> bytes:
    """Without an indent, it is written several times as fast."""
    separators = (",", ": ") if indent else (",\n", ": ")
    text = json.dumps(content, indent=indent, separators=separators, ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")


def stored_bytes(value: object, indent: int | None = 1) -> bytes:
    return json_bytes(TypeAdapter(type(value)).dump_python(value, mode="json"), indent)


@dataclass
class _Versioned:
    version: PositiveInt


def load_stored(path: Path, kinds: Mapping[int, type[T]]) -> T:
    """`kinds` has the type of each version."""
    try:
        content = json.loads(read_text(path))
        version = TypeAdapter(_Versioned).validate_python(content).version
        if version not in kinds:
            raise InputError(
                f"{path}: it has version {version}, and this symopt reads up to {max(kinds)}: upgrade symopt"
            )
        return TypeAdapter(kinds[version]).validate_python(content)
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
            is_run = value != "-" and value.lstrip().startswith(("=", "+", "-", "@"))
            return f"'{value}" if is_run or value.startswith(("\t", "\r")) else value
        return "" if value is None else f"{value:.10g}"

    text = io.StringIO()
    csv.writer(text).writerows(map(cell, row) for row in rows)
    return text.getvalue().encode("utf-8-sig" if mark_encoding else "utf-8")


def file_stem(student: str) -> str:
    """Different students get different names, also where the file system ignores case."""
    if re.fullmatch(r"[a-z0-9][a-z0-9_.@-]{0,60}", student) and not (_RESERVED.fullmatch(student) or ".." in student):
        return student
    readable = re.sub(r"[^A-Za-z0-9]+", "_", student)[:40].strip("_")
    return f"{readable}+{digest(student.encode())[:10]}"
