"""An answer in the names of an exercise's data, such as `2X^T(Xw - y)`, is read as its entries."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.caching import cached_property
from symopt.evidence import Unreadable, Unsettled
from symopt.grading.answers import Misshapen
from symopt.grading.reading import values
from symopt.notation import letting
from symopt.notation import tree as t
from symopt.notation.input_limits import check_size
from symopt.notation.matrices.dimensions import Dimensions, Misfit, Shape
from symopt.notation.matrices.spelling import with_matrices
from symopt.notation.names import Vocabulary, vocabulary
from symopt.notation.reader import read
from symopt.notation.shapes import Shapes
from symopt.notation.statement import Statement
from symopt.notation.tree import Node
from symopt.reals.instances import exact_data
from symopt.reals.matrix_entries import WrittenOut
from symopt.reals.matrix_values import Grid, Instance, entries


def misshapen(error: Misfit) -> Misshapen:
    """A word that starts the sentence takes a capital, and a name does not."""
    text = str(error)
    return Misshapen("the #1" if text.startswith("the ") else "#1", text.removeprefix("the "), code="shape")


@dataclass(frozen=True, eq=False)
class DataNames:
    statement: Statement
    names: frozenset[str]  # the coordinates and the parameters

    @cached_property
    def _vectors(self) -> dict[str, Grid]:
        shapes = Shapes.of(self.statement)
        lengths = {name: last for name, last in shapes.last.items() if shapes.first[name] == 1}
        return {name: [[t.Name(f"{name}_{n + 1}")] for n in range(length)] for name, length in lengths.items()}

    @cached_property
    def _dimensions(self) -> Dimensions:
        shapes = {name: Shape(*array.shape) for name, array in self.statement.data.items()}
        shapes |= {name: Shape(len(grid)) for name, grid in self._vectors.items()}
        return Dimensions({name: Shape() for name in self.names} | shapes)

    @cached_property
    def _instance(self) -> WrittenOut:
        letters = {name: [[t.Name(name)]] for name in self.names}
        return WrittenOut.of(Instance({}, exact_data(self.statement.data)), letters | self._vectors)

    @cached_property
    def _words(self) -> Vocabulary:
        known = vocabulary(*self._dimensions.shapes, *self.statement.values)
        return letting.with_let(with_matrices(known, self.statement.data), self.statement.let)

    def tree_of(self, text: str) -> Node | None:
        """None if no value in the text is given by an array's name."""
        try:
            tree = letting.put_in(read(text, self._words), self.statement.let)
        except Unreadable:
            return None
        parts = values.items(values.lines(tree)[-1], (",", ";", "and"))
        if not any(self._uses_arrays(values.last_member(each)) for each in parts):
            return None
        return t.Joined(tuple(parts), ",") if parts[1:] else parts[0]

    def _uses_arrays(self, node: Node) -> bool:
        """A vector that is typed entry by entry is read as ever."""
        if any(isinstance(each, t.Group | t.Matrix | t.Relation | t.Joined) for each in t.walk(node)):
            return False
        stems = {self._dimensions.array(name.partition("_")[0]) for name in t.names(node) - self.names}
        return not stems.isdisjoint((*self.statement.data, *self._vectors))

    def written_out(self, node: Node) -> Node:
        if isinstance(node, t.Joined):
            return t.map_children(node, self.written_out)
        if isinstance(node, t.Relation):
            label, value = node.members[0], self.written_out(node.members[-1])
            return t.Relation((label, value), ("=",)) if isinstance(label, t.Label | t.Name) else value
        if not self._uses_arrays(node):
            return node
        try:
            grid = self._instance.value(self._checked(t.substitute(node, self.statement.values)))
        except Misfit as error:
            raise misshapen(error) from None
        except ArithmeticError:
            raise Misshapen("#1 has no value for these data", node) from None
        found = t.Matrix(tuple(entries(grid)), len(grid[0])) if entries(grid)[1:] else grid[0][0]
        check_size(found)
        return found

    def _checked(self, node: Node) -> Node:
        checked, known = self._dimensions.checked(node), self._instance.values.keys()
        loose = {*map(self._dimensions.array, t.names(checked))} - known
        bare = {each.name for each in t.walk(checked) if isinstance(each, t.Name) and each.name.upper() in known}
        if strays := loose | (bare & t.names(checked)) - known:
            raise Unsettled("nothing says what #1 is", t.Name(min(strays)))
        if any(isinstance(each, t.Identity | t.Ones) and each.size is None for each in t.walk(checked)):
            raise Unsettled("nothing says how large its identity or its vector of ones is")
        return checked
