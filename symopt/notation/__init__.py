"""Text to tree to SymPy, and back to text or LaTeX."""
