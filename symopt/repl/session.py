"""What the REPL's commands do."""

from __future__ import annotations

import itertools
import math
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

from symopt.algebra.rewriting import Rewriting
from symopt.api import methods
from symopt.api.function import Function
from symopt.api.results import Displayed, Run, displayed
from symopt.caching import cached_property
from symopt.calculus.results import Formula, Optimum, Points
from symopt.calculus.shape.sketch import Sketch
from symopt.course.papers.detail import Detail, main_steps
from symopt.course.service.examiner import Examiner
from symopt.course.storage import write_files
from symopt.evidence import InputError, Phrase, Result, harmless, say
from symopt.grading import marking
from symopt.grading.keys import Key
from symopt.grading.marking import Verdict
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.printer import to_text
from symopt.notation.prose import plain
from symopt.notation.symbolic import to_sympy
from symopt.reals.exact.constants import to_float
from symopt.render import document, formats, terminal
from symopt.render.hints import Hint, ladder
from symopt.render.references import referring_back
from symopt.render.spoilers import Secret
from symopt.repl import algebra, phrases
from symopt.repl.asking import ask_for, help_text
from symopt.repl.commands import ALGEBRA, DEFINITION, EVALUATE, SOLVE
from symopt.repl.definitions import USUAL_VARIABLES, Options, functions_in, new_function, restricted_function
from symopt.repl.layout import two_dimensional
from symopt.repl.phrases import Request
from symopt.repl.routing import request_for

STOPPED = "Stopped. Your definitions are kept."


@dataclass
class Asked:
    function: Function | None
    question: Phrase
    result: Displayed
    examiner: Examiner | None = None  # only an ask has one
    idea: Phrase | None = None  # of what is no ask
    hints_given: int = 0

    @cached_property
    def hints(self) -> tuple[Hint, ...]:
        return self.examiner.hints() if self.examiner else ladder(Secret(self.result, self.key), self.idea)

    @property
    def key(self) -> Key | None:
        return self.examiner.key if self.examiner else algebra.key_of(self.result)

    @property
    def part(self) -> document.Part:
        passages = tuple(map(document.passage, self.result.steps))
        return document.Part(
            "", document.paragraph(self.question), None, passages, document.text_of(self.result.answer)
        )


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
        request = request_for(line, self.names) or phrases.bare(line)
        command = request.command
        if command.is_literal:
            own = {
                "check": self._check,
                "steps": self._steps,
                "hint": self._hint,
                "latex": self._latex,
                "save": self._save,
                "help": help_text,
            }
            return own[command.name](request.rest)
        text, options = request.split()
        if command is DEFINITION:
            return self._define(text, options)
        if command.name == "plot":
            return self._plot(text, options)
        if command.name == "sketch":
            return self._sketch(text, options)
        if command is EVALUATE and not options and (derivative := self._primed(text)):
            return self._ask("derivative", *derivative)
        return self._work_out(request, text, options) if command in ALGEBRA else self._ask(command.name, text, options)

    @property
    def _last(self) -> Asked:
        if not self.history:
            raise InputError("there is no result yet. Try: derivative (w-2)^2")
        return self.history[-1]

    def _primed(self, text: str) -> tuple[str, Options] | None:
        """`f'(2)` and `f''(x)` ask for a derivative, and so have its steps."""
        found = re.fullmatch(r"(\w+)('+)(?:\(([^()]+)\))?", text)
        if not found or not (function := functions_in(self.names).get(found[1])):
            return None
        options, at = {"order": str(len(found[2]))}, (found[3] or "").strip()
        if not at or (at,) == function.statement.variables:
            return found[1], options
        return None if re.search("[A-Za-z]", at.replace("pi", "")) else (found[1], options | {"at": at})

    def _define(self, text: str, options: Options) -> str:
        self.current = self.names[re.split(r"\W", text)[0]] = function = new_function(text, self.names, options)
        return _shown(function.statement.formula, repr(function))

    def _function(self, text: str, options: Options) -> Function:
        function = self.names.get(text) if text else self.current
        if isinstance(function, Function):
            self.current = function
            return restricted_function(function, self.names, options)
        if not text or (len(text) == 1 and text.isalpha() and text not in USUAL_VARIABLES):
            raise InputError(f"{text or 'a function'} is not defined yet. Define it as in {text or 'c'}(w) = (w-2)^2")
        self.current = new_function(text, self.names, options)
        return self.current

    def _ask(self, name: str, text: str, options: Options) -> str:
        function = self._function(text, options)
        is_whole = function.statement.in_letters or function.scalar.is_large
        variables = function.statement.variables if is_whole else function.subject.variables
        is_worked = function.statement.in_letters or {"iterations", "line-search"} & options.keys()
        if name in ("gradient-descent", "newton") and not is_worked:
            asked = _numerical_run(name, function, options)
        else:
            if name == "derivative" and len(variables) > 1 and not {"wrt", "order"} & options.keys():
                name = "gradient"
            examiner = Examiner(ask_for(name, options, variables, type(function.subject)), function.subject)
            question = examiner.ask.question(examiner.subject)
            asked = Asked(function, question, displayed(examiner.result, Displayed), examiner)
        is_named = function is self.names.get(text)
        reading = plain(asked.question) if is_named else f"{function!r}. {plain(asked.question)}"
        return f"{reading}\n{self._recorded(asked)}"

    def _work_out(self, request: Request, text: str, options: Options) -> str:
        name = request.command.name
        text = text or to_text(self._formula_at_hand)
        if request.command is SOLVE:
            worked = algebra.solve(text, self.names, options)
        elif request.command is EVALUATE:
            worked = algebra.evaluate(text, self.names, options)
        else:
            worked = algebra.rewrite(name, text, self.names, options)
        shown = self._recorded(
            Asked(None, worked.question, displayed(worked.result, Displayed), idea=algebra.IDEAS.get(name))
        )
        return f"{plain(worked.question)}\n{shown}" if request.command is SOLVE else shown

    @property
    def _formula_at_hand(self) -> t.Node:
        last = self.history[-1].result if self.history else None
        return last.tree if isinstance(last, Formula | Rewriting) else self._function("", {}).statement.formula

    def _recorded(self, asked: Asked) -> str:
        self.history.append(asked)
        self.names["last"] = result = asked.result
        return _shown(_main_formula(result), repr(result) + _decimal(result))

    def _check(self, text: str) -> str:
        if (key := self._last.key) is None:
            cure = ": add iterations 2, for example" if isinstance(self._last.result, Run) else ""
            raise InputError(f"the last result has no exact key to check against{cure}")
        mark = marking.mark(text, key)
        said = "Undecided." if mark.verdict is Verdict.REVIEW else mark.feedback
        if mark.verdict in (Verdict.INCORRECT, Verdict.REVIEW):
            said += f" {mark.explanation}"
        return f"Read as {mark.read_as}\n{said}" if mark.read_as else said

    def _steps(self, detail: str) -> str:
        passages = self._last.part.passages
        return "\n".join(terminal.passages(main_steps(passages) if detail == Detail.BRIEF else passages))

    def _hint(self, _: str) -> str:
        last = self._last
        if last.hints_given == len(last.hints):
            return "There is no further hint. Type steps for the whole working."
        last.hints_given += 1
        lines = terminal.passages(last.hints[last.hints_given - 1])
        return "\n".join([f"Hint {last.hints_given} of {len(last.hints)}:", *lines])

    def _latex(self, name: str) -> str:
        return self._function(name, {}).latex() if name else self._last.result.latex()

    def _plot(self, text: str, options: Options) -> str:
        picture = (self._function(text, options) if text or not self.history else self._last.result).plot()
        free = (name for n in itertools.count(1) if not Path(name := f"plot-{n}.png").exists())
        path = self._writable(options.get("to") or next(free))
        if path.suffix not in (".png", ".pdf", ".svg"):
            raise InputError("the name of a picture must end in .png, .pdf or .svg")
        return self._write({path: picture.content(path.suffix[1:])}, path)

    def _sketch(self, text: str, options: Options) -> str:
        said, found = self._ask("sketch", text, options), self._last.result
        return f"{said}\n{self._plot('', {})}" if isinstance(found, Sketch) and not found.problem.parameters else said

    def _save(self, name: str) -> str:
        formats.check_format(path := self._writable(name or "notes.tex"))
        by_function: dict[str, list[Asked]] = {}
        for asked in self.history or [self._last]:
            by_function.setdefault(repr(asked.function or asked.question), []).append(asked)
        exercises = tuple(map(_exercise, by_function.values()))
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


