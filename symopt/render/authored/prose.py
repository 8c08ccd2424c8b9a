"""An author's Markdown as passages. What cannot be shown stays as it was typed, and is reported."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

from symopt.evidence import InputError
from symopt.notation.tree import Node
from symopt.render.authored import calculator, maths, values
from symopt.render.document import Code, Grid, Items, Line, Member, Passage, Piece, Shown, Style, Text

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

DEEPEST_LIST = 4
# Maths is taken out first, or Markdown would see lists and emphasis in it.
_MATHS = re.compile(
    r"""
      (?P<code> (?P<ticks>`+|~~~+) (?!`) .+? (?<!`) (?P=ticks) (?!`) )
    | \$\$ (?P<display> .+? ) \$\$  |  \\\[ (?P<bracketed> .+? ) \\\]
    | (?P<environment> \\begin\{ (?P<name> (?:align|equation|gather)\*? ) \} .+? \\end\{ (?P=name) \} )
    | \\\( (?P<inline> .+? ) \\\)
    | \\.
    | (?P<times> (?<=[\w)}]) \*\*? (?=[\w({]) )  # in 2*x*y, it is no emphasis
    | \$ (?P<tight> (?!\s) (?: \\text\{[^{}]*\} | \\. | (?!\n\n)[^$\\] )++ (?<!\s) ) \$ (?!\d)  # not "$5 and $3"
    | \$ (?P<loose> (?!\d) (?= [^$]*[\\^_=] | (?![^$]*[A-Za-z]{2}) [^$]*[A-Za-z] )  # nor 5 $ or 3 $
                    (?: \\. | (?!\n\n)[^$\\] )++ ) \$ (?!\d)
    """,
    re.VERBOSE | re.DOTALL,
)
_DISPLAYS = ("display", "bracketed", "environment")
_PLACE = re.compile("\ue000(\\d+)\ue001")
_LOST_BACKSLASH = re.compile(r"[\b\f]|\t(?:an|ext|heta|imes|au|ilde|frac|op?)\b|\r(?:ho|ight|angle)|\nabla")
_STYLES = {"em": Style.EMPHASIS, "strong": Style.STRONG}


@dataclass(frozen=True)
class Wording:
    passages: tuple[Passage, ...]
    faults: tuple[str, ...]  # each with its cure


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("zero").enable(
        ["list", "table", "fence", "heading", "emphasis", "backticks", "escape", "newline"]
    )


def authors_text(text: str, drawn: Mapping[str, Node] = {}) -> Wording:
    """`{a}` stands for one of the drawn values."""
    from markdown_it.tree import SyntaxTreeNode

    reader = _Reader(drawn)
    if _LOST_BACKSLASH.search(text):
        reader.faults.append("TOML has turned a backslash into a control character: put the text in single quotes")
    source = _MATHS.sub(reader.set_aside, re.sub("[\ue000\ue001]", "", textwrap.dedent(text)))
    passages = reader.passages(SyntaxTreeNode(_parser().parse(source)).children, 0)
    return Wording(passages, tuple(dict.fromkeys(reader.faults)))


class _Reader:
    def __init__(self, drawn: Mapping[str, Node]) -> None:
        self.drawn = drawn
        self.faults: list[str] = []
        self.formulas: list[Piece | Line] = []

    def set_aside(self, found: re.Match[str]) -> str:
        kind = next((name for name in (*_DISPLAYS, "inline", "tight", "loose") if found[name]), None)
        if kind is None:
            return found[0].replace("*", r"\*") if found["times"] else found[0]
        self.formulas.append(self.formula(found[kind], found[0], kind in _DISPLAYS))
        return f"\ue000{len(self.formulas) - 1}\ue001"

    def formula(self, source: str, typed: str, is_display: bool) -> Piece | Line:
        try:
            latex, text = maths.checked(values.in_maths(calculator.as_latex(source, self.drawn), self.drawn))
        except InputError as error:
            self.faults.append(f"in {textwrap.shorten(typed, 60, placeholder=' ...')}, {error}")
            return Piece(values.in_words(" ".join(typed.split()), self.drawn))
        if not latex:
            return Piece("")
        return Line((Member(text, latex),), "") if is_display else Piece(text, latex)

    def passages(self, blocks: Sequence[SyntaxTreeNode], depth: int) -> tuple[Passage, ...]:
        """A display belongs to the words before it."""
        found: list[Passage] = []
        for each in (part for block in blocks for part in self.block(block, depth)):
            if isinstance(each, Passage):
                found.append(each)
            else:
                last = found.pop() if found else Passage(())
                found.append(replace(last, shown=(*last.shown, each)))
        return tuple(found)

    def block(self, node: SyntaxTreeNode, depth: int) -> Iterator[Passage | Shown]:
        match node.type:
            case "fence":
                yield Code(tuple(values.in_words(node.content, self.drawn).expandtabs(4).splitlines()))
            case "table":
                header, *rows = (tuple(map(self.cell, row.children)) for part in node.children for row in part.children)
                yield Grid(header, tuple(rows))
            case "bullet_list" | "ordered_list" if depth < DEEPEST_LIST:
                first = int(node.attrs.get("start", 1)) if node.type == "ordered_list" else None
                yield Items(tuple(self.passages(item.children, depth + 1) for item in node.children), first)
            case "bullet_list" | "ordered_list":
                self.faults.append(f"its lists are nested more than {DEEPEST_LIST} deep: flatten them")
                yield from (each for item in node.children for each in self.passages(item.children, depth))
            case _:
                yield from _paragraphs(list(self.pieces(node, (Style.STRONG,) if node.type == "heading" else ())))

    def cell(self, node: SyntaxTreeNode) -> Text:
        return tuple(
            Piece(each.members[0].text, each.members[0].latex) if isinstance(each, Line) else each or Piece(" ")
            for each in self.pieces(node, ())
        )

    def pieces(self, node: SyntaxTreeNode, styles: tuple[Style, ...]) -> Iterator[Piece | Line | None]:
        """None is a forced line break."""
        for child in node.children:
            match child.type:
                case "text":
                    yield from self.words(child.content, styles)
                case "softbreak":
                    yield Piece(" ")
                case "hardbreak":
                    yield None
                case "code_inline":
                    yield Piece(values.in_words(child.content, self.drawn), styles=(Style.CODE,))
                case kind:
                    more = [_STYLES[kind]] if kind in _STYLES else []
                    yield from self.pieces(child, tuple(dict.fromkeys([*styles, *more])))

    def words(self, text: str, styles: tuple[Style, ...]) -> Iterator[Piece | Line]:
        for place, part in enumerate(_PLACE.split(text)):
            if place % 2:
                yield self.formulas[int(part)]
            elif part:
                self.faults += _faults_in_words(part)
                yield Piece(values.in_words(part, self.drawn), styles=styles)


def _faults_in_words(words: str) -> Iterator[str]:
    if "$$" in words:
        yield "$$ is never closed: add another $$"
    elif command := re.search(r"\\[A-Za-z]{2,}", words):
        yield (
            f"{command[0]} stands outside maths: put a $ on each side of a formula, "
            "and use *stars* for emphasis and `backticks` for code"
        )
    if re.search(r"!\[.*\]\(.+\)", words):
        yield "pictures cannot be shown: describe it in words, or hand it out on its own"


def _paragraphs(pieces: list[Piece | Line | None]) -> Iterator[Passage | Line]:
    """A display or a forced break ends one."""
    words: list[Piece] = []
    for each in (*pieces, None):
        if isinstance(each, Piece):
            words.append(each)
            continue
        while words and not words[0].text.strip() and words[0].latex is None:
            del words[0]
        if words:
            yield Passage((replace(words[0], text=words[0].text.lstrip()), *words[1:]))
        if each:
            yield each
        words = []
