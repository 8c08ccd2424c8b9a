"""One variable, where the slope is a difference of two products of powers: their logarithms tell its sign."""

from __future__ import annotations

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives.smoothness import switches
from symopt.calculus.optima.candidates import Candidate, best
from symopt.calculus.optima.strategies.subproblems import Solve, concluded
from symopt.calculus.profile import Profile, profile_of
from symopt.calculus.results import Optimum, Sense, valued
from symopt.evidence import Step, Unsettled, chain, equation, listed, maths, say, step
from symopt.reals.exact.polynomials import coefficients, derivative, factored, fraction, simplified
from symopt.reals.exact.power_products import collected
from symopt.reals.line.limits import End
from symopt.reals.problem import Problem
from symopt.reals.signs.positivity import Region

Powers = dict[Expr, Expr]  # the exponent of each base


def _as_powers(ratio: Expr, x: Symbol, region: Region) -> tuple[Expr, Powers] | None:
    """A constant, and positive bases."""
    constant, varying = ratio.as_independent(x, as_Add=False)
    found: Powers = {}
    for base, exponent in (each.as_base_exp() for each in sp.Mul.make_args(varying)):
        if region.strict_sign(base) != 1:
            return None
        if exponent.has(x):
            base, exponent = sp.E, exponent * sp.log(base)
        found[base] = found.get(base, sp.S.Zero) + exponent
    return constant, {base: factored(exponent) for base, exponent in found.items()}


def _root(constant: Expr, powers: Powers, x: Symbol, signs: Region) -> Expr:
    """Where the product is 1, given that it is so exactly once."""
    first, name = next(iter(powers.values())), sp.Dummy(positive=True)
    if list(powers) == [sp.E]:
        inner, value = first, signs.tidy(sp.log(collected(1 / constant, signs)))
    else:
        inner = sp.Mul(*(base ** simplified(exponent / first) for base, exponent in powers.items()))
        value = collected(constant ** (-1 / first), signs)
    by_power = coefficients(fraction(inner - name)[0], x) or []
    if len(by_power) != 2 or sp.E in powers and len(powers) > 1 or signs.is_zero(by_power[1].xreplace({name: value})):
        raise Unsettled("there is no formula for the zero of the slope")
    return collected(factored(-by_power[0] / by_power[1]).xreplace({name: value}), signs)


def by_logarithms(problem: Problem, sense: Sense, _: Solve) -> Optimum | None:
    profile, signs = profile_of(problem), problem.signs
    if switches(problem.expr) or problem.expr.has(sp.sin, sp.cos, sp.tan) or problem.expr.is_rational_function():
        return None
    x, terms = profile.x, sp.Add.make_args(sp.expand_mul(derivative(problem.expr, profile.x), deep=False))
    if len(terms) != 2 or len(profile.domain) != 1 or len(profile.open_pieces) != 1:
        return None
    (cell,) = profile.domain
    region = signs.where(*profile.line.inside(cell))
    by_sign = {region.strict_sign(term): term for term in terms}
    if set(by_sign) != {1, -1} or not (product := _as_powers(collected(-by_sign[1] / by_sign[-1], region), x, region)):
        return None
    constant, powers = product
    gap = sp.log(constant) + sp.Add(*(exponent * sp.log(base) for base, exponent in powers.items()))
    if not (trend := region.strict_sign(factored(derivative(gap, x)))):
        return None
    text = "Both #1 and #2 are positive inside the domain, so #3 has the sign of the logarithm of their ratio:"
    slope, way = problem.label(primes=1), "increasing" if trend > 0 else "decreasing"
    steps = [
        step("diff.slope", "Differentiate:", chain(slope, sp.Add(*terms))),
        step("strategy.logarithms", say(text, by_sign[1], -by_sign[-1], slope), chain(gap)),
        step("sign.monotone", say("This is strictly #1, as its derivative is #2.", way, factored(derivative(gap, x)))),
    ]
    low, high = cell.ends
    if trend * signs.sign(profile.limit(gap, low)) >= 0:
        return _at_an_end(profile, sense, [low if trend == sense.sign else high], steps)
    if trend * signs.sign(profile.limit(gap, high)) <= 0:
        return _at_an_end(profile, sense, [high if trend == sense.sign else low], steps)
    if trend != sense.sign:
        return _at_an_end(profile, sense, [low, high], steps)
    root = _root(constant, powers, x, signs)
    value = collected(signs.value_at(problem.expr, {x: root}), signs)
    text = "So #1 #2 up to this point and #3 after it, which makes it the global #4, with #5."
    ways = ("decreases", "increases")[:: sense.sign]
    steps += [
        step("solve.zero", "It changes its sign once, at", equation(x, root)),
        step("optimum.turn", say(text, problem.symbol, *ways, sense.optimizer, valued(problem, (root,), value))),
    ]
    return concluded(problem, sense, value, [(root,)], steps)


def _at_an_end(profile: Profile, sense: Sense, ends: list[End], steps: list[Step]) -> Optimum:
    problem, closed = profile.problem, profile.domain[0].closed_ends
    candidates = [
        Candidate(problem.signs.tidy(problem.value((end.at,))), "end", (end.at,))
        if end in closed
        else Candidate(profile.limit(problem.expr, end), "limit", approach=maths("#1 → #2", profile.x, end.at))
        for end in ends
    ]
    leaders = best(candidates, sense, problem)
    values = [
        valued(problem, c.point, c.value) if c.point else say("the limit as #1 is #2", c.approach, c.value)
        for c in candidates
    ]
    why = "It keeps one sign, so #1 is monotone" if len(ends) == 1 else "So #1 turns only once, and the wrong way"
    steps.append(
        step("optimum.best", say(why + ". Its #2 is at an end: #3.", problem.symbol, sense.bound, listed(values)))
    )
    return concluded(problem, sense, leaders[0].value, [c.point for c in leaders if c.point], steps)
