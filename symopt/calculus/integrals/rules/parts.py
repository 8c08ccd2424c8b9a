"""Integration by parts: once, in a table when it is repeated, and round a cycle."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy import Expr

from symopt.calculus.integrals.forms import multiplied_out, shortest, spread
from symopt.calculus.integrals.notation import combination, differential, integral
from symopt.calculus.integrals.rules.table import entry
from symopt.calculus.integrals.tasks import NotElementary, Part, Plan, Task, split_constant
from symopt.evidence import Phrase, Step, Table, chain, equation, maths, say, step
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import derivative, expanded

_SIMPLER_WHEN_DIFFERENTIATED = (sp.log, sp.asin, sp.acos, sp.atan, sp.asinh, sp.acosh, sp.atanh)
_CYCLING = (sp.sin, sp.cos, sp.sinh, sp.cosh)
FEWEST_IN_A_TABLE = 3  # uses of the rule


def _choices(task: Task) -> Iterator[Expr]:
    """Of u: a logarithm or an arc, or else the polynomial, or else all but a power in the denominator."""
    powers = [(factor, *factor.as_base_exp()) for factor in sp.Mul.make_args(task.f)]
    inverses = [f for f, base, n in powers if isinstance(base, _SIMPLER_WHEN_DIFFERENTIATED) and n.is_Integer and n > 0]
    yield from inverses
    polynomial = sp.Mul(*(factor for factor, _, _ in powers if factor.is_polynomial(task.x)))
    if inverses or not (task.f.has(sp.Function) or any(n.has(task.x) for _, _, n in powers)):
        return
    if polynomial != 1:
        yield polynomial
    for factor, base, n in powers:
        if n.is_Integer and n < -1 and task.rate(base) is not None:
            yield task.f / factor


def _integrated(f: Expr, task: Task) -> Part | None:
    try:
        return task.integrated(f)
    except NotElementary:
        return None


def choice(task: Task, u: Expr, v: Expr, rest: Expr) -> Phrase:
    """`u = x and dv = e^x dx, so that du = dx and v = e^x`."""
    pairs = ("uv", "pq", "UV", "PQ")
    first, second = map(symbol, next((pair for pair in pairs if task.letters.isdisjoint(pair)), pairs[-1]))
    du, dv = (differential(task.written(each), task.x) for each in (shortest(derivative(u, task.x)), rest))
    template = "$#1 = #3$ and $d#2 = #4$, so that $d#1 = #5$ and $#2 = #6$"
    return say(template, first, second, task.written(u), dv, du, task.written(v))


def by_parts(task: Task) -> Iterator[Plan]:
    for u in _choices(task):
        if (first := _integrated(task.f / u, task)) is None:
            continue
        v = first.value
        left = shortest(-v * shortest(derivative(u, task.x)))
        words = say("Integrate by parts, with #1:", choice(task, u, v, task.f / u))
        done = u * v if v.is_polynomial(task.x) else spread(u, v)
        yield Plan("antiderivative.parts", words, done, (left,), is_step=True, first=first)


def product_rule_backwards(task: Task) -> Iterator[Plan]:
    """Parts on one of two terms may leave just the other, with the opposite sign."""
    terms = sp.Add.make_args(multiplied_out(task.f))
    for term in terms if len(terms) == 2 else ():
        for factor in (*sp.Mul.make_args(split_constant(term, task.x)[1]), sp.S.One):
            if (known := entry(task.next(factor))) is None:
                continue
            u, v = term / factor, known.done
            if u.has(task.x) and expanded(derivative(u * v, task.x) - task.f) == 0:
                note = say(
                    "by the product rule, this is the derivative of #1 times #2", task.written(u), task.written(v)
                )
                yield Plan("antiderivative.product", note, u * v)


def by_repeated_parts(task: Task) -> Iterator[Plan]:
    x = task.x
    u = sp.Mul(*(factor for factor in sp.Mul.make_args(task.f) if factor.is_polynomial(x)))
    v = task.f / u
    is_cycling = isinstance(v, _CYCLING) or not v.as_base_exp()[0].has(x)
    if v == 1 or not is_cycling or entry(task.next(v)) is None or len(task.polynomial(u) or ()) <= FEWEST_IN_A_TABLE:
        return
    rows, total, side = [], sp.S.Zero, 1
    while u != 0:
        constant, rest = split_constant(v, x)
        known = entry(task.next(rest))
        assert known is not None
        v = constant * known.done
        rows.append((say("$+$" if side > 0 else "$-$"), u, v))
        total, u, side = total + side * u * v, expanded(derivative(u, x)), -side
    words = say(
        "Integrate by parts again and again: differentiate the polynomial until nothing is left, and integrate the"
        " other factor each time. Then add the products of the rows, with signs that alternate:"
    )
    table = Table((say("sign"), say("derivatives"), say("integrals")), tuple(rows))
    yield Plan("antiderivative.tabular", words, multiplied_out(total), is_step=True, shown=(table,))


def by_cyclic_parts(task: Task) -> Iterator[Plan]:
    """An exponential times a wave comes back after two uses of the rule."""
    x, factors = task.x, sp.Mul.make_args(task.f)
    waves = [factor for factor in factors if isinstance(factor, sp.sin | sp.cos)]
    if len(factors) < 2 or len(waves) != 1 or task.rate(waves[0].args[0]) is None:
        return
    u, rest = waves[0], task.f / waves[0]
    if (known := entry(task.next(rest))) is None or known.rule != "antiderivative.exponential":
        return
    v = known.done
    middle, other = split_constant(-v * derivative(u, x), x)
    second = other / rest
    again = split_constant(-v * derivative(second, x), x)[0]
    whole, other_integral = integral(task.f, x), integral(other, x)
    once = combination([(sp.S.One, task.written(u * v)), (middle, other_integral)])
    twice = combination([(sp.S.One, task.written(second * v)), (again, whole)])
    before = (
        step(
            "antiderivative.parts", say("Integrate by parts, with #1:", choice(task, u, v, rest)), equation(whole, once)
        ),
        step(
            "antiderivative.parts",
            say("Integrate by parts again, with #1:", choice(task, second, v, rest)),
            equation(other_integral, twice),
        ),
    )
    yield _solving(task, before, u * v + middle * second * v, middle * again)


def _solving(task: Task, before: tuple[Step, ...], known: Expr, multiple: Expr, left: Expr = sp.S.Zero) -> Plan:
    """The integral is what is known, plus a multiple of itself, plus the integral of what is left."""
    whole, divisor = integral(task.f, task.x), expanded(1 - multiple)
    coefficient, rest = split_constant(left, task.x)
    others: list[tuple[Expr, Node]] = [(sp.S.One, task.written(known))]
    others += [(coefficient, integral(rest, task.x))] if left != 0 else []
    words = say("The integral that we want has come back. Bring it to the left, and divide by #1:", divisor)
    gathered = equation(combination([(divisor, whole)]), combination(others))
    lines = (equation(whole, combination([*others, (multiple, whole)])), gathered)
    done = multiplied_out(known / divisor) if divisor.is_Rational else shortest(known / divisor)
    rests = (left / divisor,) if left != 0 else ()
    return Plan("antiderivative.cycle", words, done, rests, is_step=True, shown=lines, before=before)


def by_reduction(task: Task) -> Iterator[Plan]:
    """An odd power of a secant or its kin comes back, beside a lower power."""
    partners = {sp.sec: (sp.tan, 1), sp.csc: (sp.cot, 1), sp.sech: (sp.tanh, -1), sp.csch: (sp.coth, 1)}
    x, (base, n) = task.x, task.f.as_base_exp()
    if type(base) not in partners or not (n.is_odd and n > 1) or (known := entry(task.next(base**2))) is None:
        return
    kind, side = partners[type(base)]
    u, v, square = base ** (n - 2), known.done, kind(*base.args) ** 2
    constant, product = split_constant(-v * derivative(u, x), x)
    level = -side if kind is not sp.coth else 1
    identity = side * base**2 + level
    lines = (
        combination([(sp.S.One, task.written(u * v)), (constant, integral(each, x))])
        for each in (product, product / square * identity)
    )
    use = maths("#1 = #2", square, identity)
    words = say("Integrate by parts, with #1. Then use #2:", choice(task, u, v, base**2), use)
    before = (step("antiderivative.parts", words, chain(integral(task.f, x), *lines)),)
    yield _solving(task, before, u * v, constant * side, constant * level * u)
