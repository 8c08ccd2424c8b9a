"""Goes through a solution as its reader does, minding the case that it is in and the letters that it has named."""

import itertools
import random
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

import mpmath
from flint import arb, fmpq
from mpmath import matrix, mpf

from proofreading import equations
from proofreading.values import BASE, DIGITS, VARIABLE, array, collapsed, entrywise, is_near, slope, value, with_entry
from symopt.evidence import Chain, Phrase, Working
from symopt.notation import letting
from symopt.notation import tree as t
from symopt.notation.matrices.model import Model
from symopt.notation.names import FREE_INDICES
from symopt.notation.prose import plain, tree_of
from symopt.reals import domains
from symopt.reals.instances import instances

SHIFT = "the shift of one entry"  # by which a formula is differentiated in that entry


def checks(problem, steps):
    """Each line that was checked, and whether it is true. `problem` is a `Problem`, or a `Model` in letters."""
    with mpmath.workdps(DIGITS):
        return list((InLetters if isinstance(problem, Model) else InNumbers)(problem).read(steps))


def false_lines(found):
    return list(dict.fromkeys(line for line, holds in found if not holds))


def definitions(phrase):
    """Each `u = ...` in a sentence."""
    if isinstance(phrase, Phrase):
        for places in re.findall(r"\$#(\d+) = #(\d+)\$", phrase.template):
            sides = [phrase.arguments[int(place) - 1] for place in places]
            if not any(isinstance(each, Phrase | str | int) for each in sides):
                name, meaning = map(tree_of, sides)
                yield from [(name.name, meaning)] if isinstance(name, t.Name) else []
        for each in phrase.arguments:
            yield from definitions(each)


def integrals(trees):
    return [node for tree in trees for node in t.walk(tree) if isinstance(node, t.Integral)]


def indefinite(trees):
    return [node for node in integrals(trees) if len(node.pieces) == 2]


def names_in(*trees):
    return {name for tree in trees for name in t.names(tree)}


def equal_members(line):
    if isinstance(line, Working) and line.sign == "=":
        return [line.start, *(move.line for move in line.moves)]
    if not isinstance(line, Chain) or line.sign != "=":
        return []
    return line.members if line.identity or indefinite(e for e in line.members if isinstance(e, t.Node)) else []


def meeting(condition, at):
    """Values near these at which it holds, or None. No draw falls on a tie, so one number is moved onto it."""
    match condition:
        case t.Joined(items, "or"):
            return next((found for each in items if (found := meeting(each, at)) is not None), None)
        case t.Joined(items, "and"):
            for each in sorted(items, key=lambda each: getattr(each, "signs", ()) != ("=",)):
                at = at if at is None else meeting(each, at)
            return at
        case t.Relation((t.Name(name), right), ("=",)):
            return at | {name: value(right, at)}
        case t.Relation(members, ("=",)) if t.names(condition):
            name, gap = max(t.names(condition)), t.difference(*members)

            def moved(x):
                return at | {name: with_entry(at[name], (0, 0), x)}

            with suppress(ValueError):
                return moved(mpmath.findroot(lambda x: value(gap, moved(x)), array(at[name])[0, 0]))
            return None
    return at if value(condition, at) else None


def agree(trees, measure):
    """None where the first has no value. The others must have one wherever it does."""
    try:
        first = measure(trees[0])
    except ArithmeticError:
        return None
    with suppress(ArithmeticError):
        return all(is_near(first, measure(each)) for each in trees[1:])
    return False


