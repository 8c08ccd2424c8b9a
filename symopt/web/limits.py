"""How large a request may be, and how often one person may make it."""

from __future__ import annotations

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable

from symopt.notation import input_limits

HEADER_BYTES = 32 * 2**10
FORM_BYTES = 128 * 2**10
FORM_FIELDS = 11_000  # matching a class file may take one for each student
SHEET_BYTES = 2**20
UPLOAD_BYTES = 20 * 2**20
ANSWER_LENGTH, ESSAY_LENGTH = input_limits.ANSWER_LENGTH, 20_000  # in characters
READING_SECONDS, MARKING_SECONDS = 5, 10  # for one answer; a key has the time that its sheet gives
WAITING_SECONDS = 2  # for a mark, before the page is told to ask again
SLOW_LANE_SECONDS = 300  # for which someone whose marking ran out of time is marked in the background
MOST_CALLERS = 50_000  # that a rate remembers


class Rate:
    """A caller may make `burst` requests at once, and then `per_minute`. Each server counts for itself."""

    def __init__(self, per_minute: float, burst: int) -> None:
        self._gap, self._burst = 60 / per_minute, burst
        self._lock = threading.Lock()
        self._paid_off: OrderedDict[Hashable, float] = OrderedDict()  # when each caller has a whole burst again

    def wait(self, caller: Hashable) -> float:
        """The seconds until the caller may go on. If there are none, the request is counted."""
        now = time.monotonic()
        with self._lock:
            paid_off = max(self._paid_off.pop(caller, now), now)
            seconds = max(paid_off - now - (self._burst - 1) * self._gap, 0)
            self._paid_off[caller] = paid_off if seconds else paid_off + self._gap
            if len(self._paid_off) > MOST_CALLERS:
                self._paid_off.popitem(last=False)
        return seconds


PAGES = Rate(600, 200)
PREVIEWS = Rate(300, 60)
ANSWERS = Rate(60, 40)
SOLVING = Rate(30, 20)  # hints, solutions, fresh numbers and long jobs
ENTRIES = Rate(600, 1000)  # by network address, of which a whole lecture hall may share one
