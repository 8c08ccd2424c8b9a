"""One answer against one key: the verdict, how the answer was read, and what to tell the student."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from symopt.evidence import InputError, PastLimit, Phrase, Refuted, Undecided, UnknownLatex, Unreadable, Unsettled, say
from symopt.grading import comparison, diagnosis
from symopt.grading.keys import Key, Misshapen, Value, Wrong, described
from symopt.grading.reading import values
from symopt.grading.reading.inequalities import is_unsolved
from symopt.grading.reading.readings import Answer, Lazy, interpret, value_of
from symopt.notation import limits
from symopt.notation.prose import plain
from symopt.notation.tree import Node
from symopt.reals.equality import Comparison, Equal


class Verdict(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow-through"
    INCORRECT = "incorrect"
    BLANK = "blank"
    INVALID = "invalid"
    REVIEW = "review"

    def __repr__(self) -> str:
        return repr(self.value)


ALSO_RIGHT = Equal(claim=say("it is an accepted form of the key"), exact=True)
NO_ANSWER = "No answer was given."
SHARES = {Verdict.CORRECT: 1.0, Verdict.FOLLOW_THROUGH: 1.0, Verdict.INCORRECT: 0.0, Verdict.BLANK: 0.0}


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    read_as: str | None = None
    feedback: str = ""  # never gives the key away
    explanation: str = ""
    mistakes: list[str] = field(default_factory=list)
    evidence: str | None = None  # "proof", or "agreement" to high precision
    bug: bool = False
    is_text_lost: bool = False  # so equal cells do not mean equal answers
    value: Value | None = field(default=None, repr=False, compare=False)
    is_unsolved: bool = field(default=False, repr=False, compare=False)

    @property
    def score(self) -> float | None:
        return SHARES.get(self.verdict)


def sentence(phrase: object) -> str:
    text = plain(phrase).strip()
    is_word = (
        text.split(" ", 1)[0].rstrip(",:").isalpha()
        and not isinstance(phrase, Phrase)
        or isinstance(phrase, Phrase)
        and phrase.template[:1].islower()
    )
    starts_word = is_word or text.startswith(("at ", "yours ", "both "))
    return (text[:1].upper() + text[1:] if starts_word else text) + "." * (not text.endswith("."))


def for_review(reason: object, read_as: str | None = None) -> Mark:
    return Mark(Verdict.REVIEW, read_as, "This answer will be marked by a person.", sentence(reason))


def is_blank(text: str) -> bool:
    return not text.replace("\\(", "").replace("\\)", "").strip(" \t\r\n$\u00a0\u200b\ufeff")


def mark(text: str, key: Key) -> Mark:
    if is_blank(text):
        return Mark(Verdict.BLANK, feedback=NO_ANSWER, explanation=_right_answer(key))
    try:
        return _marked(text, key)
    except PastLimit as error:
        return for_review(f"the answer is past a limit: {error}")
    except UnknownLatex as error:
        return _by_proposal(text, key, error)
    except Unreadable as error:
        return _invalid(error, key)
    except Unsettled as error:
        return for_review(error.reason)
    except Exception as error:  # our own bug must never become a zero
        return for_bug(error)


def for_bug(error: Exception) -> Mark:
    if isinstance(error, MemoryError):
        return for_review("marking it needs more memory than the limit allows")
    logging.getLogger("symopt").exception("symopt failed on an answer, which goes to review. Please report this.")
    return replace(for_review(f"symopt failed on this answer ({type(error).__name__}): please report it"), bug=True)


def followed_through(wrong: Mark, key: Key, consequences: Iterable[Value]) -> Mark:
    """`consequences` are the answers that the student's own earlier ones lead to."""
    if wrong.value is None or "unevaluated" in wrong.mistakes:
        return wrong
    if not any(comparison.matches(wrong.value, value, key) for value in consequences):
        return wrong
    if wrong.is_unsolved:
        return for_review("it follows from an earlier answer, but the inequality is left unsolved", wrong.read_as)
    feedback = "This follows from your own earlier answer, though that one was wrong."
    return replace(wrong, verdict=Verdict.FOLLOW_THROUGH, feedback=feedback, mistakes=[])


def _invalid(error: InputError, key: Key) -> Mark:
    return Mark(Verdict.INVALID, feedback=f"This could not be read: {error}.", explanation=_right_answer(key))


def _right_answer(key: Key) -> str:
    shown = key.shown or described(key.value)
    return plain(shown) if plain(shown).endswith(".") else sentence(say("the right answer: #1", shown))


