"""A function of the radius plus a linear term: by Cauchy-Schwarz, every optimizer lies on one ray."""

from __future__ import annotations

import sympy as sp
from sympy import Expr

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.families import Stretch
from symopt.calculus.optima.strategies import subproblems
from symopt.calculus.optima.strategies.inner_expressions import in_terms_of
from symopt.calculus.optima.strategies.subproblems import Place, Solve, binding, concluded, posed, solved, stating
from symopt.calculus.results import Optimum, Sense
from symopt.evidence import Unsettled, equation, say, step
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import expanded
from symopt.reals.problem import Point, Problem


def by_radius(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    variables, signs, r = problem.variables, problem.signs, problem.fresh("r rho s")
    terms = [term.as_independent(*variables, as_Add=False) for term in sp.Add.make_args(expanded(problem.expr))]
    slopes = [sp.Add(*(scale for scale, rest in terms if rest == x)) for x in variables]
    linear = sp.Add(*(slope * x for slope, x in zip(slopes, variables, strict=True)))
    if linear == 0 or binding(problem) or may_jump(problem.expr):
        return None
    square = sp.Add(*(slope**2 for slope in slopes))
    radius, size = sp.sqrt(sp.Add(*(x**2 for x in variables))), signs.tidy(sp.sqrt(square))
    if (radial := in_terms_of(expanded(problem.expr - linear), radius, r, variables)) is None or signs.is_zero(square):
        return None
    formula = signs.where(Condition(r, ">")).tidy(radial) - sense.sign * size * r
    found = solve(posed(problem, formula, (r,), [Condition(r, ">=")], problem.fresh("g h f", r.name).name), sense)
    unit = tuple(signs.tidy(-sense.sign * slope / size) for slope in slopes)
    text = (
        "Apart from #1, the function depends only on $#2 = #3$. For each #2, the Cauchy-Schwarz inequality gives "
        f"$#1 {sense.at_least} #4$, with equality only at"
    )
    ray = equation(variables, tuple(r * c for c in unit))
    steps = [
        step("strategy.radius", say(text, linear, r, radius, -sense.sign * size * r), ray),
        solved(say("That leaves #1.", stating(found.problem)), found),
    ]
    places = [each for place in subproblems.places_of(found) for each in _on_the_ray(problem, unit, place)]
    return concluded(problem, sense, found.value, places, steps)


def _on_the_ray(problem: Problem, unit: Point, radii: Place) -> list[Place]:
    if isinstance(radii, tuple):
        return [tuple(problem.signs.tidy(radii[0] * c) for c in unit)]
    if not isinstance(radii, Stretch):
        raise Unsettled("the optimizers could not be written in all the variables")
    pairs, cell = problem.at(unit).items(), radii.interval
    along: Expr = sp.Add(*(x * c for x, c in pairs))
    bounds = subproblems.bounds_of(along, cell.low, cell.high, cell.has_low, cell.has_high)
    return subproblems.level_set(problem, [expanded(x - along * c) for x, c in pairs], bounds)
