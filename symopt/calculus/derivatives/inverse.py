"""The derivative of an inverse function, with the proof that there is one."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr

from symopt.calculus.curves.level_sets import refusal, wrong_point
from symopt.calculus.derivatives.differentiation import differentiate
from symopt.calculus.derivatives.directional import slopes_at, vertical_tangent
from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.profile import Profile, profile_of
from symopt.calculus.results import Formula, or_undecided
from symopt.calculus.solving.one_unknown import in_one_unknown
from symopt.calculus.working.values import put_in
from symopt.evidence import InputError, Phrase, Step, Table, Unsettled, chain, maths, say, step
from symopt.notation.from_sympy import as_tree
from symopt.reals.domains import relation
from symopt.reals.exact.constants import Signs, between, vanishes
from symopt.reals.exact.decimals import with_decimal
from symopt.reals.line.sets import Interval, merged, point
from symopt.reals.problem import Problem

Branch = tuple[Interval, Expr, int]  # a cell, the formula on it, and the sign of its slope


@dataclass(frozen=True, kw_only=True)
class InverseDerivative(Formula):
    source: Expr = field(repr=False)  # where the function has the given value


def label(problem: Problem, at: Expr) -> Phrase:
    return maths(r"\left(#1^{-1}\right)'{\left(#2\right)}", problem.symbol, at)


def _no_inverse(problem: Problem, why: Phrase) -> InputError:
    return refusal("#1 has no inverse, since #2. Narrow its domain", problem.symbol, why)


def _branches(profile: Profile) -> list[Branch]:
    found: list[Branch] = []
    for cell, formula in profile.pieces:
        parts = [(cell, 0)] if cell.is_point else profile.line.signed(profile.slope(formula), cell)
        found += [(part, formula, sign) for part, sign in parts]
    for flat, _, _ in (each for each in found if not each[0].is_point and not each[2]):
        raise _no_inverse(profile.problem, say("it is constant on #1", flat))
    return found


def _image(profile: Profile, branch: Branch) -> Interval:
    cell, formula, sign = branch
    if cell.is_point:
        return point(profile.line.value(formula, cell.low))
    low, high = (profile.limit(formula, end) for end in cell.ends[::sign])
    return Interval(low, high)


def _shared(a: Interval, b: Interval, signs: Signs) -> Expr | None:
    """A number in both. Each is a point, or is open."""
    if a.is_point and b.is_point:
        return None if signs.compare(a.low, b.low) else a.low
    if a.is_point or b.is_point:
        single, wide = (a, b) if a.is_point else (b, a)
        return single.low if wide.surrounds(single.low, signs) else None
    low, high = signs.ordered([a.low, b.low])[-1], signs.ordered([a.high, b.high])[0]
    return between(low, high) if signs.compare(low, high) < 0 else None


def _is_unbroken(profile: Profile) -> bool:
    """Whether it is continuous on one interval."""
    problem = profile.problem
    return not may_jump(problem.expr) and len(merged(profile.line.domain(problem.natural, profile.stated))) == 1


def _one_to_one(problem: Problem) -> Step:
    profile = profile_of(problem)
    if profile.period and vanishes(problem.expr.xreplace({profile.x: profile.x + profile.period}) - problem.expr):
        raise _no_inverse(problem, say("it repeats with period #1", profile.period))
    is_repeating = profile.period is not None and not problem.natural
    branches = _branches(profile.one_period if is_repeating else profile)
    directions = {sign for _, _, sign in branches if sign}
    if is_repeating or _is_unbroken(profile):
        if len(directions) > 1:
            raise _no_inverse(problem, say("it is continuous, and both rises and falls"))
        sign, way = (">", "increasing") if directions == {1} else ("<", "decreasing")
        has_gaps = any(cell.is_point for cell, _, _ in branches)
        text = f"On its domain, an interval, #1 is continuous and $#2 {sign} 0$#3. So it is {way}, and has an inverse."
        gaps = " except at isolated points" if has_gaps else ""
        return step("inverse.exists", say(text, problem.symbol, problem.label(primes=1), gaps))
    images = [_image(profile, each) for each in branches]
    for a, b in itertools.combinations(images, 2):
        if (value := _shared(a, b, problem.signs)) is not None:
            raise _no_inverse(problem, say("it takes the value #1 more than once", value))
    rows = tuple((cell, image) for (cell, _, _), image in zip(branches, images, strict=True))
    text = "#1 is strictly monotone on each piece, and no two pieces share a value. So it has an inverse."
    return step("inverse.exists", say(text, problem.symbol), Table((profile.x, problem.label()), rows))


def _source(problem: Problem, value: Expr) -> tuple[Expr, list[Step]]:
    condition = relation(problem.tree, "=", as_tree(value))
    found = in_one_unknown(replace(problem, stated=(*problem.stated, condition)))
    if found.families or found.intervals:
        raise Unsettled("#1 could not be solved", condition)
    if not found.points:
        raise refusal("#1 never takes the value #2, so its inverse is not defined there", problem.symbol, value)
    (source,) = at = found.points[0]
    text = say(
        "Find the #1 at which $#2 = #3$. There is only one, since #4 is one-to-one.",
        problem.variables[0],
        problem.label(),
        value,
        problem.symbol,
    )
    steps = [step("inverse.source", text)]
    if not (source.is_Integer and abs(source) < 5):
        return source, [
            *steps,
            *found.steps,
            step("inverse.found", say("So $#1 = #2$.", problem.variables[0], with_decimal(source))),
        ]
    check = chain(problem.label(at), *put_in(problem, at, value), value)
    return source, [*steps, step("inverse.found", say("It is #1, as putting that in shows:", problem.named(at)), check)]


@or_undecided
def inverse_derivative(problem: Problem, at: Expr) -> InverseDerivative:
    if problem.finite_sets:
        raise refusal("a function on a finite set has no derivative: remove the set from the domain")
    steps, name = [*differentiate(problem, problem.variables)[1], _one_to_one(problem)], label(problem, at)
    source, finding = _source(problem, at)
    if not problem.is_interior((source,)) and not _is_unbroken(profile_of(problem)):
        raise Unsettled("#1 is an end of one piece of the domain", source)
    if vertical := vertical_tangent(problem, (source,)):
        value = sp.S.Zero
        working = [
            vertical,
            step("inverse.mirror", "The graph of the inverse is the mirror image, and is level there."),
        ]
    else:
        (slope,), derived = slopes_at(problem, (source,))
        if problem.signs.is_zero(slope):
            text = "$#1 = 0$, so the inverse has a vertical tangent at #2, and no derivative"
            raise wrong_point(text, problem.label((source,), 1), at)
        value, quotient = problem.signs.tidy(1 / slope), maths(r"\frac{1}{#1}", problem.label((source,), 1))
        text = "The slope of the inverse is the reciprocal of the slope at the matching point:"
        working = [
            *(each for each in derived if each not in steps),
            step("inverse.reciprocal", text, chain(name, quotient, value)),
        ]
    return InverseDerivative(
        problem=problem,
        label=name,
        expr=value,
        tree=as_tree(value),
        where=problem.where_parameters,
        source=source,
        steps=(*steps, *finding, *working),
    )
