"""A matrix whose entries are given one by one, as in `f_xx = 2, f_yy = 4, f_xy = f_yx = -1`."""

from __future__ import annotations

import itertools
import re

from symopt.evidence import Unsettled
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.notation.names import GREEK_LETTERS
from symopt.notation.printer import to_text
from symopt.notation.tree import Node

_DRESSING = re.compile(r"\(.*\)|\\(?:partial|[dt]?frac|text|mathrm|left|right)|[∂\\{}\s_*']")


def _place(label: Node, variables: tuple[str, ...], size: int) -> tuple[int, int] | None:
    """The row and column that `f_xy`, `d^2f/dxdy`, `d²f/dx²` or `H_12` names."""
    text = _DRESSING.sub("", label.text if isinstance(label, t.Label) else to_text(label)).replace("²", "^2")
    text = "".join(GREEK_LETTERS.get(character, character) for character in text)
    for (row, a), (column, b) in itertools.product(enumerate(name.replace("_", "") for name in variables), repeat=2):
        twice = rf"|{a}\^2" if a == b else ""
        if re.search(rf"[A-Za-z/](?:{a}d?{b}{twice})$", text):
            return row, column
    found = re.fullmatch(r"[A-Za-z]([1-9]),?([1-9])", text)
    return (int(found[1]) - 1, int(found[2]) - 1) if found and max(map(int, found.groups())) <= size else None


def by_labels(parts: list[Node], question: Question, rows: int, size: int) -> t.Matrix:
    """For second derivatives, one entry of each mirrored pair is enough."""
    variables, given = question.variables, dict[tuple[int, int], Node]()
    doubt = Unsettled("the entries are given one by one, and it is not certain where each belongs")
    for part in parts:
        *labels, value = t.children(part)
        places = [place for label in labels if (place := _place(label, variables, size))]
        if not places or any(given.setdefault(place, value) != value for place in places):
            raise doubt
    if question.order == 2 or not any(re.search(r"\d", to_text(t.children(part)[0])) for part in parts):
        given = {(column, row): value for (row, column), value in given.items()} | given
    if len(given) != size**2 or rows != size:
        raise doubt
    return t.Matrix(tuple(given[place] for place in sorted(given)), size)
