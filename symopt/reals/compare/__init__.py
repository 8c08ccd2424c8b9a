"""Whether two formulas are equal: by exact identity, or at points from every piece of the domain."""
