"""Convex or concave for all the sizes and values, by the rules; or not so, by a chord on one instance."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from flint import arb, fmpq

from symopt.calculus.convexity.composition import WORD
from symopt.calculus.matrices.optima.affine import is_affine
from symopt.calculus.matrices.optima.composition import Rules
from symopt.calculus.matrices.optima.facts import Facts
from symopt.calculus.matrices.optima.missing import lacking
from symopt.calculus.matrices.optima.results import Convexity, named
from symopt.calculus.results import Curvature, or_undecided
from symopt.evidence import Step, Table, Unsettled, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.matrices.model import Model
from symopt.notation.matrices.properties import COLUMN_RANK, ROW_RANK, SEMIDEFINITE, SYMMETRIC
from symopt.reals.bounds import balls
from symopt.reals.instances import BITS, each_case, instances
from symopt.reals.matrix_values import Grid, Instance, as_tree, entrywise

CHORDS = 48  # on each instance
_SCALES = (fmpq(1), fmpq(1, 2), fmpq(1, 10), fmpq(4))


@dataclass(frozen=True)
class _Chord:
    points: tuple[Instance, Instance, Instance]  # its ends, with its midpoint between them
    values: tuple[balls.Value, ...]


def _rules(facts: Facts) -> Rules:
    """For use on the domain, which must be convex."""
    if outside := next((each for each in facts.domain if not Rules(facts).is_convex_set(each)), None):
        raise Unsettled("no rule shows that #1 describes a convex set", outside)
    for name in facts.model.variables:
        if not facts.model.has(name, SEMIDEFINITE) and any(facts.model.has(name, r) for r in (COLUMN_RANK, ROW_RANK)):
            raise Unsettled("no rule shows that the matrices #1 of full rank form a convex set", t.Name(name))
    return Rules(facts.where(*facts.domain))


def _proofs(facts: Facts) -> dict[int, list[Step]] | None:
    rules = _rules(facts)
    return {sign: found for sign in (1, -1) if (found := rules.reasons(facts.model.tree, sign)) is not None} or None


@or_undecided
def convexity(model: Model) -> Convexity:
    facts, name = Facts(model), t.Name(model.name)
    if not (proofs := _proofs(facts)):
        return _neither(facts)
    if len(proofs) == 2:
        steps = [] if is_affine(model.tree, facts) else [*proofs[1], *proofs[-1]]
        last = step("convex.affine", say("#1 is affine: a linear function plus a constant.", name))
        return Convexity(model=model, curvature=Curvature.AFFINE, steps=(*steps, last))
    ((sign, steps),) = proofs.items()
    chord = next((each for at in instances(model) for own, each in _chords(facts, at) if own == -sign), None)
    if chord is None:
        raise Unsettled("#1 is #2, but it may be #3 as well", name, WORD[sign], WORD[-sign])
    has_inside = all(isinstance(each, t.Relation) and each.signs != ("=",) for each in facts.domain)
    if strictly := _rules(facts).strictly(model.tree, sign) if has_inside else None:
        is_whole = strictly[0].text.arguments == (model.tree,)
        steps = strictly if is_whole else [*steps, *(each for each in strictly if each not in steps)]
    else:
        example = (_instance_step(model, chord), _chord_step(model, chord, -sign))
        steps.append(step("convex.bends", say("It is not affine, so it is not #1.", WORD[-sign]), substeps=example))
    if facts.domain:
        steps.insert(0, step("convex.domain", say("The points where #1 form a convex set.", listed(facts.domain))))
    curvature = Curvature(WORD[sign])
    return Convexity(model=model, curvature=curvature, strict=True if strictly else None, steps=tuple(steps))


def _neither(facts: Facts) -> Convexity:
    model = facts.model
    if cure := lacking(facts, _proofs):
        raise Unsettled("#1 (as it stands, no rule gives one curvature for all the values)", cure)
    for instance in instances(model):
        against: dict[int, _Chord] = {}
        for sign, chord in _chords(facts, instance):
            against.setdefault(sign, chord)
            if len(against) == 2:
                steps = (_instance_step(model, chord), *(_chord_step(model, against[each], each) for each in (1, -1)))
                chords = tuple(((each.points[0], each.points[2]), side) for side, each in against.items())
                return Convexity(model=model, curvature=Curvature.NEITHER, chords=chords, steps=steps)
    raise Unsettled("no rule shows #1 to be convex or concave, and no chords show it to be neither", t.Name(model.name))


def _chords(facts: Facts, instance: Instance) -> Iterator[tuple[int, _Chord]]:
    """Each that is proved to lie on one side of the graph, with the curvature that it rules out."""
    model, dice = facts.model, random.Random(0)
    for scale, around in itertools.islice(itertools.cycle(itertools.product(_SCALES, (0, 1, 2))), CHORDS):
        middle = {name: instance.values[name] for name in model.variables}
        if around != 1:
            middle = {name: _drawn(model, name, like, scale, dice) for name, like in middle.items()}
        move = {name: _drawn(model, name, like, scale, dice) for name, like in middle.items()}
        before, between, after = (
            instance.having({name: entrywise(lambda x, v, k=k: x + k * v, [middle[name], move[name]]) for name in move})
            for k in (-1, 0, 1)
        )
        try:
            with balls.precision(BITS):
                points = (before, between, after)
                low, centre, high = values = tuple(each.value(model.tree)[0][0] for each in points)
                sign = balls.sign_of(2 * centre - low - high) if all(_is_inside(facts, each) for each in points) else 0
        except ArithmeticError:
            continue
        if sign:
            yield sign, _Chord(points, values)


def _drawn(model: Model, name: str, like: Grid, scale: fmpq, dice: random.Random) -> Grid:
    grid = [[scale * dice.randint(-2, 2) for _ in row] for row in like]
    if model.has(name, SYMMETRIC):
        return [[grid[min(i, j)][max(i, j)] for j in range(len(grid))] for i in range(len(grid))]
    return grid


def _is_inside(facts: Facts, point: Instance) -> bool:
    model = facts.model
    for grid in (point.values[name] for name in model.variables if model.has(name, SEMIDEFINITE)):
        if not all(point.determinant([row[:n] for row in grid[:n]]) > 0 for n in range(1, len(grid) + 1)):
            return False
    return all(case.holds(each) for each in facts.domain for case in each_case(model, each, point))


def _instance_step(model: Model, chord: _Chord) -> Step:
    instance = chord.points[0]
    given = [maths("#1 = #2", t.Name(name), size) for name, size in instance.sizes.items()]
    used = {model.dimensions.array(name) for name in t.names(model.tree)} - {*model.variables}
    given += [maths("#1 = #2", t.Name(name), as_tree(instance.values[name])) for name in model.letters if name in used]
    return step(
        "convex.instance", say("One example is enough. Take #1.", listed(given)) if given else "Take an example."
    )


def _chord_step(model: Model, chord: _Chord, sign: int) -> Step:
    with balls.precision(BITS):
        low, centre, high = map(arb, chord.values)
        spread = (abs(low) + abs(centre) + abs(high)) / abs(2 * centre - low - high)
        digits = max(6, 3 + int(float(spread.log()) / math.log(10)))  # enough to show the gap
        rows = tuple(
            (named(model, tuple(as_tree(point.values[name]) for name in model.variables)), as_tree([[value]], digits))
            for point, value in zip(chord.points, chord.values, strict=True)
        )
    text = "Halfway between two points, #1 is #2 the mean of its values at them, so it is not #3:"
    said = say(text, t.Name(model.name), "above" if sign > 0 else "below", WORD[sign])
    return step("convex.chord", said, Table(("point", model.label), rows))
