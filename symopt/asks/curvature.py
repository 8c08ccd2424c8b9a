"""`convexity` and `convex-on`."""

from __future__ import annotations

from typing import Any

from symopt.asks.base import Ask, in_words
from symopt.asks.points import as_range, trees_in
from symopt.asks.setting import Setting
from symopt.calculus.convexity import convex_on, convexity
from symopt.calculus.results import Convexity, Intervals
from symopt.evidence import Phrase, Result, say
from symopt.grading.keys import Key, Places, Shape, Word
from symopt.notation.arrange import as_tree


class Curvature(Ask):
    names = ("convexity",)

    def question(self, setting: Setting) -> Phrase:
        return say("Is #1 convex, concave, both, or neither?", setting.problem.symbol)

    def solve(self, setting: Setting) -> Result:
        return convexity(setting.problem)

    def fields(self, result: Convexity) -> dict[str, Any]:
        return {"curvature": result.curvature.value, "strict": result.strict, **in_words(result.curvature.value)}

    def key(self, setting: Setting, result: Convexity) -> Key:
        word = Word(result.curvature.replace("affine", "both"))
        return self.new_key(
            setting, Shape.WORD, word, confirms=lambda said: said.qualifier == "strictly" and result.strict is True
        )


class ConvexOn(Ask):
    names = ("convex-on",)

    def question(self, setting: Setting) -> Phrase:
        return say("On which intervals is #1 convex?", setting.problem.symbol)

    def solve(self, setting: Setting) -> Result:
        return convex_on(setting.problem)

    def fields(self, result: Intervals) -> dict[str, Any]:
        return super().fields(result) | ({"period": str(result.period)} if result.period else {})

    def key(self, setting: Setting, result: Intervals) -> Key:
        period = as_tree(result.period) if result.period else None
        found = Places(ranges=tuple(map(as_range, result.intervals)), has_more=period is not None, period=period)
        return self.new_key(setting, Shape.INTERVAL, found, trees_in(found), loose_ends=True, shown=result.answer)
