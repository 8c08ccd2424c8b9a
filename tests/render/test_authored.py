"""An author's words come out as written, and never as markup or as commands."""

import random
import re
from pathlib import Path

import pytest
from conftest import ROOT, compiled
from lxml import html

from symopt.arrays.data import number_tree
from symopt.course.papers.validation import wording_faults
from symopt.course.sheets.sheet import load
from symopt.render import commands, formats
from symopt.render.authored.prose import authors_text
from symopt.render.document import Document, Exercise, Items, Style

SHEET = ROOT / "tests/data/wording.toml"


def pieces(text, **values):
    wording = authors_text(text, {name: number_tree(value) for name, value in values.items()})
    assert not wording.faults
    return [piece for passage in wording.passages for piece in passage.text]


def unspaced(latex):
    return latex.replace(" ", "")


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        ("f(2)", "f(2)"),
        ("1,000", "1,000"),
        (r"\vec{v} \times \nabla f(w^*)", "v⃗ × ∇ f(w*)"),
        (r"\displaystyle \frac{x + 1}{2} y", "((x + 1)/2) y"),
        (r"\int_0^12x\,dx", "∫_0^1 2x dx"),
        (r"\begin{cases} x & x \ge 0 \\ 0 & \text{otherwise} \end{cases}", "{x, x ≥ 0; 0, otherwise}"),
        (r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}", "[1, 2; 3, 4]"),
        (r"\left\| \sqrt[3]{x} \right\| \in \mathbb{R}", "‖ x^(1/3) ‖ ∈ ℝ"),
    ],
)
def test_latex_is_kept_as_written(latex, plain):
    for form in ("${}$", r"\({}\)"):
        (piece,) = pieces(form.format(latex))
        assert piece.latex == latex
    assert piece.text == plain


@pytest.mark.parametrize(
    ("typed", "latex"),
    [
        ("sqrt(x + 1) >= f(2)", r"\sqrt{x+1} \ge f(2)"),
        ("e^(-lambda*x) != x^-1 + x^10", r"e^{-\lambda \cdot x} \ne x^{-1} + x^{10}"),
        ("abs(sin(pi x))**2 + x^0.5", r"|\sin(\pi x)|^2 + x^{0.5}"),
        ("w^* in [0, oo)", r"w^* \in [0, \infty)"),
        ("λ² ≤ 1", r"\lambda^{2} \le 1"),
    ],
)
def test_calculator_syntax_is_typeset(typed, latex):
    assert [unspaced(piece.latex) for piece in pieces(f"${typed}$")] == [unspaced(latex)]


@pytest.mark.parametrize(
    "text", ["A box is $5, a lid $3.", "Take 2*x*y and (a)*b + 2*(c), w* or v*.", "w_1 and w_2 <b>&amp; [a](b)"]
)
def test_plain_words_stay_as_they_are(text):
    assert [(piece.text, piece.latex, piece.styles) for piece in pieces(text)] == [(text, None, ())]


def test_markdown_has_styles_lists_and_displays():
    first, second = authors_text("*a* **b** `$c$`\n$$x\n- 1$$\nthen\n\n3. one\n4. two").passages
    styled = [(piece.text, *piece.styles) for piece in first.text if piece.styles]
    assert styled == [("a", Style.EMPHASIS), ("b", Style.STRONG), ("$c$", Style.CODE)]
    assert first.shown[0].members[0].latex == "x - 1" and second.text[0].text == "then"
    assert isinstance(items := second.shown[0], Items) and (items.first, len(items.items)) == (3, 2)


