"""The points that the mean value theorem promises."""

from __future__ import annotations

from dataclasses import replace

from sympy import Expr, Symbol

from symopt.calculus import families
from symopt.calculus.derivatives.smoothness import may_jump
from symopt.calculus.periodic import require_line, within
from symopt.calculus.profile import Profile
from symopt.calculus.results import or_undecided, settled
from symopt.calculus.shape.results import MeanValue
from symopt.calculus.shape.slopes import has_no_slope
from symopt.calculus.solving.conditions import solution_set
from symopt.calculus.solving.solution_sets import SolutionSet
from symopt.calculus.working.one_variable import domain_steps, has_one_formula, shown_slope, slope_steps
from symopt.evidence import Chain, InputError, Phrase, Step, Unsettled, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.prose import plain
from symopt.notation.symbolic import symbol
from symopt.reals import domains
from symopt.reals.line.sets import Interval, PointSet, point
from symopt.reals.problem import Problem


def letter_for(problem: Problem, on: Interval) -> Symbol:
    """c, unless that has a meaning already."""
    used = {problem.name, *(x.name for x in (*problem.parameters, *on.low.free_symbols, *on.high.free_symbols))}
    return problem.variables[0] if "c" in used else symbol("c")


@or_undecided
def mean_value(problem: Problem, on: Interval) -> MeanValue:
    require_line(problem, "the point of the mean value theorem")
    if problem.signs.compare(on.low, on.high) >= 0:
        raise InputError("on: give the smaller end first, and two different ends")
    profile, letter = Profile(within(problem, on)), letter_for(problem, on)
    _require_hypotheses(profile, on)
    slope, chord = _chord(problem, on)
    inside = Interval(on.low, on.high)
    text = "#1 is continuous on #2 and differentiable on #3, so the mean value theorem applies."
    steps = [*domain_steps(profile), step("shape.hypotheses", say(text, problem.symbol, on, inside)), chord]
    found, solving = places_with_slope(profile, slope, letter)
    return MeanValue(
        problem=problem,
        on=on,
        slope=slope,
        letter=letter,
        points=tuple((at,) for at in found.points),
        families=tuple(families.stretch(letter, each) for each in found.intervals),
        steps=(*steps, *slope_steps(profile), *solving),
    )


def _require_hypotheses(profile: Profile, on: Interval) -> None:
    problem, compare = profile.problem, profile.problem.signs.compare

    def refusal(why: Phrase) -> InputError:
        return InputError(plain(say("on: the mean value theorem does not apply, since #1 #2", problem.symbol, why)))

    match profile.domain:
        case [Interval(low, high, True, True)] if not compare(low, on.low) and not compare(high, on.high):
            pass
        case _:
            raise refusal(say("is not defined on all of #1", on))
    for cell, value in (piece for piece in profile.pieces if piece[0].is_point):
        sides = profile.neighbours(cell.low) if may_jump(problem.expr) else []
        if any(compare(profile.limit(formula, end), value) for end, formula in sides):
            raise refusal(say("is not continuous at #1", problem.named((cell.low,))))
        if has_no_slope(profile, cell.low, value):
            raise refusal(say("has no derivative at #1", problem.named((cell.low,))))


def _chord(problem: Problem, on: Interval) -> tuple[Expr, Step]:
    first, last = (problem.signs.tidy(problem.value((end,))) for end in (on.low, on.high))
    slope = problem.signs.tidy((last - first) / (on.high - on.low))
    low, high = as_tree(on.low), as_tree(on.high)
    run = t.Sum((high, t.Negative(low)))
    named = t.Quotient(t.Sum((t.Applied(problem.name, (high,)), t.Negative(t.Applied(problem.name, (low,))))), run)
    put_in = t.Quotient(t.Sum((as_tree(last), t.Negative(as_tree(first)))), run)
    return slope, step("shape.chord", "The slope of the chord is", Chain((named, put_in, slope)))


def places_with_slope(profile: Profile, slope: Expr, letter: Symbol) -> tuple[PointSet, list[Step]]:
    """The interior ones, of a differentiable function."""
    problem, cells, steps = profile.problem, list[Interval](), list[Step]()
    is_single = len(profile.open_pieces) == 1 and has_one_formula(profile)
    for cell, formula in profile.pieces:
        if not cell.is_point:
            own = shown_slope(profile, 1) if is_single else profile.slope(formula)
            found = solutions_in(problem, own, slope, cell, letter)
            cells += [*(point(at) for (at,) in found.points), *found.intervals]
            text = say("Set $#1 = #2$, with #3 in #4.", problem.label((letter,), 1), slope, letter, cell)
            steps += [step("shape.equate", text), *found.steps]
        elif (sides := profile.one_sided_slopes(cell.low, formula)) and not problem.signs.compare(sides[0], slope):
            cells.append(cell)
            steps.append(step("joint.smooth", say("At #1 the slope is #2 too.", problem.named((cell.low,)), slope)))
    return PointSet.of(cells), steps


def solutions_in(problem: Problem, left: Expr, right: Expr, cell: Interval, letter: Symbol) -> SolutionSet:
    (x,) = problem.variables
    equation = domains.relation(as_tree(left.xreplace({x: letter})), "=", as_tree(right))
    tree = t.substitute(problem.tree, {x.name: t.Name(letter.name)})
    found = settled(solution_set(within(replace(problem, tree=tree, variables=(letter,), stated=(equation,)), cell)))
    if found.families:
        raise Unsettled("the equation #1 has infinitely many solutions", equation)
    return found
