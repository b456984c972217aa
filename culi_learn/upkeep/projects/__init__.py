"""Listing projects, and correcting them by hand."""