@pytest.mark.parametrize(
    ("text", "value", "shown"),
    [
        ("$2{a}x$", "3", r"2 \cdot 3x"),
        ("${a}^2 x$", "-3", "(-3)^2 x"),
        ("${a}x - {a}$", "-3", "-3x - (-3)"),
        ("$x/{a}$", "1/2", r"x/\left(\frac{1}{2}\right)"),
        ("$x + {a}y$", "1/2", r"x + \frac{1}{2}y"),
        ("$ x + {a} $", "-3", "x + (-3)"),
        ("$a = {a}$", "-3", "a = -3"),
        ("$f(x) = sin({a}x) + sqrt(a) + x^(a)$", "3", r"f(x) = \sin(3x) + \sqrt{a} + x^{a}"),
        ("$f'({a}) = x_{a}$", "3", "f'(3) = x_{3}"),
        ("$0.{a}$", "3", "0.3"),
        (r"$\frac{a}{a} x^{a} + {a}$", "12", r"\frac{12}{12} x^{12} + 12"),
        (r"$\frac{1}{2}{a} + x^{2}{a}$", "3", r"\frac{1}{2} \cdot 3 + x^{2} \cdot 3"),
        (r"$\nabla 2{a}{a}x$", "3", r"\nabla 2 \cdot 3 \cdot 3x"),
        (r"$\vec{a} = ({a}, x \cdot{a}^2)$", "-3", r"\vec{a} = (-3, x \cdot(-3)^2)"),
        (r"$\eta - {a}x \text{ for {a} days}$", "1+pi", r"\eta - (1 + \pi)x \text{ for 1 + pi days}"),
        ("From {a} to {a}, in 2 {b}.", "-3", "From -3 to -3, in 2 {b}."),
        ("Take {a}^2, 2{a} and x - {a}.", "-3", "Take (-3)^2, 2(-3) and x - (-3)."),
        ("Take 2{a}x for {a} cm.", "3", "Take 2·3x for 3 cm."),
    ],
)
def test_a_random_value_stays_one_number(text, value, shown):
    (piece,) = pieces(text, a=value)
    assert unspaced(piece.latex or piece.text) == unspaced(shown)


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        (r"$\input{x}$", "no macros"),
        ("$^^5cinput$", "lacks an argument"),
        (r"$\alpah$", r"\alpha?"),
        ("$x^2^3$", "put braces"),
        (r"$\frac{1}$", "in braces"),
        (r"$\left(x$", r"add \right"),
        ("$x}$", "closes nothing"),
        (r"$\pi %$", r"\%"),
        (r"$\text{\def}$", "only words"),
        (r"$\begin{tikzpicture}\end{tikzpicture}$", "bmatrix"),
        (r"$\begin{cases} 1 & 2 & 3 \end{cases}$", "2 columns"),
        (r"$\begin{array}{@{x}} 1 \end{array}$", "symbol"),
        ("$" + "{" * 500 + "}" * 500 + "$", "split it"),
        (r"Let \alpha be", "put a $"),
        ("$$x", "another $$"),
        ("![a graph](a.png)", "pictures"),
        ("$\frac{1}{2}$", "single quotes"),
    ],
)
def test_what_cannot_be_shown_stays_text_and_has_a_cure(text, cure):
    wording = authors_text(text)
    assert cure in wording.faults[0]
    assert cure == "single quotes" or [(p.text, p.latex) for p in wording.passages[0].text] == [(text, None)]


def test_validate_names_the_place_and_the_sheet_still_opens(cli):
    Path("s.toml").write_text(
        r"""[[exercise]]
        id = "e"
        function = "x^2"
        parts = [{ ask = "min", text = 'Over $\R$.' }]"""
    )
    checked, solved = cli("validate", "s.toml"), cli("solve", "s.toml")
    assert checked.code == 1 and r"e.min: text: in $\R$, \R cannot be shown" in checked.out
    assert solved.code == 0 and r"Over $\R$." in solved.out and "symopt validate" in solved.err


def test_every_format_has_the_whole_question(cli):
    assert not list(wording_faults(load(SHEET)))
    Path("s.toml").write_text(re.sub(r'(?s)id = "long".*(?=id = "data")', "", SHEET.read_text("utf-8")), "utf-8")
    printed = cli("solve", "s.toml").out
    assert "f(2)" in printed and "1. show that" in printed and "39, 77)" in printed and "w < 107" in printed
    cli("solve", "s.toml", "--no-figures", "--out", "s.md")
    written = Path("s.md").read_text("utf-8")
    assert all(each in written for each in ("$f(2)$", "**not** *linear*", r"\begin{cases}", "\n   - expand", "|---|"))


def test_whatever_passes_the_check_compiles_and_is_only_maths(cli):
    """Every command once, and then random strings of the tokens that TeX is fussy about."""
    texts = [f"$x {name} y$" for name in commands.SYMBOLS if name != "'"]
    texts += [f"${name}{'{A}' * count}$" for name, count in commands.ARGUMENTS.items()]
    assert not [text for text in texts if authors_text(text).faults]
    tokens = [
        *"x2{}{}^_'&[]()*<|% é²ℝ",
        r"\\",
        r"\left(",
        r"\right]",
        r"\big(",
        r"\limits",
        r"\sum",
        r"\sqrt",
        r"\frac",
    ]
    tokens += [r"\hat", r"\mathbb", r"\sin", r"\,", "\\ ", r"\displaystyle", r"\text{<b>&#60;^^5c}", r"\underbrace"]
    dice = random.Random(0)
    for _ in range(6000):
        body = " ".join(dice.choices(tokens, k=dice.randint(1, 6)))
        name = dice.choice(["", "", "cases", "aligned", "bmatrix"])
        texts.append(rf"$$\begin{{{name}}}{body}\end{{{name}}}$$" if name else rf"\(\pi {body} \)")
    wordings = [each for each in map(authors_text, dict.fromkeys(texts)) if not each.faults]
    assert len(wordings) > 800
    document = Document("All", (Exercise("all", tuple(p for each in wordings for p in each.passages), ()),))
    for path in (Path("all.tex"), Path("all.html")):
        path.write_bytes(formats.files(document, path)[path])
    compiled("all.tex")
    page = html.fromstring(Path("all.html").read_bytes())
    assert not [node.tag for node in page.xpath("//math//*") if not node.tag.startswith("m")]
    assert not re.findall(r"\\[A-Za-z]+", page.find(".//main").text_content())
