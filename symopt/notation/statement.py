"""What an author writes about a function, read into trees: its head, formula, domain and assumptions."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from symopt.evidence import InputError, UnknownLatex, Unreadable
from symopt.notation import entries, letting
from symopt.notation import tree as t
from symopt.notation.filling import filled_in
from symopt.notation.functions import SPELLINGS
from symopt.notation.matrices import properties
from symopt.notation.matrices.spelling import ONES, with_matrices
from symopt.notation.names import Definition, Vocabulary, canonical, natural_key, vocabulary
from symopt.notation.printer import to_text
from symopt.notation.reader import read
from symopt.notation.tree import Node

if TYPE_CHECKING:
    from numpy.typing import NDArray

Sizes = Mapping[str, Sequence[int | str]]

_HEAD = re.compile(
    r"\s*\$?\s*(\\?[^\W\d_]+(?:\d+|_\w+|_\{\w+\})?)\s*(?:(?:\\left)?\(([^()=]*?)(?:\\right)?\))?\s*:?=(?![=<>])"
)
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f]|\n(?=[a-z])")
_ZERO_WIDTH = re.compile("[\u00ad\u200b-\u200f\u2060\ufeff]")  # what is read is what the author sees
_FONT = re.compile(r"\\(?:mathbf|boldsymbol|bm|vec)")
_ONES = re.compile(ONES)


@dataclass(frozen=True)
class Statement:
    name: str
    formula: Node  # or an equation
    variables: tuple[str, ...]
    domain: tuple[Node, ...] = ()
    assumptions: tuple[Node, ...] = ()
    data: Mapping[str, NDArray[Any]] = field(default_factory=dict, compare=False)  # arrays; numbers are put in at once
    values: Mapping[str, Node] = field(default_factory=dict, compare=False)
    shapes: Mapping[str, tuple[Node, ...]] = field(default_factory=dict, compare=False)  # as the author declares them
    letter: str = field(default="", compare=False)  # the y of `y = ...`, where no variables follow it
    let: letting.Let = field(default=(), compare=False)  # which are put in, in all the trees above
    named: Node | None = field(default=None, compare=False)  # the formula with the names of `let`, if it has any
    in_letters: bool = False  # its arrays or their sizes are letters: see `matrices.model`
    properties: tuple[tuple[str, str], ...] = ()  # what is assumed of matrices, such as ("S", "symmetric")

    @property
    def is_equation(self) -> bool:
        return isinstance(self.formula, t.Relation)

    @property
    def equation(self) -> t.Relation | None:
        """`V = pi r^2` is a function, and can also be read as an equation if V is one of the variables."""
        if isinstance(self.formula, t.Relation):
            return self.formula
        return t.Relation((t.Name(self.letter), self.formula), ("=",)) if self.letter in self.variables else None

    @property
    def trees(self) -> tuple[Node, ...]:
        return self.formula, *self.domain, *self.assumptions

    def array(self, name: str) -> NDArray[Any] | None:
        """The data that a name stands for: `x_i` is row i of X when there is no x."""
        return self.data.get(name, self.data.get(name.upper()) if name not in self.variables else None)

    def entry(self, node: Node) -> t.Indexed | None:
        """`x_i`, and `x_1` too when x is an array or a vector variable."""
        if isinstance(node, t.Name) and node.name not in (*self.variables, *self.data, *self.shapes):
            stem, _, index = node.name.partition("_")
            if index.isdigit() and (stem in self.variables or self.array(stem) is not None):
                return t.Indexed(stem, t.number(int(index)))
        return node if isinstance(node, t.Indexed) else None


def read_as_author(text: str, words: Vocabulary) -> Node:
    text = _ZERO_WIDTH.sub("", text)
    if control := _CONTROL.search(text.replace("\r\n", "\n").strip("\n")):
        raise Unreadable(
            'it holds a control character. In double quotes, "\\tan" turns into a tab and "an": use single '
            "quotes in a sheet, or a raw string in Python",
            text,
            control.start(),
        )
    if not words.matrices and (ones := _ONES.search(text)):
        raise Unreadable("there is no name for a vector of ones: give it in data, or write a sum", text, ones.start())
    try:
        return read(text, words)
    except UnknownLatex as error:
        from symopt.notation.proposal import proposed

        if (reading := proposed(text)) is None:
            raise
        raise InputError(f"{error}. If you mean {to_text(reading)}, write that") from None


def _named(what: str, text: str | Node, words: Vocabulary) -> Node:
    try:
        return text if isinstance(text, Node) else entries.with_norms(read_as_author(text, words))
    except InputError as error:
        raise error.within(what) from None


def decimal_power(node: t.Power) -> t.Power:
    """An author's `x^0.6` needs x >= 0, as `x^0.7` does, though `x^(3/5)` is an odd root."""
    if (value := t.rational(node.exponent)) is None or value.denominator == 1:
        return node
    numbers = (each for each in t.walk(node.exponent) if isinstance(each, t.Number))
    is_decimal = any("." in each.typed or each.value.denominator > 1 for each in numbers)
    return replace(node, bases=t.Bases(zero=value > 0)) if is_decimal else node


