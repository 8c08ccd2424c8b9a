"""Ways to an optimum that use the form of a problem, where listing candidates does not do."""
