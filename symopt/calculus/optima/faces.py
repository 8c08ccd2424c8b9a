"""The candidates for an optimum in several variables: inside, on each edge and corner, and on each kink."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr

from symopt.calculus import families
from symopt.calculus.derivatives import smoothness
from symopt.calculus.optima.candidates import Candidate
from symopt.calculus.stationary.several_variables import critical
from symopt.evidence import Unsettled, listed, say
from symopt.reals.conditions import Condition, plain, smooth_domain, strictly
from symopt.reals.exact.constants import tidy, vanishes
from symopt.reals.exact.polynomials import Ring, rational
from symopt.reals.problem import Problem
from symopt.reals.signs.positivity import prove
from symopt.reals.systems.solutions import Solutions

MOST_FACES = 400


@dataclass(frozen=True)
class Face:
    """A part of the domain on which the function has one smooth formula."""

    formula: Expr
    constraints: tuple[Expr, ...]  # zero on it, as the kinks are
    kinks: tuple[Expr, ...]
    conditions: tuple[Condition, ...]
    name: str


def _faces(problem: Problem) -> Iterator[Face]:
    conditions = plain(problem.domain)
    kinked = [c for c in conditions if smoothness.switches(c.expr)]
    for part in smoothness.smooth_parts(sp.Tuple(problem.expr, *(c.expr for c in kinked))):
        formula, *sides = part.formula
        resolved = {c: Condition(side, c.relation) for c, side in zip(kinked, sides, strict=True)}
        yield from _faces_of(problem, replace(part, formula=formula), tuple(resolved.get(c, c) for c in conditions))


def _faces_of(problem: Problem, part: smoothness.Part, conditions: tuple[Condition, ...]) -> Iterator[Face]:
    cusps = [
        c for c in smooth_domain(part.formula) if c.relation == ">=" and Condition(c.expr, ">") not in part.conditions
    ]
    # A condition that is tight all over the part, as |x| = x is for x > 0, makes no edge and takes no dimension.
    binding = (c for c in conditions if c.relation in (">", "!=") or not vanishes(c.expr))
    conditions = tuple(dict.fromkeys([*binding, *cusps]))
    equalities = _independent([c.expr for c in conditions if c.relation == "="])
    edges = [c for c in conditions if c.relation == ">="]
    edges = [
        c
        for c in edges
        if not prove(c.expr, problem.signs.where(*(o for o in conditions if o != c)), strict=True, decide=False)
    ]
    room = max(0, len(problem.variables) - len(equalities))
    for count in range(min(len(edges), room) + 1):
        for tight in itertools.combinations(edges, count):
            # At a corner further edges may be tight too, so there they stay closed.
            others = [c for c in conditions if c.relation != "=" and c not in tight]
            loose = tuple(others) if count == room else strictly(others)
            formula = part.formula
            for edge in tight:
                formula = _on_edge(formula, edge.expr)
            if part.kinks:
                name = "on a kink"
            elif tight and room == 1 and equalities:
                name = "end"
            elif tight:
                name = "corner" if count == room else "on the boundary"
            else:
                name = "Lagrange point" if equalities else "stationary"
            yield Face(formula, (*equalities, *(c.expr for c in tight)), part.kinks, (*part.conditions, *loose), name)


def _independent(equalities: list[Expr]) -> tuple[Expr, ...]:
    """Without those that are rational combinations of the others."""
    ring = Ring(equalities)
    polynomials = [ring.ratio(each)[0].to_dict() for each in equalities]
    columns = sp.Matrix(
        [[rational(p[m]) if m in p else 0 for p in polynomials] for m in {m for p in polynomials for m in p}]
    )
    return tuple(equalities[n] for n in columns.rref()[1]) if len(equalities) > 1 else tuple(equalities)


def _on_edge(formula: Expr, edge: Expr) -> Expr:
    """The formula where the edge is zero, without the roots of it that would have no derivative there."""
    roots = [
        p
        for p in formula.atoms(sp.Pow)
        if not p.exp.is_Integer and p.exp.is_positive and tidy(p.base / edge).is_polynomial()
    ]
    arcs = [a for a in formula.atoms(sp.asin, sp.acos) if tidy(1 - a.args[0] ** 2 - edge) == 0]
    if arcs:
        raise Unsettled("there is no method for the edge of the domain of #1 in several variables", arcs[0])
    return formula.xreplace(dict.fromkeys(roots, sp.S.Zero))


def searched_faces(problem: Problem) -> list[tuple[Face, Solutions | None]]:
    """Each with its critical points. None for a wall on which the function is constant, where they cannot be listed."""
    faces = list(itertools.islice(_faces(problem), MOST_FACES + 1))
    if len(faces) > MOST_FACES:
        raise Unsettled("the domain has more than #1 faces to search", MOST_FACES)
    return [(face, _critical_on(problem, face)) for face in faces]


def _critical_on(problem: Problem, face: Face) -> Solutions | None:
    zeros = tuple(each for each in dict.fromkeys((*face.constraints, *face.kinks)) if each != 0)
    if face.kinks:  # an edge may run along a kink, where every point would pass for a singular one
        zeros = _independent([*zeros])
    try:
        return critical(problem, face.formula, zeros, face.conditions)
    except Unsettled:
        walls = _walls(problem, face)
        if not walls or face.formula.xreplace(walls).has(*problem.variables, sp.zoo, sp.nan):
            raise
        return None


def _walls(problem: Problem, face: Face) -> dict[Expr, Expr]:
    return {each: sp.S.Zero for each in (*face.constraints, *face.kinks) if each in problem.variables}


def candidates_on_faces(problem: Problem) -> list[Candidate]:
    found: dict[object, Candidate] = {}
    for face, own in searched_faces(problem):
        formula, why = face.formula, face.name
        if own is None:  # the face needs no description unless its value is the best
            walls = _walls(problem, face)
            place = say("the face with #1", listed([Condition(wall, "=") for wall in walls]))
            found.setdefault(place, Candidate(formula.xreplace(walls), why, approach=place))
            continue
        active = () if face.kinks else face.constraints
        for point in own.points:
            found.setdefault(point, Candidate(problem.signs.tidy(problem.value(point)), why, point, active=active))
        for locus in own.loci:
            value = problem.signs.tidy(locus.restricted(formula, problem.signs))
            if not value.free_symbols.isdisjoint(problem.variables):
                raise Unsettled("the function could not be shown to be constant along a curve of candidates")
            found.setdefault(locus.samples, Candidate(value, why, family=families.curve(problem, locus)))
    return list(found.values())


def require_described(leaders: list[Candidate]) -> None:
    for face in (each.approach for each in leaders if each.approach):
        raise Unsettled("the optimizers may fill #1, which could not be described", face)
