"""Other tools' and other people's ways of writing, rewritten into the one that the reader knows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from symopt.grading.questions import Question
from symopt.notation.functions import SPELLINGS

Replacement = str | Callable[[re.Match[str]], str]
Rewrite = tuple[re.Pattern[str], Replacement]


def table(*rows: tuple[str, Replacement]) -> list[Rewrite]:
    return [(re.compile(pattern), replacement) for pattern, replacement in rows]


def _blank(found: re.Match[str]) -> str:
    """Blanks keep the positions in messages right."""
    return " " * len(found[0])


def _sign(sign: str) -> Replacement:
    return lambda found: sign.center(len(found[0]))


def _solutions(found: re.Match[str]) -> str:
    inner = re.sub(r"->|→|:", "=", found[0].strip())
    return "{" + inner[1:-1] + "}"


def _interval(found: re.Match[str]) -> str:
    brackets = {"open": "()", "Lopen": "(]", "Ropen": "[)"}.get(found[1], "[]")
    return brackets[0] + found[2] + brackets[1]


_NESTED = r"(?:[^()]|\((?:[^()]|\([^()]*\))*\))*"
_ASIDE = r"(?:[^()=<>≤≥]|\([^()=]*\)){1,20}[=<>≤≥](?:[^(),]|\([^()]*\))+"
_AT_AN_END = r"(?=\s*(?:$|[,;.]|and|or))"
_VALUE_OF = r"\s*\w+\s*(?:->|→|:)[^{}<>=≤≥∈:,|→]+"
_SOLUTION = rf"\{{{_VALUE_OF}(?:,{_VALUE_OF})*\}}"

# Each of these has one meaning, so the rewritten text is marked.
_MARKUP = table(
    (r"[$✓✔]", _blank),
    (r'^\s*["“]([^"“”]+)["”]\s*$', r" \1"),
    (r"(?s)(?<!\\)\\[(\[](.*?)\\[)\]]", r"  \1  "),
    (r"^\s*\*\*([A-Za-z ]+:?)\*\*", r"  \1  "),  # Markdown
    (r"(?s)^(\s*|.*?(?:[=:]| is) *)(\*\*|__|`+|[*_])(?=[^\s*_])(.*[^\s*_^])\2(?=\.?\s*$)", r"\1 \3"),
    (r"(?m)^ *(?:[*•]|\d[.)]|-(?=.*\n)|(?<=\n)-) +(?=\w+ ?=)", _blank),  # a list; a lone dash is a minus
    (r"(?<=\d)\. +(?=[a-z]\w* ?=)", ", "),
    (r"^(\s*(?:d\w/d\w|\w'+(?:\(\w\))?)) ?:(?!=)", r"\1="),
    (rf"(?<=\S)(?<![a-z]{{3}}) +\(({_ASIDE})\){_AT_AN_END}", r", \1"),  # after a word, it is a reason
)
_OF_TOOLS = table(
    (r"\bLog\[([^][,]+),((?:[^][]|\[[^][]*\])+)\]", r"log(\2, \1)"),  # Mathematica puts the base first
    (r"(\bO\([^,]+), *\(\w+, *[^()]+\)\)", r"\1)"),  # SymPy's O((x - 1)**3, (x, 1))
    (r"\b(?:np|numpy|math|Math|sp|sym|sympy|torch|jnp)\.E\b", _sign("e")),
    (r"\b(?:np|numpy|math|Math|sp|sym|sympy|torch|jnp)\.(?=[A-Za-z])|%(?=e\b|pi\b)", _blank),
    (r"\b(?:[Mm]atrix|[Aa]rray|[Vv]ector|tensor|float64)(?=\s*\(\s*[-\d\[])|\bS(?=\(\d+\)/)", _blank),
    (r"(?<=[\w)\] ])\.(?=[*/^])", _blank),  # MATLAB's entrywise operators
    (rf"^\s*(?:[\[{{]\s*{_SOLUTION}(?:\s*,\s*{_SOLUTION})*\s*[\]}}]|{_SOLUTION})\s*$", _solutions),
    (rf"\bInterval(?:\.([LR]?open))?\(({_NESTED})\)", _interval),
    (r"^\s*(?:Union|FiniteSet)\((.*)\)\s*$", r"{\1}"),
    (rf"^\s*Eq\(([^(),]+),({_NESTED})\)\s*$", r"\1 = \2"),
    (r"\bEmptySet\b", "∅"),
    (r"\(\s*([d∂](?:\^?2|²)?\s?[A-Za-z])\s*\)\s*/\s*\(\s*((?:[d∂]\s?\w+(?:\^2|²)?\s?){1,2})\)", r"\1/\2"),
)
_IN_WORDS = table(
    (r"(?i)\b(?:negative|minus)(?= +(?:inf|[\d.]))", _sign("-")),
    (r"(?i)\b(?:positive|plus)(?= +inf)", _sign("+")),
    (r"(?i)\bplus (?:or|/) ?(?:minus\b| *-)", _sign("±")),
    (r"(?i)(?:\bis )?\b(?:(?:greater|larger|bigger|more) than or equal to|at least)\b", _sign(">=")),
    (r"(?i)(?:\bis )?\b(?:(?:less|smaller) than or equal to|at most)\b", _sign("<=")),
    (r"(?i)(?:\bis )?\b(?:greater|larger|bigger|more) than\b", _sign(">")),
    (r"(?i)(?:\bis )?\b(?:less|smaller) than\b", _sign("<")),
    (r"(?i)(?<=[\w)] )(?:equals|is equal to)\b|(?<=^[a-z] )is(?= [-+±\d(])", _sign("=")),
    (r"(?i)\(\s*(?:or|about|approx(?:\.|imately)?|roughly|around|≈|~=?|\\approx|=)\s*([-−]?\d*\.\d+)\s*\)", r" ≈ \1"),
    (r"(?i),?(?: (?:or|which is|i\.e\.|is))? (?:about|approx(?:\.|imately)?|roughly|~)\s*(?=[-−]?\d*\.\d)", " ≈ "),
    (r"(?i)^\s*(?:about|approx(?:\.|imately)?|roughly|≈|~)\s*(?=[-−]?[\d.(])", _blank),
    (r"^([^.]*(?:/|sqrt|√|pi|π|ln|frac)[^.]*[^.\s*/+-])\s+\(([-−]?\d*\.\d{2,})\)\s*$", r"\1 ≈ \2"),  # 1/3 (0.333)
)
_DECORATED = table(
    (r"\\(?:hat|widehat)\s*\{\\?([ijk])(?:math)?\}", lambda found: found[1].center(len(found[0]))),
    # `(x*, y*) = (1, 2)` names the coordinates x and y.
    (r"(?<=[\w}])(?:\^\{(?:\*|\\ast|\\star)\}|\^\\(?:ast|star)|\^?[*∗])(?=\s*(?:,|(?:\\right)?\)).*=)", _blank),
)
# Each table with its cue: something that a text must hold for any of the rows to match. Most formulas hold none.
USUAL = (
    (re.compile(r'[$✓✔"“`_=:<>≤≥]|\\[(\[]|^\s*\*| is'), _MARKUP),
    (re.compile(r"[A-Z.%:→∂]|->|matrix|array|vector|tensor|float|\(\s*d"), _OF_TOOLS),
    (re.compile(r"(?i)[.≈~]|negative|minus|positive|plus|than|least|most|equal|is|about|approx|roughly"), _IN_WORDS),
    (re.compile(r"=|hat"), _DECORATED),
)
_LONG_GAP = re.compile(r"\s{9,}")


def applied(rewrites: list[Rewrite], text: str) -> str:
    for pattern, replacement in rewrites:
        text = pattern.sub(replacement, text)
    return text


def squeezed(text: str) -> str:
    """Patterns would crawl over long gaps."""
    return _LONG_GAP.sub(lambda found: "\n" if "\n" in found[0] else " ", text)


def in_usual_spelling(text: str) -> str:
    for cue, rewrites in USUAL:
        if cue.search(text):
            text = applied(rewrites, text)
    return text


def with_origin(text: str, dimension: int) -> str:
    return re.sub(r"(?i)\b(?:the )?origin\b", f"({', '.join(['0'] * dimension)})", text)


_SPACED_LIST = re.compile(r"(?P<label>[^=]*=)?\s*(?P<open>[\[(])(?P<entries>[^,=\\]+)(?P<close>[\])](?:'|\^T)?)\s*")
_GAP = re.compile(r"(?<=[\w)\].²³])\s+(?=[-+−]?[\w(\[.√])")


def with_spaces_as_commas(text: str, count: int) -> list[str]:
    """The likeliest meaning first."""
    parted = _with_commas(text, count) if count > 1 else text
    may_be_one_formula = parted != text and text.rstrip().endswith(")")  # (2x -3y)
    return [text, parted] if may_be_one_formula else [parted]


def _with_commas(text: str, count: int) -> str:
    """`[2 -1; -1 4]`, as MATLAB and NumPy write it, if the spaces then part exactly `count` entries."""
    if not (found := _SPACED_LIST.fullmatch(text)):
        return text
    inner = found["entries"]

    def separator(gap: re.Match[str]) -> str:
        before = inner[: gap.start()]
        if before.count("(") != before.count(")") or before.endswith(tuple(SPELLINGS)):
            return gap[0]
        return "; " if "\n" in gap[0] and not before.endswith("]") else ", "

    parted = _GAP.sub(separator, inner)
    is_fitting = parted.count(",") + parted.count(";") + 1 == count
    return f"{found['label'] or ''}{found['open']}{parted}{found['close']}" if is_fitting else text


def in_small_letters(text: str, question: Question) -> str:
    """Each letter in the case that the question uses. A lone R, Z or U stays a sign."""
    if text == text.lower() and all(map(str.islower, question.names)):
        return text

    def small(letters: re.Match[str]) -> str:
        return (
            letters[0]
            if letters[0] in ("R", "Z", "U") and letters[0].lower() not in question.names
            else letters[0].lower()
        )

    capitals = {name.lower() for name in question.names if name.isupper()} - question.names
    text = re.sub(r"[A-Za-zΑ-Ω]+", small, text)
    return re.sub(
        r"(?<![a-z\\])[a-z](?![a-z])", lambda found: found[0].upper() if found[0] in capitals else found[0], text
    )


def _repeating(found: re.Match[str]) -> str:
    fixed, period = found[1], found[2] or found[3]
    return f"({fixed}0 + {int(period)}/{'9' * len(period)}{'0' * len(fixed.partition('.')[2])})"


_UNIT = (
    r"(?:(?:square |cubic |sq\.? )?(?:[kcmμµn]?m|[km]?g|m?[slL]|[hu]|hrs?|yrs?|mol|k[WJN]|"
    r"sec|min|ft|in|mi|yd|lbs?|mph|kph|[NJWVAK]|Pa|Hz|rad"
    r"|°[CF]?|%|(?:kilo|centi|milli)?(?:met(?:re|er)|gram|lit(?:re|er)|second)s?|feet|foot|inch(?:es)?"
    r"|(?:mile|minute|hour|day|week|month|year|dollar|euro|pound|degree|radian|unit|item)s?)"
    r"(?:\^\{?-?[123]\}?|[23²³]|⁻[¹²]| squared| cubed)?)"
)
_UNITS = re.compile(
    rf"(?:(?<=[\d)}}π])|\s)(?:\s|\\[,; ]|~)*(?:\\(?:text|mathrm)\{{\s*|[(\[])?"
    rf"(?P<units>{_UNIT}(?:(?:[/·* ]| per ){_UNIT}){{0,3}})[}})\]]?\.?\s*$"
)

# What a person may have meant. Such a reading earns no mark: if only it is right, the answer goes to review.
_ANYWHERE = table(
    (r"(?<![A-Za-z\\\d.])E(?![A-Za-z])|(?<=\d)E(?=\^)", "e"),
    (r"(\d+\.\d*)(?:\((\d+)\)|\\(?:overline|bar)\{(\d+)\})", _repeating),
    (r"≈\s*([-−]?\d*\.\d+)\s*$", r"*(\1)"),  # 1/3 (0.25), which may have been a product
    (r"^.*(?:≈|\\approx|=)(?=[^=<>]*\d\.\d)", ""),  # the decimal, and not the value before it
    (r"\\\\", " "),
    (r"(?<=\d)\s*[xX]\s*(?=10\s*\^)", "*"),
    (r"(?:σ|\\sigma|\bsigma)(?=\s*(?:\\left)?\()", " sigmoid"),
    (r"(?<![\w\\])[A-Z]_?\d?(?=\s*\([^()]*[,;|])", ""),  # P(1, 2)
    (r"=>", ">="),
    (r"^\s*(?:[Nn]/[Aa]|-+)\s*$", "none"),
    (r"^\s*(?:\d+\. +|- +(?=\w+ ?=))", ""),  # the question's number, or a bullet
    (r"(?<=[A-Za-z)])\.(?=\d)", "*"),  # 3x.2
    (rf"(?<=[\w)\]}}])\s+\((?![^()]*[A-Za-z]{{2}})[^()]+\){_AT_AN_END}", ""),  # an aside, as in 1/2 (0.5)
    (r"~(?!=)|∼|\\sim\b", "≈"),  # in LaTeX, a tilde is a space
    (r"[-−]?\d*\.\d+\s+\((.+)\)\s*$", r"\1"),  # 0.33 (1/3)
    (r"-\+", "±"),
    (r"(?<=sin|cos|tan|sec|csc|cot|inh|osh|anh|ech)([23])(?=[(a-z])", r"^\1 "),  # sec2(x)
    (r"log ?(\d+|e) ?(?=[(\d])", r"log_{\1}"),
    (r"log\(([^(),]+),([^(),]+)\)", r"log(\2,\1)"),
    (r"log(?![\d_₀-₉])", "log_{10}"),
    (r"(?<=\d)[,.](\d{3})[,.](?=\d)", r"\1."),
)
IN_A_VALUE = table(
    (r"(?<=\d)(?:[,' ]|\{,\}|\\,)(?=\d{3}(?!\d))", ""),
    (r"(?<=\d) (\d+/\d+)\s*$", r" + \1"),  # 2 1/2
    (r"(?<=[\w)])\s*:\s*(?=[\w(])", "/"),
    (r"[,;]\s*[a-z](?:\([^()]*\))?\s*=[^,;=]*$", ""),  # x = 1, y = 2, f = 5
    (r"[-+]\s*(?:\.\.\.|…|\\[lc]?dots|R_?\{?\w?\}?(?:\(\w\))?)\s*$", ""),  # 1 + x + ...
)
IN_A_SET = table(
    (r"^\s*(?:\\(?:var)?[Pp]hi|[φϕΦ])\s*$", "∅"),
    (r"/\s*(?=[a-z]\w*\s*=|[-−])", ", "),  # x = -1 / x = 3, or 2/-2
    (r"\b[A-Za-z]\(([^()]+)\)\s*=[^,;=]*", r"(\1)"),  # f(1) = 3
    (r"\b[A-Za-z]'+\(([^()]+)\)\s*=\s*0(?![\d.])", r"(\1)"),  # f'(1) = 0
    (r"(?<=\d)\s+(?=[-−]?\d)", ", "),  # 1 -1
)
_IN_ITERATES = table((r"^.*[,;]\s*(?=[^,;()]+$|\([^()]*\)\s*$)", ""))  # all of them, in order


def other_meanings(text: str, question: Question) -> Iterator[str]:
    rewrites = _ANYWHERE + question.kind.rewrites(question)
    if question.iterate:
        rewrites += _IN_ITERATES
    if question.order and question.function and "f" not in question.names:
        rewrites += table((r"\bf(?=\s*(?:\\left)?\()", question.function.name))
    meanings = [pattern.sub(replacement, text) for pattern, replacement in rewrites if pattern.search(text)]
    if (found := _UNITS.search(text)) and found["units"] not in question.names:
        meanings.append(text[: found.start()])
    return (meaning for meaning in meanings if meaning != text)
