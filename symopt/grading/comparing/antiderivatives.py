"""Whether an answer is an antiderivative: by its derivative, its domain, its jumps and its constant."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from flint import arb, fmpq

from symopt.calculus.derivatives.rules import Engine
from symopt.calculus.derivatives.smoothness import may_jump
from symopt.evidence import InputError, Phrase, Refuted, Undecided, Unsettled, say
from symopt.grading.answers import Wrong
from symopt.notation import tree as t
from symopt.notation.filling import neat_throughout
from symopt.notation.from_sympy import as_tree
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Point, Uncertain, Undefined
from symopt.reals.compare import cuts, sampling, witness
from symopt.reals.compare.equality import Comparison, Equal, Where, agrees, equal
from symopt.reals.exact.polynomials import simplified

BITS = 256
NEAR = fmpq(1, 2**36)  # well beyond the error in the place of a cut
MOST_SIMPLIFIED_NODES = 200
_QUARTER_TURNS = [balls.exact(n * math.pi / 2) for n in range(-4, 5)]  # a scan misses where a wave only touches 0
MISSING_CONSTANT = say("the constant of integration is missing")
MISSING_ABS = say(
    "a logarithm needs an absolute value, since the function also has values where its argument is negative"
)


@dataclass(frozen=True)
class Integrand:
    formula: Node
    x: str
    where: Where
    names: frozenset[str]  # any other letter is a constant of integration

    def with_constants(self, answer: Node, sign: int = 1) -> Node:
        """Each gets a number of its own."""
        letters = sorted(t.names(answer) - self.names)
        return t.substitute(answer, {name: t.number(sign * (2 * n + 3)) for n, name in enumerate(letters)})

    def slope(self, answer: Node) -> Node:
        return neat_throughout(Engine(self.x).derive(answer))

    def places(self, answer: Node) -> tuple[list[Point], list[Point]]:
        """Points of each piece of the line, and those at which the answer may change its branch."""
        trees = (answer, self.formula, *self.where.conditions)
        formulas = list(dict.fromkeys(cut for tree in trees for cut in cuts.cut_formulas(tree)))
        bases = list(sampling.base_points(sorted({self.x}.union(*map(t.names, trees)))))
        for base in (*bases, *sampling.far_points(bases[0])):
            with balls.precision(128):
                pieces, ends = sampling.pieces_along(self.x, base, formulas, [], with_turns=False)
                if inside := [point for piece in pieces for point in piece if self._is_inside(point)]:
                    return inside, [*ends, *({**base, self.x: x} for x in _QUARTER_TURNS)]
        raise Unsettled("no point was found at which the function is defined")

    def height(self, point: Point) -> arb:
        if not all(balls.tester(condition)(point) for condition in self.where.conditions):
            raise Undefined
        return arb(balls.evaluator(self.formula)(point))

    def _is_inside(self, point: Point) -> bool:
        with balls.precision(BITS), suppress(ArithmeticError):
            return self.height(point).is_finite()
        return False


def compare(answer: Node, expected: Node, f: Integrand, needs_constant: bool, explain: bool) -> Comparison:
    """With the antiderivatives of what `expected` is one of."""
    slope, should = f.slope(answer), _slope_of_key(expected, f)
    particular = next((each for each in (f.with_constants(answer, s) for s in (1, -1)) if not _gap(each, f)), None)
    guard = answer if t.names(slope) - f.names else particular or f.with_constants(answer)
    found = equal(slope, should, replace(f.where, defined=(*f.where.defined, guard)), explain)
    if isinstance(found, Refuted):
        return _wrong_slope(slope, found) if explain else found
    faults = [_without_value(f.with_constants(answer), f)] if particular is None else []
    if isinstance(found, Undecided) and not faults:
        return found
    if at := particular and jump(particular, f):
        fault = say("its derivative is right, but it jumps #1although the function is continuous there", at)
        faults.append(Wrong(witness=fault, hint=fault, codes=("jump",)))
    if needs_constant and not (t.names(answer) - f.names and (faults or _has_constant(answer, f))):
        faults.append(Wrong(witness=MISSING_CONSTANT, hint=MISSING_CONSTANT, codes=("missing-constant",)))
    if [fault.codes for fault in faults] == [("jump",)] and not may_jump(to_sympy(answer)):
        # Made of continuous functions, it can jump only where it has no value.
        return Undecided(reason=say("its derivative is right, but it has no value #1and jumps: instructors differ", at))
    if faults:
        return replace(faults[0], codes=tuple(code for fault in faults for code in fault.codes))
    assert isinstance(found, Equal)
    return replace(found, claim=say("its derivative is the function"))


@lru_cache(maxsize=256)
def _slope_of_key(expected: Node, f: Integrand) -> Node:
    slope = f.slope(expected)
    return f.formula if agrees(slope, f.formula, f.where) else slope


def _wrong_slope(slope: Node, found: Refuted) -> Wrong:
    if t.node_count(slope) <= MOST_SIMPLIFIED_NODES:
        with suppress(InputError):  # SymPy makes something complex of it
            slope = as_tree(simplified(to_sympy(slope)))
    fault = say("the derivative of your answer is #1, which is not the function: #2", slope, found.witness)
    return Wrong(witness=fault, hint=fault)


def _gap(answer: Node, f: Integrand) -> bool:
    """Whether there is an interval on which the function has values and the answer has none."""
    return isinstance(equal(t.Product((t.ZERO, answer)), t.ZERO, f.where, explain=False), Refuted)


def _with_absolute_values(node: Node) -> Node:
    node = t.map_children(node, _with_absolute_values)
    is_logarithm = isinstance(node, t.Call) and node.name == "ln"
    return t.Call("ln", (t.Call("abs", node.parts),)) if is_logarithm else node


def _without_value(answer: Node, f: Integrand) -> Wrong:
    fault = say("yours has no real value on an interval where the function is continuous")
    mended = _with_absolute_values(answer)
    if not _gap(mended, f) and agrees(f.slope(mended), f.formula, f.where):
        return Wrong(witness=fault, hint=MISSING_ABS, codes=("missing-abs",))
    return Wrong(witness=fault, hint=fault)


def jump(answer: Node, f: Integrand) -> Phrase | None:
    """Where it changes by more than the function's size allows. A gap that could be filled is no jump."""
    if not cuts.cut_formulas(answer):
        return None
    value = balls.evaluator(answer)
    for point in sorted(f.places(answer)[1], key=lambda point: abs(point[f.x])):
        sides = [{**point, f.x: point[f.x] + step} for step in (-NEAR, NEAR)]
        with balls.precision(BITS), suppress(Undefined, Uncertain):
            rise = abs(arb(value(sides[1]) - value(sides[0])))
            if rise > 1e-7 and rise > 4 * NEAR * _size_around(point, sides, f):
                return witness.at(point)
    return None


