import numpy as np
import pytest
from scipy import optimize, special

import symopt
from symopt import Function

SQUARES = Function("(w-2)^2 + (w-3)^2")
GENERATOR = np.random.default_rng(0)
X, Y = GENERATOR.normal(size=(30, 5)), GENERATOR.choice([-1.0, 1.0], 30)
DATA = {"X": X, "y": Y, "m": 30, "d": 5}
SUMS = {
    r"\frac{1}{2m}\|Xw-y\|^2": lambda w: np.sum((X @ w - Y) ** 2) / 60,
    r"\|Xw-y\|^2 + 3\|w\|^2": lambda w: np.sum((X @ w - Y) ** 2) + 3 * w @ w,
    r"\sum_{i=1}^m \ln(1+e^{-y_i x_i^T w}) + w^T w": lambda w: np.logaddexp(0, -Y * (X @ w)).sum() + w @ w,
    r"\sum_{i=1}^{d-1} (100(w_{i+1}-w_i^2)^2 + (1-w_i)^2)": optimize.rosen,
    r"\ln(\sum_{i=1}^d e^{i w_i}) + \|w\|^2 + w_1": lambda w: special.logsumexp(np.arange(1, 6) * w) + w @ w + w[0],
    r"\ln(1 + \sum_{i=1}^d e^{w_i}) + \|w\|^2 + (w_d - y_m)^2": lambda w: (
        special.logsumexp([0, *w]) + w @ w + (w[-1] - Y[-1]) ** 2
    ),
}


@pytest.mark.parametrize("text", SUMS)
def test_sums_against_hand_written_numpy_and_scipy(text):
    function, f, w = Function(text, variables=["w"], data=DATA), SUMS[text], np.linspace(0.6, 1.1, 5)
    numeric = function.to_numpy()
    assert numeric.value(w) == pytest.approx(f(w))
    assert np.allclose(numeric.gradient(w), optimize.approx_fprime(w, f), atol=1e-3)
    assert np.allclose(numeric.hessian(w), optimize.approx_fprime(w, numeric.gradient), atol=1e-3)
    run = symopt.newton(function, w, step=symopt.Armijo())
    assert run.converged and np.allclose(run.point, optimize.minimize(f, w, tol=1e-10).x, atol=1e-4)


def test_a_long_chain_needs_no_hessian_and_keeps_no_path():
    chain = Function(r"\sum_{i=1}^{d-1} (100(w_{i+1}-w_i^2)^2 + (1-w_i)^2)", variables=["w"], data={"d": 40_000})
    w = GENERATOR.normal(size=40_000)
    assert np.allclose(chain.to_numpy().gradient(w), optimize.rosen_der(w))
    assert np.allclose(chain.to_numpy().hessian_times(w)(w[::-1]), optimize.rosen_hess_prod(w, w[::-1]))
    run = symopt.newton(chain, start=1.1)
    assert run.converged and run.path is None and np.allclose(run.point, 1)


def test_an_intercept_beside_a_vector():
    run = symopt.newton(Function(r"\|Xw+b-y\|^2", variables=["w", "b"], data=DATA), 0)
    assert np.allclose(run.point, np.linalg.lstsq(np.c_[X, np.ones(30)], Y)[0])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"X": X, "y": Y[:7]}, "shape mismatch"),
        ({"X": X, "y": np.r_[Y[:4], np.nan, Y[5:]]}, "NaN at entry 5"),
        ({"X": X}, "needed for y"),
    ],
)
def test_bad_data_are_named(data, message):
    with pytest.raises(symopt.InputError, match=message):
        Function(r"\|Xw-y\|^2", variables=["w"], data=data).to_numpy()


