"""Stationary points in one variable, and what each of them is."""

from __future__ import annotations

from dataclasses import dataclass, replace

import sympy as sp
from sympy import Expr

from symopt.calculus import families
from symopt.calculus.families import Family
from symopt.calculus.profile import Profile
from symopt.calculus.results import Kind
from symopt.calculus.working.one_variable import (
    domain_steps,
    has_one_formula,
    signs_of_slope,
    slope_steps,
    slope_table,
    zero_steps,
)
from symopt.evidence import Phrase, Step, Table, Unsettled, maths, say, step
from symopt.notation.symbolic import symbol
from symopt.reals.conditions import Condition
from symopt.reals.exact import constants
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.implicit_numbers import Isolated
from symopt.reals.exact.polynomials import derivative, factored, factors, fraction, in_core_functions, size
from symopt.reals.line.cells import Piece
from symopt.reals.line.limits import End, T, final_sign
from symopt.reals.line.sets import Interval, K, PointSet, Sequence, point
from symopt.reals.line.subdivision import Oscillates
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region

LONGEST_SECOND = 22  # the size of a second derivative that is still worth working out
_WORDS = {1: "positive", 0: "zero", -1: "negative"}
FLAT = say("flat, so each inner point is both a local minimum and a local maximum")


@dataclass(frozen=True)
class Level:
    """Where the slope is zero."""

    places: PointSet
    unlisted: list[tuple[Family, Piece]]
    steps: list[Step]
    singular: list[Expr]  # the interior points that have no derivative


def level_places(profile: Profile) -> Level:
    problem, cells, sequences, unlisted = profile.problem, [], [], []
    joints: list[Step] = []
    kinks: list[tuple[Expr, ...]] = []
    for piece in profile.pieces:
        cell, formula = piece
        if not cell.is_point:
            try:
                zeros = profile.zeros(piece)
            except Oscillates as error:
                unlisted.append((_endless_zeros(profile, piece, error), piece))
                continue
            cells += [*zeros.intervals, *map(point, zeros.points)]
            sequences += zeros.sequences
        elif slopes := profile.one_sided_slopes(cell.low, formula):
            place = problem.named((cell.low,))
            if problem.signs.compare(*slopes) or slopes[0].is_infinite:
                kinks.append((cell.low, *slopes))
            elif problem.signs.is_zero(slopes[0]):
                cells.append(cell)
                joints.append(step("joint.level", say("At #1 the slopes from both sides are 0.", place)))
            else:
                joints.append(step("joint.smooth", say("At #1 the slopes from both sides are #2.", place, slopes[0])))
    if kinks[1:]:
        table = Table((profile.x, "slope from the left", "slope from the right"), tuple(kinks))
        text = say("#1 has no derivative at these points:", problem.symbol)
        joints.append(step("joint.kink", text, table))
    elif kinks:
        at, left, right = kinks[0]
        text = say("At #1 the slopes from the two sides are #2 and #3", problem.named((at,)), left, right)
        joints.append(step("joint.kink", say("#1, so #2 has no derivative there.", text, problem.symbol)))
    endless = "The derivative changes its sign infinitely often, and its zeros have no closed form."
    solving = [step("algorithm.endless", endless)] if unlisted else zero_steps(profile)
    steps = [*domain_steps(profile), *slope_steps(profile), *solving, *joints]
    return Level(replace(PointSet.of(cells), sequences=sequences), unlisted, steps, [at for at, *_ in kinks])


def _endless_zeros(profile: Profile, piece: Piece, error: Oscillates) -> Family:
    cell, slope = piece[0], profile.slope(piece[1])
    signs = {
        final_sign(along, {}, profile.problem.signs) for _, along in profile.sequences_towards(error.expr, error.end)
    }
    if not signs >= {1, -1}:
        raise error
    middle = cell.sample
    for reach in (8, 32, 128):
        ends = [end.path(min(sp.S.One, abs(middle - end.at))).xreplace({T: reach}) for end in cell.ends]
        ends = [e + middle if end.at.is_infinite else e for e, end in zip(ends, cell.ends, strict=True)]
        if len(samples := profile.line.zeros(slope, Interval(*ends)).points) >= 2:
            equation = sp.Mul(*(f for f, power in factors(slope)[1] if power > 0 and not Region().never_zero(f)))
            statement = say("the infinitely many solutions of $#1 = 0$ in #2", equation, cell)
            return Family(statement, tuple((sample,) for sample in samples[:3]))
    raise error


_BY_RISE = {(1, 1): Kind.MINIMUM, (1, 0): Kind.MINIMUM, (0, 1): Kind.MINIMUM, (0, 0): Kind.MINIMUM}
_BY_RISE |= {(-1, -1): Kind.MAXIMUM, (-1, 0): Kind.MAXIMUM, (0, -1): Kind.MAXIMUM}


