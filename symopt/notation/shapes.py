"""Which variables of a formula with sums, norms or data are vectors, and how long."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import permutations
from typing import TYPE_CHECKING, Any

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.printer import to_text
from symopt.notation.statement import Statement, free_index
from symopt.notation.tree import Node

if TYPE_CHECKING:
    from numpy.typing import NDArray

Shape = tuple[int, ...]

MOST_TERMS = 3_000  # written out, counting each entry of the data that is used


def is_indexed(statement: Statement) -> bool:
    kinds = (t.IndexSum, t.Indexed, t.Norm, t.Transpose)
    trees = (statement.formula, *statement.domain, *statement.assumptions)
    return bool(statement.data) or any(isinstance(node, kinds) for tree in trees for node in t.walk(tree))


def has_vectors(statement: Statement) -> bool:
    return is_indexed(statement) and bool(Shapes.of(statement).last)


def whole_number(node: Node, indices: dict[str, int]) -> int:
    value = t.rational(t.substitute(node, {name: t.number(n) for name, n in indices.items()}))
    if value is None or value.denominator != 1:
        missing = ", ".join(sorted(t.names(node) - set(indices)))
        raise InputError(f"{to_text(node)} must be a whole number" + (f": give {missing} in data" if missing else ""))
    return int(value)


def _ends(run: range, body: Node) -> Sequence[int]:
    """Where a sum's index reaches furthest. A sum inside it may be empty at either end, so then every value counts."""
    if any(isinstance(node, t.IndexSum) for node in t.walk(body)) and len(run) <= MOST_TERMS:
        return run
    return [*run[:1], *run[-1:]]


def _has_two_indices(entry: t.Indexed) -> bool:
    """`w_{ij}` is read as a product of i and j, which nobody means by it."""
    return isinstance(entry.index, t.Product) and sum(isinstance(each, t.Name) for each in entry.index.factors) > 1


def _with_flat_sums(node: Node) -> Node:
    """Brackets among terms change no shape: b is the same in Xw - (y - b) as in Xw - y + b."""
    node = t.map_children(node, _with_flat_sums)
    match node:
        case t.Negative(t.Sum(terms)):
            return t.Sum(tuple(term.of if isinstance(term, t.Negative) else t.Negative(term) for term in terms))
        case t.Sum(terms):
            return t.Sum(tuple(each for term in terms for each in (term.terms if isinstance(term, t.Sum) else [term])))
    return node


