"""A tree to SymPy, in which calculus is done. Conversion never goes through text."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

import sympy as sp
from sympy import Expr, Symbol
from sympy.ntheory.factor_ import FactorCache, factor_cache

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.printer import to_text
from symopt.notation.reader import formula_in_u
from symopt.notation.tree import Node

RELATIONS = {"=": sp.Eq, "!=": sp.Ne, "<": sp.Lt, "<=": sp.Le, ">": sp.Gt, ">=": sp.Ge}


def _remember_primes(n: int, factors: list[int]) -> None:
    """In taking a root, SymPy 1.14 may offer its cache a factor that it gave up on, and the cache then raises."""
    FactorCache.add(factor_cache, n, [each for each in factors if sp.isprime(each)])


factor_cache.add = _remember_primes


@lru_cache(maxsize=1024)
def symbol(name: str) -> Symbol:
    return Symbol(name, real=True)


class RealRoot(sp.Function):  # type: ignore[misc]
    """The real n-th root, for odd n. SymPy's own root of a negative number is complex."""

    is_real = True

    @classmethod
    def eval(cls, of: Expr, index: Expr) -> Expr | None:
        if of.is_nonnegative:
            return of ** (1 / index)
        if of.is_nonpositive:
            return -((-of) ** (1 / index))
        if of.is_Pow and of.exp.is_Integer:
            return cls(of.base, index) ** of.exp
        return None

    def fdiff(self, argindex: int = 1) -> Expr:
        return self ** (1 - self.args[1]) / self.args[1]

    def _eval_power(self, exponent: Expr) -> Expr | None:
        of, index = self.args
        return of ** (exponent / index) if (exponent / index).is_Integer else None

    def _eval_evalf(self, precision: int) -> Expr | None:
        of = self.args[0]._eval_evalf(precision)
        return sp.sign(of) * abs(of) ** (1 / self.args[1]) if of is not None and of.is_Number else None


class Shorthand(sp.Function):  # type: ignore[misc]
    """A function such as `sigmoid`, kept whole during school algebra. Its arguments follow a symbol for its name."""

    is_real = True


def real_power(base: Expr, exponent: Expr) -> Expr:
    if exponent.is_Rational and not exponent.is_Integer and exponent.q % 2:
        return RealRoot(base, exponent.q) ** exponent.p
    return _plain_power(base, exponent)


def sign_of_power(exponent: Expr, parity: int | None = None) -> Expr:
    """-1 to a whole power."""
    return sp.cos(sp.pi * exponent) if parity is None else sp.S.NegativeOne**parity


def _authors_power(base: Expr, exponent: Expr, bases: t.Bases) -> Expr:
    """The methods take a power with a name in its exponent for a size, so a negative base gives up its sign."""
    if not bases.negative:
        return _plain_power(base, exponent)
    below = sign_of_power(exponent, bases.parity)
    return sp.Abs(base) ** exponent * ((1 + below) / 2 + sp.sign(base) * (1 - below) / 2)


def _plain_power(base: Expr, exponent: Expr) -> Expr:
    if base == 0 and exponent.free_symbols:  # wherever it has a value; the methods would take it for positive
        return base
    if not exponent.is_Rational or exponent.is_Integer:
        return base**exponent
    factors = sp.Mul.make_args(base)
    # SymPy makes |x| sqrt(x - 1) of sqrt(x^2 (x - 1)), and so loses the point x = 0.
    loses_points = not base.is_nonnegative and any(f.is_nonnegative and not f.is_positive for f in factors)
    return (sp.Abs(base) if loses_points else base) ** exponent


def absolute(expr: Expr) -> Expr:
    """SymPy takes sqrt(x) for complex, and would write |e^sqrt(x)| by its real part."""
    factors = sp.Mul.make_args(expr)
    sizes = [f for f in factors if isinstance(f, sp.exp) or (f.is_Pow and f.base.is_nonnegative)]
    return sp.Mul(*sizes) * sp.Abs(sp.Mul(*(f for f in factors if f not in sizes))) if sizes else sp.Abs(expr)


def sympy_function(name: str) -> sp.FunctionClass:
    return getattr(sp, KNOWN[name].sympy or name)


def to_sympy(node: Node) -> Expr:
    return from_parts(node, to_sympy)


def from_parts(node: Node, value: Callable[[Node], Expr]) -> Expr:
    """The node in SymPy, given what each of its parts is."""
    match node:
        case t.Number(size):
            return sp.Rational(size.numerator, size.denominator)
        case t.Name(name):
            return symbol(name)
        case t.Constant(name):
            return {"pi": sp.pi, "e": sp.E, "oo": sp.oo}[name]
        case t.Implicit(number):
            return getattr(number, "expr", number)  # a whole constant that is shown as one decimal holds its formula
        case t.Negative(of):
            return -value(of)
        case t.Sum(terms):
            return sp.Add(*map(value, terms))
        case t.Product(factors):
            return sp.Mul(*map(value, factors))
        case t.Quotient(top, bottom):
            return value(top) / value(bottom)
        case t.Power(base, exponent, t.Bases() as bases):
            return _authors_power(value(base), value(exponent), bases)
        case t.Power(base, exponent):
            return real_power(value(base), value(exponent))
        case t.Root(of, index):
            return real_power(value(of), sp.Rational(1, index))
        case t.Call("max" | "min" as name, arguments):
            return extremum(sympy_function(name), [value(argument) for argument in arguments])
        case t.Call("abs", (argument,)):
            return absolute(value(argument))
        case t.Call(name, arguments):
            return sympy_function(name)(*map(value, arguments))
        case t.Cases(values, conditions):
            return sp.Piecewise(*zip(map(value, values), [*map(_to_boolean, conditions), True], strict=False))
    raise InputError(f"{to_text(node)} is not a formula with one real value")


def extremum(kind: sp.FunctionClass, arguments: list[Expr]) -> Expr:
    """SymPy's Max spends milliseconds on comparing its arguments; only numbers need that."""
    return kind(*arguments, evaluate=all(argument.is_Rational for argument in arguments))


def _without_gaps(node: Node) -> Node:
    """SymPy cannot compare cases that leave a gap. The tree keeps the domain, so the last case may fill it."""
    node = t.map_children(node, _without_gaps)
    return t.Cases(node.values, node.conditions[: len(node.values) - 1]) if isinstance(node, t.Cases) else node


def _to_boolean(node: Node) -> Any:
    match node:
        case t.Relation(members, signs) if all(sign in RELATIONS for sign in signs):
            sides = [to_sympy(_without_gaps(member)) for member in members]
            return sp.And(*(RELATIONS[s](a, b) for s, a, b in zip(signs, sides, sides[1:], strict=False)))
        case t.Joined(items, "and" | "," | "or" as by):
            return (sp.Or if by == "or" else sp.And)(*map(_to_boolean, items))
    raise InputError(f"{to_text(node)} is not a condition such as x < 1")


U = symbol("u")


@cache
def _table_formula(text: str) -> Expr:
    return to_sympy(formula_in_u(text))


def table_formula(text: str, argument: Expr) -> Expr:
    """A formula from the table of functions, at the argument."""
    return _table_formula(text).xreplace({U: argument})


def as_fraction(value: Expr) -> Fraction:
    return Fraction(int(value.p), int(value.q))
