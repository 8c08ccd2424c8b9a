"""Proofs of the sign of an expression under conditions."""
