"""Worked solutions: their steps are true, and their files compile."""

import random
import re
import subprocess
import tomllib
from pathlib import Path

import mpmath
import pytest
import sympy as sp
from conftest import ROOT, program
from formulas import random_formula
from latex2sympy2 import LatexCalculator

import symopt
from symopt.arrays.data import number_tree
from symopt.calculus.results import Formula
from symopt.course.cells import Cell
from symopt.course.service.examiner import examiner_of
from symopt.course.service.solutions import solution
from symopt.course.sheets import sheet
from symopt.evidence import Chain, Phrase
from symopt.grading.answers import described
from symopt.notation import tree as t
from symopt.notation.names import vocabulary
from symopt.notation.printer import to_latex
from symopt.notation.prose import plain, tree_of
from symopt.notation.reader import read
from symopt.notation.symbolic import to_sympy
from symopt.reals.compare.equality import Equal, equal
from symopt.render import authored
from symopt.render.authored import authors_text
from symopt.render.breaks import stretches

SHEETS = {path.stem: sheet.load(path) for path in sorted(ROOT.glob("exercises/*.toml"))}
PARTS = [(own, exercise, part) for own in SHEETS.values() for exercise in own.exercises for part in exercise.parts]
every_part = pytest.mark.parametrize(("own", "exercise", "part"), PARTS, ids=[part for _, _, part in PARTS])


def chains(steps):
    for step in steps:
        yield from (shown for shown in step.shown if isinstance(shown, Chain) and shown.identity)
        yield from chains(step.substeps)


def carried_out(node):
    """By SymPy's own diff, which the product does not use."""
    node = t.map_children(node, carried_out)
    if not isinstance(node, t.Derivative):
        return node
    return tree_of(sp.diff(to_sympy(node.of), sp.Symbol(node.by, real=True)))


@every_part
def test_displayed_equalities_are_true(own, exercise, part):
    result = examiner_of(exercise, part, ()).result
    assert "Undecided" not in plain(result.answer)
    for chain in chains(result.steps):
        trees = [carried_out(tree_of(member)) for member in chain.members if not isinstance(member, Phrase)]
        for tree in trees[1:]:
            assert isinstance(equal(tree, trees[0], exercise.subject(()).problem.where), Equal), list(
                map(plain, chain.members)
            )


@every_part
def test_nothing_is_printed_as_no_person_would(own, exercise, part):
    printed = repr(solution(exercise, part, (), with_steps=True, figures=None).part)
    assert not re.findall(r"(?<![\d.^_{])1 \\\\cdot|\+ -|- -|\^\{1\}|CRootOf|Dummy|#\d", printed)


@every_part
def test_the_key_marks_itself_correct(own, exercise, part):
    key = examiner_of(exercise, part, ()).key
    typed = plain(described(key.value)).replace("…", "").replace(" for integer k", "") if key else ""
    if key is None:
        assert not exercise.parts[part].is_graded
    else:
        assert examiner_of(exercise, part, ()).mark(Cell(typed))[1].verdict == "correct", typed


def test_a_second_reader_agrees_with_our_latex():
    results = [examiner_of(exercise, part, ()).result for _, exercise, part in PARTS]
    trees = [r.tree for r in results if isinstance(r, Formula) and not r.expr.is_Matrix and "…" not in plain(r.tree)]
    assert len(trees) > 15
    for tree in trees:
        theirs, ours = LatexCalculator().parse(to_latex(tree)), to_sympy(tree)
        values = {name: 0.3 + n / 7 for n, name in enumerate(sorted(x.name for x in ours.free_symbols))}
        numbers = [
            complex(e.subs({x: values[re.sub(r"[\\{}]", "", x.name)] for x in e.free_symbols})) for e in (theirs, ours)
        ]
        assert numbers[0] == pytest.approx(numbers[1]), to_latex(tree)


