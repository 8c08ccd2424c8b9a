"""Advice for the steps that find an antiderivative."""

# These stand for steps whose own words tell their result, or tell nothing.
BY_RULE = {
    "antiderivative.algorithm": "None of the usual methods applies: guess a formula, and differentiate it.",
    "antiderivative.back": "Go back to the original variable.",
    "antiderivative.cases": "Split the line where the integrand changes its formula, and integrate on each interval.",
    "antiderivative.check": "Check the result by differentiating it.",
    "antiderivative.coefficients": "Compare the coefficients of each power on the two sides.",
    "antiderivative.intervals": "Ask on which intervals the formula holds.",
    "antiderivative.join": "Choose the constant on each interval so that the pieces meet.",
    "antiderivative.mend": "Ask whether the formula has a value wherever the integrand has one.",
    "antiderivative.product": "Ask whether the two terms are what the product rule makes of one product.",
    "antiderivative.result": "Simplify, and add the constant of integration.",
    "antiderivative.roots": "Put in the zero of each linear factor: it leaves one unknown.",
    "antiderivative.rules": "Bring the integrand into a form whose terms are standard integrals, and integrate each.",
    "antiderivative.tabular": "Integrate by parts again and again, differentiating the polynomial each time.",
    "antiderivative.together": "Put the pieces together.",
}
