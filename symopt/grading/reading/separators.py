"""Commas that people leave out between equations, as in `x=1 y=2`."""

from __future__ import annotations

import re

from symopt.evidence import Unreadable
from symopt.grading.questions import Question
from symopt.grading.reading import values
from symopt.notation import tree as t
from symopt.notation.names import Vocabulary
from symopt.notation.reader import read
from symopt.notation.spelling import SIGNS
from symopt.notation.tree import Node

MOST_EQUATIONS = 12
LONGEST_LABEL = 50
_EQUALS = re.compile(r"(?<![<>!=:~/])=(?![=<>/])")
_SPACE = r"(?:[ \t]|\\q?quad|\\[ ,;:])"
_GAP = re.compile(rf"(?<=[\w)\]}}|])(?:{_SPACE}+|(?<=[\d)}}])(?=[A-Za-z]))")
_BEFORE_AN_INTEGER = re.compile(rf"(?<=[\w)\]}}]){_SPACE}+(?=\(?[jklmn]\s*(?:∈|\\in\b))")


def _read(text: str, known: Vocabulary) -> Node | None:
    try:
        return read(text, known)
    except Unreadable:
        return None


def _starts_afresh(before: str, value: str, gap: str, label: str, question: Question, known: Vocabulary) -> bool:
    """Whether `before = value label =` is two equations, and not a product within a chain."""
    equation = _read(label + "=0", known)
    name = t.children(equation)[0] if isinstance(equation, t.Relation) else None
    if not isinstance(name, t.Name | t.Label) or (given := _read(value, known)) is None:
        return False
    if isinstance(given, t.Joined | t.Relation) or re.split(r"[^\\A-Za-z]", value)[-1].lower() in SIGNS:
        return False
    if isinstance(name, t.Label) or ("_" in name.name and name.name not in question.names):
        return bool(gap) or not t.names(given)
    parameters = question.names - set(question.variables)
    if not question.kind.is_constant or not t.names(given) <= parameters or name.name in parameters:
        return False
    earlier = _read(before + "=0", known)
    subject = t.walk(values.items(earlier)[-1] if earlier else t.Label(before))
    return given == t.ZERO or not any(isinstance(each, (t.Label, *t.UNEVALUATED)) for each in subject)  # f'(x) = 2x = 0


def with_commas_between_equations(text: str, question: Question, known: Vocabulary, even_unspaced: bool) -> str:
    """Some editors drop spaces, so that `x=1y=2` may be two equations as well."""
    pieces = _EQUALS.split(text)
    for n in range(1, len(pieces) - 1) if len(pieces) <= MOST_EQUATIONS else ():
        piece = pieces[n]
        for gap in _GAP.finditer(piece, max(0, len(piece) - LONGEST_LABEL)):
            value, label = piece[: gap.start()], piece[gap.end() :]
            if (gap[0] or even_unspaced) and _starts_afresh(pieces[n - 1], value, gap[0], label, question, known):
                pieces[n] = value + ",".ljust(len(gap[0])) + label
                break
    return "=".join(pieces)


def with_commas_before_integers(text: str) -> str:
    """`pi k k in Z`."""
    return _BEFORE_AN_INTEGER.sub(
        lambda gap: gap[0] if re.search(r"[a-z]{3}$|\bor$", text[: gap.start()]) else ",", text
    )
