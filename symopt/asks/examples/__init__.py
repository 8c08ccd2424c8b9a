"""`example`: the student gives a function, and the provers test it against conditions."""
