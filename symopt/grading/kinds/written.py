"""An author's own key as it was written, from which a kind of answer makes its question."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from symopt.grading.questions import Question
from symopt.grading.terms import Terms
from symopt.notation import tree as t
from symopt.notation.names import natural_key
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Where

if TYPE_CHECKING:
    from symopt.grading.kinds.base import AnswerKind


@dataclass(frozen=True)
class Written:
    text: str
    tree: Node  # the empty set, for a key in words
    stated_kind: str | None
    terms: Terms
    variables: tuple[str, ...]
    parameters: frozenset[str]
    declared: frozenset[str]  # the variables, the parameters and the given values
    where: Where

    @property
    def used(self) -> set[str]:
        return {name for tree in (self.tree, *self.where.conditions) for name in t.names(tree)}

    def question(self, kind: AnswerKind) -> Question:
        used = self.used
        variables = self.variables or tuple(sorted(used, key=natural_key))
        return Question(kind, self.terms, variables, self.declared | used, self.where)
