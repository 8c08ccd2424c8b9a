"""The asks about one scalar function."""
