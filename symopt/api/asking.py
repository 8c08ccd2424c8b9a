"""How a method of `Function` reaches its ask."""

from __future__ import annotations

from typing import Any

from symopt.api import results
from symopt.api.results import Shown, Undecided
from symopt.asks.base import known_asks
from symopt.asks.scalar.subject import ScalarFunction


class Asking:
    subject: ScalarFunction

    def _asked(self, kind: type[Shown], name: str, **options: Any) -> Shown | Undecided:
        """The options are Python values, which the ask reads as it does a sheet's."""
        return results.displayed_or_undecided(
            known_asks()[name].model_construct(ask=name, **options).result(self.subject), kind
        )
