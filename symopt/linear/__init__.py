"""Linear programs, reformulations into them, and regression."""
