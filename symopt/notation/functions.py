"""The table of known functions. A new function is one new row.

Formulas in a row are written in our own notation, in the argument `u`.
"""

from dataclasses import dataclass
from math import inf, pi

HALF_PI = pi / 2 + 1e-15  # rounded up, since ranges are used as bounds


@dataclass(frozen=True)
class Known:
    name: str
    spellings: str = ""  # other names, separated by spaces
    derivative: str = ""
    domain: str = ""
    same_as: str = ""  # the definition by exp, ln, sin and cos, which the solvers work with
    inverse: str = ""  # for a function that is one-to-one
    monotone: int = 0  # 1 rising, -1 falling, on the whole domain
    curvature: int = 0  # 1 convex, -1 concave, on the whole domain
    values: tuple[float, float] = (-inf, inf)
    switch: str = ""  # changes sign where the formula or an inverse's branch changes
    arc: str = ""  # what `^-1` means
    many: bool = False  # takes several arguments
    latex: str = ""
    sympy: str = ""
    arb: str = ""
    numpy: str = ""  # empty where `same_as` serves


ROWS = (
    Known("exp", "", "exp(u)", inverse="ln(u)", monotone=1, curvature=1, values=(0, inf), numpy="exp"),
    Known("ln", "log", "1/u", "u > 0", inverse="exp(u)", monotone=1, curvature=-1, sympy="log", arb="log",
          numpy="log"),
    Known("sin", "", "cos(u)", values=(-1, 1), arc="asin", numpy="sin"),
    Known("cos", "", "-sin(u)", values=(-1, 1), arc="acos", numpy="cos"),
    Known("tan", "tg", "sec(u)^2", "cos(u) != 0", "sin(u)/cos(u)", arc="atan", numpy="tan"),
    Known("cot", "cotan", "-csc(u)^2", "sin(u) != 0", "cos(u)/sin(u)", arc="acot"),
    Known("sec", "", "sec(u) tan(u)", "cos(u) != 0", "1/cos(u)", arc="asec"),
    Known("csc", "cosec", "-csc(u) cot(u)", "sin(u) != 0", "1/sin(u)", arc="acsc"),
    Known("asin", "arcsin", "1/sqrt(1-u^2)", "1-u^2 >= 0", inverse="sin(u)", monotone=1,
          values=(-HALF_PI, HALF_PI), latex=r"\arcsin", numpy="arcsin"),
    Known("acos", "arccos", "-1/sqrt(1-u^2)", "1-u^2 >= 0", inverse="cos(u)", monotone=-1,
          values=(0, 2 * HALF_PI), latex=r"\arccos", numpy="arccos"),
    Known("atan", "arctan arctg", "1/(1+u^2)", inverse="tan(u)", monotone=1, values=(-HALF_PI, HALF_PI),
          latex=r"\arctan", numpy="arctan"),
    Known("sinh", "", "cosh(u)", same_as="(exp(u)-exp(-u))/2", monotone=1, arc="asinh", numpy="sinh"),
    Known("cosh", "", "sinh(u)", same_as="(exp(u)+exp(-u))/2", curvature=1, values=(1, inf), arc="acosh",
          numpy="cosh"),
    Known("tanh", "", "sech(u)^2", same_as="(exp(2u)-1)/(exp(2u)+1)", monotone=1, values=(-1, 1),
          arc="atanh", numpy="tanh"),
    Known("coth", "", "-csch(u)^2", "u != 0", "(exp(2u)+1)/(exp(2u)-1)", arc="acoth"),
    Known("sech", "", "-sech(u) tanh(u)", same_as="2/(exp(u)+exp(-u))", values=(0, 1), arc="asech"),
    Known("csch", "cosech", "-csch(u) coth(u)", "u != 0", "2/(exp(u)-exp(-u))", arc="acsch"),
    Known("asinh", "arcsinh arsinh", "1/sqrt(u^2+1)", same_as="ln(u+sqrt(u^2+1))", monotone=1,
          numpy="arcsinh"),
    Known("acosh", "arccosh arcosh", "1/sqrt(u^2-1)", "u-1 >= 0", "ln(u+sqrt(u^2-1))", monotone=1,
          curvature=-1, values=(0, inf), numpy="arccosh"),
    Known("atanh", "arctanh artanh", "1/(1-u^2)", "1-u^2 > 0", "(ln(1+u)-ln(1-u))/2", monotone=1,
          numpy="arctanh"),
    Known("abs", "", "u/abs(u)", curvature=1, values=(0, inf), switch="u", sympy="Abs", arb="__abs__",
          numpy="abs"),
    Known("sign", "sgn signum", "0", values=(-1, 1), switch="u", arb="sgn", numpy="sign"),
    Known("max", many=True, monotone=1, curvature=1, sympy="Max", numpy="maximum"),
    Known("min", many=True, monotone=1, curvature=-1, sympy="Min", numpy="minimum"),
)  # fmt: skip

