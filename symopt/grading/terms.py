"""The words of a subject that answers may use. The asks supply them, so that the grader knows no calculus."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Topic:
    """Some words to choose from."""

    words: tuple[str, ...]
    pattern: str  # with a group named for each word, and perhaps one named `qualifier`


@dataclass(frozen=True)
class Terms:
    """Each text is a regular expression in small letters."""

    nouns: str  # what an answer may call itself, as in "the slope is 2"
    adjectives: str  # before such a noun
    subjects: str  # of a sentence such as "the function is convex"
    predicates: str  # before a place, as in "convex for x > 1"
    things: str  # of which there may be none
    unknowns: str  # words that stand for an unknown with no fixed letter
    asides: str  # words of a remark that cannot change an answer's meaning
    reasons: str  # the same in a reason
    grounds: str  # what shows that a bracket holds a reason
    telling: str  # how a word starts that gives a verdict
    outcomes: tuple[tuple[str, str], ...]  # each word that may stand in place of a value, with its pattern
    qualifiers: tuple[tuple[str, str], ...]  # each further claim that may go with a word, with its pattern
    topics: tuple[Topic, ...]
    kinds_of_point: Topic
    kind_beside_point: str  # those of the kinds that can label a point in a list

    def __hash__(self) -> int:
        return hash(self.nouns)  # compiled patterns are looked up by it for every answer
