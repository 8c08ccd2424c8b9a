"""Worked exercises on descent: the updates from the Taylor model, tables of iterates, and step sizes."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr

from symopt.calculus.derivatives import differentiation, smoothness
from symopt.calculus.optima.optimum import optimum
from symopt.calculus.results import MINIMIZE, Formula, Intervals, Reach, or_undecided
from symopt.calculus.stationary.definiteness import inertia
from symopt.descent.exact import TIME, Method, Row
from symopt.evidence import (
    Chain,
    InputError,
    Phrase,
    Step,
    Table,
    Undecided,
    Unsettled,
    equation,
    listed,
    maths,
    say,
    step,
)
from symopt.notation import tree as t
from symopt.notation.filling import neat_throughout
from symopt.notation.from_sympy import as_tree, from_sympy
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.domains import relation
from symopt.reals.exact.constants import Signs, tidy
from symopt.reals.line.sets import Interval
from symopt.reals.line.zeros import polynomial_roots
from symopt.reals.problem import Point, Problem
from symopt.reals.systems import solutions

MOST_ROWS = 12


@dataclass(frozen=True, kw_only=True)
class Iterates(Formula):
    method: Method = field(repr=False)
    path: tuple[Point, ...]


def iterate_name(problem: Problem, index: object) -> Phrase:
    """w_t, or w^(t) where the coordinates have the subscripts."""
    stems = {x.name.partition("_")[0] for x in problem.variables}
    if len(problem.variables) == 1 and problem.variables[0].name in stems:
        return maths(f"#1_{{{index}}}", problem.variables[0])
    stem = stems.pop() if len(stems) == 1 else unused("w v z", stems | {x.name for x in problem.parameters})
    return maths(f"#1^{{({index})}}", t.Name(stem))


def counter(problem: Problem) -> str:
    """The letter that counts the iterations."""
    return unused("t k n", {x.name for x in problem.variables})


def _model_steps(method: Method) -> list[Step]:
    problem, n = method.problem, counter(method.problem)
    now, following, c = iterate_name(problem, n), iterate_name(problem, f"{n}+1"), problem.symbol
    w = problem.variables[0] if len(problem.variables) == 1 else now.arguments[0]
    varies = method.search or any(each.has(TIME) for each in method.step or ())
    size = f"η_{{{n}}}" if varies else "η"
    if len(problem.variables) == 1:
        slope, linear = "#1'(#3)", "#1'(#3)(#2 - #3)"
        square = r"\frac{#1''(#3)}{2}(#2 - #3)^{2}" if method.is_newton else rf"\frac{{1}}{{2{size}}}(#2 - #3)^{{2}}"
        move = r"\frac{#1'(#3)}{#1''(#3)}"
    else:
        slope, linear = "∇#1(#3)", "∇#1(#3)ᵀ(#2 - #3)"
        square = (
            r"\frac{1}{2}(#2 - #3)ᵀ∇^{2}#1(#3)(#2 - #3)"
            if method.is_newton
            else rf"\frac{{1}}{{2{size}}}‖#2 - #3‖^{{2}}"
        )
        move = "[∇^{2}#1(#3)]^{-1}∇#1(#3)"
    text = "Approximate the function near the current point by its second-order Taylor polynomial"
    text += ":" if method.is_newton else f", with $1/{size}$ in place of the second derivative:"
    if len(set(method.step or ())) > 1:
        text = text.removesuffix(":") + f". Each coordinate takes its own ${size}$ in these formulas:"
    update = maths("#3 - " + (move if method.is_newton else rf"{size}\,{slope}"), c, w, now)
    lines = [equation(following, update)]
    if (
        len(problem.variables) == 1
        and not smoothness.switches(problem.expr)
        and "_" not in (name := problem.variables[0].name)
    ):
        first, second = (from_sympy(differentiation.differentiate(problem, problem.variables * k)[0]) for k in (1, 2))
        own = (
            t.Quotient(first, second)
            if method.is_newton
            else t.Product((t.Name(f"eta_{n}" if varies else "eta"), first))
        )
        moved = neat_throughout(t.difference(t.Name(name), own))
        lines = [Chain((following, update, t.substitute(moved, {name: t.Indexed(name, t.Name(n))})), identity=False)]
    return [
        step(
            "descent.model",
            text,
            equation(maths(r"\hat{#1}(#2)", c, w), maths(f"#1(#3) + {linear} + {square}", c, w, now)),
        ),
        step("descent.update", "The next point is the stationary point of this model:", *lines),
    ]


def decimal(value: Expr) -> object:
    """A rational that ends, such as 8/5, as 1.6."""
    if value.is_Rational and value.q > 1 and 10**8 % value.q == 0:
        digits = f"{abs(value.p) * 10**8 // value.q:09d}"
        return t.decimal(f"{'-' if value < 0 else ''}{digits[:-8]}.{digits[-8:].rstrip('0')}")
    return value


def _table(method: Method, rows: list[Row]) -> Table:
    problem, letter = method.problem, counter(method.problem)
    now = iterate_name(problem, letter)
    is_one = len(problem.variables) == 1
    header: list[object] = [maths(letter), now, maths("#1'(#2)" if is_one else "∇#1(#2)", problem.symbol, now)]
    header += [
        maths("#1''(#2)" if is_one else "∇^{2}#1(#2)", problem.symbol, now)
        if method.is_newton
        else maths(f"η_{{{letter}}}")
    ]
    if method.search:
        header.append("rejected steps")

    def shown(point: Point) -> object:
        return tuple(point if method.is_newton else map(decimal, point)) or ""

    def cells(n: int, row: Row) -> tuple[object, ...]:
        first = (n, shown(row.point), shown(row.gradient))
        if row.hessian is not None:
            return (*first, row.hessian[0] if is_one else row.hessian)
        sizes, tried = shown(tuple(dict.fromkeys(row.sizes))), [*map(decimal, row.rejected[:4])]
        if len(row.rejected) > 4:
            tried.append("...")
        return (*first, sizes, listed(tried, ", ")) if method.search else (*first, sizes)

    kept = [n for n in range(len(rows)) if n < MOST_ROWS - 2 or n >= len(rows) - 2]
    return Table(tuple(header), tuple(cells(n, rows[n]) for n in kept))


@or_undecided
def iterate(method: Method) -> Iterates:
    problem, rows = method.problem, method.rows()
    has_hessian = method.is_newton and len(problem.variables) > 1
    order = 2 if method.is_newton and not has_hessian else 1
    steps = [each for x in problem.variables for each in differentiation.differentiate(problem, (x,) * order)[1]]
    if has_hessian:
        steps += [each for each in differentiation.hessian(problem).steps if each not in steps]
    text = "Apply the update"
    if method.search:
        text += ", taking the first step size that lowers the value"
    if problem.constraints:
        text += ", and move a point beyond a bound back onto it"
    steps += [*_model_steps(method), step("descent.table", text + ":", _table(method, rows))]
    last = rows[-1].point
    return Iterates(
        problem=problem,
        label=iterate_name(problem, method.iterations),
        expr=last[0] if len(last) == 1 else sp.ImmutableMatrix(last),
        tree=as_tree(last if method.is_newton else tuple(map(decimal, last))),
        where=problem.where_parameters,
        steps=tuple(steps),
        method=method,
        path=tuple(row.point for row in rows),
    )


def step_size(problem: Problem) -> sp.Symbol:
    return symbol(unused("eta alpha s", {x.name for x in problem.variables + problem.parameters}))


@or_undecided
def best_step(problem: Problem, start: Point, slopes: Point | None = None) -> Formula:
    """`slopes` is a gradient to use in place of the true one."""
    if problem.finite_sets:
        raise InputError("a step along the gradient leaves a finite set: remove it from the domain")
    eta = step_size(problem)
    slopes = slopes or tuple(differentiation.value_at(problem, (x,), start) for x in problem.variables)
    if all(map(problem.signs.is_zero, slopes)):
        raise InputError("the gradient is zero at `start`, so every step stays there: choose another start")
    ray = {x.name: from_sympy(c - eta * g) for (x, c), g in zip(problem.at(start).items(), slopes, strict=True)}
    stated = (relation(from_sympy(eta), ">"), *(t.substitute(each, ray) for each in problem.relations))
    along = replace(problem, name="phi", tree=t.substitute(problem.tree, ray), variables=(eta,), stated=stated)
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
    restrict = step(
        "descent.ray",
        say("Along the negative gradient, the point is #1, and the function is:", tuple(ray.values())),
        equation(along.label(), along.tree),
    )
    value = found.points[0][0]
    return Formula(
        problem=problem,
        label=eta,
        expr=value,
        tree=as_tree(value),
        where=problem.where_parameters,
        steps=(*gradient.steps, restrict, *found.steps),
    )


def eigenvalues_of(matrix: sp.Matrix, signs: Signs) -> list[Expr]:
    """Rising, for a symmetric matrix."""
    value = sp.Dummy("lambda", real=True)
    roots = polynomial_roots(sp.Poly(matrix.charpoly().all_coeffs(), value).as_expr(), value, signs)
    if roots is None:
        raise Unsettled("the eigenvalues of the Hessian could not be found")
    return signs.ordered(roots)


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
    steps = [*found.steps]
    level = solutions.solve(
        [differentiation.differentiate(problem, (x,))[0] for x in problem.variables], problem.variables, (), signs
    )
    if inertia(matrix, signs).falling or not (level.points or level.loci):
        reason = step(
            "descent.unstable",
            "The function is unbounded below, so from some start the iterates run off for every positive step.",
        )
        never = say("There is no step size for which it converges from every start.")
        return Intervals(problem=problem, claim=claim, if_none=never, intervals=(), steps=(*steps, reason))
    eigenvalues = eigenvalues_of(matrix, signs)
    end = tidy(2 / eigenvalues[-1]) if signs.sign(eigenvalues[-1]) else sp.oo
    steps += [
        step(
            "descent.error",
            say(
                "Along an eigenvector of the Hessian with eigenvalue $λ$, "
                "each step multiplies the distance to the minimizer by $1 - #1·λ$. Here $λ$ is #2.",
                eta,
                listed([*eigenvalues], " or "),
            ),
        ),
        step(
            "descent.stable",
            say(
                r"The distance shrinks to zero exactly when $\left|1 - #1·λ\right| < 1$ for each $λ > 0$, "
                "and the largest $λ$ decides: $0 < #1 < #2$.",
                eta,
                end,
            ),
        ),
    ]
    return Intervals(problem=problem, claim=claim, intervals=(Interval(sp.S.Zero, end),), steps=tuple(steps))
