"""An antiderivative with its constant; and the value of an integral, which may diverge."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from symopt.evidence import Phrase, say
from symopt.grading import numbers
from symopt.grading.answers import Misshapen, Word, Wrong
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.formula import FormulaAnswer, NumberAnswer
from symopt.grading.questions import Question
from symopt.grading.reading import maths, values, words
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.choices import Choices
from symopt.notation.names import Vocabulary, unused
from symopt.notation.printer import to_text
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.compare.equality import Comparison, Equal

DIVERGES = Word("diverges")
_CONSTANT = r"(?:(?:an?|any|some|the) )?(?:(?:arbitrary|real|integration) )*(?:const(?:ant)?|cs?te?|number)s?\b\.?"
_CONSTANT += "(?: of integration)?"
_LETTER = r"[A-Za-z](?:_?\{?\d\}?)?"
_REALS = r"(?:\\in|∈|in)\s*(?:\\mathbb\s*\{?R\}?|\\R|ℝ|R)"
_ABOUT_THE_CONSTANT = re.compile(
    r"(?:[,;(]|\\q?quad|\\[,; ]|\\text\{|\s)+(?:(?:where|with|for)(?: (?:any|some|all))?[\s}]+)?"
    rf"(?:{_LETTER}\s*{_REALS}|{_LETTER}(?:\s|\\text\{{)+(?:is |being |= )?(?:{_CONSTANT}|arbitrary|real)"
    rf"|(?<![-+] )(?<![-+]){_CONSTANT}[\s}}]+{_LETTER})[\s}}).]*$"
)
_IN_TEXT = rf"(?:\\(?:text|mathrm)\{{\s*{_CONSTANT}\s*\}}|{_CONSTANT})"
_NAMED_CONSTANT = re.compile(rf"(?i)(?<=[-+±])\s*{_IN_TEXT}(?=\s*(?:$|[-+=,]))|^\s*{_IN_TEXT}(?=\s*[-+])")
_PRIMED_CONSTANT = re.compile(r"(?<![A-Za-z])([CKck])['′]+(?!\s*[(='′])")
_EITHER_SIGN = re.compile(rf"(?:±|\\pm|\+/?-)(?=\s*({_LETTER})\s*$)")


@dataclass(frozen=True)
class AntiderivativeAnswer(FormulaAnswer):
    integrand: Node = t.ZERO
    needs_constant: bool = True

    def own_letters(self, answer: Node, question: Question) -> set[str]:
        return {name for name in t.names(answer) if name[0] not in "uvwxyzt" and name != "theta"}

    def respelt(self, text: str, question: Question) -> str:
        text = _ABOUT_THE_CONSTANT.sub("", super().respelt(text, question))
        text = _NAMED_CONSTANT.sub(unused("C K", set(question.names)), text)
        text = _PRIMED_CONSTANT.sub(lambda found: found[0] if found[1] in question.names else found[1], text)
        return _EITHER_SIGN.sub(lambda found: found[0] if found[1] in question.names else "+", text)

    def parse(self, text: str, known: Vocabulary, choices: Choices) -> Node:
        """The constant may be joined to other letters, as in ln|Cx|."""
        return super().parse(text, replace(known, counters=frozenset("ACKck")), choices)

    def of_tree(self, tree: Node, question: Question) -> Iterator[Reading]:
        yield from super().of_tree(tree, question)
        last, (x,) = values.last_member(values.lines(tree)[-1]), question.variables
        strays = t.names(last) - question.names - self.own_letters(last, question)
        if len(strays) == 1 and x not in t.names(last):
            yield maths.reading(t.substitute(last, {strays.pop(): t.Name(x)}), question)

    def _given_in(self, line: Node, question: Question) -> Node:
        """A substitution, or a choice of parts, may stand before it."""
        *before, final = values.items(line, (",", ";"))
        named = (to_text(t.children(each)[0]) if values.is_chain(each) else "" for each in before)
        is_working = all(re.fullmatch("d?[tuvw]|dx", name) and name not in question.names for name in named)
        return super()._given_in(final if is_working else line, question)

    def compare(self, answer: Node, expected: Node, key: Key, explain: bool) -> Comparison:
        from symopt.grading.comparing import antiderivatives  # other answers do not wait for SymPy

        f = antiderivatives.Integrand(self.integrand, key.question.variables[0], key.where, key.question.names)
        return antiderivatives.compare(answer, expected, f, self.needs_constant, explain)

    def mistakes(self, answer: Node, expected: Node) -> Iterator[Mistake]:
        """A factor shows in differences, from which the constant drops out."""
        moved = {name: t.Product((t.decimal("1.25"), t.Name(name))) for name in t.names(expected)}
        rises = [t.difference(each, t.substitute(each, moved)) for each in (answer, expected)]
        for mistake in super().mistakes(*rises):
            assert isinstance(mistake.value, t.Product)
            yield replace(mistake, value=t.Product((mistake.value.factors[0], expected)))

    def broken_step(self, tree: Node, key: Key) -> Phrase | None:
        lenient = replace(key.question, kind=replace(self, needs_constant=False))
        return super().broken_step(tree, replace(key, question=lenient))


_IT = r"(?:(?:it|this|i|(?:the |this )?(?:(?:improper )?integral|limit)) (?:is )?)?"
_DIVERGES = rf"{_IT}(?:diverge(?:s|nt|nce)?|div|(?:does not|doesn't|doesnt|fails to) converge|not convergent)"
_NO_VALUE = rf"{_IT}(?:does not exist|doesn't exist|dne|undefined|not defined)"
_LINK = r"[\s,;:(=]*(?:(?:so|hence|thus|therefore|and|which|i\.e\.|=>|⇒|\\rightarrow|\\implies)[\s,]*)?"
_REASON = (
    r"[\s,;:(]+(?:since|because|as|by|at|due to|(?:it )?oscillat\w+|p.(?:test|integral)|comparison)\b(?!.*converge).*"
)
_ONLY_DIVERGES = re.compile(rf"(?:{_DIVERGES}|{_NO_VALUE})(?:{_LINK}(?:{_DIVERGES}|{_NO_VALUE})\)?|{_REASON})?")
_VERDICTS = (_DIVERGES, rf"{_IT}converge(?:s|nt)?")
_OPENING, _CLOSING = (
    [re.compile(rf"(?i){before}(?:\\text\{{\s*)?{verdict}\b{after}") for verdict in _VERDICTS]
    for before, after in (
        (r"^\s*", r"[\s,;:(]*(?:to|and equals|and is|(?:with|its|the|\s)*value(?: is)?|=)?\s*\}?"),
        (r"(?<=[^\s,;:(=])" + _LINK, r"[\s.)}]*$"),
    )
)
_INITIALS = {"C": "converges", "D": "diverges"}
_INITIAL = re.compile(r"^\s*([CD])(?=\.?\s*$|\s*[,;:]|\s+to\b)")
_UNBOUNDED = re.compile(rf"(?i)^\s*{_IT}(?:infinite|unbounded)\.?\s*$")
_AVERAGE = re.compile(r"^\s*[A-Za-z]_?\{?(?:\\(?:text|mathrm)\{)?(?:avg|ave|av|average|mean)\}*\s*=")
AGREEING = Equal(claim=say("it agrees with all the digits that are proved"), exact=False)


def _has_no_value(reading: Reading) -> bool:
    """As the integral itself has none, or `oo - oo`."""
    if isinstance(reading.value, Node):
        return t.INFINITY in t.walk(reading.value) and not numbers.infinite(reading.value)
    return isinstance(reading.fault, Wrong) and "unevaluated" in reading.fault.codes


@dataclass(frozen=True)
class IntegralAnswer(NumberAnswer):
    nothing = DIVERGES

    def respelt(self, text: str, question: Question) -> str:
        text = _UNBOUNDED.sub("oo", _AVERAGE.sub("", text))
        return super().respelt(text, question)

    def read(self, text: str, question: Question) -> Iterator[Reading]:
        """A verdict may stand before or after the value."""
        text = _INITIAL.sub(lambda found: found[0] if found[1] in question.names else _INITIALS[found[1]], text)
        if _ONLY_DIVERGES.fullmatch(re.sub(r"^i ?= ?", "", words.plain_words(text))):
            yield Reading(DIVERGES)
            return
        for converges, patterns in enumerate(zip(_OPENING, _CLOSING, strict=True)):
            if found := next(filter(None, (pattern.search(text) for pattern in patterns)), None):
                yield from self._with_verdict(text[: found.start()] + text[found.end() :], bool(converges), question)
                return
        yield from super().read(text, question)

    def _with_verdict(self, rest: str, converges: bool, question: Question) -> Iterator[Reading]:
        if not rest.strip(" ."):
            yield Reading(fault=Misshapen("give the value that it converges to", code="unevaluated").fault)
            return
        for reading in super().read(rest.removesuffix(")") if rest.count(")") > rest.count("(") else rest, question):
            is_finite = isinstance(reading.value, Node) and not numbers.infinite(reading.value)
            if not converges and _has_no_value(reading):
                yield Reading(DIVERGES)
            else:
                yield reading.doubted(None if is_finite == converges else say("its words contradict that value"))

    def compare(self, answer: Node, expected: Node, key: Key, explain: bool) -> Comparison:
        """Quadrature gives only so many digits, and so cannot tell a closed form from the key."""
        if isinstance(expected, t.Implicit) and not t.names(answer) and not numbers.infinite(answer):
            with suppress(ArithmeticError):
                if balls.enclose(t.difference(answer, expected)).contains(0):
                    return AGREEING
        return super().compare(answer, expected, key, explain)