def _rise(profile: Profile, end: End) -> int:
    """Whether the function is higher (1) or lower (-1) just beside the point than at it."""
    signs, at = profile.problem.signs, end.at
    piece = profile.piece_around(at) if at.has(Isolated) and not profile.problem.parameters else None
    if piece and not (zeros := profile.zeros(piece)).sequences:
        cell, formula = piece
        stops = signs.ordered([cell.low, *zeros.points, cell.high])
        place = next(n for n, stop in enumerate(stops) if not signs.compare(stop, at))
        sample = constants.between(*signs.ordered([at, stops[place + end.side]]))
        return end.side * signs.sign(profile.line.value(profile.slope(formula), sample))
    return final_sign(profile.problem.expr - profile.problem.value((at,)), {profile.x: end.path()}, signs)


def first_derivative_test(profile: Profile, points: list[Expr]) -> tuple[list[Kind], list[Step]] | None:
    """The method of choice where the second derivative is long, or says nothing of some point."""
    problem = profile.problem
    if not points or not has_one_formula(profile) or problem.parameters or profile.window:
        return None
    second = profile.slope(problem.expr, 2)
    slope = profile.slope(problem.expr)
    needs_quotient_rule = fraction(slope)[1].is_Add
    has_many_factors = sum(factor.has(profile.x) for factor in sp.Mul.make_args(factored(slope))) > 2
    is_plain = size(second) <= LONGEST_SECOND and not needs_quotient_rule and not has_many_factors
    is_short = second.is_polynomial() or is_plain
    decides = (Condition(second, "!=").holds_at({profile.x: at}, problem.signs) for at in points)
    if (is_short and all(decides)) or not (signed := signs_of_slope(profile)):
        return None
    kinds, steps = [], [slope_table(profile, signed)]
    for at in points:
        (left,), (right,) = ([s for cell, s in signed if cell.high == at], [s for cell, s in signed if cell.low == at])
        kinds.append(_BY_RISE.get((-left, right), Kind.SADDLE))
        change = say("keeps its sign") if left == right else say("changes from #1 to #2", _WORDS[left], _WORDS[right])
        outcome = "neither a maximum nor a minimum, but a saddle point" if left == right else kinds[-1].described
        text = say("At #1, #2 #3, so this is #4.", problem.named((at,)), problem.label(primes=1), change, outcome)
        steps.append(step("kind.first", text))
    return kinds, steps


def kind_by_sides(profile: Profile, at: Expr) -> tuple[Kind, Step]:
    problem, (left, right) = profile.problem, (_rise(profile, End(at, side)) for side in (-1, 1))
    kind = _BY_RISE.get((left, right), Kind.SADDLE)
    gap: object = maths("#1 - #2", problem.label(), problem.label((at,)))
    if problem.expr.is_rational_function() and at.is_Rational:
        gap = maths("#1 = #2", gap, factored(problem.expr - problem.value((at,))))
    text = "#1 is #2 just to the left of #3 and #4 just to the right, so this is #5."
    return kind, step("kind.sides", say(text, gap, _WORDS[left], problem.named((at,)), _WORDS[right], kind.described))


def kind_of_stretch(profile: Profile, interval: Interval) -> Kind | Phrase:
    rises = {_rise(profile, End(end.at, -end.side)) for end in interval.closed_ends}
    if rises in ({1}, {-1}):
        return Kind.MINIMUM if rises == {1} else Kind.MAXIMUM
    return FLAT


def kind_of_sequence(profile: Profile, sequence: Sequence) -> tuple[Kind, Step]:
    k = symbol("k_0")
    ends = ((k - sequence.first), (sequence.last - k))
    region = profile.problem.signs.where(*(Condition(gap, ">=") for gap in ends if not gap.has(sp.oo)))
    family = families.of_sequence(profile.problem, sequence)
    piece = profile.piece_around(family.samples[0][0])
    assert piece is not None
    formula = derivative(in_core_functions(piece[1]), profile.x)
    for order in range(2, 7):
        formula = derivative(formula, profile.x)
        at = sequence.substituted(formula, profile.x)
        if sign := region.sign(tidy(at.xreplace({K: k}))):
            kind = Kind.SADDLE if order % 2 else _BY_RISE[sign, sign]
            text = say(
                f"At #1 the first derivative that is not zero is $#2 {'>' if sign > 0 else '<'} 0$, so each is #3.",
                family.statement,
                profile.problem.label(primes=order),
                kind.described,
            )
            return kind, step("kind.higher", text)
    raise Unsettled("the kind of the points #1 could not be established", sequence.term)


def kind_of_unlisted(profile: Profile, piece: Piece) -> Phrase:
    cell, formula = piece
    if not z3_solver.impossible(
        [*profile.line.inside(cell), *(Condition(profile.slope(formula, order), "=") for order in (1, 2))]
    ):
        raise Unsettled("the second derivative may be zero at one of the infinitely many stationary points")
    return say("local minima and maxima in turn, as #1 is never zero at one of them", profile.problem.label(primes=2))
