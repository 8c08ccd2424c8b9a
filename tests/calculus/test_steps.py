"""Printed steps against mpmath: a chain's members are equal, and each move keeps the solutions that it should."""

import itertools
import operator
import random
from contextlib import suppress
from dataclasses import dataclass

import mpmath
import pairs
import pytest
from conftest import ROOT
from mpmath import mpf

from symopt import Function, InputError
from symopt.caching import cached_property
from symopt.course.service.examiner import examiner_of
from symopt.course.sheets import sheet
from symopt.evidence import Chain, Move, Phrase, Working, chain, step
from symopt.grading.reading import values
from symopt.notation import tree as t
from symopt.notation.names import vocabulary
from symopt.notation.prose import plain, tree_of
from symopt.notation.reader import read
from symopt.reals import domains

DIGITS, STEP, TINY = 70, mpf(2) ** -50, 1e-10
GRID = [mpf(n) / 4 + mpf(1) / 101 for n in range(-24, 24)]
DROPPING = ("equation.domain", "equation.check")
GAINING = ("equation.square", "equation.abs-cases", "equation.invert")
TEXTBOOK = [
    "x^2 e^(-x)/(1+x)", "sin(x)/(1+cos(x))", "x/sqrt(x^2+1)", "x^x + 1", "x^(sin(x))", "(x+1)^2 (x-2)^3/(x+3)^4",
    "atan(x/a)", "x asin(x)+sqrt(1-x^2)", "ln(sec(x)+tan(x))", "sqrt(x+sqrt(x))", "x^2+16/x^2", r"\log_4(x^2+1)",
    r"\log_x(x+1)", "sigmoid(2x)", "-ln(sigmoid(a x))", "x^(2/3)(6-x)^(1/3)", "x abs(x)", "abs(x^2-1)^3",
    "atan((1+x)/(1-x))", "x^2 sin(x) cos(x)", "max(0,1-x)^2", "softplus(x)", "arccot(x^2)", "arcsec(3/x)",
    "arccsc(3/x)", "arcoth(5/x)", "arsech(x/4)", "arcsch(2x)", "log10(x^2)", "log2(x^2)", "log1p(x^2)", "expm1(2x)",
]  # fmt: skip
CALLS = {"abs": abs, "max": max, "min": min}
SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}


@pytest.fixture(autouse=True)
def many_digits():
    with mpmath.workdps(DIGITS):
        yield


def real(number):
    if isinstance(number, mpmath.mpc) or not mpmath.isfinite(number):
        raise ArithmeticError
    return number


def power(base, exponent, fraction):
    if base < 0 and fraction is not None and fraction.denominator % 2:
        return (-1) ** (fraction.numerator % 2) * (-base) ** exponent
    return real(base**exponent)


def slope(f, x, order=1):
    """By central differences."""
    if not order:
        return f(x)
    return (slope(f, x + STEP, order - 1) - slope(f, x - STEP, order - 1)) / (2 * STEP)


def value(node, at):
    """Raises `ArithmeticError` where there is none."""
    match node:
        case t.Number(number):
            return mpf(number.numerator) / number.denominator
        case t.Name(name):
            return at[name]
        case t.Constant(name):
            return +{"pi": mpmath.pi, "e": mpmath.e, "oo": mpmath.inf}[name]
        case t.Implicit(number):
            return mpf(number.decimal(DIGITS))
        case t.Derivative(of, by, order):
            return slope(lambda x: value(of, {**at, by: x}), at[by], order)
        case t.Cases(values, conditions):
            for own, condition in itertools.zip_longest(values, conditions):
                if condition is None or value(condition, at):
                    return value(own, at)
            raise ArithmeticError
        case t.Joined(items, by):
            return {"or": any, "and": all}[by](value(item, at) for item in items)
    parts = [value(child, at) for child in t.children(node)]
    match node:
        case t.Relation(_, signs):
            return all(SIGNS[sign](a, b) for sign, a, b in zip(signs, parts, parts[1:], strict=False))
        case t.Negative():
            return -parts[0]
        case t.Root(_, index):
            return power(parts[0], 1 / mpf(index), 1 / t.rational(t.number(index)))
        case t.Power(_, exponent):
            return power(*parts, t.rational(exponent))
        case t.Call(name):
            return real((CALLS.get(name) or getattr(mpmath, name))(*parts))
    return {t.Sum: mpmath.fsum, t.Product: mpmath.fprod, t.Quotient: lambda p: p[0] / p[1]}[type(node)](parts)


