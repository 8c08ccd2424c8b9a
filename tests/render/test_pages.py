"""Nothing runs off a page or is cut off: in a browser, at the widths of a phone and of A4, and in TeX."""

import json
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from conftest import ROOT, compiled, program, write_csv
from lxml import html
from playwright.sync_api import sync_playwright

from symopt.course.papers import worked
from symopt.course.service.service import Service
from symopt.evidence import Chain, Move, Table, Working, maths, say, step
from symopt.notation.names import vocabulary
from symopt.notation.reader import read
from symopt.render import formats
from symopt.render.document import Document, Exercise, Part, paragraph, passage
from symopt.render.sentences import typeset

SHEETS = [*sorted(ROOT.glob("exercises/**/*.toml")), ROOT / "tests/data/wording.toml"]
WIDTHS = {"screen": 390, "print": 642}  # a phone, and A4 less its margins
STUDENT = "For Zoë Example (12345)"
MISFITS = """() => {
    const found = [], page = document.querySelector("main").getBoundingClientRect();
    if (document.documentElement.scrollWidth > innerWidth) found.push("the page scrolls sideways");
    for (const node of document.querySelectorAll("main :is(math, table, p, code, pre, h2, .note, .fraction)")) {
        const own = node.getBoundingClientRect();
        if (!own.width) continue;
        const cell = node.parentElement.closest("td, th, .answer, .fraction, .lines")?.getBoundingClientRect() ?? page;
        const isCut = node.scrollWidth > node.clientWidth + 2 && getComputedStyle(node).overflowX != "visible";
        if (isCut || own.right > Math.min(page.right, cell.right) + 2 || own.left < Math.max(page.left, cell.left) - 2)
            found.push("it does not fit: " + node.textContent.slice(0, 80));
        if (parseFloat(getComputedStyle(node).fontSize) < 9) found.push("too small: " + node.textContent.slice(0, 80));
    }
    return found.slice(0, 5);
}"""


def formula(text):
    return read(text, vocabulary("x", "y", author=True))


def awkward():
    """Displays that the shipped sheets may lack."""
    long = "+".join(f"{n}x^{n}" for n in range(2, 30))
    moves = (Move("", formula(f"{long} = 8"), say("a note " * 20)), Move("", formula("x = 1"), say("a note")))
    intervals = [formula(f"({n}pi/2, {n + 1}pi/2)") for n in range(2, 14)]
    shown = (
        Working(formula("2x - 8/x^2 = 0"), moves),
        Working(maths("f'(x)"), (Move("", formula(f"({long})/({long})"), say("a note")),), "="),
        Working(formula("x = 0"), (Move("", formula("+".join([long] * 20)), say("a note")),)),
        Chain((formula("y"), formula(long)), identity=False, label="(1)"),
        Table((maths("x"), *intervals), ((maths("f"), *["increasing"] * len(intervals)),)),
        Table(("n", "value"), tuple((str(n), formula(long if n == 3 else "1/2")) for n in range(60))),
    )
    part = Part("a.b", paragraph("Show it."), 1, (passage(step("", "So:", *shown)),))
    return Document("Awkward", (Exercise("a", (), (part,)),))


def as_paper(document):
    def asked(exercise):
        return replace(
            exercise, parts=tuple(replace(part, passages=(), answer=(), figure=None) for part in exercise.parts)
        )

    return Document(document.title, tuple(map(asked, document.exercises)), STUDENT, is_paper=True)


def written(document, name):
    for path, content in formats.files(document, Path(name)).items():
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
    return name


@pytest.fixture(scope="module")
def solutions():
    with Service(1) as service:
        found = {path.stem: worked.solve(worked.Request(str(path)), service).document for path in SHEETS}
    return found | {"awkward": awkward()}


