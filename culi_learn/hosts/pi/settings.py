"""Read pi's own settings. Nothing of ours is written there."""

from pathlib import Path

from culi_learn.documents import json_text
from culi_learn.hosts.pi import SETTINGS_FILE


def setting(config_folder: str | Path, name: str) -> object:
    """None if it is not set. pi too goes on without a file that it cannot read."""
    return json_text.field_in(Path(config_folder, SETTINGS_FILE), name)
