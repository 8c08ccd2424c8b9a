"""Whether a sentence or a display would give an answer away."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass

from symopt.asks.cases.result import ByCases
from symopt.asks.terms import CALCULUS, CURVATURES
from symopt.caching import cached_property
from symopt.calculus.matrices.optima.results import Located
from symopt.evidence import Chain, InputError, Phrase, Result, Step, Table, Unsettled, Working
from symopt.grading.answers import Places, described
from symopt.grading.keys import Key
from symopt.grading.kinds.in_letters import InLetters
from symopt.grading.marking import Verdict, mark
from symopt.grading.reading.values import sign_choices
from symopt.notation import tree as t
from symopt.notation.prose import maths_of, pieces, tree_of
from symopt.notation.tree import Node
from symopt.reals.bounds.balls import enclose
from symopt.reals.compare.equality import ANYWHERE, Equal, agrees

ROUNDING = 1e-3  # a decimal this near to an answer gives it away
_SAYS_NONE = r"no|none|not|never|cannot|nothing|unbounded|infeasible|empty|without|only a limit|diverges"
_SAYS_DEFINITE = r"is (?:posi|nega)tive (?:semi)?definite"
_NEARLY_RIGHT = frozenset({"missing-constant", "missing-abs", "jump"})  # such an answer gives it away too


@dataclass(frozen=True)
class Secret:
    """The answer to one question. Where it has no key, its formulas and verdicts are taken from its sentence."""

    result: Result
    key: Key | None = None
    question: Phrase | None = None
    is_hidden: bool = False  # so is its function, and hints are only the fixed advice

    def is_told_by(self, thing: object) -> bool:
        return (
            any(self._verdicts.search(words) for words in _words(thing))
            or any(map(self._is_answer, dict.fromkeys(_values(thing))))
            or any(map(self._earns_the_mark, dict.fromkeys(_formulas(thing))))
            or any(each.is_told_by(thing) for each in self._of_cases)
        )

    @cached_property
    def _of_cases(self) -> list[Secret]:
        if not isinstance(self.result, ByCases):
            return []
        pairs = zip(self.result.cases, self.result.key.cases, strict=True)
        return list({key.value: Secret(result, key) for (_, result), (_, key) in pairs}.values())

    @cached_property
    def _is_none(self) -> bool:
        return self._earns_the_mark("none")

    @cached_property
    def _topics(self) -> list[str]:
        """All the words to choose from are kept back, since leaving out only the right one would tell it too."""
        if self.key and isinstance(self.key.value, Node | Places):
            return []
        said = " ".join(_words(described(self.key.value) if self.key else self.result.answer))
        own = [topic for topic in CALCULUS.topics if re.search(rf"\b(?:{'|'.join(topic.words)})\b", said, re.I)]
        return [re.sub(r"\?P<\w+>", "?:", topic.pattern) for topic in own] + [_SAYS_DEFINITE] * (CURVATURES in own)

    @cached_property
    def _verdicts(self) -> re.Pattern[str]:
        patterns = [*self._topics, _SAYS_NONE] if self._is_none else self._topics
        return re.compile(rf"\b(?:{'|'.join(patterns) or '(?!)'})\b", re.IGNORECASE)

    @cached_property
    def _answers(self) -> list[Node]:
        if self.key is None:
            found = list(_values(self.result.answer))
        elif isinstance(self.key.value, Node):
            found = list(_values(self.key.value))
        elif self._is_none:
            found = [t.INFINITY, t.MINUS_INFINITY]
        else:
            places = Places() if self._topics else self.key.places
            starts = [t.substitute(c, dict.fromkeys(p.counters, t.ZERO)) for p in places.progressions for c in p.point]
            found = [*places.trees, *starts]
        found += self.result.as_worked if isinstance(self.result, Located) else ()
        return [each for each in dict.fromkeys(found) if self.key or not isinstance(each, t.Name)]

    def _is_answer(self, value: Node) -> bool:
        return any(self._are_alike(value, answer) for answer in self._answers)

    def _are_alike(self, value: Node, answer: Node) -> bool:
        if isinstance(value, t.Group) and isinstance(answer, t.Group):  # intervals, whatever their brackets
            return len(value.items) == len(answer.items) and all(map(self._are_alike, value.items, answer.items))
        if value == answer or isinstance(value, t.Group) or isinstance(answer, t.Group):
            return value == answer
        try:
            if self.key and isinstance(kind := self.key.question.kind, InLetters):
                value = kind.model.checked(value)
                return isinstance(InLetters.compare(kind, value, answer, self.key, explain=False), Equal)
            if not t.names(value) and not t.names(answer):
                return math.isclose(float(enclose(value)), float(enclose(answer)), rel_tol=ROUNDING, abs_tol=1e-12)
            return agrees(value, answer, self.key.where if self.key else ANYWHERE)
        except (ArithmeticError, InputError, Unsettled):  # it has no value, as a name for a derivative has none
            return False

    def _earns_the_mark(self, formula: str) -> bool:
        if self.key is None:
            return False
        found = mark(formula, self.key)
        return found.verdict is Verdict.CORRECT or not _NEARLY_RIGHT.isdisjoint(found.mistakes)


def _parts(thing: object) -> tuple[object, ...] | None:
    """None for a word or a formula."""
    match thing:
        case Step():
            return (thing.text, *thing.shown)
        case Phrase():
            return thing.arguments
        case Chain():
            return thing.members
        case Working():
            return (thing.start, *(move.line for move in thing.moves))
        case Table():
            return (*thing.header, *(cell for row in thing.rows for cell in row))
    return None


def _words(thing: object) -> Iterator[str]:
    if isinstance(thing, Phrase | str):
        yield "".join(" … " if is_maths else text for is_maths, text in pieces(thing, latex=False))
    else:
        yield from (words for part in _parts(thing) or () for words in _words(part))


def _formulas(thing: object) -> Iterator[str]:
    """As a student would copy them."""
    if isinstance(thing, Phrase | str) or (parts := _parts(thing)) is None:
        yield from (text for is_maths, text in pieces(thing, latex=False) if is_maths)
    elif isinstance(thing, Chain) and not thing.identity:
        sides = [maths_of(each, latex=False) for each in thing.members]
        yield f" {thing.sign} ".join(sides)
        yield from (side for side in sides if side != "0")
    elif isinstance(thing, Chain | Working):
        yield from (maths_of(each, latex=False) for each in parts)
    else:
        yield from (formula for part in parts for formula in _formulas(part))


def _values(thing: object) -> Iterator[Node]:
    """The formulas that it offers as values. The 0 of `2x - 4 = 0` is none, but that of `x = 0` is one."""
    if isinstance(thing, Chain) and not thing.identity and not isinstance(thing.members[0], Phrase):
        yield from _values_in(t.Relation(tuple(map(tree_of, filter(_is_formula, thing.members))), ("=",)))
        yield from (value for each in thing.members if not _is_formula(each) for value in _values(each))
    elif (parts := _parts(thing)) is not None:
        yield from (value for part in parts for value in _values(part))
    elif not isinstance(thing, str):
        yield from _values_in(tree_of(thing))


def _is_formula(thing: object) -> bool:
    return not isinstance(thing, Phrase | str)


def _values_in(tree: Node) -> Iterator[Node]:
    match tree:
        case t.Relation(members):
            if isinstance(members[0], (t.Name, t.Label, t.Group, *t.UNEVALUATED)):
                yield from (value for each in members[1:] for value in _values_in(each))
            else:
                yield from (each for each in members if t.names(each))
        case t.Joined() | t.Matrix() | t.Group():
            yield from [tree] if isinstance(tree, t.Group) else []
            yield from (value for each in t.children(tree) for value in _values_in(each))
        case t.Cases(values):
            yield from values
        case _:
            yield from sign_choices(tree)
