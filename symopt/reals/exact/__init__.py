"""Exact numbers and polynomials."""
