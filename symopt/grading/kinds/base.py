"""What every kind of answer provides. A new kind is a subclass in a module of this package, and is found by itself."""

from __future__ import annotations

import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, ClassVar

from symopt.evidence import Phrase
from symopt.grading import working
from symopt.grading.answers import NONE, CaseTable, Value
from symopt.grading.channels import Channel
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.written import Written
from symopt.grading.questions import Question
from symopt.grading.reading import maths, own_place, remarks, separators, spellings, words
from symopt.grading.reading.readings import Reading
from symopt.notation.choices import Choices
from symopt.notation.names import Vocabulary
from symopt.notation.reader import read
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison


@dataclass(frozen=True)
class AnswerKind(ABC):
    """Only `value_of` and `compare` have no default. The methods that read come in the order of their use."""

    names: ClassVar[tuple[str, ...]] = ()  # by which an author asks for it
    value_type: ClassVar[type] = Node
    nothing: ClassVar[Value] = NONE  # what "none" means
    lists_points: ClassVar[bool] = False  # so `+-` is ±, and k may count
    is_constant: ClassVar[bool] = False  # it holds no variable, so `x=1 y=2` is no product
    is_scalar: ClassVar[bool] = True  # each name in it stands for one number

    dimension: int = 1  # how many coordinates a vector or each point has

    # Reading, which never gets a key.

    def verbatim(self, text: str, channel: Channel) -> Reading | None:
        """The only reading, for a kind whose answers are not read as maths."""
        return None

    def respelt(self, text: str, question: Question) -> str:
        """With the spellings that have one meaning rewritten."""
        return spellings.in_usual_spelling(text)

    def rewrites(self, question: Question) -> list[spellings.Rewrite]:
        """To what a person may have meant. If only such a text is right, the answer goes to review."""
        return spellings.IN_A_SET if self.lists_points else spellings.IN_A_VALUE

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        """The likeliest reading first. Only that one can raise."""
        text, elsewhere = own_place.left_out(text, question)
        text, caveat = remarks.without_preamble(text, question)
        text, names_an_end = remarks.without_remarks(text, question)
        said = self.in_words(text, question)
        for reading in self.of_maths(text, question) if said is None else [Reading(said)]:
            false_end = remarks.false_end(reading.value, question) if names_an_end else None
            yield reading.doubted(caveat or elsewhere or false_end)

    def in_words(self, text: str, question: Question) -> Value | None:
        """What "none", and the like, means."""
        if words.says_none(text, question.terms):
            return self.nothing
        return words.outcome_in(text, question.terms)

    def of_maths(self, text: str, question: Question) -> Iterator[Reading]:
        return maths.of_text(text, question)

    def vocabulary(self, known: Vocabulary) -> Vocabulary:
        return known

    def separated(self, text: str, question: Question, known: Vocabulary, even_unspaced: bool) -> str:
        return separators.with_commas_between_equations(text, question, known, even_unspaced)

    def listed(self, text: str, question: Question) -> list[str]:
        """With its lists in the usual spelling; then the same with other likely meanings."""
        return spellings.with_spaces_as_commas(text, self.dimension)

    def parse(self, text: str, known: Vocabulary, choices: Choices) -> Node:
        return read(text, known, choices)

    def of_tree(self, tree: Node, question: Question) -> Iterator[Reading]:
        yield maths.reading(tree, question)

    @abstractmethod
    def value_of(self, tree: Node, question: Question) -> Value:
        """Raises `Misshapen` for another kind of thing, and `Unsettled` where the meaning is not certain."""

    def of_cases(self, table: CaseTable) -> Value:
        return table

    def caveat(self, tree: Node, question: Question) -> Phrase | None:
        """Why a person must look even if the value is right."""
        return None

    # Judging.

    @abstractmethod
    def compare(self, answer: Any, expected: Any, key: Key, explain: bool) -> Comparison:
        """Both values are of the `value_type`. May raise `Unsettled`."""

    def mistakes(self, answer: Any, expected: Any) -> Iterable[Mistake]:
        """Slips that any answer of this kind can have."""
        return ()

    def own_letters(self, answer: Node, question: Question) -> set[str]:
        """Those that a student may bring in."""
        return set()

    def broken_step(self, tree: Node, key: Key) -> Phrase | None:
        return working.first_broken(working.links(tree), key)

    # An author's own key.

    @classmethod
    def question_for(cls, written: Written) -> Question:
        return written.question(cls())

    @classmethod
    def key_for(cls, written: Written) -> Key:
        question = cls.question_for(written)
        return Key(question, question.kind.value_of(written.tree, question), question.where)


@cache
def known_kinds() -> dict[str, type[AnswerKind]]:
    for module in pkgutil.iter_modules(import_module(__package__).__path__):
        import_module(f"{__package__}.{module.name}")
    kinds = AnswerKind.__subclasses__()
    for kind in kinds:  # grows as it goes
        kinds += kind.__subclasses__()
    return {name: kind for kind in kinds for name in vars(kind).get("names", ())}
