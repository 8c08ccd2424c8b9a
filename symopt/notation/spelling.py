"""How signs are spelt in calculator syntax, LaTeX and Unicode, and the patterns that span several signs."""

import re

from symopt.notation.names import GREEK, GREEK_LETTERS
from symopt.notation.tree import INFINITY, Group, Word

_SPELLINGS: list[tuple[str, object, str]] = [
    ("ADD", "+", "+"),
    ("ADD", "-", "- − – — ‐ ‑"),
    ("ADD", "±", r"± \pm +- +/- +/−"),
    ("ADD", "∓", r"∓ \mp -/+"),
    ("MULTIPLY", "*", r"* × ∗ \times \ast"),
    ("MULTIPLY", "·", r"· ⋅ ∙ • \cdot \cdotp"),
    ("MULTIPLY", "/", r"/ ÷ ⁄ ∕ \div"),
    ("_ABOVE", "^", "^ ** ˆ"),
    ("_BELOW", "_", "_"),
    ("POSTFIX", "!", "!"),
    ("POSTFIX", "'", r"' ′ ’ \prime"),
    ("POSTFIX", "T", "ᵀ"),
    ("RELATION", "=", r"= == := \equiv \coloneqq"),
    ("RELATION", "~=", r"≈ ~= ≃ \approx \simeq"),
    ("RELATION", "!=", r"!= ≠ =/= \ne \neq \not="),
    ("RELATION", "<", r"< \lt"),
    ("RELATION", ">", r"> \gt"),
    ("RELATION", "<=", r"<= =< ≤ ⩽ \le \leq \leqslant"),
    ("RELATION", ">=", r">= ≥ ⩾ \ge \geq \geqslant"),
    ("RELATION", "in", r"in ∈ \in"),
    ("SET_OPERATOR", "union", r"∪ \cup \bigcup union"),
    ("SET_OPERATOR", "minus", r"∖ \setminus \backslash except"),
    ("_COMMA", ",", ","),
    ("_SEMICOLON", ";", ";"),
    ("_OR", "or", r"or ∨ \lor \vee"),
    ("_AND", "and", r"and ∧ \land \wedge && &"),
    ("_WHERE", ":", r": \mid \colon where when for with at ∀ \forall"),
    ("_LINE", "", r"=> ==> <=> -> ⇒ ⟹ ⇔ ⟺ → ∴ \Rightarrow \Longrightarrow \implies \iff \Leftrightarrow"),
    ("_LINE", "", r"\rightarrow \to \therefore so hence thus therefore \\"),
    ("OPEN", "(", r"( \lparen 〖"),
    ("OPEN", "[", r"[ \lbrack"),
    ("OPEN", "{", "{"),
    ("OPEN", "\\{", r"\{ \lbrace"),
    ("OPEN", "<", r"⟨ \langle"),
    ("OPEN", "|", r"\lvert"),
    ("OPEN", "‖", r"\lVert"),
    ("CLOSE", ")", r") \rparen 〗"),
    ("CLOSE", "]", r"] \rbrack"),
    ("CLOSE", "}", r"} \} \rbrace"),
    ("CLOSE", ">", r"⟩ \rangle"),
    ("CLOSE", "|", r"\rvert"),
    ("CLOSE", "‖", r"\rVert"),
    ("BAR", "|", r"| ∣ \vert"),
    ("BAR", "‖", r"\| ‖ ∥ \Vert"),
    ("_FRACTION", "", r"\frac \dfrac \tfrac \cfrac"),
    ("_ROOT", "", r"\sqrt"),
    ("FUNCTION", "sqrt", "√"),
    ("FUNCTION", "cbrt", "∛"),
    ("SUM", "", r"\sum ∑ sum"),
    ("LEAF", INFINITY, r"∞ \infty"),
    ("LEAF", Group((), "{}"), r"∅ Ø \emptyset \varnothing"),
    ("LEAF", Word("reals"), r"ℝ \R \Reals"),
    ("LEAF", Word("integers"), r"ℤ \Z"),
    ("LEAF", Word("..."), r"... … \dots \ldots \cdots"),
    ("LEAF", Word("otherwise"), "otherwise else"),
    ("LEAF", Word("T"), r"\top \intercal ⊤"),
]
SIGNS = {spelling: (kind, value) for kind, value, spellings in _SPELLINGS for spelling in spellings.split()}
MATRIX_SIGNS = {"⊙": ("MULTIPLY", "⊙"), r"\odot": ("MULTIPLY", "⊙"), r"\dagger": ("LEAF", Word("†"))}

