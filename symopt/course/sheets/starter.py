"""A first sheet to edit, with the schema beside it."""

from __future__ import annotations

from pathlib import Path

from symopt.course.sheets.schema import schema_text
from symopt.evidence import InputError

SCHEMA_NAME = "sheet.schema.json"
EXAMPLES = """\
# Give a function and the parts to ask. symopt derives the questions, keys and solutions.
# Put formulas in single quotes, in calculator syntax or LaTeX.
[[exercise]]
id = "cubic"
function = 'f(x) = x^3 - 3x'
domain = ['-3 <= x <= 3']
parts = [
  "derivative",
  "stationary",
  { ask = "tangent", at = 2, marks = 2 },  # a part with options stays on one line
]

# Each student gets their own value of a. Your own wording is Markdown with $maths$.
[[exercise]]
id = "cost"
text = 'A model with weight $w$ has the cost below.'
function = 'c(w) = (w - a)^2 + w^2'
random = { a = [2, 4, 6] }
parts = ["argmin", { ask = "min", text = 'What is the least cost?' }]

# Questions of your own need no function.
[[exercise]]
id = "concepts"

[[exercise.parts]]
ask = "true-false"
text = 'Every stationary point is a local optimum.'
key = false

# Any function that is proved to meet the conditions is right. The key is your own example.
[[exercise.parts]]
ask = "example"
such-that = [{ ask = "convexity", is = ["convex", "both"] }, { ask = "min", is = "none" }]
key = 'e^x'
"""
STARTER = f"""\
#:schema ./{SCHEMA_NAME}
# The line above lets an editor complete and check this sheet. Next:
#   symopt validate SHEET                     proves every key
#   symopt solve SHEET --out solutions.html   writes the worked solutions
title = "Problem set 1"

{EXAMPLES}"""


def write_starter(path: Path) -> list[Path]:
    """The files that it wrote. It replaces none, so a schema that is already there stays."""
    path = path if path.suffix else path.parent / f"{path.name}.toml"
    if path.suffix != ".toml" or path.name == ".toml":
        raise InputError(f"{path}: give the sheet a name that ends in .toml")
    if not _created(path, STARTER):
        raise InputError(f"{path} is already there, and is left as it is: choose another name")
    schema = path.with_name(SCHEMA_NAME)
    return [path, schema] if _created(schema, schema_text()) else [path]


def _created(path: Path, text: str) -> bool:
    try:
        if not path.parent.exists():
            path.parent.mkdir(parents=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        return False
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}. Choose another place") from None
    return True
