"""Solutions of a square system that has no closed form, each proved to be alone in a box (Krawczyk's test)."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable
from functools import lru_cache

from flint import arb, arb_mat, ctx
from sympy import Expr, Symbol

from symopt.evidence import Phrase, Unsettled, listed, maths, say
from symopt.notation import tree as t
from symopt.reals.bounds import balls, float_intervals
from symopt.reals.bounds.float_intervals import Span, halves, width
from symopt.reals.conditions import Condition
from symopt.reals.exact import constants
from symopt.reals.exact.constants import CONSTANT_SIGNS
from symopt.reals.exact.implicit_numbers import Isolated, evaluator
from symopt.reals.exact.polynomials import derivative

MOST_BOXES = 6000
MOST_MIRRORED = 4  # unknowns, whose signed permutations are tried as symmetries
Balls = list[balls.Value]
Solution = tuple[Expr, ...]


class System:
    def __init__(self, equations: tuple[Expr, ...], unknowns: tuple[Symbol, ...]) -> None:
        self.equations, self.unknowns = equations, unknowns
        self.jacobian = [[derivative(equation, x) for x in unknowns] for equation in equations]

    def _at(self, exprs: Iterable[Expr], point: Balls) -> Balls:
        values = {x.name: value for x, value in zip(self.unknowns, point, strict=True)}
        return [arb(evaluator(expr)(values)) for expr in exprs]

    def _newton_parts(self, point: Balls) -> tuple[arb_mat, arb_mat]:
        """An approximate inverse of the Jacobian, and where Newton's step with it leads."""
        inverse = arb_mat([self._at(row, point) for row in self.jacobian]).mid().inv().mid()
        column = arb_mat([[value] for value in point])
        return inverse, column - inverse * arb_mat([[value] for value in self._at(self.equations, point)])

    def image(self, box: Balls) -> Balls | None:
        """Holds every solution in the box. If it lies inside the box, there is exactly one."""
        middle = [side.mid() for side in box]
        try:
            inverse, stepped = self._newton_parts(middle)
            slopes = inverse * arb_mat([self._at(row, box) for row in self.jacobian])
        except ArithmeticError:
            return None
        identity = arb_mat([[int(i == j) for j in range(len(box))] for i in range(len(box))])
        offsets = arb_mat([[side - centre] for side, centre in zip(box, middle, strict=True)])
        return list((stepped + (identity - slopes) * offsets).entries())

    def isolates(self, box: Balls) -> bool:
        image = self.image(box)
        return image is not None and all(side.contains_interior(inner) for side, inner in zip(box, image, strict=True))

    def converge(self, point: Balls) -> Balls | None:
        """Newton's method, halving any step that does not bring the equations nearer to zero."""

        def error(at: Balls) -> float:
            try:
                return sum(float(value.mid()) ** 2 for value in self._at(self.equations, at))
            except ArithmeticError:
                return math.inf

        for _ in range(60):
            try:
                target = [value.mid() for value in self._newton_parts(point)[1].entries()]
            except ArithmeticError:
                return None
            if all(abs(a - b) <= 1e-20 * (1 + abs(a)) for a, b in zip(point, target, strict=True)):
                return target
            tried = ([(a + (b - a) / 2**n).mid() for a, b in zip(point, target, strict=True)] for n in range(12))
            before = error(point)
            if (better := next((each for each in tried if error(each) < before), None)) is None:
                return None
            point = better
        return None

    def isolating_box(self, near: Balls) -> Balls | None:
        """The widest of a few boxes around the solution that Newton's method reaches."""
        point = self.converge(near)
        if point is None:
            return None
        boxes = (
            [arb(float(x), radius * (1 + abs(float(x)))) for x in point] for radius in (2**-4, 2**-7, 2**-11, 2**-20)
        )
        return next(filter(self.isolates, boxes), None)

    def solution(self, box: Balls) -> Solution:
        frozen = tuple((float(side.mid()), float(side.rad())) for side in box)
        point = [Coordinate(self.equations, self.unknowns, frozen, place) for place in range(len(box))]
        return self._simplest(point, box)

    def _simplest(self, point: list[Expr], box: Balls) -> Solution:
        """With rational coordinates, and equal ones, recognised and then verified."""
        guesses = [constants.simple_value_near(coordinate) for coordinate in point]
        known = {x: guess for x, guess in zip(self.unknowns, guesses, strict=True) if guess is not None}
        free = [x for x in self.unknowns if x not in known]
        for (i, x), (j, y) in itertools.combinations(enumerate(self.unknowns), 2):
            for sign in (1, -1):
                if x in free and y in free and constants.simple_value_near(point[j] - sign * point[i]) == 0:
                    known[y] = sign * x
                    free.remove(y)
        left = [CONSTANT_SIGNS.value_at(equation, known) for equation in self.equations]
        distinct: list[Expr] = []
        for equation in left:
            if not any(constants.vanishes(equation - s * other) for other in (0, *distinct) for s in (1, -1)):
                distinct.append(equation)
        if not known or len(distinct) != len(free):
            return tuple(point)
        smaller = System(tuple(distinct), tuple(free))
        inner = smaller.isolating_box([point[self.unknowns.index(x)].ball().mid() for x in free]) if free else []
        if inner is None:
            return tuple(point)
        values = dict(zip(free, smaller.solution(inner) if free else (), strict=True))
        simpler = tuple(known.get(x, x).xreplace(values) for x in self.unknowns)
        inside = all(side.contains(arb(evaluator(c)({}))) for side, c in zip(box, simpler, strict=True))
        return simpler if inside else tuple(point)


