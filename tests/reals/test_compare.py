"""Equal is never said of formulas that differ, nor Refuted of equal ones. Each pair is built to be one of these."""

import random
import re
from fractions import Fraction

import mpmath
import pytest
from flint import fmpq
from formulas import random_formula, tree

from symopt.evidence import Refuted
from symopt.notation.prose import plain
from symopt.reals.bounds import balls
from symopt.reals.compare import crossings, cuts, sampling
from symopt.reals.compare.equality import Equal, Where, equal
from symopt.reals.compare.identity import identical

IDENTITIES = [
    "F + G - G", "(F + G)^2 - G^2 - 2 G F - F^2 + F", "F (sin(G)^2 + cos(G)^2)", "F (2 + G^2)/(G^2 + 2)",
    "max(F, G) + min(F, G) - G", "F + sin(2 G) - 2 sin(G) cos(G)", "F sqrt(1 + G^2)^2/(1 + G^2)",
]  # fmt: skip
# Each of these is 0 at x = 1 and on most of the line, or nearly so.
HIDDEN = [
    "max(0, x - 1000)", "min(0, x + 37)", "max(0, 0.000001 - (x - 7.3)^2)", "(x - 1)(x - 2) 10^(-60)",
    "sqrt(x^2) - x", "(1 - sign(|x - 5/2|))", "(x - 1) e^(-1000 (x - 40)^2)", "ln(e^(x - 1)) - |x - 1|",
]  # fmt: skip


def filled(form, f, g):
    return re.sub("[FG]", lambda letter: f"({f if letter[0] == 'F' else g})", form)


@pytest.mark.parametrize("form", IDENTITIES)
def test_an_identity_is_equal_and_a_near_miss_is_not(form):
    assert identical(tree(filled(form, "x^3", "2y")), tree("x^3"))
    dice = random.Random(form)
    for _ in range(12):
        (f, _), (g, _) = random_formula(dice, 2, "xy"), random_formula(dice, 1, "xy")
        same, key = filled(form, f, g), tree(f)
        assert isinstance(equal(tree(same), key), Equal), same
        assert not identical(tree(f"{same} + x/10^40"), key)
        assert isinstance(equal(tree(f"{same} + (x - 1)/10^40"), key), Refuted), same


@pytest.mark.parametrize("extra", HIDDEN)
@pytest.mark.parametrize("explain", [True, False])
def test_a_difference_that_hides_from_simple_points_is_found(extra, explain):
    dice = random.Random(extra)
    for _ in range(5):
        f, _ = random_formula(dice, 2)
        assert isinstance(equal(tree(f"{f} + {extra}"), tree(f), explain=explain), Refuted), f
        assert isinstance(equal(tree(f), tree(f"{f} + {extra}"), explain=explain), Refuted), f


@pytest.mark.parametrize("seed", range(5))
def test_a_witness_quotes_true_values(seed):
    dice, checked = random.Random(seed), 0
    for _ in range(30):
        (a, f), (b, g) = random_formula(dice, 2), random_formula(dice, 2)
        found = equal(tree(a), tree(b))
        pattern = r"at x = ([-\d/]+) yours is (\S+); it should be (\S+)"
        if isinstance(found, Refuted) and (said := re.fullmatch(pattern, plain(found.witness))):
            x, yours, should = (float(Fraction(each)) for each in said.groups())
            assert (yours, should) == pytest.approx([float(h(mpmath.mpf(x))) for h in (f, g)], rel=1e-8), (a, b)
            checked += 1
    assert checked > 20


@pytest.mark.parametrize(
    "answer, key, condition, is_equal",
    [
        ("x", "|x|", "x > 0", True),
        ("-x", "|x|", "x < 0", True),
        ("x - 3", "|x - 3|", "x > 3", True),
        ("x - 3", "|x - 3|", "x > 2", False),
        ("2 ln(x)", "ln(x^2)", None, False),
        ("ln(x^2)", "2 ln(x)", None, True),
        ("sqrt(x)^2", "x", None, False),
        ("(x^2 - 1)/(x - 1)", "x + 1", None, True),
        ("sqrt(3x^2 + 2)^2", "3x^2 + 2", None, True),
        ("sqrt(3x^2 - 2)^2", "3x^2 - 2", None, False),
        ("sqrt(2 - 3x^2/4)^2", "2 - 3x^2/4", None, False),
        ("sqrt(x) sqrt(y)", "sqrt(x y)", None, False),
        ("x + 0 asin(x/9)", "x", None, False),
    ],
)
def test_only_the_keys_domain_counts(answer, key, condition, is_equal):
    where = Where((tree(condition),) if condition else ())
    assert isinstance(equal(tree(answer), tree(key), where), Equal if is_equal else Refuted)


@pytest.mark.parametrize("seed", range(10))
def test_each_piece_between_planted_roots_gets_points(seed):
    dice = random.Random(seed)
    roots = sorted({Fraction(dice.randint(-500, 500), dice.randint(1, 9)) for _ in range(4)})
    product = " ".join(f"(x - ({root}))" for root in roots[1:])
    formula = tree(f"|{product}/(x - ({roots[0]}))|")
    pieces, ends = sampling.pieces_along("x", {"x": fmpq(1)}, cuts.cut_formulas(formula), [], with_turns=False)
    assert [balls.fraction(end["x"]) for end in ends] == roots
    places = [{sum(balls.fraction(point["x"]) > root for root in roots) for point in piece} for piece in pieces]
    assert sorted(places, key=min) == [{n} for n in range(len(roots) + 1)]


@pytest.mark.parametrize("level", [2, 3, 50, 1000])
def test_a_scan_finds_a_crossing_with_no_closed_form(level):
    with balls.precision(128):
        (found,) = crossings.zeros_and_poles(tree(f"x + atan(x) - {level}"), "x", {"x": fmpq(1)})
    assert float(found) == pytest.approx(float(mpmath.findroot(lambda x: x + mpmath.atan(x) - level, level)), rel=1e-12)