def _with_decimal_powers(node: Node) -> Node:
    node = t.map_children(node, _with_decimal_powers)
    return decimal_power(node) if isinstance(node, t.Power) else node


def _read_sizes(name: str, given: Sequence[int | str], values: Mapping[str, Node]) -> tuple[Node, ...]:
    if not isinstance(given, list | tuple) or len(given) > 2:
        raise InputError(f'shapes: give {name} a list of up to two sizes, as in [3] or ["n", "d"]')
    words = vocabulary(*values, author=True)
    return tuple(filled_in(_named("shapes", str(size), words), values) for size in given)


def _is_left_side(head: re.Match[str], declared: Sequence[str]) -> bool:
    """Whether what looks like a function's name starts an equation: `sin(y) =`, `y(x + 1) =`, `xy =` or `PV = 600`."""
    name, inside, rest = head[1].lstrip("\\"), head[2], head.string[head.end() :]
    if name in SPELLINGS or name.lstrip("xyz") in SPELLINGS or re.search(r"[-+*/^]", inside or ""):
        return True
    is_constant = name.isupper() and not re.search("[A-Za-z]", rest)
    return len(name) > 1 and not inside and (set(name) <= {*declared, *"xyz"} or is_constant)


def _with_head(function: str | Node, variables: Sequence[str] | None) -> tuple[str | Node, Statement]:
    """The formula alone, and what the head and `variables` say."""
    name, declared = "c", None if variables is None else tuple(map(canonical, variables))
    letter, function = "", _ZERO_WIDTH.sub("", function) if isinstance(function, str) else function
    if isinstance(function, str) and (head := _HEAD.match(function)) and not _is_left_side(head, declared or ()):
        name, function = canonical(head[1]), " " * head.end() + function[head.end() :]
        in_head = tuple(canonical(_FONT.sub("", each)) for each in head[2].split(",")) if head[2] else declared
        if declared not in (None, in_head):
            raise InputError("the head of the function and `variables` name different variables: keep one of them")
        declared, letter = in_head, "" if head[2] else name
    if declared is not None and (not declared or len(set(declared)) < len(declared)):
        raise InputError("name each variable once")
    return function, Statement(name, t.ZERO, declared or (), letter=letter)


def is_in_letters(function: str | Node, variables: Sequence[str] | None, shapes: Sizes, given: Collection[str]) -> bool:
    """Whether a size or an array has no values, or a variable is a matrix. `given` are the names that have values."""
    if not shapes:
        return False
    known, declared = set(map(canonical, given)), _with_head(function, variables)[1].variables
    for name, sizes in ((canonical(name), sizes) for name, sizes in shapes.items()):
        read = _read_sizes(name, sizes, dict.fromkeys(known, t.ONE))
        is_letter = bool(sizes[1:] or (sizes and declared and name not in declared))
        if name not in known and (is_letter or any(map(t.names, read))):
            return True
    return False


def _in_letters(head: Statement, typed: Node, domain: list[Node], assumed: list[Node]) -> Statement:
    """Its trees are as they were typed. `Model` checks them."""
    if isinstance(typed, t.Relation):
        raise InputError(f"function: {to_text(typed)} is not a formula. Put conditions in domain")
    usual = [name for name in ("w", "W", "theta", "beta") if name in t.names(typed)] or t.names(typed) & {"x"}
    variables = head.variables or tuple(usual)
    if not head.variables and len(variables) != 1 and typed != t.ZERO:
        raise InputError("say which letter is the variable, as in f(w) = ...")
    formula, *conditions = (_with_decimal_powers(filled_in(each, head.values)) for each in (typed, *domain))
    assumptions = tuple(filled_in(each, head.values) for each in assumed)
    return replace(head, formula=formula, variables=variables, domain=tuple(conditions), assumptions=assumptions)


