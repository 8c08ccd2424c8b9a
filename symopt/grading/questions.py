"""What a student is told: all that may be used in reading their answer."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from symopt.grading.terms import Terms
from symopt.notation.names import Definition
from symopt.notation.tree import Node
from symopt.reals.compare.equality import ANYWHERE, Where

if TYPE_CHECKING:
    from symopt.grading.kinds.base import AnswerKind
    from symopt.grading.reading.data_names import DataNames
    from symopt.grading.units import Units


@dataclass(frozen=True)
class Question:
    """Nothing here may depend on the right answer: students see how their text is read."""

    kind: AnswerKind
    terms: Terms
    variables: tuple[str, ...] = ()  # the coordinates of a point
    names: frozenset[str] = frozenset()  # every name that an answer may use
    where: Where = ANYWHERE  # what is assumed of the parameters
    called: str = ""  # a pattern for what is asked for, such as "second derivative"; empty if that is not known
    function: Definition | None = None  # whose points, values or derivatives are asked for
    unworked: tuple[Definition, ...] = ()  # functions that an answer may name, though it then earns nothing
    edges: tuple[Node, ...] = ()  # the conditions that bound the function's domain
    let: tuple[Definition, ...] = ()  # the author's names for formulas
    data: DataNames | None = field(default=None, compare=False)
    order: int = 0  # how many primes a label for the answer has
    iterate: int = 0  # its number, if earlier members of a sequence may be listed before it
    is_at_a_point: bool = False
    place: tuple[tuple[str, Node], ...] = ()  # the coordinates at which it is asked, which an answer may repeat
    quantity: str = ""  # the letter whose value or derivative is asked for, where it is no function's
    units: Units | None = None  # of a bare number
    is_hidden: bool = False  # students are not shown the function, so feedback holds no formula