class Coordinate(Isolated):
    """Coordinate(equations, unknowns, box, place): of the only solution in the box."""

    def ball(self) -> balls.Value:
        return _refined(*self.content[:3], 1 << max(6, (ctx.prec - 1).bit_length()))[self.content[3]]

    def mirrored(self, other: Isolated, is_zero: Callable[[Expr], bool]) -> Expr | None:
        equations, unknowns, box, place = self.content
        if not isinstance(other, Coordinate) or other.content[:3] == self.content[:3]:
            return None
        their_equations, theirs = other.content[:2]
        if len(theirs) != len(unknowns) or len(unknowns) > MOST_MIRRORED:
            return None
        source = [Coordinate(*other.content[:3], n) for n in range(len(theirs))]
        with balls.precision(128):
            images = [
                [(s, n) for s in (1, -1) for n, c in enumerate(source) if arb(*side).contains(s * c.ball())]
                for side in box
            ]
        # A solution's image that solves the equations and lies in this box is this solution.
        for image in itertools.product(*images):
            moved = {x: s * theirs[n] for x, (s, n) in zip(unknowns, image, strict=True)}
            if all(
                any(is_zero(e.xreplace(moved) + s * known) for known in their_equations for s in (1, -1))
                for e in equations
            ):
                return image[place][0] * source[image[place][1]]
        return None

    def definition(self, x: Symbol) -> Phrase:
        equations, unknowns, box, _ = self.content
        sides = [
            maths("#1 ∈ [#2, #3]", unknown, *(t.decimal(f"{middle + side * radius * 0.9:.9g}") for side in (-1, 1)))
            for unknown, (middle, radius) in zip(unknowns, box, strict=True)
        ]
        system = listed([maths("#1 = 0", equation) for equation in equations])
        return say("#1 comes from the only solution of #2 with #3", self, system, listed(list(sides)))


@lru_cache(maxsize=256)
def _refined(
    equations: tuple[Expr, ...], unknowns: tuple[Symbol, ...], frozen: tuple[tuple[float, float], ...], bits: int
) -> Balls:
    system = System(equations, unknowns)
    with balls.precision(bits + 64):
        box = [arb(*side) for side in frozen]
        for _ in range(200):
            image = system.image(box)
            if image is None or all(side.rad() < arb(2) ** -bits for side in box):
                break
            box = [side.intersection(inner) for side, inner in zip(box, image, strict=True)]
        return box


def one_solution(equations: list[Expr], unknowns: list[Symbol], start: Solution) -> Solution | None:
    """A proved solution, with no claim that there is no other."""
    system = System(tuple(equations), tuple(unknowns))
    with balls.precision(128):
        box = system.isolating_box([arb(constants.to_float(x)) for x in start])
        return None if box is None else system.solution(box)


def all_solutions(
    equations: list[Expr], unknowns: list[Symbol], conditions: Iterable[Condition], box: float_intervals.Box
) -> list[Solution]:
    """Every solution in the box at which the conditions may hold."""
    system = System(tuple(equations), tuple(unknowns))
    needs = [*(Condition(equation, "=") for equation in equations), *conditions]
    found: list[Balls] = []
    pending = [{x: box.get(x, float_intervals.EVERYTHING) for x in unknowns}]
    with balls.precision(128):
        for count in itertools.count():
            if not pending:
                break
            current = pending.pop()
            if any(float_intervals.rules_out(need, current) for need in needs):
                continue
            widest = max(unknowns, key=lambda x: width(current[x]))
            if count > MOST_BOXES or width(current[widest]) < 1e-9:
                raise Unsettled(
                    "the solutions of #1 could not be isolated", listed([maths("#1 = 0", e) for e in equations])
                )
            if (
                width(current[widest]) < 0.3
                and all(side.bounded for side in current.values())
                and _settled(system, current, found)
            ):
                continue
            pending += [{**current, widest: half} for half in halves(current[widest])]
        return [system.solution(each) for each in found]


def _settled(system: System, current: dict[Symbol, Span], found: list[Balls]) -> bool:
    """Whether the box holds no solution but one that is in `found`, which this may add to."""
    box = [arb(side.low).union(arb(side.high)) for side in current.values()]
    image = system.image(box)
    if image is None:
        return False
    if any(inner.is_finite() and not side.overlaps(inner) for side, inner in zip(box, image, strict=True)):
        return True

    def covers(outer: Balls, inner: Balls) -> bool:
        return all(a.contains(b) for a, b in zip(outer, inner, strict=True))

    if any(covers(known, box) or covers(known, image) for known in found):
        return True
    if all(inner.rad() < side.rad() for side, inner in zip(box, image, strict=True)):
        new = system.isolating_box([side.mid() for side in image])
        if new and all(
            not all(a.overlaps(b) for a, b in zip(_core(system, new), _core(system, old), strict=True)) for old in found
        ):
            found.append(new)
            return covers(new, box)
    return False


def _core(system: System, box: Balls) -> Balls:
    return _refined(system.equations, system.unknowns, tuple((float(s.mid()), float(s.rad())) for s in box), 64)
