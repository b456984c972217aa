"""Guards: which command a card forbids, and whether a shell line would run it."""
