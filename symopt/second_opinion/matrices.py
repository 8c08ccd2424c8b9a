"""Claims about a function in letters. Each is attacked on instances of several sizes.

Derivatives are held against differences. For the rest, an instance is written out, and meets the claims about one
function of a few numbers.
"""

from __future__ import annotations

import itertools
import operator
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from flint import arb, fmpq

from symopt.evidence import Phrase, Unsettled, say
from symopt.grading.answers import Places
from symopt.notation import tree as t
from symopt.notation.matrices.dimensions import NUMBER, Misfit, Shape
from symopt.notation.matrices.model import Model
from symopt.notation.matrices.properties import SEMIDEFINITE, SYMMETRIC
from symopt.notation.prose import plain
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Uncertain, Undefined, Value
from symopt.reals.instances import each_case, instances
from symopt.reals.matrix_entries import WrittenOut
from symopt.reals.matrix_values import Grid, Instance, as_tree, differ, entries, entrywise, transposed
from symopt.second_opinion import claims
from symopt.second_opinion.curvature import Curved
from symopt.second_opinion.optima import Infimum
from symopt.second_opinion.posed import Posed

STEP = fmpq(1, 2**64)
TOLERANCE = 1e-15  # relative, and far above the error of a central difference
SEED = 1  # so that the instances are not those on which answers are marked
TRIED, WRITTEN_OUT = 5, 3  # instances


@dataclass(frozen=True)
class ClaimInLetters:
    model: Model

    @property
    def count(self) -> int:
        return TRIED

    @property
    def tried(self) -> list[Instance]:
        return instances(self.model, self.count, SEED)

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        """`Undefined` may escape only from one of the claim's own formulas."""
        raise NotImplementedError

    def refutation(self) -> Phrase | None:
        for instance in self.tried:
            try:
                with balls.precision(claims.BITS):
                    found = next(self.objections(instance), None)
            except Misfit as error:
                found = say("#1", str(error))
            except Undefined:
                found = say("the key has no value") if self._is_general(instance) else None
            except (Uncertain, Unsettled):
                continue
            if found:
                sizes = ", ".join(f"{name} = {size}" for name, size in instance.sizes.items())
                claims.LOG.error(claims.WRONG_KEY, plain(self.model.tree), plain(found))
                return say("on an instance with #1, #2", sizes or "these sizes", found)
        return None

    def _is_general(self, instance: Instance) -> bool:
        """Among small whole numbers, a denominator may well be 0."""
        return instance is not instances(self.model, self.count, SEED)[0]

    def _checked(self, tree: Node, shape: Shape) -> Node:
        found = self.model.dimensions.shaped(self.model.expanded(tree), shape)
        if found.shape != shape and t.rational(tree) != 0:
            raise Misfit(f"the key has the wrong shape: {found}")
        return found.node

    def _direction(self, name: str, instance: Instance, seed: int) -> Grid:
        dice = random.Random(seed)
        grid = [[fmpq(dice.randint(1, 99) * dice.choice((1, -1)), 64) for _ in row] for row in instance.values[name]]
        return entrywise(operator.add, [grid, transposed(grid)]) if self.model.has(name, SYMMETRIC) else grid

    def _slope(self, instance: Instance, moves: Sequence[tuple[str, Grid]]) -> Value:
        """The derivative along each move in turn. Raises `Uncertain` at a kink, and at the domain's edge."""
        if not moves:
            try:
                return instance.value(self.model.tree)[0][0]
            except Undefined:
                raise Uncertain from None
        (name, direction), *rest = moves
        behind, here, ahead = (self._slope(_moved(instance, name, direction, n * STEP), rest) for n in (-1, 0, 1))
        if not abs(arb(ahead - 2 * here + behind)) < (1 + abs(arb(here))) * STEP * 1e-8:
            raise Uncertain
        return (ahead - behind) / (2 * STEP)


def _moved(instance: Instance, name: str, direction: Grid, step: Value) -> Instance:
    return instance.having({name: entrywise(lambda x, v: x + step * v, [instance.values[name], direction])})


def _paired(left: Grid, right: Grid) -> Value:
    return sum(entries(entrywise(operator.mul, [left, right])))


