"""Proofs of convexity, and chords that refute it."""
