"""Remarks on a student's own letters, such as `k in Z`, `k >= 0`, `k = 0, 1` or `t > 0`."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from symopt.evidence import Unsettled
from symopt.grading.answers import (
    Places,
    Progression,
)
from symopt.grading.reading import values
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals import domains

MOST_LISTED = 200
FARTHEST_BOUND = 500
DOTS, INTEGERS = t.Word("..."), t.Word("integers")


@dataclass
class Notes:
    """Takes the remarks out of an answer, and applies them to its families afterwards."""

    letters: set[str]
    found: list[t.Relation] = field(default_factory=list)

    def _is_note(self, node: Node) -> bool:
        return isinstance(node, t.Relation) and bool(t.names(node)) and t.names(node) <= self.letters

    def removed(self, node: Node) -> Node:
        if isinstance(node, t.Product) and self._is_note(node.factors[-1]):  # pi k (k in Z)
            self._keep(node.factors[-1], [])
            return t.product(list(node.factors[:-1]))
        if not isinstance(node, t.Joined | t.Group):
            return t.map_children(node, self.removed)
        kept, pending = [], list(node.items)
        while pending:
            item = pending.pop(0)
            if self._is_note(item):
                self._keep(item, pending)
            elif not (isinstance(item, t.Name) and item.name in self.letters and any(map(self._is_note, pending))):
                kept += [inner for inner in [self.removed(item)] if inner != t.Joined((), getattr(inner, "by", ""))]
        is_set = isinstance(node, t.Group) and node.brackets == "{}"
        return kept[0] if len(kept) == 1 < len(node.items) and not is_set else replace(node, items=tuple(kept))

    def _keep(self, note: Node, following: list[Node]) -> None:
        """`k = 0, 1, 2` takes the numbers after it along."""
        assert isinstance(note, t.Relation)
        if values.is_chain(note):
            listed = [note.members[-1]]
            while following and (following[0] == DOTS or t.rational(values.sign_choices(following[0])[0]) is not None):
                listed.append(following.pop(0))
            note = domains.relation(note.members[0], "in", t.Group(tuple(listed), "{}"))
        self.found.append(note)

    @property
    def has_integers(self) -> bool:
        regions = (note.members[-1] for note in self.found)
        return any(each == INTEGERS or (isinstance(each, t.Group) and each.brackets == "{}") for each in regions)

    @property
    def has_bounds(self) -> bool:
        return any(note.members[-1] != INTEGERS for note in self.found)

    def conditions(self) -> list[Node]:
        """For the real parameter of a curve."""
        if self.has_integers:
            raise Unsettled("a family of separate points could not be compared with a curve")
        return [domains.spelt_out(each) for note in self.found for each in domains.stated(note)]

    def applied(self, family: Progression) -> Places:
        for note in self.found:
            if t.names(note) & set(family.counters) and note.members[-1] != INTEGERS:
                if len(family.counters) > 1:
                    raise Unsettled("the range #1 could not be used", note)
                if (
                    note.signs == ("in",)
                    and isinstance(listed := note.members[-1], t.Group)
                    and listed.brackets == "{}"
                ):
                    return _listed(family, listed)
                if note.signs == ("!=",) and sum(each.members[-1] != INTEGERS for each in self.found) == 1:
                    return Places(progressions=tuple(_bounded(family, replace(note, signs=(s,))) for s in "<>"))
                family = _bounded(family, note)
        if family.first is not None and family.last is not None:
            return _at(family, [t.number(n) for n in range(family.first, family.last + 1)])
        return Places(progressions=(family,))


def _at(family: Progression, counts: list[Node]) -> Places:
    if len(counts) > MOST_LISTED:
        raise Unsettled("it lists more than #1 points", MOST_LISTED)
    return Places(tuple(tuple(t.substitute(c, {family.counters[0]: n}) for c in family.point) for n in counts))


def _listed(family: Progression, listed: t.Group) -> Places:
    members = [each for item in listed.items for each in values.sign_choices(item)]
    if DOTS not in members[:1] + members[-1:]:
        return _at(family, domains.members(t.Group(tuple(members), "{}")))
    known = sorted(value for each in members if (value := t.rational(each)) is not None)
    if len(known) < 2 or known != list(range(int(known[0]), int(known[0]) + len(known))):
        raise Unsettled("the range #1 could not be used", listed)
    is_all = members[0] == DOTS or known[0] == -known[-1]
    return Places(progressions=(family if is_all else replace(family, first=int(known[0])),))


def _bounded(family: Progression, note: t.Relation) -> Progression:
    for left, sign, right in zip(note.members, note.signs, note.members[1:], strict=False):
        is_left = left == t.Name(family.counters[0])
        end = t.rational(right if is_left else left)
        if end is None or end.denominator != 1 or abs(end) > FARTHEST_BOUND or sign[0] not in "<>":
            raise Unsettled("the range #1 could not be used", note)
        gap = 0 if "=" in sign else 1
        if (sign[0] == ">") == is_left:
            family = replace(family, first=int(end) + gap)
        else:
            family = replace(family, last=int(end) - gap)
    return family
