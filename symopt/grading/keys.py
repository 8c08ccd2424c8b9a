"""What an answer is compared with."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

from symopt.evidence import Phrase
from symopt.grading.answers import Claim, Places, Value, places_in
from symopt.grading.questions import Question
from symopt.notation.tree import Node
from symopt.reals.compare.equality import ANYWHERE, Where


@dataclass(frozen=True)
class Mistake:
    """What a faulty method leads to. `what` describes the fault, and does not give the key away."""

    code: str
    value: Value
    what: Phrase


@dataclass(frozen=True)
class Key:
    question: Question
    value: Value
    where: Where = ANYWHERE
    digits: int | None = None
    also: tuple[Value, ...] = ()  # further answers that are right
    doubtful: tuple[tuple[Value, str], ...] = ()  # answers that a person should look at, and why
    loose_ends: bool = False  # an interval's closed end may be given as open
    shown: Phrase | None = None
    form: Callable[[Node], Phrase | None] | None = field(default=None, compare=False)  # names a fault of form
    confirms: Callable[[Claim], bool] | None = field(default=None, compare=False)  # proves what an answer adds
    mistakes: Callable[[], Iterable[Mistake]] | None = field(default=None, compare=False)

    @property
    def places(self) -> Places:
        return places_in(self.value)

    def expecting(self, value: Value) -> Key:
        return replace(self, value=value, also=(), doubtful=(), shown=None)


MISTAKE_CODES = (
    *("chain-rule", "product-rule", "quotient-rule", "power-rule", "exponential-rule", "constant-term"),
    *("integrated", "wrong-order", "wrong-variable"),
    *(
        "solved-f-zero",
        "missing-point",
        "extra-point",
        "endpoint-ignored",
        "value-for-point",
        "max-for-min",
        "not-attained",
        "local-for-global",
    ),
    *(
        "taylor-factorial",
        "taylor-centre",
        "taylor-degree",
        "taylor-constant",
        "step-sign",
        "step-count",
        "root-newton",
    ),
    *("sign", "constant-factor", "swapped", "rounded", "unevaluated"),
)
