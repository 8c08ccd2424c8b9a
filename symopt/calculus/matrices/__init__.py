"""Calculus of functions of vectors and matrices whose sizes are letters."""
