"""What a student's text means, given the kind of answer that was asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from symopt.evidence import Unreadable, Unsettled
from symopt.grading.keys import INFEASIBLE, NONE, SETS, Key, Kinds, Misshapen, Places, Shape, Value, Word
from symopt.grading.reading import alternatives, heights, separators, spellings, values, words
from symopt.grading.reading.inequalities import EVERYTHING, checked
from symopt.grading.reading.places import PlaceReader
from symopt.notation import tree as t
from symopt.notation.lexer import Choices
from symopt.notation.names import Vocabulary, natural_key
from symopt.notation.reader import read, second_readings
from symopt.notation.tree import Node

UNBOUNDED = {"": Word("unbounded"), "below": Word("unbounded below"), "above": Word("unbounded above")}
Lazy = Callable[[], Value]


@dataclass
class Answer:
    """A text, read. Each value is found only when it is called, and may raise `Misshapen`."""

    value: Lazy
    tree: Node | None = None
    equally_good: list[Lazy] = field(default_factory=list)
    second_readings: Callable[[], Iterator[Lazy]] = lambda: iter(())


def vocabulary_for(key: Key) -> Vocabulary:
    has_integer = key.shape is Shape.FAMILY or not key.places.is_finite
    return Vocabulary(key.names, new_letters=int(has_integer), several=key.shape in (*SETS, Shape.KINDS))


def dimension(key: Key) -> int:
    expected = key.places
    known = [*expected.points, *(each.point for each in expected.progressions)]
    return len(known[0]) if known else 1 if key.shape in (Shape.SET, Shape.INTERVAL) else len(key.variables) or 1


def interpret(text: str, key: Key) -> Answer:
    """Raises `Unreadable`, or `Unsettled` for words whose meaning is not certain."""
    text = text if key.shape is Shape.KINDS else words.without_preamble(text, key.called)
    if (said := _in_words(text, key)) is not None:
        return Answer(lambda: said)
    typed = spellings.in_signs(spellings.without_stars(text))
    separated = partial(separators.with_commas_between_equations, typed, key, vocabulary_for(key))
    text = separated(even_unspaced=key.shape is not Shape.KINDS)
    answer = _interpreted(text, key)
    if text != typed and key.shape is not Shape.KINDS:  # what looked like a new equation may have been a factor
        answer.equally_good.append(partial(_value_of_text, separated(even_unspaced=False), key))
        answer.second_readings = partial(_followed_by, answer.second_readings, partial(_value_of_text, typed, key))
    return answer


def _value_of_text(text: str, key: Key) -> Value:
    return _interpreted(text, key).value()


def _followed_by(readings: Callable[[], Iterator[Lazy]], last: Lazy) -> Iterator[Lazy]:
    yield from readings()
    yield last


def _interpreted(text: str, key: Key) -> Answer:
    text, from_one = (spellings.with_counting_bound(text, key, least) for least in (0, 1))
    if key.shape is Shape.KINDS:
        kinds = _kinds(text, key)
        return Answer(lambda: kinds)
    if key.shape in SETS and dimension(key) == 1:
        text = spellings.in_usual_brackets(text)
    count = len(key.value.entries) if isinstance(key.value, t.Matrix) else dimension(key) if key.shape in SETS else 1
    parted = spellings.with_commas(text, count) if count > 1 else text
    text = text if text.rstrip().endswith(")") else parted  # (2x -3y) may well be one formula
    choices, known = Choices(), vocabulary_for(key)
    node = values.without_illustrations(read(text, known, choices))
    if key.shape is Shape.INTERVAL and "U" not in key.names and "U" in t.names(node):
        raise Unreadable("an interval is missing next to this U", text, text.rindex("U"))

    def others() -> Iterator[Lazy]:
        yield from alternatives.as_sets(node, PlaceReader(key, dimension(key))) if key.shape in SETS else ()
        yield from (partial(value_of, tree, key) for tree in alternatives.trees(node, key))
        yield from (partial(value_of, tree, key) for tree in second_readings(text, known, choices.places))
        for meaning in [*(each for each in (parted, from_one) if each != text), *spellings.other_meanings(text, key)]:
            with suppress(Unreadable):
                yield partial(value_of, values.without_illustrations(read(meaning, known)), key)

    unlinked = partial(PlaceReader(key, dimension(key), linked_signs=False).read, node)
    several_signs = key.shape in SETS and sum(isinstance(each, t.PlusMinus) for each in t.walk(node)) > 1
    equally_good: list[Lazy] = [unlinked] * several_signs + _with_its_domain(node, key)
    if key.graph is not None and isinstance(node, t.Joined | t.Group | t.Relation):
        equally_good.append(partial(heights.places if key.shape in SETS else heights.value, node, key))
    return Answer(partial(value_of, node, key), node, equally_good, others)


def _with_its_domain(node: Node, key: Key) -> list[Lazy]:
    """`1/x, x > 0` is a formula with one case: right if that case covers the key's domain."""
    parts = values.items(values.lines(node)[-1], (",", ";", "where"))
    if key.shape is not Shape.EXPRESSION or len(parts) != 2 or not t.names(condition := parts[1]) <= key.names:
        return []
    options = values.items(condition, ("or", "and"))
    if not all(isinstance(each, t.Relation) and set(each.signs) <= {"<", "<=", "!=", ">=", ">"} for each in options):
        return []
    return [lambda: values.formula(t.Cases((values.last_member(parts[0]),), (condition,)))]


