"""The methods of `Function` that integrate."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from symopt.api import results
from symopt.api.asking import Asking
from symopt.api.results import ByCases, Displayed, Undecided
from symopt.arrays.numeric import Vectorized
from symopt.calculus.integrals import antiderivative
from symopt.calculus.integrals.definite import integral as definite

if TYPE_CHECKING:
    from symopt.arrays.program import Array


class Antiderivative(Displayed, antiderivative.Antiderivative):
    def to_numpy(self, **parameters: float) -> Callable[..., Array]:
        return Vectorized(self.expr, self.problem.variables, parameters)


class Integral(Displayed, definite.Integral): ...


class Average(Integral, definite.Average): ...


results.DISPLAYED.update({kind.__bases__[-1]: kind for kind in (Antiderivative, Integral, Average)})


class Integrals(Asking):
    def antiderivative(self) -> Antiderivative | Undecided:
        """Its `expr` has no constant."""
        return self._asked(Antiderivative, "antiderivative")

    def integral(self, low: object, high: object) -> Integral | ByCases | Undecided:
        """An end may be "oo", "-oo" or a letter. Look at `converges`, and then at `value`."""
        return self._asked(Integral, "integral", on=[low, high])

    def average(self, low: object, high: object) -> Average | ByCases | Undecided:
        return self._asked(Average, "average", on=[low, high])
