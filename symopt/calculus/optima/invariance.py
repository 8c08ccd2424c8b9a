"""Whether a second function has the same minimizers as the first."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.families import Curve
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.results import MINIMIZE, Invariance, Optimum, Reach, or_undecided
from symopt.evidence import Step, Undecided, Unsettled, equation, maths, say, step
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds import float_intervals
from symopt.reals.conditions import Condition, natural_domain, plain
from symopt.reals.definedness import is_defined
from symopt.reals.exact import constants
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import prove
from symopt.reals.systems.solutions import compare_points


def _scaled_and_shifted(problem: Problem, name: str, scale: Expr, shift: Expr) -> list[Step]:
    other, c = replace(problem, name=name), symbol(problem.name)
    several = len(problem.variables) > 1
    is_lowered = shift.could_extract_minus_sign()
    product = r"#1\,#2" if scale.is_Atom else r"\left(#1\right)#2"

    def scaled(of: object) -> object:
        return of if scale == 1 else maths(product, scale, of)

    def image(of: object) -> object:
        if shift == 0:
            return scaled(of)
        return maths("#1 - #2", scaled(of), -shift) if is_lowered else maths("#1 + #2", scaled(of), shift)

    def slope(of: Problem) -> object:
        return maths("∇#1", of.label()) if several else of.label(primes=1)

    star = tuple(maths("#1^{*}", x) for x in problem.variables)
    at_star = [
        maths("#1(" + ", ".join(f"#{n + 2}" for n in range(len(star))) + ")", each.symbol, *star)
        for each in (problem, other)
    ]
    actions = [] if scale == 1 else ["multiplying by a positive number"]
    if shift != 0:
        actions.append("subtracting a constant" if is_lowered else "adding a constant")
    steps = [
        step(
            "invariance.form",
            say("Call the second function #1:", other.symbol),
            equation(other.label(), image(problem.label())),
        ),
        step(
            "invariance.stationary",
            say(
                "#3 $#1 = #2$, and one side is zero exactly when the other is: the stationary points are the same.",
                slope(other),
                scaled(slope(problem)),
                say("The constant #1 has derivative 0, so", shift) if shift != 0 else "Then",
            ),
        ),
        step(
            "invariance.order",
            say(
                "An inequality is kept by #1. So $#2 ≤ #3$ holds on the whole domain exactly when $#4 ≤ #5$ does: "
                "the minimizers are the same.",
                " and by ".join(actions) or "changing nothing",
                at_star[0],
                problem.label(),
                at_star[1],
                other.label(),
            ),
        ),
    ]
    known = optimum(problem, MINIMIZE)
    value = (
        say(", so #1 becomes #2", known.value, tidy(scale * known.value + shift))
        if isinstance(known, Optimum) and known.outcome is Reach.ATTAINED and scale * known.value + shift != known.value
        else ""
    )
    moved = say(
        r"The minimum value, if there is one, changes in the same way: $\min #1 = #2$#3.",
        other.symbol,
        image(maths(r"\min #1", c)),
        value,
    )
    return [*steps, step("invariance.value", moved)]


def constant_name(problem: Problem) -> Symbol:
    return symbol(unused("k a b", {problem.name, *(x.name for x in problem.variables + problem.parameters)}))


def shift_and_scale(problem: Problem) -> Invariance:
    """The general proof, for a symbolic k > 0."""
    taken = {problem.name, *(x.name for x in problem.variables + problem.parameters)}
    k, name = constant_name(problem), unused("g h f", taken)
    steps = [
        step(
            "invariance.case",
            say("For $#1$, with $#2 > 0$:", maths(shown, problem.symbol, k), k),
            substeps=tuple(_scaled_and_shifted(problem, name, scale, shift)),
        )
        for shown, scale, shift in (("#1 + #2", sp.S.One, k), ("#1 - #2", sp.S.One, -k), (r"#2\,#1", k, sp.S.Zero))
    ]
    detail = say(
        r"$#1 + #2$, $#1 - #2$ and $#2\,#1$ have the stationary points and the minimizers of #1", problem.symbol, k
    )
    return Invariance(
        same=True,
        detail=detail,
        steps=tuple(each for case in steps for each in (replace(case, substeps=()), *case.substeps)),
    )


@or_undecided
def invariance(problem: Problem, tree: Node) -> Invariance:
    taken = {problem.name, *t.names(tree), *(x.name for x in problem.variables)}
    other = problem.with_formula(tree, unused("g h f", taken))
    other.check()
    same = say("#1 and #2 have the same minimizers", problem.symbol, other.symbol)
    if _same_domain(problem, other):
        if form := _as_multiple(problem, other):
            return Invariance(same=True, detail=same, steps=tuple(_scaled_and_shifted(problem, other.name, *form)))
        if reason := _by_rising_function(problem, other):
            return Invariance(same=True, detail=same, steps=(reason,))
    first, second = (_minimum(each) for each in (problem, other))
    steps = [
        step(
            "invariance.minimize",
            say("Minimize $#1 = #2$. #3", each.problem.label(), each.problem.tree, each.answer),
            substeps=each.steps,
        )
        for each in (first, second)
    ]
    for own, rival in ((first, second), (second, first)):
        for point in [*own.points, *(sample for family in own.families for sample in family.samples)]:
            if not _minimizes(rival, point):
                detail = say(
                    "#1 minimizes #2 but not #3", problem.named(point), own.problem.symbol, rival.problem.symbol
                )
                return Invariance(same=False, detail=detail, minima=(first, second), steps=tuple(steps))
    if not _same_families(first, second):
        raise Unsettled("the two infinite sets of minimizers could not be compared")
    return Invariance(
        same=True,
        detail=same if first.outcome is Reach.ATTAINED else say("neither function has a minimizer"),
        minima=(first, second),
        steps=tuple(steps),
    )


def _minimum(problem: Problem) -> Optimum:
    found = optimum(problem, MINIMIZE)
    if isinstance(found, Undecided):
        raise Unsettled("#1", found.reason)
    return found


def _same_domain(problem: Problem, other: Problem) -> bool:
    def follows(needs: Problem, given: Problem) -> bool:
        region = other.signs.where(*given.domain)
        extra = [c for c in needs.natural if c not in given.domain]
        return all(isinstance(c, Condition) and prove(c.expr, region, c.relation != ">=", decide=False) for c in extra)

    return follows(problem, other) and follows(other, problem)


def _as_multiple(problem: Problem, other: Problem) -> tuple[Expr, Expr] | None:
    """A positive scale and a shift that turn the first function into the second."""
    x = next((x for x in problem.variables if derivative(problem.expr, x) != 0), None)
    scale = tidy(derivative(other.expr, x) / derivative(problem.expr, x)) if x else sp.S.One
    shift = tidy(other.expr - scale * problem.expr)
    if not (scale.free_symbols | shift.free_symbols).isdisjoint(problem.variables):
        return None
    signs = other.signs.where(*problem.signs.constraints)
    return (scale, shift) if is_defined(scale, signs) and is_defined(shift, signs) and signs.sign(scale) > 0 else None


def _by_rising_function(problem: Problem, other: Problem) -> Step | None:
    value = symbol(unused("u z y", t.names(other.tree)))
    outer = to_sympy(t.replaced(other.tree, problem.tree, t.Name(value.name)))
    if not outer.free_symbols.isdisjoint(problem.variables) or may_jump(outer):
        return None
    reach = float_intervals.span(problem.expr, problem.signs.where(*problem.domain).box)
    box = {**other.signs.box, value: reach}

    def may_leave_gap(need: Condition) -> bool:
        is_monotone = need.relation != "!=" and float_intervals.span(derivative(need.expr, value), box).sign
        return value in need.free_symbols and not is_monotone and not float_intervals.span(need.expr, box).sign

    if (
        any(map(may_leave_gap, plain(natural_domain(outer))))
        or float_intervals.span(derivative(outer, value), box).sign != 1
    ):
        return None
    text = (
        "Call the second function #1. It is #2 at $#3 = #4$, and that rises strictly with #3. "
        "It keeps the order of values, and so the minimizers."
    )
    return step("invariance.monotone", say(text, other.symbol, outer, value, problem.label()))


def _minimizes(found: Optimum, point: Point) -> bool:
    problem = found.problem
    if problem.finite_sets:
        return any(not compare_points(point, each, problem.signs) for each in found.points)
    return (
        found.outcome is Reach.ATTAINED
        and problem.contains(point)
        and problem.signs.is_zero(problem.value(point) - found.value)
    )


def _same_families(first: Optimum, second: Optimum) -> bool:
    def lies_in(own: Optimum, rival: Optimum) -> bool:
        for family in own.families:
            if not isinstance(family, Curve):
                if family.statement not in [each.statement for each in rival.families]:
                    return False
            elif rival.problem.natural or not constants.vanishes(
                family.locus.restricted(rival.problem.expr, rival.problem.signs) - rival.value
            ):
                return False
        return True

    return lies_in(first, second) and lies_in(second, first)
