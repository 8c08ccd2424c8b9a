"""The services that all of a server's threads share."""

from __future__ import annotations

import threading
from contextlib import suppress
from typing import Literal

from symopt.course.cells import Cell
from symopt.course.service.service import Item, Response, Service
from symopt.course.service.workers import cores
from symopt.course.sheets.sheet import from_source
from symopt.grading.marking import Verdict
from symopt.web import jobs

_TRIAL = '{"exercise": [{"function": "x^2", "parts": ["derivative"]}]}'
_lock = threading.Lock()
_running: dict[str, Service] = {}


def _started(purpose: str, count: int | None) -> Service:
    with _lock:
        if purpose not in _running:
            _running[purpose] = Service(count, progress=jobs.report)
        return _running[purpose]


def service(count: int | None = None) -> Service:
    """Even one core has two workers, since a student may hold one."""
    return _started("students", count or max(cores(), 2))


def aside(purpose: Literal["drafts", "jobs", "slow"]) -> Service:
    """One worker for each kind of the staff's work, and for what may be slow, so that no usual answer waits for it."""
    return _started(purpose, 1)


def stop() -> None:
    with _lock:
        while _running:
            _running.popitem()[1].close()


def can_mark() -> bool:
    response = Response("1", (), (("1.derivative", Cell("2x")),))
    return service().mark(from_source(_TRIAL), [response])[response]["1.derivative"].verdict is Verdict.CORRECT


def warm_up(count: int | None) -> None:
    """Starts every worker, which takes seconds, before a student needs it."""
    running, turns = service(), range(count or cores())
    with suppress(RuntimeError):  # the server has stopped already
        running.each(lambda _: can_mark(), turns)
        running.each(lambda _: running.read(from_source(_TRIAL), Item("1.derivative"), Cell("2x")), turns)
