"""Worker processes with a limit on time and memory, so that one hard task cannot stall the rest."""

from __future__ import annotations

import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Failure:
    reason: str


def _limit_memory(megabytes: int) -> None:
    """On top of what the worker starts with."""
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread would reserve memory of its own
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        wanted = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + megabytes * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (wanted if ceiling < 0 else min(wanted, ceiling), ceiling))


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self, pool: Any, count: int) -> None:
        self.pool, self.count = pool, count

    def run(
        self,
        function: Callable[..., Any],
        tasks: Sequence[tuple[Any, ...]],
        seconds: float | Sequence[float],
        label: str = "",
    ) -> list[Any]:
        """Each task's result or `Failure`, in order. Tasks and results must be plain data."""
        from pebble import ProcessExpired

        limits = seconds if isinstance(seconds, Sequence) else [seconds] * len(tasks)
        pending = {
            self.pool.schedule(function, task, timeout=limit): n
            for n, (task, limit) in enumerate(zip(tasks, limits, strict=True))
        }
        results: list[Any] = [None] * len(tasks)
        with _progress(label, len(tasks)) as show:
            for done, future in enumerate(futures.as_completed(pending), 1):
                place = pending[future]
                try:
                    results[place] = future.result()
                except TimeoutError:
                    results[place] = Failure(f"it reached the time limit of {limits[place]:g} seconds")
                except (MemoryError, ProcessExpired):
                    results[place] = Failure("its worker reached the memory limit, or was stopped")
                show(done)
        return results


@contextmanager
def workers(count: int | None, megabytes: int) -> Iterator[Workers]:
    from pebble import ProcessPool

    # A forked worker starts with everything imported, which saves a second; only Linux forks safely.
    count, context = count or cores(), multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPool(count, initializer=_limit_memory, initargs=(megabytes,), context=context)
    try:
        yield Workers(pool, count)
    finally:
        pool.stop()
        pool.join()


@contextmanager
def _progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal; in a log, a line every few seconds."""
    is_terminal = sys.stderr.isatty()
    pause = 0.1 if is_terminal else 5.0
    due = time.monotonic() + pause

    def show(done: int) -> None:
        nonlocal due
        if label and time.monotonic() > due:
            bar = f"{label} [{'#' * (30 * done // total):30}] {100 * done // total}%"
            print(f"\r{bar}" if is_terminal else f"{bar}\n", end="", file=sys.stderr, flush=True)
            due = time.monotonic() + pause

    try:
        yield show
    finally:
        if is_terminal and label:
            print("\r" + " " * (len(label) + 39) + "\r", end="", file=sys.stderr)
