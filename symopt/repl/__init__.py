"""Exploring in a terminal: maths as people type it, with Python beside it."""
