"""The formulas that mark where another one may change its branch, or hide something."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from symopt.notation import tree as t
from symopt.notation.functions import KNOWN, TRIGONOMETRIC
from symopt.notation.tree import Node
from symopt.reals.domains import own_requirement

_INVERSES = {"ln", *(known.arc for known in KNOWN.values())}


def cut_formulas(node: Node, under_branch: bool = False) -> list[Node]:
    """Formulas at whose zeros and poles a branch can change.

    Outside such a function a pole changes nothing: an identity carries on around it.
    """
    own = _own_cuts(node) if isinstance(node, (t.Relation, t.Call, t.Root, t.Power)) else None
    if own is None and under_branch:
        own = _required(node)
    found = [formula for formula in own if t.names(formula) and not is_plainly_positive(formula)] if own else []
    for part in node.parts:
        if part.branches:
            found += cut_formulas(part, under_branch or bool(own))
    return found


def _own_cuts(node: t.Relation | t.Call | t.Root | t.Power) -> list[Node] | None:
    """None for a node that has only one branch."""
    if isinstance(node, t.Power):
        return None if node.base == t.E or is_whole(node.exponent) else [node.base]
    if isinstance(node, t.Root):
        return [node.of]
    if isinstance(node, t.Relation):
        return [t.difference(a, b) for a, b in itertools.pairwise(node.members)]
    if KNOWN[node.name].many:
        return [t.difference(a, b) for a, b in itertools.combinations(node.arguments[:8], 2)]
    return [*node.arguments, *_required(node)] if KNOWN[node.name].switch or node.name in _INVERSES else None


def switches(node: Node) -> Iterator[tuple[Node, int]]:
    """Formulas at whose zeros the value, and not just the domain, can change its branch; and the least such order."""
    for each in t.walk(node):
        if not isinstance(each, (t.Relation, t.Call, t.Root, t.Power)):
            continue
        match each:
            case t.Relation(members):
                yield from ((t.difference(a, b), 1) for a, b in itertools.pairwise(members))
            case t.Call(name, arguments) if KNOWN[name].many:
                yield from ((t.difference(a, b), 1) for a, b in itertools.combinations(arguments, 2))
            case t.Call(name, (argument,)) if KNOWN[name].switch:
                yield argument, 1
            case t.Call("asin" | "acos" | "atan" as name, (argument,)) if _has_wave(argument):
                yield (argument, 1) if name == "atan" else (t.difference(t.ONE, t.Power(argument, t.TWO)), 2)
            case t.Root(of, index) if index % 2 == 0:
                yield of, 2
            case t.Power(base, exponent) if base != t.E and not is_whole(exponent):
                yield base, 2


def _has_wave(node: Node) -> bool:
    return any(isinstance(each, t.Call) and each.name in TRIGONOMETRIC and t.names(each) for each in t.walk(node))


def logarithmic_sizes(node: Node) -> Iterator[Node]:
    """Each is the logarithm of something in the formula that may be so large or small as to hide a term."""
    for each in t.walk(node):
        if isinstance(each, t.Call) and "exp" in KNOWN[each.name].same_as:
            yield t.Product((t.TWO, *each.arguments))
        elif isinstance(each, t.Power):
            if each.base == t.E:
                yield each.exponent
            elif (power := t.rational(each.exponent)) is None:
                yield t.Product((each.exponent, t.Call("ln", (each.base,))))
            elif not -4 < power < 4:
                yield t.Product((each.exponent, t.Call("ln", (t.Call("abs", (each.base,)),))))


def exponents(node: Node) -> list[Node]:
    """Where one of these peaks, a narrow bump can hide."""
    powers = (each for each in t.walk(node) if isinstance(each, t.Power))
    return [power.exponent for power in powers if any(isinstance(n, t.Power) for n in t.walk(power.exponent))]


def _required(node: Node) -> list[Node]:
    return [t.children(condition)[0] for condition in own_requirement(node)]


def is_whole(node: Node) -> bool:
    value = t.rational(node)
    return value is not None and value.denominator == 1


def is_plainly_positive(node: Node) -> bool:
    """Everywhere, and with no pole."""
    if isinstance(node, t.Number):
        return bool(node.value)
    if isinstance(node, t.Sum):
        others = [term for term in node.terms if not is_plainly_positive(term)]
        return len(others) < len(node.terms) and all(map(_is_multiple_of_squares, others))
    if isinstance(node, (t.Product, t.Quotient)):
        return all(map(is_plainly_positive, node.parts))
    match node:
        case t.Constant() | t.Power(t.Constant(), _) | t.Call("cosh"):
            return not any(isinstance(each, t.Quotient) and t.names(each.bottom) for each in t.walk(node))
    return False


def _is_multiple_of_squares(node: Node) -> bool:
    if isinstance(node, t.Product):
        return all(isinstance(factor, t.Number) or _is_multiple_of_squares(factor) for factor in node.factors)
    return isinstance(node, t.Power) and isinstance(node.base, t.Name) and node.exponent == t.TWO
