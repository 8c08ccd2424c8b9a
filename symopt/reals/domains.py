"""Domains as trees of relations: what an author states, and where a formula is defined as typed."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.printer import to_text
from symopt.notation.reader import formula_in_u
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import enclose

MOST_MEMBERS = 100_000
OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


def relation(left: Node, sign: str, right: Node = t.ZERO) -> t.Relation:
    return t.Relation((left, right), (sign,))


def all_of(conditions: list[Node]) -> Node:
    return conditions[0] if len(conditions) == 1 else t.Joined(tuple(conditions), "and")


def any_of(options: list[list[Node]]) -> list[Node]:
    return options[0] if len(options) == 1 else [t.Joined(tuple(map(all_of, options)), "or")]


def stated(node: Node) -> list[Node]:
    """Conditions that all hold. Each compares two sides, is an `or`, or is `x in {...}`."""
    match node:
        case t.Relation((member, region), ("in",)):
            return _membership(member, region)
        case t.Relation(members, signs) if all(sign in OPPOSITE for sign in signs):
            links = zip(members, signs, members[1:], strict=False)
            return [relation(*link) for link in links if not _is_vacuous(*link)]
        case t.Joined(items, "or"):
            return any_of([stated(item) for item in items])
        case t.Joined(items, "and" | "," | ";"):
            return [condition for item in _shared_bound(items) for condition in stated(item)]
    raise InputError(f"{to_text(node)} is not a condition: write one such as 0 <= w <= 4 or w in [0, 4]").at("domain")


def _is_vacuous(left: Node, sign: str, right: Node) -> bool:
    low, high = (left, right) if sign[0] == "<" else (right, left)
    return sign[0] in "<>" and (low == t.MINUS_INFINITY or high == t.INFINITY)


def _shared_bound(items: tuple[Node, ...]) -> list[Node]:
    """`x, y >= 0` bounds both."""
    if len(items) < 2:
        return list(items)
    first, *middle, last = items
    if not isinstance(last, t.Relation) or not all(isinstance(item, t.Name) for item in middle):
        return list(items)
    if isinstance(first, t.Name):
        return [t.Relation((name, *last.members[1:]), last.signs) for name in (first, *middle, last.members[0])]
    match first, last:
        case t.Relation((low, t.Name() as x), ("<" | "<=",)), t.Relation((t.Name() as y, high), ("<" | "<=",)):
            if x != y and not t.names(low) and not t.names(high):
                raise InputError(
                    f"{to_text(t.Joined(items, ','))} has two readings: give each variable a condition of its own"
                )
    return list(items)


def _membership(member: Node, region: Node) -> list[Node]:
    match region:
        case t.Word("reals"):
            return []
        case t.Group(_, "{}"):
            return [relation(member, "in", region)]
        case t.Group((low, high), brackets):
            signs = ("<=" if brackets[0] == "[" else "<", "<=" if brackets[1] == "]" else "<")
            return stated(t.Relation((low, member, high), signs))
        case t.Joined(parts, "union"):
            return any_of([[spelt_out(c) for c in _membership(member, part)] for part in parts])
        case t.Joined((whole, removed), "minus"):
            holes = all_of([spelt_out(c) for c in _membership(member, removed)])
            return [*_membership(member, whole), *stated(negated(holes))]
    raise InputError(f"{to_text(region)} is not an interval such as [0, 4] or a set such as {{1, 2, ..., 9}}")


def is_finite_set(condition: Node) -> bool:
    return isinstance(condition, t.Relation) and condition.signs == ("in",)


def progression(listed: Node) -> tuple[Fraction, Fraction, int] | None:
    """The first member, the step and the count of `{1, 2, ..., 1000}`; None for a set without dots."""
    items = t.children(listed)
    if t.Word("...") not in items:
        return None
    place = items.index(t.Word("..."))
    values = [value for item in items if (value := t.rational(item)) is not None]
    if place and len(values) == len(items) - 1 > place:
        gap = values[1] - values[0] if place > 1 else Fraction(1)
        count = (values[-1] - values[0]) / gap + 1 if gap else Fraction(0)
        expected = [*range(place), *range(int(count) - len(values) + place, int(count))]
        if count >= len(values) and values == [values[0] + gap * n for n in expected]:
            return values[0], gap, int(count)
    raise InputError(f"{to_text(listed)} does not go up in equal steps to a last number, as {{1, 2, ..., 9}} does")


def members(listed: Node) -> list[Node]:
    steps = progression(listed)
    if steps is None:
        return t.children(listed)
    first, gap, count = steps
    if count > MOST_MEMBERS:
        raise InputError(f"{to_text(listed)} has more than {MOST_MEMBERS} members")
    return [t.number(first + gap * n) for n in range(count)]


def spelt_out(condition: Node) -> Node:
    """`x in {1, 2}` as `x = 1 or x = 2`."""
    if not is_finite_set(condition):
        return condition
    member, listed = t.children(condition)
    return t.Joined(tuple(relation(member, "=", each) for each in members(listed)), "or")


def listed_values(conditions: Iterable[Node]) -> dict[str, list[Node]]:
    """Of each name that a condition such as `n in {1, 2}` or `n = 1 or n = 2` holds to a list."""
    found: dict[str, list[Node]] = {}
    for condition in map(spelt_out, conditions):
        options = condition.items if isinstance(condition, t.Joined) and condition.by == "or" else (condition,)
        sides = [each.members for each in options if isinstance(each, t.Relation) and each.signs == ("=",)]
        subjects = {left for left, _ in sides}
        if len(sides) == len(options) and len(subjects) == 1 and isinstance(name := subjects.pop(), t.Name):
            found[name.name] = [right for _, right in sides]
    return found


def negated(condition: Node) -> Node:
    if isinstance(condition, t.Joined):
        return t.Joined(tuple(map(negated, condition.items)), "and" if condition.by == "or" else "or")
    assert isinstance(condition, t.Relation)
    return t.Relation(condition.members, (OPPOSITE[condition.signs[0]],))


def requirements(node: Node) -> list[Node]:
    """Where the formula is defined. Each condition can be evaluated wherever those before it hold."""
    if isinstance(node, t.Cases):
        return _requirements_of_cases(node)
    inner = [condition for child in t.children(node) for condition in requirements(child)]
    return inner + own_requirement(node)


def with_requirements(condition: Node) -> list[Node]:
    """Where the condition has a value and holds. One option of an `or` requires nothing of the others."""
    if not isinstance(condition, t.Joined):
        return [*requirements(condition), condition]
    parts = [with_requirements(item) for item in condition.items]
    return any_of(parts) if condition.by == "or" else [each for part in parts for each in part]


def conventions(node: Node) -> list[Node]:
    """What an author's powers require. One within a case requires nothing of the other cases."""
    if isinstance(node, t.Cases):
        return []
    inner = [condition for child in t.children(node) for condition in conventions(child)]
    return inner + own_requirement(node) if isinstance(node, t.Power) and node.bases else inner


