"""Substitution: for an inner function whose derivative is at hand, and for a root that is to be removed."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache, partial

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.integrals.forms import shortest
from symopt.calculus.integrals.identity import HYPERBOLIC, WAVES
from symopt.calculus.integrals.notation import differential
from symopt.calculus.integrals.rules.rewritings import roots_in
from symopt.calculus.integrals.rules.table import is_in_table, quadratic
from symopt.calculus.integrals.tasks import Change, Plan, Task, split_constant
from symopt.evidence import Phrase, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.reals.exact.polynomials import (
    coefficients,
    derivative,
    expanded,
    factored,
    fraction,
    in_core_functions,
    size,
)
from symopt.reals.line.trigonometric import common_angle

_LESS_USUAL = (sp.cos, sp.sec, sp.csc, sp.cosh, sp.sech, sp.csch)


def substituting(task: Task, u: Symbol, inner: Expr, g: Expr, also: Phrase | None = None) -> Plan:
    """The integral of g in u, which stands for the inner function."""
    definition = maths("#1 = #2", u, task.written(inner))
    step = maths("d#1 = #2", u, differential(task.written(shortest(derivative(inner, task.x))), task.x))
    words = say("Substitute #1, so that #2:", definition, say("#1 and #2", step, also) if also else step)
    return Plan("antiderivative.substitution", words, rest=(g,), is_step=True, change=_change(task, u, inner))


def _change(task: Task, u: Symbol, inner: Expr) -> Change:
    undoing = say("Put $#1 = #2$ back", u, task.written(inner))
    return Change(task.in_variable(u, task.sign(inner) == 1), lambda value: _put_in(value, u, inner), undoing, inner)


def _put_in(value: Expr, u: Symbol, inner: Expr) -> Expr:
    """A sum that loses its root, as u^2 + 1 does, becomes one fraction."""
    base, exponent = inner.as_base_exp()
    whole = (each for each in value.atoms(sp.Pow) if each.base == u and each.exp.is_Integer)
    images = {u: inner, **{each: base ** (exponent * each.exp) for each in whole}}
    sums = (each for each in value.atoms(sp.Add) if each != value and each.is_polynomial(u) and each.has(u))
    fractions = {each: new for each in sums if not (new := each.xreplace(images)).is_polynomial()}
    plain = {each: factored(new) for each, new in fractions.items() if new.is_rational_function() and inner.is_Pow}
    terms = sp.Add.make_args(value)
    return sp.Add(
        *(shortest(term.xreplace(images | plain)) if term.has(*plain) else term.xreplace(images) for term in terms)
    )


def _inner_functions(f: Expr, x: Symbol) -> list[Expr]:
    """Arguments, bases, exponents and functions; and powers of x and of e that the others are powers of."""
    found = []
    for node in sp.preorder_traversal(f):
        if node.is_Function or node.is_Pow:
            found += [node, *node.args]
        if node.is_Pow and node.base.is_Add and node.exp.is_Rational:
            found += [term.as_independent(x, as_Add=False)[1] for term in node.base.args]
    if (power := f.as_powers_dict().get(x, 0)) != -2:
        found.append(x ** (power + 1))
    exponents = sorted((each.args[0] for each in f.atoms(sp.exp) if each.has(x)), key=sp.default_sort_key)
    if exponents and (unit := common_angle(exponents)) is not None:
        found.append(sp.exp(-unit if unit.could_extract_minus_sign() else unit))
    return [each for each in dict.fromkeys(found) if each.has(x) and each not in (x, f) and not each.has(sp.sign)]


def _in_terms_of(f: Expr, x: Symbol, inner: Expr, u: Symbol) -> Expr | None:
    """f dx as g du."""
    slope = derivative(inner, x)
    if slope == 0:
        return None
    if not slope.has(x):
        g = f.xreplace({inner: u})
        return None if g.has(x) else g / slope
    outer, rest = f.subs(inner, u).as_independent(x, as_Add=False)
    ratio = rest / slope
    if any(not slope.has(each.func) for each in rest.atoms(sp.Function) if each.has(x) and not _is_wave(each)):
        return None
    for form in _forms(ratio):
        if not (g := form.subs(inner, u) if form.has(x) else form).has(x):
            return outer * g
    return None


def _is_wave(function: Expr) -> bool:
    return isinstance(function, WAVES + HYPERBOLIC)


def _forms(ratio: Expr) -> Iterator[Expr]:
    yield ratio
    if ratio.has(sp.Add):
        yield factored(ratio)
    if ratio.has(*WAVES[2:], *HYPERBOLIC[2:]):
        yield factored(in_core_functions(ratio))


@lru_cache(maxsize=512)
def _options(f: Expr, x: Symbol, u: Symbol) -> list[tuple[Expr, Expr]]:
    """Each inner function that serves, with the new integrand. The simplest comes first."""
    found = ((inner, _in_terms_of(f, x, inner, u)) for inner in _inner_functions(f, x))
    usable = [(inner, g) for inner, g in found if g is not None and not g.has(sp.Abs, sp.I)]
    return sorted(usable, key=lambda pair: _bulk(pair[0], pair[1], u))


def _bulk(inner: Expr, g: Expr, u: Symbol) -> tuple[float, bool]:
    return size(split_constant(g, u)[1]) if g.has(u) else 4.5, isinstance(inner, _LESS_USUAL)


def _plain_options(task: Task, u: Symbol) -> list[tuple[Expr, Expr]]:
    """Those that bring no new root come first."""
    options = [(inner, g) for inner, g in _options(task.f, task.x, u) if not _is_roundabout(inner, g, task)]
    own = len(roots_in(task.f, task))
    return sorted(options, key=lambda option: len(roots_in(option[1], task.in_variable(u))) > own)


def _is_roundabout(inner: Expr, g: Expr, task: Task) -> bool:
    """A power of a bracket is a worse choice than the bracket, and 1/x serves only as a function's argument."""
    base, exponent = inner.as_base_exp()
    if base == task.x and not exponent.has(base):
        return _has_plain_function(task) or (exponent.is_negative and not _is_argument(inner, task.f, g))
    return bool(inner.is_Pow and exponent.is_number and (base.is_Add or base.is_Function))


