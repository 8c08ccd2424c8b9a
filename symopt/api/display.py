"""Printing, LaTeX, plots and NumPy for any result."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, Any, cast

from symopt.evidence import InputError, Phrase, Result, Step
from symopt.notation.prose import maths_of, plain
from symopt.render import latex, terminal
from symopt.render.document import hint, passage

if TYPE_CHECKING:
    from symopt.render.plots import Picture


class Steps(tuple[Step, ...]):
    def __repr__(self) -> str:
        return "\n".join(terminal.passages(map(passage, self)))

    def latex(self) -> str:
        return latex.standalone((), map(passage, self))

    _repr_markdown_ = latex


class Displayed:
    answer: Phrase
    steps: Steps

    def __repr__(self) -> str:
        return plain(self.answer)

    def latex(self) -> str:
        """The answer, to stand in maths mode. `steps.latex()` gives the working."""
        return maths_of(self.answer, latex=True)

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {self.latex()}$"

    def hint(self) -> str:
        return "\n".join(terminal.passages(hint(tuple(map(passage, self.steps)))))

    def plot(self) -> Picture:
        from symopt.render.plots import picture_of

        return picture_of(cast(Result, self))

    def to_numpy(self, **parameters: float) -> Any:
        from symopt.arrays.numeric import Vectorized
        from symopt.calculus.results import Formula

        if isinstance(self, Formula):
            return Vectorized(self.expr, self.problem.variables, parameters)
        if not hasattr(self, "numeric"):
            raise InputError("only a result that is a formula converts to NumPy")
        return self.numeric(**parameters)


@cache
def _displayed_kind(kind: type) -> type:
    return type(kind.__name__, (Displayed, kind), {})


def displayed(result: Result, **more: object) -> Any:
    """The same result, of a subclass that can show itself."""
    kind: type = type(result)
    shown: Any = object.__new__(_displayed_kind(kind))
    shown.__dict__.update(vars(result), steps=Steps(result.steps), **more)
    return shown
