"""Reading: all of a text becomes a tree, or none of it does."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterator
from functools import cache

from symopt.evidence import PastLimit, Unreadable
from symopt.notation import input_limits
from symopt.notation.builder import Builder
from symopt.notation.choices import Choices, Place
from symopt.notation.lexing.lexer import Lexer
from symopt.notation.matrices.spelling import respelt
from symopt.notation.names import Vocabulary, vocabulary
from symopt.notation.parser import parse
from symopt.notation.tree import Node

MOST_SECOND_READINGS = 32
_OVER = re.compile(r"\{([^{}]*)\\over(?![A-Za-z])([^{}]*)\}")
_STYLED_LETTERS = re.compile("[\uff01-\uff5e\U0001d400-\U0001d7ff\u212f\u210e]")


def read(text: str, words: Vocabulary, choices: Choices | None = None) -> Node:
    """The first reading of the text."""
    longest = input_limits.AUTHOR_LENGTH if words.author else input_limits.ANSWER_LENGTH
    if len(text) > longest:
        raise PastLimit(f"the text is longer than {longest} characters")
    choices = choices or Choices()
    if words.matrices:
        text = respelt(text, words)
    if not text.isascii():
        text = _STYLED_LETTERS.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = text.rstrip()
    if text.endswith("\\") and not text.endswith("\\\\"):  # a file's reader may have trimmed the space of a last `\ `
        text = text[:-1].rstrip()
    if "\\over" in text:
        text = _OVER.sub(r"\\frac{\1}{\2}", text)
    if text.endswith((".", ";")) and not text.endswith(("..", "\\;", "right.")):
        text = text[:-1]  # the full stop of a sentence
    tokens = Lexer(text, words, choices).read()
    try:
        node = Builder(text, words, choices, formula_in_u).build(parse(tokens, text))
    except RecursionError:
        raise PastLimit(f"operations are nested more than {input_limits.TREE_DEPTH} deep") from None
    input_limits.check_size(node)
    return node


def second_readings(text: str, words: Vocabulary, places: list[Place]) -> Iterator[Node]:
    """The other readings, given the places at which the first one made a choice. People keep to a habit."""
    places = sorted(set(places))
    habits = [tuple(own) for _, own in itertools.groupby(places, key=lambda place: place[0])]
    by_habit = (sum(chosen, ()) for n in range(len(habits)) for chosen in itertools.combinations(habits, n + 1))
    by_place = (chosen for n in range(len(places)) for chosen in itertools.combinations(places, n + 1))
    subsets = (itertools.islice(each, MOST_SECOND_READINGS) for each in (by_habit, by_place))
    for second in dict.fromkeys(itertools.chain(*subsets)):
        try:
            yield read(text, words, Choices(frozenset(second)))
        except Unreadable:
            continue


@cache
def formula_in_u(text: str) -> Node:
    """A formula from the table of functions."""
    return read(text, vocabulary("u", "v"))
