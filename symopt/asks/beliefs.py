"""What a student's earlier answers commit them to. Each ask says which beliefs it gives, and which it follows from."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

from symopt.grading.answers import Value


@dataclass(frozen=True)
class Earlier:
    """An answer to an earlier part."""

    wrong: Value | None = None  # its value, if it has one and is not right
    is_right: bool = False
    is_explained: bool = False  # by a known mistake, or by the student's own earlier answers


@dataclass(frozen=True, kw_only=True)
class Belief:
    """One answer. A subclass holds what was wrong in it, in the form that later parts need."""

    shows_work: bool = False  # on this exercise
    is_sketchy: bool = False  # it may be no attempt at this exercise


B = TypeVar("B", bound=Belief)


@dataclass(frozen=True)
class Beliefs:
    held: tuple[Belief, ...] = ()  # in the order of the parts

    def adding(self, belief: Belief) -> Beliefs:
        return Beliefs((*self.held, belief))

    def every(self, kind: type[B]) -> list[B]:
        return [each for each in self.held if isinstance(each, kind)]

    def latest(self, kind: type[B]) -> B | None:
        return next(reversed(self.every(kind)), None)

    @property
    def show_work(self) -> bool:
        return any(each.shows_work for each in self.held)

    @property
    def are_sketchy(self) -> bool:
        """Whether one may be a guess, with no work shown before it."""
        first = next((each for each in self.held if each.shows_work or each.is_sketchy), None)
        return first is not None and first.is_sketchy
