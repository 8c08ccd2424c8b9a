"""Points, each with its kind: `x = 1 (min), x = -1 (max)`."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from symopt.evidence import Refuted, Undecided, Unsettled, listed, say
from symopt.grading.answers import (
    NONE,
    Composite,
    Misshapen,
    Places,
    Value,
    Word,
    Wrong,
    described,
    places_in,
    union,
)
from symopt.grading.comparing import point_sets
from symopt.grading.keys import Key
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.point_set import PointSetAnswer
from symopt.grading.kinds.word import confirmed
from symopt.grading.questions import Question
from symopt.grading.reading import (
    function_values,
    maths,
    remarks,
    spellings,
    words,
)
from symopt.grading.reading.places import is_about_a_derivative
from symopt.grading.reading.readings import Reading
from symopt.grading.terms import Terms
from symopt.notation.tree import Node
from symopt.reals.compare.equality import IDENTICAL, Comparison, Equal

MOST_READINGS_OF_A_PLACE = 12
MOST_READINGS = 100
VARIES = Word("varies")  # a key's kind for a set whose points are of several kinds
_PRONOUN = r"(?i)(?:it|this|that|(?:this )?(?:{subjects}))(?:['’]s)?"
_DOUBT = re.compile(r"(?i)\b(?:not?|non\w*|never|maybe|either)\b|n't|\?")
_REASON = re.compile(r"\b(?:so|since|because|therefore|hence|thus|as)\b|[<>]")
_GLUE = (
    r"(?:[\s:,;.&]|[-–—=]+>|[→⇒⟹]|\\(?:to|Rightarrow|rightarrow|implies|quad|\\| )"
    r"|\b(?:is|are|an?(?= |$)|at|and|the|there|gives?|has|for|when|while)\b)"
)
_EDGES = re.compile(rf"^{_GLUE}*(?:[-–—] )?|(?: [-–—=])?{_GLUE}*$", re.IGNORECASE)


@dataclass(frozen=True)
class ClassifiedPoints(Composite):
    parts: tuple[tuple[Places, Word], ...] = ()
    lone_kind: Word | None = None  # given without any point

    @property
    def kinds(self) -> list[Word]:
        return [self.lone_kind] if self.lone_kind else [kind for _, kind in self.parts]

    @property
    def words(self) -> list[str]:
        return list(dict.fromkeys(kind.word for kind in self.kinds))

    @property
    def places(self) -> Places:
        return union(places for places, _ in self.parts)

    def of_kind(self, word: str) -> Places:
        return union(places for places, kind in self.parts if kind.word == word)

    @property
    def described(self) -> object:
        if not self.parts:
            return described(self.lone_kind or NONE)
        return listed([say("#1: #2", places.described, kind.described) for places, kind in self.parts], ", ")


@dataclass(frozen=True)
class ClassificationAnswer(AnswerKind):
    value_type = ClassifiedPoints
    nothing = ClassifiedPoints()

    def respelt(self, text: str, question: Question) -> str:
        return spellings.with_origin(super().respelt(text, question), self.dimension)

    def rewrites(self, question: Question) -> list[spellings.Rewrite]:
        return spellings.IN_A_SET

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        """What would elsewhere be a preamble, such as "minimum at", is a kind here."""
        text = remarks.without_remarks(text, question)[0]
        said = self.in_words(text, question)
        yield from classified_readings(text, question) if said is None else [Reading(said)]

    def value_of(self, tree: Node, question: Question) -> Value:
        raise Misshapen("name each point with its kind")

    def compare(self, answer: ClassifiedPoints, expected: ClassifiedPoints, key: Key, explain: bool) -> Comparison:
        if VARIES in expected.kinds:
            raise Unsettled("the kind varies along a set of points, so a person has to compare")
        found = _compare_lone_kind(answer, expected) if answer.lone_kind else _compare_parts(answer, expected, key)
        for kind in answer.kinds if isinstance(found, Equal) else ():
            confirmed(kind, key)
        return found


def _compare_lone_kind(answer: ClassifiedPoints, expected: ClassifiedPoints) -> Comparison:
    if answer.words != expected.words:
        hint = say("name each point with its kind") if len(expected.parts) > 1 else None
        return Wrong(witness=say("it should be #1", expected.described), hint=hint)
    every = expected.places
    if len(every.points) + len(every.progressions) + len(every.loci) + len(every.ranges) > 1:
        raise Unsettled("the kind is right for every point, but the points are not named")
    return IDENTICAL


def _compare_parts(answer: ClassifiedPoints, expected: ClassifiedPoints, key: Key) -> Comparison:
    if not isinstance(found := point_sets.compare(answer.places, expected.places, key), Equal):
        return found
    for word in sorted({*answer.words, *expected.words}):
        found = point_sets.compare(answer.of_kind(word), expected.of_kind(word), key)
        if isinstance(found, Refuted):
            witness = say("for the kind #1, #2", word, found.witness)
            return Wrong(witness=witness, hint=say("the points are right, but a kind is not"))
    return IDENTICAL


def classified_readings(text: str, question: Question) -> Iterator[Reading]:
    """The first reading of each place; then the next one of a single place, and of all at once."""
    places, kinds = zip(*split_kinds(text, question.terms), strict=True)
    if not places[0]:
        yield Reading(ClassifiedPoints(lone_kind=kinds[0]))
        return
    about_places = replace(question, kind=PointSetAnswer(question.kind.dimension))
    options = [maths.of_text(place, about_places) for place in places]
    firsts = [next(each) for each in options]
    yield _joined(firsts, kinds)
    choices = [
        [first, *(r for r in itertools.islice(rest, MOST_READINGS_OF_A_PLACE) if r.value not in (None, first.value))]
        for first, rest in zip(firsts, options, strict=True)
    ]
    for chosen in itertools.islice(itertools.product(*choices), 1, MOST_READINGS):
        changed = [each for each, first in zip(chosen, firsts, strict=True) if each is not first]
        is_usual, is_offered = all(each.is_usual for each in changed), all(each.is_offered for each in changed)
        yield replace(_joined(list(chosen), kinds), is_usual=is_usual, is_offered=is_offered)


def _joined(places: list[Reading], kinds: tuple[Word, ...]) -> Reading:
    for each in places:
        if each.caveat or (each.tree and is_about_a_derivative(each.tree)):
            return Reading(fault=Undecided(reason=say(function_values.UNCONFIRMED)))
        if not isinstance(each.value, Places):
            return replace(each, tree=None)
    return Reading(ClassifiedPoints(tuple(zip((places_in(each.value) for each in places), kinds, strict=True))))


def split_kinds(text: str, terms: Terms) -> list[tuple[str, Word]]:
    """`x=1: min, x=-1: max` or `min at 1 and max at -1`, as pairs of places and kinds."""
    text = _without_markup(text, terms)
    found = words.kinds_of_point(text, terms)
    cuts = [0, *(end for match in found for end in match.span()), len(text)]
    around = [text[a:b] for a, b in zip(cuts[::2], cuts[1::2], strict=True)]
    between = [_EDGES.sub("", each) for each in around]
    if re.fullmatch(_PRONOUN.format(subjects=terms.subjects), between[0]):
        between[0] = ""
    is_sentence = len(found) == 1 and (not any(between) or _REASON.search(re.sub("[-=]>", "", text)))
    if not found or is_sentence or _DOUBT.search("".join(around)):
        return [("", words.read_word(text, terms.kinds_of_point, terms))]
    places = between[:-1] if between[0] else between[1:]
    if (between[0] and between[-1]) or not all(places):
        raise Unsettled("it is not certain which kind goes with which point")
    return [(place.lstrip("= "), words.word_in(match, terms)) for place, match in zip(places, found, strict=True)]


def _without_markup(text: str, terms: Terms) -> str:
    text = re.sub(r"\\(?:text\w*|mathrm|operatorname)\s*\{([^{}]*)\}|\\(min|max)\b", r" \1\2 ", text)
    text = re.sub(r"\$|\\[()]", " ", text)
    text = re.sub(rf"(?i)\(\s*({terms.kind_beside_point})\s*\)", r" \1 ", text)
    return re.sub(r"[ \t]+", " ", text)
