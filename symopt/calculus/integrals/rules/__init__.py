"""The methods of integration that a course teaches. `search.py` has their order."""
