"""The Hessian test for convexity as a course writes it: the matrix, and the signs of its principal minors."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.convexity.composition import WORD
from symopt.calculus.derivatives import smoothness
from symopt.evidence import Chain, Phrase, Step, Unsettled, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import derivative, simplified, size
from symopt.reals.problem import Point, Problem
from symopt.reals.signs.positivity import Region, prove
from symopt.reals.systems.solutions import determinant

Rows = tuple[int, ...]  # of a principal minor
MOST_ROWS = 4  # of a Hessian that is searched for a minor of the wrong sign
MOST_POINTS = 20
LONGEST_ENTRY = 40
PLAIN_REASONS = ("sign.constant", "sign.plain", "sign.given")
GRADIENT = "convex.gradient"
SIDE = {1: "positive", -1: "negative"}


def hessian_of(expr: Expr, variables: tuple[Symbol, ...]) -> sp.ImmutableMatrix:
    def entry(i: int, j: int) -> Expr:
        return simplified(derivative(derivative(expr, variables[min(i, j)]), variables[max(i, j)]))

    return sp.ImmutableMatrix(len(variables), len(variables), entry)


def is_short(matrix: sp.Matrix) -> bool:
    return matrix.rows <= MOST_ROWS and all(size(entry) <= LONGEST_ENTRY for entry in matrix)


def gradient_step(expr: Expr, variables: tuple[Symbol, ...], name: Node | None) -> Step:
    """`name` is the function's, if the expression is all of it."""
    gradient = tuple(simplified(derivative(expr, x)) for x in variables)
    if name is None:
        return step("convex.part", say("The gradient of #1 in #2 is #3.", expr, variables, gradient))
    return step(GRADIENT, "Find the gradient:", equation(maths("∇#1", name), gradient))


def hessian_step(matrix: sp.Matrix) -> Step:
    return step("convex.hessian", "Differentiate the gradient for the Hessian:", equation(maths("H"), matrix))


def _of_diagonal(matrix: sp.Matrix, kind: str, conclusion: Phrase) -> Step:
    """For a diagonal of numbers, whose signs anyone can see."""
    entries = list(matrix.diagonal())
    if len(set(entries)) > 1 or entries[0] == 0:
        text = "The Hessian $H$ is diagonal, with the entries #1, so it is #2, and #3."
        return step("convex.hessian", say(text, listed(entries), kind, conclusion))
    multiple = {1: maths("I"), -1: maths("-I")}.get(entries[0], maths("#1 I", entries[0]))
    return step("convex.hessian", say("The Hessian $H = #1$ is #2, so #3.", multiple, kind, conclusion))


def _every_minor(count: int) -> Iterator[Rows]:
    return (rows for n in range(count) for rows in itertools.combinations(range(count), n + 1))


def _minor(matrix: sp.Matrix, rows: Rows) -> Expr:
    return simplified(determinant(matrix.extract(rows, rows).tolist()))


def _expansion(part: sp.Matrix) -> list[Node]:
    """Of a small determinant: crosswise, or along the first row."""
    if part.rows == 2:
        diagonal = t.Product((as_tree(part[0, 0]), as_tree(part[1, 1])))
        return [t.Sum((diagonal, t.Negative(t.Power(as_tree(part[0, 1]), t.TWO))))]
    if part.rows != 3 or part.free_symbols:
        return []
    first, second, third = (
        t.Product((as_tree(part[0, n]), as_tree(determinant(part.minor_submatrix(0, n).tolist())))) for n in range(3)
    )
    return [t.Sum((first, t.Negative(second), third))]


def _members(matrix: sp.Matrix, rows: Rows) -> list[object]:
    """Of a line such as det H = 2·4 - 1^2 = 7."""
    part, value = matrix.extract(rows, rows), _minor(matrix, rows)
    if len(rows) == 1:
        return [maths("H_{#1#1}", rows[0] + 1), value]
    return [maths(r"\det H") if len(rows) == matrix.rows else maths(r"\det #1", part), *_expansion(part), value]


def _worked_out(matrix: sp.Matrix, rows: Rows) -> Phrase:
    members = _members(matrix, rows)
    return maths(" = ".join(f"#{n + 1}" for n in range(len(members))), *members)


def signs_of_minors(matrix: sp.Matrix, sign: int, region: Region, strict: bool, decide: bool) -> Step | None:
    """Why sign * matrix is positive definite on the region; or, if not `strict`, semidefinite."""
    if matrix.is_diagonal():
        chosen: Iterable[Rows] = ((n,) for n in range(matrix.rows))
        text = "$H$ is diagonal, so its eigenvalues are its diagonal entries:"
    elif strict:
        chosen = (tuple(range(n + 1)) for n in range(matrix.rows))
        text = "Find its leading principal minors:"
    else:
        chosen, text = _every_minor(matrix.rows), "Find all its principal minors:"
    lines, reasons = [], []
    for rows in chosen:
        wanted, minor = sign ** len(rows), _minor(sign * matrix, rows)
        if not (reason := prove(minor, region, strict, decide)):
            return None
        is_strict = strict or (minor.is_number and minor != 0)
        relation = {1: ">", -1: "<"} if is_strict else {1: "≥", -1: "≤"}
        *members, value = _members(matrix, rows)
        signed = maths(f"#1 {relation[wanted]} 0", value) if minor != 0 else value
        lines.append(Chain((*members, signed), identity=False))
        if reason.rule not in PLAIN_REASONS:
            reasons.append(reason)
    return step("convex.minors", text, *lines, substeps=tuple(dict.fromkeys(reasons)))


