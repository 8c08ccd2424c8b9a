"""What SymPy's algorithms propose where no rule of a course applies. They are asked only where they end soon."""

from __future__ import annotations

from collections.abc import Iterator

import sympy as sp
from sympy import Expr, Symbol
from sympy.integrals.heurisch import heurisch
from sympy.integrals.rationaltools import ratint
from sympy.integrals.risch import NonElementaryIntegral, risch_integrate
from sympy.polys.polyerrors import BasePolynomialError

from symopt.calculus.integrals.forms import formal, has_high_power
from symopt.calculus.integrals.tasks import NotElementary
from symopt.evidence import InputError
from symopt.notation.from_sympy import from_sympy
from symopt.reals.exact.polynomials import in_core_functions, size

LARGEST_FOR_RISCH = 60
LARGEST_FOR_HEURISTICS = 30
MOST_FUNCTIONS = 3
FOR_HEURISTICS = (sp.sin, sp.cos, sp.tan, sp.cot, sp.sec, sp.csc, sp.exp)  # beside others, it fails, and slowly


def proposals(f: Expr, x: Symbol) -> Iterator[Expr]:
    try:
        found = _proposal(formal(f), x)
        if found is not None and not found.has(sp.I):
            from_sympy(found)
            yield found
    except (NotImplementedError, BasePolynomialError, InputError):
        return


def _proposal(f: Expr, x: Symbol) -> Expr | None:
    if size(f) > LARGEST_FOR_RISCH or f.has(sp.Abs, sp.sign) or has_high_power(f):
        return None
    if f.is_rational_function(x):
        return ratint(f, x, real=False)
    functions = {each for each in f.atoms(sp.Function) if each.has(x)}
    has_roots = any(each.base.has(x) and each.exp.is_number and not each.exp.is_Integer for each in f.atoms(sp.Pow))
    if not has_roots and all(isinstance(each, sp.exp | sp.log) for each in functions):
        found = risch_integrate(f, x)
        if found.has(NonElementaryIntegral) and f.free_symbols == {x}:
            raise NotElementary("#1 has no elementary antiderivative, as the Risch algorithm shows", f)
        return found
    is_plain = not has_roots and f.free_symbols == {x} and functions <= {each(x) for each in FOR_HEURISTICS}
    is_small = size(f) <= LARGEST_FOR_HEURISTICS and len(functions) <= MOST_FUNCTIONS
    return heurisch(in_core_functions(f), x, retries=1) if is_plain and is_small and f.has(sp.Add) else None
