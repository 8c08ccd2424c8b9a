"""A sheet that is made from one formula."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field
from typing import Any

from symopt.course.sheets.sheet import Sheet, from_table
from symopt.evidence import InputError
from symopt.notation.statement import read_statement


@dataclass(frozen=True)
class Posing:
    """What is asked of the formula, and on which conditions."""

    asks: list[str] = field(default_factory=list)
    domain: list[str] = field(default_factory=list)
    assume: list[str] = field(default_factory=list)
    variables: list[str] | None = None


def sheet_for(formula: str, posing: Posing) -> Sheet:
    statement = read_statement(formula, posing.variables, posing.domain, posing.assume)
    usual = ["derivative" if len(statement.variables) == 1 else "gradient", "classify", "argmin", "argmax", "convexity"]
    if statement.is_equation:
        usual = ["implicit-derivative"]
    exercise = {
        "id": "formula",
        "function": formula,
        "variables": posing.variables,
        "domain": posing.domain,
        "assume": posing.assume,
        "parts": list(map(_part, posing.asks or usual)),
    }
    return from_table({"exercise": [exercise]})


def _part(ask: str) -> dict[str, Any]:
    name, _, options = ask.strip().partition(" ")
    try:
        return {"ask": name, **tomllib.loads(f"part = {{ {options} }}")["part"]}
    except tomllib.TOMLDecodeError:
        raise InputError(
            f"--ask {ask!r}: write its options as in a sheet, such as 'taylor about=0, degree=2'"
        ) from None
