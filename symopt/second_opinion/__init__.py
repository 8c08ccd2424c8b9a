"""Tries to refute a claim before it is called proved. It shares only the evaluation of formulas with the provers.

Floats suggest a counterexample, and it counts once ball arithmetic confirms it.
"""
