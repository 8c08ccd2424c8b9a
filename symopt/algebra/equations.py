"""Solving an equation in one unknown by school moves. Where they do not reach, it raises `Unsettled`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.algebra import factoring, identities, undoing
from symopt.algebra.equation import Equation, Rewritten, Unknown, any_of, either
from symopt.evidence import Move, Phrase, Unsettled, Working, listed, maths, say
from symopt.reals.conditions import Condition, natural_domain
from symopt.reals.exact.constants import Signs, to_float
from symopt.reals.exact.polynomials import size
from symopt.reals.line.sets import REALS, Interval, K, union_tree

MOVES = (
    factoring.rule_out,
    factoring.clear_denominators,
    undoing.isolate,
    undoing.undo,
    factoring.split,
    factoring.factor,
    identities.double_angle,
    identities.tangent,
    identities.pythagoras,
    identities.one_wave,
    identities.combine_logarithms,
    identities.take_logarithms,
    identities.square,
    identities.without_absolute_value,
    factoring.collect,
    factoring.quadratic_formula,
    factoring.clear_exponentials,
    identities.by_definitions,
)
MOST_LINES = 16
MOST_OPTIONS = 8
MOST_LISTED = 24
LARGEST = 250  # the size of one equation
NO_SOLUTION = say("no solution")


@dataclass(frozen=True)
class Solved:
    working: Working
    values: tuple[Expr, ...]  # one that holds K stands for a value for each integer


def solved(equation: Equation, unknown: Unknown, domain: Sequence[Interval] = (REALS,)) -> Solved:
    options, moves, may_gain = [equation], list[Move](), False
    while pending := [each for each in options if not unknown.has_solved(each)]:
        if len(moves) > MOST_LINES or len(options) > MOST_OPTIONS:
            raise _out_of_reach(equation)
        found = {each: _next_move(each, unknown) for each in pending}
        made = {each: move for each, move in found.items() if move.rule == found[pending[0]].rule}
        options, lines = _applied(options, made)
        moves += lines
        may_gain = may_gain or any(move.may_gain for move in made.values())
    values, cuts = _within([each.right for each in options], domain, unknown)
    values, checks = _checked(values, equation, unknown, may_gain)
    return Solved(Working(equation.tree, _without_repeats(equation, [*moves, *cuts, *checks])), tuple(values))


def _out_of_reach(equation: Equation) -> Unsettled:
    return Unsettled("no school method solves #1", equation)


def _next_move(equation: Equation, unknown: Unknown) -> Rewritten:
    if size(equation.expr) <= LARGEST and not equation.expr.has(sp.Piecewise):
        for move in MOVES:
            if found := move(equation, unknown):
                return found
    raise _out_of_reach(equation)


def _applied(options: list[Equation], made: dict[Equation, Rewritten]) -> tuple[list[Equation], list[Move]]:
    """The same move is made in all the alternatives at once."""
    rule = next(iter(made.values())).rule
    notes = list(dict.fromkeys(move.note for move in made.values() if move.note))
    note = listed(notes, "; ") if notes else None
    after = list(dict.fromkeys(new for each in options for new in (made[each].options if each in made else [each])))
    if all(each.left.is_Symbol and each.right.is_Rational for each in after):
        after.sort(key=lambda each: each.right)
    line = any_of(either(after)) if after else NO_SOLUTION
    if not any(move.shown for move in made.values()):
        return after, [Move(rule, line, note)]
    on_the_way = [made[each].shown or each.tree if each in made else each.tree for each in options]
    return after, [Move(rule, any_of(on_the_way), note), Move("equation.simplify", line)]


def _without_repeats(equation: Equation, moves: list[Move]) -> tuple[Move, ...]:
    lines = [equation.tree, *(move.line for move in moves)]
    return tuple(move for move, before in zip(moves, lines, strict=False) if move.line != before)


def _line(values: Iterable[Expr], unknown: Unknown) -> object:
    options = [Equation(unknown.x, value) for value in values]
    return any_of(either(options)) if options else NO_SOLUTION


def _named(values: Iterable[Expr], unknown: Unknown) -> Phrase:
    return listed([Equation(unknown.x, value).tree for value in values])


def _checked(values: list[Expr], equation: Equation, unknown: Unknown, may_gain: bool) -> tuple[list[Expr], list[Move]]:
    """Those at which the equation has a meaning, and holds."""
    needs = [*natural_domain(equation.left), *natural_domain(equation.right)]
    needs += [Condition(equation.expr, "=")] if may_gain else []

    def fits(value: Expr) -> bool:
        members = [value.xreplace({K: sp.Integer(n)}) for n in range(12)] if value.has(K) and needs else [value]
        found = {all(need.holds_at({unknown.x: each}, unknown.signs) for need in needs) for each in members}
        if len(found) > 1:
            raise _out_of_reach(equation)
        return found.pop()

    kept = list(filter(fits, values))
    if false := [value for value in values if value not in kept]:
        note = say("check: the original equation fails at #1", _named(false, unknown))
        return kept, [Move("equation.check", _line(kept, unknown), note)]
    return kept, []


def _within(values: list[Expr], domain: Sequence[Interval], unknown: Unknown) -> tuple[list[Expr], list[Move]]:
    """A family stays whole where the domain is unbounded."""
    is_bounded = all(end.is_finite for cell in domain for end in (cell.low, cell.high))
    families = [value for value in values if value.has(K)]
    if families and not is_bounded:
        return values, []
    kept = unknown.signs.ordered(members_in(values, domain, unknown.signs))
    if families:
        note = say("those in #1", union_tree(domain))
    elif outside := [value for value in values if not _holds(domain, value, unknown.signs)]:
        verb = "is" if len(outside) == 1 else "are"
        note = say("#1 #2 not in #3", _named(outside, unknown), verb, union_tree(domain))
    else:
        return kept, []
    return kept, [Move("equation.domain", _line(kept, unknown), note)]


def _holds(domain: Sequence[Interval], value: Expr, signs: Signs) -> bool:
    def is_ordered(low: Expr, high: Expr, may_be_equal: bool) -> bool:
        order = signs.compare(high, low)
        return order > 0 or (order == 0 and may_be_equal)

    return any(is_ordered(c.low, value, c.has_low) and is_ordered(value, c.high, c.has_high) for c in domain)


def members_in(values: Iterable[Expr], domain: Sequence[Interval], signs: Signs) -> Iterator[Expr]:
    """The domain must be bounded if one of them is a family."""
    for value in values:
        members = _near(value, domain[0].low, domain[-1].high) if value.has(K) else [value]
        yield from (each for each in members if _holds(domain, each, signs))


def _near(family: Expr, low: Expr, high: Expr) -> list[Expr]:
    start, stride = family.xreplace({K: sp.S.Zero}), sp.diff(family, K)
    ends = [(end - start) / stride for end in (low, high)]
    if not all(end.is_number and end.is_finite for end in ends) or abs(to_float(ends[1] - ends[0])) > MOST_LISTED:
        raise Unsettled("the values #1 cannot be listed", maths("#1", family))
    first, last = sorted(map(to_float, ends))
    return [start + n * stride for n in range(math.floor(first), math.ceil(last) + 1)]
