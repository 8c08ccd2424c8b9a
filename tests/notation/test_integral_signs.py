"""Integrals, and antiderivatives between two ends, as students write them."""

import pytest

import symopt
from symopt.notation.names import vocabulary
from symopt.notation.printer import to_latex, to_text
from symopt.notation.reader import read


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (r"\int 2x\,dx", "∫ 2*x dx"),
        (r"\int_0^12xdx", "∫_0^1 2*x dx"),
        (r"\int\limits^{\pi/2}_{x=-1} \sin x \,\mathrm{d}x + 1", "∫_(-1)^(pi/2) sin(x) dx + 1"),
        (r"\int_1^\infty \frac{dx}{x^2}", "∫_1^oo 1/x^2 dx"),
        ("∫₀¹ x^2 - 1 dx", "∫_0^1 (x^2 - 1) dx"),
        ("int ue^u du", "∫ u*e^u du"),
        (r"x e^x - \int e^x dx", "x*e^x - ∫ e^x dx"),
        (r"\int_0^10 -|x| dx", "∫_0^10 (-abs(x)) dx"),
        (r"2\left[x^2\right]_0^1", "2*[x^2]_0^1"),
        (r"\left. x^2 + x \right|_{0}^{2} - 1", "[x^2 + x]_0^2 - 1"),
        (r"\ln|x| \Big|_1^2", "[ln(abs(x))]_1^2"),
    ],
)
def test_it_is_read_and_what_is_printed_reads_back(text, meant):
    tree = read(text, vocabulary("x"))
    assert to_text(tree) == meant
    assert read(meant, vocabulary("x")) == read(to_latex(tree), vocabulary("x")) == tree


@pytest.mark.parametrize("answer", [r"\int_0^1 2x\,dx", "[x^2]_0^1", "x^2|_0^1"])
def test_alone_it_earns_nothing_and_before_a_value_it_is_working(answer):
    assert symopt.check(answer, "1").mistakes == ["unevaluated"]
    assert symopt.check(answer + " = 1", "1").verdict == "correct"
