"""Gradient descent and Newton's method: in floating point, and exactly for exercises."""
