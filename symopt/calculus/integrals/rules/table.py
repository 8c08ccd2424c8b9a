"""The integrals that a course knows by heart, and those that it knows to have no formula."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.calculus.integrals.forms import terms_of
from symopt.calculus.integrals.tasks import NotElementary, Plan, Task, split_constant
from symopt.evidence import Phrase, say
from symopt.notation.symbolic import U
from symopt.reals.exact.polynomials import derivative, expanded, factors

STANDARD = {
    sp.sin(U): -sp.cos(U),
    sp.cos(U): sp.sin(U),
    sp.tan(U): -sp.log(sp.cos(U)),
    sp.cot(U): sp.log(sp.sin(U)),
    sp.sec(U): sp.log(sp.sec(U) + sp.tan(U)),
    sp.csc(U): sp.log(sp.csc(U) - sp.cot(U)),
    sp.sec(U) ** 2: sp.tan(U),
    sp.csc(U) ** 2: -sp.cot(U),
    sp.sec(U) * sp.tan(U): sp.sec(U),
    sp.csc(U) * sp.cot(U): -sp.csc(U),
    sp.sinh(U): sp.cosh(U),
    sp.cosh(U): sp.sinh(U),
    sp.tanh(U): sp.log(sp.cosh(U)),
    sp.coth(U): sp.log(sp.sinh(U)),
    sp.sech(U): sp.atan(sp.sinh(U)),
    sp.csch(U): sp.log(sp.tanh(U / 2)),
    sp.sech(U) ** 2: sp.tanh(U),
    sp.csch(U) ** 2: -sp.coth(U),
    sp.sech(U) * sp.tanh(U): -sp.sech(U),
    sp.csch(U) * sp.coth(U): -sp.csch(U),
}
_KNOWN = say("a standard integral")


@dataclass(frozen=True)
class Quadratic:
    """lead (x + shift)^2 + level."""

    lead: Expr
    shift: Expr
    level: Expr


def quadratic(expr: Expr, task: Task) -> Quadratic | None:
    found = task.polynomial(expr)
    if found is None or len(found) != 3:
        return None
    c, b, a = found
    return Quadratic(a, expanded(b / (2 * a)), expanded(c - b**2 / (4 * a)))


def root_of(size: Expr, task: Task) -> Expr:
    return task.region.tidy(sp.sqrt(size)) if size.free_symbols else sp.sqrt(size)


def from_table(task: Task) -> Iterator[Plan]:
    """The first integral of a solution shows its substitution for ax + b. Later ones just divide by a."""
    if (plan := entry(task)) is not None and (task.within or plan.inner is None or task.rate(plan.inner) == 1):
        yield plan


def entry(task: Task) -> Plan | None:
    if task.f == 1:
        return Plan("antiderivative.constant", say("the integral of a constant"), task.x)
    return _power(task) or _exponential(task) or _standard(task) or _inverse(task)


def is_in_table(f: Expr, task: Task) -> bool:
    return entry(task.next(split_constant(f, task.x)[1])) is not None


def _of_linear(rule: str, note: Phrase, value: Expr, inner: Expr, task: Task) -> Plan | None:
    if (rate := task.rate(inner)) is None:
        return None
    words = note if rate == 1 else say("#1, divided by the inner factor #2", note, rate)
    return Plan(f"antiderivative.{rule}", words, value / rate, inner=inner)


def _power(task: Task) -> Plan | None:
    base, exponent = task.f.as_base_exp()
    if exponent.has(task.x) or task.f.is_Add:
        return None
    if exponent == -1:
        return _of_linear("reciprocal", say("a reciprocal gives a logarithm"), sp.log(base), base, task)
    is_disguised = exponent.is_Rational and (exponent < 0 or not exponent.is_Integer)
    note = say("power rule with exponent #1", exponent) if is_disguised else say("power rule")
    return _of_linear("power", note, base ** (exponent + 1) / (exponent + 1), base, task)


def _exponential(task: Task) -> Plan | None:
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(task.f)]
    if any(base.has(task.x) or task.rate(exponent) is None for base, exponent in powers):
        return None
    if len(powers) > 1:
        growth = expanded(derivative(task.f, task.x) / task.f)
        note = say("an exponential whose derivative is #1 times itself", growth)
        return Plan("antiderivative.exponential", note, task.f / growth) if growth != 0 else None
    base, exponent = powers[0]
    note = _KNOWN if base is sp.E else say("an exponential is divided by the logarithm of its base")
    return _of_linear("exponential", note, task.f / sp.log(base), exponent, task)


def _standard(task: Task) -> Plan | None:
    first = sp.Mul.make_args(task.f)[0].as_base_exp()[0]
    if not first.is_Function or (value := STANDARD.get(task.f.xreplace({first.args[0]: U}))) is None:
        return None
    return _of_linear("standard", _KNOWN, value.xreplace({U: first.args[0]}), first.args[0], task)


def _inverse(task: Task) -> Plan | None:
    """Those with a^2 and x^2."""
    x, is_over_x = task.x, 1 / task.x in sp.Mul.make_args(task.f)
    base, exponent = (task.f * x if is_over_x else task.f).as_base_exp()
    if exponent not in (-1, -sp.S.Half) or (found := quadratic(base, task)) is None or found.shift != 0:
        return None
    lead, level = task.sign(found.lead), task.sign(found.level)
    if not lead or not level:
        return None
    b, a = root_of(lead * found.lead, task), root_of(level * found.level, task)
    if exponent == -1 and not is_over_x:
        b, a = (each.replace(sp.Abs, lambda of: of) for each in (b, a))  # either sign will do
        if lead == level:
            return _inverse_entry("the arctangent", lead * sp.atan(b * x / a) / (a * b), a, b * x)
        if len(factors(base)[1]) == 1:
            return _inverse_entry(
                "a difference of squares", lead * sp.log((b * x - a) / (b * x + a)) / (2 * a * b), a, b * x
            )
    elif exponent != -1 and not is_over_x and (lead, level) == (-1, 1):
        return _inverse_entry("the arcsine", sp.asin(b * x / a) / b, a, b * x)
    elif exponent != -1 and is_over_x and (lead, level) == (1, -1):
        size = x if task.sign(x) == 1 else sp.Abs(x)
        return _inverse_entry("the arcsecant", sp.acos(a / (b * size)) / a, a, b * x)
    return None


def _inverse_entry(name: str, value: Expr, a: Expr, inner: Expr) -> Plan:
    is_plain = a == 1 and inner.is_Symbol
    note = _KNOWN if is_plain else say("the standard integral for #1, with the squares of #2 and #3", name, inner, a)
    return Plan("antiderivative.inverse", note, value)


def linearity(task: Task) -> Iterator[Plan]:
    if task.f.is_Add:
        yield Plan("antiderivative.sum", say("term by term"), rest=tuple(terms_of(task.f)))


def refuse_known(task: Task) -> Iterator[Plan]:
    if _is_gamma_like(task) or _is_binomial_or_elliptic(task) or task.f == task.x**task.x:
        raise NotElementary("#1 has no elementary antiderivative", task.f)
    yield from ()


def power_of_x(expr: Expr, task: Task) -> tuple[Expr, Expr]:
    """k and the rest, of x^k times the rest."""
    power = sp.S(expr.as_powers_dict().get(task.x, 0))
    return (power, expr / task.x**power) if power.is_Rational else (sp.S.Zero, expr)


def degree_of_binomial(expr: Expr, task: Task) -> Expr | None:
    """The n of a + b x^n, where b is a number."""
    degree, rest = power_of_x(expr.as_independent(task.x, as_Add=True)[1], task)
    return degree if degree != 0 and not rest.free_symbols else None


def _is_gamma_like(task: Task) -> bool:
    """By Liouville's theorem. These lead to the error function, the sine integral and their kin."""
    k, rest = power_of_x(task.f, task)
    base, exponent = rest.as_base_exp()
    if exponent.has(task.x) and base.is_number:
        inner = exponent
    elif isinstance(rest, sp.sin | sp.cos | sp.sinh | sp.cosh):
        inner = rest.args[0]
    elif isinstance(base, sp.Function) and exponent.is_Rational and degree_of_binomial(base.args[0], task) == 1:
        if base == sp.log(task.x):
            return bool(k != -1 and not (exponent.is_Integer and exponent > 0))
        if isinstance(rest, sp.tan | sp.cot | sp.sec | sp.csc):
            return bool(k.is_Integer and k > 0)
        return isinstance(base, sp.sin | sp.cos) and k == 0 and not exponent.is_Integer
    else:
        return False
    if (n := degree_of_binomial(inner, task)) is not None:
        return not (((k + 1) / n).is_Integer and (k + 1) / n > 0)
    return k == 0 and inner.free_symbols == {task.x} and len(task.polynomial(inner) or ()) > 2


def _is_binomial_or_elliptic(task: Task) -> bool:
    """Chebyshev's theorem on x^k (a + b x^n)^p, and integrals of the first kind."""
    k, rest = power_of_x(task.f, task)
    base, p = rest.as_base_exp()
    if not base.is_Add or not p.is_Rational or p.is_Integer or base.free_symbols != {task.x}:
        return False
    if (n := degree_of_binomial(base, task)) is not None:
        return not ((k + 1) / n).is_Integer and not ((k + 1) / n + p).is_Integer
    found = task.polynomial(base) or []
    is_first_kind = k == 0 and p == -sp.S.Half and len(found) > 3 and all(c.is_Rational for c in found)
    return is_first_kind and all(power == 1 for _, power in factors(base)[1])
