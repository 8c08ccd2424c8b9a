"""The two exams, from `validate` to the upload file. Every answer and score was worked out apart from symopt."""

import html
import json
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, read_csv, write_csv

from symopt.course.sheets.sheet import load

ESSAY = "Suppose not.\nThen <script>a</script> & so on."
WAITS = None
# Under each part: the first student's answer, which is right, and then what others wrote instead, with their scores.
# A {name} is the student's own random value.
CALCULUS = {
    "concepts.smooth": ["False", ("True", 0), ("F", 1), ("false, take |x|", WAITS)],
    "concepts.flat": ["False"],
    "concepts.attained": ["True", ("", 0)],
    "concepts.choice": ["B", ("None of these", 0), ("(b)", 1)],
    "wave.limit": ["{a}/{b}", ("1", 0), ("DNE", 0), ("-{a}/{b}", 1)],
    "root.limit": ["{a}/2", ("0", 0), ("infinity", 0)],
    "root.domain": ["(-inf, -{a}] U [0, inf)", ("x>=0", 0), ("x<=-{a} or x>=0", 1)],
    "shape.derivative": ["2xe^(-{a}x) - {a}x^2e^(-{a}x)", ("x(2-{a}x)exp(-{a}x)", 2)],
    "shape.tangent": ["y = e^-{a} + (2-{a})e^(-{a})(x-1)"],
    "shape.critical": ["x = 0, 2/{a}", ("2/{a}", 0)],
    "shape.increasing": ["0<x<2/{a}", ("[0, 2/{a}]", 2), ("(0, oo)", 0)],
    "shape.inflection": ["(2 ± √2)/{a}", ("none", 0)],
    "graph.stationary": ["-1 and 1", ("x=±1", 1), ("0", 0)],
    "graph.decreasing": ["(-1, 1)", ("between -1 and 1", 1)],
    "graph.choice": ["positive", ("negative", 0)],
    "box.value": ["S = x^2 + 4*{V}/x", ("2x^2 + 4({V})/x", 1.5), ("x² + 4x({V}/x²) cm²", 3)],
    "box.argmin": ["(2*{V})^(1/3) cm", ("x = {V}^(1/3)", 3), ("10*(2*{V})^(1/3) mm", 3), ("7 cm^2", 0)],
    "box.min": ["3(2*{V})^(2/3) cm^2", ("6*{V}^(2/3)", 1)],
    "ladder.height": ["y = sqrt(25-x^2)", ("5 - x", 0)],
    "ladder.rate": ["-0.75*{r} m/s", ("-75*{r} cm/s", 3), ("0.75*{r}", 1.5)],
    "integration.antiderivative": [
        "x sin({a}x)/{a} + cos({a}x)/{a}^2 + C",
        ("x sin({a}x)/{a} + cos({a}x)/{a}^2", 1.5),
    ],
    "integration.integral": ["pi sin({a}pi/2)/(2*{a}) + (cos({a}pi/2) - 1)/{a}^2"],
    "particle.acceleration": ["6 m/s²", ("6 m/s", 0)],
    "particle.displacement": ["-3 m", ("-300 cm", 2), ("-3", 2), ("3 m to the left", WAITS)],
    "particle.distance": ["23/3 m", ("7.67", 2), ("3 m", 0)],
    "theory.kink": ["|x|", ("x^2 if x > 0 else -x", 2), ("x|x|", 0), ("1/x", 0), ("f(x) = x^(1/3)", 2)],
    "theory.terrace": ["x^3", ("x^4", 0), ("y = x^5 + 1", 2), ("|x|", 0)],
    "theory.state": [(ESSAY, WAITS), ("", 0)],
    "theory.proof": [(ESSAY, WAITS)],
}
OPTIMIZATION = {
    "concepts.local": ["True", ("yes", 1)],
    "concepts.product": ["False", ("True", 0)],
    "concepts.noise": ["False"],
    "concepts.rate": ["O(1/k)", ("c", 0), ("b", 1), ("o(1/k)", WAITS)],
    "concepts.losses": [r"hinge\, max(0\, 1 - z),logistic\, log(1 + e^(-z))", ("A and C", 2), ("zero-one", 0)],
    "bowl.gradient": ["(2*{a}x + 2y - 6, 2*{a}y + 2x - 6)"],
    "bowl.hessian": ["[[2*{a}, 2], [2, 2*{a}]]", ("[2*{a} 0; 0 2*{a}]", 0)],
    "bowl.convexity": ["convex", ("strictly convex", 1)],
    "bowl.argmin": ["x = y = 3/({a}+1)", ("(3/({a}+1), 3/({a}+1))", 2), ("(0,0)", 0)],
    "bowl.condition": ["kappa = (2*{a}+2)/(2*{a}-2)", ("1", 0)],
    "descent.gradient-descent": ["(1.62, (1-0.1*{a})^2)", ("(1.8, 1-0.1*{a})", 0)],
    "descent.stable-steps": ["(0, 2/{a})", ("(0, 1/{a})", 0)],
    "descent.newton": ["(0, 0)"],
    "logistic.derivative": ["-1/(1+e^w)", ("-exp(-w)/(1+exp(-w))", 2), ("1/(1+e^-w)", 0)],
    "logistic.smoothness": ["1/4", ("0.25", 2), ("1", 0)],
    "logistic.argmin": ["none", ("no minimizer", 1), ("0", 0)],
    "ridge.gradient": ["2X^T(Xw-y) + 2 lambda w", ("2X'Xw - 2X'y + 2λw", 2)],
    "ridge.argmin": ["(X^TX + lambda I)^-1 X^T y", ("inv(X'X) X'y", 0)],
    "lasso.subgradients": ["[-{a}-1, -{a}+1]", ("[-1, 1]", 0)],
    "lasso.argmin": ["w = {a}-1", ("{a}", 0)],
    "margin.argmin": ["({a}/5, 2*{a}/5)", ("(0, 0)", 0)],
    "margin.multipliers": ["2*{a}/5"],
    "batch.value": ["(1+{B}/b)(16+0.25b)", ("1000(1+{B}/b)(16+0.25b) ms", 2)],
    "batch.argmin": ["8sqrt({B})"],
    "batch.min": ["(4+sqrt({B})/2)^2 s", ("(4+sqrt({B})/2)^2/60 minutes", 1), ("2 min 24 s", WAITS)],
    "landscape.local-min": ["w = -1 and w = 2", ("2", 0)],
    "landscape.choice": ["w = -1", ("It diverges", 0)],
    "theory.unattained": ["e^x", ("log(1+e^-w)", 2), ("x^2", 0), ("x", 2)],
    "theory.kink": ["|x|", ("relu(x)", 1), ("-|x|", 0), ("x^2", 0), ("0 for x <= 0, 2x for x > 0", 1)],
    "theory.saddle": ["xy", ("x^2 + y^2", 0), ("x + y", 0)],
    "theory.proof": [(ESSAY, WAITS), ("", 0)],
}
STUDENTS = ["11", "12", "13", "14", "15", "16"]
SECRETS = ["Rolle", "both hypotheses", "chord of", "four sides", "Choose another", "Correct `at`", "<script>a"]


