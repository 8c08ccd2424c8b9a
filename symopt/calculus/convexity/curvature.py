"""Convex, concave, affine or neither; and the intervals on which a function is convex."""

from __future__ import annotations

import itertools
from contextlib import suppress
from dataclasses import replace

import sympy as sp

from symopt.calculus.convexity import chords, minors, one_variable
from symopt.calculus.convexity.chords import Chord, Chords
from symopt.calculus.convexity.composition import WORD
from symopt.calculus.convexity.one_variable import Bend
from symopt.calculus.convexity.several_variables import Curved, convex_domain, is_curved
from symopt.calculus.derivatives import smoothness
from symopt.calculus.optima.reductions import by_equalities
from symopt.calculus.periodic import EMPTY, SignProfile, all_intervals, examined, period_steps, require_line
from symopt.calculus.profile import Profile
from symopt.calculus.results import Convexity, Curvature, Intervals, Stopped, or_undecided
from symopt.calculus.stationary.definiteness import inertia
from symopt.evidence import InputError, Step, Unsettled, say, step
from symopt.notation.symbolic import to_sympy
from symopt.reals import domains
from symopt.reals.conditions import Condition, plain
from symopt.reals.exact import constants
from symopt.reals.exact.polynomials import derivative
from symopt.reals.line.sets import Interval, union_tree
from symopt.reals.problem import Problem
from symopt.reals.signs import z3_solver
from symopt.reals.systems import solutions

_CURVATURES = {(): Curvature.AFFINE, (-1,): Curvature.CONVEX, (1,): Curvature.CONCAVE, (1, -1): Curvature.NEITHER}
FEW_CHORDS = 10  # with parameters, each needs a proof
Witnesses = dict[int, tuple[Chord, Step]]  # against convex (1) and against concave (-1)


def _result(problem: Problem, steps: list[Step], against: Witnesses, strict: bool | None = None) -> Convexity:
    signs = tuple(sign for sign in (1, -1) if sign in against)
    return Convexity(
        problem=problem,
        curvature=_CURVATURES[signs],
        strict=strict if len(signs) == 1 else None,
        chords=tuple(against[sign][0] for sign in signs),
        steps=(*steps, *(against[sign][1] for sign in signs)),
    )


def _by_proof(problem: Problem, steps: list[Step], against: Witnesses, proof: Curved | None) -> Convexity:
    found = _result(problem, steps, against, proof.strict if proof else None)
    return replace(found, straight=((sp.S.Zero,) * len(proof.flat), proof.flat)) if proof and proof.flat else found


def _on_no_convex_set(problem: Problem, reason: Step, *chord: Chord) -> Convexity:
    conclusion = step("convex.domain", "A function on such a domain is neither convex nor concave.")
    return Convexity(problem=problem, curvature=Curvature.NEITHER, chords=chord, steps=(reason, conclusion))


@or_undecided
def convexity(problem: Problem) -> Convexity:
    for x, listed in problem.finite_sets.items():
        members = [(to_sympy(member),) for member in domains.members(listed)[:50]]
        if len(problem.variables) > 1 or len(set(filter(problem.contains, members))) < 2:
            raise Unsettled("convexity is not decided where #1 takes finitely many values", x)
        return _on_no_convex_set(problem, step("convex.domain", "A finite set with two or more members is not convex."))
    return _on_line(Profile(problem, order=2)) if len(problem.variables) == 1 else _in_space(problem)


