"""Which variables of a formula with sums, norms or data are vectors, and how long.

The author may say so in `shapes`. Otherwise every choice is tried, and exactly one must be sound matrix algebra.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.entries import free_index
from symopt.notation.printer import to_text
from symopt.notation.shape_check import DECLARE, ShapeCheck, Size, beside_models
from symopt.notation.statement import Statement
from symopt.notation.tree import Node

MOST_TERMS = 3_000  # written out, counting each entry of the data that is used
MOST_UNDECLARED = 10  # variables that may be vectors or numbers


def is_indexed(statement: Statement) -> bool:
    has_arrays = statement.data or any(statement.shapes.values())
    return bool(has_arrays) or any(isinstance(node, t.INDEXING) for node in _nodes(statement))


def has_vectors(statement: Statement) -> bool:
    return is_indexed(statement) and bool(Shapes.of(statement).last)


def whole_number(node: Node, indices: dict[str, int]) -> int:
    value = t.rational(t.substitute(node, {name: t.number(n) for name, n in indices.items()}))
    if value is None or value.denominator != 1:
        missing = ", ".join(sorted(t.names(node) - set(indices)))
        raise InputError(f"{to_text(node)} must be a whole number" + (f": give {missing} in data" if missing else ""))
    return int(value)


def _nodes(statement: Statement) -> list[Node]:
    return [node for tree in statement.trees for node in t.walk(tree)]


def _ends(run: range, body: Node) -> Sequence[int]:
    """Where a sum's index reaches furthest. A sum inside it may be empty at either end, so then every value counts."""
    if any(isinstance(node, t.IndexSum) for node in t.walk(body)) and len(run) <= MOST_TERMS:
        return run
    return [*run[:1], *run[-1:]]


def _has_two_indices(entry: t.Indexed) -> bool:
    """`w_{ij}` and `w_{1j}` are read as products, which nobody means by them."""
    factors = entry.index.factors if isinstance(entry.index, t.Product) else ()
    return t.ONE in factors or sum(isinstance(each, t.Name) for each in factors) > 1


def _declared_lengths(statement: Statement) -> dict[str, int]:
    lengths = {}
    for name, given in statement.shapes.items():
        sizes = tuple(whole_number(size, {}) for size in given)
        if name in statement.data:
            if sizes != (own := statement.data[name].shape):
                raise InputError(f"shape mismatch: shapes gives {name} {list(sizes)}, and data gives it {list(own)}")
        elif sizes and name not in statement.variables:
            raise InputError(f"{name} needs values: give it in data, or name it as a variable")
        elif sizes[1:] or min(sizes, default=1) < 1:
            raise InputError(f"shapes: give {name} one length, of 1 or more")
        elif sizes:
            lengths[name] = sizes[0]
    return lengths


def _equal_sizes(name: str, check: ShapeCheck) -> dict[Size, Node]:
    """All that this vector's length must equal, each with a place that says so."""
    found: dict[Size, Node] = {name: t.Name(name)}
    pending = [name]
    for own in pending:  # grows as it goes
        for a, b, node in check.links:
            other = b if a == own else a
            if own in (a, b) and other not in found:
                found[other] = node
                if isinstance(other, str):
                    pending.append(other)
    return found