def _against(claimed: Value, measured: Value, what: str) -> Iterator[Phrase]:
    if abs(arb(claimed - measured)) > TOLERANCE * (1 + abs(arb(measured))):
        yield say("#1 is #2, and the key gives #3", what, as_tree([[arb(measured)]]), as_tree([[arb(claimed)]]))


@dataclass(frozen=True)
class Gradient(ClaimInLetters):
    """It has the shape of the letter that it is taken by."""

    by: str
    tree: Node

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        tree, direction = self._checked(self.tree, self.model.letters[self.by]), self._direction(self.by, instance, 0)
        slope = self._slope(instance, [(self.by, direction)])
        yield from _against(_paired(instance.value(tree), direction), slope, "the slope in a random direction")


@dataclass(frozen=True)
class Hessian(ClaimInLetters):
    """By a vector or a number, for its rows; and `then` by the same or another, for its columns."""

    by: str
    tree: Node
    then: str | None = None

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        names = (self.by, self.then or self.by)
        tree = self._checked(self.tree, Shape(*(self.model.letters[name].rows for name in names)))
        moves = [(name, self._direction(name, instance, seed)) for seed, name in enumerate(names)]
        bend, both = self._slope(instance, moves), instance.product(moves[0][1], transposed(moves[1][1]))
        yield from _against(_paired(instance.value(tree), both), bend, "the curvature in two random directions")


@dataclass(frozen=True)
class Step(ClaimInLetters):
    """The next iterate of descent, or of Newton's method, in terms of the one variable."""

    tree: Node
    rate: Node
    newton: bool = False

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        name = self.model.variables[0]
        along = (name, self._direction(name, instance, 0))
        instance = instance.having({each: [[fmpq(3, 7)]] for each in t.names(self.rate) - self.model.names})
        slope = self._slope(instance, [along]) * instance.value(self._checked(self.rate, NUMBER))[0][0]
        following = instance.value(self._checked(self.tree, self.model.letters[name]))
        back = entrywise(operator.sub, [instance.values[name], following])
        if not self.newton:
            yield from _against(_paired(back, along[1]), slope, "the step, in a random direction,")
        elif (size := max(abs(arb(each)).mid() for each in entries(back))) > 0:
            bend = self._slope(instance, [(name, entrywise(lambda each: each / size, [back])), along])
            yield from _against(bend * size, slope, "the gradient, which the Hessian must make of the step,")


@dataclass(frozen=True)
class BestStep(ClaimInLetters):
    """After a step of this size against the direction, the function is level along it."""

    direction: Node
    size: Node

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        name = self.model.variables[0]
        along = instance.value(self._checked(self.direction, self.model.letters[name]))
        there = _moved(instance, name, along, -instance.value(self._checked(self.size, NUMBER))[0][0])
        before, after = (self._slope(each, [(name, along)]) for each in (instance, there))
        yield from _against(before, before - after, "the fall in the slope along the step")


@dataclass(frozen=True)
class Level(ClaimInLetters):
    """A stationary point, with a formula for each variable. With a `side`, a local minimum (1) or maximum (-1)."""

    point: tuple[Node, ...]
    side: int = 0

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        model, pairs = self.model, zip(self.model.variables, self.point, strict=True)
        found = {name: instance.value(self._checked(tree, model.letters[name])) for name, tree in pairs}
        there = instance.having(
            {name: entrywise(lambda x, _: x, [found[name], instance.values[name]]) for name in found}
        )
        for name, seed in itertools.product(model.variables, range(3)):
            move = (name, self._direction(name, instance, seed))
            yield from _against(fmpq(0), self._slope(there, [move]), "the slope in a random direction")
            if self.side and arb(self.side * self._slope(there, [move, move])) < -TOLERANCE:
                yield say("the function bends the other way in a random direction")


@dataclass(frozen=True)
class Same(ClaimInLetters):
    """Wherever both have a value."""

    left: Node
    right: Node

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        left, shape = self.model.dimensions.shaped(self.model.expanded(self.left))
        right = self.model.expanded(self.right) if t.rational(left) == 0 else self._checked(self.right, shape)
        try:
            if differ(instance.value(left), instance.value(right)):
                yield say("#1 is not #2", self.left, self.right)
        except Undefined:
            return


