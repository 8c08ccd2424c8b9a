"""Other people's habits of writing, rewritten into the one that the reader knows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from symopt.grading.keys import SETS, Key, Shape
from symopt.notation import tree as t
from symopt.notation.functions import SPELLINGS

_STAR_OF_A_COORDINATE = re.compile(
    r"(?<=[\w}])(?:\^\{(?:\*|\\ast|\\star)\}|\^\\(?:ast|star)|\^?[*∗])(?=\s*(?:,|(?:\\right)?\)))"
)
_SPACED_LIST = re.compile(r"(?P<label>[^=]*=)?\s*(?P<open>[\[(])(?P<entries>[^,=\\]+)(?P<close>[\])](?:'|\^T)?)\s*")
_NATURAL = re.compile(r"\b([jklmn])\s*(?:∈|\\in|in)\s*(?:ℕ|N|\\mathbb\s*(?:\{N\}|N))(?:_\{?0\}?|₀)?(?![\w^])")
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


def with_counting_bound(text: str, key: Key, least: int = 0) -> str:
    """`k ∈ ℕ` as `k >= 0`. People differ on whether it holds 0."""
    return _NATURAL.sub(lambda found: found[0] if {found[1], "N"} & key.names else f"{found[1]} >= {least}", text)


def in_signs(text: str) -> str:
    """`minus infinity` with its sign, and unit vectors as plain letters."""
    text = re.sub(
        r"(?i)\b(?:negative|minus|(positive|plus))(?= +inf)", lambda f: "-+"[bool(f[1])].rjust(len(f[0])), text
    )
    return re.sub(r"\\(?:hat|widehat)\s*\{\\?([ijk])(?:math)?\}", lambda found: found[1].center(len(found[0])), text)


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


def _repeating(found: re.Match[str]) -> str:
    fixed, period = found[1], found[2] or found[3]
    return f"({fixed}0 + {int(period)}/{'9' * len(period)}{'0' * len(fixed.partition('.')[2])})"


# What a person may have meant. Such a reading earns no mark: if only it is right, the answer goes to review.
_Rewrite = tuple[str, str | Callable[[re.Match[str]], str]]
_ANYWHERE: list[_Rewrite] = [
    (r"(?<![A-Za-z\\\d.])E(?![A-Za-z])|(?<=\d)E(?=\^)", "e"),
    (r"(\d+\.\d*)(?:\((\d+)\)|\\(?:overline|bar)\{(\d+)\})", _repeating),
    (r"\s\((?:≈|~|\\approx)?\s*-?\d*\.\d+\)\s*$", ""),  # 1/3 (0.333)
    (r"^[^≈]*≈|^.*\\approx", ""),  # 0.33 ≈ 1/3
    (r"\\\\", " "),
    (r"(?<=\d)\s*[xX]\s*(?=10\s*\^)", "*"),
    (r"(?:σ|\\sigma)(?=\s*(?:\\left)?\()", " sigmoid"),
    (r"(?<![\w\\])[A-Z]_?\d?(?=\s*\([^()]*[,;|])", ""),  # P(1, 2)
]
_IN_A_VALUE: list[_Rewrite] = [
    (r"(?<=\d)(?:,|\{,\})(?=\d{3}(?!\d))", ""),
    (r"(?<=[\w)])\s*:\s*(?=[\w(])", "/"),
    (r"[,;]\s*[a-z](?:\([^()]*\))?\s*=[^,;=]*$", ""),  # x = 1, y = 2, f = 5
    (r"(?<=[\d)}])\s+[mgslLNJW](?:/s)?(?:\^[23]|[²³])?\s*$", ""),  # a unit
]
_IN_A_SET: list[_Rewrite] = [
    (r"^\s*(?:[Nn]/[Aa]|\\(?:var)?[Pp]hi|[φϕΦ])\s*$", "∅"),
    (r"/\s*(?=[a-z]\w*\s*=)", ", "),  # x = -1 / x = 3
    (r"\b[A-Za-z]\(([^()]+)\)\s*=[^,;=]*", r"(\1)"),  # f(1) = 3
]
_IN_A_MATRIX: list[_Rewrite] = [
    (r"^([^=]*=)?\s*((?:\[[^][]+\]\s*){2,})$", lambda found: f"[{re.sub('] *(?=.)', '],', found[2].strip())}]"),
    (r"\\?([{}])", lambda found: "[" if found[1] == "{" else "]"),
    (r"^([^=]*=)?([^][=]+;[^][=]+)$", r"\1[\2]"),
]


def other_meanings(text: str, key: Key) -> Iterator[str]:
    rewrites = _ANYWHERE + (_IN_A_SET if key.shape in SETS else _IN_A_VALUE)
    if key.shape is Shape.MATRIX and isinstance(key.value, t.Matrix):
        size = range(key.value.columns)
        identity = str([[int(row == column) for column in size] for row in size])
        rewrites += [*_IN_A_MATRIX, (r"(?<![A-Za-z\\])I(?:_\{?\d\}?)?(?![A-Za-z])", identity)]
    if key.shape in SETS and key.places.is_finite:
        rewrites += [(r"[,;]\s*[^,;=]*[<>≤≥][^,;]*$", "")]  # x = 3, x > 0
    if key.places.ranges:
        rewrites += [(r"(?<=[\d)}])\s*=\s*-?\d*\.\d+", "")]  # x < 2/3 = 0.667
    if key.iterate:
        rewrites += [(r"^.*[,;]\s*(?=[^,;()]+$|\([^()]*\)\s*$)", "")]  # all the iterates, in order
    meanings = (re.sub(pattern, replacement, text) for pattern, replacement in rewrites)
    return (meaning for meaning in meanings if meaning != text)
