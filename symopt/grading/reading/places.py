"""From a tree to the set of points that it gives: lists, intervals, inequalities, families and equations."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from symopt.evidence import Unsettled
from symopt.grading import numbers
from symopt.grading.answers import (
    Coordinates,
    Misshapen,
    Parametric,
    Places,
    Progression,
    Range,
    union,
)
from symopt.grading.questions import Question
from symopt.grading.reading import values, vectors
from symopt.grading.reading.inequalities import COUNTERS, EVERYTHING, checked, solved
from symopt.grading.reading.integer_ranges import DOTS, INTEGERS, MOST_LISTED, Notes
from symopt.grading.reading.values import is_chain, last_member
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.tree import Node
from symopt.reals import domains

REALS = t.Word("reals")
UNSOLVED = "an equation is left unsolved: give the points themselves"
_MARKS_OF_A_DERIVATIVE = ("'", "′", "prime", "/d", "/∂", "frac", "nabla", "∇")


class Habit(Enum):
    """A less common way of writing a set."""

    SEPARATE_SIGNS = auto()  # (±1, ±1) is four points
    BRACKETS_LIST = auto()  # [1, 2] is two points
    AND_IS_OR = auto()
    KEEPS_LINES = auto()  # each line adds to the set
    KEEPS_EQUATIONS = auto()  # an equation before points is a curve, and not working
    OTHER_COUNTER = auto()  # a letter that looks real is whole, or the other way round


@dataclass(frozen=True)
class PlaceReader:
    question: Question
    dimension: int
    wants_intervals: bool = False
    wants_family: bool = False
    lists_intervals: bool = False  # so "and" may stand between two that do not meet
    habit: Habit | None = None
    notes: Notes = field(default_factory=lambda: Notes(set()))

    @property
    def _x(self) -> Node:
        return t.Name(self.question.variables[0] if self.question.variables else "x")

    def _is_unknown(self, node: Node) -> bool:
        """Whether it names the quantity asked for: a variable, or a new name such as `x_1` or `w*`."""
        if isinstance(node, t.Label):
            return not any(mark in node.text for mark in _MARKS_OF_A_DERIVATIVE)
        return isinstance(node, t.Name) and (
            node.name in self.question.variables or node.name not in self.question.names
        )

    def _is_solved(self, node: Node) -> bool:
        """False for an equation that is still working, such as 4w - 10 = 0, c'(w) = 0 or y = x."""
        if isinstance(node, t.Joined):
            return all(map(self._is_solved, node.items))
        if not is_chain(node):
            return True
        first, *_, last = t.children(node)
        if isinstance(first, t.Group) or (not t.names(node) and not isinstance(first, t.Label) and first != last):
            return True
        value = last if self._is_unknown(first) else first
        has_unknown = self._is_unknown(first) or self._is_unknown(last)
        return has_unknown and t.names(value).isdisjoint(self.question.variables)

    def read(self, node: Node) -> Places:
        if "R" not in self.question.names:
            node = t.replaced(node, t.Name("R"), REALS)
        node = _with_counter(node, t.Name(unused("k n m", t.names(node) | self.question.names)))
        notes = Notes({name for each in t.walk(node) for name in values.letters_in_values(each)} - self.question.names)
        found = replace(self, notes=notes)._places(self._without_working(notes.removed(node)))
        if notes.letters & {name for each in found.ranges for name in t.names(each.tree)} and notes.has_bounds:
            raise Unsettled("a bound on the integer of repeating intervals could not be used")
        return union([replace(found, progressions=()), *map(notes.applied, found.progressions)])

    def _is_criterion(self, node: t.Relation) -> bool:
        """`f'(x) = 0` before points, or `f''(x) > 0` before intervals."""
        signs = (">", ">=") if self.wants_intervals else ("=",)
        return is_about_a_derivative(node) and node.signs[-1] in signs and node.members[-1] == t.ZERO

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
        if self.habit is Habit.KEEPS_LINES and all(
            isinstance(line, t.Group) or any(map(self._is_unknown, t.children(line))) for line in lines
        ):
            return t.Joined(lines, "or")
        parts = values.items(node, ("line", ",", ";"))
        is_interval = self.wants_intervals and not all(isinstance(line, t.Group) for line in lines)
        if is_interval or self.habit is Habit.KEEPS_EQUATIONS or any(map(_is_inequality, t.walk(lines[-1]))):
            return lines[-1]
        kept = [part for part in parts if self._is_solved(part) and not (len(lines) > 1 and _is_inequality(part))]
        if len(kept) == len(parts):
            return node
        gives_whole_points = sum(map(self._is_lone_coordinate, kept)) % self.dimension == 0
        return t.Joined(tuple(kept), ",") if self._is_solved(parts[-1]) and gives_whole_points else lines[-1]

    def _places(self, node: Node) -> Places:
        match node:
            case t.Joined((only,)):
                return self._places(only)
            case t.Joined((head, condition), "where") if all(map(self._is_unknown, _leading(head))):
                return self._places(condition)
            case t.Joined(parts, "or") if self.dimension > 1 and is_chain(parts[0]) and _is_bare(parts[-1]):
                raise Unsettled("it is not certain which coordinates belong together")  # y = 0, x = 1 or -1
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
                    checked(domains.relation(self._x, "in", t.Joined((whole, removed), "minus"))),
                    self._x,
                    self.question,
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
            case t.Relation(_, ("!=",)) if self.dimension == 1:
                return self._inequalities([node])
            case t.Word("reals") if self.dimension == 1:
                return Places(ranges=(EVERYTHING,))
            case t.Product(factors) if any(isinstance(each, t.Group) for each in factors) and all(
                isinstance(each, t.Group) or (self._is_unknown(each) and t.names(each).isdisjoint(self.question.names))
                for each in factors
            ):
                return union(self._places(each) for each in factors if isinstance(each, t.Group))  # P(0, 0) Q(1, 1)
        choices = values.sign_choices(node, self.habit is not Habit.SEPARATE_SIGNS)
        return union(map(self._places, choices)) if len(choices) > 1 else self._single(node)

    def _listed(self, parts: list[Node], says_and: bool) -> Places:
        if len(parts) > 1:  # `x in R` beside a condition says nothing more
            parts = [
                part for part in parts if not (isinstance(part, t.Relation) and part.members[-1] == REALS)
            ] or parts
        if self.dimension > 1:
            return union(map(self._places, parts)) if self.habit is Habit.AND_IS_OR else self._points(parts)
        parts = _with_exclusions_spelt_out(parts)
        holes, rest = [each for each in parts if _excludes(each)], [each for each in parts if not _excludes(each)]
        if holes and rest and (whole := self._listed(rest, says_and)).ranges and whole == Places(ranges=whole.ranges):
            within = t.Joined(tuple(each.tree for each in whole.ranges), "union")
            return self._inequalities([domains.relation(t.children(holes[0])[0], "in", within), *holes])
        are_conditions = all(isinstance(part, t.Relation) and not is_chain(part) for part in parts)
        if are_conditions and len(parts) > 1 and any(map(_is_inequality, parts)) and self.habit is not Habit.AND_IS_OR:
            both = self._inequalities(parts)
            if (says_and and not self.lists_intervals) or both != Places():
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
                found.append(self._places(t.Group(tuple(values.in_order(run, self.question.variables)), "()")))
                run = []
        is_mixed = any(map(is_chain, parts)) and not all(isinstance(each, t.Relation) for each in run)
        if is_mixed and (found or len(run) > 1):
            raise Unsettled("it is not certain which coordinates belong together")
        return union([*found, self._locus(run)] if run else found)

    def _is_lone_coordinate(self, node: Node) -> bool:
        is_whole = isinstance(node, t.Joined | t.Group) or self._names_all(node)
        return not is_whole and self._is_solved(node) and not values.grid(last_member(values.sign_choices(node)[0]))

    def _names_all(self, node: Node) -> bool:
        wanted = [t.Name(name) for name in self.question.variables]
        return is_chain(node) and bool(wanted) and all(name in t.children(node)[:-1] for name in wanted)

    def _single(self, node: Node) -> Places:
        if _is_inequality(node):
            return self._inequalities([node]) if self.dimension == 1 else self._locus([node])
        if isinstance(node, t.Relation):
            first, last = node.members[0], last_member(node)
            if isinstance(first, t.Name) and any(first.name in t.names(each) for each in node.members[1:-1]):
                raise Unsettled("it is not certain whether #1 is one equation or several", node)
            if self.dimension == 1 and self._is_solved(node):
                return self._places(first if last == self._x else last)
            if isinstance(last, t.Group) and last.brackets == "{}":
                return self._places(last)
            if self.dimension == 1 or not (values.grid(last) or self._names_all(node)):
                return self._locus([node])
        if self.dimension == 1:
            return self._on_line(node)
        found = vectors.of_formulas(vectors.gathered(vectors.parts(node, self.question), self.question))
        return union(map(self._point, found.rows if found.columns > 1 else [found.entries]))

    def _on_line(self, node: Node) -> Places:
        if not isinstance(node, t.Group):
            return self._point((values.formula(node),))
        if self.habit is Habit.BRACKETS_LIST or len(node.items) != 2:
            return union(map(self._places, node.items))
        low, high = map(values.formula, node.items)
        if numbers.stated_order(low, high, self.question.where) > 0:
            raise Misshapen("#1 is read as an interval, and its ends are in the wrong order", node)
        closed = (
            bracket in "[]" and not numbers.infinite(end)
            for bracket, end in zip(node.brackets, (low, high), strict=True)
        )
        return Places(ranges=(Range(low, high, *closed),))

    def _point(self, point: Coordinates) -> Places:
        used = {name for coordinate in point for name in t.names(coordinate)}
        own = tuple(sorted(used - self.question.names))
        variables = [name for name in self.question.variables if name in used]
        if len(point) != self.dimension or not (own or variables):
            return Places(points=(point,))
        if own and self._counts(own, point) != (self.habit is Habit.OTHER_COUNTER):
            return Places(progressions=(Progression(point, own),))
        if self.dimension == 1:
            return Places(points=(point,))
        return Places(curves=(Parametric(point, (*own, *variables), tuple(self.notes.conditions())),))

    def _counts(self, letters: tuple[str, ...], point: Coordinates) -> bool:
        """Whether the student's own letters look like whole numbers."""
        if self.wants_family or self.notes.has_integers:
            return True
        has_pi, is_usual = any(t.PI in t.walk(c) for c in point), set(letters) <= COUNTERS
        if self.dimension == 1:
            return has_pi or is_usual or bool(self.notes.found)
        return is_usual and (has_pi or set(letters) <= {"m", "n"})

    def _locus(self, conditions: list[Node]) -> Places:
        if not all(isinstance(each, t.Relation) for each in conditions):
            raise Misshapen("give each point with all its #1 coordinates", self.dimension)
        if any(is_about_a_derivative(each) for each in conditions):
            raise Misshapen(UNSOLVED, code="unevaluated")
        return Places(loci=(tuple(each for condition in conditions for each in checked(condition)),))

    def _inequalities(self, relations: list[Node]) -> Places:
        relations = [each for own in relations for each in (values.sign_choices(own) if _excludes(own) else [own])]
        conditions = [each for relation in relations for each in checked(_without_asides(relation, self.question))]
        names = {name for each in conditions for name in t.names(each) if self._is_unknown(t.Name(name))}
        if names & set(self.question.variables):
            names -= COUNTERS - set(self.question.variables)  # such a letter counts the periods
        if len(names) > 1:
            raise Misshapen("an inequality here should hold one variable")
        return solved(conditions, t.Name(names.pop()) if names else self._x, self.question)


