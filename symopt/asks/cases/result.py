"""The result of going by cases: its key, its worked solution, and what the second opinion is to attack."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

from symopt.asks.base import written
from symopt.asks.cases import merging
from symopt.asks.cases.conditions import Partition
from symopt.asks.cases.splitting import Solved, solved_cases
from symopt.asks.scalar.claims import posed
from symopt.asks.scalar.subject import ScalarFunction
from symopt.evidence import Phrase, Result, Step, Table, listed, maths, say, step
from symopt.grading.answers import CaseTable, Claim, Value, Word, point_tree
from symopt.grading.keys import Key, MarkScheme
from symopt.grading.kinds.classification import ClassifiedPoints
from symopt.grading.numbers import infinite
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.printer import to_text
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.problem import Problem
from symopt.second_opinion import cases as attack
from symopt.second_opinion import claims as second_opinion

if TYPE_CHECKING:
    from symopt.asks.scalar.base import FunctionAsk


@dataclass(frozen=True, kw_only=True)
class ByCases(Result):
    problem: Problem = field(repr=False)
    cases: tuple[tuple[Node, Result], ...]  # each with its condition
    formula: Node | None  # the answer, where one number or point gives it in all the cases
    key: Key = field(repr=False, compare=False)

    @property
    def answer(self) -> Phrase:
        assert self.key.shown
        return self.key.shown

    def fields(self, ask: Any) -> dict[str, Any]:
        cases = [{"when": to_text(condition), **ask.fields(result)} for condition, result in self.cases]
        return {**(written(self.formula) if self.formula else {"exact": None}), "cases": cases}


@dataclass
class _InEveryCase(MarkScheme):
    keys: list[Key]

    def confirms(self, claim: Claim) -> bool:
        return all(key.scheme.confirms(claim) for key in self.keys)


def by_cases(
    ask: FunctionAsk, subject: ScalarFunction, reason: Phrase
) -> tuple[ByCases, list[second_opinion.Refutable]]:
    cases = solved_cases(ask, subject, reason)
    partition = Partition([each.case for each in cases])
    rows = merging.merged(cases, partition.switches)
    value, said = rows[0].value, [ask.worded(subject, row.value) for row in rows]
    conditions = [partition.condition([each.case for each in row.members]) for row in rows if len(rows) > 1]
    if conditions:
        value = CaseTable(tuple(row.value for row in rows), tuple(conditions))
        parts = [say("if #1, #2", *pair) for pair in zip(conditions, said, strict=True)]
        shown = say("By cases: " + "; ".join(f"#{n + 1}" for n in range(len(parts))) + ".", *parts)
        last = step("cases.table", "Together:", Table(("case", "answer"), tuple(zip(conditions, said, strict=True))))
    else:
        shown = say("In every case, #1.", said[0])
        last = step("cases.formula", "One answer covers all the cases.")
    question, keys = ask.expects(subject), [each.key for each in cases]
    digits = max(key.digits or 0 for key in keys) or None
    own = tuple((each.case, replace(each.key, digits=digits)) for each in cases)
    result = ByCases(
        problem=subject.problem,
        cases=tuple((_condition(partition, [each], cases), each.result) for each in cases),
        formula=_formula(value),
        key=Key(question, value, question.where, digits, shown=shown, scheme=_InEveryCase(keys), cases=own),
        steps=(*_steps(ask, cases, partition), last),
    )
    claims = [claim for each in cases for claim in ask.claims(each.subject, each.result)]
    return result, [*claims, *_merging_claims(subject.problem, cases, [row.value for row in rows], conditions)]


def _condition(partition: Partition, own: Sequence[Solved], cases: Sequence[Solved]) -> Node:
    if len(own) == len(cases):
        return domains.all_of(domains.any_of([each.case.conditions for each in own]))
    return partition.condition([each.case for each in own])


def _formula(value: Value) -> Node | None:
    if isinstance(value, Node):
        return value
    is_a_point = value.places == value and value.places.is_finite and len(value.places.points) == 1
    return point_tree(value.places.points[0]) if is_a_point else None


def _steps(ask: FunctionAsk, cases: Sequence[Solved], partition: Partition) -> Iterator[Step]:
    """Cases with the same working are taken together. A tie is a special function, whose working is finer detail."""
    alike: list[list[Solved]] = []
    for each in cases:
        same = (own for own in alike if not each.case.values and _is_worked_alike(own[0], each))
        if (group := next(same, None)) is None:
            alike.append(group := [])
        group.append(each)
    general, ties = ([own for own in alike if bool(own[0].case.values) is is_tie] for is_tie in (False, True))
    columns = zip(*(own[0].result.steps for own in general), strict=False) if len(general) > 1 else ()
    shared = [column[0] for column in itertools.takewhile(lambda each: each.count(each[0]) == len(each), columns)]
    compared = listed([say("#1 with #2", as_tree(each.left), as_tree(each.right)) for each in partition.switches])
    aside = " Apart from the ties, which come last, the cases start alike." if shared and ties else ""
    yield step("cases.split", say("Go by cases, comparing #1.#2", compared, aside))
    yield from shared
    for number, own in enumerate([*general, *ties], 1):
        first, problem = own[0], own[0].subject.problem
        found = ask.worded(first.subject, first.key.value)
        heading = say("Case #1: #2.", str(number), _condition(partition, own, cases))
        if first.case.values:
            function = maths("#1 = #2", problem.label(), problem.tree)
            text = say("#1 Here #2, and #3.", heading, function, found)
            yield step("cases.tie", text, substeps=first.result.steps)
        else:
            yield step("cases.case", heading)
            yield from first.result.steps[len(shared) :]
            yield step("cases.found", say("So in this case #1.", found))


def _is_worked_alike(a: Solved, b: Solved) -> bool:
    return not a.case.values and (a.result.steps, a.key.value) == (b.result.steps, b.key.value)


def _merging_claims(
    problem: Problem, cases: Sequence[Solved], values: list[Value], conditions: list[Node]
) -> Iterator[second_opinion.Claim]:
    """For all the parameters, and then within each case, since few values fall on a tie by chance."""
    found = tuple(_row(each.key.value, each.case.conditions) for each in cases)
    rows = tuple(_row(value, conditions[n : n + 1]) for n, value in enumerate(values))
    whole = posed(problem)
    assumed = (*whole.assumed, *problem.where_parameters.conditions)
    for more in ((), *(each.conditions for each in found)):
        yield attack.Merged(replace(whole, assumed=(*assumed, *more)), found, rows)


def _row(value: Value, conditions: list[Node]) -> attack.Row:
    trees = [value] if isinstance(value, Node) else value.places.trees
    numbers = [each for tree in trees for each in (tree.items if isinstance(tree, t.Group) else [tree])]
    stated = tuple(each for condition in conditions for each in domains.stated(condition))
    return attack.Row(stated, tuple(each for each in numbers if not infinite(each)), _words(value))


def _words(value: Value) -> frozenset[str]:
    if isinstance(value, ClassifiedPoints):
        return frozenset(value.words)
    return frozenset([value.word] if isinstance(value, Word) else [])
