"""The shape of a graph: domain, range, monotonicity, critical points, local optima, inflection, and a sketch."""
