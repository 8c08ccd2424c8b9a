"""Whether text that a channel lost could explain an answer that is not right."""

from __future__ import annotations

from symopt.grading import numbers
from symopt.grading.answers import Places, Wrong
from symopt.grading.channels import CUTTING, Channel
from symopt.grading.keys import Key
from symopt.grading.reading import damage, inequalities
from symopt.grading.reading.readings import Readings
from symopt.notation import tree as t
from symopt.notation.printer import to_text
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison, agrees

CUT = (
    "this kind of download cuts an answer off at a <, and that could explain this one: "
    "look it up in the quiz itself, or for Moodle use the HTML download"
)
FLATTENED = "this kind of download drops superscripts, and that could explain this answer"
EVALUATED = (
    "it is rounded, but a spreadsheet may have done that: use the original download, not one that was saved again"
)


def explaining(readings: Readings, found: Comparison, key: Key) -> str | None:
    channel = readings.channel
    if Channel.EVALUATES in channel and isinstance(found, Wrong) and "rounded" in found.codes:
        return EVALUATED
    if channel & CUTTING and _is_fragment(readings, key):
        return CUT
    if Channel.FLATTENS_SCRIPTS in channel and _may_be_flattened(readings.text, key):
        return FLATTENED
    return None


def may_be_what_is_left(text: str, key: Key) -> bool:
    """For a text that cannot be read. A cut after a reason, as in `f''(1)<0 so max`, leaves a label at the end."""
    return _has_inequality(key) or key.question.kind.dimension > 1 or text.rstrip().endswith(("=", ")", "'", ","))


def may_vanish(key: Key) -> bool:
    """Whether a right answer can start with `<` and a letter, as `<x, 2y>` does."""
    if not isinstance(key.value, t.Matrix) or key.value.columns > 1:
        return False
    first = key.value.entries[0]
    return any(to_text(term)[0].isalpha() for term in (first.terms if isinstance(first, t.Sum) else (first,)))


def _is_fragment(readings: Readings, key: Key) -> bool:
    """Whether some right answer holds a `<`, and this one is not whole."""
    value, tree, question = readings.first.value, readings.first.tree, key.question
    if _has_inequality(key):
        if not isinstance(value, Places) or tree is None:
            return value is None or isinstance(value, Node) and not isinstance(value, t.Cases)
        is_whole = value == Places(ranges=value.ranges) and not inequalities.is_unsolved(tree, question)
        return not is_whole or (damage.ends_in_open_chain(readings.text) and _starts_alike(value, key))
    takes_angle_brackets = question.kind.dimension > 1
    has_entries = len(value.entries) > 1 if isinstance(value, t.Matrix) else value is not None
    is_list = isinstance(tree, t.Group | t.Matrix | t.Joined)
    return (
        takes_angle_brackets
        and not (has_entries or is_list)
        and (Channel.STRIPS_TAGS in readings.channel or may_vanish(key))
    )


def _has_inequality(key: Key) -> bool:
    conditions = [condition for locus in key.places.loci for condition in locus]
    if isinstance(key.value, Node):
        conditions += [each for each in t.walk(key.value) if isinstance(each, t.Relation)]
    return bool(key.places.ranges or key.cases) or any(
        not isinstance(c, t.Relation) or c.signs != ("=",) for c in conditions
    )


def _starts_alike(given: Places, key: Key) -> bool:
    """`0 < x` may be what is left of `0 < x<1`."""
    starts = (each.low for each in given.ranges if numbers.infinite(each.high))
    return any(agrees(start, own.low, key.where) for start in starts for own in key.places.ranges)


def _may_be_flattened(text: str, key: Key) -> bool:
    """In a way that the readings leave out."""
    nodes = list(t.walk(key.value)) if isinstance(key.value, Node) else []
    powers = [node for node in nodes if isinstance(node, t.Power) and node.base != t.E]
    if any(t.names(power.exponent) for power in powers) and damage.may_hide_a_varying_exponent(text):
        return True
    has_odd_powers = any(isinstance(node, t.Root | t.Quotient) for node in nodes) or any(
        not isinstance(power.exponent, t.Number) for power in powers
    )
    return damage.has_untried_superscripts(text, only_telling=not has_odd_powers)
