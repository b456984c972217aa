"""The `file:` URI by which SQLite opens a database with options."""

import os
from urllib.parse import quote

from culi_learn.system import paths


def uri_of(path: str, options: str) -> str:
    """Not `Path.as_uri`, which makes a share's server the URI's host. SQLite takes no host."""
    if paths.SYSTEM == paths.WINDOWS:
        path = paths.plain(path).replace("\\", "/")
    if not path.startswith("/"):
        path = "/" + path  # before a drive
    return f"file://{quote(os.fsencode(path), safe='/:')}?{options}"
