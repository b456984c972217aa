"""Metered model calls. Nothing above this package knows which backend answers."""
