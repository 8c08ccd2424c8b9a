"""One module for each family of `ask`: its options, question, key, typical mistakes and follow-through."""
