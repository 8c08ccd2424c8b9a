"""The terms on which a sheet is set: its kind, its times and its attempts. None gives a key away unannounced."""

from __future__ import annotations

import copy
import secrets
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from django.db.models import Max
from django.utils import timezone

from symopt.web.models import Answer, Draw, Event, Kind, Person, Sheet

FIELDS = ("kind", "opens", "deadline", "attempts")


def of(sheet: Sheet) -> dict[str, Any]:
    return {name: getattr(sheet, name) for name in FIELDS} | {"is_open": bool(sheet.open_key)}


def _with(sheet: Sheet, terms: Mapping[str, Any]) -> Sheet:
    """A release was of the kind that the sheet had then."""
    changed = copy.copy(sheet)
    for name in FIELDS:
        setattr(changed, name, terms[name])
    changed.released = sheet.released if changed.kind == sheet.kind else None
    changed.open_key = (sheet.open_key or secrets.token_urlsafe(18)) if terms["is_open"] else None
    return changed


def is_past(moment: datetime | None) -> bool:
    return bool(moment and moment <= timezone.now())


def shows_solutions(sheet: Sheet) -> bool:
    """Now, or as soon as it opens."""
    is_over = sheet.kind == Kind.HOMEWORK and is_past(sheet.deadline)
    extended = sheet.papers.filter(extension__gt=timezone.now(), person__is_active=True)
    return sheet.kind == Kind.PRACTICE or bool(sheet.released) or (is_over and not extended.exists())


def _shows_marks(sheet: Sheet) -> bool:
    return sheet.kind != Kind.TEST or bool(sheet.released)


def cautions(sheet: Sheet, terms: Mapping[str, Any]) -> list[str]:
    """What the instructor must have read before these terms apply."""
    new, found = _with(sheet, terms), []
    if not sheet.edition:
        is_over = is_past(new.deadline)
        effect = "students will see the solutions at once" if shows_solutions(new) else "nobody can answer"
        return [f"The deadline has passed, so {effect}."] if is_over else []
    if shows_solutions(new) and not shows_solutions(sheet):
        found.append("Students will be able to see the keys and the worked solutions. That cannot be taken back.")
    elif _shows_marks(new) and not _shows_marks(sheet):
        found.append("Students will see which of their answers are right. That cannot be taken back.")
    if new.kind == Kind.HOMEWORK and sheet.kind == Kind.TEST and not shows_solutions(new):
        found.append("Students will see the keys and the worked solutions after the deadline, without a release.")
    if new.open_key and not sheet.open_key and sheet.kind != Kind.PRACTICE:
        found.append("Anyone with the link will see the questions and their keys.")
    if Draw.objects.filter(paper__sheet=sheet).exists():
        if shows_solutions(sheet) and not shows_solutions(new):
            found.append("Students may already have seen the solutions, and will be able to answer again.")
        elif _shows_marks(sheet) and not _shows_marks(new):
            found.append("Students have already seen the questions, and their marks so far.")
    if is_past(new.deadline) and not is_past(sheet.deadline):
        found.append("The deadline has passed, so the sheet closes at once.")
    if new.attempts and new.attempts != sheet.attempts:
        used = Answer.objects.filter(draw__paper__sheet=sheet).aggregate(most=Max("number"))["most"] or 0
        if used > new.attempts:
            found.append("Some students have already answered more often than that. Their latest answers stand.")
    return found


def described(sheet: Sheet) -> str:
    times = (f"{name} {moment:%Y-%m-%d %H:%M %Z}" for name, moment in _local_times(sheet).items())
    attempts = f"{sheet.attempts} attempts" if sheet.attempts else ""
    return ", ".join(filter(None, [sheet.kind, *times, attempts, "open to anyone" if sheet.open_key else ""]))


def _local_times(sheet: Sheet) -> dict[str, datetime]:
    times = {"opens": sheet.opens, "due": sheet.deadline}
    return {name: timezone.localtime(moment) for name, moment in times.items() if moment}


def apply(sheet: Sheet, terms: Mapping[str, Any], by: Person) -> None:
    """To a sheet that is locked."""
    new = _with(sheet, terms)
    if of(new) != of(sheet) or not sheet.edition:
        new.save(update_fields=[*FIELDS, "released", "open_key"])
        Event.objects.create(sheet=sheet, by=by, what=f"Set it as {described(new)}")
