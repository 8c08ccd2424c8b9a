"""Comparing two sets of points. A difference comes with a point that only one of them holds."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cmp_to_key, lru_cache, partial

from symopt.evidence import Unsettled, say
from symopt.grading import numbers
from symopt.grading.answers import (
    Coordinates,
    Misshapen,
    Places,
    Progression,
    Range,
    Wrong,
    point_tree,
)
from symopt.grading.comparing import formulas
from symopt.grading.keys import Key
from symopt.grading.reading.inequalities import EVERYTHING
from symopt.grading.reading.places import UNSOLVED
from symopt.grading.reading.values import is_chain
from symopt.notation import tree as t
from symopt.notation.filling import filled_in
from symopt.notation.tree import Node
from symopt.reals.compare import sampling
from symopt.reals.compare.equality import Comparison, Equal, Where, agrees
from symopt.reals.compare.identity import identical

REACH = 30  # members on each side that are compared; families with a longer common period go to review
MOST_TURNS = 12  # of intervals that repeat, within the period that an answer and the key share
FAR = 5000  # beyond any bound that a student may set on the integer


def missing(point: Coordinates, is_count: bool = True) -> Wrong:
    return Wrong(
        witness=say("#1 is missing", point_tree(point)),
        hint=say("something is missing"),
        codes=("missing-point",) if is_count else (),
    )


def extra(point: Coordinates, is_count: bool = True) -> Wrong:
    return Wrong(
        witness=say("#1 does not belong", point_tree(point)),
        hint=say("it holds something that does not belong"),
        codes=("extra-point",) if is_count else (),
    )


def compare(answer: Places, expected: Places, key: Key, loose_ends: bool = False) -> Comparison:
    """With `loose_ends`, an interval's closed end may be given as open, and an interval may be split."""
    yours, keys = _dimensions(answer), _dimensions(expected) or {key.question.kind.dimension}
    if odd := yours - keys if expected != Places() else None:
        size = "one coordinate" if keys == {1} else f"{max(keys)} coordinates"
        fault = say("a point has #1 here, and yours has #2", size, odd.pop())
        return Wrong(witness=fault, hint=fault)
    if (answer.loci or answer.curves) and expected.is_finite:
        return _conditions_for_points(answer, key)
    if answer.loci and _dimensions(expected) - {len(key.question.variables)}:
        return Wrong(witness=say("the two have different numbers of coordinates"))
    if expected.period and answer.ranges and answer == Places(ranges=answer.ranges):
        return _repeating(answer.ranges, expected, expected.period, key, loose_ends)
    if expected.has_more:
        if answer.is_finite:
            return Wrong(
                witness=say("there are infinitely many"),
                hint=say("something is missing"),
                codes=("missing-point",) if answer.points else (),
            )
        raise Unsettled("this infinite set cannot be compared with an answer")
    if answer.loci or answer.curves or expected.loci or expected.curves:
        from symopt.grading.comparing.conditions import compare_as_conditions

        return compare_as_conditions(answer, expected, key)
    if answer.ranges or expected.ranges:
        return _on_a_line(answer, expected, key, loose_ends)
    if answer.progressions and _written_alike(answer, expected, key):
        return _same_points(answer, expected)
    surplus = next((p for p in _members(answer) if not _holds(expected, p, key, given=True)), None)
    if surplus is not None and answer.progressions and expected.is_finite:
        return extra(surplus, bool(expected.points))
    lacking = next((p for p in _members(expected) if not _holds(answer, p, key, given=False)), None)
    if surplus is None and lacking is None:
        _require_short_periods(answer, expected)
        return _same_points(answer, expected)
    if lacking is None and any(p.first is not None or p.last is not None for p in expected.progressions):
        raise Unsettled("the family is right if its integer is meant to keep it inside the domain")
    return _difference(answer, expected, surplus, lacking, key)


def _dimensions(places: Places) -> set[int]:
    moving = [*(each.point for each in places.progressions), *(each.point for each in places.curves)]
    return {len(point) for point in (*places.points, *moving)}


def _conditions_for_points(answer: Places, key: Key) -> Wrong:
    """Equations or curves, where there are only separate points."""

    def is_unsolved(condition: Node) -> bool:
        sides = t.children(condition)
        return is_chain(condition) and not (any(isinstance(s, t.Name) for s in sides) and not all(map(t.names, sides)))

    conditions = [condition for locus in answer.loci for condition in locus]
    if conditions and (all(map(is_unsolved, conditions)) or key.question.kind.dimension == 1):
        return Misshapen(UNSOLVED, code="unevaluated").fault
    if conditions and (answer.points or (len(conditions) > 1 and any(map(is_chain, conditions)))):
        raise Unsettled("it is not certain which coordinates belong together")
    return Misshapen("give each point with a number for each of its #1 coordinates", key.question.kind.dimension).fault


