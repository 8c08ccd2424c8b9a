"""The wrong answers that an author expects. They are written as a student would, with the exercise's own names."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from symopt.asks.base import Ask
from symopt.asks.function_calls import calls_in, worked_out
from symopt.asks.subjects import Subject
from symopt.evidence import InputError, Undecided, Unsettled
from symopt.grading.answers import Value, with_formulas
from symopt.grading.inputs import Input
from symopt.grading.keys import Key
from symopt.grading.reading.readings import read_answer
from symopt.notation import tree as t
from symopt.notation.prose import plain
from symopt.reals.compare.equality import Equal


def trap_values(ask: Ask, subject: Subject) -> list[Value]:
    if ask.traps and not ask.is_graded:
        raise InputError("traps: this part takes no answer")
    if ask.traps and ask.input is Input.ESSAY:
        raise InputError("traps: a person marks this part, so name them in its rubric")
    found = []
    for number, trap in enumerate(ask.traps, 1):
        try:
            found.append(_value(str(trap.answer), ask, subject))
        except InputError as error:
            raise error.within(f"trap {number}") from None
        except Unsettled as error:
            raise InputError(f"trap {number}: {plain(error.reason)}") from None
    return found


def _value(text: str, ask: Ask, subject: Subject) -> Value:
    question = ask.as_set(ask.expects(subject), subject)
    let = (*calls_in(text, subject), *subject.statement.let)
    question = replace(question, names=question.names.union(subject.given), let=let, function=None, unworked=())
    reading = read_answer(text, question).first
    if reading.value is None:
        assert reading.fault is not None
        reason = reading.fault.reason if isinstance(reading.fault, Undecided) else reading.fault.witness
        raise InputError(f"{plain(reason)}; write it as a student would answer this part")
    return with_formulas(reading.value, lambda tree: worked_out(t.substitute(tree, subject.given), subject))


def trap_faults(values: list[Value], key: Key) -> Iterator[str]:
    for n, value in enumerate(values):
        if isinstance(key.accepted(value, explain=False), Equal):
            yield f"trap {n + 1} is a right answer, so it never applies"
        elif same := [m for m in range(n) if key.matches(value, values[m])]:
            yield f"trap {n + 1} equals trap {same[0] + 1}, so it never applies"
