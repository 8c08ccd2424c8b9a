"""The words of calculus and optimization, as students use them in answers."""

from __future__ import annotations

from symopt.grading.answers import Word
from symopt.grading.terms import Terms, Topic

INFEASIBLE = Word("infeasible")

_KIND_OF_POINT = (
    r"(?P<qualifier>(?:(?:strict|strictly|global|absolute|local|loc\.?|relative|rel\.?|and|unique) )*)"
    r"(?:(?P<minimum>min(?:im(?:um|ums|a|i[sz]ers?))?)|(?P<maximum>max(?:im(?:um|ums|a|i[sz]ers?))?)"
    r"|(?P<saddle>saddle|(?:points? of |horizontal |stationary )*infle[xc]t?ion|terrace"
    r"|not an? (?:local )?extrem\w+"
    r"|neither(?: (?:a )?(?:local )?m\w+ nor (?:a )?(?:local )?m\w+)?))(?:[ -]?(?:points?|pts?))?"
)
KINDS_OF_POINT = Topic(
    ("minimum", "maximum", "saddle", "inconclusive"),
    rf"{_KIND_OF_POINT}|(?P<inconclusive>(?:(?:the )?(?:second[- ]derivative )?test (?:is )?)?"
    r"(?:inconclusive|indeterminate|undetermined)"
    r"|(?:the )?test fails|no (?:conclusion|information)|can(?:not|'t) (?:tell|say|be determined))",
)
CURVATURES = Topic(
    ("convex", "concave", "both", "neither"),
    r"(?P<qualifier>strictly |strongly )?(?:(?P<convex>convex(?:,? (?:and |but )?not concave)?|concave up(?:wards?)?)"
    r"|(?P<concave>concave(?: down(?:wards?)?|,? (?:and |but )?not convex)?))"
    r"(?: function| everywhere| on (?:r|ℝ|(?:its|the)(?: whole)? domain))?"
    r"|(?P<neither>neither(?: con(?:vex|cave) nor con(?:vex|cave))?"
    r"|not con(?:vex|cave),? (?:and not|nor|or|not) con(?:vex|cave))"
    r"|(?P<both>(?:both|affine|linear)(?: \(?(?:both|affine|linear)\)?)?"
    r"|(?:both )?(?:convex and concave|concave and convex))",
)
YES_OR_NO = Topic(
    ("yes", "no"),
    r"(?P<yes>yes|y|true|(?:yes,? )?(?:they (?:are|have) )?(?:the )?same(?: minimi[sz]ers?)?)"
    r"|(?P<no>no|n|false|(?:no,? )?(?:they (?:are|have) )?(?:different|not the same)(?: minimi[sz]ers?)?"
    r"|(?:no,? )?they differ|no,? (?:it is|it's|they are) not)",
)

CALCULUS = Terms(
    nouns=(
        r"(?:(?:first|second|third|fourth|\d(?:st|nd|rd|th)) )?(?:partial )?derivative|slope|gradient"
        r"|hessian(?: matrix)?|(?:arg ?)?(?:min|max)(?:imum|ima|imi[sz]ers?)?(?: value| points?)?"
        r"|(?:stationary|critical) (?:points?|numbers?|values?)|(?:taylor|maclaurin) (?:polynomial|expansion|series)"
        r"|step size|step|learning rate|iterate|value|limit|tangent(?: line| plane)?"
    ),
    adjectives="global|absolute|best|optimal",
    subjects="function|(?:stationary |critical )?point|problem|program|lp",
    predicates="convex|concave up|converges|stable",
    things=(
        r"(?:(?:global|absolute|local|stationary|critical|real|finite) )*(?:solutions?|roots?|numbers?|points?|values?"
        r"|intervals?|extrem\w+|optim\w+|m(?:in|ax)\w*|arg ?m\w+|steps?(?: sizes?)?)"
    ),
    unknowns="lr|learning rate|step(?:[ _]size)?",
    asides="chain|product|quotient|power|sum|rules?|critical|stationary",
    reasons=r"[a-z][xyzw]{2}|det(?:erminant)?|hessian|matrix|eigenvalues?|second|derivative|(?:semi-?|in)?definite|psd",
    grounds=r"''|″|hessian|derivative|eigen|det|definite|\bd ?[=<>]",
    telling="min|max|saddle|infle|conclu|inconclu|conv|conc|affine|linear",
    outcomes=(
        (INFEASIBLE.word, "infeasible|not feasible|(?:there (?:is|are) )?no feasible (?:points?|solutions?)"),
        ("unbounded", "unbounded"),
        ("unbounded below", "unbounded (?:from )?below"),
        ("unbounded above", "unbounded (?:from )?above"),
    ),
    qualifiers=(("global", "global|absolute|unique"), ("strictly", "strict"), ("strongly", "strong")),
    topics=(KINDS_OF_POINT, CURVATURES, YES_OR_NO),
    kinds_of_point=KINDS_OF_POINT,
    kind_beside_point=_KIND_OF_POINT,
)