def substitute_into_table(task: Task) -> Iterator[Plan]:
    u = task.fresh()
    for inner, g in _plain_options(task, u):
        if is_in_table(g, task.in_variable(u)):
            yield substituting(task, u, inner, g)


def substitute(task: Task) -> Iterator[Plan]:
    u = task.fresh()
    for inner, g in _plain_options(task, u)[:3]:
        yield substituting(task, u, inner, g)


def _has_plain_function(task: Task) -> bool:
    """A power of x as the new variable would only make its argument worse."""
    return any(task.rate(each.args[0]) is not None for each in task.f.atoms(sp.Function))


def _is_argument(inner: Expr, f: Expr, g: Expr) -> bool:
    """Of a function, beside which only a polynomial is then left."""
    is_inside = any(each.args[0].has(inner) for each in f.atoms(sp.Function))
    return is_inside and not any(factor.as_base_exp()[1].is_negative for factor in sp.Mul.make_args(g))


def substitute_power(task: Task) -> Iterator[Plan]:
    """A proper fraction in x^k, times x^(k - 1), has a lower degree in x^k."""
    x, u = task.x, task.fresh()
    if not task.f.is_rational_function(x):
        return
    top, bottom = (task.polynomial(side) or [] for side in fraction(x * task.f))
    k = math.gcd(*(power for side in (top, bottom) for power, c in enumerate(side) if c != 0))
    if k > 1 and len(top) <= len(bottom) > 4:
        above, below = (sp.Add(*(c * u**n for n, c in enumerate(side[::k]))) for side in (top, bottom))
        yield substituting(task, u, x**k, shortest(above / below / u) / k)


def _solved_for_kernel(expr: Expr, value: Expr, x: Symbol) -> tuple[Expr, Expr] | None:
    """The one part w that holds x, and w in terms of the value, if the expression is (aw + b)/(cw + d)."""
    sides = expr.as_numer_denom()
    terms = (term for side in sides for term in sp.Add.make_args(sp.expand_mul(side, deep=False)) if term.has(x))
    kernels = {term.as_independent(x, as_Add=False)[1] for term in terms}
    if len(kernels) != 1:
        return None
    kernel, w = kernels.pop(), sp.Dummy("w", real=True)
    top, bottom = (sp.expand_mul(side, deep=False).subs(kernel, w) for side in sides)
    found = coefficients(top - value * bottom, w)
    return (kernel, -found[0] / found[1]) if found and len(found) == 2 else None


def _with_kernel_replaced(f: Expr, x: Symbol, kernel: Expr, value: Expr) -> Expr | None:
    """f divided by the kernel's derivative, with the value in the kernel's place."""
    w = sp.Dummy("w", real=True)
    g = (f / derivative(kernel, x)).subs(kernel, w)
    return None if g.has(x) else g.xreplace({w: value})


