"""Proofs of signs: tables that are worked by hand, and seeded claims whose truth is planted."""

import random

import pytest
import sympy as sp

from symopt.evidence import Unsettled
from symopt.notation.symbolic import symbol
from symopt.reals.conditions import Condition, Either
from symopt.reals.signs import z3_solver
from symopt.reals.signs.directions import is_negligible
from symopt.reals.signs.positivity import Region, prove

x, y, a = map(symbol, "xya")
ANYWHERE = Region()
SQUARE = Region(tuple(Condition(side, ">=") for side in (x, 1 - x, y, 1 - y)))
MOTZKIN = x**4 * y**2 + x**2 * y**4 - 3 * x**2 * y**2 + 1


def where(expr, relation):
    return Region((Condition(expr, relation),))


@pytest.mark.parametrize(
    ("expr", "region", "is_positive", "rule"),
    [
        (sp.pi - 3, ANYWHERE, True, "constant"),
        (x**2 + sp.exp(y), ANYWHERE, True, "plain"),
        (x * y - 1, where(x * y - 1, ">="), False, "given"),
        ((x + 1) ** 2 - 2 * x, ANYWHERE, True, "expand"),
        (x**3 - x**2 * y, where(x - y, ">"), False, "factors"),
        (x**2 + x * y + y**2, ANYWHERE, False, "square"),
        (sp.exp(x) - x - 1, ANYWHERE, False, "line"),
        (sp.cos(x * y) + x * y - sp.Rational(9, 10), SQUARE, True, "boxes"),
        (MOTZKIN, ANYWHERE, False, "decision"),
    ],
)
def test_each_method_proves_what_is_true_and_no_more(expr, region, is_positive, rule):
    assert prove(expr, region).rule == f"sign.{rule}"
    assert bool(prove(expr, region, strict=True)) == is_positive
    assert not prove(-expr, region)


def polynomial(dice):
    return sum(dice.randint(-3, 3) * monomial for monomial in (1, x, y, x * y, x**2))


@pytest.mark.parametrize("seed", range(12))
def test_squares_with_a_planted_zero(seed):
    dice = random.Random(seed)
    at = {each: sp.Rational(dice.randint(-99, 99), 7) for each in (x, y)}
    total = sp.expand(sum((p - p.subs(at)) ** 2 for p in (polynomial(dice), polynomial(dice))))
    assert prove(total, ANYWHERE)
    assert not prove(total, ANYWHERE, strict=True)
    assert not prove(total - sp.Rational(1, 10**12), ANYWHERE)


def test_the_sign_of_a_parameter():
    assert where(a, ">").sign(-(a**3) - a) == -1
    assert where(a, ">").tidy(sp.sqrt(4 * a**2)) == 2 * a
    assert where(a, "!=").never_zero(a**2)
    with pytest.raises(Unsettled):
        where(a, ">=").sign(a)


TERMS = [sp.exp(x), sp.exp(2 * x - y), sp.log(x**2), sp.sqrt(x**2 + y**2), sp.sin(x), sp.cos(x) * y, sp.atan(x * y)]
TERMS += [1 / x, sp.Abs(x - y), sp.Max(x, y), sp.Piecewise((x, x < y), (y**2, True)), (1 + x**2) ** sp.Rational(-3, 2)]


@pytest.mark.parametrize("term", TERMS)
def test_the_decision_procedure_never_rules_out_a_planted_point(term):
    dice = random.Random(0)
    for _ in range(4):
        at = {each: sp.Rational(dice.choice([-9, -4, -1, 1, 2, 7]), 3) for each in (x, y)}
        low = sp.floor(term.subs(at) * 1000) / 1000
        near = [Condition(term - low, ">="), Condition(low + sp.Rational(1, 1000) - term, ">")]
        assert not z3_solver.impossible([*near, *(Condition(each - c, "=") for each, c in at.items())])


def test_the_decision_procedure_on_options():
    outside = Either(((Condition(x - 2, ">"),), (Condition(-2 - x, ">"),)))
    assert z3_solver.impossible([outside, Condition(4 - x**2, ">=")])
    assert 2 < abs(z3_solver.proposal([outside, Condition(5 - x**2, ">")])[x]) < 5**0.5


@pytest.mark.parametrize(
    ("expr", "order", "is_small"),
    [(x * y, 1, True), (x * y, 2, False), (sp.Abs(x) * y**2, 2, True), (sp.sqrt(sp.Abs(x * y)), 1, False)],
)
def test_what_is_negligible_near_the_origin(expr, order, is_small):
    assert is_negligible(expr, {x: sp.S.Zero, y: sp.S.Zero}, order) == is_small
