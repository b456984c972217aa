"""Style cards, from many small observations."""
