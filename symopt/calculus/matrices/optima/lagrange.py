"""A sum with a term for each entry, under one linear equation: maximum entropy, or the frequencies of categories."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.rewriting import linear_in, unindexed
from symopt.algebra.matrices.stacking import Stacking
from symopt.algebra.matrices.writing import tree_of, value_tree
from symopt.calculus.matrices.optima.composition import Rules, is_smooth
from symopt.calculus.matrices.optima.constraints import Found
from symopt.calculus.matrices.optima.entries import INDEX, entry, split
from symopt.calculus.matrices.optima.facts import Facts
from symopt.calculus.matrices.optima.quadratics import NotQuadratic
from symopt.calculus.matrices.optima.separable import Separated
from symopt.calculus.matrices.optima.sums import logarithm, split_logarithms
from symopt.calculus.results import Sense
from symopt.evidence import equation, say, step
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.conditions import Condition


def _proposed(zero: Expr, unknown: Symbol) -> Expr:
    try:
        (found,) = sp.solve(zero, unknown, check=False)
    except (NotImplementedError, ValueError):
        raise NotQuadratic from None
    if found.has(sp.I) or not all(isinstance(each, sp.exp | sp.log) for each in found.atoms(sp.Function)):
        raise NotQuadratic
    return found


def _has_a_value(facts: Facts, value: Expr) -> bool:
    powers = [each for each in value.atoms(sp.Pow) if not (each.exp.is_Integer and each.exp > 0)]
    needs = [Condition(each.base, "!=" if each.exp.is_Integer else ">") for each in powers]
    return all(map(facts.holds, [*needs, *(Condition(each.args[0], ">") for each in value.atoms(sp.log))]))


def by_a_multiplier(facts: Facts, sense: Sense) -> Found:
    """SymPy proposes the point. It is then proved to lie in the domain, and to meet Lagrange's condition."""
    model, (name, *_) = facts.model, facts.model.variables
    match [each for each in facts.domain if isinstance(each, t.Relation) and each.signs == ("=",)]:
        case [constraint] if (excess := facts.form(t.difference(*constraint.members))).is_scalar:
            others = tuple(each for each in facts.domain if each != constraint)
        case _:
            raise NotQuadratic
    separated = Separated.of(facts, others)
    problem, size, rules = separated.reduction.problem, separated.size, Rules(facts.where(*others))
    if not is_smooth(model.tree) or not (linear := linear_in(unindexed(excess), name)):
        raise NotQuadratic
    inside = Rules(rules.facts.where(*facts.requirements(model.tree)))
    is_curved = all(map(Rules(facts).is_convex_set, others)) and rules.reasons(model.tree, sense.sign) is not None
    if not is_curved or not (curved := inside.strictly(model.tree, sense.sign)):
        raise NotQuadratic

    def total(each: Expr) -> Expr:
        return split(split_logarithms(operations.summed(m.scalar(each), INDEX, size).value, facts))

    (u,), multiplier = problem.variables, symbol(unused("mu nu lambda", {*model.names}))
    slope, weight = separated.in_atoms(sp.diff(problem.expr, u)), entry(linear[0])
    each = _proposed(slope - multiplier * weight, u)
    left = total(sp.expand(weight * each))
    if any(multiplier.name in atom.names for atom in m.atoms_in(left)):
        raise NotQuadratic
    at = _proposed(left + linear[1].value, multiplier)
    best = sp.simplify(sp.expand(each).xreplace({multiplier: at}))
    domain = [
        replace(c, expr=separated.in_atoms(c.expr).xreplace({u: best}))
        for c in problem.domain
        if isinstance(c, Condition)
    ]
    is_defined = all(_has_a_value(facts, part) for part in (at, best, slope.xreplace({u: best})))
    if not is_defined or len(domain) < len(problem.domain) or not all(map(facts.holds, domain)):
        raise NotQuadratic
    gaps = (slope.xreplace({u: best}) - at * weight, total(weight * best) + linear[1].value)
    if any(sp.simplify(gap.replace(sp.log, lambda of: logarithm(of, facts))) != 0 for gap in gaps):
        raise NotQuadratic
    point = Stacking(INDEX, size).vector(best)
    own = {u: entry(facts.letters[name])}
    lead = say("With a multiplier #1 for the constraint, each entry must have", multiplier)
    steps = [
        step(
            "optimum.lagrange",
            lead,
            equation(value_tree(slope.xreplace(own)), value_tree(multiplier * weight)),
            equation(value_tree(own[u]), value_tree(each)),
        ),
        step(
            "constraint.multiplier",
            "Put this into the constraint:",
            equation(value_tree(left), value_tree(-linear[1].value)),
            equation(multiplier, value_tree(at)),
        ),
        *curved,
        step(
            "optimum.convex",
            say("The constraint is linear, so this gives the one #1:", sense.optimizer),
            equation(t.Name(name), tree_of(point)),
        ),
    ]
    value = (
        separated.rest
        + operations.summed(m.scalar(separated.in_atoms(problem.expr).xreplace({u: best})), INDEX, size).value
    )
    return Found(point, m.scalar(value), steps)
