"""A wave that dies away, as e^(-ax) sin(bx) does: only the start and the first peak can be best."""

from __future__ import annotations

from dataclasses import replace

import sympy as sp
from sympy import Expr

from symopt.calculus.optima.strategies.subproblems import Solve, concluded
from symopt.calculus.profile import profile_of
from symopt.calculus.results import Optimum, Reach, Sense, valued
from symopt.evidence import Phrase, chain, say, step
from symopt.reals.conditions import Condition
from symopt.reals.exact.constants import vanishes
from symopt.reals.exact.polynomials import derivative, factored, simplified
from symopt.reals.line.sets import merged
from symopt.reals.problem import Problem
from symopt.reals.signs.positivity import Region, prove


def _angle(cosine: Expr, sine: Expr, signs: Region) -> Expr:
    """In [0, 2 pi), of a direction."""
    across, up = signs.sign(cosine), signs.sign(sine)
    if not across:
        return sp.pi - up * sp.pi / 2
    angle = sp.atan(simplified(sine / cosine))
    if across < 0:
        return angle + sp.pi
    return angle + 2 * sp.pi if up < 0 else angle


def _rates(wave: Expr, problem: Problem) -> tuple[Expr, Expr] | None:
    """Positive a and b, if it is e^(-ax) times a sum of sines and cosines of bx."""
    (x,), signs = problem.variables, problem.signs
    decays = {-derivative(each.exp, x) for each in wave.atoms(sp.exp) if each.has(x)}
    speeds = {derivative(each.args[0], x) for each in wave.atoms(sp.sin, sp.cos) if each.has(x)}
    if (
        len(decays) != 1
        or len(speeds) != 1
        or problem.natural
        or wave.has(sp.Abs, sp.Max, sp.Min, sp.sign, sp.Piecewise)
    ):
        return None
    (a,), (b,), slope = decays, speeds, derivative(wave, x)
    if a.has(x) or b.has(x) or not vanishes(derivative(slope, x) + 2 * a * slope + (a**2 + b**2) * wave):
        return None
    return (a, signs.sign(b) * b) if signs.sign(a) > 0 and signs.sign(b) else None


def by_damping(problem: Problem, sense: Sense, _: Solve) -> Optimum | None:
    (x,), signs = problem.variables, problem.signs
    shift, wave = problem.expr.as_independent(x, as_Add=True)
    if not (rates := _rates(wave, problem)) or len(domain := profile_of(problem).domain) != 1:
        return None
    (a, b), start, up = rates, domain[0].low, -sense.sign
    if start == -sp.oo:
        return None
    # With s = b(x - start), the wave is e^(-as/b) (first cos s + second sin s), turned over for a minimum.
    first, slope = (signs.tidy(up * signs.value_at(each, {x: start})) for each in (wave, derivative(wave, x)))
    second = simplified((slope + a * first) / b)
    if signs.is_zero(first**2 + second**2):
        return None
    turn = _angle(simplified(b * first + a * second), slope, signs)
    peak = start + turn / b
    height = signs.tidy(b * sp.sqrt(factored(first**2 + second**2)) / sp.sqrt(a**2 + b**2)) * sp.exp(-a * turn / b)
    if turn == 0:
        lead, why = -1, say("That is the start of the domain.")
    else:
        lead, why = _against_the_start(problem, first, slope, height, (a * first) ** 2 - (b * second) ** 2)
    places = [(at,) for at, wins in ((start, lead <= 0), (peak, lead >= 0)) if wins]
    if not all(map(problem.contains, places)):
        return None
    value, word = shift + up * (first if lead < 0 else height), "peak" if up > 0 else "trough"
    text = (
        "Its zeros alternate between peaks and troughs. Moving #1 on by #2 multiplies #3 by $#4 < 1$, so each #5 is "
        "smaller in size than the one before. The first is at #6."
    )
    steps = [
        step("diff.slope", "Differentiate:", chain(problem.label(primes=1), factored(derivative(wave, x)))),
        step(
            "strategy.damped",
            say(text, x, 2 * sp.pi / b, wave, sp.exp(-2 * sp.pi * a / b), word, problem.named((peak,))),
        ),
        step("optimum.best", say("#1 So the #2 is #3.", why, sense.optimum, valued(problem, places[0], value))),
    ]
    return concluded(problem, sense, value, places, steps)


def _against_the_start(problem: Problem, first: Expr, slope: Expr, height: Expr, excess: Expr) -> tuple[int, Phrase]:
    """Positive if the first peak beats the start. Where `excess` is not negative, it would not even without decay."""
    signs = problem.signs
    if prove(slope, signs, strict=True):
        return 1, say("The function improves all the way from the start of the domain to there.")
    if prove(-first, signs):
        lead = 1
    else:
        lead = -1 if prove(first, signs, strict=True) and prove(excess, signs) else signs.compare(height, first)
    verdict = {1: "better than", 0: "the same as", -1: "worse than"}[lead]
    return lead, say("The value there is #1 that at the start of the domain.", verdict)


def by_first_period(problem: Problem, sense: Sense, solve: Solve) -> Optimum | None:
    """A decaying exponential times any function that repeats."""
    profile, (x,), signs = profile_of(problem), problem.variables, problem.signs
    shift, wave = problem.expr.as_independent(x, as_Add=True)
    decays = [each for each in sp.Mul.make_args(wave) if isinstance(each, sp.exp) and each.has(x)]
    if len(decays) != 1 or (rate := derivative(decays[0].exp, x)).has(x) or not wave.has(sp.sin, sp.cos):
        return None
    period, domain = profile.period_of([wave / decays[0]]), merged(profile.stated)
    if period is None or signs.sign(rate) >= 0 or domain[0].low == -sp.oo or not domain[0].has_low:
        return None
    first = Condition(domain[0].low + period - x, ">=")
    found = solve(replace(problem, stated=(*problem.stated, first.tree)), sense)
    if found.outcome is not Reach.ATTAINED or sense.sign * signs.compare(found.value, shift) >= 0:
        return None
    text = "Moving #1 on by #2 multiplies #3 by $#4 < 1$. So if it is #5 anywhere, only the first period matters."
    side = "negative" if sense.sign > 0 else "positive"
    shrinks = step("strategy.damped", say(text, x, period, wave, sp.exp(rate * period), side))
    return replace(found, problem=problem, steps=(shrinks, *found.steps))
