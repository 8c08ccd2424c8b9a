"""A posed function with numbers for its parameters: its values in floats and in balls."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
from flint import arb, fmpq

from symopt.caching import cached_property
from symopt.evidence import Phrase, maths, say
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.reader import formula_in_u
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Uncertain, Undefined, Value
from symopt.second_opinion import floats
from symopt.second_opinion.floats import Array
from symopt.second_opinion.posed import Posed, Values, put_in

Point = tuple[Value, ...]
ON_A_CURVE = 1e-30  # how nearly an equation holds at a point that Newton's method has put on it
WITHOUT_PLATEAUS = {"sin", "cos", "tan", "asin", "acos", "atan", "ln", "abs", "sign", "max", "min"}


class Function:
    def __init__(self, posed: Posed, values: Values) -> None:
        self.posed, self.values = posed, values
        self.variables, self.dimension = posed.variables, len(posed.variables)
        self.formula = put_in(posed.formula, values)
        self.conditions = [put_in(each, values) for each in posed.conditions]
        equations = [each for each in self.conditions if isinstance(each, t.Relation) and each.signs == ("=",)]
        self.equations = [t.difference(*each.members) for each in equations]
        self.bounds = [each for each in self.conditions if each not in equations]
        self.members = {self.variables.index(name): own for name, own in posed.members}
        self.size = sum(map(t.node_count, (self.formula, *self.conditions)))
        self.anywhere = self.vectorized(self.formula)
        self._float_tests = [floats.tester(each, self.variables) for each in self.bounds]
        self._value = balls.evaluator(self.formula)
        self._tests = [balls.tester(each) for each in self.bounds]
        self._residuals = [balls.evaluator(each) for each in self.equations]

    def vectorized(self, tree: Node) -> floats.Vectorized:
        return floats.vectorized(put_in(tree, self.values), self.variables)

    def __call__(self, points: Array) -> Array:
        """Takes the equations and the finite sets for granted."""
        found: Array = self.anywhere(points)
        for test in self._float_tests:
            found = np.where(test(points), found, np.nan)
        return found

    @cached_property
    def edges(self) -> list[Node]:
        """Formulas at whose zeros the domain may end, or the function may change its formula."""
        found = (edge for tree in (*self.bounds, self.formula) for node in t.walk(tree) for edge in edges_of(node))
        return [edge for edge in dict.fromkeys(found) if t.names(edge)]

    def is_on_an_edge(self, point: Point, within: float = 1e-12) -> bool:
        """Or so near one that an approximate point may stand for one that the domain leaves out."""
        centre, moves = as_floats(point), np.random.default_rng(0).normal(scale=1e-3, size=(32, self.dimension))
        near = (edge for edge in map(self.vectorized, self.edges) if abs(edge(centre)) < within)
        return any(np.any(edge(centre + moves) != 0) for edge in near)  # |x| - x is no edge where it is 0 all around

    def looks_zero(self, value: Value, point: Point) -> bool:
        """Far out, a plateau such as that of tanh cannot be told from a flat stretch, so there it must be exactly 0."""
        nodes = (node for tree in (self.formula, *self.equations) for node in t.walk(tree))
        value, reach = arb(value), 3 if any(map(_may_level_off, nodes)) else 100
        is_near = all(abs(float(x)) <= reach for x in point)
        return bool(value == 0 or (is_near and abs(value) < 1e-45 and value.contains(0)))

    def number(self, tree: Node, point: Point = ()) -> Value:
        """A claim's own formula."""
        return balls.evaluator(put_in(tree, self.values))(self._named(point))

    def nearest_float(self, tree: Node) -> float:
        return floats.constant(put_in(tree, self.values))

    def point(self, coordinates: Sequence[Node]) -> Point:
        return tuple(map(self.number, coordinates))

    def _named(self, point: Point) -> balls.Point:
        return dict(zip(self.variables, point, strict=False))

    def formula_at(self, point: Point) -> Value:
        """Whatever the stated domain is."""
        return self._value(self._named(point))

    def residuals(self, point: Point) -> list[Value]:
        return [each(self._named(point)) for each in self._residuals]

    def at(self, point: Point) -> Value:
        """Raises `Undefined` outside the domain, and `Uncertain` where that cannot be told."""
        places = {axis: np.array(float(point[axis])) for axis in self.members}
        is_member = all(np.isclose(self.members[n].nearest(x), x, rtol=1e-12, atol=1e-15) for n, x in places.items())
        if not is_member or any(abs(arb(each)) > ON_A_CURVE for each in self.residuals(point)):
            raise Undefined
        named, is_certain = self._named(point), True
        for test in self._tests:
            try:
                if not test(named):
                    raise Undefined
            except Uncertain:
                is_certain = False
        value = self._value(named)
        if not is_certain:
            raise Uncertain
        return value

    def is_outside(self, point: Point) -> bool:
        try:
            self.at(point)
        except ArithmeticError as error:
            return isinstance(error, Undefined)
        return False

    def outside_domain(self, point: Point) -> Phrase | None:
        """The objection to a point that is surely outside."""
        return say("#1 is not in the domain", self.shown(point)) if self.is_outside(point) else None

    def shown(self, point: Point) -> Phrase:
        coordinates = tuple(map(shown, point))
        return maths("#1 = #2", tuple(map(t.Name, self.variables)), coordinates)


def shown(value: Value) -> Node:
    if isinstance(value, fmpq) and value.q < 10_000:
        return t.number(balls.fraction(value))
    return t.decimal(balls.decimal(arb(value).mid(), 8))


def _may_level_off(node: Node) -> bool:
    """Whether it can come exponentially near a constant."""
    if isinstance(node, t.Power):
        return (power := t.rational(node.exponent)) is None or abs(power) > 12
    return isinstance(node, t.Call) and node.name not in WITHOUT_PLATEAUS


def simple(x: float) -> Fraction | None:
    """The short fraction that a float stands for."""
    near = Fraction(x).limit_denominator(1000)
    return near if abs(near - x) <= 1e-11 * abs(x) or x == 0 else None


def as_exact(point: Array) -> Point:
    return tuple(balls.exact(simple(x) or x) for x in map(float, point))


def as_floats(point: Point) -> Array:
    return np.array([float(arb(x)) for x in point])


def moved(point: Point, direction: Sequence[Value], length: Value) -> Point:
    return tuple(x + length * d if d else x for x, d in zip(point, direction, strict=True))


def _factors(node: Node) -> Iterator[Node]:
    """They have its zeros, and Newton's method is slow at a repeated one."""
    if isinstance(node, t.Product):
        yield from (inner for factor in node.factors for inner in _factors(factor))
    else:
        yield node.base if isinstance(node, t.Power) and t.rational(node.exponent) else node


def edges_of(node: Node) -> Iterator[Node]:
    match node:
        case t.Relation(members):
            for a, b in itertools.pairwise(members):
                yield from _factors(a) if b == t.ZERO else [t.difference(a, b)]
        case t.Quotient(_, inner) | t.Root(inner, _):
            yield from _factors(inner)
        case t.Power(base, exponent) if (power := t.rational(exponent)) is None or power < 0 or power.denominator > 1:
            yield base
        case t.Call(name, arguments) if KNOWN[name].many:
            yield from (t.difference(a, b) for a, b in itertools.combinations(arguments[:6], 2))
        case t.Call(name, (argument,)) if KNOWN[name].switch:
            yield argument
        case t.Call(name, (argument,)) if KNOWN[name].domain:
            yield from edges_of(t.substitute(formula_in_u(KNOWN[name].domain), {"u": argument}))
