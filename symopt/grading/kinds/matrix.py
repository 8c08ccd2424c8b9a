"""A vector, the coordinates of one point, or a matrix."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symopt.evidence import Phrase, Refuted, say
from symopt.grading import diagnosis
from symopt.grading.answers import (
    Value,
    Wrong,
)
from symopt.grading.comparing import formulas
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.written import Written
from symopt.grading.questions import Question
from symopt.grading.reading import (
    alternatives,
    endings,
    entries,
    labels,
    maths,
    own_function,
    spellings,
    values,
    vectors,
)
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.filling import neat
from symopt.notation.tree import Node
from symopt.reals.compare.equality import IDENTICAL, Comparison, Equal

_AS_IN_R = spellings.table((r"^([^=]*=)?\s*c\((?=[^()]*,|.*,.*\)\s*$)", r"\1("))  # c(1, 2)
_IN_A_MATRIX = spellings.table(
    (r"^([^=]*=)?\s*((?:\[[^][]+\]\s*){2,})$", lambda found: f"[{re.sub('] *(?=.)', '],', found[2].strip())}]"),
    (r"^([^=]*=)?([^][=]+[;\n][^][=]+)$", lambda found: "[" + found[2].strip().replace("\n", ";") + "]"),
)
_IN_A_VECTOR = spellings.table((r"e_?\{?([123])\}?", lambda found: " " + "ijk"[int(found[1]) - 1]))  # unit vectors
MOST_PERMUTED = 4  # entries


@dataclass(frozen=True)
class _Grid(AnswerKind):
    def respelt(self, text: str, question: Question) -> str:
        text = super().respelt(text, question)
        return text if "c" in question.names else spellings.applied(_AS_IN_R, text)

    def of_tree(self, tree: Node, question: Question) -> Iterator[Reading]:
        yield maths.reading(tree, question)
        others = itertools.chain(alternatives.of_a_value(tree, question), self._rearranged(tree, question))
        yield from (maths.reading(other, question) for other in others)

    def _rearranged(self, tree: Node, question: Question) -> Iterator[Node]:
        """Two coordinates whose labels do not say which is which."""
        parts = alternatives.last_parts(tree)
        is_pair = len(parts) == 2 and all(isinstance(part, t.Relation) for part in parts)
        if is_pair and not values.are_named(parts, question.variables):
            yield t.Group(tuple(map(values.last_member, parts[::-1])), "()")

    def value_of(self, tree: Node, question: Question) -> Value:
        grid = self._entries(_braces_as_brackets(endings.checked(tree, question)), question)
        return own_function.put_in(vectors.of_formulas(grid), question)

    def _entries(self, node: Node, question: Question) -> t.Matrix:
        return vectors.gathered(vectors.parts(node, question), question)

    def caveat(self, tree: Node, question: Question) -> Phrase | None:
        return labels.misnomer(labels.other_quantity(tree, question))

    def compare(self, answer: t.Matrix, expected: t.Matrix, key: Key, explain: bool) -> Comparison:
        if (len(answer.entries), answer.columns) != (len(expected.entries), expected.columns):
            sizes = say("it has #1, and should have #2", _size(answer), _size(expected))
            return Wrong(witness=sizes, hint=say("it has the wrong number of entries"))
        found = [formulas.compare(a, b, key, explain) for a, b in zip(answer.entries, expected.entries, strict=True)]
        if wrong := [(n, each) for n, each in enumerate(found) if isinstance(each, Refuted)]:
            n, fault = min(wrong, key=lambda pair: isinstance(pair[1], Wrong))  # an error before a rounding
            row, column = divmod(n, answer.columns)
            place = f"entry {n + 1}" if answer.columns == 1 else f"row {row + 1}, column {column + 1}"
            witness = say("in #1, #2", place, fault.witness)
            if isinstance(fault, Wrong):
                return replace(fault, witness=witness)
            return Wrong(witness=witness, hint=say("check #1", place))
        return min(found, key=lambda each: (isinstance(each, Equal), each is IDENTICAL))  # the weakest

    def mistakes(self, answer: t.Matrix, expected: t.Matrix) -> Iterator[Mistake]:
        own = expected.entries
        is_short = expected.columns == 1 and len(own) <= MOST_PERMUTED
        orders = itertools.permutations(own) if is_short else [own[::-1]]
        yield from (diagnosis.out_of_order(replace(expected, entries=order)) for order in orders if order != own)
        yield from diagnosis.wrong_factor(answer, expected)

    @classmethod
    def key_for(cls, written: Written) -> Key:
        key = super().key_for(written)
        assert isinstance(key.value, t.Matrix)
        return replace(key, question=replace(key.question, kind=cls._sized(key.value)))

    @classmethod
    def _sized(cls, value: t.Matrix) -> _Grid:
        return cls(len(value.rows)) if value.columns == 1 else MatrixAnswer._sized(value)


@dataclass(frozen=True)
class PointAnswer(_Grid):
    names = ("point",)
    is_constant = True

    def respelt(self, text: str, question: Question) -> str:
        return spellings.with_origin(super().respelt(text, question), self.dimension)


@dataclass(frozen=True)
class VectorAnswer(_Grid):
    names = ("vector",)

    def rewrites(self, question: Question) -> list[spellings.Rewrite]:
        return super().rewrites(question) + _IN_A_VECTOR

    def _entries(self, node: Node, question: Question) -> t.Matrix:
        parts = vectors.parts(node, question)
        components = len(parts) == 1 and _by_unit_vectors(values.last_member(parts[0]), question)
        return components or vectors.gathered(parts, question)


@dataclass(frozen=True)
class MatrixAnswer(_Grid):
    names = ("matrix",)
    rows: int = 1
    columns: int = 1

    def rewrites(self, question: Question) -> list[spellings.Rewrite]:
        size = range(self.columns)
        identity = str([[int(row == column) for column in size] for row in size])
        as_identity = spellings.table((r"(?<![A-Za-z\\])I(?:_\{?\d\}?)?(?![A-Za-z])", identity))
        return super().rewrites(question) + _IN_A_MATRIX + as_identity

    def listed(self, text: str, question: Question) -> list[str]:
        return spellings.with_spaces_as_commas(text, self.rows * self.columns)

    def _rearranged(self, tree: Node, question: Question) -> Iterator[Node]:
        """All the entries in one list."""
        value = values.last_member(values.lines(tree)[-1])
        flat = value.items if isinstance(value, t.Group) else values.items(value, (",",))
        if len(flat) == self.rows * self.columns:
            yield t.Matrix(tuple(flat), self.columns)

    def _entries(self, node: Node, question: Question) -> t.Matrix:
        every = values.items(node)
        if every[1:] and all(values.is_chain(each) and not values.grid(values.last_member(each)) for each in every):
            return entries.by_labels(every, question, self.rows, self.columns)
        return vectors.gathered(vectors.parts(node, question, has_rows=True), question)

    @classmethod
    def _sized(cls, value: t.Matrix) -> _Grid:
        return cls(rows=len(value.rows), columns=value.columns)


def _size(grid: t.Matrix) -> str:
    if grid.columns > 1:
        return f"{len(grid.rows)} rows of {grid.columns}"
    return "one entry" if len(grid.entries) == 1 else f"{len(grid.entries)} entries"


def _braces_as_brackets(node: Node) -> Node:
    """Mathematica's `{{2, 1}, {1, 6}}`."""
    if not isinstance(node, t.Group | t.Joined | t.Relation):
        return node
    inner = t.map_children(node, _braces_as_brackets)
    return (
        t.Group(inner.items, "[]") if isinstance(inner, t.Group) and inner.brackets == "{}" and inner.items else inner
    )


def _by_unit_vectors(node: Node, question: Question) -> t.Matrix | None:
    """`2x i + 3y j`, where each term has one of the unit vectors as a factor."""
    size = question.kind.dimension
    units = set("ijk"[:size]) - question.names

    def has_one_unit(each: Node) -> bool:
        holding = [child for child in t.children(each) if t.names(child) & units]
        if isinstance(each, t.Product | t.Negative | t.Quotient):
            return len(holding) == 1 and has_one_unit(holding[0]) and holding[0] is not getattr(each, "bottom", None)
        return all(map(has_one_unit, each.terms)) if isinstance(each, t.Sum) else each in [*map(t.Name, units)]

    if len(units) != size or size < 2 or not has_one_unit(node):
        return None

    def component(each: Node, unit: Node) -> Node | None:
        if unit not in t.walk(each):
            return None
        if isinstance(each, t.Sum):
            return t.total([own for term in each.terms if (own := component(term, unit))])
        return t.ONE if each == unit else neat(t.map_children(each, lambda child: component(child, unit) or child))

    return t.Matrix(tuple(component(node, t.Name(unit)) or t.ZERO for unit in sorted(units)), 1)
