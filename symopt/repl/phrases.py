"""The commands of the REPL: their words, their options, and an example of each."""

from __future__ import annotations

import re
from dataclasses import dataclass

from symopt.asks.base import Ask, known_asks
from symopt.course.sheets.sheet import validated
from symopt.evidence import InputError


@dataclass(frozen=True)
class Command:
    example: str
    meaning: str
    ask: str = ""  # the ask that answers it, if one does
    options: tuple[str, ...] = ()


ON = ("on", "assuming")
COMMANDS = {
    "derivative": Command(
        "derivative c order 2 at 1", "a derivative; add wrt x for a partial one", "derivative", ("order", "wrt", "at")
    ),
    "gradient": Command("gradient f at (1, 2)", "the gradient", "gradient", ("at",)),
    "hessian": Command("hessian f", "the Hessian", "hessian", ("at",)),
    "stationary": Command("stationary c", "all stationary points", "stationary", ON),
    "classify": Command("classify c", "what each stationary point is", "classify", ("at", *ON)),
    "minimize": Command("minimize c on 0 <= w <= 1", "the global minimum", "argmin", ON),
    "maximize": Command("maximize c on w in {1, 2, 3}", "the global maximum", "argmax", ON),
    "convex": Command("convex c", "convex, concave, both or neither", "convexity", ON),
    "intervals": Command("intervals c", "where it is convex", "convex-on", ON),
    "compare": Command("compare c with 2c + 1", "whether the minimizers are the same", "invariance", ("with", *ON)),
    "taylor": Command(
        "taylor c about 0 degree 3",
        "a Taylor polynomial; add over [-1, 1] for an error bound",
        "taylor",
        ("about", "degree", "over"),
    ),
    "descend": Command(
        "descend c from 0 step 0.1",
        "gradient descent; add iterations 2 for exact iterates",
        "gradient-descent",
        ("from", "step", "iterations", *ON),
    ),
    "newton": Command(
        "newton c from 0", "Newton's method; add iterations 2 for exact iterates", "newton", ("from", "iterations", *ON)
    ),
    "check": Command("check 4w - 10", "mark an answer against the last result"),
    "steps": Command("steps", "the working behind the last result; steps brief is shorter"),
    "hint": Command("hint", "the next step of that working, one at a time"),
    "latex": Command("latex", "the last result as LaTeX"),
    "plot": Command(
        "plot c", "a picture of a function, or of the last result; add to FILE to name the file", options=("to", *ON)
    ),
    "save": Command("save notes.tex", "all results so far, as .tex, .pdf, .html or .md"),
    "help": Command("help taylor", "this list, or one command"),
}
SPELLINGS = {"minimise": "minimize", "maximise": "maximize", "convexity": "convex", "differentiate": "derivative"}
OPTION_WORDS = sorted({option for command in COMMANDS.values() for option in command.options})
_SHEET_NAMES = {"from": "start", "with": "other", "over": "on"}
_WHOLE = ("order", "degree", "iterations")
_DEFINITION = re.compile(r"\s*[^\W\d]\w*\s*\([\w\s,\\{}]+\)\s*:?=(?!=)")
_COMMAND = re.compile(r"\s*([a-z]+)(?:\s+(?![\s=]|[-+*/]=|[,:.] )(.*))?\s*", re.DOTALL)


def is_definition(line: str) -> bool:
    return bool(_DEFINITION.match(line))


def command_in(line: str) -> tuple[str, str] | None:
    """The command and the rest. None for Python, such as `steps = 3`."""
    found = _COMMAND.fullmatch(line)
    name = SPELLINGS.get(found[1], found[1]) if found else ""
    return (name, (found[2] or "").strip()) if found and name in COMMANDS else None


def split_options(name: str, rest: str) -> tuple[str, dict[str, str]]:
    command = COMMANDS.get(name, Command("c(w) = w^2 on w >= 1", "a definition", options=ON))
    rest = re.sub(r"(?<!\S)assume(?=\s)", "assuming", rest)
    subject, *pairs = re.split(rf"(?:^|\s)({'|'.join(OPTION_WORDS)})(?=\s|$)", rest)
    options: dict[str, str] = {}
    for word, value in zip(pairs[::2], map(str.strip, pairs[1::2]), strict=True):
        if word in options:
            cure = ": join the conditions with and" if word in ON else ""
            raise InputError(f"'{word}' is given twice{cure}")
        if word not in command.options:
            raise InputError(f"'{word}' does not go with {name}. For example: {command.example}")
        if not value:
            raise InputError(f"'{word}' needs a value after it. For example: {command.example}")
        options[word] = value
    return subject.strip(), options


def ask_for(name: str, options: dict[str, str]) -> Ask:
    """The part that a sheet would have for this command. The conditions belong to the function."""
    command = COMMANDS[name]
    table = {
        _SHEET_NAMES.get(word, word): int(value) if word in _WHOLE and value.isdecimal() else value
        for word, value in options.items()
        if word not in ON
    }
    try:
        return validated(known_asks()[command.ask], {"ask": command.ask, **table})
    except InputError as error:
        raise InputError(f"{str(error).replace('start', 'from')}. For example: {command.example}") from None


def help_text(name: str = "") -> str:
    if command := COMMANDS.get(name):
        line = f"{command.example:30}{command.meaning}"
        return f"{line}\nIt takes: {', '.join(command.options)}" if command.options else line
    rows = [
        Command("c(w) = (w-2)^2 + (w-3)^2", "define a function; add on w >= 0, or assuming k > 0"),
        Command("c'(1/3)", "an exact value; c(2) and c''(w) work too"),
        *COMMANDS.values(),
    ]
    table = "\n".join(f"{row.example:30}{row.meaning}" for row in rows)
    return f"{table}\n\nAnything else is Python: c is a symopt.Function, and last is the last result. Ctrl-D leaves."
