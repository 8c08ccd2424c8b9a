"""Differences and quadrature refute false claims about integrals, and let true ones pass."""

import pytest

from symopt.notation.names import vocabulary
from symopt.notation.reader import read
from symopt.second_opinion.claims import refutation
from symopt.second_opinion.integrals import Antiderivative, Integral
from symopt.second_opinion.posed import Posed


@pytest.fixture(autouse=True)
def refuted_keys():
    """Here refutations are meant to happen."""


def tree(text):
    return None if text is None else read(text, vocabulary("x", "a"))


@pytest.mark.parametrize(
    ("function", "true", "false"),
    [
        ("cos(2x)", "sin(2x)/2", "sin(2x)"),
        ("1/x", "ln|x|", "ln x"),
        ("1/(1 + x^2)", "atan x", "-atan(1/x)"),
        ("1/(x sqrt(x^2 - 1))", "atan(sqrt(x^2 - 1))", "acos(1/x)"),
        ("1/(5 + 3cos x)", "x/4 - atan(sin(x)/(3 + cos x))/2", "atan(tan(x/2)/2)/2"),
        ("a", "a x", "|a| x"),
    ],
)
def test_an_antiderivative(function, true, false):
    posed = Posed(tree(function), ("x",))
    assert refutation([Antiderivative(posed, tree(true))]) is None
    assert refutation([Antiderivative(posed, tree(false))])


@pytest.mark.parametrize(
    ("function", "low", "high", "true", "false"),
    [
        ("x^2", "3", "0", "-9", "9"),
        ("|x - 1|", "0", "3", "5/2", "3/2"),
        ("1/x", "-1", "1", None, "0"),
        ("1/x", "-1", "2", None, "oo"),
        ("1/(x - 1)^2", "0", "3", "oo", "-3/2"),
        ("1/x", "1", "oo", "oo", "-oo"),
        ("tan x", "0", "3", None, "-ln(-cos(3))"),
        ("1/sqrt(x)", "0", "1", "2", "oo"),
        ("e^(-x^2)", "-oo", "oo", "sqrt(pi)", "sqrt(pi)/2"),
        ("1/(2 + cos x)", "0", "2pi", "2pi/sqrt(3)", "0"),
        ("2x", "0", "a", "a^2", "a|a|"),
    ],
)
def test_an_integral(function, low, high, true, false):
    asked = (Posed(tree(function), ("x",)), tree(low), tree(high))
    assert refutation([Integral(*asked, tree(true))]) is None
    assert refutation([Integral(*asked, tree(false))])