def _in_words(text: str, key: Key) -> Value | None:
    if key.shape is Shape.WORD:
        assert isinstance(key.value, Word)
        return words.read_word(
            text, next(topic for topic, choices in words.CHOICES.items() if key.value.word in choices)
        )
    if not any(map(str.isalpha, text)) and "∅" not in text or (len(text) < 3 and key.shape not in SETS):
        return None
    if words.says_none(text):
        return Places() if key.shape in SETS else () if key.shape is Shape.KINDS else NONE
    if words.says_infeasible(text):
        return INFEASIBLE
    if (direction := words.says_unbounded(text)) is not None:
        return UNBOUNDED[direction]
    if key.shape in SETS and text.strip() not in (*key.names, "r") and words.says_everywhere(text):
        return Places(ranges=(EVERYTHING,)) if dimension(key) == 1 else Places(loci=((),))
    return None


def _kinds(text: str, key: Key) -> Kinds:
    reader = PlaceReader(key, dimension(key))

    def places(part: str) -> Places:
        node = values.without_illustrations(read(part, vocabulary_for(key)))
        return heights.places(node, key) if heights.are_given(node, key) else reader.read(node)

    return tuple((places(part) if part else None, kind) for part, kind in words.split_kinds(text))


def value_of(node: Node, key: Key) -> Value:
    if key.shape in SETS:
        return PlaceReader(key, dimension(key)).read(node)
    last = values.lines(node)[-1]
    if key.shape is Shape.EQUATION:
        return _equation(last)
    counts = [count for each in values.items(node) if (count := _count_of(each, key))] if key.iterate else []
    if key.iterate in counts and counts[-1] != key.iterate:
        raise Unsettled("it does not end with the iterate that was asked for")
    if key.shape in (Shape.VECTOR, Shape.POINT, Shape.MATRIX):
        return values.vector(node, key)
    parts = values.items(last, (",", ";"))
    if all(map(values.is_chain, parts)) and len({t.children(part)[0] for part in parts}) == len(parts):
        last = parts[-1] if len(parts) == 1 or _is_working(parts[-2], parts[-1], key) else last
    value = values.last_member(last)
    if key.shape is Shape.NUMBER and values.is_chain(last) and isinstance(value, t.Name):
        value = t.children(last)[-2]  # 2.5 = w
    return NONE if value == t.Group((), "{}") else values.formula(value)


def _count_of(node: Node, key: Key) -> int | None:
    """The 2 of `w_2 = 1.6`, unless that names a coordinate."""
    name = t.children(node)[0] if values.is_chain(node) else None
    is_whole = len(key.variables) == 1 or values.grid(values.last_member(node))
    count = name.name.partition("_")[2] if isinstance(name, t.Name) and is_whole else ""
    return int(count) if count.isdigit() else None


def _is_working(before: Node, final: Node, key: Key) -> bool:
    """`4w = 10, w = 5/2`, `f'(x) = 2x, f'(3) = 6` or `w_1 = 1, w_2 = 1.6`, and not a choice of answers."""
    if t.names(values.last_member(before)) - t.names(values.last_member(final)):
        return True
    first, second = (t.children(each)[0] for each in (before, final))
    if isinstance(first, t.Label) and isinstance(second, t.Label) and second.text.replace("'", "", 1) == first.text:
        return True  # f'(x) = ..., f''(x) = ...
    if isinstance(first, t.Name) and isinstance(second, t.Name):
        return bool(key.iterate) and natural_key(first.name) < natural_key(second.name)
    return not isinstance(first, t.Name | t.Label)


def _equation(node: Node) -> Places:
    loci = []
    for option in (each for item in values.items(node, ("or",)) for each in values.sign_choices(item)):
        parts = values.items(option, (",", "and"))
        if not all(isinstance(part, t.Relation) for part in parts):
            raise Misshapen("an equation is expected here")
        loci.append(tuple(condition for part in parts for condition in checked(_ends(part))))
    return Places(loci=tuple(loci))


def _ends(node: Node) -> Node:
    """`y = a = b` says that y is b."""
    if values.is_chain(node) and len(members := t.children(node)) > 2 and not isinstance(members[1], t.Name):
        return t.Relation((members[0], members[-1]), ("=",))
    return node
