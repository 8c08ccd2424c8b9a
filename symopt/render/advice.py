"""What a hint says to do, by the rule of a step or a move. None of these texts depends on how the step turns out."""

from symopt.evidence import Phrase

# The words of these steps only repeat the question.
RESTATEMENTS = {"algebra.expand", "algebra.factor", "algebra.simplify", "solutions.equation"}
# These steps only add a remark to the answer.
REMARKS = {"optimum.multipliers", "taylor.cruder", "solve.define"}
# These stand for steps and moves whose own words tell their result, or tell nothing.
_BY_RULE = {
    "algebra.cancel": "Cancel what the top and the bottom share.",
    "algebra.quadratic": "Look for two brackets whose product is the quadratic.",
    "algebra.root": "Try small numbers to find a root: each root gives a factor.",
    "algebra.algorithm": "What remains is work for computer algebra.",
    "convex.affine": "Find the second derivatives.",
    "convex.chord": "Compare the function halfway between two points with the mean of its values at them.",
    "convex.domain": "Ask whether the domain holds the segment between any two of its points.",
    "convex.hessian": "Find the Hessian, and test its signs by its minors or its eigenvalues.",
    "convex.kinks": "Compare the slopes on the two sides of each kink.",
    "convex.rule": "Look at how the function is built from simpler ones whose curvature you know.",
    "descent.error": "See what one step does to the distance from the stationary point.",
    "descent.run": "Apply the update again and again, until the gradient is small.",
    "descent.step": "Put the current point into the update.",
    "descent.update": "Write down the update that the method makes.",
    "domain": "Find where the function is defined.",
    "domain.empty": "Ask which points meet all the conditions.",
    "equation.abs": "Remove the bars: what is inside may have either sign.",
    "equation.angles": "Find every angle with this value, and remember the whole turns.",
    "equation.check": "Put each value back into the original equation.",
    "equation.domain": "Keep only the values that lie in the domain.",
    "equation.factor": "Factor.",
    "equation.impossible": "Ask which values each side can take.",
    "equation.gather": "Bring the terms with the unknown to one side, and the rest to the other.",
    "equation.isolate": "Get the unknown, or the part that holds it, alone on one side.",
    "equation.quadratic": "Use the quadratic formula.",
    "equation.split": "A product is zero where one of its factors is: take each in turn.",
    "interior.none": "Ask whether the domain has any interior point.",
    "invariance.minimize": "Find where each function is lowest.",
    "invariance.order": "Ask what the change does to an inequality between two values of the function.",
    "invariance.stationary": "Compare the derivatives of the two functions.",
    "kind.first": "Read from the signs of the slope what the function does on each side of each point.",
    "kind.hessian": "Find the Hessian at each point.",
    "kind.higher": "Go on to the first higher derivative that differs from zero there.",
    "kind.sides": "Compare the value at the point with the values on each side of it.",
    "kind.sign": "Compare the value at the point with the values near it.",
    "kind.table": "Find the determinant of the Hessian, and its first entry, at each point.",
    "kind.test": "Look at the signs that the second derivatives have at each point.",
    "kind.valley": "Follow the function along a curve through the point, as well as along lines.",
    "lp.best": "Read off where the objective is best.",
    "lp.crossing": "Solve for the point where two boundary lines cross.",
    "lp.farkas": "Ask whether all the constraints can hold at once.",
    "lp.pivot": "Choose the column that improves the objective, find its row by the ratio test, and pivot.",
    "lp.ray": "Ask how far the objective can improve within the region.",
    "lp.vertex": "Find the vertices of the region, and the objective at each.",
    "optimum.best": "Ask which of these values is the best, and whether a point attains it.",
    "optimum.compact": "Ask whether an optimum must exist.",
    "optimum.convex": "Ask what the curvature says about a stationary point.",
    "optimum.corners": "Remember the corners of the region.",
    "optimum.directions": "Ask whether any direction that stays in the region improves the function.",
    "optimum.edge": "Follow the function along each edge of the region.",
    "optimum.growth": "Look at what the function does far out.",
    "optimum.lagrange": "On a constraint, use a Lagrange multiplier.",
    "optimum.limit": "Look at what the function does far out, and near any open edge of its domain.",
    "optimum.normals": "Compare the gradient with the gradients of the constraints there.",
    "optimum.only": "Ask what the signs of the slope say about the whole domain.",
    "optimum.regular": "Check where the gradient of the constraint vanishes.",
    "optimum.turn": "Ask what the signs of the slope say about the whole domain.",
    "optimum.unbounded": "Look at what the function does far out, and near any open edge of its domain.",
    "optimum.value": "Put the point into the function.",
    "period": "Ask whether the function repeats.",
    "pieces.corner": "Where the formula changes, compare the slopes from the two sides.",
    "solutions.inequality": "Read off where the inequality holds.",
    "solutions.intersection": "Keep what meets all the conditions.",
    "system.points": "Put each value back, to find the other unknowns.",
}
# These serve where a step's own words cannot be shown.
_BY_FAMILY = {
    "algorithm": "Solving this is beyond school methods: use a numerical method or computer algebra.",
    "convex": "Look at the sign of the second derivative, or of the Hessian's eigenvalues.",
    "descent": "Follow what one step does to the point and to the value.",
    "diff": "Differentiate, one rule at a time.",
    "diff.at": "Put in the point.",
    "diff.collect": "Collect the partial derivatives.",
    "diff.parts": "Name the parts that the function is built from.",
    "inequality": "Find where the two sides meet, and test each interval between.",
    "invariance": "Ask what the change does to the values of the function.",
    "joint": "Where the formula changes, compare the slopes from the two sides.",
    "kind": "Ask how the function behaves near each stationary point.",
    "lp": "Treat this as a linear program.",
    "optimum": "List the places where an optimum can lie, and compare them.",
    "pieces": "Write the function with one formula on each piece.",
    "reduce": "Use the constraint to remove a variable.",
    "reduce.back": "Go back to the original variables.",
    "sign": "Find the sign on each interval.",
    "solutions.algorithm": "Solving this is beyond school methods: use a numerical method or computer algebra.",
    "solve": "Find where this derivative is zero.",
    "solve.gradient": "Set each partial derivative to zero.",
    "system": "Use one equation to remove an unknown from the others.",
    "taylor.sum": "Multiply each coefficient by its power, and add.",
    "taylor": "Evaluate each derivative at the point, and divide it by the factorial of its order.",
}


def advice(rule: str) -> Phrase | None:
    """What to say in place of a step's own words."""
    return Phrase(_BY_RULE[rule]) if rule in _BY_RULE else None


def general_advice(rule: str) -> Phrase | None:
    text = _BY_FAMILY.get(rule) or _BY_FAMILY.get(rule.partition(".")[0])
    return Phrase(text) if text else None
