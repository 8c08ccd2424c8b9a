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
    Chain,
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
    return symbol(unused(choices, problem.letters | {x.name for x in sp.Tuple(*start).free_symbols}))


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
    polynomial = _characteristic(matrix, value)
    members: list[object] = [maths(r"\det(#1 I - H)", value)]
    if matrix.rows <= MOST_SHOWN:
        members.append(maths(r"\det #1", value * sp.eye(matrix.rows) - matrix))
    if matrix.rows == 2:
        diagonal = t.Product(tuple(from_sympy(value - matrix[n, n]) for n in (0, 1)))
        members.append(t.difference(diagonal, t.Power(from_sympy(matrix[0, 1]), t.TWO)))
    text = say("The eigenvalues of $H$ are the zeros of its characteristic polynomial:")
    first = step("descent.eigenvalues", text, worked_line(*members, polynomial))
    try:
        working = solved(Equation(polynomial), Unknown(value, problem.signs)).working
    except Unsettled:
        return [first, step("descent.roots", say("An algorithm for the roots of polynomials finds #1.", named))]
    return [first, step("descent.roots", "Set it to zero:", working)]


def _factor(eta: Symbol, curvature: Expr) -> Node:
    """By which a step multiplies the error."""
    return t.difference(t.ONE, _scaled(eta, curvature))


def _scaled(eta: Symbol, curvature: Expr) -> Node:
    return t.product([from_sympy(eta)] if curvature == 1 else [as_tree(curvature), from_sympy(eta)])


def _coordinate_update(problem: Problem, x: Symbol, curvature: Expr, best: Expr) -> Chain:
    eta, n = step_size(problem), counter(problem)
    template = "#1^{{({})}}" if "_" in x.name else "#1_{{{}}}"
    now, after = (maths(template.format(index), x) for index in (n, f"{n}+1"))
    if curvature == 0:
        return equation(after, now)
    error = now
    if best != 0:
        shift, size = ("#1 + #2", -best) if best.could_extract_minus_sign() else ("#1 - #2", best)
        shown = t.Group((as_tree(size),), "()") if size.is_Add else size
        now, after = (maths(shift, each, shown) for each in (now, after))
        error = maths("(#1)", now)
    moved = maths(r"#1 - #2\,#3", now, _scaled(eta, curvature), error)
    return worked_line(after, moved, maths(r"(#1)\,#2", _factor(eta, curvature), error))


def _by_coordinates(problem: Problem, matrix: sp.Matrix, minimizer: Point, largest: Expr) -> list[Step]:
    """Where the Hessian is diagonal, each coordinate has an update of its own."""
    eta, at = step_size(problem), problem.named(minimizer)
    text = say("The slope is zero at #1, a minimizer. A step subtracts #2 times the slope", at, eta)
    rule = say("So each step multiplies the distance from that point by #1.", _factor(eta, largest))
    need = say("The iterates converge from every start exactly when this factor is less than 1 in size.")
    if matrix.rows > 1:
        template = (
            "The gradient is zero at #1, a minimizer. Each partial derivative involves no other variable, "
            "so each coordinate has its own update. A step subtracts #2 times its partial derivative"
        )
        text = say(template, at, eta)
        rule = say("So each step multiplies a coordinate's distance from that point by a fixed factor.")
        flat = " A coordinate that never moves has already converged." if 0 in matrix.diagonal() else ""
        need = say("The iterates converge from every start exactly when each factor is less than 1 in size." + flat)
    if any(c != 0 for c in minimizer):
        text = say("#1. Measured from that point", text)
    parts = zip(problem.variables, matrix.diagonal(), minimizer, strict=True)
    updates = (_coordinate_update(problem, *each) for each in parts)
    return [
        step("descent.error", say("#1:", text), *updates),
        _condition(problem, say("#1 #2", rule, need), largest),
    ]


def _by_eigenvalues(problem: Problem, matrix: sp.Matrix, minimizer: Point, eigenvalues: list[Expr]) -> list[Step]:
    eta, n, value = step_size(problem), counter(problem), _letter(problem, "lambda mu nu")
    now, after = (iterate_name(problem, index) for index in (n, f"{n}+1"))
    best = maths("#1^{*}", now.arguments[0])
    error, next_error = (maths("#1 - #2", each, best) for each in (now, after))
    linear = (
        "Since #1 is quadratic, its Hessian $H$ is constant, and its gradient changes by $H$ times the change in the "
        "point. The gradient is zero at $#2 = #3$, a minimizer, so $∇#1(#4) = H(#5)$, where"
    )
    update = "Call $#1$ the error after #2 steps. Subtract #3 from both sides of the update $#4 = #5 - #6\\,∇#7(#5)$:"
    flat = " Where $#1 = 0$, the function is constant and nothing moves." if eigenvalues[0] == 0 else ""
    need = (
        "Since $H$ is symmetric, the error is a sum of parts along its eigenvectors. "
        r"Each step multiplies the part with eigenvalue #1 by $1 - #2\,#1$, "
        "and this factor must be less than 1 in size for each $#1 > 0$."
    )
    return [
        step(
            "descent.hessian",
            say(linear, problem.symbol, best, as_tree(minimizer), now, error),
            equation(maths("H"), matrix),
        ),
        step(
            "descent.error",
            say(update, error, maths(n), best, after, now, eta, problem.symbol),
            worked_line(next_error, maths(r"#1 - #2\,H(#1)", error, eta), maths(r"(I - #1\,H)(#2)", eta, error)),
        ),
        *_eigenvalue_steps(problem, matrix, eigenvalues, value),
        _condition(problem, say(need + flat, value, eta), eigenvalues[-1]),
    ]


def _condition(problem: Problem, need: Phrase, largest: Expr) -> Step:
    eta = step_size(problem)
    template = "#1 For $#2 > 0$ it is below 1, so it only has to be above $-1$:"
    if len(problem.variables) > 1:
        template = "#1 For $#2 > 0$ no factor is above 1, so the lowest one decides, and it has to be above $-1$:"
    subtracted = t.Relation((t.Negative(_scaled(eta, largest)), t.number(-2)), (">",))
    divided = t.Relation((from_sympy(eta), as_tree(tidy(2 / largest))), ("<",))
    moves = (
        Move("inequality.isolate", subtracted, say("subtract 1")),
        Move("inequality.divide", divided, say("divide by #1, which reverses the inequality", -largest)),
    )
    start = t.Relation((_factor(eta, largest), t.number(-1)), (">",))
    return step("descent.stable", say(template, need, eta), Working(start, moves))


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
    eigenvalues = eigenvalues_of(matrix, signs)
    largest, minimizer = eigenvalues[-1], level.points[0] if level.points else level.loci[0].samples[0]
    if not signs.sign(largest):
        steps = (*found.steps, step("descent.stable", "The function is constant, so no step moves the point."))
        return Intervals(problem=problem, claim=claim, intervals=(Interval(sp.S.Zero, sp.oo),), steps=steps)
    if matrix.is_diagonal():
        steps = (*differentiation.partial_steps(problem, 1), *_by_coordinates(problem, matrix, minimizer, largest))
    else:
        steps = (*found.steps, *_by_eigenvalues(problem, matrix, minimizer, eigenvalues))
    return Intervals(problem=problem, claim=claim, intervals=(Interval(sp.S.Zero, tidy(2 / largest)),), steps=steps)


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
