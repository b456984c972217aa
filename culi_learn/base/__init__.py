"""Paths, config, log, redaction, processes and project identity."""
