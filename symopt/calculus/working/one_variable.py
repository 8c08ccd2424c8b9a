"""The steps that questions in one variable share: the domain, the derivative, its zeros and its signs."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy as sp
from sympy import Expr

from symopt.algebra.equation import Equation, Unknown
from symopt.algebra.equations import Solved, members_in, solved
from symopt.algebra.forms import factored_form, school_factors
from symopt.algebra.sign_tables import sign_table
from symopt.calculus.derivatives.differentiation import differentiate
from symopt.calculus.profile import Profile
from symopt.calculus.working.agreement import disagrees, have_meaning
from symopt.evidence import Chain, Phrase, Step, Table, Unsettled, chain, equation, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.symbolic import RealRoot
from symopt.reals.conditions import Condition
from symopt.reals.exact.decimals import briefly
from symopt.reals.exact.implicit_numbers import unnamed
from symopt.reals.exact.polynomials import derivative
from symopt.reals.kinks import kinks
from symopt.reals.line.cells import Piece
from symopt.reals.line.sets import REALS, Interval, K, PointSet, merged, union_tree

REACH = 20  # of the stretch on which infinitely many solutions are compared
MOST_COLUMNS = 7
MOST_CORNERS = 3
Signed = list[tuple[Interval, int]]


def has_one_formula(profile: Profile) -> bool:
    """An odd root is one formula to a reader, though the provers take its two sides apart."""
    typed = t.walk(profile.problem.tree)  # SymPy drops the bars of |x^2|, but the typed rule for them fails at 0
    has_bars = any(isinstance(node, t.Call) and node.name == "abs" for node in typed)
    return not has_bars and all(isinstance(kink.node, RealRoot) for kink in kinks(profile.problem.expr))


def domain_steps(profile: Profile) -> list[Step]:
    problem, steps = profile.problem, []
    if problem.natural and merged(profile.stated) != profile.domain and not profile.is_partial:
        steps.append(step("domain", say("#1 is defined on #2.", problem.symbol, union_tree(profile.domain))))
    if not has_one_formula(profile) and profile.open_pieces:
        lines = _piecewise(problem.label(), profile.open_pieces)
        steps += _without_bars(profile) or [
            step("pieces", "Write the function with one formula on each piece:", *lines)
        ]
    return steps


def _without_bars(profile: Profile) -> list[Step]:
    """Where absolute values, none inside another, are all that changes the formula."""
    problem, nodes = profile.problem, list(dict.fromkeys(kink.node for kink in kinks(profile.problem.expr)))
    insides = [node.args[0] for node in nodes if isinstance(node, sp.Abs) and not kinks(node.args[0])]
    if not nodes or len(insides) < len(nodes) or profile.is_partial or len(profile.open_pieces) > MOST_COLUMNS:
        return []
    try:
        steps = [each for inside in insides for each in _sign_changes(profile, inside)]
        rows = [
            (_with_its_ends(profile, cell), *(_sign_on(profile, inside, cell) for inside in insides), formula)
            for cell, formula in profile.open_pieces
        ]
    except Unsettled:
        return []
    text = "Remove the bars: $|u| = u$ where $u ≥ 0$, and $|u| = -u$ where $u ≤ 0$."
    table = step("pieces", text, Table((profile.x, *insides, problem.label()), tuple(rows)))
    formulas = [say("$#1 = #2$ on #3", problem.label(), row[-1], row[0]) for row in rows]
    return [*steps, table.establishing(listed(formulas))]


def _sign_changes(profile: Profile, inside: Expr) -> list[Step]:
    if not derivative(inside, profile.x).has(profile.x):
        return []  # a line's zero is plain to see
    school = solved(Equation(inside), Unknown(profile.x, profile.problem.signs), profile.domain)
    return [step("pieces.switch", say("The formula can change only where $#1 = 0$:", inside), school.working)]


def _sign_on(profile: Profile, inside: Expr, cell: Interval) -> Phrase:
    """The pieces are cut where it changes sign, so one point tells."""
    if not (sign := profile.problem.signs.sign(profile.line.value(inside, cell.sample))):
        raise Unsettled("the sample is a zero")
    return maths("≥ 0" if sign > 0 else "≤ 0")


def _with_its_ends(profile: Profile, cell: Interval) -> Interval:
    points = [each.low for each, _ in profile.pieces if each.is_point]
    return Interval(cell.low, cell.high, cell.low in points, cell.high in points)


def corner_steps(profile: Profile) -> list[Step]:
    steps = []
    for cell, value in (piece for piece in profile.pieces if piece[0].is_point):
        with suppress(Unsettled):
            slopes = profile.one_sided_slopes(cell.low, value)
            if slopes and not any(each.is_infinite for each in slopes) and profile.problem.signs.compare(*slopes):
                text = "At $#1 = #2$, the slope is #3 from the left and #4 from the right, so there is no derivative."
                steps.append(step("pieces.corner", say(text, profile.x, cell.low, *slopes)))
    return steps if len(steps) <= MOST_CORNERS else []


def _piecewise(name: Phrase, pieces: Sequence[Piece]) -> list[Chain]:
    return [equation(name, maths(r"#1 \ #2 \ #3", formula, "on", cell)) for cell, formula in pieces]


def slope_steps(profile: Profile, order: int = 1) -> list[Step]:
    if has_one_formula(profile):
        return list(differentiate(profile.problem, (profile.x,) * order)[1])
    slopes = [(cell, profile.slope(formula, order)) for cell, formula in profile.open_pieces]
    text = "Differentiate twice on each piece:" if order == 2 else "Differentiate on each piece:"
    return [step("diff.pieces", text, *_piecewise(profile.problem.label(primes=order), slopes))]


def shown_slope(profile: Profile, order: int) -> Expr:
    """Of a function with one formula, as the steps have left it."""
    return differentiate(profile.problem, (profile.x,) * order)[0]


def zero_steps(profile: Profile, order: int = 1) -> list[Step]:
    """How the zeros of the first or second derivative are found."""
    if has_one_formula(profile):
        inside = _in_one_period(profile, [Interval(c.low, c.high) for c in profile.domain if not c.is_point])
        return _zeros_on(profile, profile.open_pieces, shown_slope(profile, order), order, inside, "")
    steps, constant = [], []
    for formula in dict.fromkeys(formula for _, formula in profile.open_pieces):
        pieces = [piece for piece in profile.open_pieces if piece[1] == formula]
        cells, slope = _in_one_period(profile, [cell for cell, _ in pieces]), profile.slope(formula, order)
        if slope.is_number and slope != 0:
            constant += cells
        elif cells:
            steps += _zeros_on(profile, pieces, slope, order, cells, say(" on #1", union_tree(cells)))
    if constant:
        name = profile.problem.label(primes=order)
        steps.insert(0, step("solve.none", say("#1 is not 0 on #2.", name, listed(constant, " or "))))
    return steps


def _zeros_on(
    profile: Profile, pieces: list[Piece], slope: Expr, order: int, cells: list[Interval], where: object
) -> list[Step]:
    name = profile.problem.label(primes=order)
    found = PointSet.union(profile.zeros(piece, order) for piece in pieces)
    if found.intervals:
        return [step("solve.everywhere", say("$#1 = 0$ everywhere#2.", name, where))]
    if slope.is_number:
        return [step("solve.none", say("#1 is never 0.", name))]
    with suppress(Unsettled):
        school = solved(Equation(slope), Unknown(profile.x, profile.problem.signs), cells)
        is_comparable = have_meaning(profile.problem, [slope], [(at,) for at in found.points])
        if is_comparable and _agree(profile, school, pieces, order):
            solving = step("solve", say("Set $#1 = 0$#2:", name, where), school.working)
            return [solving.establishing(_where_zero(profile, name, school, where))]
    if profile.start is not None:
        found = replace(found, points=profile.each_once(found).points)
    return _by_algorithm(profile, maths("#1 = 0", name), slope, found, where)


def _where_zero(profile: Profile, name: Phrase, school: Solved, where: object) -> Phrase:
    if not school.values:
        return say("#1 is not 0#2", name, _scope(profile, where))
    places = listed([Equation(profile.x, value).tree for value in school.values])
    integers = say(", for any integer $k$") if any(value.has(K) for value in school.values) else ""
    return say("$#1 = 0$#2 at #3#4", name, " in one period" if profile.window else "", places, integers)


def _in_one_period(profile: Profile, cells: list[Interval]) -> list[Interval]:
    """The window of a period starts early, which a reader need not know."""
    if profile.start is None:
        return cells
    compare, start = profile.problem.signs.compare, profile.start
    later = [cell for cell in cells if compare(cell.high, start) > 0]
    return [Interval(start, cell.high, True) if compare(cell.low, start) < 0 else cell for cell in later]


def _agree(profile: Profile, school: Solved, pieces: list[Piece], order: int) -> bool:
    signs, x = profile.problem.signs, profile.x
    for cell, formula in pieces:
        cells = _in_one_period(profile, [cell])
        if any(value.has(K) for value in school.values):
            cells = profile.line.domain([Condition(REACH - x, ">"), Condition(x + REACH, ">")], cells)
            proved = [at for each in cells for at in profile.line.zeros(profile.slope(formula, order), each).points]
        else:
            proved = list(members_in(profile.zeros((cell, formula), order).points, cells, signs))
        worked = signs.ordered(members_in(school.values, cells, signs)) if cells else []
        if len(worked) != len(proved) or any(map(signs.compare, worked, signs.ordered(proved))):
            return disagrees(profile.problem)
    return True


def _by_algorithm(profile: Profile, claim: Phrase, slope: Expr, found: PointSet, where: object) -> list[Step]:
    steps = []
    if sum(abs(power) for _, power in school_factors(slope)[1]) > 1 and (product := factored_form(slope)) != slope:
        steps.append(step("solve.factor", say("Factor#1:", where), chain(slope, product)))
    how = "interval arithmetic" if found.searched else "computer algebra"
    if found.sequences:
        outcome = say("infinitely many solutions, as its angle is fixed only up to whole turns")
    elif found.points:
        outcome = say("only #1", listed([maths("#1 = #2", profile.x, briefly(at)) for at in found.points]))
    else:
        outcome = say("no solution")
    text = say("No school method solves #1. By #2, it has#3 #4.", claim, how, _scope(profile, where), outcome)
    roots = dict.fromkeys(root for at in found.points for root in unnamed(at))
    exact = tuple(step("solve.define", say("#1.", root.definition(profile.x))) for root in roots)
    return [*steps, step("algorithm.zeros", text, substeps=exact)]


def _scope(profile: Profile, where: object) -> object:
    if where or (profile.domain == [REALS] and not profile.is_partial):
        return where
    return say(" in #1", union_tree(_in_one_period(profile, profile.domain)))


def signs_of_slope(profile: Profile) -> Signed | None:
    """On each open interval between its zeros and gaps, where they are few enough for a table."""
    if not has_one_formula(profile):
        return None
    signed = []
    for piece in profile.open_pieces:
        if not (zeros := profile.zeros(piece)).is_finite:
            return None
        signed += profile.line.signed_by(profile.slope(piece[1]), piece[0], zeros)
    signed = [each for each in signed if not each[0].is_point]
    return signed if len(signed) <= MOST_COLUMNS else None


def table_of_signs(profile: Profile, order: int, signed: Signed, words: dict[int, str]) -> Table:
    name, unknown = profile.problem.label(primes=order), Unknown(profile.x, profile.problem.signs)
    return sign_table(name, shown_slope(profile, order), signed, unknown, (profile.problem.symbol, words))


def slope_table(profile: Profile, signed: Signed) -> Step:
    table = table_of_signs(profile, 1, signed, {1: "increasing", -1: "decreasing"})
    name = profile.problem.label(primes=1)
    return step("sign.table", say("Find the sign of #1 on each interval:", name), table).establishing(
        signs_in_words(name, signed)
    )


def signs_in_words(name: Phrase, signed: Signed) -> Phrase:
    cells = {sign: [cell for cell, own in signed if own == sign] for sign in (-1, 0, 1)}
    words = {-1: "negative", 0: "zero", 1: "positive"}
    parts = [say("#1 on #2", words[sign], listed(own)) for sign, own in cells.items() if own]
    return say("#1 is #2", name, listed(parts, ", and "))
