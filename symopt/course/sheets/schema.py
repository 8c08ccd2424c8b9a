"""A JSON Schema of sheets, made from the models, with which editors complete and check them."""

from __future__ import annotations

import json
from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from symopt.asks.base import Ask, Options, known_asks
from symopt.asks.examples.conditions import OF_A_CONDITION, may_be_a_condition
from symopt.asks.matrices.subject import MatrixFunction
from symopt.course.sheets.descriptions import ASKS, KEYS
from symopt.course.sheets.sheet import ExerciseForm, SheetForm

Schema = dict[str, Any]
DRAFT = "http://json-schema.org/draft-07/schema#"  # the one that all TOML editors know


class _ForToml(GenerateJsonSchema):
    def nullable_schema(self, schema: Any) -> Schema:
        """TOML has no null."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> Schema:
        found = super().default_schema(schema)
        return {key: value for key, value in found.items() if key != "default" or value not in (None, [], {}, "")}

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_text() -> str:
    return json.dumps(sheet_schema(), indent=1) + "\n"


def sheet_schema() -> Schema:
    shared: Schema = {}
    sheet, exercise = _table(SheetForm, shared), _table(ExerciseForm, shared)
    common = _table(Ask, shared)["properties"]
    asks = {name: _ask(name, common, shared) for name in sorted(known_asks())}
    sheet["properties"]["exercise"]["items"] = _link("exercise")
    exercise["properties"]["parts"]["items"] = {
        "if": {"type": "string"},
        "then": _names([name for name in asks if asks[name]["required"] == ["ask"]]),
        "else": _link("part"),
    }
    asks["example"]["properties"]["such-that"]["items"] = _link("condition")
    conditions = {name: _condition(asks[name]) for name, kind in known_asks().items() if may_be_a_condition(kind)}
    answer = {"is": {"type": ["string", "number", "array"], "description": KEYS["is"]}}
    condition = _by_ask(dict(sorted(conditions.items())), {name: common[name] for name in OF_A_CONDITION} | answer)
    own = {"exercise": exercise, "part": _by_ask(asks, common), "condition": condition}
    return {"$schema": DRAFT, "title": "A symopt sheet", **sheet, "definitions": own | shared}


def _link(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _table(model: type[Options], shared: Schema) -> Schema:
    found = model.model_json_schema(ref_template="#/definitions/{model}", schema_generator=_ForToml)
    shared |= found.get("$defs", {})
    options = found["properties"]
    if "id" in options:  # a number will do, and editors take \w for ASCII alone
        options["id"] = {"type": ["string", "integer"], "pattern": r"^[^\s.,:/]+$"}
    for name in options.keys() & KEYS:
        options[name]["description"] = KEYS[name]
    return {"type": "object", "properties": options, "required": found["required"], "additionalProperties": False}


def _ask(name: str, common: Schema, shared: Schema) -> Schema:
    """It may have other options for a function in letters."""
    found = _table(known_asks()[name], shared)
    other = _table(known_asks(MatrixFunction).get(name, known_asks()[name]), shared)
    options = other["properties"] | found["properties"]
    for option, own in other["properties"].items():
        if own != options[option]:
            options[option] = {"anyOf": [options[option], own]}
    options = {option: True if own == common.get(option) else own for option, own in options.items()}
    required = [each for each in found["required"] if each in other["required"]]
    return found | {"properties": options, "required": required}


def _condition(ask: Schema) -> Schema:
    """It is not a part, so it has no marks or the like."""
    own = {name: each for name, each in ask["properties"].items() if each is not True or name in OF_A_CONDITION}
    return ask | {"properties": own | {"is": True}, "required": [*ask["required"], "is"]}


def _names(names: list[str]) -> Schema:
    return {"anyOf": [{"const": name, "description": ASKS.get(name, name)} for name in names]}


def _by_ask(asks: Schema, common: Schema) -> Schema:
    cases = [
        {"if": {"properties": {"ask": {"const": name}}, "required": ["ask"]}, "then": own} for name, own in asks.items()
    ]
    return {"type": "object", "properties": common | {"ask": _names(list(asks))}, "required": ["ask"], "allOf": cases}
