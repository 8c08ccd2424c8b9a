"""The leading digits of a number, cut off and not rounded, so that dots may follow them."""

from __future__ import annotations

import sympy as sp

from symopt.reals.exact.implicit_numbers import Approximated

GUARD_DIGITS = 8


class Truncated(Approximated):
    def decimal(self, digits: int) -> str:
        longer = Approximated(self.expr).decimal(digits + GUARD_DIGITS)
        if "e" not in longer and self._falls_short_of(near := sp.Rational(longer)):  # as 0.999… does of 1
            below = near * (1 - sp.Rational(1, 10 ** (digits + GUARD_DIGITS - 2)))
            longer = Approximated(below).decimal(digits + GUARD_DIGITS)
        mantissa, e, exponent = longer.partition("e")
        whole, _, places = mantissa.partition(".")
        used = len(whole.lstrip("-0"))
        count = digits - used if used else digits + len(places) - len(places.lstrip("0"))
        kept = places.ljust(count, "0")[: max(count, 1)]
        return f"{whole}.{kept or 0}{e}{exponent}"

    def _falls_short_of(self, near: sp.Rational) -> bool:
        """In size, where that is a number of few digits, to which rounding may have carried."""
        is_round = near != 0 and len(str(abs(near.p)).rstrip("0")) <= GUARD_DIGITS
        return is_round and Approximated(self.expr / near - 1).decimal(GUARD_DIGITS).startswith("-")
