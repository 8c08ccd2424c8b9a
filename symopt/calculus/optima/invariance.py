"""Whether a second function has the same minimizers as the first."""

from __future__ import annotations

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.families import Curve
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.results import MINIMIZE, Invariance, Optimum, Reach, or_undecided
from symopt.evidence import Phrase, Step, Table, Undecided, Unsettled, chain, equation, listed, maths, say, step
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


def _image(of: object, scale: Expr, shift: Expr = sp.S.Zero) -> object:
    """scale * of + shift."""
    if scale != 1:
        of = maths(r"#1\,#2" if scale.is_Atom else r"\left(#1\right)#2", scale, of)
    if shift == 0:
        return of
    return maths("#1 - #2", of, -shift) if shift.could_extract_minus_sign() else maths("#1 + #2", of, shift)


def _scaled_and_shifted(problem: Problem, changes: list[tuple[Expr, Expr]]) -> list[Step]:
    """Why each positive scale with its shift keeps the minimizers."""
    star = tuple(maths("#1^{*}", x) for x in problem.variables)
    there, anywhere = problem.label(star), problem.label()
    inequalities = (maths("#1 ≤ #2", _image(there, *each), _image(anywhere, *each)) for each in changes)
    text = say(
        "A point #1 minimizes #2 when $#3 ≤ #4$ on the whole domain. Multiplying both sides by a positive number, "
        "or adding the same constant to both, gives an inequality that holds exactly when this one does:",
        _as_point(star),
        problem.symbol,
        there,
        anywhere,
    )
    order = step("invariance.order", text, *(chain(each) for each in inequalities))
    slope = maths("∇#1", anywhere) if len(star) > 1 else problem.label(primes=1)
    least = maths(r"\min #1", problem.symbol)
    rows = tuple(
        (_image(anywhere, scale, shift), _image(slope, scale), _image(least, scale, shift)) for scale, shift in changes
    )
    text = say(
        "So the minimizers are the same, and only the minimum value changes. The stationary points are the same too: "
        "a constant has derivative 0, and a positive multiple of #1 is zero exactly where that is.",
        slope,
    )
    header = ("function", "gradient" if len(star) > 1 else "derivative", "minimum, if there is one")
    return [order, step("invariance.stationary", text, Table(header, rows))]


def _as_point(coordinates: tuple[Phrase, ...]) -> Phrase:
    return coordinates[0] if len(coordinates) == 1 else maths("(#1)", listed(coordinates, ", "))


def constant_name(problem: Problem) -> Symbol:
    return problem.fresh("k a b")


def shift_and_scale(problem: Problem) -> Invariance:
    """The general proof, for a symbolic k > 0."""
    k = constant_name(problem)
    steps = _scaled_and_shifted(problem, [(sp.S.One, k), (sp.S.One, -k), (k, sp.S.Zero)])
    detail = say(
        r"$#1 + #2$, $#1 - #2$ and $#2\,#1$ have the stationary points and the minimizers of #1", problem.symbol, k
    )
    return Invariance(same=True, detail=detail, steps=tuple(steps))


@or_undecided
def invariance(problem: Problem, tree: Node) -> Invariance:
    taken = {problem.name, *t.names(tree), *(x.name for x in problem.variables)}
    other = problem.with_formula(tree, unused("g h f", taken))
    other.check()
    same = say("#1 and #2 have the same minimizers", problem.symbol, other.symbol)
    if _same_domain(problem, other):
        if form := _as_multiple(problem, other):
            text = say(
                "Call the second function #1. It is a positive multiple of #2, plus a constant:",
                other.symbol,
                problem.symbol,
            )
            named = step("invariance.form", text, equation(other.label(), _image(problem.label(), *form)))
            return Invariance(same=True, detail=same, steps=(named, *_scaled_and_shifted(problem, [form])))
        if reason := _by_rising_function(problem, other):
            return Invariance(same=True, detail=same, steps=(reason,))
    first, second = (_minimum(each) for each in (problem, other))
    text = say("Call the second function #1, and minimize each function in turn.", other.symbol)
    steps = [step("invariance.minimize", text)]
    for each in (first, second):
        posed = say("Minimize $#1 = #2$.", each.problem.label(), each.problem.tree)
        steps += [step("invariance.minimize", posed), *each.steps, step("invariance.minimum", each.answer)]
    for own, rival in ((first, second), (second, first)):
        for point in own.samples:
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
        "Call the second function #1. Then $#5 = #2$ with $#3 = #4$. On the values that #3 takes, the derivative #6 of "
        "#2 is positive, so #2 is strictly increasing. So #1 is smaller at one point than at another exactly when "
        "#7 is, and the minimizers are the same."
    )
    return step(
        "invariance.monotone",
        say(text, other.symbol, outer, value, problem.label(), other.label(), derivative(outer, value), problem.symbol),
    )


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
