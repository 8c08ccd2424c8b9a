"""Derivatives, stationary points, optima, convexity, invariance and Taylor polynomials."""