def explained(
    expr: Expr,
    variables: tuple[Symbol, ...],
    signs: Step,
    sign: int,
    is_definite: bool,
    is_strict: bool,
    name: Node | None,
    where: str = "",
) -> tuple[Step, ...]:
    """The whole test, around what `signs_of_minors` found."""
    matrix, shape = hessian_of(expr, variables), f"strictly {WORD[sign]}" if is_strict else WORD[sign]
    if len(variables) == 1:
        bend = SIDE[sign] if is_definite else f"never {SIDE[-sign]}"
        text = say(
            f"#1 is {shape}, as its second derivative in #2, #3, is {bend}{where}.", name or expr, *variables, matrix[0]
        )
        return (step("convex.hessian", text, substeps=signs.substeps),)
    if sign > 0 or matrix.is_diagonal():
        pattern = f"All are {SIDE[sign]}" if is_definite else f"None is {SIDE[-sign]}"
    elif is_definite:
        pattern = "Starting with a negative one, they alternate in sign"
    else:
        pattern = "None of odd order is positive and none of even order is negative"
    kind = f"{SIDE[sign]} definite" if is_definite else f"{SIDE[sign]} semidefinite"
    gradient, conclusion = gradient_step(expr, variables, name), say(f"#1 is {shape}", name or expr)
    if matrix.is_diagonal() and not matrix.free_symbols:
        return gradient, _of_diagonal(matrix, kind, conclusion)
    text = say(f"{pattern}{where}, so $H$ is {kind}, and #1.", conclusion)
    return gradient, hessian_step(matrix), signs, step("convex.definite", text)


def _wrong_minor(matrix: sp.Matrix, signs: Iterable[int], region: Region) -> Rows | None:
    """A principal minor that rules out each of these curvatures."""
    for rows in _every_minor(matrix.rows):
        if all(region.sign(_minor(matrix, rows)) == -(sign ** len(rows)) for sign in signs):
            return rows
    return None


def _mixed(matrix: sp.Matrix, rows: Rows) -> Phrase:
    """Why a matrix with this negative minor of even order is indefinite."""
    if matrix.is_diagonal():
        return say("The eigenvalues of $H$ are its diagonal entries. They take both signs")
    if matrix.rows == 2:
        return say("Since $#1 < 0$, the two eigenvalues of $H$ have opposite signs", _worked_out(matrix, rows))
    text = "No semidefinite matrix has a negative principal minor of even order. In rows #1, $H$ has $#2 < 0$"
    return say(text, listed([n + 1 for n in rows]), _worked_out(matrix, rows))


def _hessians(problem: Problem, matrix: sp.Matrix, points: list[Point]) -> Iterator[tuple[Point, sp.Matrix]]:
    for point in points[:MOST_POINTS]:
        with suppress(Unsettled, ArithmeticError):
            if problem.is_interior(point) and smoothness.is_smooth_at(problem, point):
                at = problem.at(point)
                yield (
                    point,
                    matrix.applyfunc(lambda entry, at=at: problem.signs.tidy(problem.signs.value_at(entry, at))),
                )


def neither_by_hessian(problem: Problem, points: list[Point]) -> list[Step] | None:
    """A simple point where the Hessian is indefinite, or else one against each curvature."""
    if len(problem.variables) > MOST_ROWS or smoothness.switches(problem.expr):
        return None
    matrix, region = hessian_of(problem.expr, problem.variables), problem.signs
    if not is_short(matrix):
        return None
    is_constant = matrix.free_symbols.isdisjoint(problem.variables)

    def at_point(point: Point, there: sp.Matrix) -> list[Step]:
        text = say("At #1 it is", problem.named(point))
        return [] if is_constant else [step("convex.point", text, equation(maths("H"), there))]

    def against(there: sp.Matrix, sign: int) -> Step | None:
        if (rows := _wrong_minor(there, [sign], region)) is None:
            return None
        relation = "<" if sign ** len(rows) > 0 else ">"
        text = f"Since $#1 {relation} 0$, $H$ is not {SIDE[sign]} semidefinite. So #2 is not {WORD[sign]}."
        return step("convex.indefinite", say(text, _worked_out(there, rows), problem.symbol))

    first = gradient_step(problem.expr, problem.variables, problem.symbol), hessian_step(matrix)
    singles: dict[int, list[Step]] = {}
    for point, there in _hessians(problem, matrix, points):
        with suppress(Unsettled):
            if (rows := _wrong_minor(there, [1, -1], region)) is not None:
                text = say(
                    "#1, so $H$ is indefinite, and #2 is neither convex nor concave.",
                    _mixed(there, rows),
                    problem.symbol,
                )
                return [*first, *at_point(point, there), step("convex.indefinite", text)]
            found = {sign: reason for sign in (1, -1) if (reason := against(there, sign))}
            if len(found) == 2:
                return [*first, *at_point(point, there), *found.values()]
            singles = {sign: [*at_point(point, there), reason] for sign, reason in found.items()} | singles
    return [*first, *singles[1], *singles[-1]] if len(singles) == 2 else None
