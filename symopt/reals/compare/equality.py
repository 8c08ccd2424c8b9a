"""Whether an answer equals a key wherever the key is defined, removable gaps aside.

A difference is always proved, at a point. Equality is proved where it is an algebraic identity;
otherwise it rests on agreement to high precision on every piece, and the result says so.
"""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto

from flint import arb, fmpq

from symopt.caching import cached_property
from symopt.evidence import Phrase, Proved, Refuted, Undecided, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.input_limits import check_size
from symopt.notation.names import natural_key
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Point, Uncertain, Undefined, Value
from symopt.reals.compare import sampling
from symopt.reals.compare.identity import has_zeros_among, identical

AGREEING_BITS = 160  # beyond the smallest term and the size of the literals
MOST_BITS = 12_000
MOST_EVALUATED_NODES = 300_000


@dataclass(frozen=True, kw_only=True)
class Equal(Proved):
    exact: bool  # False when it rests on agreement


@dataclass(frozen=True)
class Where:
    """The points at which a key is meant."""

    conditions: tuple[Node, ...] = ()
    defined: tuple[Node, ...] = ()  # formulas that must have a value, such as the function behind a derivative


ANYWHERE = Where()
IDENTICAL = Equal(claim=say("the two are identical"), exact=True)
AGREEING = Equal(claim=say("the two agree to high precision on every piece of the domain"), exact=False)
DIFFERENT = Refuted(witness=say("the two differ"))
Comparison = Equal | Refuted | Undecided


class _Seen(Enum):
    OUTSIDE = auto()
    AGREE = auto()
    CLOSE = auto()  # no difference shows, but one could hide in the rounding
    UNCERTAIN = auto()
    DIFFER = auto()
    GAP = auto()  # the key has a value and the answer has none


def agrees(answer: Node, key: Node, where: Where = ANYWHERE) -> bool:
    return isinstance(equal(answer, key, where, explain=False), Equal)


def equal(answer: Node, key: Node, where: Where = ANYWHERE, explain: bool = True) -> Comparison:
    """Without `explain`, no time is spent on writing the witness down."""
    if answer == key:
        return IDENTICAL
    if not explain and (yours := t.rational(answer)) is not None and (keys := t.rational(key)) is not None:
        return IDENTICAL if yours == keys else DIFFERENT
    pair = _Pair(answer, key, where, explain)
    base = next(sampling.base_points(pair.names))
    first = pair.look(base)
    if first in (_Seen.DIFFER, _Seen.GAP):
        return pair.refuted(base)
    is_identity = identical(answer, key)
    if is_identity and first is not _Seen.UNCERTAIN and not any(sampling.cut_formulas(answer)):
        return IDENTICAL
    return pair.survey(is_identity)


def _signed_terms(node: Node, sign: int) -> Iterator[tuple[Node, int]]:
    if isinstance(node, t.Negative):
        yield from _signed_terms(node.of, -sign)
    elif isinstance(node, t.Sum):
        for term in node.terms:
            yield from _signed_terms(term, sign)
    else:
        yield node, sign


