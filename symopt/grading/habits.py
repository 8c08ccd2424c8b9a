"""Other people's habits of writing, rewritten into the one that the reader knows."""

from __future__ import annotations

import re

from symopt.notation.functions import SPELLINGS

_STAR_OF_A_COORDINATE = re.compile(
    r"(?<=[\w}])(?:\^\{(?:\*|\\ast|\\star)\}|\^\\(?:ast|star)|\^?[*∗])(?=\s*(?:,|(?:\\right)?\)))"
)
_SPACED_LIST = re.compile(r"(?P<label>[^=]*=)?\s*(?P<open>[\[(])(?P<entries>[^,=\\]+)(?P<close>[\])](?:'|\^T)?)\s*")
_GAP = re.compile(r"(?<=[\w)\].²³])\s+(?=[-+−]?[\w(\[.√])")


def in_usual_brackets(text: str) -> str:
    """`]0, 1[` as `(0, 1)`, `R \\ {0}` with its own sign, and `R^+` as an interval."""
    text = re.sub(r"(?<=[ℝR}])\s*\\(?=\s*[\[({])(?!\{[^{}]*\\\})|(?<=[ℝR}])\s*\\ ", " ∖ ", text)
    text = re.sub(r"(?:ℝ|\bR|\\mathbb\s*\{?R\}?)(?:\^\{?\+\}?|⁺|_\{>\s*0\}|\+$)", "(0, ∞)", text)
    interval = r"(?<![\w)}.])([][])([^][]+[,;][^][]+)([][])"
    return (
        re.sub(interval, lambda found: found[1].replace("]", "(") + found[2] + found[3].replace("[", ")"), text)
        if re.search(r"(?:^|[∈∪U]|\\in|\\cup)\s*\]|\[\s*(?:$|[∪U]|\\cup)", text)
        else text
    )


def without_stars(text: str) -> str:
    """`(x*, y*) = (1, 2)` names the coordinates x and y. Blanks keep the positions in messages right."""
    return _STAR_OF_A_COORDINATE.sub(lambda found: " " * len(found[0]), text) if "=" in text else text


def with_commas(text: str, count: int) -> str:
    """`[2 -1; -1 4]`, as MATLAB and NumPy write it, if the spaces then part exactly `count` entries."""
    if not (found := _SPACED_LIST.fullmatch(text)):
        return text
    inner = found["entries"]

    def separator(gap: re.Match[str]) -> str:
        before = inner[: gap.start()]
        if before.count("(") != before.count(")") or before.endswith(tuple(SPELLINGS)):
            return gap[0]
        return "; " if "\n" in gap[0] and not before.endswith("]") else ", "

    parted = _GAP.sub(separator, inner)
    is_fitting = parted.count(",") + parted.count(";") + 1 == count
    return f"{found['label'] or ''}{found['open']}{parted}{found['close']}" if is_fitting else text
