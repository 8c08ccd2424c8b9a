"""Moves for a system of equations, each of which offers the ways in which it can be made."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.cases import Advance, Branch, Case, Numbered, consequences, labels, put_in, stating
from symopt.algebra.equation import Equation, Unknown, any_of, either
from symopt.algebra.equations import solved
from symopt.algebra.forms import product_of, school_factors
from symopt.evidence import Move, Phrase, Step, Unsettled, Working, listed, say, step
from symopt.reals.conditions import Condition
from symopt.reals.exact.polynomials import coefficients, expanded, fraction, simplified, size
from symopt.reals.line.cells import Line
from symopt.reals.line.sets import K, merged


def _by_size(case: Case) -> list[Numbered]:
    return sorted(case.equations, key=lambda each: size(each.top))


def _one_way(case: Case, *steps: Step) -> Advance:
    return Advance(steps, (Branch(case),))


def solve_for_one(case: Case) -> Iterator[Advance]:
    """An equation that has only one unknown left."""
    for own in _by_size(case):
        if len(unknowns := case.unknowns_in(own.equation.expr)) != 1:
            continue
        (x,) = unknowns
        gaps = [c for c in case.region.constraints if c.free_symbols == {x} and getattr(c, "relation", "") == "!="]
        bounds = [each for each in case.region.constraints if each.free_symbols == {x} and each not in gaps]
        try:
            found = solved(own.equation, Unknown(x, case.region), merged(Line(x, case.region).domain(bounds)))
        except Unsettled:
            continue
        if any(value.has(K) for value in found.values):
            continue
        working = found.working
        if own.raw and own.raw != working.start:
            working = Working(own.raw, (Move("system.tidy", working.start), *working.moves))
        steps = [step("system.solve", say("Solve #1:", own.label), working)]
        broken = {value: gap for value in found.values for gap in gaps if not gap.holds_at({x: value}, case.region)}
        steps += [step("system.impossible", say("But #1.", gap.tree)) for gap in dict.fromkeys(broken.values())]
        yield Advance(tuple(steps), _with_values(case, own, x, tuple(v for v in found.values if v not in broken)))


def _with_values(case: Case, own: Numbered, x: Symbol, values: tuple[Expr, ...]) -> tuple[Branch, ...]:
    if len(values) > 1 and case.holding(x, own):
        afters = [(value, case.knowing(x, (value,), own)) for value in values]
        if len({(after.equations, after.deferred) for _, after in afters}) > 1:
            return tuple(Branch(after, stating(x, value), consequences(case, after)) for value, after in afters)
        shared = replace(afters[0][1], known=(*case.known, (x, values)))
        return (Branch(shared, None, consequences(case, shared, "In every case" if values[2:] else "In both cases")),)
    if not values:
        return ()
    after = case.knowing(x, values, own)
    return (Branch(after, None, consequences(case, after)),)


def factor_one(case: Case) -> Iterator[Advance]:
    """A factor that cannot be 0 is dropped, and each of the others is a case."""
    # x^2 = 4y^2 is put in as it stands, since its two factors would lead to the same calculation.
    ready = [own for own, power, _ in _powers(case) if not power.right.is_Add]
    for own in (each for each in _by_size(case) if each not in ready):
        constant, parts = school_factors(own.equation.expr)
        varying = [(factor, power) for factor, power in parts if case.unknowns_in(factor)]
        if any(case.region.is_zero(factor) for factor, power in parts if (factor, power) not in varying):
            continue
        product = product_of(abs(constant), parts)
        above = [f for f in sp.Mul.make_args(product) if case.unknowns_in(f) and not (f.is_Pow and f.exp.is_negative)]
        dropped = [factor for factor in above if case.region.never_zero(factor)]
        live = [factor for factor, power in varying if power > 0 and not case.region.never_zero(factor)]
        if above == live[:1] or (len(live) == 1 and live[0].has(*case.multipliers) and product.has(sp.exp)):
            continue
        lead = say("By #1,", own.label)
        if own.equation.right != 0 or own.equation.left.is_Add:
            lead = say("Equation #1 factors as #2, so", own.label, Equation(product_of(constant, parts)))
        yield _by_factors(case, own, sorted(live, key=lambda f: (len(case.unknowns_in(f)), size(f))), dropped, lead)


def _by_factors(case: Case, own: Numbered, live: list[Expr], dropped: list[Expr], lead: Phrase) -> Advance:
    options = [_solved_form(case, factor) for factor in live]
    if not options:
        return Advance((step("system.impossible", say("No factor of #1 can be 0.", own.label)),), ())
    reason = say(", since #1 #2 not 0", listed(dropped), "are" if dropped[1:] else "is") if dropped else ""
    said = (step("system.factor", say("#1 #2#3.", lead, any_of(either(options)), reason)),)
    branches = tuple(_assuming(case, own, option) for option in options)
    return Advance(said, branches if options[1:] else (replace(branches[0], assumption=None),))


def _assuming(case: Case, own: Numbered, option: Equation) -> Branch:
    if not option.left.is_Symbol:
        after = case.rewriting(own, option)
        (new,) = (each for each in after.equations if each.number == own.number)
        return Branch(after, option.tree, (step("system.substitute", say("Call this #1.", new.label)),))
    after = case.knowing(option.left, (option.right,), own)
    return Branch(after, option.tree, consequences(case, after))


def _solved_form(case: Case, expr: Expr) -> Equation:
    """As `y = 2x`, where that is possible."""
    forms = [Equation(x, value) for x, scale, value in _linear(case, expr) if scale.is_number]
    constant, varying = expr.as_independent(*case.unknowns_in(expr), as_Add=True)
    apart = _without_minus(Equation(varying, -constant))
    return min(
        reversed(forms), key=lambda form: (form.right.has(*case.multipliers), _effort(form.right)), default=apart
    )


def _without_minus(equation: Equation) -> Equation:
    return Equation(-equation.left, -equation.right) if equation.left.could_extract_minus_sign() else equation


def _effort(value: Expr) -> float:
    """Of putting it in. People avoid fractions."""
    has_fractions = any(term.as_numer_denom()[1] != 1 for term in sp.Add.make_args(value))
    return size(value) + (4 if has_fractions else 0)


def _linear(case: Case, expr: Expr) -> Iterator[tuple[Symbol, Expr, Expr]]:
    """Each unknown in which it is linear, with its coefficient and its value."""
    for x in case.unknowns_in(expr):
        if len(line := coefficients(expr, x) or []) == 2:
            yield x, line[1], simplified(-line[0] / line[1])


def _substitutions(case: Case) -> list[tuple[Numbered, Symbol, Expr, Expr]]:
    found = []
    for own in case.equations:
        as_written = list(_linear(case, own.equation.expr))
        of_top = _linear(case, own.top) if own.top != own.equation.expr else ()
        cleared = [each for each in of_top if each[0] not in [x for x, _, _ in as_written]]
        found += [(own, *each) for each in as_written + cleared]
    return sorted(found, key=lambda each: (each[1] not in case.multipliers, _effort(each[3])))


def _substituting(case: Case, own: Numbered, x: Symbol, value: Expr, why: object = "") -> Advance:
    after = case.knowing(x, (value,), own)
    top, bottom = fraction(own.equation.expr)
    if (
        case.unknowns_in(bottom)
        and x not in case.multipliers
        and own.equation.left.has(x)
        and own.equation.right.has(x)
    ):
        why = say("cross-multiplied, #1, so #2", _solved_apart(top.primitive()[1]), why)
    lead = say("By #1, #2#3", own.label, why, stating(x, value))
    return _one_way(after, put_in(case, after, lead))


def _solved_apart(expr: Expr) -> Equation:
    """With the negative terms on the right."""
    right = -sp.Add(*(term for term in sp.Add.make_args(expr) if term.could_extract_minus_sign()))
    return Equation(sp.expand(expr + right), right)


def _has_fixed_coefficient(case: Case, scale: Expr) -> bool:
    return not case.unknowns_in(scale) and case.region.never_zero(scale)


def _divisor(case: Case, scale: Expr) -> Expr:
    """What has to differ from 0 for this coefficient to."""
    return sp.Mul(*(factor for factor, power in school_factors(scale)[1] if power > 0 and case.unknowns_in(factor)))


def by_the_multiplier(case: Case) -> Iterator[Advance]:
    """Each unknown in terms of the one multiplier, where each has an equation of its own."""
    if len(case.multipliers) != 1 or case.known:
        return
    (multiplier,), sources, values = case.multipliers, [], []
    divisors: dict[Expr, Numbered] = {}
    for x in case.unknowns:
        own = [each for each in case.equations if case.unknowns_in(each.equation.expr) == [x, multiplier]]
        lines = [(scale, value) for each in own for y, scale, value in _linear(case, each.equation.expr) if y == x]
        if len(lines) != 1 or len(own) != 1:
            return
        ((scale, value),) = lines
        if not _has_fixed_coefficient(case, scale):
            if not scale.has(multiplier) or not case.region.never_zero(expanded(value * scale)):
                return
            divisors.setdefault(_divisor(case, scale), own[0])
            top, bottom = fraction(value)
            value = -top / -bottom if top.could_extract_minus_sign() else value
        sources.append(own[0])
        values.append((x, value))
    if len(divisors) > 1:
        return  # the constraint would become a sum of unlike fractions
    rest = tuple(each.with_values(dict(values)) for each in case.others(*sources))
    after = replace(case, equations=rest, known=tuple((x, (value,)) for x, value in values))
    found = labels(sorted(sources, key=lambda each: each.number)), listed([stating(*each) for each in values])
    lead = say("By #1, #2", *found)
    for divisor, source in divisors.items():
        after = after.assuming(Condition(divisor, "!="))
        lead = say("By #1, $#2 ≠ 0$. So #3 give #4", source.label, divisor, *found)
    yield _one_way(after, put_in(case, after, lead, "these"))


def substitute(case: Case) -> Iterator[Advance]:
    """Without bringing a multiplier into further equations."""
    for own, x, scale, value in _substitutions(case):
        if _has_fixed_coefficient(case, scale) and not value.has(*case.multipliers) and case.holding(x, own):
            yield _substituting(case, own, x, value)


def divide_and_substitute(case: Case) -> Iterator[Advance]:
    """By a coefficient that is known not to be 0, or that the equation itself keeps from being 0."""
    for own, x, scale, value in _substitutions(case):
        if not case.holding(x, own) and len(case.equations) > 1:
            continue
        if _has_fixed_coefficient(case, scale):
            yield _substituting(case, own, x, value)
        elif case.unknowns_in(scale) and any(map(case.region.never_zero, (scale, expanded(value * scale)))):
            divisor = _divisor(case, scale)
            nonzero = case.assuming(Condition(divisor, "!="))
            yield _substituting(nonzero, own, x, value, say("$#1 ≠ 0$ and ", divisor))


def add_or_subtract(case: Case) -> Iterator[Advance]:
    """Two equations whose sum or difference factors, as those of a symmetric system do."""
    for (first, second), side in itertools.product(itertools.combinations(case.equations, 2), (-1, 1)):
        combined = expanded(first.equation.expr + side * second.equation.expr)
        constant, factors = school_factors(combined)
        parts = [factor for factor, power in factors if power > 0 and case.unknowns_in(factor)]
        if len(parts) > 1 or (parts and len(case.unknowns_in(combined)) == 1):
            after = case.rewriting(second, Equation(product_of(abs(constant), factors)))
            verb = "Replace #2 by its difference from #1:" if side < 0 else "Replace #2 by its sum with #1:"
            (new,) = (each for each in after.equations if each.number == second.number)
            yield _one_way(after, step("system.combine", say(verb, first.label, second.label), new.shown))


def cross_multiply(case: Case) -> Iterator[Advance]:
    """Removes a multiplier that stands in just two equations, with no division and so with no cases."""
    for multiplier in case.multipliers:
        holding = case.holding(multiplier)
        lines = [coefficients(each.equation.expr, multiplier) or [] for each in holding]
        if len(holding) != 2 or any(len(line) != 2 for line in lines):
            continue
        (a, b), (c, d) = lines
        top, bottom = fraction(d / b)
        scale = sp.ilcm(1, *(term.as_coeff_Mul(rational=True)[0].q for term in sp.Add.make_args(top)))
        side = -scale if top.could_extract_minus_sign() else scale
        top, bottom = side * top, side * bottom
        if expanded(a * top - c * bottom) == 0:
            continue
        after = replace(case, equations=case.others(*holding), deferred=(*case.deferred, *holding))
        after = after.adding(_without_minus(Equation(a * top, c * bottom)))
        factors = [say("#1 by #2", own.label, by) for own, by in zip(holding, (top, bottom), strict=True) if by != 1]
        lead = say("Multiply #1. ", listed(factors)) if factors else ""
        text = say("#1The terms with #2 are then equal, so", lead, multiplier)
        yield _one_way(after, step("system.eliminate", text, after.equations[-1].shown))


def _powers(case: Case) -> list[tuple[Numbered, Equation, Case]]:
    """Each power that an equation gives and the others can take in, with the outcome. The easiest comes first."""
    found = []
    for own, x in itertools.product(_by_size(case), case.unknowns):
        holding = case.holding(x, own)
        powers = [coefficients(each.top, x) for each in (own, *holding)]
        if not holding or not powers[0] or None in powers:
            continue
        stride = math.gcd(*(n for each in powers for n, scale in enumerate(each or ()) if scale != 0))
        if stride < 2 or len(powers[0]) != stride + 1 or not _has_fixed_coefficient(case, powers[0][-1]):
            continue
        value = expanded(-powers[0][0] / powers[0][-1])
        rest = (each.with_power(x, stride, value) if each in holding else each for each in case.equations)
        if not (after := replace(case, equations=tuple(rest))).holding(x, own):
            found.append((own, Equation(x**stride, value), after))
    return sorted(found, key=lambda each: _effort(each[1].right))


def substitute_a_power(case: Case) -> Iterator[Advance]:
    """`x^2 = 4 - y^2`, where the other equations hold only even powers of x."""
    for own, power, after in _powers(case):
        putting = put_in(case, after, say("By #1, #2", own.label, power.tree))
        if power in (own.equation, Equation(own.equation.right, own.equation.left)):
            putting = replace(putting, text=say("Put #1 into #2:", power.tree, labels(case.others(*after.equations))))
        yield _one_way(after, putting)


def split_on_a_coefficient(case: Case) -> Iterator[Advance]:
    for own, x, scale, value in _substitutions(case):
        divisor = _divisor(case, scale)
        if not case.unknowns_in(divisor) or not case.holding(x, own):
            continue
        zero = case.rewriting(own, Equation(expanded(value * scale))).adding(_solved_form(case, divisor))
        left = [each for each in zero.equations if each not in case.equations]
        becomes = step("system.substitute", say("Then #1 comes down to", own.label), *(each.shown for each in left))
        divided = _substituting(case.assuming(Condition(divisor, "!=")), own, x, value)
        text = say("To solve #1 for #2 means dividing by #3, so there are two cases.", own.label, x, divisor)
        branches = (
            Branch(zero, stating(divisor, sp.S.Zero), (becomes,)),
            Branch(divided.branches[0].case, say("$#1 ≠ 0$", divisor), divided.steps),
        )
        yield Advance((step("system.cases", text),), branches)
