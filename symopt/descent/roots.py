"""Newton's method for a zero of a function of one variable."""

from __future__ import annotations

from dataclasses import dataclass, field

import sympy as sp
from sympy import Expr

from symopt.calculus.curves.level_sets import refusal
from symopt.calculus.derivatives import differentiation, smoothness
from symopt.calculus.results import Formula, or_undecided
from symopt.descent.exact import MOST_ITERATIONS, Computed, shortened
from symopt.descent.worked import iterate_name
from symopt.evidence import InputError, Phrase, Step, Table, Unsettled, chain, maths, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.exact.implicit_numbers import Approximated, has_closed_form
from symopt.reals.problem import Problem

LONGEST_DENOMINATOR = 20
SPARE_DIGITS = 2


@dataclass(frozen=True)
class NewtonStep:
    start: Expr
    height: Expr
    slope: Expr
    end: Expr


@dataclass(frozen=True, kw_only=True)
class RootIterates(Formula):
    path: tuple[NewtonStep, ...] = field(repr=False)
    digits: int = field(repr=False)  # that are shown

    @property
    def answer(self) -> Phrase:
        if _is_short(self.expr):
            return super().answer
        exact = maths("#1 = #2", self.label, self.tree) if has_closed_form(self.tree) else self.label
        return maths("#1 ≈ #2", exact, _shown(self.expr, self.digits))


def newton_steps(
    problem: Problem, start: Expr, count: int, slope: Expr | None = None, digits: int | None = None
) -> list[NewtonStep]:
    """A student may use another formula for the `slope`, and round each iterate to some `digits`."""
    if not 1 <= count <= MOST_ITERATIONS:
        raise InputError(f"iterations must be between 1 and {MOST_ITERATIONS}")
    path, long_values, signs = [], list[Computed](), problem.signs
    for n in range(count):
        at, place = (start,), maths("#1 = #2", iterate_name(problem, n), start)
        if not problem.contains(at):
            raise refusal("#1 is outside the domain, so Newton's method stops: change the start", place)
        own = _slope_at(problem, start) if slope is None else signs.value_at(slope, problem.at(at))
        height, own = (shortened(each, long_values) for each in (problem.value(at), own))
        if signs.is_zero(own):
            raise refusal("the slope is 0 at #1, so the tangent gives no next iterate: change the start", place)
        end = shortened(start - height / own, long_values)
        path.append(NewtonStep(start, height, own, end))
        start = sp.Rational(Approximated(end).decimal(digits)) if digits and not end.free_symbols else end
    return path


def _slope_at(problem: Problem, x: Expr) -> Expr:
    smoothness.require_derivatives_possible(problem, (x,))
    if not smoothness.is_smooth_at(problem, (x,)):
        return smoothness.derivative_at_joint(problem, problem.variables, (x,))
    return problem.signs.value_at(differentiation.differentiate(problem, problem.variables)[0], problem.at((x,)))


def _update(problem: Problem, before: Phrase) -> Phrase:
    return maths(r"#1 - \frac{#2(#1)}{#2'(#1)}", before, problem.symbol)


def _is_known(value: Expr) -> bool:
    return not isinstance(value, Computed) or value.has_known_digits


def _is_short(value: Expr) -> bool:
    return bool(value.free_symbols or (value.is_Rational and value.q <= LONGEST_DENOMINATOR))


def _shown(value: Expr, digits: int) -> t.Node:
    if _is_short(value):
        return as_tree(value)
    return t.decimal(Approximated(value).decimal(digits)) if _is_known(value) else t.ZERO


def _table(problem: Problem, path: list[NewtonStep], n: str, digits: int) -> Step:
    current = iterate_name(problem, n)
    values = (maths(f"#1{prime}(#2)", problem.symbol, current) for prime in ("", "'"))
    rows = [(own.start, own.height, own.slope, own.end) for own in path]
    shown = tuple((place, *(_shown(each, digits) for each in row)) for place, row in enumerate(rows))
    is_exact = all(_is_short(each) for row in rows for each in row)
    text = "Take one step in each row:" if is_exact else "Take one step in each row. The decimals are rounded:"
    return step("root.step", text, Table((t.Name(n), current, *values, iterate_name(problem, f"{n}+1")), shown))


@or_undecided
def newton_root(problem: Problem, start: Expr, count: int, digits: int) -> RootIterates:
    path = newton_steps(problem, start, count)
    if not _is_known(path[-1].end):
        raise Unsettled("the last iterate is too near 0 for its digits to be known: take fewer steps")
    n = "k" if "n" in problem.letters else "n"
    current, following = iterate_name(problem, n), iterate_name(problem, f"{n}+1")
    text = "Each step follows the tangent at the current point to where it meets the axis:"
    steps = [
        *differentiation.differentiate(problem, problem.variables)[1],
        step("root.update", text, chain(following, _update(problem, current))),
        _table(problem, path, n, digits + SPARE_DIGITS),
    ]
    return RootIterates(
        problem=problem,
        label=iterate_name(problem, count),
        expr=path[-1].end,
        tree=as_tree(path[-1].end),
        where=problem.where_parameters,
        path=tuple(path),
        digits=digits + SPARE_DIGITS,
        steps=tuple(steps),
    )
