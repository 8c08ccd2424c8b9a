"""One power mean under a constraint on another: Cobb-Douglas and CES functions, budgets and p-norms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives.smoothness import with_plain_roots
from symopt.calculus.optima.strategies.subproblems import Solve, binding, concluded, follows
from symopt.calculus.results import Optimum, Sense
from symopt.evidence import Chain, Phrase, Step, chain, equation, maths, say, step
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import factored, simplified
from symopt.reals.exact.power_products import collected
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import Region


@dataclass(frozen=True)
class Mean:
    """scale * (sum of w x^order)^power with positive weights w. For order 0 the product of x^w stands for the sum."""

    weights: tuple[Expr, ...]
    order: Expr
    scale: Expr
    power: Expr

    @property
    def degree(self) -> Expr:
        return simplified(self.power * (self.order if self.order != 0 else sp.Add(*self.weights)))

    def at(self, point: Point, signs: Region) -> Expr:
        pairs = list(zip(self.weights, point, strict=True))
        if self.order == 0:
            return collected(self.scale * sp.Mul(*(x ** (w * self.power) for w, x in pairs)), signs)
        total = sp.Add(*(collected(w * x**self.order, signs) for w, x in pairs))
        return collected(self.scale * total**self.power, signs)

    def trend(self, signs: Region) -> int:
        """Along a ray from the origin."""
        return signs.sign(self.scale) * signs.sign(self.degree)

    def shown(self, share: Symbol, ratio: Symbol) -> Phrase:
        if self.order == 0:
            return maths(r"\prod #2_{i}^{#1_{i}}", share, ratio)
        if self.order == 1:
            return maths(r"\sum #1_{i} #2_{i}", share, ratio)
        return maths(r"\left(\sum #1_{i} #2_{i}^{#3}\right)^{(#4)}", share, ratio, self.order, 1 / self.order)


def _as_mean(expr: Expr, variables: tuple[Symbol, ...], signs: Region) -> Mean | None:
    scale, rest = expr.as_independent(*variables, as_Add=False)
    rest, power = rest.args if rest.is_Pow else (rest, sp.S.One)
    if rest.is_Mul:
        exponents = dict(each.as_base_exp() for each in rest.args)
        if len(rest.args) != len(variables) or set(exponents) != set(variables):
            return None
        weights, order = [exponents[x] for x in variables], sp.S.Zero
    else:
        terms = [term.as_independent(*variables, as_Add=False) for term in sp.Add.make_args(rest)]
        by_base = {each.as_base_exp()[0]: (weight, each.as_base_exp()[1]) for weight, each in terms}
        if len(terms) != len(variables) or set(by_base) != set(variables):
            return None
        weights, order = [by_base[x][0] for x in variables], by_base[variables[0]][1]
        if any(own != order for _, own in by_base.values()) or not signs.strict_sign(order):
            return None
    if any(each.has(*variables) for each in (*weights, order, power)):
        return None
    sides = {signs.strict_sign(weight) for weight in weights}
    if sides == {-1} and power == 1 and order != 0:
        return Mean(tuple(-weight for weight in weights), order, -scale, power)
    return Mean(tuple(weights), order, scale, power) if sides == {1} else None


def _constraints(problem: Problem, region: Region) -> Iterator[tuple[Condition, Mean, Expr]]:
    """With the level at which each is tight."""
    for condition in binding(problem):
        constant, varying = with_plain_roots(condition.expr, region).as_independent(*problem.variables, as_Add=True)
        if condition.relation in ("=", ">=") and (mean := _as_mean(varying, problem.variables, problem.signs)):
            yield condition, mean, -constant


def by_power_means(problem: Problem, sense: Sense, _: Solve) -> Optimum | None:
    signs, variables = problem.signs, problem.variables
    region = signs.where(*problem.domain)
    shift, varying = with_plain_roots(problem.expr, region).as_independent(*variables, as_Add=True)
    goal = _as_mean(varying, variables, signs)
    if not goal or not all(follows(Condition(x, ">="), region) for x in variables):
        return None
    for condition, limit, level in _constraints(problem, region):
        above = signs.sign(goal.order - limit.order)  # the side of the constraint's mean on which the goal's lies
        is_held = condition.relation == "=" or limit.trend(signs) == above
        if not is_held or not limit.trend(signs) or above * goal.trend(signs) != sense.sign:
            continue
        if signs.sign(level) * signs.sign(limit.scale) <= 0:
            continue
        pairs = zip(limit.weights, goal.weights, strict=True)
        ray = tuple(collected((d / c) ** (1 / factored(goal.order - limit.order)), signs) for d, c in pairs)
        length = collected((level / limit.at(ray, signs)) ** (1 / limit.degree), signs)
        point = tuple(collected(length * each, signs) for each in ray)
        others = (c for c in binding(problem) if c != condition)
        if all(c.holds_at(problem.at(point), signs) for c in others):
            value = shift + collected(length**goal.degree * goal.at(ray, signs), signs)
            steps = _steps(problem, sense, (goal, limit), above, (ray, point), value)
            return concluded(problem, sense, value, [point], steps)
    return None


def _steps(
    problem: Problem, sense: Sense, means: tuple[Mean, Mean], above: int, found: tuple[Point, Point], value: Expr
) -> list[Step]:
    (goal, limit), (ray, point), variables = means, found, problem.variables
    share, ratio, length = problem.fresh("theta alpha"), problem.fresh("t z"), problem.fresh("s k")
    columns = zip(goal.weights, limit.weights, variables, strict=True)
    rates = tuple(c * x ** (goal.order - limit.order) / d for c, d, x in columns)
    lagrange = "Lagrange's condition makes the partial derivatives proportional to those of the constraint, so"
    scaled = say(
        "Hence $#1 = #2$ for some $#3 > 0$. Where the constraint is tight,",
        variables,
        tuple(length * c for c in ray),
        length,
    )
    shares = tuple(c * x**goal.order for c, x in zip(goal.weights, variables, strict=True))
    sign, name = "≥" if above > 0 else "≤", "weighted AM-GM" if {goal.order, limit.order} == {0, 1} else "power mean"
    text = (
        "To see that this point is best, let $#1_{i}$ be the ratio of each variable to its value there. Let the "
        "weights $#2_{i}$ add up to 1, in proportion to #3 there. Then #4 is a strictly #5 function of #6, and the "
        f"constraint gives $#7 {sign} 1$. By the #8 inequality,"
    )
    goal_mean, limit_mean = goal.shown(share, ratio), limit.shown(share, ratio)
    way = "increasing" if goal.trend(problem.signs) > 0 else "decreasing"
    last = say(
        "Equality needs every $#1_{i} = 1$. So that point is the only #2, and the #3 is",
        ratio,
        sense.optimizer,
        sense.optimum,
    )
    return [
        step("optimum.lagrange", lagrange, Chain(rates, identity=False)),
        step("strategy.ray", scaled, equation(variables, point)),
        step(
            "strategy.means",
            say(text, ratio, share, shares, problem.symbol, way, goal_mean, limit_mean, name),
            Chain((goal_mean, limit_mean, sp.S.One), sign, identity=False),
        ),
        step("optimum.value", last, chain(value)),
    ]
