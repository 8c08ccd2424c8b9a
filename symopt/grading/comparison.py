"""Comparing an answer's value with a key's, whatever their shape."""

from __future__ import annotations

from dataclasses import replace

from symopt.evidence import Refuted, Undecided, Unsettled, say
from symopt.grading import numbers
from symopt.grading.answers import (
    Kinds,
    Places,
    Value,
    Word,
    Wrong,
    described,
    union,
)
from symopt.grading.comparing import formulas, point_sets
from symopt.grading.keys import Key
from symopt.grading.questions import Shape
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare import sampling
from symopt.reals.compare.equality import IDENTICAL, Comparison, Equal
from symopt.reals.compare.identity import identical
from symopt.reals.domains import requirements


def compare(answer: Value, key: Key, explain: bool = True) -> Comparison:
    try:
        return _compare(answer, key.value, key, explain)
    except Unsettled as error:
        return Undecided(reason=error.reason)


def matches(answer: Value, value: Value, key: Key) -> bool:
    return isinstance(compare(answer, key.expecting(value), explain=False), Equal)


def _compare(answer: Value, expected: Value, key: Key, explain: bool) -> Comparison:
    match answer, expected:
        case t.Matrix(), t.Matrix():
            return _grids(answer, expected, key, explain)
        case Node(), Node() if not isinstance(answer, t.Matrix) and not isinstance(expected, t.Matrix):
            return formulas.compare(answer, expected, key, explain)
        case Places(), Places():
            return (
                IDENTICAL
                if key.question.shape is Shape.EQUATION and _proportional(answer, expected)
                else point_sets.compare(answer, expected, key)
            )
        case Word(), Word() if answer.word == expected.word:
            return _qualified(answer, key)
        case Word(), Word() if key.question.shape is Shape.WORD and not key.question.topic:
            raise Unsettled("it is another word than the key, and may mean the same")
        case tuple(), tuple():
            return _kinds(answer, expected, key)
    return Wrong(witness=say("yours is #1; it should be #2", described(answer), described(expected)))


def _qualified(word: Word, key: Key) -> Comparison:
    if word.qualifier and not (key.confirms and key.confirms(word)):
        raise Unsettled('it is right apart from the further claim "#1", which is not confirmed', word.qualifier)
    return IDENTICAL


def _size(grid: t.Matrix) -> str:
    return (
        "one entry"
        if len(grid.entries) == 1
        else f"{len(grid.entries)} entries"
        if grid.columns == 1
        else f"{len(grid.rows)} rows of {grid.columns}"
    )


def _grids(answer: t.Matrix, expected: t.Matrix, key: Key, explain: bool) -> Comparison:
    if (len(answer.entries), answer.columns) != (len(expected.entries), expected.columns):
        sizes = say("it has #1, and should have #2", _size(answer), _size(expected))
        return Wrong(witness=sizes, hint=say("it has the wrong number of entries"))
    found = [formulas.compare(a, b, key, explain) for a, b in zip(answer.entries, expected.entries, strict=True)]
    wrong = [(n, each) for n, each in enumerate(found) if isinstance(each, Refuted)]
    if wrong:
        n, fault = next((pair for pair in wrong if not isinstance(pair[1], Wrong)), wrong[0])
        place = (
            f"entry {n + 1}"
            if answer.columns == 1
            else f"row {n // answer.columns + 1}, column {n % answer.columns + 1}"
        )
        witness = say("in #1, #2", place, fault.witness)
        return (
            replace(fault, witness=witness)
            if isinstance(fault, Wrong)
            else Wrong(witness=witness, hint=say("check #1", place))
        )
    return next(
        (each for kind in (Undecided, Equal) for each in found if isinstance(each, kind) and each is not IDENTICAL),
        IDENTICAL,
    )


def _proportional(answer: Places, expected: Places) -> bool:
    """The quick case of equal equations: one is a multiple of the other, and both are defined everywhere."""
    equations = [condition for places in (answer, expected) for locus in places.loci for condition in locus]
    if (
        len(equations) != 2
        or len(answer.loci) != 1
        or not all(isinstance(e, t.Relation) and e.signs == ("=",) for e in equations)
    ):
        return False
    a, b = (t.difference(*t.children(equation)) for equation in equations)
    if requirements(a) or requirements(b):
        return False
    point = next(sampling.base_points(sorted(t.names(a) | t.names(b))))
    ratio = numbers.approximate(t.Quotient(a, b), point)
    return any(
        identical(a, t.Product((t.number(guess), b)))
        for guess in ([ratio.limit_denominator(10**6)] if ratio else [])
        if guess
    )


def _kinds(answer: Kinds, expected: Kinds, key: Key) -> Comparison:
    def of_kind(kinds: Kinds, word: str | None) -> Places:
        return union(places for places, kind in kinds if places and word in (None, kind.word))

    words = {kind.word for _, kind in expected}
    if "varies" in words:
        raise Unsettled("the kind varies along a set of stationary points, so a person has to compare")
    if answer and answer[0][0] is None:
        everything = of_kind(expected, None)
        if words != {answer[0][1].word}:
            return Wrong(
                witness=say("it should be #1", described(expected)),
                hint=say("name each point with its kind") if len(expected) > 1 else None,
            )
        if len(everything.points) + len(everything.progressions) + len(everything.loci) + len(everything.ranges) > 1:
            raise Unsettled("the kind is right for every stationary point, but the points are not named")
    else:
        if not isinstance(found := point_sets.compare(of_kind(answer, None), of_kind(expected, None), key), Equal):
            return found
        for word in sorted(words | {kind.word for _, kind in answer}):
            found = point_sets.compare(of_kind(answer, word), of_kind(expected, word), key)
            if isinstance(found, Refuted):
                return Wrong(
                    witness=say("for the kind #1, #2", word, found.witness),
                    hint=say("the points are right, but a kind is not"),
                )
    for _, kind in answer:
        _qualified(kind, key)
    return IDENTICAL
