"""Long-lived worker processes with limits on time and memory, so that one hard task cannot stall the rest.

Each has a pipe of its own and shares no lock, so whenever one dies, the others go on.
"""

from __future__ import annotations

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from symopt.evidence import InputError

T = TypeVar("T")
START_SECONDS = 120
MOST_SECONDS = 10**6  # that a pipe can wait
_FORKING = threading.Lock()  # a process forked meanwhile would hold another's pipe open, and hide its death


@dataclass(frozen=True)
class Limits:
    seconds: float
    megabytes: int  # on top of what the worker starts with


Timed = tuple[Callable[[], object], Limits]


class Stopped(Exception):
    """A task did not finish. The message says why."""


class Unprepared(Stopped):
    """What had to be done before a task did not finish."""


@dataclass(frozen=True)
class _Reply:
    value: Any = None
    error: InputError | Stopped | None = None
    is_last: bool = False  # the worker's caches would leave the next task too little memory


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _size() -> int:
    if sys.platform != "linux":
        return 0
    return int(Path("/proc/self/statm").read_text().split()[0]) * os.sysconf("SC_PAGE_SIZE")


def _limit_size(most: int) -> None:
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(resource.RLIMIT_AS, (most if ceiling < 0 else min(most, ceiling), ceiling))


def _reply(task: Callable[[], object], first_size: int, allowance: int) -> _Reply:
    try:
        _limit_size(first_size + allowance)
        return _Reply(task(), is_last=_size() > first_size + allowance // 2)
    except InputError as error:
        return _Reply(error=InputError(str(error)))
    except MemoryError:
        return _Reply(error=Stopped("it reached the memory limit"), is_last=True)
    except Exception as error:  # our own bug must not cost the other tasks
        logging.getLogger("symopt").exception("symopt failed on a task. Please report this.")
        return _Reply(error=Stopped(f"symopt failed ({type(error).__name__}): please report it"))


def _serve(pipe: Connection, parents_end: Connection) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops us
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread would reserve memory of its own
    first_size = 0
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            task, megabytes = pipe.recv()
            first_size = first_size or _size()
            pipe.send(None)  # unpickling has imported what the task needs, so its time starts now
            pipe.send(_reply(task, first_size, megabytes * 2**20))
    os._exit(0)


class _Worker:
    def __init__(self, forks: bool) -> None:
        context: Any = multiprocessing.get_context("fork" if forks and sys.platform == "linux" else "spawn")
        with _FORKING:
            self._pipe, own_end = context.Pipe()
            self.process = context.Process(target=_serve, args=(own_end, self._pipe), daemon=True)
            self.process.start()
            own_end.close()

    def takes(self, task: Callable[[], object], limits: Limits) -> bool:
        """It may have been killed while it was idle."""
        try:
            self._pipe.send((task, limits.megabytes))
            return bool(self._pipe.poll(START_SECONDS)) and self._pipe.recv() is None
        except (EOFError, OSError):
            return False

    def reply(self, limits: Limits) -> _Reply:
        try:
            if self._pipe.poll(min(limits.seconds, MOST_SECONDS)):
                reply: _Reply = self._pipe.recv()
                return reply
            reason = f"it reached the time limit of {limits.seconds:g} seconds"
        except (EOFError, OSError):
            reason = "its worker reached the memory limit, or was stopped"
        return _Reply(error=Stopped(reason), is_last=True)

    def reply_after(self, first: Limits, task: Callable[[], object], limits: Limits) -> _Reply:
        """To the task, once the one that it has taken is done."""
        if (reply := self.reply(first)).error:
            return replace(reply, error=Unprepared(str(reply.error))) if isinstance(reply.error, Stopped) else reply
        if not self.takes(task, limits):
            return _Reply(error=Stopped("its worker was stopped"), is_last=True)
        return self.reply(limits)

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self._pipe.close()


class Workers:
    """Any number of threads may call `run`, and are served in turn. A process starts when it is first needed."""

    def __init__(self, count: int, forks: bool) -> None:
        self._forks, self._turns = forks, ThreadPoolExecutor(count)
        self._lock, self._is_closed = threading.Lock(), False
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []  # the last one is used first, since it has the latest keys

    def run(self, task: Callable[[], T], limits: Limits, first: Timed | None = None) -> T:
        """The task and its result must be plain data. Raises `Stopped`, or the task's own `InputError`.

        `first` fills the same worker's caches beforehand, under limits of its own.
        """
        reply = self._turns.submit(self._reply, task, limits, first).result()
        self._require_open()
        if reply.error:
            raise reply.error
        value: T = reply.value
        return value

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            for worker in self._all:
                worker.process.kill()
        self._turns.shutdown()
        for worker in list(self._all):
            self._dismiss(worker)

    def _reply(self, task: Callable[[], object], limits: Limits, first: Timed | None) -> _Reply:
        while True:
            worker, is_new = self._free_worker()
            if worker.takes(*first or (task, limits)):
                break
            self._dismiss(worker)
            if is_new:
                return _Reply(error=Stopped("no worker could be started"))
        reply = worker.reply_after(first[1], task, limits) if first else worker.reply(limits)
        if reply.is_last:
            self._dismiss(worker)
        else:
            self._idle.append(worker)
        return reply

    def _free_worker(self) -> tuple[_Worker, bool]:
        with self._lock:
            self._require_open()
            if self._idle:
                return self._idle.pop(), False
            self._all.add(worker := _Worker(self._forks))
            return worker, True

    def _dismiss(self, worker: _Worker) -> None:
        with self._lock:
            self._all.remove(worker)
        worker.stop()

    def _require_open(self) -> None:
        if self._is_closed:
            raise RuntimeError("the workers have been stopped")
