"""Vectors and matrices whose sizes and entries are letters."""
