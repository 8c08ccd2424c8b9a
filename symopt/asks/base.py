"""What every ask provides. A new ask is a subclass in a module of this package, and is found by itself."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt
from sympy import Expr

from symopt.asks.setting import Setting
from symopt.evidence import Phrase, Result
from symopt.grading.keys import Key, Shape, Value
from symopt.notation import tree as t
from symopt.notation.printer import to_latex, to_text
from symopt.notation.tree import Node
from symopt.reals.isolated import has_closed_form
from symopt.reals.problem import Point

Maths = StrictInt | StrictFloat | str
Place = Maths | list[Maths]
Share = Annotated[float, Field(ge=0, le=1)]
Identifier = Annotated[str, Field(pattern=r"^\w[\w-]*$", coerce_numbers_to_str=True)]
DEFAULT_DIGITS = 4


class Options(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        allow_inf_nan=False,
        alias_generator=lambda name: name.replace("_", "-"),
    )


@dataclass(frozen=True)
class Beliefs:
    """A student's wrong answers so far in one exercise. None where they were right or gave nothing."""

    slopes: tuple[Expr | None, ...] | None = None  # one for each variable
    curvature: Any = None  # the second derivative, or the Hessian
    knows_curvature: bool = False
    stationary: tuple[Point, ...] | None = None
    knows_stationary: bool = False
    minimizers: tuple[Point, ...] | None = None
    maximizers: tuple[Point, ...] | None = None

    def updated(self, **changes: Any) -> Beliefs:
        return replace(self, **changes)


class Ask(Options):
    names: ClassVar[tuple[str, ...]] = ()
    is_graded: ClassVar[bool] = True

    ask: str
    id: Identifier | None = None
    marks: float = Field(default=1, ge=0)
    digits: StrictInt | None = Field(default=None, ge=1, le=30)
    text: str | None = None
    credit: dict[str, Share] = {}

    def question(self, setting: Setting) -> Phrase:
        """Also reads the options, so that a bad one is reported before any work starts."""
        raise NotImplementedError

    def solve(self, setting: Setting) -> Result:
        raise NotImplementedError

    def key(self, setting: Setting, result: Any) -> Key:
        raise NotImplementedError

    def fields(self, result: Any) -> dict[str, Any]:
        """For JSON."""
        return written(result.tree)

    def remember(self, setting: Setting, beliefs: Beliefs, wrong: Value | None) -> Beliefs:
        """`wrong` is the student's answer if it was not right."""
        return beliefs

    def follows(self, setting: Setting, result: Any, beliefs: Beliefs) -> Iterable[Value]:
        """The answers that the beliefs lead to, where they leave the task as hard as it was."""
        return ()

    def new_key(self, setting: Setting, shape: Shape, value: Value, trees: Iterable[Node] = (), **more: Any) -> Key:
        is_exact = all(map(has_closed_form, [value] if isinstance(value, Node) else trees))
        options: dict[str, Any] = {
            "variables": tuple(x.name for x in setting.problem.variables),
            "names": setting.names,
            "where": setting.problem.where_parameters,
            "digits": self.digits or (None if is_exact else DEFAULT_DIGITS),
        }
        return Key(shape, value, **options | more)


def exact_text(tree: Node) -> str | None:
    return to_text(tree) if has_closed_form(tree) else None


def written(tree: Node) -> dict[str, Any]:
    return {"exact": exact_text(tree), "latex": to_latex(tree)}


def in_words(word: str) -> dict[str, Any]:
    return {"exact": word, "latex": rf"\text{{{word}}}"}


def shape_of(tree: Node, is_point: bool = False) -> Shape:
    if isinstance(tree, t.Matrix):
        return Shape.POINT if is_point else Shape.VECTOR if tree.columns == 1 else Shape.MATRIX
    return Shape.EXPRESSION if t.names(tree) else Shape.NUMBER


@cache
def known_asks() -> dict[str, type[Ask]]:
    package = import_module(__package__)
    for module in pkgutil.iter_modules(package.__path__):
        import_module(f"{__package__}.{module.name}")
    kinds = Ask.__subclasses__()
    for kind in kinds:  # grows as it goes
        kinds += kind.__subclasses__()
    return {name: kind for kind in kinds for name in kind.names}
