"""What the REPL's definitions and commands do."""

from __future__ import annotations

import re
import shutil
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import sympy as sp

from symopt.api import methods
from symopt.api.function import Function
from symopt.api.results import Displayed, displayed
from symopt.asks.base import Ask, known_asks
from symopt.calculus.results import Formula, Optimum, Points
from symopt.course.sheets.sheet import validated
from symopt.course.storage import write_files
from symopt.evidence import InputError, Phrase, Result, Undecided, harmless, say
from symopt.grading.marking import Verdict, mark
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import Definition
from symopt.notation.printer import to_text
from symopt.notation.statement import Statement, read_as_author, read_statement
from symopt.notation.tree import Node
from symopt.reals.exact.polynomials import simplified
from symopt.render import document, formats, terminal
from symopt.repl import phrases
from symopt.repl.layout import two_dimensional

_SHEET_NAMES = {"from": "start", "with": "other", "over": "on"}
_WHOLE = ("order", "degree", "iterations")


def _with_conditions(function: Function, domain: list[Node], assumed: list[Node]) -> Function:
    if not domain and not assumed:
        return function
    statement = function.statement
    restricted = Function.of(
        replace(
            statement,
            domain=tuple(dict.fromkeys((*statement.domain, *domain))),
            assumptions=tuple(dict.fromkeys((*statement.assumptions, *assumed))),
        )
    )
    restricted.problem.check()
    return restricted


@dataclass
class Asked:
    function: Function
    question: Phrase
    result: Any
    ask: Ask | None  # None for a numerical run
    hints: int = 0


