"""`convexity` of a function in letters."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from symopt.asks.base import in_words
from symopt.asks.beliefs import Belief, Beliefs
from symopt.asks.matrices.base import MatrixAsk, new_question
from symopt.asks.matrices.believed_derivatives import Gradients, Hessians, believed
from symopt.asks.matrices.subject import MatrixFunction
from symopt.asks.terms import CURVATURES
from symopt.calculus.convexity.composition import WORD
from symopt.calculus.matrices.optima.composition import is_smooth
from symopt.calculus.matrices.optima.curvature import convexity
from symopt.calculus.matrices.optima.facts import Facts, Level
from symopt.calculus.matrices.optima.quadratics import definite_side
from symopt.calculus.matrices.optima.results import Convexity
from symopt.evidence import Phrase, Result, say
from symopt.grading.answers import Claim, Value, Word
from symopt.grading.keys import Key
from symopt.grading.kinds.word import WordAnswer
from symopt.grading.questions import Question
from symopt.notation import tree as t
from symopt.second_opinion import claims, matrices


def _word(result: Convexity) -> str:
    return result.curvature.replace("affine", "both")


class CurvatureInLetters(MatrixAsk):
    names = ("convexity",)

    def idea(self) -> Phrase:
        return say("Which pieces is the function built from, and which ways of joining them keep their curvature?")

    def question(self, subject: MatrixFunction) -> Phrase:
        text = "Is #1 convex, concave, both, or neither? A property counts if it holds for all sizes and values."
        return say(text, t.Name(subject.model.name))

    def expects(self, subject: MatrixFunction) -> Question:
        return new_question(subject, WordAnswer(topic=CURVATURES))

    def solve(self, subject: MatrixFunction) -> Result:
        return convexity(subject.model)

    def claims(self, subject: MatrixFunction, result: Convexity) -> Iterable[claims.Refutable]:
        if result.chords:
            return [matrices.Bent(subject.model, *each) for each in result.chords]
        return [matrices.Curvature(subject.model, _word(result), bool(result.strict))]

    def fields(self, result: Convexity) -> dict[str, Any]:
        return {"curvature": result.curvature.value, "strict": result.strict, **in_words(result.curvature.value)}

    def key(self, subject: MatrixFunction, result: Convexity) -> Key:
        return self.new_key(subject, result, Word(_word(result)))

    def confirms(self, subject: MatrixFunction, result: Convexity, said: Claim) -> bool:
        return said == Word(result.curvature, "strictly") and result.strict is True

    def follows_from(self) -> tuple[type[Belief], ...]:
        return Gradients, Hessians

    def follows(self, subject: MatrixFunction, result: Convexity, beliefs: Beliefs) -> Iterable[Value]:
        model, (name, *others) = subject.model, subject.variables
        if others or model.letters[name].is_matrix or not is_smooth(model.tree):
            return []
        own, facts = believed(model, beliefs, (name, name)), Facts(model)
        side = own and definite_side(facts.where(*facts.domain, *facts.requirements(model.tree)), own, Level.WEAK)
        return [Word(WORD[side])] if side else []