@dataclass(frozen=True)
class _WrittenOutClaim(ClaimInLetters):
    @property
    def count(self) -> int:
        return WRITTEN_OUT

    def _posed(self, instance: Instance) -> tuple[WrittenOut, Posed]:
        model = self.model
        letters = {name: self._coordinates(name, instance.values[name]) for name in model.variables}
        written = WrittenOut.of(instance, letters)
        bounds = [each for each in (*model.domain, *model.assumptions) if t.names(each) & letters.keys()]
        cases = [(case, each) for each in bounds for case in each_case(model, each, written)]
        conditions = [case.conditions(each) for case, each in cases if isinstance(case, WrittenOut)]
        for name in (name for name in letters if model.has(name, SEMIDEFINITE)):
            corners = ([row[:n] for row in letters[name][:n]] for n in range(1, len(letters[name]) + 1))
            conditions += [t.Relation((written.determinant(each), t.ZERO), (">",)) for each in corners]
        variables = tuple(dict.fromkeys(each.name for grid in letters.values() for each in entries(grid)))
        relations = tuple(each for condition in conditions for each in _conjuncts(condition))
        return written, Posed(written.value(model.tree)[0][0], variables, relations)

    def _coordinates(self, name: str, like: Grid) -> Grid:
        places = [[(i + 1, j + 1) for j in range(len(row))] for i, row in enumerate(like)]
        order = sorted if self.model.has(name, SYMMETRIC) else list
        return [[t.Name("{}_{}x{}".format(name, *order(place))) for place in row] for row in places]


def _conjuncts(condition: Node) -> list[Node]:
    if isinstance(condition, t.Joined) and (condition.by == "and" or len(condition.items) == 1):
        return [each for item in condition.items for each in _conjuncts(item)]
    return [condition]


@dataclass(frozen=True)
class Optimum(_WrittenOutClaim):
    """A point, with a formula for each variable, at which the optimum is reached; its value; or both."""

    maximize: bool
    point: tuple[Node, ...] | None
    value: Node | None = None
    is_unique: bool = True

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        model, (written, posed), place = self.model, self._posed(instance), dict[str, Node]()
        for name, tree in zip(model.variables, self.point or (), strict=False):
            pairs = entrywise(lambda *pair: pair, [written.values[name], written.value(self._at(tree, name))])
            place |= {coordinate.name: each for coordinate, each in entries(pairs)}
        best = (
            written.value(self._checked(self.value, NUMBER))[0][0] if self.value else t.substitute(posed.formula, place)
        )
        places = Places(
            (tuple(place[name] for name in posed.variables),) if place else (), has_more=not (place and self.is_unique)
        )
        if found := claims.counterexample(Infimum(posed, -1 if self.maximize else 1, best, places)):
            yield found

    def _at(self, tree: Node, name: str) -> Node:
        return self._checked(tree, self.model.letters[name])


@dataclass(frozen=True)
class Curvature(_WrittenOutClaim):
    word: str  # convex, concave or both
    is_strict: bool = False

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        for sign in {"convex": [1], "concave": [-1], "both": [1, -1]}[self.word]:
            if found := claims.counterexample(Curved(self._posed(instance)[1], sign, self.is_strict)):
                yield found


@dataclass(frozen=True)
class Bent(_WrittenOutClaim):
    """Halfway between the ends, the function is above its chord (1), and so not convex; or below it (-1)."""

    ends: tuple[Instance, Instance]
    sign: int

    @property
    def tried(self) -> list[Instance]:
        return [self.ends[0]]

    def objections(self, instance: Instance) -> Iterator[Phrase]:
        (written, posed), far, values = self._posed(instance), self.ends[1], []
        flat = ([e for name in self.model.variables for e in entries(x.values[name])] for x in (written, instance, far))
        spans = [*zip(*flat, strict=True)]
        for share in (fmpq(0), fmpq(1, 2), fmpq(1)):
            there = Instance({}, {each.name: [[start + share * (end - start)]] for each, start, end in spans})
            if not all(map(there.holds, posed.conditions)):
                yield say("the chord leaves the domain")
            values.append(there.value(posed.formula)[0][0])
        if balls.sign_of(2 * values[1] - values[0] - values[2]) != self.sign:
            yield say("the function is not on that side of the chord")
