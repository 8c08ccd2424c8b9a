"""The commands of the REPL: their words, their options, and an example of each."""

from __future__ import annotations

import re
from dataclasses import dataclass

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
    allowed = COMMANDS[name].options if name in COMMANDS else ON
    rest = re.sub(r"(?<!\S)assume(?=\s)", "assuming", rest)
    subject, *pairs = re.split(rf"(?:^|\s)({'|'.join(OPTION_WORDS)})(?=\s|$)", rest)
    options: dict[str, str] = {}
    for word, value in zip(pairs[::2], map(str.strip, pairs[1::2]), strict=True):
        if word in options:
            raise InputError(f"'{word}' is given twice" + ": join the conditions with and" * (word in ON))
        options[word] = value
        if word not in allowed or not value:
            problem = f"'{word}' needs a value after it" if word in allowed else f"'{word}' does not go with {name}"
            raise InputError(
                f"{problem}. For example: {COMMANDS[name].example if name in COMMANDS else 'c(w) = w^2 on w >= 1'}"
            )
    return subject.strip(), options


def help_text(name: str = "") -> str:
    chosen = {name: COMMANDS[name]} if name in COMMANDS else COMMANDS
    rows = [("c(w) = (w-2)^2 + (w-3)^2", "define a function; add on w >= 0, or assuming k > 0")] * (
        name not in COMMANDS
    )
    rows += [("c'(1/3)", "an exact value; c(2) and c''(w) work too")] * (name not in COMMANDS)
    rows += [(command.example, command.meaning) for command in chosen.values()]
    lines = [f"{example:30}{meaning}" for example, meaning in rows]
    if name in COMMANDS:
        return "\n".join(lines + [f"It takes: {', '.join(COMMANDS[name].options)}"] * bool(COMMANDS[name].options))
    return "\n".join(
        [*lines, "", "Anything else is Python: c is a symopt.Function, and last is the last result. Ctrl-D leaves."]
    )