def _is_inequality(node: Node) -> bool:
    return isinstance(node, t.Relation) and not is_chain(node) and "in" not in node.signs


def _excludes(node: Node) -> bool:
    return isinstance(node, t.Relation) and node.signs == ("!=",)


def _with_exclusions_spelt_out(parts: list[Node]) -> list[Node]:
    """`x != 1, 2` as `x != 1, x != 2`."""
    found: list[Node] = []
    for part in parts:
        goes_on = found and _excludes(found[-1]) and _is_bare(values.sign_choices(part)[0])
        found.append(domains.relation(t.children(found[-1])[0], "!=", part) if goes_on else part)
    return found


def _is_bare(node: Node) -> bool:
    return all(isinstance(each, t.ARITHMETIC) for each in t.walk(node))


def _with_counter(node: Node, counter: Node) -> Node:
    """`pi Z` as `pi k`."""
    if isinstance(node, t.Product) and INTEGERS in node.factors:
        return t.replaced(node, INTEGERS, counter)
    return t.map_children(node, lambda child: _with_counter(child, counter))


def _without_asides(relation: Node, question: Question) -> Node:
    """`0 < eta < 2/L = 1/2` as `0 < eta < 1/2`."""
    if not _is_inequality(relation):
        return relation
    assert isinstance(relation, t.Relation)
    members, signs = [relation.members[0]], []
    for sign, member in zip(relation.signs, relation.members[1:], strict=True):
        if sign != "=" or members[-1] in [*map(t.Name, question.variables)]:
            members.append(member)
            signs.append(sign)
        elif t.names(member) <= question.names:
            members[-1] = member
    return t.Relation(tuple(members), tuple(signs))


def is_about_a_derivative(node: Node) -> bool:
    labels = (each.text for each in t.walk(node) if isinstance(each, t.Label))
    is_labelled = any(mark in text for text in labels for mark in _MARKS_OF_A_DERIVATIVE)
    return is_labelled or any(isinstance(each, t.Derivative) for each in t.walk(node))


def _leading(head: Node) -> list[Node]:
    """The names before the bar of `{x in R | ...}` or `{(x, y) | ...}`."""
    head = head.members[0] if isinstance(head, t.Relation) and head.signs == ("in",) else head
    return list(head.items) if isinstance(head, t.Group) else [head]
