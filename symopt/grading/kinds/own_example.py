"""A function of the student's own choice, which may come with its own name and variables."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symopt.evidence import Phrase, Unsettled, listed
from symopt.grading.answers import Value
from symopt.grading.keys import Key
from symopt.grading.kinds.formula import FormulaAnswer
from symopt.grading.questions import Question
from symopt.grading.reading import maths, values
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.names import canonical
from symopt.notation.tree import Node
from symopt.reals.compare.equality import agrees

USUAL_VARIABLES = frozenset("xtwuz")  # another lone letter, such as c, may be a constant
_LETTER = r"(?:[^\W\d_]|\\[a-z]+)(?:_?\d|_\{\d\})?"
_LETTERS = rf"\s*{_LETTER}(?:\s*,\s*{_LETTER})*\s*"
_HEAD = re.compile(
    rf"(\s*(?:\$+|\\\()?)\s*(?:(?:(?i:let|take) )?{_LETTER}\s*(?:\\left)?\(({_LETTERS})(?:\\right)?\)\s*:?="
    rf"|\(?({_LETTERS})\)?\s*(?:\|?->|↦|\\mapsto))"
)


@dataclass(frozen=True)
class FunctionAnswer(FormulaAnswer):
    """Its value is a formula in the question's variables."""

    names = ()

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        head, own = _HEAD.match(text), question.variables
        if head:
            text = head[1] + text[head.end() :].replace(head[0].strip(), "")  # each piece may repeat it
            own = tuple(canonical(each.strip()) for each in (head[2] or head[3]).split(","))
        elif numbered := _numbered(text, question):
            own = numbered
        if not set(own) <= set(question.variables) and len(set(own)) != len(question.variables):
            raise Unsettled("it is a function of #1, which are not the question's variables", _letters(own))
        if len(set(own)) != len(question.variables):
            own = question.variables
        fixed = question.names - set(question.variables)
        for reading in super().read(text, replace(question, variables=own, names=fixed | set(own))):
            if isinstance(formula := reading.value, Node):
                used = t.names(formula) - fixed
                is_renamed = not head and len(own) == len(used) == 1 and used <= USUAL_VARIABLES
                meant = dict(zip(used if is_renamed else own, map(t.Name, question.variables), strict=True))
                if not used <= meant.keys():
                    raise Unsettled("it holds #1, and so is not one function", _letters(used - meant.keys()))
                reading = replace(reading, value=t.substitute(formula, meant))
            yield reading

    def of_tree(self, tree: Node, question: Question) -> Iterator[Reading]:
        yield maths.reading(tree, question)

    def value_of(self, tree: Node, question: Question) -> Value:
        match values.items(tree, (",", ";", "where")):
            case [formula, t.Relation((_, t.Word("reals")), ("in",))]:
                tree = formula
        first = values.items(tree)[0]
        if values.is_chain(first) and not _defines(first, question):
            raise Unsettled("it is an equation, and it is not certain which function is meant")
        formula = self._given_in(tree, question)
        if isinstance(formula, t.Joined):
            raise Unsettled("it says more than one formula, and it is not certain which function is meant")
        return values.formula(formula)

    def broken_step(self, tree: Node, key: Key) -> Phrase | None:
        """Working that does not hold leaves it open which function is meant, so `value_of` has refused it."""
        return None


def _numbered(text: str, question: Question) -> tuple[str, ...]:
    """The x1 and x2 that stand for x and y, and would otherwise be read as products."""
    found = {f"{stem}_{index}" for stem, index in re.findall(r"(?<![A-Za-z])([a-z])_?\{?(\d)", text)}
    stems = {name[0] for name in found}
    expected = tuple(f"{min(stems, default='')}_{n + 1}" for n in range(len(question.variables)))
    return expected if len(found) > 1 and found == set(expected) and found.isdisjoint(question.names) else ()


def _defines(chain: Node, question: Question) -> bool:
    """As `y = x^2` does, and `x(x + 1) = x^2 + x`."""
    first, *others = t.children(chain)
    formulas = others if isinstance(first, t.Name) and first.name not in question.variables else [first, *others]
    are_formulas = all(isinstance(node, t.ARITHMETIC) for each in formulas[:-1] for node in t.walk(each))
    return are_formulas and all(agrees(each, formulas[-1]) for each in formulas[:-1])


def _letters(names: set[str] | tuple[str, ...]) -> object:
    return listed([*map(t.Name, sorted(names))])