def _written_alike(answer: Places, expected: Places, key: Key) -> bool:
    """The same points, and families with equal formulas: which holds however their members are spaced."""

    def alike(yours: Progression, keys: Progression) -> bool:
        if (len(yours.counters), yours.first, yours.last) != (len(keys.counters), keys.first, keys.last):
            return False
        renamings = (dict(zip(yours.counters, each, strict=True)) for each in _recounted(keys))
        pairs = list(zip(yours.point, keys.point, strict=True))
        return any(all(agrees(t.substitute(a, each), b, key.where) for a, b in pairs) for each in renamings)

    pairs = [[alike(yours, keys) for keys in expected.progressions] for yours in answer.progressions]
    if not all(map(any, pairs)) or not all(map(any, zip(*pairs, strict=True))):
        return False
    yours, keys = Places(answer.points), Places(expected.points)
    return all(_holds(keys, p, key, given=True) for p in yours.points) and all(
        _holds(yours, p, key, given=False) for p in keys.points
    )


def _recounted(family: Progression) -> Iterator[tuple[Node, ...]]:
    """Its counters. With a parameter its members cannot be looked up, so it may also be counted from a neighbour."""
    yield (counters := tuple(map(t.Name, family.counters)))
    has_parameter = any(t.names(c) - set(family.counters) for c in family.point)
    if has_parameter and len(counters) == 1 and family.first is None and family.last is None:
        yield from ((t.Sum((*counters, t.number(n))),) for n in (1, -1))


def _same_points(answer: Places, expected: Places) -> Equal:
    """Exact, unless some pair of numbers was matched by agreement to high precision."""
    yours, keys = (
        [c for point in each.points for c in point] + [e for r in each.ranges for e in (r.low, r.high)]
        for each in (answer, expected)
    )
    is_exact = not answer.progressions and all(
        t.rational(c) is not None or any(identical(c, k) for k in keys) for c in yours
    )
    return Equal(claim=say("it holds the same points as the key"), exact=is_exact)


def _difference(
    answer: Places, expected: Places, surplus: Coordinates | None, lacking: Coordinates | None, key: Key
) -> Wrong:
    if surplus is None or lacking is None:
        found = (
            extra(surplus, bool(expected.points or expected.progressions))
            if surplus
            else missing(lacking or (), answer != Places())
        )
        return found if found.codes else replace(found, hint=None)
    witness = say("#1 does not belong, and #2 is missing", point_tree(surplus), point_tree(lacking))
    if len(answer.points) == len(expected.points) and expected.is_finite:
        near = [[_roundings(a, b, key) for b in expected.points] for a in answer.points]
        if all(any(each is not None for each in row) for row in near):
            return next(
                (replace(r, witness=witness) for row in near for each in row for r in each or ()),
                Wrong(witness=witness),
            )
    return Wrong(witness=witness)


def _roundings(answer: Coordinates, expected: Coordinates, key: Key) -> list[Wrong] | None:
    """The coordinates that are only rounded, if all others are right."""
    wrong = [formulas.compare(a, b, key) for a, b in zip(answer, expected, strict=True) if not formulas.same(a, b, key)]
    rounded = [each for each in wrong if isinstance(each, Wrong) and "rounded" in each.codes]
    return rounded if len(rounded) == len(wrong) else None


def _member(family: Progression, counts: tuple[int, ...]) -> Coordinates:
    return tuple(filled_in(c, dict(zip(family.counters, map(t.number, counts), strict=True))) for c in family.point)


def _counts(family: Progression, reach: int) -> list[int]:
    centre = family.first if family.first is not None else family.last or 0
    return [
        n
        for n in sorted(range(centre - reach, centre + reach + 1), key=lambda n: abs(n - centre))
        if _allows(family, n)
    ]


def _allows(family: Progression, count: int) -> bool:
    return (family.first is None or count >= family.first) and (family.last is None or count <= family.last)


def _members(places: Places) -> Iterator[Coordinates]:
    yield from places.points
    for family in places.progressions:
        if len(family.counters) > 3:
            raise Unsettled("a family has too many integers")
        counts = _counts(family, (REACH, 4, 2)[len(family.counters) - 1])
        counts += [n for n in (-FAR, -FAR - 1, FAR, FAR + 1) if _allows(family, n)]
        yield from (_member(family, each) for each in itertools.product(counts, repeat=len(family.counters)))


