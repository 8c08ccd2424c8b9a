"""The methods of `Function` for limits, continuity and asymptotes."""

from __future__ import annotations

from symopt.api.asking import Asking
from symopt.api.results import Asymptotes, ByCases, Discontinuities, Limit, Undecided


class Limits(Asking):
    def limit(self, at: object, side: str | None = None) -> Limit | ByCases | Undecided:
        """`at` is a number, "oo", "-oo" or a point, and `side` is "left" or "right"."""
        return self._asked(Limit, "limit", at=at, side=side)

    def discontinuities(self) -> Discontinuities | Undecided:
        return self._asked(Discontinuities, "discontinuities")

    def vertical_asymptotes(self) -> Asymptotes | Undecided:
        return self._asked(Asymptotes, "vertical-asymptotes")

    def horizontal_asymptotes(self) -> Asymptotes | Undecided:
        return self._asked(Asymptotes, "horizontal-asymptotes")

    def slant_asymptotes(self) -> Asymptotes | Undecided:
        return self._asked(Asymptotes, "slant-asymptotes")
