"""How wide a formula is in LaTeX, and where a long one may break."""

from __future__ import annotations

import re
from dataclasses import replace

from symopt.notation import tree as t
from symopt.notation.printer import PRODUCT, LatexPrinter, precedence, to_latex
from symopt.notation.tree import Node

LONGEST_WHOLE = 75  # in characters of maths, roughly
_FRACTION = re.compile(r"\\frac\{([^{}]*)\}\{([^{}]*)\}")
_MATRIX = re.compile(r"\\begin\{(\w+)\}(.*?)\\end\{\1\}")


def width(latex: str) -> int:
    """An estimate. The macro that shrinks what is too wide catches the rest."""
    latex = _MATRIX.sub(lambda found: "x" * (3 + max(map(width, found[2].split(r"\\")))), latex)
    latex = re.sub(r"\\(?:left|right|operatorname|text)\b", "", latex)
    latex = re.sub(r"\\(?!frac)([a-z]{3})\b|\\(?!frac)[A-Za-z]+", lambda found: found[1] or "x", latex)
    while True:
        flat = _FRACTION.sub(
            lambda found: "x" + max(found[1], found[2], key=len), re.sub(r"[_^]\{([^{}]*)\}", r"\1", latex)
        )
        flat = re.sub(r"(?<!frac)(?<!\})\{([^{}]*)\}", r"\1", flat)
        if flat == latex:
            return len(re.sub(r"[{}\\ ]", "", latex)) + len(re.findall(r"[-+=<>]", latex))
        latex = flat


def stretches(node: Node) -> list[str]:
    """Its LaTeX, cut between terms; and within a term that is longer than a line."""
    if isinstance(node, t.Sum):
        signed = zip(node.terms, LatexPrinter().signed_terms(node), strict=True)
        return [each for n, (term, latex) in enumerate(signed) for each in _of_term(term, latex, is_first=not n)]
    latex = to_latex(node)
    if width(latex) <= LONGEST_WHOLE:
        return [latex]
    match node:
        case t.Negative(of):
            return _led_by("-", _as_factor(of))
        case t.Quotient(top, bottom):
            return _led_by(to_latex(t.Quotient(t.ONE, bottom)), _fenced(top))
        case t.Product((first, *others)):
            return _as_factor(first) + [each for factor in others for each in _led_by(r"\cdot", _as_factor(factor))]
        case t.Derivative(of, by) if by:
            return _led_by(to_latex(replace(node, of=t.ONE)).removesuffix("[1]"), _fenced(of, "[]"))
    return [latex]


def _of_term(term: Node, latex: str, is_first: bool) -> list[str]:
    if width(latex) <= LONGEST_WHOLE:
        return [latex]
    return stretches(term) if is_first or isinstance(term, t.Negative) else _led_by("+", _as_factor(term))


def _as_factor(node: Node) -> list[str]:
    return _fenced(node) if precedence(node) < PRODUCT else stretches(node)


def _fenced(node: Node, brackets: str = "()") -> list[str]:
    *front, last = _led_by(rf"\Big{brackets[0]}", stretches(node))
    return [*front, rf"{last} \Big{brackets[1]}"]


def _led_by(start: str, parts: list[str]) -> list[str]:
    return [f"{start} {parts[0]}", *parts[1:]]
