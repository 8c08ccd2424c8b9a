"""LaTeX as the MathML that browsers draw, in pieces between which a line may break: they break none within MathML."""

from __future__ import annotations

import html
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

from symopt.notation.prose import LATEX_SIGNS
from symopt.render.breaks import Atom, around_widest, atoms, is_operator, joined, matrix, terms, width
from symopt.render.commands import FRACTIONS, FUNCTIONS, SYMBOLS

SHORT, ROOM = 8, 13  # in em, as `terms` takes them: a phone has about 18
WIDEST_MATRIX = 26
_WORDS = re.compile(r"(\\(?:text(?:rm|bf|it)?|mbox))\s*\{((?:\\.|[^{}\\]|\{(?:[^{}]|\{[^{}]*\})*\})*)\}")
_ESCAPED = {"textbackslash": "\\", "textasciitilde": "~", "textasciicircum": "^", "textless": "<", "textgreater": ">"}
_ESCAPED |= {"textbar": "|", "ensuremath": ""} | {name[1:]: sign for name, sign in SYMBOLS.items() if name[0] == "\\"}
_RESPELT = {"{aligned}": "{align*}", "{gathered}": "{matrix}", r"\mbox": r"\text", r"\textrm": r"\text"}
_RADICAL = Markup(
    '<svg role="img" aria-label="square root of" viewBox="0 0 10 20" preserveAspectRatio="none">'
    '<path d="M0 13 l2 -1 l3 8 L10 0" vector-effect="non-scaling-stroke"/></svg>'
)
_BELOW = {"msub": "munder", "msubsup": "munderover"}
_TAKE_LIMITS = {"∑", "∏", "lim", "min", "max", "sup", "inf"}
_LETTERLIKE = {"SCRIPT": "SCRIPT", "DOUBLE-STRUCK": "DOUBLE-STRUCK", "FRAKTUR": "BLACK-LETTER"}


class Chunk(NamedTuple):
    markup: Markup
    least: float  # the width that it needs, in em


def _unescaped(words: str) -> str:
    for sign in "ℝℤ":
        words = words.replace(LATEX_SIGNS[sign], sign)
    return re.sub(r"\\([A-Za-z]+|.)|[{}]", lambda found: _ESCAPED.get(found[1], found[1] or ""), words)


