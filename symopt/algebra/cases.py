"""A system of equations part of the way through being solved."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.equation import Equation
from symopt.evidence import Chain, Phrase, Step, Unsettled, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import coefficients, expanded, fraction
from symopt.reals.signs.positivity import Region


@dataclass(frozen=True)
class Numbered:
    number: int
    equation: Equation
    changes: int = 0  # each adds a prime to its label
    raw: Node | None = None  # straight after a substitution that takes some tidying

    @property
    def label(self) -> str:
        return f"({self.number}{'′' * self.changes})"

    def becoming(self, equation: Equation, raw: Node | None = None) -> Numbered:
        return self if equation == self.equation else Numbered(self.number, equation, self.changes + 1, raw)

    def with_values(self, values: dict[Symbol, Expr]) -> Numbered:
        put_in = t.substitute(self.equation.tree, {x.name: as_tree(value) for x, value in values.items()})
        takes_work = any(value.free_symbols and not value.is_Atom for value in values.values())
        after = self.equation.replaced(values)
        if takes_work and after != self.equation:
            return self.becoming(_collected(after), put_in)
        if after != self.equation and after.left.is_number and not after.right.is_number:
            after = Equation(after.right, after.left)
        return self.becoming(after)

    def with_power(self, x: Symbol, exponent: int, value: Expr) -> Numbered:
        """Unchanged, unless x stands only in powers of that power."""
        power = sp.Dummy()
        lowered = Equation(*(side.subs(x**exponent, power) for side in (self.equation.left, self.equation.right)))
        if lowered.left.has(x) or lowered.right.has(x):
            return self
        after = lowered.replaced({power: value})
        raw = t.replaced(self.equation.tree, as_tree(x**exponent), as_tree(value))
        return self.becoming(_collected(after), None if x.name in t.names(raw) else raw)

    @property
    def top(self) -> Expr:
        """What must be 0, multiplied out and with no denominator."""
        return fraction(self.equation.expr)[0]

    @property
    def shown(self) -> Chain:
        return Chain((as_tree(self.equation.left), as_tree(self.equation.right)), identity=False, label=self.label)


def _collected(equation: Equation) -> Equation:
    """A product stays, since its factors are of use."""
    sides = (equation.left, equation.right)
    return Equation(*(expanded(side) if side.is_Add and side.is_polynomial() else side for side in sides))


def labels(equations: Iterable[Numbered]) -> Phrase:
    return listed([each.label for each in equations])


def last_number(steps: Iterable[Step]) -> int:
    """Of the equations that they label, so that a further system can number on."""
    shown = (each for own in steps for each in own.shown if isinstance(each, Chain))
    return max((int(each.label.strip("()′")) for each in shown if each.label), default=0)


@dataclass(frozen=True)
class Case:
    equations: tuple[Numbered, ...]
    unknowns: tuple[Symbol, ...]
    multipliers: tuple[Symbol, ...]  # further unknowns, whose values are of no interest
    region: Region  # what is known of the unknowns and the parameters
    count: int  # of the equations numbered so far
    known: tuple[tuple[Symbol, tuple[Expr, ...]], ...] = ()  # each unknown's values, in terms of later ones
    deferred: tuple[Numbered, ...] = ()  # they now only fix the multipliers

    def unknowns_in(self, expr: Expr) -> list[Symbol]:
        present = expr.free_symbols
        return [x for x in (*self.unknowns, *self.multipliers) if x in present]

    def others(self, *used: Numbered) -> tuple[Numbered, ...]:
        return tuple(each for each in self.equations if each not in used)

    def holding(self, x: Symbol, *used: Numbered) -> list[Numbered]:
        return [each for each in self.others(*used) if each.equation.expr.has(x)]

    def rewriting(self, old: Numbered, new: Equation) -> Case:
        return replace(self, equations=tuple(each.becoming(new) if each == old else each for each in self.equations))

    def adding(self, equation: Equation) -> Case:
        added = Numbered(self.count + 1, equation)
        return replace(self, equations=(*self.equations, added), count=added.number)

    def knowing(self, x: Symbol, values: tuple[Expr, ...], source: Numbered) -> Case:
        """Several values are possible only for an unknown that no other equation holds."""
        rest = self.others(source)
        if len(values) == 1:
            rest = tuple(each.with_values({x: values[0]}) for each in rest)
            if any(each.equation.expr.has(sp.zoo, sp.nan, sp.I) for each in rest):
                raise Unsettled("an equation has no meaning at $#1 = #2$", x, values[0])
        return replace(self, equations=rest, known=(*self.known, (x, values))).deferring()

    def deferring(self) -> Case:
        """Sets aside an equation that only fixes a multiplier, if enough others are left to fix the point."""
        needed = sp.Tuple(*(value for _, values in self.known for value in values))
        missing = len(self.unknowns) - sum(x in self.unknowns for x, _ in self.known)
        for multiplier in self.multipliers:
            match self.holding(multiplier):
                case [own] if len(coefficients(own.top, multiplier) or ()) == 2 and not needed.has(multiplier):
                    if sum(each.top != 0 for each in self.others(own)) >= missing:
                        return replace(self, equations=self.others(own), deferred=(*self.deferred, own)).deferring()
        return self

    def assuming(self, condition: Condition) -> Case:
        return replace(self, region=self.region.where(condition))


@dataclass(frozen=True)
class Branch:
    """One way in which a system can go on. Every solution lies in some branch."""

    case: Case
    assumption: object = None  # what tells it from the others
    steps: tuple[Step, ...] = ()


@dataclass(frozen=True)
class Advance:
    steps: tuple[Step, ...]
    branches: tuple[Branch, ...]


def put_in(before: Case, after: Case, lead: Phrase, what: str = "this") -> Step:
    """A substitution, with the equations that it changes."""
    if not (changed := _changed(before, after)):
        return step("system.substitute", say("#1.", lead))
    text = say("#1. Put #2 into #3:", lead, what, labels(_as_before(before, changed)))
    return step("system.substitute", text, *(each.shown for each in changed))


def consequences(before: Case, after: Case, lead: str = "Then") -> tuple[Step, ...]:
    """The same, for a value that has just been named."""
    if not (changed := _changed(before, after)):
        return ()
    named = labels(_as_before(before, changed))
    if all(each.top == 0 for each in changed):
        return (step("system.substitute", say("#1 #2 #3 too.", lead, named, "hold" if changed[1:] else "holds")),)
    text = say("#1 #2 #3", lead, named, "become" if changed[1:] else "becomes")
    return (step("system.substitute", text, *(each.shown for each in changed)),)


def _as_before(before: Case, changed: list[Numbered]) -> list[Numbered]:
    return [each for each in before.equations if each.number in [own.number for own in changed]]


def _changed(before: Case, after: Case) -> list[Numbered]:
    return [each for each in after.equations if each not in before.equations]


def stating(x: Expr, value: Expr) -> Phrase:
    return maths("#1 = #2", x, value)
