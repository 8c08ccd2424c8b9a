"""What a hint says to do, by the rule of a step or a move. None of these texts depends on how the step turns out.

Each module in this package is found by itself, and may define `BY_RULE` and `BY_FAMILY`.
"""

import pkgutil
from importlib import import_module

from symopt.evidence import Phrase

# The words of these steps only repeat the question.
RESTATEMENTS = {"algebra.expand", "algebra.factor", "algebra.simplify", "solutions.equation"}
# These steps only add a remark to the answer.
REMARKS = {"cases.found", "matrix.proviso", "optimum.multipliers", "taylor.cruder", "solve.define"}
REMARKS |= {"example.take", "example.check"}  # they are about one example, which no hint may show
_BY_RULE: dict[str, str] = {}
_BY_FAMILY: dict[str, str] = {}
for _module in (import_module(each.name) for each in pkgutil.iter_modules(__path__, f"{__name__}.")):
    _BY_RULE |= getattr(_module, "BY_RULE", {})
    _BY_FAMILY |= getattr(_module, "BY_FAMILY", {})


def advice(rule: str) -> Phrase | None:
    """What to say in place of a step's own words."""
    return Phrase(_BY_RULE[rule]) if rule in _BY_RULE else None


def general_advice(rule: str) -> Phrase | None:
    text = _BY_FAMILY.get(rule) or _BY_FAMILY.get(rule.partition(".")[0])
    return Phrase(text) if text else None