@dataclass
class Reader:
    problem: object
    case: tuple = ()
    named: dict = field(default_factory=dict)

    def read(self, steps):
        reader = self
        for step in steps:
            if step.rule in ("cases.case", "cases.tie"):
                heading = step.text if step.rule == "cases.case" else step.text.arguments[0]
                reader = replace(self, case=(*self.case, domains.spelt_out(heading.arguments[1])))
            for name, meaning in reversed([*definitions(step.text)]):
                self.learn(name, meaning)
            for line in step.shown:
                yield from reader.line(line)
            yield from reader.read(step.substeps)
            if step.rule in ("cases.found", "cases.tie"):
                reader = self

    def learn(self, name, meaning):
        """Of `x = sin(u)` and `u = asin(x)`, the later stands."""
        for other in t.names(meaning) & self.named.keys():
            if name in t.names(self.meant(t.Name(other))):
                del self.named[other]
        if name not in t.names(meaning):
            self.named[name] = meaning

    def meant(self, tree, but=()):
        known = t.names(tree) & self.named.keys() - set(but)
        return t.substitute(tree, {name: self.meant(self.named[name], but) for name in known})

    def line(self, line):
        trees = [tree for member in equal_members(line) if (tree := self.formula(member))]
        if len(trees) > 1:
            shown = " = ".join(map(plain, equal_members(line)))
            yield from ((shown, holds) for holds in self.verdicts(trees) if holds is not None)

    def meeting(self, draws, conditions=()):
        for at in draws:
            with suppress(ArithmeticError):
                if (found := meeting(t.Joined((*self.case, *conditions), "and"), at)) is not None:
                    yield found


class InNumbers(Reader):
    @property
    def variables(self):
        return [x.name for x in self.problem.variables]

    @property
    def assumed(self):
        return [domains.spelt_out(each) for each in self.problem.assumed]

    @property
    def parameters(self):
        return names_in(self.problem.tree, *self.problem.relations, *self.assumed, *self.case) - set(self.variables)

    def formula(self, member):
        return None if isinstance(member, Phrase) else self.applied(tree_of(member))

    def applied(self, node):
        """With the function's formula for each `f(...)`."""
        node = t.map_children(node, self.applied)
        if isinstance(node, t.Applied) and node.name == self.problem.name:
            return t.substitute(self.problem.tree, dict(zip(self.variables, node.arguments, strict=True)))
        return node

    def drawn(self, names, bounds=()):
        dice, names = random.Random(0), sorted(names | self.parameters)
        draws = ({name: mpf(dice.choice([dice.uniform(-3, 3), dice.random()])) for name in names} for _ in range(200))
        return self.meeting(draws, [*bounds, *self.assumed])

    def learn(self, name, meaning):
        if t.names(meaning) - self.parameters:  # or else it names a point
            super().learn(name, meaning)

    def line(self, line):
        yield from super().line(line)
        if isinstance(line, Working) and not line.sign:
            for at in itertools.islice(self.drawn(set()), 1):
                yield from equations.moves(line, at)

    def verdicts(self, trees):
        bounds = [each for each in self.problem.relations if getattr(each, "signs", ()) != ("=",)]
        by = [*(each.pieces[1].name for each in integrals(trees)), *self.variables, ""][0]
        is_costly = any(isinstance(node, t.Limit | t.Integral) for tree in trees for node in t.walk(tree))
        draws = self.drawn(names_in(*trees, *map(self.meant, trees)) | set(self.variables), bounds)
        for at in itertools.islice(filter(self.is_defined, draws), 2 if is_costly and not indefinite(trees) else 6):
            at[VARIABLE] = by
            yield self.slopes_agree(trees, at) if indefinite(trees) else agree(trees, lambda e, at=at: value(e, at))

    def is_defined(self, at):
        with suppress(ArithmeticError):
            return value(self.problem.tree, at) is not None
        return False

    def slopes_agree(self, trees, at):
        """Antiderivatives may differ by a constant. A substitution's letter moves with the variable."""
        letters = names_in(*trees) - self.parameters
        tied = (
            {} if len(letters - {"C"}) == 1 else {name: self.meant(t.Name(name), self.parameters) for name in letters}
        )
        own = indefinite(trees)[0].pieces[1]
        (by,) = t.names(tied.get(own.name, own)) - self.parameters
        start = at[by] if by == own.name or by in self.variables else mpmath.frac(at[by])  # an acute angle

        def moved(x):
            return at | {by: x} | {name: value(meaning, at | {by: x}) for name, meaning in tied.items()}

        return agree(trees, lambda tree: slope(lambda x: value(tree, moved(x) | {BASE: moved(start)}), start))


