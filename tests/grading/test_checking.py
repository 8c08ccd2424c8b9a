import random
import re

import fuzz
import mpmath
import pytest
from formulas import random_formula

import symopt

X, XY = ["x"], ["x", "y"]
# The key, its kind and variables; then answers by the verdict that they must get.
CASES = [
    (
        "1/(1+e^-x)",
        "expression",
        X,
        {
            "correct": ["(1+tanh(x/2))/2", "e^x/(e^x+1)", r"f'(x)=1-\frac{1}{1+e^{x}}", "sigmoid(x)"],
            "incorrect": ["1/(1+e^|x|)", "1/(1+e^-x) + 1e-70", "e^x/1+e^x", "1/(1+e^-x)+C", "(1, 2)"],
            "invalid": ["1/(1+e^-x", r"\frac{1}{}", "one half"],
            "blank": ["", " $$ "],
        },
    ),
    ("|x-700|", "expression", X, {"correct": ["sqrt((700-x)^2)", "max(x-700, 700-x)"], "incorrect": ["700-x"]}),
    (
        "x",
        "expression",
        X,
        {
            "correct": ["x^2/x", "ln(e^x)", "(x^3)^(1/3)"],
            "incorrect": [
                "e^(ln x)",
                "atan(tan x)",
                "x+e^(-10^4(x-90)^2)",
                "x+max(0,sin(x)-0.9999)",
                "d/dx(x^2/2)",
                "x+e^(-e^(e^(x^2+9)))",
            ],
        },
    ),
    ("abs(ln(x)-30)", "expression", X, {"incorrect": ["30-ln(x)"]}),
    ("abs(x e^(-x)-0.367)", "expression", X, {"incorrect": ["0.367-x e^(-x)"]}),
    ("min(x,y,3)", "expression", XY, {"correct": ["-max(-x,-y,-3)"], "incorrect": ["min(x,y)"]}),
    ("max(0,1-(x-3)^2-(y-3)^2)", "expression", XY, {"incorrect": ["0"]}),
    (
        "3x^2-6x+1",
        "expression",
        X,
        {"correct": ["3x^2\n-6x+1", r"3\{x^2-2x\}+1", "Answer: 3x²−6x+1"], "review": ["3x2-6x+1"]},
    ),
    ("1+x+x^2/2", "expression", X, {"correct": ["e^x ≈ 1+x+x^2/2"], "review": ["1+x+x^2/2+O(x^3)", "1+x+x^2/2+..."]}),
    ("1/(2x)", "expression", X, {"review": ["1/2x"], "incorrect": ["1/3x"]}),
    (
        "5/2",
        "number",
        ["w"],
        {
            "correct": ["w* = 2.5", "2.5 = w", "4w = 10, w = 5/2", "10/4 ≈ 2.50"],
            "incorrect": ["2.50001", "±5/2"],
            "review": ["2,5", r"2\frac12", r"\binom{5}{1}/2"],
        },
    ),
    (
        "{-1, 3}",
        "set",
        X,
        {
            "correct": [
                "1 ± 2",
                "x+1=0 => x=-1, x-3=0 => x=3",
                "x=-1 x=3",
                "x_{1/2}=1\\pm2",
                "3; -1",
                "x^2-2x=3\nx=3\nx=-1",
            ],
            "incorrect": ["3", "-1, 0, 3", "none", "x^2-2x-3=0"],
            "review": ["x = -1 / x = 3", "[-1, 3]", "(-1, 5), (3, -27)"],
        },
    ),
    ("{0}", "set", X, {"incorrect": ["0=0"]}),
    ("{}", "set", X, {"correct": ["x = DNE", "no critical numbers", r"\varnothing"], "incorrect": ["0"]}),
    (
        "(1, 2)",
        "point",
        XY,
        {
            "correct": ["y=2, x=1", "y_min=2, x_min=1", "(y,x)=(2,1)", r"\begin{cases}x=1\\y=2\end{cases}", "[1;2]"],
            "incorrect": ["y_min=1, x_min=2", "(1,2,0)", "1"],
            "review": ["x=1, x=2"],
        },
    ),
    (
        "{(1,1), (-1,-1)}",
        "points",
        XY,
        {
            "correct": [
                "(x*, y*) = ±(1,1)",
                "±(1,1)",
                "(±1,±1)",
                "(1,1) (-1,-1)",
                "x=y=1 or x=y=-1",
                "x=1, y=1; x=-1, y=-1",
            ],
            "incorrect": ["(1,1)", "(1,-1), (-1,1)"],
            "review": ["y=1, x=1 or x=-1"],
        },
    ),
    (
        "[2x, -3y]",
        "vector",
        XY,
        {
            "correct": ["⟨2x,-3y⟩", "f_y=-3y, f_x=2x", "-[-2x, 3y]^T", "[2x -3y]", "[2 x; -3 y]", "[x + x -3y]"],
            "incorrect": ["[-3y, 2x]"],
        },
    ),
    (
        "[[2,-1],[-1,4]]",
        "matrix",
        XY,
        {
            "correct": ["[2,-1;-1,4]", "[2,-1]\n[-1,4]", "[2 -1; -1 4]", "H = [[ 2 -1]\n [-1  4]]", "[2 -1\n-1 4]"],
            "incorrect": ["[[2,0],[0,4]]", "[2,4]"],
        },
    ),
    (
        "(1/3, oo)",
        "interval",
        X,
        {
            "correct": ["6x-2>0 => x>1/3", "x∈ℝ, x>1/3", "]1/3, ∞[", "x > 1/3 ≈ 0.33", "{x | 3x > 1}", "for x>1/3"],
            "incorrect": ["6x-2>0 => x>3", "x >= 1/3", "(0.33, oo)", "x∈ℝ"],
        },
    ),
    (
        "(-oo,0) U (0,oo)",
        "interval",
        X,
        {"correct": ["ℝ∖{0}", "x ≠ 0", "R - {0}", "|x|>0"], "incorrect": ["all real numbers"]},
    ),
    (
        "y = 2x-1",
        "equation",
        XY,
        {
            "correct": ["(y+1)/2 = x", "(y-2x+1)^3=0", "e^y = e^(2x-1)"],
            "incorrect": ["y^2=(2x-1)^2", "y=a+b+c+d+f+g+h"],
            "review": ["((x+y)^24+1)^24=3"],
        },
    ),
    (
        "pi/2 + pi k",
        "family",
        X,
        {
            "correct": ["(2n+1)π/2", "±π/2 + 2πn, n∈ℤ", "π/2+kπ, k=0,±1,±2,...", r"\frac\pi2+\pi\mathbb Z"],
            "incorrect": ["π/2+2kπ", "kπ/2", "π/2+kπ, k∈{0,1}", "π/2+kπ, k>-100"],
            "review": ["π/2+kπ, k∈ℝ"],
        },
    ),
]


