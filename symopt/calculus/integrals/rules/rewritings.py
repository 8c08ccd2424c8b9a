"""Rules that only write the integrand in another way."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy import Expr

from symopt.calculus.integrals.forms import multiplied_out
from symopt.calculus.integrals.identity import HYPERBOLIC, with_squares_shown
from symopt.calculus.integrals.rules.table import is_in_table
from symopt.calculus.integrals.tasks import Plan, Task, rewriting
from symopt.evidence import say
from symopt.reals.exact.polynomials import expanded, factored, factors, in_core_functions, simplified, size


def _size_of(expr: Expr, task: Task) -> Expr:
    return (task.sign(expr) or sp.sign(expr)) * expr


def remove_bars(task: Task) -> Iterator[Plan]:
    f = task.f.replace(lambda e: isinstance(e, sp.Abs) and e.has(task.x), lambda e: _size_of(e.args[0], task))
    if f != task.f:
        note = "the sign is constant between the zeros" if f.has(sp.sign) else "the sign between the bars is known"
        yield rewriting("bars", say(note), f)


def roots_in(expr: Expr, task: Task) -> list[Expr]:
    """The innermost first."""
    powers = (each for each in sp.postorder_traversal(expr) if each.is_Pow and each.base.has(task.x))
    return list(dict.fromkeys(each for each in powers if each.exp.is_Rational and not each.exp.is_Integer))


def simplify_roots(task: Task) -> Iterator[Plan]:
    for root in roots_in(task.f, task):
        constant, parts = factors(with_squares_shown(root.base))
        own = [power for factor, power in parts if factor.has(task.x)]
        is_reciprocal = all(power == -1 for power in own)
        if not is_reciprocal and (all(abs(power) == 1 for power in own) or (root.exp.q != 2 and len(parts) > 1)):
            continue
        square = constant * sp.Mul(*(factor**power for factor, power in parts))
        if own and is_reciprocal:
            taken = expanded(1 / square) ** -root.exp
        elif len(parts) == 1 and constant > 0 and (parts[0][1] % 2 or root.exp.q % 2):
            taken = constant**root.exp * parts[0][0] ** (parts[0][1] * root.exp)
        else:
            halves = [(factor, int(power / 2), power - 2 * int(power / 2)) for factor, power in parts]
            left = expanded(constant * sp.Mul(*(factor**odd for factor, _, odd in halves)))
            sizes = (_size_of(factor, task) ** (2 * half * root.exp) for factor, half, _ in halves if half)
            taken = sp.Mul(*sizes) * left**root.exp
        note = say("use $#1 = #2$", root.base, square) if square != root.base else say("simplify the root")
        if taken.has(sp.sign):
            note = say("#1; the root of a square is an absolute value, and its sign goes in front", note)
        if taken != root:
            yield rewriting("root", note, task.f.xreplace({root: taken}))


def combine_roots(task: Task) -> Iterator[Plan]:
    """Where something then cancels, as in the area of a surface of revolution."""
    roots = [root for root in roots_in(task.f, task) if abs(root.exp) == sp.S.Half and root in task.f.args]
    if len(roots) == 2:
        apart = sum(abs(power) for root in roots for _, power in factors(root.base)[1])
        radicand = sp.Mul(*(root**2 for root in roots))
        if sum(abs(power) for _, power in factors(radicand)[1]) < apart:
            f = task.f / sp.Mul(*roots) * sp.sqrt(simplified(radicand))
            yield rewriting("root", say("put it under one root"), f)


def combine_powers(task: Task) -> Iterator[Plan]:
    bases = [factor.as_base_exp()[0] for factor in sp.Mul.make_args(task.f)]
    if len(set(bases)) < len(bases) and (f := sp.powsimp(task.f, combine="exp")) != task.f:
        yield rewriting("exponents", say("add the exponents"), f)


def _multiplying(task: Task, f: Expr) -> Plan:
    has_divisor = any(factor.as_base_exp()[1].is_negative for factor in sp.Mul.make_args(task.f))
    return rewriting("expand", say("split the fraction" if has_divisor else "multiply out"), f)


def multiply_into_table(task: Task) -> Iterator[Plan]:
    f = multiplied_out(task.f)
    if f != task.f and all(is_in_table(term, task) for term in sp.Add.make_args(f)):
        yield _multiplying(task, f)


def multiply_out(task: Task) -> Iterator[Plan]:
    if (f := multiplied_out(task.f)) != task.f:
        yield _multiplying(task, f)


def cancel(task: Task) -> Iterator[Plan]:
    if task.f.has(sp.Add) and size(f := factored(task.f)) < 0.7 * size(task.f):
        yield rewriting("cancel", say("simplify"), f)


def by_exponentials(task: Task) -> Iterator[Plan]:
    if task.f.has(*HYPERBOLIC):
        f = task.f.replace(lambda e: isinstance(e, HYPERBOLIC), in_core_functions)
        yield rewriting("exponentials", say("write it by exponentials"), f)


def conjugate_roots(task: Task) -> Iterator[Plan]:
    """1/(√a + √b) is (√a - √b)/(a - b)."""
    for factor in sp.Mul.make_args(task.f):
        base, exponent = factor.as_base_exp()
        if exponent == -1 and base.is_Add and len(base.args) == 2 and roots_in(base, task):
            a, b = base.args
            if not (below := expanded(a**2 - b**2)).has(task.x) and below != 0:
                note = say("multiply above and below by #1", a - b)
                yield rewriting("conjugate", note, multiplied_out(task.f / factor * (a - b) / below))
