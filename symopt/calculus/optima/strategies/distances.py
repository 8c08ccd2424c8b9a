"""Sums and differences of distances to fixed points, on the whole space."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Matrix, Symbol

from symopt.calculus.optima.strategies.subproblems import Solve, binding, concluded, lifted, posed, solved, stating
from symopt.calculus.results import Optimum, Sense
from symopt.calculus.working.values import value_step
from symopt.evidence import Phrase, equation, listed, say, step
from symopt.notation.symbolic import absolute
from symopt.reals.exact.polynomials import derivative, expanded
from symopt.reals.problem import Point, Problem


@dataclass(frozen=True)
class Distance:
    weight: Expr
    centre: Point

    def offset(self, point: Point) -> Matrix:
        return Matrix(point) - Matrix(self.centre)


def _length(vector: Matrix) -> Expr:
    return sp.sqrt(expanded(vector.dot(vector)))


def _as_distance(term: Expr, variables: tuple[Symbol, ...]) -> Distance | None:
    weight, root = term.as_independent(*variables, as_Add=False)
    if not root.is_Pow or root.exp != sp.S.Half or not root.base.is_polynomial(*variables):
        return None
    centre = tuple(expanded(x - derivative(root.base, x) / 2) for x in variables)
    square = sp.Add(*((x - c) ** 2 for x, c in zip(variables, centre, strict=True)))
    is_round = not any(c.has(*variables) for c in centre) and expanded(square - root.base) == 0
    return Distance(weight, centre) if is_round else None


def by_distances(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    signs, (shift, varying) = problem.signs, problem.expr.as_independent(*problem.variables, as_Add=True)
    terms = sp.Add.make_args(varying)
    if len(terms) < 2 or not all(term.has(sp.S.Half) for term in terms):
        return None
    found = [each for term in terms if (each := _as_distance(term, problem.variables))]
    if len(found) < len(terms) or binding(problem):
        return None
    if any(signs.is_zero(_length(a.offset(b.centre)) ** 2) for a, b in itertools.combinations(found, 2)):
        return None
    is_convex = all(signs.sign(each.weight) == sense.sign for each in found)
    is_difference = len(found) == 2 and signs.is_zero(found[0].weight + found[1].weight) and signs.sign(found[0].weight)
    if not is_convex and not is_difference:
        return None
    along = found[0].offset(found[1].centre)
    offsets = [found[0].offset(each.centre) for each in found]
    if all(signs.is_zero(expanded(v.dot(along) ** 2 - v.dot(v) * along.dot(along))) for v in offsets[2:]):
        return _on_their_line(problem, sense, solve, found, shift)
    return _at_a_balance(problem, sense, found)


def _on_their_line(problem: Problem, sense: Sense, solve: Solve, found: list[Distance], shift: Expr) -> Optimum:
    """The line is described by the first coordinate that changes along it."""
    signs, start = problem.signs, found[0].centre
    along = found[0].offset(found[1].centre)
    n, x = next((n, x) for n, x in enumerate(problem.variables) if not signs.is_zero(along[n]))
    line = {
        y: expanded(c + (x - start[n]) * d / along[n])
        for y, c, d in zip(problem.variables, start, along, strict=True)
        if y != x
    }
    stretch = signs.tidy(_length(along / along[n]))
    formula = shift + sp.Add(*(each.weight * stretch * absolute(x - each.centre[n]) for each in found))
    inner = solve(posed(problem, formula, (x,), ()), sense)
    why = "Moving a point straight onto the line through them shortens each distance, so every #2 lies on that line:"
    if signs.sign(found[0].weight) != signs.sign(found[1].weight):
        why = (
            "By the triangle inequality, the two differ by at most the distance between these points, and by that much "
            "only on the line through them:"
        )
    text = say("The terms are distances to #1. " + why, listed([each.centre for each in found]), sense.optimizer)
    steps = [
        step("strategy.distances", text, *(equation(y, value) for y, value in line.items())),
        solved(say("There #1.", stating(inner.problem)), inner),
    ]
    return concluded(problem, sense, inner.value, lifted(problem, inner, line), steps)


def _landmarks(found: list[Distance]) -> Iterator[tuple[Matrix, str]]:
    centres = [Matrix(each.centre) for each in found]
    yield from ((centre, "one of these points") for centre in centres)
    yield sum(centres[1:], centres[0]) / len(centres), "their centroid"
    if len(centres) == 3:
        squares = [(centres[n - 1] - centres[n - 2]).dot(centres[n - 1] - centres[n - 2]) for n in range(3)]
        area = sp.sqrt(sum(squares) ** 2 - 2 * sum(each**2 for each in squares))  # four times the triangle's
        parts = [area + sp.sqrt(3) * (sum(squares) - 2 * each) for each in squares]
        shares = [parts[n - 1] * parts[n - 2] for n in range(3)]
        total = sum((share * centre for share, centre in zip(shares, centres, strict=True)), 0 * centres[0])
        yield total / sum(shares), "the point from which each side is seen at 120 degrees"
    if len(centres) == 4 and centres[0].rows == 2:
        for a, b, c, d in ([centres[n] for n in order] for order in ((0, 1, 2, 3), (0, 2, 1, 3), (0, 3, 1, 2))):
            if (crossing := Matrix.hstack(b - a, d - c).det()).is_nonzero:
                yield a + (b - a) * Matrix.hstack(c - a, d - c).det() / crossing, "where the diagonals cross"


def _balance(problem: Problem, found: list[Distance], point: Point) -> Phrase | None:
    """Why 0 is a subgradient at the point."""
    signs, pull, hold = problem.signs, sp.zeros(len(point), 1), sp.S.Zero
    for each in found:
        if signs.is_zero(length := signs.tidy(_length(each.offset(point)))):
            hold = signs.sign(each.weight) * each.weight
        else:
            pull += each.weight * each.offset(point) / length
    if hold == 0:
        is_level = all(map(signs.is_zero, pull))
        return say("the gradient is zero: the weighted unit vectors from the points cancel") if is_level else None
    if not signs.holds(hold**2 - pull.dot(pull), ">="):
        return None
    text = "the gradient of the other terms has length #1, at most this point's weight #2, so no direction is better"
    return say(text, signs.tidy(sp.sqrt(signs.tidy(pull.dot(pull)))), hold)


def _at_a_balance(problem: Problem, sense: Sense, found: list[Distance]) -> Optimum | None:
    for place, name in _landmarks(found):
        point = tuple(map(problem.signs.tidy, place))
        if why := _balance(problem, found, point):
            text = (
                "The terms are distances to #1. These are not on one line, so #2 is strictly #3, with at most one #4."
            )
            centres, value = listed([each.centre for each in found]), problem.signs.tidy(problem.value(point))
            steps = [
                step("strategy.distances", say(text, centres, problem.symbol, sense.convex, sense.optimizer)),
                step("optimum.convex", say("Try #1, #2. There #3.", name, problem.named(point), why)),
                value_step(problem, point, value),
            ]
            return concluded(problem, sense, value, [point], steps)
    return None
