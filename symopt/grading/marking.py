"""One answer against one key: the verdict, how the answer was read, and what to tell the student."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from symopt.evidence import PastLimit, Phrase, Refuted, Undecided, UnknownLatex, Unreadable, Unsettled, say
from symopt.grading import diagnosis, losses, policy
from symopt.grading.answers import Value, Wrong, described
from symopt.grading.channels import CUTTING, Channel
from symopt.grading.keys import Key
from symopt.grading.reading import maths
from symopt.grading.reading.readings import Readings, read_answer
from symopt.notation.prose import plain
from symopt.reals.compare.equality import Equal


class Verdict(StrEnum):
    CORRECT = "correct"
    FOLLOW_THROUGH = "follow-through"
    INCORRECT = "incorrect"
    BLANK = "blank"
    INVALID = "invalid"
    REVIEW = "review"

    def __repr__(self) -> str:
        return repr(self.value)


NO_ANSWER = "No answer was given."
SHARES = {Verdict.CORRECT: 1.0, Verdict.FOLLOW_THROUGH: 1.0, Verdict.INCORRECT: 0.0, Verdict.BLANK: 0.0}


@dataclass(frozen=True)
class Mark:
    verdict: Verdict
    read_as: str | None = None  # comes from the text and the question alone
    feedback: str = ""  # never gives the key away
    explanation: str = ""
    mistakes: list[str] = field(default_factory=list)
    evidence: str | None = None  # "proof", or "agreement" to high precision
    bug: bool = False
    is_text_lost: bool = False  # so equal cells do not mean equal answers

    @property
    def score(self) -> float | None:
        return SHARES.get(self.verdict)


def sentence(phrase: object) -> str:
    text = plain(phrase).strip()
    if isinstance(phrase, Phrase):
        starts_with_word = phrase.template[:1].islower() or text.startswith(("at ", "yours ", "both "))
    else:
        starts_with_word = text.split(" ", 1)[0].rstrip(",:").isalpha()
    return (text[:1].upper() + text[1:] if starts_with_word else text).removesuffix(".") + "."


def for_review(reason: object, read_as: str | None = None) -> Mark:
    return Mark(Verdict.REVIEW, read_as, "This answer will be marked by a person.", sentence(reason))


def for_bug(error: Exception) -> Mark:
    if isinstance(error, MemoryError):
        return for_review("marking it needs more memory than the limit allows")
    logging.getLogger("symopt").exception("symopt failed on an answer, which goes to review. Please report this.")
    return replace(for_review(f"symopt failed on this answer ({type(error).__name__}): please report it"), bug=True)


def is_blank(text: str) -> bool:
    return not text.replace("\\(", "").replace("\\)", "").strip(" \t\r\n$\u00a0\u200b\ufeff")


def mark(text: str, key: Key, channel: Channel = Channel.DIRECT) -> Mark:
    return read_and_mark(text, key, channel)[1]


def read_and_mark(
    text: str, key: Key, channel: Channel = Channel.DIRECT, chosen: str = ""
) -> tuple[Readings | None, Mark]:
    """If the student has chosen one of its readings, no other counts."""
    if is_blank(text) and Channel.CUTS_AT_TAGS in channel and losses.may_vanish(key):
        return None, replace(for_review(f"the cell is empty, but {losses.CUT}"), is_text_lost=True)
    if is_blank(text):
        return None, Mark(Verdict.BLANK, feedback=NO_ANSWER, explanation=_right_answer(key))
    readings = None
    try:
        try:
            every = read_answer(text, key.question, channel)
        except Unreadable as error:
            return None, _unread(error, text, key, channel)
        readings = every.narrowed_to(chosen) if chosen else every
        return readings, _marked(readings, key)
    except Unsettled as error:
        return readings, for_review(error.reason, readings.shown if readings else None)
    except Exception as error:  # our own bug must never become a zero
        return readings, replace(for_bug(error), read_as=readings.shown if readings else None)


def followed_through(wrong: Mark, readings: Readings, key: Key, consequences: Iterable[Value]) -> Mark:
    """`consequences` are the answers that the student's own earlier ones lead to."""
    if "unevaluated" in wrong.mistakes:
        return wrong
    judged = [policy.judge(readings, key.expecting(value)) for value in consequences]
    if any(isinstance(found, Equal) for found in judged):
        feedback = "This follows from your own earlier answer, though that one was wrong."
        return replace(wrong, verdict=Verdict.FOLLOW_THROUGH, feedback=feedback, mistakes=[])
    for found in judged:
        if isinstance(found, Undecided):
            reason = say("it is not the key; but going by the student's own earlier answer, #1", found.reason)
            return replace(for_review(reason, wrong.read_as), is_text_lost=isinstance(found, policy.Lost))
    return wrong


