"""A card in doubt goes to the strong tier, which sees only the card and the person's own words."""
