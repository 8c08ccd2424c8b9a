"""Comparing one formula or number with a key's: exactly, or to a number of significant figures."""

from __future__ import annotations

from symopt.evidence import Refuted, Undecided, Unsettled, say
from symopt.grading import numbers
from symopt.grading.answers import Wrong, differs
from symopt.grading.keys import Key
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison, Equal, equal

ROUNDED = "this is rounded: give the exact value"
ROUNDED_RIGHTLY = Equal(claim=say("it is right to the significant figures that were asked for"), exact=True)


def compare(answer: Node, expected: Node, key: Key, explain: bool = True) -> Comparison:
    if (numbers.infinite(answer) or numbers.infinite(expected)) and answer != expected:
        return differs(answer, expected)
    found = equal(answer, expected, key.where, explain)
    if not isinstance(found, Refuted):
        return found
    if key.digits and numbers.is_right_to(answer, expected, key.digits):
        return ROUNDED_RIGHTLY
    if explain and numbers.is_rounded(answer, expected):
        hint = f"this is close, but not right to {key.digits} significant figures" if key.digits else ROUNDED
        return Wrong(witness=found.witness, hint=say(hint), codes=("rounded",))
    return found


def same(answer: Node, expected: Node, key: Key) -> bool:
    found = compare(answer, expected, key, explain=False)
    if isinstance(found, Undecided):
        raise Unsettled("#1", found.reason)
    return isinstance(found, Equal)
