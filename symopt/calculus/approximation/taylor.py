"""Taylor polynomials in rising powers about a point, and proved bounds on their error."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.derivatives import differentiation, smoothness
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.results import MAXIMIZE, MINIMIZE, Formula, Optimum, or_undecided
from symopt.evidence import (
    Chain,
    InputError,
    Phrase,
    Step,
    Table,
    Unsettled,
    Working,
    chain,
    equation,
    listed,
    maths,
    say,
    step,
)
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
HIGHEST_EXPLAINED = 3  # degree for which the working of the derivatives is shown
MOST_IN_FORMULA = 6  # terms that are written out in general
Powers = tuple[Symbol, ...]  # each variable as often as it is differentiated by


@dataclass(frozen=True, kw_only=True)
class Taylor(Formula):
    about: Point
    degree: int
    derivatives: tuple[tuple[Powers, Expr], ...] = field(repr=False)  # at the point
    bound: Expr | None = None  # on the size of the error


def factorials(by: Powers) -> int:
    return math.prod(math.factorial(by.count(x)) for x in set(by))


def _powers(problem: Problem, about: Point, by: Powers) -> list[Node]:
    """Such as (x - 1)^2 and y."""
    shifts = {x: t.Sum((from_sympy(x), *_terms(-c))) if c != 0 else from_sympy(x) for x, c in problem.at(about).items()}
    return [shifts[x] if by.count(x) == 1 else t.Power(shifts[x], t.number(by.count(x))) for x in dict.fromkeys(by)]


def _term(coefficient: Expr, powers: list[Node]) -> Node:
    """As a textbook writes it: x^3/3, or -2(x - 1)/9."""
    if coefficient.could_extract_minus_sign():
        return t.Negative(_term(-coefficient, powers))
    match as_tree(coefficient):
        case t.Quotient(top, bottom):
            return t.Quotient(t.product(powers if top == t.ONE else [top, *powers]), bottom)
        case size:
            return t.product(powers if size == t.ONE else [size, *powers])


def polynomial(problem: Problem, about: Point, coefficients: list[tuple[Powers, Expr]]) -> Node:
    """The tree keeps the rising order and the brackets, which SymPy would lose."""
    terms: list[Node] = []
    for by, coefficient in (pair for pair in coefficients if pair[1] != 0):
        terms += [_term(coefficient, _powers(problem, about, by))] if by else _terms(coefficient)
    return t.total(terms)


def _divisor(by: Powers) -> Node:
    """The factorials as they are written, without any 1!."""
    counts = (by.count(x) for x in dict.fromkeys(by))
    return t.product([t.Number(Fraction(math.factorial(n)), f"{n}!") for n in counts if n > 1])


def _unsimplified(value: Expr, by: Powers, factors: list[Node]) -> Node:
    if by and value.could_extract_minus_sign():
        return t.Negative(_unsimplified(-value, by, factors))
    size, divisor = as_tree(value), _divisor(by)
    if divisor == t.ONE:
        return t.product(factors if factors and size == t.ONE else [size, *factors])
    scale = [t.Quotient(t.ONE, divisor), size] if isinstance(size, t.Quotient) else [t.Quotient(size, divisor)]
    return t.product([*scale, *factors])


def _in_general(problem: Problem, about: Point, by: Powers) -> Phrase:
    """A term of Taylor's formula."""
    label = differentiation.label(problem, by, about if len(about) == 1 else None) if by else problem.label(about)
    if not by:
        return label
    powers, divisor = t.Product((*_powers(problem, about, by),)), _divisor(by)
    if len(about) > 1:
        scaled = label if divisor == t.ONE else maths(r"\frac{1}{#1}·#2", divisor, label)
    else:
        scaled = label if divisor == t.ONE else maths(r"\frac{#1}{#2}", label, divisor)
    return maths("#1·#2", scaled, powers)


def _formula_step(problem: Problem, about: Point, degree: int, name: Phrase) -> Step:
    orders, where = list(_orders(problem, 0, degree)), problem.named(about)
    if len(about) > 1 and len(orders) > MOST_IN_FORMULA:
        text = (
            "Taylor's formula about #1 has a term for each partial derivative up to order #2: its value at the point, "
            "times the matching power of each variable's distance from it, divided by the factorials of the exponents."
        )
        return step("taylor.formula", say(text, where, degree))
    terms = [_in_general(problem, about, by) for by in orders]
    if len(about) == 1 and degree > 3:
        terms[3:-1] = [maths("…")]
    text = "Taylor's formula about #1" + (" is" if len(about) == 1 else ", with each derivative taken there, is")
    total = maths(" + ".join(f"#{n + 1}" for n in range(len(terms))), *terms)
    return step("taylor.formula", say(text, where), equation(name, total))


