"""Which parts of a formula are affine, and the function of plain numbers that is applied to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from symopt.calculus.convexity.curvature import convexity
from symopt.calculus.matrices.optima.entries import entry
from symopt.calculus.matrices.optima.facts import Facts
from symopt.calculus.matrices.optima.reduction import Reduction
from symopt.calculus.results import Convexity, Curvature
from symopt.evidence import InputError, Phrase, Step, listed, maths
from symopt.notation import tree as t
from symopt.notation.functions import KNOWN
from symopt.notation.names import unused
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition
from symopt.reals.problem import Problem

MOST_ARGUMENTS = 2
_convexity = lru_cache(maxsize=256)(convexity)


def spread_over(node: Node, facts: Facts) -> tuple[Node, list[Node]] | None:
    """The one factor that varies, and the constants that it is multiplied or divided by."""
    match node:
        case t.Negative(of):
            return of, []
        case t.Quotient(top, bottom) if not facts.varies(bottom):
            return top, [bottom]
        case t.Product(factors) | t.Call("odot", factors) if len(own := [*filter(facts.varies, factors)]) == 1:
            return own[0], [each for each in factors if not facts.varies(each)]
    return None


def is_affine(node: Node, facts: Facts) -> bool:
    if not facts.varies(node) or isinstance(node, t.Name | t.Indexed):
        return True
    if isinstance(node, t.Sum | t.Transpose | t.IndexSum) or getattr(node, "name", "") in ("tr", "diag", "mean"):
        return all(is_affine(part, facts) for part in node.parts)
    spread = spread_over(node, facts)
    return spread is not None and is_affine(spread[0], facts)


@dataclass(frozen=True)
class View:
    """A formula that goes entry by entry, as a function of plain numbers."""

    reduction: Reduction
    arguments: dict[Node, t.Name]
    is_summed: bool  # the formula is the sum of the entries

    @property
    def problem(self) -> Problem:
        return self.reduction.problem

    @property
    def shown(self) -> object:
        return self.reduction.shown(self.problem.tree)

    @property
    def definitions(self) -> Phrase:
        return listed([maths("#1 = #2", name, node) for node, name in self.arguments.items()])

    def curved(self, sign: int) -> tuple[Step, ...] | None:
        found = _convexity(self.problem)
        wanted = (Curvature.AFFINE, Curvature.CONVEX if sign > 0 else Curvature.CONCAVE)
        return self.reduction.steps(found.steps) if isinstance(found, Convexity) and found.curvature in wanted else None


@dataclass
class _Viewer:
    facts: Facts
    chosen: Sequence[Node]
    arguments: dict[Node, t.Name] = field(default_factory=dict)
    constants: dict[Node, t.Name] = field(default_factory=dict)

    def is_argument(self, node: Node) -> bool:
        return node in self.chosen if self.chosen else is_affine(node, self.facts) and not isinstance(node, t.Negative)

    def of(self, node: Node) -> Node:
        """Raises `LookupError` for what does not go entry by entry."""
        model = self.facts.model
        if not t.names(node) and all(isinstance(each, t.ARITHMETIC) for each in t.walk(node)):
            return node
        if isinstance(node, t.Relation | t.Joined):
            return t.map_children(node, self.of)
        if not self.facts.varies(node):
            return self.constants.setdefault(node, t.Name(f"zzzzzz_{len(self.constants)}"))
        if self.is_argument(node):
            taken = {*model.names, *(each.name for each in self.arguments.values())}
            return self.arguments.setdefault(node, t.Name(unused("u v z s q", taken)))
        arrays = [shape for shape in map(model.dimensions.shape, node.parts) if shape.sizes]
        match node:
            case t.Call("odot", factors):
                return t.Product(tuple(map(self.of, factors)))
            case t.Product() if len(arrays) > 1:
                pass
            case t.Power() if model.dimensions.shape(node.base).is_matrix:
                pass
            case t.Call(name) if name not in KNOWN:
                pass
            case _ if isinstance(node, (*t.ARITHMETIC, t.Cases)):
                return t.map_children(node, self.of)
        raise LookupError


def scalar_view(node: Node, facts: Facts, arguments: Sequence[Node] = ()) -> View | None:
    """Without `arguments`, they are the largest affine parts."""
    viewer, is_summed = _Viewer(facts, arguments), False
    match node:
        case t.Product((t.Transpose(left), right)) if not facts.model.dimensions.shape(node).sizes:
            node, is_summed = t.Call("odot", (left, right)), True
    try:
        tree = viewer.of(node)
    except LookupError:
        return None
    is_product = isinstance(tree, t.Product) and all(isinstance(each, t.Name) for each in tree.factors)
    if not arguments and (len(viewer.arguments) > MOST_ARGUMENTS or is_product):  # that is for the Hessian
        return None
    values = {symbol(name.name): entry(facts.form(each)) for each, name in viewer.constants.items()}
    bounds = [each for part, name in viewer.arguments.items() for each in _bounds(part, name, facts)]
    unknowns = tuple(symbol(name.name) for name in viewer.arguments.values())
    try:
        reduction = Reduction.of_tree(
            facts, tree, values, unknowns, bounds, unused("g h p", {*facts.model.names, facts.model.name})
        )
    except InputError:
        return None
    return View(reduction, viewer.arguments, is_summed)


def _bounds(part: Node, name: t.Name, facts: Facts) -> list[Condition]:
    if isinstance(part, t.Norm):
        return [Condition(symbol(name.name), ">=")]
    value = entry(facts.form(part))
    known = (
        Condition(side * symbol(name.name), relation)
        for relation in (">", ">=")
        for side in (1, -1)
        if facts.holds(Condition(side * value, relation))
    )
    return [each] if (each := next(known, None)) else []
