"""Solution sets, against answers worked by hand and against the conditions themselves."""

import random
from fractions import Fraction

import pytest
import sympy as sp

from symopt.algebra import equations
from symopt.calculus.solving import one_unknown
from symopt.calculus.solving.conditions import solution_set
from symopt.evidence import Undecided
from symopt.notation.prose import plain
from symopt.notation.statement import read_statement
from symopt.reals.problem import Problem


def solved(text, unknowns="x"):
    return solution_set(Problem.of(read_statement("0", list(unknowns), [text])))


def is_by_hand(result):
    return all(step.rule != "solutions.algorithm" for step in result.steps)


@pytest.mark.parametrize(
    ("text", "answer", "by_hand"),
    [
        ("2(x+1) = 3x - 4", "x = 6", True),
        ("sqrt(x+2) = x", "x = 2", True),
        ("(x^2-1)/(x-1) = 2", "There is no real solution.", True),
        ("ln(x) + ln(x-3) = ln(4)", "x = 4", True),
        ("x^2 = 4, x in {1, 2, 3}", "x = 2", True),
        ("x/a = 2", "x = 2*a", True),
        ("tan x = 1", "x = pi/4 + pi*k for every integer k", True),
        ("sin x = 0, x > 0", "x = pi*k for every integer k ≥ 1", True),
        ("tan x = 1, 0 < x < 4", "x = pi/4 or x = 5*pi/4", True),
        ("1 < 2x + 3 <= 7", "x ∈ (-1, 2]", True),
        ("x^2 <= 0", "x = 0", True),
        ("x/x = 1", "x ∈ (-oo, 0) U (0, oo)", False),
        ("|x| = x", "x ∈ [0, oo)", False),
        ("sin x <= 1", "Every real x is a solution.", False),
        ("cos x > 0", "x ∈ (2*pi*k - pi/2, 2*pi*k + pi/2) for every integer k", False),
        ("cos x = x", "x = 0.739085…", False),
    ],
)
def test_one_unknown(text, answer, by_hand):
    result = solved(text)
    assert (plain(result.answer), is_by_hand(result)) == (answer, by_hand)


@pytest.mark.parametrize(
    ("text", "points"),
    [
        ("x^2 + y^2 = 25, x + y = 7", {(3, 4), (4, 3)}),
        ("x^2 + y^2 = 25, x + y = 7, x > y", {(4, 3)}),
        ("x + y = 1, x + y = 2", set()),
        ("sqrt(x) + y = 2, x = y^2", {(1, 1)}),
        ("sqrt(x) = y, x + y = 0", {(0, 0)}),
        ("x^2/x = y, y = 2x", set()),
    ],
)
def test_systems(text, points):
    result = solved(text, "xy")
    assert set(result.points) == points and not result.families


def test_a_dependent_system_has_a_line_of_solutions():
    (line,) = solved("x + y = 1, 2x + 2y = 2", "xy").families
    assert all(x + y == 1 for x, y in line.samples)


def test_a_case_that_depends_on_a_parameter_is_undecided():
    assert isinstance(solved("a x = 1"), Undecided)


def test_school_moves_that_lose_a_solution_are_not_shown(monkeypatch):
    def careless(*arguments):
        found = equations.solved(*arguments)
        return equations.Solved(found.working, found.values[1:])

    monkeypatch.setattr(one_unknown, "solved", careless)
    result = solved("x^2 = x")
    assert result.points == ((0,), (1,)) and not is_by_hand(result)


@pytest.mark.parametrize("seed", range(25))
def test_membership_agrees_with_the_condition(seed):
    dice = random.Random(seed)
    a, b, c, d = (dice.randint(-3, 3) for _ in range(4))
    text, side = dice.choice(
        [
            (f"(x-({a}))(x-({b}))/(x-({c}))", lambda x: (x - a) * (x - b) / (x - c)),
            (f"|x-({a})| - |x-({b})|", lambda x: abs(x - a) - abs(x - b)),
            (f"x|x-({a})| + ({b})x", lambda x: x * abs(x - a) + b * x),
        ]
    )
    sign, signs = dice.choice([("=", {0}), ("<", {-1}), (">=", {0, 1})])
    result = solved(f"{text} {sign} {d}")
    for at in (Fraction(n, 2) for n in range(-16, 17)):
        holds = not (at == c and "/" in text) and sp.sign(side(at) - d) in signs
        intervals = (sp.Interval(i.low, i.high, not i.has_low, not i.has_high) for i in result.intervals)
        assert holds == ((sp.S(at),) in result.points or any(sp.S(at) in each for each in intervals))
