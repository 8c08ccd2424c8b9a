"""The choices of an exercise's random values that meet its conditions."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Mapping

from symopt.arrays.data import number_tree
from symopt.asks.base import Maths
from symopt.evidence import InputError
from symopt.notation import tree as t
from symopt.notation.matrices import properties
from symopt.notation.names import canonical, vocabulary
from symopt.notation.statement import read_as_author
from symopt.reals import domains
from symopt.reals.bounds import balls
from symopt.reals.conditions import from_trees
from symopt.reals.exact.constants import CONSTANT_SIGNS

MOST_VARIANTS = 100_000
Variant = tuple[tuple[str, str], ...]  # each random name with its value


def shown_variant(variant: Variant) -> str:
    return ", ".join(f"{name} = {value}" for name, value in variant)


def all_variants(random: Mapping[str, str | list[Maths]], require: list[str], assume: list[str]) -> list[Variant]:
    """Without random values there is one, which is empty."""
    choices = {canonical(name): _choices(name, given) for name, given in random.items()}
    if math.prod(map(len, choices.values())) > MOST_VARIANTS:
        raise InputError(f"random gives more than {MOST_VARIANTS} variants: narrow its ranges")
    conditions = _conditions(set(choices), require, assume if choices else [])
    tests = list(map(balls.tester, conditions))
    trees = {text: number_tree(text) for own in choices.values() for text in own}
    values = {text: balls.evaluator(tree)({}) for text, tree in trees.items()}

    def is_allowed(variant: Variant) -> bool:
        try:
            return all(test({name: values[text] for name, text in variant}) for test in tests)
        except balls.Undefined:
            return False
        except balls.Uncertain:
            exact = (t.substitute(each, {name: trees[text] for name, text in variant}) for each in conditions)
            return all(each.holds_at({}, CONSTANT_SIGNS) for each in from_trees(exact))

    variants = (tuple(zip(choices, row, strict=True)) for row in itertools.product(*choices.values()))
    if found := list(filter(is_allowed, variants)):
        return found
    raise InputError("no choice of the random values meets the conditions: loosen them").at("require")


def _choices(name: str, given: str | list[Maths]) -> list[str]:
    if isinstance(given, list):
        if not given or any(t.names(number_tree(each)) for each in given):
            raise InputError(f"random {name}: list one or more numbers")
        return list(dict.fromkeys(map(str, given)))
    ends = re.fullmatch(r"\s*(-?\d{1,9})\s*\.\.\s*(-?\d{1,9})\s*", given)
    if not ends or not 0 <= int(ends[2]) - int(ends[1]) < MOST_VARIANTS:
        raise InputError(
            f'random {name}: write a range such as "1..9" with up to {MOST_VARIANTS} values, or a list of numbers'
        )
    return [str(n) for n in range(int(ends[1]), int(ends[2]) + 1)]


def _conditions(names: set[str], require: list[str], assume: list[str]) -> list[t.Node]:
    """An assumption counts if it is about random values alone."""

    def stated(texts: list[str]) -> list[t.Node]:
        words = vocabulary(*sorted(names), author=True)
        return [each for text in texts for each in domains.stated(read_as_author(text, words))]

    try:
        required = stated(require)
    except InputError as error:
        raise error.within("require") from None
    assume = [each for each in assume if not properties.stated_in(each)]
    if unknown := {name for condition in required for name in t.names(condition)} - names:
        raise InputError(f"require: {min(unknown)} is not one of the random values")
    return [domains.spelt_out(each) for each in required + stated(assume) if t.names(each) <= names]
