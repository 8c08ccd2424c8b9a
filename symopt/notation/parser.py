"""Tokens to a parse tree, by recursive descent. Calculator syntax, LaTeX and Unicode have the same tokens.

list     = member (SEPARATOR member)*           grouped by `LEVELS`
member   = LABEL | term (ADD term)* [AT_ENDS atom atom]
term     = signed (MULTIPLY signed)*
signed   = ADD signed | (power | head)+         the builder finds each function's argument in such a run
head     = SIGN | DERIVATIVE | SUM _ atom ^ atom | LIMIT atom | FUNCTION [_ atom] [^ [ADD] atom]
power    = atom (POSTFIX | _ atom)* [^ exponent] | atom BETWEEN_ENDS atom atom
exponent = power | ADD exponent | FUNCTION power
atom     = NUMBER | LEAF | OPEN [list] CLOSE | FRACTION atom atom | ROOT [atom] atom | BEGIN rows END
           | (INTEGRAL | DEFINITE atom atom) term (ADD term)*        up to the term that holds a differential
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from symopt.evidence import Unreadable
from symopt.notation.integral_signs import is_differential
from symopt.notation.lexing.scanner import Token

# From the loosest separator to the tightest, with the name of what it joins.
LEVELS = {
    "_LINE": "lines", "_WHERE": "where", "_SEMICOLON": "rows", "_COMMA": "commas", "_OR": "either", "_AND": "both",
    "RELATION": "relation", "SET_OPERATOR": "sets",
}  # fmt: skip
_RANKS = {separator: rank for rank, separator in enumerate(LEVELS)}
_STARTS_ATOM = {"NUMBER", "LEAF", "OPEN", "_FRACTION", "_ROOT", "_ROOT_WITH_INDEX", "BEGIN", "_INTEGRAL", "_DEFINITE"}
_STARTS_HEAD = {"FUNCTION", "DERIVATIVE", "SUM", "LIMIT", "SIGN"}
_STARTS_ITEM = _STARTS_ATOM | _STARTS_HEAD
_STARTS_SCRIPT = {"POSTFIX", "_BELOW", "_ABOVE"}
_LEAF_RULES = {"NUMBER": "number", "LEAF": "leaf"}
_END = "END OF TEXT"


@dataclass(slots=True)
class Parsed:
    rule: str
    children: list[Any]  # each a `Parsed` or a `Token`


def parse(tokens: list[Token], text: str) -> Parsed:
    parser = _Parser([Token(_END, "", len(text)), *reversed(tokens)], text)
    parsed = parser.list_from(0)
    parser.take(_END)
    return parsed


def _has_differential(part: Parsed | Token) -> bool:
    return is_differential(part.value) if isinstance(part, Token) else any(map(_has_differential, part.children))


class _Parser:
    def __init__(self, pending: list[Token], text: str) -> None:
        self.pending, self.text = pending, text  # the next token is the last

    def unexpected(self) -> Unreadable:
        token = self.pending[-1]
        if token.type == _END:
            return Unreadable("it stops too early: something is missing at the end", self.text, token.position)
        return Unreadable("something is missing before this, or it does not belong here", self.text, token.position)

    def take(self, kind: str) -> Token:
        if self.pending[-1].type != kind:
            raise self.unexpected()
        return self.pending.pop()

    def skips(self, kind: str) -> bool:
        return self.pending[-1].type == kind and bool(self.pending.pop())

    def list_from(self, least: int) -> Parsed:
        """Joined by separators of at least that rank."""
        pending = self.pending
        found = Parsed("label", [pending.pop()]) if pending[-1].type == "LABEL" else self.sum()
        if self.skips("_AT_ENDS"):
            found = self.sum(Parsed("evaluation", [found, self.atom(), self.atom()]))
        while (rank := _RANKS.get(separator := pending[-1].type, -1)) >= least:
            children: list[Any] = [found]
            while pending[-1].type == separator:
                if (separator == "_WHERE" and children[1:]) or (separator == "SET_OPERATOR" and found.rule == "label"):
                    raise self.unexpected()
                token = pending.pop()
                children += [] if separator[0] == "_" else [token]
                children.append(self.list_from(rank + 1))
            found = Parsed(LEVELS[separator], children)
        return found

    def sum(self, first: Parsed | None = None) -> Parsed:
        first, pending = first or self.term(), self.pending
        if pending[-1].type != "ADD":
            return first
        children: list[Any] = [first]
        while pending[-1].type == "ADD":
            children += (pending.pop(), self.term())
        return Parsed("sum", children)

    def term(self) -> Parsed:
        first, pending = self.signed(), self.pending
        if pending[-1].type != "MULTIPLY":
            return first
        children: list[Any] = [first]
        while pending[-1].type == "MULTIPLY":
            children += (pending.pop(), self.signed())
        return Parsed("term", children)

    def signed(self) -> Parsed:
        pending = self.pending
        if pending[-1].type == "ADD":
            return Parsed("signed", [pending.pop(), self.signed()])
        items: list[Parsed] = []
        while (kind := pending[-1].type) in _STARTS_ITEM or not items:
            if kind in _LEAF_RULES and pending[-2].type not in _STARTS_SCRIPT:  # most items are as simple as this
                items.append(Parsed(_LEAF_RULES[kind], [pending.pop()]))
            else:
                items.append(self.head(kind) if kind in _STARTS_HEAD else self.power())
        return Parsed("run", items) if len(items) > 1 else items[0]

    def head(self, kind: str) -> Parsed:
        children: list[Any] = [self.pending.pop()]
        if kind == "SUM":
            for script in ("_BELOW", "_ABOVE"):
                self.take(script)
                children.append(self.atom())
            if (sign := self.pending[-1]).type == "ADD":
                self.pending[-1] = Token("SIGN", sign.value, sign.position)
            return Parsed("sum_head", children)
        if kind == "LIMIT":
            return Parsed("limit_head", [*children, self.atom()])
        if kind != "FUNCTION":
            return Parsed("argument_sign" if kind == "SIGN" else "derivative_head", children)
        if self.skips("_BELOW"):
            children.append(Parsed("below", [self.atom()]))
        if self.skips("_ABOVE"):
            is_signed = self.pending[-1].type == "ADD"
            exponent = Parsed("signed", [self.pending.pop(), self.atom()]) if is_signed else self.atom()
            children.append(Parsed("above", [exponent]))
        return Parsed("head", children)

    def power(self) -> Parsed:
        base, pending = self.atom(), self.pending
        if pending[-1].type == "_BETWEEN_ENDS" and pending.pop():
            return Parsed("evaluation", [base, self.atom(), self.atom()])
        while (kind := pending[-1].type) in ("POSTFIX", "_BELOW"):
            token = pending.pop()
            base = Parsed("postfix", [base, token]) if kind == "POSTFIX" else Parsed("subscripted", [base, self.atom()])
        if kind != "_ABOVE":
            return base
        pending.pop()
        return Parsed("power", [base, self.exponent()])

    def exponent(self) -> Parsed:
        kind = self.pending[-1].type
        if kind == "ADD":
            return Parsed("signed", [self.pending.pop(), self.exponent()])
        return Parsed("applied", [self.pending.pop(), self.power()]) if kind == "FUNCTION" else self.power()

    def atom(self) -> Parsed:
        kind = self.pending[-1].type
        if kind in _LEAF_RULES:
            return Parsed(_LEAF_RULES[kind], [self.pending.pop()])
        if kind not in _STARTS_ATOM:
            raise self.unexpected()
        token = self.pending.pop()
        if kind == "OPEN":
            inner = [] if self.pending[-1].type == "CLOSE" else [self.list_from(_RANKS["_WHERE"])]
            return Parsed("bracketed", [token, *inner, self.take("CLOSE")])
        if kind in ("_INTEGRAL", "_DEFINITE"):
            ends = [self.atom(), self.atom()] if kind == "_DEFINITE" else []
            return Parsed("integral", [self.integrand(), *ends])
        if kind == "BEGIN":
            return Parsed("environment", [token, *self.rows()])
        operands = [self.atom()] if kind == "_ROOT" else [self.atom(), self.atom()]
        return Parsed("fraction" if kind == "_FRACTION" else "root", operands)

    def integrand(self) -> Parsed:
        children: list[Any] = [self.term()]
        while self.pending[-1].type == "ADD" and not _has_differential(children[-1]):
            children += (self.pending.pop(), self.term())
        return Parsed("sum", children) if children[1:] else children[0]

    def rows(self) -> list[Parsed]:
        rows: list[Parsed] = []
        while not rows or self.skips("_NEXT_ROW"):
            rows.append(Parsed("row", [self.list_from(_RANKS["_WHERE"])]))
            while self.skips("_NEXT_CELL"):
                rows[-1].children.append(self.list_from(_RANKS["_WHERE"]))
        self.take("_END")
        return rows
