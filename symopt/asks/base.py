"""What every ask provides. A new ask is a subclass in a module of this package, and is found by itself."""

from __future__ import annotations

import pkgutil
from abc import abstractmethod
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from typing import Annotated, Any, ClassVar, cast, final

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt

from symopt.asks.beliefs import Belief, Beliefs, Earlier
from symopt.asks.subjects import Subject
from symopt.caching import cached_property
from symopt.evidence import InputError, Phrase, Result, Undecided, say
from symopt.grading.answers import (
    Claim,
    Value,
)
from symopt.grading.diagnosis import GENERAL_MISTAKES
from symopt.grading.inputs import Input
from symopt.grading.keys import Key, MarkScheme, Mistake
from symopt.grading.questions import Question
from symopt.grading.units import authors_units
from symopt.notation.printer import to_latex, to_text
from symopt.notation.tree import Node
from symopt.reals.bounds.precision import FLOAT_BITS, precision
from symopt.reals.exact.implicit_numbers import has_closed_form
from symopt.second_opinion import claims as second_opinion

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


class Trap(Options):
    """A wrong answer that the author expects."""

    answer: Maths
    feedback: str = ""
    credit: Share | None = None


class FigureForm(Options):
    """The function's graph, unless it names an image."""

    description: str
    image: str | None = None
    window: list[Maths | list[Maths]] = []


class Ask(Options):
    """Where a method takes a subject or a result, a subclass narrows it to its own type."""

    names: ClassVar[tuple[str, ...]] = ()
    about_a: ClassVar[type[Subject]] = Subject
    is_graded: ClassVar[bool] = True
    is_given: ClassVar[bool] = False  # the key is the author's, and is not proved
    mistake_codes: ClassVar[tuple[str, ...]] = ()  # its own, which a sheet may give credit for

    ask: str
    id: Identifier | None = None
    marks: float = Field(default=1, ge=0)
    digits: StrictInt | None = Field(default=None, ge=1, le=30)
    text: str | None = None
    figure: FigureForm | None = None
    credit: dict[str, Share] = {}
    units: str | None = None
    traps: list[Trap] = []
    solution: str | None = None

    @property
    def credits(self) -> dict[str, float]:
        """By the code of a mistake or of a trap."""
        return self.credit | {trap_code(place): trap.credit or 0 for place, trap in enumerate(self.traps)}

    @property
    def input(self) -> Input:
        return Input.TEXT

    @abstractmethod
    def question(self, subject: Any) -> Phrase:
        """Also reads the options, so that a bad one is reported before any work starts."""

    def idea(self) -> Phrase:
        """The first hint. It is the same whatever the answer."""
        return say("What exactly is asked for, and which definition or rule leads to it?")

    def expects(self, subject: Any) -> Question:
        """What an answer is read by. It never sees the result."""
        raise NotImplementedError

    @final
    def as_set(self, question: Question, subject: Subject) -> Question:
        """With what the author says of any part. A hidden function's names for formulas are not the students'."""
        if self.units is not None:
            question = replace(question, units=authors_units(self.units))
        return replace(question, is_hidden=True, let=()) if subject.is_hidden else question

    def faults(self, subject: Any, key: Key) -> Iterable[str]:
        """What is allowed in its options, but cannot be what the author meant."""
        return ()

    @final
    def result(self, subject: Subject) -> Result:
        """The only way from a question to its answer, so that nothing is called proved without a second opinion."""
        with precision(FLOAT_BITS):  # whatever the caller or another thread has set
            found, claims = self.derived(subject)
        if not (objection := second_opinion.refutation(claims)):
            return found
        return Undecided(reason=say("a check refutes what symopt derived (#1): please report it", objection))

    def derived(self, subject: Any) -> tuple[Result, Iterable[second_opinion.Refutable]]:
        found = self.solve(subject)
        return found, () if isinstance(found, Undecided) else self.claims(subject, found)

    @abstractmethod
    def solve(self, subject: Any) -> Result: ...

    @abstractmethod
    def claims(self, subject: Any, result: Any) -> Iterable[second_opinion.Refutable]:
        """All that the result asserts, for the second opinion to attack."""

    def key(self, subject: Any, result: Any) -> Key:
        return self.new_key(subject, result, result.tree)

    def mistakes(self, subject: Any, result: Any) -> Iterable[Mistake]:
        """The answers that faulty methods lead to."""
        return ()

    def confirms(self, subject: Any, result: Any, said: Claim) -> bool:
        """Whether what an answer adds, such as "strictly", is proved."""
        return False

    def fault_of_form(self, subject: Any, result: Any, answer: Node) -> Phrase | None:
        """Why an answer earns nothing even if it has the right value."""
        return None

    def fields(self, result: Any) -> dict[str, Any]:
        """For JSON."""
        return written(result.tree)

    def gives(self) -> type[Belief] | None:
        """What later parts can follow from."""
        return None

    def belief(self, subject: Any, earlier: Earlier, beliefs: Beliefs) -> Belief:
        """What an answer to this part commits a student to, after those before it."""
        raise NotImplementedError

    def follows_from(self) -> tuple[type[Belief], ...]:
        return ()

    def follows_a_model(self, subject: Any) -> bool:
        """Whether it is asked again of the function that a student has taken a word problem to mean."""
        return False

    def may_be_guessed(self, beliefs: Beliefs) -> bool:
        """Whether following through from these beliefs may take no work on this function."""
        return beliefs.are_sketchy

    def follows(self, subject: Any, result: Any, beliefs: Beliefs) -> Iterable[Value]:
        """The answers that the beliefs lead to, where they leave the task as hard as it was."""
        return ()

    def new_key(self, subject: Subject, result: Result, value: Value, **more: Any) -> Key:
        """Decimals are accepted where the value has no closed form."""
        trees = [value] if isinstance(value, Node) else value.places.trees
        digits = self.digits or (None if all(map(has_closed_form, trees)) else DEFAULT_DIGITS)
        question = self.expects(subject)
        return replace(Key(question, value, question.where, digits, scheme=_Asked(self, subject, result)), **more)


