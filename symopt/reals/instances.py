"""Exact random instances of a function in letters. They meet its assumptions, and it has a value on each."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

from flint import fmpq, fmpq_mat

from symopt.caching import cached_property
from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.matrices import properties as is_
from symopt.notation.matrices.model import Model
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Value
from symopt.reals.matrix_values import Grid, Instance, entries, links, transposed

BITS = 256
MOST_ENTRIES = 2_500  # of one matrix
TRIES, RESTARTS = 60, 25  # for one letter, and for all of them
# The first is for a small witness. Then come wide and tall, square, and larger ones.
_SIZES = ((3, 2, 4, 5), (2, 3, 5, 4), (5, 3, 2, 4), (3, 3, 3, 3), (4, 5, 3, 2), (6, 4, 5, 3))
_SINGULAR = 3  # on this one, each matrix that may lose rank does
_SCALES = (fmpq(1), fmpq(1, 8), fmpq(5), fmpq(1, 2), fmpq(1, 40), fmpq(25))


def instances(model: Model, count: int = len(_SIZES), seed: int = 0) -> list[Instance]:
    """Raises `Unsettled` if too few are found. Equations in the domain need not hold on them."""
    found = [each for number in range(count) if (each := _instance(model, number, seed))]
    if 2 * len(found) < count:
        raise Unsettled("too few values were found that meet the assumptions, and at which the function is defined")
    return found


@lru_cache(maxsize=4096)
def _instance(model: Model, number: int, seed: int) -> Instance | None:
    with balls.precision(BITS):
        return _Drawing(model, number, random.Random(1000 * seed + number)).instance()


def exact_data(data: Mapping[str, Any]) -> dict[str, Grid]:
    """A decimal is the rational that it shows."""
    return {
        name: [[balls.exact(Fraction(str(each))) for each in row] for row in array.reshape(len(array), -1).tolist()]
        for name, array in data.items()
    }


def each_case(model: Model, condition: Node, instance: Instance) -> Iterator[Instance]:
    """One for each value of the condition's free indices."""
    indices = model.free_indices(condition)
    lengths = [instance.length(model.dimensions.length(condition, index)) for index in indices]
    for places in itertools.product(*(range(1, length + 1) for length in lengths)):
        yield type(instance)({**instance.sizes, **dict(zip(indices, places, strict=True))}, instance.values)


