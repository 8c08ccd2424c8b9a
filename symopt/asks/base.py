"""What every ask provides. A new ask is a subclass in a module of this package, and is found by itself."""

from __future__ import annotations

import pkgutil
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from importlib import import_module
from typing import Annotated, Any, ClassVar, final

from pydantic import BaseModel, ConfigDict, Field, StrictFloat, StrictInt
from sympy import Expr

from symopt.asks.scalar.subject import Setting
from symopt.asks.terms import CALCULUS
from symopt.evidence import Phrase, Result, Undecided, say
from symopt.grading.answers import (
    Claim,
    Value,
)
from symopt.grading.diagnosis import GENERAL_MISTAKES
from symopt.grading.keys import Examiner, Key, Mistake
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.kinds.points import PointsAnswer
from symopt.grading.questions import Question
from symopt.notation.names import Definition
from symopt.notation.printer import to_latex, to_text
from symopt.notation.tree import Node
from symopt.reals.bounds.precision import FLOAT_BITS, precision
from symopt.reals.domains import requirements
from symopt.reals.exact.implicit_numbers import has_closed_form
from symopt.reals.problem import Point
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


@dataclass(frozen=True)
class Earlier:
    """An answer to an earlier part."""

    wrong: Value | None = None  # its value, if it has one and is not right
    is_right: bool = False
    is_explained: bool = False  # by a known mistake, or by the student's own earlier answers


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
    has_attempted: bool = False  # some answer shows that the student has worked on this function
    is_unrelated: bool = False  # the slopes are no attempt at this function
    is_sketchy: bool = False  # a derivative may be no attempt at it
    is_stationary_guessed: bool = False

    def updated(self, **changes: Any) -> Beliefs:
        return replace(self, **changes)


class Ask(Options):
    names: ClassVar[tuple[str, ...]] = ()
    is_graded: ClassVar[bool] = True
    is_given: ClassVar[bool] = False  # the key is the author's, and is not proved
    mistake_codes: ClassVar[tuple[str, ...]] = ()  # its own, which a sheet may give credit for

    ask: str
    id: Identifier | None = None
    marks: float = Field(default=1, ge=0)
    digits: StrictInt | None = Field(default=None, ge=1, le=30)
    text: str | None = None
    credit: dict[str, Share] = {}

    def question(self, setting: Setting) -> Phrase:
        """Also reads the options, so that a bad one is reported before any work starts."""
        raise NotImplementedError

    def expects(self, setting: Setting) -> Question:
        """What an answer is read by. It never sees the result."""
        raise NotImplementedError

    @final
    def result(self, setting: Setting) -> Result:
        """The only way from a question to its answer, so that nothing is called proved without a second opinion."""
        with precision(FLOAT_BITS):  # whatever the caller or another thread has set
            found = self.solve(setting)
        if isinstance(found, Undecided) or not (objection := second_opinion.refutation(self.claims(setting, found))):
            return found
        return Undecided(reason=say("a check refutes what symopt derived (#1): please report it", objection))

    @abstractmethod
    def solve(self, setting: Setting) -> Result: ...

    @abstractmethod
    def claims(self, setting: Setting, result: Any) -> Iterable[second_opinion.Claim]:
        """All that the result asserts, for the second opinion to attack."""

    def key(self, setting: Setting, result: Any) -> Key:
        raise NotImplementedError

    def mistakes(self, setting: Setting, result: Any) -> Iterable[Mistake]:
        """The answers that faulty methods lead to."""
        return ()

    def confirms(self, setting: Setting, result: Any, said: Claim) -> bool:
        """Whether what an answer adds, such as "strictly", is proved."""
        return False

    def fault_of_form(self, setting: Setting, result: Any, answer: Node) -> Phrase | None:
        """Why an answer earns nothing even if it has the right value."""
        return None

    def fields(self, result: Any) -> dict[str, Any]:
        """For JSON."""
        return written(result.tree)

    def gives(self) -> str | None:
        """What later parts can build on, such as "slopes"."""
        return None

    def builds_on(self) -> tuple[str, ...]:
        """What earlier parts may give that this one follows from."""
        return ()

    def remember(self, setting: Setting, beliefs: Beliefs, earlier: Earlier) -> Beliefs:
        return beliefs

    def may_be_guessed(self, beliefs: Beliefs) -> bool:
        """Whether following through from these beliefs may take no work on this function."""
        return beliefs.is_sketchy

    def follows(self, setting: Setting, result: Any, beliefs: Beliefs) -> Iterable[Value]:
        """The answers that the beliefs lead to, where they leave the task as hard as it was."""
        return ()

    def new_key(self, setting: Setting, result: Result, value: Value, **more: Any) -> Key:
        """Decimals are accepted where the value has no closed form."""
        trees = [value] if isinstance(value, Node) else value.places.trees
        digits = self.digits or (None if all(map(has_closed_form, trees)) else DEFAULT_DIGITS)
        question = self.expects(setting)
        return replace(Key(question, value, question.where, digits, examiner=_Asked(self, setting, result)), **more)


@dataclass
class _Asked(Examiner):
    ask: Ask
    setting: Setting
    result: Result

    def fault_of_form(self, answer: Node) -> Phrase | None:
        return self.ask.fault_of_form(self.setting, self.result, answer)

    def confirms(self, claim: Claim) -> bool:
        return self.ask.confirms(self.setting, self.result, claim)

    def mistakes(self) -> Sequence[Mistake]:
        return self._mistakes

    @cached_property
    def _mistakes(self) -> list[Mistake]:
        distinct: dict[tuple[str, Value], Mistake] = {}
        for mistake in self.ask.mistakes(self.setting, self.result):
            distinct.setdefault((mistake.code, mistake.value), mistake)
        return list(distinct.values())


def new_question(setting: Setting, kind: AnswerKind, **more: Any) -> Question:
    variables = tuple(x.name for x in setting.problem.variables)
    return replace(Question(kind, CALCULUS, variables, setting.names, setting.problem.where_parameters), **more)


def about_function(setting: Setting, kind: AnswerKind, **more: Any) -> Question:
    """For an answer that may use the function, or give its values beside its points."""
    problem, question = setting.problem, new_question(setting, kind, **more)
    edges = (*problem.relations, *requirements(problem.tree))
    return replace(question, function=Definition(problem.name, question.variables, problem.tree), edges=edges)


def about_points(setting: Setting, called: str) -> Question:
    return about_function(setting, PointsAnswer(len(setting.problem.variables)), called=called)


def exact_text(tree: Node) -> str | None:
    return to_text(tree) if has_closed_form(tree) else None


def written(tree: Node) -> dict[str, Any]:
    return {"exact": exact_text(tree), "latex": to_latex(tree)}


def in_words(word: str) -> dict[str, Any]:
    return {"exact": word, "latex": rf"\text{{{word}}}"}


@cache
def known_asks() -> dict[str, type[Ask]]:
    package = import_module(__package__)
    for module in pkgutil.walk_packages(package.__path__, f"{__package__}."):
        import_module(module.name)
    kinds = Ask.__subclasses__()
    for kind in kinds:  # grows as it goes
        kinds += kind.__subclasses__()
    return {name: kind for kind in kinds for name in kind.names}


def known_mistakes() -> list[str]:
    own = (code for ask in known_asks().values() for code in ask.mistake_codes)
    return sorted({*own, *GENERAL_MISTAKES})