def _table_steps(
    problem: Problem, about: Point, formulas: dict[Powers, Expr], values: dict[Powers, Expr]
) -> list[Step]:
    if len(formulas) == 1:
        return [step("taylor.table", "Find the value at the point:", equation(problem.label(about), values[()]))]
    shown: dict[Powers, object] = {**formulas, (): problem.tree}
    details: tuple[Step, ...] = ()
    degree = max(map(len, formulas))
    if degree <= HIGHEST_EXPLAINED and len(formulas) <= MOST_IN_FORMULA and not smoothness.switches(problem.expr):
        shown |= {by: differentiation.derivative_tree(problem, by) for by in formulas if by}
        details = _hard_derivatives(problem, degree)
    labels = {by: differentiation.label(problem, by) if by else problem.label() for by in shown}
    rows = tuple((labels[by], formula, values[by]) for by, formula in shown.items())
    table = Table(("", "formula", say("at #1", problem.named(about))), rows)
    text = "Evaluate these at the point:" if details else "Find the derivatives, and their values at the point:"
    return [*details, step("taylor.table", text, table)]


def _hard_derivatives(problem: Problem, degree: int) -> tuple[Step, ...]:
    """Their working, unless each can be written down at once."""
    steps = differentiation.partial_steps(problem, degree) if degree else ()
    is_hard = any(each.rule == "diff.power" or any(isinstance(line, Working) for line in each.shown) for each in steps)
    return steps if is_hard else ()


