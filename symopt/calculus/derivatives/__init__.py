"""Derivatives by rules, and the points where a formula is not smooth."""
