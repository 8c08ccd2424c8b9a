"""A function together with its variables, its domain and the assumptions on its parameters."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import sympy as sp
from sympy import Expr, Symbol

from symopt.caching import cached_property
from symopt.evidence import InputError, Phrase, Unsettled, listed, maths
from symopt.notation import tree as t
from symopt.notation.from_sympy import from_sympy
from symopt.notation.indexed import written_out
from symopt.notation.names import unused
from symopt.notation.printer import to_text
from symopt.notation.statement import Statement
from symopt.notation.symbolic import symbol, to_sympy
from symopt.notation.tree import Node
from symopt.pickling import Verbatim
from symopt.reals import domains
from symopt.reals.bounds import balls
from symopt.reals.compare.equality import Where
from symopt.reals.conditions import Condition, Constraint, from_trees, negated
from symopt.reals.exact.constants import CONSTANT_SIGNS
from symopt.reals.exact.decimals import briefly, terminating
from symopt.reals.interior import holds_around
from symopt.reals.powers import PowerRule
from symopt.reals.signs import z3_solver
from symopt.reals.signs.positivity import Region

Point = tuple[Expr, ...]
MOST_IN_BRACKETS = 12


@dataclass(frozen=True)
class Problem(Verbatim):
    name: str
    tree: Node  # as typed
    variables: tuple[Symbol, ...]
    stated: tuple[Node, ...] = ()  # each as `domains.stated` gives it
    assumed: tuple[Node, ...] = ()
    spelling: tuple[str, ...] = field(init=False, repr=False)  # steps show it, so caches must tell 3! from 6

    def __post_init__(self) -> None:
        object.__setattr__(self, "spelling", t.spelling(self.tree, *self.stated, *self.assumed))

    @classmethod
    def of(cls, statement: Statement) -> Problem:
        if statement.is_equation:
            raise InputError(
                f"this needs a function, and {to_text(statement.formula)} is an equation. "
                "Give a formula, or ask for tangent, normal, implicit-derivative or rate"
            )
        statement = written_out(statement)
        stated, assumed = (
            tuple(each for tree in trees for each in domains.stated(tree))
            for trees in (statement.domain, statement.assumptions)
        )
        # What is said of parameters alone is an assumption, and what is said of a variable is part of the domain.
        own = set(statement.variables)
        on_variables = tuple(each for each in stated + assumed if t.names(each) & own or not t.names(each))
        on_parameters = tuple(each for each in stated + assumed if each not in on_variables)
        variables = tuple(map(symbol, statement.variables))
        typed = cls(statement.name, statement.formula, variables, on_variables, on_parameters)
        typed.check()
        rule = PowerRule(frozenset(own), on_parameters)
        problem = replace(typed, stated=tuple(map(rule.applied, on_variables))).with_formula(typed.tree)
        return typed if problem == typed else problem

    def check(self) -> None:
        """Refuses what is not a real formula, before SymPy makes something complex of it."""
        balls.evaluator(self.tree)
        for condition in self.stated + self.assumed:
            if domains.is_finite_set(condition):
                member, members = t.children(condition)
                if not isinstance(member, t.Name) or t.names(members):
                    raise InputError(f"{to_text(condition)} should give one variable and numbers, as in w in {{1, 2}}")
                for each in () if domains.progression(members) else t.children(members):
                    _check_constant(each)
            else:
                balls.tester(condition)
                for side in t.children(condition):
                    check_constants(side)
        check_constants(self.tree)
        if len(self.assumed) > 1 and z3_solver.impossible(from_trees(self.assumed)):
            raise InputError("the assumptions contradict each other")
        if self.expr.has(sp.I, sp.zoo, sp.nan) or self._fails_everywhere():
            raise InputError(f"{to_text(self.tree)} has no real value on any interval")

    def _fails_everywhere(self) -> bool:
        """Whether a part that varies requires something of a constant that is false, as (-2)^x does."""
        own = {x.name for x in self.variables}
        varying = {need for node in t.walk(self.tree) if t.names(node) & own for need in domains.own_requirement(node)}
        needs = from_trees(need for need in domains.requirements(self.tree) if need in varying)
        return not all(need.holds_at({}, CONSTANT_SIGNS) for need in needs if not need.free_symbols)

    @cached_property
    def expr(self) -> Expr:
        return to_sympy(self.tree)

    @cached_property
    def finite_sets(self) -> dict[Symbol, Node]:
        found: dict[Symbol, Node] = {}
        for member, members in (t.children(c) for c in self.stated if domains.is_finite_set(c)):
            found.setdefault(to_sympy(member), members)
        return found

    @cached_property
    def relations(self) -> tuple[Node, ...]:
        """The stated domain, apart from `finite_sets`."""
        members = {domains.relation(from_sympy(x), "in", each) for x, each in self.finite_sets.items()}
        return tuple(domains.spelt_out(condition) for condition in self.stated if condition not in members)

    @cached_property
    def constraints(self) -> tuple[Constraint, ...]:
        return from_trees(need for each in self.relations for need in domains.with_requirements(each))

    @cached_property
    def natural(self) -> tuple[Constraint, ...]:
        """Where the formula is defined as typed."""
        needs = from_trees(domains.requirements(self.tree))
        own = [c for c in needs if not c.free_symbols.isdisjoint(self.variables) and c not in self.constraints]
        if len(self.variables) > 1:  # cases that cover everything are no restriction
            own = [c for c in own if isinstance(c, Condition) or not z3_solver.impossible(negated(c))]
        return tuple(own)

    @property
    def domain(self) -> tuple[Constraint, ...]:
        return self.constraints + self.natural

    @cached_property
    def cuts_by_powers(self) -> tuple[Node, ...]:
        """What the conventions for exponents take from the stated domain. A reader cannot be expected to know them."""
        needs = from_trees(need for tree in (self.tree, *self.relations) for need in domains.conventions(tree))
        given = from_trees((*self.assumed, *self.relations)) if needs else ()
        return tuple(c.tree for c in needs if not z3_solver.impossible([*given, *negated(c)]))

    @cached_property
    def unrestricted(self) -> Problem:
        """On all that the formula allows."""
        return replace(self, stated=())

    @cached_property
    def signs(self) -> Region:
        needs = from_trees(domains.requirements(self.tree))
        implied = (c for c in needs if c.free_symbols and c.free_symbols.isdisjoint(self.variables))
        return Region((*from_trees(self.assumed), *implied))

    @cached_property
    def parameters(self) -> tuple[Symbol, ...]:
        names = {name for tree in (self.tree, *self.stated) for name in t.names(tree)}
        return tuple(x for x in map(symbol, sorted(names)) if x not in self.variables)

    @property
    def letters(self) -> set[str]:
        return {x.name for x in self.variables + self.parameters}

    def fresh(self, wanted: str, *taken: str) -> Symbol:
        """The first of these names that is not its own, one of its letters, or taken."""
        return symbol(unused(wanted, {self.name, *self.letters, *taken}))

    @cached_property
    def where(self) -> Where:
        """For comparing formulas that come from this function, such as derivatives."""
        open_sides = (c for c in self.relations if not (isinstance(c, t.Relation) and c.signs == ("=",)))
        return Where((*open_sides, *self.where_parameters.conditions), (self.tree,))

    @cached_property
    def where_parameters(self) -> Where:
        return Where(tuple(constraint.tree for constraint in self.signs.constraints))

    def with_formula(self, tree: Node, name: str | None = None) -> Problem:
        rule = PowerRule(frozenset(x.name for x in self.variables), self.assumed, self.stated)
        return replace(self, tree=rule.applied(tree), name=name or self.name)

    def at(self, point: Point) -> dict[Symbol, Expr]:
        return dict(zip(self.variables, point, strict=True))

    def contains(self, point: Point) -> bool:
        """The one test of whether a point is in the domain."""
        at = self.at(point)
        if not all(self._is_member(at[x], x) for x in self.finite_sets):
            return False
        return all(constraint.holds_at(at, self.signs) for constraint in self.domain)

    def is_interior(self, point: Point) -> bool:
        """The one test of whether the domain holds the point and all that are near it."""
        if self.finite_sets or not self.contains(point):
            return False
        return holds_around(self.domain, self.at(point), self.signs)

    @cached_property
    def _listed_members(self) -> dict[Symbol, dict[Expr, None]]:
        sets = {x: each for x, each in self.finite_sets.items() if not domains.progression(each)}
        return {x: dict.fromkeys(map(to_sympy, t.children(each))) for x, each in sets.items()}

    def _is_member(self, value: Expr, x: Symbol) -> bool:
        if steps := domains.progression(self.finite_sets[x]):
            first, gap, count = map(sp.Rational, steps)
            place = self.signs.tidy((value - first) / gap)
            if place.free_symbols:
                raise Unsettled("the answer depends on whether #1 is in #2", value, self.finite_sets[x])
            nearest = sp.floor(place + sp.S.Half)
            return bool(0 <= nearest < count) and self.signs.is_zero(place - nearest)
        members = self._listed_members[x]
        return value in members or any(self.signs.is_zero(value - each) for each in members)

    def value(self, point: Point) -> Expr:
        return self.signs.value_at(self.expr, self.at(point))

    def label(self, point: Point | None = None, primes: int = 0) -> Phrase:
        """`c(w)`, or `c''(2)`."""
        point = point or self.variables
        marks = "'" * primes if primes <= 3 else f"^{{({primes})}}"
        shown = point if len(point) <= 6 else (*point[:2], t.Word("..."), point[-1])
        slots = ", ".join(f"#{n + 2}" for n in range(len(shown)))
        return maths(
            rf"#1{marks}{{\left({slots}\right)}}" if point != self.variables else f"#1{marks}({slots})",
            self.symbol,
            *shown,
        )

    @property
    def symbol(self) -> Node:
        return t.Name(self.name)

    def in_own_style(self, value: Expr) -> object:
        """As a decimal that ends, if the problem was typed with decimals."""
        has_decimals = any("." in number for number in self.spelling)
        return (has_decimals and terminating(value)) or value

    def named(self, point: Point) -> Phrase:
        """`w = 2`, or `(x, y) = (1, 2)`. Many coordinates are named one by one, so that a line can break."""
        if len(point) <= MOST_IN_BRACKETS:
            return maths("#1 = #2", self.variables, point)
        named: list[object] = [maths("#1 = #2", x, briefly(c)) for x, c in self.at(point).items() if c != 0]
        if len(named) < len(point):
            named.append("every other variable 0" if named else "every variable 0")
        return listed(named)


def check_constants(node: Node) -> None:
    if not t.names(node) and not isinstance(node, t.Relation | t.Joined):
        _check_constant(node)
        return
    if isinstance(node, t.Quotient) and t.rational(node.bottom) == 0:
        raise InputError(f"{to_text(node)} divides by zero")
    for child in t.children(node):
        check_constants(child)


def _check_constant(node: Node) -> None:
    try:
        if not isinstance(node, t.Number):
            balls.enclose(node)
    except ArithmeticError:
        raise InputError(f"{to_text(node)} has no real value") from None