def _on_line(whole: Profile) -> Convexity:
    problem, search = whole.problem, Chords(whole.problem)
    profile = whole.three_periods if whole.period else whole
    if len(profile.domain) > 1:
        parts = say("it includes #1" if whole.period else "#1", union_tree(profile.domain))
        left, right = profile.domain[:2]
        across = (left.high if left.has_high else left.sample,), (right.low if right.has_low else right.sample,)
        reason = step("convex.domain", say("The domain has a gap, so it is not convex: #1.", parts))
        return _on_no_convex_set(problem, reason, across)
    if not profile.domain:
        raise InputError(EMPTY)
    against = {sign: found for sign in (1, -1) if (found := search.against(sign, _first_chords(search)))}
    if len(against) == 2:
        return _neither(whole, profile, against)
    try:
        bends = one_variable.bends(profile)
    except Unsettled:
        # The slopes at a kink may depend on a parameter, as those of |x|^p do, though the rules cover all its values.
        for sign in against:
            if proof := is_curved(problem, -sign):
                return _by_proof(problem, list(proof.steps), against, proof)
        raise
    for sign, bend in itertools.product((1, -1), bends):
        if sign not in against and -sign in bend.signs:
            if (found := _against_at(bend, sign, search)) is None:
                error = Unsettled(
                    "the function seems not to be #1, but no chord shows it for all values of the parameters",
                    WORD[sign],
                )
                raise Stopped(error, one_variable.bend_steps(profile, bends))
            against[sign] = found
    flat = [bend for bend in bends if bend.partly_flat and not bend.cell.is_point]
    strict = not flat or (None if problem.parameters else False)
    if problem.parameters and len(bends) == 1:
        strict = problem.signs.never_zero(profile.slope(profile.pieces[0][1], 2)) or None
    steps = _repeats(whole) + one_variable.bend_steps(profile, bends)
    if len(against) != 1:
        return _neither(whole, profile, against) if against else _result(problem, steps, against)
    (sign,) = against
    shape = f"strictly {WORD[-sign]}" if strict else WORD[-sign]
    change = {1: "only falls", -1: "only rises"} if strict else {1: "never rises", -1: "never falls"}
    steps.append(step("convex.slope", say("So the slope #1, and #2 is #3.", change[sign], problem.symbol, shape)))
    straight = _chord_within(flat[0].cell) if strict is False else None
    return replace(_result(problem, [], against, strict), steps=tuple(steps), straight=straight)


def _chord_within(cell: Interval) -> Chord:
    return (cell.sample,), (constants.between(cell.sample, cell.high),)


def _neither(whole: Profile, profile: Profile, against: Witnesses) -> Convexity:
    """The chords prove it. A course shows it by the second derivative, where that has both signs."""
    found = _result(whole.problem, [], against)
    with suppress(Unsettled, ArithmeticError):
        bends = one_variable.bends(profile)
        steps = _repeats(whole) + one_variable.bend_steps(profile, bends)
        is_by_hand = not any(each.rule.startswith("algorithm") for each in steps) and not whole.period
        if is_by_hand and {sign for bend in bends if bend.is_strict for sign in bend.signs} == {1, -1}:
            text = say(
                "#1 takes both signs, so #2 is neither convex nor concave.",
                whole.problem.label(primes=2),
                whole.problem.symbol,
            )
            return replace(found, steps=(*steps, step("convex.slope", text)))
    return found


def _first_chords(search: Chords) -> list[Chord]:
    return list(search.simple())[: FEW_CHORDS if search.problem.parameters else None]


def _against_at(bend: Bend, sign: int, search: Chords) -> tuple[Chord, Step] | None:
    """A chord where the graph bends the wrong way."""
    centre, gap = bend.cell.sample, sp.Rational(1, 10**6)
    if search.problem.parameters and bend.is_strict:  # it serves for every value of the parameters
        ends = [
            (constants.tidy(constants.between(*pair)),) for pair in ((bend.cell.low, centre), (centre, bend.cell.high))
        ]
        text = "It is not #1: between #2 and #3 the second derivative is #4, so the graph lies #5 that chord."
        words = ("negative", "above") if sign > 0 else ("positive", "below")
        return (ends[0], ends[1]), step("convex.chord", say(text, WORD[sign], *ends, *words))
    near = [centre] if centre.free_symbols else [centre, constants.between(centre - gap, centre + gap)]
    return search.against(sign, (chord for at in near for chord in chords.around((at,), (sp.S.One,))))


def _repeats(profile: Profile) -> list[Step]:
    text = "The second derivative repeats with period #1, so a few periods show everything."
    return [step("period", say(text, profile.period))] if profile.period else []


def _in_space(problem: Problem) -> Convexity:
    # Only a linear equality keeps chords straight.
    if flat := next((each for each in by_equalities(problem) if each.is_linear), None):
        smaller = flat.smaller
        found = _on_line(Profile(smaller, order=2)) if len(smaller.variables) == 1 else _in_space(smaller)
        straight = found.straight and (flat.whole_point(found.straight[0]), flat.whole_point(found.straight[1]))
        whole = tuple((flat.whole_point(a), flat.whole_point(b)) for a, b in found.chords)
        return replace(found, problem=problem, chords=whole, straight=straight, steps=(flat.step, *found.steps))
    steps: list[Step] = []
    search, conditions = Chords(problem), plain(problem.domain)
    if not search.points and z3_solver.impossible([*problem.signs.constraints, *conditions]):
        raise InputError(EMPTY)
    if conditions and (reason := convex_domain(problem)):
        steps.append(reason)
    elif conditions:
        equalities = [c.expr for c in conditions if c.relation == "="]
        points = search.points
        if equalities:
            on_them = solutions.solve(
                equalities, problem.variables, tuple(c for c in conditions if c.relation != "="), problem.signs
            )
            points = on_them.points + [sample for locus in on_them.loci for sample in locus.samples]
        if gap := search.leaving_the_domain(
            itertools.chain(itertools.combinations(points[:20], 2), search.across_holes())
        ):
            return _on_no_convex_set(problem, gap[1], gap[0])
    against: Witnesses = {}
    domain_is_convex, simple = bool(steps) or not conditions, _first_chords(search)
    for sign in (1, -1):
        in_general = search.along_an_axis(sign) if problem.parameters and domain_is_convex else None
        if found_chord := in_general or search.against(sign, simple):
            against[sign] = found_chord
    return _settled(problem, search, against, steps, domain_is_convex)


