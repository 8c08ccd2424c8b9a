"""Advice for the strategies that turn a problem of optimization into simpler ones."""

BY_RULE = {
    "reduce.parameter": "Use the assumption to remove one of the exponents.",
    "strategy.cases": "Split the domain into cases, and solve each by itself.",
    "strategy.damped": "Ask how each peak of the wave compares with the one before it.",
    "strategy.distances": "Read each term as a distance, and draw the points.",
    "strategy.inner": "Hold the other variables fixed, and optimize over one.",
    "strategy.logarithms": "Compare the two terms of the derivative by their logarithms.",
    "strategy.means": "Use an inequality between weighted means to show that the point is best.",
    "strategy.monotone": "Look for a part with which the whole function rises or falls.",
    "strategy.part": "Solve the simpler problem.",
    "strategy.radius": "Fix the distance from the origin, and ask which direction is best.",
    "strategy.ray": "Find the ratio of the variables, and then use the constraint.",
    "strategy.separate": "Look for parts that share no variable.",
    "strategy.substitute": "Look for one expression on which the whole function depends, and give it a name.",
}
