"""Trigonometric substitution for a^2 - x^2, a^2 + x^2 and x^2 - a^2, and the way back through a right triangle."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.integrals.forms import multiplied_out
from symopt.calculus.integrals.identity import WAVES
from symopt.calculus.integrals.notation import differential
from symopt.calculus.integrals.rules.table import quadratic, root_of
from symopt.calculus.integrals.rules.trigonometric import monomial
from symopt.calculus.integrals.tasks import Change, Plan, Task, split_constant
from symopt.evidence import listed, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.reals.exact.polynomials import derivative

# By the signs of x^2 and of the constant: what x becomes, what the root becomes, and where the angle lies.
_KINDS = {
    (-1, 1): (sp.sin, sp.cos, r"$-\pi/2 ≤ #1 ≤ \pi/2$"),
    (1, 1): (sp.tan, sp.sec, r"$-\pi/2 < #1 < \pi/2$"),
    (1, -1): (sp.sec, sp.tan, r"$0 ≤ #1 < \pi/2$ or $\pi ≤ #1 < 3\pi/2$"),
}


def by_triangle(task: Task) -> Iterator[Plan]:
    if any(factor.is_Add for factor in task.f.args if task.f.is_Mul):
        return  # its terms are easier one by one
    powers = [each for each in task.f.atoms(sp.Pow) if each.exp.is_Rational and each.base.is_Add]
    awkward = [each for each in powers if each.exp.q == 2] or [each for each in powers if each.exp < -1]
    for base in sorted({each.base for each in awkward}, key=sp.default_sort_key):
        found = quadratic(base, task)
        if (
            found is None
            or found.shift != 0
            or (signs := (task.sign(found.lead), task.sign(found.level))) not in _KINDS
        ):
            continue
        a, b = root_of(signs[1] * found.level, task), root_of(signs[0] * found.lead, task)
        if (plan := _plan(task, base, a, b, signs)) is not None:
            yield plan


def _plan(task: Task, base: Expr, a: Expr, b: Expr, signs: tuple[int, int]) -> Plan | None:
    x, theta, root = task.x, task.fresh(("theta", "phi", "alpha")), sp.Dummy("root", positive=True)
    kind, partner, angles = _KINDS[signs]
    f = task.f.xreplace({each: root ** (2 * each.exp) for each in task.f.atoms(sp.Pow) if each.base == base})
    if not f.is_rational_function(x, root):
        return None
    value, new_root = a / b * kind(theta), a * partner(theta)
    slope = derivative(value, theta)
    constant, g = split_constant(f.xreplace({x: value, root: new_root}) * slope, theta)
    plain = found.expr if (found := monomial(g)) else g
    sides = _triangle(kind, b * x, a, sp.sqrt(base))
    size = x if task.sign(x) == 1 else sp.Abs(x)
    arc = {sp.sin: sp.asin(b * x / a), sp.tan: sp.atan(b * x / a), sp.sec: sp.acos(a / (b * size))}[kind]
    ratios = listed([maths("#1 = #2", each(theta), sides[each]) for each in (kind, partner)])
    angle = say("$#1 = #2$, but for a constant" if kind is sp.sec else "$#1 = #2$", theta, task.written(arc))
    undoing = say("Go back to #1 by the right triangle in which #2, where #3", x, ratios, angle)
    put_in = t.substitute(from_sympy(f), {x.name: from_sympy(value), root.name: from_sympy(new_root)})
    unsimplified = t.Product((put_in, from_sympy(slope)))
    back, opened = partial(_back, theta, sides, arc), partial(_in_one_angle, theta)
    change = Change(task.in_variable(theta), back, undoing, unsimplified=unsimplified, opened=opened)
    template = "Substitute $#1 = #2$ with #3, so that $d#1 = #4$ and $#5 = #6$:"
    shown = (sp.sqrt(base), new_root) if f.xreplace({root: -root}) != f else (base, new_root**2)
    words = say(template, x, value, say(angles, theta), differential(slope, theta), *shown)
    return Plan("antiderivative.triangle", words, rest=(constant * plain,), is_step=True, change=change)


def _triangle(kind: sp.FunctionClass, side: Expr, a: Expr, root: Expr) -> dict[sp.FunctionClass, Expr]:
    sides = {sp.sin: (side, root, a), sp.tan: (side, a, root), sp.sec: (root, a, side)}
    opposite, adjacent, hypotenuse = sides[kind]
    sine, cosine = opposite / hypotenuse, adjacent / hypotenuse
    return dict(zip(WAVES, (sine, cosine, sine / cosine, 1 / cosine, cosine / sine, 1 / sine), strict=True))


def _in_one_angle(theta: Symbol, value: Expr) -> Expr:
    value = value.xreplace({sp.tan(theta / 2): sp.sin(theta) / (1 + sp.cos(theta))})
    return value.xreplace({wave: sp.expand_trig(wave) for wave in value.atoms(*WAVES) if wave.args[0] != theta})


def _back(theta: Symbol, sides: dict[sp.FunctionClass, Expr], arc: Expr, value: Expr) -> Expr:
    ratios = {kind(theta): ratio for kind, ratio in sides.items()}
    return multiplied_out(_in_one_angle(theta, value).xreplace({**ratios, theta: arc}))
