"""Derivatives, gradients and Hessians, with the rule behind each step."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.decimals import writes_decimals
from symopt.algebra.simplifying import Derivation
from symopt.algebra.terms import Tidied, factors_of, is_product, one_fraction, shorthand
from symopt.calculus.derivatives import smoothness, wording
from symopt.calculus.derivatives.rules import Engine
from symopt.calculus.derivatives.working import Differentiator, Slope
from symopt.calculus.results import Formula, or_undecided
from symopt.evidence import Chain, InputError, Phrase, Step, Working, chain, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.authors_notation import Notation
from symopt.notation.from_sympy import as_tree, from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Where
from symopt.reals.conditions import Condition
from symopt.reals.domains import all_of
from symopt.reals.exact.polynomials import simplified
from symopt.reals.problem import Point, Problem

HIGHEST_ORDER = 40
MOST_EXPLAINED_NODES = 200
MOST_NAMED_VARIABLES = 4


def label(problem: Problem, by: Sequence[Symbol], at: Point | None = None) -> Phrase:
    if len(problem.variables) == 1 and set(by) <= set(problem.variables):
        return problem.label(at, len(by))
    counts = {x: by.count(x) for x in reversed(by)}
    below = r"\,".join(f"∂#{n + 2}{_exponent(count)}" for n, count in enumerate(counts.values()))
    fraction = maths(rf"\frac{{∂{_exponent(len(by))}#1}}{{{below}}}", problem.symbol, *counts)
    if not at:
        return fraction
    return maths("#1#2", fraction, at if len(at) > 1 else maths("(#1)", at))


def _exponent(count: int) -> str:
    return f"^{{{count}}}" if count > 1 else ""


def _with_zero_parts_apart(node: Node) -> Node:
    """The root of max(x, 0) is written by cases, since the chain rule would give 0/0 for a negative x."""
    node = t.map_children(node, _with_zero_parts_apart)
    if (edge := _singular_edge(node)) is None or not smoothness.has_zero_part(edge):
        return node
    parts = smoothness.open_parts(to_sympy(node))
    conditions = (all_of([each.tree for each in dict.fromkeys(part.conditions)]) for part in parts[:-1])
    values = tuple(from_sympy(part.formula) for part in parts)
    return t.Cases(values, tuple(conditions)) if len(parts) > 1 else next(iter(values), node)


def _singular_edge(node: Node) -> Expr | None:
    """What is 0 where the rule for the outermost function divides by zero."""
    match node:
        case t.Power(base, exponent) if not to_sympy(exponent).is_Integer:
            return to_sympy(base)
        case t.Root(of) | t.Call("abs", (of,)):
            return to_sympy(of)
        case t.Call("asin" | "acos" | "acosh", (of,)):
            return 1 - to_sympy(of) ** 2
    return None


@dataclass(frozen=True)
class Stage:
    """The last differentiation on the way to a derivative."""

    by: Differentiator
    slope: Slope
    expr: Expr


def _as_expr(tree: Node) -> Expr:
    """With the factors that the tree has. A shorthand gives way to its formula, and that needs simplifying."""
    if any(map(shorthand, t.walk(tree))):
        return simplified(to_sympy(tree))
    if not is_product(tree):
        return to_sympy(tree)
    top, bottom = factors_of(tree)
    sign = -1 if isinstance(one_fraction(tree), t.Negative) else 1
    return sp.Mul(sign, *map(to_sympy, top), *(1 / to_sympy(factor) for factor in bottom))


@lru_cache(maxsize=1024)
def _stage(problem: Problem, by: tuple[Symbol, ...]) -> Stage:
    typed = t.with_bare_powers(problem.tree)
    node = _with_zero_parts_apart(_stage(problem, by[:-1]).slope.tree if len(by) > 1 else typed)
    differentiator = Differentiator(by[-1].name, problem.signs, Notation(typed), writes_decimals(typed))
    if t.node_count(node) <= MOST_EXPLAINED_NODES:
        slope = differentiator.slope_of_whole(node)
        return Stage(differentiator, slope, _as_expr(slope.tree))
    expr = simplified(to_sympy(Engine(by[-1].name).derive(node)))
    tree = from_sympy(expr)
    return Stage(differentiator, Slope(node, (), Derivation(tree, (), Tidied(tree, expr)), False), expr)


def derivative_tree(problem: Problem, by: tuple[Symbol, ...]) -> Node:
    """As the last line of the working shows it, in the author's notation."""
    return _stage(problem, by).slope.tree


