"""Calculator syntax as LaTeX, symbol by symbol. Nothing is read as a formula, so `f(2)` stays what it is."""

from __future__ import annotations

import re
from collections.abc import Collection

from symopt.notation.functions import SPELLINGS
from symopt.notation.names import GREEK
from symopt.render.commands import FUNCTIONS

_NAMES = {
    **{name: rf"\operatorname{{{name}}}" for name in SPELLINGS},
    **{name[1:]: name + " " for name in FUNCTIONS},
    **{name: f"\\{name} " for name in GREEK},
    **dict.fromkeys(("oo", "inf"), r"\infty "),
    **{word: rf"\text{{ {word} }}" for word in ("and", "or", "for", "if")},
    "in": r"\in ",
}
_COMPARISONS = {"<=": r"\le ", ">=": r"\ge "}
_SIGNS = {**_COMPARISONS, "!=": r"\ne ", "->": r"\to ", "...": r"\dots ", "%": r"\%"}
# The space keeps `sqrt(a)` from holding `{a}`, which is a random value.
_ENCLOSING = {"sqrt": (r"\sqrt{ ", "}"), "abs": ("|", "|"), "^": ("^{ ", "}"), "_": ("_{ ", "}")}
_SCRIPT = re.compile(rf"([_^]) *(-?(?:\d+\.\d+|\d\d+|{'|'.join(sorted(GREEK))})|-[A-Za-z0-9]|-\{{\w+\}})")
_TIMES = re.compile(r"(?<=[\w)}|!]) *\* *(?=[\w({|\\-])")


def _with_braces(text: str) -> str:
    """`sqrt(...)`, `abs(...)` and `^(...)`."""
    found, closings = [], []
    for token in re.findall(r"(?:sqrt|abs|[_^]) *\(|.", text, re.DOTALL):
        if token.endswith("("):
            token, closing = _ENCLOSING.get(token[:-1].strip(), ("(", ")"))
            closings.append(closing)
        elif token == ")" and closings:
            token = closings.pop()
        found.append(token)
    return "".join(found)


def as_latex(source: str, slots: Collection[str] = ()) -> str:
    """With a backslash in it, it is LaTeX already, in which only `<=` and `>=` can mean nothing else.

    A name among the `slots` is left alone where it stands in braces.
    """
    if "\\" in source:
        return re.sub("[<>]=", lambda found: _COMPARISONS[found[0]], source)
    kept = "".join(rf"\{{{re.escape(name)}\}}|" for name in slots)
    text = _TIMES.sub(r" \\cdot ", source.replace("**", "^"))
    text = _with_braces(_SCRIPT.sub(r"\1(\2)", text))
    text = re.sub(rf"{kept}\\?[A-Za-z]+", lambda found: _NAMES.get(found[0], found[0]), text)
    text = re.sub(r"(\\[A-Za-z]+) (?=[(_^])", r"\1", text)
    return re.sub("|".join(map(re.escape, _SIGNS)), lambda found: _SIGNS[found[0]], text)
