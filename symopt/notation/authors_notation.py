"""How an author wrote a formula, carried over to what is derived from it."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar, cast

from symopt.evidence import Chain, Move, Phrase, Step, Table, Working
from symopt.notation import tree as t
from symopt.notation.prose import tree_of
from symopt.notation.tree import Node

Shown = TypeVar("Shown")


class Notation:
    """The names that a formula uses, `exp` among them, and the order of the terms in its sums."""

    def __init__(self, source: Node) -> None:
        nodes = list(t.walk(source))
        exponentials = [node for node in nodes if isinstance(node, t.Power) and node.base == t.E]
        self.writes_exp = any(node.called for node in exponentials)
        own = (node for node in nodes if isinstance(node, t.Sum) or t.name_of(node) not in ("", "exp"))
        self.written = {t.unordered(node): node for node in own}
        self.shapes = {(type(node), len(node.parts)) for node in self.written.values()}

    def applied(self, node: Node) -> Node:
        if (type(node), len(node.parts)) in self.shapes and (written := self.written.get(t.unordered(node))):
            return written
        node = t.map_children(node, self.applied)
        is_exponential = isinstance(node, t.Power) and node.base == t.E
        return t.with_name(node, "exp") if is_exponential and self.writes_exp else node

    def throughout(self, thing: Shown) -> Shown:
        """A step, a line or a phrase, with all the maths in it written this way."""
        return cast(Shown, self._within(thing))

    def _within(self, thing: object) -> object:
        each = self._within
        match thing:
            case str() | None:
                return thing
            case Phrase():
                return replace(thing, arguments=tuple(map(each, thing.arguments)))
            case Step():
                shown, substeps = tuple(map(self.throughout, thing.shown)), tuple(map(self.throughout, thing.substeps))
                return replace(thing, text=self.throughout(thing.text), shown=shown, substeps=substeps)
            case Chain():
                return replace(thing, members=tuple(map(each, thing.members)))
            case Working():
                return replace(thing, start=each(thing.start), moves=tuple(map(self.throughout, thing.moves)))
            case Move():
                return replace(thing, line=each(thing.line), note=thing.note and self.throughout(thing.note))
            case Table():
                return Table(tuple(map(each, thing.header)), tuple(tuple(map(each, row)) for row in thing.rows))
        return self.applied(tree_of(thing))
