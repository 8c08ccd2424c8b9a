"""Text to tokens. The lexer knows the declared names, so it can split `xe^x` and tell `|` open from closed."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from symopt.evidence import PastLimit, UnknownLatex, Unreadable
from symopt.notation import input_limits, integral_signs, labels, spelling
from symopt.notation.approaches import limit_head
from symopt.notation.choices import Choices
from symopt.notation.functions import MATRIX_OPERATIONS, SPELLINGS
from symopt.notation.names import BUILT_IN, GREEK_LETTERS, INFINITIES, Vocabulary, canonical, split_run, stems
from symopt.notation.tree import INFINITY, Constant, Derivative, Label, Name, Node, Number, Word, number

ENDS_OPERAND = {"NUMBER", "LEAF", "CLOSE", "POSTFIX", "_END"}
TAKES_A_SIGN = {"FUNCTION", "LIMIT"}
STARTS_ITEM = {"", "_LINE", "_SEMICOLON", "_COMMA", "_OR", "_AND", "RELATION"}
CLOSERS = {"(": ")]", "[": ")]", "{": "}", "\\{": "}", "<": ">", "|": "|", "‖": "‖"}
LINE_ENVIRONMENTS = {"aligned", "align", "gathered", "gather", "split", "equation"}
# The separators that a token absorbs: ", and" is one separator, and a line that starts with "=" continues the last.
_SWALLOWS = {
    **dict.fromkeys(("_LINE", "_AND", "_OR", "_WHERE"), ("_COMMA", "_LINE")),
    **dict.fromkeys(("RELATION", "CLOSE"), ("_LINE", "_NEXT_ROW")),
    **dict.fromkeys(("_NEXT_CELL", "_NEXT_ROW"), ("_COMMA",)),
    "_END": ("_LINE", "_NEXT_ROW", "_COMMA"),
}


_NOT_LETTERS = BUILT_IN | INFINITIES
_CALL = re.compile(r"(?:\\left)?\((?P<name>\s*\\?[A-Za-z]+(?:_?\d)?\s*(?:\\right)?\)(?P<head>\s*:?=)?)?")
# Letters that name a function as often as a number, and the bracket that leaves it open which they do.
_FUNCTION_LETTERS = {"f", "g", "h", "sigma", "phi", "varphi", "Phi", "psi", "Psi", "Gamma", "zeta", "ell"}
_ARGUMENT = re.compile(r"(?:\\(?:left|[Bb]ig+l?))?[(\[](?![^()]*\)\s*:?=)")
_POWER_AND_BRACKET = re.compile(r"(?:\^\d|\^\{\d\}|[²³])?(?:\\left)?\(")


_FUNCTION_NAMES = re.compile(r"\\(?:left|right|[dt]?frac|cdot)|" + "|".join(sorted(SPELLINGS, key=len, reverse=True)))


@dataclass(slots=True)
class Token:
    type: str
    value: Any
    position: int


class Lexer:
    """Each method `_GROUP` handles the group of that name in `spelling.LEXEME`."""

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

    def _ends(self, kind: str) -> bool:
        if ends := integral_signs.ends_at(self.text, self.at):
            self.emit(kind)
            self._group(ends.low)
            self._group(ends.high)
            self.at = ends.end
        return bool(ends)

    def _declare(self, names: tuple[str, ...]) -> None:
        """Those that an operator binds."""
        self.words = replace(self.words, declared=self.words.declared.union(names))
        self.stems = stems(self.words.declared)

    def _group(self, text: str) -> None:
        """A text that is read by itself, as if it stood in braces."""
        self._open("OPEN", "{")
        for token in Lexer(text, self.words, Choices()).read():
            self.emit(token.type, token.value)
        self._close("}")

    def _whole_number(self, digits: str) -> None:
        """A short one that nothing after it can continue. What is before it may still matter."""
        is_owed = self.owed and self.wants_one_character
        if is_owed or self.last in ("NUMBER", "_ABOVE") or self._is_after_caret_and_sign():
            self._number(digits)
        else:
            self.emit("NUMBER", Number(Fraction(int(digits))))

    def _is_after_caret_and_sign(self) -> bool:
        return self.last == "ADD" and len(self.tokens) > 1 and self.tokens[-2].type == "_ABOVE"

    def _number(self, digits: str) -> None:
        if self.wants_one_character and digits[0] != "." and self.last != "_ROOT":
            digits, self.at = digits[0], self.start + 1
        elif self.last == "NUMBER" and not self._follows_script_or_fraction():
            raise self.error("two numbers stand side by side: put an operator or a comma between them")
        elif digits.isdigit() and self._takes_as_exponent(digits):
            return
        digits = digits.replace("{.}", ".")
        comma = spelling.DECIMAL_COMMA.match(self.text, self.at)
        if comma and digits.isdigit() and self.text[self.start - 1 : self.start] != ",":
            if self.choices.takes_second("decimal comma", self.at):
                digits, self.at = f"{digits}.{comma[1]}", comma.end()
            elif comma[0][0] == "{":
                self.text = f"{self.text[: self.at]} , {self.text[self.at + 3 :]}"
        power = None if "e" in self.words.declared else spelling.SCIENTIFIC.match(self.text, self.at)
        if power and not self.choices.takes_second("e as a factor", self.at):
            digits, self.at = f"{digits}e{power[1].replace('−', '-')}", power.end()
        input_limits.check_literal(digits, self.text, self.start)
        whole = digits.isdigit()
        self.emit("NUMBER", Number(Fraction(int(digits))) if whole else Number(Fraction(digits), digits))

    def _takes_as_exponent(self, digits: str) -> bool:
        """The second readings of whole numbers after a caret: `x^1/2` as a root, and `x^22` as LaTeX sets it."""
        after_caret = self.last == "_ABOVE"
        if not after_caret and not self._is_after_caret_and_sign():
            return False
        bottom = spelling.WHOLE_DENOMINATOR.match(self.text, self.at)
        is_fraction = (
            bottom and len(digits + bottom[1]) < 9 and int(bottom[1]) > 1 and math.gcd(int(digits), int(bottom[1])) == 1
        )
        if bottom and is_fraction and self.choices.takes_second("fraction as exponent", self.start):
            self.at = bottom.end()
            self.emit("LEAF", number(Fraction(int(digits), int(bottom[1]))))
            return True
        if after_caret and digits[1:2] > "0" and self.choices.takes_second("one digit as exponent", self.start):
            self.at = self.start + 1
            self.emit("NUMBER", Number(Fraction(digits[0])))
            return True
        return False

    def _follows_script_or_fraction(self) -> bool:
        """Whether the number before belongs to something else, as in `\\log_2 8` or `x^-1 2`."""
        return any(token.type in ("_ABOVE", "_BELOW", "_FRACTION", "_ROOT") for token in self.tokens[-3:-1])

    def _letter(self, letter: str) -> None:
        """One with no subscript or digit after it."""
        if letter in self.words.declared and not self.words.definitions:
            self.emit("LEAF", Name(letter))
        else:
            self._letters(letter)

    def _letters(self, run: str) -> None:
        if self.wants_one_character:
            self.at = self.start + 1
            return self._word(run[0], True)
        if self.has_integrals and run[2:] and integral_signs.DIFFERENTIAL.match(self.text, self.at - 2):
            run, self.at = run[:-2], self.at - 2
        is_function = run in SPELLINGS and run not in self.stems and not self.words.definitions
        if is_function and self.text.startswith("(", self.at):
            return self.emit("FUNCTION", SPELLINGS[run])
        if run not in self.stems and self._english(run):
            return None
        if self._numbered_function(run):
            return None
        words = split_run(run, self.words.joinable, self.words.new_letters)
        if words is None or (self.words.author and self._looks_like_a_call(words)):
            raise self.error(
                f"{run!r} is not a variable or a known function"
                + ("; for a product, write * in it" if self.words.author else "")
            )
        for count, word in enumerate(words, 1):
            self._word(word, count == len(words))
        return None

    def _numbered_function(self, run: str) -> bool:
        """`log10(x)` and `log1p(x)`, also after a factor; and `lg`, whose base depends on the field."""
        if run.lower() == "lg" and not self.words.author and not set(run) & self.words.declared:
            self.emit("FUNCTION", "log2" if self.choices.takes_second("base of lg", self.start) else "log10")
            return True
        digits = spelling.JOINED_TO_NAME.match(self.text, self.at)
        if not digits or not self.text.startswith(("(", "[", "\\left("), digits.end()):
            return False
        name = next((each for each in (run[-4:].lower(), run[-3:].lower()) if each + digits[0] in SPELLINGS), None)
        factors = split_run(run[: -len(name)], self.words.declared, self.words.new_letters) if name else None
        if name is None or factors is None:
            return False
        for factor in filter(None, factors):
            self._word(factor, False)
        self.at = digits.end()
        self.emit("FUNCTION", name + digits[0])
        return True

    def _joined_base(self) -> None:
        """The 4 of `log4(x)` is its argument, or else its base. Nobody reviews a key, so an author must say which."""
        digits = spelling.DIGITS.match(self.text, self.at)
        if not digits or not re.match(r" ?(?:[A-Za-z(\[|]|\\left)", self.text[digits.end() : digits.end() + 6]):
            return
        if self.words.author and self.text.startswith(("(", "\\left("), digits.end()):
            raise self.error(f"write log_{digits[0]}(...) or log({digits[0]})*(...), whichever is meant")
        if int(digits[0][:9]) > 1 and self.choices.takes_second("base of log", self.at):
            self.at = digits.end()
            self.emit("_BELOW")
            self.emit("NUMBER", Number(Fraction(digits[0])))

    def _looks_like_a_call(self, words: list[str]) -> bool:
        """`erf(x)`, `sinc(x)` and `g(x)` are unknown functions. `kx(1-x)`, `ksin(x)` and `a(x+1)` are products."""
        letters = [word for word in words if word not in _NOT_LETTERS]
        is_transpose = self.last == "_ABOVE" and words[0] == "T"
        if is_transpose or self.stems.issuperset(letters):
            return False
        elsewhere = _FUNCTION_NAMES.sub(" ", self.text[: self.start] + " " + self.text[self.at :])
        new = [w for w in letters if w not in self.stems and w not in elsewhere]
        bracket = _CALL.match(self.text, self.at)
        if not bracket or not new or self.words.definition(words[-1]):
            return len(new) >= 4 and words[-1] not in SPELLINGS
        if len(words) <= 2 and words == letters and new[-1] == words[-1]:
            return bool(bracket["name"] and not bracket["head"])
        if words[-1] in SPELLINGS:
            return len(new) > 1 and len(letters) == len(new)
        return words[-1] in new or len(letters) < len(words) and len(letters) == len(new)

    def _english(self, run: str) -> bool:
        word = run.lower()
        if len(run) == 1 and self.last != "_WHERE":
            if run in "Uu" and self.last == "CLOSE" and re.match(r"\s*(\\left)?[(\[{]", self.text[self.at :]):
                self.emit("SET_OPERATOR", "union")
            elif run in spelling.NUMBER_SETS and self.tokens and self.tokens[-1].value == "in":
                self.emit("LEAF", spelling.NUMBER_SETS[run])
            elif run in "fgc" and (call := spelling.PRIMED_CALL.match(self.text, self.start)):
                self.at = call.end()
                self.emit("LEAF", Derivative(Label(call[0]), ""))
            else:
                return False
        elif note := spelling.INTEGER_NOTE.match(self.text, self.start):
            self.at = note.end()
            if note[1]:
                self.emit("LEAF", Name(note[1]))
            self.emit("RELATION", "in")
            self.emit("LEAF", Word("integers"))
        elif word in ("if", "for", "when") and self.last == "_NEXT_CELL":
            pass
        elif word in ("diff", "derivative"):
            self.emit("DERIVATIVE", ("", 1))
        elif word in spelling.SIGNS and not self._is_product(run):
            self._symbol(word)
        else:
            return False
        return True

    def _is_product(self, run: str) -> bool:
        """The `at` of `e^(at)`, and not that of `7 at t = 2`."""
        has_letters = run == "at" and "t" in self.words.declared and (self.words.author or "a" in self.words.declared)
        return has_letters and not re.match(r" +(?:[\d(]|\w+ ?=)", self.text[self.at :])

    def _greek(self, letter: str) -> None:
        self._word(GREEK_LETTERS[letter], True)

    def _word(self, word: str, ends_run: bool) -> None:
        declared = word in self.stems
        primes = re.compile("'*").match(self.text, self.at) if ends_run and self.words.definitions else None
        if primes and self.words.definition(word + primes[0]):
            word, self.at = word + primes[0], primes.end()
        is_subscripted = ends_run and spelling.SUBSCRIPT.match(self.text, self.at)
        if (definition := self.words.definition(word)) and not is_subscripted:
            is_call = ends_run and _POWER_AND_BRACKET.match(self.text, self.at)
            self.emit("FUNCTION" if is_call else "LEAF", word if is_call else definition.body)
        elif self.words.matrices and word in MATRIX_OPERATIONS:
            self.emit("FUNCTION", word)
        elif word in SPELLINGS and not declared:
            self.emit("FUNCTION", SPELLINGS[word])
            if ends_run and (base := spelling.SUBSCRIPT.match(self.text, self.at)) and (base[3] or "")[:1].isdigit():
                self.at = base.end()
                self.emit("_BELOW")
                self.emit("NUMBER", Number(Fraction(unicodedata.normalize("NFKC", base[3]))))
            elif ends_run and word == "log":
                self._joined_base()
        elif word in INFINITIES:
            self.emit("LEAF", INFINITY)
        elif word in ("e", "pi") and word not in self.words.declared and not (declared and ends_run):
            self.emit("LEAF", Constant(word))
        elif ends_run:
            self._refuse_call(word)
            self._name(word)
        else:
            self.emit("LEAF", Name(word))

    def _refuse_call(self, letter: str) -> None:
        """An author's `g(2x)` or `\\sigma (w)`, unless the letter is known to be a number. `mg(h - x)` is a product."""
        if not self.words.author or letter not in _FUNCTION_LETTERS or letter in self.stems:
            return
        is_latin, rest = len(letter) == 1, self.text[self.at :]
        if _ARGUMENT.match(rest if is_latin else rest.lstrip()) and not (is_latin and self.at - self.start > 1):
            cure = "write sigmoid for the logistic function, or" if letter == "sigma" else "write"
            raise self.error(f"{letter!r} is not a variable or a known function: {cure} {letter}*(...) for a product")

    def _name(self, stem: str) -> None:
        leaf: Node = Name(stem)
        if found := spelling.SUBSCRIPT.match(self.text, self.at):
            subscript = found[1] or found[2] or "".join(spelling.SUBSCRIPTS[c] for c in found[3])
            if self.words.matrices or not set(spelling.SUM_INDEX.findall(self.text)) & set(subscript):
                word = re.compile(r"_([A-Za-z]+)").match(self.text, self.at)
                if word and (f"{stem}_{word[1]}" in self.words.declared or word[1] in ("min", "max", "opt")):
                    subscript, found = word[1], word
                leaf, self.at = Name(f"{stem}_{subscript}"), found.end()
            elif found[3]:
                self.at = found.end()
                self.emit("LEAF", leaf)
                self.emit("_BELOW")
                leaf = Name(subscript)
        elif (found := spelling.NUMBER_AFTER_NAME.match(self.text, self.at)) and not self.wants_one_character:
            numbered = f"{stem}_{found[0]}"
            is_label = self.last in STARTS_ITEM and self.text[found.end() :].lstrip().startswith("=")
            is_new = (self.words.author or self.words.new_letters > 1) and stem not in self.words.declared
            is_one_of_a_series = self.words.author and re.search(rf"{stem}_?\{{?[01](?![0-9.])", self.text)
            if numbered in self.words.declared or is_label or is_new or is_one_of_a_series:
                leaf, self.at = Name(numbered), found.end()
            elif self.words.author:  # nobody reviews a key, so it may not rest on a guess
                raise self.error(f"write {stem}^{found[0]}, {found[0]}*{stem} or {numbered}, whichever is meant")
            elif self.choices.takes_second("lost caret", self.at):
                self.emit("LEAF", leaf)
                return self.emit("_ABOVE")
        is_constant = stem == "e" and leaf == Name("e") and "e" not in self.words.declared
        return self.emit("LEAF", Constant(stem) if is_constant else leaf)

    def _command(self, command: str) -> None:
        name = command[1:]
        if command in spelling.SIGNS:
            self._symbol(command)
        elif command in spelling.MATRIX_SIGNS and self.words.matrices:
            self.emit(*spelling.MATRIX_SIGNS[command])
        elif name in spelling.LETTER_COMMANDS:
            self._word(spelling.LETTER_COMMANDS[name], True)
        elif name == "log":
            self._word(name, True)
        elif name in SPELLINGS:
            self.emit("FUNCTION", SPELLINGS[name])
        elif name in spelling.PROPOSED_COMMANDS:
            raise UnknownLatex(f"{command} is not read here: write the value out", self.text, self.start)
        else:
            raise self.error(f"{command} is not a known command")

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


_METHODS: dict[str | None, Callable[[Lexer, str], None]] = {
    group: getattr(Lexer, "_" + group) for group in spelling.LEXEME.groupindex if group != "space"
}