def compiled(name):
    done = subprocess.run(
        [program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", name],
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout[-1500:]
    return done.stdout


def test_all_exercises_compile_with_no_line_off_the_page(cli):
    texts = [re.sub(r"(?m)^title.*", "", path.read_text()) for path in sorted(ROOT.glob("exercises/*.toml"))]
    long = (
        "[[exercise]]\nid = 'long'\nfunction = '(x^3+2x+7)^5 e^(x^2) sin(3x)/(x^4+x+9)^3'\nparts = [{ ask = "
        "'derivative', order = 2 }]"
    )
    Path("all.toml").write_text("\n".join([*texts, long]))
    assert len(tomllib.loads(Path("all.toml").read_text())["exercise"]) > 40
    assert cli("solve", "all.toml", "--out", "all.tex", "--no-figures").code == 0
    assert "Overfull" not in compiled("all.tex")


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
        cli("solve", "x^2 sin x", "--ask", "derivative", "--detail", level).out for level in ("full", "brief", "hint")
    )
    assert "Product rule" in full and "Product rule" not in brief and "cos" in brief
    assert "Product rule" in hint and "cos" not in hint


def test_later_parts_refer_back(cli):
    printed = cli("solve", "(w-2)^2", "--ask", "derivative", "--ask", "argmin").out
    assert printed.count("Differentiate:") == 1 and "part (a)" in printed


@pytest.mark.parametrize(
    ("text", "pieces"),
    [
        (r"$1,000$ or $\text{cost}$", ["1,000", None, r"\text{cost}"]),
        (r"$\bar{x} \times \nabla f(w^*)_{\max}$", [r"\bar{x} \times \nabla f(w^*)_{\max}"]),
        ("$sqrt(x) >= 2$", [r"\sqrt{x} \ge 2"]),
        (r"A box is $5, a lid $3, a bag \$1", [None]),
        (r"$\input{x}$, $^^5cinput$, $x^2^3$, $\frac{1}$, $\left(x$, $\text{<b>}$, $x%$", [None] * 13),
    ],
)
def test_an_authors_maths_is_shown_as_written_or_stays_text(text, pieces):
    assert [piece.latex for piece in authors_text(text)] == pieces


@pytest.mark.parametrize(
    ("text", "value", "shown"),
    [
        ("$2{a}x$", "3", r"2 \cdot 3 x"),
        ("${a}^2 x$", "-3", "(-3)^{2} x"),
        ("$x/{a}$", "1/2", r"\frac{x}{\frac{1}{2}}"),
        ("$a = {a}$", "-3", "a = -3"),
        ("$f(x) = sin({a}x)$", "3", r"f(x) = \sin(3 x)"),
        ("$f'({a}) = x_{a}$", "3", "f'(3) = x_{3}"),
        ("$0.{a}$", "3", "0.3"),
        (r"$\frac{a}{a} x^{a} + {a}$", "12", r"\frac{12}{12} x^{12} + 12"),
        (r"$\nabla 2{a}{a}x$", "3", r"\nabla 2(3)(3)x"),
        (r"$\mathbf{w} = ({a}, x \cdot{a}^2)$", "-3", r"\mathbf{w} = (-3, x \cdot(-3)^2)"),
        (r"$\eta - {a}x$", "1+pi", r"\eta - (1 + \pi)x"),
        ("From {a} to {a}, in 2 {b}.", "-3", "From -3 to -3, in 2 {b}."),
        ("Take {a}^2, 2{a} and x - {a}.", "-3", "Take (-3)^2, 2(-3) and x - (-3)."),
        ("Take 2{a}x for {a} cm.", "3", "Take 2(3)x for 3 cm."),
    ],
)
def test_a_random_value_stays_one_number(text, value, shown):
    (piece,) = authors_text(text, {"a": number_tree(value)})
    assert (piece.latex or piece.text) == shown


def test_all_the_latex_that_an_author_may_use_compiles(cli):
    program("pdflatex")
    formulas = [*sorted(authored._SYMBOLS - {"'"}), *(name + "{A}" * n for name, n in authored._ARGUMENTS.items())]
    text = " ".join(f"$x {formula} y$" for formula in formulas)
    assert all(piece.latex for piece in authors_text(text)[::2])
    Path("s.toml").write_text(f"[[exercise]]\nfunction = 'x'\nparts = [{{ ask = 'derivative', text = '{text}' }}]")
    assert [cli("solve", "s.toml", "--out", name).code for name in ("s.pdf", "s.html")] == [0, 0]


def test_a_hint_names_the_next_step_and_not_its_result(cli):
    printed = cli("solve", "(w-2.5)^2", "--ask", "derivative", "--ask", "stationary", "--detail", "hint").out
    assert "Solve for the points" in printed and "w = 5/2" not in printed
    assert "∞" not in cli("solve", "x^3 - 3x", "--ask", "min", "--detail", "hint").out


def test_two_documents_never_share_their_figures(cli):
    for name in ("лист.md", "тест.md", "a b.md", "a-b.md"):
        cli("solve", "x^2", "--ask", "argmin", "--out", name)
    assert len(list(Path().glob("*-figures"))) == 4


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["ln x + ln y", "--ask", "convexity"], "-H_11: 1/x^2 > 0"),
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
    broken = " ".join(stretches(read(f"-(({text}) + x^2)/(3 + x^2) - x", words)))
    expected = -(function(mpmath.mpf(0.3)) + 0.09) / 3.09 - 0.3
    assert float(symopt.Function(broken).to_numpy().value(0.3)) == pytest.approx(float(expected))
