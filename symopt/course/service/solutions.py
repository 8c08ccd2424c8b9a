"""What a worker does with a question: wording it and solving it, as plain data."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from symopt.arrays.data import number_tree
from symopt.asks import hiding
from symopt.asks.base import Ask
from symopt.asks.cases.result import ByCases
from symopt.asks.subjects import Subject
from symopt.course.service import authored
from symopt.course.service.examiner import examiner_of
from symopt.course.sheets.sheet import Exercise
from symopt.course.sheets.variants import Variant
from symopt.evidence import InputError, Phrase, Undecided
from symopt.grading.inputs import Input
from symopt.notation import tree as t
from symopt.notation.authors_notation import Notation
from symopt.notation.prose import plain
from symopt.render import terminal
from symopt.render.authored.prose import Wording, authors_text
from symopt.render.document import Part, Passage, Piece, Style, Text, continued, paragraph, passage, text_of
from symopt.render.hints import Hint
from symopt.render.spoilers import Secret


@dataclass(frozen=True)
class Solution:
    part: Part
    fields: dict[str, Any]  # for JSON
    digits: int | None = None  # that an answer needs, if it may be rounded
    faults: tuple[str, ...] = ()  # of the question, which can be asked all the same

    @property
    def unanswered(self) -> Part:
        return replace(self.part, passages=(), answer=(), is_undecided=False, figure=None)


def worded(text: str | None, variant: Variant) -> Wording:
    return authors_text(text, {name: number_tree(value) for name, value in variant}) if text else Wording((), ())


def statement(exercise: Exercise, variant: Variant) -> tuple[Passage, ...]:
    subject = exercise.subject(variant)
    steps = hiding.stated(subject) if subject.is_hidden else subject.steps()
    return (*worded(exercise.form.text, variant).passages, *map(passage, steps))


def question(exercise: Exercise, part: str, variant: Variant, digits: int | None = None) -> Part:
    ask = exercise.parts[part]
    asked = worded(ask.text, variant).passages or paragraph(_derived(ask, exercise.subject(variant)))
    if ask.units:
        asked = continued(asked, " Give the answer in ")
        asked = (*asked[:-1], Passage((*asked[-1].text, *_units(ask.units), Piece("."))))
    if digits:
        asked = continued(asked, f" Give it exactly, or to at least {digits} significant figures.")
    options = authored.options_of(ask, variant)
    if options and ask.text:
        asked = continued(asked, f" {plain(ask.question(exercise.subject(variant)))}")
    return Part(part, asked, ask.marks if ask.is_graded else None, input=ask.input, options=options)


def _units(typed: str) -> Text:
    words = re.sub(r"\\(?:text|mathrm)|[\\{}]", "", typed).replace("$", "dollars").replace("²", "^2").replace("³", "^3")
    pieces = filter(None, re.split(r"(\^-?\d)", words))
    return tuple(Piece(each, f"{{}}^{{{each[1:]}}}" if re.fullmatch(r"\^-?\d", each) else None) for each in pieces)


def _derived(ask: Ask, subject: Subject) -> Phrase:
    asked = ask.question(subject)
    return hiding.veiled(asked, subject) if subject.is_hidden else asked


def _opening(exercise: Exercise, part: str, variant: Variant) -> tuple[Passage, ...]:
    """The author's own solution. That of the exercise, and a hidden function, come with the first part."""
    own, subject = worded(exercise.parts[part].solution, variant).passages, exercise.subject(variant)
    if part != next(iter(exercise.parts)):
        return own
    revealed = map(passage, subject.steps() if subject.is_hidden else ())
    return (*worded(exercise.form.solution, variant).passages, *own, *revealed)


def solution(exercise: Exercise, part: str, variant: Variant, with_steps: bool, figures: str | None) -> Solution:
    examiner = examiner_of(exercise, part, variant)
    ask, digits = examiner.ask, examiner.key.digits if examiner.key else None
    result = examiner.outcome if isinstance(examiner.outcome, Undecided) else examiner.result
    notation = Notation(result.problem.tree if hasattr(result, "problem") else t.ZERO)
    passages = tuple(passage(notation.throughout(each)) for each in result.steps) if with_steps else ()
    passages = (*_opening(exercise, part, variant), *passages) if with_steps else ()
    answer = notation.throughout(result.answer)
    shown = replace(question(exercise, part, variant, digits), passages=passages, answer=text_of(answer))
    if isinstance(result, Undecided):
        known = [plain(step.text) for step in result.steps]
        fields = {"status": "undecided", "reason": plain(result.reason), "known": known}
        return Solution(replace(shown, is_undecided=True), fields)
    if ask.input is Input.ESSAY:
        return _with_rubric(shown, authored.rubric_of(ask, variant), with_steps)
    if ask.units:
        shown = replace(shown, answer=(*shown.answer, Piece(" (asked for in "), *_units(ask.units), Piece(")")))
    if ask.is_given:
        shown = replace(shown, answer=(*shown.answer, Piece(" (given by the author, not proved)")))
    if figures:
        from symopt.render.pictures.base import figure_for

        shown = replace(shown, figure=figure_for(result, figures))
    own = result.fields(ask) if isinstance(result, ByCases) else ask.fields(result)
    own |= {"units": ask.units} if ask.units else {}
    return Solution(shown, {"status": "proved", **own, "answer": plain(answer)}, digits, tuple(examiner.faults()))


def without_rubric(solved: Part, rubric: tuple[Passage, ...]) -> Part:
    """A manual part's solution ends with its rubric, under a heading."""
    return replace(solved, passages=solved.passages[: -len(rubric) - 1]) if rubric else solved


def _with_rubric(shown: Part, rubric: tuple[Passage, ...], with_steps: bool) -> Solution:
    if rubric and with_steps:
        heading = Passage((Piece("Rubric", styles=(Style.STRONG,)),))
        shown = replace(shown, passages=(*shown.passages, heading, *rubric), answer=())
    text = "\n".join(terminal.passages(rubric))
    return Solution(shown, {"status": "manual", "source": "author", "rubric": text})


def hints(exercise: Exercise, part: str, variant: Variant) -> tuple[Hint, ...]:
    """None gives away the key of another part either, so those are solved too."""
    own, others = examiner_of(exercise, part, variant), list[Secret]()
    for other in (examiner_of(exercise, each, variant) for each in exercise.graded if each != part):
        with suppress(InputError):  # it is reported where that part is asked
            others += [other.secret] if other.key else []
    return own.hints(others)


def unsolved(exercise: Exercise, part: str, variant: Variant, reason: str) -> Solution:
    shown = replace(question(exercise, part, variant), answer=(Piece(f"Undecided: {reason}."),), is_undecided=True)
    return Solution(shown, {"status": "undecided", "reason": reason})
