"""A student's own points, where later answers may follow from them."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.scalar.believed_derivatives import believed_slopes, made_trivial
from symopt.asks.scalar.likeness import leaves_equations
from symopt.calculus.results import Stationary
from symopt.calculus.stationary import stationary_points
from symopt.grading.answers import (
    Places,
    Value,
)
from symopt.notation import tree as t
from symopt.notation.symbolic import to_sympy
from symopt.reals.conditions import Condition, natural_domain, plain, strictly
from symopt.reals.exact.polynomials import derivative
from symopt.reals.line.cells import Line
from symopt.reals.problem import Point, Problem
from symopt.reals.systems import solutions

MOST_POINTS = 20


@dataclass(frozen=True)
class WrongPoints(Belief):
    points: tuple[Point, ...]  # none if the answer was right, or cannot be followed


@dataclass(frozen=True)
class StationaryAt(WrongPoints):
    is_guess: bool = False


class Minimizers(WrongPoints): ...


class Maximizers(WrongPoints): ...


def wrong_points(problem: Problem, earlier: Earlier, beliefs: Beliefs) -> tuple[Point, ...]:
    """The origin is what one answers without reading, so it needs a known cause."""
    own = () if made_trivial(problem, beliefs) else _real_points(problem, earlier.wrong)
    is_origin = all(c == 0 for point in own for c in point)
    return () if is_origin and not earlier.is_explained else own


def _real_points(problem: Problem, answer: Value | None) -> tuple[Point, ...]:
    if not isinstance(answer, Places) or not answer.is_finite or len(answer.points) > MOST_POINTS:
        return ()
    if any(len(point) != len(problem.variables) for point in answer.points):
        return ()
    allowed = {x.name for x in problem.parameters}
    if any(t.names(c) - allowed or t.INFINITY in t.walk(c) for c in answer.trees):
        return ()
    found = tuple(dict.fromkeys(tuple(map(to_sympy, point)) for point in answer.points))
    return found if all(c.is_real for point in found for c in point) else ()


def believed_stationary(problem: Problem, beliefs: Beliefs) -> tuple[Point, ...]:
    """The student's own points, or else those of their own derivative."""
    if (stated := beliefs.latest(StationaryAt)) is None:
        return zeros_of_slopes(problem, beliefs)
    return stated.points if stated.points and len(stated.points) == _true_count(problem) else ()


def zeros_of_slopes(problem: Problem, beliefs: Beliefs) -> tuple[Point, ...]:
    """If finding them takes work, and there are as many as there should be."""
    slopes, true = believed_slopes(problem, beliefs), [derivative(problem.expr, x) for x in problem.variables]
    if not slopes or not leaves_equations(slopes, true, problem.variables) or not (count := _true_count(problem)):
        return ()
    found = common_zeros(problem, slopes)
    return found if len(found) == count else ()


def _true_count(problem: Problem) -> int:
    true = stationary_points.stationary_points(problem)
    return len(true.points) if isinstance(true, Stationary) and not true.families else 0


def common_zeros(problem: Problem, exprs: Point, with_edges: bool = False) -> tuple[Point, ...]:
    """The common zeros inside the domain, if they are finitely many."""
    domain = [strictly([c])[0] if isinstance(c, Condition) and not with_edges else c for c in problem.domain]
    needs = (*domain, *(need for expr in exprs for need in natural_domain(expr)))
    if len(problem.variables) == 1:
        cells = Line(problem.variables[0], problem.signs).domain([*needs, Condition(exprs[0], "=")])
        return tuple((cell.low,) for cell in cells) if all(cell.is_point for cell in cells) else ()
    found = solutions.solve(list(exprs), problem.variables, plain(needs), problem.signs)
    return () if found.loci else tuple(found.points)
