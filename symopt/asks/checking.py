"""From a table of options to its model, or to one message with the cause and the cure."""

from __future__ import annotations

import difflib
import json
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from symopt.asks.base import Ask, Options, known_asks, known_mistakes
from symopt.evidence import InputError

Model = TypeVar("Model", bound=Options)
_WANTED = {
    "string": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "list": "a list in [ ]",
    "dict": "a table in { }",
    "model": "a table in { }",
}


def character_name(character: str) -> str:
    return f"{unicodedata.name(character, 'control character').lower()} (U+{ord(character):04X})"


def choose_from(word: object, known: Iterable[str]) -> str:
    known = list(known)
    if close := difflib.get_close_matches(str(word), known, 1):
        odd = next((c for c in str(word) if not c.isascii() and c not in close[0]), None)
        return f"did you mean {close[0]!r}?" + (f" Type it again: it holds a {character_name(odd)}" if odd else "")
    return f"use one of {', '.join([*known[:30], '...'] if known[30:] else known)}"


def named_ask(options: Mapping[str, Any]) -> type[Ask]:
    if (kind := known_asks().get(str(options.get("ask")))) is None:
        problem = f"{options['ask']!r} is not a known ask" if "ask" in options else "ask is missing"
        raise InputError(f"{problem}: {choose_from(options.get('ask', ''), sorted(known_asks()))}").at("ask")
    return kind


def validated(model: type[Model], table: dict[str, Any]) -> Model:
    try:
        found = model.model_validate(table)
    except ValidationError as error:
        problems = error.errors()
        first = next((each for each in problems if each["type"] == "extra_forbidden"), problems[0])
        raise InputError(_explained(first, problems, model, table)).at(*first["loc"]) from None
    for code in sorted(set(getattr(found, "credit", ())) - set(known_mistakes())):
        cure = choose_from(code, known_mistakes())
        raise InputError(f"credit: {code!r} is not the code of a mistake: {cure}").at("credit", code)
    return found


def _explained(problem: Any, problems: list[Any], model: type[Options], table: dict[str, Any]) -> str:
    path = [str(key) for key in problem["loc"] if not isinstance(key, int)]
    said = problem["msg"].removeprefix("Value error, ")
    if not path:
        return str(said)
    name = path[0]
    if problem["type"] == "extra_forbidden" and len(path) == 1:
        options = [info.alias or each for each, info in model.model_fields.items()]
        return f"{name!r} is not an option here: {choose_from(name, options)}"
    if problem["type"] == "extra_forbidden":
        return f"{name}: {path[-1]!r} is not an option here: check its spelling, or take it out"
    if problem["type"] == "missing":
        return f"{'.'.join(path)} is missing: add it"
    cure = "use only letters, digits, _ and -" if problem["type"] == "string_pattern_mismatch" else said.lower()
    rivals = (each["type"] for each in problems if each["loc"][0] == name and each["input"] == problem["input"])
    types = [kind.partition("_")[0] for kind in rivals if kind.endswith(("_type", "_parsing"))]
    if problem["type"].endswith(("_type", "_parsing")) and set(types) <= _WANTED.keys():
        wanted = dict.fromkeys(_WANTED[each] for each in types if each != "int" or "float" not in types)
        cure = f"write {' or '.join(wanted)}"
        if problem["input"] != table.get(name):
            cure += f" in place of {_shown(problem['input'])}"
    return f"{name} = {_shown(table.get(name))} is not allowed: {cure}"


def _shown(value: object) -> str:
    return json.dumps(value, default=str, ensure_ascii=False)[:60]
