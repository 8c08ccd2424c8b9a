"""One module for each kind of answer, which reads, compares and diagnoses it."""
