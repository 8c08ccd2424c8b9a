"""Which options a text names: by their letters, or by their own words, as quizzes and forms export them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_lowercase

from symopt.caching import cached_property
from symopt.evidence import InputError, Unsettled
from symopt.grading.channels import CUTTING, Channel
from symopt.notation import tree as t
from symopt.notation.names import Vocabulary
from symopt.notation.reader import read
from symopt.notation.tree import Node
from symopt.reals.compare.equality import agrees

Places = frozenset[int]  # of options, from 0
MOST_PIECES = 60
_OWN_COMMA = "\ue000"  # for `\,`: a comma that Canvas says is no separator, or LaTeX's thin space
_MARKUP = re.compile(r"\\[()\[\]; !]|\\(?:left|right|displaystyle|text|mathrm)(?![a-z])|[$\s]")
_RESPELT = str.maketrans({"−": "-", "–": "-", "’": "'", "“": '"', "”": '"', "≤": "<=", "≥": ">="})
_SEPARATOR = re.compile(r"((?:\s*(?:(?<!\\)[,;]|\n|\s&\s|\band\b))+\s*)")
_OPENING = re.compile(r"^(?:(?:the |my )?(?:correct )?answers?(?: is| are)?|it is|it's|i choose)\b\s*:?\s*", re.I)
_LABELLED = re.compile(r"(?:option |choice )?[(\[]?([a-z])\s*(?:[)\].:,]+|\s[-–—]\s|(?=\s))\s*(.+)", re.I | re.S)
_ARTICLE = re.compile(r"^(?:an?|the) (?=[a-z]{3})", re.I)
_BESIDE_LETTERS = re.compile(r"\b(?:options?|choices?|letters?|both|only|and)\b|[\s,;&.:!()\[\]{}\"']", re.I)
# Matrices do not commute, and f(x) is no product. So such options are compared only as text.
_NOT_NUMBERS = re.compile(r"[A-Z'′ᵀ⊤∇]|\\(?:top|nabla|mathbf|bold|vec|text)|(?<![a-z])[fgh]\s*(?:\\left)?\(")


@dataclass(frozen=True)
class Option:
    spellings: tuple[str, ...]  # as it reads, then as it was typed and in LaTeX
    formula: str | None = None  # if it is nothing else

    @cached_property
    def tree(self) -> Node | None:
        return _tree(self.formula) if self.formula else None

    def is_like(self, other: Option) -> bool:
        """Capitals matter only in maths."""
        has_maths = any(each.formula or len(each.spellings) > 1 for each in (self, other))
        own, others = ({_bare(s if has_maths else s.casefold()) for s in each.spellings} for each in (self, other))
        return not own.isdisjoint(others)

    def equals(self, tree: Node | None) -> bool:
        return self.tree is not None and tree is not None and _are_equal(self.tree, tree)


def label(place: int) -> str:
    return f"({ascii_lowercase[place].upper()})"


def _bare(text: str) -> str:
    text = re.sub("[²³¹⁰⁴-⁹⁻ˣ]+", r"^\g<0>", re.sub(r"\\+,", _OWN_COMMA, text))
    text = _MARKUP.sub("", unicodedata.normalize("NFKC", text).translate(_RESPELT))
    return re.sub(r"(?<=[_^])\{(\w)\}", r"\1", text).replace("\\", "").removesuffix(".")


def _loose(text: str) -> str:
    """Moodle writes bold as capitals, and italics between underscores."""
    return _bare(_ARTICLE.sub("", re.sub(r"(?<!\w)_(.+?)_(?!\w)", r"\1", text).strip())).casefold()


@lru_cache(maxsize=1024)
def _tree(text: str) -> Node | None:
    with suppress(InputError, Unsettled):
        return None if _NOT_NUMBERS.search(text) else read(text, Vocabulary(frozenset(), new_letters=4))
    return None


def _are_equal(a: Node, b: Node) -> bool:
    if any(isinstance(each, t.Group | t.Relation | t.Joined | t.Matrix) for each in (a, b)):
        return t.head(a) == t.head(b) and len(a.parts) == len(b.parts) and all(map(_are_equal, a.parts, b.parts))
    with suppress(ArithmeticError, InputError, Unsettled):
        return agrees(a, b) and agrees(b, a)
    return False


def letters_in(text: str) -> Places | None:
    """A run such as `bad` may be a word, unless it is in order or in capitals."""
    runs = _BESIDE_LETTERS.sub(" ", _OPENING.sub("", text.strip()).replace("\\,", ",")).split()
    letters = "".join(runs).lower()
    if not letters or not set(letters) <= set(ascii_lowercase) or len(set(letters)) < len(letters):
        return None
    if not all(len(run) < 3 or run.isupper() or list(run.lower()) == sorted(run.lower()) for run in runs):
        return None
    return frozenset(map(ascii_lowercase.index, letters))


def meanings(text: str, options: Sequence[Option], takes_several: bool, channel: Channel) -> set[Places]:
    """Every set of options that it may name."""

    def equal_to(piece: str) -> set[int]:
        return {n for n, option in enumerate(options) if option.formula and option.equals(_tree(piece))}

    found, letters = _by_words(text, options, takes_several, channel), letters_in(text)
    if letters and max(letters) < len(options):
        return found | {letters} | {frozenset([n]) for n in (equal_to(text) if text.isalpha() else ())}
    letters = letters_in(re.sub(r"\\[()]|\$", "", text))
    return found or ({letters} if letters and max(letters) < len(options) else _splittings(text, equal_to, False))


def _by_words(text: str, options: Sequence[Option], takes_several: bool, channel: Channel) -> set[Places]:
    is_whole = not takes_several or Channel.ESCAPES_COMMAS in channel
    for form in (_bare, _loose):
        known = [{each for own in option.spellings for each in _exported(form(own), channel)} for option in options]

        def named(piece: str, form: Callable[[str], str] = form, known: list[set[str]] = known) -> set[int]:
            found = {n for n, own in enumerate(known) if form(piece) in own}
            has_case = form is _loose and not piece.isalpha()  # o(h) is not O(h)
            return {n for n in found if not (has_case and options[n].formula)}

        for each in (text, _OPENING.sub("", text)):
            if found := _splittings(each, named, is_whole):
                return found
    return set()


def _exported(spelling: str, channel: Channel) -> Iterator[str]:
    for each in (spelling, re.sub(r"[\^_{}]", "", spelling)) if Channel.FLATTENS_SCRIPTS in channel else (spelling,):
        yield from (each, each.replace(",", _OWN_COMMA), each.replace(_OWN_COMMA, ","), each.replace(_OWN_COMMA, ""))


def _splittings(text: str, named: Callable[[str], set[int]], prefers_whole: bool) -> set[Places]:
    """An option may hold a separator itself, so every way to split the text is tried."""

    def one(piece: str) -> set[int]:
        labelled = _LABELLED.fullmatch(piece.strip())
        own = {ascii_lowercase.find(labelled[1].lower())} & named(labelled[2]) if labelled else set()
        return named(piece) | own

    whole = one(text) or one(text.removesuffix(";"))  # Microsoft Forms ends each option with a semicolon
    found = {frozenset([n]) for n in whole}
    pieces = _SEPARATOR.split(text.removesuffix(";"))
    if (whole and prefers_whole) or len(pieces) > 2 * MOST_PIECES:
        return found
    before: dict[int, set[Places]] = {0: {frozenset()}}  # what the pieces before each one may name
    for end in range(2, len(pieces) + 2, 2):
        spans = ((own, one("".join(pieces[start : end - 1]))) for start, own in before.items() if own)
        before[end] = {earlier | {n} for own, last in spans for earlier in own for n in last - earlier}
        if len(before[end]) > MOST_PIECES:
            raise Unsettled("it can be split into options in too many ways")
    return found | before[len(pieces) + 1]


def may_be_cut(text: str, options: Sequence[Option], takes_several: bool, channel: Channel) -> bool:
    """Whether it may be what is left of an option that holds a `<`. Of several, the later ones go with it."""
    if not channel & CUTTING:
        return False
    given, spellings = _loose(text), [_loose(own) for option in options for own in option.spellings]
    tag = "<" if Channel.STRIPS_TAGS in channel else "<(?=[a-z])"
    goes_on = any(">" in each for each in spellings)
    for own in spellings:
        for cut in re.finditer(tag, own):
            start = own[: cut.start()]
            if given in (start, start + own[cut.end() :].partition(">")[2]):
                return True
            if takes_several and re.search(rf"(?:^|[,;]){re.escape(start)}{'(?![<>])' if goes_on else '$'}", given):
                return True
    return False
