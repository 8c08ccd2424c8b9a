"""Where a function's formula changes, and its derivatives at such points."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import CannotBeAsked, NoDerivative, Unsettled, say
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.prose import plain as plain_text
from symopt.notation.symbolic import RealRoot, to_sympy
from symopt.reals.bounds.balls import HOLDS_FOR, Undefined
from symopt.reals.conditions import Condition, from_boolean, plain
from symopt.reals.exact.polynomials import derivative, expanded, factors
from symopt.reals.kinks import Kink, cusps, kinks
from symopt.reals.line.limits import End, T, limit
from symopt.reals.problem import Point, Problem
from symopt.reals.signs import z3_solver
from symopt.reals.signs.directions import is_negligible
from symopt.reals.signs.positivity import Region, prove

MOST_PARTS = 250


def switches(expr: Expr) -> list[Expr]:
    """The formula can change only where one of these is zero."""
    return _distinct(switch for kink in kinks(expr) for switch in kink.switches)


def _distinct(formulas: Iterable[Expr]) -> list[Expr]:
    return list(dict.fromkeys(-each if each.could_extract_minus_sign() else each for each in formulas))


def typed_switches(problem: Problem) -> list[Expr]:
    """Beside their zeros, the rules of differentiation hold for the formula as typed. None is 0 all over a part."""
    typed = (to_sympy(node) for node in t.walk(problem.tree) if isinstance(node, t.Call) and KNOWN[node.name].many)
    found = switches(sp.Tuple(problem.expr, *typed))  # SymPy cancels max(x, 0) - max(0, x)
    return _distinct(each for switch in found for each in _without_zero_parts(switch) if each.free_symbols)


def hidden_kinks(problem: Problem, earlier: Iterable[Expr], result: Expr) -> list[Expr]:
    """Cusps at which an earlier derivative has no value though the result has one, as for sqrt(x^2 - 2x + 1)."""
    if not cusps(problem.expr):
        return []
    shown = [*_poles(result), *(factor for switch in typed_switches(problem) for factor in _vanishing_factors(switch))]
    lost = (pole for each in earlier for pole in _poles(each) if pole not in shown)
    region = problem.signs.where(*(each for each in problem.domain if isinstance(each, Condition)))
    return [pole for pole in dict.fromkeys(lost) if not region.never_zero(pole)]


def require_thin_edges(problem: Problem, result: Expr) -> None:
    """For a = 0, the function sqrt(a x) is constant, and the formula for its derivative has no value anywhere."""
    for scale in _flattening(problem, _poles(result) if problem.parameters else []):
        raise Unsettled("the answer depends on whether #1 is 0: assume, for example, $#1 > 0$", scale)


def doubtful_bases(problem: Problem, result: Expr) -> list[Expr]:
    """Those that a parameter can flatten to 0 under an exponent of open sign, as in a p (a x)^(p - 1)."""
    powers = (node for node in sp.postorder_traversal(result) if node.is_Pow and node.exp.free_symbols)
    bases = [power.base for power in powers if problem.parameters and not prove(power.exp, problem.signs, decide=False)]
    return [base for base in bases if list(_flattening(problem, _vanishing_factors(base)))]


def _flattening(problem: Problem, suspects: list[Expr]) -> Iterator[Expr]:
    """For each of these factors of an edge that parameters can make 0 all over a part, a coefficient that is then 0."""
    edges = (*typed_switches(problem), *cusps(problem.expr)) if suspects else ()
    varying = (edge for edge in edges if edge.has(*problem.variables) and edge.has(*problem.parameters))
    for factor in (each for edge in varying for each in _vanishing_factors(edge) if each in suspects):
        for part in (each for each in open_parts(factor) if each.formula.has(*problem.parameters)):
            scales = _scales(part.formula, problem.variables)
            flat = [*part.conditions, *(Condition(scale, "=") for scale in scales)]
            if not any(map(problem.signs.never_zero, scales)) and not z3_solver.impossible(
                [*problem.signs.constraints, *problem.domain, *flat]
            ):
                yield scales[0]


def _scales(expr: Expr, variables: tuple[Symbol, ...]) -> list[Expr]:
    """The coefficients of its unlike terms. Where all are 0, it is 0 whatever the variables are."""
    found: dict[Expr, Expr] = {}
    for term in sp.Add.make_args(expanded(expr)):
        scale, rest = term.as_independent(*variables, as_Add=False)
        found[rest] = found.get(rest, sp.S.Zero) + scale
    return _distinct(found[rest] for rest in sorted(found, key=lambda rest: rest == 1))


def _poles(expr: Expr) -> list[Expr]:
    powers = (node for node in sp.postorder_traversal(expr) if node.is_Pow and node.exp.is_negative)
    return [factor for power in powers for factor in _vanishing_factors(power.base)]


def _vanishing_factors(expr: Expr) -> list[Expr]:
    found: list[Expr] = []
    for factor in (factor for factor, power in factors(expr)[1] if power > 0 and factor.free_symbols):
        found += _vanishing_factors(factor.args[0]) if isinstance(factor, sp.Abs | RealRoot) else [factor]
    return _distinct(found)


def _without_zero_parts(switch: Expr) -> list[Expr]:
    return [part.formula.primitive()[1] for part in open_parts(switch)] if has_zero_part(switch) else [switch]


def open_parts(expr: Expr) -> list[Part]:
    return [part for part in smooth_parts(expr) if not part.kinks]


def has_zero_part(expr: Expr) -> bool:
    """Whether one of its formulas is plainly 0, as for max(x, 0)."""
    try:
        return any(part.formula == 0 for part in open_parts(expr))
    except Unsettled:
        return False


def with_plain_roots(expr: Expr, region: Region) -> Expr:
    """An odd root of what is never negative in the region is an ordinary power."""
    return expr.replace(
        lambda node: isinstance(node, RealRoot) and bool(prove(node.args[0], region, decide=False)),
        lambda root: Kink(root).branch(1),
    )


def may_jump(expr: Expr) -> bool:
    return bool(expr.has(sp.sign, sp.Piecewise))


def require_inside(problem: Problem, at: Point) -> None:
    if not problem.contains(at):
        refusal = say("#1 is not defined at #2", problem.symbol, problem.named(at))
        raise CannotBeAsked(plain_text(refusal), ": choose a point of its domain")


def require_derivatives_possible(problem: Problem, at: Point) -> None:
    """A derivative needs the formula all around the point, though the stated domain may end there."""
    require_inside(problem, at)
    if not problem.unrestricted.is_interior(at):
        refusal = say("#1 has no derivative at #2: it is an end of the domain", problem.symbol, problem.named(at))
        raise CannotBeAsked(plain_text(refusal), ". Choose another point")


def require_approximation(problem: Problem, at: Point, polynomial: Expr, degree: int) -> None:
    """In several variables, partial derivatives can exist where the function is not differentiable."""
    if len(at) == 1 or is_smooth_at(problem, at) or is_negligible(problem.expr - polynomial, problem.at(at), degree):
        return
    for direction in itertools.product((1, -1, 2), repeat=len(at)):
        ray = {x: c + d / T for (x, c), d in zip(problem.at(at).items(), direction, strict=True)}
        if limit((problem.expr - polynomial) * T**degree, ray, problem.signs) != 0:
            refusal = say(
                "#1 is not smooth enough at #2, as the direction #3 shows", problem.symbol, problem.named(at), direction
            )
            raise CannotBeAsked(plain_text(refusal), ". Choose another point")
    raise Unsettled("it could not be decided whether the function is differentiable at #1", problem.named(at))


def is_smooth_at(problem: Problem, at: Point, moving: tuple[Symbol, ...] = ()) -> bool:
    """Whether one smooth formula holds all around the point, where some parameters may be `moving` too."""
    edges = (*typed_switches(problem), *switches(problem.expr), *cusps(problem.expr))
    for edge in (each for each in edges if not each.free_symbols.isdisjoint(problem.variables + moving)):
        try:
            if problem.signs.is_zero(problem.signs.value_at(edge, problem.at(at))):
                return False
        except Undefined:
            continue  # it belongs to another case
    return True


def derivative_at_joint(problem: Problem, by: tuple[Symbol, ...], at: Point) -> Expr:
    """From the difference quotients on both sides, where the formula changes."""
    if len(set(by)) > 1:
        raise Unsettled("mixed derivatives are not found where the formula changes, as at #1", problem.named(at))
    x, fixed = by[0], problem.at(at)
    if x not in fixed:
        raise Unsettled(
            "derivatives by a parameter are not found where the formula changes, as at #1", problem.named(at)
        )
    centre = fixed.pop(x)
    formula = problem.signs.value_at(problem.expr, fixed)
    value = problem.value(at)
    for order in range(1, len(by) + 1):
        quotient = (formula - value) / (x - centre)
        slopes = [limit(quotient, {x: End(centre, side).path()}, problem.signs) for side in (-1, 1)]
        if slopes[0] in (sp.oo, -sp.oo) or problem.signs.compare(*slopes):
            why = say("from the left it would be #1, and from the right #2", *slopes)
            refusal = say("#1 has no derivative of order #2 at #3: #4", problem.symbol, order, problem.named(at), why)
            raise NoDerivative(plain_text(refusal), ". Choose another point, or a lower order")
        formula, value = derivative(formula, x), slopes[0]
    return value


@dataclass(frozen=True)
class Part:
    """A part of the domain in several variables, on which the function has one formula."""

    formula: Expr
    conditions: tuple[Condition, ...] = ()  # strict
    kinks: tuple[Expr, ...] = ()  # zero on this part


def smooth_parts(expr: Expr) -> list[Part]:
    found = list(itertools.islice(_parts(Part(expr)), MOST_PARTS + 1))
    if len(found) > MOST_PARTS:
        raise Unsettled("the function has too many pieces to go through them all")
    return found


def _parts(part: Part) -> Iterator[Part]:
    innermost = next(iter(kinks(part.formula)), None)
    if innermost is None:
        yield part
        return
    switch, branches = _branches(innermost)
    for sign, branch in branches.items():
        formula = innermost.resolved(part.formula, branch)
        if formula.has(sp.zoo, sp.nan):
            continue
        if not sign:
            yield from _parts(Part(formula, part.conditions, (*part.kinks, switch)))
        elif Condition(-sign * switch, ">") not in part.conditions:
            yield from _parts(Part(formula, (*part.conditions, Condition(sign * switch, ">")), part.kinks))


def _branches(kink: Kink) -> tuple[Expr, dict[int, Expr]]:
    """Its first switch, and its formula for each sign of that."""
    signs = (1, -1, 0)
    if not kink.has_cases:
        return kink.first_switch, {sign: kink.branch(sign) for sign in signs}
    guards = plain(from_boolean(kink.node.args[0][1]))
    if len(guards) != 1:
        raise Unsettled("in several variables, each case needs a single condition")
    return guards[0].expr, {sign: kink.case(sign in HOLDS_FOR[guards[0].relation]) for sign in signs}