def _styled(character: str, variant: str) -> str:
    """Browsers ignore `mathvariant`, and want Unicode's own bold and double-struck letters."""
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(character, ""))
    style = variant.upper().replace("BOLD-", "BOLD ")
    for each in (f"MATHEMATICAL {style} {name}", f"{_LETTERLIKE.get(style)} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(each)
    return character


def _is_function(element: Element) -> bool:
    named = element[0] if element.tag in ("msub", "msup", "msubsup") and len(element) else element
    return named.tag == "mi" and f"\\{named.text}" in FUNCTIONS


def _space(row: Element) -> None:
    """As TeX does, in `2 sin x` and `(-1, 1)`."""
    for place in range(len(row) - 1, 0, -1):
        before, after = row[place - 1], row[place]
        is_factor = before.tag != "mo" or before.text in (")", "]", "}", "|", "‖", "!", "…")
        if after.text in ("−", "+", "±") and not is_factor:
            after.set("form", "prefix")
        if (_is_function(before) and after.tag not in ("mo", "mrow")) or (_is_function(after) and is_factor):
            row.insert(place, Element("mspace", width="0.17em"))


def _mend(element: Element, words: list[str]) -> None:
    text, variant = html.unescape(element.text or ""), element.get("mathvariant", "normal")
    if element.tag == "mtext" and text.isdigit():
        text = words[int(text)].replace(" ", "\N{NO-BREAK SPACE}")
    elif variant != "normal":
        text = "".join(_styled(character, variant) for character in text)
    if element.tag == "mi" and text in ("±", "∓", "·", "×", ";", ":"):
        element.tag = "mo"
    if element.tag == "mo" and text in ("/", "|", "‖", "…", "."):
        element.attrib |= {"lspace": "0", "rspace": "0"}
    if element.tag == "mo" and text in ("∞", "∇", "∂", "⊤", "∅"):
        element.tag, element.attrib = "mi", {"mathvariant": "normal"}
    if "minsize" in element.attrib:
        element.attrib |= {"stretchy": "true", "symmetric": "true"}
    element.text = text
    for child in element:
        _mend(child, words)
    if element.tag == "msup" and len(element) == 2 and set(element[1].text or " ") <= set("′″‴⁗"):
        element.tag = "mrow"  # a prime is raised already
    if element.tag in _BELOW and len(element) and element[0].text in _TAKE_LIMITS:
        element.tag, element[0].attrib["movablelimits"] = _BELOW[element.tag], "true"
    if element.tag in ("mrow", "mtd", "mstyle"):
        _space(element)


def mathml(latex: str, is_large: bool = False, continues: bool = False) -> Markup:
    """With `continues`, a sign at its start stands between two things."""
    from latex2mathml.converter import convert_to_element

    words: list[str] = []

    def numbered(found: re.Match[str]) -> str:  # the converter knows none of TeX's escapes
        words.append(_unescaped(found[2]))
        return f"{found[1]}{{{len(words) - 1}}}"

    source = _WORDS.sub(numbered, latex)
    for ours, theirs in _RESPELT.items():
        source = source.replace(ours, theirs)
    source = re.sub(r"\\arg(?![A-Za-z])", r"\\operatorname{arg}", source)
    source = re.sub(r"\\operatorname\*?\{[^{}]*\}", lambda found: found[0].replace(r"\,", " "), source)
    source = re.sub(r"\\[bB]igg?[lr]", lambda found: found[0][:-1], source)
    source = re.sub(r"\\begin\{.matrix\}", r"{\g<0>", re.sub(r"\\end\{.matrix\}", r"\g<0>}", source))
    root = convert_to_element(source if source.strip() else "{}")
    _mend(root, words)
    root.attrib = {"displaystyle": "true"} if is_large else {}
    if len(row := root[0]) and row[0].tag == "mo" and continues:
        row[0].set("form", "infix")
    return Markup(tostring(root, encoding="unicode", short_empty_elements=False))


@lru_cache(maxsize=8192)
def chunks(latex: str, is_large: bool = False) -> tuple[Chunk, ...]:
    is_large, rest = is_large or latex.startswith(r"\displaystyle"), latex.removeprefix("{}")
    first, *others = terms(rest, SHORT, ROOM)
    return (_chunk(first, is_large, rest != latex), *(_chunk(each, is_large, _is_infix(each)) for each in others))


def _is_infix(term: str) -> bool:
    return is_operator(atoms(term)[0])


def flowing(latex: str, is_large: bool = False) -> Chunk:
    found = chunks(latex, is_large)
    return Chunk(Markup("").join(each.markup for each in found), max(each.least for each in found))


def _chunk(term: str, is_large: bool, continues: bool) -> Chunk:
    """What is too wide for a phone breaks within, if it can, and otherwise shrinks to fit."""
    if width(term) <= ROOM:
        return Chunk(mathml(term, is_large, continues), width(term))
    front, widest, back = around_widest(term)
    if opened := _opened(widest, is_large):
        before, after = joined(*front), joined(*back)
        start = mathml(before + "{}", is_large, continues) if before else ""
        markup = Markup("{}{}{}").format(start, opened.markup, mathml(after, is_large) if after else "")
        least = width(before) + opened.least + width(after)
    else:
        markup, least = mathml(term, is_large, continues), width(term)
    return Chunk(Markup('<span class="fit" style="--em: {:.0f}">{}</span>').format(least + 1, markup), least)


def _opened(atom: Atom, is_large: bool) -> Chunk | None:
    """Laid out by the page, so that its parts can take several lines."""
    match atom:
        case (command, top, bottom) if command in FRACTIONS:
            above, below = flowing(top[1:-1]), flowing(bottom[1:-1])
            form = '<span class="fraction"><span>{}</span><span><i></i><span>{}</span></span></span>'
            return Chunk(Markup(form).format(above.markup, below.markup), max(above.least, below.least) + 0.4)
        case (r"\sqrt", radicand):
            inner = flowing(radicand[1:-1], is_large)
            return Chunk(Markup('<span class="radicand">{}{}</span>').format(_RADICAL, inner.markup), inner.least + 1)
    if not (cells := matrix(atom)):
        return None
    whole = _matrix([[flowing(cell) for cell in row] for row in cells.rows], cells.environment)
    return whole if whole.least <= WIDEST_MATRIX else _listing([flowing(each) for each in cells.listing(SHORT)])


def _listing(lines: list[Chunk]) -> Chunk:
    markup = Markup("").join(Markup("<span>{}</span>").format(line.markup) for line in lines)
    return Chunk(Markup('<span class="listing">{}</span>').format(markup), 1 + max(line.least for line in lines))


def _matrix(rows: list[list[Chunk]], kind: str) -> Chunk:
    cells = Markup("").join(Markup("<span>{}</span>").format(cell.markup) for row in rows for cell in row)
    markup = Markup('<span class="matrix {}" style="--columns: {}">{}</span>').format(kind, len(rows[0]), cells)
    return Chunk(markup, sum(1 + max(cell.least for cell in column) for column in zip(*rows, strict=True)))
