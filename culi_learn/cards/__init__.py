"""Cards and their lifecycle."""
