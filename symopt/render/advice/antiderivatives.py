"""Advice for the steps that find an antiderivative."""

_TABLE = "Use the power rule, or the standard integrals that you know."
# These stand for steps whose own words tell their result, or tell nothing.
BY_RULE = {
    "antiderivative.algorithm": "None of the usual methods applies: guess a formula, and differentiate it.",
    "antiderivative.back": "Go back to the original variable.",
    "antiderivative.cases": "Split the line where the integrand changes its formula, and integrate on each interval.",
    "antiderivative.check": "Check the result by differentiating it.",
    "antiderivative.constant": _TABLE,
    "antiderivative.cycle": "The integral that you want has come back: solve the equation for it.",
    "antiderivative.exponential": _TABLE,
    "antiderivative.intervals": "Ask on which intervals the formula holds.",
    "antiderivative.inverse": "Look for the derivative of an inverse function, such as the arctangent.",
    "antiderivative.join": "Choose the constant on each interval so that the pieces meet.",
    "antiderivative.mend": "Ask whether the formula has a value wherever the integrand has one.",
    "antiderivative.power": _TABLE,
    "antiderivative.product": "Ask whether the two terms are what the product rule makes of one product.",
    "antiderivative.reciprocal": _TABLE,
    "antiderivative.result": "Simplify, and add the constant of integration.",
    "antiderivative.rules": "Bring the integrand into a form whose terms are standard integrals, and integrate each.",
    "antiderivative.standard": _TABLE,
    "antiderivative.sum": "Take the terms one by one, with their constant factors in front.",
    "antiderivative.tabular": "Integrate by parts again and again, differentiating the polynomial each time.",
    "antiderivative.together": "Put the pieces together.",
    "antiderivative.values": "Solve these equations for the unknowns.",
}
