"""What a student is told: all that may be used in reading their answer."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from symopt.notation.names import Definition
from symopt.notation.tree import Node
from symopt.reals.compare.equality import ANYWHERE, Where


class Shape(StrEnum):
    EXPRESSION = "expression"
    NUMBER = "number"
    SET = "set"
    POINT = "point"
    POINTS = "points"
    VECTOR = "vector"
    MATRIX = "matrix"
    INTERVAL = "interval"
    EQUATION = "equation"
    FAMILY = "family"
    WORD = "word"
    KINDS = "kinds"


SETS = (Shape.SET, Shape.POINTS, Shape.INTERVAL, Shape.FAMILY)
GRIDS = (Shape.POINT, Shape.VECTOR, Shape.MATRIX)


@dataclass(frozen=True)
class Question:
    """Nothing here may depend on the right answer: students see how their text is read."""

    shape: Shape
    variables: tuple[str, ...] = ()  # the coordinates of a point
    names: frozenset[str] = frozenset()  # every name that an answer may use
    where: Where = ANYWHERE  # what is assumed of the parameters
    rows: int = 1  # of a vector or a matrix, or the coordinates of each point in a set
    columns: int = 1
    topic: str = ""  # which words are to choose from; empty if any word may be the answer
    called: str = ""  # a pattern for what is asked for, such as "second derivative"; empty if that is not known
    function: Definition | None = None  # whose points, values or derivatives are asked for
    edges: tuple[Node, ...] = ()  # the conditions that bound the function's domain
    order: int = 0  # of the derivative that is asked for
    is_at_a_point: bool = False
    iterate: int = 0  # its number, if earlier iterates may be listed before it
    any_letter: bool = False  # the unknown has no fixed name, as a step size has none
    wants_solved: bool = False  # finding the interval is the task, so 6x - 6 > 0 is not enough
