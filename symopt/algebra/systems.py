"""Solving a system of equations by school moves, case by case. Where they do not reach, it raises `Unsettled`."""

from __future__ import annotations

import itertools
import string
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra import eliminating
from symopt.algebra.cases import Advance, Case, Numbered, labels, stating
from symopt.algebra.equation import Equation
from symopt.evidence import Chain, Move, Phrase, Step, Unsettled, Working, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.reals.bounds.balls import Undefined
from symopt.reals.conditions import Condition, Constraint
from symopt.reals.exact.constants import vanishes
from symopt.reals.signs.positivity import Region

MOVES = (
    eliminating.solve_for_one,
    eliminating.by_the_multiplier,
    eliminating.factor_one,
    eliminating.substitute,
    eliminating.cross_multiply,
    eliminating.divide_and_substitute,
    eliminating.substitute_a_power,
    eliminating.add_or_subtract,
    eliminating.split_on_a_coefficient,
)
MOST_TRIES = 60  # of moves, in the whole search
MOST_CHOICES = 3  # of a move, in one place
MOST_STEPS = 45
Point = tuple[Expr, ...]


@dataclass(frozen=True)
class SolvedSystem:
    steps: tuple[Step, ...]
    points: tuple[Point, ...] = ()
    curves: tuple[tuple[Expr, ...], ...] = ()  # each is some expressions that are 0 on it

    def __add__(self, other: SolvedSystem) -> SolvedSystem:
        return SolvedSystem(self.steps + other.steps, self.points + other.points, self.curves + other.curves)


def numbered(equations: Sequence[Equation], first: int = 1) -> tuple[Numbered, ...]:
    return tuple(Numbered(number, each) for number, each in enumerate(equations, first))


def solved_system(
    equations: Sequence[Equation],
    unknowns: tuple[Symbol, ...],
    signs: Region,
    conditions: Sequence[Constraint] = (),
    multipliers: tuple[Symbol, ...] = (),
    first: int = 1,
) -> SolvedSystem:
    """The steps number the equations from `first`; the caller shows them, by `numbered`."""
    last = first + len(equations) - 1
    start = Case(numbered(equations, first), unknowns, multipliers, signs.where(*conditions), last)
    found = _Search(signs, tuple(conditions)).solved(start, "")
    if len(found.steps) > MOST_STEPS:
        raise Unsettled("the system has too many cases to work by hand")
    return replace(found, steps=_joined(found.steps))


@dataclass
class _Search:
    signs: Region
    conditions: tuple[Constraint, ...]
    tries: Iterator[int] = field(default_factory=itertools.count)

    def solved(self, case: Case, name: str) -> SolvedSystem:
        case = replace(case, equations=tuple(each for each in case.equations if not self._always_holds(case, each)))
        if false := next((each for each in case.equations if not case.unknowns_in(each.equation.expr)), None):
            own = false.equation
            shown = Equation(own.expr) if case.unknowns_in(own.left) else own
            text = say("But #1 says that #2, which is false.", false.label, shown.tree)
            return SolvedSystem((step("system.impossible", text),))
        case = case.deferring()
        if not case.equations:
            return self._ended(case)
        advances = (advance for move in MOVES for advance in itertools.islice(move(case), 2))
        for advance in itertools.islice(advances, MOST_CHOICES):
            if next(self.tries) > MOST_TRIES:
                break
            with suppress(Unsettled):
                return self._followed(advance, name)
        if len(case.equations) == 1 and len(case.unknowns_in(case.equations[0].top)) > 1 and not case.multipliers:
            return self._ended(case)
        raise Unsettled("no school method solves the system")

    def _always_holds(self, case: Case, own: Numbered) -> bool:
        expr = own.equation.expr
        return own.top == 0 or (not case.unknowns_in(expr) and (vanishes(expr) or self.signs.is_zero(expr)))

    def _followed(self, advance: Advance, name: str) -> SolvedSystem:
        found = SolvedSystem(advance.steps)
        for place, branch in enumerate(advance.branches):
            own = name
            if branch.assumption is not None:
                own = _subcase(name, place)
                found += SolvedSystem((step("system.heading", say("Case #1: #2.", own, branch.assumption)),))
            found += SolvedSystem(branch.steps) + self.solved(branch.case, own)
        return found

    def _ended(self, case: Case) -> SolvedSystem:
        """Puts each value back into those found before it."""
        settings: list[dict[Symbol, Expr]] = [{}]
        for x, values in reversed(case.known):
            settings = [own | {x: at} for own in settings for value in values for at in self._value(value, own)]
        if case.equations or any(x not in own or case.unknowns_in(own[x]) for own in settings for x in case.unknowns):
            return self._curves(case, settings)
        points = list(dict.fromkeys(tuple(own[x] for x in case.unknowns) for own in settings))
        if not points:
            return SolvedSystem((step("system.impossible", "This gives no point."),))
        faults = {point: fault for point in points if (fault := self._fault(case, point, settings))}
        known = dict(case.known)
        back = [stating(x, known[x][0]) for x in case.unknowns if x in known and case.unknowns_in(known[x][0])]
        text = say("#1 gives #2.", say("With #1, this", listed(back)) if back else "This", _named(case, points))
        for fault in dict.fromkeys(faults.values()):
            own = [point for point in faults if faults[point] == fault]
            named = "these points" if own == points and own[1:] else listed(own)
            text = say("#1 But #2 #3 #4.", text, named, "are" if own[1:] else "is", fault)
        return SolvedSystem((step("system.points", text),), tuple(p for p in points if p not in faults))

    def _value(self, expr: Expr, at: dict[Symbol, Expr]) -> list[Expr]:
        try:
            return [self.signs.tidy(self.signs.value_at(expr, at))]
        except Undefined:
            return []

    def _fault(self, case: Case, point: Point, settings: list[dict[Symbol, Expr]]) -> Phrase | None:
        at = dict(zip(case.unknowns, point, strict=True))
        if broken := next((each for each in self.conditions if not each.holds_at(at, self.signs)), None):
            return _breach(broken, at, self.signs)
        setting = next(own for own in settings if own.items() >= at.items())
        rows = [self.signs.value_at(each.equation.expr, setting) for each in case.deferred]
        free = [each for each in case.multipliers if each not in setting]
        if rows and not _is_solvable(rows, free, self.signs):
            return say("ruled out, as no #1 fits #2", listed(free or case.multipliers), labels(case.deferred))
        return None

    def _curves(self, case: Case, settings: list[dict[Symbol, Expr]]) -> SolvedSystem:
        if case.multipliers:
            raise Unsettled("the solutions are not separate points")
        curves = [
            [*(Equation(x, v) for x, v in own.items()), *(e.equation for e in case.equations)] for own in settings
        ]
        shown = listed([listed([each.tree for each in curve]) for curve in curves], ", or with ")
        text = say("So every point with #1 is a solution.", shown)
        return SolvedSystem((step("system.curve", text),), (), tuple(tuple(e.expr for e in curve) for curve in curves))


