"""The many spellings of matrix algebra, rewritten to the few that the lexer knows."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from symopt.notation.functions import MATRIX_OPERATIONS
from symopt.notation.names import FREE_INDICES, Vocabulary

_BOLD = r"\\(?:math(?:bf|bb|ds)|boldsymbol|bm|vec|bf|textbf)\s*"
ONES = rf"{_BOLD}(?:\{{\s*1\s*\}}|1(?![\d.]))|[𝟏𝟙]"
_LETTER = r"\\[A-Za-z]+|[^\W\d_]"
_BRACED = r"\{((?:[^{}]|\{[^{}]*\})+)\}"
_ARGUMENT = re.compile(r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
_METHOD = re.compile(
    rf"((?:[A-Za-z]{{2,}})?{_ARGUMENT.pattern}|(?<![A-Za-z_])[A-Za-z])"
    r"(?!(?<=[A-Z])\.(?:mean|var)\(\))"  # NumPy's X.mean() is not the mean of the rows
    r"\.(sum|mean|var|trace|transpose)\((?:axis *= *0)?\)"
)
# MATLAB's `2*A\b` inverts 2A, so the matrix must start its term. `\(` may open LaTeX.
_BACKSLASH = re.compile(rf"((?:^|[(=+-])\s*)([A-Z]|{_ARGUMENT.pattern})\\(?=[A-Za-z](?![A-Za-z])|\((?!.*\\\)))")
_ALIASES = {"inverse": "inv", "matmul": "dot", "avg": "mean", "average": "mean", "Var": "var", "Cov": "cov"}
_ALIASES |= {"maximum": "max", "minimum": "min", "expit": "sigmoid", "logistic": "sigmoid"}
_SUM = re.compile(
    r"(?:\\sum|(?<![A-Za-z])sum|∑)(?:\\(?:no)?limits)?\s*(?P<early>\^(?:\w|\{[^{}]*\}))?"
    r"(?:_(?:(?P<index>[a-z])(?:=1(?=\^))?|[{(]\s*(?P<braced>[a-z])\s*(?:=(?P<first>[^{}()]+))?[})]))?(?P<last>\s*\^)?"
)
_IN_ANGLES = re.compile(r"<(?! *[-\d.]+ *,)([^<>=,]+),([^<>=,]+)>(?!=)")
_HAS_CONDITIONS = re.compile(r"\b(?:if|for|when|where|cases)\b|[:;]")
_FIRST_TERM = r"(?:[a-z]_(?:1|\{1\})(?:\^\d)?[ *]*)+"
_WRITTEN_OUT = re.compile(  # y_1 + y_2 + ... + y_n
    rf"(?:^|(?<=[({{=+])) *({_FIRST_TERM})\+(?:([^+()]+)\+)? *(?:\.\.\.|…|\\[lc]?dots) *\+ *"
    rf"((?:[a-z]_(?:([a-z])|\{{([a-z])\}})(?:\^\d)?[ *]*)+)(?=$|[)}}+-])"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\b(?:np|numpy|linalg)\.", ""),
        (rf"{ONES}|(?<![\w.^])1(?=_)", " ones"),
        (r"\\mathbb\s*\{?I\}?|\bId\b", " I"),
        (r"(?<![A-Za-z])I_\{\s*(\w)\s*(?:\\times|[x×*,])\s*\1\s*\}", r"I_\1"),
        (r"(?<=[A-Za-z])\^\{\(([ij])\)\}", r"_\1 "),
        (r"\bsum\(([A-Z]), *axis *= *0\)|\b([A-Z])\.sum\(axis *= *0\)", r"(\1\2ᵀ ones)"),
        (r""", *(?:ord *= *)?(['"])fro\1(?=\))|(?<=,) *ord *=""", ""),
        (r"(?<![\w.])([a-z])\.dot\(([a-z])\)(?!\.)", r" dot(\1, \2)"),
        (r"(?<![A-Za-z.])(?!i\.e)([a-z])\.(?=[a-z](?![A-Za-z.]))", r"\1·"),
        (_METHOD.pattern, r" \2(\1)"),
        (r",\s*axis *= *0(?=\))", ""),
        (_BACKSLASH.pattern, r"\1 pinv(\2) "),
        (rf"\b(?:{'|'.join(_ALIASES)})(?=\()", lambda found: _ALIASES[found[0]]),
        (r"(?<![A-Za-z])d/d(?=[A-Za-z])", "∂/∂"),  # d is a size too
        (r"\bones\((\w)(?:, *1)?\)", r"ones_\1"),
        (r"\b(?:eye|identity)\((\w)(?:, *\1)?\)", r"I_\1"),
        (r"\\?(?<![A-Za-z])(?:[Tt]race|Tr)(?![A-Za-z])|\\tr(?![A-Za-z])", " tr"),
        (r"\\(det|diag)(?![A-Za-z])|\bDiag\b", lambda found: " " + (found[1] or "diag")),
        (r"\^\s*(?:\{\s*(?:\+|\\dagger)\s*\}|\+|\\dagger|†)|†", r"^{\\dagger}"),
        (rf"\\(?:bar|overline)\s*(?:{_BRACED}|({_LETTER}))", lambda found: f" mean({found[1] or found[2]})"),
        (r"([^\W\d_])(?:[\u0304\u0305]|(?:_?bar|_mean|_avg)(?![A-Za-z]))", r" mean(\1)"),
        ("ȳ", " mean(y)"),
        (r"\.\*|∘|\\circ(?![A-Za-z])", "⊙"),
        (r"\.(?=/|\^)", ""),
        (r"\.dot\(", "·("),
        (r"tanh'(?=\()", "sech^2"),
        (r"(?<=[|‖])_(?:\{(?:\\\w+\{)?F(?:ro)?\}?\}|F(?:ro)?)|(?<=Vert)_\{?F\}?", "_{F}"),
    )
]


