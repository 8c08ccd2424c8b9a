"""Taking the sheets in the course's folder in as drafts. What was edited in the browser is never replaced."""

from __future__ import annotations

import itertools
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.db import transaction
from django.utils import timezone
from django.utils.text import slugify

from symopt.course.sheets.images import beside
from symopt.course.sheets.sheet import from_source
from symopt.course.sheets.toml_text import table_of, with_plain_ends
from symopt.evidence import InputError
from symopt.tables import read_text
from symopt.web import limits
from symopt.web.models import Image, Sheet

_EXERCISES = re.compile(r"^\s*(\[\[\s*exercise\b|exercise\s*=)", re.MULTILINE)


def take_in(folder: Path) -> list[str]:
    """What there is to say about it."""
    notes = []
    with suppress(OSError):  # with PostgreSQL nothing needs to be written there
        folder.mkdir(parents=True, exist_ok=True)
    for path in _toml_files(folder):
        try:
            notes += _taken(path, path.relative_to(folder).as_posix())
        except InputError as error:
            notes.append(f"Not taken in: {error}.")
    return notes


def _toml_files(folder: Path) -> Iterator[Path]:
    for place, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(place, name) for name in sorted(files) if name.endswith(".toml") and name[0] != ".")


def _taken(path: Path, name: str) -> list[str]:
    text = with_plain_ends(read_text(path))
    if not _EXERCISES.search(text):
        return []
    if len(text.encode()) > limits.SHEET_BYTES:
        raise InputError(f"{name} is larger than {limits.SHEET_BYTES // 2**10} KB")
    title, images = _contents(path, text)
    with transaction.atomic():
        sheet = Sheet.objects.select_for_update().filter(file_name=name).first()
        sheet = sheet or Sheet.objects.create(slug=free_slug(path.stem), title=title, file_name=name)
        _take_images(sheet, images)
        if text == sheet.file_text:
            return []
        if with_plain_ends(sheet.draft) not in (text, sheet.file_text):
            raise InputError(f"{name} has changed, and so has its draft in the browser. To use the file, upload it")
        sheet.draft = sheet.file_text = text
        sheet.title = sheet.title if sheet.edition_id else title
        sheet.revision, sheet.edited = sheet.revision + 1, timezone.now()
        sheet.save()
    return [f"Took in {name} as a draft."]


def _contents(path: Path, text: str) -> tuple[str, dict[str, bytes]]:
    """Its title and its images, as far as it can be read. The editor shows what is wrong with it."""
    title, images = path.stem, dict[str, bytes]()

    def read(name: str) -> bytes | None:
        if (content := beside(path)(name)) is not None:
            images[name] = content
        return content

    with suppress(InputError):
        table = table_of(text)
        title = str(table.get("title") or title)
        from_source(json.dumps(table, default=str), images=read)
    return title, images


def _take_images(sheet: Sheet, images: dict[str, bytes]) -> None:
    for name, content in images.items():
        held = sheet.images.filter(name=name).first()
        if held is None or (held.is_from_folder and bytes(held.content) != content):
            sheet.images.remove(*sheet.images.filter(name=name))
            sheet.images.add(Image.objects.create(name=name, content=content, is_from_folder=True))


def free_slug(name: str) -> str:
    stem = slugify(name)[:60] or "sheet"
    slugs = itertools.chain([stem], (f"{stem}-{n}" for n in itertools.count(2)))
    return next(slug for slug in slugs if not Sheet.objects.filter(slug=slug).exists())
