"""What an expression does in every direction at once: far from the origin, or close to a point."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence

from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.reals.bounds.float_intervals import EVERYTHING, Span, halves, width
from symopt.reals.exact.constants import CONSTANT_SIGNS
from symopt.reals.line.growth import T
from symopt.reals.line.series import Expander, Series, constant

MOST_BUNDLES = 300
Limits = Callable[[Expr, int], Span]  # of an expression times a power of t, over one bundle of directions


def in_every_direction(centre: Mapping[Symbol, Expr], rates: Sequence[int], holds: Callable[[Limits], bool]) -> bool:
    """Follows x = centre + u t^rate as t grows, with u anywhere on the surface of a cube, which is cut up as needed."""
    variables = list(centre)
    pending = [
        {y: Span(side, side) if y == x else Span(-1.0, 1.0) for y in variables}
        for x in variables
        for side in (1.0, -1.0)
    ]
    for _ in range(MOST_BUNDLES):
        if not pending:
            return True
        bundle = pending.pop()
        if holds(_limits(centre, rates, bundle)):
            continue
        x = max(variables, key=lambda x: width(bundle[x]))
        if width(bundle[x]) < 0.01:
            break
        pending += [{**bundle, x: half} for half in halves(bundle[x])]
    return False


def _limits(centre: Mapping[Symbol, Expr], rates: Sequence[int], bundle: Mapping[Symbol, Span]) -> Limits:
    paths = {
        x: Series(constant(centre[x]).terms, (T.power(rate), bundle[x])) for x, rate in zip(centre, rates, strict=True)
    }

    def limits(expr: Expr, power: int) -> Span:
        expander = Expander(dict(paths), 1, math.inf, CONSTANT_SIGNS)
        try:
            return expander.values(expander.multiply(expander.of(expr), Series((), (T.power(power), Span(1.0, 1.0)))))
        except Unsettled:
            return EVERYTHING

    return limits


def is_negligible(expr: Expr, centre: Mapping[Symbol, Expr], order: int) -> bool:
    """True proves that, near the centre, it is small against the distance to the power `order`."""
    shifted = expr.xreplace({x: x + c for x, c in centre.items()})
    origin = {x: c * 0 for x, c in centre.items()}
    return in_every_direction(origin, [-1] * len(centre), lambda limits: limits(shifted, order)[:2] == (0, 0))
