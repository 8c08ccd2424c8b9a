"""A formula laid out in two dimensions, in plain characters."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.notation import printer
from symopt.notation import tree as t
from symopt.notation.printer import precedence, to_text
from symopt.notation.tree import Node

_RAISED = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_TALL = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "|": "│││"}


@dataclass(frozen=True)
class Block:
    lines: tuple[str, ...]  # of equal length
    base: int = 0  # the line that neighbours stand on

    @property
    def width(self) -> int:
        return len(self.lines[0])


def _beside(*parts: Block | str) -> Block:
    blocks = [Block((part,)) if isinstance(part, str) else part for part in parts]
    above, below = max(b.base for b in blocks), max(len(b.lines) - b.base for b in blocks)
    rows = (
        "".join(b.lines[b.base + n] if 0 <= b.base + n < len(b.lines) else " " * b.width for b in blocks)
        for n in range(-above, below)
    )
    return Block(tuple(rows), above)


def _stacked(blocks: list[Block], base: int | None = None) -> Block:
    width = max(block.width for block in blocks)
    lines = tuple(line.center(width) for block in blocks for line in block.lines)
    return Block(lines, len(lines) // 2 if base is None else base)


def _fenced(inner: Block, fences: str = "()") -> Block:
    def fence(mark: str) -> Block:
        top, middle, bottom = list(_TALL[mark])
        return Block((top, *middle * (len(inner.lines) - 2), bottom), inner.base)

    left, right = (fence(mark) if len(inner.lines) > 1 else mark for mark in fences)
    return _beside(left, inner, right)


def _laid_out(node: Node, least: int = printer.LOOSE) -> Block:
    if precedence(node) < least:
        return _fenced(_laid_out(node))
    match node:
        case t.Sum((first, *others)):
            terms = ((" - ", term.of) if isinstance(term, t.Negative) else (" + ", term) for term in others)
            return _beside(
                _laid_out(first), *(part for sign, term in terms for part in (sign, _laid_out(term, printer.PRODUCT)))
            )
        case t.Negative(of):
            return _beside("- " if isinstance(of, t.Quotient) else "-", _laid_out(of, printer.PRODUCT))
        case t.Product((first, *others)):
            return _beside(
                _laid_out(first, printer.PRODUCT),
                *(part for factor in others for part in ("·", _laid_out(factor, printer.PRODUCT))),
            )
        case t.Quotient(top, bottom):
            above, below = _laid_out(top), _laid_out(bottom)
            return _stacked([above, Block(("─" * max(above.width, below.width),)), below], len(above.lines))
        case t.Power(base, exponent):
            lower, raised = _laid_out(base, printer.ATOM), to_text(exponent)
            if raised.lstrip("-").isdigit():
                return _beside(lower, Block((raised.translate(_RAISED), *[" " * len(raised)] * lower.base), lower.base))
            return _beside(lower, Block((raised, *[" " * len(raised)] * (lower.base + 1)), lower.base + 1))
        case t.Root(of, 2):
            return _beside("√", _laid_out(of, printer.ATOM))
        case t.Call(name, (argument,)):
            return _fenced(_laid_out(argument), "||") if name == "abs" else _beside(name, _fenced(_laid_out(argument)))
        case t.Matrix():
            return _matrix(node)
    return Block((to_text(node),))


def _matrix(node: t.Matrix) -> Block:
    cells = [[_laid_out(entry) for entry in row] for row in node.rows]
    widths = [max(cell.width for cell in column) for column in zip(*cells, strict=True)]
    rows = [
        _beside(
            *(Block(tuple(line.center(w + 2) for line in c.lines), c.base) for c, w in zip(row, widths, strict=True))
        )
        for row in cells
    ]
    if any(len(row.lines) > 1 for row in rows):
        rows = [block for row in rows for block in (Block((" ",)), row)][1:]
    return _fenced(_stacked(rows), "[]")


def two_dimensional(node: Node, room: int) -> list[str]:
    """Empty where one line says it as well, or where it does not fit."""
    block = _laid_out(node)
    return [line.rstrip() for line in block.lines] if len(block.lines) > 1 and block.width <= room else []
