"""A function of numbers that is a sum over data. Once it is split, the data are only a few parameters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import sympy as sp
from sympy import Expr, Symbol

from symopt.algebra.matrices import forms as m
from symopt.algebra.matrices import operations
from symopt.algebra.matrices.reading import without_sigmoid
from symopt.algebra.matrices.rewriting import multiplied_out
from symopt.algebra.matrices.writing import value_tree
from symopt.caching import cached_property
from symopt.calculus.matrices.differentiation import label, worked_derivative
from symopt.calculus.matrices.optima.entries import INDEX, STAND_IN, entry, split, stand_ins
from symopt.calculus.matrices.optima.facts import Facts, Level
from symopt.calculus.matrices.optima.reduction import Found, Reduction, meanings_of
from symopt.evidence import Chain, Phrase, Step, Undecided, Unsettled, chain, listed, maths, say, step
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import unused
from symopt.notation.printer import to_text
from symopt.notation.symbolic import symbol
from symopt.notation.tree import Node
from symopt.reals.conditions import Condition, Constraint
from symopt.reals.exact.polynomials import derivative

SPREAD = f"{STAND_IN}z_"  # starts the letter for a sum about the means


@dataclass(frozen=True)
class Split:
    facts: Facts
    reduction: Reduction

    @classmethod
    def of(cls, facts: Facts) -> Split:
        model, unknowns = facts.model, tuple(map(symbol, facts.model.variables))
        facts, domain = with_domain(facts, facts.domain)
        function = split_logarithms(facts.form(model.tree).value, facts.given(*domain))
        whole = {x: sp.Dummy() for x in m.atoms_in(function) if _is_fixed_square(x, model.variables)}
        function = split(function.xreplace(whole)).xreplace({mask: x for x, mask in whole.items()})
        facts = facts.given(*(Condition(x, ">") for x in whole if facts.level(x) is Level.STRICT))
        domain = [
            each if not isinstance(each, Condition) else Condition(split(each.expr), each.relation) for each in domain
        ]
        used = function.free_symbols.union(*(each.free_symbols for each in domain))
        for atom in stand_ins(used):
            if atom.names & {*model.variables, *facts.indices}:
                raise Unsettled("#1 cannot be split into sums of the data alone", value_tree(atom))
        conditions = [*domain, *facts.known(used - {*unknowns})]
        letters = stand_ins([*used, *(x for each in conditions for x in each.free_symbols)])
        centred, meanings, squares = _centred(facts, function)
        plain = letters | centred
        conditions = [*(_expanded(each.replaced(plain)) for each in conditions), *squares]
        tree = as_tree(_by_data(function.xreplace(plain), unknowns))
        return cls(facts, Reduction.of(model.name, tree, unknowns, conditions, {}, meanings_of(letters) | meanings))

    @cached_property
    def _abbreviations(self) -> dict[str, Node]:
        """Short names for the sums about the means, such as S_xy, where the exercise leaves them free."""
        found: dict[str, Node] = {}
        for letter, meaning in self.reduction.meanings.items():
            if letter.startswith(SPREAD):
                vectors = sorted(each.name for each in t.walk(meaning) if isinstance(each, t.Indexed))
                name = f"{unused('S Q T', {each.partition('_')[0] for each in self.facts.model.names})}_"
                found[letter] = t.Name(name + "".join((vectors * 2)[:2]))
        return found

    @cached_property
    def short(self) -> Reduction:
        """As the steps show it."""
        return replace(self.reduction, meanings={**self.reduction.meanings, **self._abbreviations})

    def value(self, found: Expr) -> Node:
        return self.reduction.tree(min(found, _by_data(found, ()), key=sp.count_ops))

    def settled(self, found: Found | Undecided) -> Found:
        reason = found.reason if isinstance(found, Undecided) else say("")
        while reason.template == "#1" and isinstance(reason.arguments[0], Phrase):
            reason = reason.arguments[0]
        for each in reason.arguments:
            meaning = self.reduction.tree(each) if isinstance(each, Symbol) and each.name.startswith(SPREAD) else None
            match meaning:
                case t.IndexSum(t.Power(t.Sum((one, _)))):
                    raise Unsettled("the #1 must not all be equal: add '#2 not all equal' to assume", one, to_text(one))
        return self.reduction.settled(found)

    def steps(self, scalar: Sequence[Step]) -> list[Step]:
        """Those of the scalar method, where the first derivatives are found under the sum and then split."""
        model, problem = self.facts.model, self.reduction.problem
        short, scalar = self.short, [each for each in scalar if each.rule != "optimum.value"]
        shown = [each for each in short.steps(scalar) if each.rule != "reduce.back"]
        place = next((n for n, each in enumerate(shown) if not each.rule.startswith(("diff", "domain"))), 0)
        if not shown[place:] or shown[place].rule not in ("solve", "solve.gradient"):
            return [self._splitting([problem.tree], chain(model.label, short.tree(problem.tree))), *shown]
        steps, lines, rest = [each for each in shown[:place] if each.rule.startswith("domain")], [], shown[place:]
        for x in problem.variables:
            steps += [each for each in worked_derivative(model, (x.name,)).steps if each not in steps]
            slope = _by_data(derivative(problem.expr, x), problem.variables)
            lines.append(chain(label(model, (x.name,)), short.tree(slope)))
        again = [each for each in rest if each.rule.startswith("diff")]
        if len(again) > 1 and not problem.variables[1:]:  # term by term, its sign is plain
            bend = sp.Add(*(sp.diff(term, x, 2) for term in sp.Add.make_args(problem.expr)))
            line = chain(label(model, (x.name, x.name)), short.tree(bend))
            second = step("diff", "Differentiate again, term by term:", line)
            rest = [second if each is again[-1] else each for each in rest if each not in again[:-1]]
        return [*steps, self._splitting(scalar[place:], *lines), *rest]

    def _splitting(self, later: Sequence[object], *lines: Chain) -> Step:
        """It defines the short names that are used later."""

        def is_used(letter: str) -> bool:
            erased = replace(self.short, meanings={**self.short.meanings, letter: t.ZERO})
            return any(erased.shown(each) != self.short.shown(each) for each in later)

        meanings = self.reduction.meanings
        named = [maths("#1 = #2", name, meanings[x]) for x, name in self._abbreviations.items() if is_used(x)]
        if not named:
            return step("sums.split", "Split the sums, and take out what does not depend on the index:", *lines)
        return step("sums.split", say("Split the sums about the means of the data. With #1,", listed(named)), *lines)


def _is_fixed_square(atom: m.Atom, variables: Sequence[str]) -> bool:
    """A sum of squares of the data alone, which splitting would only make longer."""
    match atom.meaning:
        case m.Total(sp.Pow(args=(sp.Add(), 2))):
            return atom.names.isdisjoint(variables)
    return False


def with_domain(facts: Facts, stated: Sequence[Node]) -> tuple[Facts, list[Constraint]]:
    """What the formula requires of the data is assumed. What it requires of the variables is part of the domain."""
    model = facts.model
    needs = [each for tree in (model.tree, *stated) for each in facts.requirements(tree)]
    facts = facts.where(*(each for each in needs if not facts.varies(each)))
    domain = [each for tree in stated for each in facts.constraints(tree)]
    for need in (each for tree in needs if facts.varies(tree) for each in facts.constraints(tree)):
        if not facts.holds(need):
            domain.append(_without_signed_factors(need, facts))
    return facts, list(dict.fromkeys(domain))


def _without_signed_factors(need: Constraint, facts: Facts) -> Constraint:
    if not isinstance(need, Condition):
        return need
    factors = sp.Mul.make_args(sp.factor_terms(need.expr))
    kept = (1 if _is_exponential(each) else facts.sign(each) or each for each in factors)
    top, bottom = sp.fraction(sp.Mul(*kept))
    return Condition(top * bottom if need.relation != ">=" else top / bottom, need.relation)


def _is_exponential(factor: Expr) -> bool:
    """It is positive wherever it has a value."""
    return isinstance(factor, sp.exp) or (factor.is_Pow and not factor.exp.is_number)


def logarithm(of: Expr, facts: Facts) -> Expr:
    """That of a product of positive factors is a sum."""

    def is_positive(factor: Expr) -> bool:
        return isinstance(factor, sp.exp) or facts.level(factor.as_base_exp()[0]) is Level.STRICT

    base, exponent = of.as_base_exp()
    if isinstance(of, sp.exp):
        return exponent
    if exponent != 1 and is_positive(of):
        return exponent * logarithm(base, facts)
    positive, others = sp.sift(sp.Mul.make_args(of), is_positive, binary=True)
    if not of.is_Mul or not positive:
        return sp.log(of)
    return sp.Add(*(logarithm(each, facts) for each in positive), sp.log(sp.Mul(*others)))


def split_logarithms(value: Expr, facts: Facts) -> Expr:
    """Those under a sum that depend on its index. Exponentials are split too, into what does and what does not."""

    def of_each_part(exponent: Expr) -> Expr:
        parts = sp.sift(sp.Add.make_args(exponent), lambda term: INDEX in m.names_in(term), binary=True)
        return sp.Mul(*(sp.exp(sp.Add(*terms)) for terms in parts))

    def in_sum(total: m.Total) -> Expr:
        body = without_sigmoid(total.body).replace(
            sp.log, lambda of: logarithm(of, facts) if INDEX in m.names_in(of) else sp.log(of)
        )
        body = body.replace(sp.exp, of_each_part)
        return sp.Add(
            *(operations.summed(m.scalar(each), total.index, total.size).value for each in sp.Add.make_args(body))
        )

    return without_sigmoid(value).xreplace(
        {x: in_sum(x.meaning) for x in m.atoms_in(value) if isinstance(x.meaning, m.Total)}
    )


def _centred(facts: Facts, function: Expr) -> tuple[dict[Symbol, Expr], dict[str, Node], list[Constraint]]:
    """Where both the entries of a vector and their squares are summed, the sums in terms of its mean."""
    index, means = t.Name(INDEX), dict[str, Symbol]()
    plain: dict[Symbol, Expr] = {}
    meanings: dict[str, Node] = {}
    squares: list[Constraint] = []

    def total(*names: str) -> Expr:
        vectors = [facts.letters[name] for name in names]
        return operations.summed(m.scalar(sp.Mul(*map(entry, vectors))), INDEX, vectors[0].rows).value

    def deviation(name: str) -> Node:
        return t.difference(t.Indexed(name, index), t.Call("mean", (t.Name(name),)))

    for name, vector in facts.letters.items():
        if vector.columns == 1 != vector.rows and {total(name), total(name, name)} <= function.free_symbols:
            means[name] = symbol(f"{STAND_IN[1:]}_{len(means)}")
            meanings[means[name].name] = t.Call("mean", (t.Name(name),))
            plain[total(name)] = m.size_value(vector.rows) * means[name]
    for a, b in combinations_with_replacement(means, 2):
        if (size := facts.letters[a].rows) == facts.letters[b].rows:
            spread, count = symbol(f"{SPREAD}{len(meanings)}"), m.size_value(size)
            body = t.Power(deviation(a), t.TWO) if a == b else t.Product((deviation(a), deviation(b)))
            meanings[spread.name] = t.IndexSum(body, INDEX, t.ONE, as_tree(count))
            plain[total(a, b)] = spread + count * means[a] * means[b]
            squares += [Condition(spread, ">=")] if a == b else []
    return plain, meanings, squares


def _expanded(condition: Constraint) -> Constraint:
    return Condition(sp.expand(condition.expr), condition.relation) if isinstance(condition, Condition) else condition


def _by_data(value: Expr, unknowns: Sequence[Symbol]) -> Expr:
    """The shortest form: collected by the unknowns, factored where the terms share their sums, or factored."""

    def grouped(key: Callable[[Expr], object], joined: Callable[[Expr], Expr]) -> Expr:
        return sp.Add(*(joined(sp.Add(*terms)) for terms in sp.sift(wide, key).values()))

    def sums_in(term: Expr) -> object:
        return (
            frozenset(x for x in term.free_symbols if x.name.startswith(STAND_IN)),
            sp.denom(term).as_coeff_Mul()[1],
            term.has(sp.log),
        )

    wide = sp.Add.make_args(multiplied_out(m.scalar(value)).value)
    by_unknowns = grouped(lambda term: term.as_independent(*unknowns, as_Add=False)[1], sp.factor_terms)
    return min(by_unknowns, grouped(sums_in, sp.factor), sp.factor(value), key=sp.count_ops)
