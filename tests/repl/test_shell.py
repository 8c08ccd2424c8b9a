"""The REPL as a program: maths and Python side by side."""

from conftest import repl


def test_slips_and_python_in_the_repl(tmp_path):
    (tmp_path / "mine.tex").write_text("precious")
    lines = (
        "c(w) = w^2\ng(x) = c(x-3) + 1\nminimize d\nderivativ c\nderivative x^\nsteps = 2\nfor n in range(steps):\n "
        "   print(g(n))\nminimize g\nsave mine.tex\n"
    )
    printed = repl(lines, tmp_path)
    assert (
        printed.count("Sorry") == 4
        and "Did you mean derivative?" in printed
        and "10\n5\n" in printed
        and "The minimum is 1, at x = 3." in printed
    )
    assert (tmp_path / "mine.tex").read_text() == "precious"


def test_plain_maths_in_the_repl_is_exact(tmp_path):
    lines = "f(x) = x^3 - 3x\nf(1/3)\n2^3 + 100\nf''(x)\nk(x) = f'(x)\nmaximize f on [0, 2]\nz = 3\nf(z)\n"
    printed = repl(lines, tmp_path).splitlines()
    assert {"-26/27", "108", "f''(x) = 6*x", "k(x) = 3*x^2 - 3", "The maximum is 2, at x = 2.", "18"} <= set(printed)
