"""Antiderivatives, and definite and improper integrals."""
