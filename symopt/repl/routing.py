"""Whether a line is for the REPL's own commands, or for Python."""

from __future__ import annotations

import ast
import builtins
import keyword
import re

from symopt.api.function import Function
from symopt.notation.functions import SPELLINGS
from symopt.repl import phrases
from symopt.repl.commands import DEFINITION
from symopt.repl.definitions import Names
from symopt.repl.phrases import Request

_ARITHMETIC = (
    *(ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Constant, ast.Load, ast.Tuple, ast.BoolOp, ast.And),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.Pow, ast.BitXor, ast.UAdd, ast.USub, ast.Or),
    *(ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.NotEq),
)
_OF_IPYTHON = re.compile(r"[%!?@#]|[\w.]+\?\??$|(?:exit|quit)$")
_ONLY_PYTHON = re.compile(r"""["#]|(?<![\w)'])'|[A-Za-z_]\.[A-Za-z_]{2}|[:\\(\[{,]$""")


def request_for(line: str, names: Names) -> Request | None:
    """None for Python, which keeps whatever uses its own names or its own syntax."""
    line = line.strip()
    first = re.split(r"\W", line)[0]
    is_pythons_call = line.startswith(f"{first}(") and _is_pythons(first, names)
    is_pythons_value = first in names and not callable(names[first])  # as `roots` is after roots = [1, 2]
    request = phrases.request_in(line)
    if request and is_pythons_value and not request.command.is_literal and _statements(line) is not None:
        return None
    if request and request.command is DEFINITION:
        return request if _defines(request.rest, names) else phrases.bare(request.rest)
    if request and not is_pythons_call and not (line.startswith(f"{first}(") and first in SPELLINGS):
        return request
    if not line or _OF_IPYTHON.match(line):
        return None
    if line.startswith(f"{first}'") and isinstance(names.get(first), Function):  # Python sees a string in f''(x)
        return phrases.bare(line)
    if (body := _statements(line)) is None:
        is_python = keyword.iskeyword(first) or is_pythons_call or _ONLY_PYTHON.search(line)
        return None if is_python else _as_maths(line)
    match body:
        case [ast.Expr(ast.Name(name))] if name in names or hasattr(builtins, name):
            return None
        case [ast.Expr(value)] if _is_maths(value, names):
            return phrases.bare(line)
        case [ast.Assign([ast.Name()], value)] if _is_maths(value, names) and _has_unknowns(value, names):
            return _as_maths(line)
    return None


def _statements(line: str) -> list[ast.stmt] | None:
    try:
        return ast.parse(line).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _defines(text: str, names: Names) -> bool:
    """`f(x) = 2x` does. `sin(x) = 1/2` and `f(2) = 4` are equations, and so is `f(x) = 0` once there is an f."""
    head, _, body = text.partition("=")
    name, _, arguments = (each.strip() for each in head.partition("("))
    if name in SPELLINGS or any(each.strip()[:1].isdigit() for each in arguments.split(",")):
        return False
    return not (isinstance(names.get(name), Function) and re.fullmatch(r"[-\d\s./]+", body))


def _as_maths(line: str) -> Request:
    """`y = 2x` defines y, unless y stands on both sides."""
    found = re.fullmatch(r"([A-Za-z])\s*=([^=]*)", line)
    if found and not re.search(rf"{found[1]}", re.sub("|".join(sorted(SPELLINGS, reverse=True)), "", found[2])):
        return Request(DEFINITION, line)
    return phrases.bare(line)


def _is_pythons(name: str, names: Names) -> bool:
    if name in names:
        return not isinstance(names[name], Function)
    return hasattr(builtins, name) and name not in SPELLINGS


def _has_unknowns(expression: ast.expr, names: Names) -> bool:
    used = (node.id for node in ast.walk(expression) if isinstance(node, ast.Name))
    return any(name not in names and name not in SPELLINGS for name in used)


def _is_maths(expression: ast.expr, names: Names) -> bool:
    """Python would round 1/3, and take 2^3 for 1. A number of Python's does not make a power Python."""
    nodes = list(ast.walk(expression))
    constants = (node.value for node in nodes if isinstance(node, ast.Constant))
    if not all(isinstance(node, _ARITHMETIC) for node in nodes) or any(type(c) not in (int, float) for c in constants):
        return False
    if isinstance(expression, ast.Tuple) and not any(isinstance(node, ast.Compare) for node in nodes):
        return False
    own = [node.id for node in nodes if isinstance(node, ast.Name) and _is_pythons(node.id, names)]
    has_power = any(isinstance(node, ast.BitXor) for node in nodes)
    return not own or (has_power and all(len(name) == 1 and type(names.get(name)) in (int, float) for name in own))
