"""From a tree to the set of points that it gives: lists, intervals, inequalities, families and equations."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

from symopt.evidence import Unsettled
from symopt.grading import numbers
from symopt.grading.keys import Coordinates, Key, Misshapen, Places, Progression, Range, Shape, union
from symopt.grading.reading import values
from symopt.grading.reading.counters import DOTS, MOST_LISTED, Notes
from symopt.grading.reading.inequalities import EVERYTHING, checked, solved
from symopt.grading.reading.values import is_chain, last_member
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.tree import Node
from symopt.reals import domains

REALS, INTEGERS = t.Word("reals"), t.Word("integers")
_MARKS_OF_A_DERIVATIVE = ("'", "′", "prime", "/d", "/∂", "frac", "nabla", "∇")


@dataclass(frozen=True)
class PlaceReader:
    key: Key
    dimension: int
    linked_signs: bool = True
    brackets_list: bool = False  # whether [1, 2] is two points
    and_is_or: bool = False
    keeps_lines: bool = False  # whether each line adds to the set
    notes: Notes = field(default_factory=lambda: Notes(set()))

    @property
    def _x(self) -> Node:
        return t.Name(self.key.variables[0] if self.key.variables else "x")

    def _is_unknown(self, node: Node) -> bool:
        """Whether it names the quantity asked for: a variable, or a new name such as `x_1` or `w*`."""
        if isinstance(node, t.Label):
            return not any(mark in node.text for mark in _MARKS_OF_A_DERIVATIVE)
        return isinstance(node, t.Name) and (node.name in self.key.variables or node.name not in self.key.names)

    def _is_solved(self, node: Node) -> bool:
        """False for an equation that is still working, such as 4w - 10 = 0, c'(w) = 0 or y = x."""
        if isinstance(node, t.Joined):
            return all(map(self._is_solved, node.items))
        if not is_chain(node):
            return True
        first, *_, last = t.children(node)
        if isinstance(first, t.Group) or (not t.names(node) and not isinstance(first, t.Label) and first != last):
            return True
        value = last if self._is_unknown(first) else first if self._is_unknown(last) else None
        return value is not None and t.names(value).isdisjoint(self.key.variables)

    def read(self, node: Node) -> Places:
        if "R" not in self.key.names:
            node = t.replaced(node, t.Name("R"), REALS)
        node = _with_counter(node, t.Name(unused("k n m", t.names(node) | self.key.names)))
        notes = Notes({name for each in t.walk(node) for name in _letters_in_values(each)} - self.key.names)
        found = replace(self, notes=notes)._places(self._without_working(notes.removed(node)))
        if found.ranges and self.key.places.period and any(n.members[-1] != t.Word("integers") for n in notes.found):
            raise Unsettled("a bound on the integer of repeating intervals could not be used")
        return union([replace(found, progressions=()), *map(notes.applied, found.progressions)])

    def _is_criterion(self, node: t.Relation) -> bool:
        """`f'(x) = 0` before points, or `f''(x) > 0` before intervals."""
        signs = (">", ">=") if self.key.places.ranges else ("=",)
        return _is_about_a_derivative(node) and node.signs[-1] in signs and node.members[-1] == t.ZERO

    def _without_working(self, node: Node) -> Node:
        """Each solved equation gives a point, wherever it stands. Of other lines, only the last counts."""
        lines = values.lines(node)
        if not lines:
            raise Unsettled("it has only remarks on letters, and gives no point")
        match lines[-1]:  # f''(x) > 0 for x > 1
            case t.Joined((t.Relation() as reason, *rest), "," | "where") if rest and self._is_criterion(reason):
                return self._without_working(
                    t.Joined((*lines[:-1], t.Joined(tuple(rest), ",") if rest[1:] else rest[0]), "line")
                )
        if self.keeps_lines and all(
            isinstance(line, t.Group) or any(map(self._is_unknown, t.children(line))) for line in lines
        ):
            return t.Joined(lines, "or")
        parts = values.items(node, ("line", ",", ";"))
        is_working = any(_is_inequality(each) for each in t.walk(lines[-1])) or self.key.places.loci
        if is_working or (self.key.places.ranges and not all(isinstance(line, t.Group) for line in lines)):
            return lines[-1]
        kept = [part for part in parts if self._is_solved(part) and not (len(lines) > 1 and _is_inequality(part))]
        if len(kept) == len(parts) or not self._is_solved(parts[-1]):
            return node if len(kept) == len(parts) else lines[-1]
        return t.Joined(tuple(kept), ",")

    def _places(self, node: Node) -> Places:
        match node:
            case t.Joined((only,)):
                return self._places(only)
            case t.Joined((head, condition), "where") if all(map(self._is_unknown, _leading(head))):
                return self._places(condition)

            case t.Joined(parts, "or") if (
                self.dimension > 1 and self.key.places.is_finite and any(map(self._is_lone_coordinate, parts))
            ):
                raise Unsettled("it is not certain which coordinates belong together")
            case t.Joined(parts, "or" | "union"):
                return union(map(self._places, parts))
            case t.Joined((whole, removed), "minus") | t.Sum((t.Word() | t.Group() as whole, t.Negative(removed))) if (
                self.dimension == 1
            ):
                removed = removed if isinstance(removed, t.Group | t.Joined) else t.Group((removed,), "{}")
                if isinstance(removed, t.Group) and removed.brackets == "{}":
                    removed = replace(
                        removed, items=tuple(each for item in removed.items for each in values.sign_choices(item))
                    )
                return solved(
                    checked(domains.relation(self._x, "in", t.Joined((whole, removed), "minus"))), self._x, self.key
                )
            case t.Joined(_, "where" | "minus") | t.Relation(_, (_, _, *_)) if not is_chain(
                node
            ) and not _is_inequality(node):
                raise Unsettled("#1 could not be understood as a set", node)
            case t.Joined():
                return self._listed(values.items(node, (",", "and", ";", "line")), node.by == "and")
            case t.Group(parts, "{}") if (
                DOTS in parts[1:-1] and (run := domains.progression(node)) and run[2] <= MOST_LISTED
            ):
                return Places(tuple((member,) for member in domains.members(node)))
            case t.Group(parts, "{}"):
                return self._listed([inner for part in parts for inner in values.items(part, (",",))], False)
            case t.Relation((_, region), ("in",)):
                return self._places(region)
            case t.Word("reals") if self.dimension == 1:
                return Places(ranges=(EVERYTHING,))
            case t.Product(factors) if any(isinstance(each, t.Group) for each in factors) and all(
                isinstance(each, t.Group) or (self._is_unknown(each) and t.names(each).isdisjoint(self.key.names))
                for each in factors
            ):
                return union(self._places(each) for each in factors if isinstance(each, t.Group))  # P(0, 0) Q(1, 1)
        choices = values.sign_choices(node, self.linked_signs)
        return union(map(self._places, choices)) if len(choices) > 1 else self._single(node)

    def _listed(self, parts: list[Node], says_and: bool) -> Places:
        if len(parts) > 1:  # `x in R` beside a condition says nothing more
            parts = [
                part for part in parts if not (isinstance(part, t.Relation) and part.members[-1] == REALS)
            ] or parts
        if self.dimension > 1:
            return self._points(parts)
        are_conditions = all(isinstance(part, t.Relation) and not is_chain(part) for part in parts)
        if are_conditions and len(parts) > 1 and any(map(_is_inequality, parts)) and not self.and_is_or:
            both = self._inequalities(parts)
            if says_and or both != Places():
                return both
        return union(map(self._places, parts))

    def _points(self, parts: list[Node]) -> Places:
        """Whole points, and coordinates that follow each other."""
        found, run = [], list[Node]()
        for part in parts:
            if (
                isinstance(part, t.Joined | t.Group)
                or values.grid(last_member(values.sign_choices(part)[0]))
                or (not run and self._names_all(part))
            ):
                found.append(self._places(part))
                continue
            run.append(part)
            if len(run) == self.dimension and all(self._is_solved(each) and not _is_inequality(each) for each in run):
                found.append(self._places(t.Group(tuple(values.in_order(run, self.key.variables)), "()")))
                run = []
        if (
            run
            and (found or len(run) > 1)
            and self.key.places.is_finite
            and any(map(self._is_solved, run))
            and any(map(is_chain, parts))
        ):
            raise Unsettled("it is not certain which coordinates belong together")
        return union([*found, self._locus(run)] if run else found)

    def _is_lone_coordinate(self, node: Node) -> bool:
        is_whole = isinstance(node, t.Joined | t.Group) or self._names_all(node)
        return not is_whole and self._is_solved(node) and not values.grid(last_member(values.sign_choices(node)[0]))

    def _names_all(self, node: Node) -> bool:
        wanted = [t.Name(name) for name in self.key.variables]
        return is_chain(node) and bool(wanted) and all(name in t.children(node)[:-1] for name in wanted)

    def _single(self, node: Node) -> Places:
        if _is_inequality(node):
            return self._inequalities([node]) if self.dimension == 1 else self._locus([node])
        if isinstance(node, t.Relation):
            first, last = node.members[0], last_member(node)
            if self.dimension == 1 and self._is_solved(node):
                return self._places(first if last == self._x else last)
            if isinstance(last, t.Group) and last.brackets == "{}":
                return self._places(last)
            if self.dimension == 1 or not (values.grid(last) or self._names_all(node)):
                return self._locus([node])
        if self.dimension == 1:
            return self._on_line(node)
        found = values.vector(node, self.key)
        return union(map(self._point, found.rows if found.columns > 1 else [found.entries]))

    def _on_line(self, node: Node) -> Places:
        if not isinstance(node, t.Group):
            return self._point((values.formula(node),))
        if self.brackets_list or len(node.items) != 2:
            return union(map(self._places, node.items))
        low, high = map(values.formula, node.items)
        if numbers.order(low, high, self.key) > 0:
            raise Misshapen("#1 is read as an interval, and its ends are in the wrong order", node)
        closed = (
            bracket in "[]" and not numbers.infinite(end)
            for bracket, end in zip(node.brackets, (low, high), strict=True)
        )
        return Places(ranges=(Range(low, high, *closed),))

    def _point(self, point: Coordinates) -> Places:
        used = {name for coordinate in point for name in t.names(coordinate)}
        own = sorted(used - self.key.names)
        if len(point) != self.dimension:
            return Places(points=(point,))
        if self.key.places.loci and (free := [*own, *(name for name in self.key.variables if name in used)]):
            from symopt.grading.relations import without_parameters

            return Places(loci=(without_parameters(point, free, self.key.variables, self.notes.conditions()),))
        if own and (
            self.key.shape is Shape.FAMILY or not self.key.places.is_finite or set(own) <= set("kn") or self.notes.found
        ):
            return Places(progressions=(Progression(point, tuple(own)),))
        return Places(points=(point,))

    def _locus(self, conditions: list[Node]) -> Places:
        if self.key.places.is_finite or not all(isinstance(each, t.Relation) for each in conditions):
            if all(map(is_chain, conditions)) and not all(map(self._is_solved, conditions)):
                raise Misshapen("an equation is left unsolved: give the points themselves", code="unevaluated")
            raise Misshapen("give each point with all its #1 coordinates", self.dimension)
        return Places(loci=(tuple(each for condition in conditions for each in checked(condition)),))

    def _inequalities(self, relations: list[Node]) -> Places:
        conditions = [each for relation in relations for each in checked(_without_asides(relation, self.key))]
        names = {name for each in conditions for name in t.names(each) if self._is_unknown(t.Name(name))}
        if self.key.places.period and names & set(self.key.variables):
            names &= set(self.key.variables)  # the other letter counts the periods
        if len(names) > 1:
            raise Misshapen("an inequality here should hold one variable")
        return solved(conditions, t.Name(names.pop()) if names else self._x, self.key)


