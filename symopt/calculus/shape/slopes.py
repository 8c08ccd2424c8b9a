"""A function of one variable, cut wherever it may turn: the sign of its slope on each stretch between."""

from __future__ import annotations

from dataclasses import dataclass

from sympy import Expr

from symopt.caching import cached_property
from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.periodic import shown_part
from symopt.calculus.profile import Profile
from symopt.calculus.working.one_variable import (
    MOST_COLUMNS,
    domain_steps,
    has_one_formula,
    signs_in_words,
    slope_steps,
    table_of_signs,
    zero_steps,
)
from symopt.evidence import Step, Table, Unsettled, maths, say, step
from symopt.reals.line.limits import End
from symopt.reals.line.sets import Interval

TRENDS = {1: "increasing", -1: "decreasing", 0: "constant"}
_SIGNS = {1: maths("+"), -1: maths("-"), 0: maths("0")}


@dataclass(frozen=True)
class Arc:
    """An open interval on which the function has one formula, and its slope one sign."""

    cell: Interval
    formula: Expr
    sign: int


@dataclass(frozen=True)
class SlopeChart:
    profile: Profile

    @cached_property
    def arcs(self) -> list[Arc]:
        profile = self.profile
        return [
            Arc(part, piece[1], sign)
            for piece in profile.open_pieces
            for part, sign in profile.line.signed_by(profile.slope(piece[1]), piece[0], profile.zeros(piece))
            if not part.is_point
        ]

    @cached_property
    def points(self) -> list[Expr]:
        """All of the domain that is on no arc, from left to right."""
        profile = self.profile
        return [
            at
            for piece in profile.pieces
            for at in ([piece[0].low] if piece[0].is_point else profile.zeros(piece).points)
        ]

    def value(self, at: Expr) -> Expr:
        problem = self.profile.problem
        return problem.signs.tidy(problem.value((at,)))

    def beside(self, at: Expr) -> list[tuple[Arc, End]]:
        """The left one first. Only an interior point has two."""
        return [(arc, end) for arc in self.arcs for end in arc.cell.ends if end.at == at]

    def approached(self, arc: Arc, end: End) -> Expr:
        if end.at in self.points and not may_jump(self.profile.problem.expr):
            return self.value(end.at)
        return self.profile.limit(arc.formula, end)

    def jump(self, arc: Arc, end: End) -> int:
        """Whether the arc's end is above (1) or below (-1) the value at that point of the domain."""
        problem = self.profile.problem
        return problem.signs.compare(self.approached(arc, end), self.value(end.at)) if may_jump(problem.expr) else 0

    def rise(self, arc: Arc, end: End) -> int:
        """Whether the function is higher (1) or lower (-1) just inside the arc than at that point of the domain."""
        return self.jump(arc, end) or end.side * arc.sign

    def jumps_at(self, at: Expr) -> bool:
        return any(self.jump(*side) for side in self.beside(at))

    @property
    def shown_arcs(self) -> list[Arc]:
        parts = ((shown_part(self.profile, arc.cell), arc) for arc in self.arcs)
        return [Arc(cell, arc.formula, arc.sign) for cell, arc in parts if cell]

    @property
    def finding_steps(self) -> list[Step]:
        """Up to the points at which the slope may change its sign."""
        profile = self.profile
        if not self.arcs:
            return domain_steps(profile)
        return [*domain_steps(profile), *slope_steps(profile), *zero_steps(profile), *self._singular_steps()]

    @property
    def steps(self) -> list[Step]:
        return [*self.finding_steps, *([self._sign_step()] if self.arcs else []), *self._jump_steps()]

    def _singular_steps(self) -> list[Step]:
        """Where there are several formulas, the pieces show these points."""
        profile = self.profile
        if not has_one_formula(profile):
            return []
        joints = (piece for piece in profile.pieces if piece[0].is_point and shown_part(profile, piece[0]))
        text = "#1 is defined at #2, but #3 is not, so the sign may change there too."
        name, problem = profile.problem.label(primes=1), profile.problem
        return [
            step("joint.kink", say(text, problem.symbol, problem.named((cell.low,)), name))
            for cell, value in joints
            if has_no_slope(profile, cell.low, value)
        ]

    def _sign_step(self) -> Step:
        profile, arcs = self.profile, self.shown_arcs
        name, signed = profile.problem.label(primes=1), [(arc.cell, arc.sign) for arc in arcs]
        if len(arcs) == 1:
            finding = signs_in_words(name, signed)
            return step("sign.table", say("#1.", finding)).establishing(finding)
        table = self._factor_table(signed) or Table(
            ("interval", name, "sign", profile.problem.symbol),
            tuple((arc.cell, profile.slope(arc.formula), _SIGNS[arc.sign], TRENDS[arc.sign]) for arc in arcs),
        )
        found = step("sign.table", say("Find the sign of #1 on each interval:", name), table)
        return found.establishing(signs_in_words(name, signed))

    def _factor_table(self, signed: list[tuple[Interval, int]]) -> Table | None:
        if not has_one_formula(self.profile) or len(signed) > MOST_COLUMNS:
            return None
        try:
            return table_of_signs(self.profile, 1, signed, TRENDS)
        except (Unsettled, ArithmeticError):  # a factor's own sign may depend on the parameters
            return None

    def _jump_steps(self) -> list[Step]:
        problem, steps = self.profile.problem, []
        for at in filter(self.jumps_at, self.points):
            sides = [
                say("#1 from the #2", self.approached(arc, end), "left" if end.side < 0 else "right")
                for arc, end in self.beside(at)
            ]
            text = "#1 jumps at #2: its value is #3, and it tends to #4" + (" and to #5." if sides[1:] else ".")
            steps.append(step("joint.jump", say(text, problem.symbol, problem.named((at,)), self.value(at), *sides)))
        return steps


def has_no_slope(profile: Profile, at: Expr, value: Expr) -> bool:
    """At a joint. False at an end of the domain."""
    slopes = profile.one_sided_slopes(at, value)
    return bool(slopes) and bool(profile.problem.signs.compare(*slopes) or slopes[0].is_infinite)
