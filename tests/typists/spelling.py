"""A formula as each kind of typist writes it."""

import re

from typists.formulas import is_negative, negated, shuffled

STYLES = ("calculator", "tight", "latex", "unicode", "numpy", "mathematica", "toolbar")
RAISED = str.maketrans("0123456789-x", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻ˣ")


def spelt(formula, style, inside=()):
    """`inside` holds the operations that need brackets here."""
    if not isinstance(formula, tuple):
        names = {"latex": r"\pi ", "unicode": "π", "numpy": "np.pi", "mathematica": "Pi"}
        text = names.get(style, "pi") if formula == "pi" else str(formula)
        return bracketed(text, style) if inside and is_negative(formula) else text
    text = _spelt(formula[0], formula[1:], style)
    return bracketed(text, style) if formula[0] in inside or (inside and is_negative(formula)) else text


def bracketed(text, style):
    return rf"\left({text}\right)" if style == "latex" else f"({text})"


def _spelt(operation, operands, style):
    first, gap = operands[0], "" if style in ("tight", "latex") else " "
    if operation == "+":
        signed = (("-", negated(each)) if is_negative(each) else ("+", each) for each in operands[1:])
        return spelt(first, style) + "".join(f"{gap}{sign}{gap}{spelt(each, style, ('+',))}" for sign, each in signed)
    if operation == "*":
        return _product(operands, style)
    if operation == "/" and style == "latex":
        size = (
            rf"\frac{{{spelt(negated(first) if is_negative(first) else first, style)}}}{{{spelt(operands[1], style)}}}"
        )
        return "-" + size if is_negative(first) else size
    if operation == "/":
        top = spelt(first, style) if is_negative(first) else spelt(first, style, ("+",))
        return f"{top}/{spelt(operands[1], style, ('+', '*', '/'))}"
    if operation == "^":
        return spelt(first, style, ("+", "*", "/", "^", "exp")) + _raised(operands[1], style)
    if operation == "exp" and style not in ("numpy", "mathematica"):
        return "e" + _raised(first, style)
    inner = spelt(first, style)
    forms = {
        "latex": rf"\sqrt{{{inner}}}" if operation == "sqrt" else f"\\{operation}{bracketed(inner, style)}",
        "unicode": f"{operation}({inner})".replace("sqrt", "√"),
        "numpy": f"np.{operation}({inner})".replace("np.ln", "np.log"),
        "mathematica": f"{operation.capitalize()}[{inner}]".replace("Ln[", "Log[").replace("Atan", "ArcTan"),
    }
    return re.sub(r"(?<=[\\.])atan", "arctan", forms.get(style, f"{operation}({inner})"))


def _product(factors, style):
    first, *others = factors
    if first in (1, -1) and others:
        return ("-" if first == -1 else "") + spelt(("*", *others) if others[1:] else others[0], style, ("+",))
    text = spelt(first, style) if isinstance(first, int) else spelt(first, style, ("+", "/"))
    for each in others:
        following = spelt(each, style, ("+", "/"))
        sign = {"numpy": "*", "calculator": "*", "mathematica": " ", "latex": " "}.get(style, "")
        is_unclear = following[0].isdigit() or (not sign and re.search(r"\^\w+$|pi$", text))
        text += (r"\cdot " if style == "latex" else "*") + following if is_unclear else sign + following
    return text


def _raised(exponent, style):
    inner = spelt(exponent, "tight" if style in ("toolbar", "unicode") else style)
    if style == "toolbar":
        return f"<sup>{inner}</sup>"
    if style == "unicode" and re.fullmatch(r"-?\d*x?", inner):
        return inner.translate(RAISED)
    sign = "**" if style == "numpy" else "^"
    return (
        f"^{{{inner}}}" if style == "latex" else sign + (inner if re.fullmatch(r"\d+|[a-z]", inner) else f"({inner})")
    )


def plain(formula):
    return spelt(formula, "calculator")


def listed(dice, entries, style):
    return dice.choice([", ", ","]).join(spelt(shuffled(dice, each), style) for each in entries)


def enclosed(inner, brackets, style):
    if style != "latex":
        return brackets[0] + inner + brackets[1]
    left, right = ({"{": r"\{", "}": r"\}", "<": r"\langle ", ">": r"\rangle"}.get(each, each) for each in brackets)
    return rf"\left{left}{inner}\right{right}"


def infinity(style):
    return {"latex": r"\infty", "unicode": "∞", "numpy": "np.inf", "mathematica": "Infinity"}.get(style, "oo")
