"""A formula that a proof derives must have a value for all the values that the parameters may take.

Signs and identities are proved wherever an expression is defined: 1/a is positive where a >= 0. So whatever comes from
dividing or taking a root is checked here before it is used.
"""

from __future__ import annotations

import sympy as sp
from sympy import Expr

from symopt.notation.symbolic import symbol
from symopt.reals.bounds.balls import HOLDS_FOR
from symopt.reals.conditions import natural_domain, plain
from symopt.reals.exact.constants import Signs
from symopt.reals.line.limits import T, final_sign


def is_defined(expr: Expr, signs: Signs) -> bool:
    """For a formula in the parameters, and in T for all large T. Raises `Unsettled` where that depends on them."""
    if expr.has(sp.I, sp.zoo, sp.nan):
        return False
    for need in plain(natural_domain(expr)):
        side = need.expr.xreplace({symbol(T.name): T})  # the conditions know T only by its name
        if side.has(T):
            holds = final_sign(side, {}, signs) in HOLDS_FOR[need.relation]
        else:
            holds = signs.holds(side, need.relation)
        if not holds:
            return False
    return True
