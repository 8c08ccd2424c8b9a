"""Where a function of one variable is defined, as it was typed."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

from sympy import Expr

from symopt.caching import cached_property
from symopt.calculus.periodic import EMPTY, all_intervals, require_line
from symopt.calculus.profile import Profile
from symopt.calculus.results import or_undecided
from symopt.calculus.shape.results import Domain
from symopt.calculus.solving.conditions import solution_set
from symopt.calculus.solving.solution_sets import SolutionSet
from symopt.evidence import InputError, Step, Undecided, maths, say, step
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.conditions import Condition, from_trees
from symopt.reals.line.sets import REALS, merged, union_tree
from symopt.reals.problem import Problem
from symopt.reals.signs.positivity import prove


class _Conditions(Profile):
    """Only the conditions of the domain need to repeat, and not the function."""

    @cached_property
    def period(self) -> Expr | None:
        return self.period_of([])


@lru_cache(maxsize=256)
@or_undecided
def domain_of(problem: Problem) -> Domain:
    require_line(problem, "the domain")
    whole = _Conditions(problem)
    profile = whole.one_period if whole.period else whole
    cells = merged(profile.line.domain(profile.problem.natural, profile.stated))
    if not cells:
        raise InputError(EMPTY)
    intervals, period = all_intervals(whole, cells)
    needs = dict(_needs(problem.tree, problem))
    steps = [each for need, why in needs.items() for each in _need_steps(problem, need, why)]
    if not needs:
        steps.append(step("shape.need", "Nothing in the formula rules out any real number."))
    if merged(whole.stated) != [REALS]:
        steps.append(step("shape.need", say("The exercise allows only #1.", union_tree(merged(whole.stated)))))
    if len(needs) + (merged(whole.stated) != [REALS]) > 1:
        steps.append(step("solutions.intersection", "The domain holds the numbers that meet all of these conditions."))
    claim = say("The domain of #1 is", problem.symbol)
    return Domain(problem=problem, claim=claim, intervals=intervals, period=period, steps=tuple(steps))


def _needs(node: Node, problem: Problem) -> Iterator[tuple[Node, str]]:
    """What each part requires of the variable, and why; inner parts first."""
    if isinstance(node, t.Cases):
        yield node, "A number must fall under one of the cases, and that case's formula must have a value there"
        return
    for child in t.children(node):
        yield from _needs(child, problem)
    own = (need for need in domains.own_requirement(node) if problem.variables[0].name in t.names(need))
    yield from ((need, _reason(node)) for need in own)


def _reason(node: Node) -> str:
    match node:
        case t.Quotient():
            return "A denominator cannot be 0"
        case t.Root():
            return "What is under an even root cannot be negative"
        case t.Call(name) if name.startswith(("ln", "log")):
            return "A logarithm takes only positive numbers"
        case t.Call(name):
            return f"The function {name} is not defined everywhere"
    return "This power is not defined for every base"


def _need_steps(problem: Problem, need: Node, why: str) -> list[Step]:
    if isinstance(need, t.Cases):
        return [step("shape.need", say("#1.", why))]
    stating = step("shape.need", say("#1, so we need #2.", why, need))
    if not isinstance(need, t.Relation) or (len(need.signs) == 1 and isinstance(need.members[0], t.Name)):
        return [stating]
    if _always_holds(problem, need):
        return [step("shape.need", say("#1, so we need #2, which always holds.", why, need))]
    if need.signs == ("!=",):
        return [stating, *_exclusion_steps(problem, need)]
    return [stating, *(each for link in domains.stated(need) for each in _inequality_steps(problem, link))]


def _where_equal(problem: Problem, need: Node) -> SolutionSet | Undecided:
    return solution_set(replace(problem, stated=(t.Relation(tuple(t.children(need)), ("=",)),)))


def _exclusion_steps(problem: Problem, need: Node) -> list[Step]:
    """There are none where the condition was settled only within the others."""
    if isinstance(found := _where_equal(problem, need), Undecided):
        return []
    is_met = found.points or found.families or found.intervals
    return [*found.steps, *([step("shape.excluded", say("So leave out #1.", found.answer))] if is_met else [])]


def _inequality_steps(problem: Problem, need: Node) -> list[Step]:
    if isinstance(found := solution_set(replace(problem, stated=(need,))), Undecided):
        return []
    if found.steps[-1].rule != "solutions.algorithm" or isinstance(ends := _where_equal(problem, need), Undecided):
        return list(found.steps)
    if not (found.points or found.families or found.intervals):
        return list(found.steps)
    text = "The inequality can change only where its sides meet or have a gap. Testing each piece between gives #1."
    where = maths("#1 ∈ #2", problem.variables, union_tree(found.intervals)) if found.intervals else found.answer
    return [*ends.steps, step("solutions.inequality", say(text, where))]


def _always_holds(problem: Problem, need: t.Relation) -> bool:
    if any(domains.requirements(side) for side in need.members):
        return False
    return all(
        isinstance(each, Condition) and prove(each.expr, problem.signs, each.relation != ">=", decide=False)
        for each in from_trees(domains.stated(need))
    )
