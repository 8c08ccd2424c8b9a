"""What the rules of integration take and give.

The rules work formally: `log` stands for ln|u|, and a power such as 1/3 for the real root. `forms.written` makes a
real formula of that, which is then proved.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.integrals.forms import is_never_negative, spread, written
from symopt.evidence import Chain, Phrase, Step, Table, Unsettled
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import coefficients, derivative
from symopt.reals.signs.positivity import Region


class NotElementary(Unsettled):
    """No formula in the usual functions is an antiderivative."""


@dataclass(frozen=True)
class Task:
    """To integrate f, which has no constant factor."""

    f: Expr
    x: Symbol
    region: Region
    letters: frozenset[str]  # that are in use
    solve: Callable[[Task], Derivation | None]
    within: tuple[Expr, ...] = ()  # the integrands that led to it

    def next(self, f: Expr) -> Task:
        return replace(self, f=f, within=(*self.within, self.f))

    def integrated(self, f: Expr) -> Part | None:
        coefficient, rest = split_constant(f, self.x)
        found = self.solve(self.next(rest))
        return None if found is None else Part(coefficient, found)

    def fresh(self, names: Iterable[str] = "uwtszyrpq") -> Symbol:
        spare = (f"u_{n}" for n in range(1, len(self.letters) + 2))
        return symbol(next(name for name in (*names, *spare) if name not in self.letters))

    def in_variable(self, u: Symbol, is_positive: bool = False) -> Task:
        kept = Region(tuple(each for each in self.region.constraints if self.x not in each.free_symbols))
        region = kept.where(Condition(u, ">")) if is_positive else kept
        return replace(self, x=u, region=region, letters=self.letters | {u.name})

    def rate(self, inner: Expr) -> Expr | None:
        """The a of ax + b."""
        slope = derivative(inner, self.x)
        return None if slope == 0 or slope.has(self.x) or inner.has(sp.sign) else slope

    def polynomial(self, expr: Expr) -> list[Expr] | None:
        """Its coefficients, from the constant up."""
        return coefficients(expr, self.x) if expr.is_polynomial(self.x) else None

    def sign(self, expr: Expr) -> int:
        """0 if it is not known to keep to one side of 0."""
        return next((side for side in (1, -1) if is_never_negative(side * expr, self.region)), 0)

    def written(self, expr: Expr) -> Node:
        return written(expr, self.region, self.f)


@dataclass(frozen=True)
class Change:
    """A new variable, and the way back from it."""

    task: Task
    back: Callable[[Expr], Expr]
    undoing: Phrase
    inner: Expr | None = None  # what the variable stands for, if it was defined by that
    unsimplified: Node | None = None  # the new integrand
    opened: Callable[[Expr], Expr] = sp.S  # prepares a result for the way back


@dataclass(frozen=True)
class Plan:
    """One use of a rule: the integral is `done`, plus the integrals of `rest`."""

    rule: str
    words: Phrase  # a sentence if it is a step of its own, and otherwise a note beside its line
    done: Expr = sp.S.Zero
    rest: tuple[Expr, ...] = ()
    is_step: bool = False
    change: Change | None = None
    via: tuple[Expr | Node, ...] = ()  # the integrand in forms that prepare for the rule
    shown: tuple[Chain | Table, ...] = ()
    before: tuple[Step, ...] = ()
    first: Part | None = None  # an integral that the rule itself needed
    inner: Expr | None = None  # the ax + b of an entry of the table


Rule = Callable[[Task], Iterable[Plan]]


@dataclass(frozen=True)
class Derivation:
    task: Task
    plan: Plan
    parts: tuple[Part, ...]  # one for each of the plan's `rest`

    @property
    def reached(self) -> Expr:
        """In the new variable, if there is one."""
        return sp.Add(self.plan.done, *(part.value for part in self.parts))

    @property
    def value(self) -> Expr:
        return self.plan.change.back(self.reached) if self.plan.change else self.reached


@dataclass(frozen=True)
class Part:
    coefficient: Expr
    derivation: Derivation

    @property
    def value(self) -> Expr:
        return spread(self.coefficient, self.derivation.value)


def split_constant(f: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """A sign counts as constant, as it is between the zeros of its argument."""
    constant, varying = list[Expr](), list[Expr]()
    for factor in sp.Mul.make_args(f):
        base, exponent = factor.as_base_exp()
        if isinstance(base, sp.sign) and exponent.is_Integer:
            constant.append(base ** (exponent % 2))
        else:
            (varying if factor.has(x) else constant).append(factor)
    return sp.Mul(*constant), sp.Mul(*varying)


def rewriting(rule: str, note: Phrase, f: Expr) -> Plan:
    return Plan(f"antiderivative.{rule}", note, rest=(f,))
