"""What students see, and the taking and marking of their answers."""
