"""Comparing an answer with a key in each case of either, and on each boundary between two cases."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from symopt.evidence import InputError, Phrase, Refuted, Undecided, Unsettled, listed, say
from symopt.grading.answers import CaseTable, Value, Wrong, formulas_in, places_in, with_formulas
from symopt.grading.keys import Key
from symopt.grading.numbers import infinite
from symopt.notation import tree as t
from symopt.notation.symbolic import to_sympy
from symopt.reals import domains
from symopt.reals.bounds.balls import Undefined
from symopt.reals.cases import Case
from symopt.reals.compare.equality import Comparison, Equal, Where
from symopt.reals.conditions import from_trees
from symopt.reals.exact.constants import OpenSign
from symopt.reals.problem import check_constants
from symopt.reals.signs.positivity import Region

MOST_SPLITS = 6  # of one case of the key, one within the other
SOMETIMES = say("it is right for some values of the parameters, but not for all")
UNCOVERED = say("it leaves out some values of the parameters")


def compare(answer: Value, key: Key, explain: bool) -> Comparison:
    verdicts = [
        (part, found)
        for case, own in key.cases or _as_one_case(key)
        for part, values in _parts(answer, case, key)
        for found in _in_case(values, part, own, key, explain)
    ]
    for case, found in verdicts:
        if isinstance(found, Refuted):
            is_sometimes_right = any(isinstance(other, Equal) and not part.is_tie for part, other in verdicts)
            return _refuted(case, found, is_sometimes_right)
    if doubts := [(case, found) for case, found in verdicts if isinstance(found, Undecided)]:
        return Undecided(reason=_within(doubts[0][0], doubts[0][1].reason))
    is_exact = all(isinstance(found, Equal) and found.exact for _, found in verdicts)
    return Equal(claim=say("it agrees with the key in every case"), exact=is_exact)


def _as_one_case(key: Key) -> list[tuple[Case, Key]]:
    variables = set(key.question.variables)
    assumed = (each for each in key.where.conditions if t.names(each).isdisjoint(variables))
    return [(Case(Region(from_trees(assumed))), key)]


def _within(case: Case, said: Phrase) -> Phrase:
    return say("where #1, #2", listed(case.conditions), said) if case.choices else said


def _refuted(case: Case, found: Refuted, is_sometimes_right: bool) -> Wrong:
    wrong = found if isinstance(found, Wrong) else Wrong(witness=found.witness)
    if is_sometimes_right and wrong.hint != UNCOVERED and "rounded" not in wrong.codes:
        wrong = replace(wrong, hint=SOMETIMES, codes=("missing-case",))
    return replace(wrong, witness=_within(case, found.witness))


def _parts(answer: Value, case: Case, key: Key, splits: int = 0) -> Iterator[tuple[Case, list[Value]]]:
    """Of the case, each with all that the answer says there, and with no max or abs left to take a branch."""
    said: list[Value] | None = None
    try:
        said = [with_formulas(value, case.put_in) for value in _said(answer, case)]
        others = {name for value in said for tree in formulas_in(value) for name in t.names(tree)} - key.question.names
        resolved = partial(case.resolved, variables=frozenset({*key.question.variables, *others}))
        plain = [value if _has_gap(value) else with_formulas(value, resolved) for value in said]
        for interval in (
            each for value in plain if not others and not _has_gap(value) for each in places_in(value).ranges
        ):
            if not infinite(interval.low) and not infinite(interval.high):
                case.sign(to_sympy(t.difference(interval.high, interval.low)))  # it may be empty in a part
        yield case, plain
    except OpenSign as doubt:
        try:
            if splits == MOST_SPLITS:
                raise Unsettled("the answer has too many cases to compare") from None
            parts = case.split(doubt.expr)
        except Unsettled:
            if said is None:
                raise
            yield case, said
            return
        for part in parts:
            yield from _parts(answer, part, key, splits + 1)


def _said(answer: Value, case: Case) -> list[Value]:
    if not isinstance(answer, CaseTable):
        return [answer]
    said = []
    for value, condition in zip(answer.values, answer.conditions, strict=False):
        if all(map(case.holds, domains.stated(condition))):
            said.append(value)
            if answer.is_ordered:
                break
    return said or list(answer.values[len(answer.conditions) :])


def _has_gap(value: Value) -> bool:
    """Whether it divides by 0, or the like."""
    try:
        for tree in formulas_in(value):
            if not isinstance(tree, t.Matrix) and t.INFINITY not in t.walk(tree):
                check_constants(tree)
    except (InputError, Undefined):
        return True
    return False


def _in_case(said: list[Value], case: Case, key: Key, whole: Key, explain: bool) -> Iterator[Comparison]:
    if not said and not whole.cases:  # a needless proviso may be only caution
        yield Undecided(reason=say("it gives no answer"))
    elif not said:
        yield Wrong(witness=say("it gives no answer"), hint=UNCOVERED, codes=("missing-case",))
    here = partial(with_formulas, change=case.put_in)
    on_variables = (each for each in key.where.conditions if t.names(each) & set(key.question.variables))
    conditions = (*case.where.conditions, *map(case.put_in, on_variables))
    where = Where(conditions, tuple(map(case.put_in, key.where.defined)))
    key = replace(key, value=here(key.value), where=where, also=tuple(map(here, key.also)))
    for value in said:
        if not _has_gap(value):
            yield _compared(value, key, explain)
        elif case.is_tie and not isinstance(whole.value, CaseTable):
            yield Undecided(reason=say("its formula has no value"))
        else:
            yield Wrong(witness=say("its formula has no value"))


def _compared(value: Value, key: Key, explain: bool) -> Comparison:
    if isinstance(value, t.Node) and (fault := key.scheme.fault_of_form(value)):
        return Wrong(witness=fault, hint=fault, codes=("unevaluated",))
    found = key.accepted(value, explain)
    doubts = (why for doubtful, why in key.doubtful if isinstance(found, Refuted) and key.matches(value, doubtful))
    return next((Undecided(reason=say("#1", why)) for why in doubts), found)