@pytest.mark.parametrize(
    ("answer", "key", "kind", "variables", "verdict"),
    [(answer, *key, verdict) for *key, answers in CASES for verdict, texts in answers.items() for answer in texts],
)
def test_verdict(answer, key, kind, variables, verdict):
    mark = symopt.check(answer, key=key, kind=kind, variables=variables)
    assert (mark.verdict, mark.bug) == (verdict, False), mark


def test_the_domain_decides_what_is_equal():
    assert symopt.check("sqrt(x^2)", key="x").verdict == "incorrect"
    assert symopt.check("sqrt(x^2)", key="x", domain=["x > 0"]).verdict == "correct"
    assert symopt.check("0 < s < 2/L", key="(0, 2/L)", kind="interval", variables=["s"], domain=["L > 0"]).score == 1


def test_a_condition_beside_a_formula_must_cover_the_domain():
    verdicts = [symopt.check(f"1/x, {remark}", key="1/x", domain="x > 0").verdict for remark in ("x > 0", "x > 1")]
    assert verdicts == ["correct", "review"]


def test_spaces_in_round_brackets_are_not_taken_for_commas():
    assert symopt.check("(2x -3y)", key="[2x, -3y]").verdict == "review"


@pytest.mark.parametrize(
    ("right", "wrong", "key", "kind"),
    [
        ("2E^(2x)", "3E^(2x)", "2e^(2x)", "expression"),
        ("0.1(6)", "0.1(3)", "1/6", "number"),
        ("cos 2(x+1)", "cos 3(x+1)", "cos(2x+2)", "expression"),
        ("cosx x^2", "cosx x^3", "x^2 cos(x)", "expression"),
        ("e⁻ˣ²", "e⁻ˣ³", "e^(-x^2)", "expression"),
        ("5:2", "2:5", "5/2", "number"),
        ("1{,}000", "2{,}000", "1000", "number"),
        ("x = 3, x > 0", "x = 2, x > 0", "3", "set"),
        ("f(1) = 3", "f(2) = 3", "1", "set"),
        (r"\phi", "0", "none", "set"),
        ("P(1, 2)", "P(2, 1)", "(1, 2)", "point"),
        ("2I", "3I", "[[2, 0], [0, 2]]", "matrix"),
        ("2, 1; 1, 4", "2, 0; 0, 4", "[[2, 1], [1, 4]]", "matrix"),
    ],
)
def test_an_answer_that_is_right_in_another_habit_goes_to_review(right, wrong, key, kind):
    marks = [symopt.check(answer, key=key, kind=kind) for answer in (right, wrong)]
    assert [(mark.verdict, mark.bug) for mark in marks] == [("review", False), ("incorrect", False)]


@pytest.mark.parametrize("variables", [None, ["L"], ["L", "eta"]])
@pytest.mark.parametrize(
    ("key", "kind", "right", "wrong"),
    [
        ("(0, 2/L)", "interval", "0 < eta < 2/L", "0 < eta < 1/L"),
        ("0 < eta < 2/L", "interval", "(0, 2/L)", "(0, 1/L)"),
        ("[L, 2L]", "interval", "L <= eta <= 2L", "{L, 2L}"),
        ("(L, oo)", "interval", "eta > L", "eta < L"),
        ("{2/L}", "set", "eta = 2/L", "eta = 1/L"),
    ],
)
def test_a_letter_in_a_key_is_a_parameter(key, kind, right, wrong, variables):
    marks = [symopt.check(text, key=key, kind=kind, variables=variables, domain="L > 0") for text in (right, wrong)]
    assert [mark.verdict for mark in marks] == ["correct", "incorrect"]


