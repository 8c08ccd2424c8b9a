"""All real solutions of equations in several unknowns: points, and curves or surfaces of them."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.evidence import Unsettled, listed, maths
from symopt.notation.symbolic import symbol
from symopt.reals.bounds import float_intervals
from symopt.reals.bounds.balls import Undefined
from symopt.reals.conditions import Condition, natural_domain, plain
from symopt.reals.exact import algebraic, constants
from symopt.reals.exact.implicit_numbers import Isolated
from symopt.reals.exact.polynomials import (
    Ring,
    coefficients,
    expanded,
    factors,
    fraction,
    in_core_functions,
    is_affine,
    size,
)
from symopt.reals.line.cells import Line
from symopt.reals.line.zeros import ratio_roots
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region
from symopt.reals.systems import krawczyk
from symopt.reals.systems.elimination import unwrapped
from symopt.reals.systems.groebner import Ideal
from symopt.reals.systems.substitution import polynomial_form

MOST_STEPS = 1500
INNER = symbol("_u")  # not a Dummy, which would lose its identity in the conditions of a domain


@dataclass(frozen=True)
class Branch:
    """Some unknowns in terms of the free ones, which satisfy the remaining equations."""

    values: dict[Symbol, Expr] = field(default_factory=dict)
    free: tuple[Symbol, ...] = ()
    equations: tuple[Expr, ...] = ()


@dataclass(frozen=True)
class _System:
    equations: tuple[Expr, ...]
    unknowns: tuple[Symbol, ...]
    conditions: tuple[Condition, ...]
    # Each of these rewritings is done once, as it would otherwise go round in circles.
    has_new_unknowns: bool = False
    is_basis: bool = False

    def having(self, equations: list[Expr]) -> _System:
        return replace(self, equations=tuple(equations))

    def replacing(self, equation: Expr, *others: Expr) -> _System:
        return self.having([*others, *(each for each in self.equations if each != equation)])


Found = list[Branch] | None  # None when a method does not apply


class Solver:
    """Every solution at which the conditions hold lies on a branch; a branch may have other points too."""

    def __init__(self, signs: Region) -> None:
        self.signs, self.steps = signs, itertools.count()
        self.searched = False  # whether interval subdivision was needed

    def solve(self, equations: list[Expr], unknowns: list[Symbol], conditions: tuple[Condition, ...]) -> list[Branch]:
        return self._solve(_System(tuple(equations), tuple(unknowns), conditions))

    def _region(self, system: _System) -> Region:
        return self.signs.where(*system.conditions)

    def _solve(self, system: _System) -> list[Branch]:
        if next(self.steps) > MOST_STEPS:
            raise Unsettled("solving the equations needs more work than its limit allows")
        choices = [self._live_factors(equation, system) for equation in system.equations]
        options = sorted(
            (each for each in choices if each is not None), key=lambda each: (len(each), sum(map(size, each)))
        )
        if not all(options):
            return []
        if not options:
            return [Branch(free=system.unknowns)]
        system = system.having(list(dict.fromkeys(sp.Mul(*each) for each in options)))
        whole = list(dict.fromkeys(each[0] for each in options if len(each) == 1))
        if (found := self._by_linear_equation(system, whole, constant_only=True)) is not None:
            return found
        if split := next((each for each in options if len(each) > 1), None):
            return [branch for factor in split for branch in self._solve(system.replacing(sp.Mul(*split), factor))]
        methods = (
            self._polynomial,
            self._one_unknown,
            self._unwrapped,
            self._by_linear_equation,
            self._one_inner,
            self._lines,
            self._one_equation,
            self._by_new_unknowns,
            self._by_cases,
            self._by_basis,
            self._by_boxes,
        )
        for method in methods:
            if (found := method(system, whole)) is not None:
                return found
        raise Unsettled("there is no method for the system #1", listed([maths("#1 = 0", e) for e in whole]))

    def _live_factors(self, equation: Expr, system: _System) -> list[Expr] | None:
        """The factors that can be zero; None if the equation always holds."""
        constant, parts = factors(in_core_functions(equation, tuple(system.unknowns)))
        live, region = [], self._region(system)
        for factor in (factor for factor, power in parts if power > 0):
            if factor.free_symbols.isdisjoint(system.unknowns):
                if self.signs.is_zero(factor):
                    return None
            elif not region.never_zero(factor):
                if factor.has(sp.sin, sp.cos, sp.log, Isolated) and constants.vanishes(factor):
                    return None
                live.append(factor)
        return live if constant else None

    def _assign(self, system: _System, x: Symbol, value: Expr, solved: Expr) -> list[Branch]:
        """The solutions with x = value, which satisfies the equation `solved`."""
        unknowns, at = tuple(each for each in system.unknowns if each != x), {x: value}
        conditions = []
        try:
            for condition in system.conditions:
                left = Condition(self.signs.value_at(condition.expr, at), condition.relation)
                if not left.free_symbols.isdisjoint(unknowns):
                    conditions.append(left)
                elif not self.signs.holds(left.expr, left.relation):
                    return []
            equations = tuple(self.signs.value_at(e, at) for e in system.equations if e != solved)
        except Undefined:
            return []
        if any(e.has(sp.zoo, sp.nan) for e in (*equations, *(c.expr for c in conditions))):
            return []
        found = []
        for branch in self._solve(
            replace(system, equations=equations, unknowns=unknowns, conditions=tuple(conditions))
        ):
            with suppress(Undefined):
                own = self.signs.tidy(self.signs.value_at(value, branch.values))
                found.append(replace(branch, values={**branch.values, x: own}))
        return found

    def _linear(self, system: _System, equations: list[Expr]) -> Iterator[tuple[Expr, Symbol, Expr, Expr]]:
        """Each equation and unknown x such that the equation is a x + b = 0, with a and b."""
        for equation in equations:
            for x in reversed(system.unknowns):
                if equation.has(x) and (by_power := coefficients(equation, x)) and len(by_power) == 2:
                    yield equation, x, by_power[1], by_power[0]

    def _by_linear_equation(self, system: _System, equations: list[Expr], constant_only: bool = False) -> Found:
        for equation, x, a, b in self._linear(system, equations):
            if a.is_Rational or (not constant_only and self._never_zero(a, system)):
                return self._assign(system, x, -b / a, equation)
        return None

    def _never_zero(self, expr: Expr, system: _System) -> bool:
        region = self._region(system)
        return region.never_zero(expr) or bool(region.strict_sign(expr, decide=False))

    def _by_cases(self, system: _System, equations: list[Expr]) -> Found:
        for equation, x, a, b in sorted(self._linear(system, equations), key=lambda each: size(each[2])):
            if a.free_symbols.isdisjoint(system.unknowns):
                if not self.signs.is_zero(a):
                    return self._assign(system, x, -b / a, equation)
            elif system.is_basis or not self._is_polynomial(system):
                general = self._assign(
                    replace(system, conditions=(Condition(a, "!="), *system.conditions)), x, -b / a, equation
                )
                return general + self._solve(system.replacing(equation, a, b))
        return None

    def _is_polynomial(self, system: _System) -> bool:
        return all(kernel in system.unknowns for kernel in Ring(system.equations).kernels)

    def _polynomial(self, system: _System, equations: list[Expr]) -> Found:
        used = [x for x in system.unknowns if any(equation.has(x) for equation in equations)]
        if not self._is_polynomial(system) or len(equations) < len(used):
            return None
        solutions = Ideal.of(equations, used).real_solutions()
        free = tuple(x for x in system.unknowns if x not in used)
        return None if solutions is None else [Branch(dict(zip(used, each, strict=True)), free) for each in solutions]

    def _one_unknown(self, system: _System, equations: list[Expr]) -> Found:
        for equation in equations:
            x, *others = equation.free_symbols.intersection(system.unknowns)
            if not others:
                return [
                    branch
                    for value in self._roots(equation, x, system)
                    for branch in self._assign(system, x, value, equation)
                ]
        return None

    def _roots(self, equation: Expr, x: Symbol, system: _System) -> list[Expr]:
        own = [c for c in system.conditions if c.free_symbols.intersection(system.unknowns) == {x}]
        own.sort(key=lambda condition: not condition.expr.is_polynomial())
        if not equation.is_polynomial(x) and (reach := self._region(system).box.get(x)):
            ends = ((1, reach.low), (-1, reach.high))
            own = [Condition(side * (x - sp.Rational(end)) + 1, ">") for side, end in ends if abs(end) < 1e300] + own
        line = Line(x, self.signs)
        cells = line.domain([*own, *natural_domain(equation), Condition(equation, "=")])
        if not all(cell.is_point for cell in cells):
            raise Unsettled("$#1 = 0$ holds on a whole interval", equation)
        return [cell.low for cell in cells]

    def _one_inner(self, system: _System, equations: list[Expr]) -> Found:
        """An equation in one inner formula, as cos(x + y) = 0 is in x + y, fixes that formula's value."""
        u, box = INNER, self._region(system).box
        for equation in equations:
            arguments = (call.args[0] for call in sp.preorder_traversal(equation) if call.is_Function)
            varying = (argument.as_independent(*system.unknowns, as_Add=True)[1] for argument in arguments)
            for inner in dict.fromkeys(each.as_content_primitive()[1] for each in varying if each != 0):
                multiples = (each for each in equation.atoms(sp.Add) if expanded(each / inner).is_Rational)
                outer = equation.xreplace({each: expanded(each / inner) * u for each in multiples}).subs(inner, u)
                if outer.has(*system.unknowns) or not (reach := float_intervals.span(inner, box)).bounded:
                    continue
                around = (Condition(u - math.floor(reach.low) + 1, ">"), Condition(math.ceil(reach.high) + 1 - u, ">"))
                values = self._roots(outer, u, _System((outer,), (u,), around))
                return [branch for value in values for branch in self._solve(system.replacing(equation, inner - value))]
        return None

    def _lines(self, system: _System, equations: list[Expr]) -> Found:
        """A homogeneous polynomial in two unknowns is zero on lines through the origin, or there alone."""
        for equation in equations:
            used = [x for x in system.unknowns if equation.has(x)]
            is_curved = len(used) == 2 and not is_affine(equation, used)
            if is_curved and (slopes := ratio_roots(equation, used[1], used[0], self.signs)) is not None:
                x, y = used
                options = [[y - slope * x] for slope in slopes] or [[x, y]]
                return [branch for option in options for branch in self._solve(system.replacing(equation, *option))]
        return None

    def _unwrapped(self, system: _System, equations: list[Expr]) -> Found:
        for equation in equations:
            if (simpler := unwrapped(equation, system.unknowns, self.signs)) is not None:
                needed = tuple(dict.fromkeys(system.conditions + plain(natural_domain(equation))))
                return self._solve(replace(system, conditions=needed).replacing(equation, simpler))
            if not equation.is_polynomial() and self._never_zero(equation, system):
                return []
        return None

    def _one_equation(self, system: _System, equations: list[Expr]) -> Found:
        return [Branch(free=system.unknowns, equations=tuple(equations))] if len(equations) == 1 else None

    def _by_new_unknowns(self, system: _System, equations: list[Expr]) -> Found:
        new = None if system.has_new_unknowns else polynomial_form(equations, list(system.unknowns))
        if new is None:
            return None
        kept = [c for c in system.conditions if c.expr.is_polynomial() and c.free_symbols <= {*new.unknowns}]
        system = replace(system, has_new_unknowns=True)
        named = replace(system, unknowns=tuple(new.unknowns), conditions=(*kept, *new.conditions))
        try:
            found = []
            for branch in self._solve(named.having(new.equations)):
                known = [x - value for x, value in branch.values.items()] + list(branch.equations)
                back = [fraction(equation)[0].xreplace(new.meaning) for equation in known]
                found += self._solve(system.having(back))
        except Unsettled:
            return None
        return found

    def _by_basis(self, system: _System, equations: list[Expr]) -> Found:
        """With infinitely many complex solutions, a Groebner basis often factors; if not, it describes them."""
        if not self._is_polynomial(system) and not all(
            kernel.is_Symbol or algebraic.is_algebraic(kernel) for kernel in Ring(equations).kernels
        ):
            return None
        if system.is_basis:
            is_curve = self._is_polynomial(system)
            return [Branch(free=system.unknowns, equations=tuple(equations))] if is_curve else None
        ideal = Ideal.of(equations, list(system.unknowns))
        return self._solve(replace(system, is_basis=True).having(list(map(ideal.ring.expr, ideal.basis))))

    def _by_boxes(self, system: _System, equations: list[Expr]) -> Found:
        region = self._region(system)
        is_square = len(equations) == len(system.unknowns)
        if not is_square or any(not e.free_symbols <= set(system.unknowns) for e in equations):
            return [] if z3_solver.impossible([*region.constraints, *(Condition(e, "=") for e in equations)]) else None
        self.searched = True
        solutions = krawczyk.all_solutions(equations, list(system.unknowns), system.conditions, region.box)
        return [Branch(dict(zip(system.unknowns, solution, strict=True))) for solution in solutions]
