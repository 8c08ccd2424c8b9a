"""All zeros of a smooth function with no closed-form solution: by subdivision, and by growth near the ends."""

from __future__ import annotations

import itertools
import math
from fractions import Fraction

import sympy as sp
from flint import arb
from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.reals.bounds import balls, float_intervals
from symopt.reals.bounds.float_intervals import Span
from symopt.reals.exact import constants
from symopt.reals.exact.constants import CONSTANT_SIGNS
from symopt.reals.exact.implicit_numbers import SimpleZero, X, evaluator
from symopt.reals.exact.polynomials import derivative
from symopt.reals.line.limits import End, T, sign_beyond
from symopt.reals.line.series import TooCoarse

MOST_BOXES = 6000
MOST_ZEROS = 200
OFF_CENTRE = 0.4921875  # cuts then miss the simple numbers at which zeros tend to lie


class Oscillates(Unsettled):
    """The zeros could not be confined to a bounded part of the interval."""

    def __init__(self, expr: Expr, end: End) -> None:
        super().__init__("the zeros of #1 near #2 could not be listed", expr, end.at)
        self.expr, self.end = expr, end


class _Cluster(Exception):
    def __init__(self, near: float) -> None:
        self.near = near


def isolate(expr: Expr, x: Symbol, low: Expr, high: Expr) -> list[Expr]:
    """The zeros in the open interval, in rising order."""
    general = expr.xreplace({x: X})
    try:
        found = _zeros(general, low, high)
    except Oscillates as error:
        raise Oscillates(expr, error.end) from None
    return [_recognised(general, root) for root in found]


def _is_zero_at(expr: Expr, point: Expr) -> bool:
    try:
        value = CONSTANT_SIGNS.value_at(expr, {X: point})
    except balls.Undefined:
        return False
    return not constants.ball_sign(value, 256) and constants.vanishes(value)


def _zeros(expr: Expr, low: Expr, high: Expr) -> list[Expr]:
    def split_at(point: Expr) -> list[Expr] | None:
        inside = CONSTANT_SIGNS.compare(low, point) < 0 < CONSTANT_SIGNS.compare(high, point)
        if inside and _is_zero_at(expr, point):
            return [*_zeros(expr, low, point), point, *_zeros(expr, point, high)]
        return None

    if (found := split_at(sp.S.Zero)) is not None:
        return found
    middle = constants.between(low, high)
    a, b = (_cleared(expr, end, middle) for end in (End(low, 1), End(high, -1)))
    try:
        return _subdivide(expr, a, b) if a < b else []
    except _Cluster as cluster:  # a repeated zero can be settled only where it is known exactly
        for guess in constants.guesses(sp.Rational(cluster.near), 64, 1e-3):
            if (found := split_at(guess)) is not None:
                return found
        raise Unsettled("the zeros of #1 near #2 could not be separated", expr, f"{cluster.near:.6g}") from None


def _cleared(expr: Expr, end: End, middle: Expr) -> float:
    """A point such that no zero lies between it and the end."""
    scale = (
        sp.S.One if end.at.is_infinite else min(sp.S.One, constants.between(sp.S.Zero, end.side * (middle - end.at)))
    )

    def reach(start: int) -> tuple[Span, float]:
        edge = end.path(scale).xreplace({T: sp.Integer(start)})
        covered = float_intervals.open_span(end.at, edge) if end.side > 0 else float_intervals.open_span(edge, end.at)
        inner = float_intervals.span(edge)
        return covered, inner.low if end.side > 0 else inner.high  # overlaps what is cleared

    for start in (16, 4096):
        covered, edge = reach(start)
        if float_intervals.span(expr, {X: covered}).nonzero:
            return edge
    try:
        direction, start = sign_beyond(expr, {X: end.path(scale)})
    except TooCoarse:
        raise Oscillates(expr, end) from None
    edge = reach(start)[1]
    if not direction or CONSTANT_SIGNS.compare(sp.Rational(edge), end.at) != end.side:
        raise Oscillates(expr, end)
    return edge


def _subdivide(expr: Expr, low: float, high: float) -> list[SimpleZero]:
    slope = derivative(expr, X)
    at_point = [evaluator(e) for e in (expr, slope)]
    over_span = [float_intervals.enclosure(e) for e in (expr, slope, derivative(slope, X))]

    def at(order: int, x: float) -> Span:
        for bits in (96, 1024):
            try:
                with balls.precision(bits):
                    value = float_intervals.of_ball(at_point[order]({"x": arb(x)}))
            except balls.Uncertain:
                value = float_intervals.EVERYTHING
            if value.nonzero:
                break
        return value

    found, pending = [], [(low, high)]
    for count in itertools.count():
        if not pending:
            break
        a, b = pending.pop()
        box, middle = {X: Span(a, b)}, _cut(a, b)
        if over_span[0](box).nonzero:
            continue
        offsets = Span(a, b).plus(Span(-middle, -middle))
        slopes = over_span[1](box)
        if not slopes.sign:
            slopes = slopes.meet(at(1, middle).plus(over_span[2](box).times(offsets)))
        if slopes.sign and (below := at(0, a).sign) and (above := at(0, b).sign):
            if below != above:
                found.append(SimpleZero(expr, Fraction(a), Fraction(b)))
        elif not at(0, middle).plus(slopes.times(offsets)).nonzero:
            if count > MOST_BOXES or len(found) > MOST_ZEROS or b - a < 1e-11 * abs(middle) or not a < middle < b:
                raise _Cluster(middle)
            pending += [(middle, b), (a, middle)]
    return found


def _cut(a: float, b: float) -> float:
    """Halves the exponent range of an interval that spans many scales."""
    if a > 0 and b > 64 * a:
        return math.sqrt(a) * math.sqrt(b) * 1.03125
    if b < 0 and a < 64 * b:
        return -_cut(-b, -a)
    return a + (b - a) * OFF_CENTRE


def _recognised(expr: Expr, root: Expr) -> Expr:
    if not isinstance(root, SimpleZero):
        return root
    guesses = constants.guesses(root, 10_000, 1e-28)
    return next((guess for guess in guesses if constants.lies_by(guess, root) and _is_zero_at(expr, guess)), root)
