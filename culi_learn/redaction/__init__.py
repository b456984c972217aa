"""Hide secrets in text."""
