"""What every layer shares: steps of a derivation, the three outcomes, and errors by reader."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NoReturn

from symopt.pickling import Verbatim


@dataclass(frozen=True)
class Phrase(Verbatim):
    """A sentence that holds maths, printed only when somebody reads it.

    In the template, `$...$` encloses maths and `#1`, `#2`, ... stand for the arguments. A `str`
    argument is always plain text, so a user's words never become markup.
    """

    template: str
    arguments: tuple[object, ...] = ()


def say(template: str, *arguments: object) -> Phrase:
    return Phrase(template, arguments)


def maths(template: str, *arguments: object) -> Phrase:
    return Phrase(f"${template}$", arguments)


def listed(items: Sequence[object], last: str = " and ") -> Phrase:
    """`a, b and c`."""
    slots = [f"#{i + 1}" for i in range(len(items))]
    template = last.join(filter(None, [", ".join(slots[:-1]), *slots[-1:]]))
    return Phrase(template, tuple(items))


@dataclass(frozen=True)
class Chain(Verbatim):
    """A displayed line `a = b = c`. With `identity`, the members are equal as expressions."""

    members: tuple[object, ...]
    sign: str = "="
    identity: bool = True
    label: str = ""  # by which later steps call it, such as (1)


def chain(*members: object) -> Chain:
    return Chain(members)


def equation(left: object, right: object, sign: str = "=") -> Chain:
    """A displayed relation that holds only at some points."""
    return Chain((left, right), sign, identity=False)


@dataclass(frozen=True)
class Move(Verbatim):
    """A line of working, and the named move that leads to it. The note says what was done, if that is not plain."""

    rule: str
    line: object
    note: Phrase | None = None


@dataclass(frozen=True)
class Working(Verbatim):
    """Lines one below the other: equal expressions if the sign is `=`, and otherwise statements that follow."""

    start: object
    moves: tuple[Move, ...]
    sign: str = ""


@dataclass(frozen=True)
class Table(Verbatim):
    header: tuple[object, ...]
    rows: tuple[tuple[object, ...], ...]


@dataclass(frozen=True)
class Step:
    rule: str
    text: Phrase
    shown: tuple[Chain | Working | Table, ...] = ()
    substeps: tuple[Step, ...] = ()
    finding: Phrase | None = None  # what it and the steps that lead to it establish, as a later part cites that

    def establishing(self, finding: Phrase) -> Step:
        return replace(self, finding=finding)


def step(rule: str, text: Phrase | str, *shown: Chain | Working | Table, substeps: tuple[Step, ...] = ()) -> Step:
    return Step(rule, Phrase(text) if isinstance(text, str) else text, shown, substeps)


@dataclass(frozen=True, kw_only=True)
class Result(Verbatim):
    """An answer together with the steps that establish it."""

    steps: tuple[Step, ...] = field(default=(), repr=False)

    def __bool__(self) -> NoReturn:
        raise TypeError("a result is neither true nor false: look at its type and its fields")

    @property
    def answer(self) -> Phrase:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Proved(Result):
    claim: Phrase

    @property
    def answer(self) -> Phrase:
        return self.claim


@dataclass(frozen=True, kw_only=True)
class Refuted(Result):
    witness: Phrase

    @property
    def answer(self) -> Phrase:
        return self.witness


@dataclass(frozen=True, kw_only=True)
class Undecided(Result):
    """No claim is made. The steps hold what was established before the work stopped."""

    reason: Phrase

    @property
    def answer(self) -> Phrase:
        return say("Undecided: #1.", self.reason)


class Unsettled(Exception):
    """A method cannot establish its claim. Whoever has no other method returns `Undecided`."""

    def __init__(self, template: str, *arguments: object) -> None:
        super().__init__(template)
        self.reason = Phrase(template, arguments)


def harmless(text: str) -> str:
    """Control characters would let a user's text move the cursor or recolour the screen."""
    return "".join(c if c.isprintable() or c == "\n" else _escaped(c) for c in text)


def _escaped(character: str) -> str:
    return " " if character.isspace() else repr(character)[1:-1]


class InputError(ValueError):
    """An author's or a caller's mistake. The message names the place and the cure."""

    keys: tuple[str | int, ...] = ()  # that lead to the value at fault, in a sheet's table
    line: int | None = None  # of the sheet's text, from 1

    def at(self, *keys: str | int) -> InputError:
        """Puts these before its keys. A message about an option starts with that option's name."""
        self.keys = (*keys, *(self.keys or str(self).replace(":", " ").split()[:1]))
        return self

    def within(self, place: str) -> InputError:
        return InputError(f"{place}: {self}").at(place, *self.at().keys)


class CannotBeAsked(InputError):
    """A question that its function does not allow. The cure is for the author: a student sees only the cause."""

    def __init__(self, cause: str, cure: str = "") -> None:
        self.cause = cause
        super().__init__(cause + cure)


class NoDerivative(CannotBeAsked):
    """It is proved not to exist, at an interior point of the domain."""


class Unreadable(InputError):
    """Text that is not maths as we read it."""

    def __init__(self, problem: str, text: str = "", position: int | None = None) -> None:
        self.problem, self.text, self.position = problem, text, position
        super().__init__(problem + self._pointer())

    def _pointer(self) -> str:
        if self.position is None:
            return ""
        before, after = self.text[: self.position], self.text[self.position :]
        before = before if len(before) <= 30 else "..." + before[-30:]
        after = after if len(after) <= 30 else after[:30] + "..."
        excerpt = "".join(c if c.isprintable() else " " for c in f"{before} >>> {after}")
        return f" (at character {self.position + 1}: {excerpt.strip()})"


class PastLimit(Unreadable):
    """Text that is too long, too deep or holds too large a number."""


class UnknownLatex(Unreadable):
    """A LaTeX command outside our grammar, for which another reader may propose a reading."""
