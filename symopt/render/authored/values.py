"""`{a}` stands for a random value, as a whole: a sign, a fraction or a digit never runs into its neighbours."""

from __future__ import annotations

import re
from collections.abc import Mapping

from symopt.notation import printer
from symopt.notation import tree as t
from symopt.notation.printer import precedence, to_latex, to_text
from symopt.notation.tree import Node
from symopt.render.breaks import atoms
from symopt.render.commands import ACCENTS, FONTS, FUNCTIONS, WORD_COMMANDS

_SLOT = re.compile(r"\{(\w+)\}")
_RELATION = r"[=<>≤≥≠≈,;:&]|\\\\|\\(?:leq?|geq?|neq?|approx|to|in|q?quad)(?![A-Za-z])"
_BRACED = r"\{(?:[^{}]|\{[^{}]*\})*\}"
_TAKES_VALUE = re.compile(rf"(?:[_^]|\\sqrt(?:\[[^\]]*\])?|\\boxed|\\(?:[dt]?frac|binom)\s*(?:{_BRACED})?)\s*$")
_LETTERING = "|".join(
    map(re.escape, [*ACCENTS, *FONTS, *WORD_COMMANDS, r"\operatorname", r"\begin", r"\end", "{array}"])
)
_TAKES_LETTER = re.compile(rf"(?:{_LETTERING})\s*$")

_LEADING = {*WORD_COMMANDS, *FUNCTIONS, r"\operatorname", r"\sum", r"\prod", r"\int"}
_STARTS_MATHS = re.compile(rf"(?:^|(?<![_^])[(\[]|\{{|\\begin\{{\w+\}}|{_RELATION})\s*$")
_ENDS_TERM = re.compile(rf"\s*(?:\.?$|[-+)\]}}]|\\(?:right|text|end|\}})|{_RELATION})")
_STARTS_WORDS = re.compile(rf"(?:^|[(\[$“‘\"]|[^-+*/^·×\s]\s|{_RELATION})\s*$")
_BINDS_IN_WORDS = re.compile(r"\w|[({]|\s*[*/^·×²³]")


def in_words(text: str, values: Mapping[str, Node]) -> str:
    def filled(slot: re.Match[str]) -> str:
        if (value := values.get(slot[1])) is None:
            return slot[0]
        before, after = text[: slot.start()], text[slot.end() :]
        if isinstance(value, t.Number):
            return _with_dots(to_text(value), "·", re.search(r"[\d}]$", before), after[:1].isdigit())
        is_apart = _STARTS_WORDS.search(before) and not _BINDS_IN_WORDS.match(after)
        return to_text(value) if is_apart else f"({to_text(value)})"

    return _SLOT.sub(filled, text)


def in_maths(latex: str, values: Mapping[str, Node]) -> str:
    def filled(slot: re.Match[str]) -> str:
        before, after = latex[: slot.start()], latex[slot.end() :]
        if (value := values.get(slot[1])) is None or _TAKES_LETTER.search(before):
            return slot[0]
        shown = to_latex(value)
        if _TAKES_VALUE.search(before):
            return f"{{{shown}}}"
        if re.search(r"\\text[a-z]*\{[^{}]*(?:\{\w+\}[^{}]*)*$", before):
            return in_words(slot[0], values)
        if isinstance(value, t.Number):
            return _with_dots(shown, r" \cdot ", _ends_with_factor(before), re.match(r"\s*(?:\d|\\[dt]?frac)", after))
        is_added = precedence(value) > printer.SIGNED and before.rstrip().endswith(("+", "-"))
        if (is_added or _STARTS_MATHS.search(before)) and (_ENDS_TERM.match(after) or _can_lead(value, after)):
            return shown + " " if shown[-1].isalpha() else shown
        return printer.LatexPrinter().bracket(shown)

    return _SLOT.sub(filled, latex)


def _can_lead(value: Node, after: str) -> bool:
    """As -3 does in `-3x`."""
    return precedence(value) > printer.SUM and bool(re.match(r"\s*[A-Za-z(]", after))


def _ends_with_factor(latex: str) -> bool:
    """That a digit would run into. Words, the start of an environment and the limits of a sum are none."""
    last = atoms(latex)[-1:]
    is_none = re.search(r"\\begin\{\w+\}(?:\{[lcr|]+\})?\s*$", latex) or any(atom[0] in _LEADING for atom in last)
    return bool(re.search(r"[\d}]\s*$", latex)) and not is_none


def _with_dots(number: str, dot: str, is_after_number: object, is_before_number: object) -> str:
    return (dot if is_after_number else "") + number + (dot if is_before_number else "")
