"""Which bases an author's powers take. It is recorded in the tree, and so goes wherever the formula does."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from symopt.caching import cached_property
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.printer import to_text
from symopt.notation.statement import decimal_power
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.conditions import Condition, from_trees
from symopt.reals.signs.positivity import Region, prove

MOST_COMBINATIONS = 100_000


def substituted(node: Node, values: Mapping[str, Node]) -> Node:
    """With values for its variables. A power still needs a positive base where they make its exponent constant."""

    def recorded(part: Node) -> Node:
        part = t.map_children(part, recorded)
        if isinstance(part, t.Power) and t.names(part.base) and t.names(part.exponent) & values.keys():
            return part if t.names(t.substitute(part.exponent, values)) else replace(part, bases=t.Bases(zero=False))
        return part

    return t.substitute(recorded(node), values)


@dataclass(frozen=True)
class PowerRule:
    """The base may be 0 where the exponent is positive, and negative where the exponent is assumed whole."""

    variables: frozenset[str]
    assumed: tuple[Node, ...]
    stated: tuple[Node, ...] = ()  # spares a distinction between bases that the domain does not reach

    def applied(self, node: Node) -> Node:
        node = t.map_children(node, self.applied)
        if not isinstance(node, t.Power) or not t.names(node.base):
            return node
        names = t.names(node.exponent)
        if not names:
            return decimal_power(node)
        return node if names & self.variables else replace(node, bases=self._bases(node))

    def _bases(self, power: t.Power) -> t.Bases:
        values, base = self._whole_values(power.exponent), to_sympy(power.base)
        zero = self._is_positive(power.exponent)
        if zero is None and self._domain.never_zero(base):
            zero = False
        if not values or prove(base, self._domain, decide=False):
            return t.Bases(zero)
        parities = {int(value % 2) for value in values}
        return t.Bases(zero, negative=True, parity=parities.pop() if len(parities) == 1 else None)

    def _is_positive(self, exponent: Node) -> bool | None:
        expr = to_sympy(exponent)
        if prove(expr, self._signs, strict=True):
            return True
        return False if prove(-expr, self._signs) else None

    def _whole_values(self, exponent: Node) -> list[Fraction]:
        """All that the exponent may be, if the assumptions list them and each is whole."""
        names = sorted(t.names(exponent))
        choices = [self._choices.get(name, []) for name in names]
        if math.prod(map(len, choices)) > MOST_COMBINATIONS:
            raise InputError(f"the exponent {to_text(exponent)} has over {MOST_COMBINATIONS} values: assume fewer")
        settings = (dict(zip(names, each, strict=True)) for each in itertools.product(*choices))
        values = [t.rational(t.substitute(exponent, each)) for each in settings]
        whole = [value for value in values if value is not None and value.denominator == 1]
        return whole if len(whole) == len(values) else []

    @cached_property
    def _choices(self) -> dict[str, list[Node]]:
        return domains.listed_values(self.assumed)

    @cached_property
    def _signs(self) -> Region:
        return Region(from_trees(self.assumed))

    @cached_property
    def _domain(self) -> Region:
        relations = from_trees(each for each in self.stated if not domains.is_finite_set(each))
        return self._signs.where(*(each for each in relations if isinstance(each, Condition)))
