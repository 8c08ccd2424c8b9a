"""A sheet's draft: saving it so that no text is lost, its images, and reading it in a worker."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from django.db import transaction
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from symopt.course.service import drafts
from symopt.course.service.drafts import Reading
from symopt.course.service.workers import Limits
from symopt.course.sheets.images import check_name
from symopt.course.sheets.sheet import Sheet as ParsedSheet
from symopt.course.sheets.toml_text import with_plain_ends
from symopt.evidence import InputError
from symopt.render.images import checked
from symopt.web import intake, limits, workers
from symopt.web.models import Course, Edition, Image, Person, Sheet

READING_LIMITS = Limits(20, 1000)


@dataclass(frozen=True)
class Draft:
    """As it was at one moment."""

    text: str
    images: dict[str, bytes]

    @classmethod
    def of(cls, source: Sheet | Edition) -> Draft:
        text = source.draft if isinstance(source, Sheet) else source.text
        return cls(text, {image.name: bytes(image.content) for image in source.images.order_by("name")})

    def read(self) -> Reading:
        try:
            return workers.aside("drafts").run(partial(drafts.read, self.text, self.images), READING_LIMITS)
        except InputError as error:
            return Reading(None, str(error))


def digest(sheet: Sheet) -> str:
    """By it, a validation or a planned correction is known to be of the draft as it is now."""
    images = list(sheet.images.order_by("pk").values_list("pk", flat=True))
    return hashlib.sha256(f"{images}{sheet.draft}".encode()).hexdigest()


def is_published(sheet: Sheet) -> bool:
    """Whether students see the draft as it is now."""
    if not sheet.edition or sheet.edition.text != sheet.draft:
        return False
    if not sheet.edition.images.exclude(pk__in=sheet.images.all()).exists():
        return True
    draft, published = Draft.of(sheet).images, Draft.of(sheet.edition).images
    return all(draft.get(name, draft.get(PurePosixPath(name).name)) == own for name, own in published.items())


def storable(text: str) -> str:
    if len(text.encode()) > limits.SHEET_BYTES:
        raise InputError(f"A sheet may have up to {filesizeformat(limits.SHEET_BYTES)}: split this one.")
    return with_plain_ends(text).replace("\0", "\ufffd")


def create(title: str, text: str) -> Sheet:
    with transaction.atomic():
        Course.objects.get().locked()
        return Sheet.objects.create(slug=intake.free_slug(title), title=title, draft=text)


def title_of(parsed: ParsedSheet, sheet: Sheet) -> str:
    return " ".join(parsed.form.title.replace("\0", " ").split())[:200] or sheet.title


def _write(sheet: Sheet, text: str) -> None:
    sheet.draft, sheet.revision, sheet.edited = text, sheet.revision + 1, timezone.now()
    sheet.save(update_fields=["draft", "revision", "edited"])


def save(sheet: Sheet, text: str, revision: int, by: Person, tab: str) -> int | None:
    """The draft's revision now. None if it has moved on from `revision`, and then the text is kept beside it."""
    with transaction.atomic():
        sheet = sheet.locked()
        if text == sheet.draft:
            return sheet.revision
        if revision == sheet.revision:
            _write(sheet, text)
            return sheet.revision
        kept = {"text": text, "why": "Typed while the draft was changed elsewhere", "at": timezone.now()}
        sheet.kept_drafts.update_or_create(tab=f"{revision} {tab}"[:64], by=by, defaults=kept)
        return None


def replace(sheet: Sheet, text: str, by: Person, why: str) -> int:
    """The text that it displaces is kept."""
    with transaction.atomic():
        sheet = sheet.locked()
        if text != sheet.draft:
            sheet.kept_drafts.create(text=sheet.draft, why=why, by=by)
            _write(sheet, text)
        sheet.kept_drafts.filter(text=text).delete()
        return sheet.revision


def check_images(files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        try:
            check_name(name)
            workers.aside("drafts").run(partial(checked, content), READING_LIMITS)
        except InputError as error:
            raise error.within(name) from None


def _place_of(file: str, names: Iterable[str]) -> str:
    """An upload has no folder, and takes the place of the one image that is called like it."""
    namesakes = [name for name in names if PurePosixPath(name).name == file]
    return namesakes[0] if len(namesakes) == 1 else file


def add_images(sheet: Sheet, files: Mapping[str, bytes]) -> None:
    with transaction.atomic():
        present = Draft.of(sheet.locked()).images
        new = {_place_of(file, present): content for file, content in files.items()}
        if sum(map(len, (present | new).values())) > limits.UPLOAD_BYTES:
            raise InputError(f"A sheet's images may have up to {filesizeformat(limits.UPLOAD_BYTES)} together.")
        for name, content in new.items():
            if present.get(name) != content:
                sheet.images.remove(*sheet.images.filter(name=name))
                sheet.images.add(Image.objects.create(name=name, content=content))
