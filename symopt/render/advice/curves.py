"""Advice for the steps of tangents, implicit derivatives, rates, inverses, multipliers and Newton's method."""

BY_RULE = {
    "curve.found": "Keep the values that lie in the domain.",
    "directional.unit": "Divide the direction by its length.",
    "inverse.exists": "Check from the sign of the derivative that the function is one-to-one.",
    "inverse.found": "Try small whole numbers, or solve the equation.",
    "inverse.mirror": "Ask what the mirror image of that tangent looks like.",
    "multipliers.gradients": "Find the gradients at the optimum.",
    "multipliers.optimum": "Read off where the optimum is.",
    "multipliers.slack": "Ask which constraints hold with equality at the optimum.",
    "root.step": "Put the current point into the update.",
    "tangent.level": "Bring everything to one side, and call that a function of all the variables.",
    "tangent.line": "Write down the line through the point that has the right direction.",
    "tangent.plane": "Write down the plane through the point, with the partial derivatives as its coefficients.",
    "tangent.reciprocal": "Ask how the slopes of two perpendicular lines are related.",
    "tangent.sideways": "Put in the point, and ask what that says about the direction of the curve.",
    "tangent.upright": "Ask which way the line runs, and write it down through the point.",
    "tangent.vertical": "Look at the difference quotient from both sides of the point.",
}
BY_FAMILY = {
    "curve": "Find the missing values from the equation.",
    "directional": "Take the dot product of the gradient with the unit vector.",
    "implicit": "Differentiate both sides by the chain rule, and solve for the derivative.",
    "inverse": "Relate the slope of the inverse to that of the function at the matching point.",
    "multipliers": "Compare the components of the gradients.",
    "rate": "Put the known values and rates into the differentiated equation, and solve.",
    "root": "Follow the tangent to where it meets the axis.",
    "tangent": "Find the point, and the slope there.",
}
