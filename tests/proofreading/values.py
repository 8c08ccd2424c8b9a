"""The value of a printed formula, by mpmath alone. An array with one entry is a number."""

import itertools
import operator
from contextlib import suppress
from functools import reduce

import mpmath
from mpmath import matrix, mpf

from symopt.notation import tree as t

DIGITS, STEP, TINY = 70, mpf(2) ** -50, 1e-10
BASE, VARIABLE = "the point of tangency", "the variable of integration"  # kept beside the letters' values
CALLS = {"abs": abs, "max": max, "min": min}
SIGNS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}
OF_ARRAYS = {
    "mean": lambda a: sum(a[i, :] for i in range(a.rows)).T / a.rows,
    "sum": lambda a: mpmath.fsum(a),
    "tr": lambda a: mpmath.fsum(a[i, i] for i in range(a.rows)),
    "det": mpmath.det,
    "diag": lambda a: mpmath.diag(list(a)) if 1 in (a.rows, a.cols) else matrix([a[i, i] for i in range(a.rows)]),
}


def real(number):
    if isinstance(number, mpmath.mpc) or not mpmath.isfinite(number):
        raise ArithmeticError
    return number


def power(base, exponent, fraction):
    if base < 0 and fraction is not None and fraction.denominator % 2:
        return (-1) ** (fraction.numerator % 2) * (-base) ** exponent
    return real(base**exponent)


def slope(f, x, order=1):
    """By central differences."""
    if not order:
        return f(x)
    return (slope(f, x + STEP, order - 1) - slope(f, x - STEP, order - 1)) / (2 * STEP)


def array(of):
    return of if isinstance(of, matrix) else matrix([of])


def entrywise(f, *parts):
    like = next((each for each in parts if isinstance(each, matrix)), None)
    if like is None:
        return f(*parts)
    assert all((each.rows, each.cols) == (like.rows, like.cols) for each in parts if isinstance(each, matrix))
    return matrix(
        [
            [f(*(each[i, j] if isinstance(each, matrix) else each for each in parts)) for j in range(like.cols)]
            for i in range(like.rows)
        ]
    )


def times(a, b):
    return collapsed(a * b)


def collapsed(of):
    return of[0] if isinstance(of, matrix) and of.rows == of.cols == 1 else of


def is_near(a, b):
    """What has no limit matches only what has none either."""
    if isinstance(a, matrix) or isinstance(b, matrix):
        return all(entrywise(lambda *pair: int(is_near(*pair)), a, b))
    return abs(a - b) <= TINY * (1 + abs(a)) if mpmath.isfinite(a) else str(a) == str(b)


def with_entry(of, place, entry):
    changed = array(of).copy()
    changed[place] = entry
    return collapsed(changed)


def derivative(f, x, order):
    """By an array, a number's has that array's shape, and a vector's is the Jacobian."""
    if not isinstance(x, matrix):
        return slope(f, x, order)
    if order > 1:
        return derivative(lambda y: derivative(f, y, order - 1), x, 1)
    places = itertools.product(range(x.rows), range(x.cols))
    slopes = [slope(lambda y, place=place: f(with_entry(x, place, y)), x[place]) for place in places]
    if isinstance(slopes[0], matrix):
        return matrix([list(each) for each in slopes]).T
    return matrix([slopes[i : i + x.cols] for i in range(0, len(slopes), x.cols)])


def approached(f, to, side):
    """From two points very near it. It is `nan` if they neither agree nor run away."""
    with mpmath.workdps(8 * DIGITS):
        gaps = mpf(10) ** -40, mpf(10) ** -80
        far, near = (f(mpmath.sign(to) / gap if mpmath.isinf(to) else to + side * gap) for gap in gaps)
    if is_near(far, near):
        return near
    return mpmath.sign(near) * mpmath.inf if abs(far) > 1 and near / far > 1.1 else mpmath.nan


def limit(node, at):
    if isinstance(node.of, t.Integral):  # an improper one, whose ends `integral` approaches
        return value(node.of, at | {node.by[0]: value(node.to, at)})
    found = []
    with mpmath.workdps(8 * DIGITS):
        first, *rest = (value(each, at) for each in (node.to.items if node.by[1:] else [node.to]))

    def along(x):
        return value(node.of, at | dict(zip(node.by, [x, *(to + 0.7 * (x - first) for to in rest)], strict=True)))

    for side in [node.side] if node.side else [1, -1]:
        with suppress(ArithmeticError):
            found.append(approached(along, first, side))
    return found[0] if found and is_near(found[0], found[-1]) else mpmath.nan


def breaks(integrand, on, low, high):
    """Where a denominator, an absolute value or a condition changes sign."""
    switches = [node.bottom for node in t.walk(integrand) if isinstance(node, t.Quotient)]
    for node in t.walk(integrand):
        if isinstance(node, t.Relation):
            switches += itertools.starmap(t.difference, itertools.pairwise(node.members))
        if isinstance(node, t.Call) and node.name in CALLS:
            switches.append(reduce(t.difference, node.arguments))
    grid = mpmath.linspace(max(low, -20), min(high, 20), 38)
    for switch, (a, b) in itertools.product(switches, itertools.pairwise(grid)):
        with suppress(ArithmeticError):
            if (start := on(switch, a)) * on(switch, b) < 0:
                for _ in range(200):
                    a, b = ((a + b) / 2, b) if on(switch, (a + b) / 2) * start > 0 else (a, (a + b) / 2)
                yield a


