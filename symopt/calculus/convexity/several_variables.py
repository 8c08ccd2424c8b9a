"""Proofs of convexity in several variables: of the domain, and of the function on it."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import sympy as sp
from sympy import Expr, Symbol

from symopt.calculus.convexity import minors
from symopt.calculus.convexity.composition import WORD, Composer
from symopt.calculus.derivatives import smoothness
from symopt.calculus.stationary.definiteness import Inertia, inertia
from symopt.evidence import Step, Unsettled, listed, say, step
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition, negated, plain, smooth_domain, strictly
from symopt.reals.exact.polynomials import by_absolute_values, coefficients, derivative, is_affine
from symopt.reals.problem import Point, Problem
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region, prove
from symopt.reals.systems import solutions

MOST_VARIABLES = 5  # for a Hessian that is not constant
MOST_KINKS = 4


@dataclass(frozen=True)
class Curved:
    steps: tuple[Step, ...]
    strict: bool | None = None
    flat: Point | None = None  # if it is not strict, a direction in which its graph is straight

    @property
    def after_gradient(self) -> tuple[Step, ...]:
        """The steps, for a solution that has just found the gradient."""
        return tuple(each for each in self.steps if each.rule != minors.GRADIENT)


@lru_cache(maxsize=256)
def convex_domain(problem: Problem) -> Step | None:
    variables, conditions = problem.variables, plain(problem.domain)
    flat = [c for c in conditions if c.relation != "!=" and is_affine(c.expr, variables)]
    region, reasons = problem.signs.where(*flat), []
    for condition in (c for c in conditions if c not in flat):
        if not _follows(condition, region):
            if (reason := _keeps_convex(condition, variables, region)) is None:
                return _by_midpoints(problem, conditions)
            reasons += reason
        region = region.where(condition)
    if reasons:
        text = (
            "The domain is convex: each of its conditions is linear, or can be written as $g ≥ 0$ with a concave $g$."
        )
    elif flat:
        text = "The domain is given by linear conditions, so it is convex."
    else:
        text = "The function is defined everywhere."
    return step("convex.domain", text, substeps=tuple(reasons))


def _follows(condition: Condition, region: Region) -> bool:
    sides = {"!=": (1, -1), "=": ()}.get(condition.relation, (1,))
    return any(prove(side * condition.expr, region, condition.relation != ">=", decide=False) for side in sides)


def _keeps_convex(condition: Condition, variables: tuple[Symbol, ...], region: Region) -> list[Step] | None:
    """xz - y^2 > 0 is z - y^2/x > 0 where x is positive, and that side is concave."""
    if condition.relation not in (">", ">="):
        return None
    sides = [condition.expr]
    for x in variables:
        by_power = coefficients(condition.expr, x) or []
        for side in (1, -1) if len(by_power) == 2 and by_power[1].free_symbols else ():
            if prove(side * by_power[1], region, strict=True, decide=False):
                sides.append(side * (x + by_power[0] / by_power[1]))
        if len(by_power) == 3 and by_power[1] == 0 and by_power[2].is_positive:  # a cone, such as z^2 >= x^2 + y^2
            square = -by_power[0] / by_power[2]
            if prove(x, region, decide=False) and prove(square, region, decide=False):
                sides.append(x - sp.sqrt(square))
    found = (curved(side, -1, variables, region, decide=False) for side in sides)
    return next((list(each.steps) for each in found if each), None)


def _by_midpoints(problem: Problem, conditions: tuple[Condition, ...]) -> Step | None:
    if not all(c.expr.is_polynomial() for c in conditions):
        return None
    other = {x: sp.Dummy(real=True) for x in problem.variables}
    middle = {x: (x + y) / 2 for x, y in other.items()}
    ends = [*problem.signs.constraints, *conditions, *(c.replaced(other) for c in conditions)]
    for condition in conditions:
        if not z3_solver.impossible([*ends, *negated(condition.replaced(middle))]):
            return None
    return step(
        "convex.domain",
        "The domain is convex: a decision procedure (z3) shows that it holds the midpoint of any two of its points.",
    )


@lru_cache(maxsize=256)
def is_curved(problem: Problem, sign: int, decide: bool = True) -> Curved | None:
    """On a domain that is convex: 1 for convex, -1 for concave."""
    region = problem.signs.where(*problem.domain)
    return curved(
        smoothness.with_plain_roots(problem.expr, region), sign, problem.variables, region, decide, problem.symbol
    )


def curved(
    expr: Expr, sign: int, variables: tuple[Symbol, ...], region: Region, decide: bool, name: Node | None = None
) -> Curved | None:
    """`name` is the function's, if the expression is all of it."""
    if smoothness.may_jump(expr):
        return None
    by_rules, whole = Composer(variables, region, {expr: name} if name else {}).reasons(expr, sign), None
    is_small = len(sp.Add.make_args(expr)) <= 3 or expr.is_polynomial()
    if by_rules is None or (is_small and not smoothness.switches(expr)):
        whole = (
            _by_hessian(expr, sign, variables, region, decide=False, name=name)
            if is_small or by_rules is None
            else None
        )
        if whole and (by_rules is None or whole.strict is not None):
            return whole
    terms = sp.Add.make_args(expr)
    if by_rules is not None:
        ruled = _with_strictness(Curved(tuple(by_rules)), terms, sign, variables, region)
        return whole if whole and not ruled.strict and _suits_the_hessian(expr, variables, region) else ruled
    for thorough in _efforts(decide):
        parts = [curved(term, sign, variables, region, thorough) for term in terms] if len(terms) > 1 else [None]
        if all(parts):
            steps = (
                *(each for part in parts if part for each in part.steps),
                step("convex.rule", say("A sum of #1 terms is #1.", WORD[sign])),
            )
            return _with_strictness(Curved(steps), terms, sign, variables, region)
    return _by_hessian(expr, sign, variables, region, decide=True, name=name) if decide else None


