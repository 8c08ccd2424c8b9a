"""Each move keeps every solution, unless it says that it drops some; and gains none, unless it is checked."""

import itertools
from contextlib import suppress
from dataclasses import dataclass

import mpmath
from mpmath import mpf

from proofreading.values import value
from symopt.evidence import Phrase
from symopt.grading.reading import values
from symopt.notation import tree as t
from symopt.notation.prose import plain

GRID = [mpf(n) / 4 + mpf(1) / 101 for n in range(-24, 24)]
DROPPING = ("equation.domain", "equation.check")
GAINING = ("equation.square", "equation.abs-cases", "equation.invert")


def moves(working, parameters):
    if not isinstance(working.start, t.Relation) or working.start.signs != ("=",):
        return
    unknowns = t.names(working.start) - parameters.keys()
    if len(unknowns) != 1:
        return
    line, lines = Solutions(*unknowns, parameters), [working.start, *(move.line for move in working.moves)]
    for (before, after), move in zip(itertools.pairwise(lines), working.moves, strict=True):
        shown = f"{plain(before)} => {plain(after)}"
        if move.rule not in DROPPING and "here" not in plain(move.note or ""):
            yield from ((shown, line.solves(x, after)) for x in line.roots(before))
        if move.rule not in GAINING:
            yield from ((shown, line.solves(x, before) is not False) for x in line.roots(after))


@dataclass
class Solutions:
    """Of a line such as `x = ±1 or sin(x) = 0`, in which k is any integer."""

    unknown: str
    parameters: dict

    def sides(self, line):
        equations = [] if isinstance(line, Phrase) else values.items(line, ("or",))
        for equation in (each for option in equations for each in values.sign_choices(option)):
            for k in range(-40, 41) if "k" in t.names(equation) - self.parameters.keys() else [0]:
                gap, at = t.difference(*equation.members), {"k": mpf(k)} | self.parameters
                yield lambda x, gap=gap, at=at: value(gap, at | {self.unknown: x})

    def solves(self, x, line):
        """None where the line has no meaning."""
        gaps = []
        for side in self.sides(line):
            with suppress(ArithmeticError):
                gaps.append(abs(side(x)))
        return min(gaps) < 1e-4 if gaps else (False if isinstance(line, Phrase) else None)

    def roots(self, line):
        sides = list(self.sides(line))
        for side in sides if len(sides) < 20 else sides[39::40][:6]:
            heights = {}
            for x in GRID:
                with suppress(ArithmeticError):
                    heights[x] = side(x)
            changes = ((a, b) for a, b in itertools.pairwise(GRID) if heights.get(a, 0) * heights.get(b, 0) < 0)
            yield from filter(None, (crossing(side, *pair) for pair in itertools.islice(changes, 4)))


def crossing(f, a, b):
    """Where `f` passes smoothly through 0, or None at a jump, a pole or a gap."""
    with suppress(ArithmeticError):
        side, size = mpmath.sign(f(a)), min(abs(f(a)), abs(f(b)))
        for _ in range(32):
            middle = (a + b) / 2
            a, b = (middle, b) if mpmath.sign(f(middle)) == side else (a, middle)
        if abs(f(a)) + abs(f(b)) < 1e-5 * size:
            return a
    return None
