"""The candidates for an optimum, face by face: inside, along each edge or constraint, and at the corners."""

from __future__ import annotations

from contextlib import suppress

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.cases import last_number
from symopt.algebra.equation import Equation, Unknown
from symopt.algebra.equations import solved
from symopt.calculus.derivatives.differentiation import differentiate, partial_steps
from symopt.calculus.optima.faces import Face
from symopt.calculus.stationary.several_variables import one_period
from symopt.calculus.working.agreement import disagrees
from symopt.calculus.working.systems import by_algorithm, described, gradient_zero_steps, system_steps
from symopt.calculus.working.values import put_in
from symopt.evidence import Phrase, Step, Unsettled, chain, listed, maths, say, step
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.reals.bounds.balls import Undefined
from symopt.reals.conditions import Condition, plain
from symopt.reals.exact.polynomials import coefficients, derivative, simplified, size
from symopt.reals.kinks import kinks
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import merged, union_tree
from symopt.reals.problem import Point, Problem
from symopt.reals.systems import solutions
from symopt.reals.systems.solutions import Solutions

MOST_FACES = 8  # apart from corners
Searched = list[tuple[Face, Solutions | None]]  # None where the function is constant


def face_steps(problem: Problem, searched: Searched) -> list[Step]:
    corners = [found for face, found in searched if found and _is_corner(problem, face)]
    others = [(face, found) for face, found in searched if not _is_corner(problem, face)]
    if len(others) > MOST_FACES or any(face.kinks for face, _ in searched) or kinks(problem.expr):
        text = (
            "An optimum lies where the gradient is zero, or on an edge or a kink where Lagrange's condition holds or "
            "cannot be applied. Computer algebra finds all such points."
        )
        return [step("algorithm.faces", text)]
    steps = list(partial_steps(problem)) if any(not _substitution(problem, face) for face, _ in others) else []
    for face, found in others:
        steps += _on_face(problem, face, found, is_alone=len(searched) == 1, first=last_number(steps) + 1)
    if points := solutions.distinct([point for found in corners for point in found.points], problem.signs):
        is_curve = sum(c.relation == "=" for c in plain(problem.domain)) == len(problem.variables) - 1
        text = "The ends of the constraint curve are candidates too: #1." if is_curve else "The edges meet at #1."
        steps.append(step("optimum.corners", say(text, listed([maths("#1", point) for point in points]))))
    return steps


def _is_corner(problem: Problem, face: Face) -> bool:
    return len(face.constraints) >= len(problem.variables)


def _equation(problem: Problem, constraint: Expr) -> Equation:
    """With the variables on the left and no minus in front of them, as it was most likely typed."""
    constant, varying = constraint.as_independent(*problem.variables, as_Add=True)
    is_equality = Condition(constraint, "=") in problem.domain
    is_negated = varying.could_extract_minus_sign() and not is_equality
    return Equation(-varying, constant) if is_negated else Equation(varying, -constant)


def _on_face(problem: Problem, face: Face, found: Solutions | None, is_alone: bool, first: int) -> list[Step]:
    conditions = (*one_period(problem), *face.conditions)
    tight = [each for each in face.constraints if Condition(each, "=") not in problem.domain]
    edge = listed([_equation(problem, each).tree for each in tight or face.constraints])
    level = face.formula.xreplace({each: sp.S.Zero for each in face.constraints if each in problem.variables})
    if found is None or (face.constraints and not level.has(*problem.variables)):
        return [step("optimum.edge", say("Where #1, the function is #2.", edge, level))]
    if not face.constraints:
        lead = "Set the gradient to zero:" if is_alone else "Inside the region, set the gradient to zero:"
        return gradient_zero_steps(problem, conditions, found, lead)
    if put := _substitution(problem, face):
        with suppress(Unsettled, Undefined):
            if steps := _along_edge(problem, face, *put, found):
                return steps
        return [step("optimum.edge", say("Next, the edge #1.", edge)), by_algorithm(problem, "its equation", found)]
    verb = say("On #1, use", edge) if tight else say("Use" if is_alone else "Away from the boundary, use")
    return _by_multipliers(problem, face, found, verb, first)


def _substitution(problem: Problem, face: Face) -> tuple[Symbol, Expr] | None:
    """For an edge in the plane that is the graph of a function. A course does those without multipliers."""
    if len(problem.variables) != 2 or len(face.constraints) != 1 or Condition(*face.constraints, "=") in problem.domain:
        return None
    lines = ((x, coefficients(face.constraints[0], x) or []) for x in reversed(problem.variables))
    options = [(x, simplified(-line[0] / line[1])) for x, line in lines if len(line) == 2 and line[1].is_number]
    return min(options, key=lambda option: (option[1].as_numer_denom()[1] != 1, size(option[1]) > 9), default=None)