def test_a_counter_in_the_natural_numbers():
    marks = [symopt.check(f"π/2 {sign} kπ, k ∈ ℕ", key="pi/2 + pi k", kind="family") for sign in "±+"]
    assert [mark.verdict for mark in marks] == ["correct", "incorrect"]


def test_a_mark_says_whether_it_is_proved():
    assert symopt.check("(x+1)e^x", key="x e^x + e^x").evidence == "proof"
    assert symopt.check("sin 2x", key="2 sin x cos x").evidence == "proof"
    assert symopt.check("ln(x^2)", key="2 ln x").evidence == "agreement"


@pytest.mark.parametrize(
    ("answer", "digits", "score"), [("0.667", 3, 1), ("0.666", 3, 0), ("0.67", 3, 0), ("0.6667", None, 0)]
)
def test_decimals(answer, digits, score):
    mark = symopt.check(answer, key="2/3", digits=digits)
    assert (mark.score, mark.mistakes) == (score, [] if score else ["rounded"])


def test_working_is_marked_by_its_end_and_its_first_slip_is_named():
    mark = symopt.check("2(w-2)+2(w-3) = 2w-4+2w-3 = 4w-7", key="4w-10")
    assert (
        mark.verdict == "incorrect"
        and "2*w - 4 + 2*w - 3 does not follow" in mark.feedback
        and "10" not in mark.feedback
    )
    assert (
        "w = 3 does not follow from 4*w = 10"
        in symopt.check("4w-10=0\n4w=10\nw=3", key="5/2", kind="set", variables=["w"]).feedback
    )
    assert symopt.check("4w-10=0 => w=5/2", key="5/2", variables=["w"]).feedback == "Correct."


@pytest.mark.parametrize(
    "answer",
    [
        "9^9^9^9",
        "1e999999999",
        "(w+1)^(10^30)",
        "(" * 500 + "w" + ")" * 500,
        "w+" * 5000 + "w",
        "-" * 1500 + "w",
        "99999!",
        r"\binom{10^9}{10^8}",
    ],
    ids=lambda answer: answer[:12],
)
def test_past_a_limit_goes_to_review(answer):
    mark = symopt.check(answer, key="w")
    assert (mark.verdict, mark.score, mark.bug) == ("review", None, False)


def test_code_is_only_text(tmp_path):
    assert symopt.check(f"open({str(tmp_path / 'made')!r}, 'w')", key="x").verdict == "invalid"
    assert not list(tmp_path.iterdir())


def test_our_own_bug_is_reported_and_is_no_zero(monkeypatch, caplog):
    monkeypatch.setattr("symopt.grading.comparing.formulas.equal", lambda *_: 1 / 0)
    mark = symopt.check("x+1", key="x")
    assert (mark.verdict, mark.score, mark.bug) == ("review", None, True) and "ZeroDivisionError" in caplog.text


REWRITES = [
    "ln(e^({0}))",
    "(({0})+1)^2-({0})^2-({0})-1",
    "({0})(sin(x)^2+cos(x)^2)",
    "asinh(sinh({0}))",
    "max({0},0)+min({0},0)",
]


@pytest.mark.parametrize("seed", range(40))
def test_rewrites_are_accepted_and_changes_refused_with_a_true_witness(seed):
    dice = random.Random(seed)
    text, f = random_formula(dice, 2)
    assert symopt.check(dice.choice(REWRITES).format(text), key=text).verdict == "correct"
    mark = symopt.check(f"{text} + x/1000", key=text)
    at, yours, should = map(
        mpmath.mpf, re.match(r"At x = (\S+) yours is (\S+); it should be (\S+)\. ", mark.explanation).groups()
    )
    assert (
        mpmath.almosteq(should, f(at), 1e-8, 1e-9) and mpmath.almosteq(yours, f(at) + at / 1000, 1e-8, 1e-9) and at != 0
    )


def test_mangled_answers_never_break_the_grader():
    dice = random.Random(0)
    assert not [arguments for arguments, mark, _ in (fuzz.trial(dice) for _ in range(2500)) if mark.bug]


@pytest.mark.parametrize(
    ("answer", "key", "kind"),
    [
        (r",<=>\\/^Tsqrt", "{-1, 1}", "set"),
        ("(1,{-1, 1})y = 2\n- 1", "{-1, 1}", "set"),
        ("pi/2 + k pi, k in ∅", "{-1, 1}", "set"),
        ("k in Zx = ±1", "{-1, 1}", "set"),
        (r"ℝ \setminus \{}", "(1, 2), (3, 4)", "points"),
        (r"\begin{cases} x & 1 \\ 2 & x \end{cases}", "x", "expression"),
    ],
)
def test_garbled_answers_earn_nothing_and_are_no_bug(answer, key, kind):
    mark = symopt.check(answer, key=key, kind=kind)
    assert not mark.bug and not mark.score
