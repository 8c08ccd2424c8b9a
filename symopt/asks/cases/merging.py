"""One answer for several cases. Floats suggest that a formula serves in a case, and then that is proved."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from flint import fmpq
from sympy import Expr

from symopt.asks.cases.splitting import Solved
from symopt.evidence import InputError, Unsettled
from symopt.grading.answers import Places, Range, Value, formulas_in
from symopt.grading.kinds.classification import ClassifiedPoints
from symopt.grading.numbers import infinite
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.printer import to_text
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.cases import Case, Switch
from symopt.reals.definedness import is_defined
from symopt.reals.exact.constants import OpenSign
from symopt.reals.exact.polynomials import factored
from symopt.reals.problem import check_constants
from symopt.reals.signs import z3_solver

MOST_PIECES = 4  # different formulas that one with max and min is made of
MOST_REPLACEMENTS = 64
MOST_SPLITS = 2  # of a case in which a formula takes several branches


@dataclass(frozen=True)
class Row:
    value: Value
    members: tuple[Solved, ...]


def merged(cases: Sequence[Solved], switches: Sequence[Switch]) -> list[Row]:
    """A single row wherever one formula is found."""
    rows: list[Row] = []
    for each in sorted(cases, key=lambda each: len(each.case.values)):
        own = each.key.value
        for place, row in enumerate(rows):
            if _serves(row.value, each):
                rows[place] = Row(row.value, (*row.members, each))
                break
            if all(_serves(own, member) for member in row.members):
                rows[place] = Row(own, (*row.members, each))
                break
        else:
            rows.append(Row(own, (each,)))
    whole = _one_value(cases, switches) if len(rows) > 1 else None
    return rows if whole is None else [Row(whole, tuple(cases))]


def _serves(value: Value, solved: Solved) -> bool:
    return _is_same(value, solved.key.value, solved.case)


def _is_same(value: Value, known: Value, case: Case) -> bool:
    if isinstance(value, Node) and isinstance(known, Node):
        return _equals(value, known, case)
    if isinstance(value, ClassifiedPoints) and isinstance(known, ClassifiedPoints):
        kinds = set(value.words)
        return kinds == set(known.words) and all(_is_same(value.of_kind(k), known.of_kind(k), case) for k in kinds)
    if not isinstance(value, Places) or not isinstance(known, Places):
        return value == known and not _is_tied(value, case)
    rest = replace(value, points=(), ranges=())
    if rest != replace(known, points=(), ranges=()) or _is_tied(rest, case):
        return False
    pairs = [[_is_same_item(a, b, case) for b in _items(known)] for a in _items(value)]
    return all(map(any, pairs)) and all(any(row[n] for row in pairs) for n in range(len(_items(known))))


def _is_tied(value: Value, case: Case) -> bool:
    return any(t.names(tree) & case.given.keys() for tree in formulas_in(value))


@dataclass(frozen=True)
class _Item:
    """A point or an interval. On a line, a point is an interval whose ends meet."""

    formulas: tuple[Node, ...]
    ends: tuple[bool, bool] | None = None


def _items(places: Places) -> list[_Item]:
    points = (_Item(point * 2, (True, True)) if len(point) == 1 else _Item(point) for point in places.points)
    return [*points, *(_Item((each.low, each.high), (each.has_low, each.has_high)) for each in places.ranges)]


def _is_same_item(item: _Item, known: _Item, case: Case) -> bool:
    return item.ends == known.ends and all(map(_equals, item.formulas, known.formulas, itertools.repeat(case)))


def _equals(formula: Node, known: Node, case: Case, splits: int = 0) -> bool:
    """Whether it is proved to have that value throughout the case."""
    if infinite(formula) or infinite(known) or (formula == known and not case.values):
        return formula == known
    try:
        if (point := _sample(case)) is not None:
            yours, true = (float(balls.evaluator(tree)(point)) for tree in map(case.put_in, (formula, known)))
            if not math.isclose(yours, true, rel_tol=1e-6, abs_tol=1e-6):
                return False
        check_constants(tied := case.put_in(formula))
        try:
            expr = to_sympy(case.resolved(tied))
        except OpenSign as doubt:
            parts = case.split(doubt.expr) if splits < MOST_SPLITS else []
            return bool(parts) and all(_equals(formula, known, part, splits + 1) for part in parts)
        return is_defined(expr, case.region) and _vanishes(expr - to_sympy(case.put_in(known)), case)
    except (ArithmeticError, InputError, Unsettled):
        return False


def _vanishes(expr: Expr, case: Case) -> bool:
    try:
        return case.region.is_zero(expr)
    except OpenSign:
        return case.region.forces_zero(expr)


class _Sample(dict[str, fmpq]):
    def __missing__(self, name: str) -> fmpq:
        """A parameter of which nothing is assumed."""
        return fmpq(sum(map(ord, name)), 61)


@lru_cache(maxsize=256)
def _sample(case: Case) -> _Sample | None:
    found = z3_solver.proposal(case.region.constraints)
    return None if found is None else _Sample({x.name: fmpq(value.p, value.q) for x, value in found.items()})


def _one_value(cases: Sequence[Solved], switches: Sequence[Switch]) -> Value | None:
    """For a number, a point or an interval in every case."""
    items = [item for each in cases if (item := _only_item(each.key.value))]
    if len(items) < len(cases) or len({(len(item.formulas), item.ends) for item in items}) > 1:
        return None
    found = []
    for column in zip(*(item.formulas for item in items), strict=True):
        known = list(zip(column, (each.case for each in cases), strict=True))
        candidates = sorted(dict.fromkeys(_candidates(known, switches)), key=_bulk)
        formula = next((each for each in candidates if all(_equals(each, *pair) for pair in known)), None)
        if formula is None:
            return None
        found.append(formula)
    if isinstance(cases[0].key.value, Node):
        return found[0]
    if (ends := items[0].ends) is None:
        return Places((tuple(found),))
    return Places(((found[0],),)) if found[0] == found[1] else Places(ranges=(Range(found[0], found[1], *ends),))


def _only_item(value: Value) -> _Item | None:
    if isinstance(value, Node):
        return _Item((value,))
    if not isinstance(value, Places) or value != Places(value.points, value.ranges) or len(_items(value)) != 1:
        return None
    return _items(value)[0]


def _bulk(tree: Node) -> tuple[int, bool, int]:
    """A max of the cases' own formulas is easier to recognize than one deep inside."""
    calls = {node for node in t.walk(tree) if isinstance(node, t.Call) and node.name in ("max", "min")}
    return len(calls), tree not in calls, len(to_text(tree))


