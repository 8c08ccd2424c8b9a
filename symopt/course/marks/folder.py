"""A marks folder: one writer at a time, one file that is the truth, and all others derived from it."""

from __future__ import annotations

import io
import logging
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from symopt.course import storage
from symopt.course.marks import decisions, version_1
from symopt.course.marks.publishing import DECISIONS_FILE, PAGES, derived_files
from symopt.course.marks.record import EMPTY, VERSION, Decisions, Record
from symopt.evidence import InputError

RECORD_FILE, BACKUP_FILE = "record.json", "version-1.zip"
_RECORDS: dict[int, type[version_1.Record | Record]] = {1: version_1.Record, VERSION: Record}
_DECISIONS: dict[int, type[version_1.Decisions | Decisions]] = {1: version_1.Decisions, VERSION: Decisions}


def _load(folder: Path) -> Record:
    """With nothing in it, if nothing was marked here."""
    record, copy = EMPTY, folder / DECISIONS_FILE
    if (folder / RECORD_FILE).exists():
        stored = storage.load_stored(folder / RECORD_FILE, _RECORDS)
        if isinstance(stored, Record):
            return stored
        record = version_1.upgraded(stored)
    if not copy.exists():
        return record
    kept = storage.load_stored(copy, _DECISIONS)
    if isinstance(kept, Decisions):
        made = kept.decisions
    else:
        made = [version_1.upgraded_decision(each, record) for each in kept.decisions]
    files = None if record.files is None else storage.as_found(folder, [DECISIONS_FILE])
    return replace(record, decisions=made, files=files)


def _is_half_written(folder: Path, record: Record) -> bool:
    def is_behind(name: str, digests: list[str]) -> bool:
        found = storage.digest_of(folder / name) or storage.NOTHING
        return found != digests[0] and found in (storage.NOTHING, *digests)

    return any(is_behind(name, digests) for name, digests in (record.files or {}).items())


def _zipped(folder: Path, names: Iterable[str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in names:
            archive.write(folder / name, name)
    return buffer.getvalue()


def save(folder: Path, before: Record, record: Record, also: Mapping[Path, bytes] = {}) -> Record:
    """Only within `writing`, which gives `before`. `also` has other files that the same command changes."""
    files, truth, ours = derived_files(record), dict(also), before.files
    if ours is None:  # an edit cannot be told from what version 1 wrote, so all of it is kept
        ours = storage.as_found(folder, derived_files(before))
        truth[folder / BACKUP_FILE] = _zipped(folder, [RECORD_FILE, *ours])
    # A page for somebody who is no longer listed would go on showing old marks.
    spare = storage.as_found(folder, ours.keys() - files.keys())
    withdrawn = {name: [storage.NOTHING, found] for name, (found,) in spare.items() if found in ours[name]}
    record = replace(record, files=storage.claim(folder, files, ours) | withdrawn)
    storage.commit(truth | {folder / RECORD_FILE: storage.stored_bytes(record, indent=None)}, folder, files, withdrawn)
    if before.files is None:
        logging.getLogger("symopt").warning("Upgraded %s. Its files as they were are in %s.", folder, BACKUP_FILE)
    return record


@contextmanager
def writing(folder: Path) -> Iterator[Record]:
    """Holds the lock, and first finishes whatever a killed command left."""
    with storage.locked(folder / RECORD_FILE):
        storage.clear_drafts(folder)
        storage.clear_drafts(folder / PAGES)
        record = _load(folder)
        yield save(folder, record, record) if _is_half_written(folder, record) else record


def read(folder: Path) -> Record:
    """It writes only to finish what another command has left, so a folder that is read-only can be read."""
    record = _load(folder)
    if storage.drafts_in(folder) or storage.drafts_in(folder / PAGES) or _is_half_written(folder, record):
        with writing(folder) as record:
            return record
    return record


def _require_marks(folder: Path) -> Path:
    if not (folder / RECORD_FILE).exists():
        raise InputError(f"{folder} holds no marks: run symopt grade with --out {folder} first")
    return folder


def groups_to_review(folder: Path, part: str | None, incorrect: bool) -> tuple[Record, decisions.Groups]:
    """Those that need a person, or else those that were marked incorrect."""
    record = read(_require_marks(folder))
    entries = decisions.settled(record)
    if part:
        wanted = decisions.part_called(record, part).id
        entries = [entry for entry in entries if entry.part == wanted]
    return record, decisions.incorrect(entries) if incorrect else decisions.pile(entries)


def update(folder: Path, change: Callable[[Record], Record]) -> Record:
    with writing(_require_marks(folder)) as before:
        return save(folder, before, change(before))