LETTER_COMMANDS = {name: name for name in GREEK} | {"exponentialE": "e", "ell": "l"}
LETTER_COMMANDS |= {"var" + name: name for name in ("epsilon", "phi", "theta", "rho")}
PROPOSED_COMMANDS = {"int", "lim", "prod", "det", "binom", "dbinom", "tbinom"}
NUMBER_SETS = {"R": Word("reals"), "Z": Word("integers")}
SUPERSCRIPTS = dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ˣʸʷᵗⁿ", "0123456789+-()xywtn", strict=True))
SUBSCRIPTS = dict(zip("₀₁₂₃₄₅₆₇₈₉ᵢⱼₜ", "0123456789ijt", strict=True))
VULGAR_FRACTIONS = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"

_GREEK = "".join(GREEK_LETTERS)
_SYMBOLS = "|".join(
    re.escape(spelling)
    for spelling in sorted(SIGNS, key=len, reverse=True)
    if not re.fullmatch(r"\\?[A-Za-z]+", spelling)
)
_FONTS = "mathrm|mathbf|mathit|mathsf|mathcal|boldsymbol|bm|vec|text|textrm|textit|textbf|mbox|operatorname|boxed"
_SPACES = r"quad|qquad|displaystyle|textstyle|limits|thinspace|enspace|space|middle|[bB]igg?[lrm]?"

# Most of the first seven groups are the commonest cases of later ones, which need less looking around.
LEXEME = re.compile(
    rf"""(?P<whole_number>[0-9]{{1,18}}(?![0-9.,{{eE]))
      | (?P<letter>[A-Za-z](?![A-Za-z0-9_{"".join(SUBSCRIPTS)}]))
      | (?P<positive_part>[_^]\{{\s*\+\s*\}}|_\+|\^\+(?![\w.({{\[|]|\\(?!right)))
      | (?P<operator>[/^]|\*(?!\*))
      | (?P<sign>[-+](?![-/>]))
      | (?P<opening>[({{])
      | (?P<closing>[)}}])
      | (?P<letters>[A-Za-z]+)
      | (?P<number>(?:[0-9]+(?:\.(?!\.)[0-9]*|\{{\.\}}[0-9]+)?|\.[0-9]+))
      | (?P<space>[ \t\r\u00a0\u2000-\u200d\u202f\u2061\u2062\ufeff$]+|~(?!=)|\\[,;:!\ ()\[\]]
                  |\\(?:{_SPACES})(?![A-Za-z])|\\m?(?:left|right)\.)
      | (?P<line>\n)
      | (?P<side>\\m?(?:left|right)(?![A-Za-z])\s*)
      | (?P<font>\\(?:{_FONTS})(?![A-Za-z])\*?\s*\{{?)
      | (?P<number_set>\\mathbb\s*(?:\{{\s*[RZ]\s*\}}|[RZ]))
      | (?P<begin>\\begin\s*\{{(?:array\}}\s*\{{[lcr| ]*|[A-Za-z]+\*?)\}})
      | (?P<end>\\end\s*\{{[A-Za-z]+\*?\}})
      | (?P<symbol>{_SYMBOLS})
      | (?P<command>\\[A-Za-z]+|⊙)
      | (?P<greek>[{_GREEK}])
      | (?P<superscript>[{"".join(SUPERSCRIPTS)}]+)
      | (?P<vulgar>[{VULGAR_FRACTIONS}])""",
    re.VERBOSE,
)

SUM_INDEX = re.compile(r"(?:sum|∑)(?:\\limits)?_[{(]\s*([a-z])\s*=")
IN_A_DERIVATIVE = re.compile(r"∂|partial|(?<!\\c)d")
AFTER_LABEL = re.compile(r"[=≈∈]|\\in\b|\\approx")
DIGITS = re.compile("[0-9]+")
NUMBER_AFTER_NAME = re.compile(r"[0-9]+(?!\.[0-9])")
DECIMAL_COMMA = re.compile(r"(?:,|\{,\})([0-9]+)(?![0-9]|[.,][0-9])")
JOINED_TO_NAME = re.compile(r"[0-9]+p?")  # log10, log1p, expm1
WHOLE_DENOMINATOR = re.compile(r"/([0-9]+)(?![0-9]|\.[0-9])")
SCIENTIFIC = re.compile(r"[eE]([-+−]?[0-9]+)(?![0-9.])")
SUBSCRIPT = re.compile(rf"_\s*(?:\{{\s*([A-Za-z0-9]+)\s*\}}|([0-9]+|[A-Za-z]))|([{''.join(SUBSCRIPTS)}]+)")
INTEGER_NOTE = re.compile(
    r"(?:\bis\s+)?\b(?:an?y?\s+|all\s+|some\s+|every\s+)?integers?\b(?:\s+([a-z])\b)?", re.IGNORECASE
)