def moodle(rows):
    count = len(rows[0]) - 1
    header = [
        "ID number",
        "Email address",
        "Status",
        "Completed",
        "Grade/10.00",
        *(f"Response {n + 1}" for n in range(count)),
    ]
    table = [
        header,
        *([id, f"{id}@example.edu", "Finished", "", "", *(each or "-" for each in answers)] for id, *answers in rows),
    ]
    lines = ("<tr>" + "".join(f"<td>{html.escape(cell)}</td>" for cell in row) + "</tr>" for row in table)
    Path("moodle.html").write_text(f"<table>{next(lines).replace('td>', 'th>')}{''.join(lines)}</table>", "utf-8")
    return "moodle.html"


def canvas(rows):
    questions = (cell for n in range(1, len(rows[0])) for cell in (f"{n}: Question", "1.0"))
    table = [[id, id, "", *(cell for each in answers for cell in (each, 0)), 0] for id, *answers in rows]
    return write_csv("canvas.csv", [["name", "id", "submitted", *questions, "n correct"], *table])


@pytest.mark.parametrize(
    ("name", "scripts", "export"), [("calculus", CALCULUS, moodle), ("optimization", OPTIMIZATION, canvas)]
)
def test_an_exam_from_validate_to_the_upload(cli, name, scripts, export):
    shutil.copy(ROOT / f"exercises/{name}-exam.toml", "exam.toml")
    marks = {part: ask.marks for each in load(Path("exam.toml")).exercises for part, ask in each.parts.items()}
    assert cli("validate", "exam.toml", "--workers", 1).code == 0
    roster = write_csv("roster.csv", [["student"], *([each] for each in STUDENTS)])
    assert cli("handout", "exam.toml", "--roster", roster, "--out", "papers", "--workers", 1).code == 0
    assert cli("solve", "exam.toml", "--out", "solutions.html", "--no-figures", "--workers", 1).code == 0
    assert "Rubric" in Path("solutions.html").read_text("utf-8")

    rows, expected = [], {}
    for place, paper in enumerate(json.loads(Path("exam.variants.json").read_text("utf-8"))["students"]):
        rows.append([student := paper["student"]["id"]])
        for part, given in scripts.items():
            own = given[place] if place < len(given) else given[0]
            text, expected[student, part] = (own, marks[part]) if isinstance(own, str) else own
            values = paper["values"].get(part.partition(".")[0], {})
            rows[-1].append(text.format_map(values))
    graded = cli("grade", "exam.toml", export(rows), "--in-order", "--out", "marks", "--json", "--workers", 1)
    assert {(each["student"], each["part"]): each["score"] for each in graded.json["marks"]} == expected

    for group in cli("review", "marks", "--json").json["groups"]:
        assert cli("decide", "marks", group["group"], 1, "--comment", "Seen.").code == 0
    totals = {id: sum(1 if s is WAITS else s for (own, _), s in expected.items() if own == id) for id in STUDENTS}
    header, *uploaded = read_csv(f"marks/{export.__name__}.csv")
    column = next(n for n, title in enumerate(header) if "final exam" in title)
    scores = {
        id: float(row[column]) for row in uploaded for id in STUDENTS if {id, f"{id}@example.edu"} & {*row[:column]}
    }
    assert scores == totals
    pages = [*Path("papers").iterdir(), *Path("marks/feedback").iterdir()]
    assert not [secret for page in pages for secret in SECRETS if secret in page.read_text("utf-8")]
