"""Advice for the steps of limits, continuity and asymptotes."""

BY_RULE = {
    "asymptote.both": "Look in the other direction too.",
    "asymptote.degrees": "Compare the degrees of the top and the bottom.",
    "asymptote.divide": "Compare the degrees of the top and the bottom, and divide.",
    "asymptote.domain": "Ask how far the domain reaches.",
    "asymptote.slope": "Subtract the slope's term from the function, and see what is left far out.",
    "asymptote.verdict": "Ask what that says about an asymptote.",
    "break.candidates": "Find the points at which the formula loses its value or changes.",
    "break.limit": "Find the limit at each of those points, from each side.",
    "break.rest": "Ask whether the rest of the formula changes that at any point.",
    "break.verdict": "Ask what the limits there say about the function.",
    "limit.algorithm": "This limit is beyond school methods: expand in series.",
    "limit.bounds": "Bound the part that you cannot control.",
    "limit.branch": "Ask which formula holds near there, on each side.",
    "limit.derivative": "That limit is the derivative.",
    "limit.domain": "Ask on which sides the function is defined.",
    "limit.oscillation": "Follow the function along two sequences, chosen by the angle of its wave.",
    "limit.parts": "Ask what each part tends to, and with what sign.",
    "limit.path": "Follow the function along a line or a curve through the point.",
    "limit.paths": "Compare the paths.",
    "limit.sides": "Compare the two sides.",
    "limit.squeeze": "Use the squeeze theorem.",
    "limit.standard": "Use the standard limits that you know.",
    "limit.substitute": "Now take the limit of each part.",
}
BY_FAMILY = {
    "asymptote": "Find what the function does far out.",
    "limit": "Find what each part tends to, and name the form.",
}
