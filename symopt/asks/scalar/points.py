"""Sets of points as keys and as JSON, and a student's points as SymPy."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from sympy import Expr

from symopt.asks.base import exact_text
from symopt.calculus.families import Curve, Family, Lattice, Stretch
from symopt.calculus.results import Points
from symopt.grading.answers import (
    Places,
    Progression,
    Range,
    Value,
)
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import maths_of, plain
from symopt.reals.exact.constants import to_float
from symopt.reals.exact.implicit_numbers import unnamed
from symopt.reals.line.sets import Interval
from symopt.reals.problem import Point


def as_range(interval: Interval) -> Range:
    return Range(as_tree(interval.low), as_tree(interval.high), interval.has_low, interval.has_high)


def places(points: Iterable[Point] = (), families: Iterable[Family] = ()) -> Places:
    found = Places(tuple(tuple(map(as_tree, point)) for point in points))
    for family in families:
        if isinstance(family, Stretch):
            found |= Places(ranges=(as_range(family.interval),))
        elif isinstance(family, Lattice):
            first, last = (int(end) if end.is_finite else None for end in (family.first, family.last))
            counters = tuple(k.name for k in family.counters)
            found |= Places(progressions=(Progression(tuple(map(as_tree, family.point)), counters, first, last),))
        elif isinstance(family, Curve):
            found |= Places(loci=(tuple(condition.tree for condition in family.conditions),))
        else:
            found |= Places(has_more=True)
    return found


def places_of(found: Points) -> Places:
    return places(found.points, found.families)


def without_bounds(found: Places) -> tuple[tuple[Value, str], ...]:
    """A curve's equation alone, where the key has only the part of it in the domain: a doubtful answer."""
    bare = tuple(tuple(c for c in locus if isinstance(c, t.Relation) and c.signs == ("=",)) for locus in found.loci)
    is_cut = all(bare) and bare != found.loci
    return ((replace(found, loci=bare), "it is right only within the domain"),) if is_cut else ()


def nearest_float(value: Expr) -> float | None:
    number = math.nan if value.free_symbols else to_float(value)
    return number if math.isfinite(number) else None


def point_fields(found: Points) -> dict[str, Any]:
    def point(coordinates: Point) -> dict[str, Any]:
        roots = [(root, x) for x, c in found.problem.at(coordinates).items() for root in unnamed(c)]
        fields = {
            "exact": [exact_text(as_tree(c)) for c in coordinates],
            "value": list(map(nearest_float, coordinates)),
        }
        return fields | ({"defined_by": [plain(root.definition(x)) for root, x in roots]} if roots else {})

    def family(each: Family) -> dict[str, Any]:
        samples = [list(map(nearest_float, sample)) for sample in each.samples]
        return {
            "latex": maths_of(each.statement, latex=True),
            "text": plain(each.statement),
            "samples": [s for s in samples if None not in s],
        }

    return {"points": list(map(point, found.points)), "families": list(map(family, found.families))}
