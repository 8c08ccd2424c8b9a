"""One answer cell of an export: undoing what the platform did to it, and noticing what a spreadsheet did."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from urllib.parse import unquote

from symopt.grading.channels import Channel
from symopt.tables import Altered, Stored

_MONTH = r"(?:jan|feb|m[aä]r|mrz|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"\d{{1,2}}[-. ]+{_MONTH}(?:[- ]\d{{2,4}})?|{_MONTH}[- ]\d{{1,4}}"
    rf"|(?:\d{{1,2}}[/.]\d{{1,2}}[/.](?:19|20)?\d\d|\d{{1,2}}-\d{{1,2}}-20\d\d"
    rf"|(?:19|20)\d\d[-/]\d\d?[-/]\d\d?)(?: [\d:]+)?",
    re.IGNORECASE,
)
_ERROR = re.compile(r"#(?:NAME\?|VALUE!|DIV/0!|REF!|NUM!|NULL!|N/A|ERROR!|#+)|Err:\d+")
_IMAGE = re.compile(r"\[(?:LaTeX: ?)?((?:(?!\] \().)*)\] \(([^\s)]*)\)", re.DOTALL)
_STACK_INPUT = re.compile(r"(\w+): (.*?) \[(?:score|valid|invalid)\](?:; |$)", re.DOTALL)
ASK_FOR_ORIGINAL = "use the original download, not one that a spreadsheet has saved"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    doubt: str = ""  # why a person must look, whatever the text says
    other_reading: str = ""  # what the text may have been instead
    maybe_evaluated: bool = False  # a spreadsheet may have turned -1/3 into this decimal
    is_personal: bool = False  # equal cells do not mean equal answers
    channel: Channel = Channel.DIRECT


def as_typed(text: str) -> Cell:
    plain = text.strip()
    if isinstance(text, Altered) or _DATE.fullmatch(plain) or _ERROR.fullmatch(plain):
        is_lost = bool(_ERROR.fullmatch(plain))
        became = "an error" if is_lost else "a formula" if plain.startswith("=") else "a date"
        return Cell(
            plain,
            f"a spreadsheet seems to have turned this answer into {became}: {ASK_FOR_ORIGINAL}",
            is_personal=is_lost,
        )
    is_long = re.fullmatch(r"-?\d+[.,]\d{6,}", plain) and (plain.startswith("-") or isinstance(text, Stored))
    return Cell(plain, maybe_evaluated=bool(is_long))


def without_guard(text: str) -> str:
    """Exactly the apostrophe that is put before a cell so that no spreadsheet runs it."""
    return text[1:] if re.match(r"'\s*[=+@-]", text) else text


def from_moodle(text: str) -> Cell:
    return Cell() if text.strip() == "-" else as_typed(without_guard(text))


def stack_inputs(text: str) -> dict[str, Cell] | None:
    """The inputs of a STACK question, which leaves out those that are blank."""
    if not text.startswith("Seed: "):
        return None
    return {
        name: Cell(re.sub(r"%(e|pi)\b", r"\1", value)) for name, value in _STACK_INPUT.findall(text.partition("; ")[2])
    }


def from_canvas(text: str) -> Cell:
    if isinstance(text, Altered | Stored):
        return as_typed(text)
    if any("equation_images" not in image[2] for image in _IMAGE.finditer(text)):
        return Cell(text, "the answer holds a picture that is not an equation")

    def read(comma: str) -> str:
        parts = _IMAGE.split(text)  # text, then an image's caption and address, and so on
        sources = [
            unquote(unquote(address.partition("equation_images/")[2].partition("?")[0])) for address in parts[2::3]
        ]
        return "".join(
            around.replace("\\,", comma) + source for around, source in zip(parts[::3], [*sources, ""], strict=True)
        )

    # Canvas writes a student's comma as \, and that is also a thin space in LaTeX.
    return replace(as_typed(read(",")), other_reading=read(" ") if read(" ") != read(",") else "")


def canvas_blanks(text: str, count: int) -> list[Cell]:
    blanks = re.split(r"(?<!\\),", text) if text.strip() else [""] * count
    if len(blanks) != count:
        return [Cell(text, "Canvas left out an empty blank, so it is not certain which answer is which")] * count
    return [as_typed(blank.replace("\\,", ",")) for blank in blanks]
