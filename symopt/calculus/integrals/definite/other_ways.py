"""A definite integral with no antiderivative: known values, comparison, symmetry, and quadrature."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Expr

from symopt.calculus.integrals.definite import comparison, quadrature
from symopt.calculus.integrals.definite.fundamental import Area, total
from symopt.calculus.integrals.definite.intervals import Definite
from symopt.calculus.integrals.definite.known import known_integral
from symopt.calculus.integrals.definite.splitting import by_antiderivatives
from symopt.calculus.integrals.notation import over
from symopt.calculus.integrals.tasks import NotElementary
from symopt.calculus.results import Stopped
from symopt.evidence import InputError, Step, Unsettled, chain, equation, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import RealRoot, to_sympy
from symopt.reals.exact.constants import vanishes
from symopt.reals.exact.polynomials import expanded, simplified, size

Worked = tuple[Area, list[Step]]


def is_plainly_odd(asked: Definite) -> bool:
    """Then nobody looks for an antiderivative, unless it is a polynomial's."""
    f, x = asked.problem.expr, asked.x
    if asked.cell.low != -asked.cell.high or f.is_polynomial(x) or asked.has_branches:
        return False
    return f.xreplace({x: -x}) == -f and not asked.improper_ends


def without_antiderivative(asked: Definite, error: Unsettled) -> Worked:
    steps = []
    if isinstance(error, NotElementary):
        steps.append(step("integral.other-way", "The function has no elementary antiderivative."))
    for method in (_known, _diverging, by_symmetry, _enclosed):
        with suppress(Unsettled):
            if found := method(asked):
                return found[0], [*steps, *found[1]]
    raise Stopped(error, steps)


def _converging(asked: Definite) -> list[Step]:
    return [comparison.converging(formula, asked.x, end, asked.problem.signs) for formula, end in asked.improper_ends]


def _known(asked: Definite) -> Worked | None:
    found = known_integral(asked.problem.expr, asked.x, asked.cell, asked.problem.signs)
    if found and found[1][1:]:
        found[1].append(step("integral.sum", "Therefore:", chain(asked.label, found[0])))
    return found


def _diverging(asked: Definite) -> Worked | None:
    areas, steps, signs = list[Area](), list[Step](), asked.problem.signs
    found = [comparison.diverging(formula, asked.x, end, signs) for formula, end in asked.improper_ends]
    if not any(found):
        return None
    for (formula, end), each in zip(asked.improper_ends, found, strict=True):
        area, reason = each or (sp.S.Zero, comparison.converging(formula, asked.x, end, signs))
        areas.append(area)
        steps.append(reason)
    return total(areas, signs), [*steps, step("integral.diverges", say("So #1 diverges.", asked.label))]


def by_symmetry(asked: Definite) -> Worked | None:
    """The mean of the function and its mirror image has the same integral, and may be simpler."""
    x, f, low, high = asked.x, asked.problem.expr, asked.cell.low, asked.cell.high
    if low.is_infinite != high.is_infinite:
        return None
    image = -x if low.is_infinite else low + high - x
    mean = (f + f.xreplace({x: image})).replace(RealRoot, _odd_root) / 2
    simple = sp.S.Zero if vanishes(mean) else sp.S.Half * _simplest(2 * mean)
    if size(simple) > 0.8 * size(mean) + 1 or not vanishes(simple - mean):
        return None
    steps = _converging(asked)
    if simple == 0:
        text = say("Putting #1 for #2 changes only the function's sign, so the two halves cancel:", image, x)
        return sp.S.Zero, [*steps, step("integral.symmetry", text, chain(asked.label, t.ZERO))]
    if vanishes(simple - f):
        return None
    other = replace(asked, problem=asked.problem.with_formula(as_tree(simple)))
    value, worked, _ = by_antiderivatives(other)
    text = say("Putting #1 for #2 leaves the integral as it is. Take the mean of the two forms:", image, x)
    both = t.Quotient(t.Sum((asked.problem.tree, t.substitute(asked.problem.tree, {x.name: as_tree(image)}))), t.TWO)
    mirrored = step("integral.symmetry", text, chain(asked.label, over(both, x, low, high), other.label))
    return value, [*steps, mirrored, *worked]


def _odd_root(of: Expr, index: Expr) -> Expr:
    """The roots of u and -u are written with one root, so that they can cancel."""
    return -RealRoot(-of, index) if of.could_extract_minus_sign() else RealRoot(of, index)


def _enclosed(asked: Definite) -> Worked | None:
    if t.names(asked.label) - {asked.x.name}:
        return None
    steps, value = _converging(asked), quadrature.enclosed(asked.profile.open_pieces, asked.x, asked.digits)
    text = "No closed form was found. Gauss-Legendre quadrature, with a proved bound on its error, gives:"
    return value, [
        *steps,
        step("integral.quadrature", text, equation(asked.label, t.decimal(value.decimal(10)), "≈")),
    ]


def _simplest(expr: Expr) -> Expr:
    """SymPy's form is only a proposal."""
    proposed = [sp.simplify(expr)] if size(expr) < 60 and not expr.has(RealRoot, sp.Piecewise) else []
    forms = [simplified(expr), expanded(expr)]
    for form in proposed:
        with suppress(InputError):
            forms.append(to_sympy(as_tree(form)))
    return min(forms, key=size)
