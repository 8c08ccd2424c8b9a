"""Solving a linear program exactly. Whatever is returned has been checked as a certificate."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from flint import fmpq_mat

from symopt.evidence import Unsettled
from symopt.linear.program import (
    Affine,
    Certificate,
    Infeasible,
    Optimal,
    Program,
    Row,
    Unbounded,
    Values,
    constant,
    variable,
)
from symopt.reals.bounds.balls import exact, fraction

MOST_PIVOTS = 2000
SLACK = "_slack"


def matrix_of(sides: list[Affine], variables: tuple[str, ...]) -> fmpq_mat:
    matrix, place = fmpq_mat(len(sides), len(variables)), {name: n for n, name in enumerate(variables)}
    for row, side in enumerate(sides):
        for name, weight in side.weights.items():
            matrix[row, place[name]] = exact(weight)
    return matrix


def _solved(matrix: fmpq_mat, values: list[Fraction]) -> list[Fraction]:
    return [fraction(entry) for entry in matrix.solve(fmpq_mat([[exact(value)] for value in values])).entries()]


def _vertex(program: Program, insist: bool) -> Optimal | None:
    """From the proposed basis, by the criss-cross method, which may start anywhere and cannot cycle.

    A basis is one tight row for each variable. Rows `x = 0` fill it up, and must end with no multiplier.
    """
    from symopt.linear.highs import propose

    names, count = program.variables, len(program.rows)
    sides = [row.side for row in program.rows] + [variable(name) for name in names]
    proposal = propose(program)
    if not proposal.is_optimal and not insist:
        return None
    basis = proposal.tight_rows + [count + n for n in proposal.fixed_columns]
    if len(basis) != len(names) or matrix_of([sides[n] for n in basis], names).rank() < len(names):
        basis = list(range(count, len(sides)))
    is_inequality = [row.relation != "=" for row in program.rows] + [False] * len(names)
    for _ in range(MOST_PIVOTS):
        matrix = matrix_of([sides[n] for n in basis], names)
        point = dict(zip(names, _solved(matrix, [-sides[n].constant for n in basis]), strict=True))
        costs = [program.objective.weights.get(x, Fraction(0)) for x in names]
        duals = dict(zip(basis, _solved(matrix.transpose(), costs), strict=True))
        faults = [n for n, dual in duals.items() if (dual < 0 and is_inequality[n]) or (dual and n >= count)]
        faults += [n for n, row in enumerate(program.rows) if not row.holds(point)]
        if not faults:
            return Optimal(point, tuple(duals.get(n, Fraction(0)) for n in range(count)))
        fault = min(faults)
        if fault in duals:
            changes = [-duals[n] if n == fault else Fraction(0) for n in basis]
            move = dict(zip(names, _solved(matrix, changes), strict=True))
            rates = ((n, sides[n].along(move)) for n in range(count) if n not in duals)
            leaving: int | None = fault
            entering = next((n for n, rate in rates if rate < 0 or (rate and not is_inequality[n])), None)
        else:
            shares = _solved(matrix.transpose(), [sides[fault].weights.get(x, Fraction(0)) for x in names])
            helpful = (
                n
                for n, share in zip(basis, shares, strict=True)
                if (share and n >= count) or (is_inequality[n] and share * sides[fault].at(point) < 0)
            )
            leaving, entering = min(helpful, default=None), fault
        if leaving is None or entering is None:
            return None
        basis[basis.index(leaving)] = entering
    raise Unsettled("the solver's basis did not verify, and repairing it takes too many steps")


def _optimal(program: Program) -> Optimal:
    """For a program that is known to have an optimum."""
    found = _vertex(program, insist=True)
    if found is None or not found.proves(program):
        raise Unsettled("the solver's answer could not be confirmed in exact arithmetic")
    return found


def solve(program: Program) -> Certificate:
    """Strict rows count as weak."""
    found: Certificate = _vertex(program, insist=False) or _without_optimum(program)
    if not found.proves(program):
        raise Unsettled("the solver's answer could not be confirmed in exact arithmetic")
    return found


def _without_optimum(program: Program) -> Certificate:
    slack = variable(SLACK)
    halves = [(n, sign) for n, row in enumerate(program.rows) for sign in (1, -1) if sign > 0 or row.relation == "="]
    loosened = [Row(program.rows[n].side * sign + slack) for n, sign in halves]
    least = _optimal(Program((*program.variables, SLACK), slack, (*loosened, Row(slack))))
    if least.point[SLACK] > 0:
        multipliers = [Fraction(0)] * len(program.rows)
        for (n, sign), multiplier in zip(halves, least.multipliers, strict=False):
            multipliers[n] += sign * multiplier
        return Infeasible(tuple(multipliers))
    directions = [Row(Affine(row.side.weights), row.relation) for row in program.rows]
    falling = Affine(program.objective.weights)
    ray = _optimal(Program(program.variables, falling, (*directions, Row(falling + constant(1))))).point
    return (
        Unbounded({x: least.point[x] for x in program.variables}, ray) if falling.along(ray) < 0 else _optimal(program)
    )


def strictly_inside(program: Program) -> Values | None:
    """A point at which the strict rows hold strictly, for a program that is feasible when they are weak."""
    slack = variable(SLACK)
    rows = [Row(row.side - slack) if row.relation == ">" else row for row in program.rows]
    widest = _optimal(Program((*program.variables, SLACK), slack * -1, (*rows, Row(constant(1) - slack)))).point
    return {x: widest[x] for x in program.variables} if widest[SLACK] > 0 else None


def optimal_face(program: Program, found: Optimal) -> Program:
    """By complementary slackness, a feasible point is optimal if each row with a multiplier is tight there."""
    rows = [
        replace(row, relation="=") if multiplier else row
        for row, multiplier in zip(program.rows, found.multipliers, strict=True)
    ]
    strict = [
        row
        for row, multiplier in zip(program.rows, found.multipliers, strict=True)
        if multiplier and row.relation == ">"
    ]
    return Program(program.variables, Affine(), (*rows, *strict))


def another_point(face: Program, point: Values, names: tuple[str, ...]) -> Values | None:
    """A point of the face that differs in one of the named variables. None proves that there is none."""
    if matrix_of([row.side for row in face.rows if row.relation == "="], face.variables).rank() == len(face.variables):
        return None
    tight = [row.side for row in face.rows if row.side.at(point) == 0]
    is_vertex = matrix_of(tight, face.variables).rank() == len(face.variables)
    leaving = sum(tight, Affine())  # zero on the face only at this point, if that is a vertex
    goals = [(variable(x) - constant(point[x])) * sign for x in names for sign in (1, -1)]
    for goal in [leaving, *goals] if is_vertex else goals:
        found = solve(replace(face, objective=goal * -1))
        assert not isinstance(found, Infeasible)
        other = found.point if isinstance(found, Optimal) else {x: point[x] + found.ray[x] for x in face.variables}
        if any(other[x] != point[x] for x in names):
            return other
        if goal is leaving and goal.at(other) == 0:
            break
    return None