class _Pair:
    def __init__(self, answer: Node, key: Node, where: Where, explain: bool) -> None:
        self.answer, self.key, self.explain = answer, key, explain
        self.trees = (answer, key, *where.conditions, *where.defined)
        nodes = [node for tree in self.trees for node in t.walk(tree)]
        self.names = sorted({node.name for node in nodes if isinstance(node, t.Name)}, key=natural_key)
        self.looks_left = MOST_EVALUATED_NODES // len(nodes)
        self.tests = [balls.tester(condition) for condition in where.conditions]
        self.tested = [t.names(condition) for condition in where.conditions]
        self.guards = [balls.evaluator(formula) for formula in where.defined]
        yours, keys = list(_signed_terms(answer, 1)), list(_signed_terms(key, -1))
        counts: Counter[Node] = Counter()
        for term, sign in yours + keys:
            counts[term] += sign
        # A term that both sides share cancels exactly, so a tiny remainder still shows.
        self.key_terms = [(balls.evaluator(term), counts.pop(term, 0)) for term, _ in keys]
        self.own_terms = [(balls.evaluator(term), count) for term, count in counts.items()]

    @cached_property
    def needed_bits(self) -> int:
        return AGREEING_BITS + int(4 * check_size(self.answer))

    def look(self, point: Point, exactly: bool = False, insist: bool = True) -> _Seen:
        self.looks_left -= 1
        bits = min(self.needed_bits + 96, MOST_BITS)
        while True:
            with balls.precision(bits):
                seen = self._look(point if exactly else {name: arb(value) for name, value in point.items()})
            if seen not in (_Seen.CLOSE, _Seen.UNCERTAIN) or not insist or bits >= MOST_BITS:
                return seen
            bits = min(4 * bits, MOST_BITS)
            self.looks_left -= bits // 100

    def _look(self, point: Point) -> _Seen:
        undefined = _Seen.OUTSIDE
        try:
            if not all(test(point) for test in self.tests):
                return undefined
            for guard in self.guards:
                guard(point)
            values = [value(point) * count for value, count in self.key_terms]
            undefined = _Seen.GAP
            values += [value(point) * count for value, count in self.own_terms]
        except Undefined:
            return undefined
        except Uncertain:
            return _Seen.UNCERTAIN
        gap = sum(values[1:], values[0])
        if gap == 0:
            return _Seen.AGREE
        if gap != 0:
            return _Seen.DIFFER
        sizes = [abs(arb(value)).lower() for value in values if value != 0]
        is_tight = gap.rad() * (1 << (self.needed_bits + self._hidden_bits(point))) < min([arb(1), *sizes])
        return _Seen.AGREE if is_tight else _Seen.CLOSE

    @cached_property
    def _logarithms(self) -> list[balls.Evaluator]:
        return [balls.evaluator(each) for tree in self.trees[:2] for each in set(sampling.logarithmic_sizes(tree))]

    def _hidden_bits(self, point: Point) -> int:
        """Enough to show the cube of the smallest exponential, since tanh(1000) - 1 looks like 0 with fewer."""
        largest = 0.0
        for logarithm in self._logarithms:
            with suppress(Undefined, Uncertain):
                largest = max(largest, float(abs(arb(logarithm(point))).upper()))
        return int(min(3 * largest / math.log(2), MOST_BITS))

    def survey(self, is_identity: bool) -> Comparison:
        settled = (_Seen.AGREE, _Seen.CLOSE) if is_identity else (_Seen.AGREE,)
        agreed, doubt = False, None
        for piece, is_cut in self._pieces():
            seen: set[_Seen] = set()
            for point in piece:
                insist = not is_cut and not is_identity and _Seen.AGREE not in seen
                seen.add(self.look(point, exactly=is_cut, insist=insist))
                if _Seen.DIFFER in seen or (_Seen.GAP in seen and not is_cut):
                    return self.refuted(point)
                if self.looks_left < 0:
                    return Undecided(reason=say("the comparison needs more work than its limit allows"))
            agreed = agreed or not seen.isdisjoint(settled)
            if is_cut and _Seen.GAP in seen and self._may_jump:
                doubt = say("the answer has no value #1, where the key may jump", _at(piece[0]))
            elif not is_cut and seen.isdisjoint(settled) and seen != {_Seen.OUTSIDE}:
                doubt = say("the two could not be compared precisely enough #1", _at(piece[0]))
        if not is_identity and any(map(_has_point_case, self.trees[:2])):
            doubt = say("a case that holds at single irrational points could not be compared")
        if not is_identity and (switch := self._unseen_switch()):
            doubt = say("the two agree where they were tried, but may differ where #1 changes its sign", switch)
        if doubt or not agreed:
            return Undecided(reason=doubt or say("no point was found at which the key is defined"))
        return IDENTICAL if is_identity else AGREEING

    def _unseen_switch(self) -> Node | None:
        """One that only the answer has, and whose zeros only a search can find. A spike could hide there."""
        base, known = next(sampling.base_points(self.names)), None
        for formula, order in sampling.switches(self.answer):
            if t.names(formula) and not sampling.finds_every_zero(formula, base):
                known = known or [cut for tree in self.trees[1:] for cut in sampling.cut_formulas(tree)]
                if not has_zeros_among(formula, known, order):
                    return formula
        return None

    @cached_property
    def _may_jump(self) -> bool:
        return any(isinstance(n, t.Cases) or (isinstance(n, t.Call) and n.name == "sign") for n in t.walk(self.key))

    def _pieces(self) -> Iterator[tuple[list[Point], bool]]:
        """Points of each piece, and whether the piece is a single cut."""
        bases = list(sampling.base_points(self.names))
        if not self.names:
            yield [{}], False
            return
        cuts = list(dict.fromkeys(cut for tree in self.trees for cut in sampling.cut_formulas(tree)))
        peaks = sampling.exponents(self.answer) + sampling.exponents(self.key)
        if not cuts:
            yield [*bases[:3], *sampling.far_points(bases[0])], False
        moving = [name for name in self.names if any(name in t.names(formula) for formula in cuts + peaks)]
        if moving:
            yield from self._stacked(bases[0], moving, cuts, peaks)

    def _stacked(
        self, base: Point, moving: list[str], cuts: list[Node], peaks: list[Node]
    ) -> Iterator[tuple[list[Point], bool]]:
        """Cuts along one variable, and then along the others from each piece and each cut."""
        with balls.precision(128):
            pieces, ends = sampling.pieces_along(moving[0], base, cuts, peaks, with_turns=len(moving) > 1)
        if len(moving) == 1:
            yield from ((piece, False) for piece in pieces)
            yield from (([end], True) for end in ends)
            return
        own = [test for test, used in zip(self.tests, self.tested, strict=True) if used == {moving[0]}]
        starts = [piece[0] for piece in pieces] + [piece[2] for piece in (pieces[0], pieces[-1]) if len(moving) == 2]
        for start in starts + ends:
            if all(_may_hold(test, start) for test in own):
                for piece, is_cut in self._stacked(start, moving[1:], cuts, peaks):
                    yield piece[: 2 + (len(moving) == 2)], is_cut or any(start is end for end in ends)

    def refuted(self, point: Point) -> Refuted:
        if not self.explain:
            return DIFFERENT
        point = self._simplest_witness(point)
        should, place = balls.enclose(self.key, point=point), _at(point)
        try:
            yours = balls.enclose(self.answer, min(self.needed_bits, MOST_BITS // 2) // 3, point)
        except Uncertain:
            return Refuted(witness=say("#1yours is not #2", place, _shown(should)))
        except Undefined:
            return Refuted(witness=say("#1yours has no real value; it should be #2", place, _shown(should)))
        if _shown(yours) == _shown(should):
            return Refuted(witness=say("#1both are about #2, but they differ in later digits", place, _shown(should)))
        return Refuted(witness=say("#1yours is #2; it should be #3", place, _shown(yours), _shown(should)))

    def _simplest_witness(self, found: Point) -> Point:
        nearby = (
            {name: balls.exact(round(balls.fraction(x), digits)) for name, x in found.items()} for digits in (0, 1, 3)
        )
        expected = self.look(found, exactly=False, insist=False) if found else None
        small = ({name: fmpq(n + i) for i, name in enumerate(found)} for n in (1, 2))
        for point in itertools.chain(small, nearby) if found else ():
            seen = self.look(point, exactly=True, insist=False)
            if seen is _Seen.DIFFER or (seen is expected is _Seen.GAP and point.keys() and self._is_wide_gap(point)):
                return point
        return found

    def _is_wide_gap(self, point: Point) -> bool:
        return self.look({name: x + fmpq(1, 1024) for name, x in point.items()}, insist=False) is _Seen.GAP


def _has_point_case(tree: Node) -> bool:
    conditions = (
        each for node in t.walk(tree) if isinstance(node, t.Cases) for c in node.conditions for each in t.walk(c)
    )
    equations = (each for each in conditions if isinstance(each, t.Relation) and each.signs[0] in ("=", "!="))
    return any(isinstance(node, t.Root | t.Power | t.Call | t.Constant) for each in equations for node in t.walk(each))


def _may_hold(test: balls.Test, point: Point) -> bool:
    try:
        return test(point)
    except ArithmeticError:
        return True


def _shown(value: Value) -> object:
    if isinstance(value, fmpq) and value.height_bits() < 30 and value.q < 10_000:
        return t.number(balls.fraction(value))
    if arb(value).rel_accuracy_bits() > 40:
        return balls.decimal(value, 10)
    return (
        "0"
        if abs(value) < 1e-100
        else f"between {balls.decimal(arb(value).lower(), 3)} and {balls.decimal(arb(value).upper(), 3)}"
    )


def _at(point: Point) -> Phrase:
    coordinates: list[object] = [maths("#1 = #2", t.Name(name), _shown(x)) for name, x in point.items()]
    return say("at #1 ", listed(coordinates, ", ")) if point else say("")
