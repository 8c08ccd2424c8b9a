"""Hints as a ladder: the idea, the first move, and each later one with what the moves before it gave."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symopt.evidence import Chain, Move, Phrase, Step, Table, Working, chain, equation, say, step
from symopt.notation.prose import pieces
from symopt.notation.tree import UNEVALUATED
from symopt.render.advice import REMARKS, RESTATEMENTS, advice, general_advice
from symopt.render.document import Passage, Piece, passage
from symopt.render.spoilers import Secret

Hint = tuple[Passage, ...]
Shown = Chain | Working | Table
HINT = "hint"  # the rule of a passage in a printed ladder
BLANK = "?"
REACHED = say("So far:")


@dataclass(frozen=True)
class _Rung:
    """What to do, and what comes of it. Either may be missing."""

    task: Step | None
    outcome: Step | None = None


def ladder(own: Secret, idea: Phrase | None = None, others: Sequence[Secret] = ()) -> tuple[Hint, ...]:
    """No hint tells the answer, or that of any of the other questions."""
    hints = [[step("hint.idea", idea)]] if idea and not own.is_told_by(idea) else []
    reached: list[Step] = []
    for rung in _Climb(own, others).rungs():
        is_repeat = bool(hints) and not reached and rung.task == hints[-1][-1]
        if rung.task and not is_repeat:
            hints.append([*reached, rung.task])
            reached = []
        if rung.outcome:
            reached.append(rung.outcome)
    return tuple(tuple(map(passage, each)) for each in hints)


def numbered(hints: Sequence[Hint]) -> tuple[Passage, ...]:
    return tuple(
        replace(each, rule=HINT)
        for number, (first, *rest) in enumerate(hints, 1)
        for each in (replace(first, text=(Piece(f"Hint {number}. "), *first.text)), *rest)
    )


@dataclass(frozen=True)
class _Climb:
    own: Secret
    others: Sequence[Secret]

    def rungs(self) -> Iterator[_Rung]:
        """Work that is the whole of another part has its hints there."""
        steps = [each for each in self.own.result.steps if each.rule not in REMARKS]
        for other in sorted(self.others, key=lambda each: -len(each.result.steps)):
            work = other.result.steps
            is_needed = work and other.question and all(each in steps[:-1] for each in work)
            if is_needed and (task := self._advised("hint.part", say("First do this part: #1", other.question))):
                steps = [each for each in steps if each not in work]
                yield _Rung(task)
        for place, each in enumerate(steps, 1):
            yield from self._of_displays(each) if each.shown else [self._of_sentence(each, place == len(steps))]

    def _safe(self, candidate: Step) -> Step | None:
        if self.own.is_hidden:
            return None
        return None if any(each.is_told_by(candidate) for each in (self.own, *self.others)) else candidate

    def _advised(self, rule: str, text: Phrase | None) -> Step | None:
        """Fixed advice tells nothing about another question."""
        return step(rule, text) if text and not self.own.is_told_by(text) else None

    def _of_sentence(self, own: Step, is_last: bool) -> _Rung:
        """The last one draws the conclusion, in whatever words."""
        sentence = None if is_last else self._safe(replace(own, substeps=()))
        if task := self._advised(own.rule, advice(own.rule)):
            return _Rung(task, sentence)
        return _Rung(sentence or self._advised(own.rule, general_advice(own.rule)))

    def _of_displays(self, own: Step) -> Iterator[_Rung]:
        task = (
            self._advised(own.rule, advice(own.rule))
            or next(filter(self._safe, _as_tasks(own)), None)
            or self._advised(own.rule, general_advice(own.rule))
        )
        first, *others = own.shown
        if isinstance(first, Working) and not others:
            yield from self._of_working(first, None if own.rule in RESTATEMENTS else task)
        elif isinstance(first, Table) and not self._reached(*own.shown):
            yield _Rung(task and (self._safe(replace(task, shown=(_unfilled(first),))) or task))
        else:
            yield _Rung(task, self._reached(*map(_gist, own.shown)))

    def _of_working(self, working: Working, task: Step | None) -> Iterator[_Rung]:
        """Of the lines before a move, only the latest is shown."""
        line: Step | None = None
        if task and not working.sign:
            task = self._safe(replace(task, shown=(chain(working.start),))) or task
        yield _Rung(task)
        for move in working.moves:
            if (own := self._of_move(move)) is not None:
                yield _Rung(None, line)
                yield _Rung(own)
            line = self._reached(chain(working.start, move.line) if working.sign else chain(move.line))
        yield _Rung(None, line)

    def _of_move(self, move: Move) -> Step | None:
        noted = self._safe(step(move.rule, say("Next: #1.", move.note))) if move.note else None
        return self._advised(move.rule, advice(move.rule)) or noted

    def _reached(self, *shown: Shown) -> Step | None:
        return self._safe(step("hint.reached", REACHED, *shown))


def _as_tasks(own: Step) -> Iterator[Step]:
    """The lead-in with a blank for each thing that it finds, or else as a sentence of its own."""
    is_maths, last = pieces(own.text, latex=False)[-1]
    if is_maths or not last.endswith((":", ".")):
        return
    labels = list(map(_label, own.shown))
    if all(isinstance(each, (Phrase, *UNEVALUATED)) for each in labels):
        yield step(own.rule, own.text, *(equation(each, BLANK) for each in labels))
    yield step(own.rule, _ended(own.text))


def _label(shown: Shown) -> object:
    if isinstance(shown, Working):
        return shown.start if shown.sign else None
    return shown.members[0] if isinstance(shown, Chain) and shown.sign == "=" and not shown.label else None


def _ended(text: Phrase) -> Phrase:
    if text.template.endswith(":"):
        return replace(text, template=text.template[:-1] + ".")
    slots = (n for n, each in enumerate(text.arguments) if text.template.endswith(f"#{n + 1}"))
    if (n := next(slots, None)) is not None and isinstance(last := text.arguments[n], Phrase):
        return replace(text, arguments=(*text.arguments[:n], _ended(last), *text.arguments[n + 1 :]))
    return text


def _gist(shown: Shown) -> Shown:
    """Where it starts, and where it ends."""
    if isinstance(shown, Working):
        last = shown.moves[-1].line if shown.moves else shown.start
        return chain(shown.start, last) if shown.sign else chain(last)
    if isinstance(shown, Chain) and shown.identity:
        return replace(shown, members=(shown.members[0], shown.members[-1]))
    return shown


def _unfilled(table: Table) -> Table:
    return Table(table.header, tuple((first, *(BLANK for _ in rest)) for first, *rest in table.rows))