def _judged(value_of_answer: Lazy, key: Key, explain: bool = True) -> tuple[Value | None, Comparison]:
    try:
        value = value_of_answer()
    except Misshapen as error:
        return None, error.fault
    except Unsettled as error:
        return None, Undecided(reason=error.reason)
    except InputError as error:
        return None, Undecided(reason=say("#1", str(error)))
    if key.form and isinstance(value, Node) and (fault := key.form(value)):
        return value, Wrong(witness=fault, hint=fault, codes=("unevaluated",))
    try:
        found = comparison.compare(value, key, explain)
    except InputError as error:  # such as a case whose condition is no relation
        return value, Undecided(reason=say("#1", str(error)))
    is_accepted = not isinstance(found, Equal) and any(comparison.matches(value, other, key) for other in key.also)
    return value, ALSO_RIGHT if is_accepted else found


def _marked(text: str, key: Key) -> Mark:
    if len(text) > limits.ANSWER_LENGTH:
        raise PastLimit(f"the text is longer than {limits.ANSWER_LENGTH} characters")
    try:
        answer = interpret(text, key)
    except Misshapen as error:
        return _incorrect(None, None, error.fault, key, text)
    value, found = _judged(answer.value, key)
    for other in answer.equally_good if not isinstance(found, Equal) else ():
        if isinstance((attempt := _judged(other, key))[1], Equal):
            value, found = attempt
    read_as = plain(described(value)) if value is not None else plain(answer.tree or text)
    if isinstance(found, Undecided):
        return for_review(found.reason, read_as)
    unsolved = bool(key.wants_solved and answer.tree and is_unsolved(answer.tree, key))
    if isinstance(found, Equal) and unsolved:
        return for_review("it describes the right set, but the inequality is left unsolved", read_as)
    if isinstance(found, Equal):
        slip = diagnosis.broken_step(answer.tree, key) if answer.tree else None
        feedback = "Correct." + (f" In the working, though, {plain(slip)}." if slip else "")
        return Mark(
            Verdict.CORRECT,
            read_as,
            feedback,
            sentence(found.claim),
            evidence="proof" if found.exact else "agreement",
            value=value,
        )
    if reason := _reason_for_doubt(answer, value, key):
        return for_review(reason, read_as)
    wrong = _incorrect(answer, value, found, key, read_as)
    return replace(wrong, is_unsolved=True) if unsolved else wrong


def _reason_for_doubt(answer: Answer, value: Value | None, key: Key) -> object:
    for reading in answer.second_readings():
        other, found = _judged(reading, key, explain=False)
        if other is not None and isinstance(found, Equal):
            return say("it is wrong as it was read, but right if it means #1", described(other))
    return next(
        (why for other, why in key.doubtful if value is not None and comparison.matches(value, other, key)), None
    )


def _incorrect(answer: Answer | None, value: Value | None, found: Refuted, key: Key, read_as: str) -> Mark:
    hint, codes = (found.hint, found.codes) if isinstance(found, Wrong) else (None, ())
    is_form_fault = "unevaluated" in codes
    named = diagnosis.mistakes(value, key) if value is not None and not is_form_fault else []
    stray = diagnosis.stray_names(value, key) if value is not None else None
    slip = diagnosis.broken_step(answer.tree, key) if answer and answer.tree else None
    hints: list[Phrase | None] = [mistake.what for mistake in named[:1]] or [stray or hint]
    feedback = " ".join(
        ["Not correct.", *map(sentence, filter(None, hints)), *([f"In the working, {plain(slip)}."] if slip else [])]
    )
    all_codes = list(dict.fromkeys([*(mistake.code for mistake in named), *codes]))
    return Mark(
        Verdict.INCORRECT,
        read_as,
        feedback,
        f"{sentence(found.witness)} {_right_answer(key)}",
        all_codes,
        "proof",
        value=value,
    )


def _by_proposal(text: str, key: Key, error: UnknownLatex) -> Mark:
    from symopt.notation.proposal import proposed

    reading = proposed(
        text.rpartition("=")[2] if text.find("=") < (error.position or 0) and text.count("=") == 1 else text
    )
    if reading is None:
        return for_review(f"the answer uses LaTeX that could not be evaluated: {error}")
    found = _judged(lambda: value_of(values.formula(reading), key), key)[1]
    verdict = "correct" if isinstance(found, Equal) else "incorrect" if isinstance(found, Refuted) else "undecided"
    return for_review(
        say("a second reader takes this LaTeX to mean #1, which would be #2", reading, verdict), plain(reading)
    )
