"""Where a formula is zero or has a pole, on the line through a base point on which only one name moves."""

from __future__ import annotations

import itertools
from collections.abc import Callable

from flint import arb, fmpq, fmpq_poly

from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Point, Value
from symopt.reals.compare.cuts import is_plainly_positive, is_whole

Branches = list[tuple[fmpq_poly, fmpq_poly]]  # numerators and denominators

MOST_DEGREE = 40
MOST_BRANCHES = 16
MOST_SOUGHT = 4  # dips of a formula that is not rational
BISECTIONS = 70
LARGEST_ROUNDED = 10**20  # a larger constant is not known well enough to step just beyond it

_X, _ONE = fmpq_poly([0, 1]), fmpq_poly([1])
_MULTIPLES = (1, 2, 3, 5, 7, 9, 12, 16, 25, 60, 200, 3000, 10**6, 10**15, 10**100)
_DISTANCES = (fmpq(2791, 2**22), *(n * fmpq(25033, 2**16) for n in _MULTIPLES))
_SCAN = sorted(sign * distance for sign in (-1, 1) for distance in _DISTANCES)


def finds_every_zero(formula: Node, base: Point) -> bool:
    """Whether its zeros come from polynomials, or it has none. A search for other zeros can miss some."""
    if is_plainly_positive(formula):
        return True
    with balls.precision(128):
        if all(_branches(formula, name, base) is not None for name in t.names(formula)):
            return True
        try:
            return bool(balls.sign_of(balls.evaluator(formula)(dict.fromkeys(base, arb(0, 10**300)))))
        except ArithmeticError:
            return False


def turns(formula: Node, name: str, base: Point) -> list[Value]:
    """Where the slope of one of its rational branches is zero."""
    slopes = (
        top.derivative() * bottom - top * bottom.derivative() for top, bottom in _branches(formula, name, base) or []
    )
    return [root for slope in slopes for root in _real_roots(slope)]


def zeros_and_poles(formula: Node, name: str, base: Point) -> list[Value]:
    branches = _branches(formula, name, base)
    if branches is not None:
        return [root for ratio in branches for polynomial in ratio for root in _real_roots(polynomial)]
    return _sign_changes(formula, name, base)


def _sign_changes(formula: Node, name: str, base: Point) -> list[Value]:
    """Those that a scan finds, with a closer look where the formula dips towards zero."""
    value = balls.evaluator(formula)

    def height(x: Value) -> Value:
        """Not a number where the formula is undefined, and None where it cannot be told."""
        try:
            return arb(value({**base, name: arb(x)}))
        except balls.Undefined:
            return arb.nan()
        except balls.Uncertain:
            return None

    scanned = [(x, y) for x in _SCAN if (y := height(x)) is not None]
    dips = [
        (a, c)
        for (a, p), (_, q), (c, r) in zip(scanned, scanned[1:], scanned[2:], strict=False)
        if p / q > 1 and r / q > 1
    ]
    for low, high in sorted(dips, key=lambda ends: abs(ends[0]))[:MOST_SOUGHT]:
        if (y := height(x := _lowest(height, low, high))) is not None:
            scanned.append((x, y))
    scanned.sort(key=lambda pair: pair[0])
    changes = [(a, b) for (a, p), (b, q) in itertools.pairwise(scanned) if _side(p) != _side(q)]
    return [_crossing(height, *ends) for ends in sorted(changes, key=lambda ends: abs(ends[0]))[: 2 * MOST_SOUGHT]]


def _side(height: Value) -> int | None:
    """0 where the sign cannot be told."""
    if height is None or height.is_nan():
        return None
    return balls.sign_of(height) if height != 0 else 0


def _lowest(height: Callable[[Value], Value], low: Value, high: Value) -> Value:
    """Where a formula that dips towards zero comes nearest to it, or crosses it."""
    side = _side(height(low))
    for _ in range(BISECTIONS // 2):
        left, right = (balls.exact(float(balls.fraction(low + (high - low) * fmpq(n, 9)))) for n in (4, 5))
        a, b = height(left), height(right)
        if _side(a) != side or _side(b) != side:
            return left if _side(a) != side else right
        low, high = (low, right) if abs(a) < abs(b) else (left, high)
    return low


def _crossing(height: Callable[[Value], Value], low: Value, high: Value) -> Value:
    side = _side(height(low))
    for _ in range(BISECTIONS):
        is_wide = low * high > 0 and not 1 / fmpq(4) < high / low < 4
        middle = low * (arb(high / low).sqrt().mid().fmpq()) if is_wide else (low + high) / 2
        low, high = (middle, high) if _side(height(middle)) == side else (low, middle)
    return _simplest_near(low, high)


def _simplest_near(low: Value, high: Value) -> Value:
    """Cuts that are found twice should coincide, or a sliver between them would count as a piece."""
    middle = balls.fraction((low + high) / 2)
    simple = balls.exact(middle.limit_denominator(1000))
    return simple if low <= simple <= high else balls.exact(float(middle))


def _real_roots(polynomial: fmpq_poly) -> list[Value]:
    if polynomial.degree() < 2:
        return [-polynomial[0] / polynomial[1]] if polynomial.degree() == 1 else []
    found = []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() == 1:
            found += _real_roots(factor)
        else:
            with balls.precision(128):
                found += [balls.exact(balls.fraction(root)) for root in balls.real_roots(factor)]
    return found


def _branches(node: Node, name: str, base: Point) -> Branches | None:
    """The rational functions of `name` that the formula can equal on the line; None if there are others."""
    if name not in t.names(node):
        try:
            value = balls.evaluator(node)(base)
            if isinstance(value, fmpq):
                return [(_ONE * value, _ONE)]
            return [(_ONE * balls.exact(balls.fraction(value)), _ONE)] if abs(value) < LARGEST_ROUNDED else None
        except ArithmeticError:
            return None
    if isinstance(node, t.Name):
        return [(_X, _ONE)]
    parts = []
    for child in node.parts:
        if isinstance(child, t.Relation | t.Joined):
            continue
        if (part := _branches(child, name, base)) is None:
            return None
        parts.append(part)
    found = _combined(node, parts)
    if found is None or len(found) > MOST_BRANCHES:
        return None
    return found if all(p.degree() <= MOST_DEGREE for ratio in found for p in ratio) else None


def _combined(node: Node, parts: list[Branches]) -> Branches | None:
    match node:
        case t.Negative():
            return [(-a, b) for a, b in parts[0]]
        case t.Call("abs"):
            return [(sign * a, b) for a, b in parts[0] for sign in (1, -1)]
        case t.Call("max" | "min") | t.Cases():
            return [ratio for part in parts for ratio in part]
        case t.Power(_, exponent) if is_whole(exponent) and abs(n := int(t.rational(exponent) or 0)) <= MOST_DEGREE:
            return [(a**n, b**n) if n >= 0 else (b**-n, a**-n) for a, b in parts[0]]
        case t.Quotient():
            return [(a * d, b * c) for a, b in parts[0] for c, d in parts[1]]
        case t.Sum() | t.Product():
            found = parts[0]
            for part in parts[1:]:
                if len(found) > MOST_BRANCHES or found[0][0].degree() > MOST_DEGREE:
                    return None
                adds = isinstance(node, t.Sum)
                found = [(a * d + c * b if adds else a * c, b * d) for a, b in found for c, d in part]
            return found
    return None
