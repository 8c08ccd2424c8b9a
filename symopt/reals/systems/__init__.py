"""All real solutions of equations in several unknowns."""
