"""Curves and surfaces: tangents, implicit derivatives and related rates."""
