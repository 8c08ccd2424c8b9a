"""The formula that holds near a place, where a function has cases or absolute values."""

from __future__ import annotations

from symopt.calculus.limits.approach import SIDES, Approach
from symopt.evidence import Phrase, Step, Unsettled, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.filling import neat
from symopt.notation.symbolic import to_sympy
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.conditions import from_trees


def on_branch(tree: Node, way: Approach) -> tuple[Node, list[Step]]:
    """Without the choices that come out the same all along the way."""
    choices: list[Phrase] = []

    def resolved(node: Node) -> Node:
        if not way.moves(node):
            return node
        if isinstance(node, t.Cases):
            return node if (case := _case(node, way)) is None else resolved(case)
        node = t.map_children(node, resolved)
        if (branch := _branch(node, way)) is None:
            return node
        choices.append(maths("#1 = #2", node, branch))
        return branch

    if (found := resolved(tree)) == tree:
        return tree, []
    reason = say("#1, so ", listed([*dict.fromkeys(choices)])) if choices else ""
    return found, [step("limit.branch", say("#1, #2the formula is #3.", _near(way), reason, found))]


def _near(way: Approach) -> Phrase:
    if way.is_far:
        return say("For large #1" if way.at > 0 else "For large negative #1", way.x)
    return say("Just to the #1 of #2", SIDES[way.side], way.at) if way.side else say("On both sides of #1", way.at)


def _case(cases: t.Cases, way: Approach) -> Node | None:
    guards = [from_trees(domains.with_requirements(domains.all_of(domains.stated(c)))) for c in cases.conditions]
    try:
        places = {
            next((n for n, guard in enumerate(guards) if side.meets(guard)), len(guards)) for side in way.each_side
        }
    except Unsettled:
        return None
    return cases.values[min(places)] if len(places) == 1 and min(places) < len(cases.values) else None


def _branch(node: Node, way: Approach) -> Node | None:
    match node:
        case t.Call("abs" | "sign" as name, (of,)) if (sign := way.sign(to_sympy(of))) is not None:
            return t.number(sign) if name == "sign" else _signed(of, sign)
        case t.Call("max" | "min" as name, arguments):
            beaten = (0, 1) if name == "max" else (0, -1)
            return next(
                (a for a in arguments if all(way.sign(to_sympy(a) - to_sympy(b)) in beaten for b in arguments)), None
            )
        case t.Root(t.Power(of, t.TWO), 2) if sign := way.sign(to_sympy(of)):
            return _signed(of, sign)
    return None


def _signed(tree: Node, sign: int) -> Node:
    return tree if sign >= 0 else neat(t.Negative(tree))
