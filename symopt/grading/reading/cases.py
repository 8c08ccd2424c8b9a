"""An answer that goes by cases on the parameters: `a if a >= 0, else 0`, `a < 0: none; a >= 0: x = a`, or a table."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from symopt.evidence import InputError
from symopt.grading.questions import Question
from symopt.grading.reading import spellings
from symopt.notation import tree as t
from symopt.notation.names import Vocabulary
from symopt.notation.printer import to_text
from symopt.notation.reader import read
from symopt.notation.tree import Node
from symopt.reals import domains

MOST_ROWS = 16
MOST_ENDS = 12  # places at which one condition may end
_IF = re.compile(r"(?i)\(?\b(?:if|when(?:ever)?|for|provided(?: that)?|(?:in )?case(?: \d+[:.])?)\b")
_ELSE = re.compile(r"(?i)\(?\b(?:otherwise|else(?:where)?|o\.?/?w)\b\)?")
_END = re.compile(r"(?i)[,;:)\n]|\.(?!\d)|=>|->|[→⇒]|\b(?:and|but|then|else|otherwise|the|there|it|no|none)\b|$")
_GLUE = r"(?:[\s,;:]|\.(?!\d)|=>|->|[→⇒]|\b(?:and|but|or|then|while|whereas)\b)"
_EDGES = re.compile(rf"(?i)^{_GLUE}+|{_GLUE}+$")
_TABLE = re.compile(r"(?s)(.*?)\\begin\{d?cases\}(.*)\\end\{d?cases\}[\s.$]*")
_MAY_HOLD_A_CONDITION = re.compile(r"[<>=≤≥≠∈]|\\[lgn]e|\bin\b|tive\b|zero\b")
_LABELLED = re.compile(r"(?s)^(\s*[\w'/]+(?:\([^()]*\))?\s*=)?(.*)")
_IN_PLAIN_WORDS = spellings.table(
    (r"^\s*(?:\$+|\\[(\[])|(?:\$+|\\[)\]])\s*$|\$", ""),
    (r"(?s)\\left\\\{\s*\\begin\{array\}\{[lcr]*\}(.*)\\end\{array\}\s*\\right\.", r"\\begin{cases}\1\\end{cases}"),
    (r"^(\s*\w+\s*=)?\s*\{([^{}]*\bif\b[^{}]*)\}\s*$", r"\1\2"),
    (r"\\(?:text|textrm|mbox)\s*\{([^{}]*)\}", r" \1 "),
    (r"\\q?quad\b|(?<!\\)\\[,;: ]", " "),
    (r"\\(?:Rightarrow|implies)\b", "=>"),
    (r"(?i)\belif\b", "else if"),
)
_SIGNS_IN_WORDS = spellings.table(
    (r"(?i) (?:is )?non-?negative\b", " >= 0"),
    (r"(?i) (?:is )?non-?positive\b", " <= 0"),
    (r"(?i) (?:is )?(?:non-?|not )zero\b", " != 0"),
    (r"(?i) (?:is )?positive\b", " > 0"),
    (r"(?i) (?:is )?negative\b", " < 0"),
    (r"(?i) is (?:zero|0)\b", " = 0"),
    (r"(?i)^\s*(?:all|any|every) ", ""),
)
_WITHOUT_IF = (
    (re.compile(r"(^|[;,\n]|\. )(?=[^;,:\n]*[<>=≤≥≠\\][^;,:\n]*(?::|=>|->|[→⇒]))"), r"\1 if "),  # a > 0: x = a
    (re.compile(r",(?=[^,;\n]*(?:[;\n]|$))"), " if "),  # a, a > 0; 0, a <= 0
    (re.compile(r" \((?=[^()]*[<>=≤≥≠][^()]*\))"), " (if "),  # a (a > 0), 0 (a <= 0)
    (re.compile(r",(?=[^,;\n]*[<>=≤≥≠])"), " if "),  # a, a > 0, 0, a <= 0
)


@dataclass(frozen=True)
class Rows:
    texts: tuple[str, ...]
    conditions: tuple[Node, ...]  # a last text without one holds otherwise
    says_else: bool  # so that a row may be meant only where those before it do not apply


def rows_in(text: str, question: Question) -> Rows | None:
    """None unless its conditions are about the parameters alone."""
    parameters = question.names - set(question.variables)
    if not (parameters and question.variables and _MAY_HOLD_A_CONDITION.search(text)):
        return None
    text, label = _untabled(spellings.applied(_IN_PLAIN_WORDS, text))
    found = _rows_however_written(text, parameters)
    if not found or label is None:
        return found
    texts = (each if "=" in each or question.kind.in_words(each, question) else label + each for each in found.texts)
    return Rows(tuple(texts), found.conditions, says_else=True)


def tabled(text: str, letters: frozenset[str]) -> str:
    """A formula in pieces, `x^2 if x > 0 else -x`, as the table that the grammar reads. Other texts stay."""
    if not _MAY_HOLD_A_CONDITION.search(text) or "\\begin" in text:
        return text
    label, pieces = _LABELLED.findall(spellings.applied(_IN_PLAIN_WORDS, text))[0]
    pieces = re.sub(r"^\s*\{([^{}]*)\}?\s*$", r"\1", pieces)
    if label.strip(" =") not in letters:  # each piece may repeat it
        pieces = pieces.replace(label.strip(), "")
    rows = _rows_however_written(pieces, letters)
    if not rows or len(rows.texts) < 2 or re.search("[=<>≤≥]", "".join(rows.texts)):
        return text
    lines = [*map(" & ".join, zip(rows.texts, [*map(to_text, rows.conditions), "otherwise"], strict=False))]
    lines.sort(key=lambda line: " = " not in line)  # a single point is an exception, wherever it stands
    return " ".join([label, r"\begin{cases}", r" \\ ".join(lines), r"\end{cases}"]).strip()


def _rows_however_written(text: str, letters: frozenset[str]) -> Rows | None:
    found = _rows(text, letters)
    for pattern, replacement in () if _IF.search(text) else _WITHOUT_IF:
        if not found and (other := _rows(pattern.sub(replacement, text), letters)) and len(other.texts) > 1:
            found = other
    return found


def _untabled(text: str) -> tuple[str, str | None]:
    """A table as a sentence, and what stands before it."""
    if not (table := _TABLE.fullmatch(text)):
        return text, None
    rows = (row.partition("&") for row in table[2].split("\\\\") if row.strip())
    worded = (f"{value} {'' if _IF.search(when) or _ELSE.search(when) else 'if'} {when}" for value, _, when in rows)
    return "; ".join(worded), table[1]


def _rows(text: str, parameters: frozenset[str]) -> Rows | None:
    between, conditions, start = list[str](), list[Node](), 0
    for keyword in _IF.finditer(text):
        if keyword.start() >= start and (found := _condition(text, keyword.end(), parameters)):
            between.append(text[start : keyword.start()])
            condition, start = found
            conditions.append(condition)
            start += keyword[0].startswith("(") and text[start : start + 1] == ")"
        if len(conditions) > MOST_ROWS:
            return None
    if not conditions:
        return None
    texts = [_bare(each) for each in between]
    last, *others = map(_bare, _ELSE.split(text[start:]))
    if not texts[0]:  # each condition stands before its answer
        texts = [*texts[1:], last, *others]
    elif others:
        texts += filter(None, [last, *others])
    elif last:
        return None
    if not all(texts) or len(texts) - len(conditions) != len(others) or len(others) > 1:
        return None
    return Rows(tuple(texts), tuple(conditions), bool(_ELSE.search(text)))


def _bare(text: str) -> str:
    return _EDGES.sub("", _ELSE.sub("", text))


def _condition(text: str, start: int, parameters: frozenset[str]) -> tuple[Node, int] | None:
    """The longest one that starts there, and where it ends."""
    for end in reversed(list(_ends(text, start))[:MOST_ENDS]):
        with suppress(InputError):
            tree = read(spellings.applied(_SIGNS_IN_WORDS, _EDGES.sub("", text[start:end])), Vocabulary(parameters))
            stated = domains.stated(tree)
            if stated and all(t.names(each) and t.names(each) <= parameters for each in stated):
                return tree, end
    return None


def _ends(text: str, start: int) -> Iterator[int]:
    following = [found.start() for pattern in (_IF, _ELSE) if (found := pattern.search(text, start))]
    return (each.start() for each in _END.finditer(text, start, min(following, default=len(text))))