@dataclass
class Session:
    names: dict[str, Any]  # shared with Python
    history: list[Asked] = field(default_factory=list)
    current: Function | None = None
    saved: set[Path] = field(default_factory=set)

    def run(self, line: str) -> None:
        try:
            print(harmless(self.answer(line)))
        except InputError as error:
            print(harmless(f"Sorry: {error}"))
        except KeyboardInterrupt:
            print("Stopped. Your definitions are kept.")

    def answer(self, line: str) -> str:
        command = phrases.command_in(line)
        if command is None:
            return self._define(line) if phrases.is_definition(line) else self._evaluate(line)
        name, rest = command
        return self._ask(name, rest) if phrases.COMMANDS[name].ask else getattr(self, "_" + name)(rest)

    @property
    def _last(self) -> Asked:
        if not self.history:
            raise InputError("there is no result yet. Try: derivative (w-2)^2")
        return self.history[-1]

    def _known(self, text: str) -> dict[str, Statement]:
        """The defined functions, and those of their derivatives that the text uses."""
        own = {name: each for name, each in self.names.items() if isinstance(each, Function) and name.isalnum()}
        found = {name: each.statement for name, each in own.items()}
        for name, each in own.items():
            for primes in re.findall(f"{name}('+)", text):
                if isinstance(slope := each.derivative(len(primes)), Undecided):
                    raise InputError(f"{name}{primes}: {slope!r}")
                found[name + primes] = replace(each.statement, formula=slope.tree)
        return found

    def is_maths(self, line: str) -> bool:
        """Whether Python would get it wrong: it would round the 1/3 of c(1/3), and take 2^3 for 1."""
        words = set(re.findall(r"[A-Za-z_]\w*", line))
        functions = {word for word in words if isinstance(self.names.get(word), Function)}
        calls = any(re.search(rf"\b{name}'*\(", line) for name in functions)
        if not (calls or "^" in line) or re.search("[=<>#]", line) or (words - functions) & self.names.keys():
            return False
        try:
            definitions = tuple(Definition(name, e.variables, e.formula) for name, e in self._known(line).items())
            return not isinstance(read_statement(line, definitions=definitions).formula, t.Joined | t.Group)
        except InputError:
            return calls and "'(" in line

    def _evaluate(self, line: str) -> str:
        function = self._new(line)
        if t.names(function.statement.formula):
            value = as_tree(simplified(function.expr))
        elif function.problem.contains(origin := (sp.S.Zero,) * len(function.variables)):
            value = as_tree(function(*origin))
        else:
            raise InputError("that point is outside the function's domain")
        return self._shown(value, to_text(value))

    def _new(self, text: str) -> Function:
        """It keeps the domains and assumptions of the functions that it is built from."""
        own = self._known(text)
        function = Function(
            text, definitions=tuple(Definition(name, e.variables, e.formula) for name, e in own.items())
        )
        # A second reading, with a marker for each body, shows which functions it uses and at what arguments.
        marked = tuple(
            Definition(name, each.variables, t.Call("max", (t.Word(name), *map(t.Name, each.variables))))
            for name, each in own.items()
        )
        domain, assumed = list[Node](), list[Node]()
        for node in t.walk(read_statement(text, definitions=marked).formula):
            match node:
                case t.Call("max", (t.Word(name), *arguments)) if name in own:
                    given = dict(zip(own[name].variables, arguments, strict=True))
                    domain += [t.substitute(each, given) for each in own[name].domain]
                    assumed += own[name].assumptions
        return _with_conditions(function, domain, assumed)

    def _restricted(self, function: Function, options: dict[str, str]) -> Function:
        domain, assumed = (
            [read_as_author(options.pop(word), function.subject.words)] if word in options else []
            for word in phrases.ON
        )
        if domain and not t.names(domain[0]) and isinstance(domain[0], t.Group | t.Joined):  # on [0, 2]
            domain = [t.Relation((t.Name(x), domain[0]), ("in",)) for x in function.statement.variables]
        return _with_conditions(function, domain, assumed)

    def _define(self, line: str) -> str:
        text, options = phrases.split_options("a definition", line)
        self.current = self.names[line.partition("(")[0].strip()] = self._restricted(self._new(text), options)
        return self._shown(self.current.statement.formula, repr(self.current))

    def _subject(self, text: str, options: dict[str, str]) -> Function:
        function = self.names.get(text) if text else self.current
        if not isinstance(function, Function):
            if not text or (text.isalpha() and text not in "wxyzt"):
                raise InputError(
                    f"{text or 'a function'} is not defined yet. Define it as in {text or 'c'}(w) = (w-2)^2"
                )
            function = self._new(text)
        self.current = function
        return self._restricted(function, options)

    def _ask(self, name: str, rest: str) -> str:
        subject, options = phrases.split_options(name, rest)
        function, kind = self._subject(subject, options), phrases.COMMANDS[name].ask
        if kind in ("gradient-descent", "newton") and "iterations" not in options:
            start, step = options.get("from", "0"), options.get("step")
            given = function.subject.point(step, "step", spread=True) if step else ()
            sizes = [float(c) for c in given] if given and all(c.is_number for c in given) else step
            run = (
                methods.newton(function, start)
                if kind == "newton"
                else methods.gradient_descent(function, start, sizes)
            )
            return self._keep(
                Asked(
                    function,
                    say(
                        "Run #1 from #2.",
                        run.method.replace("G", "g"),
                        function.subject.point(start, "from", spread=True),
                    ),
                    run,
                    None,
                )
            )
        table = {
            _SHEET_NAMES.get(word, word): int(value) if word in _WHOLE and value.isdecimal() else value
            for word, value in options.items()
        }
        if kind == "derivative" and not table and len(function.variables) > 1:
            kind = "gradient"
        try:
            ask = validated(known_asks()[kind], {"ask": kind, **table})
        except InputError as error:
            raise InputError(
                f"{str(error).replace('start', 'from')}. For example: {phrases.COMMANDS[name].example}"
            ) from None
        return self._keep(
            Asked(function, ask.question(function.subject), displayed(ask.result(function.subject), Displayed), ask)
        )

    def _keep(self, asked: Asked) -> str:
        self.history.append(asked)
        result = self.names["last"] = asked.result
        is_one_point = (
            isinstance(result, Points)
            and len(result.points) == 1
            and not result.families
            and not isinstance(result, Optimum)
        )
        return self._shown(
            result.tree if isinstance(result, Formula) else as_tree(result.points[0]) if is_one_point else None,
            repr(result),
        )

    def _shown(self, tree: Any, line: str) -> str:
        picture = two_dimensional(tree, shutil.get_terminal_size().columns - 4) if tree else []
        return "\n".join([*("    " + row for row in picture), *[""] * bool(picture), line])

    def _check(self, text: str) -> str:
        last = self._last
        if last.ask is None or isinstance(last.result, Undecided):
            raise InputError(
                "the last result has no exact key to check against"
                + ": add iterations 2, for example" * (last.ask is None)
            )
        found = mark(text, last.ask.key(last.function.subject, last.result))
        why = f" {found.explanation}" if found.verdict in (Verdict.INCORRECT, Verdict.REVIEW) else ""
        feedback = "Undecided." if found.verdict is Verdict.REVIEW else found.feedback
        return f"Read as {found.read_as}\n" * bool(found.read_as) + feedback + why

    def _steps(self, detail: str) -> str:
        passages = [document.passage(step) for step in dict.fromkeys(self._last.result.steps)]
        return "\n".join(
            terminal.passages(replace(each, details=()) if detail == "brief" else each for each in passages)
        )

    def _hint(self, _: str) -> str:
        last = self._last
        last.hints += 1
        return (
            "\n".join(terminal.passages(map(document.passage, last.result.steps[last.hints - 1 : last.hints])))
            or "That was the last step."
        )

    def _latex(self, name: str) -> str:
        return self._subject(name, {}).latex() if name else self._last.result.latex()

    def _plot(self, rest: str) -> str:
        subject, options = phrases.split_options("plot", rest)
        picture = (self._subject(subject, options) if subject or not self.history else self._last.result).plot()
        free = (path for n in range(1, 10_000) if not (path := Path(f"plot-{n}.png")).exists())
        path = self._writable(options["to"]) if "to" in options else next(free)
        if path.suffix not in (".png", ".pdf", ".svg"):
            raise InputError("the name of a picture must end in .png, .pdf or .svg")
        write_files({path: picture.content(path.suffix[1:])})
        return f"Wrote {path}"

    def _writable(self, name: str) -> Path:
        path = Path(name.removesuffix("!").strip().strip("'\"")).expanduser()
        if path.exists() and path not in self.saved and not name.endswith("!"):
            raise InputError(f"{path} exists already. Choose another name, or put ! after the name to replace it")
        self.saved.add(path)
        return path

    def _save(self, name: str) -> str:
        formats.check_format(Path((name or "notes.tex").removesuffix("!").strip().strip("'\"")))
        parts: dict[str, tuple[Function, list[document.Part]]] = {}
        for asked in self.history or [self._last]:
            result: Result = asked.result
            part = document.Part(
                "",
                document.text_of(asked.question),
                None,
                tuple(map(document.passage, result.steps)),
                document.text_of(result.answer),
            )
            parts.setdefault(repr(asked.function), (asked.function, []))[1].append(part)
        exercises = tuple(
            document.Exercise(
                function.statement.name,
                tuple(map(document.passage, function.subject.steps())),
                document.referring_back(own),
            )
            for function, own in parts.values()
        )
        write_files(formats.files(document.Document("Notes", exercises), path := self._writable(name or "notes.tex")))
        return f"Wrote {path}"

    def _help(self, name: str) -> str:
        return phrases.help_text(name)
