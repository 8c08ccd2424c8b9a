"""Answers in words: kinds of points, curvature, yes or no, and "none"."""

from __future__ import annotations

import re
from functools import lru_cache

from symopt.evidence import Unreadable, Unsettled
from symopt.grading.answers import (
    INFEASIBLE,
    NONE,
    Places,
    Value,
    Word,
)
from symopt.grading.questions import SETS, Question, Shape
from symopt.grading.reading.inequalities import EVERYTHING

_MARKUP = re.compile(r"\\(?:text\w*|math\w+|operatorname|mbox|boxed)\b|\\[ ,;()\[\]]|[{}$~\"“”]|\\(?=min|max)")
_SUBJECT = (
    r"(?:(?:it|this|that|[a-z](?:\([a-z0-9_, ]*\))?"
    r"|the (?:function|point|stationary point|critical point|answer))(?: is|'s| has| are) )?(?:an? |the )?"
)
_THINGS = (
    r"(?:solutions?|roots?|numbers?|points?|values?|intervals?|extrem\w+|optim\w+|m(?:in|ax)\w*|arg ?m\w+"
    r"|steps?(?: sizes?)?)"
)
_ADJECTIVES = r"(?:(?:real|such|global|absolute|local|stationary|critical|finite) )*"
_NONE = re.compile(
    rf"none|dne|d\.n\.e|nowhere|never|nothing|undefined|(?:the )?empty(?: set)?|not attained"
    rf"|non-?existent|∅|\\emptyset|\\varnothing"
    rf"|(?:there (?:is|are) |(?:it|[a-z]) has )?(?:none|no {_ADJECTIVES}{_THINGS}(?: exists?)?)|none exists?"
    rf"|(?:(?:it|(?:the |a )?{_ADJECTIVES}{_THINGS}) )?(?:does not|doesn't|doesnt|do not|don't) exist"
)
_UNBOUNDED = re.compile(rf"(?:(?:{_NONE.pattern})[,;:]? \(?)?{_SUBJECT}unbounded(?: (?:from )?(below|above))?\)?")
_INFEASIBLE = re.compile(
    r"(?:none[,;:]? )?(?:(?:it|the (?:problem|program|lp)) is )?(?:infeasible|not feasible)"
    r"|(?:there (?:is|are) )?no feasible (?:points?|solutions?)"
)
_REALS = re.compile(
    r"(?:for |on )?(?:all|any|every)(?: of)?(?: the)? (?:reals?(?: numbers?| [a-z])?|[a-zℝ]|\\mathbb ?r)"
    r"|everywhere|always|r|(?:the )?(?:whole )?real (?:line|numbers)|reals"
)