def _candidates(known: list[tuple[Node, Case]], switches: Sequence[Switch]) -> Iterator[Node]:
    pieces = sorted(dict.fromkeys(tree for tree, case in known if not case.is_tie), key=lambda tree: not t.names(tree))
    yield from pieces
    if any(map(infinite, pieces)):
        return
    envelopes = list(_envelopes(pieces))
    yield from envelopes
    yield from (t.Call("abs", (piece,)) for piece in pieces)
    yield from (t.Negative(t.Call("abs", (piece,))) for piece in pieces)
    names = sorted({switch.left.name for switch in switches if switch.left.is_Symbol})
    if len(pieces) > MOST_PIECES:
        return
    for x in map(t.Name, names):
        for even in (t.substitute(each, {x.name: t.Call("abs", (x,))}) for each in (*pieces, *envelopes)):
            yield from (even, _times(t.Call("sign", (x,)), even))
    held = [list(_held(name, [each.right for each in switches if str(each.left) == name])) for name in names]
    forms = dict.fromkeys([*pieces, *(as_tree(factored(to_sympy(piece))) for piece in pieces)])
    combinations = itertools.islice(itertools.product(*held), MOST_REPLACEMENTS**2)
    for values in sorted(combinations, key=lambda each: sum(map(t.node_count, each)))[:MOST_REPLACEMENTS]:
        yield from (t.substitute(form, dict(zip(names, values, strict=True))) for form in forms)


def _held(name: str, bounds: list[Expr]) -> Iterator[Node]:
    """What may stand for a parameter, so that one case's formula serves beyond the bounds of that case."""
    for x in (t.Name(name), t.Call("abs", (t.Name(name),))):
        yield x
        yield from (each for each in _envelopes([x, *map(as_tree, bounds)]) if name in t.names(each))


def _times(sign: Node, size: Node) -> Node:
    if isinstance(size, t.Negative):
        return t.Negative(_times(sign, size.of))
    return sign if size == t.ONE else t.Product((size, sign) if isinstance(size, t.Number) else (sign, size))


def _envelopes(pieces: list[Node]) -> Iterator[Node]:
    """The largest or the least of some of them, one that is clipped between two others, and the middle one of three."""
    is_few = len(pieces) <= MOST_PIECES
    for count in range(2 if is_few else len(pieces), len(pieces) + 1):
        yield from (t.Call(name, some) for some in itertools.combinations(pieces, count) for name in ("max", "min"))
    for inner, low, high in itertools.permutations(pieces if is_few else (), 3):
        yield (clipped := t.Call("min", (t.Call("max", (inner, low)), high)))
        if [inner, low, high] == pieces:
            yield t.Call("max", (t.Call("min", (inner, low)), clipped))
