"""What an exercise's parts ask about. Each subject has a folder of its own, with its asks."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from symopt.evidence import Step
from symopt.notation.statement import Statement
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Where
from symopt.reals.problem import Problem


@dataclass(frozen=True)
class Subject:
    """As it stands, an exercise in words with no function, whose parts all have the author's own keys."""

    statement: Statement
    is_hidden: bool = False  # in a word problem, where students are to find it

    @property
    def given(self) -> Mapping[str, Node]:
        """The random values and the named numbers."""
        return self.statement.values

    @property
    def variables(self) -> tuple[str, ...]:
        return ()

    @property
    def names(self) -> frozenset[str]:
        """Those that an answer may use."""
        return frozenset()

    @property
    def where(self) -> Where:
        """The values that the names may take."""
        return Problem.of(self.statement).where

    def steps(self) -> list[Step]:
        """How a paper states it."""
        return []

    def remarks(self, typed: str) -> Iterable[str]:
        """Things in it that are allowed, but are often not what an author meant."""
        return ()
