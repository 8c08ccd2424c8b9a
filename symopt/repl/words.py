"""Telling words from products of letters, so that `of` is never read as o times f."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterator

from symopt.evidence import InputError
from symopt.notation.names import BUILT_IN, GREEK, INFINITIES, split_run
from symopt.notation.spelling import SIGNS

_RUN = re.compile(r"\\(?:begin|end|text)\{[^{}]*\}|_\{?\w+|\\[A-Za-z]+|(?P<run>[A-Za-z]{2,})")
_SPELT_LIKE_A_WORD = re.compile(r".+[aeiou].*|[eio].+|.{5,}", re.IGNORECASE)
_EITHER = {"am", "an", "any", "as", "at", "by", "dt", "dx", "dy", "my", "try", "up", "why"}  # as in ax + by
_KNOWN = BUILT_IN | GREEK | INFINITIES


def words_in(text: str, defined: Collection[str] = ()) -> Iterator[str]:
    """The runs of letters that the notation would take apart, though they are likelier to be English."""
    alone = set(re.findall(r"(?<![A-Za-z])[A-Za-z](?![A-Za-z])", text))
    for found in _RUN.finditer(text):
        run, before, after = found["run"], text[: found.start()], text[found.end() :]
        if not run or run in defined or run.lower() in SIGNS.keys() - _EITHER:
            continue
        pieces = split_run(run.removesuffix("e") if after.startswith("^") else run, frozenset(), len(run)) or [run]
        letters = "".join(piece for piece in pieces if piece not in _KNOWN - {"e"})
        stands_apart = bool(re.search(r"[\w)]\s+$", before) or re.match(r"\s+[\w(]", after))
        is_either = run.lower() in _EITHER
        is_word = stands_apart if is_either else bool(_SPELT_LIKE_A_WORD.fullmatch(letters))
        if is_word and (is_either or not alone.issuperset(letters)):
            yield run


def without_words(text: str, defined: Collection[str], known: Collection[str]) -> str:
    """The text as maths; it refuses one that holds a word. `known` holds the words that may have been meant."""
    for word in words_in(text, defined):
        if word.lower() in known:
            raise InputError(f"'{word}' does not belong there. Type help for examples")
        close = difflib.get_close_matches(word.lower(), known, 1, cutoff=0.76)
        cure = f"Did you mean {close[0]}?" if close else "Type help for the commands; for a product, write * in it."
        raise InputError(f"'{word}' is not a command, an option or a function. {cure}")
    return re.sub(r"\bat\b", "a t", text)
