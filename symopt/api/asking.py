"""How a method of `Function` reaches its ask."""

from __future__ import annotations

from typing import Any

from symopt.api import results
from symopt.api.results import Shown, Undecided
from symopt.asks.base import ask_class
from symopt.asks.matrices.subject import MatrixFunction
from symopt.asks.scalar.subject import ScalarFunction


class Asking:
    subject: ScalarFunction | MatrixFunction

    def _asked(self, kind: type[Shown], name: str, **options: Any) -> Shown | Undecided:
        """The options are Python values, which the ask reads as it does a sheet's."""
        return results.displayed_or_undecided(
            ask_class(name, type(self.subject)).model_construct(ask=name, **options).result(self.subject), kind
        )
