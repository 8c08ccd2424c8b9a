"""The methods of `Function` about the shape of its graph."""

from __future__ import annotations

from symopt.api import results
from symopt.api.asking import Asking
from symopt.api.results import ByCases, Undecided


class Shape(Asking):
    def domain(self) -> results.Domain | ByCases | Undecided:
        return self._asked(results.Domain, "domain")

    def range(self) -> results.Image | ByCases | Undecided:
        return self._asked(results.Image, "range")

    def critical_points(self) -> results.Landmarks | ByCases | Undecided:
        """The interior points at which the derivative is zero or does not exist."""
        return self._asked(results.Landmarks, "critical")

    def increasing(self) -> results.Intervals | ByCases | Undecided:
        return self._asked(results.Intervals, "increasing")

    def decreasing(self) -> results.Intervals | ByCases | Undecided:
        return self._asked(results.Intervals, "decreasing")

    def concave_on(self) -> results.Intervals | ByCases | Undecided:
        return self._asked(results.Intervals, "concave-on")

    def inflection_points(self) -> results.Landmarks | ByCases | Undecided:
        return self._asked(results.Landmarks, "inflection")

    def local_minima(self) -> results.Landmarks | ByCases | Undecided:
        """The interior ones, kinks and cusps included."""
        return self._asked(results.Landmarks, "local-min")

    def local_maxima(self) -> results.Landmarks | ByCases | Undecided:
        return self._asked(results.Landmarks, "local-max")

    def mean_value(self, on: object) -> results.MeanValue | Undecided:
        """Every point inside `on = [a, b]` at which the tangent is parallel to the chord."""
        return self._asked(results.MeanValue, "mean-value", on=on)

    def sketch(self) -> results.Sketch | Undecided:
        """Its `plot()` is the labelled graph."""
        return self._asked(results.Sketch, "sketch")
