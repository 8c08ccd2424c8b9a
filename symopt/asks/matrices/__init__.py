"""Asks about a function of vectors and matrices, or of data, whose sizes and entries are letters."""
