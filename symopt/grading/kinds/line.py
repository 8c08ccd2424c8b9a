"""The equation of a line or a plane, in any form; or just what its last variable equals."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symopt.evidence import Refuted, Undecided, say
from symopt.grading import numbers
from symopt.grading.answers import Places, Wrong, differs
from symopt.grading.comparing import formulas
from symopt.grading.keys import Key
from symopt.grading.kinds.equation import EquationAnswer
from symopt.grading.questions import Question
from symopt.grading.reading import maths, values
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare.equality import IDENTICAL, Comparison, Equal, Where, agrees, equal
from symopt.reals.domains import relation, requirements

NOT_LINEAR = say("this is not the equation of a line or a plane: its coefficients must be numbers")
_DIRECTION = re.compile(r"(?i)^\s*(?:the |a )?(?:vertical|horizontal) line[ :,]|\((?:vertical|horizontal)(?: line)?\)")
_AXIS = re.compile(r"\s*(?:[Tt]he )?(\w)[- ]axis\.?\s*")
_SLOPE_INTERCEPT = re.compile(r"=\s*m ?x ?\+ ?[bc]\s*(?==)")


def line_of(equation: Node) -> Places:
    return Places(loci=((equation,),))


@dataclass(frozen=True)
class LineAnswer(EquationAnswer):
    alias: str = ""  # another name for the last variable

    def respelt(self, text: str, question: Question) -> str:
        if (axis := _AXIS.fullmatch(text)) and axis[1] in question.variables and self.dimension == 2:
            return f"{min(set(question.variables) - {axis[1]})} = 0"
        return _SLOPE_INTERCEPT.sub("", _DIRECTION.sub("", super().respelt(text, question)))

    def of_tree(self, tree: Node, question: Question) -> Iterator[Reading]:
        yield from super().of_tree(tree, question)
        match values.items(values.lines(tree)[-1], (",", ";", "and", "where")):
            case [t.Relation() as first, *others] if others:  # with its slope or its point beside it
                yield from (maths.reading(each, question) for each in (first, others[-1]))
            case [only] if question.variables[-1] in t.names(only) and not isinstance(only, t.Relation):
                yield maths.reading(relation(only, "="), question)

    def value_of(self, tree: Node, question: Question) -> Places:
        height, last = t.Name(question.variables[-1]), values.lines(tree)[-1]
        *before, final = values.items(last, (",", ";"))
        last = final if all(_is_working(each, question) for each in before) else last
        last = t.substitute(last, {self.alias: height}) if self.alias not in question.names else last
        if isinstance(last, t.Relation) and values.is_chain(last):
            first, *rest = last.members
            if _is_a_label(first, question):  # L(x) = ..., or T = y = ...
                rest = rest if len(rest) > 1 and height.name in t.names(rest[0]) else [height, rest[-1]]
                last = t.Relation(tuple(rest), ("=",) * (len(rest) - 1))
        elif not isinstance(last, t.Relation | t.Joined):
            last = relation(height, "=", values.formula(last))
        return super().value_of(last, question)

    def compare(self, answer: Places, expected: Places, key: Key, explain: bool) -> Comparison:
        axes, (yours, keys) = key.question.variables, map(_difference, (answer, expected))
        if yours is None or keys is None or (should := _coefficients(keys, axes, key.where)) is None:
            return super().compare(answer, expected, key, explain)
        pivot = max((n for n in range(len(axes)) if not agrees(should[n], t.ZERO, key.where)), default=None)
        if pivot is None:
            return super().compare(answer, expected, key, explain)
        if (given := _coefficients(yours, axes, key.where)) is None:
            rest = t.substitute(keys, {axes[pivot]: t.ZERO})
            on_line = t.substitute(yours, {axes[pivot]: t.Negative(t.Quotient(rest, should[pivot]))})
            if isinstance(equal(on_line, t.ZERO, key.where, explain=False), Refuted):
                return replace(differs(answer, expected), hint=NOT_LINEAR)
            return Undecided(reason=say("it holds on the right line or plane, but is not written as one"))
        if agrees(given[pivot], t.ZERO, key.where):
            return differs(answer, expected)
        pairs = [
            (t.Quotient(a, given[pivot]), t.Quotient(b, should[pivot])) for a, b in zip(given, should, strict=True)
        ]
        found = [equal(a, b, key.where, explain=False) for a, b in pairs]
        if unequal := [pair for pair, each in zip(pairs, found, strict=True) if isinstance(each, Refuted)]:
            return (
                _as_rounded(unequal, differs(answer, expected), key)
                if numbers.decimals(yours)
                else differs(answer, expected)
            )
        return next((each for each in found if not (isinstance(each, Equal) and each.exact)), IDENTICAL)


def _as_rounded(pairs: Sequence[tuple[Node, Node]], wrong: Wrong, key: Key) -> Comparison:
    """Of the coefficients that differ from the key's. In point-slope form, several roundings add up in the constant."""
    given, true = ([numbers.approximate(pair[side]) for pair in pairs] for side in (0, 1))
    if not all(a is not None and b and abs(a - b) < abs(b) / 20 for a, b in zip(given, true, strict=True)):
        return wrong
    if not key.digits:
        return replace(wrong, hint=say(formulas.ROUNDED), codes=("rounded",))
    values = [t.Negative(t.Number(-a)) if a < 0 else t.Number(a) for a in given if a is not None]
    if all(numbers.is_right_to(a, b, key.digits) for a, (_, b) in zip(values, pairs, strict=True)):
        return formulas.ROUNDED_RIGHTLY
    return Undecided(reason=say("its coefficients are close, but not all right to #1 significant figures", key.digits))


def _is_a_label(node: Node, question: Question) -> bool:
    """A name for the line. `m`, or one with a prime, names its slope, and `f(3)` a height."""
    height = question.variables[-1]
    if isinstance(node, t.Label):
        _, bracket, arguments = node.text.partition("(")
        is_a_value = bracket and set(re.findall(r"[^\W\d]\w*", arguments)).isdisjoint(question.variables)
        return not is_a_value and "'" not in node.text and "/" not in node.text
    return isinstance(node, t.Name) and node.name not in question.names and node.name[0] in "fLlTNP" + height


def _is_working(node: Node, question: Question) -> bool:
    """The slope or the height before the line, as in `m = 6`, `f'(x) = 2x` or `f(3) = 9`."""
    if not values.is_chain(node):
        return False
    first = t.children(node)[0]
    is_a_name = isinstance(first, t.Label) or (isinstance(first, t.Name) and first.name not in question.names)
    return is_a_name and not _is_a_label(first, question)


def _difference(line: Places) -> Node | None:
    match line.loci:
        case [[t.Relation((left, right), ("=",))]]:
            return t.difference(left, right)
    return None


def _coefficients(formula: Node, axes: tuple[str, ...], where: Where) -> list[Node] | None:
    """Of each variable, and then the constant term; None unless the formula is affine, and defined everywhere."""
    if any(t.names(each) & set(axes) for each in requirements(formula)):
        return None
    origin = dict.fromkeys(axes, t.ZERO)
    constant = t.substitute(formula, origin)
    slopes = [t.difference(t.substitute(formula, {**origin, x: t.ONE}), constant) for x in axes]
    linear = t.total([*(t.Product((slope, t.Name(x))) for slope, x in zip(slopes, axes, strict=True)), constant])
    return [*slopes, constant] if agrees(formula, linear, where) else None