def _right_answer(key: Key) -> str:
    shown = plain(key.shown or described(key.value))
    return shown if shown.endswith(".") else f"The right answer: {shown}".rstrip() + "."


def _marked(readings: Readings, key: Key) -> Mark:
    found = policy.judge(readings, key)
    if isinstance(found, Undecided):
        return replace(for_review(found.reason, readings.shown), is_text_lost=isinstance(found, policy.Lost))
    slip = key.question.kind.broken_step(readings.first.tree, key) if readings.first.tree else None
    slip = None if key.question.is_hidden else slip
    if isinstance(found, Refuted):
        return _incorrect(readings, found, slip, key)
    feedback = f"Correct. In the working, though, {plain(slip)}." if slip else "Correct."
    evidence = "proof" if found.exact else "agreement"
    return Mark(Verdict.CORRECT, readings.shown, feedback, sentence(found.claim), evidence=evidence)


def _incorrect(readings: Readings, found: Refuted, slip: Phrase | None, key: Key) -> Mark:
    value = readings.first.value
    hint, codes = (found.hint, found.codes) if isinstance(found, Wrong) else (None, ())
    named = diagnosis.mistakes(value, key) if value is not None and "unevaluated" not in codes else []
    if named:
        hint = named[0].what
    elif value is not None:
        hint = diagnosis.stray_names(value, key) or hint
    feedback = ["Not correct."]
    if hint and (_is_only_words(hint) or not key.question.is_hidden):
        feedback.append(sentence(hint))
    if slip:
        feedback.append(f"In the working, {plain(slip)}.")
    all_codes = list(dict.fromkeys([*(mistake.code for mistake in named), *codes]))
    explanation = f"{sentence(found.witness)} {_right_answer(key)}"
    return Mark(Verdict.INCORRECT, readings.shown, " ".join(feedback), explanation, all_codes, "proof")


def _is_only_words(thing: object) -> bool:
    return all(map(_is_only_words, thing.arguments)) if isinstance(thing, Phrase) else isinstance(thing, str)


def _unread(error: Unreadable, text: str, key: Key, channel: Channel) -> Mark:
    if isinstance(error, PastLimit):
        return for_review(f"the answer is past a limit: {error}")
    if isinstance(error, UnknownLatex):
        return _by_proposal(text, key, error)
    if channel & CUTTING and losses.may_be_what_is_left(text, key):
        return replace(for_review(f"it could not be read: {error}; {losses.CUT}"), is_text_lost=True)
    return Mark(Verdict.INVALID, feedback=f"This could not be read: {error}.", explanation=_right_answer(key))


def _by_proposal(text: str, key: Key, error: UnknownLatex) -> Mark:
    from symopt.notation.proposal import proposed

    has_label = text.find("=") < (error.position or 0) and text.count("=") == 1
    tree = proposed(text.rpartition("=")[2] if has_label else text)
    if tree is None:
        return for_review(f"the answer uses LaTeX that could not be evaluated: {error}")
    found = policy.judge(Readings(text, Channel.DIRECT, maths.reading(tree, key.question), iter(())), key)
    verdict = {Equal: "correct", Refuted: "incorrect", Wrong: "incorrect"}.get(type(found), "undecided")
    return for_review(say("a second reader takes this LaTeX to mean #1, which would be #2", tree, verdict), plain(tree))
