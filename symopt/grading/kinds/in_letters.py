"""A formula in vectors, matrices and sums whose sizes are letters; or one for each of several unknowns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from symopt.evidence import Phrase, Refuted, Undecided, Unsettled, listed, say
from symopt.grading import diagnosis
from symopt.grading.answers import CaseTable, Misshapen, Value, Wrong
from symopt.grading.keys import Key, Mistake
from symopt.grading.kinds.base import AnswerKind
from symopt.grading.questions import Question
from symopt.grading.reading import alternatives, endings, maths, own_function, spellings, values
from symopt.grading.reading.data_names import misshapen
from symopt.grading.reading.readings import Reading
from symopt.notation import tree as t
from symopt.notation.matrices.dimensions import NUMBER, Misfit, described, size_tree
from symopt.notation.matrices.model import Model
from symopt.notation.matrices.spelling import ONES
from symopt.notation.names import FREE_INDICES, Vocabulary, canonical
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.compare import matrices
from symopt.reals.compare.equality import Comparison, Equal
from symopt.reals.instances import instances
from symopt.reals.matrix_values import entries

_STARRED = re.compile(r"\^\s*(?:\{\s*(?:\*|\\ast|\\star)\s*\}|\*|\\ast|\\star)")
_HAT = re.compile(r"\\(?:wide)?hat(?![A-Za-z])|\u0302")
_HATTED = re.compile(
    r"\\(?:wide)?hat(?:[\s{]|\\(?:math|bold|bm)[a-z]*)*\\?([^\W\d_]+)"
    rf"|([^\W\d_])(?:\u0302|_?\{{?hat|{_STARRED.pattern}(?!\s*=))"
)
_SIZED_BY_A_FORMULA = re.compile(r"\beye\((?!(\w)(?:, *\1)?\))")
_LENGTH = re.compile(r"\blen\((\w+)\)|\b(\w+)\.shape\[([01])\]|\b([a-z])\.size\b(?:\(\))?")
_ESTIMATOR = re.compile(  # the OLS of w_{OLS} =
    r"((?:^|[,;])[\w\\{} ]+?(?:\^\*)?)"
    r"(?:[_^](?:\{?\\(?:text|mathrm) *\{[A-Za-z]{2,}\}\}?|\{[A-Z]{2,}\})|_[A-Z]{2,})(?= *=)"
)
_E_AS_A_VECTOR = "its sizes do not fit, unless e stands for a vector"
_AVERAGE = re.compile(
    r"(.*= *)?(?i:(?:the |a )?(?:sample )?(mean|average|median))(?: of (?:the data|(?:the )?([A-Za-z])(?:_i)?))?\.?"
)
_OTHER_MEANINGS = spellings.table(
    (r"(?<![|\\])\|(?!\|)", "‖"),  # |w| for a length
    (r"(?:\\?sum|[∑Σ])(?:_\w|_\{[^{}]*\})?(?:\^\w)?\([^()]*\)(?=\^|²|\*\*)", r"(\g<0>)"),  # sum(x_i)^2
    (r"(?<![*^])\*(?!\*)", "⊙"),
    (r"(?<![*^])\*(?!\*)", "·"),
    (r"(?<!\|)\|([A-Z])\|", r" det(\1)"),
    (ONES, " I"),
    (r"(?:\|\||\\\||‖)([^|‖]+?)(?:\|\||\\\||‖)_(?!\{?F)([A-Z]|\{[A-Z](?:\^\{-1\})?\})", r" (sqrt((\1)ᵀ \2 (\1)))"),
    (r"(?:⊗|\\otimes) *([a-z](?:_\w)?|\([^()]*\))", r" \1ᵀ"),  # the outer product
    (r"\s*\\\s+", r"\\"),  # X \ y, which is also a space in LaTeX
    (r"(?:\\langle|⟨)([^,⟨⟩]+?)(?:\\rangle|⟩)", r" mean(\1)"),
    (r"\^\(([ij])\)", r"_\1 "),
    (r"(?<![A-Za-z\\])sum(?=\()", " total"),  # of the entries, though a row x_i stands in it
    (r"(?<![A-Za-z\\])([a-z])i(?![A-Za-z])", r"\1_i"),
    (r"(\w|\([^()]*\))[_^](?:\+|\{\+\})", r" max(\1, 0)"),
    (r"(\\bar\s*(?:\w|\{\w\}))_\w", r"\1"),  # the mean of a sample of n
    (r"\bS_?\{?([a-z])([a-z])\}?", r"cov(\1, \2)"),
)


@dataclass(frozen=True, kw_only=True)
class InLetters(AnswerKind):
    is_scalar = False

    model: Model
    either_way: bool = False  # a row is as good as the column
    is_optimal_value: bool = False
    unknowns: tuple[str, ...] = ()  # if there are several, the value is a group with a formula for each

    def _without_words(self, text: str) -> str:
        """`the median of y` is median(y). The vector need not be named if there is only one."""
        vectors = [name for name, shape in self.model.letters.items() if shape.is_column]
        found = _AVERAGE.fullmatch(text)
        if not found or not (name := found[3] or (len(vectors) == 1 and vectors[0])):
            return text
        return f"{found[1] or ''}{found[2].lower().replace('average', 'mean')}({name})"

    def respelt(self, text: str, question: Question) -> str:
        text = _LENGTH.sub(self._length, self._without_words(text)).replace("ŵ", "w").replace("ŷ", "y\u0302")
        if self._has_an_estimate(text := _ESTIMATOR.sub(r"\1", text)):
            return text
        return super().respelt(_HAT.sub("", _STARRED.sub("", text.replace(".*", "⊙"))), question)

    def _length(self, found: re.Match[str]) -> str:
        shape = self.model.letters.get(found[1] or found[2] or found[4], NUMBER)
        size = shape[int(found[3] or 0)]
        return found[0] if size is None or (found[4] and shape.is_matrix) else str(size)

    def _has_an_estimate(self, text: str) -> bool:
        """A hat or a star on a variable names its optimum, which a value may not leave open. ŷ is another value."""
        variables = {*self.model.variables}
        is_left_open = self.is_optimal_value and _hatted(text.rpartition("=")[2]) & variables
        return bool(is_left_open or _hatted(text) & (self.model.letters.keys() - variables))

    def of_maths(self, text: str, question: Question) -> Iterator[Reading]:
        if self._has_an_estimate(text):
            raise Unsettled("nothing says what its letter with a hat or a star stands for")
        if _SIZED_BY_A_FORMULA.search(text):
            raise Unsettled("the size of its identity could not be understood")
        return super().of_maths(text, question)

    def rewrites(self, question: Question) -> list[spellings.Rewrite]:
        tables = (re.escape(name) for name, shape in self.model.letters.items() if shape.is_matrix)
        as_rows = ((rf"(?:{name}|{name.lower()})_(?:[ij]|\{{[ij]\}})", r"(\g<0>ᵀ)") for name in tables)
        return _OTHER_MEANINGS + spellings.table(*as_rows)

    def vocabulary(self, known: Vocabulary) -> Vocabulary:
        words = self.model.words
        return replace(words, definitions=words.definitions + known.definitions) if known.definitions else words

    def separated(self, text: str, question: Question, known: Vocabulary, even_unspaced: bool) -> str:
        return super().separated(text, question, known, even_unspaced) if self.unknowns[1:] else text

    def of_tree(self, tree: Node, question: Question) -> Iterator[Reading]:
        yield maths.reading(tree, question)
        others = [*alternatives.shortened(tree, question), *alternatives.one_of_several(tree)]
        last = values.last_member(values.lines(tree)[-1])
        strays = self._strays(last)
        if recased := {name: t.Name(name.swapcase()) for name in strays if name.swapcase() in self.model.names}:
            others.append(t.substitute(last, recased))
        with suppress(Misfit, Unsettled, Misshapen):
            others.append(replace(self.model.dimensions, is_lenient=True).checked(own_function.put_in(last, question)))
        if len(strays) == 1:  # m for n, or x for w
            counts = map(size_tree, self.model.dimensions.sizes) if strays <= {*"mnMN"} else ()
            meant = [*counts, *(t.Name(name) for name in self.model.variables if name not in t.names(last))]
            others += [t.substitute(last, dict.fromkeys(strays, each)) for each in meant]
        yield from (maths.reading(other, question) for other in others)

    def value_of(self, tree: Node, question: Question) -> Value:
        if not self.unknowns[1:]:
            last = values.last_member(endings.last_result(endings.checked(tree, question), question))
            return self._formula(self._with_function(last, question))
        last = values.lines(tree)[-1]
        parts = values.items(tree if len(values.lines(tree)) == len(self.unknowns) else last)
        if len(parts) == 1 and (components := _components(values.last_member(last))):
            parts = self._as_labelled(last, components)
        if len(parts) != len(self.unknowns):
            raise Misshapen("give one formula for each of #1", listed([*map(t.Name, self.unknowns)]))
        formulas = (self._with_function(each, question) for each in values.in_order(parts, self.unknowns))
        return t.Group(tuple(map(self._formula, formulas)), "()")

    def of_cases(self, table: CaseTable) -> Value:
        """Its conditions are about arrays, so they are told on each instance."""
        formulas = tuple(each for each in table.values if isinstance(each, Node))
        with suppress(Misfit, Unsettled):
            return self.model.checked(t.Cases(formulas, table.conditions)) if formulas == table.values else table
        return table

    def _as_labelled(self, line: Node, parts: list[Node]) -> list[Node]:
        """`(b, w) = (..., ...)` says which is which."""
        labels = t.children(line)[0] if values.is_chain(line) else None
        if not isinstance(labels, t.Group) or len(labels.items) != len(parts):
            return parts
        return [t.Relation(pair, ("=",)) for pair in zip(labels.items, parts, strict=True)]

    def _with_function(self, node: Node, question: Question) -> Node:
        """For its name. A misfit must not show a function that is hidden."""
        whole = own_function.put_in(node, question)
        if question.is_hidden and whole != node:
            try:
                self.model.checked(whole)
            except Misfit:
                raise misshapen(Misfit("the sizes do not fit")) from None
        return whole

    def _formula(self, node: Node) -> Node:
        if undone := next((each for each in t.walk(node) if isinstance(each, t.UNEVALUATED)), None):
            raise Misshapen(
                "the #1 is written down, but not carried out", type(undone).__name__.lower(), code="unevaluated"
            )
        if isinstance(node, t.Relation | t.Joined | t.Label):
            raise Unsettled("it is not one formula")
        if _has_an_indicator(node):
            raise Unsettled("a condition stands within its formula")
        try:
            checked = self.model.checked(node)
        except Misfit as error:
            if unknown := self._unknown(node):
                raise Unsettled("#1", unknown) from None
            if _has_e_as_a_factor(node):
                raise Unsettled(_E_AS_A_VECTOR) from None
            raise misshapen(error) from None
        for index in self.model.free_indices(checked):
            if self.model.dimensions.shape(checked) != NUMBER:
                raise _loose(index) if index in FREE_INDICES else Unsettled("#1 may be a label", t.Name(index))
        return checked

    def _strays(self, node: Node) -> set[str]:
        return t.names(node) - self.model.names - self.own_letters(node)

    def _unknown(self, node: Node) -> Phrase | None:
        """A letter of the student's own may be a course's notation, as in E[y], and its size is not known."""
        array = self.model.dimensions.array
        stems = {name: array(name.partition("_")[0]) for name in self._strays(node)}
        known = {*self.model.letters, *self.model.let, *FREE_INDICES, "I", "ones"}
        strays = sorted(name for name, stem in stems.items() if stem not in known)
        return say("this exercise has no #1", listed([*map(t.Name, strays)], " or ")) if strays else None

    def own_letters(self, answer: Node, question: Question | None = None) -> set[str]:
        """The rows of a matrix go by its small letter."""
        return {each.name for each in t.walk(answer) if isinstance(each, t.Indexed)} | {
            *self.model.free_indices(answer)
        }

    def compare(self, answer: Node, expected: Node, key: Key, explain: bool) -> Comparison:
        if not (isinstance(answer, t.Group) and isinstance(expected, t.Group)):
            return self._compared(answer, expected, explain)
        yours = answer.items if t.names(expected) & {*self.unknowns} else self._solved(answer.items)
        found = [self._compared(*pair, explain) for pair in zip(yours, expected.items, strict=True)]
        for name, each in zip(self.unknowns, found, strict=True):
            if isinstance(each, Refuted):
                return replace(each, witness=say("in #1: #2", t.Name(name), each.witness))
        return next((each for each in found if not isinstance(each, Equal) or not each.exact), found[0])

    def _solved(self, parts: tuple[Node, ...]) -> tuple[Node, ...]:
        """An intercept may be given in terms of the slope."""
        parts = tuple(map(self.model.expanded, parts))
        for place, name in enumerate(self.unknowns):
            if name not in t.names(parts[place]):
                parts = tuple(t.substitute(each, {name: parts[place]}) for each in parts)
        return parts

    def _compared(self, answer: Node, expected: Node, explain: bool) -> Comparison:
        model = self.model
        if unknown := self._unknown(answer):
            return Undecided(reason=unknown)
        try:
            expected, wanted = model.dimensions.shaped(model.expanded(expected))
            if self.either_way and wanted.is_row:
                expected, wanted = t.Transpose(expected), wanted.transposed
            answer, own = model.dimensions.shaped(model.expanded(answer), wanted)
        except Misfit as error:
            return misshapen(error).fault
        if strays := sorted(self._strays(answer) | self._strays(expected) | self._bare_rows(answer)):
            return Wrong(witness=say("this exercise has no #1", listed([*map(t.Name, strays)], " or ")))
        if model.free_indices(answer) or model.free_indices(expected):
            if wanted.is_column:
                return Undecided(reason=say("it gives one entry, and the whole vector was asked for"))
            return _loose(min(model.free_indices(t.Sum((answer, expected))))).fault
        if self.either_way and own.is_row:
            answer, own = t.Transpose(answer), own.transposed
        if own == wanted or 0 in (t.rational(answer), t.rational(expected)):
            return matrices.equal(answer, expected, model, explain)
        if own == NUMBER and wanted.is_column and isinstance(matrices.equal(answer, expected, model, False), Equal):
            return Undecided(reason=say("it is one number, and right if that is meant for every entry"))
        if _has_e_as_a_factor(answer):
            return Undecided(reason=say(_E_AS_A_VECTOR))
        return misshapen(
            Misfit(f"the sizes do not fit: yours is {described(own)}, and it should be {described(wanted)}")
        ).fault

    def _bare_rows(self, node: Node) -> set[str]:
        """The x of x_i has no value by itself, nor the i."""
        if isinstance(node, t.Name):
            return {node.name} if self.model.dimensions.array(node.name) != node.name not in self.model.names else set()
        return {name for part in node.parts for name in self._bare_rows(part)}

    def mistakes(self, answer: Node, expected: Node) -> Iterable[Mistake]:
        if isinstance(answer, t.Group) and isinstance(expected, t.Group):
            return [diagnosis.out_of_order(replace(expected, items=expected.items[::-1]))]
        if self._strays(answer) or self._bare_rows(answer) or self.model.free_indices(answer):
            return []
        instance = instances(self.model)[-1]
        yours, keys = (matrices.key_value(self.model.expanded(each), instance) for each in (answer, expected))
        if yours is None or keys is None or not abs(entries(keys)[0]) > 0:
            return []
        factor = (balls.fraction(entries(yours)[0]) / balls.fraction(entries(keys)[0])).limit_denominator(200)
        scaled = t.Product((t.number(factor), expected))
        if factor == -1:
            return [diagnosis.wrong_sign(scaled)]
        return [Mistake("constant-factor", scaled, say("it is off by a constant factor"))] if factor else []


def _hatted(text: str) -> set[str]:
    return {canonical(each[1] or each[2]) for each in _HATTED.finditer(text)}


def _has_an_indicator(node: Node) -> bool:
    return not isinstance(node, t.Cases) and (isinstance(node, t.Relation) or any(map(_has_an_indicator, node.parts)))


def _has_e_as_a_factor(node: Node) -> bool:
    """Courses call the residuals e, or the vector of ones."""
    return any(isinstance(each, t.Product | t.Transpose) and t.E in each.parts for each in t.walk(node))


def _loose(index: str) -> Misshapen:
    return Misshapen("the index #1 stands outside a sum", t.Name(index), code="shape")


def _components(node: Node) -> list[Node]:
    """Of a list, also one that is scaled or summed, as in `2 sum_i r_i (x_i, 1)`. None of any other formula."""
    if isinstance(node, t.Matrix) or (isinstance(node, t.Group) and node.brackets in ("()", "[]")):
        return t.children(node)
    lists = [*map(_components, node.parts)]
    if not any(lists):
        return []
    if isinstance(node, t.Transpose):
        return lists[0]
    is_a_sum = isinstance(node, t.Sum) and len({*map(len, lists)}) == 1
    is_scaled = isinstance(node, t.Product) or (isinstance(node, t.Negative | t.Quotient | t.IndexSum) and lists[0])
    if not is_a_sum and not (is_scaled and sum(map(bool, lists)) == 1):
        raise Unsettled("#1 is not worked out to one formula for each unknown", node)

    def component(place: int) -> Node:
        chosen = iter([each[place] if each else part for each, part in zip(lists, node.parts, strict=True)])
        return t.map_children(node, lambda _: next(chosen))

    return [*map(component, range(max(map(len, lists))))]
