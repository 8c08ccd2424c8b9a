"""Problems as linear programs: linear ones as they are, and convex piecewise-linear ones with new variables."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction

from symopt.evidence import InputError, Phrase, Step, equation, maths, say, step
from symopt.linear.program import Affine, Program, Row, Values, combination, constant, variable
from symopt.notation import tree as t
from symopt.notation.names import unused
from symopt.notation.prose import plain
from symopt.notation.tree import Node
from symopt.reals.problem import Problem


class NotLinear(InputError):
    def __init__(self, reason: Phrase) -> None:
        self.reason = reason

    def __str__(self) -> str:
        return plain(self.reason)


@dataclass(frozen=True)
class Reformulation:
    """A program whose first variables are the problem's own, so the way back is to drop the others."""

    program: Program
    originals: tuple[str, ...]
    steps: tuple[Step, ...]

    def back(self, point: Values) -> tuple[Fraction, ...]:
        return tuple(point[name] for name in self.originals)


@dataclass
class _Linearizer:
    """Turns a formula into an affine one that is at least as large, and equal at the optimum."""

    originals: tuple[str, ...]
    stem: str
    added: list[str] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)

    def above(self, node: Node, weight: Fraction) -> Affine:
        """Stands for weight * node."""
        if (value := t.rational(node)) is not None:
            return constant(weight * value)
        match node:
            case t.Name(name) if name in self.originals:
                return variable(name) * weight
            case t.Negative(of):
                return self.above(of, -weight)
            case t.Sum(terms):
                return combination((Fraction(1), self.above(term, weight)) for term in terms)
            case t.Quotient(top, bottom) if divisor := t.rational(bottom):
                return self.above(top, weight / divisor)
            case t.Product(factors) if len(others := [f for f in factors if t.rational(f) is None]) == 1:
                return self.above(
                    others[0], weight * (t.rational(t.product([f for f in factors if f is not others[0]])) or 0)
                )
            case t.Call("abs" | "max" | "min" as name, arguments):
                return self._kink(node, name, arguments, weight)
        raise NotLinear(
            say("#1 is not linear with rational coefficients, nor an absolute value or a maximum of such terms", node)
        )

    def exactly(self, node: Node) -> Affine:
        count = len(self.added)
        side = self.above(node, Fraction(1))
        if len(self.added) > count:
            raise NotLinear(
                say("#1 is not linear, and here the new variables would not keep the problem equivalent", node)
            )
        return side

    def _kink(self, node: Node, name: str, arguments: tuple[Node, ...], weight: Fraction) -> Affine:
        direction = -1 if name == "min" else 1
        if weight * direction < 0:
            raise NotLinear(
                say(
                    "#1 enters with a sign that makes this term concave: "
                    "its new variable could grow without bound, "
                    "so the linear program would not be equivalent",
                    node,
                )
            )
        if name == "abs":
            inner, count = self.exactly(arguments[0]), len(self.steps) + 1
            plus, minus = (f"{self.stem}_{count}{sign}" for sign in "+-")
            self.added += [plus, minus]
            self.rows += [Row(inner - variable(plus) + variable(minus), "="), Row(variable(plus)), Row(variable(minus))]
            shown = equation(arguments[0], maths("#1 - #2", t.Name(plus), t.Name(minus)))
            self.steps.append(
                step(
                    "lp.split",
                    say(
                        "Replace #1 by $#2 + #3$, where $#2, #3 ≥ 0$ split its argument:",
                        node,
                        t.Name(plus),
                        t.Name(minus),
                    ),
                    shown,
                )
            )
            return (variable(plus) + variable(minus)) * weight
        sides = [self.above(argument, Fraction(direction)) for argument in arguments]
        bound = f"{self.stem}_{len(self.steps) + 1}"
        self.added.append(bound)
        self.rows += [Row(variable(bound) - side) for side in sides]
        shown_bounds = [equation(t.Name(bound), side.tree, "≥") for side in sides]
        self.steps.append(
            step(
                "lp.bound",
                say("Replace #1 by #2, with a constraint for each argument:", node, (variable(bound) * direction).tree),
                *shown_bounds,
            )
        )
        return variable(bound) * abs(weight)


def reformulate(problem: Problem, sign: int = 1) -> Reformulation:
    """Minimizes sign * function. Raises `NotLinear`, with the reason, where no equivalent program results."""
    originals = tuple(x.name for x in problem.variables)
    work = _Linearizer(originals, unused("t s u", {name.partition("_")[0] for name in originals}))
    objective, rows = work.above(problem.tree, Fraction(sign)), []
    for condition in problem.stated:
        if not isinstance(condition, t.Relation) or condition.signs[0] in ("!=", "in"):
            raise NotLinear(say("the condition #1 is not a linear equation or inequality", condition))
        (left, right), (relation,) = condition.members, condition.signs
        excess = t.difference(*((left, right) if relation[0] == "<" else (right, left)))
        side = work.exactly(excess) if relation == "=" else work.above(excess, Fraction(1))
        rows.append(Row(side * -1, relation.replace("<", ">")))
    if work.added:
        why = (
            "Under these constraints the new variables can overstate what they replace, or equal it. "
            "Overstating never helps, so the optimal value and the optimal points stay the same."
        )
        work.steps.append(step("lp.equivalent", why))
    return Reformulation(
        Program((*originals, *work.added), objective, (*rows, *work.rows)), originals, tuple(work.steps)
    )
