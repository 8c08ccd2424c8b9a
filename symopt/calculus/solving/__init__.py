"""Equations, inequalities and systems: the algorithms give the answer, and school moves explain it if they agree."""
