"""Erase the notes that hooks keep in `sessions/`, a folder that may hold others' files too."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from culi_learn.hosts import registry
from culi_learn.system import private_folder
from culi_learn.system.home import NOTE_KINDS, Home, Note, remove

# Ids and hashes, without which a running session would be told everything again.
_WORDLESS = (Note.SESSION, Note.TEAM_MARKS)


def erase_words(home: Home) -> None:
    """Every kind that is not known to hold none. Hooks make again what is still due."""
    kinds = [kind for kind in NOTE_KINDS if kind not in _WORDLESS]
    for file in _files(home.sessions, kinds):
        remove(file)


def erase_older(home: Home, cutoff: float) -> None:
    for file in _all_files(home):
        with suppress(FileNotFoundError):  # a hook has just taken it
            if file.stat().st_mtime < cutoff:
                remove(file)


def erase_all(home: Home) -> None:
    for file in _all_files(home):
        remove(file)
    for folder in _folders(home):
        with suppress(OSError):
            os.rmdir(folder)


def _all_files(home: Home) -> list[Path]:
    # An earlier release named them by their host.
    kinds = [*NOTE_KINDS, *(host + "-{}.json" for host in registry.names())]
    return [file for folder in _folders(home) for file in _files(folder, kinds)]


def _folders(home: Home) -> list[str]:
    spare = private_folder.for_notes(home)
    if os.path.isdir(spare) and private_folder.is_private(spare):
        return [home.sessions, spare]
    return [home.sessions]


def _files(folder: str, kinds: Iterable[str]) -> list[Path]:
    """With the drafts that a killed hook has left."""
    return [file for kind in kinds for file in Path(folder).glob(kind.format("*") + "*")]
