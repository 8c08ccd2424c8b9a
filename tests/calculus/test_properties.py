"""Proved claims against independent routes: planted roots, dense sampling, random chords and symmetries."""

import random
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from formulas import random_formula

from symopt import Function, Undecided


@pytest.mark.parametrize("seed", range(25))
def test_planted_stationary_points_are_found_and_classified(seed):
    dice = random.Random(seed)
    roots = {Fraction(n, 3): dice.randint(1, 3) for n in sorted(dice.sample(range(-12, 12), dice.randint(1, 4)))}
    slope = np.polynomial.Polynomial(np.array([Fraction(1), 0, Fraction(1)], dtype=object))  # no real root
    for root, count in roots.items():
        slope = slope * np.polynomial.Polynomial(np.array([-root, Fraction(1)], dtype=object)) ** count
    found = Function(" + ".join(f"({c / (n + 1)})x^{n + 1}" for n, c in enumerate(slope.coef))).classify()
    above = [sum(count for other, count in roots.items() if other > root) for root in roots]
    kinds = [
        "saddle" if n % 2 == 0 else "local maximum" if k % 2 else "local minimum"
        for n, k in zip(roots.values(), above, strict=True)
    ]
    assert [Fraction(str(x)) for (x,) in found.points] == list(roots) and list(found.kinds) == kinds


@pytest.mark.parametrize("seed", range(40))
def test_derivatives_match_numerical_ones(seed):
    text, f = random_formula(random.Random(seed), 3, "xy")
    function, point = Function(text, variables=["x", "y"]), (0.375, -0.625)
    expected = [float(mpmath.diff(f, point, order)) for order in ((1, 0), (0, 1), (1, 1))]
    found = [*function.gradient().to_numpy()(point), function.hessian().to_numpy()(point)[0, 1]]
    numeric = [*function.to_numpy().gradient(point), function.to_numpy().hessian(point)[0, 1]]
    assert found == pytest.approx(expected, rel=1e-7, abs=1e-9) and numeric == pytest.approx(
        expected, rel=1e-7, abs=1e-9
    )


def test_optima_and_convexity_on_an_interval_against_sampling():
    settled = 0
    for seed in range(30):
        text, f = random_formula(random.Random(seed), 2)
        function, grid = Function(text, variables=["x"], domain="-1 <= x <= 2"), np.linspace(-1, 2, 601)
        values = np.array([float(f(mpmath.mpf(x))) for x in grid])
        best, shape = function.minimize(), function.convexity()
        if not isinstance(best, Undecided):
            assert values.min() - 2e-2 * (1 + np.ptp(values)) <= float(best.value) <= values.min() + 1e-9, text
            assert all(
                float(f(mpmath.mpf(float(x)))) == pytest.approx(float(best.value), abs=1e-9) for (x,) in best.points
            ), text
        if not isinstance(shape, Undecided):
            bends = np.diff(values, 2)
            assert shape.curvature in ("concave", "neither") or bends.min() > -1e-9, text
            assert shape.curvature in ("convex", "neither") or bends.max() < 1e-9, text
            assert all(f(float(a + b) / 2) != (f(float(a)) + f(float(b))) / 2 for (a,), (b,) in shape.chords), text
        settled += not isinstance(best, Undecided) and not isinstance(shape, Undecided)
    assert settled >= 28


def random_cubic(dice):
    terms = {(i, j): dice.randint(-3, 3) for i in range(4) for j in range(4 - i) if dice.random() < 0.6}
    return " + ".join(f"({c}) X^{i} Y^{j}" for (i, j), c in terms.items()) + " + X^2 Y", terms


@pytest.mark.parametrize("seed", range(12))
def test_a_minimum_on_a_box_against_a_grid_and_under_symmetries(seed):
    text, terms = random_cubic(random.Random(seed))
    x, y = np.meshgrid(np.linspace(-1, 2, 301), np.linspace(-2, 1, 301))
    least = (sum(c * x**i * y**j for (i, j), c in terms.items()) + x**2 * y).min()

    def minimum(first, second, outer="{}"):
        formula = outer.format(text.replace("X", first).replace("Y", second))
        return Function(formula, domain=[f"-1 <= {first} <= 2", f"-2 <= {second} <= 1"]).minimize()

    plain, moved = minimum("x", "y"), minimum("(b - 1)", "(2a)", "3({}) + 5")
    assert least - 0.01 <= float(plain.value) <= least + 1e-9
    assert float(moved.value) == pytest.approx(3 * float(plain.value) + 5)
    expected = sorted((float(y) / 2, float(x) + 1) for x, y in plain.points)
    assert np.allclose(sorted(tuple(map(float, point)) for point in moved.points), expected)


@pytest.mark.parametrize("seed", range(20))
def test_convexity_of_quadratics_against_eigenvalues(seed):
    generator = np.random.default_rng(seed)
    rows, signs = generator.integers(-2, 3, (3, 3)), generator.choice([1, 1, 1, -1, 0], 3)
    text = " + ".join(f"({sign})(({a})x + ({b})y + ({c})z)^2" for sign, (a, b, c) in zip(signs, rows, strict=True))
    values = np.linalg.eigvalsh(rows.T @ np.diag(signs) @ rows)
    expected = [["affine", "concave"], ["convex", "neither"]][int(values.max() > 1e-9)][int(values.min() < -1e-9)]
    assert Function(text + " + x", variables=["x", "y", "z"]).convexity().curvature == expected
