"""Attacks on a key that was merged from cases. What each case claims is attacked by itself."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from flint import arb

from symopt.evidence import Phrase, say
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.second_opinion.claims import Claim
from symopt.second_opinion.function import Function
from symopt.second_opinion.posed import put_in
from symopt.second_opinion.search import Search


@dataclass(frozen=True)
class Row:
    conditions: tuple[Node, ...]
    numbers: tuple[Node, ...]  # all that its answer holds
    words: frozenset[str] = frozenset()

    def applies(self, f: Function) -> bool:
        return all(balls.tester(put_in(each, f.values))({}) for each in self.conditions)


@dataclass(frozen=True)
class Merged(Claim):
    """One case and one row of the key apply, and the two say the same."""

    cases: tuple[Row, ...]
    rows: tuple[Row, ...]

    def objections(self, f: Function) -> Iterator[Phrase]:
        cases, rows = ([each for each in own if each.applies(f)] for own in (self.cases, self.rows))
        if not cases and not len(Search(f).points):
            return
        if len(cases) != 1 or len(rows) != 1:
            yield say("#1 cases and #2 rows of the key apply", str(len(cases)), str(len(rows)))
            return
        found, merged = ([arb(f.number(tree)) for tree in each.numbers] for each in (*cases, *rows))
        if cases[0].words != rows[0].words or _has_another(found, merged) or _has_another(merged, found):
            yield say("the key differs from what was found in that case")


def _has_another(numbers: list[arb], known: list[arb]) -> bool:
    return any(all(number != each for each in known) for number in numbers)
