"""Quill, a made-up host that is unlike the real ones.

Its payloads name no event and its replies are flat. It runs a plugin file of ours, and also the
hooks of other hosts. It keeps its sessions in SQLite.
"""

import os

TITLE = "Quill"
ALIASES = ()
PROGRAMS = ("quill",)
SHELL_MARKS = ("QUILL_SHELL",)
PLUGIN_FILE = os.path.join("plugins", "culi.js")
DATABASE = "quill.db"


def config_folder():
    return os.path.join(os.path.expanduser("~"), ".quill")
