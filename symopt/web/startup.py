"""From a course's folder to a site that is ready for requests. Nothing of Django's may be used before `configure`."""

from __future__ import annotations

import os
from pathlib import Path

import django
from django.conf import settings
from django.core.management import call_command


def configure(folder: Path, url: str = "") -> None:
    os.environ.update(DJANGO_SETTINGS_MODULE="symopt.web.settings", SYMOPT_COURSE=str(folder.resolve()), SYMOPT_URL=url)
    django.setup()


def open_course() -> None:
    from symopt.web.models import Course

    settings.SQLITE_FILE.parent.mkdir(0o700, parents=True, exist_ok=True)
    call_command("migrate", verbosity=0)
    course, _ = Course.objects.get_or_create(pk=1, defaults={"title": settings.COURSE_FOLDER.name})
    settings.SECRET_KEY = course.secret
