"""Powers, products and fractions of trigonometric and hyperbolic functions."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr

from symopt.calculus.integrals.forms import multiplied_out, shortest
from symopt.calculus.integrals.identity import HYPERBOLIC, WAVES, as_square
from symopt.calculus.integrals.notation import differential
from symopt.calculus.integrals.rules.parts import by_reduction
from symopt.calculus.integrals.rules.substitution import substituting
from symopt.calculus.integrals.rules.table import is_in_table
from symopt.calculus.integrals.tasks import Plan, Task, rewriting, split_constant
from symopt.evidence import Phrase, maths, say
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.reals.exact.polynomials import derivative, expanded, factored, fraction, in_core_functions, size
from symopt.reals.line.trigonometric import common_angle

SIN, COS, TAN, SEC, COT, CSC = range(6)  # places in `WAVES` and `HYPERBOLIC`
_EXPONENTS = ((1, 0), (0, 1), (1, -1), (0, -1), (-1, 1), (-1, 0))  # of the sine and the cosine in each
_PARTNER = (COS, SIN, SEC, TAN, CSC, COT)
HIGHEST_LOWERED = 16
LOWEST_REDUCED = 8
_BY_DEFINITION = say("by the definitions of these functions")
# The partner's square is a + b u^2.
_PYTHAGORAS = {
    WAVES: ((1, -1), (1, -1), (1, 1), (-1, 1), (1, 1), (-1, 1)),
    HYPERBOLIC: ((1, 1), (-1, 1), (1, -1), (1, -1), (-1, 1), (1, 1)),
}


@dataclass(frozen=True)
class Monomial:
    """sin^m cos^n of one angle."""

    family: tuple[sp.FunctionClass, ...]
    angle: Expr
    m: Expr
    n: Expr

    def wave(self, place: int) -> Expr:
        return self.family[place](self.angle)

    def partners_square(self, place: int, u: Expr) -> Expr:
        a, b = _PYTHAGORAS[self.family][place]
        return a + b * u**2

    def identity(self, place: int) -> Phrase:
        return maths("#1 = #2", self.wave(_PARTNER[place]) ** 2, self.partners_square(place, self.wave(place)))

    @property
    def expr(self) -> Expr:
        """With no fraction, where tangents and secants allow that."""
        m, n = self.m, self.n
        if n < 0 <= m and m + n <= 0:
            return self.wave(TAN) ** m * self.wave(SEC) ** (-m - n)
        if m < 0 <= n and m + n <= 0:
            return self.wave(COT) ** n * self.wave(CSC) ** (-m - n)
        return self.wave(SIN) ** m * self.wave(COS) ** n


def monomial(f: Expr) -> Monomial | None:
    powers = [factor.as_base_exp() for factor in sp.Mul.make_args(f)]
    family = WAVES if isinstance(powers[0][0], WAVES) else HYPERBOLIC
    if not all(isinstance(base, family) and power.is_Rational for base, power in powers):
        return None
    if len({base.args[0] for base, _ in powers}) > 1:
        return None
    m, n = (sum(_EXPONENTS[family.index(type(base))][side] * power for base, power in powers) for side in (0, 1))
    return Monomial(family, powers[0][0].args[0], m, n)


def into_table(task: Task) -> Iterator[Plan]:
    if (found := monomial(task.f)) and found.expr != task.f and is_in_table(found.expr, task):
        yield rewriting("identity", _BY_DEFINITION, found.expr)


def wave_powers(task: Task) -> Iterator[Plan]:
    found = monomial(task.f)
    if found is None or task.rate(found.angle) is None:
        return
    options = [option for place in range(6) if (option := _saving(found, place, task)) is not None]
    if found.m + found.n == 0 and found.m.is_Integer and abs(found.m) > 1:
        place = SEC if found.m > 0 else CSC
        lower = found.wave(_PARTNER[place]) ** (abs(found.m) - 2)
        yield _by_identity(found.identity(place), lower * found.partners_square(place, found.wave(place)))
    if options:
        yield min(options, key=lambda option: option[0])[1]
    yield from by_reduction(task)
    yield from _by_reduction_formula(task)
    yield from _lowering(found, task)


def _by_reduction_formula(task: Task) -> Iterator[Plan]:
    wave, n = task.f.as_base_exp()
    is_next = n > 0 and task.within[-1:] == (wave ** (n + 2),)
    if isinstance(wave, sp.sin | sp.cos) and n.is_even and (n >= LOWEST_REDUCED or is_next):
        v = -derivative(wave, task.x) / derivative(wave.args[0], task.x) ** 2
        note = say("the reduction formula, which comes from integration by parts")
        yield Plan("antiderivative.reduction", note, v * wave ** (n - 1) / n, ((n - 1) / n * wave ** (n - 2),))


def _saving(found: Monomial, place: int, task: Task) -> tuple[tuple[object, ...], Plan] | None:
    """The integrand as u^p, an even power of its partner, and du. With it comes how little a teacher likes that."""
    wave, partner = found.wave(place), found.wave(_PARTNER[place])
    constant, saved = split_constant(derivative(wave, task.x), task.x)
    slope = monomial(saved)
    assert slope is not None
    (a, b), (c, d), m, n = _EXPONENTS[place], _EXPONENTS[_PARTNER[place]], found.m - slope.m, found.n - slope.n
    p, q = (m * d - n * c) / (a * d - b * c), (a * n - b * m) / (a * d - b * c)
    if not q.is_even or q < 0:
        return None
    u = task.fresh()
    plan = substituting(task, u, wave, u**p * found.partners_square(place, u) ** (q / 2) / constant)
    factors = (wave**p, found.partners_square(place, wave) ** (q / 2), saved)
    prepared = t.product([from_sympy(each) for each in factors if each != 1])
    if q:
        words = say("Set aside #1, and use #2 on the rest. #3", saved, found.identity(place), plan.words)
        plan = replace(plan, rule="antiderivative.powers", words=words)
    return (not task.f.has(wave, partner), bool(p < 0), q, place), replace(plan, via=(prepared,))


def _by_identity(identity: Phrase, f: Expr) -> Plan:
    return Plan("antiderivative.identity", say("use #1", identity), rest=(multiplied_out(f),), via=(f,))


def _half_angle(wave: Expr) -> Expr:
    """Its square."""
    is_circular = isinstance(wave, WAVES)
    double = (sp.cos if is_circular else sp.cosh)(2 * wave.args[0])
    if isinstance(wave, sp.cos | sp.cosh):
        return (1 + double) / 2
    return (1 - double) / 2 if is_circular else (double - 1) / 2


def _halving(wave: Expr) -> Phrase:
    return maths(r"#1 = #2", wave**2, t.Quotient(from_sympy(2 * _half_angle(wave)), t.TWO))


def _lowering(found: Monomial, task: Task) -> Iterator[Plan]:
    m, n, sine, cosine = found.m, found.n, found.wave(SIN), found.wave(COS)
    if not m.is_Integer or not n.is_Integer or abs(m) + abs(n) > HIGHEST_LOWERED:
        return
    if found.expr != task.f:
        yield rewriting("identity", _BY_DEFINITION, found.expr)
    elif m == n > 0:
        double = found.family[SIN](2 * found.angle) / 2
        yield rewriting("half-angle", say("use $#1 = #2$", sine * cosine, double), double**m)
    elif m >= 0 and n >= 0:
        used = [_halving(wave) for wave, power in ((sine, m), (cosine, n)) if power]
        f = _half_angle(sine) ** (m / 2) * _half_angle(cosine) ** (n / 2)
        yield replace(
            _by_identity(used[0] if len(used) == 1 else say("#1 and #2", *used), f), rule="antiderivative.half-angle"
        )
    elif m < 0 and n < 0:
        side = 1 if found.family is WAVES else -1
        f = replace(found, n=n + 2).expr + side * replace(found, m=m + 2).expr
        yield rewriting("identity", say("multiply by $#1 = 1$", cosine**2 + side * sine**2), f)
    else:
        places = (SEC, CSC) if m + n <= 0 else (COS, SIN)
        place = places[0] if m > 0 else places[1]
        power, partner = max(m, n), found.wave(_PARTNER[place])
        f = task.f / partner**power * found.partners_square(place, found.wave(place)) ** (power / 2)
        yield _by_identity(found.identity(place), f)


def products_to_sums(task: Task) -> Iterator[Plan]:
    powers = (factor.as_base_exp() for factor in sp.Mul.make_args(task.f))
    usable = [(base, n) for base, n in powers if isinstance(base, sp.sin | sp.cos) and n.is_Integer and n > 0]
    waves = [base for base, n in usable if task.rate(base.args[0]) is not None for _ in range(min(n, 2))]
    if len(waves) < 2:
        return
    pairs = itertools.combinations(waves, 2)
    first, second = sorted(
        next((pair for pair in pairs if pair[0] == pair[1]), waves[:2]), key=lambda w: w.func is sp.cos
    )
    a, b = first.args[0], second.args[0]
    if first.func is not second.func:
        total = (sp.sin(a + b) + sp.sin(a - b)) / 2
    else:
        total = (sp.cos(a - b) + (1 if first.func is sp.cos else -1) * sp.cos(a + b)) / 2
    identity = maths("#1 = #2", first * second, t.Quotient(from_sympy(2 * total), t.TWO))
    f = multiplied_out(task.f / (first * second) * total)
    yield rewriting("product-to-sum", say("use #1", identity), f)


def only_waves(task: Task) -> Iterator[Plan]:
    """A product of sines and cosines of several angles."""
    if all(isinstance(factor.as_base_exp()[0], sp.sin | sp.cos) for factor in sp.Mul.make_args(task.f)):
        yield from products_to_sums(task)


def _waves(task: Task) -> list[Expr]:
    return sorted((wave for wave in task.f.atoms(*WAVES) if wave.has(task.x)), key=sp.default_sort_key)


def sums_to_squares(task: Task) -> Iterator[Plan]:
    """1 - sin^2 is cos^2, and below the line 1 + cos x is 2 cos^2(x/2)."""
    for factor in sp.Mul.make_args(task.f):
        base, exponent = factor.as_base_exp()
        if base.is_Add and exponent.is_Integer and (square := as_square(base)) != base:
            f = task.f / factor * square**exponent
            if monomial(split_constant(f, task.x)[1]) or not f.has(task.x):
                yield rewriting("identity", say("use $#1 = #2$", base, square), f)


def to_one_angle(task: Task) -> Iterator[Plan]:
    waves = _waves(task)
    angles = [wave.args[0] for wave in waves]
    if len(set(angles)) > 1 and (angle := common_angle(angles)) is not None:
        theta = sp.Dummy("theta", real=True)
        opened = {
            w: sp.expand_trig(w.func(expanded(w.args[0] / angle) * theta)).xreplace({theta: angle}) for w in waves
        }
        sine, cosine = sp.sin(angle), sp.cos(angle)
        doubles = (2 * cosine**2 - 1, cosine**2 - sine**2, 1 - 2 * sine**2)
        forms = (shortest(task.f.xreplace(opened | {sp.cos(2 * angle): each})) for each in doubles)
        yield rewriting("identity", say("write it by functions of #1 alone", angle), min(forms, key=size))


def to_one_phase(task: Task) -> Iterator[Plan]:
    """Angles that differ by constants are written by the one below the line."""
    angles = list(dict.fromkeys(wave.args[0] for wave in _waves(task)))
    below = in_core_functions(task.f).as_numer_denom()[1]
    if len(angles) < 2 or len(own := {wave.args[0] for wave in below.atoms(*WAVES) if wave.has(task.x)}) != 1:
        return
    angle, theta, opened = own.pop(), sp.Dummy("theta", real=True), {}
    for wave in _waves(task):
        multiple = expanded(derivative(wave.args[0], task.x) / derivative(angle, task.x))
        if abs(multiple) != 1 or (phase := expanded(wave.args[0] - multiple * angle)).has(task.x):
            return
        opened[wave] = sp.expand_trig(wave.func(multiple * theta + phase)).xreplace({theta: angle})
    yield rewriting("identity", say("write it by functions of #1 alone", angle), task.f.xreplace(opened))


def to_sines_and_cosines(task: Task) -> Iterator[Plan]:
    if any(not isinstance(wave, sp.sin | sp.cos) for wave in _waves(task)) and not monomial(task.f):
        f = task.f.replace(lambda e: isinstance(e, WAVES), in_core_functions)
        yield rewriting("identity", say("write it by sines and cosines"), factored(f))


def by_conjugate(task: Task) -> Iterator[Plan]:
    """For 1 + sin x or its kin below the line."""
    for factor in sp.Mul.make_args(task.f):
        base, exponent = factor.as_base_exp()
        level, rest = base.as_independent(task.x, as_Add=True)
        multiple, wave = rest.as_independent(task.x, as_Add=False)
        if exponent == -1 and isinstance(wave, sp.sin | sp.cos) and level in (multiple, -multiple):
            other = (sp.cos if isinstance(wave, sp.sin) else sp.sin)(wave.args[0])
            f = task.f / factor * (level - rest) / (level * other) ** 2
            yield rewriting("conjugate", say("multiply above and below by #1", level - rest), f)


def _in_sine_and_cosine(task: Task) -> tuple[Expr, Expr, Expr, Expr] | None:
    """The one angle, two unknowns, and the integrand in those, per unit of the angle."""
    waves = _waves(task)
    if len({wave.args[0] for wave in waves}) != 1 or (rate := task.rate(angle := waves[0].args[0])) is None:
        return None
    s, c = sp.Dummy("s", real=True), sp.Dummy("c", real=True)
    f = task.f.xreplace({kind(angle): s**m * c**n for kind, (m, n) in zip(WAVES, _EXPONENTS, strict=True)})
    return None if f.has(task.x) else (angle, s, c, f / rate)


def by_symmetry(task: Task) -> Iterator[Plan]:
    """Bioche's rules: a sine, a cosine or a tangent, whichever leaves only the square of the other function."""
    if (found := _in_sine_and_cosine(task)) is None:
        return
    (angle, s, c, f), u = found, task.fresh()
    options = (
        (SIN, (f / c).xreplace({s: u}), c, 1 - u**2),
        (COS, (-f / s).xreplace({c: u}), s, 1 - u**2),
        (TAN, f.xreplace({s: u * c}) * c**2, c, 1 / (1 + u**2)),
    )
    for place, g, other, square in options:
        top, bottom = (side.subs(other**2, square) for side in fraction(g))
        if not (top / bottom).has(other) and not (top / bottom).has(sp.Abs):
            identity = Monomial(WAVES, angle, sp.S.Zero, sp.S.Zero).identity(place)
            yield substituting(task, u, WAVES[place](angle), factored(top / bottom), identity)


def by_half_tangent(task: Task) -> Iterator[Plan]:
    if (found := _in_sine_and_cosine(task)) is None or not found[3].is_rational_function(*found[1:3]):
        return
    (angle, s, c, f), u = found, task.fresh("tuwz")
    sine, cosine, slope = 2 * u / (1 + u**2), (1 - u**2) / (1 + u**2), 2 / (1 + u**2)
    plan = substituting(task, u, sp.tan(angle / 2), factored(f.xreplace({s: sine, c: cosine}) * slope))
    step = differential(slope / derivative(angle, task.x), u)
    template = "Substitute $#1 = #2$, so that $#3 = #4$, $#5 = #6$ and $d#7 = #8$:"
    words = say(template, u, sp.tan(angle / 2), sp.sin(angle), sine, sp.cos(angle), cosine, task.x, step)
    yield replace(plan, rule="antiderivative.half-tangent", words=words)
