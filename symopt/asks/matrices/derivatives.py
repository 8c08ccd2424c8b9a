"""`derivative`, `gradient` and `hessian` of a function in letters."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, ClassVar

from pydantic import StrictInt

from symopt.algebra.matrices.forms import Form
from symopt.algebra.matrices.reading import form_of, letters_of
from symopt.algebra.matrices.writing import tree_of
from symopt.asks.base import Maths
from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.matrices.base import MatrixAsk, formula_question, new_question
from symopt.asks.matrices.believed_derivatives import Gradients, Hessians, belief_in, believed
from symopt.asks.matrices.subject import MatrixFunction
from symopt.calculus.matrices import differentiation, slips
from symopt.calculus.matrices.differentiation import By, MatrixDerivative, variable_of
from symopt.calculus.results import or_undecided
from symopt.evidence import InputError, Phrase, Result, Unsettled, listed, say
from symopt.grading.answers import Value
from symopt.grading.keys import Mistake
from symopt.grading.kinds.blocks import Blocks
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.matrices.dimensions import NUMBER
from symopt.notation.matrices.model import Model
from symopt.notation.matrices.properties import SYMMETRIC
from symopt.notation.names import Definition, canonical
from symopt.notation.tree import Node
from symopt.second_opinion import claims, matrices


class MatrixDerivatives(MatrixAsk):
    names: ClassVar[tuple[str, ...]] = ("gradient", "hessian")
    mistake_codes = tuple(dict.fromkeys(slip.code for slip in slips.SLIPS))
    wrt: str | list[str] | None = None
    at: Maths | None = None

    @property
    def _chosen(self) -> By:
        names = self.wrt if isinstance(self.wrt, list | tuple) else str(self.wrt or "").replace(",", " ").split()
        return tuple(canonical(str(name)) for name in names)

    @property
    def _order(self) -> int:
        return 1 if self.ask == "gradient" else 2

    def _entries(self, model: Model) -> list[By]:
        if unknown := [name for name in self._chosen if name not in model.letters]:
            raise InputError(f"wrt: the function has no letter {unknown[0]}; use {' or '.join(model.variables)}")
        entries = self._wanted(model, self._chosen or model.variables)
        if any(by[1:] and any(model.letters[name].is_matrix for name in by) for by in entries):
            raise InputError("a second derivative by a matrix has more than two indices: ask for the gradient")
        return entries

    def _wanted(self, model: Model, names: By) -> list[By]:
        if self.ask == "gradient":
            return [(name,) for name in names]
        return [(first, second) for first in names for second in names]

    def _columns(self, model: Model) -> int | None:
        return len(self._chosen or model.variables) if self.ask == "hessian" else None

    def _point(self, model: Model) -> Node | None:
        if self.at is None:
            return None
        if model.variables[1:]:
            raise InputError("at: give a point only to a function of one number, vector or matrix")
        point, (name,) = model.expanded(model.read(str(self.at))), model.variables
        point, shape = model.dimensions.shaped(point, model.letters[name])
        if shape not in (NUMBER, model.letters[name]) or t.names(point) - model.names - {*model.dimensions.shapes}:
            raise InputError(f"at: the point needs the shape of {name}, and letters that are in shapes")
        return point

    def idea(self) -> Phrase:
        if self._order > 1:
            return say("Find the first derivative, and differentiate that once more.")
        return say("Which pieces is the function built from? Each has a rule, and the chain rule joins them.")

    def question(self, subject: MatrixFunction) -> Phrase:
        model, entries = subject.model, self._entries(subject.model)
        if self.ask == "hessian" and entries[1:]:
            return say(
                "Find the Hessian $∇^{2}#1$, in the order #2.",
                model.label,
                listed([t.Name(y) for x, y in entries if x == y]),
            )
        labels = listed([differentiation.label(model, by, self._point(model)) for by in entries])
        are_numbers = all(model.letters[by[0]] == NUMBER for by in entries)
        several = "partial derivatives" if are_numbers else "gradients"
        what = several if entries[1:] else self.ask.replace("h", "H")
        asked = say("Find the #1 #2.", what, labels)
        for name in (by[0] for by in entries if model.letters[by[0]].is_matrix):
            asked = say("#1 The gradient in #2 has the shape of #2.", asked, t.Name(name))
            if model.has(name, SYMMETRIC):
                asked = say("#1 Differentiate as if the entries of #2 were independent.", asked, t.Name(name))
        return asked

    def expects(self, subject: MatrixFunction) -> Question:
        entries, order = self._entries(subject.model), self._order
        unknowns = tuple(by[0] for by in entries) if entries[1:] and order == 1 else ()
        called = f"{self.ask}( matrix)?|((first|second) )?(partial )?derivative"
        function = Definition(subject.model.name, subject.variables, subject.model.tree)
        told: dict[str, Any] = {"called": called, "order": order, "function": function}
        told["is_at_a_point"] = self.at is not None
        if entries[1:] and order == 2:
            kind = Blocks(model=subject.model, columns=math.isqrt(len(entries)))
            return new_question(subject, kind, **told)
        either_way = order == 1 or len({*entries[0]}) > 1
        return formula_question(subject, either_way=either_way, unknowns=unknowns, **told)

    def solve(self, subject: MatrixFunction) -> Result:
        model = subject.model
        return or_undecided(differentiation.derivatives)(
            model, self._entries(model), self._columns(model), self._point(model)
        )

    def claims(self, subject: MatrixFunction, result: MatrixDerivative) -> Iterator[claims.Refutable]:
        model, at = subject.model, self._point(subject.model)
        for by, tree in result.entries.items():
            general = tree if at is None else tree_of(differentiation.worked_derivative(model, by).form)
            yield matrices.Hessian(model, by[0], general, by[1]) if by[1:] else matrices.Gradient(model, by[0], general)
            if at is not None and model.dimensions.shape(at) == model.letters[model.variables[0]]:
                yield matrices.Same(model, t.substitute(general, {model.variables[0]: at}), tree)

    def _values(self, model: Model, each: Callable[[By], Form | None]) -> Iterator[Node]:
        """The answer that has these derivatives, or the right ones in place of None."""
        with suppress(Unsettled):
            entries, at = self._entries(model), self._point(model)
            if any(forms := list(map(each, entries))):
                whole = [
                    form or differentiation.worked_derivative(model, by).form
                    for by, form in zip(entries, forms, strict=True)
                ]
                trees = [tree_of(differentiation.at_point(model, form, at) if at else form) for form in whole]
                yield differentiation.gathered(trees, self._columns(model))

    def mistakes(self, subject: MatrixFunction, result: MatrixDerivative) -> Iterator[Mistake]:
        model = subject.model
        for by in self._entries(model):
            function = form_of(model.tree, letters_of(model, free=by))
            for code, found, what in slips.slipped(function, [variable_of(model, name) for name in by]):
                trees = self._values(model, {by: found}.get)
                yield from (Mistake(code, tree, what) for tree in trees if tree != result.tree)

    def gives(self) -> type[Belief] | None:
        if self.at is not None:
            return None
        return Gradients if self._order == 1 else Hessians

    def belief(self, subject: MatrixFunction, earlier: Earlier, beliefs: Beliefs) -> Belief:
        return belief_in(subject.model, self._entries(subject.model), earlier)

    def follows_from(self) -> tuple[type[Belief], ...]:
        return (Gradients, Hessians)[: self._order - (self.at is None)]

    def follows(self, subject: MatrixFunction, result: MatrixDerivative, beliefs: Beliefs) -> Iterable[Value]:
        return self._values(subject.model, lambda by: believed(subject.model, beliefs, by))


class OneDerivative(MatrixDerivatives):
    names = ("derivative",)
    order: StrictInt | None = None

    @property
    def _order(self) -> int:
        return self.order or len(self._chosen) or 1

    def _wanted(self, model: Model, names: By) -> list[By]:
        if names[1:] and not self._chosen:
            raise InputError(f"say which variable with wrt, one of {', '.join(names)}; or ask for the gradient")
        if self.order is not None and names[1:] and self.order != len(names):
            raise InputError("order must match the number of variables in wrt: leave it out")
        if self.order not in (None, 1, 2) or names[2:]:
            raise InputError("order: a function in letters has first and second derivatives")
        return [names if names[1:] else names * self._order]
