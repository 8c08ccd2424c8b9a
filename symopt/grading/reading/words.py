"""Answers in words: one of a topic's, "none", or an outcome in place of a value."""

from __future__ import annotations

import re
from functools import cache, lru_cache

from symopt.evidence import Unreadable, Unsettled
from symopt.grading.answers import Word
from symopt.grading.terms import Terms, Topic

_MARKUP = re.compile(r"\\(?:text\w*|math\w+|operatorname|mbox|boxed)\b|\\[ ,;()\[\]]|[{}$~\"“”]|\\(?=min|max)")
_NAMED = re.compile(r"^[\w*^()]{1,8} ?= ?")
_TELLING = r"neither|both|yes|no\b|non|same|differ|true|false"
_IN_A_REASON = "and|the|its|are|all|for|always|everywhere|positive|negative|zero"
_BETWEEN_CLAUSES = re.compile(
    r",? ?(?:\b(?:so|therefore|hence|thus|because|since|as)\b|=>|⇒|∴|\\rightarrow|\\implies|\\therefore),? ?|(?<=\d), "
)


@lru_cache(maxsize=8)  # several readers ask about one text
def plain_words(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).replace("’", "'").lower().split()).rstrip(" .!")


def _subject(terms: Terms) -> str:
    named = rf"it|this|that|[a-z](?:\([a-z0-9_, ]*\))?|the (?:answer|{terms.subjects})"
    return rf"(?:(?:{named})(?: is|'s| has| are) )?(?:an? |the )?"


@cache
def _none(terms: Terms) -> re.Pattern[str]:
    things = f"(?:such )?{terms.things}"
    return re.compile(
        r"none|dne|d\.n\.e|nowhere|never|nothing|undefined|(?:the )?empty(?: set)?|not attained"
        r"|non-?existent|∅|\\emptyset|\\varnothing"
        rf"|(?:there (?:is|are) |(?:it|[a-z]) has )?(?:none|no {things}(?: exists?)?)|none exists?"
        rf"|(?:(?:it|(?:the |a )?{things}) )?(?:does not|doesn't|doesnt|do not|don't) exist"
    )


@cache
def _outcome(terms: Terms) -> re.Pattern[str]:
    outcomes = "|".join(pattern for _, pattern in terms.outcomes)
    return re.compile(rf"(?:(?:{_none(terms).pattern})[,;:]? \(?)?{_subject(terms)}({outcomes})\)?")


def says_none(text: str, terms: Terms) -> bool:
    return bool(_none(terms).fullmatch(_NAMED.sub("", plain_words(text))))


def outcome_in(text: str, terms: Terms) -> Word | None:
    found = _outcome(terms).fullmatch(plain_words(text))
    return found and next(Word(word) for word, pattern in terms.outcomes if re.fullmatch(pattern, found[1]))


def topic_of(text: str, terms: Terms) -> Topic | None:
    return next((topic for topic in terms.topics if re.fullmatch(topic.pattern, plain_words(text))), None)


def kinds_of_point(text: str, terms: Terms) -> list[re.Match[str]]:
    return list(re.finditer(rf"(?i)(?<![a-z\\]){terms.kind_beside_point}(?![a-z])", text))


def word_in(found: re.Match[str], terms: Terms) -> Word:
    """Of a match of a topic's pattern."""
    word = next(name for name, text in found.groupdict().items() if text and name != "qualifier")
    said = (found.groupdict().get("qualifier") or "").lower()
    return Word(word, " ".join(claim for claim, pattern in terms.qualifiers if re.search(pattern, said)))


def is_plain_reason(clause: str, terms: Terms) -> bool:
    """Whether it holds only maths, and words that cannot change an answer's meaning."""
    rest = re.sub(rf"\b(?:{_IN_A_REASON}|{terms.reasons})\b", "", clause.lower())
    return not re.search(r"(?<![\\a-z])[a-z]{3}", rest)


def read_word(text: str, topic: Topic, terms: Terms) -> Word:
    """A plain reason may stand before or after it."""
    plain = re.sub(rf" \((?=.*(?:{terms.grounds}))((?:[^()]|\([^()]*\))*)\)$", r" as \1", plain_words(text))
    clauses = _BETWEEN_CLAUSES.split(plain)
    telling = [clause for clause in clauses if re.search(rf"\b(?:{terms.telling}|{_TELLING})|n't", clause)]
    is_clear = len(telling) == 1 and all(is_plain_reason(each, terms) for each in clauses if each not in telling)
    if found := re.fullmatch(f"{_subject(terms)}(?:{topic.pattern})", telling[0] if is_clear else plain):
        return word_in(found, terms)
    if telling or len(plain.split()) > 3:
        raise Unsettled("the answer is a sentence or a negation whose meaning is not certain")
    raise Unreadable(f"answer with one of these: {', '.join(topic.words)}", text, 0)
