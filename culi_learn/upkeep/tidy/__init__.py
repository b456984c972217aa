"""Find duplicate, contradictory and stale cards, and propose what to do about them."""
