"""From a course's folder to an open database. No model may be imported before `configure`."""

from __future__ import annotations

import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import dj_database_url
import django
from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader

from symopt.course import storage
from symopt.evidence import InputError

_ADDRESS = re.compile(r"https?://[a-z0-9.-]+(:\d{1,5})?")
_STARTING = int.from_bytes(b"symopt")  # the key of PostgreSQL's lock


def configure(folder: Path, url: str = "", is_public: bool = False) -> None:
    """With no `url`, a site that `is_public` answers to any name."""
    if (database := os.environ.get("DATABASE_URL")) and not _is_postgresql(database):
        raise InputError("DATABASE_URL must be like postgresql://USER:PASSWORD@HOST/NAME. Unset it to use SQLite")
    if url and not _ADDRESS.fullmatch(url):
        raise InputError(f"--url {url}: give an address with no path, such as https://calculus.example.edu")
    os.environ.update(
        DJANGO_SETTINGS_MODULE="symopt.web.settings",
        SYMOPT_COURSE=str(folder.resolve()),
        SYMOPT_URL=url,
        SYMOPT_HOST=urlsplit(url).hostname or ("*" if is_public else ""),
    )
    django.setup()


def _is_postgresql(url: str) -> bool:
    try:
        return dj_database_url.parse(url)["ENGINE"].endswith(".postgresql")
    except ValueError:
        return False


def _make_private(file: Path) -> None:
    """SQLite gives its other files the permissions of this one."""
    try:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        file.touch(0o600)
        file.parent.chmod(0o700)
        file.with_name(".gitignore").write_text("*\n")
    except OSError as error:
        raise InputError(f"{file.parent}: it could not be written ({error.strerror})") from None


@contextmanager
def _alone() -> Iterator[None]:
    """Servers that start together take turns."""
    if connection.vendor == "sqlite":
        _make_private(settings.SQLITE_FILE)
        with storage.locked(settings.SQLITE_FILE):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_STARTING])
    try:
        yield
    finally:
        connection.close()  # which frees the lock


def require_course() -> None:
    if connection.vendor == "sqlite" and not settings.SQLITE_FILE.exists():
        raise InputError(
            f"{settings.COURSE_FOLDER} holds no course. Name the folder that symopt serve was given, "
            "and set DATABASE_URL if that was set"
        )


def _migrate() -> None:
    migrations = MigrationLoader(connection)
    if migrations.applied_migrations.keys() - migrations.disk_migrations.keys():
        raise InputError("the database was written by a newer symopt, or by another program: upgrade symopt")
    call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def opened() -> Iterator[None]:
    """The course is there and up to date. Within this, no other server is starting."""
    from symopt.web.models import Course

    try:
        with _alone():
            _migrate()
            course, _ = Course.objects.get_or_create(pk=1, defaults={"title": settings.COURSE_FOLDER.name})
            settings.SECRET_KEY = course.secret
            yield
    except DatabaseError as error:
        place = settings.SQLITE_FILE if connection.vendor == "sqlite" else "DATABASE_URL"
        raise InputError(f"{place}: the database cannot be used: {' '.join(str(error).split())}") from None


def back_up(copy: Path) -> None:
    """The copy is of one moment, whatever a server does meanwhile, and is a course's folder itself."""
    if connection.vendor != "sqlite":
        raise InputError("this course is in PostgreSQL: back it up with pg_dump")
    require_course()
    file = copy / settings.SQLITE_FILE.relative_to(settings.COURSE_FOLDER)
    if file.exists():
        raise InputError(f"{copy} holds a course already: name a new folder")
    _make_private(draft := file.with_suffix(".draft"))
    try:
        with closing(sqlite3.connect(settings.SQLITE_FILE)) as source, closing(sqlite3.connect(draft)) as target:
            source.backup(target)
        draft.replace(file)
    except sqlite3.Error as error:
        draft.unlink()
        raise InputError(f"{settings.SQLITE_FILE} could not be copied to {copy}: {error}") from None
