"""All stationary points, the second-derivative test, and what each point really is."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from sympy import Expr

from symopt.calculus import families
from symopt.calculus.derivatives import differentiation, smoothness
from symopt.calculus.families import Family
from symopt.calculus.profile import Profile, profile_of
from symopt.calculus.results import Classified, Kind, Stationary, Stopped, Tested, or_undecided
from symopt.calculus.stationary import classification, one_variable
from symopt.calculus.stationary.several_variables import flat_places, periods
from symopt.calculus.working.one_variable import slope_steps
from symopt.evidence import CannotBeAsked, InputError, Phrase, Step, Unsettled, say, step
from symopt.notation.prose import plain
from symopt.reals.line.sets import Interval, merged
from symopt.reals.problem import Point, Problem
from symopt.reals.systems.solutions import Locus


class _Collector:
    """Gathers points and families, with their kinds if those are wanted."""

    def __init__(self, problem: Problem, with_kinds: bool) -> None:
        self.problem, self.with_kinds = problem, with_kinds
        self.points: list[tuple[Point, Kind | None]] = []
        self.families: list[tuple[Family, Kind | Phrase | None]] = []
        self.steps: list[Step] = []
        self.moves: list[Point] = []

    def run(self) -> None:
        try:
            if self.problem.finite_sets:
                self.steps.append(
                    step("interior.none", "A variable takes only finitely many values, so no point is interior.")
                )
            elif len(self.problem.variables) == 1:
                self._line(profile_of(self.problem))
            else:
                self._space()
        except Unsettled as error:
            raise Stopped(error, self.steps) from None

    def kinds_of(self, problem: Problem, points: list[Point], profile: Profile | None = None) -> list[Kind | None]:
        if not self.with_kinds:
            return [None] * len(points)
        if profile and (by_signs := one_variable.first_derivative_test(profile, [at for (at,) in points])):
            self.steps += by_signs[1]
            return list(by_signs[0])
        if any(smoothness.is_smooth_at(problem, point) for point in points):
            self.steps += [each for each in _second_derivatives(problem, profile) if each not in self.steps]
        if len(problem.variables) == 2 and points[1:] and all(smoothness.is_smooth_at(problem, p) for p in points):
            kinds, steps = classification.kinds_in_a_table(problem, points)
            self.steps += steps
        else:
            found = [classification.kind_of(problem, point, profile) for point in points]
            self.steps += [each for _, steps in found for each in steps]
            kinds = [kind for kind, _ in found]
        for point, kind in zip(points, kinds, strict=True):
            if kind is Kind.SADDLE and len(point) > 1:
                self.moves += classification.moves_from_saddle(problem, point)
        return list(kinds)

    def _line(self, whole: Profile) -> None:
        profile, problem = whole.one_period if whole.period else whole, self.problem
        if whole.period:
            self.steps.append(
                step(
                    "period",
                    say("The slope repeats with period #1, so it is enough to look at one period.", whole.period),
                )
            )
        level = one_variable.level_places(profile)
        self.steps += level.steps
        if whole.period and (level.unlisted or level.places.sequences):
            raise Unsettled("one period holds infinitely many stationary points")
        places = whole.each_once(level.places) if whole.period else level.places
        points = places.points
        found = list(zip(points, self.kinds_of(profile.problem, [(p,) for p in points], profile), strict=True))
        if whole.period:
            self._repeat(whole, found, places.intervals)
            return
        self.points += [((point,), kind) for point, kind in found]
        for interval in places.intervals:
            self.families.append(
                (families.stretch(profile.x, interval), one_variable.kind_of_stretch(profile, interval))
            )
        for sequence in places.sequences:
            kind, reason = one_variable.kind_of_sequence(profile, sequence) if self.with_kinds else (None, None)
            self.steps += filter(None, [reason])
            self.families.append((families.of_sequence(problem, sequence), kind))
        for family, piece in level.unlisted:
            self.families.append((family, one_variable.kind_of_unlisted(profile, piece) if self.with_kinds else None))

    def _repeat(self, profile: Profile, found: list[tuple[Expr, Kind | None]], stretches: list[Interval]) -> None:
        (stated,) = merged(profile.stated)
        interior = Interval(stated.low, stated.high)
        for kind in dict.fromkeys(kind for _, kind in found):
            points = [point for point, own in found if own == kind]
            self.families += [
                (each, kind) for each in families.repeated(self.problem, points, profile.period, interior)
            ]
        for interval in stretches:
            family = families.repeated_stretch(self.problem, interval, profile.period, interior)
            self.families.append((family, say("flat")))

    def _kinds_along(self, locus: Locus) -> Iterable[tuple[Locus | Point, Kind | Phrase | None]]:
        if not self.with_kinds:
            return [(locus, None)]
        parts, reasons = classification.kinds_along(self.problem, locus)
        self.steps += reasons
        for place, kind in parts:
            if kind is Kind.SADDLE and isinstance(place, tuple):
                self.moves += classification.moves_from_saddle(self.problem, place)
        return parts

    def _space(self) -> None:
        problem = self.problem
        flat = flat_places(problem)
        self.steps += flat.steps
        points = dict(zip(flat.points, self.kinds_of(problem, flat.points), strict=True))
        parts = [part for locus in flat.loci for part in self._kinds_along(locus)]
        points |= {place: kind for place, kind in parts if isinstance(place, tuple) and isinstance(kind, Kind)}
        for locus, kind in parts:
            if isinstance(locus, Locus):
                if kind is Kind.SADDLE:
                    self.moves += classification.moves_from_saddles(problem, locus)
                alike = [point for point, own in points.items() if own == kind]
                (whole,), apart = families.with_their_ends(problem, [locus], alike)
                points = {point: own for point, own in points.items() if point in apart or point not in alike}
                self.families.append((families.curve(problem, whole, periods(problem)), kind))
        if periods(problem):
            self.families[:0] = [(families.lifted(problem, p, periods(problem)), kind) for p, kind in points.items()]
        else:
            self.points += points.items()


def _second_derivatives(problem: Problem, profile: Profile | None = None) -> Iterable[Step]:
    if profile:
        return slope_steps(profile, 2)
    if len(problem.variables) == 1:
        return differentiation.differentiate(problem, problem.variables * 2)[1]
    return differentiation.hessian(problem).steps


@lru_cache(maxsize=256)
@or_undecided
def stationary_points(problem: Problem) -> Stationary:
    found = _Collector(problem, with_kinds=False)
    found.run()
    points, sets = (tuple(place for place, _ in pairs) for pairs in (found.points, found.families))
    return Stationary(problem=problem, points=points, families=sets, steps=tuple(found.steps))  # type: ignore[arg-type]


@or_undecided
def classify(problem: Problem, at: Point | None = None) -> Classified:
    found = _Collector(problem, with_kinds=True)
    if at is None:
        found.run()
    else:
        found.steps += _confirmed(problem, at)
        found.points += zip([at], found.kinds_of(problem, [at]), strict=True)
    return Classified(
        problem=problem,
        points=tuple(point for point, _ in found.points),
        kinds=tuple(kind for _, kind in found.points if kind),
        families=tuple(family for family, _ in found.families),
        family_kinds=tuple(kind for _, kind in found.families if kind),
        moves=tuple(found.moves),
        steps=tuple(found.steps),
    )


def _confirmed(problem: Problem, at: Point) -> list[Step]:
    def refusal(why: object) -> InputError:
        return CannotBeAsked(plain(say("#1 is not a stationary point: #2", problem.named(at), why)), ". Correct `at`")

    if not problem.is_interior(at):
        raise refusal("it is not inside the domain")
    slopes = tuple(differentiation.value_at(problem, (x,), at) for x in problem.variables)
    if not all(map(problem.signs.is_zero, slopes)):
        raise refusal(say("the derivative there is #1", slopes))
    smoothness.require_approximation(problem, at, problem.value(at), 1)
    word = "derivative" if len(at) == 1 else "gradient"
    text = say("The #1 is zero at #2, so the point is stationary.", word, problem.named(at))
    return [*differentiation.partial_steps(problem), step("stationary.check", text)]


@or_undecided
def second_derivative_test(problem: Problem, at: Point | None = None) -> Tested:
    if at is None:
        found = _Collector(problem, with_kinds=False)
        found.run()
        if len(found.points) != 1 or found.families:
            count = "infinitely many" if found.families else len(found.points) or "no"
            raise CannotBeAsked(f"the function has {count} stationary points", ": give the one to test with `at`")
        at, steps = found.points[0][0], found.steps
    else:
        steps = _confirmed(problem, at)
    kind, reason = classification.second_derivative_test(problem, at)
    steps += [each for each in _second_derivatives(problem) if each not in steps]
    return Tested(problem=problem, point=at, kind=kind, steps=(*steps, *reason))
