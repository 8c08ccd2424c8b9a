"""Whether an answer equals a key wherever the key is defined, removable gaps aside.

A difference is always proved, at a point. Equality is proved where it is an algebraic identity;
otherwise it rests on agreement to high precision on every piece, and the result says so.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum, auto
from functools import partial

from flint import arb, fmpq

from symopt.caching import cached_property
from symopt.evidence import Proved, Refuted, Undecided, say
from symopt.notation import tree as t
from symopt.notation.input_limits import check_size
from symopt.notation.names import natural_key
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Point, Uncertain, Undefined
from symopt.reals.compare import crossings, cuts, sampling, witness
from symopt.reals.compare.identity import has_zeros_among, identical
from symopt.reals.domains import listed_values

GLANCE_BITS = 128
SHOWN_BITS = 64
AGREEING_BITS = 160  # beyond the smallest term and the size of the literals
MOST_BITS = 12_000
MOST_EVALUATED_NODES = 300_000
MOST_LISTED_VALUES = 12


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
_Term = tuple[balls.Evaluator, int]  # and how often it counts


class _Seen(IntEnum):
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
    if (found := _at_listed_exponents(answer, key, where, explain)) is not None:
        return found
    pair = _Pair(answer, key, where, explain)
    glance = pair.glance()
    if isinstance(glance, Refuted):
        return glance
    is_identity = identical(answer, key)
    needs_no_survey = is_identity and not pair.own_cuts
    if needs_no_survey and glance is _Seen.CLOSE:
        return IDENTICAL
    base = next(sampling.base_points(pair.names))
    first = pair.look(base)
    if first in (_Seen.DIFFER, _Seen.GAP):
        return pair.refuted(base)
    return IDENTICAL if needs_no_survey and first is not _Seen.UNCERTAIN else pair.survey(is_identity)


def _at_listed_exponents(answer: Node, key: Node, where: Where, explain: bool) -> Equal | Refuted | None:
    """For `n in {2, 3}`, a power such as x^(n - 1) has values at negative x, which show once n is put in."""
    listed = {name: each for name, each in listed_values(where.conditions).items() if not any(map(t.names, each))}
    powers = (node for tree in (answer, key) for node in t.walk(tree) if isinstance(node, t.Power)) if listed else ()
    name = min({name for power in powers for name in t.names(power.exponent) if name in listed}, default=None)
    if name is None:
        return None
    proofs = []
    for value in listed[name][:MOST_LISTED_VALUES]:
        put_in = partial(t.substitute, values={name: value})
        there = Where(tuple(map(put_in, where.conditions)), tuple(map(put_in, where.defined)))
        found = equal(put_in(answer), put_in(key), there, explain)
        if isinstance(found, Refuted):
            return replace(found, witness=say("for $#1 = #2$, #3", t.Name(name), value, found.witness))
        if isinstance(found, Equal):
            proofs.append(found)
    return min(proofs, key=lambda proof: proof.exact) if len(proofs) == len(listed[name]) else None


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
        self.answer, self.key, self.where, self.explain = answer, key, where, explain
        self.trees = (answer, key, *where.conditions, *where.defined)
        nodes = list(self.trees)
        for node in nodes:  # grows as it goes
            nodes += node.parts
        self.names = list({node.name for node in nodes if type(node) is t.Name})
        if len(self.names) > 1:
            self.names.sort(key=natural_key)
        self.looks_left = MOST_EVALUATED_NODES // len(nodes)
        self.tests = list(map(balls.tester, where.conditions))
        self.guards = list(map(balls.evaluator, where.defined))

    def _is_meant(self, point: Point) -> bool:
        for test in self.tests:
            if not test(point):
                return False
        for guard in self.guards:
            guard(point)
        return True

    def _small_point(self, first: int) -> Point:
        return {name: fmpq(n) for n, name in enumerate(self.names, first)}

    def glance(self) -> Refuted | _Seen:
        """At the simplest point, where most wrong answers show. `CLOSE` says only that both have a value there."""
        point, of_key, of_answer = self._small_point(1), balls.evaluator(self.key), balls.evaluator(self.answer)
        try:
            with balls.precision(GLANCE_BITS):
                if not self._is_meant(point):
                    return _Seen.OUTSIDE
                should, yours = of_key(point), of_answer(point)
        except ArithmeticError:
            return _Seen.UNCERTAIN
        are_apart = yours != should  # balls that overlap are neither equal nor unequal
        if not are_apart:
            return _Seen.CLOSE
        if not self.explain:
            return DIFFERENT
        if balls.is_accurate(yours, SHOWN_BITS) and balls.is_accurate(should, SHOWN_BITS):
            return witness.of_values(yours, should, point)
        return self.refuted(point)

    @cached_property
    def own_cuts(self) -> list[Node]:
        return cuts.cut_formulas(self.answer)

    @cached_property
    def _given_cuts(self) -> list[Node]:
        return [cut for tree in self.trees[1:] for cut in cuts.cut_formulas(tree)]

    @cached_property
    def _terms(self) -> tuple[list[_Term], list[_Term]]:
        """Of answer minus key: the key's, and the rest. A shared one cancels, so a tiny remainder shows."""
        yours, keys = list(_signed_terms(self.answer, 1)), list(_signed_terms(self.key, -1))
        counts: dict[Node, int] = {}
        for term, sign in yours + keys:
            counts[term] = counts.get(term, 0) + sign
        of_key = [(balls.evaluator(term), counts.pop(term, 0)) for term, _ in keys]
        return of_key, [(balls.evaluator(term), count) for term, count in counts.items()]

    @cached_property
    def needed_bits(self) -> int:
        return AGREEING_BITS + int(4 * check_size(self.answer))

    def look(self, point: Point, exactly: bool = False, insist: bool = True) -> _Seen:
        self.looks_left -= 1
        bits = min(self.needed_bits + 96, MOST_BITS)
        while True:
            with balls.precision(bits):
                seen = self._look(point if exactly else {name: arb(value) for name, value in point.items()})
            if not insist or seen not in (_Seen.CLOSE, _Seen.UNCERTAIN) or bits >= MOST_BITS:
                return seen
            bits = min(4 * bits, MOST_BITS)
            self.looks_left -= bits // 100

    def _look(self, point: Point) -> _Seen:
        undefined, (key_terms, own_terms) = _Seen.OUTSIDE, self._terms
        try:
            if not self._is_meant(point):
                return undefined
            values = [value(point) * count for value, count in key_terms]
            undefined = _Seen.GAP
            values += [value(point) * count for value, count in own_terms]
        except Undefined:
            return undefined
        except Uncertain:
            return _Seen.UNCERTAIN
        gap = sum(values[1:], values[0])
        if gap == 0:
            return _Seen.AGREE
        if gap != 0:
            return _Seen.DIFFER
        sizes = [arb(value).abs_lower() for value in values if value != 0]
        is_tight = gap.rad() * (1 << (self.needed_bits + self._hidden_bits(point))) < min([arb(1), *sizes])
        return _Seen.AGREE if is_tight else _Seen.CLOSE

    @cached_property
    def _logarithms(self) -> list[balls.Evaluator]:
        return [balls.evaluator(each) for tree in self.trees[:2] for each in set(cuts.logarithmic_sizes(tree))]

    def _hidden_bits(self, point: Point) -> int:
        """Enough to show the cube of the smallest exponential, since tanh(1000) - 1 looks like 0 with fewer."""
        largest = 0.0
        for logarithm in self._logarithms:
            try:
                largest = max(largest, float(arb(logarithm(point)).abs_upper()))
            except (Undefined, Uncertain):
                continue
        return int(min(3 * largest / math.log(2), MOST_BITS))

    def survey(self, is_identity: bool) -> Comparison:
        settled = (_Seen.AGREE, _Seen.CLOSE) if is_identity else (_Seen.AGREE,)
        agreed, doubt = False, None
        for piece, is_cut in self._pieces():
            seen: set[_Seen] = set()
            for point in piece:
                insist = not is_cut and not is_identity and _Seen.AGREE not in seen
                seen.add(here := self.look(point, exactly=is_cut, insist=insist))
                if here is _Seen.DIFFER or (here is _Seen.GAP and not is_cut):
                    return self.refuted(point)
                if self.looks_left < 0:
                    return Undecided(reason=say("the comparison needs more work than its limit allows"))
            agreed = agreed or not seen.isdisjoint(settled)
            if is_cut and _Seen.GAP in seen and self._may_jump:
                doubt = say("the answer has no value #1, where the key may jump", witness.at(piece[0]))
            elif not is_cut and seen.isdisjoint(settled) and seen != {_Seen.OUTSIDE}:
                doubt = say("the two could not be compared precisely enough #1", witness.at(piece[0]))
        if not is_identity and any(map(_has_point_case, self.trees[:2])):
            doubt = say("a case that holds at single irrational points could not be compared")
        if not is_identity and (switch := self._unseen_switch()):
            doubt = say("the two agree where they were tried, but may differ where #1 changes its sign", switch)
        if doubt or not agreed:
            return Undecided(reason=doubt or say("no point was found at which the key is defined"))
        return IDENTICAL if is_identity else AGREEING

    def _unseen_switch(self) -> Node | None:
        """One that only the answer has, and whose zeros only a search can find. A spike could hide there."""
        base = next(sampling.base_points(self.names))
        for formula, order in cuts.switches(self.answer):
            is_sought = t.names(formula) and not crossings.finds_every_zero(formula, base)
            if is_sought and not has_zeros_among(formula, self._given_cuts, order):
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
        formulas = list(dict.fromkeys(self.own_cuts + self._given_cuts))
        peaks = cuts.exponents(self.answer) + cuts.exponents(self.key)
        if not formulas:
            yield [*bases[:3], *sampling.far_points(bases[0])], False
        used = set[str]().union(*map(t.names, formulas + peaks))
        if moving := [name for name in self.names if name in used]:
            yield from self._stacked(bases[0], moving, formulas, peaks)

    def _stacked(
        self, base: Point, moving: list[str], formulas: list[Node], peaks: list[Node]
    ) -> Iterator[tuple[list[Point], bool]]:
        """Cuts along one variable, and then along the others from each piece and each cut."""
        with balls.precision(128):
            pieces, ends = sampling.pieces_along(moving[0], base, formulas, peaks, with_turns=len(moving) > 1)
        if len(moving) == 1:
            yield from ((piece, False) for piece in pieces)
            yield from (([end], True) for end in ends)
            return
        tested = zip(self.tests, self.where.conditions, strict=True)
        own = [test for test, condition in tested if t.names(condition) == {moving[0]}]
        starts, kept = [piece[0] for piece in pieces], 2
        if len(moving) == 2:  # a plane leaves time for points far out
            starts, kept = [*starts, pieces[0][2], pieces[-1][2]], 3
        for start in starts + ends:
            if all(_may_hold(test, start) for test in own):
                for piece, is_cut in self._stacked(start, moving[1:], formulas, peaks):
                    yield piece[:kept], is_cut or any(start is end for end in ends)

    def refuted(self, point: Point) -> Refuted:
        if not self.explain:
            return DIFFERENT
        bits = min(self.needed_bits, MOST_BITS // 2) // 3
        return witness.of_formulas(self.answer, self.key, self._simplest_witness(point) if point else point, bits)

    def _simplest_witness(self, found: Point) -> Point:
        nearby = (
            {name: balls.exact(round(balls.fraction(x), digits)) for name, x in found.items()} for digits in (0, 1, 3)
        )
        for point in itertools.chain(map(self._small_point, (1, 2)), nearby):
            seen = self.look(point, exactly=True, insist=False)
            if seen is _Seen.DIFFER or (seen is _Seen.GAP and self._is_gap(found) and self._is_wide_gap(point)):
                return point
        return found

    def _is_gap(self, point: Point) -> bool:
        return self.look(point, insist=False) is _Seen.GAP

    def _is_wide_gap(self, point: Point) -> bool:
        return self._is_gap({name: x + fmpq(1, 1024) for name, x in point.items()})


def _has_point_case(tree: Node) -> bool:
    cases = [node for node in t.walk(tree) if isinstance(node, t.Cases)]
    if not cases:
        return False
    conditions = (each for node in cases for condition in node.conditions for each in t.walk(condition))
    equations = (each for each in conditions if isinstance(each, t.Relation) and each.signs[0] in ("=", "!="))
    return any(isinstance(node, t.Root | t.Power | t.Call | t.Constant) for each in equations for node in t.walk(each))


def _may_hold(test: balls.Test, point: Point) -> bool:
    try:
        return test(point)
    except ArithmeticError:
        return True
