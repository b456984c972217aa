"""The coding agents. Nothing outside this package knows one from another: see `host.py`."""
