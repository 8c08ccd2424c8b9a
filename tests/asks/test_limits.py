import pytest

import symopt
from symopt.asks.base import known_asks
from symopt.course.service.examiner import Examiner
from symopt.grading.marking import mark
from symopt.repl.session import Session

QUESTIONS = {
    "one": ("sin(x)/x", "limit", {"at": 0}),
    "jump": ("|x|/x", "limit", {"at": 0}),
    "left": ("|x|/x", "limit", {"at": 0, "side": "left"}),
    "pole": ("1/x^2", "limit", {"at": 0}),
    "plain": ("(x + 1)/(2x + 3)", "limit", {"at": 1}),
    "power": ("(1 + 2/x)^x", "limit", {"at": "oo"}),
    "paths": ("x^2/(x^2 + y^2)", "limit", {"at": [0, 0]}),
    "breaks": ("(x^2 - 1)/(x^2 - x)", "discontinuities", {}),
    "smooth": ("x^2", "discontinuities", {}),
    "vertical": ("(x^2 - 1)/(x^2 - x)", "vertical-asymptotes", {}),
    "tan": ("tan(x)", "vertical-asymptotes", {}),
    "gapped": ("x/sin(x)", "vertical-asymptotes", {}),
    "level": ("2e^x/(e^x + 1)", "horizontal-asymptotes", {}),
    "slant": ("x^2/(x - 1)", "slant-asymptotes", {}),
    "cone": ("sqrt(x^2 + 1)", "slant-asymptotes", {}),
    "flat": ("1/x", "slant-asymptotes", {}),
    "slope": ("x^2", "derivative", {"method": "definition"}),
}
ANSWERS = [
    ("one", "the limit is one", "correct"),
    ("one", "Zero.", "incorrect"),
    ("left", "negative one", "correct"),
    ("vertical", "x = 0 (hole at x = 1)", "correct"),
    ("vertical", "x = 0 and a hole at x = 2", "review"),
    ("vertical", "x = 1, hole at x = 0", "incorrect"),
    ("breaks", "hole at x=1, VA at x=0", "correct"),
    ("breaks", "hole at x=0, vertical asymptote at x=1", "review"),
    ("one", r"\lim_{x\to 0} \frac{\sin x}{x} = 1", "correct"),
    ("one", "lim x->0 sin(x)/x = lim x->0 cos(x)/1 = 1", "correct"),
    ("one", "lim_{x->0} f(x) = 0/0 = 1", "correct"),
    ("one", r"\lim_{x \to 0} = 1", "correct"),
    ("one", "lim = 1", "correct"),
    ("one", "lim sin(x)/x = 1", "correct"),
    ("one", "The limit is 1.", "correct"),
    ("one", "it tends to 1", "correct"),
    ("one", "1 (by l'Hopital's rule)", "correct"),
    ("one", "1 by the squeeze theorem", "correct"),
    ("one", r"\lim_{x\to 0} \frac{\sin x}{x}", "unevaluated"),
    ("one", "lim x->0 sin(x)/x = lim x->0 cos(x)", "unevaluated"),
    ("one", "0", "indeterminate"),
    ("one", "DNE", "indeterminate"),
    ("one", "0/0", "incorrect"),
    ("one", "sin(x)/x", "incorrect"),
    ("one", "lim x->0- sin(x)/x = -1, lim x->0+ sin(x)/x = 1", "review"),
    ("jump", "The limit does not exist", "correct"),
    ("jump", r"\text{DNE}", "correct"),
    ("jump", "no limit", "correct"),
    ("jump", r"\lim_{x\to0} |x|/x = DNE", "correct"),
    ("jump", "lim x->0 f(x) does not exist", "correct"),
    ("jump", "DNE, because the left and right limits differ", "correct"),
    ("jump", "lim x->0- f = -1, lim x->0+ f = 1, so DNE", "correct"),
    ("jump", "1 or DNE", "review"),
    ("jump", "1", "one-path"),
    ("left", "1", "wrong-side"),
    ("pole", r"+\infty", "correct"),
    ("pole", "positive infinity", "correct"),
    ("pole", "∞ (DNE)", "correct"),
    ("pole", "diverges to infinity", "correct"),
    ("pole", "DNE", "infinite-limit"),
    ("pole", "-oo", "incorrect"),
    ("pole", "diverges", "review"),
    ("pole", "DNE since it goes to infinity", "review"),
    ("plain", "1/2", "lhopital"),
    ("power", "1", "indeterminate"),
    ("power", "exp(2)", "correct"),
    ("power", "7.389", "rounded"),
    ("paths", "1", "one-path"),
    ("breaks", "x = 0 (infinite) and x = 1 (removable)", "correct"),
    ("breaks", "hole at x = 1, pole at x = 0", "correct"),
    ("breaks", "discontinuous at 0 and 1", "correct"),
    ("breaks", "x = 0 (removable), x = 1 (jump)", "review"),
    ("breaks", "0", "hole"),
    ("smooth", "continuous everywhere", "correct"),
    ("smooth", "no discontinuities", "correct"),
    ("vertical", "VA: x = 0", "correct"),
    ("vertical", "the vertical asymptote is x = 0", "correct"),
    ("vertical", "the line x = 0", "correct"),
    ("vertical", "the y-axis", "correct"),
    ("vertical", "x = 0, x = 1", "hole"),
    ("vertical", "y = 0", "review"),
    ("tan", "x = (2n + 1)pi/2", "correct"),
    ("tan", "x = pi/2", "incorrect"),
    ("gapped", "x = k pi, k != 0", "correct"),
    ("gapped", "x = k pi", "review"),
    ("level", "0, 2", "correct"),
    ("level", "y = 2 as x -> oo, y = 0 as x -> -oo", "correct"),
    ("level", "y = 2 and the x-axis", "correct"),
    ("level", "y=0 y=2", "correct"),
    ("level", "y = 0, 2", "correct"),
    ("level", "y = 2", "missing-point"),
    ("level", "y = 0, y = 2, y = 7", "extra-point"),
    ("level", "x = 0, x = 2", "incorrect"),
    ("level", "no horizontal asymptote", "incorrect"),
    ("slant", "x + 1", "correct"),
    ("slant", "x - y + 1 = 0", "correct"),
    ("slant", "y = x", "no-intercept"),
    ("slant", "y = x + 1 + 1/(x - 1)", "incorrect"),
    ("slant", "y^2 = x", "incorrect"),
    ("cone", "y = ±x", "correct"),
    ("cone", "y = |x|", "incorrect"),
    ("flat", "there are no oblique asymptotes", "correct"),
    ("flat", "y = 0", "incorrect"),
    ("slope", r"f'(x) = \lim_{h\to0} \frac{(x+h)^2 - x^2}{h} = \lim_{h\to0} (2x + h) = 2x", "correct"),
    ("slope", r"\lim_{h\to0} \frac{2xh + h^2}{h}", "unevaluated"),
]


