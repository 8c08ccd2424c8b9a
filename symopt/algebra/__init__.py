"""School algebra as named moves, so that the method that solves is the method that is printed."""
