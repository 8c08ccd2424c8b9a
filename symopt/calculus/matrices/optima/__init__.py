"""Optima, curvature and steps of descent, for all the sizes and values that the assumptions allow."""
