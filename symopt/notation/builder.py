"""The parser's output to our tree: where a function's argument ends, and what brackets mean."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from symopt.evidence import PastLimit, Unreadable
from symopt.notation import input_limits
from symopt.notation import tree as t
from symopt.notation.choices import Choices
from symopt.notation.functions import FORMULAS, KNOWN, MATRIX_OPERATIONS, OF_TWO
from symopt.notation.integral_signs import is_differential
from symopt.notation.lexing.scanner import Token
from symopt.notation.names import Vocabulary
from symopt.notation.parser import Parsed
from symopt.notation.tree import Node

JOINS = {"lines": "line", "where": "where", "rows": ";", "commas": ",", "either": "or", "both": "and"}
LEAVES = {"leaf", "number", "label"}
BINDERS = ("sum_head", "limit_head")  # each takes in the rest of its term
HEADS = ("head", "derivative_head", *BINDERS)
_NORMS: dict[Node, str] = {t.ONE: "1", t.TWO: "2", t.INFINITY: "oo"}
_MATRIX_NORMS = _NORMS | {t.TWO: "two", t.Name("F"): "F"}  # of a matrix, the 2-norm is not the plain one
_SEVERAL_ITEMS = {"run", "signed", *BINDERS}


@dataclass
class Builder:
    """Each method `_RULE` builds the parser's rule of that name."""

    text: str
    words: Vocabulary
    choices: Choices
    formula_in_u: Callable[[str], Node]

    def build(self, parsed: Parsed) -> Node:
        rule = parsed.rule
        built: Node
        if rule in LEAVES:
            built = parsed.children[0].value
        elif rule in _METHODS:
            built = _METHODS[rule](self, *parsed.children)
        elif rule in JOINS:
            built = t.Joined(tuple(map(self.build, parsed.children)), JOINS[rule])
        else:  # a head, with nothing to act on
            built = self._run(parsed)
        return built

    def error(self, problem: str, token: Token) -> Unreadable:
        return Unreadable(problem, self.text, token.position)

    def _relation(self, *parts: Any) -> Node:
        return t.Relation(tuple(map(self.build, parts[::2])), tuple(sign.value for sign in parts[1::2]))

    def _sets(self, first: Parsed, *rest: Any) -> Node:
        built = self.build(first)
        for operator, operand in zip(rest[::2], rest[1::2], strict=True):
            built = t.Joined((built, self.build(operand)), operator.value)
        return built

    def _sum(self, first: Parsed, *rest: Any) -> Node:
        terms = [self.build(first)]
        for place in range(0, len(rest), 2):
            terms.append(_with_sign(rest[place].value, self.build(rest[place + 1])))
        return t.Sum(tuple(terms))

    def _signed(self, sign: Token, operand: Parsed) -> Node:
        return _with_sign(sign.value, self.build(operand))

    def _term(self, first: Parsed, *rest: Any) -> Node:
        signs, items = _unsigned(first)
        if (place := _place_of_binder(items)) is not None:
            factors = [*self._factors(items[:place]), self._bound(items[place], items[place + 1 :], *rest)]
            return _with_signs(signs, t.product(factors))
        factors = self._factors(items)
        for place in range(0, len(rest), 2):
            operator, operand = rest[place], rest[place + 1]
            if operand.rule not in _SEVERAL_ITEMS:
                more = [self.build(operand)]
            elif _place_of_binder(_unsigned(operand)[1]) is not None:
                return _with_signs(signs, self._with_last_binder(factors, operator, rest[place + 1 :]))
            else:
                more = self._after_operator(operator, operand)
            if operator.value == "/":
                factors = [t.Quotient(t.product(factors), more.pop(0))]
            factors += self._kept(operator)
            factors += more
        return _with_signs(signs, t.product(factors))

    def _kept(self, operator: Token) -> list[Node]:
        """Between vectors, it matters which sign of multiplication was written."""
        return [t.Word(operator.value)] if self.words.matrices and operator.value in "·⊙" else []

    def _with_last_binder(self, factors: list[Node], operator: Token, rest: tuple[Any, ...]) -> Node:
        """The rest of the term holds a sum or a limit, which takes in all that follows it."""
        if operator.value != "/":
            return t.product([*factors, *self._kept(operator), self._term(*rest)])
        signs, items = _unsigned(rest[0])
        place = _place_of_binder(items)
        below, *after = [*self._factors(items[:place]), self._term(Parsed("run", items[place:]), *rest[1:])]
        return t.product([t.Quotient(t.product(factors), _with_signs(signs, below)), *after])

    def _after_operator(self, operator: Token, operand: Parsed) -> list[Node]:
        signs, items = _unsigned(operand)
        factors = self._factors(items)
        is_below = operator.value == "/" and len(factors) > 1
        if is_below and self.words.matrices and isinstance(factors[0], t.Transpose):  # x^T A x / x^T x
            ends = (n for n in range(2, len(factors)) if self.choices.takes_second(f"{n} below", operator.position))
            end = next(ends, len(factors))
            factors[:end] = [t.product(factors[:end])]
        elif is_below and self.choices.takes_second("whole denominator", operator.position):
            factors = [t.product(factors)]
        return [_with_signs(signs, factors[0]), *factors[1:]]

    def _run(self, *items: Parsed) -> Node:
        return t.product(self._factors(list(items)))

    def _factors(self, items: list[Parsed]) -> list[Node]:
        """Uses up the items."""
        factors = []
        while items:
            factors.append(self._take_factor(items))
        return factors

    def _take_factor(self, items: list[Parsed]) -> Node:
        item = items.pop(0)
        if item.rule in HEADS:
            return self._take_operand(item, items)
        if item.rule == "argument_sign":
            raise self.error("something is missing after this sign", item.children[0])
        built = self.build(item)
        if not items:
            return built
        if item.rule == "number" and _is_proper_fraction(items[0]):
            if self.choices.takes_second("mixed number", item.children[0].position):
                return t.Sum((built, self.build(items.pop(0))))
        elif isinstance(built, t.Power) and _is_plain(items[0]):
            last = _bare_exponent(item.children[1]) if item.children[1:] else None
            if last and self.choices.takes_second("whole exponent", last.position):
                return t.Power(built.base, t.product([built.exponent, *self._take_plain(items)]))
        return built

    def _take_operand(self, head: Parsed, items: list[Parsed]) -> Node:
        """The function, derivative or sum, with what it acts on."""
        token = head.children[0]
        if not items:
            raise self.error("this needs something to act on after it", token)
        if head.rule == "head":
            return self._call(head, *self._take_argument(items, token.position))
        if head.rule in BINDERS:
            operand, items[:] = items[:], []
            return self._bound(head, operand)
        of = self._take_factor(items) if _is_bracketed(items[0]) else t.product(self._factors(items))
        return t.Derivative(of, *token.value)

    def _take_plain(self, items: list[Parsed]) -> list[Node]:
        factors = []
        while items and _is_plain(items[0]):
            factors.append(self._take_factor(items))
        return factors

    def _take_argument(self, items: list[Parsed], position: int) -> tuple[Node, Node | None]:
        """The argument, and the power to which the function's value is then raised, as in `sin(x)^2`."""
        first = items[0]
        if first.rule == "argument_sign" and len(items) > 1:
            sign = items.pop(0).children[0].value
            argument, exponent = self._take_argument(items, position)
            return _with_sign(sign, argument), exponent
        if first.rule == "power" and _is_bracketed(first.children[0], "(["):
            base, exponent = map(self.build, items.pop(0).children)
            return base, exponent
        raised = first.children[0] if first.rule == "power" else first
        if raised.rule == "postfix" and raised.children[1].value == "+" and _is_bracketed(raised.children[0], "(["):
            raise self.error("put brackets around all that is meant, as in (ln(x))_+", raised.children[1])
        is_transposed = self.words.matrices and first.rule == "postfix" and first.children[1].value != "!"
        if is_transposed and _is_bracketed(first.children[0], "(["):
            return self.build(items.pop(0).children[0]), t.Word("T")
        if _is_bracketed(first, "([{|") or first.rule in HEADS:
            return self._take_factor(items), None
        factors = [self._take_factor(items)]
        while items and _is_plain(items[0]):
            if t.names(factors[-1]) and self.choices.takes_second("short argument", position):  # cos x x^2
                break
            factors.append(self._take_factor(items))
        may_go_on = items and _is_bracketed(items[0], "(")  # cos 2(x + 1)
        if may_go_on and self.choices.takes_second("long argument", position):
            factors.append(self._take_factor(items))
        return t.product(factors), None

    def _call(self, head: Parsed, argument: Node, outer_power: Node | None) -> Node:
        token, scripts = head.children[0], {script.rule: script.children[0] for script in head.children[1:]}
        name, power = token.value, self.build(scripts["above"]) if "above" in scripts else None
        if power and power == t.Negative(t.ONE) and name in KNOWN and KNOWN[name].arc:
            name, power = KNOWN[name].arc, None
        value = self._apply(name, argument, token)
        if "below" in scripts:
            if name != "ln":
                raise self.error("only log takes a subscript", token)
            value = self._called("log", t.Quotient(value, t.Call("ln", (self.build(scripts["below"]),))))
        if power:
            value = t.Power(value, power)
        if outer_power and self._transposes(value, outer_power):
            return t.Transpose(value)
        return t.Power(value, outer_power) if outer_power else value

    def _apply(self, name: str, argument: Node, token: Token) -> Node:
        arguments = argument.items if isinstance(argument, t.Group) else (argument,)
        if definition := self.words.definition(name):
            if len(arguments) != len(definition.variables):
                raise self.error(f"{name} takes {len(definition.variables)} value(s)", token)
            return t.substitute(definition.body, dict(zip(definition.variables, arguments, strict=True)))
        if name in MATRIX_OPERATIONS:
            return t.Call(name, arguments)
        if name in KNOWN and KNOWN[name].many:
            if len(arguments) < 2:
                raise self.error(f"{name} needs two or more values in brackets, as in {name}(0, x)", token)
            return t.Call(name, arguments)
        if name == "ln" and len(arguments) == 2:
            return self._called("log", t.Quotient(t.Call("ln", arguments[:1]), t.Call("ln", arguments[1:])))
        if name in OF_TWO:
            if len(arguments) != 2:
                raise self.error(f"{name} takes two values", token)
            return t.substitute(self.formula_in_u(OF_TWO[name]), dict(zip("uv", arguments, strict=True)))
        if len(arguments) != 1:
            raise self.error(f"{name} takes one value", token)
        if name in FORMULAS:
            return self._called(name, t.substitute(self.formula_in_u(FORMULAS[name]), {"u": arguments[0]}))
        return t.Call(name, arguments)

    def _called(self, name: str, formula: Node) -> Node:
        """An author's name is kept. A student is shown the formula that a name was taken for."""
        return t.with_name(formula, name) if self.words.author else formula

    def _applied(self, token: Token, argument: Parsed) -> Node:
        return self._apply(token.value, self.build(argument), token)

    def _bound(self, head: Parsed, items: list[Parsed], *rest: Any) -> Node:
        """A sum or a limit, of the rest of its term."""
        token = head.children[0]
        signs = [items.pop(0).children[0].value] if items and items[0].rule == "argument_sign" else []
        if not items:
            raise self.error("this needs something to act on after it", token)
        body = _with_signs(signs, self._term(Parsed("run", items), *rest))
        if head.rule == "sum_head":
            return self._index_sum(head, body)
        return t.Limit(body, token.value.variables, self.build(head.children[1]), token.value.side)

    def _integral(self, integrand: Parsed, *ends: Parsed) -> Node:
        body = self.build(integrand)
        by = next((each.word[1:] for each in t.walk(body) if is_differential(each)), min(t.names(body), default="x"))
        return t.Integral((_without_differentials(body), t.Name(by), *map(self.build, ends)))

    def _evaluation(self, *parts: Parsed) -> Node:
        return t.Evaluation(*map(self.build, parts))

    def _index_sum(self, head: Parsed, body: Node) -> Node:
        token, below, above = head.children
        match self.build(below):
            case t.Relation((t.Name(index), first), ("=",)):
                return t.IndexSum(body, index, first, self.build(above))
        raise self.error("a sum needs its index and both ends, as in \\sum_{i=1}^{n}", token)

    def _power(self, base: Parsed, exponent: Parsed) -> Node:
        of, to = self.build(base), self.build(exponent)
        if isinstance(to, (t.Word, t.Name)) and self._transposes(of, to):
            return t.Transpose(of)
        is_braced = base.rule == "bracketed" and base.children[0].value == "{" and isinstance(of, t.Product | t.Sum)
        if is_braced and self.choices.takes_second("braces unseen", base.children[0].position):
            return _with_last_raised(of, to)
        return t.Power(of, to)

    def _transposes(self, base: Node, exponent: Node) -> bool:
        return exponent == t.Word("T") or (exponent == t.Name("T") and "T" not in self.words.declared and base != t.E)

    def _postfix(self, operand: Parsed, token: Token) -> Node:
        of = self.build(operand)
        if token.value == "+":
            return self._apply("relu", of, token)
        if token.value == "!":
            value = t.rational(of)
            if value is None or value < 0 or value.denominator != 1:
                raise self.error("a factorial needs a whole number", token)
            if value > input_limits.FACTORIAL:
                raise PastLimit(f"a factorial is of a number larger than {input_limits.FACTORIAL}")
            return t.Number(Fraction(math.factorial(int(value))), f"{value}!")
        return t.Transpose(of) if token.value == "T" or self.words.matrices else t.Derivative(of, "")

    def _subscripted(self, operand: Parsed, subscript: Parsed) -> Node:
        index, orders = self.build(subscript), _MATRIX_NORMS if self.words.matrices else _NORMS
        match self.build(operand):
            case t.Name(name):
                return t.Indexed(name, index)
            case t.Norm(of) | t.Call("abs", (t.Call("abs", (of,)),)) if index in orders:
                return t.Norm(of, orders[index])
        raise self.error("only a variable or a norm takes a subscript", _first_token(subscript))

    def _fraction(self, top: Parsed, bottom: Parsed) -> Node:
        return t.Quotient(self.build(top), self.build(bottom))

    def _root(self, *parts: Parsed) -> Node:
        of, index = self.build(parts[-1]), self.build(parts[0]) if len(parts) == 2 else t.TWO
        if isinstance(index, t.Number) and index.value.denominator == 1 and index.value >= 2:
            return t.Root(of, int(index.value))
        return t.Power(of, t.Quotient(t.ONE, index))

    def _bracketed(self, opening: Token, *rest: Any) -> Node:
        brackets = opening.value[-1] + rest[-1].value
        if len(rest) == 1:
            if brackets not in ("{}", "[]"):
                raise self.error("these brackets are empty", opening)
            return t.Group((), "{}")
        inner = self.build(rest[0])
        if brackets in ("||", "‖‖"):
            return t.Call("abs", (inner,)) if brackets == "||" else t.Norm(inner)
        if isinstance(inner, t.Joined) and inner.by == ";" and any(map(_is_comma_list, inner.items)):
            return self._matrix(
                [tuple(t.children(row)) if _is_comma_list(row) else (row,) for row in inner.items], opening
            )
        if isinstance(inner, t.Joined) and inner.by in ",;":
            return t.Group(inner.items, brackets)
        if opening.value == "\\{":
            return t.Group((inner,), "{}")
        if brackets in ("(]", "[)"):
            raise self.error("this bracket is closed by one of another kind", opening)
        return inner

    def _environment(self, begin: Token, *rows: Parsed) -> Node:
        cells = [tuple(map(self.build, row.children)) for row in rows]
        if "cases" in begin.value and all(len(row) == 1 for row in cells):  # a system: x = 1 over y = 2
            return t.Joined(tuple(row[0] for row in cells), "and")
        if "cases" not in begin.value:
            return self._matrix(cells, begin)
        if any(len(row) != 2 for row in cells):
            raise self.error("each case needs a value, then &, then its condition", begin)
        conditions = [row[1] for row in cells]
        if conditions[-1] == t.Word("otherwise"):
            conditions.pop()
        return t.Cases(tuple(row[0] for row in cells), tuple(conditions))

    def _matrix(self, rows: list[tuple[Node, ...]], token: Token) -> Node:
        if len({len(row) for row in rows}) != 1:
            raise self.error("the rows of this matrix differ in length", token)
        return t.Matrix(tuple(entry for row in rows for entry in row), len(rows[0]))


