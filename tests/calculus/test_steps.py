"""Printed steps against mpmath: a chain's members are equal, and an equation has just the solutions that are listed."""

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
from symopt.evidence import Chain, Phrase, chain, step
from symopt.notation import tree as t
from symopt.notation.prose import plain, tree_of
from symopt.reals import domains

DIGITS, STEP, TINY = 70, mpf(2) ** -50, 1e-10
GRID = [mpf(n) / 8 + mpf(1) / 101 for n in range(-96, 96)]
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


def phrases(thing):
    if isinstance(thing, Phrase):
        yield thing
        yield from (inner for argument in thing.arguments for inner in phrases(argument))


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

    def f(self, point):
        at = self.parameters | dict(zip(self.variables, point, strict=True))
        if not all(value(each, at) for each in self.problem.relations):
            raise ArithmeticError
        return value(self.problem.tree, at)

    def gradient(self, *point):
        return [slope(lambda x, n=n: self.f((*point[:n], x, *point[n + 1 :])), own) for n, own in enumerate(point)]

    def chains(self, steps):
        lines = (line for each in walk(steps) for line in each.shown if isinstance(line, Chain) and line.identity)
        bounds = [each for each in self.problem.relations if getattr(each, "signs", ()) != ("=",)]
        for line in lines:
            trees = [tree_of(member) for member in line.members if not isinstance(member, Phrase)]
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
        if self.parameters is None or self.problem.finite_sets:
            return
        for each in steps:
            if each.rule == "solve" and "phi'" not in plain(each.text):  # a line search has a function of its own
                check = self.on_a_line if len(self.variables) == 1 else self.in_space
                yield from ((plain(each.text), holds) for holds in check(each.text, steps))

    def listed(self, text):
        """The points in a sentence, as in `x = 1` or `(x, y) = (1, 2)`."""
        named = (each.arguments[1] for each in phrases(text) if each.template == "$#1 = #2$")
        points = (each if isinstance(each, tuple) else (each,) for each in named)
        return [tuple(value(tree_of(x), self.parameters) for x in point) for point in points]

    def on_a_line(self, text, _):
        sentence = plain(text)
        if "for its angle" in sentence:
            return
        order, points = 1 + ("''" in sentence), [x for (x,) in self.listed(text)]
        stretches = [(-mpmath.inf, mpmath.inf)]
        for each in phrases(text):
            if each.template == " on #1":
                groups = [node for node in t.walk(each.arguments[0]) if isinstance(node, t.Group)]
                stretches = [[value(end, self.parameters) for end in group.items] for group in groups]
        if "in one period" in sentence and points:
            stretches = [(min(points), max(points))]

        # One period stands for all of them, and need not lie in the stated domain.
        reader = Reader(self.problem.unrestricted) if "in one period" in sentence else self

        def left_side(x):
            return slope(lambda x: reader.f((x,)), x, order)

        heights = {}
        for x in GRID:
            with suppress(ArithmeticError):
                heights[x] = left_side(x) if any(low < x < high for low, high in stretches) else None
        if "everywhere" in sentence:
            yield all(abs(height) < TINY for height in heights.values() if height is not None)
            return
        for x in points:
            try:
                yield abs(left_side(x)) < TINY
            except ArithmeticError:
                yield False
        for a, b in itertools.pairwise(GRID):
            if (heights.get(a) or 0) * (heights.get(b) or 0) < -(TINY**2):
                root = crossing(left_side, a, b)
                yield root is None or self.is_joint(root) or any(abs(root - x) < 1e-6 for x in points)

    def is_joint(self, x):
        """A hole or a point where the formula changes, of which an equation step does not speak."""
        at = self.parameters | {self.variables[0]: x}
        for node in (node for tree in (self.problem.tree, *self.problem.relations) for node in t.walk(tree)):
            match node:
                case t.Relation((a, b), _):
                    edge = t.difference(a, b)
                case t.Quotient(_, edge) | t.Root(edge, _) | t.Call("abs" | "ln", (edge,)):
                    pass
                case _:
                    continue
            with suppress(ArithmeticError):
                if abs(value(edge, at)) < 1e-8:
                    return True
        return False

    def in_space(self, text, steps):
        if "every point" in plain(text) or any(each.rule in ("period", "pieces") for each in steps):
            return
        points = self.listed(text)
        kept = [line for each in steps if each.rule in ("solve.gradient", "solve.eliminate") for line in each.shown]
        for point in points:
            at = self.parameters | dict(zip(self.variables, point, strict=True))
            yield all(abs(each) < TINY for each in self.gradient(*point))
            yield from (abs(value(tree_of(line.members[0]), at)) < TINY for line in kept)
        for start in itertools.product((-1.3, 0.9), repeat=len(self.variables)) if len(self.variables) <= 3 else ():
            with suppress(ArithmeticError, ValueError, TypeError):  # findroot has these ways to say that it failed
                root = mpmath.findroot(self.gradient, start, tol=1e-40, maxsteps=12)
                if mpmath.norm(root) < 6:  # far out, a plateau looks like a solution
                    yield any(mpmath.norm(root - mpmath.matrix(point)) < 1e-4 for point in points)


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
        for check in checks(exercise.subject(()).problem, examiner_of(exercise, part, ()).result.steps)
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


def test_a_false_chain_is_noticed():
    square, wrong = (Function(text).problem for text in ("(x + 1)^2", "x^2 + 1"))
    assert false_lines(checks(square, [step("expand", "Multiply out:", chain(square.tree, wrong.tree))]))


@pytest.mark.parametrize(
    ("solved", "claimed"),
    [("x^3 - 3x", "x^2 - 2x"), ("x^2", "x^3 - 3x"), ("x^3 - 3x + y^2", "x^2 - 2x + y^2")],
)
def test_a_lost_or_a_false_solution_is_noticed(solved, claimed):
    assert false_lines(Reader(Function(solved).problem).equations(Function(claimed).classify().steps))
