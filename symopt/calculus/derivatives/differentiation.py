"""Derivatives, gradients and Hessians, with the rule behind each step."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives import smoothness
from symopt.calculus.derivatives.rules import CHAINED, Engine
from symopt.calculus.results import Formula, or_undecided
from symopt.evidence import InputError, Phrase, Step, chain, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.filling import neat_throughout
from symopt.notation.from_sympy import as_tree, from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Where
from symopt.reals.conditions import Condition
from symopt.reals.domains import all_of
from symopt.reals.exact.polynomials import simplified
from symopt.reals.problem import Point, Problem

HIGHEST_ORDER = 40
MOST_EXPLAINED_NODES = 400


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


def _is_basic(node: Node) -> bool:
    """A term such as 3x^2 y, whose derivative is written down at once."""
    if not t.names(node):
        return True
    if isinstance(node, t.Power):
        return isinstance(node.base, t.Name) and not t.names(node.exponent)
    if isinstance(node, t.Quotient):
        return _is_basic(node.top) and not t.names(node.bottom)
    return isinstance(node, t.Name | t.Negative | t.Product) and all(map(_is_basic, t.children(node)))


def _explained(node: Node, engine: Engine, partial: bool) -> tuple[Expr, list[Step]]:
    """The derivative, and a step for each rule, the outermost first."""
    rule, steps = engine.rule_for(node), list[Step]()

    def written(part: Node) -> Node:
        return t.Derivative(part, engine.x, partial=partial)

    def carried_out(part: Node) -> Node:
        slope, more = _explained(part, engine, partial)
        if engine.x in t.names(part) and not _is_routine(part):
            steps.extend(more)
        return from_sympy(slope)

    worked = rule.gives(node, carried_out)
    applied = rule.gives(node, lambda part: t.ONE if part == t.Name(engine.x) else written(part))
    name = rule.name
    if rule.id in CHAINED and any(isinstance(each, t.Derivative) for each in t.walk(applied)):
        name = "Chain rule" if isinstance(node, t.Call) else f"{name}, with the chain rule"
    members = [written(node), neat_throughout(applied), from_sympy(slope := to_sympy(worked))]
    if _is_routine(node):
        name, members = "Power rule, term by term" if isinstance(node, t.Sum) else "Power rule", members[::2]
    elif rule.id in ("diff.sum", "diff.product", "diff.quotient"):
        members.insert(2, neat_throughout(worked))
    return slope, [step(rule.id, name + ":", chain(*_without_repeats(members))), *steps]


def _is_routine(node: Node) -> bool:
    return _is_basic(node) or (isinstance(node, t.Sum | t.Negative) and all(map(_is_routine, t.children(node))))


def _without_repeats(members: list[Node]) -> list[Node]:
    return list({t.unordered(member): member for member in members}.values())


def _with_zero_parts_apart(node: Node) -> Node:
    """The root of max(x, 0) is written by cases, since the chain rule would give 0/0 for a negative x."""
    node = t.map_children(node, _with_zero_parts_apart)
    if not _is_singular_at_zero(node) or not smoothness.has_zero_part(to_sympy(t.children(node)[0])):
        return node
    parts = smoothness.open_parts(to_sympy(node))
    conditions = (all_of([each.tree for each in dict.fromkeys(part.conditions)]) for part in parts[:-1])
    values = tuple(from_sympy(part.formula) for part in parts)
    return t.Cases(values, tuple(conditions)) if len(parts) > 1 else next(iter(values), node)


def _is_singular_at_zero(node: Node) -> bool:
    if isinstance(node, t.Power):
        return not to_sympy(node.exponent).is_Integer
    return isinstance(node, t.Root) or (isinstance(node, t.Call) and node.name == "abs")


@lru_cache(maxsize=1024)
def differentiate(problem: Problem, by: tuple[Symbol, ...]) -> tuple[Expr, tuple[Step, ...]]:
    """By each variable in turn, with one step for each."""
    earlier, steps = differentiate(problem, by[:-1]) if len(by) > 1 else (None, ())
    node = _with_zero_parts_apart(t.with_bare_powers(problem.tree) if earlier is None else from_sympy(earlier))
    engine = Engine(by[-1].name)
    is_partial = len(problem.variables) > 1
    if sum(1 for _ in t.walk(node)) > MOST_EXPLAINED_NODES:
        slope, substeps = to_sympy(engine.derive(node)), list[Step]()
    else:
        slope, substeps = _explained(node, engine, is_partial)
    result, how = simplified(slope), ""
    if _is_routine(node):
        substeps = []
        if isinstance(node, t.Sum) and slope.free_symbols:
            how = ", term by term with the power rule"
    what: object = ""
    if len(by) > 1:
        what = say(" #1", label(problem, by[:-1])) if is_partial else " again"
    text = say("Differentiate#1#2#3:", what, say(" with respect to #1", by[-1]) if is_partial else "", how)
    shown = chain(label(problem, by), *_without_repeats([from_sympy(slope), from_sympy(result)]))
    return result, (*steps, step("diff", text, shown, substeps=tuple(substeps)))


def _formula(problem: Problem, name: Phrase, expr: Expr, steps: list[Step]) -> Formula:
    kinks = [Condition(switch, "!=") for switch in smoothness.typed_switches(problem)]
    where = Where((*problem.where.conditions, *(kink.tree for kink in kinks)), problem.where.defined)
    proviso = say(" where #1", listed([*kinks])) if kinks else say("")
    return Formula(
        problem=problem, label=name, expr=expr, tree=as_tree(expr), where=where, proviso=proviso, steps=tuple(steps)
    )


def value_at(problem: Problem, by: tuple[Symbol, ...], at: Point) -> Expr:
    smoothness.require_derivatives_possible(problem, at)
    if smoothness.is_smooth_at(problem, at):
        return problem.signs.tidy(problem.signs.value_at(differentiate(problem, by)[0], problem.at(at)))
    return smoothness.derivative_at_joint(problem, by, at)


def _evaluated(problem: Problem, name: Phrase, value: Expr, at: Point, steps: list[Step]) -> Formula:
    if smoothness.is_smooth_at(problem, at):
        text = "Put in #1:"
    elif len(at) == 1:
        text = "The formula changes at #1, and there the difference quotients from both sides have the same limit:"
    else:
        text = (
            "The formula changes at #1, so use the definition of a partial derivative. "
            "With the other variables fixed, the difference quotients from both sides have the same limit:"
        )
    steps.append(step("diff.at", say(text, problem.named(at)), equation(name, value)))
    return Formula(
        problem=problem, label=name, expr=value, tree=as_tree(value), where=problem.where_parameters, steps=tuple(steps)
    )


@or_undecided
def derivative(problem: Problem, by: tuple[Symbol, ...], at: Point | None = None) -> Formula:
    if not 1 <= len(by) <= HIGHEST_ORDER:
        raise InputError(f"the order of a derivative must be between 1 and {HIGHEST_ORDER}")
    slope, steps = differentiate(problem, by)
    if at is None:
        return _formula(problem, label(problem, by), slope, list(steps))
    return _evaluated(problem, label(problem, by, at), value_at(problem, by, at), at, list(steps))


def _collected(problem: Problem, rows: list[list[tuple[Symbol, ...]]], name: str, at: Point | None) -> Formula:
    orders = [by[:count] for count in (1, 2) for row in rows for by in row]
    steps = list(dict.fromkeys(each for by in orders for each in differentiate(problem, by)[1]))
    matrix = sp.ImmutableMatrix([[differentiate(problem, by)[0] for by in row] for row in rows])
    general = maths(name + "#1", problem.label())
    if len(rows) > 1:
        steps.append(step("diff.collect", "Collect the partial derivatives:", chain(general, matrix)))
    if at is None:
        return _formula(problem, general, matrix, steps)
    values = sp.ImmutableMatrix([[value_at(problem, by, at) for by in row] for row in rows])
    return _evaluated(problem, maths(name + "#1", problem.label(at)), values, at, steps)


@or_undecided
def gradient(problem: Problem, at: Point | None = None) -> Formula:
    return _collected(problem, [[(x,)] for x in problem.variables], "∇", at)


@or_undecided
def hessian(problem: Problem, at: Point | None = None) -> Formula:
    order = problem.variables.index
    rows = [[tuple(sorted((x, y), key=order)) for y in problem.variables] for x in problem.variables]
    return _collected(problem, rows, "∇^{2}", at)