_RULES = "relation sets sum signed term run applied power postfix subscripted fraction root bracketed environment"
_METHODS = {rule: getattr(Builder, "_" + rule) for rule in (*_RULES.split(), "integral", "evaluation")}


def _with_last_raised(node: Node, exponent: Node) -> Node:
    """LaTeX sets `{4x}^3` so that it looks like 4x³."""
    if isinstance(node, t.Negative):
        return t.Negative(_with_last_raised(node.of, exponent))
    if not isinstance(node, t.Product | t.Sum):
        return t.Power(node, exponent)
    *front, last = t.children(node)
    return type(node)((*front, _with_last_raised(last, exponent)))


def _without_differentials(node: Node) -> Node:
    if isinstance(node, t.Product):
        node = t.product([factor for factor in node.factors if not is_differential(factor)])
    return t.ONE if is_differential(node) else t.map_children(node, _without_differentials)


def _is_comma_list(node: Node) -> bool:
    return isinstance(node, t.Joined) and node.by == ","


def _with_sign(sign: str, node: Node) -> Node:
    if sign in "+-":
        return t.Negative(node) if sign == "-" else node
    return t.PlusMinus(node, sign == "±")


def _with_signs(signs: list[str], node: Node) -> Node:
    for sign in reversed(signs):
        node = _with_sign(sign, node)
    return node


