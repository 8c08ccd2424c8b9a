"""Other tools' and other people's ways of writing, rewritten into the one that the reader knows."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from symopt.grading.questions import GRIDS, SETS, Question, Shape
from symopt.notation.functions import SPELLINGS

Replacement = str | Callable[[re.Match[str]], str]
Rewrite = tuple[re.Pattern[str], Replacement]


def _table(*rows: tuple[str, Replacement]) -> list[Rewrite]:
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
_USUAL = _table(
    (r"[$✓✔]", _blank),
    (r'^\s*["“]([^"“”]+)["”]\s*$', r" \1"),
    (r"(?s)(?<!\\)\\[(\[](.*?)\\[)\]]", r"  \1  "),
    (r"^\s*\*\*([A-Za-z ]+:?)\*\*", r"  \1  "),  # Markdown
    (r"(?s)^(\s*|.*?(?:[=:]| is) *)(\*\*|__|`+|[*_])(?=[^\s*_])(.*[^\s*_^])\2(?=\.?\s*$)", r"\1 \3"),
    (r"(?m)^ *(?:[*•]|\d[.)]|-(?=.*\n)|(?<=\n)-) +(?=\w+ ?=)", _blank),  # a list; a lone dash is a minus
    (r"(?<=\d)\. +(?=[a-z]\w* ?=)", ", "),
    (r"^(\s*(?:d\w/d\w|\w'+(?:\(\w\))?)) ?:(?!=)", r"\1="),
    (rf"(?<=\S)(?<![a-z]{{3}}) +\(({_ASIDE})\){_AT_AN_END}", r", \1"),  # after a word, it is a reason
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
    (r"\\(?:hat|widehat)\s*\{\\?([ijk])(?:math)?\}", lambda found: found[1].center(len(found[0]))),
    # `(x*, y*) = (1, 2)` names the coordinates x and y.
    (r"(?<=[\w}])(?:\^\{(?:\*|\\ast|\\star)\}|\^\\(?:ast|star)|\^?[*∗])(?=\s*(?:,|(?:\\right)?\)).*=)", _blank),
)
_USUAL_IN_A_GRID = _table((r"^([^=]*=)?\s*c\((?=[^()]*,|.*,.*\)\s*$)", r"\1("))  # R's vector
_USUAL_IN_A_SET = _table(
    (r"^\s*(?:np\.)?array\(\[([^][]*)\]\)\s*$", r"{\1}"),
    (r"(?<=[\w)]) [vV] (?=[a-z]\w* ?[=<>])|(?<=[\w)]) ?\|\| ?(?=[^|]*[<>=][^|]*$)|(?<=\)) \| (?=\()", " or "),
)
_USUAL_IN_AN_INTERVAL = _table(
    (r"(?i)(?:\b(?:is|must be) )?(?:strictly )?\b(?:between|from) (\S+) (?:and|to) (\S+?)(?=\.?$|,? )", r"in (\1, \2)")
)
_ORIGIN = re.compile(r"(?i)\b(?:the )?origin\b")
_STEP_SIZE = re.compile(r"(?i)\b(?:lr|learning rate|step(?:[ _]size)?)(?=\s*(?:[<>≤≥]|in\b))")


def _applied(rewrites: list[Rewrite], text: str) -> str:
    for pattern, replacement in rewrites:
        text = pattern.sub(replacement, text)
    return text


def in_usual_spelling(text: str, question: Question) -> str:
    text = re.sub(r"\s{9,}", lambda found: "\n" if "\n" in found[0] else " ", text)  # patterns would crawl over them
    if question.shape in SETS and question.rows == 1:
        text = _applied(_USUAL_IN_A_SET, text)
    text = _applied(_USUAL, text)
    if question.shape in GRIDS and "c" not in question.names:
        text = _applied(_USUAL_IN_A_GRID, text)
    if question.shape in (Shape.POINT, Shape.POINTS, Shape.KINDS):
        text = _ORIGIN.sub(f"({', '.join(['0'] * question.rows)})", text)
    if question.shape is Shape.INTERVAL:
        text = _applied(_USUAL_IN_AN_INTERVAL, text)
    return _STEP_SIZE.sub(question.variables[0], text) if question.any_letter and question.variables else text


_SPACED_LIST = re.compile(r"(?P<label>[^=]*=)?\s*(?P<open>[\[(])(?P<entries>[^,=\\]+)(?P<close>[\])](?:'|\^T)?)\s*")
_NATURAL = re.compile(r"\b([jklmn])\s*(?:∈|\\in|in)\s*(?:ℕ|N|\\mathbb\s*(?:\{N\}|N))(?:_\{?0\}?|₀)?(?![\w^])")
_GAP = re.compile(r"(?<=[\w)\].²³])\s+(?=[-+−]?[\w(\[.√])")


def of_lists(text: str, question: Question) -> list[str]:
    """Intervals, counters and entries in the usual spelling; then the same with other likely meanings."""
    rivals = []
    if question.shape in SETS:
        text, from_one = (_with_counting_bound(text, question, least) for least in (0, 1))
        rivals += [from_one] if from_one != text else []
        text = _in_usual_brackets(text) if question.rows == 1 else text
    count = question.rows * question.columns
    parted = _with_commas(text, count) if count > 1 else text
    if parted != text and text.rstrip().endswith(")"):  # (2x -3y) may well be one formula
        return [text, parted, *rivals]
    return [parted, *rivals]


def _in_usual_brackets(text: str) -> str:
    """`]0, 1[` as `(0, 1)`, `R \\ {0}` with its own sign, and `R^+` as an interval."""
    text = re.sub(r"(?<=[ℝR}])\s*\\(?=\s*[\[({])(?!\{[^{}]*\\\})|(?<=[ℝR}])\s*\\ ", " ∖ ", text)
    text = re.sub(r"(?:ℝ|\bR|\\mathbb\s*\{?R\}?)(?:\^\{?\+\}?|⁺|_\{>\s*0\}|\+$)", "(0, ∞)", text)
    if not re.search(r"(?:^|[∈∪U]|\\in|\\cup|\b(?:and|or|in))\s*(?:\\left)?\]|\[\s*(?:\.?$|[∪U]|\\cup|and|or)", text):
        return text
    interval = r"(?<![\w)}.])(?:\\left)?([][]|\((?=[^()]*\[))([^][]+[,;][^][]+)([][])"
    return re.sub(interval, lambda found: found[1].replace("]", "(") + found[2] + found[3].replace("[", ")"), text)


def _with_counting_bound(text: str, question: Question, least: int) -> str:
    """`k ∈ ℕ` as `k >= 0`. People differ on whether it holds 0."""
    return _NATURAL.sub(lambda found: found[0] if {found[1], "N"} & question.names else f"{found[1]} >= {least}", text)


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
_ANYWHERE = _table(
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
_IN_A_VALUE = _table(
    (r"(?<=\d)(?:[,' ]|\{,\}|\\,)(?=\d{3}(?!\d))", ""),
    (r"(?<=\d) (\d+/\d+)\s*$", r" + \1"),  # 2 1/2
    (r"(?<=[\w)])\s*:\s*(?=[\w(])", "/"),
    (r"[,;]\s*[a-z](?:\([^()]*\))?\s*=[^,;=]*$", ""),  # x = 1, y = 2, f = 5
    (r"[-+]\s*(?:\.\.\.|…|\\[lc]?dots|R_?\{?\w?\}?(?:\(\w\))?)\s*$", ""),  # 1 + x + ...
)
_IN_A_SET = _table(
    (r"^\s*(?:\\(?:var)?[Pp]hi|[φϕΦ])\s*$", "∅"),
    (r"/\s*(?=[a-z]\w*\s*=|[-−])", ", "),  # x = -1 / x = 3, or 2/-2
    (r"\b[A-Za-z]\(([^()]+)\)\s*=[^,;=]*", r"(\1)"),  # f(1) = 3
    (r"(?<=\d)\s+(?=[-−]?\d)", ", "),  # 1 -1
)
_IN_AN_INTERVAL = _table((r"^([^][(){}<>=,]+)(?:,|->|→| to )([^][(){}<>=,]+)$", r"(\1, \2)"))  # without its brackets
_IN_POINTS = _table((r"[,;]\s*[^,;=]*[<>≤≥][^,;]*$", ""))  # x = 3, x > 0
_IN_A_MATRIX = _table(
    (r"^([^=]*=)?\s*((?:\[[^][]+\]\s*){2,})$", lambda found: f"[{re.sub('] *(?=.)', '],', found[2].strip())}]"),
    (r"^([^=]*=)?([^][=]+[;\n][^][=]+)$", lambda found: "[" + found[2].strip().replace("\n", ";") + "]"),
)
_IN_A_VECTOR = _table((r"e_?\{?([123])\}?", lambda found: " " + "ijk"[int(found[1]) - 1]))  # unit vectors
_IN_ITERATES = _table((r"^.*[,;]\s*(?=[^,;()]+$|\([^()]*\)\s*$)", ""))  # all of them, in order


def other_meanings(text: str, question: Question) -> Iterator[str]:
    rewrites = _ANYWHERE + (_IN_A_SET if question.shape in (*SETS, Shape.KINDS) else _IN_A_VALUE)
    if question.shape is Shape.MATRIX:
        size = range(question.columns)
        identity = str([[int(row == column) for column in size] for row in size])
        rewrites += _IN_A_MATRIX + _table((r"(?<![A-Za-z\\])I(?:_\{?\d\}?)?(?![A-Za-z])", identity))
    if question.shape is Shape.VECTOR:
        rewrites += _IN_A_VECTOR
    if question.shape is Shape.SET:
        rewrites += _IN_POINTS
    if question.shape is Shape.INTERVAL:
        rewrites += _IN_AN_INTERVAL
    if question.iterate:
        rewrites += _IN_ITERATES
    if question.order and question.function and "f" not in question.names:
        rewrites += _table((r"\bf(?=\s*(?:\\left)?\()", question.function.name))
    meanings = [pattern.sub(replacement, text) for pattern, replacement in rewrites]
    if (found := _UNITS.search(text)) and found["units"] not in question.names:
        meanings.append(text[: found.start()])
    return (meaning for meaning in meanings if meaning != text)