KNOWN = {row.name: row for row in ROWS}
BY_SYMPY_NAME = {row.sympy or row.name: row for row in ROWS}

# Names that stand for a formula in the functions above.
SHORTHANDS = {
    "sqrt": r"\sqrt{u}",
    "cbrt": r"\sqrt[3]{u}",
    "sigmoid": "1/(1+e^(-u))",
    "softplus": "ln(1+e^u)",
    "relu": "max(0, u)",
    "log10": "ln(u)/ln(10)",
    "log2": "ln(u)/ln(2)",
    "acot": "pi/2 - atan(u)",
    "asec": "acos(1/u)",
    "acsc": "asin(1/u)",
    "acoth": "atanh(1/u)",
    "asech": "acosh(1/u)",
    "acsch": "asinh(1/u)",
    "log1p": "ln(1+u)",
    "expm1": "e^u - 1",
}
OF_TWO = {"pow": "u^v", "power": "u^v", "rational": "u/v"}
# As a course gives them, by `u`. The base of `log` is `v`.
SHORTHAND_DERIVATIVES = {
    "sigmoid": "sigmoid(u) (1 - sigmoid(u))",
    "softplus": "sigmoid(u)",
    "log": "1/(u ln(v))",
    "log10": "1/(u ln(10))",
    "log2": "1/(u ln(2))",
    "acot": "-1/(1+u^2)",
    "asec": "1/(abs(u) sqrt(u^2-1))",
    "acsc": "-1/(abs(u) sqrt(u^2-1))",
    "acoth": "1/(1-u^2)",
    "asech": "-1/(u sqrt(1-u^2))",
    "acsch": "-1/(abs(u) sqrt(1+u^2))",
    "log1p": "1/(1+u)",
    "expm1": "e^u",
}
FORMULAS = {**SHORTHANDS, "exp": "e^u", "log": "ln(u)/ln(v)"}

SPELLINGS = {
    **{spelling: row.name for row in ROWS for spelling in (row.name, *row.spellings.split())},
    **{name: name for name in (*SHORTHANDS, *OF_TWO)},
    **{"arc" + name[1:]: name for name in ("acot", "asec", "acsc", "acoth", "asech", "acsch")},
    **{"ar" + name[1:]: name for name in ("acoth", "asech", "acsch")},
    "expit": "sigmoid",
}

# Read only where the arrays are letters.
TRIGONOMETRIC = {"sin", "cos", "tan", "cot", "sec", "csc"}
MATRIX_OPERATIONS = {"tr", "det", "inv", "pinv", "diag", "mean", "median", "total", "norm", "dot", "transpose"}
MATRIX_OPERATIONS |= {"softmax", "dsigmoid", "adj", "var", "outer", "solve", "cov", "cof", "square", "multiply"}

LATEX_HAS = {"exp", "ln", "sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "max", "min"}
LATEX_HAS |= {"det"}
