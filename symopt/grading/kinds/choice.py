"""Some of a question's options; and true or false."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symopt.evidence import PastLimit, Undecided, Unreadable, Unsettled, listed, say
from symopt.grading import losses
from symopt.grading.answers import Composite, Misshapen, Value, Word, Wrong, differs
from symopt.grading.channels import Channel
from symopt.grading.keys import Key
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.policy import Lost
from symopt.grading.questions import Question
from symopt.grading.reading import options, words
from symopt.grading.reading.options import Option
from symopt.grading.reading.readings import Reading
from symopt.notation.input_limits import ANSWER_LENGTH
from symopt.notation.tree import Node
from symopt.reals.compare.equality import IDENTICAL, Comparison

TRUE, FALSE = Word("true"), Word("false")
_INVISIBLE = re.compile(r"[\u00ad\u200b-\u200f\u2060\ufeff]")
_TRUTH = re.compile(
    r"(?:(?:the )?answer(?: is|:) |(?:it|this|that|the (?:statement|claim))(?: is|'s) )?\(?"
    r"(?:(?P<true>true|t|yes|y|yes,? (?:it is )?true)|false|f|no|n|not true|untrue|no,? (?:it is )?false)\)?"
)


@dataclass(frozen=True)
class Chosen(Composite):
    which: frozenset[int]

    @property
    def described(self) -> str:
        return ", ".join(map(options.label, sorted(self.which)))


@dataclass(frozen=True)
class _Selection(AnswerKind):
    def value_of(self, tree: Node, question: Question) -> Value:
        raise Misshapen("one of the options is expected here")

    def compare(self, answer: Value, expected: Value, key: Key, explain: bool) -> Comparison:
        return IDENTICAL if answer == expected else differs(answer, expected)


@dataclass(frozen=True)
class ChoiceAnswer(_Selection):
    value_type = Chosen

    offered: tuple[Option, ...] = ()
    takes_several: bool = False

    def verbatim(self, text: str, channel: Channel) -> Reading:
        if len(text) > ANSWER_LENGTH + sum(len(each.spellings[0]) for each in self.offered):
            raise PastLimit("the text is far longer than all the options together")
        if options.may_be_cut(text, self.offered, self.takes_several, channel):
            return Reading(fault=Lost(reason=say(losses.CUT)))
        try:
            return self._reading(_INVISIBLE.sub("", text).strip(), channel)
        except Unsettled as error:
            return Reading(fault=Undecided(reason=error.reason))

    def _reading(self, text: str, channel: Channel) -> Reading:
        found = sorted(options.meanings(text, self.offered, self.takes_several, channel), key=sorted)
        if len(found) > 1:
            raise Unsettled("it may mean #1", listed([Chosen(each).described for each in found], " or "))
        if found:
            return Reading(Chosen(found[0]))
        lone = re.fullmatch(r"\W*([A-Za-z])\W*", text)
        if lone and not any(each.spellings[0].lower().startswith(lone[1].lower()) for each in self.offered):
            raise Unreadable(f"the options are {options.label(0)} to {options.label(len(self.offered) - 1)}")
        raise Unsettled("it is neither the letters nor the words of the options")

    def compare(self, answer: Value, expected: Value, key: Key, explain: bool) -> Comparison:
        if isinstance(answer, Chosen) and len(answer.which) > 1 and not self.takes_several:
            return Wrong(witness=differs(answer, expected).witness, hint=say("only one option may be chosen"))
        return super().compare(answer, expected, key, explain)


@dataclass(frozen=True)
class TruthAnswer(_Selection):
    value_type = Word

    def verbatim(self, text: str, channel: Channel) -> Reading:
        said = words.plain_words(_INVISIBLE.sub("", text)).strip("_*")
        if found := _TRUTH.fullmatch(said):
            return Reading(TRUE if found["true"] else FALSE)
        if len(said) == 1 and not said.isdigit():
            raise Unreadable("answer true or false")
        return Reading(fault=Undecided(reason=say("it says more, or something else, than true or false")))
