"""A question whose answer depends on its parameters: split into cases, solved in each, and merged into one key."""
