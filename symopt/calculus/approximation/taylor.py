"""Taylor polynomials in rising powers about a point, and proved bounds on their error."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives import differentiation, smoothness
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Formula, Optimum, or_undecided
from symopt.evidence import InputError, Step, Table, Unsettled, chain, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree, from_sympy
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds import float_intervals
from symopt.reals.conditions import from_trees, natural_domain, plain
from symopt.reals.domains import relation
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.decimals import with_decimal
from symopt.reals.exact.polynomials import derivative, simplified
from symopt.reals.line.sets import Interval
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import prove

HIGHEST_DEGREE = 40
MOST_TERMS = 500
Powers = tuple[Symbol, ...]  # each variable as often as it is differentiated by


@dataclass(frozen=True, kw_only=True)
class Taylor(Formula):
    about: Point
    degree: int
    derivatives: tuple[tuple[Powers, Expr], ...] = field(repr=False)  # at the point
    bound: Expr | None = None  # on the size of the error


def factorials(by: Powers) -> int:
    return math.prod(math.factorial(by.count(x)) for x in set(by))


def polynomial(problem: Problem, about: Point, coefficients: list[tuple[Powers, Expr]]) -> Node:
    """The tree keeps the rising order and the brackets, which SymPy would lose."""
    shifts = {x: t.Sum((from_sympy(x), *_terms(-c))) if c != 0 else from_sympy(x) for x, c in problem.at(about).items()}
    terms: list[Node] = []
    for by, coefficient in (pair for pair in coefficients if pair[1] != 0):
        powers = [
            shifts[x] if by.count(x) == 1 else t.Power(shifts[x], t.number(by.count(x))) for x in dict.fromkeys(by)
        ]
        if not by:
            terms += _terms(coefficient)
            continue
        is_negative = coefficient.could_extract_minus_sign()
        size = -coefficient if is_negative else coefficient
        term = t.product(powers if size == 1 else [as_tree(size), *powers])
        terms.append(t.Negative(term) if is_negative else term)
    return t.total(terms)


def _terms(expr: Expr) -> tuple[Node, ...]:
    node = as_tree(expr)
    return node.terms if isinstance(node, t.Sum) else (node,)


def _orders(problem: Problem, low: int, high: int) -> Iterator[Powers]:
    return (by for n in range(low, high + 1) for by in itertools.combinations_with_replacement(problem.variables, n))


def _derivatives(problem: Problem, degree: int) -> dict[Powers, Expr]:
    found: dict[Powers, Expr] = {(): to_sympy(t.with_bare_powers(problem.tree))}
    for by in _orders(problem, 1, degree):
        found[by] = simplified(derivative(found[by[:-1]], by[-1]))
    return found


@or_undecided
def taylor(problem: Problem, about: Point, degree: int, on: tuple[Interval, ...] | None = None) -> Taylor:
    if not 0 <= degree <= HIGHEST_DEGREE or math.comb(degree + len(about), degree) > MOST_TERMS:
        raise InputError(f"the degree must be between 0 and {HIGHEST_DEGREE}, and give at most {MOST_TERMS} terms")
    smoothness.require_inside(problem, about)
    if degree:
        smoothness.require_derivatives_possible(problem, about)
    formulas, is_smooth = _derivatives(problem, degree), smoothness.is_smooth_at(problem, about)
    values = {
        by: problem.signs.tidy(problem.signs.value_at(formula, problem.at(about)))
        if is_smooth or not by
        else smoothness.derivative_at_joint(problem, by, about)
        for by, formula in formulas.items()
    }
    coefficients = [(by, tidy(value / factorials(by))) for by, value in values.items()]
    tree = polynomial(problem, about, coefficients)
    name = replace(problem, name=f"T_{degree}").label()
    rows = tuple(
        (differentiation.label(problem, by) if by else problem.label(), formulas[by], values[by], c)
        for by, c in coefficients
    )
    division = "the one of order $n$ by $n!$" if len(about) == 1 else "each by the factorial of each variable's count"
    text = say(f"Evaluate the derivatives at #1, and divide {division}:", problem.named(about))
    steps = [
        step("taylor.table", text, Table(("derivative", "formula", "at the point", "coefficient"), rows)),
        step("taylor.sum", "Multiply each coefficient by its power, and add:", chain(name, tree)),
    ]
    expr = sp.Add(*(c * sp.Mul(*(x - problem.at(about)[x] for x in by)) for by, c in coefficients))
    smoothness.require_approximation(problem, about, expr, degree)
    result = Taylor(
        problem=problem,
        label=name,
        expr=expr,
        tree=tree,
        where=problem.where_parameters,
        steps=tuple(steps),
        about=about,
        degree=degree,
        derivatives=tuple(values.items()),
    )
    return result if on is None else _with_bound(result, on)


def _with_bound(found: Taylor, on: tuple[Interval, ...]) -> Taylor:
    """Lagrange's form of the remainder, with each derivative bounded on the box."""
    problem, signs = found.problem, found.problem.signs
    sides = list(zip(problem.variables, found.about, on, strict=True))
    if any(signs.compare(side.low, c) > 0 or signs.compare(side.high, c) < 0 for _, c, side in sides):
        raise InputError("`on` must hold the point `about`")
    box = tuple(
        relation(from_sympy(x), sign, from_sympy(end))
        for x, _, side in sides
        for sign, end in ((">=", side.low), ("<=", side.high))
    )
    region = signs.where(*from_trees(box))
    edges = plain(problem.unrestricted.natural + natural_domain(problem.expr))
    needs = [c.expr for c in edges] + smoothness.switches(problem.expr)
    if not all(any(prove(side * need, region, strict=True) for side in (1, -1)) for need in needs):
        raise InputError(
            "the function is not smooth all over `on`, so Taylor's theorem gives no bound there: "
            "choose a smaller interval"
        )
    reach = {x: signs.ordered([c - side.low, side.high - c])[-1] for x, c, side in sides}
    formulas = _derivatives(problem, found.degree + 1)
    sizes = {
        by: _largest_size(replace(problem, stated=box), formulas[by])
        for by in _orders(problem, found.degree + 1, found.degree + 1)
    }
    bound = tidy(sp.Add(*(size * sp.Mul(*(reach[x] for x in by)) / factorials(by) for by, size in sizes.items())))
    where = listed([maths("#1 ∈ #2", x, side) for x, _, side in sides])
    limits = listed(
        [maths(r"\left|#1\right| ≤ #2", differentiation.label(problem, by), size) for by, size in sizes.items()]
    )
    error = maths(r"\left|#1 - #2\right| ≤ #3", problem.label(), found.label, with_decimal(bound))
    reason: Step = step(
        "taylor.remainder", say("For #1, #2. By Lagrange's form of the remainder, #3.", where, limits, error)
    )
    return replace(
        found,
        bound=bound,
        proviso=say(", with an error of at most #1 for #2", with_decimal(bound), where),
        steps=(*found.steps, reason),
    )


def _largest_size(problem: Problem, expr: Expr) -> Expr:
    ends = [optimum(problem.with_formula(from_sympy(expr)), sense) for sense in (MINIMIZE, MAXIMIZE)]
    if all(isinstance(end, Optimum) for end in ends):
        return problem.signs.ordered(-end.sense.sign * end.value for end in ends if isinstance(end, Optimum))[-1]
    size = float_intervals.span(expr, problem.signs.where(*problem.constraints).box).size().high
    if size == math.inf:
        raise Unsettled("no bound on #1 was found", expr)
    return sp.ceiling(sp.Rational(size) * 1000) / 1000
