"""Taylor polynomials, and linear programs that approximate a problem."""
