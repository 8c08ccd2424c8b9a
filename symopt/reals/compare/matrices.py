"""Whether two formulas in vectors and matrices are equal for all sizes and values that the assumptions allow.

A difference is proved, on an instance. Equality rests on agreement on instances of several sizes.
"""

from __future__ import annotations

import operator
from functools import lru_cache

from flint import arb

from symopt.evidence import Phrase, Refuted, Undecided, listed, maths, say
from symopt.notation import tree as t
from symopt.notation.matrices.model import Model
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Uncertain, Undefined
from symopt.reals.compare.equality import DIFFERENT, IDENTICAL, Comparison, Equal
from symopt.reals.instances import BITS, instances
from symopt.reals.matrix_values import Grid, Instance, as_tree, differ, entries, entrywise

FOR_SMOOTH, FOR_PIECES = 6, 48  # instances
AGREEING = Equal(claim=say("the two agree on exact random instances of several sizes"), exact=False)
_WIDEST = arb(2) ** (-BITS // 2)  # a ball that counts as agreement


def equal(answer: Node, key: Node, model: Model, explain: bool = True) -> Comparison:
    """Both are checked, of one shape, and without the names of `let`."""
    if answer == key:
        return IDENTICAL
    agreeing, tried = 0, instances(model, FOR_PIECES if _has_pieces(answer) or _has_pieces(key) else FOR_SMOOTH)
    with balls.precision(BITS):
        for instance in tried:
            if (wanted := key_value(key, instance)) is None:
                continue
            try:
                yours = instance.value(answer)
            except Uncertain:
                continue
            except Undefined:
                if _is_a_coincidence(answer, instance, tried):
                    continue
                yours = None
            if yours is None or differ(yours, wanted):
                return _refuted(answer, key, model, instance, yours, wanted) if explain else DIFFERENT
            agreeing += all(abs(arb(gap)) < _WIDEST for gap in entries(entrywise(operator.sub, [yours, wanted])))
    if 2 * agreeing < len(tried):
        return Undecided(reason=say("it could be compared with the key on too few instances"))
    return AGREEING


@lru_cache(maxsize=8192)
def key_value(key: Node, instance: Instance) -> Grid | None:
    try:
        with balls.precision(BITS):
            return instance.value(key)
    except ArithmeticError:
        return None


def _has_pieces(node: Node) -> bool:
    """A root may hide an absolute value."""
    return any(
        isinstance(each, t.Cases | t.Root)
        or (isinstance(each, t.Power) and (t.rational(each.exponent) or 1).denominator > 1)
        or (isinstance(each, t.Call) and each.name in ("abs", "sign", "max", "min", "median"))
        or (isinstance(each, t.Norm) and each.order in ("1", "oo"))
        for each in t.walk(node)
    )


def _is_a_coincidence(answer: Node, instance: Instance, tried: list[Instance]) -> bool:
    """Among the small whole numbers of the first instance, a denominator may well be 0."""
    return instance is tried[0] and any(isinstance(each, t.Quotient | t.Power) for each in t.walk(answer))


def shown(instance: Instance, model: Model, *trees: Node) -> Phrase:
    """The values that the trees use."""
    used = {model.dimensions.array(name) for tree in trees for name in t.names(tree)} - model.data.keys()
    sizes = [maths("#1 = #2", t.Name(name), t.number(size)) for name, size in instance.sizes.items()]
    values = [maths("#1 = #2", t.Name(name), as_tree(grid)) for name, grid in instance.values.items() if name in used]
    return listed([*sizes, *values] or ["the data"])


def _refuted(answer: Node, key: Node, model: Model, instance: Instance, yours: Grid | None, wanted: Grid) -> Refuted:
    own = say("is #1", as_tree(yours)) if yours else "has no value"
    where = shown(instance, model, answer, key)
    return Refuted(witness=say("for #1, yours #2, and it should be #3", where, own, as_tree(wanted)))
