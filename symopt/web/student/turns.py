"""Keeping one student from filling the workers, or the server's threads."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

MOST_IN_LINE = 3


class Busy(Exception):
    """This person has too much under way."""


class Turns:
    """Each person has one task under way in this server, and a short line behind it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._in_line = Counter[int]()
        self._turns: dict[int, threading.Lock] = {}

    @contextmanager
    def of(self, person: int) -> Iterator[None]:
        with self._lock:
            if self._in_line[person] >= MOST_IN_LINE:
                raise Busy
            self._in_line[person] += 1
            turn = self._turns.setdefault(person, threading.Lock())
        try:
            with turn:
                yield
        finally:
            with self._lock:
                self._in_line[person] -= 1
                if not self._in_line[person]:
                    del self._in_line[person], self._turns[person]
