"""A phrase, with the maths in it, as plain text or as pieces that a document format marks up."""

from __future__ import annotations

import itertools
import re
import unicodedata

from anyascii import anyascii

from symopt.evidence import Phrase
from symopt.notation import printer
from symopt.notation.names import GREEK_LETTERS
from symopt.notation.tree import Node

_SLOT = re.compile(r"#(\d+)")
_BRACED = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_FRACTION = re.compile(rf"\\frac{_BRACED}{_BRACED}")
LATEX_SIGNS = {
    "≥": r"\ge ", "≤": r"\le ", "≠": r"\ne ", "→": r"\to ", "∞": r"\infty ", "∇": r"\nabla ", "∂": r"\partial ",
    "η": r"\eta ", "λ": r"\lambda ", "∈": r"\in ", "≈": r"\approx ", "·": r"\cdot ", "±": r"\pm ", "…": r"\dots ",
    "ℝ": r"\mathbb{R}", "ℤ": r"\mathbb{Z}", "ᵀ": r"^{\top}", "‖": r"\|", "ξ": r"\xi ", "×": r"\times ",
    "′": "{}'", "⁺": "^{+}", "⁻": "^{-}",
}  # fmt: skip


def tree_of(thing: object) -> Node:
    if isinstance(thing, Node):
        return thing
    from symopt.notation.from_sympy import as_tree  # marking an answer does not need SymPy

    return as_tree(thing)


def maths_of(thing: object, latex: bool, least: int = printer.LOOSE) -> str:
    """A formula, or a phrase that stands inside maths."""
    if isinstance(thing, str):
        return r"\text{" + escape_latex(thing) + "}" if latex else thing
    if not isinstance(thing, Phrase):
        return (printer.to_latex if latex else printer.to_text)(tree_of(thing), least)
    runs = itertools.groupby(pieces(thing, latex), key=lambda piece: piece[0])
    joined = ((is_maths, "".join(text for _, text in run)) for is_maths, run in runs)
    return "".join(text if is_maths else maths_of(text, latex) for is_maths, text in joined)


def pieces(thing: object, latex: bool) -> list[tuple[bool, str]]:
    """(is it maths, its text), in order. Words are not escaped."""
    if isinstance(thing, str):
        return [(False, thing)]
    if not isinstance(thing, Phrase):
        return [(True, maths_of(thing, latex))]
    found = []
    for place, part in enumerate(thing.template.split("$")):
        if place % 2:
            found.append((True, _fill(part, thing.arguments, latex)))
            continue
        for count, piece in enumerate(_SLOT.split(part)):
            if count % 2:
                found += pieces(thing.arguments[int(piece) - 1], latex)
            elif piece:
                found.append((False, piece))
    return found


def _with_slash(fraction: re.Match[str]) -> str:
    bottom = f"({fraction[2]})" if re.match(r"\d+\D|.*\\,", fraction[2]) else fraction[2]
    is_factor = fraction.string[fraction.end() : fraction.end() + 1] in ("(", "‖")
    return f"({fraction[1]}/{bottom})" if is_factor else f"{fraction[1]}/{bottom}"


def _without_latex(template: str) -> str:
    if "\\" not in template and "{" not in template and "}" not in template:
        return template
    template = _FRACTION.sub(_with_slash, template).replace("^{*}", "*")
    template = re.sub(r"\^\{(#\d×#\d)\}", r"^(\1)", template)
    template = re.sub(r"_\{([a-z]\+1)\}", r"_(\1)", template).replace("\\hat{#1}", "#1̂")
    template = re.sub(r"\\(?:text|mathrm|operatorname|hat|left|right)|[{}]", "", template)
    return re.sub(r" *\\[, ] *", " ", template).replace("\\", "")


def _least_precedence(before: str, after: str) -> int:
    """Of what can stand between these characters without brackets."""
    if after == "^":
        return printer.ATOM
    return printer.PRODUCT if before in ("+", "-", "·") or after == "·" else printer.LOOSE


def _fill(template: str, arguments: tuple[object, ...], latex: bool) -> str:
    if not latex:
        template = _without_latex(template)

    def filled(slot: re.Match[str]) -> str:
        before, after = template[: slot.start()].rstrip()[-1:], template[slot.end() :].lstrip()[:1]
        return maths_of(arguments[int(slot[1]) - 1], latex, _least_precedence(before, after))

    text = _SLOT.sub(filled, template)
    return "".join(LATEX_SIGNS.get(character, character) for character in text) if latex else text


def plain(thing: object) -> str:
    if isinstance(thing, Node):
        return printer.to_text(thing)
    if isinstance(thing, Phrase) and not thing.arguments and "$" not in thing.template:
        return thing.template
    return "".join([text for _, text in pieces(thing, latex=False)])


_LATEX_ESCAPES = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}", **{c: "\\" + c for c in "&%$#_{}"},
}  # fmt: skip


def _printed(character: str) -> str | None:
    """None for what a basic TeX has no glyph for."""
    if character in _LATEX_ESCAPES:
        return _LATEX_ESCAPES[character]
    if character in LATEX_SIGNS or character in GREEK_LETTERS:
        return "\\ensuremath{" + (LATEX_SIGNS.get(character) or "\\" + GREEK_LETTERS[character]) + "}"
    if character.isspace() or not character.isprintable():
        return " "
    is_latin = ord(character) < 0x17F and character not in "¤¦¬ÐÞðþĐđĦħĸĿŀŉŊŋŦŧĄąĘęĮįŲų«»"
    return character if is_latin or character in "‘’“”–—" else {"−": "-", "€": "EUR"}.get(character)


def tex_can_print(text: str) -> bool:
    return None not in map(_printed, unicodedata.normalize("NFC", text))


def _respelt(character: str) -> str:
    """A letter has a spelling in plain ones. A sign might change its meaning, so it is named by its code point."""
    if unicodedata.category(character)[0] not in "LM":
        return f"[U+{ord(character):04X}]"
    return "".join(_LATEX_ESCAPES.get(each, each) for each in anyascii(character))


def escape_latex(text: str) -> str:
    """Text that TeX prints and does not run."""
    return "".join(_printed(character) or _respelt(character) for character in unicodedata.normalize("NFC", text))
