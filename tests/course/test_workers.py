"""Workers outlive whatever a task does."""

import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from quizzes import needs_fork

from symopt.course.service.workers import Limits, Stopped, Workers

pytestmark = needs_fork
LIMITS = Limits(60, 100)
KEPT = []


@pytest.fixture
def workers():
    found = Workers(1, forks=True)
    yield found
    found.close()


def keep(megabytes):
    KEPT.append(bytearray(megabytes * 2**20))
    return os.getpid()


def test_one_process_serves_many_tasks(workers):
    (pid,) = {workers.run(os.getpid, LIMITS) for _ in range(20)}
    assert pid != os.getpid()


@pytest.mark.parametrize(
    ("task", "limits", "reason"),
    [
        (partial(time.sleep, 600), Limits(0.05, 100), "time limit"),
        (partial(keep, 200), LIMITS, "memory limit"),
        (partial(os._exit, 1), LIMITS, "was stopped"),
        (partial(divmod, 1, 0), LIMITS, "ZeroDivisionError"),
    ],
)
def test_a_task_that_fails_costs_only_itself(workers, task, limits, reason):
    with pytest.raises(Stopped, match=reason):
        workers.run(task, limits)
    assert workers.run(partial(abs, -3), LIMITS) == 3


def test_each_task_has_its_own_limits(workers):
    assert workers.run(os.getpid, LIMITS) == workers.run(partial(keep, 200), Limits(1e12, 1000))


def test_a_worker_that_is_killed_while_idle_costs_nothing(workers):
    first = workers.run(os.getpid, LIMITS)
    os.kill(first, signal.SIGKILL)
    os.waitid(os.P_PID, first, os.WEXITED | os.WNOWAIT)
    assert workers.run(os.getpid, LIMITS) != first


def test_what_earlier_tasks_keep_never_starves_a_later_one(workers):
    assert len({workers.run(partial(keep, 30), LIMITS) for _ in range(8)}) > 1


def wait_for_ever(started):
    os.write(started, b".")
    threading.Event().wait()


def test_closing_ends_a_running_task_and_its_process(workers):
    reader, writer = os.pipe()
    pid = workers.run(os.getpid, LIMITS)
    with ThreadPoolExecutor() as threads:
        running = threads.submit(workers.run, partial(wait_for_ever, writer), LIMITS)
        os.read(reader, 1)
        workers.close()
        assert isinstance(running.exception(), RuntimeError)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
    os.close(reader)
    os.close(writer)
