"""Formulas for tests: read from text, or seeded random ones that come with an independent mpmath function."""

import mpmath

from symopt.notation.names import vocabulary
from symopt.notation.reader import read
from symopt.notation.symbolic import to_sympy

UNARY = {
    "sin({})": mpmath.sin,
    "cos({})": mpmath.cos,
    "atan({})": mpmath.atan,
    "tanh({})": mpmath.tanh,
    "e^(({})/9)": lambda u: mpmath.exp(u / 9),
    "({})^2": lambda u: u**2,
    "({})^3": lambda u: u**3,
    "-({})": lambda u: -u,
    "sqrt(1+({})^2)": lambda u: mpmath.sqrt(1 + u**2),
    "ln(2+({})^2)": lambda u: mpmath.log(2 + u**2),
}
BINARY = {
    "({})+({})": lambda a, b: a + b,
    "({})-({})": lambda a, b: a - b,
    "({})*({})": lambda a, b: a * b,
    "({})/(3+({})^2)": lambda a, b: a / (3 + b**2),
}


def random_formula(dice, depth, names="x"):
    if depth == 0:
        place, scale = dice.randrange(len(names)), dice.randint(1, 3)
        return f"{scale}*{names[place]}", lambda *point: scale * point[place]
    first, f = random_formula(dice, depth - 1, names)
    if dice.random() < 0.5:
        form, apply = dice.choice(list(UNARY.items()))
        return form.format(first), lambda *point: apply(f(*point))
    (second, g), (form, apply) = random_formula(dice, dice.randrange(depth), names), dice.choice(list(BINARY.items()))
    return form.format(first, second), lambda *point: apply(f(*point), g(*point))


def tree(text):
    return read(str(text), vocabulary(author=True))


def expr(text):
    return to_sympy(tree(text))
