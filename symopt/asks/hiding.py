"""Keeping a word problem's function, with its domain, names and data, from those who are to find it."""

from __future__ import annotations

from dataclasses import replace

from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.subjects import Subject
from symopt.evidence import InputError, Phrase, Step, listed, say, step
from symopt.grading.questions import Question
from symopt.grading.reading.own_function import by_name
from symopt.notation import tree as t
from symopt.notation.prose import tree_of
from symopt.notation.tree import Node
from symopt.reals.compare.equality import ANYWHERE


def stated(subject: Subject) -> list[Step]:
    """All that a paper says of it."""
    if len(subject.variables) < 2 or subject.statement.is_equation or subject.statement.in_letters:
        return []
    return [
        step("statement", say("Give coordinates in the order #1.", listed([*map(t.Name, subject.variables)], ", ")))
    ]


def blind(question: Question, subject: Subject) -> Question | None:
    """What reads an answer with no knowledge of the function. None where answers cannot be read so."""
    if question.data or subject.statement.in_letters:
        return None
    function = question.function and by_name(question.function.name, question.function.variables)[0]
    return replace(question, function=function, let=(), edges=(), where=ANYWHERE)


def veiled(asked: Phrase, subject: Subject) -> Phrase:
    """A derived question, with the function's name in place of its formula. It may hold no other in the variables."""
    statement, variables = subject.statement, {*subject.variables, *subject.statement.variables}
    formulas = [statement.formula, statement.named or statement.formula]
    formulas += [subject.underlying.tree] if isinstance(subject, ScalarFunction) else []
    call = t.applied(statement.name, subject.variables or statement.variables)

    def is_secret(node: Node) -> bool:
        is_compound = isinstance(node, (*t.ARITHMETIC, t.Relation)) and bool(t.children(node))
        return is_compound and call not in t.walk(node) and not variables.isdisjoint(t.names(node))

    def without(thing: object) -> object:
        if isinstance(thing, Phrase):
            return replace(thing, arguments=tuple(map(without, thing.arguments)))
        if isinstance(thing, str):
            return thing
        tree = tree_of(thing)
        for formula in filter(is_secret, () if statement.is_equation else formulas):
            tree = t.replaced(tree, formula, call)
        if any(map(is_secret, t.walk(tree))):
            raise InputError("its question holds a formula, which may show what is hidden: give the part a text")
        return thing if tree == tree_of(thing) else tree

    return replace(asked, arguments=tuple(map(without, asked.arguments)))
