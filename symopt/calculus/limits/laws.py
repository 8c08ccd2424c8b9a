"""The last lines of a limit's working, where the limits of the parts give that of the whole."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from symopt.algebra.terms import is_product, shorthand
from symopt.calculus.limits.approach import Approach
from symopt.calculus.limits.forms import Ratio, operands
from symopt.evidence import Move, Phrase, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.functions import KNOWN
from symopt.notation.reader import formula_in_u
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node

LONGEST_PUT_IN = 45  # nodes


def by_limit_laws(tree: Node, way: Approach, known: Sequence[Node] = ()) -> Iterator[Move]:
    """The limits of the `known` parts have been found already."""
    value = as_tree(way.value(tree))
    if not way.moves(tree):
        yield Move("limit.constant", value)
    elif not _is_continuous(tree, way):
        yield Move("limit.parts", value, _tendencies(tree, way))
    else:
        put_in = _put_in(tree, way, known)
        is_substitution = not known and all(_is_continuous(each, way) for each in t.walk(tree))
        note = say("put in $#1 = #2$", way.x, way.at) if is_substitution else say("take the limit of each part")
        is_worth_showing = t.node_count(put_in) <= LONGEST_PUT_IN and put_in != t.Negative(t.ZERO)
        yield Move("limit.substitute", put_in if is_worth_showing else value, note)
        yield Move("limit.value", value)


def _is_continuous(tree: Node, way: Approach) -> bool:
    """Whether its operands tend to numbers at which its outermost operation has a value."""
    return not way.moves(tree) or all(map(way.is_finite, (tree, *operands(tree, way))))


def _put_in(tree: Node, way: Approach, known: Sequence[Node]) -> Node:
    if not way.moves(tree):
        return tree
    is_whole = isinstance(tree, t.Name) or tree in known or not _is_continuous(tree, way)
    if is_whole or (way.is_far and way.value(tree) == 0 and is_product(tree)):
        return as_tree(way.value(tree))
    put_in = t.map_children(tree, lambda part: _signed_put_in(part, way, known))
    if isinstance(put_in, t.Sum) and put_in.terms[0] == t.Negative(t.ZERO):  # nobody starts a sum with -0
        return t.Sum((t.ZERO, *put_in.terms[1:]))
    return put_in


def _signed_put_in(part: Node, way: Approach, known: Sequence[Node]) -> Node:
    """A term keeps its minus, as in 5 - 0."""
    return t.Negative(_put_in(part.of, way, known)) if isinstance(part, t.Negative) else _put_in(part, way, known)


def _tendencies(tree: Node, way: Approach) -> Phrase | None:
    if isinstance(tree, t.Call) and tree.name in ("tan", "cot", "sec", "csc"):
        written = t.substitute(formula_in_u(KNOWN[tree.name].same_as), {"u": tree.arguments[0]})
        return say("$#1 = #2$, where #3", tree, written, _tendencies(written, way))
    parts = t.children(shorthand(tree) or tree) if not is_product(tree) else operands(tree, way)
    if is_product(tree) and (ratio := Ratio.of(tree)).bottom:
        parts = [Ratio(ratio.sign, ratio.top, ()).tree, t.product(ratio.bottom)]
    moving = [each for each in parts if way.moves(each)]
    is_wrapping = len(moving) == 1 and isinstance(tree, t.Negative | t.Sum | t.Product)
    if is_wrapping and not _is_continuous(moving[0], way) and (inner := _tendencies(moving[0], way)):
        return say("#1, so #2", inner, _tendency(moving[0], way))
    said = [_tendency(each, way) for each in moving if not (isinstance(each, t.Name) and way.is_far and not moving[1:])]
    return listed(said) if said else None


def _tendency(part: Node, way: Approach) -> Phrase:
    value = way.value(part)
    if value is None:
        return maths("#1 → ∞", t.Call("abs", (part,)))
    if value == 0 and (sign := way.sign(to_sympy(part))):
        return maths("#1 → 0⁺" if sign > 0 else "#1 → 0⁻", part)
    return maths("#1 → #2", part, value)
