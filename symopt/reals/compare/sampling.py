"""Points from every piece of a domain, cut wherever either of two formulas can change its branch."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from typing import Any

from flint import arb, fmpq, fmpq_poly

from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Point, Value
from symopt.reals.domains import own_requirement

MOST_DEGREE = 40
MOST_BRANCHES = 16
MOST_CUTS = 60
MOST_SOUGHT = 4  # dips of a formula that is not rational
BISECTIONS = 70
LARGEST_ROUNDED = 10**20  # a larger constant is not known well enough to step just beyond it

# No simple formula is special at these, and each is exact in binary.
_INSIDE = (fmpq(25033, 2**16), fmpq(53821, 2**16))
_BEYOND = (fmpq(47711, 2**16), fmpq(222709, 2**16), fmpq(1235939, 2**13))
_FAR = (fmpq(2791, 2**22), fmpq(81017, 2**3), fmpq(2**31 + 12345))
_SCAN = sorted(
    s * fmpq(n) * _INSIDE[0]
    for s in (-1, 1)
    for n in (1, 2, 3, 5, 7, 9, 12, 16, 25, 60, 200, 3000, 10**6, 10**15, 10**100)
)
_SCAN = sorted([*_SCAN, _FAR[0], -_FAR[0]])


def cut_formulas(node: Node, under_branch: bool = False) -> Iterator[Node]:
    """Formulas at whose zeros and poles a branch can change.

    Outside such a function a pole changes nothing: an identity carries on around it.
    """
    own: list[Node] = []
    match node:
        case t.Number() | t.Name():
            return
        case t.Relation(members):
            own = [t.difference(a, b) for a, b in itertools.pairwise(members)]
        case t.Call(name, arguments) if KNOWN[name].many:
            own = [t.difference(a, b) for a, b in itertools.combinations(arguments[:8], 2)]
        case t.Call(name, (argument,)) if KNOWN[name].switch or name in _INVERSES:
            own = [argument, *_required(node)]
        case t.Root(of):
            own = [of]
        case t.Power(base, exponent) if base != t.E and not _is_whole(exponent):
            own = [base]
        case _ if under_branch:
            own = _required(node)
    yield from (formula for formula in own if t.names(formula) and not _is_plainly_positive(formula))
    for child in t.children(node):
        yield from cut_formulas(child, under_branch or bool(own))


def switches(node: Node) -> Iterator[tuple[Node, int]]:
    """Formulas at whose zeros the value, and not just the domain, can change its branch; and the least such order."""
    for each in t.walk(node):
        match each:
            case t.Relation(members):
                yield from ((t.difference(a, b), 1) for a, b in itertools.pairwise(members))
            case t.Call(name, arguments) if KNOWN[name].many:
                yield from ((t.difference(a, b), 1) for a, b in itertools.combinations(arguments, 2))
            case t.Call(name, (argument,)) if KNOWN[name].switch:
                yield argument, 1
            case t.Call("asin" | "acos" | "atan" as name, (argument,)) if _has_wave(argument):
                yield (argument, 1) if name == "atan" else (t.difference(t.ONE, t.Power(argument, t.TWO)), 2)
            case t.Root(of, index) if index % 2 == 0:
                yield of, 2
            case t.Power(base, exponent) if base != t.E and not _is_whole(exponent):
                yield base, 2


def _has_wave(node: Node) -> bool:
    return any(isinstance(each, t.Call) and each.name in _WAVES and t.names(each) for each in t.walk(node))


def finds_every_zero(formula: Node, base: Point) -> bool:
    """Whether its zeros come from polynomials, or it has none. A search for other zeros can miss some."""
    if _is_plainly_positive(formula):
        return True
    with balls.precision(128):
        if all(_branches(formula, name, base) is not None for name in t.names(formula)):
            return True
        try:
            return bool(balls.sign_of(balls.evaluator(formula)(dict.fromkeys(base, arb(0, 10**300)))))
        except ArithmeticError:
            return False


def logarithmic_sizes(node: Node) -> Iterator[Node]:
    """Each is the logarithm of something in the formula that may be so large or small as to hide a term."""
    for each in t.walk(node):
        match each:
            case t.Power(base, exponent) if base == t.E or t.rational(exponent) is None:
                yield exponent if base == t.E else t.Product((exponent, t.Call("ln", (base,))))
            case t.Power(base, exponent) if not -4 < (t.rational(exponent) or 0) < 4:
                yield t.Product((exponent, t.Call("ln", (t.Call("abs", (base,)),))))
            case t.Call(name, (argument,)) if "exp" in KNOWN[name].same_as:
                yield t.Product((t.TWO, argument))


_WAVES = {"sin", "cos", "tan", "cot", "sec", "csc"}
_INVERSES = {"ln", *(known.arc for known in KNOWN.values())}


def _required(node: Node) -> list[Node]:
    return [t.children(condition)[0] for condition in own_requirement(node)]


def _is_whole(node: Node) -> bool:
    value = t.rational(node)
    return value is not None and value.denominator == 1


def _is_plainly_positive(node: Node) -> bool:
    match node:
        case t.Number(value):
            return value > 0
        case t.Constant() | t.Power(t.Constant(), _) | t.Call("cosh"):
            return not any(isinstance(each, t.Quotient) and t.names(each.bottom) for each in t.walk(node))
        case t.Sum(terms):
            positive = [term for term in terms if _is_plainly_positive(term)]
            return bool(positive) and all(term in positive or _is_even_power(term) for term in terms)
        case t.Product() | t.Quotient():
            return all(map(_is_plainly_positive, t.children(node)))
    return False


def _is_even_power(node: Node) -> bool:
    return isinstance(node, t.Power) and isinstance(node.base, t.Name) and node.exponent == t.TWO


def exponents(node: Node) -> list[Node]:
    """Where one of these peaks, a narrow bump can hide."""
    powers = (each for each in t.walk(node) if isinstance(each, t.Power))
    return [power.exponent for power in powers if any(isinstance(n, t.Power) for n in t.walk(power.exponent))]


def base_points(names: list[str]) -> Iterator[dict[str, Value]]:
    """Points in general position, with each pattern of signs, or a spread of them when there are many."""
    patterns: Any = itertools.product((1, -1), repeat=len(names))
    if len(names) > 3:
        patterns = ([-1 if (row * (2 * i + 3) + i * i * (row > 1)) % 4 in (1, 2) and row else 1
                     for i in range(len(names))] for row in range(8))  # fmt: skip
    for row, signs in enumerate(patterns):
        sizes = [fmpq(19661 + (40503 * (i + 1) * (row + 1) + 7919 * i * i) % 104729, 2**16) for i in range(len(names))]
        yield {name: sign * size for name, sign, size in zip(names, signs, sizes, strict=True)}


def far_points(base: Point) -> Iterator[Point]:
    for scale in (-1, *_FAR[:2], -_FAR[1], 37):
        yield {name: value * scale for name, value in base.items()}


def pieces_along(
    name: str, base: Point, cuts: list[Node], peaks: list[Node], with_turns: bool
) -> tuple[list[list[Point]], list[Point]]:
    """On the line through `base` on which only `name` moves: points of each open piece, and the cuts.

    `with_turns` also cuts where a formula turns: a closed curve that misses this line lies beside such a point.
    """
    places: set[Value] = set()
    for formula in cuts:
        if name in t.names(formula):
            places.update(_zeros_and_poles(formula, name, base))
    for formula in peaks + cuts * with_turns:
        for top, bottom in _branches(formula, name, base) or []:
            places.update(_real_roots(top.derivative() * bottom - top * bottom.derivative()))
    ends = sorted(sorted(places, key=abs)[:MOST_CUTS]) or [fmpq(0)]
    pieces = [[ends[-1] + offset for offset in (*_BEYOND, *_FAR)]]
    pieces += [[a + (b - a) * share for share in _INSIDE] for a, b in itertools.pairwise(ends)]
    pieces += [[ends[0] - offset for offset in (*_BEYOND, *_FAR)]]
    return [[{**base, name: x} for x in piece] for piece in pieces], [{**base, name: x} for x in ends]


def _zeros_and_poles(formula: Node, name: str, base: Point) -> list[Value]:
    branches = _branches(formula, name, base)
    if branches is not None:
        return [root for ratio in branches for polynomial in ratio for root in _real_roots(polynomial)]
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
        scanned += [(x, y) for x in [_lowest(height, low, high)] if (y := height(x)) is not None]
    scanned.sort(key=lambda pair: pair[0])
    changes = [(a, b) for (a, p), (b, q) in itertools.pairwise(scanned) if _side(p) != _side(q)]
    return [_crossing(height, *ends) for ends in sorted(changes, key=lambda ends: abs(ends[0]))[: 2 * MOST_SOUGHT]]


def _side(height: Value) -> int | None:
    return None if height is None or height.is_nan() else (height > 0) - (height < 0)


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


def _real_roots(polynomial: Any) -> list[Value]:
    if polynomial.degree() < 2:
        return [-polynomial[0] / polynomial[1]] if polynomial.degree() == 1 else []
    found = []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() == 1:
            found += _real_roots(factor)
        else:
            with balls.precision(128):
                found += [balls.exact(balls.fraction(z.real)) for z, _ in factor.complex_roots() if z.imag == 0]
    return found


_X, _ONE = fmpq_poly([0, 1]), fmpq_poly([1])
Branches = list[tuple[Any, Any]]


def _branches(node: Node, name: str, base: Point) -> Branches | None:
    """The rational functions of `name` that the formula can equal on the line; None if there are others."""
    if name not in t.names(node):
        try:
            value = balls.evaluator(node)(base)
            is_sharp = isinstance(value, fmpq) or abs(value) < LARGEST_ROUNDED
            return [(_ONE * balls.exact(balls.fraction(value)), _ONE)] if is_sharp else None
        except ArithmeticError:
            return None
    if isinstance(node, t.Name):
        return [(_X, _ONE)]
    parts = []
    for child in t.children(node):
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
        case t.Power(_, exponent) if _is_whole(exponent) and abs(n := int(t.rational(exponent) or 0)) <= MOST_DEGREE:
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
