"""A line in plain English, taken apart into a command, what it is about, and its options."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from symopt.evidence import InputError
from symopt.repl import integrals, limits
from symopt.repl.commands import DEFINITION, DEGREES, EVALUATE, SOLVE, Command, commands, spellings

# Each phrase gives the first of these options that the command has, unless it is the name of one itself.
OPTION_PHRASES = {
    ("with respect to", "w.r.t.", "wrt"): ("wrt", "for"),
    ("at", "at the point"): ("at", "about", "start"),
    ("about", "around", "near", "centered at", "centred at"): ("about", "at", "start"),
    ("given that",): ("given", "where"),
    ("from", "starting from", "starting at"): ("start",),
    ("in the direction", "in direction", "along"): ("direction",),
    ("order", "degree"): ("order", "degree"),
    ("step size", "learning rate"): ("step",),
    ("on", "over", "on the interval", "over the interval"): ("on", "where"),
    ("with",): ("other", "where"),
    ("where", "subject to", "s.t.", "s.t", "st", "such that", "given", "for", "when"): ("where",),
    ("assuming", "assume"): ("assuming",),
}
ORDINALS = {"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5", "sixth": "6"}

_LEAD = re.compile(
    r"(?:please|can you|find|compute|calculate|determine|work out|give|show|get|take|run|do|use|me|what is|what's"
    r"|what are|whats|where is|where are|the|all|an?(?= [a-z]{3})|global|absolute|equation of)\s+",
    re.IGNORECASE,
)
_ORDINAL = re.compile(rf"({'|'.join(ORDINALS)}|[0-9]+(?=st|nd|rd|th))\w*(?:[- ](?:order|degree))?\s+", re.IGNORECASE)
_NOUNS = re.compile(
    r"(?:\s+(?:of|for|the|function|points?|values?|polynomial|series|expansion|approximation|matrix|line|method|equations?"
    r"|inequality|system|expression)\b)*:?",
    re.IGNORECASE,
)
_LINK = r"(?:(?:and|of|with|to|up to|using)\s+(?:an?\s+)?)?"
_COUNT = re.compile(r"\s(?:(?:for|with|and)\s+)?([0-9]+)\s+(?:iteration|step)s?(?=\s*$|,?\s+[a-z])", re.IGNORECASE)
_PROPERTY = re.compile(
    r"(where\s+)?is\s+(.+?)\s+(concave (?:up|down)|[a-z]{4,})(?:\s+or\s+[a-z]+)?(\s+(?:on|for)\s.*)?", re.IGNORECASE
)
_UNKNOWNS_FIRST = re.compile(
    r"(?:solve for|find)\s+([a-z](?:(?:,\s*|\s+and\s+)[a-z])*)\s*(?::|\s(?:if|in|when|given|such that)\s)(.+=.+)", re.I
)
_RATE_FIRST = re.compile(r"rate(?: of change)? of (\w+) (?:if|in|for) (.+=.+)", re.IGNORECASE)
_LEIBNIZ = re.compile(
    r"[d∂](?:\^?([0-9])|(²))?\s*([A-Za-z]?)\s*/\s*[d∂]([A-Za-z](?:_?[0-9])?)(?:\^[0-9]|²)?(?![A-Za-z])"
)
_PRIMED_BRACKET = re.compile(r"(\(.*\))('+)")
_DEFINITION = re.compile(r"(?:(?:let|define)\s+)?([^\W\d]\w*\s*\([\w\s,\\{}]+\)\s*:?=(?!=).*)", re.I | re.DOTALL)
_PYTHON_GOES_ON = re.compile(r"\s*(?:=|[-+*/]=|[,.] )")
_NAME = r"[^\W\d]\w*"
RELATION = re.compile(r"[=<>≤≥≠∈]|\\(?:[lgn]eq?|in)\b|\bin\b")


@dataclass(frozen=True)
class Request:
    command: Command
    rest: str
    implied: dict[str, str] = field(default_factory=dict)  # by the way in which the command was put

    def split(self) -> tuple[str, dict[str, str]]:
        """What it is about, and its options."""
        subject, options = "", dict[str, str]()
        given = [(phrase, value.strip()) for phrase, value in self.implied.items()]
        text = _COUNT.sub(r" iterations \1", self.rest) if "iterations" in self.command.options else self.rest
        for phrase, value in (*_cut(text, _option_phrases(self.command)), *given):
            if not phrase or (phrase in ("on", "for") and not subject and _is_formula(value)):
                subject = value
                continue
            option = _option(self.command, phrase, value)
            if option in options and option != "where":
                raise InputError(f"'{phrase}' is given twice")
            if not value and option in ("where", "assuming"):
                raise InputError(f"'{phrase}' needs a condition after it")
            if option in ("wrt", "for"):
                value = ", ".join(split_list(value))
            options[option] = f"{options[option]}; {value}" if option in options else value
        return subject, options


def request_in(line: str) -> Request | None:
    """None where the line names no command, as in Python's `steps = 3`."""
    line = line.strip()
    if definition := _DEFINITION.fullmatch(line):
        return Request(DEFINITION, definition[1])
    text = line.replace("’", "'")
    if request := _whole_sentence(_unpunctuated(text)):
        return request
    while not (request := _command_at_start(text)) and (lead := _LEAD.match(text)):
        text = text[lead.end() :]
    if request or text == line.replace("’", "'") or _PYTHON_GOES_ON.match(text):
        return request
    return bare(text)