def own_requirement(node: Node) -> list[Node]:
    match node:
        case t.Quotient(_, bottom) if not t.rational(bottom):
            return [relation(factor, "!=") for factor in _factors(bottom)]
        case t.Root(of, index) if index % 2 == 0:
            return [relation(of, ">=")]
        case t.Power(base, exponent, t.Bases() as bases):
            return _allowed_bases(base, exponent, bases)
        case t.Power(base, exponent) if base != t.E:
            power = t.rational(exponent)
            if power is not None and power.denominator % 2:
                return [relation(base, "!=")] if power < 0 else []
            return [relation(base, ">=" if _is_positive_constant(exponent) else ">")]
        case t.Call(name, arguments) if KNOWN[name].domain:
            return [t.substitute(formula_in_u(KNOWN[name].domain), {"u": arguments[0]})]
    return []


def _allowed_bases(base: Node, exponent: Node, bases: t.Bases) -> list[Node]:
    without_zero: list[Node] = [relation(base, "!=" if bases.negative else ">")]
    with_zero: list[Node] = [] if bases.negative else [relation(base, ">=")]
    if bases.zero is None:
        return any_of([without_zero, [*with_zero, relation(exponent, ">")]])
    return with_zero if bases.zero else without_zero


def _factors(node: Node) -> list[Node]:
    if isinstance(node, t.Product):
        return [inner for factor in node.factors for inner in _factors(factor)]
    if isinstance(node, t.Power) and (t.rational(node.exponent) or 0) > 0:
        return _factors(node.base)
    return [] if t.rational(node) else [node]


def _is_positive_constant(node: Node) -> bool:
    try:
        return not t.names(node) and bool(enclose(node) > 0)
    except ArithmeticError:
        return False


def _requirements_of_cases(node: t.Cases) -> list[Node]:
    options: list[list[Node]] = []
    earlier: list[Node] = []
    for place, value in enumerate(node.values):
        guard = all_of(stated(node.conditions[place]) if place < len(node.conditions) else [])
        options.append([*earlier, *with_requirements(guard), *requirements(value)])
        earlier += with_requirements(negated(guard))
    return any_of(options)
