"""Definite and improper integrals, and average values."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.integrals.antiderivative import antiderivative
from symopt.calculus.integrals.definite import quadrature
from symopt.calculus.integrals.definite.fundamental import Area, Part, is_finite
from symopt.calculus.integrals.definite.intervals import Definite
from symopt.calculus.integrals.definite.other_ways import by_symmetry, is_plainly_odd, without_antiderivative
from symopt.calculus.integrals.definite.splitting import by_antiderivatives
from symopt.calculus.integrals.notation import over
from symopt.calculus.profile import Profile
from symopt.calculus.results import or_undecided
from symopt.evidence import InputError, Phrase, Result, Unsettled, chain, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import plain
from symopt.notation.tree import Node
from symopt.reals.exact.decimals import with_decimal
from symopt.reals.line.sets import Interval, merged
from symopt.reals.problem import Problem


@dataclass(frozen=True, kw_only=True)
class Integral(Result):
    problem: Problem = field(repr=False)
    low: Expr
    high: Expr
    value: Area  # oo or -oo where that is how it diverges, and None where it diverges in another way
    cells: tuple[Interval, ...] = field(default=(), repr=False)  # on each of which the function is continuous
    antiderivative: Node | None = field(default=None, repr=False)  # if one served for all of them

    @property
    def converges(self) -> bool:
        return is_finite(self.value)

    @property
    def label(self) -> Node:
        return over(self.problem.tree, self.problem.variables[0], self.low, self.high)

    @property
    def answer(self) -> Phrase:
        if self.converges:
            return maths("#1 = #2", self.label, with_decimal(self.value))
        return say("#1 diverges." if self.value is None else "#1 diverges to #2.", self.label, self.value)


@dataclass(frozen=True, kw_only=True)
class Average(Integral):
    @property
    def answer(self) -> Phrase:
        return say("The average value is #1.", with_decimal(self.value))


def require_one_variable(problem: Problem) -> None:
    if len(problem.variables) != 1:
        raise InputError("an integral needs a function of one variable: list only that one in `variables`")
    if problem.finite_sets:
        raise InputError("an integral needs a function on an interval, not on a finite set")


@or_undecided
def integral(problem: Problem, low: Expr, high: Expr, digits: int = 0) -> Integral:
    return _concluded(_integral(problem, low, high, digits))


@or_undecided
def average(problem: Problem, low: Expr, high: Expr, digits: int = 0) -> Average:
    found, length = _concluded(_integral(problem, low, high, digits)), problem.signs.tidy(high - low)
    if not found.converges:
        raise InputError(plain(say("#1 has no average value there, since #2 diverges", problem.symbol, found.label)))
    value = found.value
    assert value is not None
    value = value.over(length) if isinstance(value, quadrature.Enclosed) else problem.signs.tidy(value / length)
    scale = t.Quotient(t.ONE, t.difference(as_tree(high), as_tree(low)))
    lines = [t.Product((scale, found.label)), t.Product((as_tree(1 / length), as_tree(found.value))), as_tree(value)]
    last = step("integral.average", "Divide the integral by the length of the interval:", chain(*dict.fromkeys(lines)))
    return Average(**vars(replace(found, value=value, steps=(*found.steps, last))))


def _concluded(found: Integral) -> Integral:
    """A later part cites only its value."""
    *steps, last = found.steps
    finding = maths("#1 = #2", found.label, found.value)
    return replace(found, steps=(*steps, last.establishing(finding))) if found.converges else found


def _integral(problem: Problem, low: Expr, high: Expr, digits: int) -> Integral:
    x, whole = problem.variables[0], Integral(problem=problem, low=low, high=high, value=sp.S.Zero)
    try:
        direction = problem.signs.compare(high, low)
    except Unsettled:
        if (found := _in_either_order(whole)) is None:
            raise
        return found
    if direction == 0:
        if not problem.contains((low,)):
            raise InputError(plain(say("on: #1 is not defined at #2, which is both ends", problem.symbol, low)))
        return replace(whole, steps=(step("integral.empty", "The two ends are the same.", chain(whole.label, t.ZERO)),))
    if direction > 0:
        return _rising(Definite(problem, Interval(low, high), digits))
    rising = _rising(Definite(problem, Interval(high, low), digits))
    value = None if rising.value is None else _negated(rising.value)
    swap = chain(whole.label, t.Negative(over(problem.tree, x, high, low)))
    steps = [step("integral.reversed", "Exchanging the ends changes the sign:", swap), *rising.steps]
    if is_finite(value):
        steps.append(step("integral.sum", "So, with the ends as they were given:", chain(whole.label, value)))
    return replace(rising, low=low, high=high, value=value, steps=tuple(steps))


def _negated(value: Expr) -> Expr:
    return value.over(-sp.S.One) if isinstance(value, quadrature.Enclosed) else -value


def _in_either_order(asked: Integral) -> Integral | None:
    """The order of the ends does not matter where all is continuous on an interval that holds both."""
    problem, low, high = asked.problem, asked.low, asked.high
    x, signs = problem.variables[0], problem.signs
    if may_jump(problem.expr) or (found := antiderivative(problem)).breaks:
        return None

    def holds(cell: Interval, at: Expr) -> bool:
        with suppress(Unsettled):
            gaps = ((at - cell.low, cell.has_low), (cell.high - at, cell.has_high))
            return all(gap.has(sp.oo) or signs.holds(gap, ">=" if is_closed else ">") for gap, is_closed in gaps)
        return False

    profile = Profile(problem)
    cells = merged(profile.line.domain(problem.natural, profile.stated))
    part = Part(Interval(low, high), problem.tree, found.tree, x, signs)
    is_inside = any(holds(cell, low) and holds(cell, high) for cell in cells)
    if not is_inside or any(map(part.needs_limit, part.cell.ends)):
        return None
    value, steps = part.worked()
    return replace(asked, value=value, steps=(*found.steps, *steps), cells=(part.cell,), antiderivative=found.tree)


def _rising(asked: Definite) -> Integral:
    cells = tuple(Interval(cell.low, cell.high) for cell, _ in asked.pieces)
    found = Integral(problem=asked.problem, low=asked.cell.low, high=asked.cell.high, value=None, cells=cells)
    if is_plainly_odd(asked) and (odd := by_symmetry(asked)):
        return replace(found, value=odd[0], steps=tuple(odd[1]))
    try:
        value, steps, parts = by_antiderivatives(asked)
    except Unsettled as error:
        (value, steps), parts = without_antiderivative(asked, error), []
    formulas = {part.antiderivative for part in parts}
    only = formulas.pop() if len(formulas) == 1 else None
    return replace(found, value=value, steps=tuple(steps), antiderivative=only)
