"""Gradients in many variables: symopt beside hand-written NumPy."""

import time

import numpy as np
from timing import best_times

import symopt

GENERATOR = np.random.default_rng(0)


def rosenbrock(d):
    def by_hand(w):
        gradient, gap = np.zeros_like(w), w[1:] - w[:-1] ** 2
        gradient[:-1] = -400 * w[:-1] * gap - 2 * (1 - w[:-1])
        gradient[1:] += 200 * gap
        return gradient

    return r"\sum_{i=1}^{d-1} (100(w_{i+1}-w_i^2)^2 + (1-w_i)^2)", {"d": d}, by_hand


def logistic(d):
    x, y = GENERATOR.normal(size=(500, d)) / np.sqrt(d), GENERATOR.choice([-1.0, 1.0], 500)

    def by_hand(w):
        return (-y / (1 + np.exp(y * (x @ w)))) @ x / 500

    return r"\frac{1}{m} \sum_{i=1}^{m} \ln(1 + e^{-y_i x_i^T w})", {"X": x, "y": y, "m": 500}, by_hand


def measure(problem, d):
    text, data, by_hand = problem(d)
    w, start = GENERATOR.normal(size=d), time.perf_counter()
    gradient = symopt.Function(text, variables=["w"], data=data).to_numpy().gradient
    first, setup = gradient(w), time.perf_counter() - start
    np.testing.assert_allclose(first, by_hand(w), rtol=1e-7, atol=1e-9)
    ours, theirs = best_times([lambda: gradient(w), lambda: by_hand(w)], 40)
    print(
        f"{problem.__name__:10} d = {d:9,}: set-up {setup:.2f} s, gradient {1000 * ours:6.2f} ms "
        f"({1e9 * ours / d:5.1f} ns a variable), {ours / theirs:.2f} times hand-written"
    )


if __name__ == "__main__":
    symopt.Function("w^2").to_numpy()  # imports are not set-up
    for size in (10_000, 100_000, 1_000_000):
        measure(rosenbrock, size)
    for size in (5_000, 20_000, 80_000):
        measure(logistic, size)