def _unsigned(parsed: Parsed) -> tuple[list[str], list[Parsed]]:
    """The leading signs, and the items written side by side after them."""
    signs = []
    while parsed.rule == "signed":
        signs.append(parsed.children[0].value)
        parsed = parsed.children[1]
    return signs, list(parsed.children) if parsed.rule == "run" else [parsed]


def _place_of_binder(items: list[Parsed]) -> int | None:
    for item in items:
        if item.rule in BINDERS:
            return items.index(item)
    return None


def _first_token(parsed: Parsed | Token) -> Token:
    return parsed if isinstance(parsed, Token) else _first_token(parsed.children[0])


def _is_bracketed(item: Parsed, openings: str = "([{") -> bool:
    return item.rule == "bracketed" and item.children[0].value[-1] in openings


def _is_plain(item: Parsed) -> bool:
    """Whether the item continues an unbracketed argument: a number, a variable, or a power of one."""
    if item.rule == "power":
        return _is_plain(item.children[0]) and _first_token(item).value != t.E
    return item.rule in ("number", "leaf", "subscripted")


def _bare_exponent(exponent: Parsed) -> Token | None:
    while exponent.rule == "signed":
        exponent = exponent.children[1]
    return exponent.children[0] if exponent.rule in ("number", "leaf") else None


def _is_number(part: Parsed) -> bool:
    is_in_brackets = part.rule == "bracketed" and len(part.children) == 3
    return _is_number(part.children[1]) if is_in_brackets else part.rule == "number"


def _is_proper_fraction(item: Parsed) -> bool:
    return item.rule == "fraction" and all(map(_is_number, item.children))
