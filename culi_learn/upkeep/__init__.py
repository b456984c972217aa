"""What follows mining: style, ageing and promotion."""
