"""Marking antiderivatives, integrals and averages."""

import pytest
from scripts import marks

from symopt.repl.session import Session


def on(low, high, ask="integral"):
    return {"ask": ask, "on": [low, high]}


ANTIDERIVATIVES = {
    "2x": {
        "correct": [
            *("x^2 + C", "c + x^2", "x^2 - K", "x^2 + C_1", "x^2+C1", "(2x^2 + C)/2", "x^2 + const", "x^2 ± C"),
            *(
                "x^2 + 7 + C",
                "x^2 + C'",
                r"u = x, du = dx, \int 2u du = u^2 + C = x^2 + C",
                "F(x) = x^2 + c",
                "x^2 + ln C",
                r"x^2 + \text{constant}",
                r"x^2 + C, C \in \mathbb{R}",
            ),
            *("x^2 + C, where C is a constant", "x^2 + an arbitrary constant", "The antiderivative is x^2 + C"),
            *(r"\int 2x\,dx = 2\int x dx = x^2 + C", r"x^2+C\text{ for some constant }C", "x^2 + C (C constant)"),
        ],
        "missing-constant": ["x^2", "x^2 + 1", "x^2 + C - C", "x^2 + e"],
        "incorrect": ["C x^2", "x^2 + Cx", "(x + C)^2", "C", "none", "x^2 + ln(x) - ln(x) + C"],
        "constant-factor": ["x^2/3 + C"],
        "unevaluated": [r"\int 2x\,dx", r"2\int x\,dx + C"],
        "review": ["x^2 + C^2", "x^2 + e^C", "t^2 + C"],
    },
    "1/x": {
        "correct": [
            *("ln|x| + C", "ln|Cx|", "ln(x^2)/2 + C", "ln|2x| + C, x != 0"),
            r"\begin{cases} \ln x + C_1 & x > 0 \\ \ln(-x) + C_2 & x < 0 \end{cases}",
        ],
        "missing-abs": ["ln x + C", "ln(Cx)", "ln x"],
        "incorrect": ["ln|x + C|", "|ln x| + C"],
    },
    "ln(x)/x": {"correct": ["ln(x)^2/2 + C", "(ln|x|)^2/2 + C"]},
    "2x/(x^2 + 1)": {"correct": ["ln(C(x^2 + 1))"]},
    "1/(1 + x^2)": {"correct": ["-acot(x) + C"], "review": ["-atan(1/x) + C", "atan((1 + x)/(1 - x)) + C"]},
    "1/(2 + cos x)": {
        "review": ["(2/sqrt(3)) atan(tan(x/2)/sqrt(3)) + C"],
        "missing-constant": ["(2/sqrt(3)) atan(tan(x/2)/sqrt(3))"],
        "incorrect": ["atan(tan(x/2)/sqrt(3)) + C"],
    },
    "sec x": {"correct": ["ln((1 + sin x)/(1 - sin x))/2 + C"]},
    "x e^x": {"correct": ["u = x, dv = e^x dx, x e^x - e^x + C"], "incorrect": ["u = x, du = dx, x e^x + C"]},
    "|x|": {
        "correct": ["x|x|/2 + C", "x^3/(2|x|) + C"],
        "incorrect": ["x^2/2 + C"],
        "jump": ["x|x|/2 + sign(x) + C", r"\begin{cases} x^2/2 + A & x > 0 \\ -x^2/2 + B & x \le 0 \end{cases}"],
    },
    "sign(x)": {"correct": ["|x| + C", "|x| + sign(x) + C"]},
    "1/(1 + cos x)": {"correct": ["tan(x/2) + C", "csc x - cot x + C"]},
    "tan x": {"correct": ["ln|sec x| + C"], "missing-abs": ["-ln(cos x) + C"], "sign": ["ln|cos x| + C"]},
}
INTEGRALS = {
    ("2x", 1, 2): {
        "correct": ["3", "I = 3", r"\int_1^2 2x\,dx = [x^2]_1^2 = 4 - 1 = 3", "converges to 3", "The area is 3"],
        "ends-swapped": ["-3"],
        "lower-end": ["4"],
        "ends-added": ["5"],
        "not-integrated": ["2"],
        "incorrect": ["3 + C", "diverges", "oo", "converges"],
        "unevaluated": ["[x^2]_1^2", r"I = \int_1^2 2x dx"],
        "review": ["3, diverges"],
    },
    ("1/x^2", -1, 1): {
        "correct": [
            *("diverges", "The integral is divergent.", r"\text{Diverges}", "DNE", "does not converge", "oo"),
            *("diverges to infinity", r"+\infty (diverges)", "= oo, so it diverges", r"\int_{-1}^1 x^{-2} dx diverges"),
        ],
        "across-pole": ["-2"],
        "incorrect": ["-oo", "diverges to -oo", "converges to 2"],
    },
    ("1/x", -1, 1): {
        "correct": [
            "diverges",
            "the limit does not exist",
            "undefined",
            "oo - oo, so it diverges",
            "diverges (p-test)",
            "D",
        ],
        "across-pole": ["0"],
        "incorrect": ["oo"],
    },
    ("1/x^2", 1, "oo"): {
        "correct": [r"\lim_{t \to \infty} [-1/x]_1^t = 1", "1 (converges)", "Convergent; 1", "C, 1"],
        "incorrect": ["D", "C"],
    },
    ("e^(-x^2)", 0, 1): {"correct": ["0.7468", "0.746824132812427"], "rounded": ["0.75"], "incorrect": ["1 - 1/e"]},
    ("ln(1 + x)/x", 0, 1): {"correct": ["pi^2/12", "0.8225"]},
    ("1 + 0x", 0, "D"): {"correct": ["D"]},
    ("2x", 0, "b"): {"correct": ["b^2"], "incorrect": ["x^2"]},
}


