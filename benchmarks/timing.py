"""Timing helpers that the benchmarks share."""

import signal
import time
from contextlib import contextmanager


class TooSlow(BaseException):
    """Not an Exception, so that a library's own handlers do not swallow it."""


@contextmanager
def at_most(seconds):
    def stop(*_):
        raise TooSlow

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


def cpu_time(action, seconds=10):
    """The result, or None if it failed or took too long; and the CPU seconds."""
    start = time.process_time()
    try:
        with at_most(seconds):
            result = action()
    except (Exception, TooSlow):
        result = None
    return result, time.process_time() - start


def best_times(actions, repeats):
    """The least wall time of each. They take turns, so a busy moment hits all alike."""
    times = [[] for _ in actions]
    for _ in range(repeats):
        for action, own in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            own.append(time.perf_counter() - start)
    return [min(own) for own in times]
