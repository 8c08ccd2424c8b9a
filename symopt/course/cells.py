"""One answer cell of an export: its text, what may have happened to it, and what a spreadsheet did."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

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
ASK_FOR_ORIGINAL = "use the original download, not one that a spreadsheet has saved"


@dataclass(frozen=True)
class Cell:
    text: str = ""
    doubt: str = ""  # why a person must look, whatever the text says
    is_personal: bool = False  # equal cells do not mean equal answers
    channel: Channel = Channel.DIRECT
    reading: str = ""  # the one that the student chose, as the preview had it

    def through(self, channel: Channel) -> Cell:
        return replace(self, channel=self.channel | channel)


def as_typed(text: str) -> Cell:
    plain = text.strip()
    if _ERROR.fullmatch(plain):
        return Cell(plain, _turned_into("an error"), is_personal=True)
    if isinstance(text, Altered) and plain.startswith("="):
        return Cell(plain, _turned_into("a formula"))
    if isinstance(text, Altered) or _DATE.fullmatch(plain):
        return Cell(plain, _turned_into("a date"))
    if re.fullmatch(r"-?\d+[.,]\d{6,}", plain) and (plain.startswith("-") or isinstance(text, Stored)):
        return Cell(plain, channel=Channel.EVALUATES)
    return Cell(plain)


def _turned_into(what: str) -> str:
    return f"a spreadsheet seems to have turned this answer into {what}: {ASK_FOR_ORIGINAL}"


def from_spreadsheet(text: str) -> Cell:
    """Without the apostrophe that is put before a cell so that no spreadsheet runs it."""
    return as_typed(text[1:] if re.match(r"'\s*[=+@-]", text) else text)


def undecided_between(cells: list[Cell], doubt: str) -> Cell:
    """One student's answers to one question, of which any may be the one that counts."""
    texts = list(dict.fromkeys(cell.text for cell in cells))
    if len(texts) == 1:
        return max(cells, key=lambda cell: bool(cell.doubt))
    return Cell("  |  ".join(text or "(nothing)" for text in texts), doubt, is_personal=True)