def test_nothing_overflows():
    x = np.array([-1000.0, -30, 0, 30, 1000])
    softplus, sigmoid = Function("ln(1+e^x)").to_numpy(), Function("e^x/(1+e^x)").to_numpy()
    slope = special.expit(x) * special.expit(-x)
    assert np.allclose(
        [softplus.value(x), softplus.gradient(x), softplus.hessian(x)], [np.logaddexp(0, x), special.expit(x), slope]
    )
    assert np.allclose([sigmoid.value(x), sigmoid.gradient(x)], [special.expit(x), slope])
    assert np.allclose(
        Function("ln(e^x+e^y)").to_numpy().gradient([[1000, 999], [-1000, 1000]]),
        special.softmax([[1, 0], [0, 2000]], axis=1),
    )


def test_broadcasting_roots_and_kinks():
    assert Function("x^2 + 3xy").to_numpy().hessian(np.zeros((4, 7, 2))).shape == (4, 7, 2, 2)
    assert Function("x^(1/3)").to_numpy().value(-8) == -2
    assert [Function(text).to_numpy().gradient(0) for text in ("|x|", "max(0, x)")] == [0, 0.5]
    assert list(Function("sqrt(x^2+y^2) + x").to_numpy().gradient([0, 0])) == [1, 0]


@pytest.mark.parametrize(
    "step", [0.1, [0.1], "1/(4+t/100)", symopt.LineSearch(0.9, 0.7), symopt.Armijo(), symopt.BestStep()]
)
def test_each_step_rule_reaches_the_exact_minimizer(step):
    run = symopt.gradient_descent(SQUARES, 0, step)
    assert run.converged and run.kind == "local minimum" and run.point == pytest.approx([2.5])


def test_the_best_step_is_exact_on_a_quadratic():
    run = symopt.gradient_descent("x^2 + 10y^2", [1, 1], symopt.BestStep(), iterations=1)
    size = (2**2 + 20**2) / (2 * 2**2 + 20 * 20**2)  # g.g / g.Hg
    assert (
        run.point == pytest.approx([1 - 2 * size, 1 - 20 * size])
        and float(Function("x^2 + 10y^2").best_step([1, 1]).expr) == size
    )


def test_newton_converges_quadratically():
    errors = np.abs(symopt.newton("e^w - 2w", 1.5).path[:5, 0] - np.log(2))
    assert np.allclose(errors[1:] / errors[:-1] ** 2, 0.5, atol=0.12)  # c'''/(2c'') is 1/2


@pytest.mark.parametrize(
    ("run", "stop"),
    [
        (lambda: symopt.gradient_descent(SQUARES, 0, 0.001, iterations=5), "step limit"),
        (lambda: symopt.gradient_descent(SQUARES, 0, 0.6), "divergence"),
        (lambda: symopt.newton("x - ln x", 3), "left the domain"),
        (lambda: symopt.newton("x^3 + x", 0), "singular Hessian"),
        (lambda: symopt.gradient_descent("max(x, -2x)", 0, symopt.LineSearch()), "no descent"),
    ],
)
def test_a_run_that_fails_says_so(run, stop):
    found = run()
    assert found.stop == stop and not found.converged and "did not converge" in str(found)


def test_kinds_bounds_and_maximizing():
    assert symopt.newton("x^2 - y^2", [1, 1]).kind == "saddle" and symopt.newton("x^3", 1).kind is None
    assert symopt.gradient_descent(
        Function("(x+1)^2 + (y-5)^2", domain=["x >= 0", "y in [0, 2]"]), [3, 1], 0.1
    ).point.tolist() == [0, 2]
    assert symopt.gradient_descent("4 - (w-1)^2", 0, 0.2, maximize=True).value == pytest.approx(4)


def test_exact_iterates_go_on_past_their_closed_forms(cli):
    w = 0.0
    for _ in range(60):
        w -= 0.1 * (np.exp(w) - 3)
    part = cli("solve", "e^w - 3w", "--ask", "gradient-descent start=0, step=0.1, iterations=60", "--json").json[
        "exercises"
    ][0]["parts"][0]
    assert part["exact"] is None and part["value"] == pytest.approx([w], rel=1e-12)


