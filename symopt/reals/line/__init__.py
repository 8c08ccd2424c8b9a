"""Functions of one variable: their pieces, zeros, limits and series."""
