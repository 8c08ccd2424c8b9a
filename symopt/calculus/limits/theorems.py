"""The theorems of a first course that settle a limit: squeezing, standard limits, logarithms and l'Hôpital's rule."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

import sympy as sp
from sympy import Expr

from symopt.algebra.terms import is_sum, one_fraction, summands
from symopt.calculus.limits.approach import Approach, is_infinite
from symopt.calculus.limits.forms import POWERS, RATIOS, Form, Ratio, hard_parts, quotient
from symopt.calculus.limits.rewriting import divided, line
from symopt.calculus.limits.routes import Route
from symopt.evidence import Chain, Move, Phrase, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree, from_sympy
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals.bounds.float_intervals import span
from symopt.reals.exact.polynomials import derivative, expanded, factored, simplified, size
from symopt.reals.kinks import BRANCHING

LIKE_THEIR_ARGUMENT = (sp.sin, sp.tan, sp.asin, sp.atan, sp.sinh, sp.tanh)
MOST_GROWTH = 14  # of a formula in one round of l'Hôpital's rule, past which the rule only makes things worse
LONGEST_DIFFERENTIATED = 60
MOST_ROUNDS = 3  # of l'Hôpital's rule that a race between a power and an exponential is worth


def squeeze(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    """A bounded part with no limit, beside a rest that tends to 0 or to infinity."""
    if form is not Form.UNSTEADY or not (is_sum(tree) or len(Ratio.of(tree).factors) > 1):
        return
    join = sp.Add if is_sum(tree) else sp.Mul
    parts = map(to_sympy, summands(tree)) if is_sum(tree) else (to_sympy(f) ** n for f, n in Ratio.of(tree).factors)
    bounded = join(*(part for part in parts if way.value(part) is None and not way.is_unbounded(part)))
    rest, values = (
        to_sympy(tree) - bounded if is_sum(tree) else divided(to_sympy(tree), bounded),
        span(bounded, way.signs.box),
    )
    if not values.bounded or not bounded.has(way.x):
        return
    low, high, value = _rounded(values.low, -1), _rounded(values.high, 1), way.value(tree)
    since = say("Since $#1 ≤ #2 ≤ #3$,", low, bounded, high)
    if value == 0 and not is_sum(tree):
        bound = max(-low, high) * (sign * rest if (sign := way.sign(rest)) else sp.Abs(rest, evaluate=False))
        shown, note = Chain((-bound, tree, bound), "≤", identity=False), say("squeeze: $#1 → 0$", bound)
    elif is_infinite(value):
        bounds = [each for each in (join(rest, low), join(rest, high)) if way.value(each) == value]
        if len(bounds) < 2:
            return
        bound = bounds[0] if (way.sign(bounds[1] - bounds[0]) == 1) == (value == sp.oo) else bounds[1]
        shown, note = equation(tree, bound, "≥" if value == sp.oo else "≤"), maths("#1 → #2", bound, value)
    else:
        return
    needs = (from_sympy(rest),) if any(hard_parts(from_sympy(rest), way)) else ()
    yield Route((step("limit.bounds", since, shown), Move("limit.squeeze", as_tree(value), note)), needs)


def _rounded(end: float, outwards: int) -> Expr:
    """To a whole number, or to a tenth where that keeps it from 0."""
    rounding = math.floor if outwards < 0 else math.ceil
    return sp.Integer(rounding(end)) or sp.Rational(rounding(sp.Rational(end) * 10), 10)


@dataclass(frozen=True)
class _Standard:
    """A factor is `scale` times `top`, and top/bottom tends to `value` as `small` tends to 0."""

    top: Expr
    bottom: Expr
    value: Expr
    small: Expr
    scale: Expr = sp.S.One


def _standard(expr: Expr, u: Expr, way: Approach) -> _Standard | None:
    """`top` and `bottom` are in the letter u."""
    if isinstance(expr, LIKE_THEIR_ARGUMENT):
        return _Standard(expr.func(u), u, sp.S.One, expr.args[0])
    if isinstance(expr, sp.log):
        return _Standard(sp.log(1 + u), u, sp.S.One, simplified(expr.args[0] - 1))
    constant, rest = expr.as_independent(way.x, as_Add=True)
    if constant == 0:
        return None
    base, exponent = (function := -rest / constant).as_base_exp()
    if isinstance(function, sp.cos):
        return _Standard(1 - sp.cos(u), u**2, sp.S.Half, function.args[0], constant)
    if exponent.has(way.x) and not base.has(way.x):
        return _Standard(base**u - 1, u, sp.log(base), exponent, -constant)
    return None


def standard_limits(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    if form not in RATIOS:
        return
    ratio, u = Ratio.of(tree), symbol(unused("u v w", t.names(tree)))
    rest, shown, values, used = sp.Integer(ratio.sign), [], [], dict[Phrase, None]()
    for factor, exponent in ratio.factors:
        expr = to_sympy(factor)
        base, power = expr.args if expr.is_Pow and expr.exp.is_Integer else (expr, sp.S.One)
        known, power = _standard(base, u, way) if way.value(base) == 0 else None, int(power) * exponent
        if not known or way.value(known.small) != 0 or not way.is_never_zero(known.small) or known.value == 0:
            rest *= expr**exponent
            continue
        top, bottom = (each.xreplace({u: known.small}) for each in (known.top, known.bottom))
        rest *= (known.scale * bottom) ** power
        own = quotient(top, bottom) if power > 0 else quotient(bottom, top)
        shown.append(own if abs(power) == 1 else t.Power(own, t.number(abs(power))))
        values.append(known.value**power)
        used[maths("#1 → #2", quotient(known.top, known.bottom), known.value)] = None
    is_left_hard = any(way.value(each) == 0 and not each.is_algebraic_expr(way.x) for each in _sums(rest))
    if not shown or (is_left_hard and sum(not way.is_regular(factor) for factor, _ in ratio.factors) <= 2):
        return  # l'Hôpital's rule is needed all the same, and meets no product
    rest = min(rest, simplified(rest), key=size) if not way.is_regular(rest) or way.is_far else rest
    apart = line("apart", way, t.product([*shown, from_sympy(rest)] if rest != 1 else shown))
    note = say("#1 as $#2 → 0$", listed([*used]), u)
    left = from_sympy(sp.Mul(*values) * rest)
    yield Route((apart, line("standard", way, left, note) if way.moves(left) else Move("limit.standard", left, note)))


def _sums(expr: Expr) -> list[Expr]:
    bases = (each.as_base_exp()[0] for each in sp.Mul.make_args(expr))
    return [base for base in bases if base.is_Add]


def logarithms(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    if form in POWERS and isinstance(tree, t.Power):
        logarithm = one_fraction(t.Product((tree.exponent, t.Call("ln", (tree.base,)))))
        yield Route((line("logarithm", way, t.Power(t.E, logarithm), "write the power by its logarithm"),))


def growth(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    """Where l'Hôpital's rule would take many rounds, or a number of them that depends on a parameter."""
    powers = [each.as_base_exp() for each in sp.Mul.make_args(to_sympy(tree)) if each.has(way.x)]
    exponentials = [(b, e) for b, e in powers if not b.has(way.x) and e.is_polynomial(way.x)]
    others = [(b, e) for b, e in powers if b in (way.x, sp.log(way.x)) and not e.has(way.x)]
    is_long = any(not e.is_Rational or abs(e) > MOST_ROUNDS for _, e in others)
    is_race = len(exponentials) <= 1 and len(exponentials + others) == len(powers) > 1
    if form in RATIOS and is_long and is_race and (way.is_far or (way.at == 0 and not exponentials)):
        note = "an exponential outweighs any power" if exponentials else "a power outweighs any power of a logarithm"
        yield Route((Move("limit.growth", as_tree(way.value(tree)), say(note)),))


def lhopital(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    if size(to_sympy(tree)) > LONGEST_DIFFERENTIATED:
        return
    if form not in RATIOS or any(kink.has(way.x) for kink in to_sympy(tree).atoms(*BRANCHING[:-1])):
        return
    for top, bottom, own in _quotients(tree, form, way):
        slopes = [_shortest(derivative(each, way.x)) for each in (top, bottom)]
        if not way.is_never_zero(slopes[1]):
            continue  # the rule needs a bottom whose derivative is not 0 near the place
        is_natural = own is form and (top, bottom) == Ratio.of(tree).sides
        moves = [] if is_natural else [line("quotient", way, quotient(top, bottom), "write it as a quotient")]
        moves.append(line("lhopital", way, quotient(*slopes), say("l'Hôpital's rule, for #1", own.symbol)))
        is_settled = way.is_finite(slopes[0]) and way.is_regular(slopes[1])
        if not is_settled and size(short := _shortest(slopes[0] / slopes[1])) > size(top / bottom) + MOST_GROWTH:
            continue
        if not is_settled and any(sp.fraction(each)[1].has(way.x) for each in slopes):
            moves.append(line("tidy", way, from_sympy(short), "simplify"))
        yield Route(tuple(moves))


def _shortest(expr: Expr) -> Expr:
    if size(expr) > LONGEST_DIFFERENTIATED:
        return expr
    return min(expr, factored(expr), expanded(expr), sp.powsimp(expr, combine="exp"), key=size)


def _quotients(tree: Node, form: Form, way: Approach) -> list[tuple[Expr, Expr, Form]]:
    """The ways to write it as 0/0 or as ∞/∞. An exponential that tends to 0 only gets worse by differentiating."""
    ratio = Ratio.of(tree)
    parts = [to_sympy(factor) ** exponent for factor, exponent in ratio.factors]
    small, large = (sp.Mul(*filter(test, parts)) for test in (lambda part: way.value(part) == 0, way.is_unbounded))
    whole = ratio.sign * sp.Mul(*parts)
    decays = any(isinstance(each, sp.exp) and way.value(each) == 0 for each in parts)
    if form is Form.INFINITIES or (form is Form.ZEROS and not decays):
        return [(*ratio.sides, form)]
    options = [(divided(whole, small), 1 / small, Form.INFINITIES), (divided(whole, large), 1 / large, Form.ZEROS)]
    options = [each for each in options if _has_form(*each, way)]
    return sorted(options, key=lambda each: size(_shortest(derivative(each[0], way.x) / derivative(each[1], way.x))))


def _has_form(top: Expr, bottom: Expr, form: Form, way: Approach) -> bool:
    return all(way.value(each) == 0 if form is Form.ZEROS else way.is_unbounded(each) for each in (top, bottom))
