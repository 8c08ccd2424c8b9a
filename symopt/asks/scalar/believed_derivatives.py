"""A student's own derivatives, where later answers may follow from them."""

from __future__ import annotations

from dataclasses import dataclass

import sympy as sp
from sympy import Expr, Symbol

from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.scalar.likeness import Likeness, as_hard, leaves_equations, likeness
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.derivatives import differentiation
from symopt.grading.answers import (
    Value,
)
from symopt.notation import tree as t
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import derivative
from symopt.reals.problem import Point, Problem


@dataclass(frozen=True)
class Slopes(Belief):
    by: tuple[tuple[Symbol, Expr | None], ...]  # None where it was right, or cannot be used
    is_unrelated: bool  # they are no attempt at this function


@dataclass(frozen=True)
class SecondDerivatives(Belief):
    hessian: sp.ImmutableMatrix | None = None  # None if it was right, or cannot be used
    is_whole: bool = False  # and not one entry of several


def belief_in(subject: ScalarFunction, entries: list[tuple[Symbol, ...]], earlier: Earlier) -> Belief:
    """Of an answer that gives these first or second derivatives."""
    problem, exprs = subject.problem, real_formulas(subject, earlier.wrong, len(entries))
    variables, true = problem.variables, [differentiation.differentiate(problem, by)[0] for by in entries]
    alike = likeness(exprs, true, variables) if exprs and not earlier.is_explained else Likeness.ALIKE
    is_attempt = bool(exprs) and alike is Likeness.ALIKE and leaves_equations(exprs, true, variables)
    effort = {"shows_work": earlier.is_right or is_attempt, "is_sketchy": alike is Likeness.SKETCHY}
    if len(entries[0]) == 1:
        slopes = tuple((x, exprs[n] if exprs else None) for n, (x,) in enumerate(entries))
        return Slopes(slopes, alike is Likeness.UNRELATED, **effort)
    is_whole = len(entries) == len(variables) ** 2
    is_usable = is_whole and exprs and alike is not Likeness.UNRELATED
    hessian = sp.ImmutableMatrix(len(variables), len(variables), exprs) if is_usable else None
    return SecondDerivatives(hessian, is_whole, **effort)


def real_formulas(subject: ScalarFunction, answer: Value | None, count: int) -> list[Expr]:
    """None at all, unless they are so many real functions of the exercise's own names."""
    if not isinstance(answer, Node) or t.names(answer) - subject.names:
        return []
    exprs = [to_sympy(each) for each in (answer.entries if isinstance(answer, t.Matrix) else [answer])]
    are_real = not any(expr.has(sp.I, sp.zoo, sp.nan, sp.oo, -sp.oo) for expr in exprs)
    return exprs if are_real and len(exprs) == count else []


def _wrong_slopes(problem: Problem, beliefs: Beliefs) -> dict[Symbol, Expr]:
    latest = {x: slope for each in beliefs.every(Slopes) for x, slope in each.by}
    return {x: slope for x, slope in latest.items() if slope is not None and x in problem.variables}


def stated_hessian(beliefs: Beliefs) -> SecondDerivatives:
    """The last answer that gave all the second derivatives; an empty one if none did."""
    return next((each for each in reversed(beliefs.every(SecondDerivatives)) if each.is_whole), SecondDerivatives())


def believed_slopes(problem: Problem, beliefs: Beliefs) -> Point | None:
    """The student's own gradient, if it is wrong and leaves the task as hard as it was."""
    if not (wrong := _wrong_slopes(problem, beliefs)) or any(each.is_unrelated for each in beliefs.every(Slopes)):
        return None
    true = {x: differentiation.differentiate(problem, (x,))[0] for x in problem.variables}
    slopes = true | wrong
    return tuple(slopes.values()) if all(as_hard(slopes[x], true[x], problem.variables) for x in true) else None


def believed_hessian(problem: Problem, beliefs: Beliefs) -> sp.Matrix | None:
    """The student's own second derivatives, or those of their first, if they leave the task as hard as it was."""
    slopes, variables = believed_slopes(problem, beliefs), problem.variables
    stated = stated_hessian(beliefs)
    own = stated.hessian
    if slopes and not stated.is_whole:
        own = sp.Matrix([[derivative(slope, x) for x in variables] for slope in slopes])
    if own is None or made_trivial(problem, beliefs):
        return None
    true = (differentiation.differentiate(problem, (x, y))[0] for x in variables for y in variables)
    is_as_hard = all(a.is_number and b.is_number or as_hard(a, b, variables) for a, b in zip(own, true, strict=True))
    return (own + own.T) / 2 if is_as_hard and not own.is_zero_matrix else None


def made_trivial(problem: Problem, beliefs: Beliefs) -> bool:
    """Whether a wrong derivative has made the rest easier, so that nothing that comes from it earns credit."""
    return bool(_wrong_slopes(problem, beliefs)) and believed_slopes(problem, beliefs) is None
