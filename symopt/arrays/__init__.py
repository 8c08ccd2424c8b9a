"""A formula as a NumPy function."""
