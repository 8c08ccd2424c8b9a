"""Definite and improper integrals."""
