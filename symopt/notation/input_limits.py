"""Limits on what is read. They are checked before anything is computed, so a refusal is quick."""

import math

from symopt.evidence import PastLimit
from symopt.notation.tree import Node, Number, Power, Product, Quotient, Root, children, names, rational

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
    if isinstance(node, Number):
        return math.log10(max(node.value.numerator, node.value.denominator, 2))
    if depth > TREE_DEPTH:
        raise PastLimit(f"operations are nested more than {TREE_DEPTH} deep")
    sizes = [check_size(child, depth + 1) for child in children(node)] or [1.0]
    size = max(sizes)
    match node:
        case Power(_, exponent):
            value = rational(exponent)
            if value is not None and abs(value) > EXPONENT:
                raise PastLimit(f"an exponent is larger than {EXPONENT}")
            if value is not None:
                size = sizes[0] * max(1.0, abs(float(value)))
            elif sizes[1] > 12 and not names(exponent):
                raise PastLimit(f"an exponent is larger than {EXPONENT}")
        case Root(_, index) if index > EXPONENT:
            raise PastLimit(f"the index of a root is larger than {EXPONENT}")
        case Product() | Quotient():
            size = sum(sizes)
    if size > COMPUTED_DIGITS:
        raise PastLimit(f"a number in it would have more than {COMPUTED_DIGITS} digits")
    return size
