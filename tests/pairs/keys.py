"""Results in a form that can be compared."""

import itertools
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import sympy as sp
from mpmath import mpf
from proofreading.values import value

from pairs.problems import Problem
from symopt.api.results import ByCases
from symopt.calculus.families import Curve, Lattice, Stretch


class Unknown(Exception):
    """The key does not say in a form that can be compared."""


def close(a, b):
    return bool(np.allclose(a, b, rtol=1e-9, atol=1e-9))


@dataclass
class Key:
    """A result in floats, at some values of the parameters, and in terms of the problem before it was changed."""

    problem: Problem
    result: object
    values: tuple = ()

    def __post_init__(self):
        """Of a result by cases, it is the case that holds at these values."""
        if isinstance(self.result, ByCases):
            at = {name: mpf(sp.Rational(each)) for name, each in zip("ab", self.values, strict=False)}
            (self.result,) = (own for condition, own in self.result.cases if value(condition, at))

    def number(self, expr, more=None):
        given = {**dict(zip("ab", map(sp.Rational, self.values), strict=False)), **(more or {})}
        expr = sp.sympify(expr)
        return float(expr.xreplace({x: sp.S(given[x.name]) for x in expr.free_symbols}).evalf(20))

    def place(self, point, more=None):
        return tuple(float(self.problem.outward(self.number(x, more))) for x in point)

    def word(self, word):
        opposites = [("local minimum", "local maximum"), ("convex", "concave")] if self.problem.sign < 0 else []
        return {a: b for pair in opposites for a, b in (pair, pair[::-1])}.get(word, str(word))

    def groups(self):
        """Each point or family, with its kind if that is one word."""
        result = self.result
        places = [*result.points, *result.families]
        kinds = [*getattr(result, "kinds", ()), *getattr(result, "family_kinds", ())]
        words = [self.word(kind) if isinstance(kind, str) else None for kind in kinds]
        return list(itertools.zip_longest(places, words))

    def samples(self):
        for group, kind in self.groups():
            for point in [group] if isinstance(group, tuple) else group.samples:
                yield self.place(point), kind

    def holds(self, group, point):
        inner = [float(self.problem.inward(x)) for x in point]
        if isinstance(group, tuple):
            return close(self.place(group), point)
        if isinstance(group, Stretch):
            interval = group.interval
            for end, is_closed in ((interval.low, interval.has_low), (interval.high, interval.has_high)):
                if close(self.number(end), inner[0]):
                    return is_closed
            return self.number(interval.low) < inner[0] < self.number(interval.high)
        if isinstance(group, Lattice):
            return self.in_lattice(group, point)
        if isinstance(group, Curve):
            sizes = [(self.number(c.expr, dict(zip("xy", inner, strict=True))), c.relation) for c in group.conditions]
            return all({"=": abs(size) < 1e-7, "!=": True}.get(sign, size > -1e-7) for size, sign in sizes)
        raise Unknown

    def in_lattice(self, family, point):
        if any(c.diff(k).has(*family.counters) for c in family.point for k in family.counters):
            raise Unknown
        names = [k.name for k in family.counters]
        origin = np.array(self.place(family.point, dict.fromkeys(names, 0)))
        steps = np.array([self.place(family.point, {k: int(k == own) for k in names}) for own in names]) - origin
        turns = np.round(np.linalg.lstsq(steps.T, point - origin, rcond=None)[0])
        return close(origin + turns @ steps, point) and self.number(family.first) <= turns[0] <= self.number(
            family.last
        )

    def has(self, point, kind):
        return any(self.holds(group, point) and (own == kind or None in (own, kind)) for group, own in self.groups())

    def intervals(self, turns):
        period = self.number(self.result.period or 0) * float(self.problem.scale)
        ends = [sorted(self.place((each.low, each.high))) for each in self.result.intervals if not each.is_point]
        return [(a + k * period, b + k * period) for a, b in ends for k in (turns if period else [0])]

    def numbers(self, ask):
        """Of a formula: a derivative at the point, or a Taylor polynomial beside it."""
        problem, expr = self.problem, self.result.expr
        beside = {name: problem.inward(x + Fraction(3, 7)) for name, x in zip("xy", problem.at, strict=False)}
        factor = problem.sign / problem.scale ** {"taylor at": 0, "hessian at": 2}.get(ask, 1)
        return [float(factor) * self.number(each, beside) for each in (expr if expr.is_Matrix else [expr])]
