"""A sheet of exercises: its TOML form, and the checks that it passes before any work starts."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, StrictInt

from symopt.arrays.data import number_tree, split_data, with_sizes
from symopt.asks.base import Ask, FigureForm, Identifier, Maths, Options, Share, ask_class
from symopt.asks.checking import choose_from, named_ask, validated
from symopt.asks.hiding import veiled
from symopt.asks.matrices.subject import MatrixFunction
from symopt.asks.scalar.subject import ScalarFunction
from symopt.asks.subjects import Subject
from symopt.asks.traps import trap_values
from symopt.caching import cached_property
from symopt.course.sheets import figures
from symopt.course.sheets.images import Images, beside, check_name
from symopt.course.sheets.toml_text import line_of, look_alike, table_of, with_plain_ends
from symopt.course.sheets.variants import Variant, all_variants, shown_variant
from symopt.evidence import InputError, Unsettled
from symopt.grading.inputs import Input
from symopt.grading.units import authors_units
from symopt.notation import tree as t
from symopt.notation.names import canonical
from symopt.notation.prose import plain
from symopt.notation.statement import is_in_letters, read_statement
from symopt.render.images import checked
from symopt.tables import read_text

SHEET_VERSION = 1
# These may change after the papers are out, and the question is still the same.
WORDING_AND_MARKING = {"text", "figure", "rubric", "marks", "credit", "solution", "traps", "also"}


class ExerciseForm(Options):
    id: Identifier | None = None
    function: Maths | None = None
    variables: list[str] | None = None
    domain: str | list[str] = []
    assume: str | list[str] = []
    text: str | None = None
    hide: bool = False
    solution: str | None = None
    figure: FigureForm | None = None
    data: dict[str, Any] = {}
    shapes: dict[str, list[StrictInt | str]] = {}
    let: dict[str, Maths] = {}
    random: dict[str, str | list[Maths]] = {}
    require: str | list[str] = []
    parts: list[str | dict[str, Any]] = Field(min_length=1)


class SheetForm(Options):
    version: StrictInt = SHEET_VERSION
    title: str = ""
    invalid: Literal["review", "zero"] = "review"
    follow_through: Share = 1
    credit: dict[str, Share] = {}
    seconds: float = Field(default=60, gt=0)  # for one part
    megabytes: int = Field(default=2000, ge=100)  # for one worker
    exercise: list[dict[str, Any]] = Field(min_length=1)


def as_list(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else given


@dataclass(frozen=True)
class Exercise:
    """It equals any other with the same source, so what is kept for it holds whichever sheet it comes from."""

    id: str
    source: str  # its table, as JSON
    form: ExerciseForm = field(compare=False)
    parts: dict[str, Ask] = field(compare=False)  # by their full ids

    def __reduce__(self) -> tuple[object, ...]:
        """A worker is sent only the text."""
        return _exercise, (self.source, self.id)

    @property
    def graded(self) -> list[str]:
        return [part for part, ask in self.parts.items() if ask.is_graded]

    @cached_property
    def figures(self) -> dict[str, FigureForm]:
        """By the id of the exercise itself, or of a part."""
        found = {self.id: self.form.figure} | {part: ask.figure for part, ask in self.parts.items()}
        return {place: figure for place, figure in found.items() if figure}

    @cached_property
    def variants(self) -> list[Variant]:
        return all_variants(self.form.random, as_list(self.form.require), as_list(self.form.assume))

    def subject(self, variant: Variant) -> Subject:
        return _subject(self, variant)

    def remarks(self) -> list[str]:
        return list(self.subject(self.variants[0]).remarks(str(self.form.function)))

    def fingerprint(self, part: str | None = None) -> str:
        """Of the mathematics as it is spelt. It seeds the draws, and stored files hold it, so keep it stable."""
        drawing = () if part else ("random", "require")
        form = self.form.model_dump(
            include={"function", "variables", "domain", "assume", "data", "shapes", "let", *drawing}
        )
        options = self.parts[part].model_dump(exclude=WORDING_AND_MARKING, exclude_defaults=True) if part else None
        given = {name: value for name, value in form.items() if value}
        text = json.dumps([given, options], sort_keys=True, default=str)
        return hashlib.sha256(text.replace(" ", "").encode()).hexdigest()[:16]


@lru_cache(maxsize=512)
def _subject(exercise: Exercise, variant: Variant) -> Subject:
    form, drawn = exercise.form, {name: number_tree(text) for name, text in variant}
    numbers, arrays = split_data(with_sizes(form.data, form.shapes))
    if clash := drawn.keys() & {*numbers, *arrays}:
        raise InputError(f"{min(clash)} is in both random and data: keep one")
    function = t.ZERO if form.function is None else str(form.function)
    statement = read_statement(
        function,
        form.variables,
        as_list(form.domain),
        as_list(form.assume),
        numbers | drawn,
        arrays,
        shapes=form.shapes,
        let=form.let,
    )
    if form.function is None:
        return Subject(statement)
    subject = MatrixFunction.of(statement) if statement.in_letters else ScalarFunction.of(statement)
    return replace(subject, is_hidden=True) if form.hide else subject


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    form: SheetForm
    exercises: tuple[Exercise, ...]
    images: Mapping[str, bytes] = field(default_factory=dict, repr=False)  # by their names in the sheet
    text: str = ""  # its TOML, if it was read from that

    @property
    def title(self) -> str:
        return self.form.title or Path(self.name).stem

    @property
    def graded(self) -> list[str]:
        return [part for exercise in self.exercises for part in exercise.graded]

    @cached_property
    def _by_id(self) -> dict[str, Exercise]:
        return {exercise.id: exercise for exercise in self.exercises}

    def exercise(self, id: str, variant: Variant, parts: Iterable[str]) -> Exercise:
        """Which must have these random values and these parts."""
        if (found := self._by_id.get(id)) is None:
            raise InputError(f"the sheet has no exercise {id!r}: {choose_from(id, self._by_id)}")
        for part in parts:
            if part not in found.parts:
                raise InputError(f"exercise {id} has no part {part!r}: {choose_from(part, found.parts)}")
        if sorted(name for name, _ in variant) != (names := sorted(map(canonical, found.form.random))):
            raise InputError(f"exercise {id} needs these random values, and no others: {', '.join(names) or 'none'}")
        return found

    def _keys(self, exercise: str, part: str | None) -> tuple[str | int, ...]:
        if exercise not in self._by_id:
            return ()
        keys, parts = ("exercise", list(self._by_id).index(exercise)), list(self._by_id[exercise].parts)
        return (*keys, "parts", parts.index(part)) if part in parts else keys

    def line(self, exercise: str, part: str | None = None) -> int | None:
        return line_of(self.text, self._keys(exercise, part))

    def place(self, exercise: str, part: str | None = None, variant: Variant = ()) -> str:
        where = f"part {part}" if part else f"exercise {exercise}"
        if variant:
            where += f" with {shown_variant(variant)}"
        line = self.line(exercise, part)
        return ", ".join(filter(None, [self.name, f"line {line}" if line else "", where]))

    def mistake(self, error: InputError, exercise: str, part: str | None) -> InputError:
        """With its place. What names no option of an exercise is about its function."""
        error.keys = (*self._keys(exercise, part), *error.at().keys, "function")
        return _placed(error, self.name, self.text, f"part {part}" if part else f"exercise {exercise}")

    def check(self) -> None:
        for exercise in self.exercises:
            part = None
            try:
                subject = exercise.subject(exercise.variants[0])
                if exercise.form.figure:
                    figures.check(exercise.form.figure, subject)
                for part, ask in exercise.parts.items():  # noqa: B007
                    _check_part(ask, subject)
            except (InputError, Unsettled) as error:
                mistake = InputError(plain(error.reason)) if isinstance(error, Unsettled) else error
                raise self.mistake(mistake, exercise.id, part) from None


def _check_part(ask: Ask, subject: Subject) -> None:
    asked = ask.question(subject)
    if subject.is_hidden and not ask.text:
        veiled(asked, subject)
    if ask.units is not None and ask.input is not Input.TEXT:
        raise InputError("units: this answer is no quantity: name them in its text instead")
    if ask.units is not None:
        authors_units(ask.units)
    if ask.figure:
        figures.check(ask.figure, subject)
    trap_values(ask, subject)


@lru_cache(maxsize=512)
def _exercise(source: str, default_id: str) -> Exercise:
    table = json.loads(source)
    for key in sorted(table.keys() & {"title", "invalid", "follow-through", "seconds", "megabytes", "version"}):
        raise InputError(f"{key} is an option of the whole sheet: move it above the first [[exercise]]")
    form = validated(ExerciseForm, table)
    name, parts = form.id or default_id, dict[str, Ask]()
    given = [*with_sizes(form.data, form.shapes), *form.random]
    in_letters = is_in_letters(str(form.function), form.variables, form.shapes, given)
    for count, part in enumerate(form.parts, 1):
        options = {"ask": part} if isinstance(part, str) else part
        try:
            kind = named_ask(options)
            ask = validated(ask_class(str(options["ask"]), MatrixFunction) if in_letters else kind, options)
            if form.function is None and kind.about_a is not Subject:
                raise InputError("the exercise has no function: add one")
            if (full := f"{name}.{ask.id or ask.ask}") in parts:
                raise InputError(f"two parts are called {full}: give each an id of its own")
        except InputError as error:
            raise error.within(f"part {count}").at("parts", count - 1) from None
        parts[full] = ask
    return Exercise(name, source, form, parts)


def _with_images(sheet: Sheet, images: Images) -> Sheet:
    read, found = images if callable(images) else images.get, {}
    for exercise in sheet.exercises:
        for place, figure in exercise.figures.items():
            if (name := figure.image) is None:
                continue
            try:
                check_name(name)
                if (content := read(name)) is None:
                    raise InputError("there is no such file: put it beside the sheet, or correct its name")
                checked(content)
            except InputError as error:
                part = place if place in exercise.parts else None
                raise sheet.mistake(error.within(f"figure: image {name!r}").at("figure"), exercise.id, part) from None
            found[name] = content
    return replace(sheet, images=found)


def _placed(error: InputError, name: str, text: str, where: str = "") -> InputError:
    line = error.line or line_of(text, error.keys)
    place = ", ".join(filter(None, [name, f"line {line}" if line else "", where]))
    placed = InputError(": ".join(filter(None, [place, str(error)])) + look_alike(str(error)))
    placed.keys, placed.line = error.keys, line
    return placed


def _sheet_form(table: dict[str, Any]) -> SheetForm:
    if isinstance(version := table.get("version"), int) and version > SHEET_VERSION:
        problem = f"it has version {version}, and this symopt reads up to {SHEET_VERSION}: upgrade symopt"
        raise InputError(problem).at("version")
    try:
        return validated(SheetForm, table)
    except InputError as error:
        if isinstance(table.get("exercise"), list) and table["exercise"]:
            raise
        raise InputError(f"{error}. Start each exercise with [[exercise]]").at(*error.keys) from None


def from_source(source: str, name: str = "", images: Images | None = None, text: str = "") -> Sheet:
    try:
        form = _sheet_form(json.loads(source))
    except InputError as error:
        raise _placed(error, name, text) from None
    exercises: dict[str, Exercise] = {}
    for number, each in enumerate(form.exercise, 1):
        try:
            exercise = _exercise(json.dumps(each), str(number))
            if exercise.id in exercises:
                raise InputError("two exercises have this id: rename one").at("id")
            exercises[exercise.id] = exercise
        except InputError as error:
            raise _placed(error.at("exercise", number - 1), name, text, f"exercise {each.get('id', number)}") from None
    return _with_images(Sheet(name, form, tuple(exercises.values()), text=text), images or {})


def from_table(table: dict[str, Any], name: str = "", images: Images | None = None, text: str = "") -> Sheet:
    sheet = from_source(json.dumps(table, default=str), name, images, text)
    sheet.check()
    return sheet


def from_text(text: str, name: str = "", images: Images | None = None) -> Sheet:
    """An `InputError` has the `line` of the mistake, unless that is of the whole sheet."""
    text = with_plain_ends(text)
    try:
        table = table_of(text)
    except InputError as error:
        raise _placed(error, name, "") from None
    return from_table(table, name, images, text)


def load(path: Path) -> Sheet:
    return from_text(read_text(path), str(path), beside(path))
