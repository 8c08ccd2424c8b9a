"""A matrix whose entries are formulas in letters, each a number or a block: a Hessian in a slope and an intercept."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace

from symopt.evidence import Refuted, Unsettled, say
from symopt.grading.answers import Value
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.in_letters import InLetters
from symopt.grading.questions import Question
from symopt.grading.reading import endings, values
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison, Equal


@dataclass(frozen=True, kw_only=True)
class Blocks(InLetters):
    columns: int

    def value_of(self, tree: Node, question: Question) -> Value:
        grid = values.grid(values.last_member(values.lines(endings.checked(tree, question))[-1]))
        if grid is None or (grid.columns, len(grid.entries)) != (self.columns, self.columns**2):
            raise Unsettled("it is not written as #1 rows of #1 blocks", self.columns)
        return t.map_children(grid, lambda each: self._formula(self._with_function(each, question)))

    def compare(self, answer: Node, expected: Node, key: Key, explain: bool) -> Comparison:
        found = [self._compared(*pair, explain) for pair in zip(answer.parts, expected.parts, strict=True)]
        for place, each in enumerate(found):
            if isinstance(each, Refuted):
                row, column = divmod(place, self.columns)
                return replace(each, witness=say("in row #1, column #2: #3", row + 1, column + 1, each.witness))
        return next((each for each in found if not isinstance(each, Equal) or not each.exact), found[0])

    def mistakes(self, answer: Node, expected: Node) -> Iterable[Mistake]:
        return ()
