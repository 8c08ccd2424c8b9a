"""Simplifying, factoring and multiplying out, against forms worked out on paper."""

import pytest

from symopt.algebra.rewriting import expand, factor, simplify
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.names import vocabulary
from symopt.notation.prose import plain
from symopt.notation.statement import read_as_author
from symopt.reals.conditions import from_trees
from symopt.reals.signs.positivity import Region


def read(text):
    return read_as_author(text, vocabulary("x", "y", author=True))


def notes(result):
    return [plain(move.note) for working in result.steps[0].shown for move in working.moves if move.note]


@pytest.mark.parametrize(
    ("task", "given", "wanted", "note"),
    [
        (simplify, "(x^2 - 1)/(x - 1)", "x + 1", "cancel x - 1, for x != 1"),
        (simplify, "(x^2 - 1)/(x^3 - 1)", "(x + 1)/(x^2 + x + 1)", "a difference of cubes"),
        (simplify, "1/(x^2 - 1) + 1/(x + 1)", "x/((x - 1)(x + 1))", "common denominator"),
        (simplify, "(1 + 1/x)/(1 - 1/x)", "(x + 1)/(x - 1)", "multiply top and bottom by x"),
        (simplify, "(1/(x + y) - 1/x)/y", "-(1/(x (x + y)))", "cancel y"),
        (simplify, "x sin(x)^2 + x cos(x)^2", "x", "sin(x)^2 + cos(x)^2 = 1"),
        (simplify, "sin(2x)/sin(x)", "2cos(x)", "sin(2*x) = 2*sin(x)*cos(x)"),
        (simplify, "e^x e^(2x)/e^(x - 1)", "e^(2x + 1)", "laws of powers"),
        (simplify, "ln(x^3) - ln(x^2)", "ln(x)", "laws of logarithms"),
        (simplify, "sqrt(x)^2", "x", "for x >= 0"),
        (factor, "2x^3 - 8x", "2x (x - 2)(x + 2)", "a difference of squares"),
        (factor, "6x^2 + x - 2", "(2x - 1)(3x + 2)", "factor the quadratic"),
        (factor, "x^2 + 2x y + y^2", "(x + y)^2", "a perfect square"),
        (factor, "x y + x + y + 1", "(x + 1)(y + 1)", "group the terms"),
        (factor, "x^3 - 6x^2 + 11x - 6", "(x - 1)(x - 2)(x - 3)", "x = 1 is a root"),
        (factor, "x^4 + 4", "(x^2 - 2x + 2)(x^2 + 2x + 2)", "computer algebra"),
        (expand, "(x + 1)(x - 2)", "x^2 - x - 2", "collect like terms"),
        (expand, "(sqrt(x) + 1)^2", "x + 2sqrt(x) + 1", "multiply out"),
        (expand, "ln(x^2 e^y)", "2ln(|x|) + y", "laws of logarithms"),
    ],
)
def test_the_form_and_the_move_that_reaches_it(task, given, wanted, note):
    result = task(read(given), Region())
    assert t.unordered(result.tree) == t.unordered(read(wanted))
    assert any(note in each for each in notes(result))


@pytest.mark.parametrize(("task", "given"), [(simplify, "2x - 8/x^2"), (factor, "x^2 + 1"), (expand, "sin(x + y)")])
def test_a_finished_form_stays(task, given):
    assert task(read(given), Region()).tree == read(given)


def test_assumptions_settle_signs_and_spare_provisos():
    positive = Region(from_trees([read("x > 0")]))
    assert plain(simplify(read("sqrt(x^2)"), positive).answer) == "x"
    assert plain(simplify(read("x^2/x"), positive).answer) == "x"
    assert plain(simplify(read("x^2/x"), Region()).answer) == "x for x != 0"


@pytest.mark.parametrize("given", ["(x + y + 1)^500", "x/0", "1/(x - x)", "sqrt(-1 - 0x)", "(x, y)"])
def test_what_cannot_be_done_is_refused(given):
    with pytest.raises(InputError):
        expand(read(given), Region())
