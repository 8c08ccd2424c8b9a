"""Comparing values: formulas, sets of points, and equations."""