def is_near(a, b):
    return abs(a - b) <= TINY * (1 + abs(a))


def walk(steps):
    for each in steps:
        yield each
        yield from walk(each.substeps)


def equal_members(line):
    if isinstance(line, Working) and line.sign == "=":
        return [line.start, *(move.line for move in line.moves)]
    return line.members if isinstance(line, Chain) and line.identity else []


def equal_formulas(line):
    """Matrices are taken entry by entry."""
    trees = [tree_of(member) for member in equal_members(line) if not isinstance(member, Phrase)]
    if trees and all(isinstance(tree, t.Matrix) for tree in trees):
        return list(zip(*(tree.entries for tree in trees), strict=True))
    return [trees]


@dataclass
class Reader:
    """Goes through the steps for one problem. Each method gives a line, and whether it is true, for each check."""

    problem: object

    def drawn(self, names, conditions):
        dice = random.Random(0)
        for _ in range(200):
            at = {name: mpf(dice.choice([dice.uniform(-3, 3), dice.random()])) for name in sorted(names)}
            with suppress(ArithmeticError):
                if all(value(each, at) for each in conditions):
                    yield at

    @cached_property
    def assumed(self):
        return [domains.spelt_out(each) for each in self.problem.assumed]

    @cached_property
    def parameters(self):
        names = {name for each in (self.problem.tree, *self.problem.relations, *self.assumed) for name in t.names(each)}
        return next(self.drawn(names - set(self.variables), self.assumed), None)

    @cached_property
    def variables(self):
        return [x.name for x in self.problem.variables]

    def chains(self, steps):
        bounds = [each for each in self.problem.relations if getattr(each, "signs", ()) != ("=",)]
        for trees in (trees for each in walk(steps) for line in each.shown for trees in equal_formulas(line)):
            if len(trees) < 2:
                continue
            names = {name for each in (*trees, self.problem.tree, *bounds, *self.assumed) for name in t.names(each)}
            for at in itertools.islice(self.drawn(names | set(self.variables), [*bounds, *self.assumed]), 6):
                try:
                    value(self.problem.tree, at)
                    first = value(trees[0], at)
                except ArithmeticError:
                    continue
                yield " = ".join(map(plain, trees)), all(is_near(first, value(each, at)) for each in trees[1:])

    def equations(self, steps):
        """Each move keeps every solution, unless it says that it drops some; and gains none, unless it is checked."""
        for working in (
            line for each in walk(steps) for line in each.shown if isinstance(line, Working) and not line.sign
        ):
            lines = [working.start, *(move.line for move in working.moves)]
            if working.sign or self.parameters is None or not isinstance(working.start, t.Relation):
                continue
            unknowns = t.names(working.start) - self.parameters.keys()
            if len(unknowns) != 1 or working.start.signs != ("=",):
                continue
            line = Solutions(*unknowns, self.parameters)
            for (before, after), move in zip(itertools.pairwise(lines), working.moves, strict=True):
                shown = f"{plain(before)} => {plain(after)}"
                if move.rule not in DROPPING and "here" not in plain(move.note or ""):
                    yield from ((shown, line.solves(x, after)) for x in line.roots(before))
                if move.rule not in GAINING:
                    yield from ((shown, line.solves(x, before) is not False) for x in line.roots(after))