def _along_edge(problem: Problem, face: Face, y: Symbol, value: Expr, found: Solutions) -> list[Step]:
    (x,) = (each for each in problem.variables if each != y)
    signs, along = problem.signs, simplified(face.formula.xreplace({y: value}))
    cells = merged(Line(x, signs).domain(each.replaced({y: value}) for each in face.conditions))
    if not cells:
        return [step("optimum.edge", say("No point with $#1 = #2$ lies inside an edge of the region.", y, value))]
    on_edge = say("On the edge $#1 = #2$, with #3 in #4,", y, value, x, union_tree(cells))
    point = tuple(value if each == y else each for each in problem.variables)
    label = problem.label(point)
    if not along.has(x):
        return [step("optimum.edge", say("#1 the function is constant: $#2 = #3$.", on_edge, label, along))]
    substituted = put_in(problem, point, along) if value.has(x) else []
    stated = step("optimum.edge", say("#1 the function is", on_edge), chain(label, *substituted, along))
    if not (slope := simplified(derivative(along, x))).has(x):
        return [stated, step("solve.none", say("Its derivative is #1, which is never 0.", slope))]
    school = solved(Equation(slope), Unknown(x, signs), cells)
    proved = signs.ordered(problem.at(each)[x] for each in found.points)
    if found.loci or len(proved) != len(school.values):
        return []
    if any(map(signs.compare, school.values, proved)) and not disagrees(problem):
        return []
    steps = [stated, step("solve", "Set its derivative to zero:", school.working)]
    return [*steps, step("system.points", say("This gives #1.", described(problem, found)))] if proved else steps


def _by_multipliers(problem: Problem, face: Face, found: Solutions, verb: Phrase, first: int) -> list[Step]:
    constraints = [_equation(problem, each) for each in face.constraints]
    taken = {problem.name, *problem.letters}
    names, multipliers = _letters("g h q", taken, len(constraints)), _letters("lambda mu nu", taken, len(constraints))
    normals = [[simplified(derivative(each.left, x)) for x in problem.variables] for each in constraints]
    equations = [
        Equation(
            differentiate(problem, (x,))[0], sp.Add(*(m * row[n] for m, row in zip(multipliers, normals, strict=True)))
        )
        for n, x in enumerate(problem.variables)
    ]
    condition = listed([maths("#1∇#2", m, g) for m, g in zip(multipliers, names, strict=True)], " + ")
    meanings = listed([maths("#1 = #2", g, each.left) for g, each in zip(names, constraints, strict=True)])
    text = say("#1 Lagrange's condition $∇#2 = #3$, with #4:", verb, problem.symbol, condition, meanings)
    conditions = (*one_period(problem), *face.conditions)
    dependent = solutions.minors(sp.Matrix(normals), len(normals))
    singular = solutions.solve([*face.constraints, *dependent], problem.variables, conditions, problem.signs)
    missed = [point for point in singular.points if not _is_level(problem, point)]
    regular = Solutions([point for point in found.points if point not in missed], found.loci, found.searched)
    lead = step("optimum.lagrange", text)
    steps = system_steps(problem, lead, [*equations, *constraints], conditions, regular, tuple(multipliers), first)
    return [*steps, *_regularity(problem, names, normals, singular)]


def _is_level(problem: Problem, point: Point) -> bool:
    """Then it solves Lagrange's equations, even if it is singular."""
    slopes = (Condition(derivative(problem.expr, x), "=") for x in problem.variables)
    return all(slope.holds_at(problem.at(point), problem.signs) for slope in slopes)


def _regularity(problem: Problem, names: list[Symbol], normals: list[list[Expr]], singular: Solutions) -> list[Step]:
    if all(entry.is_number for row in normals for entry in row):
        return []
    gradients = listed([maths("∇#1 = #2", g, tuple(row)) for g, row in zip(names, normals, strict=True)])
    if singular.points or singular.loci:
        fault = "is zero" if len(names) == 1 else "are dependent"
        text = say(
            "The condition can miss a point where #1 #2. So add #3.", gradients, fault, described(problem, singular)
        )
    else:
        virtue = "is never zero on the constraint" if len(names) == 1 else "are independent where the constraints hold"
        text = say("Since #1 #2, Lagrange's condition misses no candidate.", gradients, virtue)
    return [step("optimum.regular", text)]


def _letters(choices: str, taken: set[str], count: int) -> list[Symbol]:
    found: list[str] = []
    for _ in range(count):
        found.append(unused(choices, taken | set(found)))
    return list(map(symbol, found))
