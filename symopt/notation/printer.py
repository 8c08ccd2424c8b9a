"""A tree as calculator syntax or as LaTeX. Reading either gives the same value back."""

from __future__ import annotations

import re
from collections.abc import Callable

from flint import fmpq

from symopt.notation import tree as t
from symopt.notation.functions import KNOWN, LATEX_HAS, MATRIX_OPERATIONS
from symopt.notation.names import GREEK
from symopt.notation.shorthands import as_called
from symopt.notation.tree import Node

LOOSE, SUM, SIGNED, PRODUCT, POWER, ATOM = range(6)
SHOWN_DIGITS = 6
_SHORTHAND_LATEX = {"log10": r"\log_{10}", "log2": r"\log_{2}"}
_SHORTHAND_LATEX |= {"a" + name: rf"\operatorname{{arc{name}}}" for name in ("cot", "sec", "csc")}


_PRECEDENCE = {
    **dict.fromkeys((t.Relation, t.Joined), LOOSE),
    t.Sum: SUM,
    **dict.fromkeys((t.Negative, t.PlusMinus, t.IndexSum, t.Limit), SIGNED),
    **dict.fromkeys((t.Product, t.Quotient, t.Derivative, t.Integral, t.Evaluation), PRODUCT),
    **dict.fromkeys((t.Power, t.Transpose), POWER),
}


def precedence(node: Node) -> int:
    if type(node) is t.Number:
        is_compound = "e" in node.typed if node.typed else node.value.denominator != 1
        return PRODUCT if is_compound else ATOM
    if type(node) is t.Implicit:
        return SIGNED if node.number.decimal(3).startswith("-") else PRODUCT
    if type(node) is t.Call and node.name == "odot":
        return SIGNED
    return ATOM if as_called(node) else _PRECEDENCE.get(type(node), ATOM)


