"""Limits, and what rests on them: continuity, asymptotes and the definition of the derivative."""
