"""Exact constants as a reader wants them: with a decimal beside them, or as one."""

from __future__ import annotations

import math

import sympy as sp
from sympy import Expr

from symopt.evidence import maths
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree, under_one_root
from symopt.notation.printer import to_text
from symopt.notation.tree import Node
from symopt.reals.exact.constants import to_float
from symopt.reals.exact.implicit_numbers import unnamed

MOST_PLACES = 10  # of a decimal that is written out in full
LONGEST_BARE = 20  # characters of a value that is shown without its decimal
LONGEST_SHOWN = 80  # characters of a value that is shown exactly


def _length(value: Expr) -> int:
    return len(to_text(as_tree(value)))


def _decimal(value: Expr, digits: int) -> Node | None:
    if value.free_symbols or value.has(sp.oo, -sp.oo) or unnamed(value) or math.isinf(to_float(value)):
        return None
    return t.decimal(f"{to_float(value):.{digits}g}")


def with_decimal(value: Expr) -> object:
    is_plain = value.is_Rational and (value.is_Integer or _length(value) <= LONGEST_BARE)
    if value.free_symbols:
        return under_one_root(as_tree(value))
    return value if is_plain or not (near := _decimal(value, 4)) else maths("#1 ≈ #2", value, near)


def briefly(value: Expr) -> object:
    """A decimal, where the exact value would not fit a line."""
    return maths("#1…", near) if _length(value) > LONGEST_SHOWN and (near := _decimal(value, 8)) else value


def readable(value: Expr) -> object:
    length = _length(value)
    if length <= LONGEST_BARE and not value.free_symbols:
        return value
    return briefly(value) if length > LONGEST_SHOWN and value.is_Rational else with_decimal(value)


def terminating(value: Expr) -> Node | None:
    """A fraction whose decimal soon ends, such as 8/5, as 1.6."""
    if not value.is_Rational or value.is_Integer or 10**MOST_PLACES % value.q:
        return None
    whole, places = divmod(abs(value.p) * 10**MOST_PLACES // value.q, 10**MOST_PLACES)
    sign = "-" if value < 0 else ""
    return t.decimal(f"{sign}{whole}.{places:0{MOST_PLACES}d}".rstrip("0"))