class TextPrinter:
    """Each method `_CLASS` prints the node of that class."""

    signs = {"in": "in", "~=": "≈"}
    joins = {",": ", ", ";": "; ", "line": " => ", "where": " : ", "union": " U ", "minus": " except "}
    words = {"reals": "ℝ", "integers": "ℤ"}
    plus_minus, minus_plus = "±", "∓"
    thin_space = " "

    def __init__(self) -> None:
        self.methods: dict[type, Callable[[Node], str]] = {
            kind: getattr(self, "_" + kind.__name__) for kind in Node.__subclasses__()
        }

    def print(self, node: Node, least: int = LOOSE) -> str:
        node = as_called(node) or node
        printed = self.methods[type(node)](node)
        return self.bracket(printed) if least and precedence(node) < least else printed

    def both_signs(self, node: t.PlusMinus) -> str:
        return self.plus_minus if node.plus_first else self.minus_plus

    def bracket(self, inner: str, brackets: str = "()") -> str:
        return brackets[0] + inner + brackets[1]

    def commas(self, nodes: tuple[Node, ...]) -> str:
        return ", ".join(map(self.print, nodes))

    def signed_terms(self, node: t.Sum) -> list[str]:
        """The terms, each but the first with its sign in front."""
        terms = [self.print(node.terms[0], SUM)]
        for term in node.terms[1:]:
            if isinstance(term, t.Negative):
                terms.append("- " + self._after_sign(term.of))
            elif isinstance(term, t.PlusMinus):
                terms.append(f"{self.both_signs(term).strip()} {self._after_sign(term.of)}")
            else:
                terms.append("+ " + self._after_sign(term))
        return terms

    def _after_sign(self, node: Node) -> str:
        return self.print(node, SIGNED if isinstance(node, t.IndexSum | t.Limit) else PRODUCT)

    def _Sum(self, node: t.Sum) -> str:
        return " ".join(self.signed_terms(node))

    def _Number(self, node: t.Number) -> str:
        return node.typed or _digits(node)

    def _Name(self, node: t.Name | t.Constant) -> str:
        return node.name.replace("+", "⁺").replace("-", "⁻")

    _Constant = _Name

    def _Implicit(self, node: t.Implicit) -> str:
        return node.number.decimal(SHOWN_DIGITS) + "…"

    def _Negative(self, node: t.Negative) -> str:
        return "-" + self._after_sign(node.of)

    def _PlusMinus(self, node: t.PlusMinus) -> str:
        return self.both_signs(node) + self._after_sign(node.of)

    def _Product(self, node: t.Product) -> str:
        printed = ""
        for factor, following in zip(node.factors, node.factors[1:], strict=False):
            sign = " " if {factor, following} & {t.DOT, t.ENTRYWISE} else "*"
            printed += self._factor(factor, node, POWER if isinstance(factor, t.Quotient) else PRODUCT) + sign
        return printed + self._factor(node.factors[-1], node)

    def _factor(self, factor: Node, product: t.Product, least: int | None = None) -> str:
        """The last has no `least`. An inner product keeps its brackets beside other letters, as in (a^T x) b."""
        is_inner = isinstance(factor, t.Product) and isinstance(factor.factors[0], t.Transpose)
        if is_inner and sum(t.rational(each) is None for each in product.factors) > 1:
            least = ATOM
        return self._after_sign(factor) if least is None else self.print(factor, least)

    def _Quotient(self, node: t.Quotient) -> str:
        return f"{self.print(node.top, PRODUCT)}/{self.print(node.bottom, POWER)}"

    def _Power(self, node: t.Power) -> str:
        return f"{self._beside_caret(node.base)}^{self._beside_caret(node.exponent)}"

    def _beside_caret(self, node: Node) -> str:
        """A cube root is written as a power, and so needs brackets as one does."""
        is_power = isinstance(node, t.Root) and node.index != 2 and not as_called(node)
        return self.bracket(self.print(node)) if is_power else self.print(node, ATOM)

    def _Root(self, node: t.Root) -> str:
        return f"sqrt({self.print(node.of)})" if node.index == 2 else f"{self._beside_caret(node.of)}^(1/{node.index})"

    def _Call(self, node: t.Call) -> str:
        if node.name == "odot":
            return " ⊙ ".join(self.print(each, POWER) for each in node.arguments)
        if node.name == "log":
            of, base = node.arguments
            return f"log_{self.print(base) if _is_whole(base) else '{' + self.print(base) + '}'}({self.print(of)})"
        return f"{node.name}({self.commas(node.arguments)})"

    def _Applied(self, node: t.Applied) -> str:
        return self.print(t.Name(node.name)) + self.bracket(self.commas(node.arguments))

    def _Cases(self, node: t.Cases) -> str:
        conditions = [*map(self.print, node.conditions), r"\text{otherwise}"]
        rows = [f"{self.print(value)} & {condition}" for value, condition in zip(node.values, conditions, strict=False)]
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"

    def _Relation(self, node: t.Relation) -> str:
        printed = self.print(node.members[0])
        for sign, member in zip(node.signs, node.members[1:], strict=True):
            printed += f" {self.signs.get(sign, sign)} {self.print(member)}"
        return printed

    def _Joined(self, node: t.Joined) -> str:
        def needs_brackets(item: Node) -> bool:
            return node.by == "and" and isinstance(item, t.Joined)

        items = [self.print(item, SUM if needs_brackets(item) else LOOSE) for item in node.items]
        return self.joins.get(node.by, f" {node.by} ").join(items)

    def _Group(self, node: t.Group) -> str:
        return self.bracket(self.commas(node.items), node.brackets)

    def _Matrix(self, node: t.Matrix) -> str:
        if node.columns == 1:
            return f"[{self.commas(node.entries)}]"
        return "[" + ", ".join(f"[{self.commas(row)}]" for row in node.rows) + "]"

    def _Word(self, node: t.Word) -> str:
        return self.words.get(node.word, node.word)

    def _Label(self, node: t.Label) -> str:
        return node.text

    def _Derivative(self, node: t.Derivative) -> str:
        if not node.by:
            return self.print(node.of, ATOM) + ("" if isinstance(node.of, t.Label) else "'")
        d, order = "∂" if node.partial else "d", f"^{node.order}" if node.order > 1 else ""
        return f"{d}{order}/{d}{node.by}{order} ({self.print(node.of)})"

    def _Limit(self, node: t.Limit) -> str:
        side = {-1: "-", 0: "", 1: "+"}[node.side]
        return f"lim({self._moving(node)}→{self.print(node.to)}{side}) {self._after_sign(node.of)}"

    def _moving(self, node: t.Limit) -> str:
        names = self.commas(tuple(map(t.Name, node.by)))
        return f"({names})" if node.by[1:] else names

    def _Integral(self, node: t.Integral) -> str:
        of, by, *ends = node.pieces
        sign = self.words.get("∫", "∫") + (self._ends(*ends) if ends else "")
        return f"{sign} {self.print(of, PRODUCT)}{self.thin_space}d{self.print(by)}"

    def _Evaluation(self, node: t.Evaluation) -> str:
        return self.bracket(self.print(node.of), "[]") + self._ends(node.low, node.high)

    def _ends(self, low: Node, high: Node) -> str:
        low_text, high_text = (
            text if re.fullmatch(r"\w|\d+|oo|pi", text) else f"({text})" for text in map(self.print, (low, high))
        )
        return f"_{low_text}^{high_text}"

    def _Indexed(self, node: t.Indexed) -> str:
        index = self.print(node.index)
        return f"{self.print(t.Name(node.name))}_" + (index if len(index) == 1 else "{" + index + "}")

    def _IndexSum(self, node: t.IndexSum) -> str:
        ends = f"_{{{node.index}={self.print(node.first)}}}^{{{self.print(node.last)}}}"
        return f"{self.words.get('sum', 'sum')}{ends} {self._after_sign(node.body)}"

    def _Norm(self, node: t.Norm) -> str:
        norm = self.bracket(self.print(node.of), "‖‖")
        if node.order in ("2", "two"):
            return norm
        return norm + "_" + (self.print(t.INFINITY) if node.order == "oo" else node.order)

    def _Identity(self, node: t.Identity) -> str:
        return "I"

    def _Ones(self, node: t.Ones) -> str:
        return self.words.get("ones", "ones")

    def _Transpose(self, node: t.Transpose) -> str:
        return self.print(node.of, ATOM) + "^" + self.words.get("T", "T")


