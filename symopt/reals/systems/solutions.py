"""The solutions of a system within a region, sorted into isolated points and infinite sets."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cmp_to_key, partial

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Unsettled, listed
from symopt.reals.bounds.balls import Undefined
from symopt.reals.conditions import Condition, Constraint, natural_domain, plain
from symopt.reals.exact import constants
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.polynomials import derivative, fraction, simplified
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import merged
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region
from symopt.reals.systems.equations import Branch, Solver
from symopt.reals.systems.groebner import Ideal

Point = tuple[Expr, ...]
SAMPLES = 3
_SLICES = [sp.Rational(n) for n in ("1", "1/2", "2", "-1", "1/3", "0", "-1/2", "3", "-2", "1/10", "5", "10")]


@dataclass(frozen=True)
class Locus:
    """The points at which the equations and the conditions hold: infinitely many, with a few as samples."""

    variables: tuple[Symbol, ...]
    branch: Branch
    conditions: tuple[Condition, ...]
    samples: tuple[Point, ...]

    @property
    def equations(self) -> tuple[Expr, ...]:
        solved = (fraction(x - self.branch.values[x])[0] for x in self.variables if x in self.branch.values)
        return (*solved, *self.branch.equations)

    def contains(self, point: Point, signs: Region) -> bool:
        at = dict(zip(self.variables, point, strict=True))
        return all(c.holds_at(at, signs) for c in (*self.conditions, *(Condition(e, "=") for e in self.equations)))

    def restricted(self, expr: Expr, signs: Region) -> Expr:
        """An expression that is equal on the locus, in as few variables as possible."""
        return _reduced(signs.value_at(expr, self.branch.values), self.branch)


def _reduced(expr: Expr, branch: Branch) -> Expr:
    if not branch.equations or not expr.free_symbols:
        return tidy(expr)
    if not expr.is_Atom and not isinstance(expr, sp.Piecewise) and not expr.is_polynomial():
        expr = expr.func(*(_reduced(argument, branch) for argument in expr.args))
    ideal = Ideal.of(list(branch.equations), list(branch.free), (expr,))
    top, bottom = (ideal.ring.expr(ideal.remainder(side)) for side in ideal.ring.ratio(expr))
    return tidy(top / bottom) if bottom != 0 else expr


@dataclass
class Solutions:
    points: list[Point] = field(default_factory=list)
    loci: list[Locus] = field(default_factory=list)
    searched: bool = False

    def include(self, other: Solutions) -> None:
        self.points += other.points
        self.loci += other.loci
        self.searched = self.searched or other.searched


def compare_points(a: Point, b: Point, signs: Region) -> int:
    return next((order for x, y in zip(a, b, strict=True) if (order := signs.compare(x, y))), 0)


def distinct(points: Iterable[Point], signs: Region) -> list[Point]:
    """In rising order where the order does not depend on a parameter."""
    points = list(dict.fromkeys(points))
    try:
        points.sort(key=cmp_to_key(partial(compare_points, signs=signs)))
    except Unsettled:
        if not any(c.free_symbols for point in points for c in point):
            raise
        return [a for n, a in enumerate(points) if all(_differ(a, b, signs) for b in points[:n])]
    return [b for n, b in enumerate(points) if not n or compare_points(points[n - 1], b, signs)]


def _differ(a: Point, b: Point, signs: Region) -> bool:
    gaps = [x - y for x, y in zip(a, b, strict=True)]
    return any(map(signs.never_zero, gaps)) or not all(map(signs.is_zero, gaps))


def widest(loci: Iterable[Locus], signs: Region) -> list[Locus]:
    """Without those that lie inside another."""
    kept: list[Locus] = []
    for locus in sorted(loci, key=lambda each: len(each.equations)):
        if not any(_inside(locus, other, signs) for other in kept):
            kept.append(locus)
    return kept


def _inside(inner: Locus, outer: Locus, signs: Region) -> bool:
    if not all(outer.contains(sample, signs) for sample in inner.samples):
        return False
    if not all(inner.restricted(equation, signs) == 0 for equation in outer.equations):
        return False
    region = signs.where(*inner.conditions, *(Condition(e, "=") for e in inner.equations))
    try:
        return all(c in inner.conditions or region.holds(c.expr, c.relation) for c in outer.conditions)
    except Unsettled:
        return False


def solve(
    equations: list[Expr], variables: tuple[Symbol, ...], conditions: tuple[Condition, ...], signs: Region
) -> Solutions:
    """Complete, or it raises `Unsettled`."""
    solver, found = Solver(signs), Solutions()
    for branch in solver.solve(equations, list(variables), conditions):
        _Sorter(variables, conditions, signs, found).add(branch)
    found.loci = widest(found.loci, signs)
    lone = distinct(found.points, signs)
    found.points = [point for point in lone if not any(locus.contains(point, signs) for locus in found.loci)]
    found.searched = solver.searched
    return found


@dataclass
class _Sorter:
    variables: tuple[Symbol, ...]
    conditions: tuple[Condition, ...]
    signs: Region
    found: Solutions

    def _point(self, branch: Branch, free: dict[Symbol, Expr]) -> Point | None:
        try:
            at = {x: self.signs.tidy(self.signs.value_at(branch.values.get(x, x), free)) for x in self.variables}
        except Undefined:
            return None
        return tuple(at.values()) if all(c.holds_at(at, self.signs) for c in self.conditions) else None

    def add(self, branch: Branch) -> None:
        if not branch.free:
            self.found.points += filter(None, [self._point(branch, {})])
            return
        branch = replace(branch, equations=tuple(map(self._without_a_root, branch.equations)))
        try:
            remaining = self._remaining(branch)
        except Undefined:
            return
        if remaining is None:
            return
        if len(branch.free) == 1 and not branch.equations:
            self._add_curve(branch, remaining)
        else:
            self._add_surface(branch, remaining)

    def _without_a_root(self, equation: Expr) -> Expr:
        """2 sqrt(g) = 1 as 4g = 1."""
        constant, varying = equation.as_independent(*self.variables, as_Add=True)
        scale, root = varying.as_independent(*self.variables, as_Add=False)
        is_root = root.is_Pow and root.exp == sp.S.Half and self.signs.never_zero(scale)
        if is_root and self.signs.strict_sign(constant / scale) == -1:
            return fraction(root.base - (constant / scale) ** 2)[0]
        return equation

    def _remaining(self, branch: Branch) -> list[Condition] | None:
        """The conditions on the free unknowns; None if one of the conditions fails all along the branch."""
        needs = [need for value in branch.values.values() for need in plain(natural_domain(value))]
        for condition in self.conditions:
            left = simplified(self.signs.value_at(condition.expr, branch.values))
            if not left.free_symbols.isdisjoint(branch.free):
                needs.append(Condition(left, condition.relation))
            elif left.has(sp.zoo, sp.nan, sp.I) or not self.signs.holds(left, condition.relation):
                return None
        return list(dict.fromkeys(needs))

    def _add_curve(self, branch: Branch, remaining: list[Condition]) -> None:
        (x,) = branch.free
        for interval in merged(Line(x, self.signs).domain(remaining)):
            if interval.is_point:
                self.found.points += filter(None, [self._point(branch, {x: interval.low})])
                continue
            middle = interval.sample
            places = (constants.between(interval.low, middle), middle, constants.between(middle, interval.high))
            ends = ((x - interval.low, interval.has_low), (interval.high - x, interval.has_high))
            bounds = tuple(
                Condition(gap, ">=" if closed else ">") for gap, closed in ends if not gap.has(sp.oo, -sp.oo)
            )
            samples = tuple(filter(None, (self._point(branch, {x: place}) for place in places)))
            self.found.loci.append(Locus(self.variables, branch, bounds, samples))

    def _add_surface(self, branch: Branch, remaining: list[Condition]) -> None:
        constraints = [*self.signs.constraints, *remaining, *(Condition(e, "=") for e in branch.equations)]
        samples = self._samples(branch, remaining, [dict.fromkeys(branch.free, value) for value in _SLICES])
        if len(samples) < 2 and (near := z3_solver.proposal(constraints)):
            shifts = (0, sp.Rational(1, 1000), -sp.Rational(1, 1000))
            samples = self._samples(branch, remaining, [{x: near.get(x, 0) + d for x in branch.free} for d in shifts])
        if len(samples) >= 2 and any(self._is_regular(branch, sample) for sample in samples):
            self.found.loci.append(Locus(self.variables, branch, tuple(remaining), tuple(samples)))
        elif not z3_solver.impossible(constraints):
            self._add_degenerate(branch, remaining, constraints)

    def _samples(self, branch: Branch, remaining: list[Condition], trials: list[dict[Symbol, Expr]]) -> list[Point]:
        return list(itertools.islice(self._slices(branch, remaining, trials), SAMPLES))

    def _slices(self, branch: Branch, remaining: list[Condition], trials: list[dict[Symbol, Expr]]) -> Iterator[Point]:
        seen = set()
        for trial, x in itertools.product(trials, branch.free):
            cut = [*branch.equations, x - trial[x]]
            try:
                inner = solve(cut, branch.free, tuple(remaining), self.signs)
            except Unsettled:
                continue
            for free in [*inner.points, *(locus.samples[-1] for locus in inner.loci)][:2]:
                point = self._point(branch, dict(zip(branch.free, free, strict=True)))
                if point and point not in seen:
                    seen.add(point)
                    yield point

    def _minors(self, branch: Branch, rank: int) -> list[Expr]:
        jacobian = sp.Matrix([[derivative(e, x) for x in branch.free] for e in branch.equations])
        return minors(jacobian, rank)

    def _rank(self, branch: Branch) -> int:
        """The rank that the equations' Jacobian has at most of their solutions."""
        ranks = range(min(len(branch.equations), len(branch.free)), 0, -1)
        return next((r for r in ranks if any(_reduced(m, branch) != 0 for m in self._minors(branch, r))), 0)

    def _is_regular(self, branch: Branch, sample: Point) -> bool:
        """Around a regular point, the implicit function theorem gives infinitely many more."""
        at = dict(zip(self.variables, sample, strict=True))
        rank = self._rank(branch)
        tests = [Condition(minor, "!=") for minor in self._minors(branch, rank)] if rank else []
        return rank < len(branch.free) and (not tests or any(test.holds_at(at, self.signs) for test in tests))

    def _add_degenerate(self, branch: Branch, remaining: list[Condition], constraints: list[Constraint]) -> None:
        """A set such as x^2 + y^2 = 0 has only singular points, and those satisfy more equations."""
        singular = self._minors(branch, rank) if (rank := self._rank(branch)) else []
        tight = [c.expr for c in remaining if c.relation == ">="]
        for more in ([singular] if singular else []) + [[expr] for expr in tight]:
            others = [Condition(sp.Add(*(expr**2 for expr in more)), ">")]
            if z3_solver.impossible([*constraints, *others]) and any(_reduced(expr, branch) != 0 for expr in more):
                known = [x - value for x, value in branch.values.items()]
                inner = solve([*known, *branch.equations, *more], self.variables, self.conditions, self.signs)
                self.found.include(inner)
                return
        raise Unsettled("the set on which #1 could not be described", listed([*constraints]))


def minors(matrix: sp.Matrix, rank: int) -> list[Expr]:
    rows, columns = (itertools.combinations(range(count), rank) for count in matrix.shape)
    found = (determinant(matrix.extract(r, c).tolist()) for r, c in itertools.product(rows, columns))
    return [minor for minor in found if minor != 0]


def determinant(rows: list[list[Expr]]) -> Expr:
    """By cofactors, which never divides and so keeps the domain."""
    if len(rows) == 1:
        return rows[0][0]
    if all(entry.is_Rational for row in rows for entry in row):
        return sp.Matrix(rows).det()
    below = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return sp.Add(*((-1) ** j * rows[0][j] * determinant(rest) for j, rest in enumerate(below) if rows[0][j] != 0))
