"""Whether a wrong answer is what the student's own earlier ones lead to."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache

from symopt.asks.beliefs import Beliefs, Earlier
from symopt.asks.scalar.believed_models import OwnModel, as_modelled
from symopt.asks.scalar.subject import ScalarFunction
from symopt.course.service.examiner import Examiner, examiner_of
from symopt.course.sheets.sheet import Exercise
from symopt.course.sheets.variants import Variant
from symopt.evidence import InputError, Unsettled
from symopt.grading import marking
from symopt.grading.answers import NONE, CaseTable, Places, Value
from symopt.grading.marking import Mark, Verdict, for_review
from symopt.grading.reading.readings import Readings
from symopt.notation.prose import plain
from symopt.reals.bounds.balls import Uncertain, Undefined

MOST_READINGS = 6  # of one earlier answer
History = tuple[tuple[str, Earlier], ...]


@dataclass(frozen=True)
class Answered:
    part: str
    mark: Mark
    readings: Readings | None

    @property
    def is_settled(self) -> bool:
        return self.mark.score is not None

    @property
    def is_unknown(self) -> bool:
        """It waits for a person, and nothing says what it will turn out to mean."""
        return not self.is_settled and (self.mark.is_text_lost or not self.values)

    @property
    def values(self) -> list[Value]:
        readings = [self.readings.first, *self.readings.others] if self.readings else []
        return [each.value for each in readings if each.value is not None][:MOST_READINGS]

    @property
    def as_marked(self) -> Earlier:
        if self.mark.verdict is Verdict.CORRECT or self.readings is None:
            return Earlier(is_right=self.mark.verdict is Verdict.CORRECT)
        is_explained = self.mark.verdict is Verdict.FOLLOW_THROUGH or bool(self.mark.mistakes)
        return Earlier(self.readings.first.value, is_explained=is_explained)


def followed(exercise: Exercise, variant: Variant, answer: Answered, before: list[Answered]) -> Mark:
    ask, wrong = exercise.parts[answer.part], answer.mark
    is_modelled = exercise.form.hide and ask.follows_a_model(exercise.subject(variant))
    sources = (*ask.follows_from(), OwnModel) if is_modelled else ask.follows_from()
    used = [each for each in before if exercise.parts[each.part].gives() in sources]
    if wrong.verdict is not Verdict.INCORRECT or all(each.mark.verdict is Verdict.CORRECT for each in used):
        return wrong
    if "unevaluated" in wrong.mistakes:
        return wrong
    waiting = ", ".join(each.part for each in used if not each.is_settled)
    waits = for_review(f"it is not the key, but may follow from {waiting}, which needs a person", wrong.read_as)
    if any(each.is_unknown for each in used):
        return waits
    try:
        found = _given(exercise, variant, answer, tuple((e.part, e.as_marked) for e in used if e.is_settled))
        if found is not wrong:
            return waits if waiting else found
        for history in _other_histories(used):
            with suppress(Unsettled, Uncertain):
                if _given(exercise, variant, answer, history) is not wrong:
                    reason = "it is not the key, but follows from another reading of the student's earlier answer"
                    return waits if waiting else for_review(reason, wrong.read_as)
    except Unsettled as error:
        reason = f"it is not the key, but may follow from the student's earlier answer: {plain(error.reason)}"
        return for_review(reason, wrong.read_as)
    except Uncertain:
        return for_review(
            "it is not the key, and what the earlier answer leads to could not be computed", wrong.read_as
        )
    except Exception as error:  # our own bug must never become a zero
        return replace(marking.for_bug(error), read_as=wrong.read_as)
    return wrong


def _other_histories(used: list[Answered]) -> Iterator[History]:
    """One earlier answer at a time in each of its other readings."""
    for changed in (each for each in used if each.mark.verdict is not Verdict.CORRECT):
        for value in changed.values[1:] if changed.is_settled else changed.values:
            yield tuple(
                (each.part, Earlier(value, is_explained=True) if each is changed else each.as_marked)
                for each in used
                if each.is_settled or each is changed
            )


def _given(exercise: Exercise, variant: Variant, answer: Answered, history: History) -> Mark:
    key = examiner_of(exercise, answer.part, variant).key
    assert key is not None and answer.readings is not None
    mistaken = [earlier.wrong for _, earlier in history if earlier.wrong is not None]
    if (key.cases and mistaken) or any(isinstance(each, CaseTable) for each in mistaken):
        raise Unsettled("what that leads to is not worked out case by case")
    if key.cases:
        return answer.mark
    try:
        beliefs = _beliefs(exercise, variant, history)
        consequences = _consequences(exercise, answer.part, variant, beliefs)
    except (InputError, Undefined):  # the earlier answer leads nowhere
        return answer.mark
    found = marking.followed_through(answer.mark, answer.readings, key, consequences)
    if found.verdict is Verdict.FOLLOW_THROUGH and exercise.parts[answer.part].may_be_guessed(beliefs):
        reason = "it follows from the student's earlier answer, but that may be a guess and no attempt at this function"
        return for_review(reason, found.read_as)
    return found


@lru_cache(maxsize=4096)
def _beliefs(exercise: Exercise, variant: Variant, history: History) -> Beliefs:
    if not history:
        return Beliefs()
    part, earlier = history[-1]
    before = _beliefs(exercise, variant, history[:-1])
    return before.adding(exercise.parts[part].belief(exercise.subject(variant), earlier, before))


@lru_cache(maxsize=4096)
def _consequences(exercise: Exercise, part: str, variant: Variant, beliefs: Beliefs) -> tuple[Value, ...]:
    examiner = examiner_of(exercise, part, variant)
    return (*examiner.ask.follows(examiner.subject, examiner.result, beliefs), *_of_own_model(examiner, beliefs))


def _of_own_model(true: Examiner, beliefs: Beliefs) -> Iterator[Value]:
    """The same question, asked of the student's function. That there is nothing to find earns nothing."""
    model = beliefs.latest(OwnModel)
    if model is None or not isinstance(true.subject, ScalarFunction):
        return
    for subject in as_modelled(true.subject, model):
        with suppress(InputError):
            key = Examiner(true.ask, subject, true.name).key
            if key is None or key.cases:
                raise Unsettled("this part could not be worked for the student's own model")
            if key.value not in (NONE, Places()):
                yield key.value
