"""Printed steps are true, and the reader that says so notices those that are not."""

from contextlib import suppress
from dataclasses import replace

import pairs
import pytest
from proofreading.reader import checks, false_lines
from shipped import PARTS, every_part

from symopt import Function, InputError
from symopt.asks.matrices.subject import MatrixFunction
from symopt.asks.scalar.subject import ScalarFunction
from symopt.course.service.examiner import examiner_of
from symopt.evidence import Chain, Move, Undecided, Working, chain, say, step
from symopt.notation import tree as t
from symopt.notation.names import vocabulary
from symopt.notation.prose import plain, tree_of
from symopt.notation.reader import read
from symopt.reals.problem import Problem

TEXTBOOK = [
    "x^2 e^(-x)/(1+x)", "sin(x)/(1+cos(x))", "x/sqrt(x^2+1)", "x^x + 1", "x^(sin(x))", "(x+1)^2 (x-2)^3/(x+3)^4",
    "atan(x/a)", "x asin(x)+sqrt(1-x^2)", "ln(sec(x)+tan(x))", "sqrt(x+sqrt(x))", "x^2+16/x^2", r"\log_4(x^2+1)",
    r"\log_x(x+1)", "sigmoid(2x)", "-ln(sigmoid(a x))", "x^(2/3)(6-x)^(1/3)", "x abs(x)", "abs(x^2-1)^3",
    "atan((1+x)/(1-x))", "x^2 sin(x) cos(x)", "max(0,1-x)^2", "softplus(x)", "arccot(x^2)", "arcsec(3/x)",
    "arccsc(3/x)", "arcoth(5/x)", "arsech(x/4)", "arcsch(2x)", "log10(x^2)", "log2(x^2)", "log1p(x^2)", "expm1(2x)",
]  # fmt: skip


def problem_of(subject):
    if isinstance(subject, MatrixFunction):
        return subject.model
    return subject.underlying if isinstance(subject, ScalarFunction) else Problem.of(subject.statement)


@every_part
def test_the_steps_of_the_shipped_sheets_are_true(question):
    examiner = examiner_of(*question)
    assert not isinstance(examiner.outcome, Undecided), plain(examiner.outcome.answer)
    assert not false_lines(checks(problem_of(examiner.subject), examiner.result.steps))


def spoilt(line):
    """With its last member a little off."""

    def off(member):
        return t.Product((t.decimal("1.001"), tree_of(member)))

    if isinstance(line, Chain):
        return replace(line, members=(*line.members[:-1], off(line.members[-1])))
    return replace(line, moves=(*line.moves[:-1], replace(line.moves[-1], line=off(line.moves[-1].line))))


@pytest.mark.parametrize(
    ("part", "rule"),
    [
        ("limits:cancel.limit", "limit.form"),
        ("limits:interest.limit", "limit.working"),
        ("integrals:distance.integral", "integral.split"),
        ("integrals:powers.integral", "integral.ends"),
        ("integrals:parts.integral", "integral.improper"),
        ("integrals:substitution.antiderivative", "antiderivative.substitution"),
        ("integrals:trigonometric-substitution.antiderivative", "antiderivative.triangle"),
        ("lecture-1-letters:line.argmin", "sums.split"),
        ("lecture-1-letters:mean.derivative", "matrix.scalar"),
        ("lecture-2-letters:least-squares.gradient", "matrix.norm"),
        ("lecture-2-letters:least-squares.hessian", "matrix.jacobian"),
    ],
)
def test_a_false_line_of_each_kind_is_noticed(part, rule):
    examiner = examiner_of(*PARTS[part])
    steps = [replace(e, shown=(*map(spoilt, e.shown),)) if e.rule == rule else e for e in examiner.result.steps]
    assert false_lines(checks(problem_of(examiner.subject), steps))


@pytest.mark.parametrize(("case", "holds"), [("a > 0", True), ("a < 0", False), ("a = 2", True), ("a + 1 = 0", False)])
def test_a_line_is_read_within_its_case(case, holds):
    condition, *members = (read(text, vocabulary("a")) for text in (case, "abs(a)", "a"))
    steps = [step("cases.case", say("Case #1: #2.", "1", condition)), step("abs", "So", chain(*members))]
    assert {verdict for _, verdict in checks(Function("f(x) = a x").problem, steps)} == {holds}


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