def _sum_step(problem: Problem, about: Point, values: dict[Powers, Expr], name: Phrase, tree: Node) -> Step:
    shown = {by: value for by, value in values.items() if value != 0}
    text = "Put these values into the formula, and simplify:"
    if len(shown) < len(values):
        text = "Put these values into the formula, leaving out the terms that are 0, and simplify:"
    filled = t.total([_unsimplified(value, by, _powers(problem, about, by)) for by, value in shown.items()])
    return step("taylor.sum", text, chain(name, filled, tree))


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
    steps = [
        _formula_step(problem, about, degree, name),
        *_table_steps(problem, about, formulas, values),
        _sum_step(problem, about, values, name, tree),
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
    inside, next_orders = replace(problem, stated=box), list(_orders(problem, found.degree + 1, found.degree + 1))
    peaks = {by: _peak(inside, formulas[by]) for by in next_orders}
    bound = tidy(sp.Add(*(peak.size * sp.Mul(*(reach[x] for x in by)) / factorials(by) for by, peak in peaks.items())))
    where = listed([maths("#1 ∈ #2", x, side) for x, _, side in sides])
    error = maths(r"\left|#1 - #2\right|", problem.label(), found.label)
    distances = listed(
        [maths("#1 ≤ #2", t.Call("abs", (*_powers(problem, found.about, (x,)),)), reach[x]) for x in reach]
    )

    def term(by: Powers) -> Node:
        powers = ((as_tree(reach[x]), by.count(x)) for x in dict.fromkeys(by))
        return _unsimplified(peaks[by].size, by, [base if n == 1 else t.Power(base, t.number(n)) for base, n in powers])

    total = t.total([*map(term, next_orders)])
    steps: tuple[Step, ...] = (
        _remainder_step(found, error),
        _peaks_step(inside, {by: formulas[by] for by in next_orders}, peaks, where),
        step(
            "taylor.bound",
            say("Also #1 there, so #2 is at most", distances, error),
            equation(total, with_decimal(bound)),
        ),
    )
    size = peaks[next_orders[0]].size
    if len(peaks) == 1 and size.is_number and size.has(sp.Function, sp.E):
        whole = sp.ceiling(size)
        text = "A cruder bound is valid too, and needs no calculator: #1 in place of #2 gives #3."
        steps += (step("taylor.cruder", say(text, whole, size, tidy(bound * whole / size))),)
    proviso = say(", with an error of at most #1 for #2", with_decimal(bound), where)
    return replace(found, bound=bound, proviso=proviso, steps=(*found.steps, *steps))


def _remainder_step(found: Taylor, error: Phrase) -> Step:
    problem, order = found.problem, found.degree + 1
    if len(found.about) > 1:
        text = (
            "By Lagrange's form of the remainder, the error is the sum of the formula's terms of order #1, "
            "with the derivatives taken at some point between #2 and #3."
        )
        return step("taylor.remainder", say(text, order, found.about, problem.variables))
    size = t.Call("abs", (*_powers(problem, found.about, problem.variables),))
    remainder = maths(
        r"\frac{\left|#1\right|}{#2!}\,#3",
        problem.label((maths("ξ"),), order),
        order,
        size if order == 1 else t.Power(size, t.number(order)),
    )
    text = "By Lagrange's form of the remainder, for some $ξ$ between #1 and #2,"
    return step("taylor.remainder", say(text, found.about, problem.variables), equation(error, remainder))


@dataclass(frozen=True)
class _Peak:
    size: Expr
    at: Point | None = None  # where it is reached
    is_reached: bool = True


def _peaks_step(inside: Problem, formulas: dict[Powers, Expr], peaks: dict[Powers, _Peak], where: Phrase) -> Step:
    def how(by: Powers) -> object:
        peak, formula = peaks[by], formulas[by]
        if not peak.is_reached:
            return "by interval arithmetic"
        if formula.free_symbols.isdisjoint(inside.variables):
            return "it is constant"
        if peak.at is None:
            return "its largest size there"
        region, slope = inside.signs.where(*inside.constraints), simplified(derivative(formula, inside.variables[0]))
        if len(peak.at) == 1 and any(prove(side * slope, region, decide=False) for side in (1, -1)):
            return say("it is monotone, and largest in size at the end #1", inside.named(peak.at))
        return say("it is largest in size at #1", inside.named(peak.at))

    rows = tuple((differentiation.label(inside, by), formulas[by], peaks[by].size, how(by)) for by in peaks)
    reached = [(by, peak.at) for by, peak in peaks.items() if peak.at and formulas[by].has(*inside.variables)]
    worked = (_size_at(inside, by, formulas[by], at, peaks[by].size) for by, at in reached)
    sizes = [line for line in worked if len(line.members) > 2]  # a shorter one has no arithmetic to show
    if len(rows) == 1:
        template = "For #1, the size of $#2 = #3$ is at most #4 (#5)" + (":" if sizes else ".")
        return step("taylor.next", say(template, where, *rows[0]), *sizes)
    text = say("Bound the size of those derivatives for #1:", where)
    return step("taylor.next", text, Table(("", "formula", "size at most", "why"), rows), *sizes)


def _size_at(problem: Problem, by: Powers, formula: Expr, at: Point, size: Expr) -> Chain:
    """The arithmetic: the point is put in, and then the powers and roots are worked out."""

    def with_powers_done(node: Node) -> Node:
        if isinstance(node, t.Power | t.Root) and (value := to_sympy(node)).is_Integer:
            return as_tree(value)
        return t.map_children(node, with_powers_done)

    filled = t.substitute(from_sympy(formula), {x.name: as_tree(c) for x, c in problem.at(at).items()})
    if problem.signs.sign(problem.signs.value_at(formula, problem.at(at))) == -1:
        filled = t.Call("abs", (filled,))
    name = maths(r"\left|#1\right|", differentiation.label(problem, by, at))
    return Chain((name, *dict.fromkeys([filled, with_powers_done(filled), as_tree(size)])))


def _peak(problem: Problem, expr: Expr) -> _Peak:
    """A bound on the size, and the least one if the optima can be found."""
    ends = [optimum(problem.with_formula(from_sympy(expr)), sense) for sense in (MINIMIZE, MAXIMIZE)]
    if all(isinstance(end, Optimum) for end in ends):
        places = {-end.sense.sign * end.value: end.points for end in ends if isinstance(end, Optimum)}
        size = problem.signs.ordered(places)[-1]
        return _Peak(size, next(iter(places.get(size, ())), None))
    high = float_intervals.span(expr, problem.signs.where(*problem.constraints).box).size().high
    if high == math.inf:
        raise Unsettled("no bound on #1 was found", expr)
    return _Peak(sp.ceiling(sp.Rational(high) * 1000) / 1000, is_reached=False)
