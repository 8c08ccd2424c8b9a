"""Points from every piece of a domain, cut wherever either of two formulas can change its branch."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence

from flint import fmpq

from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import Point, Value
from symopt.reals.compare import crossings

MOST_CUTS = 60

# No simple formula is special at these, and each is exact in binary.
_INSIDE = (fmpq(25033, 2**16), fmpq(53821, 2**16))
_BEYOND = (fmpq(47711, 2**16), fmpq(222709, 2**16), fmpq(1235939, 2**13))
_FAR = (fmpq(2791, 2**22), fmpq(81017, 2**3), fmpq(2**31 + 12345))


def base_points(names: list[str]) -> Iterator[dict[str, Value]]:
    """Points in general position, with each pattern of signs, or a spread of them when there are many."""
    for row, signs in enumerate(_patterns_of_signs(len(names))):
        yield {name: signs[place] * _size(row, place) for place, name in enumerate(names)}


def _patterns_of_signs(count: int) -> Iterable[Sequence[int]]:
    if count <= 3:
        return itertools.product((1, -1), repeat=count)
    return ([_scattered_sign(row, place) for place in range(count)] for row in range(8))


def _scattered_sign(row: int, place: int) -> int:
    turn = row * (2 * place + 3) + (place**2 if row > 1 else 0)
    return -1 if turn % 4 in (1, 2) else 1


def _size(row: int, place: int) -> fmpq:
    return fmpq(19661 + (40503 * (place + 1) * (row + 1) + 7919 * place**2) % 104729, 2**16)


def far_points(base: Point) -> Iterator[Point]:
    for scale in (-1, *_FAR[:2], -_FAR[1], 37):
        yield {name: value * scale for name, value in base.items()}


def pieces_along(
    name: str, base: Point, cuts: list[Node], peaks: list[Node], with_turns: bool
) -> tuple[list[list[Point]], list[Point]]:
    """On the line through `base` on which only `name` moves: points of each open piece, and the cuts.

    `with_turns` also cuts where a formula turns: a closed curve that misses this line lies beside such a point.
    """
    places: list[Value] = []
    for formula in cuts:
        if name in t.names(formula):
            places += crossings.zeros_and_poles(formula, name, base)
    turning = peaks + cuts if with_turns else peaks
    for formula in turning:
        places += crossings.turns(formula, name, base)
    ends = sorted(sorted(set(places), key=abs)[:MOST_CUTS]) or [fmpq(0)]
    pieces = [[ends[-1] + offset for offset in (*_BEYOND, *_FAR)]]
    pieces += [[a + (b - a) * share for share in _INSIDE] for a, b in itertools.pairwise(ends)]
    pieces += [[ends[0] - offset for offset in (*_BEYOND, *_FAR)]]
    return [[{**base, name: x} for x in piece] for piece in pieces], [{**base, name: x} for x in ends]