def _whole_sentence(text: str) -> Request | None:
    """`is f convex`, `where is f convex` and `find x if 2x = 4`."""
    if found := _UNKNOWNS_FIRST.fullmatch(text):
        return Request(SOLVE, found[2], {"for": found[1]})
    if not (found := _PROPERTY.fullmatch(text)):
        return None
    word = found[3].lower()
    command = (commands().get(f"{word}-on") if found[1] else None) or spellings().get(word)
    return Request(command, found[2] + (found[4] or "")) if command else None


def bare(text: str) -> Request:
    """Maths with no command: a relation is solved, and a formula is worked out."""
    text = _unpunctuated(text).removesuffix("=").rstrip()
    subject = next(_cut(text, _option_phrases(SOLVE)))[1]
    return Request(SOLVE if RELATION.search(subject) else EVALUATE, text)


def _unpunctuated(text: str) -> str:
    return re.sub(r"\s*(?:\?+|(?<!\.)\.|\splease)$", "", text.strip())


def _command_at_start(text: str) -> Request | None:
    if meant := limits.written(_unpunctuated(text)):
        return Request(commands()["limit"], *meant)
    text = limits.BY_DEFINITION.sub(" method definition", text)
    if found := _RATE_FIRST.fullmatch(_unpunctuated(text)):
        return Request(commands()["rate"], found[2], {"of": found[1]})
    if request := _named_command(text) or _written_derivative(_unpunctuated(text)):
        if request.command.name == "limit":
            return Request(request.command, *limits.spoken(request.rest))
        return _integral(request.command.name, request.rest) if request.command.name in integrals.ASKS else request
    if (rest := integrals.after_sign(_unpunctuated(text))) is not None:
        return _integral("integral", rest)
    if (ordinal := _ORDINAL.match(text)) and (request := _named_command(text[ordinal.end() :])):
        return Request(request.command, request.rest, {"order": ORDINALS.get(ordinal[1].lower(), ordinal[1])})
    return None


def _integral(name: str, rest: str) -> Request:
    name, rest = integrals.meant(name, rest)
    return Request(commands()[name], rest)


def _named_command(text: str) -> Request | None:
    known = spellings()
    for word in sorted(known, key=len, reverse=True):
        pattern = r"(?:-|\s+(?:the\s+)?)".join(map(re.escape, re.split("[- ]", word)))
        found = re.match(rf"{pattern}s?(?=[\s(:]|[?.]?$)", text, re.IGNORECASE)
        if found and not _PYTHON_GOES_ON.match(rest := text[found.end() :]):
            if known[word].is_literal:
                return Request(known[word], rest.strip())
            nouns = _NOUNS.match(rest)
            implied = {"degree": DEGREES[word]} if word in DEGREES else {}
            return Request(known[word], _unpunctuated(rest[nouns.end() :] if nouns else rest), implied)
    return None


