"""The starter sheet, and the schema with which editors check sheets."""

import json
import tomllib
from pathlib import Path

import pytest
from conftest import ROOT
from jsonschema import Draft7Validator

from symopt.asks.base import known_asks
from symopt.course.sheets.descriptions import ASKS
from symopt.course.sheets.schema import sheet_schema


@pytest.fixture(scope="module")
def editor():
    Draft7Validator.check_schema(schema := sheet_schema())
    return Draft7Validator(schema)


def test_the_shipped_copy_is_current(cli):
    assert json.loads((ROOT / "sheet.schema.json").read_text("utf-8")) == cli("schema").json, "run make schema"


def test_every_ask_is_described():
    assert set(known_asks()) == set(ASKS)


def test_every_sheet_passes(editor):
    for path in ROOT.glob("exercises/**/*.toml"):
        editor.validate(tomllib.loads(path.read_text("utf-8")))


@pytest.mark.parametrize(
    "part",
    [
        "derivativ",
        "taylor",
        {"ask": "derivative", "degree": 2},
        {"ask": "taylor", "about": 0, "degree": "two"},
        {"ask": "limit", "at": 0, "side": "up"},
        {"ask": "min", "marks": -1},
        {"ask": "example", "key": "x", "such-that": [{"ask": "min"}]},
        {"ask": "example", "key": "x", "such-that": [{"ask": "sketch", "is": 1}]},
    ],
)
def test_a_bad_part_fails(editor, part):
    assert editor.is_valid({"exercise": [{"function": "x", "parts": ["min"]}]})
    assert not editor.is_valid({"exercise": [{"function": "x", "parts": [part]}]})


def test_the_starter_validates_and_names_a_schema_beside_it(cli):
    assert cli("new", "week/one").code == 0 and cli("validate", "week/one.toml", "--workers", 1).code == 0
    text = Path("week/one.toml").read_text("utf-8")
    schema = Path("week", text.splitlines()[0].removeprefix("#:schema ")).read_text("utf-8")
    Draft7Validator(json.loads(schema)).validate(tomllib.loads(text))


def test_new_replaces_nothing(cli):
    for name in ("sheet.toml", "sheet.schema.json"):
        Path(name).write_text("mine")
    assert cli("new").code == 2 and cli("new", "other.toml").code == 0
    assert Path("sheet.toml").read_text() == Path("sheet.schema.json").read_text() == "mine"
