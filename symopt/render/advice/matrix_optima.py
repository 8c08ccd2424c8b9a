"""Advice for the steps of optima and convexity in vectors, matrices and sums over data."""

BY_RULE = {
    "constraint.cauchy": "Bound the inner product by the Cauchy–Schwarz inequality, and ask when that bound is met.",
    "constraint.free": "First leave the constraint aside.",
    "constraint.multiplier": "Find the multiplier from the constraint.",
    "constraint.nearest": "Ask which point of the region is nearest to that one.",
    "convex.bends": "Ask whether the function could be affine.",
    "convex.instance": "To rule a property out, small sizes and simple numbers are enough.",
    "descent.cancel": "Multiply out, and see what cancels.",
    "descent.vertex": "Find the vertex of this parabola in the step size.",
    "median.middle": "Ask where the two counts balance, for an odd and for an even number of values.",
    "quadratic.definite": "Multiply the matrix by any vector on each side, and look at the sign of the result.",
    "quadratic.point": "Solve for the variable. Mind the side from which the inverse multiplies.",
}
BY_FAMILY = {
    "constraint": "Use the constraint.",
    "median": "Count the values on each side of the point.",
    "quadratic": "Find the gradient, and see where it is zero.",
    "sums": "Split the sum, and take out what does not depend on the index.",
}
