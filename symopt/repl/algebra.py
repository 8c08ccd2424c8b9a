"""The commands that are about formulas and equations, and need no function."""

from __future__ import annotations

from dataclasses import dataclass, replace

import sympy as sp

from symopt.algebra import rewriting
from symopt.asks.authored_keys import authored_key
from symopt.calculus.results import or_undecided
from symopt.calculus.solving.conditions import solution_set
from symopt.calculus.solving.solution_sets import SolutionSet
from symopt.evidence import InputError, Phrase, Proved, Refuted, Result, chain, listed, say, step
from symopt.grading.keys import Key
from symopt.notation import tree as t
from symopt.notation.from_sympy import as_tree
from symopt.notation.names import canonical, natural_key
from symopt.notation.printer import to_text
from symopt.notation.statement import Statement
from symopt.notation.tree import Node
from symopt.reals import domains
from symopt.reals.conditions import from_trees
from symopt.reals.exact.constants import tidy
from symopt.reals.exact.implicit_numbers import has_closed_form
from symopt.reals.line.sets import union_tree
from symopt.reals.problem import Problem
from symopt.reals.signs.positivity import Region
from symopt.repl import definitions
from symopt.repl.definitions import Names, Options
from symopt.repl.phrases import RELATION, named_values, split_list

REWRITINGS = {"simplify": rewriting.simplify, "factor": rewriting.factor, "expand": rewriting.expand}
IDEAS = {
    "solve": say("Which move, made on each side, brings the unknown nearer to standing alone?"),
    "simplify": say("What cancels, and what can be collected?"),
    "factor": say("Do the terms share a factor, or fit a pattern that you know?"),
    "expand": say("Multiply each term in one bracket by each term in the other."),
}


@dataclass(frozen=True)
class Worked:
    question: Phrase
    result: Result


def solve(text: str, names: Names, options: Options) -> Worked:
    """A formula alone is set to 0."""
    statement = definitions.read_conditions(text if RELATION.search(text) else f"{text} = 0", names)
    typed = statement.domain[0]
    unknowns = tuple(definitions.letters_in(options.get("for", ""))) or _likely_unknowns(typed, names, options)
    if t.names(typed) and (absent := set(unknowns) - t.names(typed)):
        raise InputError(f"{min(absent)} does not occur in what is to be solved")
    statement = definitions.restricted(replace(statement, variables=unknowns), names, options)
    problem = Problem.of(statement)
    if not t.names(typed):
        return Worked(say("Is #1?", typed), truth(problem))
    question = say("Solve #1 for #2#3.", typed, listed([*map(t.Name, unknowns)]), _provided(statement, skip=1))
    return Worked(question, solution_set(problem))


def _likely_unknowns(typed: Node, names: Names, options: Options) -> tuple[str, ...]:
    """One for a single relation, and otherwise as many as there are equations, if there are letters enough."""
    conditions, assumptions = domains.stated(typed), definitions.assumed(options, names)
    count = sum(isinstance(each, t.Relation) and each.signs == ("=",) for each in conditions)
    likely = definitions.likely_variables([typed], assumptions)
    if count <= 1:
        return ("x",) if "x" in likely else likely[:1]
    return likely if len(likely) >= count else tuple(sorted(t.names(typed), key=natural_key)) or likely


@or_undecided
def truth(problem: Problem) -> Result:
    """Of conditions on numbers alone."""
    if problem.contains((sp.S.Zero,)):
        return Proved(claim=say("True."))
    return Refuted(witness=say("False."))


def _provided(statement: Statement, skip: int = 0) -> Phrase:
    conditions = [*statement.domain[skip:], *statement.assumptions]
    return say(", where #1", listed(conditions)) if conditions else say("")


def rewrite(command: str, text: str, names: Names, options: Options) -> Worked:
    statement = definitions.restricted(definitions.read(text, names), names, options)
    return _rewritten(command, statement)


def _rewritten(command: str, statement: Statement) -> Worked:
    problem = Problem.of(statement)
    signs = Region(from_trees((*problem.relations, *problem.assumed)))
    question = say("#1 #2#3.", command.capitalize(), statement.formula, _provided(statement))
    return Worked(question, or_undecided(REWRITINGS[command])(statement.formula, signs))


def evaluate(text: str, names: Names, options: Options) -> Worked:
    """A letter may get its value from the line, or from a number in Python."""
    given = named_values(options.get("where", ""))
    conditions = {name: value for name, value in options.items() if not (given and name == "where")}
    statement = definitions.restricted(definitions.read(text, names), names, conditions)
    if "at" in options:
        given |= named_values(options["at"]) or _in_order(options["at"], statement.variables)
    numbers = {x: str(names[x]) for x in statement.variables if type(names.get(x)) in (int, float)}
    values = {canonical(x): definitions.read(value, names).formula for x, value in (numbers | given).items()}
    statement = replace(
        statement,
        formula=t.substitute(statement.formula, values),
        domain=tuple(t.substitute(each, values) for each in statement.domain),
    )
    if t.names(statement.formula):
        return _rewritten("simplify", statement)
    return Worked(say("Work out #1.", statement.formula), _value(Problem.of(statement)))


def _in_order(point: str, variables: tuple[str, ...]) -> dict[str, str]:
    values = split_list(point[1:-1] if len(variables) > 1 and point.startswith(("(", "[")) else point)
    if len(values) != len(variables):
        raise InputError(f"at: give a value for each of {', '.join(variables)}, as in at {variables[0]} = 2")
    return dict(zip(variables, values, strict=True))


@or_undecided
def _value(problem: Problem) -> Result:
    constant = [each for each in problem.constraints if not each.free_symbols]
    if not all(each.holds_at({}, problem.signs) for each in constant):
        raise InputError("that point is outside the function's domain")
    value = as_tree(tidy(problem.signs.value_at(problem.expr, {})))
    by_hand = or_undecided(rewriting.simplify)(problem.tree, problem.signs)
    if isinstance(by_hand, rewriting.Rewriting) and by_hand.tree == value != problem.tree:
        return by_hand
    steps = (step("algebra.evaluate", "In exact arithmetic,", chain(problem.tree, value)),)
    return rewriting.Rewriting(given=problem.tree, tree=value, steps=steps)


def key_of(result: Result) -> Key | None:
    """Of a solution set that can be written out. A rewriting has none, as its question would pass for its answer."""
    if not isinstance(result, SolutionSet) or result.families:
        return None
    problem, points = result.problem, tuple(map(as_tree, result.points))
    tree = union_tree(result.intervals) if result.intervals else t.Group(points, "{}")
    if not has_closed_form(tree):
        return None
    unknowns, parameters = ([x.name for x in each] for each in (problem.variables, problem.parameters))
    kind = "set" if len(unknowns) == 1 else "points"
    text = to_text(tree) if points or result.intervals else "none"
    return authored_key(
        text, "interval" if result.intervals else kind, unknowns, problem.assumed, None, None, parameters
    )