def _holds(places: Places, point: Coordinates, key: Key, given: bool) -> bool:
    """With `given`, the point is the student's, and may be rounded."""
    candidates = itertools.chain(places.points, (m for family in places.progressions for m in _nearest(family, point)))
    pairs = (zip(point, other, strict=True) if given else zip(other, point, strict=True) for other in candidates)
    return any(all(formulas.same(a, b, key) for a, b in each) for each in pairs)


@lru_cache(maxsize=256)
def _line(
    family: Progression, axis: int, counter: int, parity: int, inverted: bool
) -> tuple[Fraction, Fraction] | None:
    """Offset and step, if a coordinate (or its reciprocal) is linear in every second value of a counter."""
    start = 2 * (_counts(family, 1)[0] // 2) + parity
    places = [tuple(start + 2 * n if i == counter else 0 for i in range(len(family.counters))) for n in (1, 2, 3, 11)]
    found = [numbers.approximate(_member(family, place)[axis]) for place in places]
    if any(each is None or (inverted and not each) for each in found):
        return None
    a, b, c, d = (1 / each if inverted else each for each in found if each is not None)
    step, tiny = (b - a) / 2, Fraction(1, 10**30) * (1 + abs(d))
    return (a - step * (start + 2), step) if abs(c - 2 * b + a) < tiny and abs(d - a - 20 * step) < tiny else None


def _nearest(family: Progression, point: Coordinates) -> Iterator[Coordinates]:
    """The only members that can be the point."""
    target = [numbers.approximate(coordinate) for coordinate in point]
    options = []
    for counter, name in enumerate(family.counters):
        axis = next((n for n, c in enumerate(family.point) if t.names(c) & set(family.counters) == {name}), None)
        value = None if axis is None else target[axis]
        counts = set()
        for parity in (0, 1):
            lines = ((_line(family, axis or 0, counter, parity, inverted), inverted) for inverted in (False, True))
            line, inverted = next((each for each in lines if each[0]), (None, False))
            if line is None or value is None:
                raise Unsettled("the family #1 could not be compared", point_tree(family.point))
            counts.add(round(((1 / value if inverted and value else value) - line[0]) / line[1]) if line[1] else parity)
        options.append([count for count in counts if _allows(family, count)])
    return (_member(family, counts) for counts in itertools.product(*options))


def _require_short_periods(answer: Places, expected: Places) -> None:
    """Agreement on the members that were compared proves equality only if the pattern repeats within them."""
    families = answer.progressions + expected.progressions
    steps = [
        abs(line[1])
        for family in families
        if len(family.point) == 1 and (line := _line(family, 0, 0, 0, False)) and line[1]
    ]
    if steps and max(steps) > min(steps) * REACH / 2:
        raise Unsettled("the periods of the families differ too much to compare them")


def _on_a_line(answer: Places, expected: Places, key: Key, loose_ends: bool, window: Range = EVERYTHING) -> Comparison:
    if answer.progressions or expected.progressions:
        if (
            answer.ranges
            and any(numbers.order(each.low, each.high, key.where) for each in answer.ranges)
            and not expected.ranges
        ):
            return Wrong(witness=say("it should hold separate points, and no interval"))
        raise Unsettled("a family cannot be compared with an interval")
    known = [end for each in _ranges(expected) for end in (each.low, each.high)]
    near: list[Wrong] = []

    def snapped(end: Node) -> Node:
        found = next((other for other in known if formulas.same(end, other, key)), None)
        near.extend(r for other in known if found is None for r in _roundings((end,), (other,), key) or ())
        return found or end

    yours = [replace(each, low=snapped(each.low), high=snapped(each.high)) for each in _ranges(answer)]
    if set(yours) == set(_ranges(expected)):
        return _same_points(answer, expected)
    ends = [end for each in yours for end in (each.low, each.high)] + known
    rising = sorted(dict.fromkeys(ends), key=cmp_to_key(partial(numbers.order, where=key.where)))
    probes = [(end, True) for end in rising if not numbers.infinite(end)]
    probes += [(_between(a, b), False) for a, b in itertools.pairwise(rising) if numbers.order(a, b, key.where)]
    for probe, is_end in sorted(probes, key=lambda each: each[1]):
        given, wanted = (any(_inside(probe, each, key) for each in ranges) for ranges in (yours, _ranges(expected)))
        if given != wanted and not (loose_ends and is_end and wanted) and _inside(probe, window, key):
            found = (
                extra((probe,), False)
                if given
                else missing((probe,), expected.ranges != () and not answer.ranges and bool(answer.points))
            )
            return replace(near[0], witness=found.witness) if near else found
    for end in known if loose_ends else ():
        if any(_inside(end, replace(each, has_low=False, has_high=False), key) for each in yours):
            return Wrong(witness=say("an interval may not run through #1", end))
    return _same_points(answer, expected)


def _repeating(ranges: tuple[Range, ...], expected: Places, period: Node, key: Key, loose_ends: bool) -> Comparison:
    """The two sets are compared over one period that they share."""
    counters = {name for each in ranges for end in (each.low, each.high) for name in t.names(end)} - key.question.names
    if not counters:
        fault = say("the intervals repeat for ever, with gaps between them")
        return Wrong(witness=fault, hint=say("the answer needs infinitely many intervals"))
    counter = t.Name(min(counters))
    turns = [_periods_in_a_step(each, counter, period, key.where) for each in ranges]
    if len(counters) > 1 or not all(turns) or (common := math.lcm(*(each.numerator for each in turns))) > MOST_TURNS:
        raise Unsettled("these intervals could not be compared with ones that repeat every #1", period)
    start, shift = expected.ranges[0].low, t.Product((counter, period))
    window = Range(start, t.Sum((start, t.Product((t.number(common), period)))), True, True)
    moving = (replace(each, low=t.Sum((each.low, shift)), high=t.Sum((each.high, shift))) for each in expected.ranges)
    yours, keys = (
        Places(ranges=tuple(member for each in own for member in _meeting(each, counter, window, key.where)))
        for own in (ranges, moving)
    )
    return _on_a_line(yours, keys, key, loose_ends, window)


def _at_count(interval: Range, counter: t.Name, count: Node) -> Range:
    low, high = (filled_in(end, {counter.name: count}) for end in (interval.low, interval.high))
    return replace(interval, low=low, high=high)


def _ratio(top: Node, bottom: Node, where: Where) -> Fraction | None:
    """None if it depends on the parameters."""
    ratio = t.Quotient(top, bottom)
    if not (names := sorted(t.names(ratio))):
        return numbers.approximate(ratio)
    near = numbers.approximate(ratio, next(sampling.base_points(names)))
    simple = None if near is None else near.limit_denominator(1000)
    return simple if simple is not None and agrees(ratio, t.number(simple), where) else None


def _periods_in_a_step(interval: Range, counter: t.Name, period: Node, where: Where) -> Fraction:
    """0 unless both ends always move by the same simple multiple of the period."""
    first, second, following = (_at_count(interval, counter, n) for n in (t.ZERO, t.ONE, t.Sum((counter, t.ONE))))
    near = _ratio(t.difference(second.low, first.low), period, where) or Fraction(0)
    step = t.Product((t.number(ratio := near.limit_denominator(MOST_TURNS)), period))
    pairs = ((following.low, interval.low), (following.high, interval.high))
    return ratio if all(agrees(t.difference(*pair), step, where) for pair in pairs) else Fraction(0)


def _meeting(interval: Range, counter: t.Name, window: Range, where: Where) -> list[Range]:
    """The members of a family of intervals that reach the window, and perhaps one more."""
    first, second = (_at_count(interval, counter, n) for n in (t.ZERO, t.ONE))
    step = t.difference(second.low, first.low)
    gaps = (t.difference(window.low, first.high), t.difference(window.high, first.low))
    counts = [count for gap in gaps if (count := _ratio(gap, step, where)) is not None]
    if len(counts) < 2 or max(counts) - min(counts) > REACH:
        raise Unsettled("the intervals #1 could not be listed", interval)
    return [
        _at_count(interval, counter, t.number(n)) for n in range(math.floor(min(counts)), math.ceil(max(counts)) + 1)
    ]


def _ranges(places: Places) -> list[Range]:
    return [*places.ranges, *(Range(x, x, True, True) for (x,) in places.points)]


def _inside(x: Node, within: Range, key: Key) -> bool:
    def is_ordered(low: Node, high: Node, may_be_equal: bool) -> bool:
        order = numbers.order(high, low, key.where)
        return order > 0 or (order == 0 and may_be_equal)

    return is_ordered(within.low, x, within.has_low) and is_ordered(x, within.high, within.has_high)


def _between(low: Node, high: Node) -> Node:
    if t.names(low) or t.names(high):
        if numbers.infinite(low) or numbers.infinite(high):
            return t.difference(high, t.ONE) if numbers.infinite(low) else t.Sum((low, t.ONE))
        return t.Quotient(t.Sum((low, high)), t.TWO)
    a, b = numbers.approximate(low), numbers.approximate(high)
    if a is None:
        return t.ZERO if b is None else t.number(b // 1 - 1)
    if b is None:
        return t.number(a // 1 + 2)
    middles = (((a + b) / 2).limit_denominator(10**n) for n in (0, 1, 3, 9, 40))
    return t.number(next((middle for middle in middles if a + (b - a) / 9 < middle < b - (b - a) / 9), (a + b) / 2))
