"""What every claim provides, and trying one at each setting of its parameters."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Protocol, TypeVar

import numpy as np

from symopt.evidence import Phrase, listed, maths, say
from symopt.grading.answers import Progression
from symopt.notation import tree as t
from symopt.notation.prose import plain
from symopt.notation.tree import Node
from symopt.reals.bounds import balls
from symopt.reals.bounds.balls import Undefined
from symopt.second_opinion.function import Function
from symopt.second_opinion.posed import Posed, Values, settings, with_power_rules
from symopt.second_opinion.search import Search

BITS = 384
PLATEAU_BITS = 9000  # for telling whether something is exactly 0
LOG = logging.getLogger("symopt.second_opinion")
WRONG_KEY = "symopt derived a key for %s that is wrong: %s. Please report this."
Suspect = TypeVar("Suspect")


@dataclass(frozen=True)
class Claim:
    posed: Posed

    @property
    def bits(self) -> int:
        """The precision at which its objections are sought."""
        return BITS

    def objections(self, f: Function) -> Iterator[Phrase]:
        """Each is a counterexample. `Undefined` may escape only from one of the claim's own formulas."""
        raise NotImplementedError

    def refutation(self) -> Phrase | None:
        if found := counterexample(self):
            LOG.error(WRONG_KEY, plain(self.posed.formula), plain(found))
        return found


class Refutable(Protocol):
    def refutation(self) -> Phrase | None: ...


def confirmed(suspects: Iterable[Suspect], objection: Callable[[Suspect], Phrase | None]) -> Iterator[Phrase]:
    """A suspect that ball arithmetic cannot evaluate is let go."""
    for suspect in suspects:
        try:
            found = objection(suspect)
        except ArithmeticError:
            continue
        if found:
            yield found


def refutation(claims: Iterable[Refutable]) -> Phrase | None:
    """The first counterexample to any of them. It is our own bug, and is reported as one."""
    return next(filter(None, (claim.refutation() for claim in claims)), None)


def counterexample(claim: Claim) -> Phrase | None:
    posed = claim.posed
    tried = settings(posed, sorted(_names(claim) - set(posed.variables)))
    ruled = [with_power_rules(tree, posed.variables, tried) for tree in posed.trees]
    posed = replace(posed, formula=ruled[0], conditions=tuple(ruled[1:]))
    return next(filter(None, (_objection(claim, posed, values) for values in tried)), None)


def _objection(claim: Claim, posed: Posed, values: Values) -> Phrase | None:
    with np.errstate(all="ignore"), balls.precision(claim.bits):
        f = Function(posed, values)
        if not all(map(_has_real_constants, (f.formula, *f.conditions))):
            return None  # the formula itself rules these values out, as 1/a does 0
        try:
            found = next(claim.objections(f), None)
        except Undefined:
            found = say("the key has no value") if len(Search(f).points) else None
        except balls.Uncertain:
            return None
        if found and values and not len(Search(Function(replace(posed, conditions=(), members=()), values)).points):
            return None  # and as 1/(a x) does, which then has a value nowhere
    subject = listed([maths("#1 = #2", t.Name(name), t.number(value)) for name, value in values.items()])
    return say("for #1, #2", subject, found) if found and values else found


def _has_real_constants(node: Node) -> bool:
    if isinstance(node, t.Quotient) and t.rational(node.bottom) == 0:
        return False
    if isinstance(node, t.Relation | t.Joined) or t.names(node):
        return all(map(_has_real_constants, t.children(node)))
    try:
        balls.evaluator(node)({})
    except ArithmeticError:
        return False
    return True


def _names(thing: object) -> set[str]:
    """The free names of every formula in it."""
    if isinstance(thing, Node):
        return t.names(thing)
    if isinstance(thing, Progression):
        return _names(thing.point) - set(thing.counters)
    if isinstance(thing, Posed):
        return _names(thing.trees) - set(thing.variables)
    parts = [getattr(thing, each.name) for each in fields(thing)] if is_dataclass(thing) else thing
    return {name for part in parts for name in _names(part)} if isinstance(parts, tuple | list) else set()
