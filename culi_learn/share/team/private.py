"""Keep the folders of the person's own machine out of a team's file."""

import re
from collections.abc import Iterator
from pathlib import Path

from culi_learn.system.errors import UsageError


def refuse_own_paths(card_id: str, value: object, top: str) -> None:
    """`value` is JSON that is meant for the file."""
    home = Path.home()
    instead = {
        Path(top): "the path from the repository's top",
        home: "`~`",
        home.resolve(): "`~`",
    }
    for folder, advice in instead.items():
        if any(_names(text, folder) for text in _texts(value)):
            raise UsageError(
                f"{card_id} would tell the team of {folder}, a folder of your own machine. "
                f"Write {advice} instead, with `culi edit` or `culi guard`. Nothing was changed."
            )


def _names(text: str, folder: Path) -> bool:
    if len(folder.parts) < 3:  # a container's /app or /root is everybody's
        return False
    path = re.escape(folder.as_posix())
    return bool(re.search(rf"(?i)(?<![\w.~]){path}(?![\w-])", text.replace("\\", "/")))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _texts(item)
