"""A function's value at an optimizer, and its limits at the ends of its domain."""

from __future__ import annotations

from collections.abc import Mapping

import sympy as sp
from sympy import Expr

from symopt.algebra.rewriting import expansion
from symopt.calculus.profile import Profile
from symopt.evidence import Chain, Phrase, Step, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.printer import to_text
from symopt.notation.symbolic import to_sympy
from symopt.reals.exact.decimals import with_decimal
from symopt.reals.exact.implicit_numbers import has_closed_form
from symopt.reals.exact.polynomials import coefficients, fraction
from symopt.reals.line.limits import End
from symopt.reals.problem import Point, Problem

LONGEST_PUT_IN = 45  # nodes
MOST_LINES_BETWEEN = 4


def put_in(problem: Problem, point: Point, result: Expr) -> list[t.Node]:
    """The formula at the point with nothing worked out, if that is short and is not yet the result."""
    tree = t.substitute(problem.tree, {x.name: as_tree(c) for x, c in problem.at(point).items()})
    is_short = t.node_count(tree) <= LONGEST_PUT_IN and has_closed_form(tree)
    if not is_short or to_text(tree) == to_text(as_tree(result)):
        return []
    return [tree, *_multiplied_out(problem, tree, result)]


def _multiplied_out(problem: Problem, tree: t.Node, result: Expr) -> list[t.Node]:
    """The lines between brackets that hold letters and the polynomial that they come to."""
    if not result.free_symbols or not problem.expr.is_polynomial() or not to_sympy(tree).is_polynomial():
        return []
    lines = [move.line for move in expansion(tree, problem.signs).lines if isinstance(move.line, t.Node)]
    if lines and to_sympy(lines[-1]) == result:
        lines.pop()
    return lines if len(lines) <= MOST_LINES_BETWEEN else []


def value_step(problem: Problem, point: Point, value: Expr) -> Step:
    shown = Chain((problem.label(point), *put_in(problem, point, value), with_decimal(value)))
    is_irrational = len(point) == 1 and point[0].is_number and not point[0].is_Rational
    place = say("$#1 = #2$", problem.variables[0], with_decimal(point[0])) if is_irrational else "this point"
    return step("optimum.value", say("The value at #1 is", place), shown)


def limit_sentence(profile: Profile, end: End, approach: object, value: Expr) -> Phrase:
    return say("As #1, $#2 → #3$#4.", approach, profile.problem.label(), value, _reason(profile, end))


def limit_steps(profile: Profile, limits: Mapping[End, tuple[object, Expr]]) -> list[Step]:
    """Only those that have a reason to give; the others stand in the table alone."""
    explained = {end: each for end, each in limits.items() if _reason(profile, end)}
    if len(explained) == 2 and len({(value, _reason(profile, end)) for end, (_, value) in explained.items()}) == 1:
        end, (_, value) = explained.popitem()
        explained = {end: (maths("#1 → ±∞", profile.x), value)}
    sentences = [limit_sentence(profile, end, *each) for end, each in explained.items()]
    return [step("optimum.limits", listed(sentences, " "))] if sentences else []


def _reason(profile: Profile, end: End) -> object:
    """Far out, a rational function behaves like the ratio of its leading terms."""
    x, expr = profile.x, profile.problem.expr
    if not end.at.is_infinite or profile.problem.parameters:
        return ""
    top, bottom = (coefficients(side, x) for side in fraction(expr))
    if top and bottom:
        leading = top[-1] / bottom[-1] * x ** (len(top) - len(bottom))
        return say(", since it behaves like #1", leading) if leading != expr else ""
    decays = [each for each in sp.Mul.make_args(expr) if isinstance(each, sp.exp) and profile.limit(each, end) == 0]
    is_race = len(decays) == 1 and decays[0].args[0].is_polynomial(x) and (expr / decays[0]).is_polynomial(x)
    return say(", since an exponential outweighs any power") if is_race and (expr / decays[0]).has(x) else ""
