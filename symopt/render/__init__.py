"""Documents and plots from results."""