@dataclass
class _Drawing:
    model: Model
    number: int
    dice: random.Random

    @cached_property
    def conditions(self) -> list[tuple[Node, set[str]]]:
        """Each with the letters in it."""
        model = self.model
        bounds = [each for each in model.domain if not _equations(each)]
        return [
            (each, {*map(model.dimensions.array, t.names(each))} & model.letters.keys())
            for each in (*model.assumptions, *bounds)
        ]

    @cached_property
    def centres(self) -> list[Value]:
        numbers = (t.rational(node) for condition, _ in self.conditions for node in t.walk(condition))
        return [fmpq(0), *(balls.exact(each) for each in numbers if each is not None)]

    def instance(self) -> Instance | None:
        model = self.model
        if (sized := self._sized()) is None:
            return None
        for restart in range(RESTARTS):
            found: Instance | None = sized
            for name in sorted(model.letters.keys() - model.data.keys(), key=lambda n: (n in model.variables, n)):
                found = found and self._with(name, found, is_plain=restart < 2)
            try:
                if found and found.value(model.tree):
                    return found
            except ArithmeticError:
                continue
        return None

    def _sized(self) -> Instance | None:
        model, pattern = self.model, _SIZES[self.number % len(_SIZES)]
        names = [size for size in model.dimensions.sizes if isinstance(size, str)]
        data = exact_data(model.data)
        wanted = [*itertools.islice(itertools.cycle(pattern), len(names))]
        others = ([self.dice.randint(2, top) for _ in names] for top in range(3, 40) for _ in range(4))
        for lengths in itertools.chain([wanted, wanted[::-1]], others):
            sized = Instance(dict(zip(names, lengths, strict=True)), data)
            if all(self._has_room(name, sized) for name in model.letters) and self._meets(sized, set(data)):
                return sized
        return None

    def _has_room(self, name: str, sized: Instance) -> bool:
        rows, columns = map(sized.length, self.model.letters[name])
        if rows * columns > MOST_ENTRIES:
            raise Unsettled("#1 is too large to try with numbers: give it letters as sizes", t.Name(name))
        lacking = is_.COLUMN_RANK if rows < columns else is_.ROW_RANK
        return rows == columns or not self.model.has(name, lacking)

    def _meets(self, instance: Instance, newest: set[str]) -> bool:
        """The conditions that can be told now, and could not before."""
        known = instance.values.keys()
        due = (each for each, letters in self.conditions if letters <= known and (letters & newest or not letters))
        try:
            return all(case.holds(each) for each in due for case in each_case(self.model, each, instance))
        except ArithmeticError:
            return False

    def _with(self, name: str, before: Instance, is_plain: bool) -> Instance | None:
        rows, columns = map(before.length, self.model.letters[name])
        known = {*before.values, name}
        own = [each for each, letters in self.conditions if name in letters and letters <= known]
        equations = [each for condition in own for each in _equations(condition)]
        for attempt in range(TRIES):
            grid = self._structured(name, self._grid(rows, columns, own, is_plain and attempt < 3))
            for option in self._on_equations(name, grid, before, equations) if equations else [grid]:
                if self._has_properties(name, option) and self._meets(found := before.having({name: option}), {name}):
                    return found
        return None

    def _grid(self, rows: int, columns: int, conditions: list[Node], is_plain: bool) -> Grid:
        dice = self.dice
        listed = [each for c in conditions for each in t.walk(c) if isinstance(each, t.Group) and not t.names(each)]
        members = [Instance({}, {}).value(each)[0][0] for group in listed for each in group.items]
        centre, signs, scale = fmpq(0), [1, -1], _SCALES[0]
        if not is_plain:
            centre, signs = dice.choice(self.centres), dice.choice([[1], [1], [-1], signs])
        if not is_plain or self.number >= len(_SIZES) or (rows == columns == 1 and self.number):
            scale = dice.choice(_SCALES[: 4 if is_plain else None])

        def entry() -> Value:
            size = fmpq(dice.randint(1, 3)) if self.number == 0 else fmpq(dice.randint(1, 1500), 512)
            return dice.choice(members) if members else centre + dice.choice(signs) * scale * size

        return [[entry() for _ in range(columns)] for _ in range(rows)]

    def _structured(self, name: str, grid: Grid) -> Grid:
        has, places = self.model.has, range(len(grid))
        may_lose_rank = not (has(name, is_.COLUMN_RANK) or has(name, is_.ROW_RANK) or name in self.model.variables)
        is_singular = may_lose_rank and self.number == _SINGULAR and len(grid[0]) > 2 and self.dice.random() < 0.9
        if has(name, is_.SYMMETRIC) and not has(name, is_.SEMIDEFINITE):
            grid = [[grid[min(i, j)][max(i, j)] for j in places] for i in places]
            grid = [*grid[:-1], grid[0]] if is_singular else grid
        if is_singular:
            grid = [[*row[:-1], row[0]] for row in grid]
        return Instance({}, {}).product(transposed(grid), grid) if has(name, is_.SEMIDEFINITE) else grid

    def _has_properties(self, name: str, grid: Grid) -> bool:
        has = self.model.has
        if has(name, is_.SYMMETRIC) and grid != transposed(grid):
            return False
        is_full = has(name, is_.COLUMN_RANK) or has(name, is_.ROW_RANK)
        return not is_full or bool(fmpq_mat(grid).rank() == min(len(grid), len(grid[0])))

    def _on_equations(self, name: str, grid: Grid, before: Instance, equations: list[Node]) -> Iterator[Grid]:
        """Moved onto them if they are linear in it; or else with orthonormal columns, as for ‖a‖ = 1."""
        if self.model.has(name, is_.SEMIDEFINITE):
            return

        def gaps(at: list[Value]) -> list[Value]:
            there = before.having({name: fmpq_mat(len(grid), len(grid[0]), at).tolist()})
            return [e for each in equations for c in each_case(self.model, each, there) for e in entries(c.value(each))]

        try:
            start = entries(grid)
            base = gaps(start)
            moved = (gaps([*start[:n], start[n] + 1, *start[n + 1 :]]) for n in range(len(start)))
            slopes = transposed([[a - b for a, b in zip(each, base, strict=True)] for each in moved])
            step = before.product(before.pseudoinverse(slopes), [[each] for each in base])
            yield fmpq_mat(len(grid), len(grid[0]), [a - b for a, (b,) in zip(start, step, strict=True)]).tolist()
        except ArithmeticError:
            pass
        if len(grid) >= len(grid[0]):
            yield [row[: len(grid[0])] for row in self._orthogonal(len(grid))]

    def _orthogonal(self, size: int) -> Grid:
        """By Cayley's transform, and a reflection for every other instance."""
        square = fmpq_mat(self._grid(size, size, [], True))
        skew, one = square - square.transpose(), fmpq_mat([[int(i == j) for j in range(size)] for i in range(size)])
        first, *others = ((one - skew) * (one + skew).inv()).tolist()
        return [[each * (-1) ** self.number for each in first], *others]


def _equations(condition: Node) -> list[Node]:
    """Each as its left side less its right."""
    relations = (each for each in t.walk(condition) if isinstance(each, t.Relation))
    return [t.difference(left, right) for each in relations for left, sign, right in links(each) if sign == "="]
