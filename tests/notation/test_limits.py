import pytest

from symopt.evidence import Unreadable
from symopt.notation.names import vocabulary
from symopt.notation.printer import to_latex, to_text
from symopt.notation.reader import read

WORDS = vocabulary("x", "y")


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        (r"\lim_{x \to 0} \frac{\sin x}{x}", "lim(x→0) sin(x)/x"),
        ("lim x->0 sin(x)/x", "lim(x→0) sin(x)/x"),
        ("lim(x->0+) |x|/x", "lim(x→0+) abs(x)/x"),
        (r"\lim\limits_{x\rightarrow\frac{\pi}{2}^{-}}\tan x", "lim(x→pi/2-) tan(x)"),
        (r"\lim_{x\to-\infty} -x e^x", "lim(x→-oo) (-x*e^x)"),
        ("limit as x approaches 1 from the left of 1/(x-1)", "lim(x→1-) 1/(x - 1)"),
        ("lim_(h->0) (2xh + h^2)/h = 2x", "lim(h→0) (2*x*h + h^2)/h = 2*x"),
        (r"2\lim_{(x,y)\to(0,0)} xy + 1", "2*lim((x, y)→(0, 0)) x*y + 1"),
    ],
)
def test_a_limit_is_read_and_printed(text, printed):
    tree = read(text, WORDS)
    assert to_text(tree) == printed
    assert read(printed, WORDS) == tree == read(to_latex(tree), WORDS)


@pytest.mark.parametrize("text", [r"\lim_{x \to 0}", r"\lim_{x \to} x", "lim x->0 /x", r"\lim_{x \to 0"])
def test_half_a_limit_is_refused(text):
    with pytest.raises(Unreadable):
        read(text, WORDS)