def _settled(
    problem: Problem, search: Chords, against: Witnesses, steps: list[Step], domain_is_convex: bool
) -> Convexity:
    second = (
        derivative(derivative(problem.expr, x), y)
        for x, y in itertools.combinations_with_replacement(problem.variables, 2)
    )
    is_smooth = not smoothness.switches(problem.expr) and not any(
        isinstance(c, Condition) and c.relation == ">=" for c in problem.natural
    )
    if not against and domain_is_convex and is_smooth and all(map(constants.vanishes, second)):
        return _result(
            problem,
            [
                *steps,
                step(
                    "convex.affine",
                    "Every second derivative is zero, so the Hessian is both positive and negative semidefinite.",
                ),
            ],
            against,
        )
    proofs = {}
    for sign, thorough in itertools.product((1, -1), (False, True)):
        if sign in against or sign in proofs:
            continue
        tried = itertools.chain(search.by_hessian(sign, thorough), search.across_kinks() if thorough else ())
        if domain_is_convex and (proof := is_curved(problem, sign, thorough)):
            proofs[sign] = proof
        elif found := search.against(sign, tried):
            against[sign] = found
    steps += [each for proof in proofs.values() for each in proof.steps]
    for sign in (sign for sign in (1, -1) if sign not in against and sign not in proofs):
        about = say("the function is #1", WORD[sign]) if domain_is_convex else "the domain is convex"
        raise Stopped(
            Unsettled("it could be neither proved nor refuted that #1", about),
            [*steps, *(s for _, s in against.values())],
        )
    result = _by_proof(problem, steps, against, next(iter(proofs.values()), None))
    if len(against) == 1:
        ((_, chord),) = against.values()
        return replace(result, steps=(*steps, *_not_affine(result, chord)))
    by_hessian = minors.neither_by_hessian(problem, search.points) if against else None
    return replace(result, steps=tuple(by_hessian)) if by_hessian else result


def _not_affine(found: Convexity, chord: Step) -> list[Step]:
    """Why a convex function is not concave too, and not strictly convex if it is not; or the other way round."""
    if found.strict:
        return []
    problem, steps = found.problem, []
    if found.strict is False and problem.expr.is_polynomial(*problem.variables):
        matrix = minors.hessian_of(problem.expr, problem.variables)
        with suppress(Unsettled):
            for direction in inertia(matrix, problem.signs).flat[:1]:
                text = "Along $v = #1$, $vᵀHv = 0$. The graph is straight in that direction, so #2 is not strictly #3."
                steps.append(step("convex.flat", say(text, direction, problem.symbol, found.curvature.value)))
    text = "Only an affine function is both convex and concave, and #1 is not affine."
    return [*steps, step("convex.both", say(text, problem.symbol), substeps=(chord,))]


@or_undecided
def curved_on(problem: Problem, sign: int) -> Intervals:
    """The longest intervals on which it is convex, or with the sign -1 concave."""
    if len(problem.variables) != 1:
        raise InputError("intervals of convexity need a function of one variable: ask for `convexity` instead")
    require_line(problem, "an interval of convexity")
    whole = SignProfile(problem, order=2)
    profile = examined(whole)
    bends = one_variable.bends(profile)
    one_variable.require_bent(profile, (bend for bend in bends if -sign in bend.signs))
    intervals, period = all_intervals(whole, one_variable.convex_intervals(bends, sign))
    return Intervals(
        problem=problem,
        claim=say("#1 is #2 on", problem.symbol, WORD[sign]),
        intervals=intervals,
        period=period,
        quality=WORD[sign],
        steps=(*period_steps(whole, "The sign of the second derivative"), *one_variable.bend_steps(profile, bends)),
    )
