"""What the provers found, worked by school moves. The two must agree, or the algorithm is named instead."""
