"""An answer as it is read, while it is typed. Hundreds come each second, so no template is used."""

from __future__ import annotations

from functools import lru_cache

from django.utils.html import escape, format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.text import Truncator

from symopt.course.cells import Cell
from symopt.course.service.examiner import Preview
from symopt.course.service.service import Item
from symopt.evidence import InputError
from symopt.grading.marking import is_blank, sentence
from symopt.render.document import Text
from symopt.render.sentences import LONGEST_FORMULA
from symopt.web import limits, workers
from symopt.web.student import papers
from symopt.web.student.turns import Turns
from symopt.web.typesetting import inline

AROUND_A_FAULT, LONG_TEXT = 30, 150  # characters
_turns = Turns()


class _Unread(Exception):
    """It may only have run out of time, so this is not kept."""


def read(person: int, edition: int | None, item: Item, text: str) -> Preview:
    """Raises `Busy`."""
    with _turns.of(person):
        try:
            return _read(edition, item, text)
        except (_Unread, InputError):  # whose message is for the author
            return Preview()


@lru_cache(maxsize=4096)
def _read(edition: int | None, item: Item, text: str) -> Preview:
    """Only a long text can be slow to read."""
    service = workers.aside("slow") if len(text) > LONG_TEXT else workers.service()
    found = service.read(papers.edition(edition).parsed, item, Cell(text), limits.READING_SECONDS)
    if found == Preview():
        raise _Unread
    return found


def markup(preview: Preview, text: str, chosen: str = "") -> SafeString:
    if is_blank(text):
        return SafeString()
    if preview.problem:
        return format_html('<p class="fault">{}{}</p>', _place(preview), sentence(preview.problem))
    if preview.choices:
        return _choices(preview, chosen)
    if not preview.read_as:
        return SafeString('<p class="muted">There is no preview of this answer. You can still send it.</p>')
    doubt = SafeString('<p class="muted">Its meaning is not certain, so a person may have to mark it.</p>')
    shown = format_html(
        '<p><span class="muted">Read as</span> <span class="prose">{}</span></p>', _set(preview.typeset)
    )
    return format_html("{}{}", shown if preview.typeset else "", doubt if preview.is_doubtful else "")


def _set(reading: Text) -> SafeString:
    """A long one stays plain, since this is done outside the workers."""
    plain = "".join(piece.text for piece in reading)
    return inline(reading) if len(plain) <= LONGEST_FORMULA else escape(Truncator(plain).chars(limits.ANSWER_LENGTH))


def _place(preview: Preview) -> SafeString:
    if not preview.place:
        return SafeString()
    before, after = preview.place
    form = '<code>{}<mark><span class="unseen">here: </span>{}</mark>{}</code> '
    return format_html(form, before[-AROUND_A_FAULT:], after[:1] or " ", after[1:AROUND_A_FAULT])


def _choices(preview: Preview, chosen: str) -> SafeString:
    options = format_html_join(
        "",
        '<label><input type="radio" name="reading" value="{0}" aria-label="{0}"{1}>'
        '<span class="prose">{2}</span></label>',
        ((text, " checked" if text == chosen else "", _set(typeset)) for text, typeset in preview.choices),
    )
    question = "Which do you mean?" if preview.choices[1:] else "Do you mean this?"
    return format_html("<fieldset><legend>{}</legend>{}</fieldset>", question, options)
