"""The values of a variable that takes only finitely many."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from symopt.caching import cached_property
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.second_opinion import floats
from symopt.second_opinion.floats import Array


@dataclass(frozen=True)
class Listed:
    members: tuple[Node, ...]

    @cached_property
    def _by_size(self) -> dict[float, Node]:
        return dict(sorted({floats.constant(each): each for each in self.members}.items()))

    def nearest(self, values: Array) -> Array:
        sizes = np.array(list(self._by_size))
        found: Array = sizes[np.searchsorted((sizes[1:] + sizes[:-1]) / 2, values)]
        return found

    def exact(self, value: float) -> Node:
        return self._by_size[float(self.nearest(np.array(value)))]


@dataclass(frozen=True)
class Spaced:
    first: Fraction
    gap: Fraction
    count: int

    def _places(self, values: Array) -> Array:
        return np.round((values - float(self.first)) / float(self.gap)).clip(0, self.count - 1)

    def nearest(self, values: Array) -> Array:
        return float(self.first) + float(self.gap) * self._places(values)

    def exact(self, value: float) -> Node:
        return t.number(self.first + self.gap * int(self._places(np.array(value))))


Members = Listed | Spaced
