"""Triggers and a drafted check, for the cards that no mining call has seen."""
