"""Questions, readings, marks, hints and solutions, from workers with limits."""
