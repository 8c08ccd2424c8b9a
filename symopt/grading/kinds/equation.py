"""An equation, or several: the same if they have the same solutions."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symopt.evidence import Phrase
from symopt.grading import numbers, working
from symopt.grading.answers import (
    Misshapen,
    Places,
)
from symopt.grading.comparing import point_sets
from symopt.grading.keys import Key
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.questions import Question
from symopt.grading.reading import (
    alternatives,
    inequalities,
    maths,
    remarks,
    values,
)
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.filling import neat
from symopt.notation.tree import Node
from symopt.reals.compare import sampling
from symopt.reals.compare.equality import IDENTICAL, Comparison
from symopt.reals.compare.identity import identical
from symopt.reals.domains import requirements


@dataclass(frozen=True)
class EquationAnswer(AnswerKind):
    names = ("equation",)
    value_type = Places

    def of_tree(self, tree: Node, question: Question) -> Iterator[Reading]:
        yield maths.reading(tree, question)
        yield from (maths.reading(other, question) for other in _other_trees(tree, question))

    def value_of(self, tree: Node, question: Question) -> Places:
        loci = []
        options = values.items(values.lines(tree)[-1], ("or",))
        for option in (each for item in options for each in values.sign_choices(item)):
            parts = values.items(option, (",", "and"))
            if not all(isinstance(part, t.Relation) for part in parts):
                raise Misshapen("an equation is expected here")
            loci.append(tuple(condition for part in parts for condition in inequalities.checked(_ends(part))))
        return Places(loci=tuple(loci))

    def compare(self, answer: Places, expected: Places, key: Key, explain: bool) -> Comparison:
        return IDENTICAL if _proportional(answer, expected) else point_sets.compare(answer, expected, key)

    def broken_step(self, tree: Node, key: Key) -> Phrase | None:
        """Each line should have the solutions of the one before."""
        exact = replace(key, question=replace(key.question, kind=self), digits=None)
        return working.first_broken(itertools.pairwise(working.equations(tree, key.question)), exact)


def _ends(node: Node) -> Node:
    """`y = a = b` says that y is b."""
    if values.is_chain(node) and len(members := t.children(node)) > 2 and not isinstance(members[1], t.Name):
        return t.Relation((members[0], members[-1]), ("=",))
    return node


def _other_trees(tree: Node, question: Question) -> Iterator[Node]:
    last = values.lines(tree)[-1]
    if (exact := remarks.without_restatements(tree, question)) is not tree:
        yield exact
    yield from alternatives.one_of_several(tree)
    yield from alternatives.in_the_questions_letters(last, question)
    if isinstance(last, t.Relation):
        yield from _restated(last, question)
    else:  # only its right side
        yield from (t.Relation((t.Name(x), last), ("=",)) for x in question.variables if x not in t.names(last))


def _restated(equation: t.Relation, question: Question) -> Iterator[Node]:
    first, last = equation.members[0], equation.members[-1]
    if isinstance(first, t.Label):  # f(x) for y
        yield from (t.Relation((t.Name(name), last), ("=",)) for name in question.variables)
    elif values.is_chain(equation):  # (y - 3)/(x - 1) = 2 is a line but for one point
        (a, b), (c, d) = ((s.top, s.bottom) if isinstance(s, t.Quotient) else (s, t.ONE) for s in (first, last))
        if t.names(b) or t.names(d):
            yield t.Relation((neat(t.Product((a, d))), neat(t.Product((c, b)))), ("=",))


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
    factor = ratio and ratio.limit_denominator(10**6)
    return identical(a, t.Product((t.number(factor), b))) if factor else False
