"""Every example in the manual runs, and says what it prints."""

import doctest
import os
import re
import shlex
import shutil
import tomllib

import nbformat
import pytest
from conftest import ROOT, repl
from nbclient import NotebookClient

from symopt.asks.base import known_asks, known_mistakes
from symopt.course.sheets import sheet

PAGES = {path.name: path.read_text("utf-8") for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)])


@pages_with("pycon")
def test_python_examples(page):
    examples = doctest.DocTestParser().get_doctest("".join(blocks(page, "pycon")), {}, page, page, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


@pages_with("console")
def test_commands(page, cli):
    shutil.copytree(ROOT / "exercises", "exercises")
    for command, expected in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", "".join(blocks(page, "console")), re.MULTILINE):
        name, *arguments = shlex.split(command)
        if name == "cd":
            os.chdir(*arguments)
            continue
        done = cli(*arguments)
        assert done.code == (2 if expected.startswith("symopt:") else 0), done.err
        printed = done.err if done.code else done.out
        assert doctest.OutputChecker().check_output(expected.replace("...\n", "..."), printed, doctest.ELLIPSIS), (
            printed
        )


@pages_with("toml")
def test_sheets(page):
    assert all(sheet.from_table(tomllib.loads(block)).exercises for block in blocks(page, "toml"))


def test_the_students_page(cli):
    rows = re.findall(r"^\| `([^`]+)` \| `([^`]+)` \|", PAGES["typing.md"], re.MULTILINE)
    assert len(rows) > 15
    for typed, meaning in rows:
        assert cli("read", typed, "--variables", "x,w_1,w_2,eta", "--json").json["read_as"] == meaning


def test_prairielearn_and_pytest_snippets():
    names = {}
    exec("".join(blocks("systems.md", "python")), names)
    right, unreadable, doubtful = (
        {"submitted_answers": {"slope": text}, "format_errors": {}, "feedback": {}}
        for text in ("-10+4w", "4w<b>-", "w+" * 2000)
    )
    names["grade"](right), names["grade"](unreadable), names["grade"](doubtful), names["test_slope"]()
    assert (
        right["score"] == 1
        and "score" not in unreadable
        and "could not be read" in unreadable["format_errors"]["slope"]
    )
    assert "<" not in unreadable["format_errors"]["slope"]
    assert not doubtful["format_errors"] and doubtful["feedback"]["needs_review"]


def test_every_ask_code_and_link_is_there():
    assert all(f"`{ask}`" in PAGES["sheets.md"] for ask in known_asks())
    assert all(f"`{code}`" in PAGES["grading.md"] for code in known_mistakes())
    for page, text in PAGES.items():
        folder = ROOT if page == "README.md" else ROOT / "docs"
        assert all((folder / link).exists() for link in re.findall(r"\]\(([\w/.-]+)(?:#[\w-]+)?\)", text)), page


def test_the_repl_session(tmp_path):
    printed = repl(*blocks("python.md", "text"), tmp_path)
    expected = [
        "c'(w) = 4*w - 10",
        "Correct.",
        "    5\n    ─\n    2",
        "w = 5/2",
        "The minimum is 5, at w = 1.",
        "strictly convex",
        "13 - 10*w + 2*w^2",
        "w_2 = 1.6",
    ]
    assert [each for each in expected if each not in printed] == [] and "Sorry" not in printed
    assert (tmp_path / "plot-1.png").exists() and r"\frac{5}{2}" in (tmp_path / "notes.tex").read_text()


def test_the_notebook(tmp_path):
    notebook = NotebookClient(
        nbformat.read(ROOT / "docs/tour.ipynb", 4), resources={"metadata": {"path": tmp_path}}
    ).execute()
    shown = [
        output.data.keys() - {"text/plain"}
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if "data" in output
    ]
    assert shown == [{"text/latex"}, {"text/latex"}, {"text/markdown"}, {"image/png"}, {"text/latex"}, {"image/png"}]
