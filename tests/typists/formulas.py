"""Random formulas, their values, and wrong ones near them."""

import math
from fractions import Fraction

# A formula is a whole number, a name, or a tuple of an operation and its operands.
FUNCTIONS = {"sin": math.sin, "cos": math.cos, "ln": math.log, "sqrt": math.sqrt, "exp": math.exp, "atan": math.atan}


def value(formula, at):
    if not isinstance(formula, tuple):
        return (at | {"pi": math.pi})[formula] if isinstance(formula, str) else formula
    operation, *operands = formula
    a, *others = (value(each, at) for each in operands)
    if operation in FUNCTIONS:
        return FUNCTIONS[operation](a)
    if operation == "/":
        return a / others[0]
    return {"+": sum, "*": math.prod, "^": lambda pair: pair[0] ** pair[1]}[operation]([a, *others])


def is_negative(formula):
    if isinstance(formula, tuple):
        return formula[0] in "*/" and is_negative(formula[1])
    return isinstance(formula, int) and formula < 0


def negated(formula):
    if isinstance(formula, int):
        return -formula
    if isinstance(formula, tuple) and formula[0] in ("*", "/"):
        return (formula[0], negated(formula[1]), *formula[2:])
    return ("*", -1, formula)


def whole(dice):
    return dice.choice([-1, 1, 1]) * dice.randint(2, 9)


def number(dice):
    top, bottom = Fraction(whole(dice), dice.randint(1, 7)).as_integer_ratio()
    fraction = top if bottom == 1 else ("/", top, bottom)
    surd = ("*", whole(dice), ("sqrt", dice.choice([2, 3, 5])))
    return dice.choice([fraction, fraction, fraction, whole(dice), surd, ("/", "pi", dice.randint(2, 6))])


def term(dice, x):
    line = ("+", ("*", dice.randint(2, 5), x), dice.randint(1, 9))
    square, scaled = ("^", x, 2), ("*", whole(dice), x)
    shapes = [
        (x,), (square,), (("^", x, dice.choice([3, 4, -1, -2, ("/", 1, 2), ("/", 3, 2)])),), (("^", line, 2),),
        (("exp", scaled),), (x, ("exp", square)), (("sin", scaled),), (x, ("cos", square)), (("ln", line),),
        (("sqrt", ("+", square, 1)),), (("atan", x),),
    ]  # fmt: skip
    return dice.choice([("*", whole(dice), *dice.choice(shapes))] * 5 + [("/", whole(dice), line)])


def formula(dice, names="x"):
    terms = [term(dice, dice.choice(names)) for _ in range(dice.randint(1, 3))]
    terms += [whole(dice)] if dice.random() < 0.4 else []
    return ("+", *terms) if terms[1:] else terms[0]


def shuffled(dice, formula):
    if isinstance(formula, tuple) and formula[0] == "+":
        return ("+", *dice.sample(formula[1:], len(formula) - 1))
    return formula


def changed(dice, formula):
    """With one number changed, and checked to have another value."""

    def change(part):
        if not isinstance(part, tuple):
            return (
                dice.choice([n for n in (part + 1, part - 1, -part) if n]) if isinstance(part, int) else ("*", 2, part)
            )
        place = dice.randrange(1, len(part))
        return (*part[:place], change(part[place]), *part[place + 1 :])

    while True:
        other, at = change(formula), {"x": 0.731, "y": 1.377}
        try:
            if abs(value(other, at) - value(formula, at)) > 1e-3 and isinstance(value(other, at), int | float):
                return other
        except (ValueError, ZeroDivisionError):
            continue


def with_one_changed(dice, entries):
    place = dice.randrange(len(entries))
    return [changed(dice, each) if n == place else each for n, each in enumerate(entries)]


def rising(dice, count):
    found = {round(value(each, {}), 6): each for each in (number(dice) for _ in range(3 * count + 3))}
    return [found[size] for size in sorted(dice.sample(sorted(found), count))]
