"""`gradient-descent`, `newton` and `best-step` from a point in letters."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from typing import ClassVar

from pydantic import StrictInt

from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.writing import tree_of
from symopt.asks.base import Maths
from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.matrices.base import MatrixAsk, formula_question
from symopt.asks.matrices.believed_derivatives import Gradients, Hessians, believed
from symopt.asks.matrices.subject import MatrixFunction
from symopt.calculus.matrices import slips
from symopt.calculus.matrices.optima import steps
from symopt.calculus.matrices.optima.results import Stepped
from symopt.calculus.matrices.optima.steps import Start
from symopt.evidence import InputError, Phrase, Result, Undecided, Unsettled, say
from symopt.grading.answers import Value
from symopt.grading.keys import Key, Mistake
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.matrices.dimensions import NUMBER
from symopt.notation.names import canonical, unused
from symopt.notation.tree import Node
from symopt.second_opinion import claims, matrices

_ITERATE = re.compile(r"_\{?[0tk]\}?$")


@lru_cache(maxsize=256)
def _with_letters(subject: MatrixFunction, start: str, rate: str) -> MatrixFunction:
    """A start such as w_0, and a step size such as eta, are further letters of the exercise."""
    statement, (name, *others) = subject.statement, subject.variables
    if others:
        raise InputError("a step in letters is taken in one number, vector or matrix")
    shapes = dict(statement.shapes)
    if _ITERATE.search(start) and canonical(_ITERATE.sub("", start)) == name:
        shapes.setdefault(canonical(start), shapes.get(name, ()))
    shapes |= dict.fromkeys(t.names(subject.model.read(rate)) - subject.names, ())
    return subject if shapes == statement.shapes else MatrixFunction.of(replace(statement, shapes=shapes))


class _FromAStart(MatrixAsk):
    mistake_codes: ClassVar[tuple[str, ...]] = ("step-sign",)
    start: Maths | None = None  # the variable itself, if none is given

    @property
    def _rate(self) -> str:
        return "1"

    def _subject(self, subject: MatrixFunction) -> MatrixFunction:
        return _with_letters(subject, str(self.start).strip(), self._rate)

    def _start(self, subject: MatrixFunction) -> Start:
        model = self._subject(subject).model
        (name,), shape = model.variables, model.letters[model.variables[0]]
        point = t.Name(name) if self.start is None else model.expanded(model.read(str(self.start)))
        point, own = model.dimensions.shaped(point, shape)
        if (own != shape and t.rational(point) != 0) or t.names(point) - model.names:
            raise InputError(f"start: give {name}, {name}_0, {name}_t, 0, or a formula that has the shape of {name}")
        return Start(model, point)

    def _result(self, start: Start, slopes: Form, bends: Form | None) -> Node:
        """With these derivatives. A method that needs the second finds it if it is None."""
        raise NotImplementedError

    def _checks(self, start: Start, result: Stepped, general: Stepped) -> Iterator[claims.Refutable]:
        """That the result is the general one at the start."""
        tree = t.substitute(general.tree, {start.name: start.point})
        if start.model.dimensions.shape(start.point) == start.model.letters[start.name]:
            yield from [] if start.name in t.names(tree) else [matrices.Same(start.model, tree, result.tree)]

    def key(self, subject: MatrixFunction, result: Stepped) -> Key:
        start, doubtful = self._start(subject), list[tuple[Value, str]]()
        if isinstance(start.point, t.Name) and _ITERATE.search(start.point.name):
            general = self.model_copy(update={"start": None}).solve(subject)
            if isinstance(general, Stepped) and general.tree != result.tree:
                doubtful.append((general.tree, f"it is right if {start.name} stands for {start.point.name}"))
        return self.new_key(subject, result, result.tree, doubtful=tuple(doubtful))

    def mistakes(self, subject: MatrixFunction, result: Stepped) -> Iterator[Mistake]:
        start = self._start(subject)
        function, variable = start.facts.form(start.model.tree), start.facts.form(t.Name(start.name))
        with suppress(Unsettled):
            what = say("the step goes the wrong way")
            yield Mistake("step-sign", self._the_wrong_way(start, result), what)
            for code, slopes, what in slips.slipped(function, [variable]):
                if slopes.shape == variable.shape:
                    yield Mistake(code, self._result(start, slopes, None), say("in the gradient, #1", what))

    def _the_wrong_way(self, start: Start, result: Stepped) -> Node:
        return self._result(start, -start.derivative(1)[0], None)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return Gradients, Hessians

    def follows(self, subject: MatrixFunction, result: Stepped, beliefs: Beliefs) -> Iterable[Value]:
        start = self._start(subject)
        slopes = believed(subject.model, beliefs, (start.name,))
        is_matrix = subject.model.letters[start.name].is_matrix
        bends = None if is_matrix else believed(subject.model, beliefs, (start.name, start.name))
        if slopes is None and bends is None:
            return []
        return [self._result(start, slopes or start.derivative(1)[0], bends)]


class NewtonInLetters(_FromAStart):
    names: ClassVar[tuple[str, ...]] = ("newton",)
    iterations: StrictInt = 1

    def idea(self) -> Phrase:
        return say("The step uses only the derivatives at the current point. Which update does the method make?")

    def _described(self, start: Start) -> Phrase:
        return say("Newton's method for minimizing #1 (finding a stationary point)", t.Name(start.model.name))

    def question(self, subject: MatrixFunction) -> Phrase:
        if self.iterations != 1:
            raise InputError("iterations: in letters, one step is taken")
        start = self._start(subject)
        text = "Starting from #1, take one step of #2, and give the new point #3."
        return say(text, start.point, self._described(start), start.following)

    def expects(self, subject: MatrixFunction) -> Question:
        return formula_question(self._subject(subject), called="iterate|value|update|new point", iterate=1)

    def _solved(self, start: Start) -> Stepped | Undecided:
        return steps.newton_step(start)

    def solve(self, subject: MatrixFunction) -> Result:
        self.question(subject)
        return self._solved(self._start(subject))

    def claims(self, subject: MatrixFunction, result: Stepped) -> Iterator[claims.Refutable]:
        start = self._start(subject)
        general = self._solved(Start(start.model, t.Name(start.name)))
        if isinstance(general, Stepped):
            yield matrices.Step(start.model, general.tree, start.model.read(self._rate), self.ask == "newton")
            yield from self._checks(start, result, general)

    def _result(self, start: Start, slopes: Form, bends: Form | None) -> Node:
        return steps.by_newton(start, slopes, bends or start.derivative(2)[0])


class DescentInLetters(NewtonInLetters):
    names = ("gradient-descent",)
    step: Maths = "eta"

    @property
    def _rate(self) -> str:
        return str(self.step)

    def _size(self, start: Start) -> Node:
        size = start.model.expanded(start.model.read(self._rate))
        if start.model.dimensions.shape(size) != NUMBER or start.name in t.names(size):
            raise InputError(f"step: give one number or letter, which does not depend on {start.name}")
        return size

    def _described(self, start: Start) -> Phrase:
        return say("gradient descent with the step size #1", self._size(start))

    def _solved(self, start: Start) -> Stepped | Undecided:
        return steps.descent_step(start, self._size(start))

    def _result(self, start: Start, slopes: Form, bends: Form | None) -> Node:
        return steps.descended(start, self._size(start), slopes)


class BestStepInLetters(_FromAStart):
    names = ("best-step",)

    def _size(self, subject: MatrixFunction) -> Node:
        return t.Name(unused("eta alpha tau", {*subject.names}))

    def idea(self) -> Phrase:
        return say("Along the direction of the step, the value depends only on the step size. Where is it lowest?")

    def question(self, subject: MatrixFunction) -> Phrase:
        text = (
            "From a point #1 where the gradient is not 0, which step size #2 minimizes #3 along the negative gradient?"
        )
        return say(text, self._start(subject).point, self._size(subject), t.Name(subject.model.name))

    def expects(self, subject: MatrixFunction) -> Question:
        return formula_question(self._subject(subject), called="step( size)?|learning rate|value")

    def solve(self, subject: MatrixFunction) -> Result:
        return steps.best_step(self._start(subject), self._size(subject))

    def claims(self, subject: MatrixFunction, result: Stepped) -> Iterator[claims.Refutable]:
        start = self._start(subject)
        general = steps.best_step(Start(start.model, t.Name(start.name)), self._size(subject))
        if isinstance(general, Stepped):
            slopes = tree_of(start.derivative(1)[0])
            yield matrices.Gradient(start.model, start.name, slopes)
            yield matrices.BestStep(start.model, slopes, general.tree)
            yield from self._checks(start, result, general)

    def _result(self, start: Start, slopes: Form, bends: Form | None) -> Node:
        return steps.along_gradient(start, slopes, bends or start.derivative(2)[0])

    def _the_wrong_way(self, start: Start, result: Stepped) -> Node:
        return t.Negative(result.tree)
