"""Algebra that removes an indeterminate form: each move gives a formula that is equal near the place."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp
from sympy import Expr

from symopt.algebra.terms import is_sum, one_fraction, summands
from symopt.calculus.limits.approach import Approach
from symopt.calculus.limits.forms import RATIOS, Form, Ratio, form_of
from symopt.calculus.limits.routes import Route
from symopt.evidence import Move, Phrase, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.functions import KNOWN
from symopt.notation.reader import formula_in_u
from symopt.notation.symbolic import RealRoot, to_sympy
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import Ring, expanded, factored, factors, in_core_functions, simplified, size

QUOTIENTS_OF_WAVES = (sp.tan, sp.cot, sp.sec, sp.csc)
MOST_TERMS = 12  # of what is left after cancelling


def line(rule: str, way: Approach, tree: Node, note: Phrase | str | None = None) -> Move:
    return Move(f"limit.{rule}", way.of(tree), say(note) if isinstance(note, str) else note)


def _open_sums(tree: Node, form: Form, way: Approach) -> Iterator[tuple[Node, int]]:
    """The factors whose terms cancel in the limit, with their exponents."""
    if form in (*RATIOS, Form.DIFFERENCE):
        for factor, exponent in Ratio.of(tree).factors:
            if is_sum(factor) and (way.value(factor) == 0 or form_of(factor, way) is Form.DIFFERENCE):
                yield factor, exponent


def divided(top: Expr, bottom: Expr) -> Expr:
    """SymPy does not cancel e^(x + 1) by itself."""
    return sp.powsimp(top / bottom, combine="exp")


def plain_roots(expr: Expr, way: Approach) -> Expr:
    """An odd root of what is positive is a power, which the polynomial ring knows."""
    return expr.replace(
        lambda e: isinstance(e, RealRoot) and way.sign(e.args[0]) == 1, lambda e: e.args[0] ** (1 / e.args[1])
    )


def cancel(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    ratio = Ratio.of(tree)
    if form not in RATIOS or not ratio.bottom:
        return
    kept = [(factor, exponent) for factor, exponent in ratio.factors if way.is_regular(factor)]
    sides = [t.product([each for each in side if not way.is_regular(each)]) for side in (ratio.top, ratio.bottom)]
    exprs = [plain_roots(to_sympy(side), way) for side in sides]
    ring = Ring(exprs, [way.x], "lex")
    (top, under_top), (bottom, under_bottom) = map(ring.ratio, exprs)
    shared = top.gcd(bottom)
    if way.is_regular(ring.expr(shared)) or max(len(top / shared), len(bottom / shared)) > MOST_TERMS:
        return
    shared *= math.lcm(*(int(c.q) for c in shared.coeffs()))
    common = from_sympy(factored(ring.expr(shared)))
    rests = [simplified(ring.expr(a / shared) / ring.expr(b)) for a, b in ((top, under_top), (bottom, under_bottom))]
    left = Ratio(ratio.sign, (), ()).times(from_sympy(rests[0])).times(from_sympy(rests[1]), -1)
    for factor, exponent in kept:
        left = left.times(factor, exponent)
    moves = []
    if any(map(_has_brackets_to_open, sides)):
        opened = ratio
        for factor in filter(_has_brackets_to_open, ratio.top + ratio.bottom):
            opened = (
                opened if way.is_regular(factor) else opened.replacing(factor, from_sympy(expanded(to_sympy(factor))))
            )
        moves.append(line("expand", way, opened.tree, "multiply out"))
    if common not in ratio.top or common not in ratio.bottom:
        apart = replace(left, top=(common, *left.top), bottom=(common, *left.bottom))
        moves.append(line("factor", way, one_fraction(apart.tree), "factor"))
    yield Route((*moves, line("cancel", way, one_fraction(left.tree), say("cancel #1, which is not 0", common))))


def _has_brackets_to_open(tree: Node) -> bool:
    parts = (factor for term in summands(tree) for factor in Ratio.of(term).top) if is_sum(tree) else ()
    return any(is_sum(each.base if isinstance(each, t.Power) else each) for each in parts)


def common_denominator(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    for factor, _ in _open_sums(tree, form, way):
        terms = [by_sine_and_cosine(to_sympy(term)) for term in summands(factor)]
        fractions = [sp.fraction(term, exact=True) for term in terms]
        if not any(bottom.has(way.x) for _, bottom in fractions):
            continue
        common = _least_multiple([bottom for _, bottom in fractions])
        tops = [(top, simplified(common / bottom)) for top, bottom in fractions]
        spread = t.total([one_fraction(t.Product((from_sympy(top), from_sympy(rest)))) for top, rest in tops])
        whole = expanded(sp.Add(*(top * rest for top, rest in tops)))
        over, joined = (t.Quotient(top, from_sympy(common)) for top in (spread, from_sympy(whole)))
        ratio = Ratio.of(tree)
        first = line("denominator", way, ratio.replacing(factor, over).tree, "take a common denominator")
        yield Route((first, line("tidy", way, one_fraction(ratio.replacing(factor, joined).tree))))
        return


def by_sine_and_cosine(term: Expr) -> Expr:
    return term.replace(lambda e: isinstance(e, QUOTIENTS_OF_WAVES), in_core_functions)


def _least_multiple(exprs: list[Expr]) -> Expr:
    number, powers = 1, dict[Expr, int]()
    for constant, parts in map(factors, exprs):
        number = math.lcm(number, int(constant.p))
        powers |= {factor: max(power, powers.get(factor, 0)) for factor, power in parts}
    return sp.Mul(number, *(factor**power for factor, power in powers.items()))


def conjugate(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    """a - b times a + b, or for cube roots times a^2 + ab + b^2, holds no root."""
    for factor, exponent in _open_sums(tree, form, way):
        terms = list(summands(factor))
        indices = [_root_index(to_sympy(term), way) for term in terms]
        if (index := math.lcm(*indices)) not in (2, 3) or not (indices.count(index) == 1 or len(terms) == 2):
            continue
        a = to_sympy(terms[0 if len(terms) == 2 else indices.index(index)])
        b = a - to_sympy(factor)
        if b == 0 or (way.value(factor) != 0 and way.value(a / b) != 1):
            continue
        pieces = (a, b) if index == 2 else (a**2, a * b, b**2)
        other = t.total([term for each in pieces for term in summands(from_sympy(each))])
        ratio, plain = Ratio.of(tree), from_sympy(sp.collect(expanded(a**index - b**index), way.x))
        widened = line("conjugate", way, ratio.times(other).times(other, -1).tree, "multiply by the conjugate")
        rule = f"multiply out to a difference of {'squares' if index == 2 else 'cubes'}"
        freed = one_fraction(ratio.replacing(factor, plain).times(other, -exponent).tree)
        yield Route((widened, line("tidy", way, freed, rule)))
        return


def _root_index(term: Expr, way: Approach) -> int:
    """The least power of the term that holds no root of the variable."""
    powers = (each.as_base_exp() for each in sp.Mul.make_args(term) if each.has(way.x))
    return math.lcm(*(_index(base, exponent) for base, exponent in powers))


def _index(base: Expr, exponent: Expr) -> int:
    if isinstance(base, RealRoot):
        return int(base.args[1])
    return int(exponent.q) if exponent.is_Rational else 1


def combine_logarithms(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    for factor, _ in _open_sums(tree, form, way):
        terms = sp.Add.make_args(sp.expand_mul(to_sympy(factor)))
        parts = {term: _outer_function(term) for term in terms}
        logarithms = {
            term: each for term, each in parts.items() if isinstance(each[1], sp.log) and not each[0].has(way.x)
        }
        if way.value(factor) != 0:
            logarithms = {term: each for term, each in logarithms.items() if way.is_unbounded(term)}
        scales = [scale for scale, _ in logarithms.values()]
        if len(scales) < 2 or not all((scale / scales[0]).is_Rational for scale in scales):
            continue
        unit = scales[0] / math.lcm(*(int((scale / scales[0]).q) for scale in scales))
        unit = -unit if unit.could_extract_minus_sign() else unit
        inside = sp.Mul(*(each.args[0] ** (scale / unit) for scale, each in logarithms.values()))
        joined = one_fraction(t.Product((from_sympy(unit), t.Call("ln", (from_sympy(inside),)))))
        whole = t.total([joined, *(from_sympy(term) for term in terms if term not in logarithms)])
        yield Route((line("identity", way, Ratio.of(tree).replacing(factor, whole).tree, "combine the logarithms"),))


def difference_formula(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    """g(A) - g(B) as one term. A constant in place of g(B) is the limit of g(A), since the difference tends to 0."""
    for factor, _ in _open_sums(tree, Form.DIFFERENCE if form is Form.UNSTEADY else form, way):
        terms = sorted(sp.Add.make_args(to_sympy(factor)), key=lambda term: not term.has(way.x))
        if len(terms) != 2 or way.value(factor) != 0:
            continue
        scale, first = _outer_function(terms[0])
        if not first.args or (first.is_Pow and first.base.has(way.x)):
            continue
        if terms[1].has(way.x):
            other, second = _outer_function(terms[1])
            is_alike = scale + other == 0 and (first.func, first.args[:-1]) == (second.func, second.args[:-1])
            start = second.args[-1] if is_alike else None
        else:
            start = None if scale.has(way.x) else way.value(first.args[-1])
        is_steady = start is not None and (way.is_finite(start) or isinstance(first, sp.sin | sp.cos))
        if is_steady and (found := _as_one_term(first, start, way)):
            joined = one_fraction(t.Product((from_sympy(scale), from_sympy(found[0]))))
            whole = one_fraction(Ratio.of(tree).replacing(factor, joined).tree)
            yield Route((line("identity", way, whole, found[1]),))


def _outer_function(term: Expr) -> tuple[Expr, Expr]:
    """Its coefficient, and a function that it holds as a factor: one that varies, if there is one."""
    functions = [each for each in sp.Mul.make_args(term) if each.is_Function or (each.is_Pow and each.exp.free_symbols)]
    functions.sort(key=lambda each: len(each.free_symbols))
    return (divided(term, functions[-1]), functions[-1]) if functions else (term, sp.S.One)


def _as_one_term(function: Expr, b: Expr, way: Approach) -> tuple[Expr, str] | None:
    """The function, less the same function of b; and the identity that says so."""
    a = function.args[-1]
    gap, mean = simplified(a - b), simplified((a + b) / 2)
    if way.value(gap) != 0:
        return None
    if isinstance(function, sp.exp) or function.is_Pow:
        base = function.as_base_exp()[0]
        return sp.Mul(base**b, base**gap - 1, evaluate=False), "use the laws of powers"
    match type(function):
        case sp.log:
            return sp.log(a / b), r"$\ln A - \ln B = \ln(A/B)$"
        case sp.sin:
            return 2 * sp.cos(mean) * sp.sin(gap / 2), r"$\sin A - \sin B = 2 \cos((A + B)/2) \sin((A - B)/2)$"
        case sp.cos:
            return -2 * sp.sin(mean) * sp.sin(gap / 2), r"$\cos A - \cos B = -2 \sin((A + B)/2) \sin((A - B)/2)$"
        case sp.tan:
            return sp.sin(gap) / sp.cos(a) / sp.cos(b), r"$\tan A - \tan B = \sin(A - B)/(\cos A \cos B)$"
        case sp.atan:
            return sp.atan(gap / (1 + a * b)), r"$\arctan A - \arctan B = \arctan((A - B)/(1 + AB))$ for close angles"
    return None


def by_exponentials(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    def written(node: Node) -> Node:
        node = t.map_children(node, written)
        if isinstance(node, t.Call) and node.name in ("sinh", "cosh") and way.is_unbounded(node):
            return t.substitute(formula_in_u(KNOWN[node.name].same_as), {"u": node.arguments[0]})
        return node

    if form is not Form.UNSTEADY and (plain := written(tree)) != tree:
        yield Route((line("identity", way, plain, "write it with exponentials"),))


def leading_terms(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    """Divides by what grows fastest."""
    if form not in (Form.INFINITIES, Form.DIFFERENCE):
        return
    sides = Ratio.of(tree).sides
    (above, top), (below, bottom) = (_scaled(side, way) for side in sides)
    if not (top + bottom).has(way.x) or not way.is_regular(top) or not way.is_regular(bottom):
        return
    if below.could_extract_minus_sign():
        below, bottom = -below, -bottom
    if above.could_extract_minus_sign():
        above, top = -above, -top
    scale = _merged_exponentials(divided(above, below), way)
    rest = Ratio(1, (), ()).times(from_sympy(top)).times(from_sympy(bottom), -1).tree
    if scale == 1:
        note, scaled = say("divide the top and the bottom by #1", below), rest
    else:
        taken = say("take out #1 above and #2 below" if below != 1 else "take out #1", above, below)
        note, scaled = taken, t.Product((from_sympy(scale), rest))
    has_even_root = any(p.exp.is_Rational and p.exp.q % 2 == 0 for side in sides for p in side.atoms(sp.Pow))
    if has_even_root and way.at == -sp.oo:
        note = say("#1, with $#2 = -#3$ for $#3 < 0$", note, t.Root(from_sympy(way.x**2)), way.x)
    yield Route((line("leading", way, scaled, note),))


def _scaled(expr: Expr, way: Approach) -> tuple[Expr, Expr]:
    """As a product: a positive term that has its size, and a rest that stays bounded."""
    if not expr.has(way.x):
        return sp.S.One, expr
    if expr.is_Add or expr.is_Mul:
        parts = [_scaled(each, way) for each in expr.args]
        if expr.is_Mul:
            return sp.Mul(*(scale for scale, _ in parts)), sp.Mul(*(rest for _, rest in parts))
        largest = parts[0][0]
        for scale, _ in parts[1:]:
            largest = scale if way.is_unbounded(scale / largest) else largest
        return largest, sp.Add(*(_merged_exponentials(divided(scale, largest), way) * rest for scale, rest in parts))
    if isinstance(expr, RealRoot) or (expr.is_Pow and expr.exp.is_Rational):
        scale, rest = _scaled(expr.args[0], way)
        power = 1 / expr.args[1] if isinstance(expr, RealRoot) else expr.exp
        return _positive_power(scale, power, way), expr.func(rest, expr.args[1])
    if (way.is_unbounded(expr) or way.value(expr) == 0) and (sign := way.sign(expr)):
        return sign * expr, sp.Integer(sign)
    return sp.S.One, expr


def _positive_power(scale: Expr, power: Expr, way: Approach) -> Expr:
    """SymPy leaves the root of x^2 as |x|, and that of x^3 as it is."""
    found = sp.S.One
    for base, exponent in (each.as_base_exp() for each in sp.Mul.make_args(scale) if each.has(way.x)):
        if not (sign := way.sign(base)):
            return scale**power
        found *= (sign * base) ** (exponent * power)
    return found


def _merged_exponentials(expr: Expr, way: Approach) -> Expr:
    """2^x / 3^x as (2/3)^x."""
    powers = (each.as_base_exp() for each in sp.Mul.make_args(expr))
    rates = [(base, exponent / way.x) for base, exponent in powers if base.is_number and exponent.has(way.x)]
    if len(rates) < 2 or not all(rate.is_Rational for _, rate in rates):
        return expr
    rest = expr / sp.Mul(*(base ** (rate * way.x) for base, rate in rates))
    return rest * sp.Mul(*(base**rate for base, rate in rates)) ** way.x


def simplify(tree: Node, form: Form, way: Approach) -> Iterator[Route]:
    """What the laws of powers and logarithms do at sight."""
    expr = to_sympy(tree)
    for short in (expr, _merged_exponentials(expr, way)):
        if (
            form is not Form.UNSTEADY
            and form_of(new := from_sympy(short), way) is None
            and size(short) <= size(expr) + 2
        ):
            yield Route((line("tidy", way, new, "simplify"),))
            return
