"""Limits on what is read. They are checked before anything is computed, so a refusal is quick."""

import math

from symopt.evidence import PastLimit
from symopt.notation.tree import Node, Number, Power, Product, Quotient, Root, names, rational

ANSWER_LENGTH = 2_000
AUTHOR_LENGTH = 100_000
NESTING = 30
TREE_DEPTH = 80
LITERAL_DIGITS = 1_000  # also the largest exponent in 1e1000
EXPONENT = 10_000
COMPUTED_DIGITS = 30_000  # of any number that the text implies, counting a variable as one digit
FACTORIAL = 1_000


def check_literal(digits: str, text: str, position: int) -> None:
    mantissa, _, exponent = digits.partition("e")
    if len(mantissa) > LITERAL_DIGITS or len(exponent) > 6 or abs(int(exponent or 0)) > LITERAL_DIGITS:
        raise PastLimit(f"this number has more than {LITERAL_DIGITS} digits", text, position)


def check_size(node: Node, depth: int = 0) -> float:
    """A bound on the digits of the node's value; raises where that, or the depth, is past a limit."""
    if type(node) is Number:
        top, bottom = node.value.as_integer_ratio()
        return math.log10(top if top > bottom else max(bottom, 2))
    if depth > TREE_DEPTH:
        raise PastLimit(f"operations are nested more than {TREE_DEPTH} deep")
    if not (parts := node.parts):
        return 1.0
    sizes = []
    for part in parts:
        sizes.append(check_size(part, depth + 1))
    if type(node) is Power:
        size = _size_of_power(node.exponent, *sizes)
    elif type(node) is Root and node.index > EXPONENT:
        raise PastLimit(f"the index of a root is larger than {EXPONENT}")
    else:
        size = sum(sizes) if isinstance(node, (Product, Quotient)) else max(sizes)
    if size > COMPUTED_DIGITS:
        raise PastLimit(f"a number in it would have more than {COMPUTED_DIGITS} digits")
    return size


def _size_of_power(exponent: Node, base_size: float, exponent_size: float) -> float:
    if (value := rational(exponent)) is not None:
        top, bottom = value.as_integer_ratio()
        if abs(top) <= EXPONENT * bottom:
            return base_size * max(1.0, abs(top) / bottom)
    elif exponent_size <= 12 or names(exponent):
        return max(base_size, exponent_size)
    raise PastLimit(f"an exponent is larger than {EXPONENT}")
