"""Letters and commands. The declared names tell how to split a run such as `xe^x`."""

from __future__ import annotations

import re
import unicodedata
from fractions import Fraction

from symopt.evidence import UnknownLatex
from symopt.notation import integral_signs, spelling
from symopt.notation.functions import MATRIX_OPERATIONS, SPELLINGS
from symopt.notation.lexing.scanner import STARTS_ITEM
from symopt.notation.lexing.signs import Signs
from symopt.notation.names import BUILT_IN, GREEK_LETTERS, INFINITIES, split_run
from symopt.notation.tree import INFINITY, Constant, Derivative, Label, Name, Node, Number, Word

_NOT_LETTERS = BUILT_IN | INFINITIES
_CALL = re.compile(r"(?:\\left)?\((?P<name>\s*\\?[A-Za-z]+(?:_?\d)?\s*(?:\\right)?\)(?P<head>\s*:?=)?)?")
# Letters that name a function as often as a number, and the bracket that leaves it open which they do.
_FUNCTION_LETTERS = {"f", "g", "h", "sigma", "phi", "varphi", "Phi", "psi", "Psi", "Gamma", "zeta", "ell"}
_ARGUMENT = re.compile(r"(?:\\(?:left|[Bb]ig+l?))?[(\[](?![^()]*\)\s*:?=)")
_POWER_AND_BRACKET = re.compile(r"(?:\^\d|\^\{\d\}|[²³])?(?:\\left)?\(")
_FUNCTION_NAMES = re.compile(r"\\(?:left|right|[dt]?frac|cdot)|" + "|".join(sorted(SPELLINGS, key=len, reverse=True)))


class Words(Signs):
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