_D = r"(?:\\mathrm\{d\}|\\text\{d\}|\\differentialD\s*|\\partial\s*|∂|d)"
_ORDER = r"(?:\^\{?([0-9])\}?|([²³]))?"
NAME = rf"(?:\\?[A-Za-z]+|[{_GREEK}])(?:_\{{[^{{}}=]{{1,12}}\}}|_[A-Za-z0-9]+|[₀-₉]+|[0-9]+)?"
_ONE_NAME = rf"(\\[A-Za-z]+|[A-Za-z{_GREEK}])(_\{{\w+\}}|_?[0-9]+|[₀-₉]+)?"
DERIVATIVE = re.compile(
    rf"\\[dt]?frac\s*\{{\s*{_D}{_ORDER}\s*\}}\s*\{{\s*{_D}\s*{_ONE_NAME}{_ORDER}\s*\}}"
    rf"|{_D}{_ORDER}\s*/\s*{_D}{_ONE_NAME}{_ORDER}"
)

_DRESSED = rf"(?:\\(?:{_FONTS}|hat|bar|tilde|widehat)\s*(?:\{{\s*{NAME}\s*\}}|{NAME})(?:_\{{?\w+\}}?)?|{NAME}|ŵ)"
_MARK = r"(?:['`´′’″\"*∗⋆]|\^\{?(?:\*|\\ast|\\star|(?:\\prime\s*|\\doubleprime|')+)\}?|\^\{?\([0-9]+\)\}?|_\{?\*\}?)"
_ARGUMENTS = r"(?:\\m?left)?\((?:[^()=]|\([^()=]*\)){1,60}\)"
_D_PART = rf"{_D}{_ORDER}\s*(?:{NAME}{_ORDER})?"
_PLACE = rf"(?:{_ARGUMENTS}|\{{(?:[^{{}}]|\{{[^{{}}]*\}}){{1,60}}\}}|{NAME}\s*=\s*[-−]?[\w./]+|[-−]?[0-9.]+)"
_BAR = r"(?:\\(?:right|[Bb]igg?r?)\s*)?(?:\||\\r?vert|\\mid)"
_EVALUATED = rf"\s*(?:{_BAR}\s*(?:_\s*|(?=\())|(?(operator)(?!)|(?<=\s)at\s+)){_PLACE}"
LABEL = re.compile(
    rf"""(?:\\left\.\s*)?(?P<label>
          (?P<leibniz>\\[dt]?frac\s*\{{\s*{_D_PART}\s*\}}\s*\{{\s*(?:{_D_PART}\s*){{1,3}}\}}
                     |{_D_PART}\s*/\s*(?:{_D_PART}){{1,3}})(?:\s*[A-Za-z])?
        | (?P<operator>(?:(?:\\partial|∂|D)_\{{?\w+\}}?(?=\s*[A-Za-z])|grad\b
                         |(?:\\nabla|∇)(?:(?:\^\{{?2\}}?|²)?_(?:\{{(?:[^{{}}]|\{{\w+\}})+\}}|\\[a-z]+|\w))?
                         |(?:\\?arg\s*)?\\?(?:min|max)(?:imum|imi[sz]er)?(?![A-Za-z(])(?:_\{{?\w+\}}?)?)
                       (?:\^\{{?2\}}?|²)?\s*)?
          (?P<name>{_DRESSED})?(?P<marks>{_MARK}*)(?:_\{{?\w+\}}?)?
        )(?P<arguments>\s*{_ARGUMENTS})?
        (?(operator)(?:\s*(?:[·⋅•]|\\cdot)\s*{_DRESSED})?)(?P<place>{_EVALUATED})?
        (?=\s*&?\s*(?:=(?![<>/])|:=|≈|\\approx|∈|\\in(?![A-Za-z])))""",
    re.VERBOSE,
)
LEIBNIZ = re.compile(
    rf"\\[dt]?frac\s*\{{\s*{_D}\s*{_ONE_NAME}\s*\}}\s*\{{\s*{_D}\s*[a-z]\s*\}}|{_D}{_ONE_NAME}/{_D}[a-z](?![A-Za-z])"
)
PRIMED_CALL = re.compile(rf"[A-Za-z](?:['′’″]+|\^\{{?(?:\\prime)+\}}?)\s*{_ARGUMENTS}")