def _exercise(questions: list[Asked]) -> document.Exercise:
    """They are about one function, or about none."""
    parts = referring_back(asked.part for asked in questions)
    if (about := questions[0].function) is None:
        return document.Exercise("Algebra", (), parts)
    return document.Exercise(about.statement.name, tuple(map(document.passage, about.subject.steps())), parts)


def _numerical_run(name: str, function: Function, options: Options) -> Asked:
    start, step = options.get("start", "0"), options.get("step")
    if (named := phrases.named_values(start)).keys() == set(function.statement.variables):
        start = ", ".join(named[x] for x in function.statement.variables)
    given = function.scalar.point(step, "step", spread=True) if step else ()
    sizes = [float(c) for c in given] if given and all(c.is_number for c in given) else step
    run = methods.newton(function, start) if name == "newton" else methods.gradient_descent(function, start, sizes)
    method = "Newton's method" if name == "newton" else "gradient descent"
    return Asked(function, say("Run #1 from #2.", method, function.scalar.point(start, "from", spread=True)), run)


def _main_formula(result: Result) -> t.Node | None:
    if isinstance(result, Points) and not isinstance(result, Optimum):
        return as_tree(result.points[0]) if len(result.points) == 1 and not result.families else None
    return result.tree if isinstance(result, Formula | Rewriting) else None


def _decimal(result: Result) -> str:
    if not isinstance(result, Rewriting) or t.names(result.tree) or t.rational(result.tree) is not None:
        return ""
    value = to_float(to_sympy(result.tree))
    return f" ≈ {value:.6g}" if value and math.isfinite(value) else ""


def _shown(tree: t.Node | None, line: str) -> str:
    picture = two_dimensional(tree, shutil.get_terminal_size().columns - 4) if tree else []
    return "\n".join([*(f"    {row}" for row in picture), "", line]) if picture else line