def _suits_the_hessian(expr: Expr, variables: tuple[Symbol, ...], region: Region) -> bool:
    """Whether a course would take it before the composition rules: it is short, and no root is ever 0."""
    roots = (c.expr for c in smooth_domain(expr) if c.relation == ">=")
    is_smooth = all(prove(root, region, strict=True, decide=False) for root in roots)
    return is_smooth and sum(map(expr.has, variables)) == 2 and minors.is_short(minors.hessian_of(expr, variables))


def _efforts(decide: bool) -> tuple[bool, ...]:
    """Without the decision procedure first, and then with it if that is allowed."""
    return (False, True) if decide else (False,)


def _with_strictness(
    found: Curved, terms: tuple[Expr, ...], sign: int, variables: tuple[Symbol, ...], region: Region
) -> Curved:
    """Where every term curves the same way, it is enough that some of them together curve strictly."""
    quadratic = sp.Add(*(term for term in terms if term.is_polynomial(*variables)))
    strict = _by_hessian(quadratic, sign, variables, region, decide=False) if quadratic != 0 else None
    if strict and strict.strict:
        return Curved(
            (
                *found.steps,
                step(
                    "convex.strict",
                    say("Its part #1 is strictly #2, and so the sum is too.", quadratic, WORD[sign]),
                    substeps=strict.steps,
                ),
            ),
            True,
        )
    return found


