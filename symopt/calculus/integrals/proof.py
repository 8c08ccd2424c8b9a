"""What makes a formula an antiderivative: its derivative is the integrand, and it is continuous where that is."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.integrals.identity import is_zero
from symopt.evidence import Unsettled
from symopt.reals.conditions import Condition, Constraint, natural_domain, negated
from symopt.reals.exact.polynomials import derivative, expanded, in_core_functions
from symopt.reals.line.trigonometric import common_angle
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region, prove


class NeedsAssumption(Unsettled):
    """The formula fails for some values of the parameters."""


def proved_breaks(candidate: Expr, integrand: Expr, x: Symbol, region: Region) -> tuple[Expr, ...]:
    """Proves it an antiderivative on every interval of the region that holds no zero of the formulas returned.

    Its functions are continuous wherever they have a value, but for `sign`. So it is enough that it has a value, and
    that its derivative is the integrand at all but isolated points.
    """
    if candidate.has(sp.I, sp.zoo, sp.nan, sp.Piecewise) or not is_zero(slope(candidate, x) - integrand, region):
        raise Unsettled("a formula was found, but its derivative could not be proved to be the integrand")
    switches = [Condition(each.args[0], "!=") for each in sorted(candidate.atoms(sp.sign), key=sp.default_sort_key)]
    needs = [*natural_domain(candidate, (x,)), *(each for each in switches if x in each.free_symbols)]
    failing = (need for need in map(_without_bars, needs) if not holds(need, region))
    return tuple(dict.fromkeys(_break(need, x, region) for need in failing))


def slope(formula: Expr, x: Symbol) -> Expr:
    """That of ln|u| is u'/u, with no bars left in it."""
    bars = {each: each.func(each.args[0].args[0], evaluate=False) for each in formula.atoms(sp.log) if _has_bars(each)}
    return derivative(formula.xreplace(bars), x)


def _has_bars(logarithm: Expr) -> bool:
    return isinstance(logarithm.args[0], sp.Abs)


def _without_bars(need: Constraint) -> Constraint:
    if isinstance(need, Condition) and isinstance(need.expr, sp.Abs) and need.relation in (">", "!="):
        return Condition(need.expr.args[0], "!=")
    return need


def holds(need: Constraint, region: Region) -> bool:
    """True proves that it holds wherever it has a meaning in the region."""
    if need in region.constraints:
        return True
    if isinstance(need, Condition):
        with suppress(Unsettled):
            if need.relation == "!=" and region.never_zero(in_core_functions(need.expr)):
                return True
        if prove(need.expr, region, need.relation != ">=", decide=False):
            return True
    elif any(all(holds(each, region) for each in option) for option in need.options):
        return True
    return z3_solver.impossible(_in_one_angle([*region.constraints, *negated(need)]))


def _in_one_angle(constraints: list[Constraint]) -> list[Constraint]:
    """The decision procedure does not know how the waves of x and 2x are related."""
    core = [Condition(in_core_functions(c.expr), c.relation) if isinstance(c, Condition) else c for c in constraints]
    found = {wave for c in core if isinstance(c, Condition) for wave in c.expr.atoms(sp.sin, sp.cos)}
    waves = sorted((wave for wave in found if wave.free_symbols), key=sp.default_sort_key)
    if not waves or (angle := common_angle([wave.args[0] for wave in waves])) is None:
        return constraints
    theta = sp.Dummy(real=True)
    opened = {w: sp.expand_trig(w.func(expanded(w.args[0] / angle) * theta)).xreplace({theta: angle}) for w in waves}
    return [each.replaced(opened) for each in core]


def _break(need: Constraint, x: Symbol, region: Region) -> Expr:
    if x not in need.free_symbols:
        solved = Condition(need.expr, need.relation) if isinstance(need, Condition) else need
        raise NeedsAssumption("the antiderivative depends on the parameters: assume, for example, #1", solved)
    if isinstance(need, Condition) and (need.relation == "!=" or holds(Condition(need.expr, ">="), region)):
        return need.expr
    raise Unsettled("a formula was found, but it holds only where #1", need)
