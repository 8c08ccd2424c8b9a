"""The rules of differentiation, and their faulty versions, as data. One engine applies both."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.reader import formula_in_u
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals.domains import all_of, relation

D = Callable[[Node], Node]  # writes "the derivative of", or carries it out
Gives = Callable[[Any, D], Node]


@dataclass(frozen=True)
class Rule:
    id: str
    when: Callable[[Node, str], bool]
    gives: Gives


@dataclass(frozen=True)
class Slip:
    code: str
    instead_of: tuple[str, ...]
    gives: Gives
    what: str  # the slip, where #1 is the part of the function that it was made on
    is_likely: Callable[[Any, str], bool] = lambda node, x: True  # on that part, by that variable


def times(*factors: Node) -> Node:
    """Without factors of 1. A minus sign goes in front, unless it belongs to a later factor that is worth seeing."""
    flat: list[Node] = []
    negative = False
    for factor in factors:
        while isinstance(factor, t.Negative) and (not flat or factor.of == t.ONE):
            negative, factor = not negative, factor.of
        if factor != t.ONE:
            flat += factor.factors if isinstance(factor, t.Product) else [factor]
    return t.Negative(t.product(flat)) if negative else t.product(flat)


def _raised(base: Node, exponent: Node, by: int) -> Node:
    value = t.rational(exponent)
    if value is None:
        return t.Power(base, t.Sum((exponent, t.number(by))))
    if value + by == 0:
        return t.ONE
    return base if value + by == 1 else t.Power(base, t.number(value + by))


def _as_power(node: Node) -> tuple[Node, Node]:
    if isinstance(node, t.Root):
        return node.of, t.number(Fraction(1, node.index))
    assert isinstance(node, t.Power)
    return node.base, node.exponent


def _inner(node: Node, d: D) -> Node:
    if isinstance(node, t.Call):
        return node.arguments[0]
    base, exponent = _as_power(node)
    return exponent if d(base) == t.ZERO else base


def _power_slope(node: Node, by: int = -1) -> Node:
    base, exponent = _as_power(node)
    return times(exponent, _raised(base, exponent, by))


def _exponential_slope(node: t.Power) -> Node:
    return node if node.base == t.E else times(node, t.Call("ln", (node.base,)))


def _table_slope(node: t.Call) -> Node:
    return t.substitute(formula_in_u(KNOWN[node.name].derivative), {"u": node.arguments[0]})


def _varies(node: Node, x: str) -> bool:
    return x in t.names(node)


def _is_power(node: Node, x: str) -> bool:
    return isinstance(node, t.Root) or (isinstance(node, t.Power) and not _varies(node.exponent, x))


def _is_exponential(node: Node, x: str) -> bool:
    return isinstance(node, t.Power) and not _varies(node.base, x)


def _has_constant_factor(node: Node, x: str) -> bool:
    return isinstance(node, t.Negative) or (
        isinstance(node, t.Product) and not all(_varies(factor, x) for factor in node.factors)
    )


def _product_rule(node: t.Product, d: D) -> Node:
    first, rest = node.factors[0], t.product(list(node.factors[1:]))
    return t.Sum((times(d(first), rest), times(first, d(rest))))


def _quotient_rule(node: t.Quotient, d: D, signs: tuple[int, int] = (1, -1), power: int = 2) -> Node:
    parts = (times(d(node.top), node.bottom), times(node.top, d(node.bottom)))
    top = t.Sum(tuple(part if sign > 0 else t.Negative(part) for part, sign in zip(parts, signs, strict=True)))
    return t.Quotient(top, _raised(node.bottom, t.number(power), 0))


def _branchwise(node: t.Call, d: D) -> Node:
    sign, values = ">" if node.name == "max" else "<", node.arguments
    wins = [all_of([relation(a, sign, b) for b in values[n + 1 :]]) for n, a in enumerate(values[:-1])]
    return t.Cases(tuple(map(d, values)), tuple(wins))


def rules(x: str) -> tuple[Rule, ...]:
    """In the order in which they are tried."""

    def constant_multiple(node: Node, d: D) -> Node:
        if isinstance(node, t.Negative):
            return t.Negative(d(node.of))
        factors = t.children(node)
        return times(*(f for f in factors if not _varies(f, x)), d(t.product([f for f in factors if _varies(f, x)])))

    def is_a(kind: type) -> Callable[[Node, str], bool]:
        return lambda node, _: isinstance(node, kind)

    def over_constant(node: Node, _: str) -> bool:
        return isinstance(node, t.Quotient) and not _varies(node.bottom, x)

    def under_constant(node: Node, _: str) -> bool:
        return isinstance(node, t.Quotient) and not _varies(node.top, x)

    return (
        Rule("diff.constant", lambda node, _: not _varies(node, x), lambda node, d: t.ZERO),
        Rule("diff.variable", is_a(t.Name), lambda node, d: t.ONE),
        Rule("diff.sum", is_a(t.Sum), lambda node, d: t.Sum(tuple(map(d, node.terms)))),
        Rule("diff.multiple", _has_constant_factor, constant_multiple),
        Rule(
            "diff.multiple",
            over_constant,
            lambda node, d: times(t.Quotient(t.ONE, node.bottom), d(node.top)),
        ),
        Rule("diff.product", is_a(t.Product), _product_rule),
        Rule(
            "diff.reciprocal",
            under_constant,
            lambda node, d: times(t.Negative(t.Quotient(node.top, t.Power(node.bottom, t.TWO))), d(node.bottom)),
        ),
        Rule("diff.quotient", is_a(t.Quotient), _quotient_rule),
        Rule("diff.power", _is_power, lambda node, d: times(_power_slope(node), d(_as_power(node)[0]))),
        Rule(
            "diff.exponential",
            _is_exponential,
            lambda node, d: times(_exponential_slope(node), d(node.exponent)),
        ),
        Rule(
            "diff.logarithmic",
            is_a(t.Power),
            lambda node, d: times(node, d(times(node.exponent, t.Call("ln", (node.base,))))),
        ),
        Rule(
            "diff.cases",
            is_a(t.Cases),
            lambda node, d: t.Cases(tuple(map(d, node.values)), node.conditions),
        ),
        Rule(
            "diff.cases",
            lambda node, _: isinstance(node, t.Call) and KNOWN[node.name].many,
            _branchwise,
        ),
        Rule(
            "diff.function",
            is_a(t.Call),
            lambda node, d: times(_table_slope(node), d(node.arguments[0])),
        ),
    )


LINEAR = ("diff.sum", "diff.multiple")
CHAINED = ("diff.power", "diff.exponential", "diff.function", "diff.reciprocal")


def _outer_slope(node: Node, d: D) -> Node:
    if isinstance(node, t.Quotient):
        return t.Negative(t.Quotient(node.top, t.Power(node.bottom, t.TWO)))
    if isinstance(node, t.Call):
        return _table_slope(node)
    if isinstance(node, t.Power) and _inner(node, d) != node.base:
        return _exponential_slope(node)
    return _power_slope(node)


def _slope_of_slope(node: Node, d: D) -> Node:
    return t.replaced(_outer_slope(node, d), _inner(node, d), d(_inner(node, d)))


def _at_the_bare_variable(node: Node, d: D) -> Node:
    inner = _inner(node, d)
    bare = next((t.Name(name) for name in sorted(t.names(inner)) if d(t.Name(name)) != t.ZERO), inner)
    return times(t.replaced(_outer_slope(node, d), inner, bare), d(inner))


def _with_inner(gives: Callable[[Any], Node]) -> Gives:
    return lambda node, d: times(gives(node), d(_inner(node, d)))


def _not_lowered(node: Node, d: D) -> Node:
    if isinstance(node, t.Name):
        return node
    base = _as_power(node)[0]
    return times(_power_slope(node, 0), t.ONE if isinstance(base, t.Name) else d(base))


def _has_curved_inner(node: Node, x: str) -> bool:
    """With a line inside, the outer derivative would be taken at a number, which nobody writes."""
    engine = Engine(x)
    return symbol(x) in to_sympy(engine.derive(_inner(node, engine.derive))).free_symbols


def _has_negative_exponent(node: Node, x: str) -> bool:
    return isinstance(node, t.Power) and bool(to_sympy(node.exponent).could_extract_minus_sign())


def _has_sign_to_remember(node: Node, x: str) -> bool:
    """A reciprocal, or one of the functions that come in pairs whose derivatives differ in sign."""
    return not isinstance(node, t.Call) or node.name not in ("ln", "abs", "sign")


def _has_more_than_x_below(node: t.Quotient, x: str) -> bool:
    return node.bottom != t.Name(x)


def _as_if_power(node: t.Power, d: D) -> Node:
    return _power_slope(node)


SLIPS = (
    Slip("chain-rule", CHAINED, _outer_slope, "in #1, the derivative of the inner function is missing as a factor"),
    Slip("chain-rule", CHAINED[:3], _slope_of_slope, "in #1, the inner function was replaced by its derivative",
         _has_curved_inner),
    Slip("chain-rule", ("diff.function",), _at_the_bare_variable,
         "in #1, the outer derivative was not taken at the inner function"),
    Slip("product-rule", ("diff.product",), lambda node, d: times(*map(d, node.factors)),
         "in #1, the derivatives of the factors were multiplied"),
    Slip("product-rule", ("diff.product",), lambda node, d: t.children(_product_rule(node, d))[0],
         "in #1, only the first factor was differentiated"),
    Slip("product-rule", ("diff.product",), lambda node, d: t.children(_product_rule(node, d))[1],
         "in #1, the first factor was not differentiated"),
    Slip("product-rule", ("diff.product",), lambda node, d: t.difference(*t.children(_product_rule(node, d))),
         "in #1, the two terms of the product rule were subtracted"),
    Slip("product-rule", ("diff.product",), lambda node, d: t.Sum(tuple(map(d, node.factors))),
         "in #1, the derivatives of the factors were added"),
    Slip("quotient-rule", ("diff.quotient",), lambda node, d: _quotient_rule(node, d, (1, 1)),
         "in #1, the two terms of the numerator were added"),
    Slip("quotient-rule", ("diff.quotient",), lambda node, d: _quotient_rule(node, d, (-1, 1)),
         "in #1, the two terms of the numerator are in the wrong order"),
    Slip("quotient-rule", ("diff.quotient", "diff.reciprocal"), lambda node, d: _quotient_rule(node, d, power=1),
         "in #1, the denominator was not squared"),
    Slip("quotient-rule", ("diff.quotient",), lambda node, d: _quotient_rule(node, d, power=0),
         "in #1, the denominator was left out"),
    Slip("quotient-rule", ("diff.quotient",), lambda node, d: t.Quotient(d(node.top), d(node.bottom)),
         "in #1, numerator and denominator were differentiated separately"),
    Slip("quotient-rule", ("diff.reciprocal",), lambda node, d: t.Quotient(node.top, d(node.bottom)),
         "in #1, the denominator was differentiated where it stands", _has_more_than_x_below),
    Slip("power-rule", ("diff.power",), _with_inner(lambda node: _power_slope(node, 0)),
         "in #1, the exponent was not lowered by one"),
    Slip("power-rule", ("diff.power", "diff.variable"), _not_lowered, "in #1, the exponent was not lowered by one"),
    Slip("power-rule", ("diff.power",), _with_inner(lambda node: _power_slope(node, 1)),
         "in #1, the exponent was raised by one, not lowered", _has_negative_exponent),
    Slip("power-rule", ("diff.power",), _with_inner(lambda node: _raised(*_as_power(node), -1)),
         "in #1, the exponent was not brought down as a factor"),
    Slip("exponential-rule", ("diff.exponential", "diff.logarithmic"), _as_if_power,
         "#1 has the variable in its exponent, and the power rule does not apply to that"),
    Slip("exponential-rule", ("diff.exponential",), _with_inner(_power_slope),
         "#1 has the variable in its exponent, and the power rule does not apply to that"),
    Slip("exponential-rule", ("diff.exponential",), _with_inner(lambda node: node),
         "in #1, the logarithm of the base is missing as a factor"),
    Slip("exponential-rule", ("diff.exponential",), lambda node, d: times(node.exponent, node),
         "in #1, the exponent was brought down as a factor"),
    Slip("exponential-rule", ("diff.logarithmic",), lambda node, d: times(_exponential_slope(node), d(node.exponent)),
         "in #1, the base was treated as a constant"),
    Slip("sign", ("diff.function", "diff.reciprocal"), lambda node, d: t.Negative(times(_outer_slope(node, d), d(
        node.bottom if isinstance(node, t.Quotient) else _inner(node, d)))), "the derivative of #1 has the wrong sign",
         _has_sign_to_remember),
    Slip("sign", ("diff.power",), _with_inner(lambda node: t.Negative(_power_slope(node))),
         "the derivative of #1 has the wrong sign", _has_negative_exponent),
    Slip("sign", ("diff.multiple",), lambda node, d: d(node.of), "the derivative of #1 has the wrong sign",
         lambda node, x: isinstance(node, t.Negative)),
    Slip("constant-term", ("diff.constant",), lambda node, d: node, "#1 is constant, so its derivative is zero"),
)  # fmt: skip


class Engine:
    def __init__(self, x: str) -> None:
        self.x, self.rules = x, rules(x)

    def rule_for(self, node: Node) -> Rule:
        return next(rule for rule in self.rules if rule.when(node, self.x))

    def derive(self, node: Node, slip: Slip | None = None, only_at: Node | None = None, is_term: bool = True) -> Node:
        """Not simplified. A slip is made at one place, or wherever it is likely."""
        rule = self.rule_for(node)
        gives = (
            slip.gives if slip and only_at in (None, node) and self.may_slip(slip, node, rule, is_term) else rule.gives
        )
        return gives(node, lambda part: self.derive(part, slip, only_at, is_term and rule.id in LINEAR))

    def may_slip(self, slip: Slip, node: Node, rule: Rule, is_term: bool) -> bool:
        """Nobody applies a rule to a bare `x` within a function or a product."""
        is_thought_about = is_term or not isinstance(node, t.Name)
        return rule.id in slip.instead_of and is_thought_about and slip.is_likely(node, self.x)

    def visits(self, node: Node, is_term: bool = True) -> Iterator[tuple[Node, Rule, bool]]:
        """Each part that gets differentiated, its rule, and whether it is a term of the whole."""
        rule, parts = self.rule_for(node), list[Node]()

        def noted(part: Node) -> Node:
            parts.append(part)
            return part

        rule.gives(node, noted)
        yield node, rule, is_term
        for part in parts:
            yield from self.visits(part, is_term and rule.id in LINEAR)