@dataclass
class _Asked(MarkScheme):
    ask: Ask
    subject: Subject
    result: Result

    def fault_of_form(self, answer: Node) -> Phrase | None:
        return self.ask.fault_of_form(self.subject, self.result, answer)

    def confirms(self, claim: Claim) -> bool:
        return self.ask.confirms(self.subject, self.result, claim)

    def mistakes(self) -> Sequence[Mistake]:
        return self._mistakes

    @cached_property
    def _mistakes(self) -> list[Mistake]:
        distinct: dict[tuple[str, Value], Mistake] = {}
        for mistake in self.ask.mistakes(self.subject, self.result):
            distinct.setdefault((mistake.code, mistake.value), mistake)
        return list(distinct.values())


def trap_code(place: int) -> str:
    return f"trap-{place + 1}"


def exact_text(tree: Node) -> str | None:
    return to_text(tree) if has_closed_form(tree) else None


def written(tree: Node) -> dict[str, Any]:
    return {"exact": exact_text(tree), "latex": to_latex(tree)}


def in_words(word: str) -> dict[str, Any]:
    return {"exact": word, "latex": rf"\text{{{word}}}"}


@cache
def known_asks(about: type[Subject] | None = None) -> dict[str, type[Ask]]:
    """Those that can be asked about such a subject; by default, about one scalar function."""
    from symopt.asks.scalar.subject import ScalarFunction

    _import_asks()
    fitting = (kind for kind in _all_asks() if issubclass(about or ScalarFunction, kind.about_a))
    return {name: kind for kind in fitting for name in kind.names}


def ask_class(name: str, about: type[Subject]) -> type[Ask]:
    if name not in (known := known_asks(cast(Hashable, about))):
        raise InputError(
            f"{name} needs numbers for the sizes and the data. In letters, ask for {', '.join(sorted(known))}"
        )
    return known[name]


def _import_asks() -> None:
    package = import_module(__package__)
    for module in pkgutil.walk_packages(package.__path__, f"{__package__}."):
        import_module(module.name)


def _all_asks() -> list[type[Ask]]:
    kinds = Ask.__subclasses__()
    for kind in kinds:  # grows as it goes
        kinds += kind.__subclasses__()
    return kinds


def known_mistakes() -> list[str]:
    own = (code for ask in (*known_asks().values(), *_all_asks()) for code in ask.mistake_codes)
    return sorted({*own, *GENERAL_MISTAKES})
