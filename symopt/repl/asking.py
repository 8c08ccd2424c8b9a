"""An ask from the options of a command, and help that is made from the asks."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from symopt.api.function import Function
from symopt.asks.base import Ask, ask_class, known_asks
from symopt.asks.checking import validated
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.subjects import Subject
from symopt.evidence import InputError
from symopt.notation.prose import plain
from symopt.repl.commands import CONDITIONS, DEFINITION, SYNONYMS, Command, commands, own_options
from symopt.repl.phrases import named_values, request_in, split_list

_SAMPLE_FUNCTIONS = ("c(x) = x^2", "c(x, y) = x^2 + y^2")
_SAMPLE_VALUES = ("2", "[0, 1]", "(1, 2)", "x = 1")
_FLAGS = {"": True, "true": True, "yes": True, "false": False, "no": False}


def ask_for(
    name: str, options: Mapping[str, str], variables: tuple[str, ...], about: type[Subject] = ScalarFunction
) -> Ask:
    """The part that a sheet would have for this command. The conditions belong to the function."""
    kind, table = ask_class(name, about), dict[str, object](ask=name)
    for option, field in own_options(kind).items():
        if option in options:
            adapter: TypeAdapter[object] = TypeAdapter(kind.model_fields[field].rebuild_annotation())
            fitting = (each for each in _readings(options[option], variables) if _fits(adapter, each))
            if (value := next(fitting, options[option])) == "":
                raise InputError(f"'{option}' needs a value after it")
            table[option] = value
    return validated(kind, table)


def _fits(adapter: TypeAdapter[object], value: object) -> bool:
    try:
        adapter.validate_python(value, strict=not isinstance(value, dict | str))
    except ValidationError:
        return False
    return True


def _readings(text: str, variables: tuple[str, ...]) -> Iterator[object]:
    """What a sheet might hold for this text."""
    if named := named_values(text):
        yield named
        if named.keys() == set(variables):
            yield [named[x] for x in variables]
    if text.lower() in _FLAGS:
        yield _FLAGS[text.lower()]
    if re.fullmatch("[0-9]{1,9}", text):
        yield int(text)
    yield text
    yield split_list(text[1:-1] if text.startswith(("[", "(")) else text)


def _sample_options(name: str) -> Iterator[dict[str, str]]:
    """Those that the ask requires, and then with one more, as it may need one of several."""
    kind = known_asks()[name]
    options = own_options(kind)
    required = [option for option, field in options.items() if kind.model_fields[field].is_required()]
    for chosen in (required, *([*required, extra] for extra in options if extra not in required)):
        for values in itertools.product(_SAMPLE_VALUES, repeat=len(chosen)):
            yield dict(zip(chosen, values, strict=True))


def described(command: Command) -> tuple[str, str]:
    """An example, and what it means. For an ask, that is the question which the ask puts."""
    if command.example:
        return command.example, command.meaning
    for subject in (Function(text).subject for text in _SAMPLE_FUNCTIONS):
        for options in _sample_options(command.name):
            with suppress(InputError):
                question = ask_for(command.name, options, subject.variables).question(subject)
                return " ".join([command.name, "c", *itertools.chain(*options.items())]), plain(question)
    return f"{command.name} c", ""


def help_text(topic: str = "") -> str:
    if topic and (request := request_in(topic)):
        return _help_on(commands().get(topic, request.command))
    table = "\n".join(map(_row, (DEFINITION, *commands().values())))
    return (
        f"{table}\n\nPlain English works too: find the minimum of x + 1/x for x > 0.\n"
        "Anything else is Python: c is a symopt.Function, and last is the last result. Ctrl-D leaves."
    )


def _row(command: Command) -> str:
    example, meaning = described(command)
    synonym = f" Also: {SYNONYMS[command.name][0]}." if command.name in SYNONYMS else ""
    return f"{example:35} {meaning}{synonym}"


def _help_on(command: Command) -> str:
    lines = ["    ".join(described(command))]
    if own := [option for option in command.options if option not in CONDITIONS]:
        lines.append(f"Options: {', '.join(own)}")
    if set(CONDITIONS) <= set(command.options):
        lines.append("Conditions: where x > 0, subject to x + y = 1, assuming k > 0")
    if command.name in SYNONYMS:
        lines.append(f"Also: {', '.join(SYNONYMS[command.name])}")
    return "\n".join(lines)
