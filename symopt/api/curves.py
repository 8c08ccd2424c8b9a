"""The methods of `Function` for tangents, and for slopes along curves."""

from __future__ import annotations

from collections.abc import Mapping

from symopt.api import results
from symopt.api.asking import Asking
from symopt.api.results import Undecided


class Curves(Asking):
    def tangent(self, at: object) -> results.Tangent | Undecided:
        """The line or the plane, to a graph or to an equation's curve or surface."""
        return self._asked(results.Tangent, "tangent", at=at)

    def normal(self, at: object) -> results.Tangent | Undecided:
        return self._asked(results.Tangent, "normal", at=at)

    def implicit_derivative(self, order: int = 1, at: object = None) -> results.Formula | Undecided:
        """Of the second variable by the first."""
        return self._asked(results.Formula, "implicit-derivative", order=order, at=at)

    def rate(
        self, of: object, given: Mapping[str, object], at: Mapping[str, object] | None = None
    ) -> results.Formula | Undecided:
        """`given` holds other variables' rates, and `at` the values at that moment."""
        return self._asked(results.Formula, "rate", of=of, given=given, at=at or {})

    def inverse_derivative(self, at: object) -> results.Formula | Undecided:
        return self._asked(results.Formula, "inverse-derivative", at=at)

    def directional_derivative(self, at: object, direction: object) -> results.Formula | Undecided:
        return self._asked(results.Formula, "directional-derivative", at=at, direction=direction)

    def newton_root(self, start: object, iterations: int = 1) -> results.Formula | Undecided:
        return self._asked(results.Formula, "newton-root", start=start, iterations=iterations)

    def multipliers(self, goal: str = "min") -> results.Formula | Undecided:
        """λ in ∇f = λ∇g at the optimum, where g is a constraint's left side minus its right."""
        return self._asked(results.Formula, "multipliers", goal=goal)