def _written_derivative(text: str) -> Request | None:
    """`d/dx x^2`, `df/dx` and `(x^2)'`."""
    derivative = commands()["derivative"]
    if (found := _PRIMED_BRACKET.fullmatch(text)) and _closing(found[1]) == len(found[1]):
        return Request(derivative, found[1], {"order": str(len(found[2]))})
    if not (found := _LEIBNIZ.match(text)):
        return None
    name, rest = found[3], text[found.end() :].strip().removeprefix("of ")
    order = {"wrt": found[4], "order": "2" if found[2] else found[1] or "1"}
    if name and (given := re.fullmatch(rf"(?:if|for|where|when|given)\s+({name}\s*=.+)", rest)):
        return Request(derivative, given[1], order)
    if name and rest and not re.match(r"[a-z]{2,}\s", rest):
        return None
    if rest.startswith(("(", "[")) and re.match(r"\s*[-+]", rest[_closing(rest) :]):
        return None  # the derivative may be of the bracket alone
    return Request(derivative, f"{name} {rest}", order)


def _depths(text: str) -> Iterator[int]:
    """How many brackets are open after each character."""
    depth = 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        yield depth


def _closing(text: str) -> int:
    """The place after the bracket that closes the first one."""
    return next((place for place, depth in enumerate(_depths(text), 1) if depth == 0), len(text))


def _outside_brackets(pattern: str, text: str) -> list[re.Match[str]]:
    depths = list(_depths(text))
    return [found for found in re.finditer(pattern, text, re.IGNORECASE) if depths[found.start()] == 0]


def split_list(text: str) -> list[str]:
    cuts = _outside_brackets(r",|;|\sand\s", text)
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def named_values(text: str) -> dict[str, str]:
    """Of `x = 1, y = 2`, or of `dx/dt = 1`; empty for any other text."""
    text = re.sub(rf"\bd({_NAME})/dt(?=\s*=)", r"\1", text)
    inner = text[1:-1] if text.startswith(("(", "{")) and _closing(text) == len(text) else text
    items = [re.fullmatch(rf"({_NAME})\s*=\s*([^=]+)", item) for item in split_list(inner)]
    return {item[1]: item[2] for item in items if item} if all(items) else {}


def _option_phrases(command: Command) -> set[str]:
    own = {spelling for option in command.options for spelling in (option, option.replace("-", " "))}
    return own.union(*OPTION_PHRASES)


def known_words() -> set[str]:
    """For completion, and to say what a slip may have meant."""
    return set(spellings()).union(*(_option_phrases(command) for command in commands().values()))


def _cut(text: str, phrases: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each phrase with the text that follows it. The first text follows no phrase."""
    options = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))
    phrase, start = "", 0
    for found in _outside_brackets(rf"(?:^|,?\s+){_LINK}({options})(?:\s*=|\s+of(?=\s)|(?=\s|$))", text):
        if not text[: found.start()].endswith(("+", "-", "*", "/", "=")):  # the at of 1 + at - t^2 is a product
            yield phrase, text[start : found.start()].strip()
            phrase, start = found[1].lower(), found.end()
    yield phrase, text[start:].strip()


def _is_formula(text: str) -> bool:
    """And so neither a condition nor a set."""
    is_set = text.startswith(("(", "[", "{")) and "," in text
    return bool(text) and not is_set and not RELATION.search(text)


def _option(command: Command, phrase: str, value: str) -> str:
    own = phrase.replace(" ", "-")
    if own in command.options and not (own == "for" and RELATION.search(value)):
        return own
    if phrase == "when" and "at" in command.options and named_values(value):
        return "at"
    meanings = (option for phrases, options in OPTION_PHRASES.items() if phrase in phrases for option in options)
    if option := next((each for each in meanings if each in command.options), None):
        return option
    raise InputError(f"'{phrase}' does not go with {command.name}, which takes {', '.join(command.options)}")