def with_matrices(words: Vocabulary, arrays: Iterable[str]) -> Vocabulary:
    """`arrays` have entries, or rows that go by the small letter."""
    more = {*MATRIX_OPERATIONS, "I", "ones", *FREE_INDICES, *(name.lower() for name in arrays if name != "E")}
    return replace(words, declared=words.declared | more, matrices=True)


def respelt(text: str, words: Vocabulary) -> str:
    text = _WRITTEN_OUT.sub(_as_a_sum, _with_transposes(text, words))
    if not words.author and not _HAS_CONDITIONS.search(text):
        text = _IN_ANGLES.sub(r"⟨\1,\2⟩", text)
    if "@" in text:  # as in NumPy, where * goes entry by entry
        text = re.sub(r"(?<![*.^])\*(?![*\s]*[*=])", "⊙", text.replace("**", "^")).replace("@", "·")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    if "E" not in words.declared and not words.author:
        text = re.sub(r"\\mathbb\s*(?:\{E\}|E)", " E", text)
    if "Sigma" not in words.declared:
        text = re.sub(r"Σ|\\Sigma", "∑", text)
    if "sigma" not in words.joinable and not words.author:
        text = re.sub(
            r"(?:σ|\\?sigma)(')?\s*(?=\(|\\left\()", lambda found: " dsigmoid" if found[1] else " sigmoid", text
        )
    return _SUM.sub(_whole_sum, text)


def _with_transposes(text: str, words: Vocabulary) -> str:
    """An author's t may be a parameter that is declared nowhere."""
    letters = "".join(f"|{letter}" for letter in ("T" if words.author else "Tt") if letter not in words.declared)
    mark = rf"(?:\\top|\\intercal|⊤|\\(?:math(?:sf|rm)|text)\s*\{{T\}}{letters})"
    text = re.sub(rf"\^\s*(?:\{{\s*-\s*{mark}\s*\}}|\(-{mark}\)|-{mark})", "ᵀ^{-1}", text)
    return re.sub(rf"\^\s*(?:\{{\s*(?:{mark}|\\prime)\s*\}}|\({mark}\)|{mark})|\.T", "ᵀ", text)


def _as_a_sum(found: re.Match[str]) -> str:
    """Only if its terms differ in nothing but the index."""

    def general(term: str, index: str) -> str:
        return re.sub(rf"_(?:{index}|\{{{index}\}})", "_i ", term.replace(" ", ""))

    last = found[4] or found[5]
    terms = {general(term, index) for term, index in zip(found.group(1, 2, 3), ("1", "2", last), strict=True) if term}
    return found[0] if len(terms) > 1 else rf"(\sum_{{i=1}}^{{{last}}} {terms.pop()})"


def _whole_sum(found: re.Match[str]) -> str:
    """With its index and both ends. The dots stand for the length of what the index runs through."""
    index = found["index"] or found["braced"]
    if not index:
        rest = found.string[found.end() :]
        call = _ARGUMENT.match(rest) if found[0] == "sum" else None  # sum(y) ends with its bracket
        if not (entry := re.search(r"_\{?([ijk])|ᵢ", call[0] if call else rest)):
            return " total"
        index = entry[1] or "i"
    last = found["early"] or found["last"] or "^{...} "
    return rf"\sum_{{{index}={found['first'] or 1}}}{last.lstrip()}"
