"""Compares one answer with one key. It knows nothing of calculus."""
