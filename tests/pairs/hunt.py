"""Solves problems and their relatives, and collects the faults."""

import itertools
import logging
import random
import signal
import traceback
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction

import sympy as sp

from pairs import calculus
from pairs.keys import Key, Unknown
from pairs.problems import described, draw
from pairs.relations import agree, counterpart, is_listed, shape_fits_intervals
from symopt import InputError, Undecided

SECONDS = 3  # of processor time, for a problem and all its relatives
COUNTS = ("proved", "undecided", "refused", "timed out", "refuted", "crashed", "relations checked", "relations broken")


class OutOfTime(BaseException):
    """Not an `Exception`, so that nothing in the product catches it."""


@contextmanager
def time_limit(seconds):
    def stop(*_):
        raise OutOfTime

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.2)  # again and again, as a destructor may swallow it
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


class Hunt(logging.Handler):
    """Counts outcomes and collects faults. As a handler, it hears what the second opinion refutes."""

    def __init__(self, report=lambda fault: None):
        super().__init__()
        self.counts, self.faults, self.report = Counter(), [], report
        self.seed, self.objections = None, []

    def emit(self, record):
        self.objections.append(record.getMessage())

    def fault(self, kind, *lines):
        self.counts[kind] += 1
        self.faults.append("\n    ".join([f"{kind}, in draw({self.seed!r}):", *lines]))
        self.report(self.faults[-1])

    def solve(self, problem, ask):
        """The result if it is proved."""
        self.objections.clear()
        try:
            result = problem.solve(ask)
        except InputError:
            self.counts["refused"] += 1
            return None
        except Exception as error:
            if "OutOfTime" in str(error):  # ctypes wraps what is raised while it converts an argument for z3
                raise OutOfTime from None
            self.fault("crashed", described(problem, ask), traceback.format_exc(limit=-3))
            return None
        if self.objections:
            self.fault("refuted", described(problem, ask), *self.objections)
        else:
            self.counts["undecided" if isinstance(result, Undecided) else "proved"] += 1
        return None if isinstance(result, Undecided) else result

    def check(self, name, relation, *keys):
        """`keys` are pairs of an ask and its key."""
        try:
            holds = relation(*(key for _, key in keys))
        except Unknown:
            return
        except (TypeError, OverflowError):  # a key that is no real number
            holds = False
        self.counts["relations checked"] += 1
        if not holds:
            self.fault("relations broken", name, *(f"{described(k.problem, ask)}: {k.result!r}" for ask, k in keys))

    def compare(self, name, problem, results, changed):
        for ask, result in results.items():
            own = counterpart(ask, changed)
            if ask in ("derivative", "gradient") or (changed.sign < 0 and ask == "invariance"):
                continue
            if (other := self.solve(changed, own)) is not None:
                values = changed.values or last_values(problem)
                keys = (ask, Key(problem, result, values)), (own, Key(changed, other, values))
                self.check(name, lambda a, b, ask=ask: agree(ask, a, b), *keys)

    def cross_check(self, problem, results):
        keys = {ask: (ask, Key(problem, result, last_values(problem))) for ask, result in results.items()}
        if "convexity" in keys and "convex_on" in keys:
            self.check("convexity and convex-on", shape_fits_intervals, keys["convexity"], keys["convex_on"])
        for relation, *asks in calculus.RELATIONS:
            if all(ask in keys for ask in asks):
                self.check(relation.__name__.replace("_", " "), relation, *(keys[ask] for ask in asks))
        if "classify" not in keys:
            return
        for point in [problem.at, *keys["classify"][1].result.points[:2]]:
            moved = replace(problem, at=tuple(map(sp.S, point)))
            if not all(x.is_Rational for x in moved.at):
                continue
            for ask in ("classify at", "second_derivative_test at"):
                if (found := self.solve(moved, ask)) is not None:
                    self.check(
                        "classify at and stationary",
                        is_listed,
                        (ask, Key(moved, found, last_values(problem))),
                        keys["classify"],
                    )

    def examine(self, problem, dice):
        is_on_a_line = len(problem.at) == 1 and not problem.members
        asks = dice.choice([problem.asks, *(calculus.TOPICS if is_on_a_line else [])])
        results = {ask: found for ask in asks if (found := self.solve(problem, ask)) is not None}
        self.cross_check(problem, results)
        for values in problem.allowed[:2]:
            self.compare("giving the parameters values", problem, results, replace(problem, values=values))
        self.compare("negating", problem, results, replace(problem, sign=-1))
        scale, shift = dice.choice([("1", 3), ("1", -11), ("-1", 0), ("2", 0), ("-1/2", 1), ("3", -1)])
        self.compare("moving x", problem, results, replace(problem, scale=Fraction(scale), shift=shift))

    def run(self, count, seed, seconds=SECONDS):
        log = logging.getLogger("symopt.second_opinion")
        log.addHandler(self)
        try:
            for number in itertools.takewhile(lambda _: self.counts["proved"] < count, itertools.count()):
                self.seed = f"{seed}-{number}"
                try:
                    with time_limit(seconds):
                        self.examine(draw(self.seed), random.Random(f"{self.seed} moved"))
                except OutOfTime:
                    self.counts["timed out"] += 1
        finally:
            log.removeHandler(self)
        return self


def last_values(problem):
    return problem.allowed[-1] if problem.allowed else ()