class LatexPrinter(TextPrinter):
    signs = {"<=": r"\le", ">=": r"\ge", "!=": r"\ne", "in": r"\in", "~=": r"\approx"}
    joins = {",": r",\ ", ";": r";\ ", "line": r" \Rightarrow ", "where": " : ", "union": r" \cup "}
    joins |= {"minus": r" \setminus ", "and": r" \text{ and } ", "or": r" \text{ or } "}
    words = {"reals": r"\mathbb{R}", "integers": r"\mathbb{Z}", "...": r"\dots", "sum": r"\sum", "T": r"{\top}"}
    words |= {"∫": r"\int", "ones": r"\mathbf{1}", "·": r"\cdot", "⊙": r"\odot", "†": r"\dagger"}
    thin_space = r"\,"
    plus_minus, minus_plus = r"\pm ", r"\mp "
    fences = {"{": r"\{", "}": r"\}", "<": r"\langle ", ">": r"\rangle ", "‖": r"\|"}

    def bracket(self, inner: str, brackets: str = "()") -> str:
        left, right = (self.fences.get(bracket, bracket) for bracket in brackets)
        if brackets == "||" or re.search(r"\\frac|\\int|\\begin|\\sum|\\left", inner):
            return rf"\left{left}{inner}\right{right}"
        return left + inner + right

    def _Number(self, node: t.Number) -> str:
        mantissa, _, exponent = node.typed.partition("e")
        if exponent:
            return rf"{mantissa} \times 10^{{{int(exponent)}}}"
        return node.typed or (_digits(node) if node.value.denominator == 1 else self.print(t.number(node.value)))

    def _Name(self, node: t.Name | t.Constant) -> str:
        def piece(letters: str) -> str:
            if letters in GREEK:
                return "\\" + letters
            return letters if len(letters) == 1 or letters.isdigit() else rf"\mathit{{{letters}}}"

        stem, _, subscript = re.sub(r"[^A-Za-z0-9_]", "", node.name).partition("_")
        part = f"^{{{node.name[-1]}}}" if node.name[-1] in "+-" else ""  # the positive or negative part
        return piece(stem) + (f"_{{{piece(subscript.replace('_', ''))}}}" if subscript else "") + part

    def _Constant(self, node: t.Name | t.Constant) -> str:
        return {"pi": r"\pi", "oo": r"\infty", "e": "e"}[node.name]

    def _Implicit(self, node: t.Implicit) -> str:
        mantissa, _, exponent = node.number.decimal(SHOWN_DIGITS).partition("e")
        return mantissa + r"\ldots" + (rf" \times 10^{{{int(exponent)}}}" if exponent else "")

    def _Product(self, node: t.Product) -> str:
        printed = self._factor(node.factors[0], node, PRODUCT)
        for place, (before, factor) in enumerate(zip(node.factors, node.factors[1:], strict=False), 2):
            following = self._factor(factor, node, None if place == len(node.factors) else PRODUCT)
            is_fraction = following.startswith(r"\frac") and not isinstance(factor, t.Derivative)
            runs_on = following[0].isdigit() or (isinstance(factor, t.Name) and printed.split()[-1] == following)
            needs_dot = runs_on or is_fraction or isinstance(before, t.Implicit | t.Derivative)
            printed += (r" \cdot " if needs_dot else " ") + following
        return printed

    def _Quotient(self, node: t.Quotient) -> str:
        return rf"\frac{{{self.print(node.top)}}}{{{self.print(node.bottom)}}}"

    def _Power(self, node: t.Power) -> str:
        exponent = self.print(node.exponent)
        match node.exponent:
            case t.Quotient(top, t.Number() as bottom) if precedence(top) >= POWER:
                exponent = f"{self.print(top)}/{self.print(bottom)}"
            case t.Negative(t.Quotient(top, t.Number() as bottom)) if precedence(top) >= POWER:
                exponent = f"-{self.print(top)}/{self.print(bottom)}"
        if called := as_called(node.base):
            return f"{self.bracket(self.print(called))}^{{{exponent}}}"
        match node.base:
            case t.Call("mean", (t.Name(),)):
                return f"{self.print(node.base)}^{{{exponent}}}"
            case t.Call(name, (argument,)) if name not in ("abs", "ln", *MATRIX_OPERATIONS) and exponent.isdigit():
                return f"{_operator(name)}^{{{exponent}}}{self.bracket(self.print(argument))}"
            case t.Call(name) if name not in ("abs", "max", "min"):
                return f"{self.bracket(self.print(node.base))}^{{{exponent}}}"
            case t.Root():
                return f"{self.bracket(self.print(node.base))}^{{{exponent}}}"
            case t.Norm(_, order) if order != "2":
                return f"{self.print(node.base)}^{{{exponent}}}"
        return f"{self.print(node.base, ATOM)}^{{{exponent}}}"

    def _Root(self, node: t.Root) -> str:
        return rf"\sqrt{'' if node.index == 2 else [node.index]}{{{self.print(node.of)}}}"

    def _Call(self, node: t.Call) -> str:
        if node.name == "odot":
            return r" \odot ".join(self.print(each, POWER) for each in node.arguments)
        if node.name == "mean":
            return (
                "\\bar" if isinstance(node.arguments[0], t.Name) else "\\overline"
            ) + f"{{{self.commas(node.arguments)}}}"
        if node.name == "abs":
            return self.bracket(self.commas(node.arguments), "||")
        if node.name == "log":
            return rf"\log_{{{self.print(node.arguments[1])}}}" + self.bracket(self.print(node.arguments[0]))
        return _operator(node.name) + self.bracket(self.commas(node.arguments))

    def _Matrix(self, node: t.Matrix) -> str:
        rows = [" & ".join(map(self.print, row)) for row in node.rows]
        return r"\begin{bmatrix} " + r" \\ ".join(rows) + r" \end{bmatrix}"

    def _Label(self, node: t.Label) -> str:
        return r"\text{" + re.sub(r"[^A-Za-z0-9 ()*',/]", "", node.text) + "}"

    def _Derivative(self, node: t.Derivative) -> str:
        if not node.by:
            return super()._Derivative(node)
        d, order = r"\partial " if node.partial else "d", f"^{{{node.order}}}" if node.order > 1 else ""
        operator = rf"\frac{{{d}{order}}}{{{d}{self.print(t.Name(node.by))}{order}}}"
        return operator + self.bracket(self.print(node.of), "[]")

    def _Limit(self, node: t.Limit) -> str:
        to = "{" + self.print(node.to) + {-1: "}^{-}", 1: "}^{+}"}[node.side] if node.side else self.print(node.to)
        return rf"\lim_{{{self._moving(node)} \to {to}}} {self._after_sign(node.of)}"

    def _ends(self, low: Node, high: Node) -> str:
        return f"_{{{self.print(low)}}}^{{{self.print(high)}}}"


def _is_whole(node: Node) -> bool:
    return isinstance(node, t.Number) and not node.typed and node.value.denominator == 1


def _digits(node: t.Number) -> str:
    """FLINT writes long integers, which Python refuses to."""
    top, bottom = node.value.as_integer_ratio()
    return str(top) if bottom == 1 and top.bit_length() < 1000 else str(fmpq(top, bottom))


def _operator(name: str) -> str:
    if name in LATEX_HAS:
        return "\\" + name
    own = KNOWN[name].latex if name in KNOWN else _SHORTHAND_LATEX.get(name)
    return own or rf"\operatorname{{{name}}}"


to_text = TextPrinter().print
to_latex = LatexPrinter().print
