"""The search for a limit's working: the first move that leads to its value, the most elementary one first."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from symopt.calculus.limits.approach import Approach
from symopt.calculus.limits.forms import Form, form_of, hard_parts
from symopt.calculus.limits.laws import by_limit_laws
from symopt.evidence import InputError, Move, Phrase, Step, Unsettled, Working, say, step
from symopt.notation import tree as t
from symopt.notation.printer import to_text
from symopt.notation.prose import tree_of
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.exact.constants import OpenSign

MOST_FORMULAS = 20  # that one search may look at
MOST_METHODS_IN_TURN = 6
LONGEST_FORMULA = 140  # nodes


@dataclass(frozen=True)
class Route:
    """Lines that equal a limit, and steps between them. It is finished once its last line is no limit."""

    parts: tuple[Move | Step, ...]
    needs: tuple[Node, ...] = ()  # formulas whose limits it uses, and which are to be worked first

    @property
    def rest(self) -> Node | None:
        last = self.parts[-1]
        return last.line.of if isinstance(last, Move) and isinstance(last.line, t.Limit) else None


Method = Callable[[Node, Form, Approach], Iterable[Route]]


@dataclass
class Search:
    way: Approach
    methods: Sequence[Method]
    seen: int = field(default=0, init=False)

    def steps(self, tree: Node, is_part: bool = False, trail: tuple[Node, ...] = ()) -> list[Step] | None:
        """None if no school method leads to the limit."""
        if (route := self._route(tree, trail)) is None:
            return None
        return written_out(tree, self.way, route, is_part)

    def _route(self, tree: Node, trail: tuple[Node, ...]) -> Route | None:
        self.seen += 1
        is_long = len(trail) > MOST_METHODS_IN_TURN or t.node_count(tree) > LONGEST_FORMULA
        if (trail and is_long) or tree in trail or self.seen > MOST_FORMULAS or self.way.value(tree) is None:
            return None
        if to_sympy(tree) == 0:
            return Route((Move("limit.constant", t.ZERO),))
        if (form := form_of(tree, self.way)) is None:
            hard = tuple(dict.fromkeys(hard_parts(tree, self.way)))
            return self._completed(Route(tuple(by_limit_laws(tree, self.way, hard)), hard), tree, trail)
        openings = (opening for method in self.methods for opening in self._openings(method, tree, form))
        return next(filter(None, (self._completed(opening, tree, trail) for opening in openings)), None)

    def _completed(self, opening: Route, tree: Node, trail: tuple[Node, ...]) -> Route | None:
        asides: list[Step] = []
        for part in opening.needs:
            if (steps := self.steps(part, True, (*trail, tree))) is None:
                return None
            asides += steps
        if opening.rest is None:
            return Route((*asides, *opening.parts))
        later = self._route(opening.rest, (*trail, tree))
        return (
            Route((*asides, *opening.parts, *later.parts))
            if later and self._keeps_the_limit(tree, opening.rest)
            else None
        )

    def _openings(self, method: Method, tree: Node, form: Form) -> list[Route]:
        if self.seen > MOST_FORMULAS:
            return []
        try:
            return list(method(tree, form, self.way))
        except OpenSign:
            raise
        except (Unsettled, InputError):  # the latter where a move meets a part that is 0 throughout
            return []

    def _keeps_the_limit(self, before: Node, after: Node) -> bool:
        """L'Hôpital's rule holds only if the new limit exists."""
        old, new = self.way.value(before), self.way.value(after)
        return new is not None and self.way.agree(old, new)


def written_out(tree: Node, way: Approach, route: Route, is_part: bool = False) -> list[Step]:
    """Names the form, and then gives the working."""
    start: Node = way.of(tree)
    named, steps = _form_named(tree, way, is_part), list[Step]()
    for is_move, run in itertools.groupby(route.parts, key=lambda part: isinstance(part, Move)):
        parts = list(run)
        if not is_move:
            steps += [step("limit.form", say("#1.", named))] if named and not steps else []
            steps += [part for part in parts if isinstance(part, Step)]
            continue
        moves = _without_repeats(start, (part for part in parts if isinstance(part, Move)))
        lead = say("So") if steps else say("#1:", named or say("As #1, the form is not indeterminate", way.shown))
        steps.append(step("limit.working" if steps or not named else "limit.form", lead, Working(start, moves, "=")))
        start = tree_of(moves[-1].line) if moves else start
    return steps


def _form_named(tree: Node, way: Approach, is_part: bool) -> Phrase | None:
    form = form_of(tree, way)
    if form in (None, Form.UNSTEADY) or to_sympy(tree) == 0:
        return None
    if is_part:
        return say("The part #1 has the form #2", tree, form.symbol)
    return say("As #1, #2, so the form is #3", way.shown, form.meaning, form.symbol)


def _without_repeats(start: Node, moves: Iterable[Move]) -> tuple[Move, ...]:
    """A line that repeats the one before hands its note on to it."""
    kept: list[Move] = []
    before = to_text(start)
    for move in moves:
        if (text := to_text(tree_of(move.line))) != before:
            kept.append(move)
        elif kept and not kept[-1].note:
            kept[-1] = move
        before = text
    return tuple(kept)
