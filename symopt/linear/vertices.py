"""A program in two variables, by comparing the vertices of its region and following the edges that have no end."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

import sympy as sp

from symopt.evidence import Phrase, Step, Table, listed, maths, say, step
from symopt.linear.goal import Goal, Worked
from symopt.linear.program import Affine, Infeasible, Optimal, Row, Unbounded, Values, constant, variable
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.tree import Node
from symopt.reals.problem import Problem

MOST_LINES = 8


@dataclass(frozen=True)
class Crossing:
    point: Values
    lines: tuple[int, ...]  # the rows that are tight there


@dataclass(frozen=True)
class Ray:
    """An edge that runs from a vertex without end."""

    start: Values
    direction: Values
    line: int


def by_vertices(goal: Goal, problem: Problem) -> Worked | None:
    """The program has a row for each stated constraint. None if there are too many lines, or no two of them cross."""
    rows = goal.program.rows
    if len(rows) > MOST_LINES or not all(row.side.weights for row in rows):
        return None
    plane = _Plane(goal, problem)
    return plane.worked() if plane.crossings else None


def _in_whole_numbers(side: Affine) -> Affine:
    return side * math.lcm(*(each.denominator for each in (*side.weights.values(), side.constant)))


class _Plane:
    def __init__(self, goal: Goal, problem: Problem) -> None:
        self.goal, self.rows = goal, goal.program.rows
        self.problem, self.written = problem, problem.stated
        self.x, self.y = goal.program.variables
        self.time = unused("t s u", {self.x, self.y, *t.names(goal.symbol)})
        met = (self._meeting(a.side, b.side) for a, b in itertools.combinations(self.rows, 2))
        points = [{self.x: x, self.y: y} for x, y in sorted(set(filter(None, met)))]
        self.crossings = [
            Crossing(point, tuple(n for n, row in enumerate(self.rows) if row.side.at(point) == 0)) for point in points
        ]
        self.vertices = [each for each in self.crossings if goal.program.allows(each.point)]

    def _normal(self, side: Affine) -> tuple[Fraction, Fraction]:
        return side.weights.get(self.x, Fraction(0)), side.weights.get(self.y, Fraction(0))

    def _meeting(self, first: Affine, second: Affine) -> tuple[Fraction, Fraction] | None:
        (a, b), (c, d), e, f = self._normal(first), self._normal(second), -first.constant, -second.constant
        determinant = a * d - b * c
        return ((e * d - b * f) / determinant, (a * f - e * c) / determinant) if determinant else None

    def _rays(self) -> Iterator[Ray]:
        slopes = [Row(Affine(row.side.weights), row.relation) for row in self.rows]
        for vertex in self.vertices:
            found = {}
            for line, sign in itertools.product(vertex.lines, (1, -1)):
                a, b = map(int, self._normal(_in_whole_numbers(self.rows[line].side)))
                direction = {self.x: Fraction(sign * b, math.gcd(a, b)), self.y: Fraction(-sign * a, math.gcd(a, b))}
                if all(row.holds(direction) for row in slopes):
                    found[tuple(direction.values())] = Ray(vertex.point, direction, line)
            yield from found.values()

    def _number(self, value: Fraction) -> object:
        return self.problem.in_own_style(sp.Rational(value))

    def _pair(self, point: Values) -> tuple[object, object]:
        return self._number(point[self.x]), self._number(point[self.y])

    def _line(self, place: int) -> Node:
        return t.Relation(self.written[place].parts, ("=",))

    def _lines(self, crossing: Crossing) -> Phrase:
        return listed([*map(self._line, crossing.lines)])

    def _along(self, ray: Ray) -> tuple[tuple[Node, Node], Node]:
        """The point on the edge, and the function there."""

        def moving(start: Fraction, rate: Fraction) -> Node:
            parts = (constant(start), variable(self.time) * rate)
            return t.total([part.tree for part in parts if part != Affine()])

        x, y = (moving(ray.start[name], ray.direction[name]) for name in (self.x, self.y))
        return (x, y), moving(self.goal.function.at(ray.start), self.goal.function.along(ray.direction))

    def worked(self) -> Worked:
        if not self.vertices:
            text = (
                "Two of the boundary lines cross, so the feasible region has a vertex unless it is empty. "
                "But every crossing breaks a constraint:"
            )
            return Worked((step("lp.crossings", text, self._outside()),), Infeasible)
        goal, rays = self.goal, list(self._rays())
        steps = [*self._vertex_steps(), *self._edge_table(rays)]
        for ray in rays:
            if goal.program.objective.along(ray.direction) < 0:
                text = "Along the edge on #1, #2 #3 without bound."
                ending = step("lp.ray", say(text, self._line(ray.line), goal.symbol, goal.improves))
                return Worked((*steps, ending), Unbounded)
        least = min(goal.program.objective.at(each.point) for each in self.vertices)
        best = [each for each in self.vertices if goal.program.objective.at(each.point) == least]
        return Worked((*steps, *self._conclusion(best, rays)), Optimal, goal.sign * least)

    def _outside(self) -> Table:
        def broken(point: Values) -> Node:
            return next(shown for row, shown in zip(self.rows, self.written, strict=True) if not row.holds(point))

        outside = (each for each in self.crossings if each not in self.vertices)
        rows = tuple((self._lines(each), self._pair(each.point), broken(each.point)) for each in outside)
        return Table(("lines", "cross at", "which breaks"), rows)

    def _vertex_steps(self) -> list[Step]:
        function = self.goal.function
        header = ("lines", "vertex", maths("#1 = #2", self.goal.symbol, self.problem.tree))
        rows = tuple(
            (self._lines(each), self._pair(each.point), self._number(function.at(each.point))) for each in self.vertices
        )
        eliminations = [found for each in self.vertices if (found := self._elimination(each))]
        details = []
        if len(self.vertices) < len(self.crossings):
            details.append(step("lp.crossings", "The other crossings lie outside the region:", self._outside()))
        text = "A vertex of the feasible region is a point where two boundary lines cross and every constraint holds."
        listing = say("List the vertices, and evaluate #1 at each:", self.goal.symbol)
        return [
            step("lp.vertices", text),
            *eliminations,
            step("lp.vertex", listing, Table(header, rows), substeps=tuple(details)),
        ]

    def _elimination(self, vertex: Crossing) -> Step | None:
        """How the vertex is found, unless one of its lines gives a coordinate at once."""
        sides = [self.rows[n].side for n in vertex.lines]
        if any(len(side.weights) == 1 for side in sides):
            return None
        first = sides[0]
        place = next(n for n in vertex.lines if self._meeting(first, self.rows[n].side))
        gone, kept = sorted((self.x, self.y), key=lambda name: abs(first.weights[name]))
        solved = variable(gone) - first * (1 / first.weights[gone])
        put_in = t.substitute(self._line(place), {gone: solved.tree})
        values = [maths("#1 = #2", t.Name(name), self._number(vertex.point[name])) for name in (kept, gone)]
        text = "On the line #1, $#2 = #3$. Then #4 becomes #5, so #6 and #7."
        return step(
            "lp.crossing",
            say(text, self._line(vertex.lines[0]), t.Name(gone), solved.tree, self._line(place), put_in, *values),
        )

    def _edge_table(self, rays: list[Ray]) -> list[Step]:
        if not rays:
            return []
        text = "The region is unbounded, so the vertices alone do not decide. Follow each edge that has no end:"
        rows = tuple((self._line(ray.line), *self._along(ray)) for ray in rays)
        return [
            step(
                "lp.edges",
                text,
                Table(("edge on", say("its points, for $#1 ≥ 0$", t.Name(self.time)), self.goal.symbol), rows),
            )
        ]

    def _conclusion(self, best: list[Crossing], rays: list[Ray]) -> list[Step]:
        goal, places = self.goal, [self._pair(each.point) for each in best]
        why = say("The region is bounded")
        if rays:
            why = say("#1 never #2 along these edges", goal.symbol, "falls" if goal.sign > 0 else "rises")
        text = "#1, and #2 is linear, so it is #3 at a vertex. The #3 vertex value is #4, at #5."
        value = self._number(goal.function.at(best[0].point))
        steps = [step("lp.best", say(text, why, goal.symbol, goal.best, value, listed([*places])))]
        if len(best) > 1:
            text = "Since #1 is linear, it has this value all along the edge that joins these two vertices."
            steps.append(step("lp.many", say(text, goal.symbol)))
        for ray in rays:
            if ray.start == best[0].point and goal.function.along(ray.direction) == 0:
                text = "It keeps this value all along the edge on #1, which starts there."
                steps.append(step("lp.many", say(text, self._line(ray.line))))
        return steps