def substitute_bracket(task: Task) -> Iterator[Plan]:
    """For what is under a root or a high power, where the rest then multiplies out: x (x + 1)^10."""
    x, u = task.x, task.fresh()
    for factor in sp.Mul.make_args(task.f):
        base, exponent = factor.as_base_exp()
        is_small = exponent.is_Integer and -1 <= exponent <= 3
        if not base.is_Add or exponent.has(x) or is_small or not (solved := _solved_for_kernel(base, u, x)):
            continue
        kernel, value = solved
        rest = _with_kernel_replaced(task.f / factor, x, kernel, value)
        if rest is not None and rest.is_polynomial(u) and value.is_polynomial(u):
            g = rest * derivative(value, u) * u**exponent
            yield substituting(task, u, base, g, maths("#1 = #2", kernel, value))


def complete_the_square(task: Task) -> Iterator[Plan]:
    x, u = task.x, task.fresh()
    for factor in sp.Mul.make_args(task.f):
        base, exponent = factor.as_base_exp()
        is_awkward = exponent.is_Rational and (exponent < 0 or exponent.q == 2)
        if not is_awkward or (found := quadratic(base, task)) is None or found.shift == 0 or found.level == 0:
            continue
        inner = x + found.shift
        rest = (task.f / factor).xreplace({x: u - found.shift})
        if rest.is_rational_function(u):
            square = found.lead * u**2 + found.level
            plan = substituting(task, u, inner, shortest(rest) * square**exponent)
            completed = t.substitute(from_sympy(square), {u.name: from_sympy(inner)})
            words = say("Complete the square: $#1 = #2$. #3", base, completed, plan.words)
            change = replace(_change(task, u, inner), back=partial(_with_square_undone, u, inner, square, base))
            yield replace(plan, rule="antiderivative.square", words=words, change=change)


def _with_square_undone(u: Symbol, inner: Expr, square: Expr, base: Expr, value: Expr) -> Expr:
    ratios = {each: expanded(each / square) for each in value.atoms(sp.Add) if each.is_polynomial(u)}
    images = {u: inner, **{each: ratio * base for each, ratio in ratios.items() if ratio.is_Rational}}
    terms = (term.xreplace(images) for term in sp.Add.make_args(value))
    return sp.Add(*(shortest(term) if term.is_rational_function() else term for term in terms))


def rationalize(task: Task) -> Iterator[Plan]:
    """The new variable is a root that all the roots of one expression are powers of."""
    x, u = task.x, task.fresh()
    roots = roots_in(task.f, task)
    for base in dict.fromkeys(root.base for root in roots):
        own = [root for root in roots if root.base == base]
        index = math.lcm(*(root.exp.q for root in own))
        if not (solved := _solved_for_kernel(base, u**index, x)):
            continue
        kernel, value = solved
        if kernel.as_base_exp()[0] == x and _has_plain_function(task):
            continue
        rational = task.f.xreplace({root: u ** (root.exp * index) for root in own})
        g = _with_kernel_replaced(rational, x, kernel, value)
        if g is None or len(roots_in(g, task.in_variable(u))) > len(roots) - len(own):
            continue
        slope, inner = shortest(derivative(value, u)), base ** sp.Rational(1, index)
        change = _change(task, u, inner)
        g = (g * slope).xreplace({sp.Abs(u): u} if index % 2 == 0 else {})
        sides = maths("#1 = #2", differential(derivative(kernel, x), x), differential(slope, u))
        words = say(
            "Remove the root by substituting $#1 = #2$, so that $#3 = #4$ and #5:", u, inner, kernel, value, sides
        )
        yield Plan("antiderivative.rationalize", words, rest=(shortest(g),), is_step=True, change=change)


def substitute_inverse(task: Task) -> Iterator[Plan]:
    """For a logarithm or an arc that stands inside another function: sin(ln x)."""
    x, u = task.x, task.fresh()
    inverses = {sp.log(x): sp.exp(u), sp.asin(x): sp.sin(u), sp.acos(x): sp.cos(u), sp.atan(x): sp.tan(u)}
    for inner, value in inverses.items():
        is_inside = any(each.args[0].has(inner) for each in task.f.atoms(sp.Function))
        if is_inside and not task.f.has(sp.sqrt(1 - x**2), 1 / sp.sqrt(1 - x**2)):
            slope = derivative(value, u)
            g = task.f.xreplace({inner: u, x: value}) * slope
            words = say(
                "Substitute $#1 = #2$, so that $#3 = #4$ and $d#3 = #5$:", u, inner, x, value, differential(slope, u)
            )
            yield Plan("antiderivative.substitution", words, rest=(g,), is_step=True, change=_change(task, u, inner))
