"""The place in the text, the tokens so far, and the brackets that are open."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from symopt.evidence import Unreadable
from symopt.notation import integral_signs
from symopt.notation.choices import Choices
from symopt.notation.names import Vocabulary, canonical, stems

ENDS_OPERAND = {"NUMBER", "LEAF", "CLOSE", "POSTFIX", "_END"}
STARTS_ITEM = {"", "_LINE", "_SEMICOLON", "_COMMA", "_OR", "_AND", "RELATION"}
# The separators that a token absorbs: ", and" is one separator, and a line that starts with "=" continues the last.
_SWALLOWS = {
    **dict.fromkeys(("_LINE", "_AND", "_OR", "_WHERE"), ("_COMMA", "_LINE")),
    **dict.fromkeys(("RELATION", "CLOSE"), ("_LINE", "_NEXT_ROW")),
    **dict.fromkeys(("_NEXT_CELL", "_NEXT_ROW"), ("_COMMA",)),
    "_END": ("_LINE", "_NEXT_ROW", "_COMMA"),
}


@dataclass(slots=True)
class Token:
    type: str
    value: Any
    position: int


class Scanner:
    def __init__(self, text: str, words: Vocabulary, choices: Choices) -> None:
        self.text, self.words, self.choices = text, words, choices
        self.tokens: list[Token] = []
        self.opened: list[Token] = []
        self.at = self.start = 0
        self.last = ""
        self.side = ""  # after \left or \right
        self.owed: list[list[int]] = []  # [depth, count] of arguments that \frac and \sqrt still need
        self.stems = stems(words.declared)
        self.has_integrals = not words.author and integral_signs.are_in(text, words.declared)
        if self.has_integrals:
            self._declare(tuple(map(canonical, integral_signs.DIFFERENTIAL.findall(text))))

    def read(self) -> list[Token]:
        raise NotImplementedError

    def error(self, problem: str) -> Unreadable:
        return Unreadable(problem, self.text, self.start)

    def emit(self, kind: str, value: object = "") -> None:
        tokens = self.tokens
        if kind in _SWALLOWS and tokens and self.last in _SWALLOWS[kind]:
            tokens.pop()
        if tokens or not (kind == "_LINE" or value == "="):
            tokens.append(Token(kind, value, self.start))
            self.last = kind
        if self.owed and kind in ("NUMBER", "LEAF", "CLOSE") and self.owed[-1][0] == len(self.opened):
            self.owed[-1][1] -= 1
            if not self.owed[-1][1]:
                self.owed.pop()

    @property
    def wants_one_character(self) -> bool:
        return bool(self.owed) and self.owed[-1][0] == len(self.opened)

    @property
    def innermost(self) -> str:
        return self.opened[-1].value if self.opened else ""

    def _declare(self, names: tuple[str, ...]) -> None:
        """Those that an operator binds."""
        self.words = replace(self.words, declared=self.words.declared.union(names))
        self.stems = stems(self.words.declared)
