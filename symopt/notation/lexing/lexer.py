"""The loop over a text, and what spans several lexemes: labels, derivatives, limits and integrals."""

from __future__ import annotations

import re
from collections.abc import Callable

from symopt.evidence import Unreadable
from symopt.notation import integral_signs, labels, spelling
from symopt.notation.approaches import limit_head
from symopt.notation.lexing.numbers import Numbers
from symopt.notation.lexing.scanner import STARTS_ITEM, Token
from symopt.notation.lexing.words import Words
from symopt.notation.names import canonical
from symopt.notation.tree import Derivative, Label, Word


class Lexer(Numbers, Words):
    """Each method `_GROUP` handles the group of that name in `spelling.LEXEME`."""

    def read(self) -> list[Token]:
        has_labels, length = spelling.AFTER_LABEL.search(self.text), len(self.text)
        has_derivatives = spelling.IN_A_DERIVATIVE.search(self.text)
        has_limits = "im" in self.text
        while (start := self.at) < length:
            self.start = start
            if has_limits and self._limit():
                continue
            if has_labels and self.last in STARTS_ITEM and self._label():
                continue
            text = self.text
            if has_derivatives and text[start] in "d∂\\" and (self._derivative() or self._rate()):
                continue
            if self.has_integrals and self._integral():
                continue
            found = spelling.LEXEME.match(text, start)
            if not found:
                raise self.error(f"the character {text[start]!r} has no meaning here")
            self.at = found.end()
            if (group := found.lastgroup) != "space":
                _METHODS[group](self, found[0])
        if self.opened:
            raise Unreadable("this bracket is never closed", self.text, self.opened[-1].position)
        if self.tokens and self.last == "_LINE":
            self.tokens.pop()
        return self.tokens

    def _label(self) -> bool:
        found = spelling.LABEL.match(self.text, self.at)
        if not found or not found["label"] or any(token.type != "FONT" for token in self.opened):
            return False
        meaning = labels.meaning_of(found, self.words, self.choices)
        if meaning is labels.Meaning.STARRED_COORDINATE:
            start, end = found.span("marks")
            self.text = self.text[:start] + " " * (end - start) + self.text[end:]
        if meaning is not labels.Meaning.LABEL:
            return False
        self.at = found.end()
        self.emit("LABEL", Label(found[0]))
        return True

    def _derivative(self) -> bool:
        found = spelling.DERIVATIVE.match(self.text, self.at)
        if not found or ("d" in self.words.declared and not re.search("∂|partial", found[0])):
            return False
        groups = found.groups()[:6] if found[3] else found.groups()[6:]
        order = int(groups[0] or spelling.SUPERSCRIPTS.get(groups[1], 1))
        self.at = found.end()
        self.emit("DERIVATIVE", (canonical(groups[2] + (groups[3] or "")), order))
        return True

    def _rate(self) -> bool:
        """The dy/dx of `2x + 2y dy/dx = 0`, in a student's working."""
        found, declared = spelling.LEIBNIZ.match(self.text, self.at), self.words.declared
        if not found or self.words.author or "d" in declared:
            return False
        if canonical("".join(filter(None, found.groups()))) not in declared:
            return False
        self.at = found.end()
        self.emit("LEAF", Derivative(Label(found[0]), ""))
        return True

    def _limit(self) -> bool:
        if not (head := limit_head(self.text, self.at)):
            return False
        if self.text[head.end :].lstrip().startswith("="):  # its formula is understood
            self.emit("LABEL", Label(self.text[self.at : head.end]))
            self.at = head.end
            return True
        self._declare(head.variables)
        self.emit("LIMIT", head)
        self._group(head.target)
        self.last = "LIMIT"  # what follows starts an operand
        self.at = head.end
        return True

    def _integral(self) -> bool:
        """Its sign, or a differential."""
        if found := integral_signs.DIFFERENTIAL.match(self.text, self.at):
            self.at = found.end()
            self.emit("LEAF", Word("d" + canonical(found[1])))
        elif found := integral_signs.SIGN.match(self.text, self.at):
            self.at = found.end()
            if not self._ends("_DEFINITE"):
                self.emit("_INTEGRAL")
            self.last = "_INTEGRAL"  # what follows starts an operand
        return bool(found)


_METHODS: dict[str | None, Callable[[Lexer, str], None]] = {
    group: getattr(Lexer, "_" + group) for group in spelling.LEXEME.groupindex if group != "space"
}