@pytest.fixture
def tab():
    """One for each test, since Playwright's threads must be gone before the command line forks."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium")).new_page()


def misfits(tab, paths):
    found = {}
    for path in paths:
        tab.goto(Path(path).resolve().as_uri())
        for media, width in WIDTHS.items():
            tab.emulate_media(media=media)
            tab.set_viewport_size({"width": width, "height": 900})
            found[str(path), width] = tab.evaluate(MISFITS)
    return {place: faults for place, faults in found.items() if faults}


def pages_of(pdf):
    text = subprocess.run([program("pdftotext"), "-layout", pdf, "-"], capture_output=True, encoding="utf-8").stdout
    return text.split("\f")[:-1]


def assert_is_a_paper(pdf):
    """The name is on every page, and no page ends within a question."""
    pages = pages_of(pdf)
    assert len(pages) > 2
    for page in pages:
        assert page.count("Example (12345)") == 1
        assert re.findall(r"Exercise \d|\([a-z]\) +[A-Z]|Answer *\n", page)[-1].startswith("Answer")


def test_solutions_and_papers_fit_a_phone_and_a4(cli, solutions, tab):
    paths = [written(each, f"{name}.html") for name, each in solutions.items()]
    paths += [written(as_paper(each), f"{name}-paper.html") for name, each in solutions.items()]
    assert not misfits(tab, paths)
    tab.goto(Path("optima-paper.html").resolve().as_uri())
    tab.pdf(path="paper.pdf", format="A4")
    assert_is_a_paper("paper.pdf")


def test_every_heading_of_a_table_has_a_name(tab, tmp_path):
    table = Table(("", maths("f'(x)"), "sign"), (("at 1", formula("2"), "+"),))
    part = Part("a.b", paragraph("Show it."), 1, (passage(step("", "So:", table)),))
    tab.goto(written(Document("Signs", (Exercise("a", (), (part,)),)), tmp_path / "signs.html").as_uri())
    assert tab.locator("th").count() == 2
    assert not Axe().run(tab, options={"runOnly": ["empty-table-header", "aria-allowed-attr"]}).violations_count


def test_tex_has_no_overfull_box(cli, solutions):
    everything = Document("All", tuple(exercise for each in solutions.values() for exercise in each.exercises))
    for document in (everything, as_paper(everything), as_paper(solutions["optima"])):
        assert not re.findall("Overfull.*", compiled(written(document, "all.tex")))
    assert_is_a_paper("all.pdf")


def test_the_contents_lead_to_every_exercise_and_part(cli, solutions):
    document = solutions["lecture-1"]
    page = html.fromstring(Path(written(document, "s.html")).read_bytes())
    places = [each.id for exercise in document.exercises for each in (exercise, *exercise.parts)]
    lone = {exercise.parts[0].id for exercise in document.exercises if len(exercise.parts) == 1}
    assert page.xpath("//main//@id") == places
    assert [link[1:] for link in page.xpath("//nav//@href")] == [each for each in places if each not in lone]
    program("pdflatex")
    assert "??" not in pages_of(written(document, "s.pdf"))[0]


@pytest.fixture
def marks(cli):
    """A new folder, with answers that are hard to show, and one that version 1 wrote."""
    long = "+".join(f"{n}x^{n}/7" for n in range(2, 30))
    rows = [["a" * 60, long, "?" * 300], ["b", "x/2", "2w"], ["c", "", ""]]
    answers = write_csv("a.csv", [["student", "markdown.derivative", "data.derivative"], *rows])
    sheet = re.sub(r"random = .*", "data = { a = -3, b = 12 }", SHEETS[-1].read_text("utf-8"))
    Path("s.toml").write_text("[[exercise]]".join(sheet.split("[[exercise]]")[n] for n in (0, 1, 4)), "utf-8")
    assert cli("grade", "s.toml", answers, "--out", "new", "--with-keys").code == 0
    lecture = ROOT / "exercises/lecture-1"
    assert cli("grade", f"{lecture}.toml", f"{lecture}-answers.csv", "--out", "lecture", "--with-keys").code == 0
    shutil.copytree(ROOT / "tests/data/version-1/marks", "old")
    assert cli("override", "old", "ann", first_part("old"), "0", "--reason", "late").code == 0


def first_part(folder):
    return json.loads(Path(folder, "record.json").read_text("utf-8"))["parts"][0]["id"]


def test_feedback_and_reports_fit_and_typeset_their_questions(marks, tab):
    pages = [*Path().glob("*/report.html"), *Path("new/feedback").iterdir(), Path("old/feedback/ann.html")]
    pages += sorted(Path("lecture/feedback").iterdir())[:3]
    assert not misfits(tab, pages)
    assert all("<math" in page.read_text("utf-8") for page in pages if page != Path("old/report.html"))
    feedback, report = (html.parse(f"new/{name}.html").find(".//main") for name in ("feedback/b", "report"))
    assert "Exercise 2" in feedback.text_content() and "2(a) data.derivative" in report.text_content()
    assert "Find the derivative" in report.text_content()
    assert feedback.xpath("string(//p[contains(., 'read as')]//mfrac)") == "x2"


def test_a_record_without_typeset_questions_still_gives_pages(cli):
    Path("s.toml").write_text("[[exercise]]\nid = 'e'\nfunction = 'x^2'\nparts = ['argmin']")
    cli("grade", "s.toml", write_csv("a.csv", [["student", "e.argmin"], ["a", "1"]]), "--out", "o")
    record = json.loads(Path("o/record.json").read_text("utf-8"))
    del record["wordings"]["e.argmin"][""]["printed"]
    Path("o/record.json").write_text(json.dumps(record))
    assert cli("override", "o", "a", "e.argmin", "correct", "--reason", "close").code == 0
    assert "minimizers" in Path("o/feedback/a.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("sentence", "formulas"),
    [
        ("The right answer: 4*w - 10.", ["4 w - 10"]),
        ("At x = 1/2, yours is a + 1, and a minimum is lambda^2.", [r"x = \frac{1}{2}", "a + 1", r"\lambda^{2}"]),
        ("It holds at (1, 2); not at f(2) or <b>x</b>.", ["(1, 2)"]),
    ],
)
def test_only_what_is_surely_a_formula_is_typeset_again(sentence, formulas):
    pieces = typeset(sentence)
    assert "".join(piece.text for piece in pieces) == sentence
    assert [piece.latex for piece in pieces if piece.latex] == formulas
