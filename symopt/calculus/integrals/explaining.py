"""A derivation as steps. A method gets a step, and the lesser rules that follow it are lines of that step."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp
from sympy import Expr

from symopt.calculus.integrals.forms import spread
from symopt.calculus.integrals.notation import combination, integral
from symopt.calculus.integrals.tasks import Derivation, Part, Plan, Task
from symopt.evidence import Chain, Move, Step, Working, chain, listed, say, step
from symopt.notation.prose import plain
from symopt.notation.tree import Node

Line = list[Expr | Part]  # a sum of what is done, and of what is still to be integrated
MOST_NOTES = 2


def explained(part: Part, typed: Node | None = None) -> list[Step]:
    return _steps(part, set(), typed)


def _steps(part: Part, seen: set[Expr], typed: Node | None = None) -> list[Step]:
    """An integral that has been worked is not worked again."""
    derivation, plan = part.derivation, part.derivation.plan
    if derivation.task.f in seen:
        return []
    seen.add(derivation.task.f)
    task = derivation.task
    inner = plan.change.task if plan.change else task
    whole = integral(typed or task.written(part.coefficient * task.f), task.x)
    moves, line = _moves(part, inner)
    text = plan.words if plan.is_step else say("Integrate:" if len(moves) > 1 or not _pending(line) else "Rewrite:")
    steps = list(_preparations(derivation, seen))
    steps.append(step(plan.rule if plan.is_step else "antiderivative.rules", text, *plan.shown, _working(whole, moves)))
    pending = _pending(line)
    later = [_steps(Part(sp.S.One, each.derivation), seen) for each in pending]
    steps += itertools.chain(*later)
    value = task.written(part.value)
    if plan.change:
        total = spread(part.coefficient, derivation.reached)
        forms = dict.fromkeys((total, plan.change.opened(total)))
        reached = [inner.written(form) for form in forms if pending or form != total]
        steps.append(step("antiderivative.back", say("#1:", plan.change.undoing), chain(whole, *reached, value)))
    elif pending and (len(line) > 1 or pending[0].coefficient != 1 or not later[0]):
        steps.append(step("antiderivative.together", "So", chain(whole, *_put_in(line, task), value)))
    return steps


def _preparations(derivation: Derivation, seen: set[Expr]) -> Iterator[Step]:
    first = derivation.plan.first
    if first is not None and (first.derivation.plan.is_step or first.derivation.parts) and (own := _steps(first, seen)):
        task = first.derivation.task
        needed = integral(task.written(first.coefficient * task.f), task.x)
        yield step("antiderivative.prepare", say("To integrate by parts, first find #1.", needed))
        yield from own
    yield from derivation.plan.before


def _working(start: Node, moves: list[Move]) -> Working:
    """A line that only repeats the one before it is left out."""
    texts = [plain(start), *(plain(move.line) for move in moves)]
    return Working(start, tuple(move for n, move in enumerate(moves) if texts[n] != texts[n + 1]), "=")


def _pending(line: Line) -> list[Part]:
    return [each for each in line if isinstance(each, Part)]


def _opened(part: Part) -> Line:
    done = spread(part.coefficient, part.derivation.plan.done)
    rest = (replace(each, coefficient=part.coefficient * each.coefficient) for each in part.derivation.parts)
    return [*([done] if done != 0 else []), *rest]


def _moves(part: Part, inner: Task) -> tuple[list[Move], Line]:
    plan, task = part.derivation.plan, part.derivation.task
    vias = [integral(each if isinstance(each, Node) else task.written(each), task.x) for each in plan.via]
    vias += [integral(plan.change.unsimplified, inner.x)] if plan.change and plan.change.unsimplified else []
    line = _opened(part)
    lines = [*(combination([(part.coefficient, each)]) for each in vias), _shown(line, inner)]
    moves = [Move(plan.rule, each, None if plan.is_step or n else plan.words) for n, each in enumerate(lines)]
    while lesser := [each.derivation.plan for each in _pending(line) if not each.derivation.plan.is_step]:
        # The table waits until nothing is left to rewrite, so that all terms are integrated in one line.
        used = [each for each in lesser if each.rest] or lesser
        line = [new for each in line for new in (_opened(each) if _uses(each, used) else [each])]
        notes = list({plain(each.words): each.words for each in used}.values())
        is_many = len(notes) > MOST_NOTES and not used[0].rest
        moves.append(
            Move(used[0].rule, _shown(line, inner), say("standard integrals") if is_many else listed(notes, "; "))
        )
    return moves, line


def _uses(each: Expr | Part, plans: list[Plan]) -> bool:
    return isinstance(each, Part) and any(each.derivation.plan is plan for plan in plans)


def _shown(line: Line, task: Task) -> Node:
    done = sp.Add(*(each for each in line if not isinstance(each, Part)))
    if not (pending := _pending(line)):
        return task.written(done)
    integrals = [(each.coefficient, _integral(each.derivation.task)) for each in pending]
    return combination([*([(sp.S.One, task.written(done))] if done != 0 else []), *integrals])


def _integral(task: Task) -> Node:
    return integral(task.written(task.f), task.x)


def _put_in(line: Line, task: Task) -> list[Node]:
    """The line with each integral's value in brackets, where that shows how the result arises."""
    values = [(each.coefficient, each.derivation.value) for each in _pending(line)]
    if all(coefficient == 1 or not value.is_Add for coefficient, value in values):
        return []
    done = sp.Add(*(each for each in line if not isinstance(each, Part)))
    terms = [*([(sp.S.One, done)] if done != 0 else []), *values]
    return [combination([(coefficient, task.written(value)) for coefficient, value in terms])]


def ending_in(steps: list[Step], result: Node) -> list[Step]:
    """The result takes the place of the last line."""
    *lines, last = steps[-1].shown
    if isinstance(last, Working):
        last = replace(last, moves=(*last.moves[:-1], replace(last.moves[-1], line=result)))
    elif isinstance(last, Chain):
        last = chain(*last.members[:-1], result)
    return [*steps[:-1], replace(steps[-1], shown=(*lines, last))]
