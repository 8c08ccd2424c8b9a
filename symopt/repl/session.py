"""What the REPL's commands do."""

from __future__ import annotations

import itertools
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path

import sympy as sp

from symopt.api import methods
from symopt.api.function import Function
from symopt.api.results import Displayed, displayed
from symopt.calculus.results import Formula, Optimum, Points
from symopt.course.cells import Cell
from symopt.course.service.examiner import Examiner
from symopt.course.storage import write_files
from symopt.evidence import InputError, Phrase, Result, harmless, say
from symopt.grading.marking import Verdict
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.printer import to_text
from symopt.reals.exact.polynomials import simplified
from symopt.render import document, formats, terminal
from symopt.render.references import referring_back
from symopt.repl import phrases
from symopt.repl.definitions import new_function, restricted
from symopt.repl.layout import two_dimensional

STOPPED = "Stopped. Your definitions are kept."


@dataclass
class Asked:
    function: Function
    question: Phrase
    result: Displayed
    examiner: Examiner | None = None  # a numerical run has none
    hints: int = 0

    @property
    def part(self) -> document.Part:
        passages = tuple(map(document.passage, self.result.steps))
        return document.Part("", document.text_of(self.question), None, passages, document.text_of(self.result.answer))


@dataclass
class Session:
    names: dict[str, object]  # shared with Python
    history: list[Asked] = field(default_factory=list)
    current: Function | None = None
    saved: set[Path] = field(default_factory=set)

    def run(self, line: str) -> None:
        try:
            print(harmless(self.answer(line)))
        except InputError as error:
            print(harmless(f"Sorry: {error}"))
        except KeyboardInterrupt:
            print(STOPPED)

    def answer(self, line: str) -> str:
        command = phrases.command_in(line)
        if command is None:
            return self._define(line) if phrases.is_definition(line) else self._evaluate(line)
        name, rest = command
        own = {
            "check": self._check,
            "steps": self._steps,
            "hint": self._hint,
            "latex": self._latex,
            "plot": self._plot,
            "save": self._save,
            "help": phrases.help_text,
        }
        return own[name](rest) if name in own else self._ask(name, rest)

    @property
    def _last(self) -> Asked:
        if not self.history:
            raise InputError("there is no result yet. Try: derivative (w-2)^2")
        return self.history[-1]

    def _evaluate(self, line: str) -> str:
        function = new_function(line, self.names)
        if t.names(function.statement.formula):
            value = as_tree(simplified(function.expr))
        elif function.problem.contains(origin := (sp.S.Zero,) * len(function.variables)):
            value = as_tree(function(*origin))
        else:
            raise InputError("that point is outside the function's domain")
        return _shown(value, to_text(value))

    def _define(self, line: str) -> str:
        text, options = phrases.split_options("a definition", line)
        function = restricted(new_function(text, self.names), *map(options.get, phrases.ON))
        self.current = self.names[line.partition("(")[0].strip()] = function
        return _shown(function.statement.formula, repr(function))

    def _function(self, text: str, options: dict[str, str]) -> Function:
        function = self.names.get(text) if text else self.current
        if not isinstance(function, Function):
            if not text or (text.isalpha() and text not in "wxyzt"):
                cure = f"Define it as in {text or 'c'}(w) = (w-2)^2"
                raise InputError(f"{text or 'a function'} is not defined yet. {cure}")
            function = new_function(text, self.names)
        self.current = function
        return restricted(function, *map(options.get, phrases.ON))

    def _ask(self, name: str, rest: str) -> str:
        text, options = phrases.split_options(name, rest)
        function = self._function(text, options)
        if name in ("descend", "newton") and "iterations" not in options:
            asked = _numerical_run(name, function, options)
        else:
            is_gradient = name == "derivative" and not options and len(function.variables) > 1
            examiner = Examiner(phrases.ask_for("gradient" if is_gradient else name, options), function.subject)
            question = examiner.ask.question(examiner.subject)
            asked = Asked(function, question, displayed(examiner.result, Displayed), examiner)
        self.history.append(asked)
        self.names["last"] = asked.result
        return _shown(_main_formula(asked.result), repr(asked.result))

    def _check(self, text: str) -> str:
        examiner = self._last.examiner
        if examiner is None or examiner.key is None:
            cure = "" if examiner else ": add iterations 2, for example"
            raise InputError(f"the last result has no exact key to check against{cure}")
        _, mark = examiner.mark(Cell(text))
        said = "Undecided." if mark.verdict is Verdict.REVIEW else mark.feedback
        if mark.verdict in (Verdict.INCORRECT, Verdict.REVIEW):
            said += f" {mark.explanation}"
        return f"Read as {mark.read_as}\n{said}" if mark.read_as else said

    def _steps(self, detail: str) -> str:
        passages = dict.fromkeys(self._last.part.passages)
        return "\n".join(terminal.passages(replace(p, details=()) if detail == "brief" else p for p in passages))

    def _hint(self, _: str) -> str:
        last = self._last
        last.hints += 1
        lines = terminal.passages(last.part.passages[last.hints - 1 : last.hints])
        return "\n".join(lines) or "That was the last step."

    def _latex(self, name: str) -> str:
        return self._function(name, {}).latex() if name else self._last.result.latex()

    def _plot(self, rest: str) -> str:
        text, options = phrases.split_options("plot", rest)
        picture = (self._function(text, options) if text or not self.history else self._last.result).plot()
        free = (name for n in itertools.count(1) if not Path(name := f"plot-{n}.png").exists())
        path = self._writable(options.get("to") or next(free))
        if path.suffix not in (".png", ".pdf", ".svg"):
            raise InputError("the name of a picture must end in .png, .pdf or .svg")
        return self._write({path: picture.content(path.suffix[1:])}, path)

    def _save(self, name: str) -> str:
        formats.check_format(path := self._writable(name or "notes.tex"))
        by_function: dict[str, list[Asked]] = {}
        for asked in self.history or [self._last]:
            by_function.setdefault(repr(asked.function), []).append(asked)
        exercises = tuple(
            document.Exercise(
                own[0].function.statement.name,
                tuple(map(document.passage, own[0].function.subject.steps())),
                referring_back(asked.part for asked in own),
            )
            for own in by_function.values()
        )
        return self._write(formats.files(document.Document("Notes", exercises), path), path)

    def _writable(self, name: str) -> Path:
        path = Path(name.removesuffix("!").strip().strip("'\"")).expanduser()
        if path.exists() and path not in self.saved and not name.endswith("!"):
            raise InputError(f"{path} exists already. Choose another name, or put ! after the name to replace it")
        return path

    def _write(self, files: dict[Path, bytes], path: Path) -> str:
        write_files(files)
        self.saved.add(path)
        return f"Wrote {path}"


def _numerical_run(name: str, function: Function, options: dict[str, str]) -> Asked:
    start, step = options.get("from", "0"), options.get("step")
    given = function.subject.point(step, "step", spread=True) if step else ()
    sizes = [float(c) for c in given] if given and all(c.is_number for c in given) else step
    run = methods.newton(function, start) if name == "newton" else methods.gradient_descent(function, start, sizes)
    method = "Newton's method" if name == "newton" else "gradient descent"
    return Asked(function, say("Run #1 from #2.", method, function.subject.point(start, "from", spread=True)), run)


def _main_formula(result: Result) -> t.Node | None:
    if isinstance(result, Points) and not isinstance(result, Optimum):
        return as_tree(result.points[0]) if len(result.points) == 1 and not result.families else None
    return result.tree if isinstance(result, Formula) else None


def _shown(tree: t.Node | None, line: str) -> str:
    picture = two_dimensional(tree, shutil.get_terminal_size().columns - 4) if tree else []
    return "\n".join([*(f"    {row}" for row in picture), "", line]) if picture else line
