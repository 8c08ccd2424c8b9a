"""Typical mistakes, as faulty rules: the derivation is followed again with one of them in a sound rule's place."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr

from symopt.calculus.integrals.antiderivative import derivation_of
from symopt.calculus.integrals.tasks import Derivation, Part, Task
from symopt.evidence import Unsettled
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Problem

MOST_PLACES = 8


@dataclass(frozen=True)
class Slip:
    code: str
    message: str
    gives: Callable[[Derivation], Expr | None]  # in place of the derivation's value, where it applies


def _rate(at: Derivation) -> Expr | None:
    """The constant by which du differs from what the integrand holds."""
    plan = at.plan
    if plan.inner is not None:
        return derivative(plan.inner, at.task.x)
    if (
        plan.change
        and plan.change.inner is not None
        and len(at.parts) == 1
        and plan.rule != "antiderivative.rationalize"
    ):
        return 1 / at.parts[0].coefficient
    return None


def _scaled(power: int) -> Callable[[Derivation], Expr | None]:
    return lambda at: None if (rate := _rate(at)) in (None, 1) else at.value * rate**power


def _of_power(formula: Callable[[Expr, Expr], Expr]) -> Callable[[Derivation], Expr | None]:
    def gives(at: Derivation) -> Expr | None:
        if at.plan.rule != "antiderivative.power":
            return None
        base, exponent = at.task.f.as_base_exp()
        return formula(base, exponent) / derivative(base, at.task.x)

    return gives


def _wave_sign(at: Derivation) -> Expr | None:
    is_wave = at.plan.rule == "antiderivative.standard" and at.task.f.has(
        sp.sin, sp.cos, sp.tan, sp.csc, sp.sinh, sp.cosh
    )
    return -at.value if is_wave else None


def _parts_sign(at: Derivation) -> Expr | None:
    return 2 * at.plan.done - at.value if at.plan.rule == "antiderivative.parts" else None


def _exponential(power: int) -> Callable[[Derivation], Expr | None]:
    def gives(at: Derivation) -> Expr | None:
        base = at.task.f.as_base_exp()[0]
        is_other_base = at.plan.rule == "antiderivative.exponential" and at.plan.inner is not None and base is not sp.E
        return at.value * sp.log(base) ** power if is_other_base else None

    return gives


def _exponential_as_power(at: Derivation) -> Expr | None:
    base, exponent = at.task.f.as_base_exp()
    return at.task.f * base / (exponent + 1) if exponent.has(at.task.x) and not base.has(at.task.x) else None


def _logarithm(at: Derivation) -> Expr | None:
    top, bottom = at.task.f.as_numer_denom()
    is_other = at.plan.rule != "antiderivative.reciprocal" and not at.task.f.is_Add
    return sp.log(bottom) * top if is_other and bottom.has(at.task.x) and not top.has(at.task.x) else None


def _integrals(task: Task, *integrands: Expr) -> list[Expr] | None:
    with suppress(Unsettled):
        found = [replace(task, within=()).integrated(each) for each in integrands]
        return None if None in found else [each.value for each in found if each]
    return None


def _factor_by_factor(at: Derivation) -> Expr | None:
    if not at.task.f.is_Mul or not (values := _integrals(at.task, *at.task.f.args)):
        return None
    return sp.Mul(*values)


def _top_and_bottom(at: Derivation) -> Expr | None:
    sides = at.task.f.as_numer_denom()
    if not at.task.f.is_Mul or not all(side.has(at.task.x) for side in sides):
        return None
    return values[0] / values[1] if (values := _integrals(at.task, *sides)) else None


def _inner(task: Task) -> Expr:
    base, exponent = task.f.as_base_exp()
    if exponent.has(task.x):
        return exponent
    return base if exponent != 1 else next(iter(base.args), base)


def _as_if_linear(power: int) -> Callable[[Derivation], Expr | None]:
    """The outer function is integrated as if the inner one were x, and perhaps divided by its derivative."""

    def gives(at: Derivation) -> Expr | None:
        task, inner = at.task, _inner(at.task)
        if task.f.is_Add or task.f.is_Mul or not inner.has(task.x) or task.rate(inner) is not None:
            return None
        if not (values := _integrals(task, task.f.xreplace({inner: task.x}))):
            return None
        return values[0].xreplace({task.x: inner}) * derivative(inner, task.x) ** power

    return gives


def _differentiated(at: Derivation) -> Expr | None:
    return derivative(at.task.f, at.task.x) if at.task.f != 1 else None


_INNER = "After a substitution, du brings a constant factor: divide by the derivative of the inner function."
_DIVISOR = "The power rule raises the exponent by one, and divides by the new exponent."
_BASE = "The integral of an exponential is that exponential, divided by the logarithm of its base."
_NOT_LINEAR = "An inner function can be treated like the variable only if its derivative is a factor of the integrand."
_PRODUCT = "The integral of a product or a quotient is not the product or quotient of the integrals."
SLIPS = (
    Slip("inner-factor", _INNER, _scaled(1)),
    Slip("inner-factor", _INNER, _scaled(2)),
    Slip("power-divisor", _DIVISOR, _of_power(lambda base, n: base ** (n + 1))),
    Slip("power-divisor", _DIVISOR, _of_power(lambda base, n: base ** (n + 1) / n)),
    Slip("power-divisor", _DIVISOR, _of_power(lambda base, n: base ** (n + 1) * (n + 1))),
    Slip("power-exponent", _DIVISOR, _of_power(lambda base, n: base**n / (n + 1))),
    Slip("power-exponent", _DIVISOR, _of_power(lambda base, n: base ** (n - 1) / (n - 1))),
    Slip("wave-sign", "Check the sign of a trigonometric or hyperbolic integral by differentiating it.", _wave_sign),
    Slip("parts-sign", "In integration by parts, the new integral is subtracted.", _parts_sign),
    Slip("exponential-base", _BASE, _exponential(1)),
    Slip("exponential-base", _BASE, _exponential(2)),
    Slip("exponential-as-power", "The power rule is not for a variable in the exponent.", _exponential_as_power),
    Slip("differentiated", "This differentiates where it should integrate.", _differentiated),
    Slip(
        "log-of-denominator",
        "A fraction gives the logarithm of its denominator only if its numerator is the denominator's derivative.",
        _logarithm,
    ),
    Slip("product-of-integrals", _PRODUCT, _factor_by_factor),
    Slip("product-of-integrals", _PRODUCT, _top_and_bottom),
    Slip("inner-not-linear", _NOT_LINEAR, _as_if_linear(0)),
    Slip("inner-not-linear", _NOT_LINEAR, _as_if_linear(-1)),
)
CODES = tuple(dict.fromkeys(slip.code for slip in SLIPS))


def _places(derivation: Derivation) -> Iterator[Derivation]:
    yield derivation
    for part in derivation.parts:
        yield from _places(part.derivation)


def _with(derivation: Derivation, faults: list[tuple[Derivation, Expr]]) -> Expr:
    if (fault := next((value for place, value in faults if place is derivation), None)) is not None:
        return fault
    plan = derivation.plan
    reached = sp.Add(plan.done, *(part.coefficient * _with(part.derivation, faults) for part in derivation.parts))
    return plan.change.back(reached) if plan.change else reached


def _faulty_values(whole: Part, slip: Slip) -> Iterator[Expr]:
    """With the slip wherever it applies, and at each such place alone."""
    tried = ((place, slip.gives(place)) for place in _places(whole.derivation))
    faults = [(place, value) for place, value in tried if value is not None][:MOST_PLACES]
    choices = [[each] for each in faults]
    if len(faults) > 1:
        choices.insert(0, faults)
    return (whole.coefficient * _with(whole.derivation, each) for each in choices)


def mistaken(problem: Problem) -> Iterator[tuple[str, str, Node]]:
    """A code, what to tell the student, and the formula that the mistake leads to, without a constant."""
    try:
        whole = derivation_of(problem)
    except Unsettled:
        return
    if whole is None:
        return
    task, seen = whole.derivation.task, {whole.value}
    for slip in SLIPS:
        with suppress(Unsettled):
            for value in _faulty_values(whole, slip):
                if value not in seen and value.has(task.x) and not value.has(sp.zoo, sp.nan, sp.I):
                    seen.add(value)
                    yield slip.code, slip.message, task.written(value)
