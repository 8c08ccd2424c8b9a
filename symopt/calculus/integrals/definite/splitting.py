"""A definite integral from antiderivatives, part by part."""

from __future__ import annotations

import itertools
from dataclasses import replace

from sympy import Expr

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.integrals.antiderivative import Antiderivative, antiderivative
from symopt.calculus.integrals.definite.fundamental import Area, Part, is_finite, total
from symopt.calculus.integrals.definite.intervals import Definite
from symopt.calculus.integrals.tasks import NotElementary
from symopt.evidence import Step, Unsettled, chain, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals.line.limits import End
from symopt.reals.line.sets import Interval, cut


def _antiderivative_on(asked: Definite, cell: Interval, formula: Expr) -> Antiderivative:
    own = asked.problem.with_formula(as_tree(formula)) if asked.has_branches else asked.problem
    bounds = tuple(each.tree for each in asked.profile.line.inside(cell))
    narrow = replace(own, stated=bounds) if not any(t.names(c) - {asked.x.name} for c in bounds) else own
    if own is asked.problem:
        try:
            if not may_jump((found := antiderivative(own)).expr):
                return found
        except NotElementary:
            raise
        except Unsettled:
            pass  # there may be one on the interval alone
    return antiderivative(narrow)


def _parts_of(asked: Definite, cell: Interval, found: Antiderivative) -> list[Part]:
    """An antiderivative may jump where the function does not."""
    line, points = asked.profile.line, []
    for zeros in (line.zeros(each, cell) for each in found.breaks):
        if not zeros.is_finite:
            raise Unsettled("the antiderivative has infinitely many jumps")
        points += zeros.points
    cells = (each for each in cut(cell, line.signs.ordered(points)) if not each.is_point)
    formulas = [(Interval(each.low, each.high), found.tree) for each in cells]
    if may_jump(found.expr):
        pieces = (piece for each, _ in formulas for piece in line.pieces(found.expr, each))
        formulas = [(each, as_tree(formula)) for each, formula in pieces if not each.is_point]
    parts = (Part(each, found.problem.tree, formula, asked.x, line.signs) for each, formula in formulas)
    return [half for part in parts for half in part.with_one_limit()]


def by_antiderivatives(asked: Definite) -> tuple[Area, list[Step], list[Part]]:
    groups = [(found := _antiderivative_on(asked, *piece), _parts_of(asked, piece[0], found)) for piece in asked.pieces]
    parts = [part for _, own in groups for part in own]
    steps, areas, explained = _splitting(asked, parts), list[Area](), set[Node]()
    for found, own in groups:
        steps += found.steps if found.problem.tree not in explained else ()
        explained.add(found.problem.tree)
        for area, worked in (part.worked() for part in own):
            areas.append(area)
            steps += worked
    value = total(areas, asked.problem.signs)
    return value, [*steps, *_adding(asked, areas, value)], parts


def _splitting(asked: Definite, parts: list[Part]) -> list[Step]:
    if len(parts) == 1:
        text = "On this interval the function has one formula:"
        return [step("integral.split", text, chain(asked.label, parts[0].label))] if asked.has_branches else []
    reasons: dict[str, list[object]] = {}
    for before, after in itertools.pairwise(parts):
        at, joints = before.cell.high, [cell.high for cell, _ in asked.pieces]
        if before.is_improper(before.cell.ends[1]) or after.is_improper(after.cell.ends[0]):
            why = "where the function has no value"
        elif at in joints or before.antiderivative != after.antiderivative:
            why = "where its formula changes"
        else:
            why = (
                "where the antiderivative may jump" if after.needs_limit(End(at, 1)) else "to take one limit at a time"
            )
        reasons.setdefault(why, []).append(maths("#1 = #2", asked.x, at))
    places = listed([say("at #1, #2", listed(points), why) for why, points in reasons.items()], ", and ")
    shown = chain(asked.label, t.total([part.label for part in parts]))
    return [step("integral.split", say("Split the interval #1:", places), shown)]


def _adding(asked: Definite, areas: list[Area], value: Area) -> list[Step]:
    if len(areas) == 1:
        return []
    if not is_finite(value):
        text = "An integral converges only if each of its parts does, so #1 diverges."
        return [step("integral.diverges", say(text, asked.label))]
    added = t.total(list(map(as_tree, areas)))
    return [step("integral.sum", "Add the parts:", chain(asked.label, added, value))]
