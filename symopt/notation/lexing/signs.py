"""Operators, brackets and environments. What is open tells an opening `|` from a closing one."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction

from symopt.evidence import PastLimit, UnknownLatex, Unreadable
from symopt.notation import input_limits, integral_signs, spelling
from symopt.notation.choices import Choices
from symopt.notation.lexing.scanner import ENDS_OPERAND, Scanner, Token
from symopt.notation.tree import Name, Number

TAKES_A_SIGN = {"FUNCTION", "LIMIT"}
CLOSERS = {"(": ")]", "[": ")]", "{": "}", "\\{": "}", "<": ">", "|": "|", "‖": "‖"}
LINE_ENVIRONMENTS = {"aligned", "align", "gathered", "gather", "split", "equation"}


class Signs(Scanner):
    def _operator(self, symbol: str) -> None:
        """One that means the same everywhere."""
        self.side = ""
        self.emit(*spelling.SIGNS[symbol])

    def _positive_part(self, script: str) -> None:
        """`(u)_+` and `u^+`. After a number it is the side of a limit, and a matrix's `^+` is its pseudoinverse."""
        before = self.tokens[-1].value if self.last == "LEAF" else None
        is_number = isinstance(before, Name) and (self.words.author or before.name in self.words.declared)
        if (is_number or self.last == "CLOSE") and not (self.words.matrices and script[0] == "^"):
            self.emit("POSTFIX", "+")
        else:
            self.at = self.start + 1
            self._operator(script[0])

    def _sign(self, sign: str) -> None:
        self.side = ""
        self.emit("SIGN" if self.last in TAKES_A_SIGN else "ADD", sign)

    def _opening(self, bracket: str) -> None:
        self.side = ""
        self._open("OPEN", bracket)

    def _closing(self, bracket: str) -> None:
        self.side = ""
        self._close(bracket)

    def _symbol(self, symbol: str) -> None:
        kind, value = spelling.SIGNS[symbol]
        side, self.side = self.side, ""
        after_operand = self.last in ENDS_OPERAND
        if self.opened and self.opened[-1].type == "BEGIN" and symbol in ("&", "\\\\"):
            if self.innermost not in LINE_ENVIRONMENTS:
                self.emit("_NEXT_CELL" if symbol == "&" else "_NEXT_ROW")
            elif symbol != "&":
                self.emit("_LINE")
        elif kind == "BAR":
            self._bar(str(value), side)
        elif kind == "OPEN" or (value == "<" and not after_operand and self.last != "LABEL"):
            self._open("OPEN", str(value))
        elif kind == "CLOSE" or (value == ">" and self.innermost == "<"):
            self._close(str(value))
        elif kind in ("_FRACTION", "_ROOT"):
            indexed = kind == "_ROOT" and self.text[self.at :].lstrip().startswith("[")
            self.emit("_ROOT_WITH_INDEX" if indexed else kind)
            self.owed.append([len(self.opened), 2 if indexed or kind == "_FRACTION" else 1])
        elif kind == "ADD" and self.last in TAKES_A_SIGN:
            self.emit("SIGN", value)
        elif symbol == "+-" and not self.words.several:
            self.emit("ADD", "-")
        else:
            self.emit(kind, value)

    def _bar(self, bar: str, side: str) -> None:
        if bar == "|" != self.innermost and self.last in ENDS_OPERAND and self._ends("_AT_ENDS"):
            return None
        if side:
            closes = "right" in side
        elif self.innermost in ("{", "\\{") and self.last == "LEAF" and self.text.count("|") % 2:
            return self.emit("_WHERE")
        else:
            # Nobody takes the size of a bare number and multiplies on, so |2|x|-1| nests.
            nests = self.last == "NUMBER" and self.opened[-1:] == self.tokens[-2:-1] and self._letter_is_next()
            closes = self.innermost == bar and self.last in ENDS_OPERAND and not nests
        return self._close(bar) if closes else self._open("OPEN", bar)

    def _letter_is_next(self) -> bool:
        return self.text[self.at : self.at + 1].isalpha() and "|" in self.text[self.at :]

    def _open(self, kind: str, bracket: str) -> None:
        if len(self.opened) >= input_limits.NESTING:
            raise PastLimit(f"brackets are nested more than {input_limits.NESTING} deep", self.text, self.start)
        if kind != "FONT" and bracket not in LINE_ENVIRONMENTS:
            self.emit(kind, bracket)
        self.opened.append(Token(kind, bracket, self.start))

    def _close(self, bracket: str) -> None:
        if not self.opened:
            raise self.error("this bracket closes nothing")
        if bracket not in CLOSERS.get(self.innermost, ""):
            raise Unreadable("this bracket is never closed", self.text, self.opened[-1].position)
        is_empty = self.last == "OPEN" and self.opened[-1].type != "FONT" and self.innermost != "\\{"
        if is_empty and self.tokens[1:] and self.tokens[-2].type != "RELATION":  # alone, {} is the empty set
            raise Unreadable("nothing is written inside these brackets", self.text, self.opened[-1].position)
        if self.opened.pop().type != "FONT":
            self.emit("CLOSE", bracket)
        if bracket == "]" and not self.words.author and not spelling.SUM_INDEX.search(self.text):
            self._ends("_BETWEEN_ENDS")

    def _ends(self, kind: str) -> bool:
        if ends := integral_signs.ends_at(self.text, self.at):
            self.emit(kind)
            self._group(ends.low)
            self._group(ends.high)
            self.at = ends.end
        return bool(ends)

    def _group(self, text: str) -> None:
        """A text that is read by itself, as if it stood in braces."""
        self._open("OPEN", "{")
        for token in type(self)(text, self.words, Choices()).read():
            self.emit(token.type, token.value)
        self._close("}")

    def _side(self, command: str) -> None:
        self.side = command

    def _font(self, command: str) -> None:
        if command.endswith("{"):
            grouping = self.wants_one_character or self.last == "_ABOVE" or "boxed" in command and bool(self.tokens)
            self._open("OPEN" if grouping else "FONT", "{")

    def _number_set(self, command: str) -> None:
        self.emit("LEAF", spelling.NUMBER_SETS["R" if "R" in command else "Z"])

    def _begin(self, command: str) -> None:
        name = re.split(r"[{}*]", command)[1]
        if name == "vmatrix":
            raise UnknownLatex("a determinant is not read here: write the value out", self.text, self.start)
        if name not in {*LINE_ENVIRONMENTS, "cases", "dcases", "array", "matrix", "bmatrix", "pmatrix", "Bmatrix"}:
            raise self.error(f"the environment {name} is not known")
        self._open("BEGIN", name)

    def _end(self, command: str) -> None:
        if self.innermost != re.split(r"[{}*]", command)[1]:
            raise self.error("this \\end does not match what is open")
        if self.opened.pop().value not in LINE_ENVIRONMENTS:
            self.emit("_END")

    def _line(self, _: str) -> None:
        if self.opened or self.words.author or self.last not in ENDS_OPERAND:
            return
        following = self.text[self.at :].lstrip()[:1]
        is_wrapped = following in ("+", "*", "/", "·") or (following in ("-", "−") and not self.words.several)
        if not is_wrapped or self.choices.takes_second("new line", self.start):
            self.emit("_LINE")

    def _superscript(self, characters: str) -> None:
        text = "".join(spelling.SUPERSCRIPTS[c] for c in characters)
        raised = re.sub(r"(?<=[a-z])(?=\d)", "^", text)
        if raised != text and self.choices.takes_second("raised twice", self.start):
            text = raised  # e⁻ˣ² has no way to raise the 2 further
        self.emit("_ABOVE")
        self._group(text)

    def _vulgar(self, character: str) -> None:
        self.emit("_FRACTION")
        for part in unicodedata.normalize("NFKC", character).split("⁄"):
            self._open("OPEN", "{")
            self.emit("NUMBER", Number(Fraction(part)))
            self._close("}")
