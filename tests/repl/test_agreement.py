"""Every front end gives the same answer to the same question."""

from pathlib import Path

import pytest
import sympy as sp

from symopt import Function
from symopt.repl.session import Session

DATA = {"A": [[1, 2], [3, 4]], "b": [1, 0]}


def in_the_repl(function, *lines):
    session = Session({"f": function})
    return [session.answer(line).splitlines()[-1] for line in lines]


@pytest.mark.parametrize(
    ("command", "ask", "method"),
    [
        ("gradient", "gradient", Function.gradient),
        ("derivative", "gradient", Function.gradient),
        ("hessian", "hessian", Function.hessian),
        ("classify", "classify", Function.classify),
        ("minimize", "argmin", Function.minimize),
        ("convex", "convexity", Function.convexity),
    ],
)
def test_least_squares_in_python_the_repl_and_a_sheet(cli, command, ask, method):
    Path("s.toml").write_text(
        f"[[exercise]]\nfunction = '||Aw-b||^2'\nvariables = ['w']\nparts = ['{ask}']\n"
        f"data = {{ A = {DATA['A']}, b = {DATA['b']} }}"
    )
    function = Function("||Aw-b||^2", variables=["w"], data=DATA)
    (part,) = cli("solve", "s.toml", "--json").json["exercises"][0]["parts"]
    assert [repr(method(function))] == in_the_repl(function, f"{command} f") == [part["answer"]]


def test_the_gradient_of_least_squares_is_in_vector_form_and_marks_its_entries():
    w = sp.Matrix(sp.symbols("w_1 w_2"))
    entries = 2 * sp.Matrix(DATA["A"]).T * (sp.Matrix(DATA["A"]) * w - sp.Matrix(DATA["b"]))
    function = Function("||Aw-b||^2", variables=["w"], data=DATA)
    shown, marked = in_the_repl(function, "gradient f", f"check {list(entries)}")
    assert "2*A^T*(A*w - b)" in shown and marked == "Correct."


def test_a_formula_on_the_command_line(cli):
    (part,) = cli("solve", "x e^(-x)", "--ask", "argmax", "--json").json["exercises"][0]["parts"]
    function = Function("x e^(-x)")
    assert [repr(function.maximize())] == in_the_repl(function, "maximize f") == [part["answer"]]
