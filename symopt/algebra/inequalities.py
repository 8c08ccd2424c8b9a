"""Solving an inequality in one unknown by school moves: undo a linear one, and give any other a sign table."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.algebra.equation import Equation, Unknown
from symopt.algebra.equations import solved
from symopt.algebra.forms import factored_form
from symopt.algebra.sign_tables import sign_table
from symopt.evidence import Move, Step, Unsettled, Working, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import HOLDS_FOR
from symopt.reals.conditions import natural_domain
from symopt.reals.domains import relation
from symopt.reals.exact.polynomials import coefficients
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import REALS, Interval, K, cut, merged, union_tree

REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}


@dataclass(frozen=True)
class SolvedInequality:
    steps: tuple[Step, ...]
    intervals: tuple[Interval, ...]


def solved_inequality(left: Expr, sign: str, right: Expr, unknown: Unknown) -> SolvedInequality:
    expr, line = left - right, Line(unknown.x, unknown.signs)
    cells = line.domain([*natural_domain(left), *natural_domain(right)])
    found = solved(Equation(product := factored_form(expr)), unknown, merged(cells))
    if any(value.has(K) for value in found.values):
        raise Unsettled("#1 changes its sign infinitely often", expr)
    parts = [part for cell in cells for part in _cut_at(cell, found.values, unknown)]
    signed = [(part, unknown.signs.sign(line.value(expr, part.sample))) for part in parts]
    intervals = tuple(merged(part for part, own in signed if own in HOLDS_FOR[sign]))
    start = _inequality(left, sign, right)
    if len(coefficients(expr, unknown.x) or ()) == 2:
        return SolvedInequality((step("inequality.linear", "Solve:", _undone(start, expr, sign, unknown)),), intervals)
    steps = []
    if merged(cells) != [REALS]:
        steps.append(step("inequality.domain", say("Both sides are defined on #1.", union_tree(merged(cells)))))
    if moves := _to_one_side(start, expr, product, sign):
        steps.append(step("inequality.compare", "Compare with 0:", Working(start, moves)))
    table = sign_table(product, expr, [each for each in signed if not each[0].is_point], unknown)
    steps.append(step("inequality.zeros", "Find where it is 0:", found.working))
    steps.append(step("inequality.signs", "Its sign can change only there, or at a gap, so test each interval:", table))
    return SolvedInequality(tuple(steps), intervals)


def _inequality(left: Expr, sign: str, right: Expr | int = 0) -> Node:
    return relation(as_tree(left), sign, as_tree(right))


def _cut_at(cell: Interval, points: tuple[Expr, ...], unknown: Unknown) -> list[Interval]:
    compare = unknown.signs.compare
    return (
        [cell] if cell.is_point else cut(cell, [p for p in points if compare(cell.low, p) < 0 < compare(cell.high, p)])
    )


def _to_one_side(start: Node, expr: Expr, product: Expr, sign: str) -> tuple[Move, ...]:
    moves = []
    if (gathered := _inequality(expr, sign)) != start:
        moves.append(Move("inequality.collect", gathered, say("bring all terms to the left")))
    if product != expr:
        has_fractions = product.as_numer_denom()[1].free_symbols
        note = say("write it as one fraction, and factor") if has_fractions else say("factor")
        moves.append(Move("inequality.factor", _inequality(product, sign), note))
    return tuple(moves)


def _undone(start: Node, expr: Expr, sign: str, unknown: Unknown) -> Working:
    constant, scale = expr.xreplace({unknown.x: sp.S.Zero}), sp.diff(expr, unknown.x)
    if not t.names(t.children(start)[0]) & {unknown.x.name}:  # the unknown stays on its side, which is read first
        constant, scale, sign = -constant, -scale, REVERSED[sign]
    moves = [Move("inequality.collect", _inequality(scale * unknown.x, sign, -constant), say("collect terms"))]
    if scale != 1:
        is_negative = unknown.signs.sign(scale) < 0
        note = say("divide by #1, which reverses the inequality" if is_negative else "divide by #1", scale)
        bound = unknown.signs.tidy(-constant / scale)
        moves.append(
            Move("inequality.divide", _inequality(unknown.x, REVERSED[sign] if is_negative else sign, bound), note)
        )
    return Working(start, tuple(move for move in moves if move.line != start))