@dataclass
class Solutions:
    """Of a line such as `x = ±1 or sin(x) = 0`, in which k is any integer."""

    unknown: str
    parameters: dict

    def sides(self, line):
        equations = [] if isinstance(line, Phrase) else values.items(line, ("or",))
        for equation in (each for option in equations for each in values.sign_choices(option)):
            for k in range(-40, 41) if "k" in t.names(equation) - self.parameters.keys() else [0]:
                gap, at = t.difference(*equation.members), {"k": mpf(k)} | self.parameters
                yield lambda x, gap=gap, at=at: value(gap, at | {self.unknown: x})

    def solves(self, x, line):
        """None where the line has no meaning."""
        gaps = []
        for side in self.sides(line):
            with suppress(ArithmeticError):
                gaps.append(abs(side(x)))
        return min(gaps) < 1e-4 if gaps else (False if isinstance(line, Phrase) else None)

    def roots(self, line):
        sides = list(self.sides(line))
        for side in sides if len(sides) < 20 else sides[39::40][:6]:
            heights = {}
            for x in GRID:
                with suppress(ArithmeticError):
                    heights[x] = side(x)
            changes = ((a, b) for a, b in itertools.pairwise(GRID) if heights.get(a, 0) * heights.get(b, 0) < 0)
            yield from filter(None, (crossing(side, *pair) for pair in itertools.islice(changes, 4)))


def crossing(f, a, b):
    """Where `f` passes smoothly through 0, or None at a jump, a pole or a gap."""
    with suppress(ArithmeticError):
        side, size = mpmath.sign(f(a)), min(abs(f(a)), abs(f(b)))
        for _ in range(32):
            middle = (a + b) / 2
            a, b = (middle, b) if mpmath.sign(f(middle)) == side else (a, middle)
        if abs(f(a)) + abs(f(b)) < 1e-5 * size:
            return a
    return None


def checks(problem, steps):
    reader = Reader(problem)
    return [*reader.chains(steps), *reader.equations(steps)]


def false_lines(found):
    return [line for line, holds in found if not holds]


def test_the_steps_of_the_shipped_sheets_are_true():
    found = [
        check
        for path in sorted(ROOT.glob("exercises/*.toml"))
        for exercise in sheet.load(path).exercises
        for part in exercise.parts
        if not exercise.subject(()).statement.in_letters
        for check in checks(exercise.subject(()).underlying, examiner_of(exercise, part, ()).result.steps)
    ]
    assert found and not false_lines(found)


@pytest.mark.parametrize("seed", range(6))
def test_the_steps_for_generated_problems_are_true(seed):
    found = []
    for problem in (pairs.draw(f"steps-{seed}-{n}") for n in range(8)):
        for ask in sorted({"classify", "minimize", "convexity", "convex_on", "derivative"} & set(problem.asks)):
            with suppress(InputError, pairs.OutOfTime), pairs.time_limit(pairs.SECONDS):
                own = checks(Function(**problem.arguments).problem, problem.solve(ask).steps)
                found += [(f"{pairs.described(problem, ask)}: {line}", holds) for line, holds in own]
    assert found and not false_lines(found)


def test_a_false_line_of_working_is_noticed():
    square, wrong = (Function(text).problem for text in ("(x + 1)^2", "x^2 + 1"))
    working = Working(square.tree, (Move("expand", wrong.tree),), "=")
    assert false_lines(checks(square, [step("expand", "Multiply out:", working)]))


@pytest.mark.parametrize("function", TEXTBOOK)
def test_the_working_of_a_derivative_is_true_and_ends_in_the_derivative(function):
    own = Function(f"f(x) = {function}")
    first, second = own.derivative(), own.derivative(order=2)
    claim = chain(t.Derivative(own.problem.tree, "x"), first.tree), chain(t.Derivative(first.tree, "x"), second.tree)
    found = checks(own.problem, [*second.steps, step("claim", "So:", *claim)])
    assert found and not false_lines(found)


def test_a_false_chain_is_noticed():
    square, wrong = (Function(text).problem for text in ("(x + 1)^2", "x^2 + 1"))
    assert false_lines(checks(square, [step("expand", "Multiply out:", chain(square.tree, wrong.tree))]))


@pytest.mark.parametrize(
    ("before", "after"), [("x^2 = 4", "x = 2"), ("x^3 = 8", "x = ±2"), ("sin(x) = 0", "x = 2 pi k")]
)
def test_a_lost_or_a_false_solution_is_noticed(before, after):
    start, end = (read(text, vocabulary("x", "k")) for text in (before, after))
    solving = step("solve", "Solve:", Working(start, (Move("equation.root", end),)))
    assert false_lines(checks(Function("x").problem, [solving]))
