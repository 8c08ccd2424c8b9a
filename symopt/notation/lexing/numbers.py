"""Numbers, and their second readings: a decimal comma, `2e3`, `x^1/2`."""

from __future__ import annotations

import math
from fractions import Fraction

from symopt.notation import input_limits, spelling
from symopt.notation.lexing.scanner import Scanner
from symopt.notation.tree import Number, number


class Numbers(Scanner):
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
