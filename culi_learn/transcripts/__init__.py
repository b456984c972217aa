"""The events that every host's sessions are read into, and reading JSON Lines."""