def _partial_lines(problem: Problem, by: tuple[Symbol, ...]) -> list[Chain | Working]:
    return wording.entry(label(problem, by), _stage(problem, by).slope, by[-1].name)


def _own_steps(problem: Problem, by: tuple[Symbol, ...]) -> list[Step]:
    stage, earlier = _stage(problem, by), label(problem, by[:-1]) if len(by) > 1 else problem.label()
    if len(problem.variables) > 1 or set(by) != set(problem.variables):
        others = [x for x in problem.variables if x != by[-1]]
        held = listed(others) if len(others) <= MOST_NAMED_VARIABLES else "the other variables"
        text = say("Differentiate #1 with respect to #2", earlier, by[-1])
        return [
            step(
                "diff",
                say("#1, with #2 held constant:", text, held) if others else say("#1:", text),
                *_partial_lines(problem, by),
            )
        ]
    taken = frozenset({problem.name, *t.names(problem.tree)})
    before = tuple(_stage(problem, by[:count]).slope for count in range(1, len(by)))
    steps = wording.Wording(stage.by, earlier, label(problem, by), taken, before).steps(stage.slope)
    if len(by) == 1:
        return steps
    if not stage.slope.uses:
        return [replace(steps[0], text=say("Differentiate again:"))]
    return [replace(steps[0], text=say("Differentiate again. #1", steps[0].text)), *steps[1:]]


@lru_cache(maxsize=1024)
def differentiate(problem: Problem, by: tuple[Symbol, ...]) -> tuple[Expr, tuple[Step, ...]]:
    """By each variable in turn. Each differentiation starts from the simplified result of the one before."""
    earlier = differentiate(problem, by[:-1])[1] if len(by) > 1 else ()
    return _stage(problem, by).expr, (*earlier, *_own_steps(problem, by))


def partial_steps(problem: Problem, order: int = 1) -> tuple[Step, ...]:
    """For all the first derivatives, or the first and the second, with the entries of each order set out together."""
    if len(problem.variables) == 1:
        return differentiate(problem, problem.variables * order)[1]
    texts = (
        "Differentiate with respect to each variable in turn, with the others held constant:",
        "Find the second derivatives. A mixed one is the same in either order:",
    )
    steps = []
    for count, text in enumerate(texts[:order], 1):
        entries = itertools.combinations_with_replacement(problem.variables, count)
        lines = dict.fromkeys(line for by in entries for line in _partial_lines(problem, by))
        steps.append(step("diff", text, *lines))
    return tuple(steps)


def _off_kinks(problem: Problem, entries: list[tuple[Symbol, ...]]) -> list[Condition]:
    """Where the formulas for these derivatives hold."""
    found = smoothness.typed_switches(problem)
    for by in entries:
        smoothness.require_thin_edges(problem, _stage(problem, by).expr)
        found += smoothness.doubtful_bases(problem, _stage(problem, by).expr)
    for by in (each for each in entries if len(each) > 1):
        *earlier, result = (_stage(problem, by[: count + 1]).expr for count in range(len(by)))
        found += smoothness.hidden_kinks(problem, earlier, result)
    return [Condition(switch, "!=") for switch in dict.fromkeys(found)]


