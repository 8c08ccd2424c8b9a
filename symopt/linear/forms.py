"""Linear programs as results: a reformulation, and the standard form with its way back."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction

from symopt.evidence import Chain, InputError, Phrase, Result, Step, equation, listed, maths, say, step
from symopt.linear.program import Affine, Optimal, Program, Row, Values, combination, constant, variable
from symopt.linear.reformulation import reformulate
from symopt.linear.solving import solve
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals.problem import Problem

MOST_SHOWN = 14  # rows or columns


@dataclass(frozen=True, kw_only=True)
class Rewritten(Result):
    objective: Node
    conditions: tuple[Node, ...]
    note: Phrase = Phrase("")
    is_lower_bound: bool = field(default=False, repr=False)  # of a tangent program
    program: Program | None = field(default=None, repr=False)
    way_back: dict[str, Affine] = field(default_factory=dict, repr=False)

    def back(self, point: Values) -> dict[str, Fraction]:
        return {name: formula.at(point) for name, formula in self.way_back.items()}

    @property
    def answer(self) -> Phrase:
        subject = say(" subject to #1", listed([*self.conditions])) if self.conditions else ""
        return say("Minimize #1#2.#3", self.objective, subject, self.note)


def _is_sign(row: Row) -> bool:
    return row.relation == ">=" and not row.side.constant and list(row.side.weights.values()) == [1]


def _written(row: Row) -> Node:
    """An equation keeps its signs, as they stand in A and b."""
    sides = (Affine(row.side.weights).tree, t.number(-row.side.constant))
    return t.Relation(sides, ("=",)) if row.relation == "=" else row.tree


def conditions(program: Program) -> tuple[Node, ...]:
    """The rows, with all of the form x >= 0 gathered in one."""
    signs = tuple(t.Name(*row.side.weights) for row in program.rows if _is_sign(row))
    gathered = [t.Joined((*signs[:-1], t.Relation((signs[-1], t.ZERO), (">=",))), ",")] if signs else []
    return (*(_written(row) for row in program.rows if not _is_sign(row)), *gathered)


def _rewritten(program: Program, way_back: dict[str, Affine], steps: list[Step]) -> Rewritten:
    return Rewritten(
        objective=program.objective.tree,
        conditions=conditions(program),
        program=program,
        way_back=way_back,
        steps=tuple(steps),
    )


def _turned(problem: Problem, maximize: bool) -> list[Step]:
    text = say("Maximizing #1 is minimizing $-#1$, whose optimal value has the other sign.", problem.symbol)
    return [step("lp.maximize", text)] if maximize else []


def as_lp(problem: Problem, maximize: bool = False) -> Rewritten:
    sign = -1 if maximize else 1
    found = reformulate(problem, sign)
    steps = [*_turned(problem, maximize), *found.steps] or [step("lp.linear", "The problem is linear as it stands.")]
    solved = solve(found.program)
    if isinstance(solved, Optimal) and all(row.relation != ">" for row in found.program.rows):
        point = tuple(to_sympy(t.number(c)) for c in found.back(solved.point))
        value = to_sympy(t.number(found.program.objective.at(solved.point)))
        assert problem.contains(point) and problem.value(point) == sign * value
        text = "As a check, a solver finds the program's optimal value #1 at a point with #2, and indeed $#3 = #4$."
        steps.append(step("lp.back", say(text, value, problem.named(point), problem.label(point), sign * value)))
    return _rewritten(found.program, {name: variable(name) for name in found.originals}, steps)


@dataclass(frozen=True)
class Standard:
    """A program whose variables are never negative, and whose other rows are equations."""

    program: Program
    equations: tuple[Affine, ...]  # each is 0, and has no positive constant
    slacks: tuple[str, ...]
    parts: dict[str, Affine]  # the former variables, in the new ones
    steps: tuple[Step, ...]


def standardized(program: Program) -> Standard:
    """Strict rows count as weak."""
    signed = {name for row in program.rows if _is_sign(row) for name in row.side.weights}
    parts = {x: variable(x) if x in signed else variable(x + "+") - variable(x + "-") for x in program.variables}
    steps = []
    if splits := [equation(t.Name(x), parts[x].tree) for x in program.variables if x not in signed]:
        text = "Write each variable that has no condition $≥ 0$ of its own as a difference of two that have:"
        steps.append(step("lp.free", text, *splits))

    def in_parts(side: Affine) -> Affine:
        return combination((weight, parts[x]) for x, weight in side.weights.items()) + constant(side.constant)

    stem = unused("s u z", {x.partition("_")[0] for x in program.variables})
    equations, slacks, shown = list[Affine](), list[str](), list[Chain]()
    for row in (row for row in program.rows if not _is_sign(row)):
        side = in_parts(row.side)
        if row.relation != "=":
            slacks.append(f"{stem}_{len(slacks) + 1}")
            side -= variable(slacks[-1])
        is_turned = side.constant > 0 or (side.constant == 0 and row.relation != "=")
        equations.append(side * -1 if is_turned else side)
        if (written := _written(Row(equations[-1], "="))) != row.tree:
            shown.append(equation(row.tree, written, "becomes"))
    if shown:
        text = "Write the constraints as equations whose right sides are not negative"
        if slacks:
            text += ". Each inequality gets a slack variable $≥ 0$, for the gap between its sides"
        steps.append(step("lp.slack", text + ":", *shown))
    names = (*(x for part in parts.values() for x in part.weights), *slacks)
    rows = (*(Row(side, "=") for side in equations), *(Row(variable(x)) for x in names))
    standard = Program(names, in_parts(program.objective), rows)
    return Standard(standard, tuple(equations), tuple(slacks), parts, tuple(steps))


def standard_form(problem: Problem, maximize: bool = False) -> Rewritten:
    found = reformulate(problem, -1 if maximize else 1)
    if any(row.relation == ">" for row in found.program.rows):
        raise InputError("a strict inequality has no standard form: write >= or <= in its place")
    standard = standardized(found.program)
    steps = [*_turned(problem, maximize), *found.steps, *standard.steps]
    if standard.program.objective != found.program.objective:
        in_parts = equation(found.program.objective.tree, standard.program.objective.tree, "becomes")
        steps.append(step("lp.objective", "Put the new variables into the objective too:", in_parts))
    way_back = {x: standard.parts[x] for x in found.originals}
    returns = [maths("#1 = #2", t.Name(x), part.tree) for x, part in way_back.items() if part != variable(x)]
    back = say("To go back, drop the new variables#1.", say(" and take #1", listed([*returns])) if returns else "")
    return _rewritten(standard.program, way_back, [*steps, _matrices(standard), step("lp.back", back)])


def _matrices(standard: Standard) -> Step:
    program, rows = standard.program, standard.equations
    offset = (
        say(" The constant #1 moves the value only.", t.number(program.objective.constant))
        if program.objective.constant
        else ""
    )
    text = say("The problem now has the standard form: minimize $cᵀw$ subject to $Aw = b$ and $w ≥ 0$.#1", offset)
    if not rows or max(len(rows), len(program.variables)) > MOST_SHOWN:
        return step("lp.standard", text)

    def numbers(sides: list[Affine]) -> Node:
        return t.Matrix(
            tuple(t.number(side.weights.get(x, 0)) for side in sides for x in program.variables), len(program.variables)
        )

    return step(
        "lp.standard",
        text,
        equation(maths("wᵀ"), t.Matrix(tuple(map(t.Name, program.variables)), len(program.variables))),
        equation(maths("cᵀ"), numbers([program.objective])),
        equation(maths("A"), numbers([*rows])),
        equation(maths("b"), t.Matrix(tuple(t.number(-side.constant) for side in rows), 1)),
    )
