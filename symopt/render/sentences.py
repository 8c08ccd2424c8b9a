"""Sentences that we stored as plain text, such as a mark's feedback, with their formulas typeset again."""

from __future__ import annotations

import re
from functools import lru_cache

from symopt.evidence import InputError
from symopt.notation.names import BUILT_IN, GREEK, INFINITIES, vocabulary
from symopt.notation.printer import to_latex, to_text
from symopt.notation.reader import read
from symopt.render.document import Piece, Text

LONGEST_FORMULA = 400
_SYMBOLS = "|".join(sorted({*GREEK, "oo"}))
# A run of words with the punctuation round it. One letter is a word only as an article.
_WORD = rf"(?<![^\s(])(?!(?:{_SYMBOLS})\b)(?:[^\W\d_](?:[^\W\d_]|['’-](?=[^\W\d_]))+|[aAI](?= [a-z]{{2,}}\b(?!\()))"
_WORDS = re.compile(rf"([.,:;]?(?:(?:^|\s+)\(?{_WORD}[.,:;)]*(?=\s|$))+\s*|[.:;](?:\s+|$))")


@lru_cache(maxsize=8192)
def typeset(sentence: str) -> Text:
    parts = _WORDS.split(sentence)
    return tuple(Piece(part, None if place % 2 else _latex(part)) for place, part in enumerate(parts) if part)


def _latex(formula: str) -> str | None:
    """Only if it prints as the same text again, so that it cannot have been misread."""
    if len(formula) > LONGEST_FORMULA:
        return None
    names = set(re.findall(r"[A-Za-z]+(?:_[A-Za-z0-9]+)?", formula)) - BUILT_IN - INFINITIES
    try:
        tree = read(formula, vocabulary(*names))
    except InputError:
        return None
    return to_latex(tree) if to_text(tree) == formula else None