@dataclass
class Shapes:
    """Finds which variables are vectors, and how long, from how the formula uses them."""

    statement: Statement
    first: dict[str, int] = field(default_factory=dict)  # a vector variable's lowest index: 1, or 0
    last: dict[str, int] = field(default_factory=dict)
    fixed: dict[str, int] = field(default_factory=dict)  # lengths that the data dictate
    summed: set[str] = field(default_factory=set)  # vectors whose entries a sum runs through

    @classmethod
    def of(cls, statement: Statement) -> Shapes:
        shapes = cls(statement)
        trees = tuple(map(_with_flat_sums, (statement.formula, *statement.domain, *statement.assumptions)))
        formula = trees[0]
        shapes._scan(formula, [{}])
        for condition in trees[1:]:
            if free_index(condition):
                for node in t.walk(condition):
                    if isinstance(node, t.Product):
                        shapes._link(node)
            else:
                shapes._scan(condition, [{}])
        sums = [node for tree in trees for node in shapes._sizing_sums(tree)]
        for node in sums:
            shapes._link(node)
        shapes._lengthen(trees)
        for node in sums:
            shapes._spread(node)
        sizing = trees if "d" in statement.values else [formula]
        for node in (each for tree in sizing for each in t.walk(tree) if isinstance(each, t.Norm | t.Transpose)):
            shapes._size_alone(node)
        for node in sums:
            shapes._spread(node)
        for node in (each for tree in trees for each in t.walk(tree)):
            shapes._check_transposes(node)
            shapes._check_residual(node)
            shapes._check_norm_of_number(node)
        for node in sums:
            shapes._check_products(node)
        for name, length in shapes.fixed.items():
            if shapes.first.setdefault(name, 1) != 1 or shapes.last.get(name, 0) > length:
                raise InputError(
                    f"shape mismatch: the data give {name} {length} entries, but an index goes beyond them"
                )
            shapes.last[name] = length
        return shapes

    def length(self, name: str) -> int:
        return self.last[name] - self.first[name] + 1

    def places(self, condition: Node) -> range:
        """The values of its free index."""
        found = set()
        for name in {node.name for node in t.walk(condition) if isinstance(node, t.Indexed)}:
            if name in self.last:
                found.add(range(self.first[name], self.last[name] + 1))
            elif (array := self.array(name)) is not None:
                found.add(range(1, len(array) + 1))
            else:
                raise InputError(f"nothing says how long {name} is in {to_text(condition)}")
        if len(found) > 1:
            raise InputError(f"shape mismatch in {to_text(condition)}: its index runs through different entries")
        return found.pop()

    def array(self, name: str) -> NDArray[Any] | None:
        """The data that a name stands for: `x_i` is row i of X when there is no x."""
        data: Mapping[str, NDArray[Any]] = self.statement.data
        return data.get(name, data.get(name.upper()) if name not in self.statement.variables else None)

    def entry(self, node: Node) -> t.Indexed | None:
        """`x_i`, and `x_1` too when x is an array or a vector variable."""
        if isinstance(node, t.Name) and node.name not in (*self.statement.variables, *self.statement.data):
            stem, _, index = node.name.partition("_")
            if index.isdigit() and (stem in self.statement.variables or self.array(stem) is not None):
                return t.Indexed(stem, t.number(int(index)))
        return node if isinstance(node, t.Indexed) else None

    def _scan(self, node: Node, corners: list[dict[str, int]]) -> None:
        if isinstance(node, t.IndexSum):
            runs = [(c, range(whole_number(node.first, c), whole_number(node.last, c) + 1)) for c in corners]
            if ends := [{**c, node.index: n} for c, run in runs for n in _ends(run, node.body)]:
                self._scan(node.body, ends)
        elif entry := self.entry(node):
            if _has_two_indices(entry):
                raise InputError(
                    f"{to_text(entry)} has two indices, and an entry takes one: use a vector for each row, or a product"
                )
            if t.names(entry.index):
                self.summed.add(entry.name)
            self._reach(entry, [whole_number(entry.index, corner) for corner in corners])
        else:
            for child in t.children(node):
                self._scan(child, corners)
            if isinstance(node, t.Product):
                self._link(node)

    def _lengthen(self, trees: tuple[Node, ...]) -> None:
        """A single entry, as in ‖w‖ + w_1, does not say where a vector ends. Then d does."""
        if "d" not in self.statement.values:
            return
        around = (node for tree in trees for node in t.walk(tree) if isinstance(node, t.Norm | t.Transpose))
        whole = {part.name for node in around for part in t.walk(node) if isinstance(part, t.Name)}
        sizes = {t.rational(value) for value in self.statement.values.values()}
        for name in sorted((whole & self.last.keys()) - self.fixed.keys()):
            last = self.first[name] + whole_number(self.statement.values["d"], {}) - 1
            if name not in self.summed:
                self.last[name] = max(self.last[name], last)
            elif self.last[name] < last and self.length(name) not in sizes:
                raise InputError(
                    f"it is not clear whether {name} ends with its sum, at {name}_{self.last[name]}, or has d entries: "
                    "write its norms and products as sums too"
                )

    def _size_alone(self, node: Node) -> None:
        """A variable in a norm is a vector. Where nothing else gives its length, d does."""
        names = t.names(node)
        own = sorted(names.intersection(self.statement.variables))
        is_sized = any(name in self.last or name in self.fixed or self.array(name) is not None for name in names)
        if is_sized or not own or any(map(self.entry, t.walk(node))):
            return
        if "d" not in self.statement.values:
            raise InputError(f"nothing says how long {own[0]} is in {to_text(node)}: give its length as d in data")
        for product in (each for each in t.walk(node) if isinstance(each, t.Product | t.Quotient)):
            varying = [part for part in t.children(product) if self._variables(part)]
            if varying[1:] and len(self._variables(product)) > 1 and not isinstance(varying[0], t.Transpose):
                raise InputError(f"it is not clear which variable in {to_text(product)} is a vector: write a sum")
        self.fixed |= dict.fromkeys(own, whole_number(self.statement.values["d"], {}))

    def _reach(self, entry: t.Indexed, places: list[int]) -> None:
        name, array = entry.name, self.array(entry.name)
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

    def _shape(self, node: Node) -> Shape:
        """As far as it is known: a variable that has no length yet counts as a number."""
        if self.entry(node):
            return self._data_shape(node)
        match node:
            case t.Name(name) if name in self.fixed or name in self.last:
                return (self.fixed.get(name) or self.length(name),)
            case t.Name():
                return self._data_shape(node)
            case t.Norm() | t.Call("abs", (t.Call("abs"),)):
                return ()
            case t.Transpose(of):
                return self._shape(of)[::-1]
            case t.Product(factors):
                return reduce(lambda a, b: a[:-1] + b[1:] if a and b else a + b, map(self._shape, factors))
        return max(map(self._shape, t.children(node)), key=len, default=())

    def _variables(self, node: Node) -> set[str]:
        """Those that stand outside every norm, whole or by an entry."""
        if isinstance(node, t.Norm):
            return set()
        if named := self.entry(node) or (node if isinstance(node, t.Name) else None):
            return {named.name}.intersection(self.statement.variables)
        return set().union(*map(self._variables, t.children(node)))

    def _has_data(self, node: Node) -> bool:
        return any(self._data_shape(each) or self.entry(each) for each in t.walk(node))

    def _is_model(self, term: Node) -> bool:
        """It holds a product of data and a variable, and either it or that variable is a vector."""
        products = (node for node in t.walk(term) if isinstance(node, t.Product | t.Quotient))
        pairs = (pair for node in products for pair in permutations(t.children(node), 2))
        has_vector = len(self._shape(term)) == 1 or not self._variables(term).isdisjoint(self.fixed)
        return has_vector and any(self._has_data(a) and self._variables(b) for a, b in pairs)

    def _sizing_sums(self, node: Node, is_beside_model: bool = False) -> Iterator[Node]:
        """Innermost first. The y - b of (y - b)/2 - Xw is left out: entry by entry, it stands beside a model."""
        parts = t.children(node)
        multiplies_vectors = isinstance(node, t.Product) and sum(bool(self._shape(part)) for part in parts) > 1
        if multiplies_vectors or isinstance(node, t.Norm | t.Transpose) or not self._shape(node):
            is_beside_model = False
        has_model = isinstance(node, t.Sum) and any(map(self._is_model, parts))
        for part in parts:
            yield from self._sizing_sums(part, is_beside_model or has_model)
        if isinstance(node, t.Sum) and not is_beside_model:
            yield node

    def _addends(self, term: Node) -> set[str]:
        """The variables that a term adds, however they are scaled: v and z in (v - z)/2."""
        if len(own := self._variables(term)) < 2:
            return own
        varying = [part for part in t.children(term) if self._variables(part)]
        return set().union(*map(self._addends, varying)) if isinstance(term, t.Sum) or len(varying) == 1 else set()

    def _spread(self, node: Node) -> None:
        """A variable that is added to a vector is one too, except beside a model: b is a number in Xw + b - y."""
        terms = t.children(node)
        vectors = [term for term in terms if len(self._shape(term)) == 1]
        if not vectors or any(map(self._is_model, t.children(node))):
            return
        added = {name for term in terms if not self._shape(term) for name in self._addends(term)}
        for name in added - self.last.keys():
            self.fixed.setdefault(name, self._shape(vectors[0])[0])

    def _check_products(self, node: Node) -> None:
        """In t v - u, one of t and v is a vector, and nothing says which."""
        vectors = [term for term in t.children(node) if len(self._shape(term)) == 1]
        if not vectors or any(map(self._is_model, t.children(node))):
            return
        for term in t.children(node):
            if not self._shape(term) and self._variables(term) - self.last.keys() - self.fixed.keys():
                raise InputError(f"it is not clear which variable in {to_text(term)} is a vector: write a sum")

    def _check_residual(self, node: Node) -> None:
        """With no data to fit, the z of ‖Xw - z‖ may be an intercept or the target."""
        if not isinstance(node, t.Norm) or not isinstance(node.of, t.Sum) or not self._shape(node.of):
            return
        terms = node.of.terms
        if not any(map(self._is_model, terms)) or any(
            self._shape(term) and not self._variables(term) for term in terms
        ):
            return
        added = {name for term in terms if not self._shape(term) for name in self._addends(term)}
        if name := min(added - self.last.keys() - self.fixed.keys(), default=None):
            raise InputError(
                f"it is not clear whether {name} is a vector in {to_text(node)}: "
                f"write a sum, with {name}_i for a vector or {name} for one number"
            )

    def _check_norm_of_number(self, node: Node) -> None:
        """Among vectors, a variable in a norm may be meant as one too, unless it is a model's intercept."""
        vectors = self.last.keys() | self.fixed.keys()
        if not isinstance(node, t.Norm) or self._shape(node.of) or not (vectors or "d" in self.statement.values):
            return
        products = (each for each in t.walk(node.of) if isinstance(each, t.Product))
        if any(self._variables(each) & vectors and self._has_data(each) for each in products):
            return
        if name := min(self._variables(node.of) - vectors, default=None):
            raise InputError(
                f"it is not clear whether {name} is a vector in {to_text(node)}: "
                f"write a sum over {name}_i for a vector, or single bars for one number"
            )

    def _check_transposes(self, node: Node) -> None:
        """Read entry by entry, 1^T w and 1/w^T w are not what anyone means by them."""
        if isinstance(node, t.Transpose) and not self._variables(node) and not self._has_data(node):
            raise InputError(
                f"{to_text(node.of)} is a number in {to_text(node)}: give the vector in data, or write a sum"
            )
        if isinstance(node, t.Quotient) and isinstance(t.children(node)[1], t.Transpose):
            raise InputError(f"{to_text(node)} divides by a transposed vector: put the whole denominator in brackets")

    def _data_shape(self, node: Node) -> Shape:
        """Empty for what is not an array of the data."""
        if isinstance(node, t.Negative):
            return self._data_shape(node.of)
        if isinstance(node, t.Transpose):
            return self._data_shape(node.of)[::-1]
        if entry := self.entry(node):
            return getattr(self.array(entry.name), "shape", ())[1:]
        return getattr(self.statement.data.get(node.name), "shape", ()) if isinstance(node, t.Name) else ()

    def _link_bracket(self, left: Node, right: Node) -> None:
        """What transposed data multiply is a vector, as in a^T (w - 1) and a^T exp(w)."""
        shape = self._data_shape(left) if isinstance(left, t.Transpose) else ()
        if not shape or self._shape(right) or any(map(self.entry, t.walk(right))):
            return
        if len(own := self._variables(right)) > 1 and not self._addends(right):
            raise InputError(f"it is not clear which variable in {to_text(right)} is a vector: write a sum")
        for name in own:
            self.fixed.setdefault(name, shape[-1])

    def _link(self, node: Node) -> None:
        """A variable that multiplies data, or is added to them, is a vector of the matching length."""
        parts = t.children(node)
        if isinstance(node, t.Product):
            self._link_bracket(*parts[-2:])
        for left, right in zip(parts, parts[1:], strict=False):
            for variable, other, axis in ((right, left, -1), (left, right, 0)):
                bare = variable.of if isinstance(variable, t.Transpose | t.Negative) else variable
                is_data = isinstance(node, t.Product) and not self._variables(other)
                shape = self._shape(other) if is_data else self._data_shape(other)
                if not (shape and isinstance(bare, t.Name) and bare.name in self.statement.variables):
                    continue
                # In Xw + b - y, b is one number that is added to every entry.
                is_alone = len(t.names(node) & set(self.statement.variables)) == 1
                # Vectors are columns, so the t of t A u is a number.
                is_multiplied = isinstance(left, t.Transpose) or (len(shape) == 2 and variable is right)
                is_inner = is_alone if isinstance(node, t.Sum) else is_multiplied
                if is_inner and self.fixed.setdefault(bare.name, shape[axis]) != shape[axis]:
                    raise InputError(
                        f"shape mismatch in {to_text(node)}: "
                        f"{bare.name} would need both {self.fixed[bare.name]} and {shape[axis]} entries"
                    )
