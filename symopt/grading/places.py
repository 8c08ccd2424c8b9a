"""From a tree to the set of points that it gives: lists, intervals, inequalities, families and equations."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from symopt.evidence import InputError, Unsettled
from symopt.grading import numbers, values
from symopt.grading.keys import Coordinates, Key, Misshapen, Places, Progression, Range, Shape
from symopt.grading.values import is_chain, last_member
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.domains import MINUS_INFINITY

EVERYTHING = Range(MINUS_INFINITY, t.INFINITY, False, False)
_FLIPPED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


def _union(parts: list[Places]) -> Places:
    return reduce(or_, parts, Places())


@dataclass(frozen=True)
class PlaceReader:
    key: Key
    dimension: int
    linked_signs: bool = True
    brackets_list: bool = False  # whether [1, 2] is two points
    and_is_or: bool = False

    @property
    def expected(self) -> Places:
        value = self.key.value
        return (
            _union([places for places, _ in value if places])
            if isinstance(value, tuple)
            else value
            if isinstance(value, Places)
            else Places()
        )

    def _is_unknown(self, node: Node) -> bool:
        """Whether it names the quantity asked for: a variable, or a new name such as `x_1` or `w*`."""
        return isinstance(node, t.Label) or (
            isinstance(node, t.Name) and (node.name in self.key.variables or node.name not in self.key.names)
        )

    def _is_solved(self, node: Node) -> bool:
        """False for an equation that is still working, such as 4w - 10 = 0 or c'(w) = 0."""
        if isinstance(node, t.Joined):
            return all(map(self._is_solved, node.items))
        if not is_chain(node):
            return True
        first, *_, last = t.children(node)
        if isinstance(first, t.Label) and any(
            mark in first.text for mark in ("'", "′", "prime", "/", "frac", "nabla", "∇")
        ):
            return False
        return self._is_unknown(first) or isinstance(first, t.Group) or self._is_unknown(last) or not t.names(node)

    def read(self, node: Node) -> Places:
        """Of several lines, or a list, only what follows the last unsolved equation is the answer."""
        parts = values.items(node, ("line", ",", ";") if self.expected.is_finite else ("line",))
        working = max((n + 1 for n, part in enumerate(parts[:-1]) if not self._is_solved(part)), default=0)
        if working:
            node = t.Joined(tuple(parts[working:]), ",")
        notes = [each for each in t.walk(node) if self._is_note(each)]
        found = self._places(self._without(node, notes))
        return replace(found, progressions=tuple(self._bounded(each, notes) for each in found.progressions))

    def _is_note(self, node: Node) -> bool:
        """`k in Z`, `k >= 0` or `t in R`: about a letter of the student's own."""
        if (
            not isinstance(node, t.Relation)
            or not isinstance(first := node.members[0], t.Name)
            or first.name in self.key.names
        ):
            return False
        return node.members[-1] == t.Word("integers") or (
            len(node.signs) == 1 and node.signs[0] != "=" and not self.expected.is_finite and not self.expected.ranges
        )

    def _without(self, node: Node, notes: list[Node]) -> Node:
        if not notes:
            return node
        counters = {t.Name(name) for name in {*"kmn"}.union(*map(t.names, notes)) - self.key.names}
        if isinstance(node, t.Joined | t.Group):
            kept = tuple(
                self._without(item, notes)
                for item in node.items
                if item not in notes and not (item in counters and isinstance(node, t.Joined))
            )
            kept = tuple(item for item in kept if not (isinstance(item, t.Joined) and not item.items))
            return (
                kept[0]
                if len(kept) == 1 and (isinstance(node, t.Joined) or node.brackets != "{}")
                else replace(node, items=kept)
            )
        if isinstance(node, t.Product) and node.factors[-1] in notes:
            return t.product(list(node.factors[:-1]))
        return t.map_children(node, lambda child: self._without(child, notes))

    def _bounded(self, family: Progression, notes: list[Node]) -> Progression:
        for note in (
            n for n in notes if isinstance(n, t.Relation) and n.signs[0] != "in" and t.names(n) & set(family.counters)
        ):
            end, sign = t.rational(note.members[1]), note.signs[0]
            if end is None or end.denominator != 1 or sign not in _FLIPPED:
                raise Unsettled("the range #1 of the integer could not be used", note)
            family = (
                replace(family, first=int(end) + (sign == ">"))
                if sign[0] == ">"
                else replace(family, last=int(end) - (sign == "<"))
            )
        return family

    def _places(self, node: Node) -> Places:
        match node:
            case t.Joined((head, condition), "where") if all(map(self._is_unknown, _leading(head))):
                return self._places(condition)
            case t.Joined(parts, "or" | "union" | "line" | ";") if node.by in ("or", "union") or not self._is_one_point(
                node
            ):
                return _union([self._places(part) for part in parts])
            case t.Joined((whole, removed), "minus") if self.dimension == 1:
                return self._solved(
                    list(domains.stated(domains.relation(self._x, "in", t.Joined((whole, removed), "minus")))),
                    self._x,
                )
            case t.Joined(_, "," | "and" | ";" | "line"):
                return self._listed(values.items(node, (",", "and", ";", "line")), node.by == "and")
            case t.Group(parts, "{}") if any(part == t.Word("...") for part in parts):
                return Places(tuple((member,) for member in domains.members(node)))
            case t.Group(parts, "{}"):
                return (
                    self._listed([inner for part in parts for inner in values.items(part, (",",))], False)
                    if parts
                    else Places()
                )
            case t.Relation((_, region), ("in",)):
                return self._places(region)
            case t.Word("reals") | t.Name("R") if self.dimension == 1 and "R" not in self.key.names:
                return Places(ranges=(EVERYTHING,))
        choices = values.sign_choices(node, self.linked_signs)
        return _union([self._places(each) for each in choices]) if len(choices) > 1 else self._single(node)

    @property
    def _x(self) -> Node:
        return t.Name(self.key.variables[0] if self.key.variables else "x")

    def _is_one_point(self, node: t.Joined) -> bool:
        return self.dimension > 1 and all(is_chain(item) and not values.grid(last_member(item)) for item in node.items)

    def _listed(self, parts: list[Node], says_and: bool) -> Places:
        if self.dimension == 1:
            bounds: list[Node] = [
                part for part in parts if isinstance(part, t.Relation) and not is_chain(part) and part.signs != ("in",)
            ]
            if len(bounds) == len(parts) > 1 and not self.and_is_or:
                both = self._inequalities(bounds)
                if says_and or both != Places():
                    return both
            return _union([self._places(part) for part in parts])
        found, run = [], list[Node]()
        for part in parts:
            is_coordinate = not isinstance(part, t.Joined | t.Group) and not values.grid(
                last_member(values.sign_choices(part)[0])
            )
            if not is_coordinate or (not run and self._names_all(part)):
                found.append(self._places(part))
                continue
            run.append(part)
            if len(run) == self.dimension and all(self._is_value(each) for each in run):
                found.append(self._places(t.Group(tuple(values.in_order(run, self.key.variables)), "()")))
                run = []
        return _union([*found, self._locus(run)] if run else found)

    def _names_all(self, node: Node) -> bool:
        wanted = [t.Name(name) for name in self.key.variables]
        return is_chain(node) and all(name in t.children(node)[:-1] for name in wanted) and bool(wanted)

    def _is_value(self, node: Node) -> bool:
        if not isinstance(node, t.Relation):
            return True
        return (
            is_chain(node)
            and self._is_unknown(node.members[0])
            and not t.names(last_member(node)) & set(self.key.variables)
        )

    def _single(self, node: Node) -> Places:
        if isinstance(node, t.Relation) and not is_chain(node):
            return self._inequalities([node]) if self.dimension == 1 else self._locus([node])
        if isinstance(node, t.Relation):
            first, last = node.members[0], last_member(node)
            if self.dimension > 1 and not values.grid(last) and not self._names_all(node):
                return self._locus([node])
            if (
                self.dimension == 1
                and isinstance(last, t.Name)
                and last.name in self.key.variables
                and not self._is_unknown(first)
            ):
                return self._places(first)
            if not self._is_solved(node) or (self.dimension == 1 and t.names(last) & set(self.key.variables)):
                return self._locus([node])
            if self.dimension == 1 or isinstance(last, t.Group) and last.brackets == "{}":
                return self._places(last)
        if self.dimension == 1:
            return self._on_line(node)
        found = values.vector(node, self.key)
        if found.columns > 1:
            return _union([self._point(row) for row in found.rows])
        return self._point(found.entries)

    def _on_line(self, node: Node) -> Places:
        if not isinstance(node, t.Group):
            return self._point((values.formula(node),))
        if self.brackets_list or len(node.items) != 2:
            return _union([self._places(item) for item in node.items])
        low, high = map(values.formula, node.items)
        if numbers.order(low, high, self.key) > 0:
            raise Misshapen("#1 is read as an interval, and its ends are in the wrong order", node)
        has_low, has_high = (
            node.brackets[0] == "[" and not numbers.infinite(low),
            node.brackets[1] == "]" and not numbers.infinite(high),
        )
        return Places(ranges=(Range(low, high, has_low, has_high),))

    def _point(self, point: Coordinates) -> Places:
        if len(point) != self.dimension:
            raise Misshapen("a point has #1 coordinates here, and yours has #2", str(self.dimension), str(len(point)))
        used = {name for coordinate in point for name in t.names(coordinate)}
        own = sorted(used - self.key.names)
        if self.expected.loci and (free := [*own, *(name for name in self.key.variables if name in used)]):
            from symopt.grading.relations import without_parameters

            return Places(loci=(without_parameters(point, free, self.key.variables),))
        if own and (self.key.shape is Shape.FAMILY or not self.expected.is_finite or set(own) <= set("kn")):
            return Places(progressions=(Progression(point, tuple(own)),))
        return Places(points=(point,))

    def _locus(self, conditions: list[Node]) -> Places:
        if self.expected.is_finite or not all(isinstance(each, t.Relation) for each in conditions):
            is_equation = all(map(is_chain, conditions))
            raise Misshapen(
                "give the points themselves" + ": an equation is left unsolved" * is_equation,
                code="unevaluated" if is_equation else None,
            )
        return Places(loci=(tuple(each for condition in conditions for each in checked(condition)),))

    def _inequalities(self, relations: list[Node]) -> Places:
        conditions = [each for relation in relations for each in checked(relation)]
        names = {name for each in conditions for name in t.names(each) if self._is_unknown(t.Name(name))}
        if len(names) > 1:
            raise Misshapen("an inequality here should hold one variable")
        return self._solved(conditions, t.Name(names.pop()) if names else self._x)

    def _solved(self, conditions: list[Node], x: Node) -> Places:
        found = EVERYTHING
        for condition in conditions:
            match condition:
                case t.Relation((a, b), (sign,)) if (
                    sign in _FLIPPED and x in (a, b) and x not in t.walk(b if a == x else a)
                ):
                    end, sign = (b, sign) if a == x else (a, _FLIPPED[sign])
                    found = self._narrowed(found, end, sign)
                case _:
                    from symopt.grading.relations import on_a_line

                    return on_a_line(conditions, x)
        width = -1 if t.names(found.tree) else numbers.order(found.low, found.high, self.key)
        return Places(ranges=(found,) if width < 0 or (width == 0 and found.has_low and found.has_high) else ())

    def _narrowed(self, found: Range, end: Node, sign: str) -> Range:
        if sign[0] == ">":
            change = numbers.order(end, found.low, self.key)
            return (
                replace(found, low=end, has_low=sign == ">=") if change > 0 or (change == 0 and sign == ">") else found
            )
        change = numbers.order(end, found.high, self.key)
        return replace(found, high=end, has_high=sign == "<=") if change < 0 or (change == 0 and sign == "<") else found


def _leading(head: Node) -> list[Node]:
    """The names before the bar of `{x in R | ...}` or `{(x, y) | ...}`."""
    head = head.members[0] if isinstance(head, t.Relation) and head.signs == ("in",) else head
    return list(head.items) if isinstance(head, t.Group) else [head]


def checked(relation: Node) -> list[Node]:
    """A student's relation as conditions between two formulas."""
    try:
        conditions = domains.stated(relation)
    except InputError:
        raise Misshapen("#1 is not an equation or an inequality", relation) from None
    for condition in conditions:
        for side in t.children(condition) if isinstance(condition, t.Relation) and condition.signs != ("in",) else ():
            values.formula(side)
    return conditions
