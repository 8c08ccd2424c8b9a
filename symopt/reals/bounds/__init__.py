"""Enclosures of a formula's value: at a point, and over a range."""
