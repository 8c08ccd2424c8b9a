"""How results word their answers."""

import pytest

from symopt import Function
from symopt.notation.printer import to_text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x^2", "strictly convex"),
        ("-|x|", "concave, but not strictly"),
        ("2x + 1", "affine, so both convex and concave"),
        ("x^3", "neither convex nor concave"),
    ],
)
def test_convexity(text, words):
    assert repr(Function(text).convexity()) == f"c is {words}."


def test_the_second_derivative_test():
    assert repr(Function("x^2").second_derivative_test()) == "x = 0 is a local minimum."
    assert repr(Function("x^4").second_derivative_test()) == "At x = 0 the test is inconclusive."


def test_intervals_as_one_set():
    assert to_text(Function("x^4 - 6x^2").convex_on().tree) == "(-oo, -1] U [1, oo)"  # where 12x^2 >= 12
