"""Algebra of vectors and matrices whose sizes are letters."""