def number(entry):
    return (
        mpf(int(entry.p)) / int(entry.q) if isinstance(entry, fmpq) else mpf(arb(entry).mid().str(DIGITS, radius=False))
    )


class InLetters(Reader):
    """On small instances. A member that names a derivative is measured by differences."""

    def formula(self, member):
        model = self.problem
        if not isinstance(member, Phrase):
            return model.tree if member == model.label else self.filled(member)
        template, arguments, name = member.template.strip("$"), member.arguments, re.escape(plain(t.Name(model.name)))
        if template in (r"\frac{∂}{∂#1} #2", "∇_{#1} #2"):
            by, of = tree_of(arguments[0]), self.filled(arguments[1])
            if isinstance(by, t.Indexed):
                return t.Derivative(t.replaced(of, by, t.Sum((by, t.Name(SHIFT)))), SHIFT)
            return t.Derivative(of, by.name)
        if primes := re.fullmatch(rf"{name}('+)\({re.escape(plain(t.Name(model.variables[0])))}\)", plain(member)):
            return t.Derivative(model.tree, model.variables[0], len(primes[1]))
        if (
            template.startswith(("∇", r"\frac{∂"))
            and arguments[1:]
            and arguments[0] in (model.label, t.Name(model.name))
        ):
            tree, by = model.tree, [each.name for each in arguments[1:]]
            for each in by * 2 if "^{2}" in template and len(by) == 1 else by:
                tree = t.Derivative(tree, each)
            return tree
        return None

    def filled(self, member):
        """Without the names of `let` that take an index or an argument."""
        tree, let = tree_of(member), self.problem.statement.let
        whole = letting.put_in(tree, tuple(each for each in let if not letting.is_plain(each)))
        return tree if whole == tree else self.problem.checked(tree)

    def drawn(self, names):
        dice, model = random.Random(0), self.problem
        for instance in (each for seed in range(4) for each in instances(model, seed=seed)[1:]):  # the first has ties
            at = {name: collapsed(matrix([[*map(number, row)] for row in e])) for name, e in instance.values.items()}
            at |= {name: mpf(size) for name, size in instance.sizes.items()} | {SHIFT: mpf(0)}
            for name in sorted(names - at.keys()):
                like = at.get(name.partition("_")[0], 0) if name.partition("_")[0] in model.variables else 0
                if name.upper() not in at:
                    at[name] = mpf(1) if name in FREE_INDICES else entrywise(lambda _: mpf(dice.random()), like)
            yield at

    def verdicts(self, trees):
        by = {node.by for tree in trees for node in t.walk(tree) if isinstance(node, t.Derivative)}
        model = self.problem
        self.named |= model.let
        for name in names_in(*trees) - model.names:
            stem, _, index = name.partition("_")
            if stem in model.let and index:
                self.named[name] = model.expanded(t.Indexed(stem, t.Name(index)))
        given = model.names - model.let.keys()
        if isinstance(trees[0], t.Name) and trees[0].name not in {*given, *self.named}:  # the line gives it this name
            trees = trees[1:]
        if len(trees) < 2:
            return
        own = {name: model.expanded(self.meant(t.Name(name), given)) for name in by - given}
        trees = [self.meant(each, given | by) for each in trees]
        trees = trees if by & model.let.keys() else [*map(model.expanded, trees)]
        for at in itertools.islice(self.meeting(self.drawn(names_in(*trees, *own.values()))), 2):
            at |= {name: value(meaning, at) for name, meaning in own.items()}
            yield agree(trees, lambda tree, at=at: value(tree, at))
