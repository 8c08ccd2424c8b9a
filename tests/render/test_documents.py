"""Worked solutions: their steps are true, and their files compile."""

import random
import re
from dataclasses import replace
from pathlib import Path

import mpmath
import pytest
from conftest import compiled, program
from formulas import random_formula
from latex2sympy2 import LatexCalculator
from shipped import every_part, results

import symopt
from symopt.calculus.results import Formula
from symopt.course.cells import Cell
from symopt.course.service.examiner import examiner_of
from symopt.course.service.solutions import solution
from symopt.grading.answers import described
from symopt.grading.marking import Verdict
from symopt.notation.names import vocabulary
from symopt.notation.printer import to_latex
from symopt.notation.prose import plain
from symopt.notation.reader import read
from symopt.notation.symbolic import to_sympy
from symopt.render.document import Line, Member
from symopt.render.latex import display


@every_part
def test_nothing_is_printed_as_no_person_would(question):
    whole = solution(*question, with_steps=True, figures=None).part
    printed = repr(replace(whole, passages=[each for each in whole.passages if each.rule != "diff.at"]))  # may put in 1
    printed = re.sub(r"(\\int|\])_(\w|\{(?:[^{}]|\{[^{}]*\})*\})\^\{1\}", "", printed)  # an upper end, and no power
    assert not re.findall(r"(?<![\d.^_{])(?<!cdot )1 \\\\cdot|\+ -|- -|'-0 [-+]|\^\{1\}|CRootOf|Dummy|#\d", printed)


@every_part
def test_the_key_marks_itself_correct(question):
    examiner = examiner_of(*question)
    if examiner.key is None:
        assert not examiner.ask.is_graded or examiner.mark(Cell("1"))[1].verdict == Verdict.REVIEW  # a person marks it
        return
    typed = plain(described(examiner.key.value)).replace("…", "").replace(" for integer k", "")
    if plain(examiner.result.answer).count(f"{typed} + C"):  # a key leaves out the constant of integration
        typed += " + C"
    assert examiner.mark(Cell(typed))[1].verdict == "correct", typed


def test_a_second_reader_agrees_with_our_latex():
    trees = [r.tree for r in results() if isinstance(r, Formula) and not r.expr.is_Matrix and "…" not in plain(r.tree)]
    assert len(trees) > 15
    for tree in trees:
        theirs, ours = LatexCalculator().parse(to_latex(tree)), to_sympy(tree)
        values = {name: 0.3 + n / 7 for n, name in enumerate(sorted(x.name for x in ours.free_symbols))}
        numbers = [
            complex(e.subs({x: values[re.sub(r"[\\{}]", "", x.name)] for x in e.free_symbols})) for e in (theirs, ours)
        ]
        assert numbers[0] == pytest.approx(numbers[1]), to_latex(tree)


NASTY = r"""title = '50% & <b>more</b> #1 \input{nothing} é λ 漢'
[[exercise]]
id = "a_b"
text = 'Cost in $: $x^2$, $\input{nothing}$, <script>alert(1)</script> _ ^ ~ {'
function = 'x^3 - 3x'
parts = ["classify"]
"""


def test_an_authors_text_stays_text_in_every_format(cli):
    program("pdflatex")
    Path("s.toml").write_text(NASTY, "utf-8")
    for name in ("s.pdf", "s.html", "s.md"):
        assert cli("solve", "s.toml", "--out", name).code == 0
    page = Path("s.html").read_text("utf-8")
    assert Path("s.pdf").read_bytes().startswith(b"%PDF") and "<script" not in page and "<math" in page
    assert not re.search(r'(src|href)="(?!data:)', page)
    assert r"\<script\>" in Path("s.md").read_text("utf-8") and Path("s-figures/1.png").exists()


