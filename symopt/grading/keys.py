"""What an answer is compared with."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from symopt.evidence import Phrase, Undecided, Unsettled, say
from symopt.grading.answers import CaseTable, Claim, Places, Value, differs, places_in
from symopt.grading.questions import Question
from symopt.notation.tree import Node
from symopt.reals.compare.equality import ANYWHERE, IDENTICAL, Comparison, Equal, Where

if TYPE_CHECKING:
    from symopt.reals.cases import Case

ALSO_RIGHT = Equal(claim=say("it is an accepted form of the key"), exact=True)


@dataclass(frozen=True)
class Mistake:
    """What a faulty method leads to. `what` describes the fault, and does not give the key away."""

    code: str
    value: Value
    what: Phrase


class MarkScheme:
    """What the setter of a question knows beyond its answer. This one knows nothing."""

    def fault_of_form(self, answer: Node) -> Phrase | None:
        return None

    def confirms(self, claim: Claim) -> bool:
        """Whether what an answer adds is proved."""
        return False

    def mistakes(self) -> Sequence[Mistake]:
        return ()


@dataclass(frozen=True)
class Key:
    question: Question
    value: Value
    where: Where = ANYWHERE
    digits: int | None = None
    also: tuple[Value, ...] = ()  # further answers that are right
    doubtful: tuple[tuple[Value, str], ...] = ()  # answers that a person should look at, and why
    shown: Phrase | None = None
    scheme: MarkScheme = field(default_factory=MarkScheme, compare=False)
    cases: tuple[tuple[Case, Key], ...] = ()  # that it was merged from, and in each of which an answer is compared

    @property
    def places(self) -> Places:
        return places_in(self.value)

    def expecting(self, value: Value) -> Key:
        return replace(self, value=value, also=(), doubtful=(), shown=None, cases=())

    def compare(self, answer: Value, explain: bool = True) -> Comparison:
        kind = self.question.kind
        if self.cases or isinstance(answer, CaseTable):
            return self._by_cases(answer, explain)
        if not (isinstance(answer, kind.value_type) and isinstance(self.value, kind.value_type)):
            return IDENTICAL if answer == self.value else differs(answer, self.value)  # a word such as "none"
        try:
            return kind.compare(answer, self.value, self, explain)
        except Unsettled as error:
            return Undecided(reason=error.reason)

    def _by_cases(self, answer: Value, explain: bool) -> Comparison:
        from symopt.grading.comparing import cases  # most answers are marked without SymPy

        try:
            return cases.compare(answer, self, explain)
        except Unsettled as error:
            return Undecided(reason=error.reason)

    def accepted(self, answer: Value, explain: bool = True) -> Comparison:
        """As its value, or as any of the further answers that are right."""
        found = self.compare(answer, explain)
        is_accepted = not isinstance(found, Equal) and any(self.matches(answer, other) for other in self.also)
        return ALSO_RIGHT if is_accepted else found

    def matches(self, answer: Value, value: Value) -> bool:
        """Whether the answer would be right if the key had that value."""
        return isinstance(self.expecting(value).compare(answer, explain=False), Equal)
