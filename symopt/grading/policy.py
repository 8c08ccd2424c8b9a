"""From an answer's readings and a key to a verdict. Follow-through is the same with another key."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.evidence import InputError, Refuted, Undecided, say
from symopt.grading import losses
from symopt.grading.answers import Value, Wrong, described
from symopt.grading.keys import Key
from symopt.grading.reading.quantities import scaled
from symopt.grading.reading.readings import Reading, Readings
from symopt.notation import tree as t
from symopt.notation.tree import Node
from symopt.reals.compare.equality import Comparison, Equal


@dataclass(frozen=True, kw_only=True)
class Lost(Undecided):
    """The text may not be what the student typed."""


def judge(readings: Readings, key: Key) -> Comparison:
    """`Equal` is correct, `Refuted` is incorrect, and `Undecided` needs a person."""
    found = _compared(readings.first, key, explain=True)
    if isinstance(found, Equal):
        return _vetted(readings.first, found, key)
    for other in readings.others:
        if other.value is not None and isinstance(right := _compared(other, key, explain=False), Equal):
            if other.is_usual:
                return _vetted(other, right, key)
            how = "wrong as it was read" if isinstance(found, Refuted) else "not certain how to read"
            return Undecided(reason=say("it is #1, but right if it means #2", how, described(other.value)))
    if loss := losses.explaining(readings, found, key):
        return Lost(reason=say(loss))
    for doubtful, why in key.doubtful if isinstance(found, Refuted) else ():
        if readings.first.value is not None and key.matches(readings.first.value, doubtful):
            return Undecided(reason=say("#1", why))
    return found


def _compared(reading: Reading, key: Key, explain: bool) -> Comparison:
    value = reading.value
    if value is None:
        assert reading.fault is not None
        return reading.fault
    if isinstance(value, Node) and (fault := key.scheme.fault_of_form(value)):
        return Wrong(witness=fault, hint=fault, codes=("unevaluated",))
    try:
        found = key.accepted(value, explain)
        return _in_own_units(*reading.as_typed, key, found) if reading.as_typed else found
    except InputError as error:  # such as a case whose condition is no relation
        return Undecided(reason=say("#1", str(error)))


def _in_own_units(typed: Value, factor: Node, key: Key, found: Comparison) -> Comparison:
    """Significant figures are counted in the units that the student chose."""
    if not isinstance(found, Refuted) or key.cases:
        return found
    own = key.expecting(scaled(key.value, t.Quotient(t.ONE, factor))).compare(typed)
    return own if isinstance(own, Equal) or (isinstance(own, Wrong) and "rounded" in own.codes) else found


def _vetted(reading: Reading, found: Equal, key: Key) -> Comparison:
    """A right value earns its mark unless something beside it is in doubt."""
    if reading.caveat:
        return Undecided(reason=say("it has the right value, but #1", reading.caveat))
    if reading.claim and not key.scheme.confirms(reading.claim):
        return Undecided(reason=say("it has the right value, but what it adds to that could not be confirmed"))
    return found