def test_a_name_that_tex_cannot_print_is_respelt_with_a_message(cli):
    Path("s.toml").write_text("[[exercise]]\nfunction = 'x^2'\nparts = ['min']")
    Path("class.csv").write_text("student,name\n1,Nguyễn Ví Dụ\n2,Пример\n3,Zoe\u0308", "utf-8")
    done = cli("handout", "s.toml", "--roster", "class.csv", "--out", "p", "--format", "tex")
    assert "respelt: Nguyễn, Dụ, Пример." in done.err
    for number, name in enumerate(["Nguyen Ví Du", "Primer", "Zoë"], 1):
        assert f"For {name} ({number})" in Path(f"p/{number}.tex").read_text("utf-8")


def test_a_fragment_can_be_input(cli):
    cli("solve", "x^3 - 3x", "--out", "part.tex", "--fragment")
    Path("main.tex").write_text(
        r"\documentclass{article}\usepackage{amsmath,amssymb,graphicx}\begin{document}\input{part}\input{part}\end{document}"
    )
    assert "part-figures/1.pdf" in compiled("main.tex").replace("\n", "")


def test_a_pdf_without_tex_says_what_to_install(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = cli("solve", "x^2", "--out", "s.pdf")
    assert done.code == 2 and "TeX Live" in done.err


def test_levels_of_detail(cli):
    full, brief, hint = (
        cli("solve", "x sin(x^2)", "--ask", "derivative", "--detail", level).out for level in ("full", "brief", "hint")
    )
    assert "chain rule" in full and "chain rule" not in brief and "cos" in brief
    assert "product rule" in hint and "Answer" not in hint and "sin(x^2) + " not in hint


def test_later_parts_refer_back(cli):
    printed = cli("solve", "(w-2)^2", "--ask", "derivative", "--ask", "argmin").out
    assert printed.count("chain rule") == 1 and "part (a)" in printed


def test_a_hint_names_the_next_step_and_not_its_result(cli):
    printed = cli("solve", "(w-2.5)^2", "--ask", "derivative", "--ask", "stationary", "--detail", "hint").out
    assert "Set c'(w) = 0" in printed and "w = 5/2" not in printed
    assert "∞" not in cli("solve", "x^3 - 3x", "--ask", "min", "--detail", "hint").out


def test_two_documents_never_share_their_figures(cli):
    for name in ("лист.md", "тест.md", "a b.md", "a-b.md"):
        cli("solve", "x^2", "--ask", "argmin", "--out", name)
    assert len(list(Path().glob("*-figures"))) == 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ln x + ln y", "--ask", "convexity"], "H_11 = -1/x^2 < 0"),
        (["g(x, y) = x + y", "--domain", "x^2 + y^2 = 2", "--ask", "argmax"], "∇g = λ∇h"),
        (["t^4 - 3t", "--ask", "newton start=1"], "t_(k+1) = t_k -"),
        (["k^2", "--ask", "invariance"], "For a constant a > 0"),
        (["2 sin t + cos 2t", "--ask", "stationary"], "cos(t) = 0 or sin(t) = 1/2"),
        (["x^2 y", "--domain", "x^2 + y^2 < 1", "--ask", "argmax"], "On that larger domain"),
        (["e^(-t) sin t", "--domain", "t >= 0", "--ask", "argmax"], "end of the part that is left"),
    ],
)
def test_a_solution_says_what_it_means(cli, arguments, words):
    assert words in " ".join(cli("solve", *arguments).out.split())


@pytest.mark.parametrize("seed", range(20))
def test_a_long_formula_keeps_its_value_when_it_is_broken(seed):
    dice, words = random.Random(seed), vocabulary("x", author=True)
    text, function = random_formula(dice, 6)
    latex = to_latex(read(f"-(({text}) + x^2{' + 2x^3 - x^3 - x^3' * 4})/(3 + x^2) - x", words))
    rows = display(Line((Member("", latex),), ""))
    broken = re.sub(r"\\(?:begin|end)\{aligned\}|\\\\|\\qquad|\{\}|&", "", rows)
    assert r"\\" in rows
    expected = -(function(mpmath.mpf(0.3)) + 0.09) / 3.09 - 0.3
    assert float(symopt.Function(broken).to_numpy().value(0.3)) == pytest.approx(float(expected))
