"""An author's own wording, with maths between dollar signs. Only LaTeX that does nothing but print gets through."""

from __future__ import annotations

import re
from collections.abc import Mapping

from symopt.evidence import InputError
from symopt.notation.functions import SPELLINGS
from symopt.notation.names import GREEK_LETTERS, vocabulary
from symopt.notation.prose import LATEX_SIGNS, maths_of
from symopt.notation.reader import read
from symopt.render.document import Piece, Text

# As in Pandoc, so that "$5 and $3" is no formula.
_MATHS = re.compile(r"(?<!\\)\$(?!\s)((?:[^$\\]|\\.)+)(?<!\s)\$(?!\d)")
_CALCULATOR = re.compile(rf"\b(?:{'|'.join(SPELLINGS)}|pi|oo)\b|\^[(-]|\^\d\d|[<>!]=|[\w)] ?\*+ ?[\w(]|- ?-|\+ ?-")
_BEFORE_ARGUMENT = re.compile(r"(?:[_^]|\\[A-Za-z]+|frac\{(?:[^{}]|\{[^{}]*\})*\})$")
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


def with_values(text: str, values: Mapping[str, str]) -> str:
    """`{a}` becomes its value. Braces that LaTeX needs, as in `\\frac{a}{b}` or `x^{a}`, stay."""

    def filled(found: re.Match[str]) -> str:
        is_argument = _BEFORE_ARGUMENT.search(text, 0, found.start())
        return found[0] if found[1] not in values else f"{{{values[found[1]]}}}" if is_argument else values[found[1]]

    return re.sub(r"\{(\w+)\}", filled, text)


def authors_text(text: str) -> Text:
    parts = enumerate(_MATHS.split(text))
    return tuple(_maths(part) if n % 2 else Piece(part.replace("\\$", "$")) for n, part in parts if part)


def _maths(source: str) -> Piece:
    """LaTeX is shown as it was written, and calculator syntax as it is read. What is neither stays text."""
    if "\\begin" in source or ("\\" not in source and _CALCULATOR.search(source)):
        try:
            return Piece(source, maths_of(read(source, vocabulary(author=True)), latex=True))
        except InputError:
            pass
    latex = "".join(LATEX_SIGNS.get(c) or (f"\\{GREEK_LETTERS[c]} " if c in GREEK_LETTERS else c) for c in source)
    tokens = _TOKEN.findall(latex)[::-1]
    if len(tokens) < 500 and _takes_run(tokens) and not tokens:
        return Piece(source, re.sub(r" *([<>]) *", r" \1 ", latex))  # with spaces, Markdown sees no tag
    return Piece(f"${source}$")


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
