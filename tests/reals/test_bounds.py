"""The one contract of balls and spans: they hold the true value. Exact rationals and mpmath supply that."""

import math
import operator
import random
from fractions import Fraction

import mpmath
import pytest
import sympy as sp
from flint import arb, fmpq
from formulas import expr, random_formula, tree

from symopt.notation.symbolic import symbol
from symopt.reals.bounds import balls, float_intervals
from symopt.reals.bounds.float_intervals import Span
from symopt.reals.conditions import from_trees

X, Y = symbol("x"), symbol("y")
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


def rational(dice):
    return Fraction(dice.randint(-60, 60), dice.choice((1, 1, 2, 7, 10, 64)))


def rational_formula(dice, depth):
    if depth == 0:
        n = dice.randint(0, 4)
        return dice.choice([("x", lambda x: x), (str(n), lambda _: Fraction(n))])
    (a, f), (b, g) = rational_formula(dice, depth - 1), rational_formula(dice, dice.randrange(depth))
    sign, power = dice.choice(list(ARITHMETIC)), dice.choice((1, 1, 2, 3, -1, -2))
    return f"(({a}){sign}({b}))^({power})", lambda x: ARITHMETIC[sign](f(x), g(x)) ** power


def precisely(f, *point):
    with mpmath.workprec(1500):
        value = f(*(mpmath.mpf(x.numerator) / x.denominator for x in point))
    return Fraction(*mpmath.libmp.to_rational(value._mpf_))


def holds(ball, true, slack=0):
    return abs(balls.fraction(arb(ball)) - true) <= balls.fraction(arb(ball).rad()) + slack


@pytest.mark.parametrize("seed", range(10))
def test_rational_formulas_are_exact_or_undefined(seed):
    dice = random.Random(seed)
    for _ in range(40):
        (text, f), x = rational_formula(dice, 3), Fraction(dice.randint(-6, 6), 2)
        value = balls.evaluator(tree(text))
        try:
            true = f(x)
        except ZeroDivisionError:
            with pytest.raises(balls.Undefined):
                value({"x": balls.exact(x)})
        else:
            assert balls.fraction(value({"x": balls.exact(x)})) == true, text


@pytest.mark.parametrize("seed", range(10))
def test_a_ball_holds_the_value_at_any_precision(seed):
    dice = random.Random(seed)
    for _ in range(25):
        (text, f), point = random_formula(dice, 3, "xy"), (rational(dice) / 16, rational(dice) / 16)
        at, true = dict(zip("xy", map(balls.exact, point), strict=True)), precisely(f, *point)
        slack = (1 + abs(true)) / 2**1000
        for bits in (24, 53, 300):
            with balls.precision(bits):
                assert holds(balls.evaluator(tree(text))(at), true, slack), text
        close = balls.fraction(balls.enclose(tree(text), 100, at))
        assert abs(close - true) <= abs(true) / 2**98 + slack, text


@pytest.mark.parametrize(
    "text, x, true",
    [("x^(1/3)", -8, -2), ("x^(2/3)", -27, 9), ("x^(-3/2)", 4, "1/8"), ("sqrt(x)", 0, 0), ("max(x, 2, -x)", -5, 5),
     ("min(x, 2)", 3, 2), ("sign(x) |x|", -3, -3), ("x^x", 3, 27)],
)  # fmt: skip
def test_roots_and_switches_stay_exact(text, x, true):
    value = balls.evaluator(tree(text))({"x": fmpq(x)})
    assert isinstance(value, fmpq) and balls.fraction(value) == Fraction(true)


@pytest.mark.parametrize("text, x", [("sqrt(x)", -1), ("ln(x)", 0), ("asin(x)", 2), ("x^x", -2), ("x^(-1/3)", 0)])
def test_outside_the_domain_is_undefined(text, x):
    with pytest.raises(balls.Undefined):
        balls.evaluator(tree(text))({"x": fmpq(x)})


@pytest.mark.parametrize("text", ["1/sin(pi)", "sqrt(sin(pi))", "ln(sin(pi))", "sign(sin(pi))", "tan(pi/2)"])
def test_what_no_precision_can_tell_is_uncertain(text):
    with pytest.raises(balls.Uncertain):
        balls.enclose(tree(text))


def test_a_huge_power_is_a_ball():
    value = balls.evaluator(tree("x^10000"))({"x": fmpq(2) ** 10000})
    assert isinstance(value, arb) and value.contains(arb(2) ** 10**8)


def random_span(dice):
    ends = (dice.choice([0.0, 1.0, -2.0, dice.uniform(-3, 3), dice.gauss(0, 1) * 1e-9]) for _ in range(2))
    return Span(*sorted(ends))


def members(dice, span):
    low, high = Fraction(span.low), Fraction(span.high)
    return [low, high, *(low + (high - low) * Fraction(dice.random()) for _ in range(2))]


def within(true, span, slack=0):
    is_inside = span.low <= true + slack and true - slack <= span.high
    return is_inside and not (true == 0 == slack and span.avoids_zero)


@pytest.mark.parametrize("seed", range(10))
def test_arithmetic_of_spans_rounds_outwards(seed):
    dice = random.Random(seed)
    for _ in range(60):
        a, b, power = random_span(dice), random_span(dice), dice.choice((2, 3, 5, -1, -2))
        for x, y in zip(members(dice, a) * 2, members(dice, b) + members(dice, b)[::-1], strict=True):
            assert within(x + y, a.plus(b)) and within(x * y, a.times(b)), (a, b)
            assert within(abs(x), a.size()) and within(y, a.hull(b)), (a, b)
            assert not x or within(1 / x, a.reciprocal()) and within(x**power, a.power(sp.Integer(power))), a


@pytest.mark.parametrize("seed", range(10))
def test_a_span_holds_every_value_on_its_box(seed):
    dice = random.Random(seed)
    for _ in range(15):
        (text, f), sides = random_formula(dice, 3, "xy"), (random_span(dice), random_span(dice))
        bounded = float_intervals.span(expr(text), dict(zip((X, Y), sides, strict=True)))
        unbounded = float_intervals.span(expr(text), {X: Span(sides[0].low, math.inf)})
        for point in zip(*(members(dice, side) for side in sides), strict=True):
            true = precisely(f, *point)
            assert all(within(true, each, Fraction(1, 2**1000)) for each in (bounded, unbounded)), text


@pytest.mark.parametrize("seed", range(5))
def test_a_bounding_box_holds_a_planted_point(seed):
    dice = random.Random(seed)
    for _ in range(20):
        x, y, conditions = rational(dice), rational(dice), []
        for _ in range(4):
            a, b, p, q = dice.randint(-3, 3), dice.randint(-3, 3), dice.randint(1, 3), dice.randint(1, 2)
            conditions.append(tree(f"({a}) x^{p} + ({b}) y^{q} <= {a * x**p + b * y**q + dice.choice((0, 1))}"))
        box = float_intervals.bounding_box(from_trees(conditions))
        assert all(within(value, box[name]) for name, value in ((X, x), (Y, y)) if name in box)