@pytest.fixture(scope="module")
def keys():
    asked = ((name, known_asks()[ask](ask=ask, **options), text) for name, (text, ask, options) in QUESTIONS.items())
    return {name: Examiner(ask, symopt.Function(text).subject).key for name, ask, text in asked}


@pytest.mark.parametrize(("question", "answer", "expected"), ANSWERS)
def test_marks(keys, question, answer, expected):
    found = mark(answer, keys[question])
    assert expected in (found.verdict, *found.mistakes), found


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        ("lim x->0 sin(x)/x", "= 1"),
        (r"\lim_{t \to 0^-} \frac{|t|}{t}", "= -1"),
        ("lim h->0 ((x+h)^2 - x^2)/h", "= 2*x"),
        ("find the limit of (1 + 1/n)^n as n approaches infinity", "= e"),
        ("what is the limit as x tends to 1 from the right of 1/(1 - x)?", "= -oo"),
        ("limit f at 0+", "= oo"),
        ("limit of f at 0 from the left", "= -oo"),
        ("lim x->oo f(x)", "= 0"),
        ("lim x->oo e^(-a x) assuming a > 0", "= 0"),
        ("lim (x,y)->(0,0) x y/(x^2 + y^2)", "does not exist."),
        ("oblique asymptote of x + 1/x", "y = x"),
        ("where is f discontinuous", "x = 0 (infinite)"),
        ("derivative of x^2 from first principles", "= 2*x"),
    ],
)
def test_the_repl_reads_limits(line, ending):
    session = Session({})
    session.answer("f(x) = 1/x")
    session.answer(line)
    assert repr(session.names["last"]).endswith(ending)


def test_pictures_show_the_lines_and_the_holes():
    f = symopt.Function("(x^3 - x^2)/(x^2 - 3x + 2)")
    assert [line.get_xdata()[0] for line in f.vertical_asymptotes().plot().axes[0].lines[1:]] == [2]
    (x, y), *_ = f.slant_asymptotes().plot().axes[0].lines[1].get_xydata()
    assert y == pytest.approx(x + 2)
    assert [1, -1] in [line.get_xydata()[0].tolist() for line in f.discontinuities().plot().axes[0].lines]


def test_a_minus_before_the_top_counts_in_its_limit():
    steps = symopt.Function("|x - 2|/(x + 2)").limit(at=-2, side="right").steps
    assert "-(x - 2) → 4" in repr(steps)