def wrongly_marked(function, ask, expected):
    wanted = [(answer, verdict) for verdict, answers in expected.items() for answer in answers]
    found = [marks(function, (ask, answer))[0] for answer, _ in wanted]
    return [
        (*pair, mark) for pair, mark in zip(wanted, found, strict=True) if pair[1] not in (mark.verdict, *mark.mistakes)
    ]


@pytest.mark.parametrize("function", ANTIDERIVATIVES)
def test_an_antiderivative(function):
    assert not wrongly_marked(function, "antiderivative", ANTIDERIVATIVES[function])


@pytest.mark.parametrize("asked", INTEGRALS)
def test_an_integral(asked):
    assert not wrongly_marked(asked[0], on(*asked[1:]), INTEGRALS[asked])


def test_the_constant_may_be_left_out_and_the_stated_domain_counts():
    free = {"ask": "antiderivative", "constant": False}
    found = marks("1/x", (free, "ln x"), (free, "ln x + C"), domain=["x > 0"])
    assert [each.verdict for each in found] == ["correct", "correct"]


def test_the_feedback_differentiates_the_answer():
    (found,) = marks("x^2", ("antiderivative", "x^3 + x + C"))
    assert "3*x^2 + 1" in found.feedback and "x = 1" in found.feedback


def test_an_average():
    assert not wrongly_marked(
        "x^2",
        on(0, 3, "average"),
        {"correct": ["3", "f_avg = 3", r"f_{\text{ave}} = 3"], "not-divided": ["9"], "mean-of-ends": ["4.5"]},
    )


@pytest.mark.parametrize(
    ("function", "script", "verdict"),
    [
        ("cos(2x)", [("antiderivative", "sin(2x) + C"), (on(0, "pi/4"), "1")], "follow-through"),
        ("cos(2x)", [("antiderivative", "sin(2x) + C"), (on("pi/4", 0), "-1")], "follow-through"),
        ("cos(2x)", [("antiderivative", "sin(2x) + C"), (on(0, "pi/4", "average"), "4/pi")], "follow-through"),
        ("e^(-2x)", [("antiderivative", "-e^(-2x)"), (on(0, "oo"), "1")], "follow-through"),
        ("x^2", [(on(0, 3), "12"), (on(0, 3, "average"), "4")], "follow-through"),
        ("x^2", [(on(0, 2), "12"), (on(0, 3, "average"), "4")], "incorrect"),
        ("cos(2x)", [("antiderivative", "C"), (on(0, 1), "0")], "incorrect"),
        ("cos(2x)", [("antiderivative", "x + C"), (on(0, 1), "1")], "incorrect"),
    ],
)
def test_follow_through(function, script, verdict):
    assert marks(function, *script)[-1].verdict == verdict


@pytest.mark.parametrize(
    ("line", "ending"),
    [
        (r"\int 2x\,dx", "= x^2 + C"),
        (r"\int_0^12x\,dx", "= 1"),
        (r"∫_1^\infty \frac{dx}{x^2}", "= 1"),
        ("integrate 3t^2 from 0 to 2", "= 8"),
        ("find the integral of 2x", "= x^2 + C"),
        ("integrate 2 x y with respect to y from 0 to 1", "= x"),
        ("average value of x^2 on [0, 3]", "is 3."),
    ],
)
def test_the_repl(line, ending):
    assert Session({}).answer(line).endswith(ending)
