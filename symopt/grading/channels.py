"""What the software between a student and us is known to do to an answer's text."""

from __future__ import annotations

from enum import Flag, auto


class Channel(Flag):
    """The kinds of damage that a text may have suffered on its way."""

    DIRECT = 0
    STRIPS_TAGS = auto()  # a `<` with no space after it eats everything up to the next `>`, or to the end
    CUTS_AT_TAGS = auto()  # the same, but only for a `<` before a letter
    FLATTENS_SCRIPTS = auto()  # a toolbar's superscripts and subscripts come down onto the line
    ESCAPES_COMMAS = auto()  # a comma is written `\,`, which is also LaTeX's thin space
    EVALUATES = auto()  # a spreadsheet may have turned -1/3 into this decimal


CUTTING = Channel.STRIPS_TAGS | Channel.CUTS_AT_TAGS
