"""How a part takes over the work of earlier parts: it says what was found there, and does not work it again."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from symopt.render.document import Figure, Line, Member, Part, Passage, Piece, Text, letter
from symopt.render.hints import HINT

LONGEST_INLINE = 60  # characters of a formula that is restated within a sentence
# Steps that only lead to a later one, which holds what they found.
ON_THE_WAY = re.compile(
    r"diff\.(parts?|logarithms)|solve\.(factor|gradient)|system\..*|optimum\.lagrange"
    r"|implicit\.(differentiate|collect)"
    r"|matrix\..*"
    r"|lp\.(pivot|tableau|slack|artificial|crossings)"
)
# Steps whose display holds what the steps just before them found, and how the rules of those start.
SUMMARIES = {"diff.collect": "diff", "optimum.table": "", "optimum.only": ""}
# The same for each family whose last step, whichever that is, has the finding.
CONCLUSIONS = {"antiderivative": "antiderivative", "integral": ""}
# What follows these holds only in one case, so it is neither cited nor replaced by a citation.
CASE_HEADINGS = ("cases.case", "cases.tie")


def referring_back(parts: Iterable[Part]) -> tuple[Part, ...]:
    shown_in: dict[Passage, int] = {}
    found = []
    for place, part in enumerate(parts):
        passages: list[Passage] = []
        common = list(itertools.takewhile(lambda each: each.rule not in CASE_HEADINGS, part.passages))
        working = part.passages[:-1][: len(common)]
        conclusion = part.passages[len(working) :]
        for source, run in itertools.groupby(working, key=shown_in.get):
            passages += _taken_over(list(run), source)
        shown_in = {each: place for each in common if each.rule not in (HINT, "cases.split")} | shown_in
        found.append(replace(part, passages=(*passages, *conclusion)))
    return _with_shared_figures(found)


def _with_shared_figures(parts: list[Part]) -> tuple[Part, ...]:
    """One figure of each kind: after the last part whose points it marks, or else only the first."""
    kinds: dict[Text, dict[int, Figure]] = {}
    for place, part in enumerate(parts):
        if part.figure:
            kinds.setdefault(part.figure.caption, {})[place] = part.figure
    kept = {}
    for alike in kinds.values():
        first = alike[min(alike)]
        if first.marked is None or len(set(alike.values())) == 1:
            kept[min(alike)] = first
        else:
            from symopt.render.pictures.points import joined

            kept[max(alike)] = joined([*alike.values()])
    return tuple(replace(part, figure=kept.get(place)) for place, part in enumerate(parts))


def _taken_over(run: list[Passage], source: int | None) -> list[Passage]:
    """Work whose result is still to come stays as it is, and so do mere sentences, which are short already."""
    end = max((n for n, each in enumerate(run, 1) if _has_result(each)), default=0)
    if source is None or not any(each.shown or each.details for each in run[:end]):
        return run
    results = [result for each in _findings(run[:end]) for result in _results(each)]
    return [*_as_paragraphs(results, f"From part ({letter(source)})"), *run[end:]] if results else run


def _has_result(own: Passage) -> bool:
    return bool(own.finding) or not ON_THE_WAY.fullmatch(own.rule)


def _findings(run: list[Passage]) -> list[Passage]:
    found: list[Passage] = []
    for each in (each for each in run if _has_result(each)):
        summed_up = SUMMARIES.get(each.rule, CONCLUSIONS.get(each.rule.partition(".")[0]) if each.finding else None)
        while found and summed_up is not None and found[-1].rule.startswith(summed_up):
            found.pop()
        found.append(each)
    return found


def _results(own: Passage) -> Iterator[Passage]:
    """Short formulas become a sentence, and long ones a display with no words."""
    lines = [each for each in own.shown if isinstance(each, Line)]
    if own.finding:
        yield Passage((*own.finding, Piece(".")))
    elif own.rule == "domain":
        return
    elif not lines or len(lines) < len(own.shown):
        yield replace(own, details=())
    elif any(line.notes and not line.sign and len(line.members) > 1 for line in lines):
        yield from (Passage(_solved(line)) for line in lines)
    elif all(map(_is_short, ends := [_ends(line) for line in lines])):
        yield Passage((*_listed([_inline(line) for line in ends]), Piece(".")))
    else:
        yield Passage((), tuple(ends))


def _ends(line: Line) -> Line:
    return replace(line, members=(line.members[0], line.members[-1]), notes=()) if line.members[1:] else line


def _is_short(line: Line) -> bool:
    is_matrix = any(r"\begin" in each.latex for each in line.members)
    return not line.label and not is_matrix and len(_inline(line).text) <= LONGEST_INLINE


def _piece(member: Member) -> Piece:
    return Piece(member.text, member.latex)


def _inline(line: Line) -> Piece:
    sign = f" {line.sign} "
    return Piece(sign.join(each.text for each in line.members), sign.join(each.latex for each in line.members))


def _solved(line: Line) -> Text:
    """The last note may say that only some of the solutions count."""
    note = (Piece(" ("), *line.notes[-1], Piece(")")) if line.notes[-1] else ()
    return _piece(line.members[0]), Piece(" gives "), _piece(line.members[-1]), *note, Piece(".")


def _listed(formulas: Sequence[Piece]) -> list[Piece]:
    *others, last = formulas
    first = [piece for formula in others for piece in (Piece(", "), formula)][1:]
    return [*first, Piece(" and "), last] if first else [last]


def _as_paragraphs(results: list[Passage], opening: str) -> list[Passage]:
    """Sentences run on until a display ends their paragraph."""
    found = [Passage((Piece(f"{opening}," if _goes_on(results[0].text) else f"{opening}:"),))]
    for result in results:
        last = found[-1]
        if last.shown and result.text:
            found.append(result)
        else:
            found[-1] = Passage(last.text if last.shown else _run_on(last.text, result.text), last.shown + result.shown)
    return found


def _goes_on(text: Text) -> bool:
    """Whether it can continue a sentence."""
    return bool(text) and (text[0].latex is not None or text[0].text[0].islower())


def _run_on(text: Text, more: Text) -> Text:
    """A formula never starts a sentence straight after another has ended one."""
    if text[-1] == Piece(".") and not more:
        return (*text[:-1], Piece(", and"))
    if text[-1] == Piece(".") and _goes_on(more):
        return (*text[:-1], Piece(", and "), *more)
    return (*text, Piece(" "), *more) if more else text
