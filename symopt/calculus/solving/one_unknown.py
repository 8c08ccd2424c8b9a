"""Equations and inequalities in one unknown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.equation import Equation, Unknown
from symopt.algebra.equations import members_in, solved
from symopt.algebra.inequalities import solved_inequality
from symopt.caching import cached_property
from symopt.calculus import families
from symopt.calculus.solving.solution_sets import SolutionSet, by_algorithm, same_points
from symopt.evidence import Move, Step, Unsettled, Working, say, step
from symopt.notation import tree as t
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.bounds.balls import Undefined
from symopt.reals.conditions import Condition, Constraint, from_trees
from symopt.reals.exact.polynomials import coefficients
from symopt.reals.line import trigonometric
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import REALS, Interval, K, PointSet, merged, point, union_tree
from symopt.reals.problem import Problem


def in_one_unknown(problem: Problem) -> SolutionSet:
    task = _Task(problem)
    try:
        steps = task.school_steps()
    except (Unsettled, Undefined):
        steps = None
    return replace(task.answer, steps=steps or (task.algorithm_step,))


@dataclass(frozen=True)
class _Task:
    problem: Problem

    @property
    def x(self) -> Symbol:
        return self.problem.variables[0]

    @cached_property
    def line(self) -> Line:
        return Line(self.x, self.problem.signs)

    @cached_property
    def bounds(self) -> list[Constraint]:
        """They go first, since they may leave only finitely many zeros and gaps."""
        conditions = (each for each in self.problem.constraints if isinstance(each, Condition))
        linear = (each for each in conditions if len(coefficients(each.expr, self.x) or ()) == 2)
        return [each for each in linear if each.relation in (">", ">=")]

    @cached_property
    def equation(self) -> Condition | None:
        return next((c for c in self.problem.constraints if isinstance(c, Condition) and c.relation == "="), None)

    @cached_property
    def bounded(self) -> list[Interval]:
        return self.line.domain(self.bounds)

    @cached_property
    def others(self) -> list[Constraint]:
        settled = (*self.bounds, *self.problem.signs.constraints)
        return [each for each in self.problem.constraints if each not in settled]

    @cached_property
    def period(self) -> Expr | None:
        """Of all conditions but the bounds, where those leave a ray or the whole line."""
        exprs = [each.expr for each in self.others if isinstance(each, Condition)]
        if len(exprs) < len(self.others) or all(c.low.is_finite and c.high.is_finite for c in self.bounded):
            return None
        return trigonometric.period(exprs, self.x, self.problem.signs)

    @cached_property
    def cells(self) -> list[Interval]:
        """Where the search is made."""
        window = [point(sp.S.Zero), Interval(sp.S.Zero, self.period)] if self.period else self.bounded
        return self.line.domain([each for each in self.others if each != self.equation], window)

    @cached_property
    def found(self) -> PointSet:
        if self.equation is None:
            return PointSet(intervals=merged(self.cells))
        pieces = (piece for cell in self.cells for piece in self.line.pieces(self.equation.expr, cell))
        zeros = PointSet.union(self.line.zeros(formula, part) for part, formula in pieces)
        return PointSet(intervals=merged(self.line.domain([self.equation], self.cells))) if zeros.intervals else zeros

    @cached_property
    def answer(self) -> SolutionSet:
        problem, found = self.problem, self.found
        if self.period:
            return self._repeated(merged([*found.intervals, *map(point, problem.signs.ordered(found.points))]))
        if not all(each.is_point for each in found.intervals):
            return SolutionSet(problem=problem, intervals=tuple(found.intervals))
        values = [*found.points, *(each.low for each in found.intervals)]
        sequences = tuple(families.of_sequence(problem, each) for each in found.sequences)
        return SolutionSet(problem=problem, points=tuple((each,) for each in values), families=sequences)

    def _repeated(self, parts: list[Interval]) -> SolutionSet:
        """From the solutions in one period, which starts at 0."""
        assert self.period is not None
        problem, (whole,) = self.problem, merged(self.bounded)
        if parts == [Interval(sp.S.Zero, self.period, has_low=True)]:
            return SolutionSet(problem=problem, intervals=(whole,))
        if parts and parts[0].low == 0 and parts[0].has_low and parts[-1].high == self.period:
            first, *middle, last = parts
            parts = [Interval(last.low - self.period, first.high, last.has_low, first.has_high), *middle]
        lattices = families.repeated(problem, [each.low for each in parts if each.is_point], self.period, whole)
        stretches = [
            families.repeated_stretch(problem, each, self.period, whole) for each in parts if not each.is_point
        ]
        return SolutionSet(problem=problem, families=(*lattices, *stretches))

    @property
    def algorithm_step(self) -> Step:
        if self.found.searched:
            return by_algorithm(say("interval subdivision, which encloses each solution and rules out all else"))
        if self.equation and not self.found.intervals:
            return by_algorithm(say("exact root finding, which gives every real zero of #1", self.equation.expr))
        return by_algorithm(say("cutting the real line wherever two sides meet or have a gap, and testing each piece"))

    def school_steps(self) -> tuple[Step, ...] | None:
        """None unless school moves lead to the set that the algorithms found."""
        if self.equation:
            return self._equation_steps(self.equation.tree)
        return None if self.period else self._inequality_steps()

    def _equation_steps(self, typed: Node) -> tuple[Step, ...] | None:
        if self.found.intervals or self.found.sequences:
            return None
        equation, signs = Equation(*map(to_sympy, t.children(typed))), self.problem.signs
        domain = [REALS] if self.period else merged(self.cells)
        if not domain:
            return None
        school = solved(equation, Unknown(self.x, signs), domain)
        values = self._in_one_period(school.values) if self.period else school.values
        if not same_points([(each,) for each in values], [(each,) for each in self.found.points], signs):
            return None
        steps = [step("solutions.equation", "Solve:", _from_typed(typed, school.working))]
        if self.period and merged(self.bounded) != [REALS]:
            steps.append(step("solutions.domain", say("Keep those in #1.", union_tree(merged(self.bounded)))))
        return tuple(steps)

    def _in_one_period(self, values: Sequence[Expr]) -> list[Expr]:
        if not all(each.has(K) and (self.period / sp.diff(each, K)).is_Integer for each in values):
            raise Unsettled("these values do not repeat as the equation does")
        return list(members_in(values, [Interval(sp.S.Zero, self.period, has_low=True)], self.problem.signs))

    def _inequality_steps(self) -> tuple[Step, ...] | None:
        stated, steps = self.problem.stated, list[Step]()
        for typed in stated:
            if not isinstance(typed, t.Relation):
                return None
            left, right = map(to_sympy, typed.members)
            if self.x in (left, right) and not (left.has(self.x) and right.has(self.x)):
                continue
            school = solved_inequality(left, typed.signs[0], right, Unknown(self.x, self.problem.signs))
            own = merged(self.line.domain(from_trees(domains.with_requirements(typed))))
            if not self._same_intervals(school.intervals, own):
                return None
            steps += [*school.steps, step("solutions.inequality", say("So #1 holds on #2.", typed, union_tree(own)))]
        if len(stated) > 1:
            text = say("Keep what meets all the conditions: #1.", union_tree(self.found.intervals))
            steps.append(step("solutions.intersection", text))
        return tuple(steps) or (step("solutions.solved", "This is solved as it stands."),)

    def _same_intervals(self, some: Iterable[Interval], others: Iterable[Interval]) -> bool:
        ours, theirs = ([*_ends(each)] for each in (some, others))
        return len(ours) == len(theirs) and all(
            has_a == has_b and self.problem.signs.compare(a, b) == 0
            for (a, has_a), (b, has_b) in zip(ours, theirs, strict=True)
        )


def _ends(intervals: Iterable[Interval]) -> Iterable[tuple[Expr, bool]]:
    return (end for each in intervals for end in ((each.low, each.has_low), (each.high, each.has_high)))


def _from_typed(typed: Node, working: Working) -> Working:
    """The moves start from sides that SymPy has tidied."""
    assert isinstance(working.start, Node)
    if t.unordered(typed) == t.unordered(working.start):
        return replace(working, start=typed)
    return Working(typed, (Move("equation.tidy", working.start, say("simplify each side")), *working.moves))
