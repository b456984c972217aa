"""Markdown, and our marked blocks in other people's files."""
