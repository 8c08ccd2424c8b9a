"""The sign of a product on each interval between its zeros, with a row for each factor."""

from __future__ import annotations

import math
from collections.abc import Sequence

import sympy as sp
from sympy import Expr

from symopt.algebra.equation import Unknown
from symopt.algebra.forms import factored_form
from symopt.evidence import Table, Unsettled, listed, maths
from symopt.reals.line.sets import Interval

SYMBOLS = {1: maths("+"), -1: maths("-"), 0: maths("0")}
MOST_ROWS = 6


def sign_table(
    name: object,
    expr: Expr,
    signed: Sequence[tuple[Interval, int]],
    unknown: Unknown,
    conclusion: tuple[object, dict[int, str]] | None = None,
) -> Table:
    """The open intervals lie between all zeros and gaps. `conclusion` heads a row with a word for each sign."""
    samples = [{unknown.x: cell.sample} for cell, _ in signed]
    rows: list[tuple[object, ...]] = []
    factors = _factors(expr, unknown)
    table = {each: [unknown.signs.sign(unknown.signs.value_at(each, at)) for at in samples] for each in factors}
    if [math.prod(column) for column in zip(*table.values(), strict=True)] != [sign for _, sign in signed]:
        raise Unsettled("the signs of the factors of #1 do not give its own", expr)
    telling = [each for each in factors if -1 in table[each]]
    positive = [each for each in factors if each not in telling and each.has(unknown.x)]
    if len(telling) + len(positive) > 1 and len(telling) <= MOST_ROWS:
        rows += [(each, *(SYMBOLS[sign] for sign in table[each])) for each in telling]
        rows += [(listed(positive, ", "), *(SYMBOLS[1] for _ in signed))] if positive else []
    rows.append((name, *(SYMBOLS[sign] for _, sign in signed)))
    if conclusion:
        rows.append((conclusion[0], *(conclusion[1][sign] for _, sign in signed)))
    return Table(("interval", *(cell for cell, _ in signed)), tuple(rows))


def _factors(expr: Expr, unknown: Unknown) -> list[Expr]:
    """Each with its power, and the divisors too."""
    scale, rest = factored_form(expr).as_independent(unknown.x, as_Add=False)
    parts = (1 / each if each.is_Pow and each.exp.is_negative else each for each in sp.Mul.make_args(rest))
    found = sorted((each for each in parts if each != 1), key=sp.default_sort_key)
    written = expr.atoms(sp.Add)
    opposite = [each for each in found if each.is_Add and each not in written and -each in written]
    scale, found = scale * (-1) ** len(opposite), [-each if each in opposite else each for each in found]
    differences = [each for each in found if each.is_Add and any(t.could_extract_minus_sign() for t in each.args)]
    if scale.is_negative and differences:  # 2 - x reads better than a row for -1
        return [-each if each == differences[0] else each for each in found]
    return [scale, *found]
