"""Printed steps against mpmath: a chain's members are equal, and each move keeps the solutions that it should."""
