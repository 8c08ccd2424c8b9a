"""Tries the rules in the order in which a teacher would, and goes back where one leads nowhere."""

from __future__ import annotations

from sympy import Expr, Symbol

from symopt.calculus.integrals.forms import formal, has_high_power
from symopt.calculus.integrals.rules import (
    parts,
    rational,
    rewritings,
    substitution,
    table,
    trigonometric,
    trigonometric_substitution,
)
from symopt.calculus.integrals.tasks import Derivation, NotElementary, Part, Plan, Rule, Task, split_constant
from symopt.evidence import Unsettled
from symopt.reals.exact.polynomials import size
from symopt.reals.signs.positivity import Region

# These multiply no high power out.
FIRST_RULES: tuple[Rule, ...] = (
    table.from_table,
    table.linearity,
    table.refuse_known,
    rewritings.remove_bars,
    rewritings.combine_powers,
    trigonometric.into_table,
    substitution.substitute_into_table,
    rewritings.combine_roots,
    rewritings.simplify_roots,
    trigonometric.wave_powers,
    substitution.substitute_bracket,
    rewritings.multiply_into_table,
)
LATER_RULES: tuple[Rule, ...] = (
    trigonometric.only_waves,
    substitution.substitute_power,
    rational.rational_function,
    rewritings.cancel,
    trigonometric.sums_to_squares,
    rewritings.conjugate_roots,
    substitution.complete_the_square,
    trigonometric_substitution.by_triangle,
    substitution.rationalize,
    substitution.substitute,
    substitution.substitute_inverse,
    parts.product_rule_backwards,
    parts.by_repeated_parts,
    parts.by_cyclic_parts,
    parts.by_parts,
    trigonometric.to_one_angle,
    trigonometric.to_one_phase,
    trigonometric.by_conjugate,
    rewritings.multiply_out,
    trigonometric.by_symmetry,
    trigonometric.products_to_sums,
    trigonometric.by_half_tangent,
    trigonometric.to_sines_and_cosines,
    rewritings.by_exponentials,
)
MOST_DEPTH = 24
MOST_FAILURES = 12
MOST_TASKS = 600
LARGEST_GROWTH = 4  # of an integrand, beyond a small one


def derive(f: Expr, x: Symbol, region: Region) -> Part | None:
    coefficient, rest = split_constant(formal(f), x)
    letters = frozenset(each.name for each in {x, *f.free_symbols, *region.parameters})
    search = _Search(LARGEST_GROWTH * max(size(rest), 40))
    found = search.solve(Task(rest, x, region, letters, search.solve))
    return None if found is None else Part(coefficient, found)


class _Search:
    def __init__(self, largest: float) -> None:
        self.largest, self.tasks = largest, 0
        self.known: dict[tuple[Expr, Symbol, Region], Derivation] = {}
        self.failed: set[Expr] = set()

    def solve(self, task: Task) -> Derivation | None:
        key = (task.f, task.x, task.region)
        if key in self.known:
            return self.known[key]
        self.tasks += 1
        is_large = not task.f.is_Add and size(task.f) > self.largest
        if len(task.within) > MOST_DEPTH or is_large or task.f in task.within or task.f in self.failed:
            return None
        for rule in FIRST_RULES if has_high_power(task.f) else FIRST_RULES + LATER_RULES:
            if self.tasks > MOST_TASKS or len(self.failed) > MOST_FAILURES:
                return None
            if (found := self._by_rule(rule, task)) is not None:
                return self.known.setdefault(key, found)
        self.failed.add(task.f)
        return None

    def _by_rule(self, rule: Rule, task: Task) -> Derivation | None:
        try:
            return next(filter(None, (self._followed(plan, task) for plan in rule(task))), None)
        except NotElementary:
            raise
        except Unsettled:
            return None

    def _followed(self, plan: Plan, task: Task) -> Derivation | None:
        """One part with no formula leaves the whole with none. Two such parts may cancel."""
        inner, found, refusals = plan.change.task if plan.change else task, [], []
        for f in plan.rest:
            try:
                if (part := inner.integrated(f)) is None:
                    return None
                found.append(part)
            except NotElementary as refusal:
                refusals.append(refusal)
        if len(refusals) == 1:
            raise refusals[0]
        return None if refusals else Derivation(task, plan, tuple(found))
