"""The fundamental theorem, on parts of an interval on each of which the antiderivative is continuous."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.integrals.notation import between, over
from symopt.calculus.limits.one_variable import limit_of
from symopt.evidence import Phrase, Step, Unsettled, chain, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import unused
from symopt.notation.prose import tree_of
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import Undefined
from symopt.reals.definedness import is_defined
from symopt.reals.exact.constants import Signs
from symopt.reals.line.limits import End
from symopt.reals.line.sets import Interval

Area: TypeAlias = Expr | None  # None where it diverges, but to neither oo nor -oo


def total(areas: list[Area], signs: Signs) -> Area:
    if None in areas or (sp.oo in areas and -sp.oo in areas):
        return None
    return next((area for area in areas if area in (sp.oo, -sp.oo)), None) or signs.tidy(sp.Add(*areas))


def is_finite(area: Area) -> bool:
    return area not in (None, sp.oo, -sp.oo)


def value_at(formula: Expr, x: Symbol, at: Expr, signs: Signs) -> Expr | None:
    """None unless it is proved to have a value there, and to be continuous."""
    if at.is_infinite or may_jump(formula):
        return None
    with suppress(Undefined, Unsettled):
        value = signs.value_at(formula, {x: at})
        if not value.has(sp.zoo, sp.nan) and (not at.free_symbols or _adds_no_gap(value, formula, x, signs)):
            return signs.tidy(value)
    return None


def _adds_no_gap(value: Expr, formula: Expr, x: Symbol, signs: Signs) -> bool:
    return formula.is_polynomial(x) or is_defined(value, signs)


@dataclass(frozen=True)
class Part:
    """The function is continuous inside the cell, and so is the antiderivative."""

    cell: Interval
    integrand: Node
    antiderivative: Node
    x: Symbol
    signs: Signs

    @property
    def label(self) -> Node:
        return over(self.integrand, self.x, self.cell.low, self.cell.high)

    def _height(self, at: Expr) -> Expr | None:
        return value_at(to_sympy(self.antiderivative), self.x, at, self.signs)

    def is_improper(self, end: End) -> bool:
        return value_at(to_sympy(self.integrand), self.x, end.at, self.signs) is None

    def needs_limit(self, end: End) -> bool:
        return self.is_improper(end) or self._height(end.at) is None

    def with_one_limit(self) -> list[Part]:
        """Cut in two if both ends need a limit."""
        if not all(map(self.needs_limit, self.cell.ends)):
            return [self]
        middle = self.cell.sample
        return [replace(self, cell=Interval(*ends)) for ends in ((self.cell.low, middle), (middle, self.cell.high))]

    def worked(self) -> tuple[Area, list[Step]]:
        low, high = self.cell.ends
        if self.needs_limit(low) or self.needs_limit(high):
            return self._by_limit(*((low, high) if self.needs_limit(low) else (high, low)))
        top, bottom = self._height(high.at), self._height(low.at)
        assert top is not None and bottom is not None
        value = self.signs.tidy(top - bottom)
        lines = [between(self.antiderivative, low.at, high.at), _minus(top, bottom), as_tree(value)]
        text = "By the fundamental theorem of calculus:"
        return value, [step("integral.ends", text, chain(self.label, *dict.fromkeys(lines)))]

    def _by_limit(self, end: End, fixed: End) -> tuple[Area, list[Step]]:
        if (known := self._height(fixed.at)) is None:
            raise Unsettled("the antiderivative could not be evaluated at #1", fixed.at)
        moving = symbol(unused("t s r", t.names(self.label) | t.names(self.antiderivative)))
        height = t.substitute(self.antiderivative, {self.x.name: t.Name(moving.name)})
        found = limit_of(height, moving, end.at, end.side, self.signs)
        ends, heights = ((moving, fixed.at)[:: end.side], (known, height)[:: end.side])
        lines = (over(self.integrand, self.x, *ends), between(self.antiderivative, *ends), _minus(*heights))
        limits = [replace(found.label, of=line) for line in lines]
        steps = [step("integral.improper", self._why(end), chain(self.label, *limits)), *found.steps]
        if found.value is None:
            return None, [
                *steps,
                step("integral.diverges", say("That limit does not exist, so #1 diverges.", self.label)),
            ]
        if not is_finite(found.value):
            value = -end.side * found.value
            return value, [*steps, step("integral.diverges", say("So #1 diverges to #2.", self.label, value))]
        value = self.signs.tidy(end.side * (known - found.value))
        lines_left = dict.fromkeys([_minus(*(known, found.value)[:: end.side]), as_tree(value)])
        return value, [*steps, step("integral.converges", "So it converges:", chain(self.label, *lines_left))]

    def _why(self, end: End) -> Phrase:
        place = maths("#1 = #2", self.x, end.at)
        if end.at.is_infinite:
            return say("The interval is unbounded, so the integral is improper, and means a limit:")
        if self.is_improper(end):
            return say("The function has no value at #1, so the integral is improper, and means a limit:", place)
        return say("At #1 the antiderivative's formula fails, so take a limit there:", place)


def _minus(first: object, second: object) -> Node:
    return t.Sum((tree_of(first), t.Negative(tree_of(second))))
