"""What differs between the hosts that write a file for each session."""

import os
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import IO, Any, NamedTuple

from culi_learn.transcripts.machine_text import MachineText
from culi_learn.transcripts.reader import Reader


class Packing(NamedTuple):
    """A host may compress an idle file, and unpack it when the session is resumed."""

    suffix: str  # added to the file's name, but not to the session's key
    open: Callable[[str], AbstractContextManager[IO[bytes]]]


class Documents(NamedTuple):
    """Files that hold a whole session as one JSON object."""

    suffix: str
    is_session: Callable[[str], bool]


class Subagents(NamedTuple):
    """Each function takes a path and the id of the parent session."""

    folders: Callable[[str, str], list[str]]  # where to look, given the parent's file
    is_child: Callable[[str, str], bool] | None = None  # needed if others' files are there too


class FileFormat(NamedTuple):
    reader: type[Reader[Any]]
    machine_text: MachineText
    folders: tuple[str, ...]  # globs, below the host's configuration folder
    other_logs: tuple[str, ...] = ()  # the names of its `.jsonl` files that are no sessions
    subagents: Subagents | None = None
    packing: Packing | None = None
    documents: Documents | None = None
    was_copied: Callable[[str], bool] | None = None  # to a file that is read in its place


def folder_named_after_session(path: str, session_id: str) -> list[str]:
    folder, name = os.path.split(path)
    return [os.path.join(folder, os.path.basename(session_id) or name)]
