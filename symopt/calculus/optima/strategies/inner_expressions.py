"""Functions of one inner expression, such as the radius, xy or x - y."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.convexity.several_variables import convex_domain
from symopt.calculus.derivatives.smoothness import may_jump, switches
from symopt.calculus.families import Family, Lattice, Stretch
from symopt.calculus.optima.strategies import subproblems
from symopt.calculus.optima.strategies.subproblems import (
    Place,
    Solve,
    binding,
    bounds_of,
    concluded,
    posed,
    solved,
    stating,
)
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Optimum, Reach, Sense
from symopt.evidence import Unsettled, listed, maths, say, step
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.reals.conditions import Condition
from symopt.reals.exact.constants import vanishes
from symopt.reals.exact.polynomials import expanded
from symopt.reals.exact.power_products import collected
from symopt.reals.line.inversion import undone
from symopt.reals.line.limits import End, limit
from symopt.reals.problem import Problem
from symopt.reals.signs.positivity import Region, prove

MOST_TRIED = 8


def _bare(expr: Expr, variables: tuple[Symbol, ...]) -> Expr:
    """Without a constant term or factor."""
    return expr.as_independent(*variables, as_Add=True)[1].as_independent(*variables, as_Add=False)[1]


def _inner_expressions(problem: Problem) -> Iterator[Expr]:
    """From the inside out."""
    variables = problem.variables
    for node in sp.postorder_traversal(problem.expr):
        is_joint = (node.is_Add or node.is_Mul) and node.free_symbols >= set(variables) and not switches(node)
        if is_joint and (inner := _bare(node, variables)) != _bare(problem.expr, variables):
            yield -inner if inner.could_extract_minus_sign() else inner
    if len(variables) == 2:
        yield variables[0] - variables[1]


def in_terms_of(expr: Expr, inner: Expr, u: Symbol, variables: tuple[Symbol, ...]) -> Expr | None:
    def proposals() -> Iterator[Expr]:
        yield expr.subs(inner, u)
        x, *others = variables
        if (freed := undone(inner, x, u, lambda _: 1)) is not None:
            for c in (sp.S.Zero, sp.S.One):
                with suppress(ValueError):  # SymPy's max and min refuse an argument with no value
                    yield expr.xreplace({x: freed}).xreplace(dict.fromkeys(others, c))

    usable = (each for each in proposals() if not each.has(*variables, sp.zoo, sp.nan, sp.I, sp.oo, -sp.oo))
    gaps = ((each, _with_split_logs(each.xreplace({u: inner}) - expr)) for each in usable)
    return next((each for each, gap in gaps if not gap.has(sp.I) and vanishes(gap)), None)


def _with_split_logs(expr: Expr) -> Expr:
    """ln(1 + e^(x - y)) as ln(e^x + e^y) - y."""
    return expr.replace(
        lambda node: isinstance(node, sp.log) and node.has(sp.exp),
        lambda node: sp.expand_log(sp.log(sp.together(expanded(node.args[0])))),
    )


def by_inner_expression(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    u = problem.fresh("u s t")
    for inner in itertools.islice(dict.fromkeys(_inner_expressions(problem)), MOST_TRIED):
        with suppress(Unsettled):
            if (outer := in_terms_of(problem.expr, inner, u, problem.variables)) is not None:
                return _through(problem, sense, solve, inner, u, outer)
    return None


def _through(problem: Problem, sense: Sense, solve: Solve, inner: Expr, u: Symbol, outer: Expr) -> Optimum:
    rewritten = {c: in_terms_of(c.expr, inner, u, problem.variables) for c in binding(problem)}
    on_u = [Condition(expr, c.relation) for c, expr in rewritten.items() if expr is not None]
    others = [c for c, expr in rewritten.items() if expr is None]
    part = posed(problem, inner, problem.variables, others, u.name)
    low, high = (solve(part, each) for each in (MINIMIZE, MAXIMIZE))
    if low.outcome is Reach.INFEASIBLE or not convex_domain(part):
        raise Unsettled("the range of #1 could not be found", inner)
    reach = bounds_of(u, low.value, high.value, low.outcome is Reach.ATTAINED, high.outcome is Reach.ATTAINED)
    found = solve(posed(problem, outer, (u,), (*reach, *on_u), problem.fresh("g h f", u.name).name), sense)
    values = say("every value with #1", listed([*reach])) if reach else "every real value"
    text = say("The function depends only on $#1 = #2$, which takes #3.", u, inner, values)
    steps = [
        step("strategy.substitute", text, substeps=subproblems.range_steps(low, high) if others else ()),
        solved(say("So take #1.", stating(found.problem)), found),
    ]
    places = [each for place in subproblems.places_of(found) for each in _where(problem, inner, place, others)]
    if places:
        steps.append(
            step("reduce.back", say("The #1s are the points at which #2 has such a value.", sense.optimizer, inner))
        )
    elif found.outcome is Reach.ATTAINED:
        raise Unsettled("the points at which #1 is best could not be found", inner)
    return concluded(problem, sense, found.value, places, steps)


def _where(problem: Problem, inner: Expr, place: Place, conditions: list[Condition]) -> list[Place]:
    """The points at which the inner expression lies in the place."""
    if isinstance(place, tuple):
        return subproblems.level_set(problem, [inner - place[0]], conditions)
    if isinstance(place, Stretch):
        cell = place.interval
        bounds = bounds_of(inner, cell.low, cell.high, cell.has_low, cell.has_high)
        return subproblems.level_set(problem, [], (*conditions, *bounds))
    if not isinstance(place, Lattice):
        raise Unsettled("the optimizers could not be written in all the variables")
    sets = (each for sample in place.samples for each in _where(problem, inner, sample, conditions))
    samples = tuple(each if isinstance(each, tuple) else each.samples[0] for each in sets)
    (k,) = place.counters
    ends = bounds_of(k, place.first, place.last, True, True)
    scope = say("#1 for an integer #2", maths("#1 = #2", inner, place.point[0]), ends[0] if ends else k)
    return [Family(say("every point with #1", listed([*conditions, scope])), samples)]


def _trend(expr: Expr, part: Expr, own: set[Symbol], region: Region) -> int | None:
    """1 or -1, if the expression holds these variables only within the part, and strictly rises or falls with it."""
    if expr == part:
        return 1
    holders = [each for each in expr.args if each.free_symbols & own]
    trends = {_trend(each, part, own, region) for each in holders}
    if len(trends) != 1 or (trend := trends.pop()) is None:
        return None
    if expr.is_Add:
        return trend
    known, direction = BY_SYMPY_NAME.get(type(expr).__name__), None
    if expr.is_Mul and len(holders) == 1:
        direction = region.strict_sign(expr.as_independent(*own, as_Add=False)[0], decide=False)
    elif expr.is_Pow and holders == [expr.base] and prove(expr.base, region, decide=False):
        direction = region.strict_sign(expr.exp)
    elif known and not known.many:
        direction = known.monotone
    return direction * trend if direction else None


def by_rising_function(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    """Some variables occur only in one part, with which the function strictly rises or falls."""
    conditions = binding(problem)
    region, variables = problem.signs.where(*conditions), set(problem.variables)
    for part in () if may_jump(problem.expr) else dict.fromkeys(sp.preorder_traversal(problem.expr)):
        own = part.free_symbols & variables
        is_apart = all(c.free_symbols & variables <= own or not c.free_symbols & own for c in conditions)
        is_usable = own and is_apart and not part.is_Atom and _is_worth_taking(problem, part, own)
        if is_usable and (trend := _trend(problem.expr, part, own, region)):
            with suppress(Unsettled):
                return _by_part(problem, sense, solve, part, trend)
    return None


def _is_worth_taking(problem: Problem, part: Expr, own: set[Symbol]) -> bool:
    """A part with every variable must be what is under a function or a power."""
    if len(own) < len(problem.variables):
        return True
    outside = _bare(problem.expr, problem.variables)
    return not outside.is_Add and not outside.is_Mul and part in outside.args


def _by_part(problem: Problem, sense: Sense, solve: Solve, part: Expr, trend: int) -> Optimum:
    u, conditions = problem.fresh("u s t"), binding(problem)
    own, others = ([x for x in problem.variables if part.has(x) == inside] for inside in (True, False))
    wanted = MINIMIZE if sense.sign * trend > 0 else MAXIMIZE
    inner = solve(posed(problem, part, own, (c for c in conditions if c.expr.has(*own)), u.name), wanted)
    outer, rest = problem.expr.xreplace({part: u}), [c for c in conditions if not c.expr.has(*own)]
    signs = problem.signs.where(*rest)
    if inner.outcome is Reach.INFEASIBLE:
        raise Unsettled("the domain is empty")
    if inner.outcome is Reach.ATTAINED:
        left = collected(signs.value_at(outer, {u: inner.value}), signs)
    else:
        left = limit(outer, {u: End(inner.value, wanted.sign).path()}, signs)
    text = "The function holds #1 only within $#2 = #3$, and strictly #4 with #2. So #2 must be as #5 as possible."
    words = ("increases" if trend > 0 else "decreases", "small" if wanted is MINIMIZE else "large")
    steps = [solved(say(text, listed(own), u, part, *words), inner, "strategy.monotone")]
    if not others:
        steps.append(step("optimum.best", say("So the #1 of #2 is #3.", sense.bound, problem.symbol, left)))
        return concluded(problem, sense, left, subproblems.places_of(inner), steps)
    if left in (sp.oo, -sp.oo):
        raise Unsettled("the function has no finite limit")
    found = solve(posed(problem, left, others, rest, problem.fresh("g h f", u.name).name), sense)
    steps.append(solved(say("That leaves #1.", stating(found.problem)), found))
    return concluded(problem, sense, found.value, subproblems.paired(problem, inner, found), steps)
