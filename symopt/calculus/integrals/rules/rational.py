"""Rational functions: long division, partial fractions, and what stands over a quadratic."""

from __future__ import annotations

import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.integrals.forms import shortest
from symopt.calculus.integrals.rules.substitution import complete_the_square
from symopt.calculus.integrals.rules.table import quadratic
from symopt.calculus.integrals.rules.trigonometric_substitution import by_triangle
from symopt.calculus.integrals.tasks import Plan, Task, rewriting
from symopt.evidence import Step, Table, Unsettled, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.polynomials import derivative, expanded, factors, fraction

Factors = list[tuple[Expr, int]]
MOST_UNKNOWNS = 16


def _degree(expr: Expr, task: Task) -> int:
    return len(task.polynomial(expr) or ()) - 1


def rational_function(task: Task) -> Iterator[Plan]:
    x = task.x
    if not task.f.is_rational_function(x) or task.f.is_polynomial(x):
        return
    top, bottom = _sides(task)
    if _degree(bottom, task) < _degree(task.f.as_numer_denom()[1], task) or any(map(_is_compound, task.f.args)):
        yield rewriting("cancel", say("simplify the fraction"), shortest(top / bottom))
    if _degree(top, task) >= _degree(bottom, task):
        quotient, remainder = sp.div(top, bottom, x)
        yield rewriting(
            "division", say("long division"), expanded(quotient) + shortest(expanded(remainder)) / shortest(bottom)
        )
        return
    constant, parts = _real_factors(bottom, task)
    if any(_degree(factor, task) > 2 for factor, _ in parts) or _degree(bottom, task) > MOST_UNKNOWNS:
        return
    factor, power = parts[0]
    if len(parts) > 1 or _degree(top, task) >= _degree(factor, task):
        yield _partial_fractions(task, expanded(top / constant), parts)
    elif _degree(top, task) == 1:
        yield _split_numerator(task, top / constant, factor, power)
    elif task.f.as_base_exp()[0] != factor and power > 1:
        yield rewriting("factor", say("factor the denominator"), top / constant / factor**power)
    else:
        yield from complete_the_square(task)
        yield from by_triangle(task)


def _is_compound(factor: Expr) -> bool:
    return any(each.exp.is_negative and each.base.free_symbols for each in factor.as_base_exp()[0].atoms(sp.Pow))


def _sides(task: Task) -> tuple[Expr, Expr]:
    """With whole coefficients below."""
    top, bottom = fraction(task.f)
    content, primitive = bottom.as_content_primitive()
    return expanded(top / content), primitive


def _real_factors(bottom: Expr, task: Task) -> tuple[Expr, Factors]:
    constant, found = factors(bottom)
    powers = Counter[Expr]()
    for factor, power in found:
        lead, own = _split_by_roots(factor, power, task) if factor.has(task.x) else (factor, [])
        constant *= lead**power
        powers.update(dict.fromkeys(own, power))
    return constant, sorted(powers.items(), key=lambda part: (_degree(part[0], task), *_constant_term(part[0])))


def _constant_term(factor: Expr) -> tuple[Expr, Expr, str]:
    constant = factor.as_coeff_Add()[0]
    return abs(constant), constant, str(factor)


def _split_by_roots(factor: Expr, power: int, task: Task) -> tuple[Expr, list[Expr]]:
    """x^3 - 2 and x^4 + 1 have factors with roots in them."""
    x, found = task.x, task.polynomial(factor) or []
    if not all(c.is_Rational for c in found):
        return sp.S.One, [factor]
    match [c / found[-1] for c in found]:
        case [q, p, 1] if power > 1 and p**2 > 4 * q:
            return found[-1], [x + (p + side * sp.sqrt(p**2 - 4 * q)) / 2 for side in (-1, 1)]
        case [c, 0, 0, 1]:
            r = sp.sign(c) * abs(c) ** sp.Rational(1, 3)
            return found[-1], [x + r, x**2 - r * x + r**2]
        case [q, 0, p, 0, 1] if p**2 > 4 * q:
            return found[-1], [x**2 + (p + side * sp.sqrt(p**2 - 4 * q)) / 2 for side in (-1, 1)]
        case [q, 0, p, 0, 1]:
            return found[-1], [x**2 + side * sp.sqrt(2 * sp.sqrt(q) - p) * x + sp.sqrt(q) for side in (-1, 1)]
    return sp.S.One, [factor]


def _split_numerator(task: Task, top: Expr, factor: Expr, power: int) -> Plan:
    slope, found = derivative(factor, task.x), quadratic(factor, task)
    assert found is not None
    multiple = tidy(derivative(top, task.x) / (2 * found.lead))
    left = tidy(expanded(top - multiple * slope))
    below = factor**-power
    note = say("split off a multiple of #1, the derivative of the quadratic", slope)
    rest = (sp.Mul(multiple, slope, below), left * below)
    return Plan(
        "antiderivative.split", note if found.shift != 0 else say("split the fraction"), rest=rest[: 1 + (left != 0)]
    )