def tested_at(condition: Condition, at: dict[Symbol, Expr]) -> t.Node:
    """With the values put in, unless it only bounds one unknown."""
    if isinstance(t.children(condition.tree)[0], t.Name):
        return condition.tree
    return t.substitute(condition.tree, {x.name: as_tree(value) for x, value in at.items()})


def _breach(broken: Constraint, at: dict[Symbol, Expr], signs: Region) -> Phrase:
    if isinstance(broken, Condition) and broken.relation in (">", ">="):
        if (opposite := Condition(-broken.expr, ">")).holds_at(at, signs):
            return say("not inside the region, as #1", tested_at(opposite, at))
        if (edge := Condition(broken.expr, "=")).holds_at(at, signs):
            return say("on the edge #1, not inside the region", edge.tree)
    return say("ruled out, as #1 fails there", broken.tree)


def _is_solvable(rows: list[Expr], free: list[Symbol], signs: Region) -> bool:
    """Of equations that are linear in the free unknowns."""
    for x in free:
        slopes = [sp.diff(row, x) for row in rows]
        if (pivot := next((n for n, slope in enumerate(slopes) if not signs.is_zero(slope)), None)) is not None:
            value = -rows[pivot].xreplace({x: sp.S.Zero}) / slopes[pivot]
            rows = [row.xreplace({x: value}) for row in rows]
    return all(signs.is_zero(row.xreplace(dict.fromkeys(free, sp.S.Zero))) for row in rows)


def _subcase(name: str, place: int) -> str:
    """1, 1a, 1a1."""
    return name + (string.ascii_lowercase[place] if name[-1:].isdigit() else str(place + 1))


def _named(case: Case, points: list[Point]) -> Phrase:
    return maths("#1 = #2", case.unknowns, listed([maths("#1", point) for point in points]))


def _joined(steps: tuple[Step, ...]) -> tuple[Step, ...]:
    """An equation that is solved as soon as it is shown is shown once, and a case's heading leads its first step."""
    found: list[Step] = []
    for each in steps:
        last = found[-1] if found else step("", "")
        if last.rule == "system.heading":
            found[-1] = replace(_inline(each), rule="system.case", text=say("#1 #2", last.text, _inline(each).text))
        elif each.rule == "system.solve" and [*map(_first_line, last.shown)] == [_first_line(each.shown[0])]:
            found[-1] = replace(last, shown=each.shown)
        else:
            found.append(_inline(each))
    return tuple(found)


def _first_line(shown: object) -> object:
    if isinstance(shown, Chain):
        return t.Relation(tuple(map(as_tree, shown.members)), ("=",))
    if not isinstance(shown, Working):
        return None
    return next((move.line for move in shown.moves if move.rule == "system.tidy"), shown.start)


def _inline(solving: Step) -> Step:
    """What is done in the head needs no display."""
    match solving.shown:
        case (Working(line, ()),) | (Working(_, (Move("equation.isolate", line, None),)),):
            return step(solving.rule, say("By #1, #2.", *solving.text.arguments, line))
    return solving
