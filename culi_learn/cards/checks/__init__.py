"""Checks: which action breaks a card, and whether a tool call is one."""
