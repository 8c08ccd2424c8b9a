"""Template filters for documents and times.

`render` gives sizes in style attributes, which the content policy forbids, so here they become data attributes.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import datetime
from functools import cache, lru_cache
from zoneinfo import ZoneInfo

from django.template import Library
from django.utils import dateformat
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from symopt.render import document, html
from symopt.render.document import Figure, Illustration, Passage, Text
from symopt.render.formats import templates

register = Library()
LARGEST_SIZE = 120
_UNITS = {"em": "", "columns": "", "notes": "em"}
_SIZE = re.compile(rf' style="--({"|".join(_UNITS)}): (\d+)(?:em)?"')


def strict(markup: str) -> SafeString:
    """For markup from `render`, which has escaped users' text."""
    return mark_safe(_SIZE.sub(lambda size: f' data-{size[1]}="{min(int(size[2]), LARGEST_SIZE)}"', markup))


@cache
def style_sheet() -> str:
    sizes = (
        f'[data-{name}="{n}"] {{ --{name}: {n}{unit}; }}\n'
        for name, unit in _UNITS.items()
        for n in range(LARGEST_SIZE + 1)
    )
    return templates().get_template("passages.css").render() + "".join(sizes)


@register.filter
def passages(items: Iterable[Passage]) -> SafeString:
    return _passages(tuple(items))


@lru_cache(maxsize=4096)
def _passages(items: tuple[Passage, ...]) -> SafeString:
    return strict(templates().filters["html_passages"](items))


@register.filter
def inline(text: Text) -> SafeString:
    return strict(html.inline(text, True))


@register.filter
def sentence(text: str) -> SafeString:
    """Plain text with formulas in it, such as feedback or a reading."""
    return strict(html.sentence(text, True))


@register.filter
def figure(shown: Figure) -> SafeString:
    markup = '<figure><img alt="A graph for this exercise" src="{}"><figcaption>{}</figcaption></figure>'
    return format_html(markup, html.data_address(shown), inline(shown.caption))


@register.filter
def illustration(shown: Illustration | None) -> SafeString:
    return strict(vars(templates().get_template("passages.html").module)["illustration"](shown))


@register.filter
def letter(place: int) -> str:
    return document.letter(place)


@register.filter
def number(value: float | None) -> str:
    return "" if value is None else f"{round(value, 2):g}"


@register.filter
def when(moment: datetime, zone: str) -> SafeString:
    """It names its zone, and the browser adds the reader's own time where that is another."""
    local = moment.astimezone(ZoneInfo(zone))
    return format_html('<time datetime="{}">{}</time>', local.isoformat(), dateformat.format(local, "D j M Y, H:i T"))
