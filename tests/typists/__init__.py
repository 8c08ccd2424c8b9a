"""Seeded answers as people type them and as other software damages them.

A right one may never be incorrect, and a wrong one never correct. The tests run a few thousand, and
`python -m typists 1000000` in tests/ runs a million. Nothing here uses symopt's own printers or arithmetic.
"""

from typists.marking import trials

__all__ = ["trials"]
