"""`standard-form`, `as-lp` and `linearize`. They have a worked solution, and nothing to mark."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import StrictBool

from symopt.asks.base import Place
from symopt.asks.scalar import claims
from symopt.asks.scalar.base import FunctionAsk
from symopt.asks.scalar.subject import ScalarFunction
from symopt.calculus.approximation.linearization import linearize
from symopt.calculus.results import or_undecided
from symopt.evidence import Phrase, Result, say
from symopt.linear import forms
from symopt.notation.prose import maths_of, plain
from symopt.second_opinion import claims as second_opinion
from symopt.second_opinion.derivatives import Approximation
from symopt.second_opinion.posed import Posed
from symopt.second_opinion.programs import LeadsBack, Tangents


class Rewrite(FunctionAsk):
    is_graded = False

    def fields(self, result: forms.Rewritten) -> dict[str, Any]:
        program = {"objective": plain(result.objective), "constraints": list(map(plain, result.conditions))}
        return {"exact": plain(result.answer), "latex": maths_of(result.answer, latex=True), **program}


class AsProgram(Rewrite):
    names: ClassVar[tuple[str, ...]] = ("standard-form", "as-lp")
    maximize: StrictBool = False

    def idea(self) -> Phrase:
        return say("What keeps the problem from having this form? A new variable can stand for each such part.")

    def question(self, subject: ScalarFunction) -> Phrase:
        form = " in standard form" if self.ask == "standard-form" else ""
        goal = "maximizing" if self.maximize else "minimizing"
        return say("Write the problem of #1 #2 as a linear program#3.", goal, subject.problem.symbol, form)

    def solve(self, subject: ScalarFunction) -> Result:
        return or_undecided(forms.as_lp if self.ask == "as-lp" else forms.standard_form)(subject.problem, self.maximize)

    def claims(self, subject: ScalarFunction, result: forms.Rewritten) -> Iterable[second_opinion.Claim]:
        assert result.program is not None
        names, rows = result.program.variables, tuple(row.tree for row in result.program.rows)
        back = tuple(result.way_back[x.name].tree for x in subject.problem.variables)
        program, way_back = Posed(result.objective, names, rows), Posed(result.objective, names, back)
        return [LeadsBack(claims.posed(subject.problem), program, way_back, -1 if self.maximize else 1)]


class Linearize(Rewrite):
    names = ("linearize",)
    about: Place

    def idea(self) -> Phrase:
        return say("Near a point, a smooth function is close to its tangent.")

    def question(self, subject: ScalarFunction) -> Phrase:
        problem = subject.problem
        text = "Approximate the problem of minimizing #1 by a linear program about #2. Does it give a true bound?"
        return say(text, problem.symbol, problem.named(subject.point(self.about, "about")))

    def solve(self, subject: ScalarFunction) -> Result:
        return linearize(subject.problem, subject.point(self.about, "about"))

    def claims(self, subject: ScalarFunction, result: forms.Rewritten) -> Iterable[second_opinion.Claim]:
        posed, about = claims.posed(subject.problem), claims.coordinates(subject.point(self.about, "about"))
        yield Approximation(replace(posed, conditions=()), about, 1, result.objective)
        yield Tangents(posed, about, result.conditions, result.objective if result.is_lower_bound else None)
