"""Exact real constants: their signs, their order, and their tidiest form."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import cmp_to_key, lru_cache
from typing import Any

import sympy as sp
from flint import arb
from sympy import Expr, Symbol

from symopt.evidence import Unsettled
from symopt.notation.from_sympy import from_sympy
from symopt.notation.functions import BY_SYMPY_NAME
from symopt.notation.symbolic import RealRoot, table_formula
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import HOLDS_FOR, Uncertain, Undefined
from symopt.reals.exact import algebraic
from symopt.reals.exact.implicit_numbers import AlgebraicRoot, Isolated, SimpleZero, X, evaluator
from symopt.reals.exact.polynomials import expanded, factors, fraction, in_core_functions, simplified, size
from symopt.reals.kinks import Kink, chosen_case

LONGEST_SIMPLIFIED = 60
Substitution = Mapping[Symbol, Expr]


def ball_sign(expr: Expr, bits: int) -> int | None:
    try:
        with balls.precision(bits):
            return balls.sign_of(evaluator(expr)({}))
    except Uncertain:
        return None


@lru_cache(maxsize=20_000)
def sign(expr: Expr) -> int:
    if expr.is_Rational:
        return balls.sign_of(expr.p)
    if expr in (sp.oo, -sp.oo):
        return 1 if expr == sp.oo else -1
    for bits in (64, 512):
        if (found := ball_sign(expr, bits)) is not None:
            return found
    if vanishes(expr):
        return 0
    if (found := ball_sign(expr, 8192)) is None:
        if expr.has(Isolated):
            raise Unsettled("two values agree to many digits, but could not be proved equal")
        raise Unsettled("it could not be decided whether #1 is exactly zero", expr)
    return found


@lru_cache(maxsize=4096)
def vanishes(expr: Expr) -> bool:
    """True proves that the expression is zero wherever it is defined; it may hold variables."""
    if algebraic.is_algebraic(expr):
        return bool(algebraic.minimal_polynomial(expr)[0] == 0)
    if _cancels(expr):
        return True
    if not _looks_zero(expr):
        return False
    core = _tidy_arguments(in_core_functions(_with_symmetry(expr), tuple(expr.free_symbols)))
    forms = (sp.expand_log, sp.expand_trig, lambda form: _tidy_arguments(sp.logcombine(expanded(form))))
    if any(_cancels(_without_sine_squares(form(core))) for form in forms) or _solves_own_equation(core):
        return True
    return size(expr) <= LONGEST_SIMPLIFIED and not expr.has(Isolated, RealRoot) and sp.simplify(expr) == 0


def _looks_zero(expr: Expr) -> bool:
    point = {x.name: arb(0.4817 + 0.2371 * n) for n, x in enumerate(sorted(expr.free_symbols, key=str))}
    try:
        with balls.precision(128):
            return bool(arb(evaluator(expr)(point)).contains(0))
    except ArithmeticError:
        return True


def _cancels(expr: Expr) -> bool:
    """Whether the algebraic coefficient of every product of the other kernels is zero."""
    top = fraction(expr)[0]
    groups: dict[Expr, list[Expr]] = {}
    for term in sp.Add.make_args(top):
        parts = sp.Mul.make_args(term)
        rest = sp.Mul(*(part for part in parts if not algebraic.is_algebraic(part)))
        groups.setdefault(rest, []).append(sp.Mul(*filter(algebraic.is_algebraic, parts)))
    totals = [sp.Add(*group) for group in groups.values()]
    return not any(ball_sign(total, 128) for total in totals) and all(map(vanishes, totals))


def _without_sine_squares(expr: Expr) -> Expr:
    return fraction(expr)[0].replace(
        lambda e: e.is_Pow and isinstance(e.base, sp.sin) and e.exp.is_Integer and e.exp > 1,
        lambda e: (1 - sp.cos(*e.base.args) ** 2) ** (e.exp // 2) * e.base ** (e.exp % 2),
    )


def _tidy_arguments(expr: Expr) -> Expr:
    if expr.is_Atom or isinstance(expr, sp.Piecewise):
        return expr
    if isinstance(expr, sp.log) and expr.args[0].is_Rational and max(expr.args[0].p, expr.args[0].q) < 10**18:
        return sp.Add(*(power * sp.log(prime) for prime, power in sp.factorrat(expr.args[0]).items()))
    arguments = [_tidy_arguments(argument) for argument in expr.args]
    if expr.is_Function:
        arguments = [algebraic.canonical(a) if algebraic.is_algebraic(a) else expanded(a) for a in arguments]
    elif expr.is_Pow and not expr.exp.is_Integer:
        arguments[0] = expanded(arguments[0])
    return expr.func(*arguments)


def guesses(near: Expr, denominator: int, tolerance: float) -> list[Expr]:
    """Simple closed forms near the constant, to be verified."""
    found = []
    with balls.precision(192):
        x = arb(evaluator(near)({})).mid()
        side = -1 if x < 0 else 1
        forms: list[tuple[Any, Callable[[Expr], Expr]]] = [(x, lambda q: q), (x / arb.pi(), lambda q: q * sp.pi)]
        forms.append((x * x, lambda q: side * sp.sqrt(q)))
        if abs(x) < 10:
            forms.append((x.exp(), sp.log))
        if x != 0:
            forms.append((abs(x).log(), lambda q: side * sp.exp(q)))
        for image, back in forms if abs(x) < 10**6 else ():
            value = Fraction(0) if abs(image) < 1e-300 else balls.fraction(image)
            simple = value.limit_denominator(denominator)
            if abs(simple - value) < tolerance and (simple or back is not sp.log):
                found.append(back(sp.Rational(simple)))
    return found


def lies_by(candidate: Expr, root: SimpleZero) -> bool:
    """Whether it is inside the interval in which the root is the only one."""
    _, low, high = root.content
    return sign(candidate - sp.Rational(low)) > 0 > sign(candidate - sp.Rational(high))


def _with_symmetry(expr: Expr) -> Expr:
    """Writes one zero as c - r or c + r of another, where their equation has that symmetry."""
    roots = sorted(expr.atoms(SimpleZero), key=float)
    for (root, other), side in itertools.product(itertools.combinations(roots, 2), (-1, 1)):
        for shift in guesses(root - side * other, 100, 1e-28)[:1]:
            own, moved = root.content[0].xreplace({X: shift + side * X}), other.content[0]
            if lies_by(shift + side * other, root) and any(vanishes(own + s * moved) for s in (1, -1)):
                return _with_symmetry(expr.xreplace({root: shift + side * other}))
    numbers = sorted(expr.atoms(Isolated), key=lambda number: repr(number.content))
    images = {number: image for number in numbers[1:] if (image := number.mirrored(numbers[0], vanishes)) is not None}
    return expr.xreplace(images)


def _solves_own_equation(expr: Expr) -> bool:
    for root in expr.atoms(SimpleZero):
        general = expr.xreplace({root: X})
        if X not in expr.free_symbols and general.free_symbols == {X}:
            equation = root.content[0]
            if any(power > 0 and factor in (equation, -equation) for factor, power in factors(general)[1]):
                return True
    return False


@lru_cache(maxsize=8192)
def tidy(expr: Expr) -> Expr:
    """An equal expression, as short as a few rewritings make it."""
    if expr.is_Atom or expr == -sp.oo:
        return expr
    if expr.free_symbols:
        return simplified(expr)
    try:
        return _tidy_constant(expr)
    except Unsettled:
        return expr


def _tidy_constant(expr: Expr) -> Expr:
    if algebraic.is_algebraic(expr):
        if expr.has(AlgebraicRoot):
            few = len(expr.atoms(AlgebraicRoot)) == 1 or simple_value_near(expr) is not None
            return algebraic.canonical(expr) if few else expr
        canonical, wide = algebraic.canonical(expr), expanded(expr)
        return wide if canonical.has(AlgebraicRoot) or size(wide) < size(canonical) - 4 else canonical
    if (guess := simple_value_near(expr)) is not None and vanishes(expr - guess):
        return guess
    inner = expr.func(*map(tidy, expr.args))
    forms = [inner, expanded(inner)]
    if inner.has(sp.asin, sp.acos, sp.atan):
        forms.append(expanded(sp.expand_trig(inner)))
    if inner.has(sp.log):
        forms += [expanded(_tidy_arguments(inner)), expanded(sp.expand_log(inner))]
    return min(forms, key=size)


def simple_value_near(expr: Expr) -> Expr | None:
    """A small fraction that agrees with the constant to many digits. It is a guess, to be verified."""
    try:
        with balls.precision(160):
            value = balls.fraction(evaluator(expr)({}))
    except ArithmeticError:
        return None
    guess = value.limit_denominator(10**9)
    return sp.Rational(guess) if abs(guess - value) < Fraction(1, 10**35) and abs(guess) < 10**12 else None


def to_float(expr: Expr) -> float:
    return float(expr) if expr in (sp.oo, -sp.oo) else balls.nearest_float(from_sympy(expr))


class OpenSign(Unsettled):
    """The parameters leave the sign of `expr` open. A caller may go through the cases."""

    def __init__(self, template: str, expr: Expr) -> None:
        super().__init__(template, expr)
        self.expr = expr


class Signs:
    """Decides the signs of constants. A subclass knows the assumptions on parameters."""

    @property
    def parameters(self) -> set[Symbol]:
        return set()

    @property
    def box(self) -> Mapping[Symbol, Any]:
        """A span for each parameter whose size is limited."""
        return {}

    def never_both_zero(self, a: Expr, b: Expr) -> bool:
        return False

    def never_zero(self, expr: Expr) -> bool:
        return False

    def tidy(self, expr: Expr) -> Expr:
        return tidy(expr)

    def sign(self, expr: Expr) -> int:
        if expr.free_symbols:
            raise OpenSign("the answer depends on the sign of #1", expr)
        return sign(expr)

    def is_zero(self, expr: Expr) -> bool:
        return self.sign(expr) == 0

    def holds(self, expr: Expr, relation: str) -> bool:
        """Whether `expr relation 0`."""
        return self.sign(expr) in HOLDS_FOR[relation]

    def compare(self, a: Expr, b: Expr) -> int:
        if a == b:
            return 0
        if a in (sp.oo, -sp.oo) or b in (sp.oo, -sp.oo):
            return 1 if a == sp.oo or b == -sp.oo else -1
        return self.sign(a - b)

    def ordered(self, values: Iterable[Expr]) -> list[Expr]:
        """Rising, and each value once."""
        rising = sorted(dict.fromkeys(values), key=cmp_to_key(self.compare))
        return [b for a, b in zip([None, *rising], rising, strict=False) if a is None or self.compare(a, b)]

    def value_at(self, expr: Expr, point: Substitution) -> Expr:
        """Exact, with each branch chosen by a proved sign. Raises `Undefined` outside the domain."""
        if expr.is_Atom:
            return point.get(expr, expr)
        if expr.free_symbols.isdisjoint(point):
            return expr
        if isinstance(expr, sp.Piecewise):
            case = chosen_case(expr, lambda side, relation: self.holds(self.value_at(side, point), relation))
            if case is None:
                raise Undefined
            return self.value_at(case, point)
        arguments = [self.value_at(argument, point) for argument in expr.args]
        if expr.is_Add or expr.is_Mul or (expr.is_Pow and expr.exp.is_Integer and expr.exp > 0):
            return expr.func(*arguments)
        if any(argument.free_symbols for argument in arguments):
            return self._with_parameters(expr, arguments)
        return self._applied(expr, [tidy(argument) for argument in arguments])

    def _with_parameters(self, expr: Expr, arguments: list[Expr]) -> Expr:
        if expr.is_Pow and arguments[0] == 0:  # SymPy would guess from how the exponent is written
            if self.sign(arguments[1]) <= 0:
                raise Undefined
            return sp.S.Zero
        if isinstance(expr, sp.Abs | sp.Max | sp.Min | RealRoot) and all(
            each.free_symbols <= self.parameters for each in arguments
        ):
            with suppress(Unsettled):
                return self._applied(expr, arguments)
        is_wave = isinstance(expr, sp.sin | sp.cos | sp.tan)
        return expr.func(*(map(expanded, arguments) if is_wave else arguments))

    def _applied(self, expr: Expr, arguments: list[Expr]) -> Expr:
        first = arguments[0]
        if isinstance(expr, sp.Max | sp.Min):
            return self.ordered(arguments)[-1 if isinstance(expr, sp.Max) else 0]
        if isinstance(expr, sp.Abs | sp.sign | RealRoot):
            return Kink(expr.func(*arguments, evaluate=False)).branch(self.sign(first))
        if expr.is_Pow:
            direction, exponent = self.sign(first), arguments[1]
            if (direction < 0 and not exponent.is_Integer) or (direction == 0 and self.sign(exponent) <= 0):
                raise Undefined
            return first**exponent if direction else sp.S.Zero
        if domain := BY_SYMPY_NAME[type(expr).__name__].domain:
            formula, relation, _ = domain.rsplit(maxsplit=2)
            if not self.holds(table_formula(formula, first), relation):
                raise Undefined
        return expr.func(*arguments)


CONSTANT_SIGNS = Signs()


def between(low: Expr, high: Expr) -> Expr:
    """A simple number strictly between the two."""
    if low.free_symbols or high.free_symbols:
        if low == -sp.oo:
            return high - 1
        return low + 1 if high == sp.oo else (low + high) / 2
    for bits in (64, 512, 8192):
        with balls.precision(bits):
            a = None if low == -sp.oo else balls.fraction(arb(evaluator(low)({})).upper())
            b = None if high == sp.oo else balls.fraction(arb(evaluator(high)({})).lower())
        if a is None or b is None or a < b:
            return sp.Rational(_simplest(a, b))
    raise Unsettled("#1 and #2 could not be told apart", low, high)


def _simplest(low: Fraction | None, high: Fraction | None) -> Fraction:
    """The fraction with the smallest denominator in the open interval; None is an infinite end."""
    if (low is None or low < 0) and (high is None or high > 0):
        return Fraction(0)
    if low is None or low < 0:
        assert high is not None
        return -_simplest(-high, None if low is None else -low)
    whole = low // 1
    if high is None or whole + 1 < high:
        return Fraction(whole + 1)
    return whole + 1 / _simplest(1 / (high - whole), 1 / (low - whole) if low != whole else None)
