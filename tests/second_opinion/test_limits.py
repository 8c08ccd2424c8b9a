import pytest

import symopt
from symopt.asks.scalar import claims
from symopt.grading.answers import Places
from symopt.notation.names import vocabulary
from symopt.notation.reader import read
from symopt.second_opinion.claims import refutation
from symopt.second_opinion.limits import BreaksAt, FarLines, Tends


def trees(text):
    return tuple(read(each, vocabulary("x", "a")) for each in text.split(",") if each)


def tends(at, value, side=0):
    return lambda posed: Tends(posed, trees(at), side, value and trees(value)[0])


def breaks(places, only_poles=False):
    return lambda posed: BreaksAt(posed, Places(tuple((each,) for each in trees(places))), trees(places), only_poles)


def lines(formulas, are_slant=False):
    return lambda posed: FarLines(posed, trees(formulas), are_slant)


@pytest.mark.parametrize(
    ("function", "true", "false"),
    [
        ("sin(x)/x", tends("0", "1"), [tends("0", "1.000001"), tends("0", None), tends("0", "oo")]),
        ("|x|/x", tends("0", None), [tends("0", "1"), tends("0", "1", -1)]),
        ("1/x^2", tends("0", "oo"), [tends("0", "-oo"), tends("0", None), tends("0", "0")]),
        ("ln(x)", tends("0", "-oo"), [tends("0", "0")]),
        ("1/ln(ln(x))", tends("oo", "0"), []),
        ("ln(ln(x))", tends("oo", "oo"), []),
        ("x sin(x)^2", tends("oo", None), []),
        ("max(sin(x), 0.999)", tends("oo", None), []),
        ("sin(a x)/x", tends("0", "a"), [tends("0", "|a|")]),
        ("x y/(x^2 + y^2)", tends("0,0", None), [tends("0,0", "0")]),
        ("(x^2 - 1)/(x^2 - x)", breaks("0,1"), [breaks("0"), breaks("1"), breaks("0,1,2")]),
        ("(x - 1)/((x^2 - 2)(x - 1))", breaks("-sqrt(2),sqrt(2)", True), [breaks("sqrt(2)", True), breaks("1", True)]),
        ("sign(x - 1/3)", breaks("1/3"), [breaks("")]),
        ("atan(x)", lines("pi/2,-pi/2"), [lines("pi/2"), lines("pi/2,-pi/2,0")]),
        ("x^2/(x - 1)", lines("x + 1", True), [lines("x", True), lines("", True)]),
        ("x + ln(x)", lines("", True), [lines("1")]),
    ],
)
def test_it_refutes_only_the_false_claims(function, true, false, refuted_keys):
    posed = claims.posed(symopt.Function(function, variables="x" if "a x" in function else None).problem)
    assert not refutation([true(posed)])
    assert all(refutation([claim(posed)]) for claim in false)
    refuted_keys.write_text("")
