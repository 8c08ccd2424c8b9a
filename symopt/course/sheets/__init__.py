"""A sheet, its variants, and who was given which question."""