def _formula(
    problem: Problem, name: Phrase, expr: Expr, tree: Node, kinks: list[Condition], steps: Sequence[Step]
) -> Formula:
    where = Where((*problem.where.conditions, *(kink.tree for kink in kinks)), problem.where.defined)
    proviso = say(" where #1", listed([*kinks])) if kinks else say("")
    return Formula(problem=problem, label=name, expr=expr, tree=tree, where=where, proviso=proviso, steps=tuple(steps))


def value_at(problem: Problem, by: tuple[Symbol, ...], at: Point) -> Expr:
    smoothness.require_derivatives_possible(problem, at)
    if smoothness.is_smooth_at(problem, at, by):
        return problem.signs.tidy(problem.signs.value_at(_stage(problem, by).expr, problem.at(at)))
    return smoothness.derivative_at_joint(problem, by, at)


def _substituted(problem: Problem, general: Node, at: Point) -> list[Node]:
    """The formula with the point in it and nothing worked out, if that is a line that helps."""
    tree = t.substitute(general, {x.name: as_tree(value) for x, value in problem.at(at).items()})
    nodes = list(t.walk(tree))
    is_plain = not any(isinstance(node, t.Cases | t.Implicit) for node in nodes)
    return [tree] if is_plain and len(nodes) <= MOST_EXPLAINED_NODES else []


def _evaluated(problem: Problem, name: Phrase, general: Node, value: Expr, at: Point, steps: Sequence[Step]) -> Formula:
    shown = equation(name, value)
    if smoothness.is_smooth_at(problem, at):
        text, shown = "Put in #1:", chain(name, *_substituted(problem, general, at), value)
    elif len(at) == 1:
        text = "The formula changes at #1, and there the difference quotients from both sides have the same limit:"
    else:
        text = (
            "The formula changes at #1, so use the definition of a partial derivative. "
            "With the other variables fixed, the difference quotients from both sides have the same limit:"
        )
    steps = [*steps, step("diff.at", say(text, problem.named(at)), shown)]
    return Formula(
        problem=problem, label=name, expr=value, tree=as_tree(value), where=problem.where_parameters, steps=tuple(steps)
    )


@or_undecided
def derivative(problem: Problem, by: tuple[Symbol, ...], at: Point | None = None) -> Formula:
    if not 1 <= len(by) <= HIGHEST_ORDER:
        raise InputError(f"the order of a derivative must be between 1 and {HIGHEST_ORDER}")
    slope, steps = differentiate(problem, by)
    if at is None:
        return _formula(
            problem, label(problem, by), slope, derivative_tree(problem, by), _off_kinks(problem, [by]), steps
        )
    return _evaluated(
        problem, label(problem, by, at), derivative_tree(problem, by), value_at(problem, by, at), at, steps
    )


def _collected(problem: Problem, rows: list[list[tuple[Symbol, ...]]], name: str, at: Point | None) -> Formula:
    steps = partial_steps(problem, len(rows[0][0]))
    tree = t.Matrix(tuple(derivative_tree(problem, by) for row in rows for by in row), len(rows[0]))
    if at is None:
        matrix = sp.ImmutableMatrix([[_stage(problem, by).expr for by in row] for row in rows])
        kinks = _off_kinks(problem, [by for row in rows for by in row])
        return _formula(problem, maths(name + "#1", problem.label()), matrix, tree, kinks, steps)
    values = sp.ImmutableMatrix([[value_at(problem, by, at) for by in row] for row in rows])
    return _evaluated(problem, maths(name + "#1", problem.label(at)), tree, values, at, steps)


@or_undecided
def gradient(problem: Problem, at: Point | None = None) -> Formula:
    return _collected(problem, [[(x,)] for x in problem.variables], "∇", at)


@or_undecided
def hessian(problem: Problem, at: Point | None = None) -> Formula:
    order = problem.variables.index
    rows = [[tuple(sorted((x, y), key=order)) for y in problem.variables] for x in problem.variables]
    return _collected(problem, rows, "∇^{2}", at)
