"""Where a function of one variable is not continuous, and of what kind each break is."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from sympy import Expr

from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.limits.approach import Approach, is_infinite
from symopt.calculus.limits.breaks import Breaks, breaks
from symopt.calculus.limits.one_variable import limit_at, one_sided_limits
from symopt.calculus.results import Points
from symopt.evidence import Phrase, Step, listed, maths, say, step
from symopt.reals.problem import Problem


class Break(StrEnum):
    REMOVABLE = "removable"
    JUMP = "jump"
    INFINITE = "infinite"
    OSCILLATING = "oscillating"

    @property
    def described(self) -> str:
        return f"{'an' if self[0] in 'aeiou' else 'a'} {self} discontinuity"


@dataclass(frozen=True, kw_only=True)
class Discontinuities(Points):
    kinds: tuple[Break, ...] = ()  # of the separate points

    @property
    def answer(self) -> Phrase:
        places = self._places()
        named = [say("#1 (#2)", place, kind.value) for place, kind in zip(places, self.kinds, strict=False)]
        return listed([*named, *places[len(named) :]]) if places else say("There is no discontinuity.")


def kind_of_break(problem: Problem, at: Expr) -> Break | None:
    """None where it is continuous, and at an end of the domain that is not in it."""
    is_defined = problem.contains((at,))
    if is_defined and not may_jump(problem.expr):
        return None
    values = list(one_sided_limits(problem, at).values())
    if not values or (not is_defined and len(values) < 2):
        return None
    if any(map(is_infinite, values)):
        return Break.INFINITE
    if None in values:
        return Break.OSCILLATING
    differ = Approach(problem.variables[0], at, (), problem.signs).differ
    if differ(values[0], values[-1]):
        return Break.JUMP
    return Break.REMOVABLE if not is_defined or differ(values[0], problem.value((at,))) else None


def discontinuities(problem: Problem) -> Discontinuities:
    found = breaks(problem, lambda function, at: kind_of_break(function, at) is not None)
    kinds = tuple(kind for at in found.points if (kind := kind_of_break(problem, at)))
    steps = worked_places(problem, found, _needs_a_look, _verdict)
    points = tuple((at,) for at in found.points)
    return Discontinuities(problem=problem, points=points, families=found.families, kinds=kinds, steps=tuple(steps))


def _needs_a_look(problem: Problem, at: Expr) -> bool:
    sides = len(one_sided_limits(problem, at))
    return bool(sides and may_jump(problem.expr)) if problem.contains((at,)) else sides == 2


def _verdict(problem: Problem, at: Expr) -> Phrase:
    kind, place = kind_of_break(problem, at), problem.named((at,))
    if not problem.contains((at,)):
        value = say("#1 is not defined", problem.label((at,)))
    else:
        value = maths("#1 = #2", problem.label((at,)), problem.value((at,)))
    if kind is None:
        return say("#1 too, so #2 is continuous at #3.", value, problem.symbol, place)
    reason = {
        Break.REMOVABLE: say("The limit exists, but #1", value),
        Break.JUMP: say("The one-sided limits are different numbers"),
        Break.INFINITE: say("The function grows without bound"),
        Break.OSCILLATING: say("The function oscillates"),
    }
    return say("#1: at #2 there is #3.", reason[kind], place, kind.described)


def worked_places(
    problem: Problem,
    found: Breaks,
    needs_a_look: Callable[[Problem, Expr], bool],
    verdict: Callable[[Problem, Expr], Phrase],
) -> Iterator[Step]:
    """The limit at each place that could be a break, and what follows from it."""

    def through(function: Problem, places: list[Expr]) -> Iterator[Step]:
        for at in places:
            yield step(
                "break.limit",
                say("Take the limit at #1.", function.named((at,))),
                substeps=limit_at(function, at).steps,
            )
            yield step("break.verdict", verdict(function, at))

    places = [at for at in found.examined if needs_a_look(problem, at)]
    if not found.wave:
        yield _candidates(problem, places)
        yield from through(problem, places)
        return
    wave, is_whole = found.wave, found.wave.tree == problem.tree
    if not is_whole:
        wave = wave.with_formula(wave.tree, "h" if problem.name == "g" else "g")
    named = problem.symbol if is_whole else say("The part $#1 = #2$", wave.label(), wave.tree)
    yield step("period", say("#1 repeats every #2, so look at one period, from 0.", named, found.period))
    own = [at for at in found.in_a_period if needs_a_look(wave, at)]
    yield _candidates(wave, own)
    yield from through(wave, own)
    if not is_whole:
        others = say(", except perhaps at #1", listed([problem.named((at,)) for at in places])) if places else ""
        yield step(
            "break.rest", say("Within its domain, #1 breaks just where #2 does#3.", problem.symbol, wave.symbol, others)
        )
    yield from through(problem, places)


def _candidates(problem: Problem, places: list[Expr]) -> Step:
    if not places:
        text = say("#1 is made of continuous functions, and no point needs a closer look.", problem.symbol)
    else:
        text = say(
            "#1 is made of continuous functions, so it can break only where it has no value or changes its formula:"
            " at #2.",
            problem.symbol,
            listed([problem.named((at,)) for at in places]),
        )
    return step("break.candidates", text)