def _by_hessian(
    expr: Expr, sign: int, variables: tuple[Symbol, ...], region: Region, decide: bool, name: Node | None = None
) -> Curved | None:
    used = tuple(x for x in variables if expr.has(x))
    if not used:
        return Curved((step("convex.rule", "The function is constant there."),), False, (sp.S.One,) * len(variables))
    if smoothness.switches(expr):
        return _across_kinks(expr, sign, variables, region, decide)
    matrix = minors.hessian_of(expr, used)
    name = name if used == variables else None  # with fewer variables, these are not its gradient and Hessian
    if matrix.free_symbols.isdisjoint(variables):
        try:
            form = inertia(sign * matrix, region)
        except Unsettled:
            form = None
        if form:
            if form.falling or not _smooth_inside(expr, variables, region):
                return None
            is_strict = not form.flat and used == variables
            steps = _of_constant_hessian(expr, used, matrix, sign, region, form, is_strict, name)
            if is_strict:
                return Curved(steps, True)
            # Under an equation, or edges that the parameters bring together, no chord may lie in a flat direction.
            is_thin = any(
                c.relation == "=" or not c.free_symbols <= set(variables) for c in _split(region, variables)[0]
            )
            along = dict(zip(used, form.flat[0], strict=True)) if form.flat else dict.fromkeys(used, sp.S.Zero)
            return Curved(steps) if is_thin else Curved(steps, False, tuple(along.get(x, sp.S.One) for x in variables))
    if len(used) > MOST_VARIABLES or not _smooth_inside(expr, variables, region):
        return None
    inside = _for_the_hessian(expr, variables, region)
    for strict, thorough in [(True, False), *((False, effort) for effort in _efforts(decide))]:
        if (reason := minors.signs_of_minors(matrix, sign, inside, strict, thorough)) is None:
            continue
        is_strict = (
            strict
            and used == variables
            and (_is_open(region, variables) or (expr.is_polynomial() and _definite_on(region, matrix, sign)))
        )
        where = " inside the domain" if _split(region, variables)[0] else ", whatever the point"
        return Curved(
            minors.explained(expr, used, reason, sign, strict, is_strict, name, where), True if is_strict else None
        )
    return None


def _of_constant_hessian(
    expr: Expr,
    used: tuple[Symbol, ...],
    matrix: sp.Matrix,
    sign: int,
    region: Region,
    form: Inertia,
    is_strict: bool,
    name: Node | None,
) -> tuple[Step, ...]:
    is_definite = not form.flat
    is_small = matrix.is_diagonal() or matrix.rows <= (4 if is_definite else 3)
    if is_small and (reason := minors.signs_of_minors(matrix, sign, region, is_definite, decide=False)):
        return minors.explained(expr, used, reason, sign, is_definite, is_strict, name)
    text = "Completing the squares in $vᵀHv$ shows that $H$ is #1 #2, so #4 is #3."
    kind = "definite" if is_definite else "semidefinite"
    ending = step("convex.definite", say(text, minors.SIDE[sign], kind, WORD[sign], name or expr))
    return minors.gradient_step(expr, used, name), minors.hessian_step(matrix), ending


def _split(region: Region, variables: tuple[Symbol, ...]) -> tuple[tuple[Condition, ...], Region]:
    """The conditions on the variables, and the assumptions on the parameters."""
    own = plain(c for c in region.constraints if not c.free_symbols.isdisjoint(variables))
    return own, Region(tuple(c for c in region.constraints if c not in own))


def _for_the_hessian(expr: Expr, variables: tuple[Symbol, ...], region: Region) -> Region:
    """A set on which the formula is smooth, and whose closure holds the region for every value of the parameters.

    An edge that moves with them may leave no interior: x > 0 and a x > 0 would say that a is positive.
    """
    (own, signs), smooth = _split(region, variables), smooth_domain(expr)
    moving = [c for c in own if c.relation == ">=" and not c.free_symbols <= set(variables)]
    if moving and smooth == strictly(smooth):
        return region.where(*smooth)
    return signs.where(*strictly(c for c in own if c not in moving), *strictly(smooth))


def _is_open(region: Region, variables: tuple[Symbol, ...]) -> bool:
    return all(c.relation != ">=" for c in _split(region, variables)[0])


def _definite_on(region: Region, matrix: sp.Matrix, sign: int) -> bool:
    leading = (solutions.determinant((sign * matrix)[:n, :n].tolist()) for n in range(1, matrix.rows + 1))
    return all(prove(minor, region, strict=True, decide=False) for minor in leading)


def around_interior(conditions: Iterable[Condition], variables: tuple[Symbol, ...]) -> tuple[Condition, ...]:
    """Conditions that hold all over the interior. Only a linear one is made strict: (x - 1)^2 >= 0 has no edge."""
    return tuple(strictly([c])[0] if is_affine(c.expr, variables) else c for c in conditions)


