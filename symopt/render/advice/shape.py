"""Advice for the steps about the shape of a graph."""

BY_RULE = {
    "joint.jump": "Where the formula changes, compare the value with the limits from the two sides.",
    "shape.ends": "Ask whether each candidate is an interior point of the domain.",
    "shape.excluded": "Leave out the numbers at which the formula fails.",
    "shape.hypotheses": "Check the hypotheses of the theorem.",
    "shape.inflection": "At each such point, compare the signs on the two sides, and check that the graph is unbroken.",
    "shape.meeting": "Where two such intervals meet, ask whether they make one.",
    "shape.smooth": "Ask where in the domain the derivative fails to exist.",
    "shape.symmetry": "Compare the values at opposite points, and ask whether the function repeats.",
    "sketch.found": "Note what this tells you about the graph.",
    "shape.values": "Find the value, or the limit, at each end of each interval.",
}
BY_FAMILY = {
    "shape.chord": "Find the slope of the chord between the two ends.",
    "shape.equate": "Set the derivative equal to the slope of the chord.",
    "shape.need": "Write down what each denominator, root and logarithm requires.",
}
