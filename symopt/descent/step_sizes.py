"""Worked exercises on step sizes: the best one from a point, and those for which descent converges."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.equation import Equation, Unknown
from symopt.algebra.equations import solved
from symopt.calculus.derivatives import differentiation, smoothness
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.results import MINIMIZE, Formula, Intervals, Reach, or_undecided
from symopt.calculus.stationary.definiteness import inertia
from symopt.descent.worked import counter, iterate_name, worked_line
from symopt.evidence import (
    InputError,
    Move,
    Phrase,
    Step,
    Undecided,
    Unsettled,
    Working,
    equation,
    listed,
    maths,
    say,
    step,
)
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree, from_sympy
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.domains import relation
from symopt.reals.exact.constants import Signs, tidy
from symopt.reals.exact.polynomials import coefficients, derivative, expanded
from symopt.reals.line.sets import Interval
from symopt.reals.line.zeros import polynomial_roots
from symopt.reals.powers import substituted
from symopt.reals.problem import Point, Problem
from symopt.reals.systems import solutions

MOST_SHOWN = 4  # rows of a matrix whose determinant is written out


def _letter(problem: Problem, choices: str, start: Point = ()) -> Symbol:
    taken = (*problem.variables, *problem.parameters, *sp.Tuple(*start).free_symbols)
    return symbol(unused(choices, {x.name for x in taken}))


def step_size(problem: Problem, start: Point = ()) -> Symbol:
    return _letter(problem, "eta alpha s", start)


def _moved(start: Expr, move: Expr) -> Node:
    """With the start first."""
    if start == 0 or move == 0:
        return from_sympy(start + move)
    return t.Sum((from_sympy(start), from_sympy(move)))


@or_undecided
def best_step(problem: Problem, start: Point, slopes: Point | None = None) -> Formula:
    """`slopes` is a gradient to use in place of the true one."""
    if problem.finite_sets:
        raise InputError("a step along the gradient leaves a finite set: remove it from the domain")
    eta = step_size(problem, start)
    slopes = slopes or tuple(differentiation.value_at(problem, (x,), start) for x in problem.variables)
    if all(map(problem.signs.is_zero, slopes)):
        raise InputError("the gradient is zero at `start`, so every step stays there: choose another start")
    ray = {x.name: _moved(c, -eta * g) for (x, c), g in zip(problem.at(start).items(), slopes, strict=True)}
    stated = (relation(from_sympy(eta), ">"), *(substituted(each, ray) for each in problem.relations))
    filled = substituted(problem.tree, ray)
    along = replace(problem, name="phi", tree=filled, variables=(eta,), stated=stated)
    by_power = None if problem.domain else coefficients(along.expr, eta)
    if is_parabola := by_power is not None and len(by_power) == 3:
        along = replace(along, tree=from_sympy(expanded(along.expr)))
    elif not problem.natural:
        along = along.with_formula(from_sympy(along.expr))
    found = optimum(along, MINIMIZE)
    if isinstance(found, Undecided):
        raise Unsettled("#1", found.reason)
    if found.outcome is not Reach.ATTAINED or found.families or len(found.points) != 1:
        raise InputError("no single step size is best from this `start`: choose another, or another function")
    gradient = (
        differentiation.gradient(problem, start)
        if len(start) > 1
        else differentiation.derivative(problem, problem.variables, start)
    )
    stepped = t.Sum((as_tree(start), t.Negative(t.Product((from_sympy(eta), as_tree(slopes))))))
    point = tuple(ray.values())
    steps = (
        *gradient.steps,
        step("descent.ray", say("A step of size #1 leads to the point", eta), worked_line(stepped, as_tree(point))),
        step(
            "descent.along",
            say("Put this point into #1, and minimize over $#2 > 0$:", problem.symbol, eta),
            worked_line(along.label(), filled, along.tree),
        ),
        *((is_parabola and _lowest_point(along)) or found.steps),
    )
    value = found.points[0][0]
    return Formula(
        problem=problem, label=eta, expr=value, tree=as_tree(value), where=problem.where_parameters, steps=steps
    )


def _lowest_point(parabola: Problem) -> tuple[Step, ...]:
    """Of one that is known to have a minimum. Empty if school moves do not find it."""
    (eta,) = parabola.variables
    try:
        found = solved(Equation(derivative(parabola.expr, eta)), Unknown(eta, parabola.signs))
    except Unsettled:
        return ()
    text = say("This parabola opens upwards, so it is lowest where $#1 = 0$:", parabola.label(primes=1))
    return (step("descent.lowest", text, found.working),)


def eigenvalues_of(matrix: sp.Matrix, signs: Signs) -> list[Expr]:
    """Rising, for a symmetric matrix."""
    value = sp.Dummy("lambda", real=True)
    roots = polynomial_roots(_characteristic(matrix, value), value, signs)
    if roots is None:
        raise Unsettled("the eigenvalues of the Hessian could not be found")
    return signs.ordered(roots)


def _characteristic(matrix: sp.Matrix, value: Symbol) -> Expr:
    return sp.Poly(matrix.charpoly().all_coeffs(), value).as_expr()


def _eigenvalue_steps(problem: Problem, matrix: sp.Matrix, eigenvalues: list[Expr], value: Symbol) -> list[Step]:
    named = listed([*eigenvalues])
    if matrix.is_diagonal():
        text = say("The Hessian $H$ is diagonal, so its eigenvalues are its diagonal entries: #1.", named)
        return [step("descent.eigenvalues", text)]
    polynomial = _characteristic(matrix, value)
    members: list[object] = [maths(r"\det(#1 I - H)", value)]
    if matrix.rows <= MOST_SHOWN:
        members.append(maths(r"\det #1", value * sp.eye(matrix.rows) - matrix))
    if matrix.rows == 2:
        diagonal = t.Product(tuple(from_sympy(value - matrix[n, n]) for n in (0, 1)))
        members.append(t.difference(diagonal, t.Power(from_sympy(matrix[0, 1]), t.TWO)))
    text = say("The eigenvalues of the Hessian $H$ are the zeros of its characteristic polynomial:")
    first = step("descent.eigenvalues", text, worked_line(*members, polynomial))
    try:
        working = solved(Equation(polynomial), Unknown(value, problem.signs)).working
    except Unsettled:
        return [first, step("descent.roots", say("An algorithm for the roots of polynomials finds #1.", named))]
    return [first, step("descent.roots", "Set it to zero:", working)]


def _error_step(problem: Problem, matrix: sp.Matrix, minimizer: Point) -> Step:
    eta, n = step_size(problem), counter(problem)
    now, after = (iterate_name(problem, index) for index in (n, f"{n}+1"))
    best = maths("#1^{*}", now.arguments[0])
    error, next_error = (maths("#1 - #2", each, best) for each in (now, after))
    if matrix.rows == 1:
        template = "The slope is zero at the minimizer $#1 = #6$. Then $#2'(#3) = #4·(#5)$, so"
        text = say(template, best, problem.symbol, now, matrix[0], error, as_tree(minimizer))
        factor = _moved(sp.S.One, -eta * matrix[0])
        return step("descent.error", text, equation(next_error, maths("(#1)(#2)", factor, error)))
    template = "The gradient is zero at the minimizer $#1 = #5$. With $H$ the Hessian, $∇#2(#3) = H(#4)$, so"
    text = say(template, best, problem.symbol, now, error, as_tree(minimizer))
    return step("descent.error", text, equation(next_error, maths(r"(I - #1\,H)(#2)", eta, error)))


def _condition(problem: Problem, eigenvalues: list[Expr], end: Expr, value: Symbol) -> Step:
    eta, largest = step_size(problem), eigenvalues[-1]
    text = say("The error tends to 0 from every start exactly when this factor is less than 1 in size:")
    if len(problem.variables) > 1:
        flat = " Where $#1 = 0$, the function is constant and nothing moves." if eigenvalues[0] == 0 else ""
        template = (
            r"Along an eigenvector with eigenvalue #1, each step multiplies the error by $1 - #2\,#1$. "
            "This factor must be less than 1 in size for each $#1 > 0$, and the largest eigenvalue, #3, decides."
        )
        text = say(template + flat, value, eta, largest)
    scaled = t.product([from_sympy(eta)] if largest == 1 else [as_tree(largest), from_sympy(eta)])
    factor = t.difference(t.ONE, scaled)

    def between(low: Node, middle: Node, high: Node) -> Node:
        return t.Relation((low, middle, high), ("<", "<"))

    moves = [
        Move("inequality.absolute", between(t.number(-1), factor, t.ONE)),
        Move("inequality.isolate", between(t.ZERO, scaled, t.TWO), say("subtract each member from 1")),
    ]
    if largest != 1:
        last = between(t.ZERO, from_sympy(eta), as_tree(end))
        moves.append(Move("inequality.divide", last, say("divide by #1", largest)))
    return step("descent.stable", text, Working(t.Relation((t.Call("abs", (factor,)), t.ONE), ("<",)), tuple(moves)))


@or_undecided
def stable_steps(problem: Problem) -> Intervals:
    found, signs, eta = differentiation.hessian(problem), problem.signs, step_size(problem)
    if (
        isinstance(found, Undecided)
        or not found.expr.free_symbols.isdisjoint(problem.variables)
        or smoothness.switches(problem.expr)
        or problem.domain
        or problem.finite_sets
    ):
        raise InputError("`stable-steps` needs a quadratic function with no constraints")
    claim, matrix = say("Gradient descent converges from every start for #1 in", eta), found.expr
    level = solutions.solve(
        [differentiation.differentiate(problem, (x,))[0] for x in problem.variables], problem.variables, (), signs
    )
    if (falling := inertia(matrix, signs).falling) or not (level.points or level.loci):
        reason = step("descent.unstable", _why_unstable(matrix, falling))
        never = say("There is no step size for which it converges from every start.")
        return Intervals(problem=problem, claim=claim, if_none=never, intervals=(), steps=(*found.steps, reason))
    eigenvalues, value = eigenvalues_of(matrix, signs), _letter(problem, "lambda mu nu")
    if signs.sign(eigenvalues[-1]):
        end = tidy(2 / eigenvalues[-1])
        steps = [
            _error_step(problem, matrix, level.points[0] if level.points else level.loci[0].samples[0]),
            *(_eigenvalue_steps(problem, matrix, eigenvalues, value) if matrix.rows > 1 else ()),
            _condition(problem, eigenvalues, end, value),
        ]
    else:
        end, steps = sp.oo, [step("descent.stable", "The function is constant, so no step moves the point.")]
    return Intervals(problem=problem, claim=claim, intervals=(Interval(sp.S.Zero, end),), steps=(*found.steps, *steps))


def _why_unstable(matrix: sp.Matrix, falling: tuple[Point, ...]) -> Phrase:
    if not falling:
        return say("The gradient is nowhere zero, so the iterates have no point at which to settle.")
    cause = say("The second derivative is negative, so")
    if matrix.rows > 1:
        direction = sp.Matrix(falling[0])
        text = "For $v = #1$, the Hessian $H$ has $vᵀHv = #2 < 0$, and so a negative eigenvalue. Along its eigenvector,"
        cause = say(text, falling[0], tidy(direction.dot(matrix * direction)))
    return say(
        "#1 each step makes the slope steeper, whatever its size. So from some start the iterates run off.",
        cause,
    )
