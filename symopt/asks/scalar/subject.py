"""One scalar function as an exercise's subject, and reading the numbers and points in its options."""

from __future__ import annotations

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real

import sympy as sp
from sympy import Expr, Symbol

from symopt.arrays.data import number_tree
from symopt.asks.scalar.statement import remarks_on, statement_steps
from symopt.asks.subjects import Subject
from symopt.caching import cached_property
from symopt.evidence import InputError, Step, Unsettled
from symopt.grading.numbers import infinite
from symopt.grading.reading import values
from symopt.grading.reading.data_names import DataNames
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.indexed import TooLarge
from symopt.notation.letting import put_in, with_let
from symopt.notation.names import Definition, Vocabulary, canonical, vocabulary
from symopt.notation.printer import to_text
from symopt.notation.shapes import is_indexed
from symopt.notation.statement import Statement, read_as_author
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Where
from symopt.reals.definedness import is_defined
from symopt.reals.line.sets import Interval
from symopt.reals.problem import Point, Problem, check_constants


@dataclass(frozen=True, eq=False)
class ScalarFunction(Subject):
    @classmethod
    def of(cls, statement: Statement) -> ScalarFunction:
        """Refuses at once a function that exact methods cannot take."""
        subject = cls(statement)
        subject.underlying  # noqa: B018
        return subject

    @cached_property
    def problem(self) -> Problem:
        return Problem.of(self.statement)

    @cached_property
    def underlying(self) -> Problem:
        """The function; or, since an equation has no `problem`, its left side minus its right."""
        if not self.statement.is_equation:
            return self.problem
        return Problem.of(replace(self.statement, formula=t.difference(*t.children(self.statement.formula))))

    @cached_property
    def is_large(self) -> bool:
        """Whether it is too long to write out, and so has no `problem`."""
        try:
            self.underlying  # noqa: B018
        except TooLarge:
            return True
        return False

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple(x.name for x in self.underlying.variables)

    @property
    def where(self) -> Where:
        return self.underlying.where

    def steps(self) -> list[Step]:
        return statement_steps(self.statement, self.underlying)

    def remarks(self, typed: str) -> Iterable[str]:
        return remarks_on(typed, self.underlying)

    @cached_property
    def names(self) -> frozenset[str]:
        assumed = (name for tree in self.underlying.assumed for name in t.names(tree))
        return frozenset((*(x.name for x in self.underlying.variables + self.underlying.parameters), *assumed))

    @cached_property
    def data_names(self) -> DataNames | None:
        return DataNames(self.statement, self.names) if is_indexed(self.statement) else None

    @property
    def words(self) -> Vocabulary:
        return with_let(vocabulary(*self.names, *self.given, author=True), self.statement.let)

    def _read(self, text: str, words: Vocabulary) -> Node:
        return t.substitute(put_in(read_as_author(text, words), self.statement.let), self.given)

    def _tree(self, value: object) -> Node:
        if isinstance(value, str):
            return self._read(value, self.words)
        if isinstance(value, sp.Basic):
            value = from_sympy(value)
        return t.substitute(value, self.given) if isinstance(value, Node) else number_tree(value)

    def formula(self, text: str) -> Node:
        """In which the function's name stands for the function."""
        problem = self.problem
        own = Definition(problem.name, self.variables, problem.tree)
        words = replace(
            self.words, declared=self.words.declared | {problem.name}, definitions=(own, *self.words.definitions)
        )
        return self._read(text, words)

    def number(self, value: object, option: str, allowing: Iterable[str] = ()) -> Expr:
        try:
            tree = self._tree(value)
            if clash := t.names(tree) & set(self.variables) - set(allowing):
                raise InputError(f"it must be a number, and cannot hold the variable {min(clash)}")
            check_constants(tree)
            if t.names(tree) and t.names(tree).isdisjoint(allowing):
                self._require_value(tree)
            return to_sympy(tree)
        except InputError as error:
            raise error.within(option) from None

    def _require_value(self, tree: Node) -> None:
        """For all the values that the parameters may take."""
        try:
            if not is_defined(to_sympy(tree), self.underlying.signs):
                raise InputError(f"{to_text(tree)} has no real value")
        except Unsettled:
            raise InputError(f"{to_text(tree)} may have no value: say in `assume` what its letters can be") from None

    def point(self, value: object, option: str, allowing: Iterable[str] = (), spread: bool = False) -> Point:
        """With `spread`, one number serves for every coordinate."""
        count = len(self.variables)
        parts = self.coordinates(value, option)
        if len(parts) == 1 and (spread or (isinstance(value, Real) and value == 0)):
            parts *= count
        if len(parts) != count:
            wanted = "1 coordinate" if count == 1 else f"{count} coordinates"
            raise InputError(f"{option}: give {wanted}, for {', '.join(self.variables)}; there are {len(parts)}")
        return tuple(self.number(part, option, allowing) for part in parts)

    def coordinates(self, value: object, option: str) -> list[object]:
        if isinstance(value, str):
            try:
                tree = self._tree(value)
            except InputError as error:
                raise error.within(option) from None
            return [*(tree.items if isinstance(tree, t.Group) else values.items(tree, (",",)))]
        if isinstance(value, Iterable) and getattr(value, "ndim", 1) > 0:
            return list(value)
        return [value.item() if hasattr(value, "item") else value]

    def box(self, value: object, option: str) -> tuple[Interval, ...]:
        """`[a, b]`, or one such pair for each variable."""

        def entries(each: object) -> list[object]:
            each = each.items if isinstance(each, t.Group) else each
            return list(each) if isinstance(each, list | tuple) else []

        outer = entries(self._tree(value) if isinstance(value, str) else value)
        pairs = list(map(entries, outer)) if any(map(entries, outer)) else [outer]
        if len(pairs) != len(self.problem.variables) or any(len(pair) != 2 for pair in pairs):
            raise InputError(f"{option}: give the two ends of an interval for each variable, as in [-1, 1]")
        return tuple(Interval(self.number(low, option), self.number(high, option), True, True) for low, high in pairs)

    def ends(self, value: object, option: str) -> tuple[Expr, Expr]:
        """`[a, b]`, in either order. Each may be infinite."""
        pair = self._tree(value) if isinstance(value, str) else value
        pair = pair.items if isinstance(pair, t.Group) else pair
        if not isinstance(pair, list | tuple) or len(pair) != 2:
            raise InputError(f'{option}: give the two ends of an interval, as in [0, 1] or [0, "oo"]')
        low, high = (self.extended_number(end, option) for end in pair)
        return low, high

    def extended_number(self, value: object, option: str) -> Expr:
        """A number, oo or -oo."""
        if isinstance(value, float) and math.isinf(value):
            return sp.S(value)
        with suppress(InputError):
            if sign := infinite(self._tree(value)):
                return sign * sp.oo
        return self.number(value, option)

    def by(self, wrt: object, order: int | None) -> tuple[Symbol, ...]:
        """The variables to differentiate by, in turn."""
        problem = self.problem
        if wrt is None and len(problem.variables) > 1:
            raise InputError(
                f"say which variable with wrt, one of {', '.join(map(str, problem.variables))}; or ask for the gradient"
            )
        wrt = self.variables if wrt is None else wrt
        names = wrt if isinstance(wrt, list | tuple) else str(wrt).replace(",", " ").split()
        chosen = tuple(symbol(canonical(str(name))) for name in names)
        for x in chosen:
            if x not in problem.variables + problem.parameters:
                raise InputError(
                    f"wrt: {x} is not a variable of {to_text(problem.tree)}; "
                    f"use {' or '.join(map(str, problem.variables))}"
                )
        if len(chosen) != 1 and order not in (None, len(chosen)):
            raise InputError("order must match the number of variables in wrt: leave it out")
        if order is not None and not 1 <= order <= 40:
            raise InputError("order must be between 1 and 40")
        return chosen * (order or 1) if len(chosen) == 1 else chosen