def test_stable_steps():
    (interval,) = Function("x^2 + xy + 2y^2").stable_steps().intervals
    assert float(interval.high) == pytest.approx(2 / np.linalg.eigvalsh([[2, 1], [1, 4]]).max())
    assert Function("x^2 - y^2").stable_steps().intervals == ()


def test_pictures_show_what_they_should():
    def labels(picture):
        assert picture.content("png").startswith(b"\x89PNG")
        return picture.axes[0].get_legend_handles_labels()[1]

    assert labels(Function("x^3 - 3x").plot()) == ["$c(x)$", "local maximum", "local minimum"]
    assert labels(Function("sin x").taylor(0, 5).plot())[1:] == ["$T_{1}$", "$T_{3}$", "$T_{5}$"]
    runs = {
        "slow": symopt.gradient_descent("x^2+9y^2", [1, 1], 0.01, iterations=9),
        "Newton": symopt.newton("x^2+9y^2", [1, 1]),
    }
    assert labels(symopt.compare_runs(runs)) == ["slow (stopped: step limit)", "Newton"]


@pytest.mark.parametrize("far", [1000, -1000])
def test_log_sum_exp_over_an_index_does_not_overflow(far):
    numeric = Function(r"\log(\sum_{i=1}^{d} e^{w_i})", variables=["w"], data={"d": 3}).to_numpy()
    w = np.array([far, far, far - 2.0])
    shares = special.softmax(w)
    assert numeric.value(w) == pytest.approx(special.logsumexp(w))
    assert numeric.gradient(w) == pytest.approx(shares)
    assert numeric.hessian(w) == pytest.approx(np.diag(shares) - np.outer(shares, shares))


@pytest.mark.parametrize("iterations", [60, 2000])
@pytest.mark.parametrize("text", ["ln(x)", "x e^(-x)", "e^x", "1/x"])
def test_a_run_that_drifts_off_has_not_converged(text, iterations):
    assert not symopt.newton(text, start=3, iterations=iterations).converged


def test_a_flat_function_is_followed_to_its_minimizer():
    run = symopt.newton("(x-5)^2 / 10^12", start=0)
    assert run.converged and run.point == pytest.approx([5])


@pytest.mark.parametrize(
    ("text", "start", "step"), [("x e^(-x^2)", 0.1, 30), ("1/(1+e^x)", -20, 1), ("(x-3000)^2/10^12", 0, 1)]
)
def test_a_plateau_is_not_convergence(text, start, step):
    assert not symopt.gradient_descent(text, start=start, step=step, iterations=50).converged


def test_a_bound_holds_where_the_slope_is_infinite():
    run = symopt.gradient_descent(Function("sqrt(x) + x", domain="x >= 0"), start=1)
    assert run.converged and run.point.tolist() == [0]


def test_steps_as_text_for_each_coordinate():
    run = symopt.gradient_descent("x^2 + y^2", start=[1, 2], step=["1/10", "1/(t+4)"], iterations=2.0)
    assert run.point == pytest.approx([0.8 * 0.8, 2 * 0.5 * 0.6]) and symopt.compare_runs([run]).axes


def test_a_variable_in_a_norm_is_a_vector():
    assert Function(r"\|w\|^2", variables=["w"], data={"d": 1000}).to_numpy().value(np.ones(1000)) == 1000
    with pytest.raises(symopt.InputError, match="how long w is"):
        Function(r"\|w\|^2")


@pytest.mark.parametrize("count", [3, 1000])
def test_a_bound_on_every_entry(count):
    loss = Function(r"\sum_{i=1}^d (w_i+1)^2", variables=["w"], data={"d": count}, domain="w_i >= 0")
    assert symopt.gradient_descent(loss, start=1).value == count


def test_the_picture_of_a_linear_program_shows_its_whole_region():
    (axes,) = Function("40x + 30y", domain=["x + y <= 120", "2x + y <= 160", "x, y >= 0"]).maximize().plot().axes
    assert axes.get_xlim()[0] <= 0 < 80 <= axes.get_xlim()[1] and axes.get_ylim()[0] <= 0 < 120 <= axes.get_ylim()[1]
