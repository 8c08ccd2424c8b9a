"""Work outside a request: long jobs that show their progress, and chores that a server does every few seconds."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar
from typing import TypeVar

from django.db import close_old_connections, connection, transaction
from django.utils import timezone

from symopt.evidence import InputError
from symopt.web.models import Job, Person, Sheet

Chore = TypeVar("Chore", bound=Callable[[], None])
REPORT_SECONDS, CHORE_SECONDS = 0.5, 5
_LOG = logging.getLogger("symopt")
_current: ContextVar[Job | None] = ContextVar("job", default=None)
_chores: list[Callable[[], None]] = []
_wanted = threading.Event()
_threads: list[threading.Thread] = []


def start(title: str, work: Callable[[], object], by: Person, next_url: str, sheet: Sheet | None = None) -> Job:
    """What `work` returns is stored as JSON, and its `InputError` is shown. The job's page leads on to `next_url`."""
    job = Job.objects.create(title=title, by=by, next_url=next_url, sheet=sheet)
    thread = threading.Thread(target=_watch, args=(Job(pk=job.pk), work), daemon=True)
    _threads[:] = [*filter(threading.Thread.is_alive, _threads), thread]
    transaction.on_commit(thread.start)
    return job


def report(label: str, done: int, total: int) -> None:
    """Of the job that this thread works on, if any. `Service.each` calls it."""
    if job := _current.get():
        job.label, job.done, job.total = label, done, total


def finish() -> None:
    """Waits for this server's jobs."""
    for thread in filter(threading.Thread.is_alive, list(_threads)):
        thread.join()


def _work_on(job: Job, work: Callable[[], object]) -> None:
    _current.set(job)
    try:
        job.result = work()
    except InputError as error:
        job.error = str(error)
    except Exception as error:
        _LOG.exception("symopt failed on a job. Please report this.")
        job.error = f"symopt failed ({type(error).__name__}): please report it."
    finally:
        connection.close()


def _watch(job: Job, work: Callable[[], object]) -> None:
    """Progress is stored by another thread than the work's, and so outside its transactions."""
    stored = Job.objects.filter(pk=job.pk)
    try:
        with ThreadPoolExecutor(1) as thread:
            working = thread.submit(_work_on, job, work)
            while wait([working], REPORT_SECONDS).not_done:
                stored.update(label=job.label, done=job.done, total=job.total, heard=timezone.now())
        stored.update(result=job.result, error=job.error, finished=timezone.now())
    finally:
        connection.close()


def chore(work: Chore) -> Chore:
    """Every server does it, from its start, so it must be harmless to do twice at once."""
    _chores.append(work)
    return work


def hasten_chores() -> None:
    _wanted.set()


def do_chores(stopping: threading.Event) -> None:
    while not stopping.is_set():
        _wanted.clear()
        for work in _chores:
            try:
                work()
            except Exception:
                if not stopping.is_set():
                    _LOG.exception("symopt failed on a chore, and will try again.")
                close_old_connections()
        _wanted.wait(CHORE_SECONDS)
