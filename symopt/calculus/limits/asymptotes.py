"""Vertical, horizontal and slant asymptotes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.limits.approach import Approach, is_infinite, sides_of
from symopt.calculus.limits.breaks import breaks
from symopt.calculus.limits.continuity import worked_places
from symopt.calculus.limits.one_variable import one_sided_limits, worked_limit
from symopt.calculus.limits.oscillation import subsequences
from symopt.calculus.results import Points
from symopt.evidence import InputError, Phrase, Step, Unsettled, chain, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.names import unused
from symopt.notation.symbolic import to_sympy
from symopt.reals.exact.constants import OpenSign
from symopt.reals.exact.polynomials import expanded, fraction, simplified
from symopt.reals.problem import Problem


@dataclass(frozen=True, kw_only=True)
class Asymptotes(Points):
    """Vertical ones are its points and families. Each of the others is y = a line."""

    kind: str
    lines: tuple[Expr, ...] = ()

    @property
    def answer(self) -> Phrase:
        found = [*self._places(), *(equation_of(self.problem, line) for line in self.lines)]
        return listed(found) if found else say("There is no #1 asymptote.", self.kind)


def height(problem: Problem) -> t.Name:
    return t.Name(unused("y z", problem.letters))


def equation_of(problem: Problem, line: Expr) -> Phrase:
    return maths("#1 = #2", height(problem), line)


def vertical_asymptotes(problem: Problem) -> Asymptotes:
    found = breaks(problem, _is_pole)
    steps = tuple(worked_places(problem, found, _may_be_pole, _verdict))
    points = tuple((at,) for at in found.points)
    return Asymptotes(problem=problem, kind="vertical", points=points, families=found.families, steps=steps)


def _may_be_pole(problem: Problem, at: Expr) -> bool:
    return (may_jump(problem.expr) or not problem.contains((at,))) and bool(one_sided_limits(problem, at))


def _is_pole(problem: Problem, at: Expr) -> bool:
    return _may_be_pole(problem, at) and any(map(is_infinite, one_sided_limits(problem, at).values()))


def _verdict(problem: Problem, at: Expr) -> Phrase:
    if _is_pole(problem, at):
        return say("The function tends to infinity there, so #1 is a vertical asymptote.", problem.named((at,)))
    return say("It tends to infinity from neither side, so #1 is not an asymptote.", problem.named((at,)))


def _far_ends(problem: Problem) -> tuple[list[Approach], list[Step]]:
    """Those that the domain reaches."""
    if len(problem.variables) != 1 or problem.finite_sets:
        raise InputError("this needs a function of one variable, on one or more intervals")
    ways = [Approach(problem.variables[0], at, sides_of(at), problem.signs) for at in (sp.oo, -sp.oo)]
    missed = [way for way in ways if not way.meets(problem.domain)]
    text = say("The domain does not reach #1.", listed([way.at for way in missed], " or "))
    return [way for way in ways if way not in missed], [step("asymptote.domain", text)] if missed else []


def _distinct(lines: list[Expr]) -> tuple[Expr, ...]:
    return tuple(lines[:1] if lines[1:] and Approach.agree(*lines) else lines)


def _is_number(value: Expr | None) -> bool:
    return value is not None and not is_infinite(value)


def horizontal_asymptotes(problem: Problem) -> Asymptotes:
    (ways, steps), lines = _far_ends(problem), list[Expr]()
    for way in ways:
        if way.at < 0 and lines and problem.expr.is_rational_function(way.x):
            steps.append(step("asymptote.both", say("The same working gives the same limit as #1.", way.shown)))
            continue
        value, own = _far_limit(problem.tree, problem, way, is_infinite)
        lines += [value] if _is_number(value) else []
        steps += [*own, _conclusion(problem, "horizontal", value, way)]
    return Asymptotes(problem=problem, kind="horizontal", lines=_distinct(lines), steps=tuple(steps))


def _conclusion(problem: Problem, kind: str, line: Expr | None, way: Approach) -> Step:
    if not _is_number(line):
        return step("asymptote.verdict", say("So there is no #1 asymptote as #2.", kind, way.shown))
    return step("asymptote.verdict", say("So #1 is an asymptote as #2.", equation_of(problem, line), way.shown))


def slant_asymptotes(problem: Problem) -> Asymptotes:
    (ways, steps), lines = _far_ends(problem), list[Expr]()
    if ways and problem.expr.is_rational_function(ways[0].x) and not problem.parameters:
        lines, division = _by_division(problem)
        return Asymptotes(problem=problem, kind="slant", lines=tuple(lines), steps=(*steps, *division))
    if ways:
        text = say(
            "A line $#1 = m #3 + b$ is an asymptote when $#2/#3 → m$ and $#2 - m #3 → b$.",
            height(problem),
            problem.label(),
            ways[0].x,
        )
        steps.append(step("asymptote.slant", text))
    for way in ways:
        line, own = _slant(problem, way)
        lines += [] if line is None else [line]
        steps += [*own, _conclusion(problem, "slant", line, way)]
    return Asymptotes(problem=problem, kind="slant", lines=_distinct(lines), steps=tuple(steps))


def _by_division(problem: Problem) -> tuple[list[Expr], list[Step]]:
    (x,), (top, bottom) = problem.variables, fraction(problem.expr)
    above, below = (max(sp.degree(each, x), 0) for each in (top, bottom))
    degrees = say("In lowest terms, the top has degree #1 and the bottom has degree #2", above, below)
    if above != below + 1:
        return [], [
            step("asymptote.degrees", say("#1. A slant asymptote needs the top to be just one higher.", degrees))
        ]
    line, remainder = map(expanded, sp.div(top, bottom, x))
    divided = t.total([from_sympy(each) for each in (line, simplified(remainder / bottom)) if each != 0])
    text = say("What is left over tends to 0 as $#1 → ±∞$, so #2 is the asymptote.", x, equation_of(problem, line))
    division = step("asymptote.divide", say("#1, one less. Divide:", degrees), chain(problem.label(), divided))
    return [line], [division, step("asymptote.verdict", text)]


def _slant(problem: Problem, way: Approach) -> tuple[Expr | None, list[Step]]:
    slope, steps = _far_limit(t.Quotient(problem.tree, t.Name(way.x.name)), problem, way, lambda _: True)
    if slope is None or is_infinite(slope) or problem.signs.is_zero(slope):
        return None, [*steps, step("asymptote.slope", "A slant line needs a finite slope other than 0.")]
    lead = step("asymptote.slope", say("That is the slope. Subtract #1, to find the intercept.", slope * way.x))
    intercept, own = _far_limit(t.Sum((problem.tree, from_sympy(-slope * way.x))), problem, way, is_infinite)
    return slope * way.x + intercept if _is_number(intercept) else None, [*steps, lead, *own]


def _far_limit(
    tree: t.Node, problem: Problem, way: Approach, suffices: Callable[[Expr], bool]
) -> tuple[Expr | None, list[Step]]:
    """Where the limit is not settled, one along a sequence may suffice: it is the only one that there can be."""
    try:
        found = worked_limit(tree, problem.domain, way)
    except OpenSign:
        raise
    except Unsettled:
        for along in subsequences(to_sympy(tree), problem.domain, way):
            if suffices(along.value):
                text = say("Along the points #1 $#2 → #3$.", along.points, tree, along.value)
                return along.value, [step("asymptote.sequence", text)]
        for poles in breaks(problem, _is_pole).families:
            if way.at in (poles.first, poles.last):
                text = say("The function is unbounded beside each of the points #1, however far out.", poles.statement)
                return None, [step("asymptote.sequence", text)]
        raise
    return found.value, list(found.steps)
