"""A cue only saves time: without it, a table's rows would change nothing."""

import random

import pytest

from symopt.grading.reading import spellings

PIECES = [
    "$x$", '"x"', r"\(x\)", r"\[x\]", "**x**", "*x*", "_x_", "`x`", "it is *x*", "- x = 1", "1. x=2", "dy/dx: 2",
    "1 (x > 2)", "Log[2,x]", "O(x, (x, 1))", "np.E", "math.", "%pi", "matrix([1", "array(1", "vector(1", "tensor(1",
    "float64(1", "S(1)/2", "x.*x", "{x -> 1}", "{x → 1}", "{x: 1}", "Interval(1, 2)", "Union(1)", "Eq(x, 1)",
    "(dy)/(dx)", "( ∂y)/(∂x)", "negative 1", "MINUS 1", "positive inf", "plus inf", "plus or minus", "at least",
    "at most", "more than", "less than", "x equals 1", "x is 1", "(or 0.5)", "about 1", "approx 1", "roughly 1", "~1",
    "≈1", "1/3 (0.33)", r"\hat{i}", "(x*, y*) = 1", "x", "2", " ", "*", "(", ")", "+", ",", "EmptySet", "\n",
]  # fmt: skip


@pytest.mark.parametrize("cue, rewrites", spellings.USUAL)
def test_no_row_matches_without_its_cue(cue, rewrites):
    dice = random.Random(0)
    texts = PIECES + ["".join(dice.sample(PIECES, 3)) for _ in range(2000)]
    for pattern, _ in rewrites:
        assert all(cue.search(text) for text in texts if pattern.search(text)), pattern.pattern