_KIND = (
    r"(?P<qualifier>(?:(?:strict|strictly|global|absolute|local|loc\.?|relative|rel\.?|and|unique) )*)"
    r"(?:(?P<minimum>min(?:im(?:um|ums|a|i[sz]ers?))?)|(?P<maximum>max(?:im(?:um|ums|a|i[sz]ers?))?)"
    r"|(?P<saddle>saddle|(?:points? of |horizontal |stationary )*infle[xc]t?ion|terrace"
    r"|not an? (?:local )?extrem\w+"
    r"|neither(?: (?:a )?(?:local )?m\w+ nor (?:a )?(?:local )?m\w+)?))(?:[ -]?(?:points?|pts?))?"
)
_WHOLE = {
    "kind": rf"{_KIND}|(?P<inconclusive>(?:(?:the )?(?:second[- ]derivative )?test (?:is )?)?(?:inconclusive"
    rf"|indeterminate|undetermined)"
    r"|(?:the )?test fails|no (?:conclusion|information)|can(?:not|'t) (?:tell|say|be determined))",
    "curvature": r"(?P<qualifier>strictly |strongly )?(?:(?P<convex>convex|concave up(?:wards?)?)"
    r"|(?P<concave>concave(?: down(?:wards?)?)?))"
    r"(?: function| everywhere| on (?:r|ℝ|(?:its|the)(?: whole)? domain))?"
    r"|(?P<neither>neither(?: con(?:vex|cave) nor con(?:vex|cave))?"
    r"|not con(?:vex|cave),? (?:and not|nor|or|not) con(?:vex|cave))"
    r"|(?P<both>(?:both|affine|linear)(?: \(?(?:both|affine|linear)\)?)?"
    r"|(?:both )?(?:convex and concave|concave and convex))",
    "yes or no": r"(?P<yes>yes|y|true|(?:yes,? )?(?:they (?:are|have) )?(?:the )?same(?: minimi[sz]ers?)?)"
    r"|(?P<no>no|n|false|(?:no,? )?(?:they (?:are|have) )?(?:different|not the same)(?: minimi[sz]ers?)?"
    r"|(?:no,? )?they differ|no,? (?:it is|it's|they are) not)",
}
CHOICES = {
    "kind": ("minimum", "maximum", "saddle", "inconclusive"),
    "curvature": ("convex", "concave", "both", "neither"),
    "yes or no": ("yes", "no"),
}
_TELLING = re.compile(
    r"\b(?:min|max|saddle|infle|conclu|inconclu|conv|conc|affine|linear|neither|both|yes|no\b|non|same|differ|true|false)|n't"
)
_PLAIN_REASON = re.compile(
    r"\b(?:and|the|its|are|all|for|always|everywhere|[a-z][xyzw]{2}|det(?:erminant)?|hessian|matrix|eigenvalues?"
    r"|second|derivative|positive|negative|zero|(?:semi-?|in)?definite|psd)\b"
)
_BRACKETED_REASON = re.compile(
    r" \((?=.*(?:''|″|hessian|derivative|eigen|det|definite|\bd ?[=<>]))((?:[^()]|\([^()]*\))*)\)$"
)
_NOT_THE_OTHER = re.compile(r"^(?:(convex),? (?:and |but )?not concave|(concave),? (?:and |but )?not convex)\b")
_KIND_WITHIN = re.compile(rf"(?<![a-z\\]){_KIND}(?![a-z])", re.IGNORECASE)
_PRONOUN = re.compile(r"(?:it|this|that|(?:(?:this|stationary|critical) )*point)(?:['’]s)?", re.IGNORECASE)
_GLUE = (
    r"(?:[\s:,;.&]|[-–—=]+>|[→⇒⟹]|\\(?:to|Rightarrow|rightarrow|implies|quad|\\| )"
    r"|\b(?:is|are|an?(?= |$)|at|and|the|there|gives?|has|for|when|while)\b)"
)
_EDGES = re.compile(rf"^{_GLUE}*(?:[-–—] )?|(?: [-–—=])?{_GLUE}*$", re.IGNORECASE)


@lru_cache(maxsize=8)
def _plain(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).replace("’", "'").lower().split()).rstrip(" .!")


def value_in(text: str, question: Question) -> Value | None:
    """What "none", "unbounded" or "everywhere" means as an answer to this question."""
    is_set = question.shape in SETS
    if not any(map(str.isalpha, text)) and "∅" not in text or (len(text) < 3 and not is_set):
        return None
    if says_none(text):
        return {Shape.KINDS: ()}.get(question.shape, Places() if is_set else NONE)
    if says_infeasible(text):
        return INFEASIBLE
    if found := _UNBOUNDED.fullmatch(_plain(text)):
        return Word(f"unbounded {found[1]}" if found[1] else "unbounded")
    if is_set and text.strip() not in (*question.names, "r") and _REALS.fullmatch(_plain(text)):
        return Places(ranges=(EVERYTHING,)) if question.rows == 1 else Places(loci=((),))
    return None


def names_a_kind(text: str) -> bool:
    return bool(_KIND_WITHIN.search(text))


def topic_of(text: str) -> str | None:
    """Which choice of words this is one of."""
    return next((topic for topic, words in _WHOLE.items() if re.fullmatch(words, _plain(text))), None)