def divergence(f, end, side):
    """Infinite if `f` is of the order of 1/x towards that end, or worse; and otherwise 0."""
    gap = mpf(10) ** -30
    weight = f(-side / gap) / gap if mpmath.isinf(end) else f(end + side * gap) * gap
    return mpmath.sign(weight) * mpmath.inf if abs(weight) > 1e-3 else 0


def integral(integrand, by, low, high, at):
    """By quadrature, between its kinks and poles."""
    if low >= high:
        return -integral(integrand, by, high, low, at) if low > high else mpf(0)

    def on(tree, x):
        with mpmath.workdps(DIGITS):
            return value(tree, at | {by: x})

    def piece(a, b):
        def f(x):
            return on(integrand, x) if a < x < b else 0

        if infinite := divergence(f, a, 1) + divergence(f, b, -1):
            return infinite
        with mpmath.workdps(25):
            return mpmath.quad(f, [a, b], maxdegree=6)

    inner = {x for x in breaks(integrand, on, low, high) if not is_near(x, low) and not is_near(x, high)}
    return sum(itertools.starmap(piece, itertools.pairwise([low, *sorted(inner), high])))


def at_an_end(node, end, side, at):
    def f(x):
        return value(node, at | {at[VARIABLE]: x})

    with suppress(ArithmeticError):
        return real(f(real(end)))
    return approached(f, end, side)


def value(node, at):
    """Raises `ArithmeticError` where there is none."""
    match node:
        case t.Number(number):
            return mpf(number.numerator) / number.denominator
        case t.Name(name):
            return at[name]
        case t.Constant(name):
            return +{"pi": mpmath.pi, "e": mpmath.e, "oo": mpmath.inf}[name]
        case t.Implicit(number):
            return mpf(number.decimal(DIGITS))
        case t.Derivative(of, by, order):
            return derivative(lambda x: value(of, {**at, by: x}), at[by], order)
        case t.Limit():
            return limit(node, at)
        case t.Integral((of, t.Name(by))):  # a tangent stands for it, since only its slope is ever compared
            return value(of, at[BASE]) * at[by]
        case t.Integral((of, t.Name(by), low, high)):
            return integral(of, by, value(low, at), value(high, at), at)
        case t.Evaluation(of, low, high):
            return at_an_end(of, value(high, at), -1, at) - at_an_end(of, value(low, at), 1, at)
        case t.Indexed(name, index):
            return collapsed(array(at[name if name in at else name.upper()])[int(value(index, at)) - 1, :].T)
        case t.IndexSum(body, index, first, last):
            places = range(int(value(first, at)), int(value(last, at)) + 1)
            return sum(value(body, at | {index: mpf(place)}) for place in places)
        case t.Identity(size) | t.Ones(size):
            length = int(at.get(size, size))
            return collapsed(mpmath.eye(length) if isinstance(node, t.Identity) else mpmath.ones(length, 1))
        case t.Cases(values, conditions):
            for own, condition in itertools.zip_longest(values, conditions):
                if condition is None or value(condition, at):
                    return value(own, at)
            raise ArithmeticError
        case t.Joined(items, by):
            return {"or": any, "and": all}[by](value(item, at) for item in items)
    return combined(node, [value(child, at) for child in t.children(node)])


def combined(node, parts):
    match node:
        case t.Relation(_, signs):
            return all(SIGNS[sign](a, b) for sign, a, b in zip(signs, parts, parts[1:], strict=False))
        case t.Negative():
            return -parts[0]
        case t.Group((_,), "()"):
            return parts[0]
        case t.Matrix(_, columns):
            return collapsed(matrix([parts[i : i + columns] for i in range(0, len(parts), columns)]))
        case t.Transpose():
            return collapsed(array(parts[0]).T)
        case t.Norm(_, order):
            return mpmath.norm(list(array(parts[0])), {"1": 1, "oo": mpmath.inf}.get(order, 2))
        case t.Product():
            return reduce(times, parts)
        case t.Root(_, index):
            return entrywise(lambda x: power(x, 1 / mpf(index), 1 / t.rational(t.number(index))), *parts)
        case t.Power() if isinstance(parts[0], matrix) and parts[0].rows == parts[0].cols:
            return parts[0] ** int(parts[1])
        case t.Power(_, exponent):
            return entrywise(lambda *pair: power(*pair, t.rational(exponent)), *parts)
        case t.Call("odot"):
            return entrywise(lambda *own: mpmath.fprod(own), *parts)
        case t.Call(name) if name in OF_ARRAYS:
            return collapsed(OF_ARRAYS[name](array(*parts)))
        case t.Call(name):
            return entrywise(lambda *own: real((CALLS.get(name) or getattr(mpmath, name))(*own)), *parts)
    return entrywise({t.Sum: lambda *own: mpmath.fsum(own), t.Quotient: operator.truediv}[type(node)], *parts)
