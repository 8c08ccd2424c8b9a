"""What must hold between keys about derivatives, optima and convexity."""

import math

from pairs import calculus
from pairs.keys import close
from symopt.calculus.results import Classified, Convexity, Formula, Intervals, Invariance, Optimum, Points

# What negating the function swaps.
SWAPPED = [
    ("minimize", "maximize"),
    ("increasing", "decreasing"),
    ("local_minima", "local_maxima"),
    ("convex_on", "concave_on"),
]
OPPOSITES = {a: b for pair in SWAPPED for a, b in (pair, pair[::-1])}


def counterpart(ask, changed):
    """What to ask of the changed problem. A mirror swaps rising and falling too."""
    is_mirrored = ask in ("increasing", "decreasing") and changed.scale < 0
    return OPPOSITES.get(ask, ask) if (changed.sign < 0) != is_mirrored else ask


def same_points(a, b):
    return all(other.has(*sample) for own, other in ((a, b), (b, a)) for sample in own.samples())


def same_intervals(a, b):
    return all(
        any(low - 1e-9 <= start and end <= high + 1e-9 for low, high in other.intervals(range(-60, 61)))
        for own, other in ((a, b), (b, a))
        for start, end in own.intervals((-1, 0, 1))
        if end - start > 1e-9
    )


def same_shape(a, b):
    first, second = (each.word(each.result.curvature) for each in (a, b))
    if b.problem.values and second == "affine":  # a x^2 with a >= 0 is convex, and at 0 it is more
        return first != "neither" and not a.result.strict
    if b.problem.values and a.result.strict is False:  # not strictly for every value, though it may be for this one
        return first == second
    return first == second and {a.result.strict, b.result.strict} != {True, False}


def agree(ask, a, b):
    first, second = a.result, b.result
    if (same := calculus.SAME.get(ask.split()[0])) is not None:
        return same(a, b)
    if isinstance(first, Optimum):
        values = (each.problem.sign * each.number(each.result.value) for each in (a, b))
        return first.outcome == second.outcome and close(*values) and same_points(a, b)
    if isinstance(first, Points):
        return same_points(a, b)
    if isinstance(first, Convexity):
        return same_shape(a, b)
    if isinstance(first, Intervals):
        return same_intervals(a, b)
    if isinstance(first, Invariance):
        return first.same == second.same
    assert isinstance(first, Formula), first
    return close(a.numbers(ask), b.numbers(ask))


def shape_fits_intervals(shape, where):
    """A convex function has one interval of convexity, and a strictly concave one has none."""
    count = len(where.intervals(range(2)))
    if shape.result.curvature in ("convex", "affine"):
        return count <= 1
    if shape.result.curvature == "concave" and shape.result.strict:
        return count == 0
    return where.intervals([0]) != [(-math.inf, math.inf)]


def is_listed(tested, listed):
    result = tested.result
    (kind,) = result.kinds if isinstance(result, Classified) else [result.kind]
    return listed.has(tested.place(tested.problem.at), None if kind == "inconclusive" else kind)