def _is_inequality(node: Node) -> bool:
    return isinstance(node, t.Relation) and not is_chain(node) and "in" not in node.signs


def _letters_in_values(node: Node) -> set[str]:
    """Names that are computed with, as k is in `pi k`, and not only named, as in `k = 1` or `k > 0`."""
    return (
        t.names(node)
        if isinstance(node, t.Sum | t.Product | t.Quotient | t.Negative | t.Group)
        and not any(isinstance(each, t.Relation) for each in t.walk(node))
        else set()
    )


def _with_counter(node: Node, counter: Node) -> Node:
    """`pi Z` as `pi k`."""
    if isinstance(node, t.Product) and INTEGERS in node.factors:
        return t.replaced(node, INTEGERS, counter)
    return t.map_children(node, lambda child: _with_counter(child, counter))


def _without_asides(relation: Node, key: Key) -> Node:
    """`0 < eta < 2/L = 1/2` as `0 < eta < 1/2`."""
    if not _is_inequality(relation):
        return relation
    assert isinstance(relation, t.Relation)
    members, signs = [relation.members[0]], []
    for sign, member in zip(relation.signs, relation.members[1:], strict=True):
        if sign != "=" or members[-1] in [*map(t.Name, key.variables)]:
            members.append(member)
            signs.append(sign)
        elif t.names(member) <= key.names:
            members[-1] = member
    return t.Relation(tuple(members), tuple(signs))


def _is_about_a_derivative(node: Node) -> bool:
    labels = (each.text for each in t.walk(node) if isinstance(each, t.Label))
    return any(mark in text for text in labels for mark in _MARKS_OF_A_DERIVATIVE)


def _leading(head: Node) -> list[Node]:
    """The names before the bar of `{x in R | ...}` or `{(x, y) | ...}`."""
    head = head.members[0] if isinstance(head, t.Relation) and head.signs == ("in",) else head
    return list(head.items) if isinstance(head, t.Group) else [head]