def says_none(text: str) -> bool:
    return bool(_NONE.fullmatch(re.sub(r"^[\w*^()]{1,8} ?= ?", "", _plain(text))))


def says_infeasible(text: str) -> bool:
    return bool(_INFEASIBLE.fullmatch(_plain(text)))


def _word(found: re.Match[str]) -> Word:
    word = next(name for name, text in found.groupdict().items() if text and name != "qualifier")
    said = (found.groupdict().get("qualifier") or "").lower()
    claims = {"global": "global|absolute|unique", "strictly": "strict", "strongly": "strong"}
    return Word(word, " ".join(claim for claim, pattern in claims.items() if re.search(pattern, said)))


def is_plain_reason(clause: str) -> bool:
    """Whether it holds only maths, and words that cannot change an answer's meaning."""
    return not re.search(r"(?<![\\a-z])[a-z]{3}", _PLAIN_REASON.sub("", clause.lower()))


def read_word(text: str, topic: str) -> Word:
    """A reason may stand before or after it, if it holds only maths and words that cannot change the meaning."""
    if not topic:
        return Word(_plain(text))
    plain = _NOT_THE_OTHER.sub(lambda found: found[1] or found[2], _BRACKETED_REASON.sub(r" as \1", _plain(text)))
    clauses = re.split(
        r",? ?(?:\b(?:so|therefore|hence|thus|because|since|as)\b|=>|⇒|∴|\\rightarrow|\\implies"
        r"|\\therefore),? ?|(?<=\d), ",
        plain,
    )
    telling = [clause for clause in clauses if _TELLING.search(clause)]
    others = [clause for clause in clauses if clause not in telling]
    is_clear = len(telling) == 1 and all(map(is_plain_reason, others))
    if found := re.fullmatch(f"{_SUBJECT}(?:{_WHOLE[topic]})", telling[0] if is_clear else plain):
        return _word(found)
    if telling or len(plain.split()) > 3:
        raise Unsettled("the answer is a sentence or a negation whose meaning is not certain")
    raise Unreadable(f"answer with one of these: {', '.join(CHOICES[topic])}", text, 0)


def split_kinds(text: str) -> list[tuple[str, Word]]:
    """`x=1: min, x=-1: max` or `min at 1 and max at -1`, as pairs of places and kinds."""
    text = re.sub(r"\\(?:text\w*|mathrm|operatorname)\s*\{([^{}]*)\}|\\(min|max)\b", r" \1\2 ", text)
    text = re.sub(
        r"\$|\\[()]|\((\s*[A-Za-z][A-Za-z .]{2,})\)",
        lambda m: f" {m[1]} " if m[1] and _KIND_WITHIN.fullmatch(m[1].strip()) else " " if not m[1] else m[0],
        text,
    )
    text = re.sub(r"[ \t]+", " ", text)
    found = list(_KIND_WITHIN.finditer(text))
    if not found or re.search(
        r"\b(?:not?|non\w*|never|maybe|either)\b|n't|\?", _KIND_WITHIN.sub("", text), re.IGNORECASE
    ):
        return [("", read_word(text, "kind"))]
    cuts = [0, *(end for match in found for end in match.span()), len(text)]
    between = [_EDGES.sub("", text[a:b]) for a, b in zip(cuts[::2], cuts[1::2], strict=True)]
    between[0] = "" if _PRONOUN.fullmatch(between[0]) else between[0]
    places = between[:-1] if between[0] else between[1:]
    if len(found) == 1 and (
        not any(between)
        or re.search(r"\b(?:so|since|because|therefore|hence|thus|as)\b|[<>]", text.replace("->", "").replace("=>", ""))
    ):
        return [("", read_word(text, "kind"))]
    if (between[0] and between[-1]) or not all(places):
        raise Unsettled("it is not certain which kind goes with which point")
    return [(place.lstrip("= "), _word(match)) for place, match in zip(places, found, strict=True)]
