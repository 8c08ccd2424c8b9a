"""Sheets, variants, class files, workers and regrading."""
