"""A program as an exercise poses it, and what a method that is worked by hand finds."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from symopt.evidence import Step
from symopt.linear.program import Affine, Certificate, Optimal, Program
from symopt.notation.tree import Node


@dataclass(frozen=True)
class Goal:
    """The program minimizes sign * function, and the steps speak of the function itself."""

    program: Program
    sign: int
    symbol: Node

    @property
    def function(self) -> Affine:
        return self.program.objective * self.sign

    @property
    def best(self) -> str:
        return "smallest" if self.sign > 0 else "largest"

    @property
    def improves(self) -> str:
        return "falls" if self.sign > 0 else "rises"

    @property
    def at_least(self) -> str:
        return "≥" if self.sign > 0 else "≤"


@dataclass(frozen=True)
class Worked:
    steps: tuple[Step, ...]
    outcome: type[Certificate]
    value: Fraction | None = None  # of the function, at an optimum

    def agrees_with(self, proof: Certificate, goal: Goal) -> bool:
        value = goal.function.at(proof.point) if isinstance(proof, Optimal) else None
        return isinstance(proof, self.outcome) and value == self.value
