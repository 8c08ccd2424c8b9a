"""A short condition that holds in some of the cases, and in none of the others."""

from __future__ import annotations

from collections.abc import Sequence

from symopt.evidence import Unsettled
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.cases import Case, Switch
from symopt.reals.definedness import is_defined

Pattern = dict[Switch, frozenset[int]]  # the signs that each switch may have
ANY_SIGN = frozenset({-1, 0, 1})


class Partition:
    def __init__(self, cases: Sequence[Case]) -> None:
        self.switches = list(dict.fromkeys(switch for case in cases for switch, _ in case.choices))
        self._patterns = {case: {switch: _signs(switch, case) for switch in self.switches} for case in cases}

    def condition(self, own: Sequence[Case]) -> Node:
        """There must be other cases too."""
        others = [pattern for case, pattern in self._patterns.items() if case not in own]
        options: list[Pattern] = []
        for pattern in (self._patterns[case] for case in own):
            for place, option in enumerate(options):
                if _excludes(wider := {each: option[each] | pattern[each] for each in option}, others):
                    options[place] = wider
                    break
            else:
                options.append(pattern)
        trees = dict.fromkeys(_tree(_shortest(option, others)) for option in options)
        return domains.all_of(domains.any_of([[tree] for tree in trees]))


def _signs(switch: Switch, case: Case) -> frozenset[int]:
    """A switch that came from dividing may have no value in another case."""
    if switch in (chosen := dict(case.choices)):
        return frozenset({chosen[switch]})
    gap = (switch.left - switch.right).xreplace(dict(case.values))
    try:
        return frozenset({case.sign(gap)}) if is_defined(gap, case.region) else ANY_SIGN
    except Unsettled:
        return ANY_SIGN


def _excludes(pattern: Pattern, others: list[Pattern]) -> bool:
    return all(any(signs.isdisjoint(other[switch]) for switch, signs in pattern.items()) for other in others)


def _shortest(pattern: Pattern, others: list[Pattern]) -> Pattern:
    """A tie says most, so it is dropped last."""
    for switch in sorted(pattern, key=lambda each: pattern[each] == {0}):
        if _excludes(rest := {each: signs for each, signs in pattern.items() if each != switch}, others):
            pattern = rest
    return pattern


def _tree(pattern: Pattern) -> Node:
    """Two bounds on one parameter make a chain."""
    parts = [switch.condition(*signs) for switch, signs in pattern.items()]
    for low in [each for each in parts if each.signs[0] in (">", ">=")]:
        highs = (each for each in parts if each.signs in (("<",), ("<=",)) and each.members[0] == low.members[0])
        if high := next(highs, None):
            signs = (low.signs[0].replace(">", "<"), *high.signs)
            parts[parts.index(low)] = t.Relation((low.members[1], *high.members), signs)
            parts.remove(high)
    return domains.all_of([*parts])