def read_statement(
    function: str | Node,
    variables: Sequence[str] | None = None,
    domain: Sequence[str | Node] = (),
    assume: Iterable[str | Node] = (),
    values: Mapping[str, Node] | None = None,
    data: Mapping[str, Any] | None = None,
    definitions: tuple[Definition, ...] = (),
    shapes: Sizes | None = None,
    let: Mapping[str, object] | None = None,
) -> Statement:
    values, data = values or {}, data or {}
    sizes = {canonical(name): _read_sizes(name, given, values) for name, given in (shapes or {}).items()}
    in_letters = is_in_letters(function, variables, shapes or {}, [*values, *data])
    function, head = _with_head(function, variables)
    words = vocabulary(*head.variables, *values, *data, *sizes, *(d.name for d in definitions), author=True)
    for taken in {each.name for each in letting.heads(let or ())} & words.declared:
        raise InputError(f"let: {taken} already names a variable, an array or a given value: rename one of them")
    words = letting.with_let(replace(words, definitions=definitions), letting.heads(let or ()))
    if in_letters:
        lengths = {name for given in sizes.values() for size in given for name in t.names(size)}
        words = with_matrices(replace(words, declared=words.declared | lengths), [*sizes, *data])
        assume = [*map(properties.as_condition, assume), *(each for each in domain if properties.stated_in(each))]
        head = replace(head, properties=tuple(pair for each in assume for pair in properties.stated_in(each)))
        domain, assume = ([each for each in given if not properties.stated_in(each)] for given in (domain, assume))
    meanings = letting.read_let(let or {}, words, partial(_named, "let"))
    typed = _named("function", function, words)
    stated = [letting.put_in(_named("domain", text, words), meanings) for text in domain]
    assumed = [letting.put_in(_named("assume", text, words), meanings) for text in assume]
    filled = tuple(replace(each, body=_with_decimal_powers(filled_in(each.body, values))) for each in meanings)
    named = _with_decimal_powers(filled_in(typed, values)) if let else None
    head = replace(head, data=data, values=values, shapes=sizes, let=filled, named=named, in_letters=in_letters)
    typed = letting.put_in(typed, meanings)
    if in_letters:
        return _in_letters(head, typed, stated, assumed)
    return _in_numbers(head, typed, stated, assumed, words, [function, *domain])


def _in_numbers(
    head: Statement, typed: Node, stated: list[Node], assumed: list[Node], words: Vocabulary, texts: list[str | Node]
) -> Statement:
    name, declared, values, data, sizes = head.name, head.variables or None, head.values, head.data, head.shapes
    typed = entries.with_numbered_entries(typed, head.variables)
    named = {name for tree in (typed, *stated, *assumed) for name in t.names(tree)} - {*values, *data}
    letters = {name.partition("_")[0] for name in declared or () if "_" in name}  # x_0 is then no entry of x
    unknowns = {*(declared or ()), *(name for name in named if name.partition("_")[0] not in letters)}
    if isinstance(typed, t.Relation) and (typed.signs != ("=",) or name != "c" or head.letter):
        raise InputError(f"function: {to_text(typed)} is neither a formula nor one equation. Put conditions in domain")
    entries.check_indices(typed, [*stated, *assumed], words.declared)
    stated, assumed = (
        [each for tree in given for each in entries.for_each_number(tree, unknowns, words.declared | t.names(typed))]
        for given in (stated, assumed)
    )
    trees = [typed, *stated]
    vectors = {name for name in sizes if sizes[name]}
    if data or vectors or any(isinstance(node, t.INDEXING) for tree in trees for node in t.walk(tree)):
        for tree in trees:
            entries.check_powers_of_t(tree)
        for text in (each for each in texts if isinstance(each, str)):
            entries.check_superscripts(text)
    arrays = vectors | entries.array_names(trees, declared or {name for tree in trees for name in t.names(tree)}, data)
    trees = [entries.with_entries(tree, arrays, words) if arrays else tree for tree in trees]
    formula, *given = (_with_decimal_powers(filled_in(tree, values)) for tree in trees)
    conditions = tuple(entries.as_bound(each, data) for each in given)
    assumptions = tuple(filled_in(entries.with_entries(each, arrays, words), values) for each in assumed)
    if declared is None:
        own = {name for tree in (formula, *conditions) for name in t.names(tree)} & {*sizes} - vectors
        inferred = entries.variables_in((formula, *conditions), data, vectors)
        declared = tuple(sorted({*inferred, *own}, key=natural_key)) or ("w",)
    if clash := set(declared) & {*values, *data}:
        raise InputError(f"{min(clash)} is both a variable and a given value: rename one of them")
    if name == "c" and any("c" in t.names(tree) for tree in (formula, *conditions)):
        name = "f"
    return replace(head, name=name, formula=formula, variables=declared, domain=conditions, assumptions=assumptions)
