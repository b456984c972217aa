"""Which cards the agent gets at a moment. Hooks use this, so it imports next to nothing."""
