"""A sheet as text: its table, the line of each value, and what to say of a text that is not TOML."""

from __future__ import annotations

import re
import tomllib
from bisect import bisect_left
from contextlib import suppress
from functools import lru_cache
from typing import Any

from symopt.asks.checking import character_name
from symopt.evidence import InputError

DEEPEST = 6  # brackets that are open at the end of a line
_POSITION = re.compile(r"(.*) \(at (?:line (\d+), column (\d+)|end of document)\)", re.DOTALL)
_CURLY = "“”„‘’‚«»"
_CURES = (  # by how tomllib's message starts
    ("Unescaped|Invalid hex|Escaped", "In double quotes, \\ starts an escape. Use single quotes, as in '\\sin x'"),
    ("Cannot overwrite", "This key is given twice. Keep one, or start a new exercise with [[exercise]]"),
    ("Cannot (declare|mutate|redefine)", "Start each exercise with [[exercise]], and give its parts in one way only"),
    ("Duplicate", "Keep one"),
    ("Expected '='", "Write key = value, or start a comment with #"),
    ("Expected ']", "Write a heading as [[exercise]]"),
    (
        "Illegal character '.n|Found invalid character '.n|Unterminated|Expected \"'",
        "Close the quotes. A text of several lines goes between ''' and '''",
    ),
    ("Unclosed array", "Put commas between the items of the list, and close it with ]"),
    (
        "Unclosed inline|Invalid initial",
        "Keep { ... } on one line, with commas between its options and none after the last",
    ),
    ("Expected newline", "Put the whole value in quotes; in double quotes if it holds a ' as f'(x) does"),
    ("Invalid value", "Put words and formulas in quotes, as in 'x^2'; true and false are in small letters"),
    ("", "Write key = value, or start a comment with #"),
)


def with_plain_ends(text: str) -> str:
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def table_of(text: str) -> dict[str, Any]:
    """An error has its `line`, which its message leaves out."""
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise InputError("its brackets are nested too deeply: take some out") from None
    except tomllib.TOMLDecodeError as error:
        found = _POSITION.fullmatch(str(error))  # before Python 3.14, only the message has the position
        assert found
    lines, cause = text.split("\n"), found[1]
    line = int(found[2] or len(lines))
    culprit = lines[line - 1][int(found[3]) - 1 :] if found[3] else ""
    if not culprit and not found[2] or re.match(r"\[\[|[\w-]+ *=", lines[line - 1]):
        begins = _start_of_statement(lines, line)
        if begins < line and not _stray(lines[line - 1], culprit):
            line, cause = begins, "Unclosed array" if cause == "Invalid value" else cause
    cure = next(cure for start, cure in _CURES if re.match(start, cause))
    mistake = InputError(_stray(lines[line - 1], culprit, cause) or f"{cause}. {cure}")
    mistake.line = line
    raise mistake


def _stray(line: str, culprit: str, cause: str = "") -> str | None:
    """What a word processor, a web page or a chat leaves in a text that is pasted."""
    if line.lstrip().startswith(("```", "~~~")):
        return "this line is a code fence, and no part of the sheet. Delete it, and the other one of the pair"
    is_unclosed = cause and not culprit or cause.startswith(("Found invalid character '\\n", "Illegal character '\\n"))
    if curly := next((c for c in (line if is_unclosed else culprit[:1]) if c in _CURLY), None):
        return f"{curly} is a curly quote. Use straight quotes, ' or \", not curly ones"
    if not culprit or culprit[0] == "\t" or (culprit[0].isascii() and culprit[0].isprintable()):
        return None
    column, character = len(line) - len(culprit) + 1, culprit[0]
    name = "byte-order mark (U+FEFF)" if character == "\ufeff" else character_name(character)
    if character.isprintable():
        return f"{character} in column {column} is a {name}. Type the plain character, or put the value in quotes"
    cure = "Type an ordinary space in its place" if character.isspace() else "Delete it, or type the line again"
    return f"column {column} holds an invisible {name}. {cure}"


def look_alike(message: str) -> str:
    """What to add to a message that quotes one character, which may look like another or like nothing."""
    quoted = re.search(r"'([^\x00-\x7f]|\\u[0-9a-f]{4})'", message)
    if not quoted:
        return ""
    character = quoted[1] if len(quoted[1]) == 1 else chr(int(quoted[1][2:], 16))
    return f". It is the {character_name(character)}: delete it, and type that part again"


def _start_of_statement(lines: list[str], line: int) -> int:
    """A bracket or a quote that is left open is noticed only later."""
    for count in range(line - 1, 0, -1):
        with suppress(tomllib.TOMLDecodeError):
            tomllib.loads("\n".join(lines[:count]))
            return count + 1
    return 1


@lru_cache(maxsize=256)
def line_of(text: str, keys: tuple[str | int, ...]) -> int | None:
    """Where a value starts. Keys that lead nowhere are passed over.

    Neither tomllib nor tomlkit keeps positions, so this finds the fewest lines that hold the value.
    """
    lines, value, path = text.split("\n"), tomllib.loads(text), list[str | int]()
    for key in keys:
        if _holds(value, [key]):
            value, path = value[key], [*path, key]  # type: ignore[index]

    def is_within(count: int) -> bool:
        start = "\n".join(lines[:count]) + "\n"
        return any(_holds(_closed(start + quotes), path) for quotes in ("", "'''", '"""'))

    return bisect_left(range(len(lines)), True, key=is_within) if path else None


def _holds(value: Any, path: list[str | int]) -> bool:
    for key in path:
        if key not in (range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()):
            return False
        value = value[key]
    return True


def _closed(start: str, depth: int = DEEPEST) -> dict[str, Any] | None:
    """The table of a text's first lines, with the brackets that they leave open closed."""
    try:
        return tomllib.loads(start)
    except tomllib.TOMLDecodeError as error:
        if not depth or not re.match(r"(Unclosed|Invalid value).*end of document", str(error)):
            return None
    return _closed(start + "]", depth - 1) or _closed(start + "}", depth - 1)
