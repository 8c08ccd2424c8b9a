"""A limit: a number, plus or minus infinity, or that there is none."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from symopt.evidence import Phrase, Unsettled, say
from symopt.grading.answers import NONE
from symopt.grading.kinds.formula import NumberAnswer
from symopt.grading.questions import Question
from symopt.grading.reading import values, words
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.approaches import limit_head
from symopt.notation.tree import Node

_NO_LIMIT = re.compile(
    r"\b(?:d\.?n\.?e|(?:does not|doesn't|doesnt|not) exists?|no limit|undefined|non-?existent)\b|∄|\\nexists"
)
_BEFORE_IT = re.compile(
    r"(?:(?:the |this )?(?:two-sided )?limit|it|there is|.*lim.*|.*(?:[=,;:⇒]|=>|\bso|\bthus|\bhence))"
)
_REASON = re.compile(r"[,;:]? ?(?:\(|because|since|as\b|(?:the|it)\b)")
_INFINITY = re.compile(r"([-+−±]|minus |negative )? ?(?:∞|\\infty|\binf(?:inity)?\b|\boo\b)")
_APPROACH = re.compile(r"\b[a-z] ?(?:->|→|\\to|\\rightarrow) ?[-+−]? ?\S+")
_LIM = re.compile(r"\\?\blim\b(?!\s*(?:\\limits|[_=]))")
_LHOPITAL = re.compile(r"(?i)\bl['’]? ?h[oô]s?pital(?:['’]?s)?")
_TENDS = re.compile(r"(?i)^\s*(?:it |[a-z]\([a-z]\) ?)?(?:(?:tends|goes|diverges|converges) to|approaches|->|→|\\to\b)")


@dataclass(frozen=True)
class LimitAnswer(NumberAnswer):
    def respelt(self, text: str, question: Question) -> str:
        """A bare `lim` leaves its approach understood."""
        understood = f" {question.variables[0]}→... "
        text = _LIM.sub(lambda found: found[0] + ("" if limit_head(found.string, found.start()) else understood), text)
        return super().respelt(_LHOPITAL.sub("lhopital", text), question)

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        plain = words.plain_words(text)
        if re.fullmatch(r"(?:it |the limit )?(?:diverges|is divergent|divergent|(?:is )?unbounded)", plain):
            raise Unsettled("it does not say whether the limit is infinite, or of which sign")
        if not (denial := _NO_LIMIT.search(plain)):
            return super().read(_TENDS.sub(lambda found: " " * len(found[0]), text), question)
        before, after = plain[: denial.start()].strip().removesuffix(" is"), plain[denial.end() :].rstrip(".")
        if infinity := _INFINITY.fullmatch((before + after).strip(" ,;:()=")):  # as in "oo (DNE)"
            return super().read(infinity[0], question)
        signs = {bool(sign.strip("+")) for sign in _INFINITY.findall(_APPROACH.sub("", after))}
        if (before and not _BEFORE_IT.fullmatch(before)) or (after and not _REASON.match(after)) or len(signs) == 1:
            raise Unsettled("it says that there is no limit, and something more whose meaning is not certain")
        return iter([Reading(NONE)])

    def caveat(self, tree: Node, question: Question) -> Phrase | None:
        chains = [each for each in values.items(tree) if values.is_chain(each)]
        sided = [each for each in chains if isinstance(first := t.children(each)[0], t.Limit) and first.side]
        if len(set(map(values.last_member, sided))) > 1:
            return say("it also gives another value for a one-sided limit")
        return super().caveat(tree, question)
