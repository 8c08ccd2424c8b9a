"""A second opinion on LaTeX that our grammar does not know. latex2sympy2 proposes, and never decides."""

from __future__ import annotations

import re

import sympy as sp
from sympy import Expr

from symopt.notation.from_sympy import from_sympy
from symopt.notation.names import canonical
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node

LONGEST = 160
MOST_OPERATIONS = 14
LARGEST_EXPONENT = 12


def proposed(text: str) -> Node | None:
    """What the text seems to come to, or None. Only short texts with small numbers are tried."""
    too_much = r"binom.*[\^\\*(]|\d{3}|!|\d\s*[eE]|\\variable|\\(?:gcd|lcm)|\|_|\^[^-+=]*\^[^-+=]*\^"
    if len(text) > LONGEST or re.search(too_much, text) or len(re.findall(r"\\(?:int|lim|prod|[dt]?binom)", text)) > 2:
        return None
    from latex2sympy2 import LatexCalculator

    try:
        reading = LatexCalculator().parse(text.strip().strip("$"))
        if not isinstance(reading, Expr) or not _is_cheap(reading):
            return None
        value = reading.doit(manual=True) if reading.has(sp.Integral) else reading.doit()
        return from_sympy(value.xreplace({x: symbol(canonical(x.name)) for x in value.free_symbols}))
    except Exception:  # it raises plain Exception for what it cannot read, and no proposal is a safe outcome
        return None


def _is_cheap(reading: Expr) -> bool:
    exponents = [power.exp for power in reading.atoms(sp.Pow)]
    small = all(
        not e.has(sp.Pow, sp.binomial) and all(abs(n) <= LARGEST_EXPONENT for n in e.atoms(sp.Number))
        for e in exponents
    )
    ends = [end for each in reading.atoms(sp.Product, sp.Sum) for end in each.limits[0][1:]]
    return small and all(end.is_Integer for end in ends) and sp.count_ops(reading) <= MOST_OPERATIONS
