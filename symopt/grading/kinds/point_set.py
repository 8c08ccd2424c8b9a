"""What all sets of points share: lists, intervals, families and curves are read and compared alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symopt.evidence import Phrase
from symopt.grading import diagnosis, working
from symopt.grading.answers import (
    Misshapen,
    Places,
    Value,
    point_tree,
)
from symopt.grading.comparing import point_sets
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.equation import EquationAnswer
from symopt.grading.kinds.written import Written
from symopt.grading.questions import Question
from symopt.grading.reading import (
    alternatives,
    function_values,
    inequalities,
    labels,
    maths,
    separators,
    spellings,
    values,
    words,
)
from symopt.grading.reading.places import Habit, PlaceReader
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.names import Vocabulary, natural_key
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison

_ON_A_LINE = spellings.table(
    (r"^\s*(?:np\.)?array\(\[([^][]*)\]\)\s*$", r"{\1}"),
    (r"(?<=[\w)]) [vV] (?=[a-z]\w* ?[=<>])|(?<=[\w)]) ?\|\| ?(?=[^|]*[<>=][^|]*$)|(?<=\)) \| (?=\()", " or "),
)
_NATURAL = re.compile(r"\b([jklmn])\s*(?:∈|\\in|in)\s*(?:ℕ|N|\\mathbb\s*(?:\{N\}|N))(?:_\{?0\}?|₀)?(?![\w^])")
_REALS = re.compile(
    r"(?:for |on )?(?:all|any|every)(?: of)?(?: the)? (?:reals?(?: numbers?| [a-z])?|[a-zℝ]|\\mathbb ?r)"
    r"|everywhere|always|r|(?:the )?(?:whole )?real (?:line|numbers)|reals"
)


@dataclass(frozen=True)
class PointSetAnswer(AnswerKind):
    value_type = Places
    nothing = Places()
    lists_points = True
    is_constant = True

    any_letter: bool = False  # the unknown has no fixed name, as a step size has none

    def respelt(self, text: str, question: Question) -> str:
        text = super().respelt(spellings.applied(_ON_A_LINE, text) if self.dimension == 1 else text, question)
        if self.any_letter and question.variables:
            text = re.sub(rf"(?i)\b(?:{question.terms.unknowns})(?=\s*(?:[<>≤≥]|in\b))", question.variables[0], text)
        return text

    def in_words(self, text: str, question: Question) -> Value | None:
        if text.strip() not in (*question.names, "r") and _REALS.fullmatch(words.plain_words(text)):
            return Places(ranges=(inequalities.EVERYTHING,)) if self.dimension == 1 else Places(loci=((),))
        return super().in_words(text, question)

    def separated(self, text: str, question: Question, known: Vocabulary, even_unspaced: bool) -> str:
        return super().separated(separators.with_commas_before_integers(text), question, known, even_unspaced)

    def listed(self, text: str, question: Question) -> list[str]:
        text, from_one = (_with_counting_bound(text, question, least) for least in (0, 1))
        found = super().listed(_in_usual_brackets(text) if self.dimension == 1 else text, question)
        return found if from_one == text else [*found, from_one]

    def of_tree(self, tree: Node, question: Question) -> Iterator[Reading]:
        yield from self._as_written(tree, question)
        for habit in Habit:
            is_usual = habit is Habit.SEPARATE_SIGNS
            if not is_usual or sum(isinstance(each, t.PlusMinus) for each in t.walk(tree)) > 1:
                reader = replace(self._reader(question), habit=habit)
                yield replace(maths.reading(tree, question, reader.read), is_usual=is_usual)
        yield from (maths.reading(other, question) for other in self._other_trees(tree, question))

    def _as_written(self, tree: Node, question: Question) -> Iterator[Reading]:
        return function_values.readings(tree, question)

    def _other_trees(self, tree: Node, question: Question) -> Iterator[Node]:
        yield from alternatives.shortened(tree, question)
        yield from alternatives.points_alone(tree, question)
        yield from self._below_the_graph(values.lines(tree)[-1])

    def _below_the_graph(self, line: Node) -> Iterator[Node]:
        groups = (each for each in t.walk(line) if isinstance(each, t.Group) and each.brackets == "()")
        if points := [point_tree(each.items[:-1]) for each in groups if len(each.items) == self.dimension + 1]:
            yield t.Joined(tuple(points), ",")

    def _reader(self, question: Question) -> PlaceReader:
        return PlaceReader(question, self.dimension)

    def value_of(self, tree: Node, question: Question) -> Places:
        return self._reader(question).read(tree)

    def caveat(self, tree: Node, question: Question) -> Phrase | None:
        has_fixed_letters = question.variables and not self.any_letter
        return labels.misnomer(labels.other_unknown(tree, question)) if has_fixed_letters else None

    def compare(self, answer: Places, expected: Places, key: Key, explain: bool) -> Comparison:
        return point_sets.compare(answer, expected, key)

    def mistakes(self, answer: Places, expected: Places) -> Iterator[Mistake]:
        if expected.is_finite and expected.points:
            yield diagnosis.wrong_sign(Places(tuple(tuple(map(t.Negative, point)) for point in expected.points)))
            if len(expected.points[0]) > 1:
                yield diagnosis.out_of_order(Places(tuple(point[::-1] for point in expected.points)))

    def broken_step(self, tree: Node, key: Key) -> Phrase | None:
        """Only in one exact equation being solved. Solving one factor at a time is no series of equal lines."""
        earlier = working.equations(tree, key.question)[:-1]
        is_solved_early = any(all(isinstance(t.children(each)[0], t.Name) for each in line.items) for line in earlier)
        is_infinite = key.places.ranges or key.places.progressions
        if len(key.question.variables) != 1 or is_solved_early or key.digits or is_infinite:
            return None
        return EquationAnswer().broken_step(tree, key)

    @classmethod
    def question_for(cls, written: Written) -> Question:
        subjects = _subjects(written.tree)
        variables = written.variables or tuple(sorted(subjects, key=natural_key))
        if not cls._has_coordinates(written):
            constants = t.names(written.tree) - subjects  # the L of (0, 2/L), even if it is listed as a variable
            variables = tuple(name for name in variables if name not in constants) or tuple(sorted(subjects))
        kind = cls(cls._dimension(written, variables), any_letter=set(variables).isdisjoint(written.variables))
        question = written.question(kind)
        return replace(question, variables=variables, names=question.names - cls._counters(written))

    @classmethod
    def _has_coordinates(cls, written: Written) -> bool:
        return False

    @classmethod
    def _dimension(cls, written: Written, variables: tuple[str, ...]) -> int:
        return next((len(each.items) for each in tuples_in(written.tree)), 1)

    @classmethod
    def _counters(cls, written: Written) -> set[str]:
        """The letters of a key that run through the integers."""
        return free_letters(written) & set("kn") if written.stated_kind and t.PI in t.walk(written.tree) else set()

    @classmethod
    def key_for(cls, written: Written) -> Key:
        key = super().key_for(written)
        if key.places.loci and not key.question.variables:
            raise Misshapen("name the variables of its equation")
        return key


def _in_usual_brackets(text: str) -> str:
    """`]0, 1[` as `(0, 1)`, `R \\ {0}` with its own sign, and `R^+` as an interval."""
    text = re.sub(r"(?<=[ℝR}])\s*\\(?=\s*[\[({])(?!\{[^{}]*\\\})|(?<=[ℝR}])\s*\\ ", " ∖ ", text)
    text = re.sub(r"(?:ℝ|\bR|\\mathbb\s*\{?R\}?)(?:\^\{?\+\}?|⁺|_\{>\s*0\}|\+$)", "(0, ∞)", text)
    if not re.search(r"(?:^|[∈∪U]|\\in|\\cup|\b(?:and|or|in))\s*(?:\\left)?\]|\[\s*(?:\.?$|[∪U]|\\cup|and|or)", text):
        return text
    interval = r"(?<![\w)}.])(?:\\left)?([][]|\((?=[^()]*\[))([^][]+[,;][^][]+)([][])"
    return re.sub(interval, lambda found: found[1].replace("]", "(") + found[2] + found[3].replace("[", ")"), text)


def _with_counting_bound(text: str, question: Question, least: int) -> str:
    """`k ∈ ℕ` as `k >= 0`. People differ on whether it holds 0."""
    return _NATURAL.sub(lambda found: found[0] if {found[1], "N"} & question.names else f"{found[1]} >= {least}", text)


def _subjects(node: Node) -> set[str]:
    """The x of `x = 1` or `0 < x < 1`."""
    relations = (
        each for each in t.walk(node) if isinstance(each, t.Relation) and t.Word("integers") not in each.members
    )
    return {
        name
        for each in relations
        for side in (each.members[:1] if values.is_chain(each) else each.members[1:-1] or each.members)
        for name in t.names(side)
    }


def free_letters(written: Written) -> set[str]:
    free = written.used - written.parameters - _subjects(written.tree)
    return (free - set(written.variables)) or (free & set("kmn"))


def tuples_in(node: Node) -> list[t.Group]:
    groups = (each for each in t.walk(node) if isinstance(each, t.Group))
    return [each for each in groups if each.brackets in ("()", "[]") and len(each.items) > 1]
