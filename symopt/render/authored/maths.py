"""An author's LaTeX, checked command by command. Only what does nothing but print gets through."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection
from typing import NamedTuple

from symopt.evidence import InputError
from symopt.notation.names import GREEK_LETTERS
from symopt.notation.prose import LATEX_SIGNS, escape_latex
from symopt.render.commands import ACCENTS, ARGUMENTS, BRACKETS, FRACTIONS, FUNCTIONS, RELATIONS, SYMBOLS, WORD_COMMANDS

LONGEST, DEEPEST, MOST_COLUMNS, MOST_ROWS = 4000, 20, 20, 30
_TOKEN = re.compile(r"\\(?:begin|end) *\{[A-Za-z*]*\}|\\[A-Za-z]+|\\?.", re.DOTALL)
_AS_COMMAND = {sign: name + " " for name, sign in reversed(SYMBOLS.items()) if not sign.isascii()}
_AS_COMMAND |= {letter: f"\\{name} " for letter, name in GREEK_LETTERS.items()} | LATEX_SIGNS
_AS_COMMAND |= {"−": "-", "²": "^{2}", "³": "^{3}", "′": "'", "’": "'", "°": r"^{\circ}", "\N{NO-BREAK SPACE}": " "}
_SIZES = {f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")}
_FENCES = {"matrix": "[]", "bmatrix": "[]", "pmatrix": "()", "Bmatrix": "{}", "vmatrix": "||", "Vmatrix": "‖‖"}
_COLUMNS = dict.fromkeys((*_FENCES, "aligned", "array"), MOST_COLUMNS) | {"cases": 2, "gathered": 1}
_RESPELT = {r"\bm": r"\boldsymbol", r"\middle": r"\big", r"\lt": "<", r"\gt": ">", "\\\n": "\\ "}
_RESPELT |= {
    rf"\{end}{{{name}{star}}}": rf"\{end}{{{inner}}}"  # the form that may stand within a formula
    for name, inner in {"align": "aligned", "split": "aligned", "gather": "gathered", "equation": "gathered"}.items()
    for end in ("begin", "end")
    for star in ("", "*")
}
_NEGATED = {"=": r"\ne ", r"\in": r"\notin "}
_CURES = {
    r"\tag": r"write \qquad (1) after the formula",
    r"\hspace": r"write \quad",
    "%": r"write \% for a percent sign",
    "#": r"write \#",
    "$": r"write \$ for a dollar sign",
    **dict.fromkeys(("&", r"\\"), r"put the lines within \begin{aligned} and \end{aligned}"),
    r"\over": r"write \frac{a}{b}",
    r"\choose": r"write \binom{n}{k}",
    r"\rm": r"write \mathrm{...}",
    r"\bf": r"write \mathbf{...}",
    **dict.fromkeys((r"\argmin", r"\argmax"), r"write \arg\min or \arg\max"),
}
_BLACKBOARD = dict(zip("RZNQC", "ℝℤℕℚℂ", strict=True))


class Formula(NamedTuple):
    latex: str
    text: str  # its look in a terminal


def checked(source: str) -> Formula:
    """The LaTeX is the source, but for words within it, which are escaped. Raises `InputError`, with the cure."""
    if len(source) > LONGEST:
        raise InputError(f"it is longer than {LONGEST} characters: split it")
    reader = _Reader(re.sub(r"\\not *(=|\\in\b)", lambda found: _NEGATED[found[1]], source))
    latex, text = reader.run(())
    return Formula(" ".join(latex.split()) + (" " if latex.rstrip().endswith("\\") else ""), " ".join(text.split()))


def _grouped(text: str) -> str:
    text = text.strip()
    return text if re.fullmatch(r"[\d.]+|[∂d]?\w\W?(?<![-+/])|[*′⊤∞+-]|\([^()]*\)", text) else f"({text})"


class _Reader:
    def __init__(self, source: str) -> None:
        self.tokens = [_RESPELT.get(token, token) for token in reversed(_TOKEN.findall(source))]
        self.depth = 0

    def ahead(self) -> str:
        return next((token for token in reversed(self.tokens) if not token.isspace()), "")

    def take(self) -> str:
        while self.tokens and self.tokens[-1].isspace():
            self.tokens.pop()
        return self.tokens.pop() if self.tokens else ""

    def run(self, ends: Collection[str]) -> Formula:
        """Up to one of the ends, which is left to be taken."""
        parts: list[Formula] = []
        scripts: list[str] = []
        while self.tokens and (token := self.tokens[-1]) not in ends:
            if token in _AS_COMMAND:
                self.tokens[-1:] = reversed(_TOKEN.findall(_AS_COMMAND[token]))
            elif token.isspace():
                self.tokens.pop()
                parts.append(Formula(" ", " "))
            elif token in ("^", "_", "'"):
                parts.append(self.script(scripts, parts[-1].latex if parts else ""))
            elif token in (r"\limits", r"\nolimits") and self.follows_operator(parts):
                parts.append(Formula(self.take(), ""))
            else:
                scripts = []
                parts.append(self.atom())
        return Formula("".join(each.latex for each in parts), _plain(parts))

    @staticmethod
    def follows_operator(parts: list[Formula]) -> bool:
        last = next((each.latex for each in reversed(parts) if each.latex != " "), "")
        return last in (r"\sum", r"\prod", r"\int", r"\lim", r"\min", r"\max", r"\sup", r"\inf")

    def script(self, earlier: list[str], last: str) -> Formula:
        sign = self.take()
        place = "_" if sign == "_" else "^"
        if place in earlier and not (last == "'" and sign != "_"):
            raise InputError(f"it has two {place} in a row: put braces round one, as in x{place}{{y{place}2}}")
        earlier.append(place)
        if sign == "'":
            return Formula(sign, sign)
        latex, text = self.argument(sign)
        return Formula(sign + latex, text if text in ("*", "′") and sign == "^" else sign + _grouped(text))

    def argument(self, of: str) -> Formula:
        token = self.ahead()
        if token in ("", "}", "^", "_", "'", "&", r"\\", r"\right"):
            raise InputError(f"{of} lacks an argument: give it one in braces")
        if token in _AS_COMMAND:
            self.take()
            return self.nested(_AS_COMMAND[token])
        latex, text = self.atom()
        return Formula(latex if token == "{" or (of in "^_" and len(latex) == 1) else f"{{{latex}}}", text)

    def nested(self, source: str) -> Formula:
        self.tokens += ["}", *reversed(_TOKEN.findall(source)), "{"]
        return self.atom()

    def until(self, end: str, start: str) -> Formula:
        inner = self.run([end])
        if not self.take():
            raise InputError(f"{start} is never closed: add {end}")
        return inner

    def atom(self) -> Formula:
        self.depth += 1
        if self.depth > DEEPEST:
            raise InputError(f"it is nested more than {DEEPEST} deep: split it")
        found = self.starting_with(self.take())
        self.depth -= 1
        return found

    def starting_with(self, token: str) -> Formula:
        if token == "{":
            inner = self.until("}", "{")
            return Formula(f"{{{inner.latex.lstrip()}}}", inner.text.strip())
        if token == r"\left":
            opening, inner = self.bracket(token), self.until(r"\right", token)
            closing = self.bracket(r"\right")
            return Formula(opening.latex + inner.latex + closing.latex, opening.text + inner.text + closing.text)
        if token in _SIZES:
            return self.bracket(token)
        if token.startswith(r"\begin{"):
            return self.environment(token.removeprefix(r"\begin{")[:-1])
        if token in WORD_COMMANDS:
            return self.words(token)
        if token in ARGUMENTS:
            return self.command(token)
        if token in SYMBOLS or (token.isascii() and token.isalnum()):
            return Formula(token, SYMBOLS.get(token, token))
        raise InputError(_refusal(token))

    def bracket(self, size: str) -> Formula:
        if (token := self.take()) not in (*BRACKETS, "."):
            raise InputError(f"{size} needs a bracket after it, as in {size}(")
        return Formula(size + token + (" " if token[-1].isalpha() else ""), BRACKETS.get(token, ""))

    def command(self, name: str) -> Formula:
        option = Formula("", "")
        if name == r"\operatorname" and self.ahead() == "*":
            option = Formula(self.take(), "")
        if name == r"\sqrt" and self.ahead() == "[":
            self.take()
            index = self.until("]", "[")
            option = Formula(f"[{{{index.latex}}}]" if "]" in index.latex else f"[{index.latex}]", index.text)
        arguments = [self.argument(name) for _ in range(ARGUMENTS[name])]
        if name == r"\operatorname" and not re.fullmatch(r"\{(?:[A-Za-z -]|\\,)+\}", arguments[0].latex):
            raise InputError(r"\operatorname takes only letters: use \mathrm")
        latex = name + option.latex + "".join(each.latex for each in arguments)
        return Formula(latex, _command_text(name, option.text, [each.text for each in arguments]))

    def words(self, name: str) -> Formula:
        """Maths within them, between dollar signs, is moved out."""
        if self.take() != "{":
            raise InputError(f"{name} lacks an argument: give it one in braces")
        latex = text = words = ""
        while True:
            token = self.tokens.pop() if self.tokens else ""
            if token in ("$", "}"):
                latex, text, words = f"{latex}{name}{{{escape_latex(words)}}}", text + words, ""
                if token == "}":
                    return Formula(latex, text)
                inner = self.until("$", "$")
                latex, text = f"{latex}{{{inner.latex}}}", text + inner.text
            elif token in ("", "{") or (token.startswith("\\") and len(SYMBOLS.get(token, "")) != 1):
                raise InputError(f"{name} may hold only words, and needs its }}: close it before {token or 'the end'}")
            else:
                words += SYMBOLS[token] if token.startswith("\\") or token == "~" else token

    def environment(self, name: str) -> Formula:
        if name not in _COLUMNS:
            raise InputError(f"the environment {name} cannot be shown: use one of {', '.join(sorted(_COLUMNS))}")
        start, end, columns = rf"\begin{{{name}}}", rf"\end{{{name}}}", _COLUMNS[name]
        if name == "array":
            alignment = self.argument(start).latex.replace(" ", "")
            if not re.fullmatch(r"\{\|?(?:[lcr]\|?){1,20}\}", alignment):
                raise InputError("an array's columns must be l, c or r, as in {cc|c}")
            start, columns = start + alignment, len(re.findall("[lcr]", alignment))
        rows = [self.row(end, name)]
        while (token := self.take()) != end:
            if not token:
                raise InputError(f"{start} is never closed: add {end}")
            self.skip_row_gap()
            rows.append(self.row(end, name))
        if max(map(len, rows)) > columns or len(rows) > MOST_ROWS:
            raise InputError(f"this {name} may have up to {columns} columns and {MOST_ROWS} rows: check its & and \\\\")
        lines = ["&".join(cell.latex for cell in row) for row in rows]
        guarded = (f"{{}}{line}" if line.lstrip().startswith(("[", "*")) else line for line in lines)  # not options
        return Formula(start + r"\\".join(guarded) + end, _rows_text(name, rows))

    def row(self, end: str, environment: str) -> list[Formula]:
        rule = self.take() + " " if self.ahead() == r"\hline" and environment == "array" else ""
        first = self.run(["&", r"\\", end])
        cells = [Formula(rule + first.latex, first.text)]
        while self.ahead() == "&":
            self.take()
            cells.append(self.run(["&", r"\\", end]))
        return cells

    def skip_row_gap(self) -> None:
        if gap := re.match(r"\[-?[\d.]+ ?(?:pt|em|ex|mm|cm)\]", "".join(self.tokens[:-12:-1])):
            del self.tokens[-len(gap[0]) :]


def _plain(parts: list[Formula]) -> str:
    """A fraction is bracketed beside a factor, and a function's name is kept apart from a letter."""
    text = ""
    for place, part in enumerate(parts):
        following = next((each.text for each in parts[place + 1 :] if each.text.strip()), "")
        is_beside_factor = re.search(r"[\w)/] *$", text) or re.match(r"[\w(^√]", following)
        if part.latex.startswith(tuple(FRACTIONS)) and is_beside_factor:
            text += f"({part.text})"
        elif part.latex in FUNCTIONS:
            text += (" " if text[-1:].isalnum() else "") + part.text + (" " if following[:1].isalnum() else "")
        elif part.latex.startswith(("^", "_")) and following[:1].isalnum():
            text += part.text + " "
        elif part.latex in RELATIONS and part.latex.startswith("\\"):
            text += f" {part.text} "
        else:
            text += part.text
    return text