@dataclass
class Shapes:
    statement: Statement
    first: dict[str, int] = field(default_factory=dict)  # a vector variable's lowest index: 1, or 0
    last: dict[str, int] = field(default_factory=dict)
    summed: set[str] = field(default_factory=set)  # vectors whose entries a sum runs through
    summed_from_0: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, statement: Statement) -> Shapes:
        shapes, declared = cls(statement), _declared_lengths(statement)
        shapes._scan(statement.formula, [{}])
        for condition in statement.trees[1:]:
            if not free_index(condition):
                shapes._scan(condition, [{}])
        check = shapes._only_reading(frozenset(declared))
        lengths = {name: shapes._length_in(check, name, declared) for name in sorted(check.vectors)}
        if check.doubt:
            raise InputError(check.doubt)
        for a, b, node in check.links:
            left, right = (lengths[size] if isinstance(size, str) else size for size in (a, b))
            if left != right:
                raise InputError(f"shape mismatch in {to_text(node)}: {left} entries meet {right}")
        for name, length in lengths.items():
            is_used_whole = name in check.measured or len(_equal_sizes(name, check)) > 1
            if shapes.first.get(name) == 0 and is_used_whole and name not in shapes.summed_from_0:
                raise InputError(f"{name}_0 is not an entry of {name}, which counts from 1: name it as a variable too")
            last = shapes.first.setdefault(name, 1) + length - 1
            if shapes.last.get(name, last) > last:
                raise InputError(f"shape mismatch: {name} has {length} entries, but an index goes beyond them")
            shapes.last[name] = last
            shapes._check_names(name)
        return shapes

    def length(self, name: str) -> int:
        return self.last[name] - self.first[name] + 1

    def places(self, condition: Node) -> range:
        """The values of its free index."""
        found = set()
        for name in {node.name for node in t.walk(condition) if isinstance(node, t.Indexed)}:
            if name in self.last:
                found.add(range(self.first[name], self.last[name] + 1))
            elif (array := self.statement.array(name)) is not None:
                found.add(range(1, len(array) + 1))
            else:
                raise InputError(f"nothing says how long {name} is in {to_text(condition)}")
        if len(found) > 1:
            raise InputError(f"shape mismatch in {to_text(condition)}: its index runs through different entries")
        return found.pop()

    def _check_names(self, name: str) -> None:
        """Where an index runs through a variable, the x_1 that it reaches must mean nothing else."""
        statement = self.statement
        entries = [each for each in map(statement.entry, _nodes(statement)) if each and each.name == name]
        given = [each.partition("_") for each in (*statement.values, *statement.data)]
        numbers = [int(index) for stem, _, index in given if stem == name and index.isdigit()]
        for n in numbers:
            is_number = f"{name}_{n}" in statement.values
            if (name in self.summed or (is_number and n > 0)) and self.first[name] <= n <= self.last[name]:
                raise InputError(
                    f"{name}_{n} is both a given value and an entry of the variable {name}: "
                    "fix an entry in the domain, or give the values as one list with another name"
                )
        is_unused = all(name.upper() not in t.names(tree) for tree in statement.trees)
        if entries and name.upper() in statement.data and is_unused:
            raise InputError(
                f"{to_text(entries[0])} may be an entry of {name} or a row of {name.upper()}: rename one of them"
            )

    def _scan(self, node: Node, corners: list[dict[str, int]]) -> None:
        """Notes how far the indices reach."""
        if isinstance(node, t.IndexSum):
            runs = [(c, range(whole_number(node.first, c), whole_number(node.last, c) + 1)) for c in corners]
            if ends := [{**c, node.index: n} for c, run in runs for n in _ends(run, node.body)]:
                self._scan(node.body, ends)
        elif entry := self.statement.entry(node):
            if _has_two_indices(entry):
                raise InputError(
                    f"{to_text(entry)} has two indices, and an entry takes one: use a vector for each row, or a product"
                )
            if loose := min(t.names(entry.index) - corners[0].keys(), default=None):
                raise InputError(
                    f"nothing gives {loose} a value in {to_text(entry)}: give it in data, or use another name. "
                    "A condition for every entry has the one index i, j or k, as in w_i >= 0"
                )
            places = [whole_number(entry.index, corner) for corner in corners]
            if t.names(entry.index):
                self.summed.add(entry.name)
                if 0 in places:
                    self.summed_from_0.add(entry.name)
            self._reach(entry, places)
        else:
            for child in node.parts:
                self._scan(child, corners)

    def _reach(self, entry: t.Indexed, places: list[int]) -> None:
        name, array = entry.name, self.statement.array(entry.name)
        if name in self.statement.variables and min(places) >= 0:
            self.first[name] = min(self.first.get(name, 1), *places)
            self.last[name] = max(self.last.get(name, 0), *places)
        elif name not in self.statement.variables and array is None:
            raise InputError(f"{to_text(entry)} needs values: give {name} in data, or name it as a variable")
        elif array is None or min(places) < 1 or max(places) > len(array):
            has = "starts at 0 or 1" if array is None else f"has entries 1 to {len(array)}"
            raise InputError(
                f"shape mismatch: the index of {to_text(entry)} runs from {min(places)} to {max(places)}, "
                f"but {name} {has}"
            )

    def _undeclared(self, known: frozenset[str]) -> list[str]:
        """The variables that may be vectors or numbers."""
        statement, nodes = self.statement, _nodes(self.statement)
        whole = {node.name for node in nodes if isinstance(node, t.Name)}
        has_rows = any(array.ndim == 2 for array in statement.data.values())
        has_norms = any(isinstance(node, t.Transpose | t.Norm) for node in nodes)
        if statement.shapes or not (has_rows or has_norms or whole & {*known, *statement.data}):
            return []
        if len(names := [name for name in statement.variables if name in whole - known]) > MOST_UNDECLARED:
            raise InputError(f"with over {MOST_UNDECLARED} variables, say which are vectors. {DECLARE}")
        return names

    def _only_reading(self, declared: frozenset[str]) -> ShapeCheck:
        """Lengths play no part in the choice, so that a slip in the data cannot turn a vector into a number."""
        statement = self.statement
        indexed = {each.name for each in map(statement.entry, _nodes(statement)) if each} & {*statement.variables}
        if number := min((name for name in indexed if statement.shapes.get(name) == ()), default=None):
            raise InputError(f"shape mismatch: shapes makes {number} one number, but it has an index")
        intercepts = {each for tree in statement.trees for each in beside_models(tree, statement)}
        names, sound, faults = self._undeclared(declared | indexed), [], []
        for chosen in (each for count in range(len(names) + 1) for each in combinations(names, count)):
            check = ShapeCheck(statement, declared.union(indexed, chosen), intercepts)
            try:
                check.run()
            except InputError as error:
                faults.append((check.passed, len(chosen), str(error)))
                continue
            if all(self._has_grounds(check, name, indexed) for name in chosen):
                sound.append(check)
        if not sound:
            raise InputError(max(faults)[-1])
        return self._with_intercepts(sound)

    def _has_grounds(self, check: ShapeCheck, name: str, indexed: set[str]) -> bool:
        """Whether anything ties it to a vector. Nothing does in s >= 0, though s could be one there."""
        return any(isinstance(size, int) or size in check.measured | indexed for size in _equal_sizes(name, check))

    def _with_intercepts(self, sound: list[ShapeCheck]) -> ShapeCheck:
        """The one convention: the b of ‖Xw + b - y‖ is a number wherever it can be."""
        fitted = beside_models(self.statement.formula, self.statement, with_target=True)
        everywhere = frozenset.intersection(*(check.vectors for check in sound))
        numbers = {each.name for each in fitted if isinstance(each, t.Name)} - everywhere
        first, *others = [check for check in sound if check.vectors.isdisjoint(numbers)] or sound
        if others:
            name = min(first.vectors ^ others[0].vectors)
            raise InputError(f"it is not clear whether {name} is a vector or one number. {DECLARE}")
        return first

    def _length_in(self, check: ShapeCheck, name: str, declared: dict[str, int]) -> int:
        """By `shapes` or the data; else by a sum over its entries; else d."""
        sizes = _equal_sizes(name, check)
        vectors = {size for size in sizes if isinstance(size, str)}
        fixed = [declared.get(size) if isinstance(size, str) else size for size in sizes]
        if length := next(filter(None, fixed), None):
            return length
        reached = max((self.length(each) for each in vectors & self.last.keys()), default=0)
        d = t.rational(self.statement.values["d"]) if "d" in self.statement.values else None
        if reached and (vectors.isdisjoint(check.measured) or not vectors.isdisjoint(self.summed)):
            if d not in (None, reached):
                raise InputError(f"it is not clear whether {name} has {reached} entries, or d. {DECLARE}")
            return reached
        if d is None or d < 1 or d.denominator != 1:
            raise InputError(f"nothing says how long {name} is: give its length in shapes, or as d in data")
        return int(d)
