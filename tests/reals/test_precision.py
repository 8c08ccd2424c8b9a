"""FLINT has one precision for the whole process."""

import re
import threading
from pathlib import Path

import flint
import pytest

import symopt
from symopt.reals.bounds.precision import precision


def test_a_second_thread_waits_for_its_turn():
    before, seen, started = flint.ctx.prec, [], threading.Event()

    def other():
        started.set()
        with precision(200):
            seen.append(flint.ctx.prec)

    thread = threading.Thread(target=other)
    with precision(100):
        thread.start()
        started.wait()
        thread.join(0.05)
        seen.append(flint.ctx.prec)
    thread.join()
    assert (seen, flint.ctx.prec) == ([100, 200], before)


def test_an_error_restores_the_precision():
    before = flint.ctx.prec
    with pytest.raises(ZeroDivisionError), precision(300), precision(400):
        raise ZeroDivisionError
    assert flint.ctx.prec == before


def test_nothing_else_sets_a_precision():
    setting = re.compile(r"(work|extra)(prec|dps)|\.(prec|dps) *[-+]?= ")
    sources = Path(symopt.__file__).parent.rglob("*.py")
    assert [path.name for path in sources if setting.search(path.read_text("utf-8"))] == ["precision.py"]
