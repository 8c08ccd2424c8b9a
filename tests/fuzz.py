"""Random and mangled answers for the grader. The tests run a few; `python tests/fuzz.py 600` runs for ten minutes."""

import random
import sys
import time

import symopt

KEYS = [
    ("2x+1", "expression", ["x"]), ("x*exp(-y)/sqrt(x)", "expression", ["x", "y"]), ("5/2", "number", ["w"]),
    ("{-1, 1}", "set", ["x"]), ("(1, 2)", "point", ["x", "y"]), ("{(0, 0), (1, 2)}", "points", ["x", "y"]),
    ("[2x, y]", "vector", ["x", "y"]), ("[[1, 0], [0, x]]", "matrix", ["x", "y"]),
    ("(0, 1] U (2, oo)", "interval", ["x"]), ("y = 2x - 1", "equation", ["x", "y"]), ("pi/2 + pi k", "family", ["x"]),
]  # fmt: skip
WORDS = r"""
    x x x y w k e pi 0 1 1 2 2 3 10 0.5 1e3 99999 + + - - * / / ^ ^ ** ( ( ) ) [ ] { } | , , ; = = < <= > != ! ' _ . : &
    ± ≈ ∈ ∪ ∞ √ ² ½ π ℝ ℤ ∅ ... sin cos tan ln exp sqrt abs max min asin sign log_2 and or in U none oo => f'(x)= d/dx
    \frac \sqrt \left( \right) \cdot \pm \{ \} \\ \| \sum_{i=1}^{3} x_i \begin{bmatrix} \end{bmatrix} \begin{cases}
    \end{cases} \text{ \infty \mathbb{R} \setminus \binom \int ^T $
"""
PIECES = [*WORDS.split(), " ", " ", "\n"]
SEEDS = [key for key, _, _ in KEYS] + [
    r"\frac{1}{1+e^{-x}}", "x = ±1", "x = 1, y = 2", r"\begin{bmatrix}1&0\\0&x\end{bmatrix}", "0 < x <= 1 or x > 2",
    "x^2 - 1 = 0 => x = 1 or x = -1", "pi/2 + k pi, k in Z", r"\begin{cases}x & x>0\\-x & \text{otherwise}\end{cases}",
    "{x | x > 0}", "|x-1| + max(0, x)^(2/3)", r"ℝ \setminus \{0\}",
]  # fmt: skip


def random_text(dice):
    if dice.random() < 0.3:
        return "".join(dice.choices(PIECES, k=dice.randint(1, 9)))
    text = dice.choice(SEEDS)
    for _ in range(dice.randint(1, 3)):
        start = dice.randint(0, len(text))
        text = (
            text[:start]
            + dice.choice(["", dice.choice(PIECES), dice.choice(PIECES), dice.choice(SEEDS)])
            + text[start + dice.randint(0, 2) :]
        )
    return text


def trial(dice):
    """The arguments, the mark, and the seconds that it took."""
    text, (key, kind, variables) = random_text(dice), dice.choice(KEYS)
    start = time.process_time()
    mark = symopt.check(text, key=key, kind=kind, variables=variables)
    return (text, key, kind), mark, time.process_time() - start


if __name__ == "__main__":
    dice, end, count = random.Random(), time.monotonic() + float(sys.argv[1]), 0
    while time.monotonic() < end:
        arguments, mark, seconds = trial(dice)
        count += 1
        if mark.bug or seconds > 1:
            print("bug" if mark.bug else f"{seconds:.1f} s", arguments, flush=True)
    print(count, "answers")
