"""All stationary points, and what each of them is."""
