"""Solving conditions as they are typed."""

from __future__ import annotations

from dataclasses import replace

from symopt.calculus.results import or_undecided
from symopt.calculus.solving.one_unknown import in_one_unknown
from symopt.calculus.solving.several_unknowns import in_several_unknowns
from symopt.calculus.solving.solution_sets import SolutionSet
from symopt.notation import tree as t
from symopt.reals import domains
from symopt.reals.problem import Problem


@or_undecided
def solution_set(problem: Problem) -> SolutionSet:
    """The points of the problem's stated domain. Its formula plays no part."""
    spelt_out = tuple(map(domains.spelt_out, problem.stated))
    unknowns = {x.name for x in problem.variables}
    # As in a function, a parameter is taken to have a value at which the formulas mean something.
    needs = (need for each in spelt_out if isinstance(each, t.Relation) for need in domains.requirements(each))
    implied = tuple(need for need in needs if t.names(need) and t.names(need).isdisjoint(unknowns))
    problem = replace(problem, stated=spelt_out, assumed=problem.assumed + implied)
    return in_one_unknown(problem) if len(unknowns) == 1 else in_several_unknowns(problem)