def _smooth_inside(expr: Expr, variables: tuple[Symbol, ...], region: Region) -> bool:
    """Whether the region has an interior, on which the formula is smooth but for isolated points."""
    own, signs = _split(region, variables)
    roots = [c.expr for c in smooth_domain(expr) if c.relation == ">="]
    edges = [c for c in own if c.relation == ">="]
    if any(c.relation == "=" for c in own) and edges or not _has_interior(region, edges):
        return False
    for edge in dict.fromkeys(roots + [c.expr for c in edges]):
        others = region.where(*around_interior((c for c in edges if c.expr != edge), variables))
        if is_affine(edge, variables) or prove(edge, others, strict=True, decide=False):
            continue
        slopes = [derivative(edge, x) for x in variables]
        rest = around_interior((c for c in own if c.expr != edge and c.relation != "="), variables)
        singular = solutions.solve([edge, *slopes], variables, rest, signs)
        if singular.loci or (singular.points and len(variables) == 1):
            return False
    return True


def _has_interior(region: Region, edges: list[Condition]) -> bool:
    strict = [c for c in region.constraints if isinstance(c, Condition) and c.relation != "="] + list(strictly(edges))
    names = sorted({x for c in strict for x in c.free_symbols}, key=str)

    def is_inside(point: dict[Symbol, Expr] | None) -> bool:
        return point is not None and all(c.holds_at(dict.fromkeys(names, sp.S.One) | point, region) for c in strict)

    easy = (dict.fromkeys(names, value) for value in (sp.S.One, sp.Rational(1, 8)))
    return not edges or any(map(is_inside, easy)) or is_inside(z3_solver.proposal(strict))


def _smooth_up_to(kink: Expr, piece: Expr, variables: tuple[Symbol, ...], region: Region) -> bool:
    """Whether no root in the piece is zero along the kink, where it could add a jump of its own to the slope."""
    own, signs = _split(region, variables)
    for root in (c.expr for c in smooth_domain(piece) if c.relation == ">="):
        if prove(root, region.where(Condition(kink, "=")), strict=True, decide=False):
            continue
        try:
            shared = solutions.solve([kink, root], variables, around_interior(own, variables), signs)
        except Unsettled:
            return False
        if shared.loci or (shared.points and len(variables) == 1):
            return False
    return True


def _across_kinks(expr: Expr, sign: int, variables: tuple[Symbol, ...], region: Region, decide: bool) -> Curved | None:
    """Each smooth piece curves the right way, and across each kink the slope jumps the right way."""
    expr = expr.replace(lambda e: isinstance(e, sp.Max | sp.Min), by_absolute_values)
    sizes = sorted(expr.atoms(sp.Abs), key=sp.default_sort_key)
    if (
        len(sizes) > MOST_KINKS
        or len(sizes) != len(smoothness.switches(expr))
        or any(size.args[0].has(sp.Abs) for size in sizes)
    ):
        return None
    names = {size: sp.Dummy(nonnegative=True) for size in sizes}
    outer, steps = expr.xreplace(names), []
    for size, name in names.items():
        slope = derivative(outer, name).xreplace({name: sp.S.Zero}).xreplace({v: k for k, v in names.items()})
        if slope.has(sp.zoo, sp.nan) or not prove(
            sign * slope, region.where(Condition(size.args[0], "=")), decide=decide
        ):
            return None
    for sides in itertools.product((1, -1), repeat=len(sizes)):
        piece = expr.xreplace({size: side * size.args[0] for size, side in zip(sizes, sides, strict=True)})
        where = [Condition(side * size.args[0], ">") for size, side in zip(sizes, sides, strict=True)]
        if not (found := _by_hessian(piece, sign, variables, region.where(*where), decide)):
            return None
        if not all(_smooth_up_to(size.args[0], piece, variables, region) for size in sizes):
            return None
        steps.append(step("convex.piece", say("Where #1:", listed([*where])), substeps=found.steps))
    turn = "never drops" if sign > 0 else "never rises"
    return Curved(
        (*steps, step("convex.kinks", say("Across each kink of #1 the slope #2, so it is #3.", expr, turn, WORD[sign])))
    )
