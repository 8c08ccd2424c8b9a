"""Whether two formulas agree on a curve in the plane. A difference is proved, at a point that is proved to be on it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

from flint import arb, fmpq

from symopt.evidence import Proved, Refuted, Undecided, say
from symopt.notation import tree as t
from symopt.notation.names import natural_key
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Point, Undefined, Value
from symopt.reals.compare import crossings, cuts, sampling, witness
from symopt.reals.compare.equality import DIFFERENT, Comparison, Equal, Where, equal

BITS = 512
FEWEST_AGREEING = 3  # points
MOST_SETTINGS = 3  # of the parameters
MOST_SECANTS = 20
AGREEING = Equal(claim=say("the two agree to high precision all along the curve"), exact=False)
_RADIUS, _TINY = fmpq(1, 2**320), fmpq(1, 2**160)
_OFFSET = fmpq(2791, 2**24)
_WHOLE = [fmpq(n) for n in (1, 2, 3, 0, -1, -2, -3, 4)]  # for a witness that is easy to check
_SPREAD = [sign * n * fmpq(8111, 2**16) for n in (1, 3, 5, 7, 10, 13, 17, 22, 29, 38, 53, 79, 190) for sign in (1, -1)]


def equal_on(zero: Node, axes: tuple[str, ...], answer: Node, key: Node, where: Where, explain: bool) -> Comparison:
    """The curve is where `zero` is 0."""
    if isinstance(anywhere := equal(answer, key, where, explain=False), Proved):
        return anywhere
    agreed, of_key, of_answer = 0, balls.evaluator(key), balls.evaluator(answer)
    for point in points_on(zero, axes, where, answer):
        with balls.precision(BITS), suppress(ArithmeticError):
            should = of_key(point)
            try:
                yours = of_answer(point)
            except Undefined:
                if _is_special(point, axes):  # where a gap may be removable
                    continue
                return _refuted(say("#1yours has no real value", witness.at(point)), explain)
            if (gap := yours - should) != 0:
                return _refuted(witness.of_values(yours, should, point).witness, explain)
            agreed += bool(abs(arb(gap)) < _TINY)
    return AGREEING if agreed >= FEWEST_AGREEING else Undecided(reason=say("too few points of the curve were found"))


def _refuted(difference: object, explain: bool) -> Refuted:
    return Refuted(witness=say("on the curve, #1", difference)) if explain else DIFFERENT


def _is_special(point: Point, axes: tuple[str, ...]) -> bool:
    return any(isinstance(point[name], fmpq) and point[name].q < 2**12 for name in axes)


def points_on(zero: Node, axes: tuple[str, ...], where: Where, answer: Node = t.ZERO) -> Iterator[Point]:
    """On lines parallel to each axis, some of them between each two places where a formula may change its branch."""
    trees = (zero, answer, *where.conditions)
    formulas = list(dict.fromkeys([zero, *(cut for tree in trees for cut in cuts.cut_formulas(tree))]))
    names = sorted({*axes, *(name for tree in trees for name in t.names(tree))}, key=natural_key)
    for base in _settings(names, axes, where):
        for moving, solved in (axes, axes[::-1]):
            for place in itertools.chain(_WHOLE, _SPREAD, _between_cuts(moving, base, formulas)):
                line = tuple({**base, moving: place}.items())
                yield from (point for point in _crossings(zero, solved, line) if _is_meant(point, where))


def _settings(names: list[str], axes: tuple[str, ...], where: Where) -> list[Point]:
    """Values for the parameters that the assumptions allow."""
    assumed = Where(tuple(each for each in where.conditions if t.names(each).isdisjoint(axes)))
    bases = list(sampling.base_points([name for name in names if name not in axes]))
    tried = ({name: scale * x for name, x in base.items()} for scale in (1, 5, fmpq(1, 5), 37) for base in bases)
    allowed = dict.fromkeys(tuple(each.items()) for each in tried if _is_meant(each, assumed))
    general = next(sampling.base_points(list(axes)))
    return [{**general, **dict(each)} for each in list(allowed)[:MOST_SETTINGS]]


def _between_cuts(name: str, base: Point, formulas: list[Node]) -> Iterator[Value]:
    with balls.precision(128):
        pieces, ends = sampling.pieces_along(name, base, formulas, [], with_turns=True)
    yield from (point[name] for piece in pieces for point in piece[:2])
    yield from (point[name] + side * _OFFSET for point in ends for side in (1, -1))


def _is_meant(point: Point, where: Where) -> bool:
    with balls.precision(BITS), suppress(ArithmeticError):
        return all(balls.tester(condition)(point) for condition in where.conditions)
    return False


@lru_cache(maxsize=4096)
def _crossings(zero: Node, name: str, line: tuple[tuple[str, Value], ...]) -> list[Point]:
    base, found = dict(line), list[Point]()
    with balls.precision(128):
        suspects = crossings.zeros_and_poles(zero, name, base)
    for near in dict.fromkeys(suspects):
        with balls.precision(BITS), suppress(ArithmeticError):
            found.append({**base, name: _enclosed_zero(balls.evaluator(zero), name, base, near)})
    return found


def _enclosed_zero(formula: balls.Evaluator, name: str, base: Point, near: Value) -> Value:
    """The secant method proposes it, and a change of sign proves it. Raises `ArithmeticError` if there is none."""

    def height(x: Value) -> Value:
        return formula({**base, name: x})

    if height(near) == 0:
        return near
    scale = 1 + abs(arb(near)).mid()
    a, b = arb(near), (near + scale / 2**60).mid()
    for _ in range(MOST_SECANTS):
        if not abs(b - a) > scale * _RADIUS / 4:
            break
        a, b = b, (b - height(b) * (b - a) / (height(b) - height(a))).mid()
    ball = arb(b, scale * _RADIUS)
    if not (height(ball.lower()) * height(ball.upper()) < 0 and abs(arb(height(ball))) < _TINY):
        raise balls.Uncertain
    return ball
