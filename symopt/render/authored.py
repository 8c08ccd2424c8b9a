"""An author's own wording, with maths between dollar signs. Only LaTeX that does nothing but print gets through."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.functions import SPELLINGS
from symopt.notation.names import GREEK_LETTERS, vocabulary
from symopt.notation.printer import to_latex, to_text
from symopt.notation.prose import LATEX_SIGNS
from symopt.notation.reader import read
from symopt.notation.tree import Node
from symopt.render.document import Piece, Text

# As in Pandoc, so that "$5 and $3" is no formula.
_MATHS = re.compile(r"(?<!\\)\$(?!\s)((?:[^$\\]|\\.)+)(?<!\s)\$(?!\d)")
_CALCULATOR = re.compile(rf"\b(?:{'|'.join(SPELLINGS)}|pi|oo)\b|\^[(-]|\^\d\d|[<>!]=|[\w)] ?\*+ ?[\w(]|- ?-|\+ ?-")
_HEAD = re.compile(r"[A-Za-z]'*\([A-Za-z0-9_, ]+\) *= *")
_MORE_THAN_ALGEBRA = re.compile(
    r"[A-Za-z] *\(|\.\{|\}\.\d|[^\w +\-*/^=<>.(){}]"
)  # which the reader might not print as it is meant
_SLOT = re.compile(r"\{(\w+)\}")
_TOKEN = re.compile(r"\\(?:text|textbf|textit|operatorname)\{[A-Za-z0-9 .,:;!?'/()-]*\}|\\[A-Za-z]+|\\.|\S")
_WORDS = r"""
    \sin \cos \tan \cot \sec \csc \arcsin \arccos \arctan \sinh \cosh \tanh \exp \ln \log \min \max \arg \inf \sup \lim
    \det \sum \prod \int \nabla \partial \infty \cdot \times \div \pm \mp \le \leq \ge \geq \ne \neq \approx \equiv \sim
    \in \notin \subset \subseteq \cup \cap \setminus \emptyset \forall \exists \to \mapsto \rightarrow \leftarrow
    \Rightarrow \Leftrightarrow \iff \implies \top \ast \star \prime \circ \ell \mid \dots \ldots \cdots \quad \qquad
    \succeq \succ \langle \rangle \lvert \rvert \lVert \rVert \varepsilon \varphi \{ \} \| \, \; \! \%