def _size_around(point: Point, sides: Sequence[Point], f: Integrand) -> arb:
    """Raises `Undefined` unless the function is continuous there."""
    with suppress(Uncertain):
        return abs(f.height({**point, f.x: arb(point[f.x], NEAR)})).upper()
    middle = f.height(point)
    if not all(abs(f.height(side) - middle) < 1e-3 * max(1.0, float(abs(middle))) for side in sides):
        raise Undefined
    if point[f.x].height_bits() > 30:
        raise Unsettled("it may jump #1where the function is continuous", witness.at(point))
    return abs(middle).upper() + 1


def _has_constant(answer: Node, f: Integrand) -> bool:
    """False if its letters cancel. Raises `Unsettled` unless they can add any number, as ln(C) can and C^2 cannot."""
    letters = sorted(t.names(answer) - f.names)
    if any(t.rational(neat_throughout(Engine(letter).derive(answer))) for letter in letters):
        return True
    points = f.places(f.with_constants(answer))[0]
    near = list(_values(answer, points[0], letters, (1, 2, -3, -5)))
    if near and all(each.overlaps(near[0]) for each in near):
        return False
    sizes = [sign * arb(2) ** power for sign in (1, -1) for power in (10**5, -(10**5))]
    far = list(_values(answer, points[0], letters, sizes))
    if near and any(each > near[0] + 100 for each in far) and any(each < near[0] - 100 for each in far):
        return True
    raise Unsettled("it is an antiderivative, but its constant may not take every value")


def _values(answer: Node, point: Point, letters: list[str], sizes: Iterable[arb | int]) -> Iterator[arb]:
    value = balls.evaluator(answer)
    for size in sizes:
        found = None
        with balls.precision(BITS), suppress(ArithmeticError):
            found = arb(value({**point, **{name: arb(size) * (n + 1) for n, name in enumerate(letters)}}))
        if found is not None:
            yield found
