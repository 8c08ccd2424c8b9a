"""What a hint says in place of a step whose own sentence holds its result."""

_BY_RULE = {
    "convex.chord": "Compare the function halfway between two points with the mean of its values at them.",
    "convex.domain": "First ask whether the domain is a convex set.",
    "convex.hessian": "Find the Hessian, and ask whether it is definite.",
    "convex.rule": "Look at how the function is built from simpler ones whose curvature you know.",
    "descent.error": "See what one step does to the distance from the minimizer.",
    "domain": "First find where the function is defined.",
    "interior.none": "Ask whether the domain has any interior point.",
    "invariance.minimize": "Find the minimizers of each function.",
    "kind.sides": "Compare the value at the point with the values on each side of it.",
    "kind.sign": "Compare the value at the point with the values near it.",
    "kind.valley": "Follow the function along a curve through the point, as well as along lines.",
    "lp.farkas": "Ask whether all the constraints can hold at once.",
    "lp.vertex": "This is a linear program: look at the vertices of its region.",
    "optimum.best": "Compare the values of all candidates.",
    "optimum.compact": "First ask whether an optimum must exist.",
    "optimum.convex": "Ask what the curvature says about a stationary point.",
    "optimum.unbounded": "Look at what the function does far out, and near any open edge of its domain.",
    "optimum.table": "List the places where an optimum can lie, and compare them.",
    "solve.factor": "Factor the derivative.",
    "solve": "Solve for the points at which the derivative is zero.",
}
_BY_FAMILY = {
    "convex": "Look at the sign of the second derivative, or of the Hessian's eigenvalues.",
    "kind": "Ask how the function behaves near each stationary point.",
    "optimum": "List the places where an optimum can lie, and compare them.",
}


def advice(rule: str, is_lead_in: bool) -> str:
    """Empty where the step's own sentence serves, as one does that only leads in to a display."""
    return _BY_RULE.get(rule) or ("" if is_lead_in else _BY_FAMILY.get(rule.partition(".")[0], ""))
