"""How much of a worked solution a document shows."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from symopt.render.document import Passage

ASIDE = "diff.part"  # a detail that has to come before its step


class Detail(StrEnum):
    FULL = "full"
    BRIEF = "brief"  # only the main steps
    HINT = "hint"  # the hints, and no answer


def main_steps(passages: Iterable[Passage]) -> tuple[Passage, ...]:
    return tuple(replace(each, details=()) for each in passages if each.rule != ASIDE)