def _command_text(name: str, option: str, arguments: list[str]) -> str:
    first, last = arguments[0], arguments[-1]
    if name in FRACTIONS:
        return f"{_grouped(first)}/{_grouped(last)}"
    if name == r"\sqrt":
        return f"{_grouped(first)}^(1/{_grouped(option)})" if option else f"sqrt({first})"
    if name == r"\binom":
        return f"binom({first}, {last})"
    if name in ACCENTS:
        return "".join(character + ACCENTS[name] for character in first)
    if name == r"\mathbb":
        return _BLACKBOARD.get(first, first)
    return f"{last}[{first}]" if len(arguments) == 2 else first


def _rows_text(environment: str, rows: list[list[Formula]]) -> str:
    cells = [[cell.text.strip() for cell in row] for row in rows if any(cell.text.strip() for cell in row)]
    if environment in (*_FENCES, "array"):
        fences = _FENCES.get(environment, "[]")
        return fences[0] + "; ".join(", ".join(row) for row in cells) + fences[1]
    if environment == "cases":
        return "{" + "; ".join(", ".join(cell.rstrip(",") for cell in row) for row in cells) + "}"
    return "; ".join(" ".join(row) for row in cells)


def _refusal(token: str) -> str:
    if token == "}" or token.startswith((r"\right", r"\end{")):
        return f"{token} closes nothing: remove it, or add its opening"
    if token in _CURES:
        return f"{token} cannot stand here: {_CURES[token]}"
    if not token.startswith("\\"):
        return f"{token!r} is no mathematical symbol: put it in \\text{{...}}, or outside the dollar signs"
    close = difflib.get_close_matches(token, [*SYMBOLS, *ARGUMENTS], 1, 0.82)
    cure = f"did you mean {close[0]}?" if close else "use the common commands of amsmath, and no macros of your own"
    return f"{token} cannot be shown: {cure}"
