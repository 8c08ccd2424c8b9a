"""The commands of the REPL. Every ask is one, with the options that it has in a sheet."""

from __future__ import annotations

from dataclasses import dataclass

from symopt.asks.base import Ask, known_asks
from symopt.asks.choices import AuthorsQuestion

CONDITIONS = ("where", "assuming")


@dataclass(frozen=True)
class Command:
    name: str
    options: tuple[str, ...] = ()
    example: str = ""  # an ask's example and meaning are made from the ask
    meaning: str = ""
    is_literal: bool = False  # what follows it is taken as typed


DEFINITION = Command(
    "a definition", CONDITIONS, "c(w) = (w-2)^2 + (w-3)^2", "Define a function; add on w >= 0, or assuming k > 0."
)
EVALUATE = Command("evaluate", ("at", *CONDITIONS), "evaluate c at 1/3", "An exact value. So is c(1/3), or sqrt(8).")
SOLVE = Command("solve", ("for", *CONDITIONS), "solve x^2 = 2x for x", "An equation, an inequality or a system.")
ALGEBRA = (
    EVALUATE,
    SOLVE,
    Command("simplify", CONDITIONS, "simplify (x^2-1)/(x-1)", "An equal formula that is simpler."),
    Command("factor", CONDITIONS, "factor x^3 - x", "Factor over the rationals."),
    Command("expand", CONDITIONS, "expand (x+1)^3", "Multiply out."),
)
OF_THE_SESSION = (
    Command("check", (), "check 4w - 10", "Mark an answer against the last result.", is_literal=True),
    Command("steps", (), "steps", "The working behind the last result; steps brief is shorter.", is_literal=True),
    Command("hint", (), "hint", "The next hint towards the last result.", is_literal=True),
    Command("latex", (), "latex", "The last result as LaTeX.", is_literal=True),
    Command("plot", ("to", *CONDITIONS), "plot c", "Draw a function, or the last result; add to FILE to name it."),
    Command("save", (), "save notes.tex", "All results so far, as .tex, .pdf, .html or .md.", is_literal=True),
    Command("help", (), "help taylor", "This list, or one command.", is_literal=True),
)
# For the asks that no plain function and number suit.
EXAMPLES = {
    "value": ("value c at 2", "The value at a point."),
    "rate": ("rate of r if V = r^3 given dV/dt = 6 when r = 2", "A related rate."),
    "multipliers": ("multipliers c subject to x + y = 1", "Lagrange's multipliers at the minimum; or add goal max."),
}
DEGREES = {"linear approximation": "1", "linearization": "1", "quadratic approximation": "2"}
# A command's own name goes before these.
SYNONYMS = {
    "argmin": ("minimize", "minimise", "minimizer", "minimiser"),
    "argmax": ("maximize", "maximise", "maximizer", "maximiser"),
    "min": ("minimum", "smallest"),
    "max": ("maximum", "largest"),
    "derivative": ("differentiate", "diff", "partial derivative", "partial", "slope"),
    "gradient": ("grad",),
    "limit": ("lim",),
    "discontinuities": ("discontinuity", "points of discontinuity", "discontinuous"),
    "vertical-asymptotes": ("vertical asymptote",),
    "horizontal-asymptotes": ("horizontal asymptote",),
    "slant-asymptotes": ("oblique asymptote", "slant asymptote"),
    "classify": ("classify stationary", "classify critical", "extrema", "local extrema"),
    "critical": ("critical numbers",),
    "local-min": ("local minima", "local minimum", "local minimizer", "relative minima", "relative minimum"),
    "local-max": ("local maxima", "local maximum", "local maximizer", "relative maxima", "relative maximum"),
    "increasing": ("intervals of increase",),
    "decreasing": ("intervals of decrease",),
    "inflection": ("points of inflection", "point of inflection", "inflexion"),
    "mean-value": ("mean value theorem", "mvt"),
    "concave-on": ("concave down",),
    "convexity": ("convex", "concave"),
    "convex-on": ("intervals", "concave up"),
    "invariance": ("compare",),
    "taylor": ("maclaurin", *DEGREES),
    "gradient-descent": ("descend", "descent"),
    "newton": ("newton's",),
    "newton-root": ("newton raphson",),
    "tangent": ("tangent to", "tangent line to", "tangent plane", "tangent plane to"),
    "normal": ("normal to", "normal line to"),
    "implicit-derivative": ("implicit", "implicit differentiation", "differentiate implicitly"),
    "inverse-derivative": ("derivative of inverse",),
    "rate": ("related rate", "rate of change"),
    "multipliers": ("multiplier", "lagrange multiplier"),
    "antiderivative": ("indefinite integral", "general antiderivative", "anti-derivative", "primitive"),
    "integral": ("integrate", "definite integral", "improper integral"),
    "evaluate": ("eval",),
    "solve": ("roots", "zeros", "solutions"),
    "factor": ("factorize", "factorise"),
    "expand": ("multiply out",),
    "steps": ("working", "explain"),
    "plot": ("graph", "draw"),
    "sketch": ("sketch graph", "sketch curve"),
}


def own_options(kind: type[Ask]) -> dict[str, str]:
    """As a sheet spells each, and its field."""
    return {info.alias or name: name for name, info in kind.model_fields.items() if name not in Ask.model_fields}


def commands() -> dict[str, Command]:
    asks = (
        Command(name, (*own_options(kind), *CONDITIONS), *EXAMPLES.get(name, ("", "")))
        for name, kind in sorted(known_asks().items())
        if not issubclass(kind, AuthorsQuestion)  # there is nothing to work out
    )
    return {each.name: each for each in (*ALGEBRA, *asks, *OF_THE_SESSION)}


def spellings() -> dict[str, Command]:
    known = commands()
    return {word: known[name] for name, words in SYNONYMS.items() for word in words} | known
