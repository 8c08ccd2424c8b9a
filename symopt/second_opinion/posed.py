"""A problem as it was typed, and the values of its parameters at which a claim about it is tried."""

from __future__ import annotations

import itertools
import random
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.second_opinion.members import Members

MOST_SETTINGS = 16
Values = dict[str, Fraction]
_PLAIN = [Fraction(n) for n in ("0", "1", "-1", "2", "1/2")]
_GENERAL = [
    Fraction(n) for n in ("7/4", "3/8", "-5/4", "19/8", "5/8", "-3/8", "13/2", "3", "4", "-7/2", "45/2", "1/64")
]


@dataclass(frozen=True)
class Posed:
    formula: Node
    variables: tuple[str, ...]
    conditions: tuple[Node, ...] = ()  # relations, or several joined by "and" and "or"
    members: tuple[tuple[str, Members], ...] = ()  # the variables that take finitely many values
    assumed: tuple[Node, ...] = ()

    @property
    def trees(self) -> tuple[Node, ...]:
        return (self.formula, *self.conditions)


def literals(trees: tuple[Node, ...]) -> list[Fraction]:
    """The numbers that are written in them, where something special is likely to happen."""
    found = (t.rational(node) for tree in trees for node in t.walk(tree) if isinstance(node, t.Number | t.Quotient))
    return list(dict.fromkeys(each for each in found if each is not None and abs(each) < 10**12))


def put_in(tree: Node, values: Values) -> Node:
    return t.substitute(tree, {name: t.number(value) for name, value in values.items()}) if values else tree


def settings(posed: Posed, names: list[str]) -> list[Values]:
    """Values that the assumptions allow: general ones, then 0, ±1, the ends of the assumptions, and ties."""
    names = sorted({*names, *(name for tree in posed.assumed for name in t.names(tree))})
    if not names:
        return [{}]
    tests = [balls.tester(condition) for condition in posed.assumed]

    def is_allowed(values: Values) -> bool:
        try:
            return all(test({name: balls.exact(value) for name, value in values.items()}) for test in tests)
        except ArithmeticError:
            return False

    ends = [sign * each for each in literals(posed.assumed)[:6] for sign in (1, -1)]
    special = list(dict.fromkeys([*_PLAIN[:3], *ends, *_PLAIN, *literals(posed.trees)[:3]]))
    general = list(
        itertools.islice(filter(is_allowed, _drawn(names, [*special, *(end + _GENERAL[1] for end in ends)])), 3)
    )
    found = {tuple(each.items()): each for each in general[:1]}
    for base in general:
        found |= {tuple(each.items()): each for each in filter(is_allowed, _near(base, special))}
    return [*list(found.values())[: MOST_SETTINGS - 2], *general[1:]]


def _drawn(names: list[str], special: list[Fraction]) -> Iterator[Values]:
    dice = random.Random(0)
    for pool in (_GENERAL[:7], _GENERAL, _GENERAL + special, special):
        yield from ({name: dice.choice(pool) for name in names} for _ in range(60))


def _near(base: Values, special: list[Fraction]) -> Iterator[Values]:
    yield from ({**base, name: special[0]} for name in base)
    yield from ({**base, a: base[b]} for a, b in itertools.combinations(base, 2))
    for value in special:
        yield dict.fromkeys(base, value)
        yield from ({**base, name: value} for name in base)
        if value == 1:  # a line such as a x + b is then a constant, or the variable itself
            yield from ({**dict.fromkeys(base, special[0]), name: value} for name in base)


def with_power_rules(tree: Node, variables: tuple[str, ...], tried: list[Values]) -> Node:
    """Spells out where a power is defined, which a number in place of its parameters would change."""
    tree = t.map_children(tree, lambda child: with_power_rules(child, variables, tried))
    if not isinstance(tree, t.Power) or not t.names(tree.base):
        return tree
    if t.names(tree.exponent) & set(variables):
        has_varying_base = t.names(tree.base) & set(variables)
        return tree if has_varying_base else t.Cases((tree,), (t.Relation((tree.base, t.ZERO), (">",)),))
    exponents = [t.rational(put_in(tree.exponent, values)) for values in tried]
    is_whole = all(each is not None and each.denominator == 1 for each in exponents)
    is_decimal = any(isinstance(node, t.Number) and "." in node.typed for node in t.walk(tree.exponent))
    if not t.names(tree.exponent) and (is_whole or not is_decimal):
        return tree
    base = t.Relation((tree.base, t.ZERO), ("!=" if is_whole else ">",))
    at_zero = t.Joined((t.Relation((tree.exponent, t.ZERO), (">",)), t.Relation((tree.base, t.ZERO), (">=",))), "and")
    allowed = at_zero.items[0] if is_whole else at_zero
    return t.Cases((tree,), (t.Joined((allowed, base), "or"),))