@dataclass(frozen=True)
class _Fraction:
    unknowns: tuple[Symbol, ...]
    top: Expr
    factor: Expr
    power: int


def _ansatz(task: Task, parts: Factors) -> list[_Fraction]:
    letters = (symbol(each) for each in string.ascii_uppercase if each not in task.letters and each not in "IO")
    found = []
    for factor, most in parts:
        for power in range(1, most + 1):
            unknowns = tuple(next(letters) for _ in range(_degree(factor, task)))
            top = unknowns[0] if len(unknowns) == 1 else unknowns[0] * task.x + unknowns[1]
            found.append(_Fraction(unknowns, top, factor, power))
    return found


def _partial_fractions(task: Task, top: Expr, parts: Factors) -> Plan:
    bottom, fractions = sp.Mul(*(factor**power for factor, power in parts)), _ansatz(task, parts)
    cofactors = [bottom / each.factor**each.power for each in fractions]
    form = t.total([t.Quotient(from_sympy(each.top), from_sympy(each.factor**each.power)) for each in fractions])
    cleared = t.total([_times(each.top, cofactor) for each, cofactor in zip(fractions, cofactors, strict=True)])
    total = sp.Add(*(each.top * cofactor for each, cofactor in zip(fractions, cofactors, strict=True)))
    split = equation(t.Quotient(from_sympy(top), from_sympy(bottom)), form)
    steps = [
        step("antiderivative.ansatz", "Factor the denominator, and look for partial fractions:", split),
        step("antiderivative.clear", "Multiply by the denominator:", equation(top, cleared)),
    ]
    values: dict[Symbol, Expr] = {}
    steps += _at_roots(task, top, total, parts, values)
    if unknowns := [name for each in fractions for name in each.unknowns if name not in values]:
        steps += _by_coefficients(task, top, total, unknowns, values)
    terms = (_over(each.top.xreplace(values), each.factor**each.power) for each in fractions)
    rest = tuple(term for term in terms if term != 0)
    return Plan(
        "antiderivative.fractions", say("Integrate each fraction:"), rest=rest, is_step=True, before=tuple(steps)
    )


def _over(top: Expr, bottom: Expr) -> Expr:
    content, primitive = top.as_content_primitive()
    side = -1 if primitive.could_extract_minus_sign() else 1
    return sp.Mul(side * content, side * primitive, 1 / bottom)


def _times(top: Expr, cofactor: Expr) -> Node:
    rest = from_sympy(cofactor)
    others = rest.factors if isinstance(rest, t.Product) else (rest,)
    return t.product([from_sympy(top), *(others if cofactor != 1 else ())])


def _at_roots(task: Task, top: Expr, total: Expr, parts: Factors, values: dict[Symbol, Expr]) -> list[Step]:
    rows = []
    for factor in (factor for factor, _ in parts if _degree(factor, task) == 1):
        at = {task.x: expanded(task.x - factor / derivative(factor, task.x))}
        left, right = expanded(top.xreplace(at)), expanded(total.xreplace(at))
        (name,) = (each for each in right.free_symbols if each.name not in task.letters)
        values[name] = tidy(left / derivative(right, name))
        rows.append((at[task.x], maths("#1 = #2", left, shortest(right)), maths("#1 = #2", name, values[name])))
    table = Table((task.x, say("equation"), say("so")), tuple(rows))
    return [step("antiderivative.roots", "Put in the zero of each linear factor:", table)] if rows else []


def _by_coefficients(
    task: Task, top: Expr, total: Expr, unknowns: list[Symbol], values: dict[Symbol, Expr]
) -> list[Step]:
    rights = task.polynomial(total.xreplace(values)) or []
    lefts = [*(task.polynomial(top) or []), *[sp.S.Zero] * len(rights)]
    powers = [n for n, right in enumerate(rights) if right.has(*unknowns)][::-1]
    solution = next(iter(sp.linsolve([rights[n] - lefts[n] for n in powers], unknowns)), None)
    if solution is None or solution.has(*unknowns):
        raise Unsettled("the factors of the denominator are not distinct")
    values.update(zip(unknowns, map(tidy, solution), strict=True))
    rows = tuple((task.x**n, maths("#1 = #2", rights[n], lefts[n])) for n in powers)
    found = listed([maths("#1 = #2", name, values[name]) for name in unknowns])
    text = say("Compare the coefficients of the powers of #1:", task.x)
    comparing = step("antiderivative.coefficients", text, Table((say("power"), say("equation")), rows))
    return [comparing, step("antiderivative.values", say("These give #1.", found))]