"""
_SYMBOLS = {*_WORDS.split(), "\\ ", *(f"\\{name}" for name in GREEK_LETTERS.values()), *"+-*/=<>()[]|,.;:!?'"}
_DECORATIONS = r"\sqrt \bar \hat \vec \tilde \dot \ddot \overline \mathbf \mathbb \mathrm \mathcal \boldsymbol"
_ARGUMENTS = dict.fromkeys(_DECORATIONS.split(), 1) | dict.fromkeys((r"\frac", r"\dfrac", r"\tfrac", r"\binom"), 2)
_BRACKETS = {*"()[]|.", r"\{", r"\}", r"\|", r"\langle", r"\rangle", r"\lvert", r"\rvert", r"\lVert", r"\rVert"}


_BEFORE_ARGUMENT = re.compile(
    rf"(?:[_^]|{'|'.join(map(re.escape, _ARGUMENTS))}|(?:frac|binom)\{{(?:[^{{}}]|\{{[^{{}}]*\}})*\}})\s*$"
)
_RELATION = r"[=<>≤≥≠≈,;:]|\\(?:leq?|geq?|neq?|approx|to|in|q?quad)(?![A-Za-z])"


class _Neighbours(NamedTuple):
    """What may stand before and after a value without binding to it."""

    before: re.Pattern[str]
    after: re.Pattern[str]


_IN_MATHS = _Neighbours(
    re.compile(rf"(?:^|[(\[{{]|{_RELATION})\s*$"), re.compile(rf"\s*(?:\.?$|[-+)\]}}]|\\right|\\text|\\}}|{_RELATION})")
)
_IN_WORDS = _Neighbours(
    re.compile(rf"(?:^|[(\[$]|[^-+*/^·×\s]\s|{_RELATION})\s*$"), re.compile(r"(?!\w|[({]|\s*[*/^·×²³])")
)


def authors_text(text: str, values: Mapping[str, Node] = {}) -> Text:
    """`{a}` stands for one of the values, as a whole: a sign, a fraction or a digit never runs into its neighbours."""
    return tuple(
        _maths(part, values) if n % 2 else Piece(_filled(part.replace("\\$", "$"), values, _IN_WORDS, to_text))
        for n, part in enumerate(_MATHS.split(text))
        if part
    )


def _filled(text: str, values: Mapping[str, Node], loose: _Neighbours, shown: Callable[[Node], str]) -> str:
    """For text that is shown as it was written, and so has no tree to put the values in."""

    def filled(slot: re.Match[str]) -> str:
        if slot[1] not in values:
            return slot[0]
        value, before, after = values[slot[1]], text[: slot.start()], text[slot.end() :]
        if _BEFORE_ARGUMENT.search(before):
            return f"{{{shown(value)}}}"
        if isinstance(value, t.Number):
            gap = r"\s*" if loose is _IN_MATHS else ""
            is_apart = not re.search(rf"(?:\d|{_SLOT.pattern}){gap}$", before) and not re.match(
                rf"{gap}(?:\d|\\[dt]?frac)", after
            )
        else:
            is_apart = bool(loose.before.search(before) and loose.after.match(after))
        return shown(value) if is_apart else f"({shown(value)})"

    return _SLOT.sub(filled, text)


def _as_read(source: str, values: Mapping[str, Node]) -> Piece:
    """The values go into the tree. Each has a stand-in there, since `a` beside `{a}` is still a letter."""
    head = found[0] if (found := _HEAD.match(source)) else ""
    stand_ins = {name: f"Xi_{900 + n}" for n, name in enumerate(values)}
    formula = _SLOT.sub(lambda slot: f"{{{stand_ins.get(slot[1], slot[1])}}}", source[len(head) :])
    tree = read(formula, vocabulary(*stand_ins.values(), author=True))
    filled = t.substitute(tree, {stand_ins[name]: value for name, value in values.items()})
    if re.search(r"Xi_?9\d\d", to_text(filled)):
        raise InputError("a value stands in a name or a label")
    return Piece(source if filled == tree else head + to_text(filled), head + to_latex(filled))


def _maths(source: str, values: Mapping[str, Node]) -> Piece:
    """LaTeX is shown as it was written, and calculator syntax as it is read. What is neither stays text."""
    has_values = not values.keys().isdisjoint(_SLOT.findall(source))
    is_algebra = has_values and not _MORE_THAN_ALGEBRA.search(_HEAD.sub("", source))
    if "\\begin" in source or ("\\" not in source and (is_algebra or _CALCULATOR.search(source))):
        with suppress(InputError):
            return _as_read(source, values)
    text, latex = (_filled(source, values, _IN_MATHS, shown) for shown in (to_text, to_latex))
    latex = "".join(LATEX_SIGNS.get(c) or (f"\\{GREEK_LETTERS[c]} " if c in GREEK_LETTERS else c) for c in latex)
    tokens = _TOKEN.findall(latex)[::-1]
    if len(tokens) < 500 and _takes_run(tokens) and not tokens:
        return Piece(text, re.sub(r" *([<>]) *", r" \1 ", latex))  # with spaces, Markdown sees no tag
    return Piece(f"${text}$")


def _takes_run(tokens: list[str]) -> bool:
    """Pops well-formed maths off the end of the list, up to a closing brace or `\\right`."""
    scripts: set[str] = set()
    while tokens and tokens[-1] not in ("}", r"\right"):
        if tokens[-1] not in "^_":
            scripts = set()
        elif tokens[-1] in scripts:
            return False
        else:
            scripts.add(tokens.pop())
        if not _takes_atom(tokens):
            return False
    return True


def _takes_atom(tokens: list[str]) -> bool:
    def takes(allowed: set[str]) -> bool:
        return bool(tokens) and tokens.pop() in allowed

    token = tokens.pop() if tokens else ""
    if token == "{":
        return _takes_run(tokens) and takes({"}"})
    if token == r"\left":
        return takes(_BRACKETS) and _takes_run(tokens) and takes({r"\right"}) and takes(_BRACKETS)
    if token in _ARGUMENTS:
        return all(_takes_atom(tokens) for _ in range(_ARGUMENTS[token]))
    is_words = len(token) > 2 and token.endswith("}")
    return is_words or token in _SYMBOLS or (token.isascii() and token.isalnum())
