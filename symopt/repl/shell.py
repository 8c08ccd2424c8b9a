"""The REPL on IPython: our commands are recognised before Python sees a line."""

from __future__ import annotations

import codeop
import difflib
import sys
from functools import partial
from typing import Any

from traitlets.config import Config

import symopt
from symopt.evidence import InputError, harmless
from symopt.repl import phrases
from symopt.repl.commands import spellings
from symopt.repl.routing import request_for
from symopt.repl.session import STOPPED, Session

BANNER = "symopt. Define a function, as in c(w) = (w-2)^2 + (w-3)^2, then try: minimize c. Type help for more."


def _as_python(session: Session, lines: list[str]) -> list[str]:
    """A command is passed on as a string, so the maths in it is never run as Python."""
    filled = [line for line in lines if line.strip()]
    if not all(request_for(line, session.names) for line in filled):
        return lines
    return [f"_symopt.run({line.strip()!r})\n" for line in filled] or lines


def _prepare(shell: Any) -> None:
    session = Session(shell.user_ns)
    shell.user_ns.update({name: getattr(symopt, name) for name in symopt.__all__}, symopt=symopt, _symopt=session)
    shell.input_transformer_manager.cleanup_transforms.append(partial(_as_python, session))
    shell.showsyntaxerror = lambda *_, **__: _explain_slip(sys.exc_info()[1])
    shell.set_custom_exc(
        (InputError, KeyboardInterrupt, NameError), lambda _, __, error, *___, **____: _explain_slip(error)
    )


def _explain_slip(error: BaseException | None) -> None:
    if isinstance(error, KeyboardInterrupt):
        print(STOPPED)
        return
    words = (getattr(error, "text", None) or getattr(error, "name", None) or "").split()
    cure = "" if isinstance(error, InputError) else " Type help for the commands."
    if words and (close := difflib.get_close_matches(words[0], spellings(), 1)):
        cure = f" Did you mean {close[0]}?"
    problem = f"that is neither a command nor Python ({error.msg})" if isinstance(error, SyntaxError) else str(error)
    print(harmless(f"Sorry: {problem}.{cure}"))


def _completions(text: str) -> list[str]:
    return [word for word in sorted(phrases.known_words()) if text and word.startswith(text)]


def _read_piped(shell: Any) -> None:
    """A Python block runs when a line that is not part of it arrives."""
    block: list[str] = []

    def is_open() -> bool:
        try:
            return codeop.compile_command("".join(block), symbol="exec") is None
        except (SyntaxError, ValueError):
            return False

    for line in sys.stdin:
        continues = line[:1].isspace() or line.startswith(("else", "elif", "except", "finally"))
        if block and not continues and not is_open():
            shell.run_cell("".join(block))
            block = []
        if not block and line.strip() in ("exit", "quit"):
            return
        if not block and request_for(line, shell.user_ns):
            shell.run_cell(line)
        elif block or line.strip():
            block.append(line)
    shell.run_cell("".join(block))


def run() -> None:
    config = Config()
    config.InteractiveShell.xmode = "Minimal"
    config.InteractiveShell.automagic = False
    if not sys.stdin.isatty():
        from IPython.core.interactiveshell import InteractiveShell

        config.HistoryManager.enabled = False
        config.InteractiveShell.colors = "nocolor"
        shell = InteractiveShell.instance(config=config)
        shell.displayhook.write_output_prompt = lambda: None
        _prepare(shell)
        _read_piped(shell)
        return
    from IPython.terminal.ipapp import TerminalIPythonApp

    config.TerminalInteractiveShell.confirm_exit = False
    config.TerminalIPythonApp.display_banner = False
    config.Completer.use_jedi = False
    application = TerminalIPythonApp.instance(config=config)
    application.initialize([])
    _prepare(application.shell)
    application.shell.Completer.custom_matchers.append(_completions)
    print(BANNER)
    application.start()
